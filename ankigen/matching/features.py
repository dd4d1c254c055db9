"""The evidence about one pair of an old and a new note. The rules read nothing else."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from operator import attrgetter

from ankigen.matching.candidates import Position
from ankigen.matching.diff import Hunk, TextDiff, diff_texts
from ankigen.matching.pairing import IndexPair, Location, NoteText, Pairing
from ankigen.matching.spelling import MIN_TYPO_LENGTH
from ankigen.matching.statistics import CorpusStatistics
from ankigen.matching.tokenizer import TokenCache, TokenizedNote, is_number, is_word
from ankigen.record import Record
from ankigen.syntax.placeholders import CLOZE_START

MIN_EDIT_REPETITIONS = 3
MAX_REPEATED_HUNKS = 2  # per note; a pair with more is no evidence of a repeated edit
MIN_PARALLEL_QUESTIONS = 3
MIN_COMMON_WORD_COUNT = 3
MIN_PARALLEL_SHARE = 0.8

# A small deck cannot show by its counts that these answers are common.
_TRUTH_VALUES = frozenset(
    "true false yes no wahr falsch richtig ja nein vrai faux oui non verdadero verdadeiro vero falso sí sì sim não "
    "waar onwaar nee prawda fałsz tak nie верно неверно да нет 对 對 错 錯 是 否 はい いいえ ○ 예 아니요".split()
)


class PairFeatures(Record, frozen=True):
    question: TextDiff  # of a cloze note, the text outside its deletions
    answer: TextDiff  # of a cloze note, its deletions
    sentence: TextDiff  # the question, including any deletions
    deletion_count: int  # in the version that has more; 0 unless this is a cloze note
    is_removed: bool  # the old note was absent from the last build
    has_same_location: bool
    question_count: int  # notes with either question: at this location if it is the same, else anywhere
    answer_count: int  # distinct questions with either answer, in the revision that has more
    is_truth_value: bool
    is_exchange: bool  # both questions are in both revisions, so only their answers moved
    is_parallel_deck: bool  # the decks ask the same questions with other answers, like one word list in two languages
    swaps_known_words: bool  # the question replaces a token that other notes keep by one that other notes had
    respells_known_word: bool  # likewise for a respelling, so both spellings are words
    has_mirrored_change: bool  # the answer changed like the question: `left join` with `left table`
    corrects_spelling: bool  # each variant in the question has one spelling that other notes use and one that none does
    has_certain_typos: bool  # each typo in the question is a transposition, or of a word that other notes use
    position: Position = Position.ELSEWHERE
    is_repeated_edit: bool = False  # other notes have each change of the question too

    @property
    def is_cloze(self) -> bool:
        return self.deletion_count > 0

    @property
    def is_nearby(self) -> bool:
        return self.position is not Position.ELSEWHERE

    @property
    def is_in_place(self) -> bool:
        return self.position is Position.IN_PLACE

    @property
    def has_symbolic_answer(self) -> bool:
        """Whether the answer is mostly numbers and symbols, so that a comma in it delimits no clause."""
        return 2 * self.answer.new.prose_length < self.answer.new.length

    @property
    def has_same_question(self) -> bool:
        return not self.question.hunks

    @property
    def has_distinctive_answer(self) -> bool:
        return self.answer_count == 1 and not self.is_truth_value

    @property
    def trigram_similarity(self) -> float:
        """The Dice coefficient of both whole notes. It also sees inflected words, and text that changed sides."""
        old = self.question.old.trigrams | self.answer.old.trigrams
        new = self.question.new.trigrams | self.answer.new.trigrams
        return 2 * len(old & new) / max(len(old) + len(new), 1)

    @property
    def has_numeric_answer(self) -> bool:
        tokens = self.answer.new.tokens
        return any(map(is_number, tokens)) and sum(map(is_word, tokens)) <= 1


class FeatureExtractor:
    def __init__(self, pairing: Pairing, cache: TokenCache) -> None:
        self._pairing = pairing
        self._cache = cache
        self._old_statistics = CorpusStatistics(pairing.old, pairing.unmatched_old, cache)
        self._new_statistics = CorpusStatistics(pairing.new, pairing.unmatched_new, cache)
        old_questions = {
            pairing.old[index].question for index in pairing.unmatched_old if not pairing.old[index].removed
        }
        self._kept_questions = old_questions & {pairing.new[index].question for index in pairing.unmatched_new}
        self._parallel_decks: dict[tuple[str, str], bool] = {}

    def extract_features(
        self, old_text: NoteText, new_text: NoteText, location_map: Mapping[Location, Location]
    ) -> PairFeatures:
        old, new = self._cache[old_text], self._cache[new_text]
        question = diff_texts(old.question, new.question)
        answer = diff_texts(old.answer, new.answer)
        deletion_count = max(text.question.count(CLOZE_START) for text in (old_text, new_text))
        has_same_location = location_map[old_text.location] == new_text.location
        questions = {old_text.question, new_text.question}
        return PairFeatures(
            question=question,
            answer=answer,
            sentence=diff_texts(old.sentence, new.sentence) if deletion_count else question,
            deletion_count=deletion_count,
            is_removed=old_text.removed,
            has_same_location=has_same_location,
            question_count=self._count_questions(old, new, has_same_location),
            answer_count=self._count_answers(old, new),
            is_truth_value=_is_truth_value(old) or _is_truth_value(new),
            is_exchange=len(questions) > 1 and questions <= self._kept_questions,
            is_parallel_deck=question.is_respelling and self._is_parallel_deck(old_text.deck, new_text.deck),
            swaps_known_words=self._swaps_known_words(Hunk(removed=question.removed, added=question.added)),
            respells_known_word=any(map(self._swaps_known_words, (*question.typos, *question.variants))),
            has_mirrored_change=_is_mirrored(question, answer),
            corrects_spelling=all(map(self._corrects_spelling, question.variants)),
            has_certain_typos=all(map(self._is_certain_typo, question.typos)),
        )

    def _count_questions(self, old: TokenizedNote, new: TokenizedNote, has_same_location: bool) -> int:
        old_key, new_key = (
            (note.question.tokens, note.text.location) if has_same_location else note.question.tokens
            for note in (old, new)
        )
        old_count = self._old_statistics.question_counts[old_key] + old.text.removed
        return max(old_count, self._new_statistics.question_counts[new_key])

    def _count_answers(self, old: TokenizedNote, new: TokenizedNote) -> int:
        old_counts, new_counts = self._old_statistics.answer_counts, self._new_statistics.answer_counts
        old_count = old_counts[old.answer.tokens] + old.text.removed
        return max(old_count, new_counts[new.answer.tokens], 1)

    def _swaps_known_words(self, hunk: Hunk) -> bool:
        if not (hunk.removed and hunk.added):
            return False
        remains_in_use = all(self._new_statistics.word_counts[token] for token in hunk.removed)
        return remains_in_use and all(self._old_statistics.word_counts[token] for token in hunk.added)

    def _corrects_spelling(self, variant: Hunk) -> bool:
        rare_count, common_count = sorted(self._count_other_uses(variant))
        return rare_count == 0 and common_count >= MIN_COMMON_WORD_COUNT

    def _is_certain_typo(self, typo: Hunk) -> bool:
        return sorted(typo.removed[0]) == sorted(typo.added[0]) or any(self._count_other_uses(typo))

    def _count_other_uses(self, respelling: Hunk) -> tuple[int, int]:
        """Return how many notes still have the old spelling, and how many already had the new one."""
        old_word, new_word = respelling.removed[0], respelling.added[0]
        return self._new_statistics.word_counts[old_word], self._old_statistics.word_counts[new_word]

    def _is_parallel_deck(self, old_deck: str, new_deck: str) -> bool:
        if old_deck == new_deck:
            return False
        if (old_deck, new_deck) not in self._parallel_decks:
            old_answers, new_answers = self._old_answers[old_deck], self._new_answers[new_deck]
            questions = old_answers.keys() & new_answers.keys()
            different_count = sum(old_answers[question] != new_answers[question] for question in questions)
            is_parallel = different_count >= MIN_PARALLEL_QUESTIONS and different_count > MIN_PARALLEL_SHARE * len(
                questions
            )
            self._parallel_decks[old_deck, new_deck] = is_parallel
        return self._parallel_decks[old_deck, new_deck]

    @cached_property
    def _old_answers(self) -> dict[str, dict[str, str]]:
        return _index_answers(self._pairing.old)

    @cached_property
    def _new_answers(self) -> dict[str, dict[str, str]]:
        return _index_answers(self._pairing.new)


def find_repeated_edits(candidates: Mapping[IndexPair, Sequence[PairFeatures]]) -> set[Hunk]:
    """Return the hunks that several questions have in common, such as a new label or a renamed term."""
    pairs_by_hunk: dict[Hunk, list[IndexPair]] = defaultdict(list)
    for pair, (features, *_) in candidates.items():
        hunks = set(features.sentence.hunks)
        keeps_answer = features.is_cloze or hunks.issuperset(features.answer.hunks)
        if keeps_answer and len(hunks) <= MAX_REPEATED_HUNKS and not features.swaps_known_words:
            for hunk in hunks:
                pairs_by_hunk[hunk].append(pair)
    return {hunk for hunk, pairs in pairs_by_hunk.items() if _is_repeated(hunk, pairs)}


def _is_repeated(hunk: Hunk, pairs: Sequence[IndexPair]) -> bool:
    if not hunk.has_word and hunk.removed and hunk.added and any(map(is_number, hunk.removed + hunk.added)):
        return False  # any two notes of a table of sums differ like this
    return all(len(set(indexes)) >= MIN_EDIT_REPETITIONS for indexes in zip(*pairs, strict=True))


def _is_mirrored(question: TextDiff, answer: TextDiff) -> bool:
    """Return whether `answer` loses a token that `question` loses, and gains one that it gains."""
    if not (question.hunks and answer.hunks):
        return False
    shared_changes = (set(question.removed) & set(answer.removed)) | (set(question.added) & set(answer.added))
    if any(len(token) >= MIN_TYPO_LENGTH for token in shared_changes):
        return True
    for get_tokens in (attrgetter("removed"), attrgetter("added")):
        question_tokens = {token for hunk in question.hunks for token in get_tokens(hunk)}
        if question_tokens and all(question_tokens.isdisjoint(get_tokens(hunk)) for hunk in answer.hunks):
            return False
    return True


def _is_truth_value(note: TokenizedNote) -> bool:
    tokens = note.answer.tokens
    return not tokens or (len(tokens) == 1 and tokens[0] in _TRUTH_VALUES)


def _index_answers(texts: Sequence[NoteText]) -> dict[str, dict[str, str]]:
    """Return the answers of `texts` by deck and question."""
    answers: dict[str, dict[str, str]] = defaultdict(dict)
    for text in texts:
        answers[text.deck][text.question] = text.answer
    return answers
