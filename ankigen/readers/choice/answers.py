"""Reads the key and the explanation that follow the choices of a question."""

from collections.abc import Callable, Sequence

from ankigen.patterns import define_pattern
from ankigen.readers.choice.markers import Family, parse_marker
from ankigen.readers.pasted.cards import Card, Part, get_text
from ankigen.readers.pasted.lines import (
    Line,
    LineType,
    find_content,
    make_text_line,
    remove_bold,
    remove_label,
    trim_lines,
)
from ankigen.readers.pasted.prefix import EMOJI
from ankigen.readers.pasted.vocabulary import REVEAL_CAPTION, LabelType

EXPLANATION_LABEL = "Explanation"
VALUE_TYPES = (LabelType.ANSWER, LabelType.EXPLANATION, LabelType.SUPPLEMENT)

_MAX_KEY_DISTANCE = 8  # in lines, from its label
_BARE_KEY = define_pattern(r"[\W_]{0,9}(?:[A-Ha-hА-Еа-е](?:(?:, ?| and )[A-Ha-h]){0,7}|[1-9])[\W_]{0,9}")
# What introduces a key that has no label: a sentence, a check mark or an arrow.
_KEY_INTRODUCTION = define_pattern(
    rf"""(?ix)(?:[\s>*_(-]|=(?=[=>])){{0,12}}+
    (?: {EMOJI}{{0,3}}[ ]?\*{{0,2}}
        (?:(?:the[ ])?(?:correct[ ]|right[ ])?(?:answer|option)s?[ ](?:is|are)|(?:correct[ ])?ans(?:wer)?|(?:option|right)(?=:))
        \*{{0,2}}:?[ ](?=\W{{0,4}}\w\b)
      | [✅✔✓→👉➡]\ufe0f?[ ]? | (?<=[-=]>[ ])(?=[a-h]\b) )"""
)
_KEY_DECORATION = define_pattern(rf"(?:\s|{EMOJI}|[>→] |- )*")


def find_unlabelled_key(line: Line) -> Line | None:
    """Return the key that `line` gives without a label, as in `b` or `The correct answer is B.`"""
    if line.line_type is not LineType.TEXT:
        return None
    is_bare_key = _BARE_KEY.fullmatch(line.text) and line.prefix.number is None
    return _find_introduced_key(line) or (line if is_bare_key else None)


def _find_introduced_key(line: Line) -> Line | None:
    introduction = _KEY_INTRODUCTION.match(line.text) if line.line_type is not LineType.LITERAL else None
    return make_text_line(line, introduction.end()) if introduction else None


def parse_answer(card: Card, lines: Sequence[Line], indexes: range, ends_card: Callable[[int], bool]) -> int:
    """Read the values of `card` from the start of `indexes`, and return the index after them."""
    value: list[Line] | None = None
    loose_lines: list[Line] = []  # between the choices and the first value
    end = indexes.stop
    for index in indexes:
        line = lines[index]
        if value is card.back and not trim_lines(value[:_MAX_KEY_DISTANCE]) and (key := _find_introduced_key(line)):
            card.back = value = [key]
            continue
        if ends_card(index) or (line.is_boundary and not _is_inside_card(lines, index, card)):
            end = index
            break
        if (labelled_value := _open_value(card, line)) is not None:
            value = labelled_value
        elif line.is_boundary:
            continue
        elif value is not None:
            value.append(line)
        elif key := find_unlabelled_key(line):
            card.back = value = [key]
        elif not REVEAL_CAPTION.fullmatch(line.text):
            loose_lines.append(line)
    if trim_lines(loose_lines) and (value is not None or card.is_complete or card.highlighted_choices):
        card.parts.insert(0, Part(label=EXPLANATION_LABEL, lines=loose_lines))
    return end


def _open_value(card: Card, line: Line) -> list[Line] | None:
    """If `line` has the label of a value, add that value to `card` and return its lines."""
    prefix = line.prefix
    if prefix.label_type not in VALUE_TYPES and prefix.label != "tags":
        return None
    value = [remove_label(line)]
    if prefix.label_type is not LabelType.ANSWER:
        card.parts.append(Part(label=prefix.label_text, lines=value))
    elif any(key_line.has_content for key_line in card.back):
        card.parts.append(Part(label=EXPLANATION_LABEL, lines=value))
    else:
        card.back = value
    return value


def _is_inside_card(lines: Sequence[Line], index: int, card: Card) -> bool:
    """Return whether the heading, rule or end of a block at `index` has more of `card` at or after it."""
    line = lines[index]
    if line.line_type is LineType.END:
        return True
    if line.level:
        # `## Answers` above a list of keys is not the label of the last question's key.
        return line.prefix.label_type in VALUE_TYPES and not line.prefix.label.endswith(("s", "key"))
    next_index = find_content(lines, index + 1)
    return not card.back and next_index is not None and lines[next_index].prefix.label_type is LabelType.ANSWER


def split_key(card: Card) -> None:
    """Reduce `card.back` to the key. The lines below the key are an explanation."""
    lines = list(trim_lines(card.back))
    key_count = 1
    while key_count < len(lines) and (marker := parse_marker(lines[key_count])) and marker.family is Family.LETTER:
        key_count += 1
    if trim_lines(lines[key_count:]):
        card.parts.insert(0, Part(label=EXPLANATION_LABEL, lines=lines[key_count:]))
    card.back = list(map(_remove_decoration, lines[:key_count]))
    # `B lemon` is a letter and a text, unlike `A lemon` where no choice A reads so.
    for choice in card.choices if len(card.back) == 1 else ():
        if card.back[0].text.casefold() == f"{choice.label} {get_text(choice.lines)}".casefold():
            card.back[0] = card.back[0]._replace(text=choice.label)


def _remove_decoration(line: Line) -> Line:
    decoration = _KEY_DECORATION.match(line.text)
    return remove_bold(make_text_line(line, decoration.end() if decoration else 0))._replace(is_inline=True)
