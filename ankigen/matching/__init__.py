"""Decides which notes of a build are edits of which older notes. It compares texts only, and knows no lock or GUID."""

from ankigen.matching.copies import FileCopy, find_copies
from ankigen.matching.matcher import match_notes
from ankigen.matching.pairing import Matching, NoteText

__all__ = ["FileCopy", "Matching", "NoteText", "find_copies", "match_notes"]
