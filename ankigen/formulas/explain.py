"""Shows how the finder reads a text: its tokens, the rules that fire and the formulas that result."""

from collections.abc import Iterable, Iterator

from ankigen.formulas import Formula, find_formulas
from ankigen.formulas.classifier import classify_run
from ankigen.formulas.finder import preprocess_text
from ankigen.formulas.lexer.tokenizer import tokenize
from ankigen.formulas.prefilter import find_windows
from ankigen.formulas.rules.boundary_rules import BOUNDARY_RULES
from ankigen.formulas.rules.counterevidence_rules import CODE_CONTEXT_RULES, RUN_COUNTEREVIDENCE_RULES
from ankigen.formulas.rules.evidence_rules import EVIDENCE_RULES
from ankigen.formulas.rules.notation import RuleTable, TextRuleTable
from ankigen.formulas.rules.retag_rules import RETAG_RULES
from ankigen.formulas.rules.text_rules import AMBIGUITY_RULES, FRAGMENT_RULES, LOOKALIKE_RULES
from ankigen.formulas.rules.tracing import ACTIVE_TRACE, RuleMatch, RuleTrace
from ankigen.formulas.segmenter.segments import find_segments
from ankigen.formulas.vetoes import classify_source_text
from ankigen.record import Record

_TABLES: dict[str, RuleTable | TextRuleTable] = {
    "retag": RETAG_RULES,
    "context": CODE_CONTEXT_RULES,
    "boundary": BOUNDARY_RULES,
    "evidence": EVIDENCE_RULES,
    "counterevidence": RUN_COUNTEREVIDENCE_RULES,
    "fragment": FRAGMENT_RULES,
    "ambiguity": AMBIGUITY_RULES,
    "lookalike": LOOKALIKE_RULES,
}
RULE_NAMES = [rule.name for table in _TABLES.values() for rule in table.rules]
_TABLE_NAME_BY_RULE = {rule.name: table_name for table_name, table in _TABLES.items() for rule in table.rules}


class Explanation(Record, frozen=True):
    matches: list[RuleMatch]  # in the order in which they first occurred
    formulas: list[Formula]


def trace_formulas(text: str, disabled_names: Iterable[str] = ()) -> Explanation:
    """Return the formulas of `text` and the rules that fired, with the rules `disabled_names` disabled."""
    trace = RuleTrace(disabled_names=frozenset(disabled_names))
    reset_token = ACTIVE_TRACE.set(trace)
    _clear_rule_caches()  # a cached result would skip its rules
    try:
        formulas = find_formulas(text)
    finally:
        ACTIVE_TRACE.reset(reset_token)
        _clear_rule_caches()  # results without the disabled rules must not be reused
    return Explanation(matches=list(dict.fromkeys(trace.matches)), formulas=formulas)


def _clear_rule_caches() -> None:
    find_segments.cache_clear()
    classify_run.cache_clear()
    classify_source_text.cache_clear()


def format_explanation(text: str, disabled_names: Iterable[str] = ()) -> Iterator[str]:
    """Yield one line for the tokens of each window of `text`, one for each rule that fired and one for each formula."""
    for line in preprocess_text(text).split("\n"):
        for start, end in find_windows(line):
            yield "tokens: " + "  ".join(f"{token.text} {token.token_type}" for token in tokenize(line[start:end]))
    explanation = trace_formulas(text, disabled_names)
    for match in explanation.matches:
        yield f"{_TABLE_NAME_BY_RULE[match.name]} rule {match.name} ({match.result}): {match.matched_text}"
    for formula in explanation.formulas:
        yield f"formula: {text[formula.start : formula.end]}  is  {formula.tex}"
    if not explanation.formulas:
        yield "no formula"
