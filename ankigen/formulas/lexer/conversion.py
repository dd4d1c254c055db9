"""Converts a lexeme to a token type and TeX."""

import re
import unicodedata

from ankigen.formulas.lexer import words
from ankigen.formulas.lexer.symbols import (
    ACCENTED,
    GREEK,
    SUBSCRIPTS,
    SUPERSCRIPTS,
    SYMBOLS,
    TEX_COMMANDS,
    Symbol,
    convert_styled_letter,
)
from ankigen.formulas.lexer.token_types import parse_token_type

_SPACING_ACCENTS = {"^": r"\hat", "ˆ": r"\hat", "ˉ": r"\bar", "˙": r"\dot", "¨": r"\ddot"}
_LOOKALIKES = {"/\\": "∧", "\\/": "∨", "+-": "±", "..": "…", "∘": "°", '"': "″", "ο": "o", "ƛ": "λ", "•": "·"}
_LOOKALIKES |= dict.fromkeys(("\u0338=", "=\u0338"), "≠")
_SUPERSCRIPT_SYMBOLS = {"⊤": r"\top", "†": r"\dagger"}
_SCRIPTS_TO_ASCII = str.maketrans(SUPERSCRIPTS | SUBSCRIPTS)


def convert_lexeme(lexeme_type: str, text: str) -> Symbol:
    """Return the token type and the TeX of `text`, which `lexemes` matched as `lexeme_type`."""
    if lexeme_type in ("symbol", "latin_letters", "greek_letters") and text in SYMBOLS:
        return SYMBOLS[text]
    match lexeme_type:
        case "latin_letters" if text in ACCENTED:
            return Symbol("greek", ACCENTED[text])
        case "latin_letters":
            return Symbol(words.classify_letters(text) if text.isascii() else "foreign", text)
        case "greek_letters":
            return Symbol("foreign", text)
        case "delimited_script":
            return Symbol("superscript" if text[0] == "^" else "subscript", text[1:-1].replace("*", r"\ast"))
        case "factors":
            return Symbol("product", text)
        case "dimensions":
            return Symbol("number", text.replace("x", r" \times "))
        case "range":
            return Symbol("range", text.replace("–", r"\text{–}"))
        case "italic_function":
            return SYMBOLS[unicodedata.normalize("NFKC", text)]
        case "superscript_symbol":
            return Symbol("superscript", _SUPERSCRIPT_SYMBOLS.get(text, r"\ast"))
        case "named_accent":
            return Symbol("greek", rf"\{text[-3:]}{{{text[0]}}}")
        case "distribution":
            return Symbol("function", rf"\operatorname{{{text}}}")
        case "combination":
            total, name, selected = re.split("([CP])", text)
            return Symbol("letter", f"{{{{}}_{{{total}}}{name}_{{{selected}}}}}")
        case "relation":
            return Symbol("relation", r"\parallel" if text == "∥" else r"\le_p")
        case "ambiguous_function":
            return Symbol("function", "\\" + text)
        case "radical":
            return Symbol("root", {"∛": "3", "∜": "4", **SUPERSCRIPTS}[text[0]])
        case "inline_subscript":
            return Symbol("subscript", text if len(text) == 1 else rf"\text{{{text}}}")
        case "number_base":
            return Symbol("subscript", text[1:])
        case "spacing_accent":
            return Symbol("accent", _SPACING_ACCENTS[text])
        case "ket":
            return Symbol("tex_command", rf"{{|{GREEK.get(text[1:-1], text[1:-1])}\rangle}}")
        case "numbered_greek":
            return Symbol("tex_command", GREEK[text])
        case "rounded_letter":
            return Symbol("tex_command", f"{SYMBOLS[text[0]].tex} {text[1]} {SYMBOLS[text[2]].tex}")
        case "lookalike":
            return SYMBOLS.get(_LOOKALIKES[text], Symbol("function_letter", _LOOKALIKES[text]))
        case "entails":  # or, like a shift, an operator of code
            return Symbol("shift", r"\models")
        case "cardinality":
            return Symbol("letter", r"\#")
        case "percent_change":
            return Symbol("prefix", r"\%")
        case "unit":
            return Symbol("unit", r"\mu " + text[1:])
        case "temperature":
            return Symbol("unit", r"{}^{\circ}" + text[1])
        case "tex_command":
            return TEX_COMMANDS.get(text.removesuffix(r"\limits"), Symbol("opaque", text))
        case "ion" | "inverse":
            return Symbol("superscript", text.removeprefix("^").replace("−", "-"))
        case "superscript" | "subscript" | "charge":
            return Symbol(parse_token_type(lexeme_type), text.translate(_SCRIPTS_TO_ASCII))
        case "symbol" if "𝐀" <= text <= "𝟋" and (tex := convert_styled_letter(text)):
            return Symbol("greek", tex)
        case "symbol" if _is_unknown_symbol(text):  # a formula truncated there would change its meaning
            return Symbol("opaque", text)
        case "symbol":
            return Symbol("foreign" if text.isalpha() else "boundary", text)
    return Symbol(parse_token_type(lexeme_type), text)


def _is_unknown_symbol(character: str) -> bool:
    """Return whether `character` is an operator, key, currency or phonetic symbol that `SYMBOLS` lacks."""
    is_phonetic = "ɐ" <= character <= "ʸ" or "ᴬ" <= character <= "ᶿ"
    return character in "&#@\\⌃⌘⌥⇧" or is_phonetic or unicodedata.category(character) in ("Sm", "Sc")
