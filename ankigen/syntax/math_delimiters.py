"""Finds the end of delimited math, and distinguishes it from the other uses of the dollar sign."""

from functools import lru_cache

from ankigen.patterns import define_pattern
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START

MATH_CLOSERS = {"\\(": "\\)", "\\[": "\\]", "$$": "$$", "$": "$"}  # by opener
INLINE_MATH_OPENERS = ("$", "\\(")

_MAX_NESTED_TEXT_LENGTH = 500
# Any text, then `\)`, `\]`, a dollar delimiter, a paragraph break or a code fence.
_TEXT_AND_TERMINATOR = define_pattern(
    r"(?:[^\\$\n`]++|\\[^)\]]|\n(?![ \t]*\n)|`(?!``))*+(?P<terminator>\\[)\]]|\$\$?|\n[ \t]*\n|```)"
)
# A TeX operator, or a variable name of one or two letters.
_TEX_EVIDENCE = define_pattern(r"[\\^_=<>+{(]|^[A-Za-z]{1,2}$")
# Two words in a row, or one word between punctuation.
_PROSE = define_pattern(r"[a-z]{2,}\W+[a-z]{2,}|^\W+[a-z]{2,}\W+$")
_SHELL_VARIABLE_NAME = define_pattern(r"[A-Z_]{2,}\d*|[({]\w+[)}]")
_SHELL_SEPARATORS = "@/:=.,;-([\"'"
_VARIABLE_AND_OPERATOR = define_pattern(r"(?:[A-Za-z][A-Za-z0-9]*|\{\w+\})(?:[-+*<>|&%_]|[-=]>)+")  # $A1+$B1
_TEX_COMMAND = define_pattern(r"(?<![:\w\\])\\[A-Za-z]{2}|[\^_]\{")  # not a backslash of a Windows path
_TEX_GROUP_OR_COMMAND = define_pattern(r"\{[^{}]*\}|\\[A-Za-z]+")
_WORD = define_pattern(r"[^\W\d_]{3}")
_OPERATOR = define_pattern(r"[\\^_=<>+{]")
_LETTER = define_pattern(r"[^\W\d_]")
_ENCLOSING_PAIRS = ("()", "[]", '""', "''")  # around a dollar sign that is mentioned, or a price range such as ($$)
_AMOUNT_AND_PROSE = define_pattern(r"[\d.,]+ [a-z]{2,} [^\\^_=]*$")
_CHARACTER_CLASSES = define_pattern(r"(?:(?:\\[dws.]|\.|\[[^\[\]]+\](?=[+*]))(?:[+*?]++|\{\d[\d,]*\})?[-,]?)++")
_QUANTIFIER_ENDINGS = ("+", "*", "?", "}")
_TEXT_BETWEEN_DELETIONS = define_pattern(rf"\}}\}}[^{{}}]*\{{\{{|{CLOZE_END}[^{CLOZE_START}]*{CLOZE_START}")


def find_math_end(text: str, start: int, opener: str, plain: bool, unclosed_until: dict[str, int]) -> int | None:
    """Return the offset after the closer of the `opener` at `start`, or None if it opens no math.

    A search that finds no closer records its last offset in `unclosed_until[opener]`.
    """
    closer = MATH_CLOSERS[opener]
    content_start = start + len(opener)
    previous_character, first_character = text[start - 1 : start], text[content_start : content_start + 1]
    if opener[0] == "$" and previous_character + first_character in _ENCLOSING_PAIRS:
        return None
    if opener == "$" and first_character == "\n":
        return None
    if first_character == "]" and text.endswith(("[", "[/"), 0, start):
        return None  # Anki's LaTeX marker [$]
    offset = content_start
    while match := _TEXT_AND_TERMINATOR.match(text, offset):
        token = match["terminator"]
        token_start, offset = match.span("terminator")
        if token == "```" or (token[0] == "\n" and opener in INLINE_MATH_OPENERS):
            unclosed_until[opener] = token_start
            return None
        if token.startswith(closer):
            tex = text[content_start:token_start]
            if opener == "$" and _ends_in_text_command(tex):
                continue
            end = token_start + len(closer)
            return end if _is_math(tex, opener, previous_character, text[end : end + 1], plain) else None
    unclosed_until[opener] = len(text)
    return None


def _ends_in_text_command(tex: str) -> bool:
    """Return whether `tex` ends inside `\\text{…}`, where a dollar sign delimits nested math."""
    return len(tex) < _MAX_NESTED_TEXT_LENGTH and "\\text{" in tex and tex.count("{") > tex.count("}")


@lru_cache(maxsize=4096)  # a deck repeats its symbols and short formulas many times
def _is_math(tex: str, opener: str, previous_character: str, next_character: str, plain: bool) -> bool:
    if not tex.strip():
        return False
    if opener == "$":
        return _is_inline_dollar_math(tex, previous_character, next_character, plain)
    if opener == "$$" and (plain or _PROSE.search(tex)):
        return _TEX_EVIDENCE.search(tex.strip()) is not None
    if opener[0] == "\\" and _is_regular_expression(tex, previous_character):
        return False
    if opener == "\\[" and not _OPERATOR.search(tex):  # Markdown's escaped brackets, as in \[sic\]
        is_own_line = previous_character in "\n" and next_character in "\n"
        return not (_PROSE if is_own_line else _WORD).search(tex)
    return True


def _is_regular_expression(content: str, previous_character: str) -> bool:
    """Return whether the delimiters around `content` are escaped brackets of a pattern such as `\\(\\d{3}\\)`.

    A bare `\\w` may be a macro, so a quantifier must end `content` or precede its opener.
    """
    if not _CHARACTER_CLASSES.fullmatch(content):
        return False
    return content[-1] in _QUANTIFIER_ENDINGS or previous_character in _QUANTIFIER_ENDINGS


def _is_inline_dollar_math(tex: str, previous_character: str, next_character: str, plain: bool) -> bool:
    if "`" in tex or _crosses_deletions(tex):
        return False
    follows_name, precedes_name = _is_name_character(previous_character), _is_name_character(next_character)
    if tex[0].isspace() or (tex[-1].isspace() and not tex.endswith("\\ ")):
        return not follows_name and not precedes_name and _is_padded_math(tex)
    if _is_currency(tex, next_character) or _is_shell_variable(tex, next_character, plain):
        return False
    if (follows_name or previous_character in (")", "]")) and _is_name_suffix(tex, previous_character, precedes_name):
        return False
    if not plain or _TEX_EVIDENCE.search(tex):
        return True
    return not follows_name and _LETTER.search(tex) is not None and not _PROSE.search(tex)


def _is_name_character(character: str) -> bool:
    return character.isascii() and character.isalnum()


def _is_padded_math(content: str) -> bool:
    """Return whether `content`, which has a space beside a dollar sign, is TeX without any prose."""
    tex = content.strip()
    if "\n" in content or _WORD.search(_TEX_GROUP_OR_COMMAND.sub(" ", tex)):
        return False
    if _TEX_COMMAND.search(tex):
        return True
    is_symmetric = content[0] == content[-1]
    return is_symmetric and tex[0].isalpha() and (len(tex) == 1 or _OPERATOR.search(tex, 1, len(tex) - 1) is not None)


def _is_name_suffix(content: str, previous_character: str, precedes_name: bool) -> bool:
    """Return whether a dollar sign after a letter or digit belongs to it: `df$a/df$b`, `5$/kg or 2$/lb`, `^a$|^b$`.

    Math in that position is a script or a symbol, as in `H$_2$O` and `5$\\times$3`, or a factor, as in `2$x$`.
    """
    if content[0] in "_^{" or "\\" in content:
        return False
    if previous_character.isdigit() and content.isalpha():
        return False
    return (precedes_name and not _OPERATOR.fullmatch(content)) or (len(content) > 1 and content[0] in "/|,.;)")


def _is_currency(content: str, next_character: str) -> bool:
    """Return whether the dollar signs around `content` belong to amounts, as in `$5 and $10` or `$5-$10`."""
    if next_character.isdigit():
        return True
    if not content[0].isdigit():
        return False
    ends_in_name = _is_name_character(next_character) and " " in content and not _OPERATOR.search(content)
    return ends_in_name or _AMOUNT_AND_PROSE.match(content) is not None


def _is_shell_variable(content: str, next_character: str, plain: bool) -> bool:
    """Return whether the dollar signs around `content` start variables, as in `$USER@$HOST` or `$(a)$(b)`."""
    starts_name = next_character.isascii() and (next_character.isalpha() or next_character in ("{", "(", "_"))
    if not starts_name:
        return False
    if plain or content[-1] in _SHELL_SEPARATORS:
        return True
    return bool(_SHELL_VARIABLE_NAME.fullmatch(content) or _VARIABLE_AND_OPERATOR.fullmatch(content))


def _crosses_deletions(content: str) -> bool:
    """Return whether `content` starts in one deletion and ends in another, as in `{{c1::$a}} or {{c2::b$}}`."""
    gap = _TEXT_BETWEEN_DELETIONS.search(content)
    if gap is None:
        return False
    prefix = content[: gap.start()]
    return "{" not in prefix and CLOZE_START not in prefix
