"""Sanitizes a card's HTML so that it can share a page with other cards: all tags are closed, and no script runs."""

from collections.abc import Callable

import nh3

from ankigen.patterns import define_pattern

_STYLE_ELEMENT = define_pattern(r"(?is)<style\b[^<>]*>(.*?)(?:</style\s*>|\Z)")
_ALLOWED_TAGS = nh3.ALLOWED_TAGS | set(
    "audio big button font input label main picture section source tfoot video "
    "circle clipPath defs ellipse g line linearGradient marker mask path pattern polygon polyline radialGradient rect "
    "stop svg symbol text textPath tspan use "
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow ms mspace msqrt mstyle msub msubsup msup mtable "
    "mtd mtext mtr munder munderover rb".split()
)
_ALLOWED_ATTRIBUTES = set(
    "align alt bgcolor border cellpadding cellspacing checked class color colspan controls dir disabled face height "
    "hidden href id lang loop open placeholder poster reversed role rowspan size span src start style title type "
    "valign value width "
    "clip-path cx cy d display dominant-baseline dx dy markerHeight markerUnits markerWidth mask mathvariant offset "
    "opacity orient points preserveAspectRatio r refX refY rx ry transform viewBox x x1 x2 y y1 y2".split()
)
_ALLOWED_ATTRIBUTE_PREFIXES = {
    "aria-",
    "data-",
    "fill",
    "font-",
    "gradient",
    "marker-",
    "pattern",
    "stop-",
    "stroke",
    "text-",
}
_MEDIA_ATTRIBUTES = ("src", "poster", "data-sound")
_ANSWER_SEPARATOR = '<hr id="answer">'

Sanitizer = Callable[[str], str]


def extract_inline_css(html: str) -> str:
    """Return the CSS of the `<style>` elements in `html`, without duplicates."""
    return "\n".join(dict.fromkeys(_STYLE_ELEMENT.findall(html)))


def wrap_repeated_question(question: str, answer: str, sanitize: Sanitizer) -> str:
    """Return `answer` with its copy of `question` in a `page-repeat` element. Both must be sanitized.

    The page hides that element where it shows the question beside the answer.
    """
    prefix, separator, remainder = answer.partition(_ANSWER_SEPARATOR)
    if not separator or not _repeats_question(prefix.strip(), question, sanitize):
        return answer
    return f'<div class="page-repeat">{prefix}{separator}</div>{remainder}'


def _repeats_question(html: str, question: str, sanitize: Sanitizer) -> bool:
    """Return whether `html` is `question`, or a prefix of it that leaves no tag open."""
    return html == question.strip() or (question.lstrip().startswith(html) and sanitize(html) == html)


def create_sanitizer(resolve_url: Callable[[str], str | None], rewrite_css: Callable[[str], str]) -> Sanitizer:
    """Return a sanitizer that passes media attributes through `resolve_url`, and styles through `rewrite_css`."""

    def filter_attribute(_tag: str, name: str, value: str) -> str | None:
        if name in _MEDIA_ATTRIBUTES:
            return resolve_url(value)
        if name == "style" and "url(" in value:
            return rewrite_css(value)
        return value

    return nh3.Cleaner(
        tags=_ALLOWED_TAGS,
        attributes={"*": _ALLOWED_ATTRIBUTES},
        generic_attribute_prefixes=_ALLOWED_ATTRIBUTE_PREFIXES,
        attribute_filter=filter_attribute,
        url_schemes={"data", "http", "https", "mailto"},
    ).clean
