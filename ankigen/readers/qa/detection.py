"""Decides whether a file is in the `qa` format."""

from ankigen.patterns import define_pattern
from ankigen.readers.base import DELIMITED_SUFFIXES, Source
from ankigen.readers.qa.blocks import collect_field_labels, get_unnumbered_label
from ankigen.readers.qa.reader import collect_custom_type_fields
from ankigen.syntax.lines import LABELS, TERM_LABELS, ClassifiedLine, classify_lines

_MAX_CLOZE_SEARCH_LENGTH = 2000
_MAX_LINES_PER_LABEL = 8  # in a file whose labels are unknown field names
_LABEL_PREFILTER = define_pattern(r"(?im)^[ \t*_]*+(?:q|a|c|question|answer|extra)[ \d*_]*+[:：]|^D:")
_ANY_LABEL = define_pattern(r"(?m)^(?:\*\*)?(\w[\w ]{0,30}):(?:\*\*)?[ \t]+\S")
_QUESTION_LINE = define_pattern(r"(?m)^Q: ")
_QUESTION_AND_ANSWER = define_pattern(r"(?im)^Q:.*\n+A:")
_QUESTION_WITHOUT_SPACE = define_pattern(r"(?m)^Q:[^\s:].*\nA:")
_QUOTED_CELL = define_pattern(r'(?m)^"|[,;\t]"')
# `{{`, or brackets that are not a link.
_DELETION = define_pattern(r"\{\{|\[[^\]]*\](?!\()")
_ANSWER_BELOW_HEADING = define_pattern(r"(?im)^#+ .*\n+\W{0,2}answer\W{0,2}:")


def is_qa_source(source: Source) -> bool:
    if _is_table(source):
        return False
    type_fields = collect_custom_type_fields(source)
    if not type_fields and not source.settings.type and not _LABEL_PREFILTER.search(source.text):
        return False
    first_field_names = {field_names[0].casefold() for field_names in type_fields}
    seen_labels: set[str] = set()
    current_label = ""  # in lower case; the label that the current line belongs to
    for line in classify_lines(source.text, collect_field_labels(type_fields)):
        if line.line_type == "label":
            current_label = line.name.casefold()
            if label := get_unnumbered_label(current_label):
                seen_labels.add(label)
            if (
                line.name in TERM_LABELS
                or current_label in first_field_names
                or _is_conclusive_label(line)
                or seen_labels >= {"Q", "A"}
            ):
                return True
        elif line.line_type in ("heading", "rule"):
            current_label = ""
        elif line.line_type == "unclosed" and _QUESTION_LINE.search(source.text):
            return True
        if current_label == "c" and _DELETION.search(line.text[:_MAX_CLOZE_SEARCH_LENGTH]):
            return True
    return _has_malformed_notes(source, seen_labels)


def _is_table(source: Source) -> bool:
    if source.suffix not in DELIMITED_SUFFIXES and not source.text.startswith(("#separator:", "#html:")):
        return False
    # A cell may start with a label too, but then its row continues.
    return not _QUESTION_AND_ANSWER.search(source.text) or bool(_QUOTED_CELL.search(source.text))


def _is_conclusive_label(line: ClassifiedLine) -> bool:
    """Return whether `line` is an empty `C:`, or a `Q:` that is neither a table row nor an Obsidian card."""
    label = LABELS.get(line.name.casefold())
    if label == "Q":
        return "\t" not in line.text and "::" not in line.text
    return label == "C" and not line.text


def _has_malformed_notes(source: Source, seen_labels: set[str]) -> bool:
    """Return whether `source` has malformed notes. Reading them reports the cause; skipping the file would not."""
    text = source.text
    if _QUESTION_WITHOUT_SPACE.search(text) and "```" not in text:
        return True
    if source.suffix != ".md" or "::" in text:
        return False
    line_count = text.count("\n") + 1
    if source.note_type and len(_ANY_LABEL.findall(text)) > max(1, line_count // _MAX_LINES_PER_LABEL):
        return True
    if not source.is_explicit or not seen_labels:
        return False
    is_heading_deck = seen_labels == {"A"} and _ANSWER_BELOW_HEADING.search(text)
    return not is_heading_deck
