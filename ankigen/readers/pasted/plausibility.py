"""Rates whether pairs of texts read like cards, as opposed to a log, a changelog, settings or code."""

from collections.abc import Sequence
from itertools import pairwise

from ankigen.patterns import define_pattern
from ankigen.readers.pasted.cards import Card, get_text
from ankigen.readers.pasted.lines import Line, LineType, is_instruction, is_question, trim_lines

SAMPLE_SIZE = 500  # the ratings depend only on the first cards
_MAX_EXAMINED_LENGTH = 300
_MAX_TERM_WORD_COUNT = 7
_LETTER = define_pattern(r"[^\W\d_]")
_VERSION_OR_TIME = define_pattern(
    r"\d\.\d+\.\d|(?i:\bv(?:ersion )?\d+\.\d)|\d{4}-\d\d-\d\d|\d:\d\d|\d/\d\d?/\d\d|^\W*\d+\.\d+\W*$"
)
_IDENTIFIER = define_pattern(r"[\w.$/-]*(?:[a-z][_./][a-z]|[A-Z]_[A-Z])[\w./-]*|\[.*\]\(.*\)")
_CODE = define_pattern(r"""[;{(\[,\\]$|^[}\])\[{<>]|^\.\.|^--|^"[^"]*"$|::$|={2}|:=|\w\(.*\)$""")
_SENTENCE_END = define_pattern(r"[.!…。][\"”')*_]*$")
_LINK_OR_MEASUREMENT = define_pattern(
    r"<?https?://\S+|\S+@\S+|\[[^\]]*\]\([^)]*\)\.?|[-+$€£]?\d[\d.,: /-]*\s?\S{0,7}|true|false"
)
_CHANGE_ENTRY = define_pattern(
    r"(?i)\W*(?:add(?:ed)?|fix(?:e[sd])?|bug ?fix(?:es)?|changed|removed|updated|feat|chore|todo)\b"
)
_CHOICES = define_pattern(r"(?s)\W{0,6}(?:[Aa][.)]\W.*\n\W{0,8}[Bb][.)]|\[[ xX]\] )")
_GAP = define_pattern(r"\[(?:\.{3}|…|[^\[\]]{0,60}\?)\]|(?<!\w)_{3,}(?!\w)")  # to be filled in
_MIN_DISTINCT_RATIO = 0.6
# A few pairs may be chance. Each term adds this much certainty, and each question several times as much.
_BASE_CERTAINTY = 0.55
_CERTAINTY_PER_TERM = 0.075
_QUESTION_WEIGHT = 3
_MAX_DEFINITION_LINE_COUNT = 2
_PENALTY_PER_LINE = 0.3
_LONG_ANSWER_RATING = 0.85
_GAPPED_ANSWER_RATING = 0.4
_MIN_WIDE_GAP_COUNT = 2


def rate_pairs(cards: Sequence[Card]) -> float:
    """Return a value from 0 to 1: the share of `cards` that read like cards, reduced if their sides repeat."""
    pairs = [(get_text(card.front), get_text(card.back)) for card in cards[:SAMPLE_SIZE]]
    pairs = [(front[:_MAX_EXAMINED_LENGTH], back[:_MAX_EXAMINED_LENGTH]) for front, back in pairs if front and back]
    if not pairs:
        return 0
    distinct_ratio = len({front for front, _ in pairs}) / len(pairs)
    question_count = sum([is_question(front) for front, _ in pairs])
    evidence = len(pairs) + (_QUESTION_WEIGHT - 1) * question_count
    certainty = min(_BASE_CERTAINTY + _CERTAINTY_PER_TERM * evidence, 1)
    # Among questions, a front of any other form is an instruction.
    has_questions = 2 * question_count > len(pairs)
    mean_rating = sum(_rate_pair(front, back, has_questions) for front, back in pairs) / len(pairs)
    # A deck is uniform, so a share of other pairs counts against it twice.
    return mean_rating**2 * certainty * min(distinct_ratio / _MIN_DISTINCT_RATIO, 1)


def _rate_pair(front: str, back: str, has_questions: bool) -> float:
    if _CHOICES.match(back) or front.startswith(("|", "<t")):  # choices without a key, or a row of a table
        return 0
    if has_questions or is_question(front.partition("\n")[0]) or is_question(front):
        return 0.2 if is_question(back) else 1
    if _GAP.search(front):
        return 1
    if _VERSION_OR_TIME.search(front) or not _LETTER.search(front + back):
        return 0
    if _IDENTIFIER.fullmatch(front) or _LINK_OR_MEASUREMENT.fullmatch(back):
        return 0.3
    first_line = back.partition("\n")[0]
    if _CHANGE_ENTRY.fullmatch(front) or _CODE.search(front):
        return 0.2
    if first_line.endswith((";", "{", "[", '",', "\\")):
        return 0.3
    if front.endswith(":"):  # introduces an example more often than it asks
        return 0.4
    if "?" in front or "__" in front or len(front.split()) <= _MAX_TERM_WORD_COUNT:
        return 1
    if _SENTENCE_END.search(front):  # an instruction, such as `Name the three …`
        return 0.8
    return 0.1 if back[0].islower() else 0.6  # a sentence that goes on in the next line


def rate_lengths(cards: Sequence[Card]) -> float:
    """Return a value from 0 to 1 that is lower the more of `cards` have long answers, as sections of notes do."""
    ratings = []
    for card in cards[:SAMPLE_SIZE]:
        line_count = sum(line.has_content for line in card.back)
        excess_count = max(line_count - _MAX_DEFINITION_LINE_COUNT, 0)
        front = get_text(card.front)
        if is_question(front) or is_instruction(front):
            # A layout that misses questions has long answers, so the one with the shortest answers is the best.
            has_gaps = _count_wide_gaps(card.back) >= _MIN_WIDE_GAP_COUNT
            ratings.append(1 if line_count == 1 else _GAPPED_ANSWER_RATING if has_gaps else _LONG_ANSWER_RATING)
        else:
            ratings.append(1 / (1 + excess_count * _PENALTY_PER_LINE))
    return sum(ratings) / max(len(ratings), 1)


def _count_wide_gaps(lines: Sequence[Line]) -> int:
    """Return the number of blank lines that follow a blank line. Such gaps separate cards rather than paragraphs."""
    return sum(first.line_type is second.line_type is LineType.BLANK for first, second in pairwise(trim_lines(lines)))
