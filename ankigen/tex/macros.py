"""A project's TeX macros. Anki's MathJax does not know them, so they are expanded in each formula."""

import re
from collections.abc import Mapping

from ankigen import limits
from ankigen.diagnostics import RenderError
from ankigen.patterns import define_pattern

_COMMAND = define_pattern(r"\\([A-Za-z]+|.)", re.S)
_TOKEN = define_pattern(r"\s*(\\[A-Za-z]+|\\.|.)", re.S)
_PARAMETER = define_pattern(r"(?<!\\)#([1-9])")
_TRAILING_COMMAND = define_pattern(r"\\[A-Za-z]+$")
_MAX_COMMAND_LENGTH = 40
_LATEX_DEFINITION = define_pattern(
    r"""\\(?:(?:re)?newcommand|providecommand|def|(?P<operator>DeclareMathOperator))(?P<star>\*?)
    \s*\{?\\(?P<name>[A-Za-z]+)\}?
    (?:\[\d\]|(?:\#\d)*)\s*  # the parameters""",
    re.X,
)
_HASHCARDS_DEFINITION = define_pattern(r"\\(?P<name>[A-Za-z]+)\s+(?P<body>.+)")
_DEFINITION_PREFILTER = define_pattern(r"\\(?:[Nn]ew|renew|def|let|Declare|require)")
_DEFINITION = define_pattern(
    r"\\(?:(?:re)?newcommand|def|let|Newextarrow|Declare(?:MathOperator|PairedDelimiter[sXP]*))(?![a-zA-Z])"
    r"[\s*{]*\\?([a-zA-Z]+|.)|\\(?:re)?newenvironment\s*\{([^{}]*)\}|\\require\s*\{(\w+)\}"
)


def find_defined_commands(tex: str) -> frozenset[str]:
    """Return the commands (with their backslash), environments and `\\require`d packages that `tex` defines."""
    if not _DEFINITION_PREFILTER.search(tex):
        return frozenset()
    return frozenset(
        f"\\{command}" if command else environment.strip() or package
        for command, environment, package in _DEFINITION.findall(tex)
    )


def parse_macros(text: str) -> dict[str, str]:
    """Return the macro bodies of `macros.tex` by name. A line is a LaTeX definition, or hashcards' `\\name body`."""
    macros = {}
    for line in map(str.strip, text.split("\n")):
        if match := _LATEX_DEFINITION.match(line):
            body, _ = _read_argument(line, match.end())
            macros[match["name"]] = f"\\operatorname{match['star']}{{{body}}}" if match["operator"] else body
        elif match := _HASHCARDS_DEFINITION.fullmatch(line):
            macros[match["name"]] = match["body"]
    return macros


def expand_macros(tex: str, macros: Mapping[str, str]) -> str:
    """Return `tex` without calls of `macros`. Raise `RenderError` if the expansion exceeds a limit."""
    for _ in range(limits.NESTING):
        if not _find_macro_call(tex, 0, macros):
            return tex
        macro_name, tex = _expand_one_level(tex, macros)
    message = f"macro \\{macro_name} exceeds the expansion depth limit of {limits.NESTING}; none may use itself"
    raise RenderError(0, "bad-macro", message)


def _expand_one_level(tex: str, macros: Mapping[str, str]) -> tuple[str, str]:
    """Return the name of the last macro that was called, and `tex` with each call replaced by its body."""
    pieces = []
    name = ""
    offset = expanded_length = 0
    while call := _find_macro_call(tex, offset, macros):
        name = call[1]
        preceding_text = tex[offset : call.start()]
        body, offset = _substitute_arguments(macros[name], tex, call.end())
        needs_braces = preceding_text.rstrip().endswith(("^", "_")) and not _TOKEN.fullmatch(body)
        pieces += [preceding_text, f"{{{body}}}" if needs_braces else body]
        expanded_length += len(body)
        if expanded_length > limits.CARD_CHARACTERS:
            message = (
                f"macro \\{name} expands past the limit of {limits.CARD_CHARACTERS:,} characters; none may use itself"
            )
            raise RenderError(0, "bad-macro", message)
    return name, _join_tex([*pieces, tex[offset:]])


def _find_macro_call(tex: str, offset: int, macros: Mapping[str, str]) -> re.Match[str] | None:
    return next((command for command in _COMMAND.finditer(tex, offset) if command[1] in macros), None)


def _substitute_arguments(body: str, tex: str, offset: int) -> tuple[str, int]:
    """Return `body` with the arguments at `offset` of `tex` in place of its parameters, and the offset after them."""
    pieces = _PARAMETER.split(body)
    parameter_numbers = [int(digit) for digit in pieces[1::2]]
    arguments = []
    for _ in range(max(parameter_numbers, default=0)):
        argument, offset = _read_argument(tex, offset)
        arguments.append(argument)
    pieces[1::2] = [arguments[number - 1] for number in parameter_numbers]
    return _join_tex(pieces), offset


def _read_argument(tex: str, offset: int) -> tuple[str, int]:
    """Return the token or the content of the braces at `offset`, and the offset after it."""
    first_token = _TOKEN.match(tex, offset)
    if not first_token:
        return "", offset
    if first_token[1] != "{":
        return first_token[1], first_token.end()
    depth = 0
    for token in _TOKEN.finditer(tex, offset):
        depth += (token[1] == "{") - (token[1] == "}")
        if not depth:
            return tex[first_token.end() : token.end() - 1], token.end()
    return tex[first_token.end() :], len(tex)


def _join_tex(pieces: list[str]) -> str:
    """Concatenate `pieces`, with a space wherever a letter would extend the command before it."""
    output = [""]
    for piece in filter(None, pieces):
        extends_command = piece[0].isalpha() and _TRAILING_COMMAND.search(output[-1][-_MAX_COMMAND_LENGTH:])
        output.append(" " + piece if extends_command else piece)
    return "".join(output)
