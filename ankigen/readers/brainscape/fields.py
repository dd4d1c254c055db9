"""Builds a plain-text field from pasted lines."""

import re

from ankigen.model import Field, SourceRange
from ankigen.patterns import define_pattern
from ankigen.readers.brainscape.lines import PageLine

_TAB_SIZE = 4
_BULLET_ITEM = define_pattern(r"(?P<indent>[ \t]*)(?:[•◦▪●○■‣]\s*|[-*]\s+)(?=\S)")
_NUMBERED_ITEM = define_pattern(r"(?P<indent>[ \t]*)(?P<number>\d{1,3})[.)]\s+(?=\S)")
_LETTERED_ITEM = define_pattern(r"\(?\w[.)]\s")
_CLOSING_PUNCTUATION = ",.;:?)"
# A word or a comma that cannot end a sentence.
_INCOMPLETE_ENDING = define_pattern(
    r"(?:\b(?:a|an|the|of|to|in|on|at|by|for|from|with|and|or|is|are|was|were|that|when|where|if|as|than|between)|,)$"
)
_MAX_ENDING_LENGTH = 12
_MIN_SENTENCE_START_WORDS = 3
_MIN_CONTINUATION_WORDS = 6  # of a line that continues a sentence without ending it


def build_field(lines: list[PageLine]) -> Field | None:
    """Return `lines` as a field, or None if they are all empty."""
    text_lines = [line for line in lines if line.stripped_text]
    if not text_lines:
        return None
    first_line, last_line = text_lines[0], text_lines[-1]
    source_range = SourceRange(
        start_line=first_line.number, start_column=0, end_line=last_line.number, end_column=len(last_line.text)
    )
    return Field(text=_join_lines(lines), line=first_line.number, markup="plain", source_range=source_range)


def _join_lines(lines: list[PageLine]) -> str:
    """Return the text of `lines`, with list items marked as `render.plain` reads them and wrapped sentences joined."""
    item_numbers = [match["number"] for line in lines if (match := _NUMBERED_ITEM.match(line.text))]
    is_numbered_list = item_numbers[:2] == ["1", "2"]
    is_bullet_list = sum(bool(_BULLET_ITEM.match(line.text)) for line in lines) > 1
    output: list[str] = []
    item_indent = ""  # of the current list item; empty outside a list
    for line in lines:
        text = line.stripped_text
        is_indented = line.text != text
        bullet = _BULLET_ITEM.match(line.text)
        numbered = _NUMBERED_ITEM.match(line.text)
        if bullet and (bullet["indent"] or is_bullet_list or text[0] not in "-*"):
            item_indent = _get_item_indent(bullet)
            output.append(f"{item_indent}• {line.text[bullet.end() :]}")
        elif numbered and (numbered["indent"] or is_numbered_list):
            item_indent = _get_item_indent(numbered)
            output.append(f"{item_indent}{numbered['number']}. {line.text[numbered.end() :]}")
        elif not text:
            output.append("")
        elif output and _continues_sentence(output[-1], text, follows_list=bool(item_indent) and not is_indented):
            output[-1] += text if text[0] in _CLOSING_PUNCTUATION else f" {text}"
        elif item_indent and is_indented:
            output.append(f"{item_indent}  {text}")
        else:
            item_indent = ""
            output.append(text)
    return "\n".join(output).strip("\n")


def _get_item_indent(item: re.Match[str]) -> str:
    return f"  {item['indent'].expandtabs(_TAB_SIZE)}"


def _continues_sentence(previous_text: str, text: str, follows_list: bool) -> bool:
    """Return whether copying broke a sentence before `text`. Breaks between short lines are the author's."""
    if not previous_text or previous_text[-1] in ".?!:;" or _LETTERED_ITEM.match(text):
        return False
    if text[0] in _CLOSING_PUNCTUATION and not text[1:2].isalnum():
        return True
    if len(previous_text.split()) < _MIN_SENTENCE_START_WORDS:
        return False
    if _INCOMPLETE_ENDING.search(previous_text[-_MAX_ENDING_LENGTH:]):
        return not text[0].isupper() or previous_text[-1] != ","
    starts_sentence = previous_text.lstrip(" •0123456789.")[:1].isupper()
    if not starts_sentence or not text[0].islower():
        return False
    return text[-1] in ".?!" or (len(text.split()) >= _MIN_CONTINUATION_WORDS and not follows_list)
