"""Renders the Markdown of a field as HTML."""

from ankigen.anki.escapes import escape_anki_syntax
from ankigen.formulas import Formula, find_formulas
from ankigen.patterns import define_pattern
from ankigen.render.context import RenderContext, RenderOptions
from ankigen.render.links import escape_non_link_brackets
from ankigen.render.markdown_normalizer import (
    BLOCK_SYNTAX,
    CELL_SEPARATOR,
    INLINE_SYNTAX,
    find_tables,
    normalize_blocks,
)
from ankigen.render.placeholder_table import PlaceholderTable
from ankigen.render.span_protection import replace_spans_with_placeholders
from ankigen.render.unfenced_code import mask_unfenced_code
from ankigen.syntax.html import BLOCK_TAGS, escape_html, pair_allowed_tags
from ankigen.syntax.placeholders import MASK_CHARACTER
from ankigen.syntax.replacement import Replacement, replace_ranges
from ankigen.syntax.spans import Span, scan_spans

_PLAIN_SPAN_TAG = '<span class="plain">'  # turns off formula detection in its content
_NEWLINE_BETWEEN_TAGS = define_pattern(r"(?s)(?P<code><pre>.*?</pre>)|(?<=>)\n(?=<)")  # in code, a newline is content
_BLOCK_IN_PARAGRAPH = define_pattern(rf"<p>(<(?:{'|'.join(sorted(BLOCK_TAGS))})\b(?:[^<]|<(?!/?p>))*+)</p>")


def render_markdown(text: str, options: RenderOptions, context: RenderContext) -> str:
    """Return the HTML of `text`, and add its media, formulas and warnings to `context`."""
    spans = list(scan_spans(text))
    formulas = find_markdown_formulas(text, spans, options) if options.formulas else []
    if not spans and not formulas and not INLINE_SYNTAX.search(text):
        return escape_anki_syntax(escape_html(text))
    placeholders = PlaceholderTable(context)
    text = replace_spans_with_placeholders(text, spans, formulas, options, placeholders)
    html = _render_protected_text(text, placeholders)
    if html.startswith("<p>") and html.endswith("</p>") and html.count("<p>") == 1:
        html = html.removeprefix("<p>").removesuffix("</p>")
    html = placeholders.restore_html(escape_anki_syntax(html))
    if "<p><" in html and "{=html}" not in text:
        return _BLOCK_IN_PARAGRAPH.sub(r"\1", html)
    return html


def find_markdown_formulas(text: str, spans: list[Span], options: RenderOptions) -> list[Formula]:
    """Return the formulas that `text` holds without delimiters, outside its `spans`."""
    if spans:
        if spans[0].start == 0 and spans[0].end == len(text):
            return []
        text = _mask_spans_and_plain_elements(text, spans)
    if "\n" in text or " = " in text:
        text = mask_unfenced_code(text)
    if "|" in text and "-" in text:
        text = _mask_cell_separators(text)
    return list(find_formulas(text, options.formula_cache))


def _mask_spans_and_plain_elements(text: str, spans: list[Span]) -> str:
    matching_tags = pair_allowed_tags(text, spans) if _PLAIN_SPAN_TAG in text else {}
    replacements: list[Replacement] = []
    end = 0
    for span in spans:
        if span.start >= end:
            starts_plain_element = span in matching_tags and text.startswith(_PLAIN_SPAN_TAG, span.start)
            end = matching_tags[span].end if starts_plain_element else span.end
            replacements.append((span.start, end, MASK_CHARACTER * (end - span.start)))
    return replace_ranges(text, replacements)


def _mask_cell_separators(text: str) -> str:
    lines = text.split("\n")
    for table in find_tables(lines):
        lines[table] = [CELL_SEPARATOR.sub(MASK_CHARACTER, row) for row in lines[table]]
    return "\n".join(lines)


def _render_protected_text(text: str, placeholders: PlaceholderTable) -> str:
    if not INLINE_SYNTAX.search(text):
        return escape_html(text)
    from ankigen.render.markdown_parser import PARSER, create_environment

    environment = create_environment(placeholders)
    if "[" in text:
        text = escape_non_link_brackets(text, placeholders)
    if "\n" in text and BLOCK_SYNTAX.search(text):
        html = PARSER.render(normalize_blocks(text), environment)
        return _NEWLINE_BETWEEN_TAGS.sub(lambda match: match["code"] or "", html).rstrip("\n")
    return str(PARSER.renderInline(text.strip(), environment))
