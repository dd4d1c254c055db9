"""Writes a deck as a study page or as an Anki text file."""
