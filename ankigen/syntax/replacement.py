"""Replaces ranges of a text."""

from collections.abc import Callable, Iterable

Replacement = tuple[int, int, str]  # start offset, end offset and new text


def replace_ranges(
    text: str, replacements: Iterable[Replacement], transform_gap: Callable[[str], str] | None = None
) -> str:
    """Return `text` with each range replaced. `replacements` must be sorted and must not overlap.

    `transform_gap` is applied to each piece of text outside the ranges.
    """
    parts = []
    offset = 0
    for start, end, new_text in replacements:
        parts += [text[offset:start], new_text]
        offset = end
    parts.append(text[offset:])
    if transform_gap:
        parts[::2] = map(transform_gap, parts[::2])
    return "".join(parts)
