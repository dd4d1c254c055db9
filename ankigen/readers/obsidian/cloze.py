"""Converts the plugins' cloze deletions, which are highlights and braces, to Anki's syntax."""

import re
from enum import Enum, auto
from itertools import count

from ankigen.patterns import define_pattern
from ankigen.readers.obsidian.markup import HIGHLIGHT, get_group_text
from ankigen.readers.obsidian.math_cloze import MACRO_NAME, find_math_deletions
from ankigen.record import Record
from ankigen.syntax.cloze import has_cloze_opener
from ankigen.syntax.replacement import replace_ranges
from ankigen.syntax.spans import mask_spans, replace_outside_spans

_DELETION = define_pattern(
    # `==text==^[hint][^1]`. The footnote is a card number, or one action per card: ask, show or hide.
    rf"{HIGHLIGHT.pattern}(?:\^\[(?P<hint>[^\[\]\n]+)\])?(?:\[\^(?P<footnote>\d{{1,3}}|[ash]{{1,50}})\])?"
    r"|(?<![\\{])\{\{(?!(?:date|time|title)\b|\s)(?P<double>[^{}\n]+)\}\}"  # not a template variable
    r"|(?<![\\{$])\{(?P<single>[^{}\n]+)\}(?!\})"
)
_ASK_ACTION = "a"
# What separates the number, the text and the hint, by the group of `_DELETION`.
_SEPARATORS = {"highlight": define_pattern(";;"), "double": define_pattern(";;|::"), "single": define_pattern(":")}
_CARD_NUMBERS = r"[cC]?(?P<numbers>[1-9]\d{0,2}(?:,[1-9]\d{0,2})*)"
_ACTIONS = define_pattern(r"([ash]{1,50});;(?=.)")
_NUMBERED_TEXT = define_pattern(r"[1-9]\d{0,2}:[^\s:]")
_DOUBLE_COLON = define_pattern("::")


class BraceSyntax(Enum):
    """The braces that make a deletion. Each member also accepts the syntax of the later ones."""

    SINGLE = auto()  # `{text}`
    NUMBERED = auto()  # `{1:text}`
    DOUBLE = auto()  # `{{text}}`
    DOUBLE_WITH_COLONS = auto()  # `{{c1::text}}` and `{{text::hint}}`


class _Deletion(Record, frozen=True):
    start: int
    end: int
    card_numbers: list[int] | None  # None if the source gives none; empty if no card asks for this text
    text: str
    hint: str


def convert_deletions(text: str, brace_syntax: BraceSyntax) -> str:
    """Return `text` with its deletions in Anki's syntax, or an empty string if it has none."""
    if "==" not in text and "{" not in text:
        return ""
    masked_text = mask_spans(text)
    matches = [match for match in _DELETION.finditer(masked_text) if _is_deletion(match, brace_syntax)]
    deletions = [_parse_deletion(match, text) for match in matches]
    if MACRO_NAME in text:
        deletions = _add_math_deletions(deletions, text)
    if all(deletion.card_numbers == [] for deletion in deletions) and not has_cloze_opener(masked_text):
        return ""
    used_numbers = {number for deletion in deletions for number in deletion.card_numbers or ()}
    free_numbers = (number for number in count(1) if number not in used_numbers)
    replacements = []
    for deletion in deletions:
        card_numbers = [next(free_numbers)] if deletion.card_numbers is None else deletion.card_numbers
        replacements.append((deletion.start, deletion.end, format_deletion(deletion.text, deletion.hint, card_numbers)))
    return replace_ranges(text, sorted(replacements))


def _add_math_deletions(deletions: list[_Deletion], text: str) -> list[_Deletion]:
    """Return the math deletions of `text` that are outside `deletions`, followed by `deletions`."""
    covered_offsets = {offset for deletion in deletions for offset in range(deletion.start, deletion.end)}
    math_deletions = [
        _Deletion(
            start=macro.start,
            end=macro.end,
            card_numbers=_parse_card_selector(macro.cards) if macro.cards else None,
            text=macro.text,
            hint=macro.hint,
        )
        for macro in find_math_deletions(text)
        if macro.start not in covered_offsets
    ]
    return math_deletions + deletions


def _is_deletion(match: re.Match[str], brace_syntax: BraceSyntax) -> bool:
    if match["single"]:
        is_numbered = brace_syntax is BraceSyntax.NUMBERED and _NUMBERED_TEXT.match(match["single"]) is not None
        return is_numbered or brace_syntax is BraceSyntax.SINGLE
    if match["double"]:
        return brace_syntax is not BraceSyntax.DOUBLE_WITH_COLONS or "::" in match[0]
    return True


def _parse_deletion(match: re.Match[str], text: str) -> _Deletion:
    group = next(name for name in _SEPARATORS if match[name])
    separator = _SEPARATORS[group]
    start, end = match.span(group)
    card_numbers = None
    number_prefix = re.match(rf"{_CARD_NUMBERS}(?:{separator.pattern})(?=.)", match[group])
    # Without the `c`, `1,500` is a number in the text.
    if number_prefix and (number_prefix.start("numbers") or "," not in number_prefix["numbers"]):
        card_numbers = [int(number) for number in number_prefix["numbers"].split(",")]
        start += number_prefix.end()
    elif actions := _ACTIONS.match(match[group]):
        card_numbers = _parse_card_selector(actions[1])
        start += actions.end()
    hint = get_group_text(match, "hint", text)
    if group != "single" and (hint_separator := separator.search(match.string, start + 1, end)):
        hint = text[hint_separator.end() : end]
        end = hint_separator.start()
    if match["footnote"]:
        card_numbers = _parse_card_selector(match["footnote"])
    return _Deletion(start=match.start(), end=match.end(), card_numbers=card_numbers, text=text[start:end], hint=hint)


def _parse_card_selector(selector: str) -> list[int]:
    """Return the numbers of the cards that ask for a deletion. `selector` is a number, or one action per card."""
    if selector.isdigit():
        return [int(selector)]
    return [number for number, action in enumerate(selector, 1) if action == _ASK_ACTION]


def format_deletion(text: str, hint: str, card_numbers: list[int]) -> str:
    """Return a deletion in Anki's syntax, or only its `text` if `card_numbers` is empty."""
    if not card_numbers:
        return text
    # Colons in the text must not start a hint.
    content = replace_outside_spans(_DOUBLE_COLON, lambda *_: ":\\:", text)
    if content.endswith(":"):
        content += " "
    if hint:
        content += f"::{hint}"
    return "{{c" + ",".join(map(str, card_numbers)) + "::" + content + "}}"
