"""Estimates whether the sections of a Markdown file are cards. Any document has headings with text below them."""

from collections import Counter
from collections.abc import Sequence

from ankigen.config.settings import Settings
from ankigen.model import Note
from ankigen.patterns import define_pattern
from ankigen.readers.base import Source
from ankigen.readers.headings.sections import MAX_TITLE_LENGTH

_QUESTION_CONFIDENCE = 0.8
_GLOSSARY_CONFIDENCE = 0.5
_DOCUMENT_CONFIDENCE = 0.2

_MAX_NOTES_PER_QUESTION = 3  # a file is a deck if one in this many headings is a question
_MAX_NOTES_PER_ESSAY_HEADING = 5  # a file is an essay if one in this many headings is typical of essays
_MAX_NOTES_PER_LONG_SECTION = 3  # a file is no glossary if one in this many sections is more than a definition
_MAX_DEFINITION_LENGTH = 400
_MAX_DEFINITION_LINE_COUNT = 5
_MIN_LONG_SECTION_COUNT = 5  # fewer long sections below the title of a deck are its topics
_MIN_PAIR_COUNT = 4
_MIN_PAIR_RATIO = 0.8  # of the lines of a section
_MAX_DEFINITION_SENTENCE_COUNT = 2
_DECK_FRONT_MATTER_KEYS = frozenset({*Settings._fields, "css", "title"})
_ESSAY_HEADING = define_pattern(
    r"(?i)[\W\d]*(?:abstract|action items|agenda|attendees|background|conclusions?|description|details|examples?|goals?"
    r"|ideas|install(?:ation)?|intro(?:duction)?|key (?:points|takeaways)|licen[cs]e|links|next steps|notes|overview"
    r"|references|related.*|resources|see also|setup|sources|summary|tasks|to-?do|usage)\W*"
)
# Of a changelog, a journal, a course or a manual.
_DOCUMENT_HEADING = define_pattern(
    r"(?i)\W*(?:(?:v|version |release )?\d+\.\d+\.\d|\d{4}-\d\d-\d\d|(?:chapter|lecture|week|day|step|part) \d"
    r"|(?:unreleased|added|changed|fixed|removed|features|requirements|getting started|contributing|configuration)\W*$)"
)
# mdanki's separator and tag links; md2anki's tags and subdecks.
_DECK_TOOL_MARKUP = define_pattern(r"(?m)^%$|^\[#|`\{=:|^#+ Subdeck:")
_DECK_TITLE = define_pattern(r"(?i)\s*+# .{0,100}\b(?:deck|flash ?cards|anki|glossary)\b")
_NOTES_TITLE = define_pattern(
    r"(?i)\s*+# (?!.*\b(?:terms|definitions|vocab)).{0,100}\b(?:lecture|notes|vorlesung|minutes|meeting|journal)\b"
)
_SENTENCE_BREAK = define_pattern(r"[^\W\d]{3}[.!?] +[A-ZÀ-ÞА-Я]|。.")
_PAIR = define_pattern(r'(?P<term>.{2,200}?)(?:[;|\t:=→—]|","| [-–] |<br>).*\w.*')
_WIKI_LINK = define_pattern(r"(?<!`)\[\[[A-Za-z]")
_LIST_OR_SECTION = define_pattern(r"\n\n|\n *(?:[-*+]|\d+[.)]|#+) ")
_IMPERATIVE = define_pattern(r"(?i)[\W\d]*(?:define|describe|explain|name|list|state|give|compare|what|why|how|which) ")


def estimate_confidence(notes: Sequence[Note], question_count: int, has_introduction: bool, source: Source) -> float:
    """`question_count` counts the `notes` whose heading is a question; `has_introduction` is for prose above them."""
    if has_deck_markers(notes, question_count, source):
        return _QUESTION_CONFIDENCE
    if is_essay(notes, has_introduction=False, source=source) or _has_document_headings(notes):
        return _DOCUMENT_CONFIDENCE
    if 2 * sum(bool(_IMPERATIVE.match(note.question[:MAX_TITLE_LENGTH])) for note in notes) > len(notes):
        return _QUESTION_CONFIDENCE
    if 2 * len(_find_pair_lists(notes)) > len(notes):
        return _DOCUMENT_CONFIDENCE
    long_count = sum(not _is_definition(note) for note in notes)
    line_count = sum(_get_answer(note).count("\n") + 1 for note in notes)
    is_few_long_sections = len(notes) < _MIN_LONG_SECTION_COUNT and line_count > len(notes) * _MAX_DEFINITION_LINE_COUNT
    if _DECK_TITLE.match(source.text) and not is_few_long_sections:
        return _GLOSSARY_CONFIDENCE
    if _NOTES_TITLE.match(source.text) or 2 * sum(map(_has_many_sentences, notes)) > len(notes):
        return _DOCUMENT_CONFIDENCE
    is_too_short = has_introduction and len(notes) < _MAX_NOTES_PER_ESSAY_HEADING
    if is_too_short or _MAX_NOTES_PER_LONG_SECTION * long_count > len(notes):
        return _DOCUMENT_CONFIDENCE
    return _GLOSSARY_CONFIDENCE


def has_deck_markers(notes: Sequence[Note], question_count: int, source: Source) -> bool:
    """Return whether enough headings are questions, or `source` has the markup of a flashcard tool."""
    return _MAX_NOTES_PER_QUESTION * question_count >= len(notes) or bool(_DECK_TOOL_MARKUP.search(source.text))


def is_essay(notes: Sequence[Note], has_introduction: bool, source: Source) -> bool:
    """Return whether `source` starts with prose, belongs to another tool, or has the usual headings of an essay."""
    if has_introduction or source.front_matter.keys() - _DECK_FRONT_MATTER_KEYS or _WIKI_LINK.search(source.text):
        return True
    heading_count = sum(bool(_ESSAY_HEADING.fullmatch(note.question[:MAX_TITLE_LENGTH])) for note in notes)
    return _MAX_NOTES_PER_ESSAY_HEADING * heading_count >= len(notes)


def _has_document_headings(notes: Sequence[Note]) -> bool:
    heading_count = sum(bool(_DOCUMENT_HEADING.match(note.question[:MAX_TITLE_LENGTH])) for note in notes)
    return _MAX_NOTES_PER_ESSAY_HEADING * heading_count >= len(notes)


def _is_definition(note: Note) -> bool:
    """Return whether the answer of `note` is one short paragraph."""
    text = _get_answer(note)
    is_short = len(text) < _MAX_DEFINITION_LENGTH and text.strip().count("\n") < _MAX_DEFINITION_LINE_COUNT
    return is_short and not _LIST_OR_SECTION.search(text)


def _find_pair_lists(notes: Sequence[Note]) -> list[Note]:
    """Return the notes whose answer is a list of terms and definitions. A label that recurs in others is no term."""
    answers = [[line[:_MAX_DEFINITION_LENGTH] for line in _get_answer(note).split("\n") if line] for note in notes]
    terms_by_note = [[pair["term"] for line in lines if (pair := _PAIR.fullmatch(line))] for lines in answers]
    counts = Counter(term for terms in terms_by_note for term in terms)
    return [
        note
        for note, lines, terms in zip(notes, answers, terms_by_note, strict=True)
        if sum(counts[term] == 1 for term in terms) >= max(len(lines) * _MIN_PAIR_RATIO, _MIN_PAIR_COUNT)
    ]


def _has_many_sentences(note: Note) -> bool:
    return len(_SENTENCE_BREAK.findall(_get_answer(note))) >= _MAX_DEFINITION_SENTENCE_COUNT


def _get_answer(note: Note) -> str:
    return note.fields["Back"].text if "Back" in note.fields else ""
