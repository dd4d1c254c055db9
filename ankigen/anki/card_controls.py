"""Replaces the audio and type-in markers of a card with controls, as Anki's reviewer does.

`templates/pages/controls.js` implements their behaviour.
"""

import re
from html import escape, unescape

from ankigen.anki.card_renderer import CardSides, render_card
from ankigen.anki.cloze_renderer import list_hidden_texts
from ankigen.anki.escapes import escape_anki_syntax
from ankigen.model import AnkiNote
from ankigen.patterns import define_pattern
from ankigen.syntax.html import strip_tags

_AUDIO_MARKER = define_pattern(
    r"""
      \[sound: (?P<file_name>[^\]]{1,1000}) \]
    | \[anki:tts\s (?P<options>[^\]]{0,1000}) \] (?P<text>.*?)
      (?P<closer> \[/anki:tts\] | \Z )      # consuming an unclosed marker keeps the search linear
    """,
    re.DOTALL | re.VERBOSE,
)
_TYPE_IN_MARKER = define_pattern(r"\[\[type:(?:(?P<modifier>cloze|nc):)?(?P<field_name>[^\]]{1,1000})\]\]")
_LANGUAGE_OPTION = define_pattern(r"\blang=(\S*)")
_LINE_BREAKS = define_pattern(r"(?i)(?:\n|<br\s?/?>|</?div>)+")
_FONT_STYLE = "font-family: 'Liberation Sans'; font-size: 20px"  # the defaults of `FieldSettings`
_ANSWER_INPUT = f'<center><input type="text" id="typeans" aria-label="Your answer" style="{_FONT_STYLE}"></center>'
_PLAY_ICON = (
    '<svg class="playImage" viewBox="0 0 64 64"><circle cx="32" cy="32" r="29"/><path d="M24 17 50 32 24 47z"/></svg>'
)


def render_card_with_controls(note: AnkiNote, card_number: int) -> CardSides:
    """Return the HTML that the learner sees on each side of the card."""
    sides = render_card(note, card_number)
    answer_input = answer_comparison = ""
    marker = _TYPE_IN_MARKER.search(sides.question)
    if marker and (expected_answer := _get_expected_answer(marker, note, card_number)):
        answer_input = _ANSWER_INPUT
        answer_comparison = _render_answer_comparison(expected_answer, ignore_accents=marker["modifier"] == "nc")
    return CardSides(
        question=_replace_markers(sides.question, answer_input),
        answer=_replace_markers(sides.answer, answer_comparison),
    )


def _replace_markers(html: str, type_in_control: str) -> str:
    html = _AUDIO_MARKER.sub(_render_play_button, html)
    return _TYPE_IN_MARKER.sub(lambda _: type_in_control, html)


def _get_expected_answer(marker: re.Match[str], note: AnkiNote, card_number: int) -> str:
    fields = dict(zip(note.type.fields, note.fields, strict=True))
    html = fields.get(marker["field_name"], "")
    if marker["modifier"] == "cloze":
        hidden_texts = list_hidden_texts(html, card_number)
        html = hidden_texts[0] if len(set(hidden_texts)) == 1 else ", ".join(hidden_texts)
    return _convert_to_plain_text(_AUDIO_MARKER.sub("", html))


def _render_answer_comparison(expected_answer: str, ignore_accents: bool) -> str:
    attribute = " data-ignore-accents" if ignore_accents else ""
    html = escape_anki_syntax(escape(expected_answer))
    return f'<div style="{_FONT_STYLE}"><code id="typeans"{attribute}>{html}</code></div>'


def _convert_to_plain_text(html: str) -> str:
    return unescape(strip_tags(_LINE_BREAKS.sub(" ", html))).replace("\xa0", " ").strip()


def _render_play_button(marker: re.Match[str]) -> str:
    if marker["file_name"]:
        attributes = f'data-sound="{escape(unescape(marker["file_name"]))}"'
    elif marker["closer"]:
        option = _LANGUAGE_OPTION.search(marker["options"])
        language = option[1].replace("_", "-") if option else ""
        attributes = f'data-speak="{escape(_convert_to_plain_text(marker["text"]))}" lang="{escape(language)}"'
    else:
        return marker[0]
    return f'<a class="replay-button soundLink" href="#" aria-label="Play" {attributes}>{_PLAY_ICON}</a>'
