"""Classifies the lines of pasted text."""

from collections import Counter

from ankigen.patterns import define_pattern
from ankigen.readers.base import Source, share_parse
from ankigen.readers.markdown_document import DocumentLine, MarkdownDocument, parse_markdown_document
from ankigen.readers.pasted.collapsibles import rewrite_collapsibles
from ankigen.readers.pasted.inline_labels import split_inline_labels
from ankigen.readers.pasted.lines import Line, LineType
from ankigen.readers.pasted.prefix import parse_prefix
from ankigen.readers.pasted.vertical_tables import rewrite_vertical_tables
from ankigen.readers.pasted.vocabulary import CHAT_PHRASE, LabelType
from ankigen.record import Record

_RULE = define_pattern(r" {0,3}(?:(?:\* ?){3,}|(?:- ?){3,}|[=—–─━⸻]{3,}|⸻|_{3,}|<hr ?/?>)")
_MIN_BARE_LABEL_RATIO = 0.05  # of the lines; a rarer word is an entry of a word list
_BLOCK_DELIMITERS = ("START", "END")
_NOTE_TYPE = define_pattern(r"(?:Basic|Cloze)(?: \(.*\))?")
_INDENTED_HEADING = define_pattern(r" {1,3}(?P<markers>#{1,6}) +(?P<text>\S.*)")


class Document(Record, frozen=True):
    lines: list[Line]  # one for each source line
    labelled_lines: list[Line]  # split at collapsible blocks and inner labels
    text_lines: set[int]  # the numbers of the lines with text that a layout must explain
    chat_lines: set[int]  # the numbers of a greeting and of a closing offer
    markdown: MarkdownDocument


@share_parse
def lex_document(source: Source, text: str) -> Document:
    """Return the classified lines of `text`, which has the line numbers of `source.text`."""
    markdown = parse_markdown_document(source, text)
    lines = _mark_repeated_labels([_classify_line(line, markdown.source_lines) for line in markdown.lines])
    lines = _mark_block_delimiters(lines)
    text_lines = [line for line in lines if line.line_type is LineType.TEXT]
    labelled_lines = rewrite_vertical_tables(split_inline_labels(rewrite_collapsibles(lines)))
    return Document(
        lines=lines,
        labelled_lines=labelled_lines,
        text_lines={line.number for line in labelled_lines if line.text and not line.level and line.has_content},
        chat_lines={
            line.number
            for line in text_lines[:1] + text_lines[-1:]
            if CHAT_PHRASE.match(line.text) or line.text.endswith(":")
        },
        markdown=markdown,
    )


def _mark_block_delimiters(lines: list[Line]) -> list[Line]:
    """Return `lines` with rules for the `START`, note type and `END` lines of the Obsidian_to_Anki plugin."""
    delimiters = [line.text for line in lines if line.line_type is LineType.TEXT and line.text in _BLOCK_DELIMITERS]
    if not delimiters or delimiters != [*_BLOCK_DELIMITERS] * (len(delimiters) // 2):
        return lines
    type_numbers = {line.number + 1 for line in lines if line.text == _BLOCK_DELIMITERS[0]}
    return [
        Line(line_type=LineType.RULE, number=line.number, text=line.text)
        if line.line_type is LineType.TEXT
        and (line.text in _BLOCK_DELIMITERS or (line.number in type_numbers and _NOTE_TYPE.fullmatch(line.text)))
        else line
        for line in lines
    ]


def _mark_repeated_labels(lines: list[Line]) -> list[Line]:
    """Return `lines` with a word such as `Answer` as a label, if it is alone on several lines."""
    counts = Counter(line.text for line in lines if line.line_type is LineType.TEXT and not line.prefix.label)
    prefixes = {
        text: parse_prefix(text, is_heading=True) for text, count in counts.items() if count > 1 and len(text) > 1
    }
    labels = {
        text: prefix for text, prefix in prefixes.items() if prefix.label_type in (LabelType.QUESTION, LabelType.ANSWER)
    }
    min_count = max(counts.total() * _MIN_BARE_LABEL_RATIO, 2)
    return [
        line._replace(prefix=labels[line.text])
        if line.text in labels and counts[line.text] >= min_count and line.line_type is LineType.TEXT
        else line
        for line in lines
    ]


def _classify_line(line: DocumentLine, source_lines: list[str]) -> Line:
    text, level = line.text, line.level
    if line.line_type == "literal":
        return Line(line_type=LineType.LITERAL, number=line.number, text=text)
    if not text.strip():
        return Line(line_type=LineType.BLANK, number=line.number)
    if not level and _RULE.fullmatch(text):
        return Line(line_type=LineType.RULE, number=line.number, text=text)
    if not level and (heading := _INDENTED_HEADING.fullmatch(text)):
        text, level = heading["text"], len(heading["markers"])
    if text.endswith("\\") and _is_hard_break(text, line.number, source_lines):
        text = text[:-1].rstrip()
    return Line(
        line_type=LineType.HEADING if level else LineType.TEXT,
        number=line.number,
        column=max(source_lines[line.number - 1].find(text), 0) if level else 0,
        text=text,
        level=level,
        prefix=parse_prefix(text, is_heading=level > 0),
    )


def _is_hard_break(text: str, number: int, source_lines: list[str]) -> bool:
    """Return whether the backslash at the end of `text` is Markdown's line break, and not part of a path."""
    has_next_line = number < len(source_lines) and bool(source_lines[number])
    last_word = text[:-1].rpartition(" ")[2]
    return has_next_line and bool(last_word) and "\\" not in last_word and not last_word.endswith(":")
