"""Replaces math, HTML tags and URLs with placeholders, so that the Markdown parser cannot alter them."""

from functools import lru_cache

from ankigen.anki.escapes import escape_anki_syntax, escape_attributes, escape_math
from ankigen.formulas import Formula
from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.render.context import RenderedFormula, RenderOptions
from ankigen.render.html_sanitizer import sanitize_tag
from ankigen.render.markdown_normalizer import BLOCK_SYNTAX
from ankigen.render.placeholder_table import PlaceholderTable
from ankigen.syntax.html import BLOCK_TAGS, escape_html, get_tag_name, is_end_tag, pair_allowed_tags
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START
from ankigen.syntax.replacement import Replacement, replace_ranges
from ankigen.syntax.spans import Span
from ankigen.tex.aliases import expand_aliases, has_alias
from ankigen.tex.macros import expand_macros, find_defined_commands

_QUOTE_LOOKBEHIND_LENGTH = 200
_QUOTE_PREFIX = define_pattern(r"\n[ \t]*>")
_TARGET_AND_TITLE = define_pattern(r'\s*(?P<path>[^<\s].*?)(?P<title>\s+"[^"]*")?\s*')
_WINDOWS_PATH_SEPARATOR = define_pattern(r"\\(?=[\w.])")
# A line break before another tag, or before a line that starts no Markdown block.
_LAYOUT_LINE_BREAK = define_pattern(r"[ \t]*\n(?:[ \t]*(?=<)|(?![ \t>#|*+`~\d\n-]))")
# After a digit, `%` is a percent sign without its backslash.
_TEX_COMMENT = define_pattern(rf"(?m)(?:^|(?<=[^\\\d]))%[^\n{CLOZE_START}{CLOZE_END}]*\n")
# A code span whose content is all between its backticks: no padding, no line break and no escaped cell separator.
_SELF_CONTAINED_CODE = define_pattern(r"`(?! )(?:[^`\n\\]++|\\(?!\|))++`")
_EMPHASIS_DELIMITER = define_pattern(r"[*_~]")  # beside it, a backtick has another effect than a placeholder
_UNESCAPED_PERCENT = define_pattern(r"(?<!\\)%")


def replace_spans_with_placeholders(
    text: str, spans: list[Span], formulas: list[Formula], options: RenderOptions, placeholders: PlaceholderTable
) -> str:
    """Return `text` with its `spans` and its undelimited `formulas` protected by entries of `placeholders`."""
    if not spans and not formulas:
        return text
    protector = _SpanProtector(text, options, placeholders)
    for formula in formulas:
        protector.protect_math(formula.start, formula.end, formula.tex, is_display=False)
    allowed_tags = pair_allowed_tags(text, spans) if "<" in text else {}
    for span in spans:
        if span.span_type != "tag" or span in allowed_tags:
            protector.protect_span(span)
    return replace_ranges(text, sorted(protector.replacements))


class _SpanProtector:
    def __init__(self, text: str, options: RenderOptions, placeholders: PlaceholderTable) -> None:
        self.replacements: list[Replacement] = []
        self._text = text
        self._options = options
        self._placeholders = placeholders
        self._previous_end = 0  # of the latest replacement
        self._has_image = "![" in text  # the parser extracts the alt text from the code in it
        self._pre_depth = 0  # the number of open <pre> elements

    def protect_span(self, span: Span) -> None:
        content = span.get_content(self._text)
        match span.span_type:
            case "math" | "display":
                self._protect_delimited_math(span, content)
            case "url":
                self._add_placeholder(span.start, span.end, escape_anki_syntax(escape_html(content)))
            case "target":
                self._normalize_image_target(span, content)
            case "code":
                self._protect_code(span, content)
            case "tag":
                self._protect_tag(span, content)

    def protect_math(self, start: int, end: int, tex: str, is_display: bool) -> None:
        context = self._placeholders.context
        formula = _prepare_formula(tex)
        if self._options.macros:
            formula = _prepare_formula(expand_macros(formula.tex, self._options.macros))
        if formula.defined_commands:
            context.defined_commands |= formula.defined_commands
        if formula.has_alias:
            formula = _prepare_formula(expand_aliases(formula.tex, context.defined_commands))
        source_text = self._text[start:end]
        context.formulas.append(RenderedFormula(source_text=source_text.strip(), tex=formula.tex))
        html = f"\\[{formula.html}\\]" if is_display else f"\\({formula.html}\\)"
        self._add_replacement(start, end, self._placeholders.add_placeholder(html, source_text))

    def _protect_delimited_math(self, span: Span, tex: str) -> None:
        start, end = span.start, span.end
        if "\n" in tex and self._is_in_quote(start):
            tex = _QUOTE_PREFIX.sub("\n", tex)
        is_display = span.span_type == "display"
        if is_display:  # it is a block, so adjacent line breaks would add empty lines
            if self._text.startswith("\n", end) and not BLOCK_SYNTAX.match(self._text, end + 1):
                end += 1
            # A line break after an empty line, a fence or a table row is structural.
            if start >= 2 and self._follows_line_break(start) and self._text[start - 2] not in "\n`|":
                start -= 1
        self.protect_math(start, end, tex, is_display)

    def _normalize_image_target(self, span: Span, target: str) -> None:
        """Put the path of an image in angle brackets, in which it may hold spaces."""
        is_image = self._text[self._text.rfind("[", 0, span.start) - 1] == "!"
        if is_image and ">" not in target and (match := _TARGET_AND_TITLE.fullmatch(target)):
            path = _WINDOWS_PATH_SEPARATOR.sub("/", match["path"])
            self._add_replacement(span.start, span.end, f"<{path}>{match['title'] or ''}")

    def _protect_code(self, span: Span, code: str) -> None:
        """Render the code span `code`, so that most fields need no parser, unless the parser must see it."""
        neighbours = self._text[span.start - 1 : span.start] + self._text[span.end : span.end + 1]
        if _SELF_CONTAINED_CODE.fullmatch(code) and not _EMPHASIS_DELIMITER.search(neighbours) and not self._has_image:
            self._add_placeholder(span.start, span.end, escape_anki_syntax(f"<code>{escape_html(code[1:-1])}</code>"))
        elif "|" in code and "\\|" not in code:  # a table would split its cell there
            placeholder = self._placeholders.add_placeholder(html="|", source_text="|")
            self._add_replacement(span.start, span.end, code.replace("|", placeholder))

    def _protect_tag(self, span: Span, tag: str) -> None:
        html = sanitize_tag(tag, self._placeholders.context)
        if html.startswith("<"):  # otherwise it is a sound marker
            html = escape_attributes(html)
        name = get_tag_name(tag)
        if name == "pre":
            self._pre_depth += -1 if is_end_tag(tag) else 1
        start, end = span.start, span.end
        if name in BLOCK_TAGS or name == "br":  # absorb the line breaks that only format the HTML source
            if not self._pre_depth and (line_break := _LAYOUT_LINE_BREAK.match(self._text, end)):
                end = line_break.end()
            if is_end_tag(tag) and self._follows_line_break(start):
                start -= 1
        self._add_placeholder(start, end, html)

    def _is_in_quote(self, offset: int) -> bool:
        line_prefix = self._text[max(offset - _QUOTE_LOOKBEHIND_LENGTH, 0) : offset].rpartition("\n")[2]
        return line_prefix.lstrip().startswith(">")

    def _follows_line_break(self, offset: int) -> bool:
        """Return whether a line break precedes `offset`, and the latest replacement does not reach it."""
        return self._previous_end < offset and self._text[offset - 1] == "\n"

    def _add_placeholder(self, start: int, end: int, html: str) -> None:
        self._add_replacement(start, end, self._placeholders.add_placeholder(html, self._text[start:end]))

    def _add_replacement(self, start: int, end: int, new_text: str) -> None:
        self.replacements.append((start, end, new_text))
        self._previous_end = end


class _PreparedFormula(Record, frozen=True):
    tex: str  # on one line
    html: str  # without delimiters
    defined_commands: frozenset[str]
    has_alias: bool


@lru_cache(maxsize=4096)  # a deck repeats its symbols and short formulas many times
def _prepare_formula(source_tex: str) -> _PreparedFormula:
    tex = _normalize_tex(source_tex)
    return _PreparedFormula(
        tex=tex, html=escape_math(tex), defined_commands=find_defined_commands(tex), has_alias=has_alias(tex)
    )


def _normalize_tex(tex: str) -> str:
    """Return `tex` on one line. Comments are removed, since no line end would terminate them."""
    if "%" in tex:
        tex = _UNESCAPED_PERCENT.sub(r"\\%", _TEX_COMMENT.sub(" ", tex))
    tex = " ".join(tex.split())
    ends_in_control_space = tex.endswith("\\") and not tex.endswith("\\\\")
    return f"{tex} " if ends_in_control_space else tex
