"""Splits the lines of an Obsidian note into paragraphs."""

from collections.abc import Iterator, Sequence

from ankigen.readers.markdown_document import DocumentLine
from ankigen.readers.obsidian.lines import END_MARKER, is_question_end

Paragraph = list[DocumentLine]


def split_paragraphs(lines: list[DocumentLine]) -> Iterator[Paragraph]:
    """Yield each paragraph. A heading, a rule and an end marker are each a paragraph of one line."""
    paragraph: list[DocumentLine] = []
    for line in lines:
        is_text = line.line_type == "text"
        is_standalone = line.line_type in ("heading", "rule") or (is_text and line.text == END_MARKER)
        is_empty = is_text and not line.text
        if paragraph and (is_standalone or is_empty):
            yield paragraph
            paragraph = []
        if is_standalone:
            yield [line]
        elif not is_empty:
            paragraph.append(line)
    if paragraph:
        yield paragraph


def join_paragraphs(paragraphs: Sequence[Paragraph]) -> list[DocumentLine]:
    """Return the lines of `paragraphs`, with an empty line between two paragraphs."""
    lines = list(paragraphs[0])
    for paragraph in paragraphs[1:]:
        lines += [DocumentLine(line_type="text", number=paragraph[0].number - 1, text=""), *paragraph]
    return lines


def ends_card(paragraph: Paragraph) -> bool:
    """Return whether `paragraph` is a heading or has a question, so that no card above it includes it."""
    return bool(paragraph[0].level) or any(map(is_question_end, paragraph))


def find_end_markers(paragraphs: Sequence[Paragraph]) -> dict[int, int]:
    """Return the index of the next end marker, for each index from which no paragraph ends a card before it."""
    marker_indexes: dict[int, int] = {}
    for index in reversed(range(len(paragraphs))):
        if paragraphs[index][0].text == END_MARKER:
            marker_indexes[index] = index
        elif index + 1 in marker_indexes and not ends_card(paragraphs[index]):
            marker_indexes[index] = marker_indexes[index + 1]
    return marker_indexes
