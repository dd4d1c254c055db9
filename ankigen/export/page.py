"""Writes one HTML file to study from or print. It embeds MathJax and all media, so it needs no network."""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from html import unescape
from typing import IO, NamedTuple
from urllib.parse import unquote

from markupsafe import Markup

from ankigen.anki.asset_references import ASSET_REFERENCE_PATTERN
from ankigen.anki.card_controls import render_card_with_controls
from ankigen.anki.media import REMOTE_URL
from ankigen.export.page_markup import create_sanitizer, extract_inline_css, wrap_repeated_question
from ankigen.model import AnkiNote, MediaFile, NoteType
from ankigen.patterns import define_pattern
from ankigen.pipeline import BuildPlan
from ankigen.project.pages import (
    MATHJAX_FONTS,
    MATHJAX_SCRIPT,
    escape_embedded_code,
    get_content_type,
    get_mathjax_directory,
    has_math,
    render_page,
)
from ankigen.system.files import get_suffix

_BASE64_GROUP_BYTES = 3  # base64 of consecutive blocks can be concatenated only at multiples of this
_READ_BLOCK_BYTES = _BASE64_GROUP_BYTES << 18
_NONCE_LENGTH = 32
_MEDIA_REFERENCE_PREFIX = "data:,"
_MATHJAX_FONT_URL = define_pattern(r"%%URL%%/([\w-]+\.woff)")


class PageCard(NamedTuple):
    """A card on the page. The attribute names are template variables."""

    deck: str
    tags: tuple[str, ...]
    number: int  # the card number within its note
    style_index: int  # of its style sheet
    question: Markup
    answer: Markup


class _EmbeddedMedia:
    """The media files that the page uses. Each is embedded once, and `data:,3` refers to the one at index 3."""

    def __init__(self, files: Mapping[str, MediaFile]) -> None:
        self._files = files
        self._indexes_by_name: dict[str, int] = {}

    def resolve_url(self, url: str) -> str | None:
        """Return the URL that replaces `url` on the page, or None if there is no such file."""
        if url.startswith(_MEDIA_REFERENCE_PREFIX):
            return None
        if url.startswith("data:") or REMOTE_URL.match(url):
            return url
        for name in (url, unquote(url), unescape(url)):
            if name in self._files:
                index = self._indexes_by_name.setdefault(name, len(self._indexes_by_name))
                return f"{_MEDIA_REFERENCE_PREFIX}{index}"
        return None

    def rewrite_css(self, css: str) -> str:
        """Return `css` with each URL of a media file replaced by its reference."""

        def rewrite_url(match: re.Match[str]) -> str:
            prefix, url = match[1], match[3]
            return prefix + (self.resolve_url(url) or url)

        return ASSET_REFERENCE_PATTERN.sub(rewrite_url, css)

    def __iter__(self) -> Iterator[Iterator[str]]:
        """Yield the data URL of each used file, in chunks."""
        return (_stream_data_url(self._files[name]) for name in self._indexes_by_name)


def write_page(file: IO[bytes], plan: BuildPlan) -> None:
    """Write the cards of `plan` to `file`. Raise `InputError` if the project's page template is invalid."""
    media = _EmbeddedMedia(plan.media)
    cards, style_sheets = _render_cards(plan.anki_notes, media)
    cards_html = "".join([html for card in cards for html in (card.question, card.answer)])
    chunks = render_page(
        "export.html.j2",
        plan.loaded_project.project,
        name=plan.loaded_project.root_deck,
        cards=cards,
        style_sheets=[media.rewrite_css(css) for css in style_sheets],
        media=media,
        mathjax=_load_mathjax() if has_math(cards_html) else "",
        # No card can contain the hash of all cards, and the same deck still gives the same bytes.
        nonce=hashlib.sha256(cards_html.encode()).hexdigest()[:_NONCE_LENGTH],
    )
    for chunk in chunks:
        file.write(chunk.encode())


def _render_cards(notes: Sequence[AnkiNote], media: _EmbeddedMedia) -> tuple[list[PageCard], list[str]]:
    """Return the cards of `notes`, and the style sheets that `PageCard.style_index` indexes."""
    sanitize = create_sanitizer(media.resolve_url, media.rewrite_css)
    css_by_type_id: dict[int, str] = {}
    style_indexes: dict[tuple[int, str], int] = {}  # by note type id and inline CSS
    cards = []
    for note in notes:
        if note.type.id not in css_by_type_id:
            css_by_type_id[note.type.id] = _load_type_css(note.type)
        for card_number in note.card_numbers:
            question, answer = render_card_with_controls(note, card_number)
            style_key = (note.type.id, extract_inline_css(question + answer))
            question = sanitize(question)
            answer = wrap_repeated_question(question, sanitize(answer), sanitize)
            card = PageCard(
                deck=note.deck,
                tags=note.tags,
                number=card_number,
                style_index=style_indexes.setdefault(style_key, len(style_indexes)),
                question=Markup(question),
                answer=Markup(answer),
            )
            cards.append(card)
    return cards, [f"{css_by_type_id[type_id]}\n{inline_css}" for type_id, inline_css in style_indexes]


def _load_type_css(note_type: NoteType) -> str:
    """Return the CSS of `note_type`, preceded by the style sheets that it imports or links to."""
    linked_css = []
    for media_file in note_type.media:
        if get_suffix(media_file.name) == ".css":
            with media_file.open() as stream:
                linked_css.append(stream.read().decode("utf-8-sig", "replace"))
    return "\n".join([*linked_css, note_type.css])


def _stream_data_url(media_file: MediaFile) -> Iterator[str]:
    yield f"data:{get_content_type(media_file.name)};base64,"
    with media_file.open() as stream:
        remainder = b""
        while block := stream.read(_READ_BLOCK_BYTES):  # a decompressing stream may return fewer bytes
            block = remainder + block
            aligned_length = len(block) - len(block) % _BASE64_GROUP_BYTES
            yield base64.b64encode(block[:aligned_length]).decode()
            remainder = block[aligned_length:]
        yield base64.b64encode(remainder).decode()


def _load_mathjax() -> Markup:
    """Return the MathJax script, with its fonts as data URLs."""
    directory = get_mathjax_directory()

    def embed_font(match: re.Match[str]) -> str:
        font_data = (directory / MATHJAX_FONTS / match[1]).read_bytes()
        return f"data:font/woff;base64,{base64.b64encode(font_data).decode()}"

    script = (directory / MATHJAX_SCRIPT).read_text(encoding="utf-8")
    return escape_embedded_code(_MATHJAX_FONT_URL.sub(embed_font, script))
