"""HTML tags: which are allowed, how they pair, and the text that remains without them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import unescape

from ankigen.patterns import define_pattern
from ankigen.syntax.placeholders import ADDITION_END, ADDITION_START, DELIMITER_SEPARATOR
from ankigen.syntax.spans import Span

BLOCK_TAGS = frozenset(
    "blockquote caption center col colgroup dd details div dl dt figcaption figure h1 h2 h3 h4 h5 h6 hr li ol p pre "
    "summary table tbody td tfoot th thead tr ul".split()
)
INLINE_TAGS = frozenset(
    "a abbr b bdi bdo big br cite code del dfn em font i img ins kbd mark q rb rp rt ruby s samp small span strike "
    "strong sub sup tt u var wbr".split()
)
VOID_TAGS = frozenset({"br", "col", "hr", "img", "wbr"})
_ALLOWED_TAGS = BLOCK_TAGS | INLINE_TAGS
_TAGS_ALLOWED_EMPTY = frozenset({"td", "th", "rt", "rp", "li"})
_TAGS_WITH_OPTIONAL_END = frozenset({"li", "td", "th", "tr", "dt", "dd"})

# Any tag of rendered HTML, in which `<` and `>` are otherwise escaped. For source text, see `spans.HTML_TAG`.
TAG_PATTERN = define_pattern(r"<[^<>]*>")
# A quoted value, which may hold `>` and `src=`, or one other character of a tag.
_ATTRIBUTE_PART = r"""(?>=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])"""
ATTRIBUTE_TEXT = rf"{_ATTRIBUTE_PART}{{0,1000}}?"  # the attributes that precede a specific one
IMAGE_TAG = define_pattern(rf"<img {_ATTRIBUTE_PART}*+>")
# The three groups are the double-quoted, the single-quoted and the unquoted value.
SRC_ATTRIBUTE = define_pattern(
    rf"""(?i)\A<\w+{ATTRIBUTE_TEXT}\ssrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+?)(?=/?>|\s))"""
)

_TAG_NAME = define_pattern(r"</?(\w+)")
_EVENT_HANDLER_OR_SCRIPT_URL = define_pattern(r"(?i)[\s\"'/]on\w+\s*=|(?:javascript|vbscript):")
# A comment, a style or script element with its content, or a tag.
_NON_TEXT = define_pattern(rf"(?is)<!--.*?(?:-->|\Z)|<(style|script)\b.*?(?:</\1>|\Z)|{TAG_PATTERN.pattern}")
_MATH_ESCAPE_SPACE = define_pattern(r"(?<=[\[{])&#32;")  # which `anki.escapes.escape_math` inserts
_ADDITION = define_pattern(f"{ADDITION_START}[^{ADDITION_END}]*{ADDITION_END}")
_VARIABLE_START = '<span class="variable">'
_VARIABLE = define_pattern(rf"{_VARIABLE_START}\\\((?:\\mathrm )?(\w)\\\)</span>")
_IMAGE_SOURCE = define_pattern(r"""(?i)<img\s[^<>]*?src=["']?([^"'<>]+)[^<>]*>""")
_WORD_SEPARATING_TAG = define_pattern(r"(?i)</?(?:br|p|div|li|tr|td|th|pre|h\d)\b[^<>]*>")


def escape_html(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def escape_url(url: str) -> str:
    """Return `url` for a double-quoted attribute. Unlike `html.escape`, this keeps an apostrophe."""
    return escape_html(url).replace('"', "&quot;")


def strip_tags(html: str) -> str:
    """Return `html` without tags, comments, styles and scripts, like Anki's `text` filter. Entities remain."""
    return _NON_TEXT.sub("", html)


def format_variable(letter: str) -> str:
    """Return the lone `letter` of prose as math. TeX sets Greek capitals upright."""
    tex = f"\\mathrm {letter}" if letter.isupper() and not letter.isascii() else letter
    return f"{_VARIABLE_START}\\({tex}\\)</span>"


def restore_variables(html: str) -> str:
    """Return `html` with the typed letter in place of each result of `format_variable`."""
    return _VARIABLE.sub(r"\1", html) if _VARIABLE_START in html else html


def get_visible_text(html: str) -> str:
    """Return the text that `html` displays, on one line, with the file name in place of each image.

    GUIDs derive from the result, so it must never change.
    """
    html = restore_variables(html.replace(DELIMITER_SEPARATOR, ""))
    if ADDITION_START in html:
        html = _ADDITION.sub("", html)
    if "&#32;" in html:
        html = _MATH_ESCAPE_SPACE.sub("", html)
    if "<" in html:
        html = _IMAGE_SOURCE.sub(r" \1 ", html)
        html = _WORD_SEPARATING_TAG.sub(" ", html)
        html = TAG_PATTERN.sub("", html)
    return " ".join(unescape(html).split())


def get_tag_name(tag: str) -> str:
    """Return the lowercase element name of `tag`, or "" if it is not a tag."""
    match = _TAG_NAME.match(tag)
    return match[1].lower() if match else ""


def is_end_tag(tag: str) -> bool:
    return tag.startswith("</")


def pair_allowed_tags(text: str, spans: Sequence[Span]) -> dict[Span, Span]:
    """Map each allowed tag among `spans` to its matching tag. A tag that needs no end tag maps to itself."""
    matching_tags = {}
    stack: list[tuple[str, Span]] = []  # the name and the start tag of each open element
    open_counts: Counter[str] = Counter()
    for name, span in _find_allowed_tags(text, spans):
        tag = span.get_content(text)
        if not is_end_tag(tag):
            if name not in VOID_TAGS:
                stack.append((name, span))
                open_counts[name] += 1
            elif name != "img" or SRC_ATTRIBUTE.search(tag):
                matching_tags[span] = span
            continue
        while open_counts[name]:
            open_name, start_tag = stack.pop()
            open_counts[open_name] -= 1
            if open_name == name:
                if start_tag.end < span.start or name in _TAGS_ALLOWED_EMPTY:  # an empty element would be invisible
                    matching_tags[start_tag] = span
                    matching_tags[span] = start_tag
                break
            if open_name in _TAGS_WITH_OPTIONAL_END and name in BLOCK_TAGS:
                matching_tags[start_tag] = start_tag
    return matching_tags


def _find_allowed_tags(text: str, spans: Sequence[Span]) -> Iterator[tuple[str, Span]]:
    """Yield the name and the span of each tag that is on the allowlist and holds no script."""
    for span in spans:
        if span.span_type == "tag":
            tag = span.get_content(text)
            name = get_tag_name(tag)
            if name in _ALLOWED_TAGS and not _EVENT_HANDLER_OR_SCRIPT_URL.search(tag):
                yield name, span
