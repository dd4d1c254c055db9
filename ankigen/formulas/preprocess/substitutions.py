"""Replaces notation that spans several chunks by characters that the lexer can type without that context."""

from ankigen.formulas.lexer.symbols import SUPERSCRIPTS, TEX_COMMANDS, THIN_SPACE
from ankigen.formulas.preprocess.asterisks import disambiguate_asterisks
from ankigen.patterns import define_pattern
from ankigen.syntax.placeholders import MASK_CHARACTER

# The words of an event do not end a window, and its `&` is not code.
_PHRASE_TRANSLATION = str.maketrans(" &", "\xa0＆")
_EVENT = define_pattern(r"P\((?<!\wP\()[^()\n]{1,100}+\)")
# Nor do those of `\text{…}` or of a set's condition, if they are few enough for one line of a card.
_WORDS_IN_BRACES = define_pattern(r"\{(?:(?<=\\text\{)| ?[A-Za-z(][^{}|:\n]{0,12}+(?:\||(?<= ):))[^{}\n]{1,50}+\}")
# Among TeX commands, `\,` is a space and `\|` a double bar.
_TEX_COMMAND = define_pattern(r"\\[A-Za-z]{2,20}+")
_TEX_SPACE = define_pattern(r"(?<!\\)\\[,;:]")
# A backslash escapes nothing in `A \ B`, or at the end of a line.
_SET_MINUS = define_pattern(r"(?<=[A-Zℕℤℚℝ)] )\\(?= (?:[A-Z]\b|[({]))")
_HARD_BREAK = define_pattern(r"(?<!\\)\\(?![^\r\n])")
# Copying flattens the exponent of `2.5 × 10-4`, whose decimals distinguish it from the range in `3 x 10-12`.
_FLAT_EXPONENT = define_pattern(r"([0-9]\.[0-9]{1,12} ?[×x] ?10)([-−][1-9][0-9]?)(?![\w^/]|[.*][0-9(]| ?=)")
_TO_SUPERSCRIPT = str.maketrans({plain: superscript for superscript, plain in SUPERSCRIPTS.items()} | {"−": "⁻"})
# Copying typeset math also flattens a subscript, and leaves a zero-width space after it.
_COPIED_INDEX = define_pattern(
    r"(?<![^\W\d])(?:(?<!\u200b)|(?=.[0-9]))(?!A[nst]|I[fnst]|[BHW]e|[DGNST]o|O[fnr]|[BM]y)([A-Za-ce-zα-ω])"
    r"([ijk0-9]|(?<=[A-Z])[A-Za-z]|(?<=[fu-z])[nt])\u200b"
)
# Two spaces separate what would otherwise multiply: `x = 1  y = 2`.
_COLUMN_GAP = define_pattern(r" (?<=[\w)\]∆∞] )(?<!\\in )(?= ++(?!mod )(?:[\w(]|→ \S))")
_VECTOR = define_pattern(r"<(?:(?<== <)|(?<==<))(-?\w[^<>=,\n]{0,20}+(?:,[^<>=,\n]{1,20}+){1,9})>")  # v = <1, 2>
# <u, v>, but not Map<k, v>
_INNER_PRODUCT = define_pattern(r"<(?<![\w<]<)((?:[A-Z]?[a-z](?:_?\w)?|[GM]), ?[A-Z]?[a-z](?:_?\w)?)>")
# Bars with spaces inside are a table's, unless a relation or a script follows and no bar ends the line.
_SPACED_BARS = define_pattern(
    r"(?<![|\w)])(\|\|?)(?! ?\|)( [^|\n]{1,40}+|[^|\n]{1,40}+(?<= ))\1"
    r"(?=[_^²]| +[=<>≤≥]=? )(?![^\n]{0,200}\| *+(?![^\r\n]))"  # | x | < 3
)
# Words that only say where a script goes: `Σ(k=1 to n)` and `log(base 2)`.
_BOUNDS = define_pattern(r"([Σ∑Π∏∫]|\b[Ss]um)( ?)[(\[]([^\s()]{1,12}(?: = \w{1,6})?) to ([^\s()\[\]]{1,12})[)\]]")
_LOG_BASE = define_pattern(r"\blog\(base( ?\w{1,3})\)")
# Among logic symbols, a caret between spaces is an "and".
_LOGIC = define_pattern(r"[¬∨≡∈]|[a-zA-Z)] (?:v|<=>|<->|->|→) [~(A-Za-z]")
_AND = define_pattern(r"(?<=[A-Za-z)] )\^(?= [¬~(A-Za-z])")
# In an equation, the sign of `P+ 2` or `R^2+ (X)` is not a charge.
_OPERATOR_AFTER_ELEMENT = define_pattern(
    r"[-+](?:(?<=[BCINOPS].)|(?<=[^A-Za-z][A-Za-z]\^2.))(?= (?:[0-9(]|[B-HJ-Z]\b|[A-Za-z]{1,2}\b(?! [a-z])))"
)


def normalize_notation(text: str) -> str:
    """Return `text` with ambiguous notation replaced. The result has the same length, so offsets hold for both."""
    text = _protect_phrases(text)
    text = _replace_tex_spacing(text)
    text = _restore_flattened_scripts(text)
    text = _replace_spaced_symbols(text)
    text = _replace_worded_scripts(text)
    text = _replace_ascii_brackets(text)
    text = _replace_charge_lookalikes(text)
    return disambiguate_asterisks(text) if "*" in text else text


def _protect_phrases(text: str) -> str:
    if "P(" in text:
        text = _EVENT.sub(lambda match: match[0].translate(_PHRASE_TRANSLATION), text)
    if "{" in text:
        text = _WORDS_IN_BRACES.sub(lambda match: match[0].translate(_PHRASE_TRANSLATION), text)
    return text


def _replace_tex_spacing(text: str) -> str:
    if "\\" in text and not TEX_COMMANDS.keys().isdisjoint(_TEX_COMMAND.findall(text)):
        text = _TEX_SPACE.sub(" " + THIN_SPACE, text).replace(r"\|", "||")
    return text


def _restore_flattened_scripts(text: str) -> str:
    if "\u200b" in text and "=" in text:
        text = _COPIED_INDEX.sub(r"\1_\2", text)
    if "10-" in text or "10−" in text:
        text = _FLAT_EXPONENT.sub(lambda match: match[1] + match[2].translate(_TO_SUPERSCRIPT), text)
    return text


def _replace_spaced_symbols(text: str) -> str:
    text = text.replace(". . .", ".....").replace("· · ·", ".....")
    if "  " in text:
        text = _COLUMN_GAP.sub(MASK_CHARACTER, text)
    if "\\" in text:
        text = _SET_MINUS.sub("∖", _HARD_BREAK.sub(MASK_CHARACTER, text))
    if " ^ " in text and _LOGIC.search(text) and "mod" not in text:
        text = _AND.sub("∧", text)
    return text


def _replace_worded_scripts(text: str) -> str:
    if " to " in text:
        text = _BOUNDS.sub(r"\1_{\2\3}^{\4}", text)
    if "(base" in text:
        text = _LOG_BASE.sub(r"log_{   \1}", text)
    return text


def _replace_ascii_brackets(text: str) -> str:
    if " |" in text:
        text = _SPACED_BARS.sub(lambda match: "⎸" * len(match[1]) + match[2] + "⎹" * len(match[1]), text)
    if "<" in text:
        text = _INNER_PRODUCT.sub(r"⟨\1⟩", _VECTOR.sub(r"⟨\1⟩", text))
    return text


def _replace_charge_lookalikes(text: str) -> str:
    if "=" in text and ("+ " in text or "- " in text):
        text = _OPERATOR_AFTER_ELEMENT.sub(lambda match: "＋" if match[0] == "+" else "－", text)
    return text
