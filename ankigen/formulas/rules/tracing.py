"""Records the rules that fire, and disables rules by name. `explain.py` activates a trace."""

from contextvars import ContextVar

from msgspec import Struct, field

from ankigen.record import Record


class RuleMatch(Record, frozen=True):
    name: str
    result: str
    matched_text: str  # the token types or the characters that the rule matched


class RuleTrace(Struct):
    disabled_names: frozenset[str]
    matches: list[RuleMatch] = field(default_factory=list)

    def record_match(self, match: RuleMatch) -> bool:
        """Record `match` and return True, or return False if its rule is disabled."""
        if match.name in self.disabled_names:
            return False
        self.matches.append(match)
        return True


ACTIVE_TRACE: ContextVar[RuleTrace | None] = ContextVar("active_trace", default=None)
