"""The outcome of each edit in fixtures/matching.txt, and proof that each rule and threshold decides some of them."""

import importlib

import pytest
from support.matching_cases import read_cases, run_case

from ankigen.matching import rules

CASES = read_cases()
THRESHOLD_MODULES = [importlib.import_module(f"ankigen.matching.{name}") for name in ("rules", "features", "spelling")]
THRESHOLDS = {
    name: value
    for module in THRESHOLD_MODULES
    for name, value in vars(module).items()
    if name.startswith(("MIN_", "MAX_"))
}
SIMILARITY_STEP = 0.05


def has_failing_case():
    return any(run_case(case.line) != case.expected for case in CASES)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.line[:60])
def test_an_edit_has_the_expected_outcome_and_reason(case):
    assert run_case(case.line) == case.expected


@pytest.mark.parametrize("rule", rules.RULES, ids=lambda rule: rule.name)
def test_a_case_has_another_outcome_without_the_rule(rule, monkeypatch):
    monkeypatch.setattr(rules, "RULES", [other_rule for other_rule in rules.RULES if other_rule is not rule])
    assert any(run_case(case.line).outcome != case.expected.outcome for case in CASES)


@pytest.mark.parametrize("direction", [-1, 1])
@pytest.mark.parametrize("name", THRESHOLDS)
def test_a_case_fails_when_a_threshold_moves(name, direction, monkeypatch):
    value = THRESHOLDS[name]
    step = SIMILARITY_STEP if isinstance(value, float) else 1
    for module in THRESHOLD_MODULES:
        if name in vars(module):
            monkeypatch.setattr(module, name, value + direction * step)
    assert has_failing_case()
