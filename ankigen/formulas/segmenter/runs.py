"""Splits a window into runs of tokens that belong together, and trims their ends."""

from collections.abc import Iterator
from itertools import accumulate

from ankigen.formulas.rules.boundary_rules import BOUNDARY_RULES
from ankigen.formulas.rules.notation import TYPE_BY_TAG, Tags, expand_tags, has_leading_space
from ankigen.formulas.segmenter.brackets import BracketPairs

PROSE_BRACKET_TAGS = expand_tags("paren|square")  # the brackets that prose also uses
_START = expand_tags("START")
_END = expand_tags("END")
_OPEN = expand_tags("OPEN")
_CLOSE = expand_tags("CLOSE")
_SIGN = expand_tags("SIGN")
_SENTENCE = expand_tags("RELATION|WORD")
_CALLABLE = expand_tags("VARIABLE|LETTERS|APPLIED")
_FACTOR_OPERATOR = expand_tags("slash|star|times|bang")
_ONLY_IN_BRACKETS = expand_tags("separator|label")


def find_runs(unpaired_tags: Tags, tags: Tags, pairs: BracketPairs) -> Iterator[tuple[int, int]]:
    """Yield the start and end index of each maximal run of joined tokens.

    `unpaired_tags` and `tags` are the input and the output of `pair_brackets`.
    """
    joins = [result == "join" for result in BOUNDARY_RULES.match_positions(tags)]
    _split_at_prose_brackets(unpaired_tags, tags, pairs, joins)
    start = 0
    for index, is_joined in enumerate(joins):
        if is_joined:
            continue
        if index - start > 1 or TYPE_BY_TAG[tags[start]] == "tex_command":
            yield start, index
        start = index


def _split_at_prose_brackets(unpaired_tags: Tags, tags: Tags, pairs: BracketPairs, joins: list[bool]) -> None:
    """Clear `joins` around the brackets that belong to prose, and around the commas and labels directly in them."""
    formula_pairs = dict(pairs)
    for start, end in pairs.items():
        # The brackets of `(u, v)` belong to the formula, and those of `(u = 1, v = 2)` to the sentence.
        is_isolated = unpaired_tags[start] in PROSE_BRACKET_TAGS and not joins[start] and not joins[end + 1]
        holds_sentence = is_isolated and not _SENTENCE.isdisjoint(tags[start:end])
        if all(joins[start + 1 : end + 1]) and not holds_sentence:
            continue
        del formula_pairs[start]
        if not has_leading_space(tags[start]) and tags[start - 1] in _CALLABLE:
            joins[start - 1] = False  # a function name is not typeset without its arguments
        index = start
        while index <= end:
            depends_on_brackets = tags[index] in _ONLY_IN_BRACKETS and unpaired_tags[index] != tags[index]
            if index in (start, end) or depends_on_brackets:
                joins[index] = joins[index + 1] = False
            index = formula_pairs.get(index, index) + 1


def trim_run(tags: Tags, pairs: BracketPairs, start: int, end: int) -> tuple[int, int]:
    """Return `start` and `end` without dangling operators, a sentence's final `!` and enclosing `pairs`."""
    while end - start > 1:
        if not _can_start_formula(tags, start):
            start += 1
        elif not _can_end_formula(tags, end):
            end -= 1
        elif pairs.get(start) == end - 1 and not _is_tuple(tags[start:end]):
            start, end = start + 1, end - 1
        else:
            break
    return start, end


def _can_start_formula(tags: Tags, start: int) -> bool:
    tag = tags[start]
    if tag in _SIGN:
        return TYPE_BY_TAG[tag] == "minus" or not has_leading_space(tags[start + 1])
    return tag in _START and TYPE_BY_TAG[tag] != "dots"


def _can_end_formula(tags: Tags, end: int) -> bool:
    if tags[end - 1] == "bang" and TYPE_BY_TAG[tags[end - 2]] == "number":
        return tags[end - 3] in _FACTOR_OPERATOR  # a factorial, and not an exclamation
    return tags[end - 1] in _END


def _is_tuple(tags: Tags) -> bool:
    """Return whether the outer brackets directly hold a comma, as in `(u, v)` but not in `(f(u, v))`."""
    depths = accumulate((tag in _OPEN) - (tag in _CLOSE) for tag in tags)
    return ("separator", 1) in zip(tags, depths, strict=True)
