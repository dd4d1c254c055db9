"""Infers from a whole note which syntax makes cards. Prose has `::` and highlights too, so one line is not enough."""

from collections import Counter
from collections.abc import Mapping

from ankigen.anki.names import split_tags
from ankigen.readers.base import Source, share_parse
from ankigen.readers.markdown_document import DocumentLine, MarkdownDocument
from ankigen.readers.obsidian.cloze import BraceSyntax
from ankigen.readers.obsidian.containers import Container, find_containers
from ankigen.readers.obsidian.inline import InlineCard, InlineForm, parse_inline_card
from ankigen.readers.obsidian.lines import (
    DECK_TAG,
    find_card_tag,
    find_tagged_deck,
    is_separator,
    is_tag_line,
    parse_obsidian_document,
)
from ankigen.readers.obsidian.markup import HIGHLIGHT
from ankigen.readers.obsidian.math_cloze import MACRO_NAME, find_math_deletions
from ankigen.readers.obsidian.plugin_settings import load_custom_separators
from ankigen.record import Record
from ankigen.syntax.cloze import has_cloze_opener
from ankigen.syntax.spans import mask_spans

_FIELD_LIST_RATIO = 0.7  # of the body lines, above which `key:: value` lines are cards
_MIN_SPACED_CARDS = 3  # in a file from a directory scan


class Dialect(Record, frozen=True):
    inline_cards: Mapping[int, InlineCard]  # the candidates, by line number
    containers: list[Container]
    card_forms: frozenset[InlineForm]  # the forms of candidates that are cards in this note
    default_deck: str  # of the cards above the first deck tag
    brace_syntax: BraceSyntax
    has_trailing_tags: bool  # the Flashcards plugin takes tags from the end of a card's line
    has_list_answers: bool  # the Flashcards plugin adds the children of a list item to its answer
    is_card_file: bool  # whether the note's purpose is to give cards
    has_plugin_marker: bool  # a flashcards tag, `#card`, `cards-deck` or a review schedule


class _Statistics(Record, frozen=True):
    form_counts: Counter[InlineForm]
    question_count: int  # of inline questions and `?` lines
    pair_count: int
    body_texts: list[str]  # of the lines that are neither headings nor tags
    heading_texts: list[str]


def is_drawing(source: Source) -> bool:
    """Return whether `source` belongs to the Excalidraw plugin, which stores drawings as Markdown."""
    return source.path.name.lower().endswith(".excalidraw.md") or "excalidraw-plugin" in source.front_matter


@share_parse
def analyze_note(source: Source) -> tuple[MarkdownDocument, Dialect]:
    separators = load_custom_separators(source.path.parent)
    document = parse_obsidian_document(source, separators.lines)
    return document, _detect_dialect(document.lines, source, separators.inline)


def _detect_dialect(lines: list[DocumentLine], source: Source, inline_separators: Mapping[str, str]) -> Dialect:
    prose_lines = [line for line in lines if line.text and line.line_type in ("text", "heading")]
    tagged_decks = [(line, deck) for line in prose_lines if (deck := find_tagged_deck(line)) is not None]
    decks = _get_front_matter_decks(source)
    decks += [deck for line, deck in tagged_decks if line.level or is_tag_line(line)]
    has_cards_deck = "cards-deck" in source.front_matter
    containers = list(find_containers(lines))
    has_card_index = isinstance(source.front_matter.get("flashcards"), dict)  # the plugin's record of synced cards
    has_card_tag = any(map(find_card_tag, prose_lines))
    uses_flashcards_plugin = has_cards_deck or has_card_index or has_card_tag or bool(containers)
    has_math_deletion = MACRO_NAME in source.text and any(find_math_deletions(source.text))
    uses_repetition_plugin = bool(decks or tagged_decks) or has_math_deletion or "<!--SR:" in source.text
    has_plugin_marker = uses_flashcards_plugin or uses_repetition_plugin or source.settings.format == "obsidian"

    inline_cards = {
        line.number: card for line in prose_lines if (card := parse_inline_card(line.text, inline_separators))
    }
    statistics = _compute_statistics(prose_lines, inline_cards)
    is_field_list = source.is_explicit and _is_field_list(statistics)
    is_card_list = _is_card_list(statistics, source.is_explicit)
    card_forms = {InlineForm.QUESTION, InlineForm.PAIR, InlineForm.SPACED}
    if is_field_list or (has_plugin_marker and _prefers_field_form(statistics)):
        card_forms.add(InlineForm.FIELD)
    if has_plugin_marker or is_card_list:
        card_forms.add(InlineForm.SENTENCE)

    is_card_file = (
        has_plugin_marker
        or is_card_list
        or is_field_list
        or (source.is_explicit and (_is_cloze_list(statistics) or _is_anki_cloze_list(prose_lines)))
        or _has_more_cards_than_question_headings(statistics, source.is_explicit)
    )
    return Dialect(
        inline_cards=inline_cards,
        containers=containers,
        has_list_answers=uses_flashcards_plugin or not uses_repetition_plugin,
        card_forms=frozenset(card_forms),
        default_deck=decks[0] if decks else "",
        brace_syntax=_select_brace_syntax(has_cards_deck, uses_flashcards_plugin, has_plugin_marker),
        has_trailing_tags=uses_flashcards_plugin,
        is_card_file=is_card_file,
        has_plugin_marker=has_plugin_marker,
    )


def _get_front_matter_decks(source: Source) -> list[str]:
    value = source.front_matter.get("tags", "")
    tags = split_tags(value) if isinstance(value, str) else [str(tag).lstrip("#") for tag in value]
    return [match["deck"] or "" for tag in tags if (match := DECK_TAG.fullmatch(f"#{tag}"))]


def _select_brace_syntax(has_cards_deck: bool, uses_flashcards_plugin: bool, has_plugin_marker: bool) -> BraceSyntax:
    if has_cards_deck:
        return BraceSyntax.SINGLE
    if uses_flashcards_plugin:
        return BraceSyntax.NUMBERED
    return BraceSyntax.DOUBLE if has_plugin_marker else BraceSyntax.DOUBLE_WITH_COLONS


def _compute_statistics(prose_lines: list[DocumentLine], inline_cards: Mapping[int, InlineCard]) -> _Statistics:
    form_counts = Counter(card.form for card in inline_cards.values())
    return _Statistics(
        form_counts=form_counts,
        question_count=form_counts[InlineForm.QUESTION] + sum(map(is_separator, prose_lines)),
        pair_count=form_counts[InlineForm.PAIR] + form_counts[InlineForm.SPACED],
        body_texts=[line.text for line in prose_lines if not line.level and not is_tag_line(line)],
        heading_texts=[line.text for line in prose_lines if line.level],
    )


def _is_field_list(statistics: _Statistics) -> bool:
    """Return whether most lines are like `Hund:: dog`, and few of them are metadata."""
    field_count = statistics.form_counts[InlineForm.FIELD]
    metadata_count = statistics.form_counts[InlineForm.METADATA]
    return field_count > max(2 * metadata_count, _FIELD_LIST_RATIO * len(statistics.body_texts))


def _prefers_field_form(statistics: _Statistics) -> bool:
    """Return whether lines like `Hund:: dog` are at least as frequent as the other cards."""
    return statistics.form_counts[InlineForm.FIELD] >= max(statistics.question_count + statistics.pair_count, 1)


def _is_card_list(statistics: _Statistics, is_explicit: bool) -> bool:
    """Return whether more than half of the body lines are one-line cards."""
    form_counts = statistics.form_counts
    card_count = statistics.pair_count + form_counts[InlineForm.QUESTION] + form_counts[InlineForm.SENTENCE]
    min_pair_count = 1 if is_explicit else 2
    return 2 * card_count > len(statistics.body_texts) and statistics.pair_count >= min_pair_count


def _is_cloze_list(statistics: _Statistics) -> bool:
    """Return whether more than half of the body lines have a highlight, below at most one heading."""
    if len(statistics.heading_texts) > 1:
        return False
    return 2 * sum(bool(HIGHLIGHT.search(text)) for text in statistics.body_texts) > len(statistics.body_texts)


def _is_anki_cloze_list(prose_lines: list[DocumentLine]) -> bool:
    """Return whether at least half of the body lines have `{{c1::…}}`, and no heading but a title introduces them."""
    body_lines = [line for line in prose_lines if not line.level]
    headings = [line for line in prose_lines if line.level]
    if len(headings) > 1 or any(line.level > 1 or line.text.endswith("?") for line in headings):
        return False
    cloze_lines = [line for line in body_lines if has_cloze_opener(mask_spans(line.text)) and "|" not in line.text]
    return bool(cloze_lines) and 2 * len(cloze_lines) >= len(body_lines)


def _has_more_cards_than_question_headings(statistics: _Statistics, is_explicit: bool) -> bool:
    card_count = statistics.question_count
    spaced_count = statistics.form_counts[InlineForm.SPACED]
    if is_explicit or spaced_count >= _MIN_SPACED_CARDS:
        card_count += spaced_count
    return card_count > sum(text.endswith("?") for text in statistics.heading_texts)
