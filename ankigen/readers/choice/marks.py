"""Removes the marks that call a choice correct or wrong, which would reveal the answer."""

from collections.abc import Sequence

from ankigen.patterns import define_pattern
from ankigen.readers.choice.markers import CHECK, CROSS, Marker
from ankigen.readers.pasted.cards import Card, Part
from ankigen.readers.pasted.lines import Line, is_bold, make_text_line, remove_bold, remove_prefix

_CORRECT_WORD = (
    r"(?:correct(?: answer)?|right answer|answer|richtig|korrekt|correct[aeo]|correta|верно|правильн\w+(?: ответ)?)"
)
_WRONG_WORD = r"(?:incorrect|wrong|falsch|incorrect[aeo]|incorreta|неверно)"
_CORRECT_MARK = define_pattern(
    rf"(?i)^(?:{CHECK} ?|\**{_CORRECT_WORD}\**:\** )"
    rf"|(?: ?(?:{CHECK}(?: ?\**{_CORRECT_WORD}\**)?|[*_]{{0,2}}[(\[](?:{CHECK} ?)?(?:{_CORRECT_WORD}|{CHECK})[)\]][*_]{{0,2}}"
    rf"|(?:←|<-+| [-–—]) ?{_CORRECT_WORD})){{1,2}}(?=(?:\*\*)?$)|(?<=\S) {CHECK}(?= \(| [-–—] )"
)
_WRONG_MARK = define_pattern(rf"(?i)^(?:{CROSS} ?|\**{_WRONG_WORD}\**:\** )| ?(?:{CROSS}|\({_WRONG_WORD}\))$")
# Every mark contains one of these, and a search for them is much faster.
_MARK_PREFILTER = define_pattern(rf"{CHECK}|{CROSS}|corre|answer|richtig|korrekt|верно|правильн|wrong|falsch")
_TRAILING_STAR = define_pattern(r"[^*]*[^*\s](?P<mark> ?\\?\*)")
_QUESTION_KEY = define_pattern(r"(?<=[?.:]) ?[(\[]([A-H])[)\]]$|（ {0,3}([A-H]{1,6}) {0,3}）")
_MAX_MARKED_LENGTH = 2000


def build_choice(marker: Marker, lines: Sequence[Line]) -> Part:
    """Return the choice that `lines` hold, without `marker` and its marks."""
    first_line, *other_lines = lines
    line = remove_prefix(first_line, marker.end)
    is_correct = marker.is_checked
    if len(line.text) <= _MAX_MARKED_LENGTH and _MARK_PREFILTER.search(line.text.lower()):
        text, mark_count = _CORRECT_MARK.subn("", line.text)
        if text.strip():
            line = line._replace(text=(_WRONG_MARK.sub("", text) or text).strip())
            is_correct |= mark_count > 0
    plain_line = remove_bold(line)
    is_highlighted = is_bold(first_line) or plain_line is not line or first_line.prefix.bullet == "+"
    return Part(
        label=marker.label, lines=[plain_line, *other_lines], is_correct=is_correct, is_highlighted=is_highlighted
    )


def apply_weak_marks(card: Card) -> None:
    """If `card` has no key, take bold or a final `*` as its mark. Beside a key, `int *` is only a text."""
    if card.is_complete:
        return
    stars = [
        (choice, star)
        for choice in card.choices
        if (text := choice.lines[0].text).endswith("*") and (star := _TRAILING_STAR.fullmatch(text))
    ]
    if card.highlighted_choices:
        for choice in card.highlighted_choices:
            choice.is_correct = True
    elif len(stars) == 1:
        choice, star = stars[0]
        choice.lines[0] = choice.lines[0]._replace(text=star.string[: star.start("mark")])
        choice.is_correct = True
    else:
        _extract_question_key(card)


def _extract_question_key(card: Card) -> None:
    """Take as the key a letter in brackets that ends the question of `card`, or fills a gap in full-width brackets."""
    for index, line in enumerate(card.front):
        if key := _QUESTION_KEY.search(line.text):
            card.back = [make_text_line(line, *key.span(key.lastindex or 0))]
            card.front[index] = line._replace(
                text=line.text[: key.start()] + ("" if key[1] else "（ ）") + line.text[key.end() :]
            )
            return
