"""Finds the parts of a paragraph that are worth tokenizing.

A trigger is a character sequence that every formula has at least one of. The search for one runs on every paragraph.
"""

import re
from collections.abc import Iterator

from ankigen.patterns import define_pattern

# These characters are frequent in prose, so they are triggers only in one of `_TRIGGER_CONTEXTS`.
_FREQUENT_CHARACTERS = r"(\[{!*\-0-9gx"
_TRIGGER_CONTEXTS = (
    r"(?<=[\w'’′)][(\[])|(?<=O \()",  # f(x)  f'(x)  (a)(b)
    r"(?<=\b.!)",  # n!
    r"(?<=\b[nNxijk]-)|(?<=\b[bpqr]-)1|(?<=\b[a-z] -)",  # n-1  x - y
    r"(?<=\b\w\*)\w|(?<=\b\w \*) |(?<=\b\w[0-9] \*) |(?<=\b[a-z]\*)",  # a*b
    r"(?<=[0-9])[a-z]\b|(?<=\([A-Za-z][0-9])",  # 2x  (x1, y1)
    r"(?<=\b[A-Za-z]1)(?:, ?(?:[A-Za-z]2, ?)?| ?)(?:\.\.|\. \.|…)",  # x1, x2, …
    r"(?<=\{)(?:\(|\w,)|(?<=\()[a-z], ?[a-z][,)]",  # {a, b}
    r"(?<=\blog)n?\b|(?<=[nN]log)[nN]\b|(?<=\blg) |(?<=\bln x)|(?<=(?:sin|cos|tan|cot|sec|csc) x)|(?<=(?:sin|cos|tan|cot|sec|csc)x)",
    r"(?<=(?:sin|cos|tan|qrt)[0-9])|(?<=(?:sin|cos|tan) [0-9])|(?<=\()(?:sin|cos) ",  # sin 30°
    r"(?<=\b[A-Za-z] x) [A-Za-z]\b|(?<=\b[mn]x)[mn]\b",  # m x n
)
# No context matches the g of "-ing" or the x of "next", so these skip the contexts.
_NOT_IN_PROSE_WORD = "(?<![^lo]g|[aeiou]x)"
# The pattern opens with one set of characters, which `re` scans for in C.
find_trigger = re.compile(
    rf"[=<>^_|+/~\\¬±²³¹×÷·µħˣˆˉ˙¨\u0302-\u0307Α-ϵᵀ-ᵪ‖⁰-ₜ\u20d7ℂ-ℵ←-⋿⌈⌊⍺├△◦ᐃẍ⟂-⟺⨯⩽⩾⪯⪰ⱼ𝐀-𝟋{_FREQUENT_CHARACTERS}]"
    rf"(?:(?<![{_FREQUENT_CHARACTERS}])|{_NOT_IN_PROSE_WORD}(?:{'|'.join(_TRIGGER_CONTEXTS)}))",
    re.ASCII,  # so that a word ends where Chinese begins
).search

# No formula continues across three prose words, which `dx` and `cos` are not. The pattern also matches reversed text.
_MATH_NAMES = (
    "d[xyuvt]",
    "[xyuvt]d",
    *(spelling for name in ("sin", "cos", "tan", "dim") for spelling in (name, name[::-1])),
)
_CJK = "ぁ-ヺ一-鿿"  # four Chinese or Japanese characters are prose too
_WORD = rf" (?:[A-Za-z]{{4,}}+|(?!(?:{'|'.join(_MATH_NAMES)}) )[A-Za-z]{{2,3}}+)"
_LATIN_PROSE = define_pattern(rf"{_WORD}(?=({_WORD}){_WORD} )")
_ANY_PROSE = define_pattern(rf"{_LATIN_PROSE.pattern}|[{_CJK}](?=([{_CJK}]{{2}})[{_CJK}])")  # slow to compile


def find_windows(line: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end offset of each range of `line` around triggers, with two prose words on either side."""
    find_prose = (_LATIN_PROSE if line.isascii() or max(line) < _CJK[0] else _ANY_PROSE).search
    reversed_line = line[::-1]
    length = len(line)
    end = 0
    while end < length and (trigger := find_trigger(line, end)):
        prose_before = find_prose(reversed_line, length - trigger.start())
        prose_after = find_prose(line, trigger.end())
        start = length - prose_before.end(prose_before.lastindex or 0) if prose_before else 0
        end = prose_after.end(prose_after.lastindex or 0) if prose_after else length
        yield start, end
