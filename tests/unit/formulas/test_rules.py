"""Every rule has a unique name and an example that fails without it, and can be seen to fire."""

import subprocess
import sys

import pytest
from support.formula_cases import mark_formulas, read_cases

from ankigen.formulas.explain import RULE_NAMES, trace_formulas

RULE_CASES = [line.split("\t") for line in read_cases("rules.txt")]


def run_explain_command(*arguments):
    command = [sys.executable, "-X", "utf8", "-m", "ankigen.formulas", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_every_rule_has_a_unique_name_and_one_example():
    assert len(set(RULE_NAMES)) == len(RULE_NAMES)
    assert sorted(case[0] for case in RULE_CASES) == sorted(RULE_NAMES)


@pytest.mark.parametrize("case", RULE_CASES, ids=lambda case: case[0])
def test_the_example_of_a_rule_fails_without_the_rule(case):
    name, source_text, expected = case[0], case[1], case[-1]
    explanation = trace_formulas(source_text)
    assert name in [match.name for match in explanation.matches]
    assert mark_formulas(source_text, explanation.formulas) == expected
    assert mark_formulas(source_text, trace_formulas(source_text, [name]).formulas) != expected
    assert mark_formulas(source_text) == expected  # no cache keeps the result of the disabled rule


def test_the_command_prints_tokens_rules_and_formulas():
    lines = run_explain_command("y = t^2, but 8^2/3").stdout.splitlines()
    assert lines[0].startswith("tokens: y letter  = equals  t letter  ^ caret")
    assert "evidence rule power (strong): letter • caret number" in lines
    assert "ambiguity rule possible-fractional-exponent (reject): ^2/3" in lines
    assert lines[-1] == "formula: y = t^2  is  y = t^2"


def test_the_command_disables_a_rule():
    assert run_explain_command("T_T").stdout.endswith("no formula\n")
    assert run_explain_command("T_T", "--disable", "emoticon").stdout.endswith("formula: T_T  is  T_T\n")


def test_the_command_rejects_an_unknown_rule():
    result = run_explain_command("t^2", "--disable", "powr")
    assert result.returncode == 2
    assert "unknown rule 'powr'" in result.stderr
