"""Stores the parts of a field that placeholders protect from the Markdown parser."""

from ankigen.render.context import RenderContext
from ankigen.syntax.placeholders import INDEXED_PLACEHOLDER, format_placeholder


class PlaceholderTable:
    __slots__ = ("_html_fragments", "_source_texts", "context")

    def __init__(self, context: RenderContext) -> None:
        self.context = context
        self._html_fragments: list[str] = []
        self._source_texts: list[str] = []

    def add_placeholder(self, html: str, source_text: str) -> str:
        """Return a new placeholder for `source_text`, which renders as `html`."""
        self._html_fragments.append(html)
        self._source_texts.append(source_text)
        return format_placeholder(len(self._html_fragments) - 1)

    def restore_html(self, text: str) -> str:
        """Return `text` with each placeholder replaced by its HTML."""
        return _replace_placeholders(text, self._html_fragments)

    def restore_source_text(self, text: str) -> str:
        """Return `text`, such as code or an attribute value, with each placeholder replaced by its source text."""
        return _replace_placeholders(text, self._source_texts)


def _replace_placeholders(text: str, values: list[str]) -> str:
    if not values:
        return text
    parts = INDEXED_PLACEHOLDER.split(text)
    parts[1::2] = [values[int(index)] for index in parts[1::2]]
    return "".join(parts)
