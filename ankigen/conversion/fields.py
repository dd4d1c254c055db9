"""Generates the candidate texts of one field, from the most readable to the most literal."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from ankigen.anki.field_markup import SPEECH_TAG_START
from ankigen.conversion.code import format_fence
from ankigen.conversion.from_html import convert_html_to_markdown
from ankigen.conversion.html_tree import UnsupportedHtmlError
from ankigen.diagnostics import RenderError
from ankigen.model import Field, Markup
from ankigen.patterns import define_pattern
from ankigen.render.context import RenderOptions
from ankigen.render.markdown import find_markdown_formulas
from ankigen.render.math_deletions import restore_math_hint
from ankigen.render.plain import convert_plain_to_markdown, delimit_formula
from ankigen.syntax.cloze import number_deletions, parse_cloze
from ankigen.syntax.cloze.ranges import SpanCursor
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_MARKER
from ankigen.syntax.replacement import replace_ranges
from ankigen.syntax.spans import scan_spans

RAW_HTML_LANGUAGE = "{=html}"
# The start of a list, a quote, a table, a fence or a thematic break.
_BLOCK_START = define_pattern(r"[-*+>|] |\d+[.)] |```|~~~|\*\*\*$")
_LANGUAGE_WRAPPER = define_pattern(r'(?s)<(?P<tag>span|div) lang="[\w-]+">(?P<content>.*)</(?P=tag)>')


def iter_candidates_from_source(field: Field, cloze_numbers: Sequence[int], options: RenderOptions) -> Iterator[str]:
    """Yield the source text of `field`: with detected formulas in dollar signs, then without, then verbatim.

    `cloze_numbers` has the number of each deletion in `field`.
    """
    convert = convert_plain_to_markdown if field.markup == "plain" else _delimit_formulas
    for candidate_options in (options, options._replace(formulas=False)):
        with suppress(RenderError):
            if cloze_numbers:
                yield _convert_cloze_text(
                    field.text, field.markup, cloze_numbers, _bind_options(convert, candidate_options)
                )
            else:
                yield convert(field.text, candidate_options)
    if field.markup == "markdown":
        yield field.text


def iter_candidates_from_html(html: str, is_cloze: bool, language: str) -> Iterator[str]:
    """Yield Markdown for the Anki field `html`, in a file whose `lang` setting is `language`."""
    if language and html.startswith(SPEECH_TAG_START):
        yield ""  # the setting generates the speech tag again
    if language and (wrapper := _LANGUAGE_WRAPPER.fullmatch(html)):
        html = wrapper["content"]
    for keep_tags in (False, True):
        markdown = convert_field_html(html, is_cloze, keep_tags)
        if markdown is None:
            return  # keeping tags makes no further HTML convertible
        yield _move_block_below_label(markdown)


def format_raw_html(html: str) -> str:
    """Return `html` in a raw fence. No-break spaces become entities, since reading a file normalizes them."""
    return "\n" + format_fence(html.replace("\xa0", "&nbsp;"), RAW_HTML_LANGUAGE)


def convert_field_html(html: str, is_cloze: bool, keep_tags: bool = False) -> str | None:
    """Return the Anki field `html` as unverified Markdown, with its deletions, or None if there is no equivalent."""
    convert = partial(_convert_html_or_raise, keep_tags=keep_tags)
    try:
        return _convert_cloze_text(html, "html", (), convert) if is_cloze else convert(html)
    except (RenderError, UnsupportedHtmlError):
        return None


def _convert_html_or_raise(html: str, keep_tags: bool) -> str:
    markdown = convert_html_to_markdown(html, keep_tags)
    if markdown is None:
        raise UnsupportedHtmlError
    return markdown


def _bind_options(convert: Callable[[str, RenderOptions], str], options: RenderOptions) -> Callable[[str], str]:
    return lambda text: convert(text, options)


def _move_block_below_label(markdown: str) -> str:
    if markdown.startswith("#"):
        return f"\n {markdown}"  # an unindented heading would end the note
    if _BLOCK_START.match(markdown):
        return f"\n{markdown}"
    return markdown


def _convert_cloze_text(text: str, markup: Markup, cloze_numbers: Sequence[int], convert: Callable[[str], str]) -> str:
    """Return `convert(text)`, hiding the deletion syntax from `convert` and writing it as `{{c1::…}}` afterwards.

    If `cloze_numbers` is empty, the deletions keep the numbers that `text` gives them.
    """
    cloze_text = parse_cloze(text, markup)
    deletions = zip(cloze_numbers or number_deletions(cloze_text.deletions), cloze_text.deletions, strict=False)
    converted_text = convert(cloze_text.text)
    span_cursor = SpanCursor(list(scan_spans(converted_text)))
    closer_stack: list[str] = []

    def format_marker(marker: re.Match[str]) -> str:
        if marker[0] == CLOZE_END:
            return closer_stack.pop() if closer_stack else "}}"
        number, deletion = next(deletions, (1, None))
        if deletion and deletion.hint:
            span = span_cursor.advance_to(marker.start())
            if markup == "html" and span and span.is_math:
                hint = restore_math_hint(deletion.hint)
            else:
                hint = deletion.hint if deletion.in_math else convert(deletion.hint).strip()
            closer_stack.append("::" + hint + "}}")
        else:
            closer_stack.append("}}")
        return f"{{{{c{number}::"

    return CLOZE_MARKER.sub(format_marker, converted_text)


def _delimit_formulas(markdown: str, options: RenderOptions) -> str:
    if not options.formulas:
        return markdown
    replacements = [
        (start, end, delimit_formula(tex, markdown, start, end))
        for start, end, tex in find_markdown_formulas(markdown, list(scan_spans(markdown)), options)
    ]
    return replace_ranges(markdown, replacements)
