"""Reads an Anki package of any generation."""
