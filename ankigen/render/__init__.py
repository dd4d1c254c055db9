"""Turns notes into Anki fields."""
