"""Finds the cards among the paragraphs of an Obsidian note."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Literal, get_args

from ankigen.diagnostics import Diagnostic, format_excerpt, make_notice, make_warning
from ankigen.model import Field
from ankigen.patterns import define_pattern
from ankigen.readers.markdown_document import DocumentLine, compute_line_range, dedent_lines, join_field_lines
from ankigen.readers.obsidian.cloze import BraceSyntax, convert_deletions
from ankigen.readers.obsidian.containers import Container, strip_quote_prefixes
from ankigen.readers.obsidian.dialect import Dialect
from ankigen.readers.obsidian.inline import LINE_PREFIX, InlineCard, InlineForm
from ankigen.readers.obsidian.lines import (
    DECK_TAG,
    END_MARKER,
    TAG,
    find_card_tag,
    find_tagged_deck,
    is_question_end,
    is_separator,
    is_tag_line,
)
from ankigen.readers.obsidian.paragraphs import (
    Paragraph,
    ends_card,
    find_end_markers,
    join_paragraphs,
    split_paragraphs,
)
from ankigen.record import Record
from ankigen.syntax.lines import measure_indent
from ankigen.syntax.spans import replace_outside_spans

CardType = Literal["basic", "reversed", "cloze", "reminder"]
_LIST_ITEM = define_pattern(r"\s*(?:[-*+]|\d{1,9}[.)]) ")
_DATAVIEW_FORMS = (InlineForm.FIELD, InlineForm.METADATA)


class ObsidianCard(Record, frozen=True):
    card_type: CardType
    front: Field | None
    back: Field | None
    lines: Sequence[DocumentLine]
    deck: str
    tags: tuple[str, ...]


class ObsidianCardParser:
    """A state machine over paragraphs. Its state is the current deck and the previous paragraph, if that is unused."""

    def __init__(self, dialect: Dialect, path: str) -> None:
        self.cards: list[ObsidianCard] = []
        self.diagnostics: list[Diagnostic] = []
        self._dialect = dialect
        self._path = path
        self._deck = dialect.default_deck
        self._end_marker_indexes: dict[int, int] = {}
        self._unused_paragraph: Paragraph = []  # the question, if the next paragraph starts with a separator

    def parse_lines(self, lines: list[DocumentLine]) -> None:
        indexes_by_number = {line.number: index for index, line in enumerate(lines)}
        start = 0
        for container in self._dialect.containers:
            self._parse_paragraphs(list(split_paragraphs(lines[start : indexes_by_number[container.lines[0].number]])))
            self._add_container_card(container)
            start = indexes_by_number[container.lines[-1].number] + 1
        self._parse_paragraphs(list(split_paragraphs(lines[start:])))

    def _parse_paragraphs(self, paragraphs: list[Paragraph]) -> None:
        self._unused_paragraph = []
        self._end_marker_indexes = find_end_markers(paragraphs)
        index = 0
        while index < len(paragraphs):
            if any(map(is_question_end, paragraphs[index])):
                index = self._handle_question_paragraph(paragraphs, index)
            else:
                index = self._handle_plain_paragraph(paragraphs, index)

    def _handle_plain_paragraph(self, paragraphs: list[Paragraph], index: int) -> int:
        """Parse the paragraph at `index` and the rest of its last card. Return the index of the next paragraph."""
        end = self._find_plain_card_end(paragraphs, index)
        lines = join_paragraphs(paragraphs[index:end])
        card_count = len(self.cards)
        self._parse_inline_and_cloze_cards(lines)
        is_delimiter = lines[0].line_type == "rule" or lines[0].text == END_MARKER
        self._unused_paragraph = lines if len(self.cards) == card_count and not is_delimiter else []
        return end

    def _find_plain_card_end(self, paragraphs: list[Paragraph], index: int) -> int:
        """Return the index after the paragraphs that continue a cloze card or a list item at `index`."""
        paragraph = paragraphs[index]
        end = index + 1
        if any(map(self._get_inline_card, paragraph)):
            while end < len(paragraphs) and self._dialect.has_list_answers and _is_indented_content(paragraphs[end]):
                if self._has_deletion(paragraphs[end]):
                    break
                end += 1
        elif (marker_index := self._end_marker_indexes.get(end)) and self._has_deletion(paragraph):
            while end < marker_index and not any(map(self._get_inline_card, paragraphs[end])):
                end += 1
        return end

    def _has_deletion(self, lines: list[DocumentLine]) -> bool:
        return bool(convert_deletions("\n".join(line.text for line in lines), self._dialect.brace_syntax))

    def _has_plain_card(self, lines: list[DocumentLine]) -> bool:
        return any(map(self._get_inline_card, lines)) or self._has_deletion(lines)

    def _add_container_card(self, container: Container) -> None:
        front = _join_as_text(container.front)
        card_type = next((name for name in get_args(CardType) if name == container.card_type), None)
        if not card_type:
            message = f"skipped: key type: expected one of {', '.join(get_args(CardType))}, got `{container.card_type}`"
            first_line, last_line = container.lines[0].number, container.lines[-1].number
            self.diagnostics.append(make_warning(self._path, first_line, "skipped-card", message, end_line=last_line))
            return
        if front and card_type == "cloze":
            front = front._replace(text=convert_deletions(front.text, BraceSyntax.NUMBERED) or front.text)
        self._add_card(card_type, front, join_field_lines(container.back), list(container.lines), [])

    def _handle_question_paragraph(self, paragraphs: list[Paragraph], index: int) -> int:
        """Parse the paragraph at `index` and the rest of its last answer. Return the index of the next paragraph."""
        lines = paragraphs[index]
        if _is_standalone_marker(lines[0]):
            lines = self._unused_paragraph + lines
        if _is_reminder(lines[-1]):
            end = index + 1
        else:
            end = self._find_answer_end(paragraphs, index + 1, is_answer_empty=is_question_end(lines[-1]))
            if lines[0].level and any(map(find_card_tag, lines)):
                end = self._find_section_end(paragraphs, end, lines[0].level)
        self._parse_multiline_cards(join_paragraphs([lines, *paragraphs[index + 1 : end]]))
        self._unused_paragraph = []
        return end

    def _find_answer_end(self, paragraphs: list[Paragraph], start: int, is_answer_empty: bool) -> int:
        """Return the index after an answer's last paragraph: `start`, unless it is empty or an end marker follows."""
        if start in self._end_marker_indexes:
            return self._end_marker_indexes[start]
        if not is_answer_empty or start == len(paragraphs) or ends_card(paragraphs[start]):
            return start
        return start if any(map(self._get_inline_card, paragraphs[start])) else start + 1

    def _find_section_end(self, paragraphs: list[Paragraph], start: int, level: int) -> int:
        """Return the index of the first paragraph from `start` that is a card or ends the section at `level`."""
        for index in range(start, len(paragraphs)):
            paragraph = paragraphs[index]
            first_line = paragraph[0]
            if 0 < first_line.level <= level or first_line.line_type == "rule" or first_line.text == END_MARKER:
                return index
            if _is_standalone_marker(first_line):
                return max(index - 1, start)
            if any(map(is_question_end, paragraph)) or self._has_plain_card(paragraph) or is_tag_line(first_line):
                return index - 1 if index > start and paragraphs[index - 1][0].level else index
        return len(paragraphs)

    def _parse_multiline_cards(self, lines: list[DocumentLine]) -> None:
        """Add the cards of `lines`, which include a marker: a `?` line or a `#card` tag."""
        marker_indexes = [index for index, line in enumerate(lines) if is_question_end(line)]
        start = self._find_question_start(lines, marker_indexes[0])
        self._parse_inline_and_cloze_cards(lines[:start])
        for marker_index, next_marker_index in zip_longest(marker_indexes, marker_indexes[1:]):
            next_start = len(lines)
            if next_marker_index is not None:
                next_start = max(_get_last_question_index(lines, next_marker_index), marker_index + 1)
            later_indexes = range(marker_index + 2, next_start)  # an answer has at least one line
            end = next((index for index in later_indexes if self._ends_answer(lines[index])), next_start)
            if _is_reminder(lines[marker_index]):
                end = marker_index + 1
            self._add_multiline_card(lines[start:marker_index], lines[marker_index], lines[marker_index + 1 : end])
            self._parse_inline_and_cloze_cards(lines[end:next_start])
            if next_marker_index is not None and end == next_start and is_separator(lines[next_marker_index]):
                message = "no empty line separates this card from the one above, so its question is only one line"
                line_number = lines[next_marker_index].number
                self.diagnostics.append(make_warning(self._path, line_number, "joined-line", message))
            start = next_start

    def _find_question_start(self, lines: list[DocumentLine], marker_index: int) -> int:
        """Return the index after the last one-line card or tag line above the question that ends at `marker_index`."""
        for index in reversed(range(_get_last_question_index(lines, marker_index))):
            if self._get_inline_card(lines[index]) or is_tag_line(lines[index]):
                return index + 1
        return 0

    def _ends_answer(self, line: DocumentLine) -> bool:
        card = self._get_inline_card(line)
        if card and card.form is InlineForm.QUESTION:
            return True
        return is_tag_line(line) and find_tagged_deck(line) is not None

    def _add_multiline_card(self, front: list[DocumentLine], marker: DocumentLine, back: list[DocumentLine]) -> None:
        lines = [*front, marker, *back]
        tags = []
        card_type: CardType = "reversed" if marker.text.endswith("??") else "basic"
        if card_tag := find_card_tag(marker):
            suffix = marker.text[card_tag.end() :]
            tags = TAG.findall(DECK_TAG.sub("", suffix))
            front = [*front, marker._replace(text=marker.text[: card_tag.start()].rstrip())]
            back = [marker._replace(text=TAG.sub("", suffix).strip(), level=0), *back]
            card_type = "reversed" if card_tag["variant"] == "reverse" else "basic"
            if card_tag["variant"] in ("reminder", "spaced") and not any(line.text for line in back):
                card_type = "reminder"
        elif marker.text.startswith(">"):  # the whole card is in a quote or a callout
            front = strip_quote_prefixes(front)
            back = strip_quote_prefixes(back)
        self._add_card(card_type, _join_as_text(front), join_field_lines(back), lines, tags)

    def _get_inline_card(self, line: DocumentLine) -> InlineCard | None:
        """Return the one-line card of `line`, if its form makes a card in this note."""
        card = self._dialect.inline_cards.get(line.number)
        if not card:
            return None
        if card.form is InlineForm.METADATA:  # after vocabulary cards like `Hund:: dog`, `status:: Zustand` is one too
            return card if InlineForm.FIELD in self._dialect.card_forms and self.cards and card.back else None
        return card if card.form in self._dialect.card_forms else None

    def _parse_inline_and_cloze_cards(self, lines: list[DocumentLine]) -> None:
        """Add the one-line cards of `lines`, and the cloze cards between them."""
        cloze_lines: list[DocumentLine] = []
        index = 0
        while index < len(lines):
            line = lines[index]
            index += 1
            card = self._get_inline_card(line)
            candidate = self._dialect.inline_cards.get(line.number)
            has_only_tags = is_tag_line(line)
            is_metadata = has_only_tags or (candidate is not None and candidate.form in _DATAVIEW_FORMS)
            # The Flashcards plugin makes a card of each line.
            starts_cloze_card = self._dialect.brace_syntax is BraceSyntax.SINGLE and line.line_type != "literal"
            if card or is_metadata or starts_cloze_card:
                self._add_cloze_card(cloze_lines)
                cloze_lines = []
            if card:
                children = self._collect_children(lines, index)
                self._add_inline_card(card, line, children)
                index += len(children)
                continue
            if candidate and candidate.form is not InlineForm.METADATA:
                self._report_rejected_candidate(candidate, line)
            if (has_only_tags or line.level) and (deck := find_tagged_deck(line)) is not None:
                self._deck = deck
            if not is_metadata:
                cloze_lines.append(line)
        self._add_cloze_card(cloze_lines)

    def _collect_children(self, lines: list[DocumentLine], start: int) -> list[DocumentLine]:
        """Return the lines from `start` that are indented below the list item above them, up to the next card."""
        item_text = lines[start - 1].text
        if not self._dialect.has_list_answers or not _LIST_ITEM.match(item_text):
            return []
        item_indent = measure_indent(item_text)
        end = start
        while end < len(lines):
            line = lines[end]
            if line.text and measure_indent(line.text) <= item_indent:
                break
            if line.line_type != "literal" and (
                line.number in self._dialect.inline_cards or self._has_deletion([line])
            ):
                break
            end += 1
        return lines[start:end]

    def _report_rejected_candidate(self, candidate: InlineCard, line: DocumentLine) -> None:
        category = "a Dataview field" if candidate.form is InlineForm.FIELD else "prose"
        message = f"{format_excerpt(line.text)} is read as {category}; to make it a card, put spaces around its ::"
        self.diagnostics.append(make_notice(self._path, line.number, "doubtful-card", message))

    def _add_inline_card(self, card: InlineCard, line: DocumentLine, children: list[DocumentLine]) -> None:
        back_text, tags = self._split_trailing_tags(card.back)
        front = Field(text=card.front, line=line.number, source_range=compute_line_range(line, line))
        back = front._replace(text=back_text) if back_text else None
        if children:
            back = join_field_lines([line._replace(text=back_text, level=0), *dedent_lines(children)])
        self._add_card("reversed" if card.is_reversed else "basic", front, back, [line, *children], tags)

    def _add_cloze_card(self, lines: list[DocumentLine]) -> None:
        """Add `lines` as a cloze card if they contain a deletion."""
        field = _join_as_text(lines)
        if not field:
            return
        text = convert_deletions(field.text, self._dialect.brace_syntax)
        if not text:
            return
        if len(lines) == 1 and (line_prefix := LINE_PREFIX.match(text)):
            text = text[line_prefix.end() :]
            field = field._replace(line=lines[0].number)
        text, tags = self._split_trailing_tags(text)
        self._add_card("cloze", field._replace(text=text), None, lines, tags)

    def _split_trailing_tags(self, text: str) -> tuple[str, list[str]]:
        """Return `text` without the tags at its end, and those tags, if the dialect has trailing tags."""
        words = text.split(" ") if self._dialect.has_trailing_tags and "#" in text else [text]
        tags = []
        while len(words) > 1 and TAG.fullmatch(words[-1]) and not DECK_TAG.match(words[-1]):
            tags.append(words.pop().removeprefix("#"))
        return " ".join(words).rstrip(), tags[::-1]

    def _add_card(
        self, card_type: CardType, front: Field | None, back: Field | None, lines: list[DocumentLine], tags: list[str]
    ) -> None:
        front, front_decks = _split_deck_tags(front)
        back, back_decks = _split_deck_tags(back)
        decks = front_decks + back_decks  # a deck tag inside a card applies to that card only
        card = ObsidianCard(
            card_type=card_type,
            front=front,
            back=back,
            lines=lines,
            deck=decks[0] if decks else self._deck,
            tags=tuple(tag.replace("/", "::") for tag in tags),
        )
        self.cards.append(card)


def _split_deck_tags(field: Field | None) -> tuple[Field | None, list[str]]:
    """Return `field` without its deck tags, and the decks that they name."""
    decks: list[str] = []
    if not field or "#" not in field.text:
        return field, decks

    def collect_deck(match: re.Match[str], _: str) -> str:
        decks.append(match["deck"] or "")
        return ""

    return field._replace(text=replace_outside_spans(DECK_TAG, collect_deck, field.text).rstrip()), decks


def _join_as_text(lines: list[DocumentLine]) -> Field | None:
    """Return `lines` as one field in which headings are ordinary text."""
    return join_field_lines([line._replace(level=0) for line in lines])


def _is_reminder(line: DocumentLine) -> bool:
    card_tag = find_card_tag(line)
    return card_tag is not None and card_tag["variant"] == "reminder"


def _is_indented_content(paragraph: Paragraph) -> bool:
    return paragraph[0].text[:1].isspace() and not any(map(is_question_end, paragraph))


def _is_standalone_marker(line: DocumentLine) -> bool:
    """Return whether `line` ends a question and has none of its text."""
    return is_separator(line) or (is_tag_line(line) and find_card_tag(line) is not None)


def _get_last_question_index(lines: list[DocumentLine], marker_index: int) -> int:
    return marker_index - 1 if _is_standalone_marker(lines[marker_index]) else marker_index
