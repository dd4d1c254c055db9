"""Hides statements that have no fence from formula detection, which would typeset their calls and assignments."""

import re

from ankigen.patterns import define_pattern
from ankigen.syntax.placeholders import MASK_CHARACTER

# A header line, and the lines that are indented by more. Prose such as `where:` or `for all x:` is no header.
_COMPOUND_STATEMENT = define_pattern(
    r"""
    ^(?P<indentation>[ \t]*+)
    (?: (?:async[ ])? (?:def|class|if|elif|while|except) \b .* :
      | for [ ] \w+ (?:,[ ]?\w+)* [ ] in [ ] .* :
      | (?:else|try|finally) :
      | .* (?:\)|\w[ ]) [ ]? \{
    ) [ \t]*
    (?: \n++ (?P=indentation) [ \t] .* )+
    """,
    re.MULTILINE | re.VERBOSE,
)
# A parallel assignment that reads its first target, as in `a, b = b, a + b`.
_PARALLEL_ASSIGNMENT = define_pattern(
    r"(?m)^[ \t]*+(?P<target>[a-z_][\w.\[\]]*+)(?:, ?[a-z_][\w.\[\]]*+)++ = [^,\n]++, ?(?P=target)(?!\w).*"
)


def mask_unfenced_code(text: str) -> str:
    """Return `text` with `MASK_CHARACTER` in place of each character of a compound statement or a swap."""
    if "\n " in text or "\n\t" in text:
        text = _COMPOUND_STATEMENT.sub(_mask_match, text)
    return _PARALLEL_ASSIGNMENT.sub(_mask_match, text) if "," in text else text


def _mask_match(match: re.Match[str]) -> str:
    return MASK_CHARACTER * len(match[0])
