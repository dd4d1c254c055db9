"""The markdown-it rules for `*` and `_`, which are operators, wildcards and comment delimiters as often as emphasis."""

import re

from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.rules_inline.state_inline import Delimiter

from ankigen.patterns import define_pattern
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START, PLACEHOLDER_START

_RUN_KEY = "run"  # in `Token.meta`: the start and end offset of the delimiter run that the token is part of
_UNPAIRED = -1  # the value of `Delimiter.end`
_STRONG_RUN = "**"
_MAX_CAST_LENGTH = 200  # keeps the time linear for nested pairs

_OPERAND = "A-Za-z0-9α-ωµ"
_ARITHMETIC_OPERATOR = define_pattern(
    rf"""
      (?<=[{_OPERAND})\]]) \* (?=[{_OPERAND}(\[])   # 2*3
    | (?<=[{_OPERAND})\]]) \*\* (?=\d)              # x**2
    | (?: (?<=\b[A-Za-z]) | (?<=\d) ) \*\* (?=[a-z]\b)  # x**y
    | (?<=\d) \*\*? (?={PLACEHOLDER_START})         # a number times, or to the power of, math
    """,
    re.VERBOSE,
)
_LITERAL_DELIMITER = define_pattern(
    r"""
      __[a-z]\w*__(?!\w)                            # __init__
    | (?<=[(\[]) (?:\*++|_) (?=[)\],])              # COUNT(*)
    | (?<=") [*_] (?=") | (?<=') [*_] (?=')         # the quoted character
    | (?<![^\s"'(]) \*++ /\*++ (?=[./])             # **/*.js
    | (?<=/) \*++ (?=/)                             # src/*/test
    | (?<=/) \* (?=\.\w)                            # src/*.js
    """,
    re.VERBOSE,
)
# Chinese, Japanese and Korean, which put no space between punctuation and the next word.
_CJK_CHARACTER = define_pattern("[\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff00-\uffef]")
_FIRST_BRACKET = define_pattern(r"[()\[\]]")
_FILE_SUFFIX = define_pattern(r"\.\w")
_OPENING_BRACKETS = ("(", "[")
_QUANTIFIED_ENDINGS = (".", ")", "]")


def parse_delimiter_run(state: StateInline, silent: bool) -> bool:
    """Replace markdown-it's `emphasis` rule with one that keeps operators, wildcards and dunder names as text."""
    start = state.pos
    if silent or state.src[start] not in "*_":
        return False
    if literal := _match_literal_delimiter(state):
        state.pending += literal[0]
        state.pos = literal.end()
        return True
    first_delimiter_index = len(state.delimiters)
    emphasis.tokenize(state, silent)
    for delimiter in state.delimiters[first_delimiter_index:]:
        state.tokens[delimiter.token].meta[_RUN_KEY] = (start, state.pos)
        _adjust_flanking(delimiter, state.src, start, state.pos)
    return True


def unpair_literal_delimiters(state: StateInline) -> None:
    """Undo each pair that is code and not emphasis. Runs after markdown-it's `balance_pairs` rule."""
    link_delimiters = [meta["delimiters"] for meta in state.tokens_meta if meta and "delimiters" in meta]
    for delimiters in (state.delimiters, *link_delimiters):
        for opener in delimiters:
            if opener.end != _UNPAIRED and (opening_run := state.tokens[opener.token].meta.get(_RUN_KEY)):
                closing_run = state.tokens[delimiters[opener.end].token].meta[_RUN_KEY]
                if _is_literal_pair(state.src, opening_run, closing_run):
                    opener.end = _UNPAIRED


def _match_literal_delimiter(state: StateInline) -> re.Match[str] | None:
    operator = _ARITHMETIC_OPERATOR.match(state.src, state.pos, state.posMax)
    literal = operator or _LITERAL_DELIMITER.match(state.src, state.pos, state.posMax)
    if literal and literal[0] == _STRONG_RUN and state.delimiters and state.delimiters[-1].open:
        return None  # it closes strong emphasis
    return literal


def _adjust_flanking(delimiter: Delimiter, text: str, start: int, end: int) -> None:
    """Let the run `text[start:end]` open or close at the word boundaries that CommonMark does not know."""
    previous_character, next_character = text[start - 1 : start], text[end : end + 1]
    follows_text, precedes_text = bool(previous_character.strip()), bool(next_character.strip())
    if previous_character == CLOZE_START or next_character == CLOZE_END:
        delimiter.open = previous_character == CLOZE_START and precedes_text
        delimiter.close = next_character == CLOZE_END and follows_text
    elif text[start:end] == _STRONG_RUN:
        neighbours = previous_character + next_character
        if not neighbours.isascii() and _CJK_CHARACTER.search(neighbours):
            delimiter.open, delimiter.close = precedes_text, follows_text
        elif previous_character == ":":  # **Note:**text
            delimiter.close = True


def _is_literal_pair(text: str, opening_run: tuple[int, int], closing_run: tuple[int, int]) -> bool:
    (start, content_start), (content_end, end) = opening_run, closing_run
    prefix, suffix = text[max(start - 2, 0) : start], text[end : end + 1]
    first_character, last_character = text[content_start], text[content_end - 1]
    is_single = content_start - start == 1
    if prefix.endswith("/") and suffix == "/":  # /*comment*/, but not the alternatives *a*/*b*/*c*
        return not (prefix[0].isalnum() or prefix[0] in "*_")
    if last_character in _OPENING_BRACKETS:  # f(*args), g(*rest)
        return True
    if is_single and first_character == "." and _FILE_SUFFIX.match(text, end):  # *.py,*.js
        return True
    if is_single and last_character == ".":  # .*foo.* and *.min.*
        return prefix.endswith(_QUANTIFIED_ENDINGS) or (
            first_character == "." and not text.startswith("..", content_start)
        )
    if is_single and (
        bracket := _FIRST_BRACKET.search(text, content_start, min(content_end, content_start + _MAX_CAST_LENGTH))
    ):
        return prefix.endswith(_OPENING_BRACKETS) and bracket[0] not in _OPENING_BRACKETS  # (*f)(int*)
    return False
