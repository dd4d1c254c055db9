"""Classifies asterisks that touch text on one side only. They are Markdown emphasis unless they are unpaired."""

from ankigen.patterns import define_pattern

_OPENS_EMPHASIS = define_pattern(r"\*(?<![\w)\]*\\]\*)(?:[^\s*]|\*\*\S)")
_UP_TO_LAST_CLOSER = define_pattern(r"(?s).*\S\*")

# With no emphasis to end, an asterisk after a letter is a superscript.
_SUPERSCRIPT_ASTERISK = define_pattern(r"""(?x) \* (?<=(?<![^\W_])[^\W\d_]\*) (?!\*) (?:
      (?= [=/)] | [ ]= | [ ][-+<>≤≥≈/][ ] | [ ][×·∪∩∈⊆|] | [ ]?[<>]=[ ] )          # Q* = 5
    | (?= \([a-z](?:,[ ]?[a-z])?\) )                                               # V*(s)
    | (?<= [=<>≤≥∈][ ].\* ) (?! [\w(\[-] | [ ][0-9(] )                             # y = Y*
    | (?<= [-+×][ ].\* ) (?= [,.;:] | $ )                                          # y - y*
    | (?<= [-+=(,_|].\* ) (?= [,.;:|] | $ | [ ][a-z]{2} )                          # (a*,b*)
    | (?<= (?<!\S)[fhpqu-zα-ω]\* ) (?= [,.;]?[ ][a-z]{2} | [,.;]?$ )               # the best x* is
    | (?<= [ΣΓₙₚ]\* ) (?! [\w(] )                                                  # Σ*
    | (?<= ±[ ][tz]\* )                                                            # x̄ ± t* s
)""")
# Others multiply: `2* 3`, and with no asterisk to end its emphasis, `r^2 *h`.
_TIMES_BEFORE_SPACE = define_pattern(
    r"\*(?:(?<=[0-9)]\*)(?= (?:[0-9(]|[^\W\d_][(!)]))|(?<=\b[a-z]\*)(?= \([a-z0-9] ?[-+]))"
)
_TIMES_AFTER_SPACE = define_pattern(
    r"\*(?:(?<=[0-9)²] \*)|(?<=[/^_]\w \*)|(?<=/d\w \*))(?=[\w(])(?!(?!sin|cos|tan|log|sqrt)[^\W\d_]{3})"
)


def disambiguate_asterisks(text: str) -> str:
    """Return `text` with each unpaired asterisk replaced by a multiplication dot or a superscript asterisk."""
    if " *" in text:
        emphasis_end = closer.end() if (closer := _UP_TO_LAST_CLOSER.match(text)) else 0
        text = text[:emphasis_end] + _TIMES_AFTER_SPACE.sub("⋅", text[emphasis_end:])
    if _OPENS_EMPHASIS.search(text):
        return text
    return _TIMES_BEFORE_SPACE.sub("⋅", _SUPERSCRIPT_ASTERISK.sub("∗", text))
