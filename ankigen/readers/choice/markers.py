"""Recognizes the letter, number or box that starts a choice."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise

from ankigen.patterns import define_pattern
from ankigen.readers.pasted.lines import Line, LineType, make_text_line
from ankigen.readers.pasted.vocabulary import LabelType
from ankigen.record import Record

_ALPHABETS = ("abcdefghij", "абвгдежз", "αβγδε", "ａｂｃｄｅ", "أبجد", "アイウエオ", "가나다라마", "①②③④⑤⑥")
_POSITIONS_BY_LETTER = {letter: position for alphabet in _ALPHABETS for position, letter in enumerate(alphabet)}
CHECK = r"[✅✔✓☑🟢]\ufe0f?"
CROSS = r"[❌✗✘✖🔴]\ufe0f?"
_MARKER = define_pattern(
    rf"""[ \t>]*(?P<bullet>[-*+•○◦][ \t]+)?
    (?:(?P<box>\[[ xX]?\]|\([ xX]\)|[☐☒]|{CHECK}|{CROSS})[ ]*)?
    (?:(?P<star>[*+](?![* ]))?(?:\*\*|__)?(?:{CHECK}[ ]?)?(?i:option[ ]|choice[ ])?
       (?P<opener>[(\[（]\*?)?(?P<label>[^\W_])(?:\*\*)?
       (?P<terminator>\\?[.)\]:](?:\)|(?=[\s*_])|(?<=\))|(?<=[A-Z]\.)(?![A-Z]\.))|[）、．]|[ ][-–](?=[ ])|(?<=[①-⑥]))
       (?:(?:\*\*|__)(?=\s))?[ \t]*)?""",
    re.VERBOSE,
)
_CHECKED_BOX = define_pattern(rf"\[[xX]\]|\([xX]\)|☒|{CHECK}")
_BARE_LETTER = define_pattern(r"[ \t]*(?P<label>[A-H])[ \t]+")
_INLINE_MARKER = define_pattern(
    r"(?:^|(?<=\s))(?:\*\*)?(?P<opener>\(\*?)?(?P<label>[A-Ha-h])(?P<terminator>[.)])(?:\*\*)? "
)
_INLINE_MARKER_PREFILTER = define_pattern(r"[.)](?<=(?<![^\s*(])[A-Ha-h].)")
_INLINE_KEY = define_pattern(r" ?[;|\t][\W_]{0,4}(?P<key>[A-Ha-h])\W{0,2}$")
_KEY_BEFORE_QUESTION = define_pattern(r"[A-Ha-h] (?=\d{1,5}[.)] .*\?)")  # where a line break was lost
_MIN_INLINE_CHOICE_COUNT = 3  # after other text


class Family(Enum):
    """The kind of marker that the choices of a bank have."""

    LETTER = auto()
    CHECKBOX = auto()
    BARE_LETTER = auto()  # followed only by a space
    NUMBER = auto()
    BULLET = auto()


class Marker(Record, frozen=True):
    family: Family
    label: str
    position: int  # of `label` in its alphabet
    style: str  # equal for the choices of one question
    end: int
    is_checked: bool


def parse_marker(line: Line) -> Marker | None:
    if line.line_type is not LineType.TEXT:
        return None
    match = _MARKER.match(line.text)
    if not (match and match["label"]) and (letter := _BARE_LETTER.match(line.text)):
        position = ord(letter["label"]) - ord("A")
        return Marker(
            family=Family.BARE_LETTER,
            label=letter["label"],
            position=position,
            style="",
            end=letter.end(),
            is_checked=False,
        )
    if not match or match.end() == 0:
        return None
    label = match["label"] or ""
    index = _POSITIONS_BY_LETTER.get(label.lower())
    end = match.end()
    if index is not None:
        family = Family.LETTER
    elif label.isdecimal():
        family, index = Family.NUMBER, int(label) - 1
    elif match["box"] or (match["bullet"] and line.prefix.label_type is LabelType.UNKNOWN):
        family, index, label = Family.CHECKBOX if match["box"] else Family.BULLET, 0, ""
        end = match.end("box" if match["box"] else "bullet")
    else:
        return None
    style = f"{label.isupper()}{(match['terminator'] or '')[-1:]}" if label else ""
    if family is not Family.LETTER:
        style += str(line.prefix.indent)
    is_checked = bool(match["star"] or _CHECKED_BOX.search(line.text, 0, end))
    return Marker(family=family, label=label, position=index, style=style, end=end, is_checked=is_checked)


def split_inline_choices(lines: Sequence[Line]) -> Iterator[Line]:
    """Yield `lines`, split where several choices share a line."""
    for line in lines:
        if line.prefix.label_type is LabelType.ANSWER and (
            key := _KEY_BEFORE_QUESTION.match(line.text, line.prefix.label_end)
        ):
            yield make_text_line(line, 0, key.end())
            line = make_text_line(line, key.end())
        starts = _find_inline_choices(line) if line.line_type is LineType.TEXT else []
        if not starts:
            yield line
            continue
        key = _INLINE_KEY.search(line.text, starts[-1])
        if line.text[: starts[0]].strip(" \t-*>"):
            yield make_text_line(line, 0, starts[0])
        for start, end in zip(starts, [*starts[1:], key.start() if key else None], strict=True):
            yield make_text_line(line, start, end and start + len(line.text[start:end].rstrip().removesuffix(",")))
        if key:
            yield make_text_line(line, *key.span("key"))


def _find_inline_choices(line: Line) -> list[int]:
    """Return the offsets of the markers in `line` whose letters are consecutive, if there are enough of them."""
    if len(_INLINE_MARKER_PREFILTER.findall(line.text)) < 2:
        return []
    matches: list[re.Match[str]] = []
    for match in _INLINE_MARKER.finditer(line.text):
        if matches:
            previous = matches[-1]
            is_next = ord(match["label"]) == ord(previous["label"]) + 1
            if is_next and match.group("opener", "terminator") == previous.group("opener", "terminator"):
                matches.append(match)
        elif match["label"] in "Aa" or match.start() <= line.prefix.marker_end:
            matches.append(match)
    if len(matches) < _MIN_INLINE_CHOICE_COUNT:
        is_row = len(matches) == 2 and line.text.endswith(("  ", "\t"), 0, matches[1].start())
        if not is_row:
            return []
    is_key = line.prefix.label_type in (LabelType.ANSWER, LabelType.EXPLANATION)
    texts = [line.text[first.end() : second.start()].strip(" ,") for first, second in pairwise(matches)]
    is_reference = any(text in ("", "and", "or") for text in texts)  # as in `(a), (b) and (c)`
    return [] if is_key or is_reference else [match.start() for match in matches]
