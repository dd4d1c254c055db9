"""Selects the layout that explains a text best, and builds its notes."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence

from ankigen.diagnostics import Diagnostic, format_excerpt, make_notice, make_warning
from ankigen.model import Note, SourceRange
from ankigen.readers.base import ParseResult, Source
from ankigen.readers.markdown_document import MAX_HEADING_LENGTH, MarkdownDocument, complete_note, format_heading_tags
from ankigen.readers.pasted.cards import Card, ContenderTest, Layout, remove_chat_phrases, remove_footers
from ankigen.readers.pasted.fences import unwrap_fences
from ankigen.readers.pasted.fields import build_field
from ankigen.readers.pasted.lexer import Document, lex_document
from ankigen.readers.pasted.lines import Line
from ankigen.readers.pasted.questions import is_card_title
from ankigen.readers.records.mapper import build_notes
from ankigen.readers.records.model import CardRecord, Choice, Value
from ankigen.record import Record
from ankigen.syntax.lines import strip_heading_markup

LayoutParser = Callable[[Document, ContenderTest], Iterable[Layout]]

_MIN_UNWRAPPING_GAIN = 1.5  # fences are code, unless they hold a large part of the cards
_MIN_COMPLETE_RATIO = 0.5  # below which the labels of a layout are in doubt
_COVERAGE_RANGE = (0.4, 0.95)  # over which the confidence in a layout without labels rises from 0 to 1
_LABEL_EXCERPT_WIDTH = 100


class _Candidate(Record, frozen=True):
    document: Document
    layout: Layout
    score: float


def read_best_layout(source: Source, parse_layouts: LayoutParser) -> ParseResult:
    """Return the notes of the best of the layouts that `parse_layouts` proposes for `source`."""
    if source.is_repository_metadata:
        return ParseResult()
    candidate = _find_best_candidate(source, parse_layouts)
    return _build_result(candidate.document, candidate.layout, source) if candidate.layout.cards else ParseResult()


def _find_best_candidate(source: Source, parse_layouts: LayoutParser) -> _Candidate:
    candidate = _select_layout(lex_document(source, source.text), parse_layouts, min_score=-1)
    if candidate.score < 1 and (unwrapped_text := unwrap_fences(source.text)) != source.text:
        unwrapped = _select_layout(lex_document(source, unwrapped_text), parse_layouts, min_score=candidate.score)
        if _count_cards(unwrapped.layout) > _count_cards(candidate.layout) * _MIN_UNWRAPPING_GAIN:
            return unwrapped
    return candidate


def _count_cards(layout: Layout) -> int:
    return sum([card.is_complete for card in layout.cards])


def _select_layout(document: Document, parse_layouts: LayoutParser, min_score: float) -> _Candidate:
    """Return the first layout with the highest score above `min_score`. A score is at most the plausibility."""
    best = _Candidate(document=document, layout=Layout(), score=min_score)

    def is_contender(max_plausibility: float) -> bool:
        return max_plausibility > best.score

    for layout in parse_layouts(document, is_contender):
        if layout.cards and is_contender(layout.plausibility):
            complete_ratio = _count_cards(layout) / len(layout.cards)
            score = _measure_coverage(document, layout) * layout.plausibility * complete_ratio
            if score > best.score:
                best = _Candidate(document=document, layout=layout, score=score)
    return best


def _measure_coverage(document: Document, layout: Layout) -> float:
    """Return the share of the text lines that `layout` explains."""
    explained_lines = layout.structure_lines | document.chat_lines
    for card in layout.cards:
        if card.is_complete:
            explained_lines.update(range(card.first_line, card.find_last_line() + 1))
    return len(explained_lines & document.text_lines) / max(len(document.text_lines), 1)


def _rate_coverage(coverage: float) -> float:
    lowest, highest = _COVERAGE_RANGE
    return min(max(coverage - lowest, 0) / (highest - lowest), 1)


def _build_result(document: Document, layout: Layout, source: Source) -> ParseResult:
    remove_chat_phrases(layout.cards)
    layout.structure_lines |= remove_footers(layout.cards)
    markdown = document.markdown
    headings = _HeadingTracker(document)
    records = [_build_record(card, layout, headings.find_tags(card), markdown.source_lines) for card in layout.cards]
    diagnostics = list(markdown.diagnostics)
    diagnostics += [make_warning(source.path, line, "bad-key", message) for line, message in layout.key_conflicts]
    if layout.omitted_labels:
        names = format_excerpt(", ".join(layout.omitted_labels), _LABEL_EXCERPT_WIDTH)
        message = f"the labels {names} hold an application's review data, so they are on no card"
        diagnostics.append(make_notice(source.path, min(layout.omitted_labels.values()), "unused-column", message))
    notes = list(_apply_options(build_notes(records, source, diagnostics), markdown, source, diagnostics))

    text_lines = {line.number for line in document.labelled_lines if line.has_content and line.text}
    # In a document in which only a shape repeats, every line that lacks the shape is evidence against it.
    complete_ratio = min(len(notes) / len(records) / _MIN_COMPLETE_RATIO, 1)
    coverage = complete_ratio if layout.is_declared else _rate_coverage(_measure_coverage(document, layout))
    markup_lines = set(range(1, len(markdown.source_lines) + 1)) - text_lines
    return ParseResult(
        notes=notes,
        diagnostics=diagnostics,
        title=markdown.get_title() if headings.has_title else "",
        structure_lines=markup_lines | headings.used_lines | layout.structure_lines,
        confidence=layout.plausibility * coverage,
        is_declared=layout.is_declared and _count_cards(layout) * 2 > len(layout.cards),
        has_ambiguous_labels=layout.has_ambiguous_labels and not source.front_matter.get("deck"),
    )


def _build_record(card: Card, layout: Layout, tags: tuple[str, ...], source_lines: Sequence[str]) -> CardRecord:
    labelled_lines = [*zip(layout.labels, (card.front, card.back), strict=True)]
    labelled_lines += [(part.label, part.lines) for part in card.parts]
    last_line = card.find_last_line()
    return CardRecord(
        values=[
            Value(label=label, field=build_field(lines, source_lines, card.first_line))
            for label, lines in labelled_lines
        ],
        source_range=SourceRange(
            start_line=card.first_line, end_line=last_line, end_column=len(source_lines[last_line - 1])
        ),
        choices=[
            Choice(
                field=build_field(part.lines, source_lines, card.first_line),
                label=part.label,
                is_correct=part.is_correct,
            )
            for part in card.choices
        ],
        tags=tags,
    )


def _apply_options(
    notes: Sequence[Note], markdown: MarkdownDocument, source: Source, diagnostics: list[Diagnostic]
) -> Iterator[Note]:
    """Yield `notes` with the options that comments such as `<!-- id: x -->` give them."""
    option_lines = [line for line in markdown.lines if line.options]
    numbers = [line.number for line in option_lines]
    for note in notes:
        lines = option_lines[bisect_left(numbers, note.line) : bisect_right(numbers, note.source_range.end_line)]
        result = complete_note(note, lines, markdown, source) if lines else note
        if isinstance(result, Note):
            yield result._replace(source_range=note.source_range) if lines else result
        else:
            diagnostics.append(result)


class _HeadingTracker:
    """Gives each card, in source order, the tag of the headings above it."""

    def __init__(self, document: Document) -> None:
        self._headings = [line for line in document.labelled_lines if line.level]
        self._title_line = self._headings[0] if self._headings and document.markdown.get_title() else None
        self._next_index = 0
        self._previous_end = 0  # the last line of the previous card
        self._stack: list[Line] = []
        self._tags: tuple[str, ...] = ()
        self.used_lines: set[int] = set()
        self.has_title = False

    def find_tags(self, card: Card) -> tuple[str, ...]:
        start_index = self._next_index
        while self._next_index < len(self._headings) and self._headings[self._next_index].number < card.first_line:
            heading = self._headings[self._next_index]
            self._next_index += 1
            if heading is self._title_line:
                self.has_title = not is_card_title(heading)
                self.used_lines.add(heading.number)
            elif heading.number > self._previous_end:
                self._stack = [*(line for line in self._stack if line.level < heading.level), heading]
        if self._next_index > start_index:
            self.used_lines.update(line.number for line in self._stack)
            names = [
                strip_heading_markup(line.text[:MAX_HEADING_LENGTH]) for line in self._stack if not is_card_title(line)
            ]
            self._tags = format_heading_tags(names)
        self._previous_end = card.find_last_line()
        return self._tags
