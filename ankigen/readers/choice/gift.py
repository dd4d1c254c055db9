"""Reads Moodle's GIFT format."""

import re
from collections.abc import Iterator, Sequence

from ankigen.patterns import define_pattern
from ankigen.readers.pasted.cards import Card, Layout, Part
from ankigen.readers.pasted.lines import Line, LineType
from ankigen.record import Record

_QUESTION = define_pattern(
    r"(?s)\s*+(?:::(?P<title>(?:[^\\:]|\\.|:(?!:))*+)::)?(?P<before>(?:[^\\{]|\\.)*+)\{(?P<answers>(?:[^\\}]|\\.)*+)\}(?P<after>.*)"
)
_ANSWER = define_pattern(r"(?s)(?P<sign>[=~])\s*(?:%(?P<weight>-?\d+(?:\.\d+)?)%)?(?P<text>(?:[^\\=~]|\\.)*+)")
# In a list with an answer on each line, authors often leave `=` and `~` inside an answer unescaped.
_ANSWER_LINE = define_pattern(
    r"(?m)^\s*+(?P<sign>[=~])\s*(?:%(?P<weight>-?\d+(?:\.\d+)?)%)?(?P<text>.*(?:\n(?![ \t]*[=~]).*)*)"
)
# What a title or a question with choices needs: other text with braces, such as TeX, is not parsed.
_ANSWERS_START = define_pattern(r"(?i)^\s*+::|\{\s*+(?:[=~#tf]|$)")
_FEEDBACK = define_pattern(r"(?<!\\)#")
_TRUTH_VALUE = define_pattern(r"(?si)\s*(?P<value>true|false|t|f)\s*(?:#(?P<feedback>.*))?")
_FORMAT = define_pattern(r"^\s*\[(?:html|moodle|plain|markdown)\]")
_ESCAPE = define_pattern(r"\\([~=#{}:\\n])")
_BRACE = define_pattern(r"\\.|[{}]")
_RANGE = define_pattern(r"\s*(?P<value>-?[\d.]+):(?P<tolerance>[\d.]+)\s*")
_CATEGORY = "$CATEGORY:"
_GENERAL_FEEDBACK = "####"
_FULL_CREDIT = 100
_BLANK = "_____"


class _Answer(Record, frozen=True):
    text: str
    feedback: str
    is_correct: bool
    is_choice: bool = True  # whether it has the sign `~`, which makes the question one with choices


def parse_gift(lines: Sequence[Line]) -> list[Layout]:
    if not any(_ANSWERS_START.search(line.text) for line in lines if "{" in line.text or "::" in line.text):
        return []
    layout = Layout(is_declared=True)
    has_choices = False
    for block in _split_blocks(lines, layout.structure_lines):
        question = _QUESTION.fullmatch("\n".join(line.text for line in block))
        if question and (card := _build_card(question, block)):
            layout.cards.append(card)
            has_choices |= bool(card.choices or question["title"])
    return [layout] if has_choices else []


def _split_blocks(lines: Sequence[Line], comment_lines: set[int]) -> Iterator[list[Line]]:
    """Yield the lines of each question. Add the numbers of comments and categories to `comment_lines`."""
    block: list[Line] = []
    is_open = False  # whether the braces around the answers are
    for line in lines:
        text = line.text.lstrip()
        if text.startswith(("//", _CATEGORY)):
            comment_lines.add(line.number)
            continue
        if block and (text.startswith("::") or not (line.has_content or is_open)):
            yield block
            block, is_open = [], False
        if line.has_content:
            block.append(line)
            braces = [brace for brace in _BRACE.findall(text) if len(brace) == 1]
            is_open = braces[-1] == "{" if braces else is_open
    if block:
        yield block


def _build_card(question: re.Match[str], block: Sequence[Line]) -> Card | None:
    """Return the card of `question`, or `None` if its braces hold no answers."""
    answers_text, _, general_feedback = question["answers"].partition(_GENERAL_FEEDBACK)
    number = block[0].number
    front = question["before"] + (f"{_BLANK}{question['after']}" if question["after"].strip() else "")
    card = Card(
        first_line=number,
        last_line=block[-1].number,
        front=_make_lines(front.strip() or question["title"] or "", number),
    )
    feedback = [general_feedback]
    answers_text = answers_text.strip()
    if truth := _TRUTH_VALUE.fullmatch(answers_text):
        is_true = truth["value"][0] in "Tt"
        answers = [
            _Answer(text="True", feedback="", is_correct=is_true),
            _Answer(text="False", feedback="", is_correct=not is_true),
        ]
        feedback[:0] = _FEEDBACK.split(truth["feedback"] or "")
    elif answers_text.startswith("#"):
        numbers = answers_text[1:].strip()
        answers = [
            _format_number(answer) for answer in _parse_answers(numbers if numbers.startswith("=") else f"={numbers}")
        ]
    elif answers_text.startswith(("=", "~")):
        answers = _parse_answers(answers_text)
    elif question["title"]:  # one short answer, or an essay, which is reported for its missing answer
        answers = _parse_answers(f"={answers_text}")
    else:
        return None

    if not any(answer.is_choice for answer in answers):
        _set_open_answer(card, [answer for answer in answers if answer.is_correct])
    else:
        card.choices = [
            Part(label="", lines=_make_lines(answer.text, number), is_correct=answer.is_correct) for answer in answers
        ]
    feedback[:0] = [
        answer.feedback if answer.is_correct else f"{answer.text}: {answer.feedback}"
        for answer in answers
        if answer.feedback
    ]
    if explanation := "\n".join(filter(None, map(str.strip, feedback))):
        card.parts.append(Part(label="Explanation", lines=_make_lines(explanation, number)))
    return card


def _parse_answers(text: str) -> list[_Answer]:
    matches = list(_ANSWER_LINE.finditer(text))
    matches = matches if len(matches) > 1 else list(_ANSWER.finditer(text))
    # Beside an answer with full credit, one with partial credit is not correct.
    has_full_credit = any(match["sign"] == "=" and not match["weight"] for match in matches)
    answers = []
    for match in matches:
        answer_text, *feedback = _FEEDBACK.split(match["text"], maxsplit=1)
        weight = float(match["weight"] or (_FULL_CREDIT if match["sign"] == "=" else 0))
        is_correct = weight >= _FULL_CREDIT if has_full_credit else weight > 0
        answers.append(
            _Answer(
                text=answer_text.strip(),
                feedback="".join(feedback).strip(),
                is_correct=is_correct,
                is_choice=match["sign"] == "~",
            )
        )
    return answers


def _format_number(answer: _Answer) -> _Answer:
    number = _RANGE.fullmatch(answer.text)
    if not number:
        return answer
    is_exact = not number["tolerance"].strip("0.")
    return answer._replace(text=number["value"] if is_exact else f"{number['value']} ± {number['tolerance']}")


def _set_open_answer(card: Card, answers: Sequence[_Answer]) -> None:
    """Give `card` its accepted answers or, for a matching question, its pairs."""
    pairs = [answer.text.partition("->") for answer in answers]
    if len(pairs) > 1 and all(arrow for _, arrow, _ in pairs):
        pairs = [pair for pair in pairs if pair[0].strip()]
        card.front += _make_lines("\n".join(f"- {item.strip()}" for item, _, _ in pairs), card.first_line)
        text = "\n".join(f"- {item.strip()} → {match.strip()}" for item, _, match in pairs)
    else:
        text = "\n".join(answer.text for answer in answers)
    card.back = _make_lines(text, card.first_line)


def _make_lines(text: str, number: int) -> list[Line]:
    """Return the GIFT `text` without its escapes and its format."""
    text = _ESCAPE.sub(lambda escape: "\n" if escape[1] == "n" else escape[1], _FORMAT.sub("", text)).strip()
    return [Line(line_type=LineType.TEXT, number=number, text=text, is_inline=True)] if text else []
