"""The token diff of one field of a note."""

from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import Indel

from ankigen.matching.spelling import Respelling, classify_respelling
from ankigen.matching.tokenizer import TokenizedText, Tokens, is_number, is_word, measure_tokens
from ankigen.record import Record


class Hunk(Record, frozen=True):
    removed: Tokens
    added: Tokens

    @property
    def has_word(self) -> bool:
        return any(map(is_word, self.removed + self.added))


class TextDiff(Record, frozen=True):
    old: TokenizedText
    new: TokenizedText
    similarity: float = 1.0  # the share of the letters of both texts that is in common or respelled tokens
    hunks: Sequence[Hunk] = ()  # every change except one of spacing, in order
    typos: Sequence[Hunk] = ()  # the respellings, one token on each side
    variants: Sequence[Hunk] = ()
    removed: Tokens = ()  # the other tokens that only one text has, or has more often
    added: Tokens = ()
    is_reordered: bool = False
    changes_whole_clauses: bool = False  # each hunk only adds or only removes entire clauses

    @property
    def is_respelling(self) -> bool:
        """Whether nothing but typos and variants changed."""
        return not (self.removed or self.added or self.is_reordered)

    @property
    def is_substitution(self) -> bool:
        return bool(self.removed and self.added)

    @property
    def is_extension(self) -> bool:
        """Whether one text is the other plus some tokens, apart from typos."""
        return not (self.is_substitution or self.variants or self.is_reordered)

    @property
    def replaces_one_token(self) -> bool:
        """Whether one token became another, which is how the notes of a series differ."""
        return len(self.removed) == len(self.added) == 1

    @property
    def replaces_numbers(self) -> bool:
        return any(map(is_number, self.removed)) and any(map(is_number, self.added))

    @property
    def has_symbol_hunk(self) -> bool:
        """Whether some hunk has no word, as when a number or an operator changes."""
        return not all(hunk.has_word for hunk in self.hunks)

    @property
    def changes_only_symbols(self) -> bool:
        return bool(self.hunks) and not any(hunk.has_word for hunk in self.hunks)

    @property
    def replaces_symbols_only(self) -> bool:
        """Whether numbers or symbols were replaced one for one: `7` by `11`, but not `0.5` by `1/2`."""
        return self.changes_only_symbols and len(self.removed) == len(self.added) > 0

    @property
    def swaps_symbols(self) -> bool:
        """Whether operators or variables changed, and nothing else."""
        return self.changes_only_symbols and not any(map(is_number, (*self.removed, *self.added)))


def diff_texts(old: TokenizedText, new: TokenizedText) -> TextDiff:
    if old.tokens == new.tokens:
        return _diff_symbols(old, new)
    hunks, changes_whole_clauses = _find_hunks(old, new)
    respellings: dict[Respelling, list[Hunk]] = {Respelling.TYPO: [], Respelling.VARIANT: []}
    removed: list[str] = []
    added: list[str] = []
    for hunk in hunks:
        old_tokens, new_tokens = _join_contraction(hunk)
        for end in (0, -1):
            while old_tokens and new_tokens and (respelling := classify_respelling(old_tokens[end], new_tokens[end])):
                respellings[respelling].append(Hunk(removed=(old_tokens.pop(end),), added=(new_tokens.pop(end),)))
        removed += old_tokens
        added += new_tokens
    is_reordered = not set(removed).isdisjoint(added)
    if is_reordered:
        removed, added = _subtract_tokens(removed, added), _subtract_tokens(added, removed)
    return TextDiff(
        old=old,
        new=new,
        similarity=1 - measure_tokens((*removed, *added)) / (old.length + new.length),
        hunks=hunks,
        typos=respellings[Respelling.TYPO],
        variants=respellings[Respelling.VARIANT],
        removed=tuple(removed),
        added=tuple(added),
        is_reordered=is_reordered,
        changes_whole_clauses=changes_whole_clauses,
    )


def _diff_symbols(old: TokenizedText, new: TokenizedText) -> TextDiff:
    """Return the diff of texts with equal tokens. It is empty unless `exact_symbols` were replaced."""
    if old.source == new.source:
        return TextDiff(old=old, new=new)
    removed = tuple(sorted(old.exact_symbols - new.exact_symbols))
    added = tuple(sorted(new.exact_symbols - old.exact_symbols))
    if not (removed and added):
        return TextDiff(old=old, new=new)
    return TextDiff(old=old, new=new, hunks=[Hunk(removed=removed, added=added)], removed=removed, added=added)


def _find_hunks(old: TokenizedText, new: TokenizedText) -> tuple[list[Hunk], bool]:
    """Return the hunks between two texts, and whether each only adds or only removes entire clauses."""
    hunks = []
    changes_whole_clauses = True
    old_start = new_start = 0
    for block in Indel.editops(old.tokens, new.tokens).as_matching_blocks():
        removed, added = old.tokens[old_start : block.a], new.tokens[new_start : block.b]
        if "".join(removed) != "".join(added):
            hunks.append(Hunk(removed=removed, added=added))
            if removed and added:
                changes_whole_clauses = False
            elif changes_whole_clauses:
                text, ends = (old, {old_start, block.a}) if removed else (new, {new_start, block.b})
                changes_whole_clauses = ends <= text.clause_boundaries
        old_start, new_start = block.a + block.size, block.b + block.size
    return hunks, changes_whole_clauses


def _join_contraction(hunk: Hunk) -> tuple[list[str], list[str]]:
    """Return the tokens of `hunk`, with two words joined if the other side has them as one: `are not` and `arent`."""
    if {len(hunk.removed), len(hunk.added)} == {1, 2} and all(map(is_word, hunk.removed + hunk.added)):
        old_word, new_word = "".join(hunk.removed), "".join(hunk.added)
        if classify_respelling(old_word, new_word) is Respelling.TYPO:
            return [old_word], [new_word]
    return list(hunk.removed), list(hunk.added)


def _subtract_tokens(tokens: Sequence[str], other_tokens: Sequence[str]) -> list[str]:
    return list((Counter(tokens) - Counter(other_tokens)).elements())
