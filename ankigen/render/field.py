"""Renders the text of one field as HTML, in any markup."""

from ankigen.anki.escapes import close_deletions, escape_math
from ankigen.diagnostics import RenderError
from ankigen.model import Field, Markup
from ankigen.patterns import define_pattern
from ankigen.render.comments import strip_field_comments
from ankigen.render.context import INDEXED_MEDIA_PLACEHOLDER, RenderContext, RenderOptions
from ankigen.render.html_sanitizer import replace_media_with_placeholders
from ankigen.render.markdown import render_markdown
from ankigen.render.plain import convert_plain_to_markdown
from ankigen.syntax.cloze import RAW_FENCE, ClozeText, Deletion
from ankigen.syntax.html import IMAGE_TAG, get_visible_text
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START
from ankigen.tex.macros import expand_macros

_MARKER_IN_TAG = define_pattern(f"<[^<>]*[{CLOZE_START}{CLOZE_END}]")
_MEDIA_OR_MATH_DELIMITER = define_pattern(
    rf"{IMAGE_TAG.pattern}|\[sound:{INDEXED_MEDIA_PLACEHOLDER.pattern}\]|\\[()\[\]]"
)


def render_field(text: str, markup: Markup, options: RenderOptions, context: RenderContext) -> str:
    """Return the HTML of `text`, and add its media, formulas and warnings to `context`."""
    if markup == "html":
        return replace_media_with_placeholders(text, context)
    if markup == "plain":
        text = convert_plain_to_markdown(text, options)
        options = options._replace(formulas=False)
    return render_markdown(strip_field_comments(text), options, context)


def render_cloze_text(cloze_text: ClozeText, markup: Markup, options: RenderOptions, context: RenderContext) -> str:
    """Return the HTML of `cloze_text` in Anki's cloze syntax, except that each opener is still `CLOZE_START`."""
    html = render_field(cloze_text.text, markup, options, context)
    if markup != "html":
        _check_cloze_markers(html, len(cloze_text.deletions))
    hints = [_render_hint(deletion, markup, options, context) for deletion in cloze_text.deletions]
    is_raw = markup == "html" or RAW_FENCE.match(cloze_text.text) is not None
    has_math_deletion = any(CLOZE_START in formula.tex for formula in context.formulas)
    if has_math_deletion and markup != "html" and "{=html}" not in cloze_text.text:
        from ankigen.render.math_deletions import mark_math_deletions

        marked_math = mark_math_deletions(html, hints, context.defined_commands)
        html, hints = marked_math.html, marked_math.hints
    return close_deletions(html, hints, is_raw)


def get_type_in_answer(answer_field: Field, options: RenderOptions) -> str:
    """Return the text that the learner must type for `answer_field`. Its formulas stay as in the source."""
    html = render_field(answer_field.text, answer_field.markup, options._replace(formulas=False), RenderContext())
    return get_visible_text(_MEDIA_OR_MATH_DELIMITER.sub("", html))


def _check_cloze_markers(html: str, deletion_count: int) -> None:
    """Raise `RenderError` if rendering dropped or duplicated a cloze marker, or moved one into a tag."""
    if not html.count(CLOZE_START) == html.count(CLOZE_END) == deletion_count or _MARKER_IN_TAG.search(html):
        message = "a deletion is where it cannot be hidden, such as in a link's URL or an image's alt text; move it"
        raise RenderError(0, "bad-cloze", message)


def _render_hint(deletion: Deletion, markup: Markup, options: RenderOptions, context: RenderContext) -> str:
    if not deletion.hint or markup == "html":
        return deletion.hint
    if deletion.in_math:
        return escape_math(expand_macros(deletion.hint, options.macros))
    return render_field(deletion.hint.strip(), markup, options, context)
