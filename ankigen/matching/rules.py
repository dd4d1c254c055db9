"""The ordered table of rules. The first rule that applies to a pair decides it, and its name is the reason."""

from collections.abc import Callable
from enum import Enum

from ankigen.matching.diff import TextDiff
from ankigen.matching.features import PairFeatures
from ankigen.matching.spelling import MIN_TYPO_LENGTH
from ankigen.record import Record

# Similarities range from 0 to 1. tests/unit/matching/test_rules.py fails when a value moves.
MIN_RELATED_SIMILARITY = 0.5  # a field that is recognisably an edit of the other
MIN_CLOSE_SIMILARITY = 0.65  # a field that carries a match together with the position
MIN_STRONG_SIMILARITY = 0.8  # a field that is nearly untouched
MIN_DOUBT_SIMILARITY = 0.2  # a note at the same position that is more than an unrelated replacement
MIN_LONG_ANSWER_LENGTH = 25  # letters: too many for the answers of two questions to be equal by chance
MIN_SENTENCE_TOKENS = 3  # a shorter question is a term, in which every letter is the fact
MAX_QUESTION_COUNT = 3  # a question that more notes have is only a prompt, and identifies none of them

_DISTINCTIVE_ANSWER_WEIGHT = 1.2  # above 1, so that an unchanged answer outranks an unchanged question
_SHARED_ANSWER_WEIGHT = 0.3
_SAME_QUESTION_BONUS = 0.5
_POSITION_WEIGHT = 0.05
_HUNK_PENALTY = 0.01


class Outcome(Enum):
    SAME = "same"
    DOUBT = "doubt"
    NEW = "new"


class Rule(Record, frozen=True):
    name: str
    outcome: Outcome
    applies: Callable[[PairFeatures], bool]


def _is_exchange(pair: PairFeatures) -> bool:
    return pair.is_exchange


def _has_same_sentence(pair: PairFeatures) -> bool:
    return pair.is_cloze and not pair.sentence.hunks


def _has_same_question_and_similar_answer(pair: PairFeatures) -> bool:
    if not pair.has_same_question:
        return False
    is_comparable = not pair.is_cloze and pair.question_count <= MAX_QUESTION_COUNT
    return _answer_agrees(pair) or (is_comparable and pair.answer.similarity >= MIN_RELATED_SIMILARITY)


def _is_parallel_deck(pair: PairFeatures) -> bool:
    return pair.is_parallel_deck and pair.answer.similarity < MIN_RELATED_SIMILARITY


def _has_same_question(pair: PairFeatures) -> bool:
    if pair.is_cloze or not pair.has_same_question:
        return False
    return pair.question_count == 1 or (pair.is_in_place and pair.question_count <= MAX_QUESTION_COUNT)


def _is_repeated_edit(pair: PairFeatures) -> bool:
    sentence = pair.sentence
    if not pair.is_repeated_edit:
        return False
    # The notes of a multiplication table differ by the same few hunks too.
    if pair.has_numeric_answer and (sentence.is_reordered or sentence.replaces_numbers):
        return False
    is_close = pair.answer.similarity >= MIN_CLOSE_SIMILARITY and not pair.has_symbolic_answer
    return pair.is_cloze or is_close or _answer_agrees(pair) or set(pair.answer.hunks) <= set(pair.question.hunks)


def _is_another_calculation(pair: PairFeatures) -> bool:
    question = pair.question
    if not pair.has_numeric_answer or pair.sentence.changes_whole_clauses:
        return False
    return question.changes_only_symbols or (question.replaces_numbers and not pair.is_nearby)


def _changes_numbers(pair: PairFeatures) -> bool:
    """Return whether an equal number in both answers may be chance, as in `7 plus 8` and `3 times 5`."""
    return pair.has_numeric_answer and pair.question.replaces_numbers and pair.answer.is_respelling


def _is_respelled(pair: PairFeatures) -> bool:
    if not pair.question.is_respelling or pair.respells_known_word or not _answer_agrees(pair):
        return False
    return pair.corrects_spelling or (pair.has_distinctive_answer and not pair.has_mirrored_change)


def _has_typo_in_sentence(pair: PairFeatures) -> bool:
    sentence = pair.sentence
    if not sentence.is_respelling or sentence.variants or pair.respells_known_word or pair.has_mirrored_change:
        return False
    is_confirmed = pair.has_certain_typos or pair.answer.similarity >= MIN_CLOSE_SIMILARITY
    return is_confirmed and pair.question_count == 1 and not _is_term(pair.question)


def _is_corrected_deletion(pair: PairFeatures) -> bool:
    if not (pair.is_cloze and pair.has_same_question and pair.question_count == 1) or pair.answer.swaps_symbols:
        return False
    if _is_long(pair.answer) and pair.answer.similarity >= MIN_RELATED_SIMILARITY:
        return True
    return pair.sentence.similarity >= MIN_STRONG_SIMILARITY or (pair.has_numeric_answer and pair.deletion_count == 1)


def _has_own_answer_in_place(pair: PairFeatures) -> bool:
    if not pair.is_in_place or not pair.has_distinctive_answer or pair.has_mirrored_change:
        return False
    if pair.question.replaces_symbols_only:
        return False
    return pair.answer.is_respelling and _answer_agrees(pair)


def _is_contrast(pair: PairFeatures) -> bool:
    """Return whether the question is a minimal pair with the old one: it swaps two known words, or their order."""
    question = pair.question
    if question.is_reordered and not (question.removed or question.added):
        return True
    if question.is_respelling:
        return pair.respells_known_word
    return pair.swaps_known_words and len(question.hunks) == 1 and len(question.removed) == len(question.added)


def _is_doubtful_contrast(pair: PairFeatures) -> bool:
    return _is_contrast(pair) and (_is_similar_and_nearby(pair) or _has_own_answer(pair))


def _has_long_answer(pair: PairFeatures) -> bool:
    answer = pair.answer
    if not pair.has_distinctive_answer or pair.has_mirrored_change:
        return False
    return _is_long(answer) and _answer_agrees(pair) and answer.similarity >= MIN_CLOSE_SIMILARITY


def _adds_clause(pair: PairFeatures) -> bool:
    sentence = pair.sentence
    if not sentence.changes_whole_clauses or not sentence.old.tokens or not sentence.new.tokens:
        return False
    if pair.is_cloze:
        return pair.question.similarity >= MIN_RELATED_SIMILARITY
    return _answer_agrees(pair) and (pair.is_nearby or sentence.similarity >= MIN_RELATED_SIMILARITY)


def _extends_question(pair: PairFeatures) -> bool:
    question = pair.question
    if pair.is_truth_value or pair.has_mirrored_change or not question.is_extension or not _answer_agrees(pair):
        return False
    is_supported = pair.has_distinctive_answer or pair.is_nearby
    return is_supported and question.similarity >= MIN_RELATED_SIMILARITY


def _rewords_question(pair: PairFeatures) -> bool:
    question = pair.question
    if pair.is_truth_value or pair.has_mirrored_change or question.changes_only_symbols or not _answer_agrees(pair):
        return False
    if pair.has_distinctive_answer:
        return question.similarity >= (MIN_RELATED_SIMILARITY if pair.is_nearby else MIN_CLOSE_SIMILARITY)
    # With a shared answer, one word for another is how the notes of a series differ.
    is_series = len(question.hunks) == 1 or question.is_respelling
    return pair.is_in_place and not is_series and question.similarity >= MIN_CLOSE_SIMILARITY


def _edits_both_fields(pair: PairFeatures) -> bool:
    question, answer = pair.question, pair.answer
    if not pair.has_distinctive_answer or pair.has_mirrored_change or _is_term(question):
        return False
    if question.changes_only_symbols or answer.has_symbol_hunk:
        return False
    if question.is_extension and not pair.is_cloze:
        return question.similarity >= MIN_STRONG_SIMILARITY and answer.similarity >= MIN_CLOSE_SIMILARITY
    if question.replaces_one_token or question.variants or answer.is_reordered or not _is_long(answer):
        return False
    return question.similarity >= MIN_CLOSE_SIMILARITY and answer.similarity >= MIN_STRONG_SIMILARITY


def _extends_cloze_sentence(pair: PairFeatures) -> bool:
    sentence = pair.sentence
    if not pair.is_cloze or sentence.changes_only_symbols or pair.answer.is_substitution:
        return False
    return sentence.is_extension and sentence.similarity >= MIN_CLOSE_SIMILARITY


def _is_similar_and_nearby(pair: PairFeatures) -> bool:
    return pair.is_nearby and pair.trigram_similarity >= MIN_DOUBT_SIMILARITY


def _is_similar(pair: PairFeatures) -> bool:
    if pair.is_removed or pair.is_truth_value:
        return False
    if pair.question.is_respelling and pair.answer.is_respelling:  # short words lose most trigrams to one typo
        return True
    return pair.trigram_similarity >= (MIN_RELATED_SIMILARITY if pair.has_same_location else MIN_CLOSE_SIMILARITY)


def _has_own_answer(pair: PairFeatures) -> bool:
    return pair.has_distinctive_answer and not (pair.answer.hunks or pair.has_numeric_answer)


def _shares_question(pair: PairFeatures) -> bool:
    return pair.has_same_question and pair.question_count <= MAX_QUESTION_COUNT


def _is_long(answer: TextDiff) -> bool:
    return min(answer.old.prose_length, answer.new.prose_length) >= MIN_LONG_ANSWER_LENGTH


def _answer_agrees(pair: PairFeatures) -> bool:
    """Return whether one answer says what the other says, and at most adds words to it."""
    question, answer = pair.question, pair.answer
    if not answer.is_extension:
        return False
    if answer.is_respelling:
        # A short word with a typo on each side may be another word: `leben: live` and `lieben: love`.
        is_short = max(answer.old.length, answer.new.length) <= MIN_TYPO_LENGTH
        return not (answer.typos and is_short and _is_term(question))
    # The addition may be what tells two notes of a series apart: `alkane` and `alkene`, `winter` and `winter holiday`.
    if question.variants or (question.is_extension and question.similarity < MIN_CLOSE_SIMILARITY):
        return False
    if answer.changes_whole_clauses and not pair.has_symbolic_answer:
        is_question_close = question.similarity >= MIN_CLOSE_SIMILARITY
        return answer.similarity > 0 and (is_question_close or answer.similarity >= MIN_STRONG_SIMILARITY)
    if answer.has_symbol_hunk or question.replaces_one_token or pair.has_numeric_answer:
        return False
    return answer.similarity >= MIN_RELATED_SIMILARITY


def _is_term(question: TextDiff) -> bool:
    return len(question.new.tokens) < MIN_SENTENCE_TOKENS


RULES = (
    Rule("answers exchanged", Outcome.NEW, _is_exchange),
    Rule("same sentence", Outcome.SAME, _has_same_sentence),
    Rule("same question, similar answer", Outcome.SAME, _has_same_question_and_similar_answer),
    Rule("parallel deck", Outcome.NEW, _is_parallel_deck),
    Rule("same question", Outcome.SAME, _has_same_question),
    Rule("same edit in other notes", Outcome.SAME, _is_repeated_edit),
    Rule("another calculation", Outcome.NEW, _is_another_calculation),
    Rule("same number, other operands", Outcome.DOUBT, _changes_numbers),
    Rule("spelling, same answer", Outcome.SAME, _is_respelled),
    Rule("typo in a sentence", Outcome.SAME, _has_typo_in_sentence),
    Rule("corrected deletion", Outcome.SAME, _is_corrected_deletion),
    Rule("same answer and position", Outcome.SAME, _has_own_answer_in_place),
    Rule("contrasting question", Outcome.DOUBT, _is_doubtful_contrast),
    Rule("another note of a series", Outcome.NEW, _is_contrast),
    Rule("same long answer", Outcome.SAME, _has_long_answer),
    Rule("clause added or removed", Outcome.SAME, _adds_clause),
    Rule("words added or removed", Outcome.SAME, _extends_question),
    Rule("reworded, same answer", Outcome.SAME, _rewords_question),
    Rule("small edits on both sides", Outcome.SAME, _edits_both_fields),
    Rule("cloze sentence extended", Outcome.SAME, _extends_cloze_sentence),
    Rule("similar text at that position", Outcome.DOUBT, _is_similar_and_nearby),
    Rule("similar text", Outcome.DOUBT, _is_similar),
    Rule("same answer", Outcome.DOUBT, _has_own_answer),
    Rule("repeated question", Outcome.DOUBT, _shares_question),
)
_DEFAULT_RULE = Rule("unrelated", Outcome.NEW, lambda _: True)


def find_rule(pair: PairFeatures) -> Rule:
    for rule in RULES:
        if rule.applies(pair):
            return rule
    return _DEFAULT_RULE


def score_pair(pair: PairFeatures) -> float:
    """Return the rank of `pair` among the pairs that compete for one of its notes. Higher is better."""
    answer_weight = _DISTINCTIVE_ANSWER_WEIGHT if pair.has_distinctive_answer else _SHARED_ANSWER_WEIGHT
    score = pair.sentence.similarity + answer_weight * pair.answer.similarity + _POSITION_WEIGHT * pair.position
    if pair.has_same_question and (not pair.has_distinctive_answer or pair.answer.similarity >= MIN_RELATED_SIMILARITY):
        score += _SAME_QUESTION_BONUS
    return score - _HUNK_PENALTY * (len(pair.sentence.hunks) + len(pair.answer.hunks))
