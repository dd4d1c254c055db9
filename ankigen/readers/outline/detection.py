"""Decides whether a file is a Logseq page or RemNote text."""

import re

from ankigen.patterns import define_pattern
from ankigen.readers.base import DELIMITED_SUFFIXES, Source, share_parse
from ankigen.readers.markdown_document import DocumentLine, parse_markdown_document
from ankigen.readers.outline.blocks import parse_blocks
from ankigen.readers.outline.logseq import CLOZE_MACRO, has_card_tag, is_card_block
from ankigen.readers.outline.remnote import CONCEPT_DELIMITER, split_line

_MAX_BLOCKS_PER_CARD = 4  # among the blocks without children, in RemNote text
_MIN_CARD_COUNT = 2  # in a file with prose, or from a directory scan
_LOGSEQ_SYNTAX = define_pattern(r"(?m)^[ \t]*+(?:card-[a-z-]+|collapsed|id):: |\{\{cloze |\[\[card\]\]")
_OBSIDIAN_SYNTAX = define_pattern(r"#flashcard|#card[-/]|<!--SR:")
_OBSIDIAN_INLINE_CARD = define_pattern(r"::(?:(?<=\S::)\S|(?<= ::) |:|(?<=\?::))|==\S")
_CODE = define_pattern(
    r"""[;{]$ | ^(?:if|elif|while|assert|return|echo|cat|cin|cout|printf?|std::c(?:in|out))\b   # a statement
      | ^[\w.\[\]]+\ [-+|&]?=\                                                               # an assignment
      | ^[\w.\[\],-]+\ ?==\ ?\d+\.\d | ^[\w.\[\],-]+==\d                                      # a pinned version""",
    re.VERBOSE,
)


@share_parse
def is_outline(source: Source) -> bool:
    if source.is_repository_metadata or source.suffix in DELIMITED_SUFFIXES:
        return False
    if "cards-deck" in source.front_matter or _OBSIDIAN_SYNTAX.search(source.text):
        return False
    lines = parse_markdown_document(source, source.text).lines
    if has_card_tag(source.text) or CLOZE_MACRO.search(source.text):
        return _is_logseq_page(lines, source)
    return _is_remnote_text(lines, source)


def _is_logseq_page(lines: list[DocumentLine], source: Source) -> bool:
    """Obsidian's Flashcards plugin has the same tag, but it puts the answer in a paragraph, not in child bullets."""
    cards = list(filter(is_card_block, parse_blocks(lines, is_line_based=False)))
    if not cards or _LOGSEQ_SYNTAX.search(source.text):
        return bool(cards)
    if not all(card.has_bullet for card in cards) or _OBSIDIAN_INLINE_CARD.search(source.text):
        return False
    return 2 * sum(bool(card.children) for card in cards) > len(cards)


def _is_remnote_text(lines: list[DocumentLine], source: Source) -> bool:
    """Text whose only delimiter is `::` is left to the Obsidian reader."""
    blocks = parse_blocks(lines, is_line_based=True)
    symbols = []
    prose_count = 0
    for block in blocks:
        line = block.lines[0]
        split = split_line(line)
        if split and (split.back or block.children) and not _CODE.search(line.text):
            symbols.append(split.symbol)
        elif line.line_type == "text" and not block.parent and not block.children and "{{" not in line.text:
            prose_count += 1
    concept_count = symbols.count(CONCEPT_DELIMITER)
    distinctive_count = len(symbols) - concept_count
    if distinctive_count < (1 if source.is_explicit and not prose_count else _MIN_CARD_COUNT):
        return False
    if ">>" not in symbols and ";;" not in symbols and distinctive_count < concept_count:
        return False
    if symbols.count(">>") < _MIN_CARD_COUNT:  # prose about code has the other delimiters too
        return len(symbols) > prose_count
    return _MAX_BLOCKS_PER_CARD * len(symbols) > len(symbols) + prose_count
