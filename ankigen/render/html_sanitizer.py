"""Filters the attributes of allowed HTML tags, and replaces media references with placeholders."""

import re
from html import unescape

from ankigen.anki.media import AUDIO_SUFFIXES, REMOTE_URL, VIDEO_SUFFIXES
from ankigen.patterns import define_pattern
from ankigen.render.context import RenderContext, RenderWarning
from ankigen.syntax.html import ATTRIBUTE_TEXT, SRC_ATTRIBUTE, escape_url, get_tag_name, is_end_tag
from ankigen.system.files import get_suffix

_ALLOWED_ATTRIBUTES = set(
    "align alt class color colspan dir face height href lang open rowspan size start style title width".split()
)
_ALLOWED_STYLE_PROPERTIES = set(
    "background background-color border border-bottom border-collapse border-radius border-top color direction "
    "display float font-family font-size font-style font-variant font-weight height letter-spacing line-height margin "
    "margin-left margin-right max-height max-width padding text-align text-decoration text-transform vertical-align "
    "white-space width".split()
)
_ALLOWED_URL_SCHEMES = {"http", "https", "mailto"}
_PLAYABLE_SUFFIXES = AUDIO_SUFFIXES | VIDEO_SUFFIXES
_MAX_DISPLAYED_URL_LENGTH = 100

_CSS_RESOURCE_OR_ESCAPE = define_pattern(r"(?i)url|image|\\")
_ABSOLUTE_URL = define_pattern(r"\w{2,}:|//")  # one letter before the colon is a Windows drive
_MEDIA_REFERENCE = define_pattern(
    rf"""
      <!--.*?-->                                    # a reference in a comment is ignored
    | \[sound: (?P<sound>[^\[\]]+) (?=\])
    | (?P<tag_prefix> <(?:img|audio|video|source|object)\b {ATTRIBUTE_TEXT} \s(?:src|data)\s*=\s* )
      (?: "(?P<double_quoted>[^"]*)" | '(?P<single_quoted>[^']*)' | (?P<unquoted>[^\s"'>]+) )
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def sanitize_tag(tag: str, context: RenderContext) -> str:
    """Return the allowed `tag` with only its presentational attributes."""
    name = get_tag_name(tag)
    if is_end_tag(tag):
        return f"</{name}>"
    attributes = _sanitize_attributes(tag[len(f"<{name}") : -1].rstrip(" /"))
    if name == "img" and (source := SRC_ATTRIBUTE.search(tag)):
        return render_media(unescape("".join(source.groups(""))), attributes, context)
    return f"<{name}{attributes}>"


def render_media(target: str, attributes: str, context: RenderContext) -> str:
    """Return an image tag, a sound marker or a link for `target`. Anki finds an image only if `src` comes first."""
    is_playable = get_suffix(target) in _PLAYABLE_SUFFIXES
    is_embedded = target.startswith("data:image/")
    if is_embedded or REMOTE_URL.match(target):
        if not is_embedded:
            _add_remote_media_warning(target, context)
        url = escape_url(target)
        return f'<a href="{url}">{url}</a>' if is_playable else f'<img src="{url}"{attributes}>'
    placeholder = context.add_media_reference(target)
    return f"[sound:{placeholder}]" if is_playable else f'<img src="{placeholder}"{attributes}>'


def replace_media_with_placeholders(html: str, context: RenderContext) -> str:
    """Return the raw `html` with a placeholder for each local media file, which is recorded in `context`."""

    def replace_reference(match: re.Match[str]) -> str:
        target = unescape(match["sound"] or match["double_quoted"] or match["single_quoted"] or match["unquoted"] or "")
        if REMOTE_URL.match(target):
            _add_remote_media_warning(target, context)
        if not target or _ABSOLUTE_URL.match(target):
            return match[0]
        placeholder = context.add_media_reference(target)
        if match["sound"]:
            return html[match.start() : match.start("sound")] + placeholder
        return f'{match["tag_prefix"]}"{placeholder}"'

    return _MEDIA_REFERENCE.sub(replace_reference, html)


def _sanitize_attributes(attributes: str) -> str:
    if not attributes:
        return ""
    import nh3

    # The parser drops a tag such as <td> outside its parent element, so the attributes are put on a <span>.
    element = nh3.clean(
        f"<span{attributes}>",
        tags={"span"},
        attributes={"span": _ALLOWED_ATTRIBUTES},
        attribute_filter=_filter_attribute,
        filter_style_properties=_ALLOWED_STYLE_PROPERTIES,
        url_schemes=_ALLOWED_URL_SCHEMES,
        link_rel=None,
    )
    return element.removeprefix("<span").removesuffix("></span>").replace("<", "&lt;").replace(">", "&gt;")


def _filter_attribute(tag_name: str, attribute_name: str, value: str) -> str | None:
    """Return `value`, or None to drop a style that could load a resource."""
    return None if attribute_name == "style" and _CSS_RESOURCE_OR_ESCAPE.search(value) else value


def _add_remote_media_warning(target: str, context: RenderContext) -> None:
    message = (
        f"{target[:_MAX_DISPLAYED_URL_LENGTH]} stays a link, so it will not work offline; "
        "save the file in the project to include it in the package"
    )
    context.warnings.append(RenderWarning(source_text=target, code="remote-media", message=message))
