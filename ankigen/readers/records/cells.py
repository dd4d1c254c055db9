"""Converts cells into fields. A cell is plain text, unless it is evidently HTML."""

from collections.abc import Sequence
from html import escape, unescape

from ankigen.model import Field, Markup, SourceRange
from ankigen.patterns import define_pattern
from ankigen.readers.records.media import convert_media_links_to_html
from ankigen.readers.records.rows import join_source_ranges
from ankigen.record import Record
from ankigen.render.context import RenderOptions
from ankigen.syntax.html import pair_allowed_tags
from ankigen.syntax.replacement import replace_ranges
from ankigen.syntax.spans import COMMENT_START, HTML_TAG, Span

HTML_ENTITY = define_pattern(r"&#?\w{1,30};")
COMMENT_PATTERN = r"<!--(?:(?!<!--|-->).)*+-->"
_ONLY_COMMENTS = define_pattern(rf"(?s)(?:\s*+{COMMENT_PATTERN})++\s*")
_SOUND_TAG = define_pattern(r"\[sound:[^\[\]\n]+\]")
_LINE_BREAKING_TAG = define_pattern(r"(?i)<(?:br|p|div|li|tr|pre)\b")
# Text about HTML: "What does <br> do?", "the &amp; entity", or `<b>x</b>` in backticks.
_HTML_MENTION = define_pattern(
    r"(?i)\b(?:the|an|does|is|of) (?:<[bh]r ?/?>|&\w+;)(?:\?| (?:tag|element|entity|do|mean|for|in)\b)|`<|`&"
)
# Each markup can represent those after it.
_MARKUP_PRECEDENCE: tuple[Markup, ...] = ("html", "markdown", "plain")


class FieldPart(Record, frozen=True):
    """One of the cells of a field."""

    field: Field
    label: str = ""


def is_comment(cell: str) -> bool:
    return COMMENT_START in cell and bool(_ONLY_COMMENTS.fullmatch(cell))


def make_cell_field(text: str, line: int, source_range: SourceRange, is_html: bool | None) -> Field:
    """Return the cell `text` as a field. `is_html` is the value of the `#html:` directive, if there is one."""
    markup: Markup = "html"
    has_sound = "[sound:" in text and _SOUND_TAG.search(text)
    if is_html is None and (has_sound or _is_evidently_html(text)):
        text = _escape_unknown_tags(text)
    elif not is_html and has_sound:
        text = _convert_plain_to_html(text)
    elif not is_html:
        markup = "plain"
    return Field(text=text, line=line, markup=markup, source_range=source_range)


def _find_allowed_tags(text: str) -> list[Span]:
    tags = [Span(span_type="tag", start=match.start(), end=match.end()) for match in HTML_TAG.finditer(text)]
    return sorted(pair_allowed_tags(text, tags))


def _is_evidently_html(text: str) -> bool:
    if "<" not in text and "&" not in text:
        return False
    if _HTML_MENTION.search(text) or HTML_ENTITY.fullmatch(text):
        return False
    has_content = bool(HTML_TAG.sub("", text).strip()) or "src" in text
    has_known_entity = any(not unescape(entity).endswith(";") for entity in HTML_ENTITY.findall(text))
    return has_content and (has_known_entity or bool(_find_allowed_tags(text)))


def _convert_plain_to_html(text: str) -> str:
    return escape(text, quote=False).replace("\n", "<br>")


def _escape_unknown_tags(text: str) -> str:
    """Return `text` as HTML in which everything but formatting stays visible, such as `List<String>`."""
    tags = [(tag.start, tag.end, text[tag.start : tag.end].replace("\n", " ")) for tag in _find_allowed_tags(text)]
    html = replace_ranges(text, tags, transform_gap=lambda gap: gap.replace("<", "&lt;"))
    # In HTML with its own blocks or line breaks, a newline only formats the source.
    return html if _LINE_BREAKING_TAG.search(html) else html.replace("\n", "<br>")


def join_field_parts(parts: Sequence[FieldPart]) -> Field:
    """Return a field with one line for each of `parts`. Its source range includes any cells between them."""
    first_field = parts[0].field
    if len(parts) == 1 and not parts[0].label:
        return first_field
    markup = select_common_markup([part.field for part in parts])
    if markup == "html":
        text = "<br>".join(map(_format_html_part, parts))
    else:
        text = "\n".join(_format_text_part(part, markup) for part in parts)
    source_range = join_source_ranges(first_field.source_range, parts[-1].field.source_range)
    return Field(text=text, line=first_field.line, markup=markup, source_range=source_range)


def select_common_markup(fields: Sequence[Field]) -> Markup:
    """Return the markup that can represent all of `fields`."""
    return min((field.markup for field in fields), key=_MARKUP_PRECEDENCE.index)


def convert_field_markup(field: Field, markup: Markup) -> str:
    """Return the text of `field` in `markup`, a result of `select_common_markup`."""
    part = FieldPart(field=field)
    return _format_html_part(part) if markup == "html" else _format_text_part(part, markup)


def _format_label(part: FieldPart) -> str:
    return f"{part.label}: " if part.label else ""


def _format_html_part(part: FieldPart) -> str:
    field = part.field
    if field.markup == "markdown":  # beside an HTML cell, only media links are Markdown
        return convert_media_links_to_html(field.text)
    html = field.text if field.markup == "html" else _convert_plain_to_html(field.text)
    return _convert_plain_to_html(_format_label(part)) + html


def _format_text_part(part: FieldPart, markup: Markup) -> str:
    text = _format_label(part) + part.field.text
    if part.field.markup == markup:
        return text
    from ankigen.render.plain import convert_plain_to_markdown

    return convert_plain_to_markdown(text, RenderOptions(formulas=False))
