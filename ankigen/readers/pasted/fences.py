"""Removes the code fences in which an assistant wraps a reply."""

from ankigen.syntax.spans import FENCE

_TEXT_LANGUAGES = ("", "markdown", "md", "text", "txt", "plaintext", "plain", "gift", "aiken", "anki")
_RULE = "---"


def unwrap_fences(text: str) -> str:
    """Return `text` with a rule in place of each delimiter of an outermost fence that holds text rather than code."""
    if "```" not in text and "~~~" not in text:
        return text
    lines = text.split("\n")
    wrapper = ""  # the delimiter of the open wrapper
    code = ""  # the delimiter of the open code block, which may be inside the wrapper
    for index, line in enumerate(lines):
        fence = FENCE.match(line)
        if not fence:
            continue
        delimiter, language = fence[1], fence[2].strip().lower()
        if code:
            if not language and delimiter.startswith(code):
                code = ""
        elif wrapper and not language and delimiter.startswith(wrapper):
            wrapper = ""
            lines[index] = _RULE
        elif not wrapper and language in _TEXT_LANGUAGES and fence.start(1) == 0:
            wrapper = delimiter
            lines[index] = _RULE
        else:
            code = delimiter
    return "\n".join(lines)
