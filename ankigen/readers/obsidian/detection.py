"""Decides whether a file has cards for an Obsidian plugin."""

from ankigen.patterns import define_pattern
from ankigen.readers import outline
from ankigen.readers.base import DELIMITED_SUFFIXES, MARKDOWN_SUFFIXES, Source
from ankigen.readers.obsidian.dialect import analyze_note, is_drawing
from ankigen.readers.obsidian.plugin_settings import CustomSeparators, load_custom_separators
from ankigen.readers.obsidian.reader import parse_cards
from ankigen.syntax.cloze import has_cloze_opener

# Each alternative starts with a literal, which makes the search several times faster.
_CARD_PREFILTER = define_pattern(
    r"(?m)::|==|\n[ >]*\?\??$|#card|#flashcard|\{\{|\\cloze|\[!(?i:card)\]|` ?flashcard$|~ ?flashcard$"
)
# A tab or a pipe between cells, or a header line of Anki's text export.
_TABLE_SYNTAX = define_pattern(r"\S\t| \| |\A#\w+:")
_TABLE_SAMPLE_LENGTH = 10_000


def is_obsidian_source(source: Source) -> bool:
    if source.is_repository_metadata or source.suffix in DELIMITED_SUFFIXES or is_drawing(source):
        return False
    if source.suffix not in MARKDOWN_SUFFIXES and (not source.is_explicit or _is_table(source.text)):
        return False
    may_use_single_braces = "{" in source.text and source.front_matter
    if (
        not _CARD_PREFILTER.search(f"\n{source.text}")
        and not may_use_single_braces
        and load_custom_separators(source.path.parent) == CustomSeparators()
    ):
        return False
    if outline.detect_format(source):  # it shares `#card` and `::`
        return False
    document, dialect = analyze_note(source)
    if not dialect.is_card_file:
        return False
    return bool(document.diagnostics or parse_cards(source).cards)  # an unclosed block may hide the cards


def _is_table(text: str) -> bool:
    sample = text[:_TABLE_SAMPLE_LENGTH]
    return bool(_TABLE_SYNTAX.search(sample)) or has_cloze_opener(sample)
