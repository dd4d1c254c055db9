"""Sets a lone letter of prose as math if a formula of the same note uses it as a variable."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cache

from ankigen.anki.escapes import CLOSED_MATH
from ankigen.patterns import define_pattern
from ankigen.syntax.html import format_variable
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START

_LETTER = "[A-Za-zΑ-Ωα-ωϑϕϵ]"
_PUNCTUATION = r"[.,;:?!)]*+"
# A letter with a word boundary on each side. `a` and `I` are always words.
_LONE_LETTER = rf"""
    (?<![^\s>({CLOZE_START}]) (?![aI]) (?P<letter> {_LETTER} )
    (?= {_PUNCTUATION} (?: [\s{CLOZE_END}] | \Z | <(?!su[bp]) | ::|\}}\}} )
      | ['’]s\b | -(?:ax[ie]s|th|dimensional|value|coordinate|component|direction|intercept) )
"""
# A superset of the above that starts with the preceding character, which makes the search several times faster.
_LONE_LETTER_PREFILTER = define_pattern(rf"[\s>({CLOZE_START}](?![aI]){_LETTER}(?![\w\\^{{])")
_SKIPPED_OR_LONE_LETTER = define_pattern(
    rf"""
      {CLOSED_MATH.pattern}
    | <(?P<element>pre|code|kbd|samp|tt|a|sub|sup|ruby|em|i|var)\b .*? (?:</(?P=element)>|\Z)
    | <span[ ]class="(?:plain|variable)"> .*? (?:</span>|\Z)
    | (?<=>)(?:&nbsp;){{2}} [^<\\]*                      # an indented line of unfenced code
    | <[^<>]*>
    | {_LONE_LETTER}
    """,
    re.VERBOSE | re.DOTALL,
)
# A command with an argument that is a name or is set in another font, any other command, or a letter.
_TEX_TOKEN = define_pattern(
    rf"""
      \\(?:text\w*|math(?!op|rel|bin|it)[a-z]+|operatorname\*?|boldsymbol|begin|end|ce|pu|mbox|color)(?![a-z])
      \s* (?: \{{[^{{}}]*+ | \\?\w+ )
    | \\(?P<command>[A-Za-z]+)
    | (?P<letters> {_LETTER}+ )
    """,
    re.VERBOSE,
)
_MAX_PRODUCT_LENGTH = 3  # a longer run of letters is a word

# Letters that are words of other languages, such as Spanish `y`, Italian `e`, Polish `w` and Greek `η`.
_FOREIGN_WORDS = frozenset("eikosuvwyzηοEKOSUVWYZΗΟ")
# Evidence that a field is in none of those languages: an English function word, or Chinese, Japanese or Korean.
_ENGLISH_WORD = define_pattern(
    r"(?i)\b(?:the|and|with|what|which|when|where|why|how|that|this|from|given|does|each|between|is|of)\b"
)
_CJK_CHARACTER = define_pattern(r"[\u3040-\u9fff\uac00-\ud7af]")
_CONTEXT_LENGTH = 20  # characters on each side of a letter
# What makes the next letter a unit or a name: `5 m`, `vitamin C`, `Part B`.
_UNIT_OR_NAME_PREFIX = define_pattern(
    r"(?:\d|\b(?i:vitamin|hepatitis|type|group|plan|part|option|appendix|figure|table|section|letter))(?: |&nbsp;)\Z"
)
_LINE_START = define_pattern(r"(?:\A|<(?:br|p|li|td)>|[:;,?] )\Z")
_ABBREVIATION_SUFFIX = define_pattern(r"\. (?:[a-z\d]|[A-Z]\.)")  # `p. 5`, `E. coli`, `z. B.`
_ARTICLE_SUFFIX = define_pattern(r" (?!(?:and|or|is|are|has)\b)")
_LOWERCASE_WORD_PREFIX = define_pattern(r"\b[a-z]+ \Z")
_CLAUSE_END = define_pattern(r"[.?!)]|\Z")


def has_lone_letter(html: str) -> bool:
    """Return whether `html` may have a letter for `typeset_variables`."""
    return bool(
        _LONE_LETTER_PREFILTER.search(f" {html}") and _LONE_LETTER_PREFILTER.search(CLOSED_MATH.sub("_", f" {html}"))
    )


def find_variables(formulas: Iterable[str]) -> set[str]:
    """Return the Latin and Greek letters that the TeX `formulas` set in the default math font."""
    variables: set[str] = set()
    for command, letters in _TEX_TOKEN.findall(" ".join(formulas)):
        if command:
            variables.update(_get_greek_letters().get(command.removeprefix("var"), ""))
        elif len(letters) <= _MAX_PRODUCT_LENGTH:
            variables.update(letters)
    return variables


def typeset_variables(html: str, variables: Collection[str]) -> str:
    """Return the field `html` with each lone letter among `variables` as math."""
    may_have_foreign_words = not _ENGLISH_WORD.search(html) and (html.isascii() or not _CJK_CHARACTER.search(html))

    def replace_letter(match: re.Match[str]) -> str:
        letter = match["letter"]
        if not letter or letter not in variables:
            return match[0]
        prefix = html[max(match.start() - _CONTEXT_LENGTH, 0) : match.start()]
        suffix = html[match.end() : match.end() + _CONTEXT_LENGTH]
        if _is_label_or_name(prefix, suffix) or _is_word(letter, prefix, suffix, may_have_foreign_words):
            return letter
        return format_variable(letter)

    return _SKIPPED_OR_LONE_LETTER.sub(replace_letter, html)


def _is_label_or_name(prefix: str, suffix: str) -> bool:
    """Return whether the letter between `prefix` and `suffix` is a list label, a unit, an abbreviation or a name."""
    if _UNIT_OR_NAME_PREFIX.search(prefix) or _ABBREVIATION_SUFFIX.match(suffix):
        return True
    if prefix.endswith("("):
        return suffix.startswith(")") and _LINE_START.search(prefix[:-1]) is not None
    if prefix.endswith(">") and not _LINE_START.search(prefix) and re.search(r"\w(?:<[^<>]*>)+\Z", prefix):
        return True  # the last letter of a word, after inline markup
    return suffix.startswith((") ", ". ")) and _LINE_START.search(prefix) is not None


def _is_word(letter: str, prefix: str, suffix: str, may_have_foreign_words: bool) -> bool:
    if letter == "A":
        return bool(_ARTICLE_SUFFIX.match(suffix)) and not _LOWERCASE_WORD_PREFIX.search(prefix)
    # A conjunction or a preposition does not end a sentence.
    return letter in _FOREIGN_WORDS and may_have_foreign_words and not _CLAUSE_END.match(suffix)


@cache
def _get_greek_letters() -> dict[str, str]:
    """Return the characters of each Greek letter, by the name of its TeX command."""
    letters = {"theta": "ϑ", "phi": "ϕ", "epsilon": "ϵ"}
    for character in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ":
        name = unicodedata.name(character).split()[-1].replace("LAMDA", "LAMBDA")
        command = name.capitalize() if character.isupper() else name.lower()
        letters[command] = letters.get(command, "") + character
    return letters
