"""The markup that Anki interprets in a field besides HTML and deletions: math, sounds, speech and LaTeX."""

import re

from ankigen.patterns import define_pattern
from ankigen.syntax.cloze import CLOZE_OPENER

MATH_OR_SOUND = define_pattern(
    r"""
      \\\( (?P<inline>.*?) (?:\\\)|\Z)     # \(…\), which runs to the end of the field if it is unclosed
    | \\\[ (?P<display>.*?) (?:\\\]|\Z)    # likewise \[…\]
    | \[sound: (?P<sound>[^\[\]]+) \]
    """,
    re.DOTALL | re.VERBOSE,
)
SPEECH_TAG_START = "[anki:tts"
SPEECH_TAG_LANGUAGE = define_pattern(r"\[anki:tts lang=(\w+)\]")
# [latex], [$], [$$], [anki:…], [[type:…]], and the shapes of image occlusion.
_DIRECTIVE = define_pattern(r"(?i)\[(?:latex\]|\$\$?\]|anki:|\[type:)|image-occlusion:")


def has_anki_only_markup(html: str) -> bool:
    """Return whether `html` has a directive, or a deletion numbered 0. Markdown can express neither."""
    if _DIRECTIVE.search(html):
        return True
    return any(not opener[1].strip("0") for opener in CLOZE_OPENER.finditer(html))
