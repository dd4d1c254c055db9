"""Finds TeX that Anki's MathJax rejects, without running MathJax.

A false positive is worse than a false negative, so what cannot be validated here (the content of a proof tree, the
arguments of the author's own commands) passes.
"""

from functools import lru_cache

from ankigen.patterns import define_pattern
from ankigen.tex.arguments import UNCHECKED_REST, Fragment, TexError, read_arguments, read_group
from ankigen.tex.macros import find_defined_commands
from ankigen.tex.names import COMMANDS, ENVIRONMENTS, PACKAGES_THAT_REDEFINE
from ankigen.tex.scopes import ScopeStack
from ankigen.tex.scripts import (
    ATOM,
    OPERATOR,
    PRIME,
    SCRIPT_TOKENS,
    SUBSCRIPT,
    TAKES_LIMITS,
    add_script,
    make_missing_script_error,
)
from ankigen.tex.suggestions import describe_unknown_command

# A run of ordinary characters, then a command, a special character or the end.
_TEXT_AND_TOKEN = define_pattern(r"([^\\{}^_&#%'’]*)(\\[a-zA-Z]+|\\.?|.?)")
# MathJax 3.2.2 fails on a character that is in none of its Unicode ranges, such as € or ə.
_UNSUPPORTED_CHARACTER = define_pattern(
    "[\x80-\x9f\u0250-\u02af\u1a21-\u1aaf\u20a0-\u20ff\u2400-\u245f\u2de1-\u2dff\u2fe0-\u2fef\ua4a0-\ua4cf"
    "\ue000-\uf8ff\U0001d260-\U0001d35f\U0001d380-\U0001d3ff\U0001d800-\U0001deff\U0001fa00-\U0001ffff]"
)
# Each level of arguments is scanned once more, so this limit keeps the time linear.
_MAX_ARGUMENT_DEPTH = 30
_FLAGS_BY_ATOM_ROLE = {"atom": ATOM, "operator": OPERATOR, "stacked": OPERATOR | SUBSCRIPT}


@lru_cache(maxsize=4096)  # a deck repeats its symbols and short formulas many times
def find_tex_error(tex: str, defined_names: frozenset[str] = frozenset()) -> str | None:
    """Return the reason why MathJax would reject `tex`, a formula without delimiters, with a remedy; or None.

    `defined_names` is the result of `find_defined_commands` for the other formulas on the card.
    """
    if local_names := find_defined_commands(tex):
        defined_names |= local_names
    if defined_names and not defined_names.isdisjoint(PACKAGES_THAT_REDEFINE):
        return None
    fragments = [Fragment("math", tex)]
    try:
        for _ in range(_MAX_ARGUMENT_DEPTH):
            arguments: list[Fragment] = []
            for fragment in fragments:
                if fragment.fragment_type == "opaque":
                    _validate_outer_commands(fragment.tex, defined_names)
                else:
                    _FragmentValidator(fragment, defined_names, arguments).validate_tokens()
            if not arguments:
                break
            fragments = arguments
    except TexError as error:
        return str(error)
    return None


class _FragmentValidator:
    """Scans one fragment from left to right, and appends the arguments of its commands to `arguments`."""

    def __init__(self, fragment: Fragment, defined_names: frozenset[str], arguments: list[Fragment]) -> None:
        self._tex = fragment.tex
        self._defined_names = defined_names
        self._arguments = arguments
        self._scopes = ScopeStack([fragment.fragment_type])
        self._offset = 0
        self._flags = 0  # of the preceding atom
        self._flags_after_script = 0  # nonzero between `^` or `_` and the script
        self._flags_after_groups: list[int] = []  # for each open group

    def validate_tokens(self) -> None:
        while match := _TEXT_AND_TOKEN.match(self._tex, self._offset):
            text, token = match.groups()
            self._offset = match.end()
            if text := text.strip(" \t\r\n"):
                self._accept_text(text)
            if not token:
                break
            if token in SCRIPT_TOKENS:
                self._accept_script_token(token)
            elif token == "{":
                self._scopes.append("{")
                self._start_group()
            elif not self._accept_command(token):
                return
        if self._flags_after_script:
            raise make_missing_script_error("")
        if self._flags_after_groups:
            self._scopes.raise_unclosed_error()

    def _accept_text(self, text: str) -> None:
        if self._flags_after_script and len(text) == 1:
            self._flags = self._flags_after_script
        elif text.isascii():
            self._flags = ATOM
        elif match := _UNSUPPORTED_CHARACTER.search(text):
            raise TexError(f"Anki's MathJax fails on `{match[0]}` in math: write `\\text{{{match[0]}}}`")
        else:
            self._flags = OPERATOR  # it may be ∑
        self._flags_after_script = 0

    def _accept_script_token(self, token: str) -> None:
        if self._flags_after_script:
            raise make_missing_script_error(token)
        self._flags = add_script(self._flags, token)
        self._flags_after_script = 0 if self._flags & PRIME else self._flags

    def _start_group(self) -> None:
        self._flags_after_groups.append(self._flags_after_script or OPERATOR)
        self._flags = self._flags_after_script = 0

    def _accept_command(self, token: str) -> bool:
        """Consume the command `token` and its arguments. Return whether the rest of the fragment can be validated."""
        if token in self._defined_names:
            _validate_outer_commands(self._tex[self._offset :], self._defined_names)
            return False
        if token not in COMMANDS:
            raise TexError(describe_unknown_command(token))
        command = COMMANDS[token]
        role, signature = command.role, command.signature
        name = token
        if role in ("begin", "end"):
            name, self._offset = read_group(self._tex, self._offset, token)
            if name in self._defined_names:
                _validate_outer_commands(self._tex[self._offset :], self._defined_names)
                return False
            if role == "begin":
                token = f"\\begin{{{name}}}"
                signature = ENVIRONMENTS[name].signature if name in ENVIRONMENTS else ""
        if signature:
            self._offset = read_arguments(
                self._tex, self._offset, token, signature, self._defined_names, self._arguments
            )
            if self._offset == UNCHECKED_REST:
                return False
        self._apply_role(role, name, token)
        return True

    def _apply_role(self, role: str, name: str, token: str) -> None:
        if role in _FLAGS_BY_ATOM_ROLE:
            self._flags = self._flags_after_script or _FLAGS_BY_ATOM_ROLE[role]
            self._flags_after_script = 0
        elif role == "several":
            self._flags = OPERATOR
            self._flags_after_script = 0
        elif role == "comment":
            self._skip_comment()
        elif role == "limits":
            if not (self._flags | self._flags_after_script) & TAKES_LIMITS:
                raise TexError(f"`{token}` must follow an operator such as `\\sum`: make one with `\\mathop{{…}}`")
        elif role in ("tag", "fill", "rule"):
            self._scopes.check_position(role, name, at_start=not self._flags)
        elif role != "silent":
            self._apply_structural_role(role, name, token)

    def _apply_structural_role(self, role: str, name: str, token: str) -> None:
        if self._flags_after_script and role != "left":
            raise make_missing_script_error(token)
        if role == "prefix":
            self._flags = OPERATOR
        elif role in ("left", "begin"):
            self._scopes.open_scope(role, name)
            self._start_group()
        elif role in ("close", "right", "end"):
            self._scopes.close_scope(role, name)
            self._flags = self._flags_after_groups.pop()
        else:
            self._scopes.add_separator(role, name)
            self._flags = 0

    def _skip_comment(self) -> None:
        self._offset = self._tex.find("\n", self._offset) + 1 or len(self._tex)
        if self._offset == len(self._tex) and (self._flags_after_script or self._flags_after_groups):
            raise TexError("`%` starts a comment, which hides the rest of the formula: write `\\%`")


def _validate_outer_commands(tex: str, defined_names: frozenset[str]) -> None:
    """Validate only the commands outside braces. For text whose grammar is unknown."""
    depth = 0
    for _, token in _TEXT_AND_TOKEN.findall(tex):
        if token in ("{", "}"):
            depth += 1 if token == "{" else -1
        elif token in COMMANDS:
            if token in ("%", "\\verb") or "!" in COMMANDS[token].signature:
                return
        elif depth == 0 and token[1:].isalpha() and token not in defined_names and token not in ("\\bond", "\\ca"):
            raise TexError(describe_unknown_command(token))
    if depth > 0:
        raise TexError.for_unclosed_brace()
