"""The superscripts, subscripts and primes of the preceding atom, as bit flags. 0 is the start of a group or cell."""

from ankigen.tex.arguments import TexError

ATOM = 1
_SUPERSCRIPT = 2
SUBSCRIPT = 4
PRIME = 8
TAKES_LIMITS = 16
OPERATOR = ATOM | TAKES_LIMITS

SCRIPT_TOKENS = frozenset("^_'’")


def add_script(flags: int, token: str) -> int:
    """Return the flags of an atom after `token`, one of `SCRIPT_TOKENS`. Raise `TexError` for a double script."""
    if token == "_":
        if flags & SUBSCRIPT:
            raise TexError("double subscript: group with braces, as in `x_{a_b}` or `{x_a}_b`")
        # A prime becomes the superscript once a subscript follows it.
        return flags & ~PRIME | ATOM | SUBSCRIPT | (_SUPERSCRIPT if flags & PRIME else 0)
    if token == "^":
        if flags & _SUPERSCRIPT:
            raise TexError("double superscript (a `'` is one too): group with braces, as in `x^{a^b}` or `{x^a}^b`")
        return flags & ~PRIME | ATOM | _SUPERSCRIPT
    if flags & _SUPERSCRIPT and not flags & TAKES_LIMITS:
        raise TexError("a `'` after a superscript is a double superscript: write `{x^a}'`")
    return flags | ATOM | PRIME


def make_missing_script_error(token: str) -> TexError:
    """Return the error for `token` directly after `^` or `_`. An empty `token` is the end of the formula."""
    if token in ("", "}", "&", "\\\\", "\\right", "\\end", "^", "_"):
        return TexError("a `^` or `_` has nothing after it: add the script, or write `\\_` for an underscore")
    return TexError(f"`{token}` cannot directly follow `^` or `_`: put the script in braces")
