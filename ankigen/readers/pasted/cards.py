"""The cards that a layout finds in pasted text, before they become notes."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ankigen.patterns import define_pattern
from ankigen.readers.pasted.lines import Line, LineType, find_last_number, is_question, trim_lines
from ankigen.readers.pasted.vocabulary import CARD_NOUN, CHAT_PHRASE

_MIN_REGULAR_CARD_COUNT = 2
_FOOTER = define_pattern(
    r"\W{0,9}\[[^\]]{1,40}\]\(#[^)]{0,60}\)\W{0,9}|[*_\\]{0,3}[-=~—#]{2,60}[^.]{0,40}[-=~—#]{2}[*_]{0,3}"
)


@dataclass
class Part:
    """A labelled value of a card, other than its two sides."""

    label: str
    lines: list[Line]
    is_correct: bool = False  # of a choice
    is_highlighted: bool = False  # whether a choice is bold or has the bullet `+`, which may mark it


@dataclass
class Card:
    first_line: int
    front: list[Line] = field(default_factory=list)
    back: list[Line] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    choices: list[Part] = field(default_factory=list)  # `back` is the key, unless a choice `is_correct`
    number: int | None = None  # by which a list of keys refers to the card
    last_line: int = 0  # if the card's lines are not all consecutive, the last of those that are

    @property
    def is_complete(self) -> bool:
        has_answer = find_last_number(self.back) or any(choice.is_correct for choice in self.choices)
        return bool(has_answer and find_last_number(self.front))

    @property
    def highlighted_choices(self) -> list[Part]:
        """The choices that stand out from the others."""
        choices = [choice for choice in self.choices if choice.is_highlighted]
        return choices if len(choices) < len(self.choices) else []

    @property
    def values(self) -> list[list[Line]]:
        if not (self.choices or self.parts):
            return [self.front, self.back]
        return [self.front, *[choice.lines for choice in self.choices], self.back, *[part.lines for part in self.parts]]

    @property
    def last_value(self) -> list[Line]:
        """The lines of the value that comes last in the source."""
        values = self.values[::-1]
        numbers = [lines[-1].number if lines else 0 for lines in values]
        return values[numbers.index(max(numbers))]

    def find_last_line(self) -> int:
        return self.last_line or max(self.first_line, *map(find_last_number, self.values))


@dataclass
class Layout:
    """One reading of a document."""

    cards: list[Card] = field(default_factory=list)
    plausibility: float = 1  # from 0 to 1: how unlikely it is that other text has this layout
    is_declared: bool = False  # whether labels or keys state that the text holds cards
    has_ambiguous_labels: bool = False  # as in `ParseResult`
    structure_lines: set[int] = field(default_factory=set)  # outside the cards, such as a table of keys
    key_conflicts: list[tuple[int, str]] = field(default_factory=list)  # the line and the message of each
    omitted_labels: dict[str, int] = field(default_factory=dict)  # with the first line of each
    labels: tuple[str, str] = ("Question", "Answer")  # of the two sides


# Returns whether a layout with at most the given plausibility can beat those proposed so far. If not, it is not built.
ContenderTest = Callable[[float], bool]


def get_text(lines: Sequence[Line]) -> str:
    return "\n".join([line.text for line in trim_lines(lines)]).strip()


def remove_chat_phrases(cards: Sequence[Card]) -> None:
    """Remove from the end of each card the paragraphs in which an assistant addresses its user."""
    values = [card.last_value for card in cards]
    if not values:
        return
    other_values = values[:-1]
    is_regular = len(other_values) >= _MIN_REGULAR_CARD_COUNT and not any(map(_find_paragraph_starts, other_values))
    for lines in values:
        is_last = lines is values[-1]
        for start in _find_paragraph_starts(lines):
            text = lines[start].text
            has_card_noun = CARD_NOUN.search(text) is not None
            if CHAT_PHRASE.match(text):
                is_chat = is_last or has_card_noun or "questions" in text
            else:
                # In any language: a last paragraph that no other card has, and that asks, exclaims or names the cards.
                is_prose = not lines[start].prefix.marker_end
                is_chat = (
                    is_last and is_regular and is_prose and (has_card_noun or is_question(text) or text.endswith("!"))
                )
            if is_chat:
                del lines[start:]
                break


def remove_footers(cards: Sequence[Card]) -> set[int]:
    """Remove a link or an ornament that ends most cards, such as `[Back to top](#top)`. Return its line numbers."""
    values = [lines for card in cards if len(trim_lines(lines := card.last_value)) > 1]
    counts = Counter(trim_lines(lines)[-1].text for lines in values)
    numbers = set()
    for lines in values:
        footer = trim_lines(lines)[-1]
        is_repeated = counts[footer.text] > max(len(cards) / 2, 1)
        if is_repeated and footer.line_type is LineType.TEXT and _FOOTER.fullmatch(footer.text):
            lines.remove(footer)
            numbers.add(footer.number)
    return numbers


def _find_paragraph_starts(lines: Sequence[Line]) -> list[int]:
    """Return the indexes at which the second and later paragraphs of text start."""
    if len(lines) <= 2:  # two paragraphs have a blank line between them
        return []
    first_index = next((index for index, line in enumerate(lines) if line.has_content), len(lines))
    return [
        index
        for index in range(first_index + 1, len(lines))
        if lines[index].line_type is LineType.TEXT and lines[index - 1].line_type is LineType.BLANK
    ]
