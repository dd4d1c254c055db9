"""Read the arguments of a TeX command the way MathJax does. `names.txt` explains signatures."""

import re
from typing import Literal

from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.tex.names import DELIMITERS, PACKAGES

FragmentType = Literal["math", "table", "opaque"]
UNCHECKED_REST = -1  # the offset that `read_arguments` returns if the rest of the formula cannot be validated
_FRAGMENT_TYPES: dict[str, FragmentType] = {"m": "math", "T": "table", "c": "opaque"}  # by signature letter

_TOKEN = define_pattern(r"\s*(\\[a-zA-Z]+|\\.?|.?)", re.DOTALL)
_BRACE_OR_BRACKET = define_pattern(r"\\.|[{}\]]", re.DOTALL)
_LENGTH = define_pattern(r"\s*[-+]?(?:[.,]\d+|\d+(?:[.,]\d*)?)\s*(?:pt|em|ex|mu|px|mm|cm|in|pc)\s*")


class Fragment(Record, frozen=True):
    """A formula or an argument that is still to be validated."""

    fragment_type: FragmentType
    tex: str


class TexError(Exception):
    """MathJax would reject the formula. The message gives the cause and the remedy."""

    @classmethod
    def for_unclosed_brace(cls) -> "TexError":
        return cls("a `{` is never closed: add `}`, or write `\\{` to show a brace")


def read_arguments(
    tex: str, offset: int, command: str, signature: str, defined_names: frozenset[str], fragments: list[Fragment]
) -> int:
    """Append the arguments at `offset` to `fragments`. Return the offset after them, or `UNCHECKED_REST`."""
    for letter in signature:
        if letter in "mtrTcP":
            argument, offset = read_group(tex, offset, command)
            if argument == "\\frac" and command == "\\sqrt":  # The only case in which MathJax needs no braces.
                offset = read_arguments(tex, offset, argument, "mm", defined_names, fragments)
            elif not (argument.isalnum() and argument.isascii()) or letter == "P":
                fragments += _get_fragments(letter, argument, command)
            continue
        token, end = _read_token(tex, offset)
        if letter in "op":
            if token == "[":
                offset = _find_closing_delimiter(tex, end, "]", command)
                if letter == "o":
                    fragments.append(Fragment("math", tex[end : offset - 1]))
        elif letter in "db":
            if letter == "b" and token == "{":
                token, end = read_group(tex, offset, command)
            if token.strip() not in DELIMITERS and token.strip() not in defined_names:
                raise _make_missing_delimiter_error(command, token)
            offset = end
        elif letter == "s":
            offset = end if token == "*" else offset
        elif letter == "l":
            offset = _skip_length(tex, offset, command)
        elif letter == "g":
            offset = _skip_row_gap(tex, offset, command)
        elif letter == "!":
            return UNCHECKED_REST
        elif not token or (letter == "n" and token == "}"):
            raise _make_missing_argument_error(command)
        elif letter == "v":
            offset = _find_character(tex, token[0], end - len(token) + 1, command) + 1
        elif letter == "u":
            offset = _find_character(tex, "{", offset, command)
    return offset


def read_group(tex: str, offset: int, command: str) -> tuple[str, int]:
    """Return the token or the content of the braces at `offset`, and the offset after it."""
    token, end = _read_token(tex, offset)
    if token == "{":
        offset = _find_closing_delimiter(tex, end, "}", command)
        return tex[end : offset - 1], offset
    if not token or token == "}":
        raise _make_missing_argument_error(command)
    return token, end


def _read_token(tex: str, offset: int) -> tuple[str, int]:
    match = _TOKEN.match(tex, offset)
    assert match  # The pattern matches the empty string.
    return match[1], match.end()


def _find_closing_delimiter(tex: str, offset: int, closer: str, command: str) -> int:
    depth = 0
    while match := _BRACE_OR_BRACKET.search(tex, offset):
        token, offset = match[0], match.end()
        if token == closer and not depth:
            return offset
        depth += (token == "{") - (token == "}")
        if depth < 0:
            break
    if closer == "}":
        raise TexError.for_unclosed_brace()
    raise TexError(f"the `[` after `{command}` starts an option that is never closed: add `]`, or write `{{[}}`")


def _get_fragments(letter: str, argument: str, command: str) -> list[Fragment]:
    if letter == "t":
        return _find_math_in_text(argument, command)
    if letter == "P" and argument not in PACKAGES:
        raise TexError(f"Anki's MathJax has no package `{argument}`: remove the `\\require`")
    return [Fragment(_FRAGMENT_TYPES[letter], argument)] if letter in _FRAGMENT_TYPES else []


def _find_math_in_text(text: str, command: str) -> list[Fragment]:
    """Return the `$…$` and `\\(…\\)` fragments of `text`. MathJax shows the rest literally, including commands."""
    fragments: list[Fragment] = []
    closer, start, depth = "", 0, 0
    for match in re.finditer(r"(?s)\\.|[${}]", text) if "$" in text or "\\(" in text else ():
        token = match[0]
        if not closer:
            closer, start = {"$": "$", "\\(": "\\)"}.get(token, ""), match.end()
        elif token == closer and not depth:
            fragments.append(Fragment("math", text[start : match.start()]))
            closer = ""
        else:
            depth = max(0, depth + (token == "{") - (token == "}"))
    if closer:
        advice = ", or write `\\$` for a dollar sign" if closer == "$" else ""
        raise TexError(f"math inside `{command}{{…}}` is never closed: add `{closer}`{advice}")
    return fragments


def _skip_length(tex: str, offset: int, command: str) -> int:
    if _read_token(tex, offset)[0] == "{":
        length, offset = read_group(tex, offset, command)
        if _LENGTH.fullmatch(length):
            return offset
    elif match := _LENGTH.match(tex, offset):
        return match.end()
    raise TexError(f"`{command}` needs a length with its unit, such as `{{1em}}`")


def _skip_row_gap(tex: str, offset: int, command: str) -> int:
    """Return the offset after the `*` and `[2pt]` that may follow a line break with no space between."""
    offset += tex.startswith("*", offset)
    if not tex.startswith("[", offset):
        return offset
    end = _find_closing_delimiter(tex, offset + 1, "]", command)
    gap = tex[offset + 1 : end - 1]
    if gap and not _LENGTH.fullmatch(gap):
        raise TexError(f"a `[` directly after `{command}` is read as a length: put a space between them")
    return end


def _find_character(tex: str, character: str, offset: int, command: str) -> int:
    match = tex.find(character, offset)
    if match < 0:
        raise TexError(f"`{command}` is incomplete: add the missing `{character}`")
    return match


def _make_missing_argument_error(command: str) -> TexError:
    return TexError(f"`{command}` is missing an argument: give each in braces, and brace it all if it is one itself")


def _make_missing_delimiter_error(command: str, token: str) -> TexError:
    if token in ("{", "}"):
        return TexError(f"a brace after `{command}` needs a backslash: write `{command}\\{token}`")
    return TexError(f"`{command}` must be followed by a bracket such as `(`, `\\}}` or `|`, or by `.` for none")
