"""The open groups, `\\left` pairs and environments at an offset of a formula, and the tokens that they allow."""

from ankigen.tex.arguments import TexError
from ankigen.tex.names import ENVIRONMENTS
from ankigen.tex.suggestions import describe_unknown_environment

_FRACTION = "\\over"
_OPENERS_BY_ROLE = {"close": "{", "right": "\\left"}
_EQUATIONS = ("equation", "equation-table")


class ScopeStack(list[str]):
    """A stack: "math" or "table" at the bottom, then `{`, `\\left`, `\\over` and names of environments."""

    has_equation = False
    has_tag = False

    def open_scope(self, role: str, name: str) -> None:
        if role == "begin":
            if name not in ENVIRONMENTS:
                raise TexError(describe_unknown_environment(name))
            if ENVIRONMENTS[name].role in _EQUATIONS:
                if self.has_equation:
                    raise TexError(f"`{name}` is a second equation in one formula: use `aligned`, or two formulas")
                self.has_equation = True
            self.has_tag = False
        self.append(name)

    def close_scope(self, role: str, name: str) -> None:
        opener = _OPENERS_BY_ROLE.get(role, name)
        if self._get_innermost_scope() == opener and len(self) > 1:
            self.pop()
            self.has_tag &= role != "end"
        elif role == "end" and self[-1] in ENVIRONMENTS:
            raise TexError(f"`\\begin{{{self[-1]}}}` is ended by `\\end{{{name}}}`: make the names agree")
        elif opener in self[1:]:
            self.raise_unclosed_error()
        elif role == "close":
            raise TexError("a `}` closes nothing: remove it, or write `\\}` to show a brace")
        elif role == "right":
            raise TexError("`\\right` without `\\left`: add one in the same group (`\\left.` shows nothing)")
        else:
            raise TexError(f"`\\end{{{name}}}` without `\\begin{{{name}}}`: add it")

    def add_separator(self, role: str, name: str) -> None:
        """Accept a token that ends one part of the innermost scope and starts the next."""
        if role == "fraction":
            if self[-1] == _FRACTION:
                raise TexError(f"`{name}` is the second fraction in its group: put braces around one")
            self.append(_FRACTION)
            return
        innermost = self._get_innermost_scope()
        self.has_tag = False
        if role == "middle" and innermost != "\\left":
            raise TexError("`\\middle` must stand between `\\left` and `\\right`")
        if role == "cell" and not self._is_in_table():
            if innermost == "\\left" and name == "&":
                raise TexError("`&` between `\\left` and `\\right`: close the pair in each cell, with `\\right.`")
            advice = "write `\\&`, or " if name == "&" else ""
            raise TexError(f"misplaced `{name}`: {advice}put it directly inside `\\begin{{aligned}}…\\end{{aligned}}`")

    def check_position(self, role: str, name: str, *, at_start: bool) -> None:
        """Raise `TexError` if the command `name`, such as `\\tag` or `\\hline`, is not allowed in the current scope."""
        if role == "tag":
            if self._get_role() == "untagged-table":
                raise TexError(f"`\\tag` cannot stand inside `{self[-1]}`: put it after the `\\end`, or use `align`")
            if self.has_tag:
                raise TexError("a second `\\tag` on one line: remove one")
            self.has_tag = True
        elif not self._is_in_table():
            raise TexError(f"`{name}` works only directly inside an array or matrix")
        elif role == "rule" and not at_start:
            raise TexError(f"`{name}` must start a row: put `\\\\` before it")

    def raise_unclosed_error(self) -> None:
        """Raise the `TexError` for the innermost scope, which is not closed."""
        innermost = self._get_innermost_scope()
        if innermost == "{":
            raise TexError.for_unclosed_brace()
        if innermost == "\\left":
            raise TexError("`\\left` without `\\right`: add one in the same group (`\\right.` shows nothing)")
        raise TexError(f"`\\begin{{{innermost}}}` is never ended: add `\\end{{{innermost}}}`")

    def _get_innermost_scope(self) -> str:
        """Return the innermost scope, after ending a fraction, which needs no closing token of its own."""
        if self[-1] == _FRACTION:
            self.pop()
        return self[-1]

    def _is_in_table(self) -> bool:
        return self._get_role().endswith("table")

    def _get_role(self) -> str:
        scope = self[-1]
        return ENVIRONMENTS[scope].role if scope in ENVIRONMENTS else scope
