"""What holds for every input: no symbol is added or lost, the TeX is valid, and the work is linear."""

import html
import re
import sys
import unicodedata
from collections import Counter
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from math_core import LatexToMathML

from ankigen.formulas import find_formulas
from ankigen.formulas.lexer.symbols import SYMBOLS, TEX_COMMANDS
from ankigen.formulas.segmenter.segments import find_segments

# Pieces that show as they are in the source. Names such as `pi` and `sqrt`, which show as a sign, are among ANY_PIECES.
PLAIN_PIECES = [
    *"abefnyEPT0123αβΦ∂∑∫∞=<>+-/^^__()()[]{}|,.'!%²ₙ≤∈→    ",
    *("dt", " mol", "cos", " rate", " of ", "10", "H2O", "Na+", "^T", "^-1", " = ", " + ", "f(y)", "(a+b)"),
    *("_n+1", "y2", "wi", ":", "²³⁵U", "⁻", "^2+", "₁/₂", "P(a b c)", "  "),
]
ANY_PIECES = [
    *PLAIN_PIECES * 4,
    *SYMBOLS,
    *TEX_COMMANDS,
    *'x*$#&`~\\"\n\t°𝛼𝐱𝔼𝚶𝜕ŷé€ɛʃ⁺⁻ₙ\ue000',
    *(
        r"\frac{a}{b}",
        r"\text{a b}",
        "lim ",
        "µm",
        " kg",
        "1e-3",
        "^2^",
        "~2~",
        "_max",
        "Vmax",
        "P(a b c)",
        "³√",
        "Σ{",
        "H°f",
        "°C",
        "= <1, 2>",
        "Q* = ",
        "{{c1::",
        "::h}}",
        "3e8",
        "sinxdx",
        " and sinx and ",
        "ṁ",
        "满",
        " ^ ",
        "*x*",
        " _y_ ",
        r" \* ",
        r"\left(",
        r"\right)",
        r"\sqrt[",
        "| y | < ",
        "#(",
        " == ",
        "1–2",
        "P(a & b)",
        "∈Rn",
        " **v** ",
        "an = an-1",
        r"P(a\|b)",
        "|0>",
        "{y | y is odd}",
        "^k/2^",
        "Ck\u200b",
        " × 10-4",
        r" \, ",
        "y˙",
        "⌈y⌉",
        "λ1",
        "_mxn",
        r"\{",
        r"\}",
        r"\|",
        r"\*",
        "^y1",
        "xbar",
        "_hat",
        "5C2",
        "H0",
        "†",
        "•",
        "≤p ",
        " *y",
        "Rload",
    ),
]
BRACKETS = "()[]{}"
RENDERED_TO_SOURCE = str.maketrans({"−": "-", "∣": "|", "′": "'", "∑": "Σ", "‖": "||", "…": "...", "≤": "<=", "≥": ">=",
                          "→": "->", "⇒": "=>", "⟶": "-->", "≠": "!=", "±": "+-", "⟹": "==>", "⇔": "<=>",
                          "↔": "<->", "⋯": "...", "≪": "<<", "≫": ">>", "⟸": "<==", "⟨": "<", "⟩": ">",
                          "⟵": "<--", "⟺": "<==>", "∧": "^"})  # fmt: skip


def generate_texts(pieces):
    return st.lists(st.sampled_from(pieces), min_size=2, max_size=14).map("".join)


def convert_to_mathml(tex):
    return LatexToMathML().convert_with_local_state(tex, displaystyle=False)


def count_symbols(text):
    """Count the characters of `text`, except those that only position or group others."""
    normalized_text = unicodedata.normalize("NFKC", text).translate(RENDERED_TO_SOURCE)
    return Counter(
        character
        for character in normalized_text
        if character not in BRACKETS + "^ˆ_/·⋅\u2061\ufe00" and not character.isspace()
    )


@settings(max_examples=1500)
@given(generate_texts(PLAIN_PIECES))
def test_no_symbol_is_added_or_lost(text):
    for formula in find_formulas(text):
        source_text = text[formula.start : formula.end].replace("=/=", "≠").replace("/∈", "∉")
        markup = convert_to_mathml(formula.tex)
        visible_text = html.unescape(re.sub("<[^>]*>", "", markup))
        assert count_symbols(visible_text) == count_symbols(
            re.sub(r"(?<!\.)\.\.(?!\.)", "…", source_text).replace(" . ", "·")
        )
        assert visible_text.count("/") + markup.count("<mfrac") == source_text.count("/") - source_text.count("+/-")
        dropped_bracket_count = sum(source_text.count(bracket) - visible_text.count(bracket) for bracket in BRACKETS)
        assert (
            0
            <= dropped_bracket_count
            <= 4 * markup.count("<mfrac") + 2 * (source_text.count("^") + source_text.count("_"))
        )


@settings(max_examples=1500)
@given(generate_texts(ANY_PIECES) | st.text(max_size=20))
def test_spans_are_in_order_and_the_tex_is_valid(text):
    previous_end = 0
    for formula in find_formulas(text):
        start, end, tex = formula.start, formula.end, formula.tex
        assert previous_end <= start < end <= len(text)
        assert text[start:end] == text[start:end].strip()
        assert not set(text[start:end]) & set("\n$`€ɛʃ\ue000")
        assert tex == tex.strip()
        assert not re.search(r"[\n$]|(?<!\\)[%#]", tex)
        assert convert_to_mathml(tex).startswith("<math")
        previous_end = end


@cache  # a second count would miss what the first left in caches
def count_calls(text):
    count = 0
    find_segments.cache_clear()  # so that both lengths do all of their work

    def profile(*_):
        nonlocal count
        count += 1

    sys.setprofile(profile)
    try:
        find_formulas(text)
    finally:
        sys.setprofile(None)
    return count


@settings(max_examples=40)
@given(st.lists(st.sampled_from(ANY_PIECES), min_size=1, max_size=4).map("".join))
def test_work_is_linear_in_the_length_of_a_line(unit):
    find_formulas(f"y = {unit * 3}1")  # compiles the macros
    assert count_calls(f"y = {unit * 1000}1") <= 6 * max(count_calls(f"y = {unit * 250}1"), 1000)


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("(", ")"), ("y^", ""), ("y^(", ")"), ("√", ""), ("f(", ")"), ("", "!"), ("", "_1"), ("e^-", ""), ("|", "|"),
     ("1/(", ")"), (r"\hat{", "}"), ("lim y→", ""), ("e^ye^", ""), ("y^√", "")],
)  # fmt: skip
def test_deep_nesting_never_exhausts_the_stack(opening, closing):
    text = f"z = {opening * 3000}y{closing * 3000} and t^2"
    assert find_formulas(text)[-1].tex == "t^2"
