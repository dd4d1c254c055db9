"""Matches the deletions of one cloze note, so that each keeps its card."""

from ankigen.matching.cloze.numbering import assign_cloze_numbers

__all__ = ["assign_cloze_numbers"]
