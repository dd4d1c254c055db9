"""What is typeset and what stays text: the cases in `fixtures/formulas/`, and the labelled lines in `../shared`."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import mathjax
import pytest
from support.formula_cases import mark_formulas, read_cases

from ankigen.formulas import find_formulas
from ankigen.formulas.lexer.symbols import SYMBOLS, TEX_COMMANDS
from ankigen.formulas.prefilter import find_trigger
from ankigen.formulas.rules.notation import RuleTable

TYPESET_CASES = list(zip(read_cases("typeset.txt")[::2], read_cases("typeset.txt")[1::2], strict=True))


@pytest.mark.parametrize(("source_text", "expected"), TYPESET_CASES)
def test_a_formula_is_typeset(source_text, expected):
    assert mark_formulas(source_text) == expected


@pytest.mark.parametrize("source_text", read_cases("not_typeset.txt") + read_cases("lookalikes.txt"))
def test_text_without_a_formula_is_not_typeset(source_text):
    assert find_formulas(source_text) == []


@pytest.mark.parametrize(("source_text", "expected"), TYPESET_CASES)
def test_other_lines_and_distant_words_change_nothing(source_text, expected):
    before, after = "some plain words and z^9 among other words\r\n", "\nand more plain words"
    assert mark_formulas(before + source_text + after) == mark_formulas(before) + expected + after


@pytest.mark.parametrize("boundary", ["\n", "\r\n", "\ue000", "\uf8ff", "\ufdd0", "\ufdef"])
def test_no_formula_crosses_a_line_break_or_a_mask(boundary):
    assert mark_formulas(f"y = t^2 +{boundary}u^2") == f"⟪y = t^2⟫ +{boundary}⟪u^2⟫"
    assert mark_formulas(f"{boundary}t_1{boundary}") == f"{boundary}⟪t_1⟫{boundary}"


def test_an_index_on_another_line_makes_a_digit_an_index():
    assert mark_formulas("z2 = 3w2") == "⟪z2 = 3w2⟫"
    assert mark_formulas("z1 = w1\nz2 = 3w2") == "⟪z_1 = w_1⟫\n⟪z_2 = 3w_2⟫"


def test_a_run_past_the_length_limit_stays_text():
    assert find_formulas("y = t" + " + t" * 300) == []


def test_code_and_math_may_span_lines():
    assert find_formulas("`a\nt^2` and $$\nt^2\n$$") == []


@pytest.mark.parametrize("opener", ["{{c1::", "{{C1::", "{{c1,2::"])
def test_a_cloze_opener_is_not_part_of_a_formula(opener):
    assert mark_formulas(opener + "y = u + 1}}") == opener + "⟪y = u + 1⟫}}"


@pytest.mark.parametrize("divider", ["~~~~~", "`````"])
def test_an_unclosed_fence_hides_no_formula(divider):
    assert mark_formulas(f"{divider}\nt^2") == f"{divider}\n⟪t^2⟫"


def test_a_code_span_cannot_cross_a_blank_line():
    assert mark_formulas("` t^2\n\n`") == "` ⟪t^2⟫\n\n`"


def test_every_symbol_that_makes_a_formula_is_a_trigger():
    decisive_types = ("greek", "big_operator", "prefix", "relation", "compare", "connective", "accent")
    assert [
        text for text, symbol in SYMBOLS.items() if symbol.token_type in decisive_types and not find_trigger(text)
    ] == []


def test_an_unknown_token_type_in_a_rule_is_rejected():
    with pytest.raises(ValueError, match="nmber"):
        RuleTable(join={"quantity": "nmber • unit"}).match_positions(("number", "unit"))


def test_prose_loads_neither_the_grammar_nor_jinja():
    program = (
        "import sys; from ankigen.formulas import find_formulas;"
        "find_formulas('Plain words (and an aside), 3 times.'); "
        "print([name for name in ('jinja2', 'ankigen.formulas.lexer.tokenizer') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(("name", "min_recall", "max_false_alarm_rate"), [("seed", 1, 0), ("dev", 0.95, 0.0025)])
def test_score_on_labelled_lines(shared, name, min_recall, max_false_alarm_rate):
    score = runpy.run_path(str(shared / "formulas" / "score.py"))["score"]
    correct_count, formula_count, false_alarm_count, line_count = score(
        shared / "formulas" / f"{name}.jsonl", find_formulas
    )
    assert correct_count / formula_count >= min_recall
    assert false_alarm_count / line_count <= max_false_alarm_rate


def find_mathjax_errors(browser, texts):
    page = browser.new_page()
    page.add_script_tag(path=Path(mathjax.__path__[0]) / "static/mathjax/es5/tex-svg-full.js")
    errors = page.evaluate(
        """async texts => {
            await MathJax.startup.promise;
            // An unknown command is no error to MathJax: it shows in red.
            return texts.filter(tex => /merror|mathcolor="red"/.test(MathJax.tex2mml(tex)));
        }""",
        [r"x^2^3", r"\nosuch", *texts],
    )
    page.close()
    assert errors[:2] == ["x^2^3", r"\nosuch"]
    return errors[2:]


def test_mathjax_accepts_every_case_and_symbol(browser):
    texts = [case for case, _ in TYPESET_CASES] + [f"x^2 {symbol} y" for symbol in [*SYMBOLS, *TEX_COMMANDS]]
    assert find_mathjax_errors(browser, [formula.tex for text in texts for formula in find_formulas(text)]) == []


def test_mathjax_accepts_the_lecture(browser, shared):
    records = (shared / "formulas" / "seed.jsonl").read_text(encoding="utf-8").splitlines()
    tex_formulas = [formula.tex for record in records for formula in find_formulas(json.loads(record)["text"])]
    assert len(tex_formulas) > 60
    assert find_mathjax_errors(browser, tex_formulas) == []
