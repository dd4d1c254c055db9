"""Finds the text of a source file that its converted form does not contain."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ankigen.config.front_matter import FrontMatter
from ankigen.config.settings import Settings
from ankigen.model import Note
from ankigen.patterns import define_pattern
from ankigen.readers.options import parse_option
from ankigen.syntax.lines import HEADING, compile_label_pattern

# A word, or a symbol such as an emoji. ASCII punctuation is markup, which a conversion rewrites.
_TOKEN = define_pattern(r"[^\W_]+|[^\w\s\x00-\x7f]")
# An unescaped comment, also in code: a converted field keeps such text verbatim.
_COMMENT = define_pattern(r"(?s)(?<!\\)<!--((?:(?!<!--).)*?)-->")
# A YAML or TOML comment after a value, or on its own line.
_FRONT_MATTER_COMMENT = define_pattern(r"(?:^|\s)#(?:\s.*)?$|^\s*#.*")
# The tags with which Obsidian plugins mark cards.
_CARD_MARKER = define_pattern(r"#(?:card|flashcards)(?:[-/]reverse)?\b")
# Settings that say how to parse the source, and so have no meaning for the converted text.
_PARSER_SETTINGS = frozenset({"columns", "formulas"})


def find_lost_lines(
    source_text: str, front_matter: FrontMatter, notes: Sequence[Note], source_format: str, output_text: str
) -> list[int]:
    """Return the numbers of the lines of `source_text` with text that is in neither `notes` nor `output_text`."""
    line_numbers = {
        *_find_lost_front_matter(source_text, front_matter, source_format, output_text),
        *_find_lost_comments(front_matter.body, output_text),
        *_find_lost_prose(front_matter.body, notes, source_format, output_text),
    }
    return sorted(line_numbers)


def _split_words(texts: Iterable[str]) -> list[str]:
    return [token for text in texts for token in _TOKEN.findall(text.casefold())]


def _find_lost_front_matter(
    source_text: str, front_matter: FrontMatter, source_format: str, output_text: str
) -> Iterator[int]:
    output_tokens = set(_split_words([output_text])) | {"basic", "cloze"}  # default types are not written
    lost_keys = []
    for key, value in front_matter.raw.items():
        setting = key.lower()
        if setting in _PARSER_SETTINGS or (setting == "format" and value == source_format):
            continue
        if setting not in Settings._fields or not output_tokens.issuperset(_split_words(_flatten_value(value))):
            lost_keys.append(key)

    first_line_number = 0
    has_key_line = False
    line_pairs = zip(source_text.split("\n"), front_matter.body.split("\n"), strict=False)
    for line_number, (line, body_line) in enumerate(line_pairs, 1):
        if line == body_line:
            continue
        first_line_number = first_line_number or line_number
        comment = _FRONT_MATTER_COMMENT.search(line)
        if line.lstrip(" \"'[").startswith(tuple(lost_keys)):
            has_key_line = True
            yield line_number
        elif comment and comment[0].strip() not in output_text:
            yield line_number
    if lost_keys and not has_key_line:
        yield first_line_number


def _flatten_value(value: object) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else [str(value)]


def _is_option_comment(comment: re.Match[str]) -> bool:
    return all(parse_option(line.strip(), 0) for line in comment[1].split("\n") if line.strip())


def _find_lost_comments(body: str, output_text: str) -> Iterator[int]:
    line_number = 1
    offset = 0
    for comment in _COMMENT.finditer(body):
        line_number += body.count("\n", offset, comment.start())
        offset = comment.start()
        if not _is_option_comment(comment) and comment[0] not in output_text:
            yield line_number


def _find_lost_prose(body: str, notes: Sequence[Note], source_format: str, output_text: str) -> Iterator[int]:
    """Match each line's tokens against the fields of the note that starts on or above that line."""
    field_tokens_by_line: dict[int, Counter[str]] = {}
    for note in notes:
        first_line = min([note.line, *(field.line for field in note.fields.values())])
        field_tokens = _split_words(_COMMENT.sub(" ", field.text) for field in note.fields.values())
        field_tokens_by_line.setdefault(first_line, Counter()).update(field_tokens)
    field_names = tuple(sorted({name for note in notes for name in note.fields}))
    metadata_tokens = _collect_metadata_tokens(notes)
    output_lines = set(output_text.split("\n"))

    unmatched_tokens: Counter[str] = Counter()
    for line_number, line in enumerate(_COMMENT.sub(_mask_comment, body).split("\n"), 1):
        unmatched_tokens = field_tokens_by_line.get(line_number, unmatched_tokens)
        content = _strip_card_syntax(line, source_format, field_names)
        extra_tokens = _consume_tokens(_split_words([content]), unmatched_tokens)
        if not extra_tokens:
            continue
        if source_format != "qa":  # any line may hold tags, a deck name or column names
            is_preserved = line in output_lines or extra_tokens <= metadata_tokens
        else:
            is_preserved = bool(HEADING.match(line)) and extra_tokens <= metadata_tokens
        if not is_preserved:
            yield line_number


def _strip_card_syntax(line: str, source_format: str, field_names: tuple[str, ...]) -> str:
    """Return `line` without its field label or card marker."""
    if source_format != "qa":
        return _CARD_MARKER.sub(" ", line)
    label = compile_label_pattern(field_names).match(line)
    return line[label.end() :] if label else line


def _consume_tokens(tokens: Iterable[str], available_tokens: Counter[str]) -> set[str]:
    """Subtract `tokens` from `available_tokens`, and return those that were not available."""
    extra_tokens = set()
    for token in tokens:
        if available_tokens[token]:
            available_tokens[token] -= 1
        else:
            extra_tokens.add(token)
    return extra_tokens


def _mask_comment(comment: re.Match[str]) -> str:
    return " " + "\n" * comment[0].count("\n")


def _collect_metadata_tokens(notes: Sequence[Note]) -> set[str]:
    names: set[str] = set()
    for note in notes:
        names.update([note.deck, note.type, note.id, *note.tags, *note.fields])
        if note.origin:
            names.add(note.origin.guid)
    return set(_split_words(names))
