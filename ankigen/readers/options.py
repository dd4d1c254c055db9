"""The options of a note, which are comments such as `<!-- type: reversed -->`."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from ankigen.anki.names import normalize_deck_name, split_tags, unquote_option_value
from ankigen.diagnostics import Diagnostic, make_error
from ankigen.model import Field, Note, NoteType, SourceRange
from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.syntax.spans import COMMENT_END, COMMENT_START

OPTION_NAMES = ("id", "tags", "type", "deck", "ignore")
OPTION_PATTERN = define_pattern(r"(?P<name>\w+)\s*:\s*(?P<value>.*)")
_ANSWER_FIELD_NAMES = ("back", "answer", "meaning")


class Option(Record, frozen=True):
    line: int
    name: str
    value: str


def parse_option(comment: str, line: int) -> Option | None:
    """Return the option that `comment`, one line of a comment without its delimiters, sets."""
    match = OPTION_PATTERN.fullmatch(comment)
    if not match or match["name"].lower() not in OPTION_NAMES:
        return None
    return Option(line=line, name=match["name"].lower(), value=match["value"])


def merge_type_options(options: Iterable[Option]) -> Option | None:
    """Return all `type` options as one, since a note may be both reversed and typed."""
    type_options = [option for option in options if option.name == "type"]
    if not type_options:
        return None
    return type_options[-1]._replace(value=", ".join(option.value for option in type_options))


def apply_options(note: Note, options: Iterable[Option]) -> Note | Diagnostic:
    """Return `note` with `options` applied, except for `type`, which the reader needs to build the fields."""
    values: dict[str, str] = {}
    for option in options:
        if option.name == "tags":
            note = note._replace(tags=(*note.tags, *split_tags(option.value)))
        elif option.name == "ignore":
            note = note._replace(ignore=(*note.ignore, *split_tags(option.value)))
        elif option.name != "type" and values.setdefault(option.name, option.value) != option.value:
            return make_error(note.path, option.line, "bad-option", f"this card has a second `{option.name}`; keep one")
    deck = normalize_deck_name(unquote_option_value(values.get("deck", "")))
    explicit_id = unquote_option_value(values.get("id", ""))
    return note._replace(deck=deck or note.deck, id=explicit_id or note.id)


def make_flag_field(line: int) -> Field:
    """Return the value of an enabled flag field, such as `Reversed`. It has no source text, hence no range."""
    return Field(text="y", line=line)


def compute_note_range(
    source_lines: Sequence[str], start_line: int, end_line: int, options: Sequence[Option]
) -> SourceRange:
    """Return the range of the lines `start_line` to `end_line`, extended over the comments that contain `options`."""
    start_column = 0
    if options and options[0].line < start_line:
        start_line = options[0].line
        while start_line > 1 and COMMENT_START not in source_lines[start_line - 1]:
            start_line -= 1
        start_column = max(source_lines[start_line - 1].find(COMMENT_START), 0)
    if options and options[-1].line > end_line:
        end_line = options[-1].line
        while end_line < len(source_lines) and COMMENT_END not in source_lines[end_line - 1]:
            end_line += 1
    return SourceRange(
        start_line=start_line, start_column=start_column, end_line=end_line, end_column=len(source_lines[end_line - 1])
    )


@lru_cache(maxsize=256)
def find_field_for_label(label: str, note_type: NoteType) -> str:
    """Return the name of the field of `note_type` that `label` fills, or an empty string."""
    field_names = {name.casefold(): name for name in note_type.fields}
    if label.casefold() in field_names:
        return field_names[label.casefold()]
    if note_type.cloze_fields:
        return note_type.cloze_fields[0] if label == "C" else ""
    if label == "Q":
        return note_type.fields[0]
    if label != "A":
        return ""
    for name in _ANSWER_FIELD_NAMES:
        if name in field_names:
            return field_names[name]
    return note_type.fields[1] if len(note_type.fields) > 1 else ""
