"""The notation of the rule tables.

A table maps each result to its rules, and each rule's name to its pattern. `tests/fixtures/formulas/rules.txt` holds
an example for every name.

A pattern is a sequence of token types, and `•` is the position that its result applies to:

    number • _unit           a number, then a unit with a space before it
    VARIABLE • ~paren|brace  any type of variable, then a round or curly bracket with no space before it
    !number                  any token but a number

Rules match tags only. A tag is a token type, prefixed with a space if a space precedes the token. Equal tag sequences
therefore get equal results, which can be cached. `lexer.token_types` defines the types and the uppercase classes.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from operator import contains

from ankigen.formulas.lexer.token_types import TokenType, expand_types
from ankigen.formulas.rules.tracing import ACTIVE_TRACE, RuleMatch
from ankigen.patterns import define_pattern
from ankigen.record import Record

Tags = Sequence[str]

_ANCHOR = "•"
_TAG_PREFIXES = {"~": ("",), "_": (" ",)}
_ANY_TAG_PREFIX = ("", " ")

TYPE_BY_TAG: dict[str, TokenType] = {
    prefix + token_type: token_type for token_type in expand_types("ANY") for prefix in _ANY_TAG_PREFIX
}


def has_leading_space(tag: str) -> bool:
    return tag[0] == " "


def replace_tag_type(tag: str, token_type: str) -> str:
    """Return the tag of `token_type` with the spacing of `tag`."""
    return " " + token_type if has_leading_space(tag) else token_type


@cache
def expand_tags(element: str) -> frozenset[str]:
    """Return the tags that one `element` of a rule matches."""
    if element.startswith("!"):
        return expand_tags("ANY") - expand_tags(element[1:])
    token_types = expand_types(element.lstrip("~_").replace("|", " "))
    prefixes = _TAG_PREFIXES.get(element[0], _ANY_TAG_PREFIX)
    return frozenset(prefix + token_type for token_type in token_types for prefix in prefixes)


class Rule(Record, frozen=True):
    name: str
    result: str
    pattern: str


def _list_rules(patterns_by_result: Mapping[str, Mapping[str, str]]) -> Iterator[Rule]:
    for result, patterns in patterns_by_result.items():
        for name, pattern in patterns.items():
            yield Rule(name=name, result=result, pattern=pattern)


class _CompiledRule(Record, frozen=True):
    rule: Rule
    anchor_index: int  # the number of elements before •
    elements: list[frozenset[str]]


def _compile_rule(rule: Rule) -> _CompiledRule:
    elements = rule.pattern.split()
    return _CompiledRule(
        rule=rule,
        anchor_index=elements.index(_ANCHOR),
        elements=[expand_tags(element) for element in elements if element != _ANCHOR],
    )


class RuleTable:
    """Rules over tags, grouped by result. The first rule that matches at a position decides its result."""

    def __init__(self, **patterns_by_result: Mapping[str, str]) -> None:
        self.rules = list(_list_rules(patterns_by_result))
        self._get_rules_after = cache(self._select_rules_after)
        self._get_rules_between = cache(self._select_rules_between)

    @cached_property
    def _compiled_rules(self) -> list[_CompiledRule]:
        return [_compile_rule(rule) for rule in self.rules]

    def match_positions(self, tags: Tags) -> list[str | None]:
        """Return the result for the position before each of `tags`, or None where no rule matches."""
        trace = ACTIVE_TRACE.get()
        results: list[str | None] = [None] * len(tags)
        for index, compiled_rules in enumerate(map(self._get_rules_between, tags, tags[1:]), 1):
            for compiled_rule in compiled_rules:
                rule, elements = compiled_rule.rule, compiled_rule.elements
                start = index - compiled_rule.anchor_index
                end = start + len(elements)
                if start < 0 or end > len(tags) or not all(map(contains, elements, tags[start:end])):
                    continue
                if trace is None or trace.record_match(_describe_match(rule, tags[start:index], tags[index:end])):
                    results[index] = rule.result
                    break
        return results

    def _select_rules_after(self, left_tag: str) -> list[_CompiledRule]:
        return [rule for rule in self._compiled_rules if left_tag in rule.elements[rule.anchor_index - 1]]

    def _select_rules_between(self, left_tag: str, right_tag: str) -> list[_CompiledRule]:
        return [rule for rule in self._get_rules_after(left_tag) if right_tag in rule.elements[rule.anchor_index]]


def _describe_match(rule: Rule, left_tags: Tags, right_tags: Tags) -> RuleMatch:
    token_types = [tag.strip() for tag in (*left_tags, _ANCHOR, *right_tags)]
    return RuleMatch(name=rule.name, result=rule.result, matched_text=" ".join(token_types))


class TextRuleTable:
    """Regular expressions, grouped by result. The first rule that matches decides the result.

    Each has trigger characters. Without one of them in the text, the rule is neither compiled nor searched.
    """

    def __init__(self, **rules_by_result: Mapping[str, tuple[str, str]]) -> None:
        self.rules: list[Rule] = []
        self._rule_indexes_by_trigger: dict[str, list[int]] = {}
        for result, rules in rules_by_result.items():
            for name, (trigger_characters, pattern) in rules.items():
                for character in trigger_characters:
                    self._rule_indexes_by_trigger.setdefault(character, []).append(len(self.rules))
                self.rules.append(Rule(name=name, result=result, pattern=pattern))
        self._patterns = [define_pattern(rule.pattern) for rule in self.rules]

    def match_text(self, text: str) -> str | None:
        """Return the result of the first rule that matches in `text`, or None."""
        for rule_index in self._list_triggered_indexes(text):
            rule = self.rules[rule_index]
            if match := self._patterns[rule_index].search(text):
                trace = ACTIVE_TRACE.get()
                rule_match = RuleMatch(name=rule.name, result=rule.result, matched_text=match[0])
                if trace is None or trace.record_match(rule_match):
                    return rule.result
        return None

    def _list_triggered_indexes(self, text: str) -> list[int]:
        rule_indexes: set[int] = set()
        for character, indexes in self._rule_indexes_by_trigger.items():
            if character in text:
                rule_indexes.update(indexes)
        return sorted(rule_indexes)
