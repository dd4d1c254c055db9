"""Builds notes from the sections of a heading deck."""

from collections import Counter
from itertools import pairwise

from ankigen.anki.names import normalize_deck_name, normalize_tag
from ankigen.diagnostics import format_excerpt, make_warning
from ankigen.model import Field, Note
from ankigen.patterns import define_pattern
from ankigen.readers.base import ParseResult, Source, share_parse
from ankigen.readers.headings.confidence import estimate_confidence
from ankigen.readers.headings.footer import remove_footer
from ankigen.readers.headings.identifiers import is_identifier, is_number
from ankigen.readers.headings.markup import (
    MD2ANKI_DECK_ID,
    MD2ANKI_NOTE_ID,
    convert_markup,
    extract_tags,
    get_heading_name,
    get_heading_question,
    strip_tags,
)
from ankigen.readers.headings.sections import MAX_TITLE_LENGTH, QUESTION_SEPARATOR, Section, build_section_tree
from ankigen.readers.markdown_document import (
    DocumentLine,
    complete_note,
    compute_line_range,
    join_field_lines,
    parse_markdown_document,
)
from ankigen.record import Record
from ankigen.syntax.cloze import has_cloze_opener
from ankigen.syntax.lines import compile_label_pattern, is_whole_line_bold
from ankigen.syntax.spans import CODE_SPAN

_SUBDECK_PREFIX = "Subdeck:"
_QUESTION_MARKS = ("?", "？", "؟")
_TABLE_OF_CONTENTS = define_pattern(r"(?i)\W*(?:(?:table of )?contents?|toc)\W*")


class HeadingDeck(Record, frozen=True):
    result: ParseResult
    question_count: int  # of the notes whose heading is a question
    has_introduction: bool  # whether there is prose above the first note


def read_heading_deck(source: Source) -> ParseResult:
    return ParseResult() if source.is_repository_metadata else parse_heading_deck(source).result


@share_parse
def parse_heading_deck(source: Source) -> HeadingDeck:
    parser = _HeadingDeckParser(source)
    parser.parse_sections()
    # Authors copy md2anki's ids along with their headings; a repeated id identifies no note.
    id_counts = Counter(note.id for note in parser.notes)
    repeated_ids = {note_id for note_id in parser.heading_ids if note_id and id_counts[note_id] > 1}
    notes = [note._replace(id="") if note.id in repeated_ids else note for note in parser.notes]
    result = ParseResult(
        notes=notes,
        diagnostics=parser.diagnostics,
        title=parser.title,
        structure_lines=parser.structure_lines,
        confidence=estimate_confidence(notes, parser.question_count, parser.has_introduction, source),
    )
    return HeadingDeck(result=result, question_count=parser.question_count, has_introduction=parser.has_introduction)


class _HeadingDeckParser:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._document = parse_markdown_document(source, source.text)
        is_md2anki = any(map(_has_md2anki_id, self._document.lines))
        self._separators = (QUESTION_SEPARATOR, "---") if is_md2anki else (QUESTION_SEPARATOR,)

        self.notes: list[Note] = []
        self.diagnostics = list(self._document.diagnostics)
        self.title = ""
        self.structure_lines: set[int] = set()  # of tags and tables of contents
        self.heading_ids: set[str] = set()
        self.question_count = 0
        self.has_introduction = False

    def parse_sections(self) -> None:
        root = build_section_tree(self._document.lines)
        if "---" not in self._separators:
            remove_footer(root)
        self.has_introduction = root.has_text
        first_section = root.children[0] if root.children else root
        if (title := self._document.get_title(get_heading_name)) and _is_title_section(first_section):
            self.title = title
            self.has_introduction |= first_section.has_text
            root = first_section
        self._collect_notes(root, deck="", group_names=(), tags=())

    def _collect_notes(self, parent: Section, deck: str, group_names: tuple[str, ...], tags: tuple[str, ...]) -> None:
        """Add the notes below `parent`. `group_names` are the enclosing headings, which form one tag."""
        tags += tuple(tag for line in parent.body for tag in extract_tags(line))
        self.structure_lines.update(line.number for line in parent.body if extract_tags(line))
        group_tag = normalize_tag("::".join(group_names))
        subheading_counts = Counter(child.heading.text for section in parent.children for child in section.children)
        has_numbered_questions = parent.has_numbered_questions
        for section in parent.children:
            heading = section.heading.text
            if heading.startswith(_SUBDECK_PREFIX):
                name = get_heading_name(heading.removeprefix(_SUBDECK_PREFIX)).replace("::", ":")
                self._collect_notes(section, f"{deck}::{normalize_deck_name(name)}", group_names, tags)
            elif section.is_note_group(subheading_counts, has_numbered_questions) or parent.is_wrapper:
                self._collect_notes(section, deck, (*group_names, get_heading_name(heading)), tags)
            elif _TABLE_OF_CONTENTS.fullmatch(heading[:MAX_TITLE_LENGTH]):
                self.structure_lines.update(line.number for line in section.iterate_lines())
            else:
                self._add_note(section, deck, (group_tag, *tags) if group_tag else tags)

    def _add_note(self, section: Section, deck: str, tags: tuple[str, ...]) -> None:
        lines = list(section.iterate_lines())
        heading, *body = map(strip_tags, lines)
        question, answer = self._split_fields(heading, body)
        has_question_heading = section.is_question or question.text.rstrip("*_").endswith(_QUESTION_MARKS)
        if answer and _has_deletion(answer.text) and not question.text:
            question, answer = answer, None
        elif answer and _has_deletion(answer.text) and not has_cloze_opener(question.text):
            question = _append_paragraph(question, answer.text.lstrip(), answer)  # the heading introduces a cloze text
            answer = None
        is_cloze = _has_deletion(question.text)
        if not question.text or not (answer or is_cloze):
            self._warn_incomplete_note(question, heading)
            return

        question_name, answer_name = ("Text", "Extra") if is_cloze else ("Front", "Back")
        fields = {question_name: question._replace(text=convert_markup(question.text))}
        if answer:
            fields[answer_name] = answer._replace(text=convert_markup(answer.text))
        id_match = MD2ANKI_NOTE_ID.search(section.heading.text)
        note = Note(
            type="cloze" if is_cloze else "basic",
            fields=fields,
            path=str(self._source.path),
            line=heading.number,
            deck=deck,
            tags=(*tags, *(tag for line in lines for tag in extract_tags(line))),
            id=id_match[1] if id_match else "",
        )
        self.heading_ids.add(note.id)
        self.question_count += has_question_heading
        result = complete_note(note, lines, self._document, self._source)
        if isinstance(result, Note):
            self.notes.append(result)
        else:
            self.diagnostics.append(result)

    def _warn_incomplete_note(self, question: Field, heading: DocumentLine) -> None:
        missing_part = "answer; write it below the heading" if question.text else "question; write it in the heading"
        message = f"skipped: {format_excerpt(question.text or heading.text)} has no {missing_part}"
        end_line = question.source_range.end_line
        self.diagnostics.append(make_warning(self._source.path, question.line, "skipped-card", message, end_line))

    def _split_fields(self, heading: DocumentLine, body: list[DocumentLine]) -> tuple[Field, Field | None]:
        """Return the question and the answer. The question continues below `heading` if a separator follows."""
        question = Field(
            text=get_heading_question(heading.text),
            line=heading.number,
            source_range=compute_line_range(heading, heading),
        )
        separator_index = self._find_separator(body)
        if _is_card_label(heading, question.text, body):
            question = question._replace(text="")
            if separator_index is None and (end := _find_question_end(body) or _find_paragraph_end(body)):
                body_question = join_field_lines([line._replace(level=0) for line in body[:end]])
                return body_question or question, _build_answer(body[end:])
        if separator_index is None:
            return question, _build_answer(body)
        answer = _build_answer(body[separator_index + 1 :])
        if not answer:
            return question, _build_answer(body[:separator_index])
        if continuation := join_field_lines(body[:separator_index]):
            if question.text:
                return _append_paragraph(question, continuation.text.lstrip("\n"), continuation), answer
            return continuation._replace(line=heading.number), answer
        return question, answer

    def _find_separator(self, body: list[DocumentLine]) -> int | None:
        for index, line in enumerate(body):
            if line.text in self._separators and line.line_type != "literal":
                return index
        return None


def _is_card_label(heading: DocumentLine, text: str, body: list[DocumentLine]) -> bool:
    """Return whether `heading`, whose visible text is `text`, only numbers or identifies its card."""
    if MD2ANKI_NOTE_ID.search(heading.text):  # md2anki has made a note with this question
        return False
    return is_identifier(text) or (is_number(text) and _find_question_end(body) > 0)


def _find_question_end(body: list[DocumentLine]) -> int:
    """Return the index after the line of the first paragraph that ends a question, or 0."""
    has_text = False
    for index, line in enumerate(body):
        if line.text.rstrip("*_").endswith(_QUESTION_MARKS):
            return index + 1
        if has_text and not line.text:
            break
        has_text = bool(line.text)
    return 0


def _find_paragraph_end(body: list[DocumentLine]) -> int:
    """Return the index after the first paragraph if more text follows it, or 0."""
    indexes = [index for index, line in enumerate(body) if line.text and line.line_type != "rule"]
    if any(has_cloze_opener(line.text) for line in body):
        return 0
    return next((index + 1 for index, next_index in pairwise(indexes) if next_index > index + 1), 0)


def _has_md2anki_id(line: DocumentLine) -> bool:
    return bool(line.level and (MD2ANKI_NOTE_ID.search(line.text) or MD2ANKI_DECK_ID.search(line.text)))


def _is_title_section(section: Section) -> bool:
    """Return whether `section`, the only one at level 1, encloses the deck rather than being a note."""
    return not section.is_question or section.contains_questions or (bool(section.children) and not section.has_text)


def _has_deletion(text: str) -> bool:
    """Return whether `text` has a deletion outside inline code. One in a fenced block counts."""
    return "{{" in text and has_cloze_opener(CODE_SPAN.sub("", text))


def _append_paragraph(field: Field, text: str, text_origin: Field) -> Field:
    """Return `field` with the paragraph `text` appended, and its range extended to the end of `text_origin`."""
    end = text_origin.source_range
    source_range = field.source_range._replace(end_line=end.end_line, end_column=end.end_column)
    return field._replace(text=f"{field.text}\n\n{text}", source_range=source_range)


def _build_answer(lines: list[DocumentLine]) -> Field | None:
    """Return `lines` as a field, without a leading `**Answer:**` label."""
    first_index = next((index for index, line in enumerate(lines) if line.text), None)
    if first_index is None:
        return None
    first_line = lines[first_index]
    label = compile_label_pattern().match(first_line.text) if first_line.line_type == "text" else None
    if label and label["name"].lower() == "answer" and not is_whole_line_bold(label):
        first_line = first_line._replace(text=first_line.text[label.end() :])
    return join_field_lines([first_line, *lines[first_index + 1 :]])
