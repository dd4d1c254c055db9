"""Pairs brackets and bars, and distinguishes a formula's brackets from those of the prose around it."""

from collections.abc import Iterator

from ankigen.formulas.lexer.token_types import TokenType, expand_types
from ankigen.formulas.rules.notation import TYPE_BY_TAG, Tags, expand_tags, has_leading_space, replace_tag_type

BracketPairs = dict[int, int]  # the index of each opener's closer, inner pairs first

# No formula that a person typed nests deeper.
_MAX_DEPTH = 12
# The bar or colon of a set's condition is fewer than this many tokens after the brace.
_SET_CONDITION_LOOKAHEAD = 10
_OPEN = expand_types("OPEN")
_START = expand_types("START SIGN")
_END = expand_types("END")
_PROSE = expand_types("PROSE")
_OPEN_OR_BAR = expand_types("OPEN bar")
_NEVER_IN_BARS = expand_types("PROSE PUNCTUATION")
_ARITHMETIC = expand_types("OPERATOR APPLIED caret")
_TAKES_WORDS = expand_types("function_letter capital degree function caret command")
_SENTENCE = expand_types("PROSE RELATION arrow")
_RELEVANT_TAGS = expand_tags("OPEN|close|bar|PROSE|PUNCTUATION")
_SET_NAME_TAGS = expand_tags("capital|article|function_letter|greek")
_SUCH_THAT_TAGS = expand_tags("bar") | expand_tags("_colon")


def pair_brackets(tags: Tags) -> tuple[list[str], BracketPairs]:
    """Return `tags` with brackets, bars and the tokens that they enclose retagged, and the bracket pairs."""
    retagged = list(tags)
    indexes = [index for index, tag in enumerate(tags) if tag in _RELEVANT_TAGS]
    pairs = dict(_find_pairs(tags, indexes))
    closer_indexes = set(pairs.values())
    stack: list[int] = []
    for index in indexes:
        if index in pairs:
            stack.append(index)
            new_type = _classify_opener(tags, index, pairs[index])
        elif index in closer_indexes:
            is_parenthetical = TYPE_BY_TAG[retagged[stack.pop()]] == "parenthetical"
            new_type = "parenthetical_close" if is_parenthetical else "close"
        else:
            new_type = _classify_unpaired(tags, index, stack)
        retagged[index] = replace_tag_type(tags[index], new_type)
    return retagged, pairs


def _find_pairs(tags: Tags, indexes: list[int]) -> Iterator[tuple[int, int]]:
    """Yield opener and closer indexes. Any bracket closes any other, as in `[0, 1)`. Bars pair only around symbols."""
    stack: list[int] = []
    last_closing_bar = -1
    for index in indexes:
        token_type = TYPE_BY_TAG[tags[index]]
        if not stack and token_type not in _OPEN_OR_BAR:
            continue
        in_bars = _is_bar_on_top(tags, stack)
        follows_operand = TYPE_BY_TAG[tags[index - 1]] in _END or last_closing_bar == index - 1
        if token_type in _OPEN:
            stack.append(index)
        elif tags[index] == "bar" and in_bars and follows_operand:
            last_closing_bar = index
            yield stack.pop(), index
        elif token_type == "bar" and tags[index + 1] in _START:
            stack.append(index)
        elif token_type == "close" or (in_bars and token_type in _NEVER_IN_BARS and not _is_in_term(tags, index)):
            while _is_bar_on_top(tags, stack):
                stack.pop()
            if token_type == "close" and stack:
                opener_index = stack.pop()
                if len(stack) < _MAX_DEPTH:
                    yield opener_index, index


def _is_bar_on_top(tags: Tags, stack: list[int]) -> bool:
    return bool(stack) and TYPE_BY_TAG[tags[stack[-1]]] == "bar"


def _is_in_term(tags: Tags, index: int) -> bool:
    """Return whether the word at `index` is part of a term, as in `|x_goal|` or `|Ax + By|`."""
    if tags[index - 1] == "underscore":
        return True
    return TYPE_BY_TAG[tags[index]] == "particle" and TYPE_BY_TAG[tags[index - 1]] in _ARITHMETIC


def _classify_opener(tags: Tags, opener_index: int, closer_index: int) -> TokenType:
    if _is_parenthetical(tags, opener_index, closer_index):
        return "parenthetical"
    token_type = TYPE_BY_TAG[tags[opener_index]]
    return "paren" if token_type == "bar" else token_type


def _is_parenthetical(tags: Tags, opener_index: int, closer_index: int) -> bool:
    """Return whether the brackets hold a remark, as `(2)` and `(x > 0)` do, and not a factor such as `(x + 1)`."""
    if tags[opener_index] not in (" paren", " square"):
        return False
    inner_types = {TYPE_BY_TAG[tag] for tag in tags[opener_index + 1 : closer_index]}
    return inner_types.isdisjoint(_ARITHMETIC) or not inner_types.isdisjoint(_SENTENCE)


def _classify_unpaired(tags: Tags, index: int, stack: list[int]) -> TokenType:
    token_type = TYPE_BY_TAG[tags[index]]
    if token_type in _OPEN:
        return "boundary"
    if token_type == "close":
        return "unmatched_close"
    if stack:
        return _classify_enclosed(tags, index, stack[-1])
    if tags[index] == "bar" and not has_leading_space(tags[index + 1]):
        return "given"
    return token_type


def _classify_enclosed(tags: Tags, index: int, opener_index: int) -> TokenType:
    token_type = TYPE_BY_TAG[tags[index]]
    if token_type == "bar":
        return "given"
    in_braces = TYPE_BY_TAG[tags[opener_index]] == "brace"
    if token_type in ("comma", "semicolon") or (token_type == "colon" and in_braces):
        return "separator"
    if token_type not in _PROSE or tags[index + 1] in ("underscore", "paren"):
        return token_type
    # Events and states are named in words: P(A and B), E[time to failure], H(products).
    takes_words = tags[opener_index] in _OPEN and TYPE_BY_TAG[tags[opener_index - 1]] in _TAKES_WORDS
    if takes_words or (in_braces and _is_set(tags, index, opener_index)):
        return "label"
    return token_type


def _is_set(tags: Tags, index: int, opener_index: int) -> bool:
    """Return whether the brace at `opener_index` opens `S = {…}`, or has a condition before `index`."""
    if TYPE_BY_TAG[tags[opener_index - 1]] == "equals" and tags[opener_index - 2] in _SET_NAME_TAGS:
        return True
    search_end = min(index, opener_index + _SET_CONDITION_LOOKAHEAD)
    return not _SUCH_THAT_TAGS.isdisjoint(tags[opener_index + 2 : search_end])  # {x | x is even}
