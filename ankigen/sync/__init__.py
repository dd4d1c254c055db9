"""Two-way sync between a project and a running Anki, through the AnkiConnect add-on."""
