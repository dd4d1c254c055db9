"""Reads lists that have a term, a separator and a definition on one line."""

import re
from collections import Counter
from collections.abc import Sequence

from ankigen.patterns import define_pattern
from ankigen.readers.pasted.cards import Card, Layout
from ankigen.readers.pasted.lines import (
    Line,
    LineType,
    make_text_line,
    remove_bold,
    remove_label,
    remove_marker,
    remove_prefix,
)
from ankigen.readers.pasted.plausibility import rate_pairs
from ankigen.readers.pasted.vocabulary import BACK_TYPES, FRONT_TYPES
from ankigen.record import Record
from ankigen.syntax.spans import CODE_SPAN

_SYMBOL = r"[-–—―=:;|/\\~>→⇒↔<#@%^&+：＝]"
_CANDIDATE = define_pattern(
    rf"""(?<=\S)(?: [ ]+{_SYMBOL}{{1,9}}[ ]+ | {_SYMBOL}{{2,9}} | [<\[{{][A-Za-z]{{3,9}}[>\]}}]
                  | :(?=[ *]) | [|;=：＝→—–\t] | [ ]{{3,}} | (?<=\?)[ ] )""",
    re.VERBOSE,
)
_DASH = " - "
_HYPHEN = "-"
_UNSPACED_COLON = "a:b"
_AFTER_BOLD = "**"
_AFTER_QUESTION = "?"
_SPACES = "   "
# For each separator whose spelling varies, the patterns in order of preference.
_PATTERNS = {
    _DASH: (r"[ ][-–—―][ ]", r"[ ][-–—―]|[-–—―][ ]|[–—―]", r"(?<=[^\W\d]|\))-(?=[^\W\d])"),
    ":": (r"[ ]?:(?=[ *])|：", r"(?<=[^\W\d]):(?=[^\W\d])"),
    _HYPHEN: (r"(?<=\S)-(?=[^\s-])", r"[ ]?[-–—][ ]?"),
    _UNSPACED_COLON: (r"(?<=[^\s\d:]):(?=[^\s:/\\])", r"[ ]?:[ ]"),
    _AFTER_BOLD: (r"(?<=\S\*\*)(?:[ ]?[-–—:=→])?[ ]",),
    _AFTER_QUESTION: (r"(?<=\?)[ ]",),
    _SPACES: (r"(?<=\S)[ ]{3}",),
}
_PARENTHESES = define_pattern(r"\([^()]{0,200}\)|\$[^$]{1,200}\$")
_BOLD_TERM = define_pattern(r"\*\*[^*]{1,200}[^*:\s]\*\*")
_UNSPACED_TERM = define_pattern(r"[^\W\d][^\s-]{0,40}(?: [^\s-]{1,40}){0,2}-[^\W\d]")
_SAMPLE_LINE_COUNT = 1000
_MAX_TERM_LENGTH = 500
_MAX_CANDIDATE_COUNT = 4
_MIN_CARD_COUNT = 2
_MIN_SHARE = 0.5
_MAX_GROUP_NAME_WORD_COUNT = 5
# These also occur in prose, so an explicit separator that splits as many lines has precedence.
_PLAUSIBILITIES = {
    _AFTER_BOLD: 0.85,
    _AFTER_QUESTION: 0.85,
    _SPACES: 0.8,
    _HYPHEN: 0.8,
    _UNSPACED_COLON: 0.8,
    ";": 0.85,
    ":": 0.95,
}


class _Shape(Record, frozen=True):
    """What distinguishes the first line of a card from the lines below it."""

    is_numbered: bool
    is_bulleted: bool
    is_quoted: bool
    is_indented: bool
    starts_bold: bool


def find_separators(lines: Sequence[Line]) -> list[str]:
    """Return the separators that occur in the most lines."""
    counts: Counter[str] = Counter()
    for line in [line for line in lines if line.line_type is LineType.TEXT][:_SAMPLE_LINE_COUNT]:
        text = line.text[line.prefix.marker_end :][:_MAX_TERM_LENGTH]
        counts[_AFTER_BOLD] += text.startswith("**")
        counts[_HYPHEN] += _UNSPACED_TERM.match(text) is not None
        counts[_UNSPACED_COLON] += ":" in text and re.search(_PATTERNS[_UNSPACED_COLON][0], text) is not None
        counts.update(list(dict.fromkeys(_normalize_separator(match) for match in _CANDIDATE.finditer(text))))
    return [separator for separator, count in counts.most_common(_MAX_CANDIDATE_COUNT) if count >= _MIN_CARD_COUNT]


def _normalize_separator(match: re.Match[str]) -> str:
    separator = match[0].strip(" ")
    if separator in ("-", "–", "—", "―"):
        return _DASH
    if separator:
        return ":" if separator == "：" else separator
    return _SPACES if len(match[0]) > 1 else _AFTER_QUESTION


def rate_separator(separator: str) -> float:
    """Return the highest plausibility that the layout of an inferred `separator` can have."""
    return _PLAUSIBILITIES.get(separator, 1)


def parse_separated_lines(lines: Sequence[Line], separator: str, is_configured: bool = False) -> Layout:
    """Return the cards that `separator` gives. If it `is_configured`, it is matched as spelled."""
    spaced_pattern = rf"[ ]{re.escape(separator)}[ ]"
    patterns = (
        (re.escape(separator),) if is_configured else _PATTERNS.get(separator, (spaced_pattern, re.escape(separator)))
    )
    parser = _ListParser(lines, [re.compile(pattern) for pattern in patterns], is_strict=separator in _PATTERNS)
    parser.parse_lines()
    layout = Layout(cards=parser.cards, structure_lines=parser.group_lines, is_declared=is_configured)
    if not is_configured:
        layout.plausibility = rate_pairs(parser.cards) * rate_separator(separator) * parser.rate_regularity()
    return layout


def _get_shape(line: Line, base_indent: int = 0) -> _Shape:
    prefix = line.prefix
    return _Shape(
        is_numbered=prefix.number is not None and prefix.marker_end > 0,
        is_bulleted=bool(prefix.bullet),
        is_quoted=prefix.is_quoted,
        is_indented=prefix.indent > base_indent + 1,
        starts_bold="**" in line.text[: prefix.marker_end + 2],
    )


class _ListParser:
    def __init__(self, lines: Sequence[Line], patterns: Sequence[re.Pattern[str]], is_strict: bool) -> None:
        self._lines = lines
        self._patterns = patterns
        self._is_strict = is_strict  # whether the separator also occurs in prose
        # The usual spelling of the separator decides the shape of a card's first line.
        usual_patterns = patterns[:1] if is_strict else patterns
        self._splits = {
            index: sides
            for index, line in enumerate(lines)
            if line.line_type is LineType.TEXT and (sides := _split_line(line, usual_patterns))
        }
        self._base_indent = min((lines[index].prefix.indent for index in self._splits), default=0)
        self._shape = self._infer_shape()
        starts = [index for index in self._splits if self._has_card_shape(lines[index])]
        spaced_count = sum(index == 0 or not lines[index - 1].has_content for index in starts)
        self._is_spaced = spaced_count > max(len(starts) * _MIN_SHARE, 1)  # whether blank lines separate the cards
        self._is_marked = self._shape.is_numbered or self._shape.is_bulleted or self._shape.starts_bold

        self.cards: list[Card] = []
        self.group_lines: set[int] = set()
        self._card: Card | None = None
        self._continuation_count = 0

    def _infer_shape(self) -> _Shape:
        """Return the most frequent shape among the outermost lines that have the separator."""
        shapes = Counter(_get_shape(self._lines[index], self._base_indent) for index in self._splits)
        top_count = max(shapes.values(), default=0)
        # In order of first occurrence: the lines of a card come after its first line, and may be more.
        frequent_shapes = [shape for shape, count in shapes.items() if count >= max(top_count / 4, min(top_count, 2))]
        return next(iter(frequent_shapes), _get_shape(Line(line_type=LineType.BLANK, number=0)))

    def _has_card_shape(self, line: Line) -> bool:
        shape = _get_shape(line, self._base_indent)
        if self._shape.is_numbered or self._shape.is_bulleted or not self._shape.starts_bold:
            shape = shape._replace(starts_bold=self._shape.starts_bold)
        return shape == self._shape

    def rate_regularity(self) -> float:
        """Return 1 if the cards have few lines, and less the more their separators are lost in other text."""
        return min(1, 0.3 + 2.5 * len(self.cards) / max(len(self.cards) + self._continuation_count, 1))

    def parse_lines(self) -> None:
        for index, line in enumerate(self._lines):
            if line.is_boundary:
                self._card = None
            elif line.line_type is LineType.TEXT:
                self._parse_text(index, line)
            elif self._card:
                self._continue_card(line)

    def _parse_text(self, index: int, line: Line) -> None:
        follows_text = index > 0 and self._lines[index - 1].line_type is LineType.TEXT
        sides = self._splits.get(index)
        if self._has_card_shape(line):
            self._parse_card_line(index, line, follows_text)
        elif self._card and self._continues_definition(line, follows_text, has_separator=sides is not None):
            self._continue_card(line)
        elif sides and (line.prefix.marker_end or follows_text or not self._is_marked):
            self._open_card(line, sides)
        else:
            self._card = None

    def _continues_definition(self, line: Line, follows_text: bool, has_separator: bool) -> bool:
        """Return whether `line`, which lacks the shape of a card, belongs to the card above it."""
        if line.prefix.indent > self._base_indent:
            return True
        if line.prefix.marker_end and not self._is_marked and (self._is_strict or not has_separator):
            return True
        if follows_text:
            return self._is_spaced or not has_separator
        # Text ends a list, but not a glossary of paragraphs that start with a bold term.
        is_list = self._shape.is_numbered or self._shape.is_bulleted
        return self._shape.starts_bold and not is_list

    def _parse_card_line(self, index: int, line: Line, follows_text: bool) -> None:
        """Read `line`, which has the shape of a card but may lack the separator."""
        if sides := self._splits.get(index):
            self._open_card(line, sides)
        elif self._card and follows_text and self._is_spaced and not self._is_marked:
            self._continue_card(line)
        elif (follows_text or self._is_marked) and (sides := _split_line(line, self._patterns)):
            self._open_card(line, sides)
        elif (self._card and follows_text) or (self._is_marked and self.cards):
            self._card = Card(first_line=line.number, front=[remove_bold(remove_marker(line))])
            self.cards.append(self._card)
        else:
            self._card = None
            if index + 1 in self._splits and len(line.text.split()) <= _MAX_GROUP_NAME_WORD_COUNT:
                self.group_lines.add(line.number)

    def _open_card(self, line: Line, sides: tuple[Line, Line]) -> None:
        self._card = Card(first_line=line.number, front=[sides[0]], back=[sides[1]])
        self.cards.append(self._card)

    def _continue_card(self, line: Line) -> None:
        assert self._card
        self._card.back.append(line)
        self._continuation_count += line.has_content


def _split_line(line: Line, patterns: Sequence[re.Pattern[str]]) -> tuple[Line, Line] | None:
    """Return the term and the definition of `line`, or `None` if no pattern matches outside code and parentheses."""
    masked_text = line.text[: line.prefix.marker_end + _MAX_TERM_LENGTH]
    if not any(pattern.search(masked_text) for pattern in patterns):
        return None
    for span_pattern in (CODE_SPAN, _PARENTHESES):
        masked_text = span_pattern.sub(lambda span: "x" * (len(span[0]) - 1) + ")", masked_text)
    bold_term = _BOLD_TERM.match(masked_text, line.prefix.marker_end)
    has_labels = line.prefix.label_type in FRONT_TYPES and line.prefix.number is not None
    start = bold_term.end() if bold_term else (line.prefix.label_end if has_labels else line.prefix.marker_end) + 1
    for pattern in patterns:
        if match := pattern.search(masked_text, start):
            return _build_sides(line, match)
    return None


def _build_sides(line: Line, separator: re.Match[str]) -> tuple[Line, Line] | None:
    end = separator.end()
    term_line = make_text_line(line, 0, separator.start())
    if term_line.text.count("**") % 2 and line.text.startswith("**", end):  # `**Term:** definition`
        term_line = term_line._replace(text=f"{term_line.text}**")
        end += len("**")
    definition_line = remove_prefix(line._replace(text=" " * end + line.text[end:]), end)
    labelled_line = make_text_line(definition_line, 0)
    if labelled_line.prefix.label_type in BACK_TYPES:
        definition_line = remove_label(labelled_line)
    has_label = term_line.prefix.label_type in FRONT_TYPES and term_line.prefix.label_end < len(term_line.text)
    term_line = remove_bold(remove_label(term_line) if has_label else remove_marker(term_line))
    term_line = term_line._replace(
        text=term_line.text.removesuffix(":") if line.text.endswith(":**", 0, separator.start()) else term_line.text
    )
    return (term_line, definition_line) if term_line.has_content and definition_line.has_content else None
