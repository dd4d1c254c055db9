"""How many notes of one revision have a word, a question or an answer."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from functools import cached_property
from itertools import chain

from ankigen.matching.pairing import NoteText
from ankigen.matching.tokenizer import TokenCache, Tokens

_SAMPLE_RADIUS = 50  # notes on each side of an edit, so that one edit costs the same in a deck of any size


class CorpusStatistics:
    """Counts over the live notes near `indexes`, and over the distant ones that have a question or answer of theirs."""

    def __init__(self, texts: Sequence[NoteText], indexes: Collection[int], cache: TokenCache) -> None:
        notes = [cache[texts[index]] for index in _select_sample(texts, indexes) if not texts[index].removed]
        self._notes = notes
        # Keyed by the tokens, and by the tokens with the location.
        self.question_counts: Counter[Hashable] = Counter(note.question.tokens for note in notes)
        self.question_counts.update((note.question.tokens, note.text.location) for note in notes)
        distinct_notes = {(note.question.tokens, note.answer.tokens) for note in notes}
        self.answer_counts: Counter[Tokens] = Counter(answer for _, answer in distinct_notes)

    @cached_property
    def word_counts(self) -> Counter[str]:
        return Counter(chain.from_iterable({*note.sentence.tokens, *note.answer.tokens} for note in self._notes))


def _select_sample(texts: Sequence[NoteText], indexes: Collection[int]) -> set[int]:
    sample: set[int] = set()
    end = 0
    for index in indexes:
        start, end = max(end, index - _SAMPLE_RADIUS), min(len(texts), index + _SAMPLE_RADIUS + 1)
        sample.update(range(start, end))
    questions = {texts[index].question for index in indexes}
    answers = {texts[index].answer for index in indexes} - {""}
    duplicates = [
        index
        for index, text in enumerate(texts)
        if (text.question in questions or text.answer in answers) and index not in sample
    ]
    return sample.union(duplicates[: _SAMPLE_RADIUS * len(indexes)])
