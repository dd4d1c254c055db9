"""Distinguishes a one-line card, `question::answer`, from the other uses of two colons: Dataview fields and code."""

import re
from collections.abc import Mapping
from enum import Enum, auto

from ankigen.patterns import define_pattern
from ankigen.readers.obsidian.markup import HIGHLIGHT
from ankigen.record import Record
from ankigen.syntax.placeholders import MASK_CHARACTER
from ankigen.syntax.spans import mask_spans

# Indentation, quote markers, a callout type, a list marker and a checkbox.
LINE_PREFIX = define_pattern(r"[\s>]*+(?:\[![\w-]+\][+-]? *)?(?:(?:[-*+]|\d{1,9}[.)]) +(?:\[.\] +)?)?")
_SEPARATOR = define_pattern(r"(?<![:\\]):{2,3}(?!:)")
_REVERSED_SEPARATOR = ":::"
_QUESTION_MARKS = ("?", "？")
_ENCLOSED_TEXT = define_pattern(
    r"\[[\w *-]{1,40}:: ?(?:[^\[\]]|\[\[[^\[\]]*\]\])*+\]"  # a Dataview field in brackets
    r"|\([\w *-]{1,40}:: [^()]*\)"  # a Dataview field in parentheses
    r"|\[\[[^\[\]]*\]\]"  # a link
    r"|\{\{[^{}]*\}\}"  # a deletion
)

# Dataview fields. A key has up to three words, and may be emphasised.
_FIELD_KEY = define_pattern(r"[*_]{0,2}([^\W\d][\w/-]*(?: [\w-]+){0,2})[*_]{0,2}")
_METADATA_KEY = define_pattern(
    r"(?i)alias(?:es)?|authors?|category|class|collapsed|completed|course|created|date|deadline|down|due|id|links?|modified"
    r"|next|parent|prev(?:ious)?|priority|project|rating|references?|related|sources?|status|subject|tags?|title|topics?"
    r"|type|up|updated|url|(?:date|last|created|modified|card|sr)[ _-].*"
)
# Links and tags, a date, a URL, or nothing.
_METADATA_VALUE = define_pattern(r"(?:(?:\[\[[^\[\]]*\]\]|#[\w/-]+)[, ]*)+|\d{4}-\d\d-\d\d.{0,15}|https?://\S+|")
_KEY_LENGTH_LIMIT = 60
_MAX_VALUE_LENGTH = 500

# Code. The patterns see this many characters before and after the separator.
_PREFIX_LENGTH = 40
_SUFFIX_LENGTH = 80
_SEPARATOR_LOOKAHEAD = 2000
_NAMESPACE = define_pattern(
    r"(?<![\w-])(?:std|boost|crate|self|Self|super|cv|ros|tokio|serde|dplyr|ggplot2|Qt|Eigen|Vec|Box)$"
)
_IDENTIFIER_END = define_pattern(r"[\w>]$")
_IDENTIFIER_START = define_pattern(r"[A-Za-z_~*{]")
_QUALIFIED_NAME_START = define_pattern(r"\w+::\w")
# camelCase, snake_case, a generic type or a qualified name.
_TYPE_NAME = define_pattern(r"[a-z][A-Z]\w*$|\w_\w+$|\w>$|\w::\w+$")
_MEMBER_NAME = define_pattern(
    r"~?[A-Za-z_]\w*+(?:\(|<\w|::\w|!\()"  # a call, a template, a nested name or a macro
    r"|[a-z]+_\w|[a-z]+[A-Z]|(?:new|class|operator)\b(?! [a-z]+$)"
)
_PSEUDO_ELEMENT_OR_IPV6_SUFFIX = define_pattern(
    r"(?:before|after|first-l\w+|selection|placeholder|marker|backdrop)\b(?! [a-z]+$)|-webkit-|-moz-|1\b(?! *$)|ffff:"
)
_IPV6_PREFIX = define_pattern(r"(?:(?<!\w)[0-9a-f]{1,4}:[0-9a-f]{1,4}|\bf[cdef][0-9a-f]{2})$")
_HASKELL_SIGNATURE = define_pattern(r"[\w']+ :: [A-Z(\[a][\w ()\[\],]*(?:[-=]>[\w ()\[\],]+)+")
_PYTHON_SLICE = define_pattern(r"\[-?\w*\0-?\w*\]")  # a null character stands for the separator
# A lower-case word that does not start a definition.
_SENTENCE_CONTINUATION = define_pattern(r"(?!(?:an?|the|to) )[a-z]\w*[ ,.?]")


class InlineForm(Enum):
    QUESTION = auto()  # the front ends with a question mark
    SPACED = auto()  # ` :: ` or `:::`, which code does not use
    PAIR = auto()  # `front::back`
    SENTENCE = auto()  # may be prose around a qualified name
    FIELD = auto()  # has the syntax of a Dataview field, `key:: value`
    METADATA = auto()  # a field whose key or value is typical of Dataview


class InlineCard(Record, frozen=True):
    front: str
    back: str
    is_reversed: bool
    form: InlineForm


def parse_inline_card(line: str, custom_separators: Mapping[str, str]) -> InlineCard | None:
    """Return `line` split at its separator, or None if it has none outside code."""
    if ("::" not in line and not custom_separators) or line.lstrip().startswith("|"):
        return None
    line_prefix = LINE_PREFIX.match(line)
    text = line[line_prefix.end() :] if line_prefix else line
    if custom_separators and (card := _split_at_custom_separator(text, custom_separators)):
        return card
    separator = _find_separator(text)
    if not separator:
        return None
    prefix, suffix = text[: separator.start()], text[separator.end() :]
    is_reversed = separator[0] == _REVERSED_SEPARATOR
    form = _classify_form(prefix, suffix, is_reversed)
    return InlineCard(front=prefix.strip(), back=suffix.strip(), is_reversed=is_reversed, form=form)


def mask_enclosed_text(text: str) -> str:
    """Return `text` with a mask over code, math, links, deletions and Dataview fields, which hold no separator."""
    # URLs stay unmasked, since a URL's span would include the separator after it.
    masked_text = mask_spans(text.replace("://", ":/ "))
    return _ENCLOSED_TEXT.sub(lambda match: MASK_CHARACTER * len(match[0]), masked_text)


def _split_at_custom_separator(text: str, custom_separators: Mapping[str, str]) -> InlineCard | None:
    masked_text = HIGHLIGHT.sub(lambda match: MASK_CHARACTER * len(match[0]), mask_enclosed_text(text))
    for separator in sorted(custom_separators, key=len, reverse=True):
        offset = masked_text.find(separator)
        if offset >= 0:
            front, back = text[:offset].strip(), text[offset + len(separator) :].strip()
            is_reversed = custom_separators[separator] == _REVERSED_SEPARATOR
            return (
                InlineCard(front=front, back=back, is_reversed=is_reversed, form=InlineForm.SPACED) if front else None
            )
    return None


def _find_separator(text: str) -> re.Match[str] | None:
    masked_text = mask_enclosed_text(text)
    separators = [match for match in _SEPARATOR.finditer(masked_text) if match.start() and not _is_code(match)]
    for separator in separators:
        start = separator.start()
        if masked_text[start - 1] in (*_QUESTION_MARKS, " ") or masked_text.startswith((":: ", ":::"), start):
            return separator
    return separators[0] if separators else None


def _classify_form(prefix: str, suffix: str, is_reversed: bool) -> InlineForm:
    """Return the form of a line that has `prefix` before its separator and `suffix` after it."""
    front, back = prefix.strip(), suffix.strip()
    if front.rstrip("*_").endswith(_QUESTION_MARKS):
        return InlineForm.QUESTION
    if is_reversed:
        return InlineForm.SPACED
    may_be_field = len(prefix) < _KEY_LENGTH_LIMIT and suffix[:1] in ("", " ")
    if may_be_field and (key := _FIELD_KEY.fullmatch(prefix)):
        is_metadata = _METADATA_KEY.fullmatch(key[1]) or _METADATA_VALUE.fullmatch(back[:_MAX_VALUE_LENGTH])
        return InlineForm.METADATA if is_metadata else InlineForm.FIELD
    if prefix.endswith(" ") and suffix.startswith(" "):
        return InlineForm.SPACED
    is_inside_word = prefix[-1].isalnum() and suffix[:1].isalpha()
    if is_inside_word and " " in front and back.endswith("."):
        return InlineForm.SENTENCE
    return InlineForm.PAIR


def _is_code(separator: re.Match[str]) -> bool:
    """Return whether `separator`, a match in a masked line, is part of code or of an IPv6 address."""
    masked_text = separator.string
    start, end = separator.span()
    prefix = masked_text[max(start - _PREFIX_LENGTH, 0) : start]
    suffix = masked_text[end : end + _SUFFIX_LENGTH]
    if separator[0] == _REVERSED_SEPARATOR or prefix.endswith(_QUESTION_MARKS):
        return False
    if _IPV6_PREFIX.search(prefix) or _HASKELL_SIGNATURE.fullmatch(f"{prefix}::{suffix}"):
        return True
    if _PYTHON_SLICE.search(f"{prefix}\0{suffix}"):
        return True
    if prefix.endswith((" ", "(")):
        return bool(_PSEUDO_ELEMENT_OR_IPV6_SUFFIX.match(suffix))
    if not _IDENTIFIER_END.search(prefix) or not _IDENTIFIER_START.match(suffix):
        return False
    # In `std::vector::a growing array`, the last `::` separates the fields.
    if _NAMESPACE.search(prefix) or _QUALIFIED_NAME_START.match(suffix):
        return True
    # In `open_file::read_mode` the identifiers are the fields; inside a sentence they are code.
    if " " not in prefix and "::" not in masked_text[end : end + _SEPARATOR_LOOKAHEAD]:
        return False
    if _MEMBER_NAME.match(suffix) or _PSEUDO_ELEMENT_OR_IPV6_SUFFIX.match(suffix):
        return True
    is_in_sentence = _SENTENCE_CONTINUATION.match(suffix) and masked_text.endswith((".", ":"))
    return bool(is_in_sentence and _TYPE_NAME.search(prefix))
