"""The live preview. Its pages are `templates/pages/preview*`.

snapshot  the state of the deck after one reload
edits     detects which note the author edited
payloads  the JSON that the page receives
server    the HTTP server, on loopback only
watcher   the directories to watch, and their file system events
reloader  publishes a new snapshot after each save
"""
