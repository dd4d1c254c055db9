"""Highlights code blocks with CSS classes, which the note type styles for light and night mode."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import unescape
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

from ankigen.anki.escapes import EMPTY_ELEMENT, escape_anki_markers
from ankigen.patterns import define_pattern
from ankigen.syntax.html import TAG_PATTERN, escape_html
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START, strip_cloze_markers

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_MAX_HIGHLIGHTED_LENGTH = 20_000  # characters; some lexers are slow on longer code
_PLAIN_LANGUAGES = ("", "text", "txt", "plain", "plaintext")  # Pygments searches all plugins for an unknown name
# By prefix of a Pygments token type. The first matching prefix applies.
_STYLE_BY_TOKEN_TYPE = {
    "Comment.Preproc": "keyword",
    "Comment": "comment",
    "Keyword.Type": "type",
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Literal.String": "string",
    "Literal.Number": "number",
    "Name.Builtin": "type",
    "Name.Class": "type",
    "Name.Function": "name",
    "Name.Decorator": "name",
    "Name.Attribute": "name",
    "Name.Tag": "keyword",
    "Name.Variable": "number",
    "Generic.Inserted": "string",
    "Generic.Deleted": "keyword",
    "Generic.Prompt": "comment",
}
_COMMON_LANGUAGES = (
    "python javascript bash c cpp java rust go sql typescript html css json yaml csharp ruby php kotlin swift r "
    "haskell console diff"
).split()
_CODE_BLOCK = define_pattern(r"<pre><code>(?:[^<]|</?span[^<>]*>)*+")


@lru_cache(maxsize=256)  # neighbouring notes often ask about the same code
def render_code_block(code: str, language: str) -> str:
    """Return `code` as a `<pre>` element, highlighted if Pygments has a lexer for `language`."""
    code = code.removesuffix("\n")
    is_highlighted = language.lower() not in _PLAIN_LANGUAGES and len(code) <= _MAX_HIGHLIGHTED_LENGTH
    lexer = _find_lexer(language.lower()) if is_highlighted else None
    html = _highlight_code(code, lexer) if lexer else escape_html(code)
    return f"<pre><code>{html}</code></pre>"


def strip_highlighting(html: str) -> str:
    """Return `html` for hashing: highlighting varies with the Pygments version, and must not change the hash."""
    return _CODE_BLOCK.sub(_strip_block_highlighting, html) if "<pre>" in html else html


def infer_code_language(tokens: Sequence[tuple[str, str]]) -> str | None:
    """Return a language that reproduces `tokens`, which are pairs of a style and a text.

    Return "" if no token has a style, and None if no common language matches.
    """
    styles = [style for style, text in tokens for _ in strip_cloze_markers(text)]
    if not any(styles):
        return ""
    code = strip_cloze_markers("".join(text for _, text in tokens))
    lexers = ((language, _find_lexer(language)) for language in _COMMON_LANGUAGES)
    return next((language for language, lexer in lexers if lexer and _produces_styles(lexer, code, styles)), None)


def _produces_styles(lexer: "Lexer", code: str, styles: Sequence[str]) -> bool:
    """Return whether `lexer` gives each character of `code` its item of `styles`. Stops at the first difference."""
    offset = 0
    for token_type, text in lexer.get_tokens(code):
        if set(styles[offset : offset + len(text)]) - {_get_style(token_type)}:
            return False
        offset += len(text)
    return True


def _strip_block_highlighting(block: re.Match[str]) -> str:
    # A token boundary can split an Anki marker, which is then not escaped. So all markers are escaped again.
    texts = [unescape(TAG_PATTERN.sub("", html)) for html in block[0].split(EMPTY_ELEMENT)]
    return escape_anki_markers(EMPTY_ELEMENT.join(texts))


@lru_cache(maxsize=64)
def _find_lexer(language: str) -> "Lexer | None":
    from pygments import lexers
    from pygments.util import ClassNotFound

    # Pygments 3 renamed this function, and warns about the old name.
    get_lexer = getattr(lexers, "get_lexer_by_alias", None) or lexers.get_lexer_by_name
    try:
        return get_lexer(language, stripnl=False, startinline=True)
    except ClassNotFound:
        return None


def _highlight_code(code: str, lexer: "Lexer") -> str:
    """Return `code` as HTML. `lexer` does not receive the cloze markers, and no element contains one."""
    unmarked_code = strip_cloze_markers(code)
    tokens = list(lexer.get_tokens(unmarked_code))
    if "".join(text for _, text in tokens).removesuffix("\n") != unmarked_code.removesuffix("\n"):
        return escape_html(code)  # some lexers drop or add text
    styled_texts = [(_get_style(token_type), text) for token_type, text in tokens if text]
    if len(unmarked_code) < len(code):
        styles = iter([style for style, text in styled_texts for _ in text])
        styled_texts = [
            ("" if character in (CLOZE_START, CLOZE_END) else next(styles), character) for character in code
        ]
    elif not code.endswith("\n") and styled_texts and styled_texts[-1][1].endswith("\n"):  # which the lexer appended
        last_style, last_text = styled_texts.pop()
        if last_text != "\n":
            styled_texts.append((last_style, last_text[:-1]))
    runs = groupby(styled_texts, key=itemgetter(0))
    return "".join([_render_token("".join(map(itemgetter(1), run)), style) for style, run in runs])


def _render_token(text: str, style: str) -> str:
    return f'<span class="hl-{style}">{escape_html(text)}</span>' if style else escape_html(text)


@lru_cache(maxsize=256)
def _get_style(token_type: object) -> str:
    name = str(token_type).removeprefix("Token.")
    return next((style for prefix, style in _STYLE_BY_TOKEN_TYPE.items() if name.startswith(prefix)), "")
