"""Reads the records of JSON, JSON Lines and YAML."""

import re
from collections.abc import Iterator, Sequence

from ankigen.diagnostics import Diagnostic, format_excerpt, make_error, make_notice, make_warning
from ankigen.patterns import define_pattern
from ankigen.readers.base import DATA_CONFIDENCE, DATA_SUFFIXES, ParseResult, Source
from ankigen.readers.json import JSON_START
from ankigen.readers.json.json_parser import parse_json
from ankigen.readers.json.records import Evidence, RecordFinder
from ankigen.readers.json.tree import DataError, LineIndex, Node
from ankigen.readers.records.aliases import get_header_role, names_two_sides
from ankigen.readers.records.mapper import build_notes
from ankigen.readers.records.roles import Role

_YAML_SUFFIXES = (".yaml", ".yml")
_KEY = define_pattern(r'"([^"\\\n]{1,40})"\s{0,20}:|^[ -]{0,80}+(\w[\w ]{0,40}):', re.MULTILINE)
_CONFIDENCE_BY_EVIDENCE = {Evidence.TWO_SIDES: 1.0, Evidence.ONE_SIDE: 0.7, Evidence.SHAPE: DATA_CONFIDENCE}
_KEY_SAMPLE_LENGTH = 100_000
_FENCED_YAML = define_pattern(r"(?ms)^```ya?ml\n(?P<content>.*?)(?:^```|\Z)")
_CARD_NAME = define_pattern(r"(?i)flash.?card|^(?:anki|cards|decks?|front)(?![a-z])")
_KEY_EXCERPT_WIDTH = 100
_MIN_UNLISTED_RECORD_COUNT = 4
_MAX_OPTIONAL_KEY_COUNT = 50
_NO_RECORDS_MESSAGE = (
    'no cards found; expected a list of records such as {"front": "…", "back": "…"}, '
    "or the setting `columns` to say which keys are the sides"
)


def has_side_keys(text: str) -> bool:
    """Return whether the keys at the start of `text` name two sides, without parsing it."""
    keys = dict.fromkeys(match[1] or match[2] for match in _KEY.finditer(text, 0, _KEY_SAMPLE_LENGTH))
    key_list = [key for key in keys if key.lower() != "response"]  # with `prompt`, it is the log of a chat
    starts = range(min(len(key_list), _MAX_OPTIONAL_KEY_COUNT))
    return "{{c1::" in text or any(names_two_sides(key_list[start:]) for start in starts)


def read_records(source: Source) -> ParseResult:
    line_index = LineIndex(source.text)
    is_requested = source.is_explicit or source.settings.format == "json"
    try:
        roots = _parse_roots(source)
    except DataError as error:
        line = line_index.get_line(max(error.offset, 0))
        is_reported = is_requested or has_side_keys(source.text)
        return ParseResult(diagnostics=[make_error(source.path, line, error.code, str(error))] if is_reported else [])
    for evidence in Evidence if is_requested else [Evidence.TWO_SIDES]:
        finder = _find_records(roots, source, line_index, evidence)
        min_record_count = 2 if evidence is Evidence.ONE_SIDE else 1  # a single one may be any configuration
        if len(finder.records) >= min_record_count:
            break
    confidence = 1.0 if source.settings.columns else _CONFIDENCE_BY_EVIDENCE[evidence]
    # Outside a list, `front` and `back` may name a project's services or scripts.
    if not (is_requested or finder.has_record_list or len(finder.records) >= _MIN_UNLISTED_RECORD_COUNT):
        return ParseResult()
    if not finder.records:
        return ParseResult(diagnostics=[make_error(source.path, 0, "no-cards", _NO_RECORDS_MESSAGE)])
    diagnostics = [_make_unused_warning(node, source, line_index) for node in finder.unused_nodes]
    if finder.omitted_keys:
        keys = format_excerpt(", ".join(finder.omitted_keys), _KEY_EXCERPT_WIDTH)
        message = (
            f"the keys {keys} hold an application's bookkeeping, so they are on no card; `columns` can assign them"
        )
        diagnostics.append(make_notice(source.path, min(finder.omitted_keys.values()), "unused-column", message))
    notes = build_notes(finder.records, source, diagnostics, prefers_index=True)
    return ParseResult(
        notes=notes,
        diagnostics=diagnostics,
        title=finder.title,
        structure_lines=_list_structure_lines(roots, finder, line_index),
        confidence=confidence,
        has_ambiguous_labels=_has_ambiguous_keys(finder, source),
    )


def _has_ambiguous_keys(finder: RecordFinder, source: Source) -> bool:
    """Return whether only keys such as `question` and `answer` suggest cards. Forms and account data have them too."""
    keys = {value.label for record in finder.records for value in record.values}
    if source.settings.columns or source.note_type or any(record.choices for record in finder.records):
        return False
    roles = set(map(get_header_role, keys))
    if Role.FRONT not in roles or Role.KEY in roles:
        return False
    return not any(map(_CARD_NAME.search, [source.path.stem, *finder.parent_keys, *keys]))


def _parse_roots(source: Source) -> list[Node]:
    text = source.text
    if source.suffix not in _YAML_SUFFIXES:
        blocks = list(_find_json_blocks(text))
        if not blocks and source.suffix in DATA_SUFFIXES:
            blocks = [(0, len(text))]
        if blocks:
            return [node for start, end in blocks for node in parse_json(text, start, end)]
    from ankigen.readers.json.yaml_parser import parse_yaml

    fence = None if source.suffix in _YAML_SUFFIXES else _FENCED_YAML.search(text)
    return parse_yaml(text, *(fence.span("content") if fence else (0, len(text))))


def _find_json_blocks(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end offsets of the JSON in `text`: all of it, or the content of code fences."""
    for match in JSON_START.finditer(text):
        end = text.find("\n```", match.end())
        yield match.start("start"), end if end >= 0 else len(text)


def _find_records(roots: Sequence[Node], source: Source, line_index: LineIndex, evidence: Evidence) -> RecordFinder:
    finder = RecordFinder(source, line_index, evidence)
    if len(roots) == 1:
        finder.add_root(roots[0])
    else:
        finder.add_root(Node(node_type="list", start=0, end=len(source.text), children=roots))
    return finder


def _list_structure_lines(roots: Sequence[Node], finder: RecordFinder, line_index: LineIndex) -> set[int]:
    """Return the lines of the lists and objects around the records."""
    lines: set[int] = set()
    for root in roots:
        root_range = line_index.get_range(root)
        lines.update(range(root_range.start_line, root_range.end_line + 1))
    item_ranges = [*(record.source_range for record in finder.records), *map(line_index.get_range, finder.unused_nodes)]
    for item_range in item_ranges:
        lines.difference_update(range(item_range.start_line, item_range.end_line + 1))
    return lines


def _make_unused_warning(node: Node, source: Source, line_index: LineIndex) -> Diagnostic:
    lines = line_index.get_range(node)
    message = "skipped: this item does not have the keys of the cards beside it; add them, or remove the item"
    return make_warning(source.path, lines.start_line, "skipped-card", message, end_line=lines.end_line)
