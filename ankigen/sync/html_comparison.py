"""Compares fields as parsed HTML, since Anki's editor rewrites the entities and tags of a note that it opens."""

import os
import re
import unicodedata
from html import unescape
from html.parser import HTMLParser
from urllib.parse import unquote

from ankigen.patterns import define_pattern
from ankigen.syntax.html import VOID_TAGS

_MEDIA_REFERENCE = define_pattern(r"""(?:\b(?:src|data)=["']|\[sound:)([^"\]<>]+?)(?:["\]]|'(?=[\s/>]))""")

_Token = tuple[str, object]


def is_same_html(first: str, second: str) -> bool:
    return first == second or _tokenize_html(first) == _tokenize_html(second)


def is_stored_value(stored_html: str, sent_html: str) -> bool:
    """Return whether Anki stores `sent_html` as `stored_html`. An import adds a suffix to a media name that is taken."""
    if is_same_html(stored_html, sent_html):
        return True
    if not is_same_html(_MEDIA_REFERENCE.sub("", stored_html), _MEDIA_REFERENCE.sub("", sent_html)):
        return False
    name_pairs = zip(_MEDIA_REFERENCE.findall(stored_html), _MEDIA_REFERENCE.findall(sent_html), strict=False)
    return all(_is_renamed_file(_decode_name(stored), _decode_name(sent)) for stored, sent in name_pairs)


def _decode_name(name: str) -> str:
    return unquote(unescape(name)).lower()


def _is_renamed_file(stored_name: str, sent_name: str) -> bool:
    """The current importer appends a SHA-1 digest, and the legacy importer a note type id."""
    stem, suffix = map(re.escape, os.path.splitext(sent_name))
    return re.fullmatch(rf"{stem}(?:-[0-9a-f]{{40}}|_\d{{10,}})?{suffix}", stored_name) is not None


def _tokenize_html(html: str) -> list[_Token]:
    tokenizer = _Tokenizer()
    try:
        tokenizer.feed(unicodedata.normalize("NFC", html))
        tokenizer.close()
    except AssertionError:  # `HTMLParser` asserts on a malformed `<![`
        return [("text", html)]
    return tokenizer.tokens


class _Tokenizer(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tokens: list[_Token] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tokens.append((f"<{tag}>", {name: value or "" for name, value in attrs}))

    def handle_endtag(self, tag: str) -> None:
        if tag not in VOID_TAGS:
            self.tokens.append((f"</{tag}>", None))

    def handle_data(self, data: str) -> None:
        if self.tokens and self.tokens[-1][0] == "text":  # the parser splits text at a literal `<`
            data = f"{self.tokens.pop()[1]}{data}"
        self.tokens.append(("text", data))

    def handle_comment(self, data: str) -> None:
        self.tokens.append(("comment", data))
