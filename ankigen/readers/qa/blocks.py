"""Groups the classified lines of `qa` text into note blocks, and reports card text that is outside any block."""

import re
from collections.abc import Sequence

from ankigen.diagnostics import Diagnostic, find_closest_match, format_excerpt, make_error, make_warning
from ankigen.patterns import define_pattern
from ankigen.readers.options import OPTION_NAMES, OPTION_PATTERN, Option, parse_option
from ankigen.readers.qa.model import FieldBlock, NoteBlock
from ankigen.syntax.cloze import has_cloze_opener
from ankigen.syntax.lines import (
    LABELS,
    TERM_LABELS,
    ClassifiedLine,
    classify_lines,
    compile_label_pattern,
    format_unclosed_message,
)
from ankigen.syntax.spans import COMMENT_START, strip_code_spans

_MAX_COMMENT_RUN = 10  # the lines searched for the nearest line that is not a comment
_MIN_SUBHEADING_LEVEL = 3  # a heading from this level on may divide an answer rather than the file
_UNCLOSED_LOOKAHEAD = 20  # the lines searched for a label after an unclosed block
_MALFORMED_LABEL = define_pattern(
    r"""(?:[\s>*_\#+-]|\d{1,5}[.)]){0,12}                    # list, quote, heading or emphasis markers
        (?: (?:q|a|question|answer)[ ]?\d*[*_]*:(?![\\/])    # a colon that is not part of a path
          | (?:q|question)[ ]?\d*[.);]\s | q[ ]-[ ] )        # other punctuation
        | (?:c|extra):[^\\/]""",
    re.IGNORECASE | re.VERBOSE,
)
_QUESTION_WITHOUT_SPACE = define_pattern(r"(?:\*\*)?(?:Q|Question):(?![\\/*])\S")
_UNNUMBERED_QUESTION = define_pattern(r"(?im)^\W{0,4}(?:q|question)\**:")
_FIRST_CHOICE_BY_SECOND = {"B:": "A:", "b:": "a:"}


def collect_field_labels(type_fields: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    """Return the distinct field names in `type_fields`, sorted."""
    return tuple(sorted({name for field_names in type_fields for name in field_names}))


def get_unnumbered_label(name: str) -> str:
    """Return the canonical label for a lower-case `name` such as `q7`, or an empty string."""
    return LABELS.get(name.rstrip(" 0123456789"), "")


class NoteBlockParser:
    """A state machine that is either inside a note (`_note` is set) or between notes."""

    def __init__(self, text: str, path: str, type_fields: Sequence[tuple[str, ...]]) -> None:
        """`type_fields` has the field names of each custom note type that the file uses."""
        self.notes: list[NoteBlock] = []
        self.diagnostics: list[Diagnostic] = []
        self.level_one_headings: list[ClassifiedLine] = []
        self.source_lines = text.split("\n")

        self._path = path
        field_labels = collect_field_labels(type_fields)
        self._lines = list(classify_lines(text, field_labels))
        self._field_names = {name.casefold() for name in field_labels}
        self._field_names_by_first: dict[str, frozenset[str]] = {}
        for field_names in type_fields:
            first_name = field_names[0].casefold()
            previous_names = self._field_names_by_first.get(first_name, frozenset())
            self._field_names_by_first[first_name] = previous_names.union(map(str.casefold, field_names))
        # `Q7:` and `A7:` are labels in a file that numbers its notes; elsewhere they are quarters and cells.
        may_be_numbered = not type_fields or self._starts_with_numbered_note()
        self._has_numbered_labels = may_be_numbered and not _UNNUMBERED_QUESTION.search(text)

        self._note: NoteBlock | None = None
        self._headings: tuple[ClassifiedLine, ...] = ()
        self._next_label_index = 0  # the latest result of `_find_next_label`
        self._pending_options: list[Option] = []  # those directly above the next note

    def parse_lines(self) -> None:
        for index, line in enumerate(self._lines):
            line_type = line.line_type
            if line_type == "label":
                self._handle_label(line)
            elif line_type == "text" or line_type == "literal":
                self._handle_text(line)
            elif line_type == "heading":
                self._handle_heading(line, index)
            elif line_type == "rule":
                self._note = None
            elif line_type == "unclosed":
                self._handle_unclosed_block(line, index)
            else:
                self._handle_comment(line, index)

    def _starts_with_numbered_note(self) -> bool:
        """Return whether the first two labels are a question and an answer, and no fields of a custom type."""
        names = [line.name.casefold() for line in self._lines if line.line_type == "label"][:2]
        return list(map(get_unnumbered_label, names)) == ["Q", "A"] and self._field_names.isdisjoint(names)

    def _handle_label(self, line: ClassifiedLine) -> None:
        label, starts_note = self._resolve_label(line.name)
        if not label:
            self._handle_text(get_verbatim_line(self.source_lines, line.number))
            return
        if starts_note and not self._is_in_choice_list():
            self._note = NoteBlock(
                line=line.number,
                headings=self._headings,
                options=self._pending_options,
                field_names=self._field_names_by_first.get(line.name.casefold(), frozenset()),
            )
            self.notes.append(self._note)
            self._pending_options = []
        elif not self._note:
            first_labels = "/".join(f"`{name.capitalize()}:`" for name in self._field_names_by_first) or "`Q:`"
            message = f"this `{line.name}:` is in no card; put a {first_labels} line above it"
            self._add_error(line.number, "stray-label", message)
            # This block is discarded. It absorbs the following lines, so that they cause no further diagnostics.
            self._note = NoteBlock(line=line.number, headings=self._headings, options=[], field_names=frozenset())
        self._note.fields.append(FieldBlock(label=label, lines=[line]))

    def _resolve_label(self, name: str) -> tuple[str, bool]:
        """Return the label that `name` stands for (empty if it is text), and whether it starts a note."""
        key = name.casefold()
        if self._field_names_by_first:
            if self._is_unfilled_field(key):
                return name, False
            if key in self._field_names_by_first:
                return name, True
        label = LABELS.get(key, "")
        if not label and self._has_numbered_labels:
            label = get_unnumbered_label(key)
        if not label and key in self._field_names:
            return name, False
        label = label or TERM_LABELS.get(name, "")
        return label, label in ("Q", "C")

    def _is_unfilled_field(self, key: str) -> bool:
        if not self._note or key not in self._note.field_names:
            return False
        return all(block.label.casefold() != key for block in self._note.fields)

    def _is_in_choice_list(self) -> bool:
        """Return whether the previous line is a reported `B:` choice, after which `C:` starts no note."""
        note = self._note
        return note is not None and note.has_error and note.fields[-1].lines[-1].text.startswith("B:")

    def _handle_text(self, line: ClassifiedLine) -> None:
        is_prose = line.line_type == "text"
        if self._note:
            if is_prose and ":" in line.text:
                self._check_field_text(line, self._note)
            self._note.fields[-1].lines.append(line)
        elif is_prose and line.text:
            self._check_stray_text(line)

    def _handle_heading(self, line: ClassifiedLine, index: int) -> None:
        if self._note and self._is_heading_in_field(self._note, index):
            self._note.fields[-1].lines.append(get_verbatim_line(self.source_lines, line.number))
            return
        if self._note and self._may_continue_field(index):
            message = (
                f"the heading {format_excerpt(line.text)} ends the card above, so the text below it is in no card; "
                "indent the heading by a space to keep both in the card"
            )
            self._add_warning(line.number, "stray-text", message)
        self._note = None
        parent_headings = [heading for heading in self._headings if len(heading.name) < len(line.name)]
        self._headings = (*parent_headings, line)
        if line.name == "#":
            self.level_one_headings.append(line)
        if line.text[0] in "Qq" and compile_label_pattern().match(line.text):
            self._check_stray_text(line)

    def _is_heading_in_field(self, note: NoteBlock, index: int) -> bool:
        """Return whether the heading at `index` continues the last field of `note`."""
        field_block = note.fields[-1]
        if len(field_block.lines) == 1 and not field_block.lines[0].text:  # directly below an empty label
            return True
        if field_block.label == "Q" and self._find_next_label(index) == "A":
            return True
        if not self._has_text_below(index):
            return False
        level = len(self._lines[index].name)
        if note.inner_heading_level:
            return level >= note.inner_heading_level and self._may_continue_field(index)
        previous_text = next((line.text for line in reversed(field_block.lines) if line.text), "")
        if previous_text.endswith((":", "：")) and not previous_text.endswith("\\:"):  # the text announces what follows
            note.inner_heading_level = level
        return bool(note.inner_heading_level)

    def _may_continue_field(self, index: int) -> bool:
        """Return whether the heading at `index` looks like part of the field above it, not like a new section."""
        level = len(self._lines[index].name)
        section_level = len(self._headings[-1].name) if self._headings else 0
        if any(len(heading.name) == level for heading in self._headings) and self._find_next_label(index):
            return False
        is_subheading = level > section_level and level >= _MIN_SUBHEADING_LEVEL
        return (is_subheading or bool(self._lines[index - 1].text)) and self._has_text_below(index)

    def _has_text_below(self, index: int) -> bool:
        for line_index in range(index + 1, len(self._lines)):
            line = self._lines[line_index]
            if line.text or line.name:
                return line.line_type in ("text", "literal")
        return False

    def _find_next_label(self, index: int) -> str:
        """Return the first label after `index`, or an empty string if a rule or the end of the text comes first."""
        index = max(index, self._next_label_index)
        while index < len(self._lines) and self._lines[index].line_type not in ("label", "rule"):
            index += 1
        self._next_label_index = index
        if index == len(self._lines) or self._lines[index].line_type == "rule":
            return ""
        label, _ = self._resolve_label(self._lines[index].name)
        return label

    def _handle_unclosed_block(self, line: ClassifiedLine, index: int) -> None:
        message = format_unclosed_message(line.text)
        label_follows = any(later.line_type == "label" for later in self._lines[index : index + _UNCLOSED_LOOKAHEAD])
        if self._note or label_follows or line.text == COMMENT_START:
            self._add_error(line.number, "unclosed", message)
        else:
            self._add_warning(line.number, "unclosed", message)
        if self._note:
            self._note.has_error = True

    def _handle_comment(self, line: ClassifiedLine, index: int) -> None:
        option = parse_option(line.text, line.number)
        if not option:
            self._check_misspelled_option(line)
        elif not self._is_attached_to_note(index) and self._precedes_note_start(index):
            self._pending_options.append(option)
        elif self._note:
            self._note.options.append(option)
        else:
            message = "this option is in no card, so it has no effect; move it into one"
            self._add_warning(line.number, "stray-text", message)

    def _is_attached_to_note(self, index: int) -> bool:
        """Return whether the run of comments at `index` directly follows a non-empty line of the current note."""
        if not self._note:
            return False
        for line in reversed(self._lines[max(index - _MAX_COMMENT_RUN, 0) : index]):
            if line.line_type != "comment":
                return bool(line.name or line.text)
        return False

    def _precedes_note_start(self, index: int) -> bool:
        for line in self._lines[index : index + _MAX_COMMENT_RUN]:
            if line.line_type == "label":
                _, starts_note = self._resolve_label(line.name)
                return starts_note
            if line.line_type != "comment":
                break
        return False

    def _check_misspelled_option(self, line: ClassifiedLine) -> None:
        match = OPTION_PATTERN.fullmatch(line.text)
        if match and (suggestion := find_closest_match(match["name"], OPTION_NAMES)):
            message = f"`{match['name']}` is not an option; did you mean `{suggestion}`?"
            self._add_warning(line.number, "unknown-option", message)

    def _check_stray_text(self, line: ClassifiedLine) -> None:
        """Warn if `line`, which is outside any note, looks like part of one."""
        if has_cloze_opener(strip_code_spans(line.text)):
            remedy = "start it with `C: ` to make it one"
        elif _MALFORMED_LABEL.match(line.text):
            remedy = "a label starts its line and is followed by a space: `Q: …`"
        else:
            return
        self._add_warning(line.number, "stray-text", f"{format_excerpt(line.text)} is in no card; {remedy}")

    def _check_field_text(self, line: ClassifiedLine, note: NoteBlock) -> None:
        """Report `line`, which continues a field of `note`, if it looks like a label."""
        first_choice = _FIRST_CHOICE_BY_SECOND.get(line.text[:2])
        follows_label = len(note.fields[-1].lines) == 1
        if first_choice and follows_label and self.source_lines[line.number - 2].lstrip().startswith(first_choice):
            message = (
                "`A:` and `B:` look like choices, but `A:` starts the answer; write a list: `- A) one`, `- B) two`"
            )
            self._add_error(line.number, "multiple-choice", message)
            note.has_error = True
        elif _QUESTION_WITHOUT_SPACE.match(line.text):
            message = f"{format_excerpt(line.text)} is part of the card above; put a space after the colon"
            self._add_warning(line.number, "stray-text", message)

    def _add_error(self, line: int, code: str, message: str) -> None:
        self.diagnostics.append(make_error(self._path, line, code, message))

    def _add_warning(self, line: int, code: str, message: str) -> None:
        self.diagnostics.append(make_warning(self._path, line, code, message))


def get_verbatim_line(source_lines: Sequence[str], number: int) -> ClassifiedLine:
    """Return the whole source line `number` as text, including its label or heading markers."""
    return ClassifiedLine(line_type="text", number=number, text=source_lines[number - 1])
