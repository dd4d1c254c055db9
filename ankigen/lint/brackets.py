"""Finds an unpaired bracket in the prose of a card."""

import re

from ankigen.patterns import define_pattern
from ankigen.record import Record

_OPENER_BY_CLOSER = {")": "(", "]": "[", "}": "{"}
_CLOSER_BY_OPENER = {opener: closer for closer, opener in _OPENER_BY_CLOSER.items()}
# Chinese and Japanese text often pairs a full-width bracket with a narrow one.
_TO_NARROW = str.maketrans("（）［］｛｝，", "()[]{},")

_MAX_INTERVAL_LENGTH = 80
_BRACKET = define_pattern(r"[][(){}]")
_ENDPOINT = r"[^][,;\n]{1,30}"
_END = r"(?=[.,;:?!]?(?:\s|$))"
# Contexts in which a bracket may be unpaired. It can still pair with another, as the `1)` in `(see figure 1)` does.
_EXEMPT_PATTERNS = (
    r"(?<![\w^(|∣=])(?<!\w[-+−×*])(?<!\w [+−×] )(?:[A-Za-z]?\d{1,3}[a-z]?|[^\W_]|(?i:[ivx]{2,5}))[.°*]{0,2}\)",  # ii)
    rf"(?:[:;]['^o-]?|(?<!\S)=)(?:[])]+|[(\[]+{_END})",  # :-)
    rf"(?<!\S)\(-?[:;]{_END}",  # (:
    rf"[\"'“”‘’„«»「`] ?{_BRACKET.pattern}{{1,3}} ?[\"'“”‘’«»」`]",  # "("
    rf"(?<!\S){_BRACKET.pattern}{_END}",  # the ( key
    rf"\\{_BRACKET.pattern}",
    rf"(?:\b(?i:ctrl|cmd|alt|shift|option|meta|[cm])[-+]|[⌘⌥⇧]){_BRACKET.pattern}|\^[][]",  # Ctrl+]
    rf"(?<![\w)\]])\]{_ENDPOINT}[,;]{_ENDPOINT}[][]",  # ]0, 1]
    rf"\[{_ENDPOINT}[,;]{_ENDPOINT}\[(?!\w)",  # [0, 1[
)


class _OpenBracket(Record, frozen=True):
    bracket: str
    offset: int


def find_unbalanced_bracket(text: str) -> tuple[int, str] | None:
    """Return the offset of an unpaired bracket in `text` and a message, or None."""
    narrow_text = text if text.isascii() else text.translate(_TO_NARROW)
    # Exemptions only remove warnings, so text that balances without them needs no search for them.
    if not _find_unpaired_bracket(narrow_text, frozenset()):
        return None
    result = _find_unpaired_bracket(narrow_text, _find_exempt_offsets(narrow_text))
    if not result:
        return None
    offset, message = result
    return offset, f"`{text[offset]}` {message}"


def _find_exempt_offsets(text: str) -> frozenset[int]:
    """Return the offsets at which a bracket may be unpaired."""
    return frozenset(
        offset
        for pattern in _EXEMPT_PATTERNS
        for match in re.finditer(pattern, text)
        for offset in range(*match.span())
    )


def _find_unpaired_bracket(text: str, exempt_offsets: frozenset[int]) -> tuple[int, str] | None:
    stack: list[_OpenBracket] = []
    # Exempt brackets, which may pair with a later closer but need not.
    optional_opener_counts = dict.fromkeys(_CLOSER_BY_OPENER, 0)
    for match in _BRACKET.finditer(text):
        bracket, offset = match[0], match.start()
        if bracket in _CLOSER_BY_OPENER:
            if offset in exempt_offsets:
                optional_opener_counts[bracket] += 1
            else:
                stack.append(_OpenBracket(bracket, offset))
            continue
        opener = _OPENER_BY_CLOSER[bracket]
        if stack and stack[-1].bracket == opener:
            stack.pop()
            optional_opener_counts[opener] += offset in exempt_offsets
        elif stack and _is_interval(text, stack[-1].offset, offset):
            optional_opener_counts[stack.pop().bracket] += offset in exempt_offsets
        elif optional_opener_counts[opener] and offset not in exempt_offsets:
            optional_opener_counts[opener] -= 1
        elif offset not in exempt_offsets:
            if any(other.bracket == opener for other in stack):
                break
            if stack:
                inner = stack[-1].bracket
                return (
                    offset,
                    f"does not match the `{inner}` before it: write `{_CLOSER_BY_OPENER[inner]}`, or add `{opener}`",
                )
            return offset, f"closes nothing: add `{opener}` before it, or remove it"
    if not stack:
        return None
    return stack[-1].offset, f"is never closed: add `{_CLOSER_BY_OPENER[stack[-1].bracket]}`, or remove it"


def _is_interval(text: str, start: int, end: int) -> bool:
    """Return whether the brackets at `start` and `end` are those of `[0, 1)` or `(0; ∞]`."""
    if text[start] + text[end] not in ("[)", "(]") or end - start > _MAX_INTERVAL_LENGTH:
        return False
    content = text[start:end]
    return any(separator in content for separator in (",", ";", "..", "…", ":"))
