"""Describes a note, or an edit to one, in Markdown."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from ankigen.anki.media import strip_content_hash
from ankigen.lockfile import NoteRecord, NoteTypeRecord
from ankigen.patterns import define_pattern
from ankigen.release_notes.comparison import ReleaseComparison
from ankigen.release_notes.field_texts import split_fields
from ankigen.release_notes.quoting import MARKED_MEDIA_NAME, describe_media, mark_media, quote_markdown
from ankigen.release_notes.word_diff import format_word_diff
from ankigen.render.note import compute_content_hash
from ankigen.syntax.placeholders import CLOZE_START

_PLAIN_FIELD_NAME = define_pattern(r"[^\W\d_][^\W_]*(?:[ -][^\W_]+)*")  # needs no code span
_MAX_NAMED_FILES = 3
# What else can change in a field while its source text does not, and the HTML that indicates each.
_NON_TEXT_CONTENT_PATTERNS = {"a formula (or its macro)": r"\\[(\[]", "a hint": "::"}

_FieldTexts = Mapping[str, tuple[str, str]]  # the old and the new text, by field name


class EditDescription(NamedTuple):
    """Markdown for one changed note. The attribute names are template variables."""

    question: str
    details: list[str]


def quote_question(record: NoteRecord) -> str:
    return quote_markdown(mark_media(record.question))


def summarize_note(record: NoteRecord) -> str:
    question = quote_question(record)
    return f"{question}: {quote_markdown(mark_media(record.answer))}" if record.answer else question


def describe_edit(old: NoteRecord, new: NoteRecord, comparison: ReleaseComparison) -> EditDescription:
    """Return what differs between `old` and `new`, two versions of a note of `comparison`."""
    new_type = comparison.new.types[new.note_type_id]
    old_type = comparison.old.types.get(old.note_type_id, new_type)
    field_texts = split_fields(old, new, old_type.field_names, new_type.field_names)
    # A file loses the name that learners have when its content changes.
    changed_files = comparison.changed_files | (old.media_hashes.keys() - new.media_hashes.keys())
    text_details = list(_describe_field_changes(field_texts, changed_files))
    card_details = list(_describe_card_changes(old, new, new_type))
    html_fields = comparison.fields_by_guid[new.guid]
    if not text_details and not card_details and compute_content_hash(html_fields, old.tags) != old.content_hash:
        causes = _describe_likely_causes(field_texts, html_fields, new.media_hashes.keys())
        text_details.append(f"Same words, with a change to {causes}")
    details = [*text_details, *_describe_tag_changes(old, new), *card_details]
    return EditDescription(question=quote_question(new), details=details or ["Its deletions are grouped differently"])


def _describe_field_changes(field_texts: _FieldTexts, changed_files: Set[str]) -> Iterator[str]:
    for name, (old_source, new_source) in field_texts.items():
        label = name if _PLAIN_FIELD_NAME.fullmatch(name) else quote_markdown(name)
        old_text, new_text = mark_media(old_source), mark_media(new_source)
        replaced_files = _find_replaced_files(old_text, new_text, changed_files)
        if _strip_hashes(old_text) != _strip_hashes(new_text):
            yield f"{label}: {format_word_diff(_strip_hashes(old_text), _strip_hashes(new_text))}"
        elif old_source != new_source and not replaced_files:  # such as the directory or the description of a picture
            yield f"{label}: {format_word_diff(old_source, new_source)}"
        for file_name in replaced_files:
            yield f"{label}: a new version of the {describe_media(file_name)} {quote_markdown(file_name)}"


def _strip_hashes(text: str) -> str:
    return MARKED_MEDIA_NAME.sub(lambda match: match[0].replace(match[1], strip_content_hash(match[1])), text)


def _find_replaced_files(old_text: str, new_text: str, changed_files: Set[str]) -> list[str]:
    """Return the files that both texts name and whose content differs. In a package, a name has the content's hash."""
    old_names = set(MARKED_MEDIA_NAME.findall(old_text))
    old_plain_names = set(map(strip_content_hash, old_names))
    replaced_names = [
        strip_content_hash(name)
        for name in MARKED_MEDIA_NAME.findall(new_text)
        if strip_content_hash(name) in old_plain_names and (name in changed_files or name not in old_names)
    ]
    return list(dict.fromkeys(replaced_names))


def _describe_tag_changes(old: NoteRecord, new: NoteRecord) -> Iterator[str]:
    old_tags, new_tags = set(old.tags), set(new.tags)
    for label, tags in (("added", new_tags - old_tags), ("removed", old_tags - new_tags)):
        if tags:
            yield f"Tags {label}: {quote_markdown(' '.join(sorted(tags)))}"


def _describe_card_changes(old: NoteRecord, new: NoteRecord, type_record: NoteTypeRecord) -> Iterator[str]:
    old_numbers, new_numbers = set(old.card_numbers), set(new.card_numbers)
    for label, numbers in (("New", new_numbers - old_numbers), ("Empty", old_numbers - new_numbers)):
        if not numbers:
            continue
        if CLOZE_START not in new.question and max(numbers) <= len(type_record.card_names):
            names = [type_record.card_names[number - 1] for number in sorted(numbers)]
        else:
            names = [f"c{number}" for number in sorted(numbers)]
        noun = "cards" if len(names) > 1 else "card"
        yield f"{label} {noun}: {quote_markdown(', '.join(names))}"


def _describe_likely_causes(field_texts: _FieldTexts, html_fields: Sequence[str], unchanged_files: Set[str]) -> str:
    """Return what may have changed in a note whose text has not. A lock has only its hash, so it cannot say which."""
    new_text = mark_media(" ".join(text for _, text in field_texts.values()))
    file_names = [name for name in dict.fromkeys(MARKED_MEDIA_NAME.findall(new_text)) if name not in unchanged_files]
    causes = [f"the {describe_media(name)} {quote_markdown(name)}" for name in file_names[:_MAX_NAMED_FILES]]
    if len(file_names) > _MAX_NAMED_FILES:
        causes.append("another file")
    html = "".join(html_fields)
    causes += [cause for cause, pattern in _NON_TEXT_CONTENT_PATTERNS.items() if re.search(pattern, html)]
    return f"{', '.join(causes)} or the layout" if causes else "the layout"
