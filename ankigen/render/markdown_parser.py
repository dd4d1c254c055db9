"""The markdown-it parser, with the parsing and rendering rules for cards."""

import unicodedata
from collections.abc import Mapping, Sequence
from html import escape as escape_attribute
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, escape
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from ankigen import limits
from ankigen.anki.escapes import escape_attributes
from ankigen.diagnostics import RenderError
from ankigen.patterns import define_pattern
from ankigen.render.emphasis import parse_delimiter_run, unpair_literal_delimiters
from ankigen.render.highlight import render_code_block
from ankigen.render.html_sanitizer import render_media, replace_media_with_placeholders
from ankigen.render.markdown_normalizer import INLINE_SYNTAX
from ankigen.render.placeholder_table import PlaceholderTable
from ankigen.syntax.html import escape_html

_MAX_TOKEN_LEVEL = 2 * limits.NESTING + 2  # a list and its item are two levels
_PLACEHOLDERS_KEY = "placeholders"
_MAX_RUN_CONTEXT_LENGTH = 200
_RUN_PREFIX = define_pattern(r"[^\s`]*")
# An unescaped backslash before a letter, or after a drive letter. Markdown's escapes have neither.
_LITERAL_BACKSLASH = define_pattern(r"(?<!\\)(?:\\\\)*\\[^\W\d_]|(?<!\w)[A-Z]:\\(?:\.|$)")
_CONTROL_CHARACTER_OR_SPACE = define_pattern(r"[\x00-\x20]")


def create_environment(placeholders: PlaceholderTable) -> EnvType:
    """Return the `env` argument for the render methods of `PARSER`."""
    return {_PLACEHOLDERS_KEY: placeholders}


def _get_placeholders(environment: EnvType) -> PlaceholderTable:
    placeholders: PlaceholderTable = environment[_PLACEHOLDERS_KEY]
    return placeholders


def _parse_inline_tokens(state: StateCore) -> None:
    """Replace markdown-it's `inline` rule with one that skips text without inline syntax."""
    for token in state.tokens:
        if token.level >= _MAX_TOKEN_LEVEL - 1:  # markdown-it would drop deeper content
            raise RenderError(0, "limit", f"lists or quotes nest over the limit of {limits.NESTING} levels")
        if token.type == "inline":
            token.children = []
            if "[" in token.content or INLINE_SYNTAX.search(token.content):  # `[` may start a reference link
                state.md.inline.parse(token.content, state.md, state.env, token.children)
            else:
                token.children.append(Token(type="text", tag="", nesting=0, content=token.content))


def _parse_escape(state: StateInline, silent: bool) -> bool:
    """Parse a backslash escape, except in a path or a regular expression such as `\\d+\\.\\d+`."""
    text, offset = state.src, state.pos
    if text[offset] != "\\":
        return False
    if not _LITERAL_BACKSLASH.search(_get_surrounding_run(text, offset)):
        return escape(state, silent)
    literal = text[offset : min(offset + 2, state.posMax)].rstrip("\n`")
    if not silent:
        state.pending += literal
    state.pos += len(literal)
    return True


def _get_surrounding_run(text: str, offset: int) -> str:
    """Return the characters around `offset`, up to whitespace or a code span on either side."""
    reversed_prefix = text[max(offset - _MAX_RUN_CONTEXT_LENGTH, 0) : offset][::-1]
    prefix = _RUN_PREFIX.findall(reversed_prefix)[0][::-1]
    if len(prefix) == _MAX_RUN_CONTEXT_LENGTH:
        prefix = prefix.lstrip("\\")[1:]  # the cut may have split an escape
    return str(prefix + _RUN_PREFIX.findall(text, offset, offset + _MAX_RUN_CONTEXT_LENGTH)[0])


def _render_text(_: RendererHTML, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
    html = escape_html(tokens[index].content).replace("\xa0", "&nbsp;")
    if unicodedata.is_normalized("NFC", html):
        return html
    # Anki normalizes fields to NFC, which would replace a compatibility ideograph that was typed as an entity.
    return "".join(
        character if unicodedata.is_normalized("NFC", character) else f"&#x{ord(character):X};" for character in html
    )


def _render_line_break(*_: Any) -> str:
    return "<br>"


def _render_code_span(_: RendererHTML, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
    code = _get_placeholders(env).restore_source_text(tokens[index].content)
    return f"<code>{escape_html(code)}</code>"


def _render_code_block(_: RendererHTML, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
    placeholders = _get_placeholders(env)
    token = tokens[index]
    code = placeholders.restore_source_text(token.content)
    language = next(iter(token.info.split()), "")
    if language == "{=html}":
        html = replace_media_with_placeholders(code.removesuffix("\n"), placeholders.context)
        return placeholders.add_placeholder(html, source_text=code)
    return render_code_block(code, language.strip("{.}")) + "\n"


def _render_image(
    renderer: RendererHTML, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType
) -> str:
    placeholders = _get_placeholders(env)
    token = tokens[index]
    values = {"alt": renderer.renderInlineAsText(token.children, options, env), "title": token.attrs.get("title", "")}
    non_empty_values = {name: value for name, value in values.items() if placeholders.restore_source_text(str(value))}
    attributes = escape_attributes(_format_attributes(non_empty_values, placeholders))
    attributes = attributes.replace("\\", "&#92;").replace("[", "&#91;").replace("{", "&#123;")
    target = placeholders.restore_source_text(str(token.attrs["src"]))
    return placeholders.add_placeholder(render_media(target, attributes, placeholders.context), source_text="")


def _render_link_start(_: RendererHTML, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType) -> str:
    attributes = _format_attributes(tokens[index].attrs, _get_placeholders(env))
    return escape_attributes(f"<a{attributes}>").replace("\\", "&#92;")


def _format_attributes(values: Mapping[str, object], placeholders: PlaceholderTable) -> str:
    return "".join(
        f' {name}="{escape_attribute(placeholders.restore_source_text(str(value)))}"' for name, value in values.items()
    )


class _CardMarkdownParser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url  # media files are looked up by the name in the source, without percent-encoding

    def validateLink(self, url: str) -> bool:
        return super().validateLink(_CONTROL_CHARACTER_OR_SPACE.sub("", url)) or url.startswith("data:image/svg")


def _create_parser() -> MarkdownIt:
    parser = _CardMarkdownParser("commonmark", {"html": False, "xhtmlOut": False, "maxNesting": _MAX_TOKEN_LEVEL})
    parser.enable(["table", "strikethrough"])
    # No setext headings: on a card, a line of `=` or `-` is far more often part of an equation or a list.
    parser.disable(["lheading", "html_block", "html_inline", "normalize"])
    parser.core.ruler.at("inline", _parse_inline_tokens)
    parser.inline.ruler.at("escape", _parse_escape)
    parser.inline.ruler.at("emphasis", parse_delimiter_run)
    parser.inline.ruler2.after("balance_pairs", "literal_pairs", unpair_literal_delimiters)
    parser.add_render_rule("text", _render_text)
    parser.add_render_rule("softbreak", _render_line_break)
    parser.add_render_rule("hardbreak", _render_line_break)
    parser.add_render_rule("code_inline", _render_code_span)
    parser.add_render_rule("code_block", _render_code_block)
    parser.add_render_rule("fence", _render_code_block)
    parser.add_render_rule("image", _render_image)
    parser.add_render_rule("link_open", _render_link_start)
    return parser


PARSER = _create_parser()
