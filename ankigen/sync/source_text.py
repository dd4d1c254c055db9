"""Edits the fields of a `qa` file, and keeps every other byte: line ends, a byte-order mark, unnormalized text."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from ankigen.model import Note, NoteType, SourceRange
from ankigen.patterns import define_pattern
from ankigen.readers.options import find_field_for_label
from ankigen.syntax.comments import find_comments
from ankigen.syntax.replacement import Replacement, replace_ranges
from ankigen.syntax.spans import COMMENT_END, COMMENT_START
from ankigen.system.files import normalize_text

_LINE_END = define_pattern(r"\r\n|\r|\n")
_EMPTY_LABEL = define_pattern(r"[*_]*(?P<label>[^:*]+?)[*_]*[:：][*_]*")
_BOLD_MARKER = "**"


class SourceText:
    """A file's decoded content. Positions are those of its normalized text, as the reader reports them."""

    def __init__(self, text: str) -> None:
        self.text = text
        line_ends = list(_LINE_END.finditer(text))
        self._line_starts = [0, *(match.end() for match in line_ends)]
        self._line_stops = [*(match.start() for match in line_ends), len(text)]
        self._newline = line_ends[0][0] if line_ends else "\n"

    def edit_field(self, note: Note, note_type: NoteType, name: str, markdown: str) -> list[Replacement]:
        """Return the replacements that give the field `name` of `note` the text `markdown`."""
        if name in note.fields:
            return self._replace_range(note.fields[name].source_range, markdown)
        labelled_text = _add_separator(markdown)
        for line in range(note.source_range.start_line, note.source_range.end_line + 1):
            match = _EMPTY_LABEL.fullmatch(normalize_text(self._get_line(line)))
            if match and find_field_for_label(match["label"], note_type) == name:
                return [self._insert_at_line_end(line, labelled_text)]
        last_line = max(field.source_range.end_line for field in note.fields.values()) or note.source_range.end_line
        return [self._insert_at_line_end(last_line, f"\n{name}:{labelled_text}")]

    def list_insertions(self, blocks: Sequence[str], last_note: Note | None) -> list[Replacement]:
        """Return the alternative ways to add the notes `blocks` after `last_note`, best first.

        The closing remark of a chat reply is on no card only while no note follows it, or while a rule precedes it.
        """
        end = len(self.text)
        if not blocks:
            return [(end, end, "")]
        notes_text = "\n\n".join(blocks)
        trailing_space = self.text[len(self.text.rstrip()) :]
        separator = "\n" * max(2 - len(_LINE_END.findall(trailing_space)), 0)
        insertions = [(end, end, self._convert_newlines(f"{separator}{notes_text}\n"))]
        if last_note:
            last_line = last_note.source_range.end_line
            insertions += [self._insert_at_line_end(last_line, f"\n\n{notes_text}{rule}") for rule in ("", "\n\n---")]
        return insertions

    def apply_edits(self, replacements: Iterable[Replacement]) -> str:
        """Return the text with `replacements`. Those at the same offset keep their order."""
        return replace_ranges(self.text, sorted(replacements, key=lambda replacement: replacement[:2]))

    def _replace_range(self, source_range: SourceRange, markdown: str) -> list[Replacement]:
        start = self._find_offset(source_range.start_line, source_range.start_column)
        end = self._find_offset(source_range.end_line, source_range.end_column)
        line_start = self._line_starts[source_range.start_line - 1]
        label = self.text[line_start:start]
        for comment in find_comments(normalize_text(self.text[start:end])):  # Anki's field has none of them
            markdown += f"\n{COMMENT_START} {comment} {COMMENT_END}"

        # `**Q: text**` is bold only if it is one line, and not empty.
        is_single_line = markdown and "\n" not in markdown and source_range.start_line == source_range.end_line
        if label.count(_BOLD_MARKER) == 1 and not is_single_line:
            start = line_start
            end += len(_BOLD_MARKER) if self.text.startswith(_BOLD_MARKER, end) else 0
            markdown = label.replace(_BOLD_MARKER, "").rstrip() + _add_separator(markdown)
        elif not markdown or markdown.startswith("\n"):
            start = line_start + len(label.rstrip())
        elif not label[-1:].isspace():
            markdown = f" {markdown}"
        return [(start, end, self._convert_newlines(markdown))]

    def _find_offset(self, line_number: int, column: int) -> int:
        """Return the last offset in the line before which the normalized text has `column` characters."""
        line = self._get_line(line_number)

        def count_normalized_characters(offset: int) -> int:
            return len(normalize_text(f"{line[:offset]}|")) - 1  # the added character protects trailing spaces

        offset = bisect_right(range(len(line) + 1), column, key=count_normalized_characters) - 1
        return self._line_starts[line_number - 1] + offset

    def _get_line(self, line_number: int) -> str:
        return self.text[self._line_starts[line_number - 1] : self._line_stops[line_number - 1]]

    def _insert_at_line_end(self, line_number: int, text: str) -> Replacement:
        offset = self._line_stops[line_number - 1]
        return offset, offset, self._convert_newlines(text)

    def _convert_newlines(self, text: str) -> str:
        return text.replace("\n", self._newline)


def _add_separator(markdown: str) -> str:
    """Return `markdown` as it follows the colon of a label."""
    return markdown if not markdown or markdown.startswith("\n") else f" {markdown}"
