"""Finds files that duplicate another file's notes, so that a copy cannot take the GUIDs of its original."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from ankigen.matching.pairing import NoteText
from ankigen.patterns import define_pattern
from ankigen.record import Record

# What file managers and browsers add to a name: "d - Copy", "d - Kopie", "copia de d", "d (1)", "backup/d".
_COPY_MARKER = define_pattern(r"(?i)\b[ck][oó]p(?:y|i[ae]|ya)\b|\(\d+\)|\bbackup\b")
_MINIMUM_SHARED_NOTES = 3  # two unrelated files can have fewer notes in common by chance


class FileCopy(Record, frozen=True):
    file: str
    original_file: str
    shared_count: int
    is_whole_file: bool  # False for an excerpt, and for a file too small to tell


def find_copies(old: Sequence[NoteText], new: Sequence[NoteText]) -> list[FileCopy]:
    """Return the files of `new` that consist mostly of notes which another file of `new` has, or had in `old`."""
    note_counts = Counter(text.file for text in new)
    if len(note_counts) < 2:
        return []
    locked = [text for text in old if not text.removed and text.file in note_counts]
    locked_counts = Counter(text.file for text in locked)
    # The original is the file that the lock knows, or else the one with the shorter path.
    ranks = {file: (file not in locked_counts, len(file), index) for index, file in enumerate(note_counts)}
    repeated_questions = _find_repeated_questions([*locked, *new])
    repeated_texts = [text for text in new if text.question in repeated_questions]
    owners: dict[tuple[str, str, str], str] = {}
    for text in (*locked, *repeated_texts):
        if text.question in repeated_questions:
            owner = owners.setdefault(text.content, text.file)
            if ranks[text.file] < ranks[owner]:
                owners[text.content] = text.file
    duplicates = [(text, owner) for text in repeated_texts if (owner := owners[text.content]) != text.file]
    if not duplicates:
        return []

    current = {(text.file, text.content) for text in repeated_texts}
    shared_counts = Counter((text.file, owner) for text, owner in duplicates)
    retained_counts = Counter((text.file, owner) for text, owner in duplicates if (owner, text.content) in current)
    questions = {(text.file, text.question) for text in repeated_texts}
    asked_counts = Counter((text.file, owner) for text, owner in duplicates if (owner, text.question) in questions)
    copies = []
    for (file, original_file), shared_count in shared_counts.items():
        if 2 * shared_count <= note_counts[file]:
            continue
        covers_original = 2 * shared_count > (locked_counts[original_file] or note_counts[original_file])
        has_copy_name = covers_original and _is_copy_name(file, original_file)
        # Without such a name, notes that have left `original_file` were moved, not copied.
        # If exactly half are unchanged there, the unchanged questions of the others decide.
        is_retained = retained_counts[file, original_file] * 2 >= shared_count
        if has_copy_name or (is_retained and 2 * asked_counts[file, original_file] > shared_count):
            is_whole_file = has_copy_name or (covers_original and shared_count >= _MINIMUM_SHARED_NOTES)
            copies.append(
                FileCopy(file=file, original_file=original_file, shared_count=shared_count, is_whole_file=is_whole_file)
            )
    return copies


def _find_repeated_questions(texts: Sequence[NoteText]) -> set[str]:
    """Return the questions that occur in more than one file."""
    last_files = {text.question: text.file for text in texts}
    return {text.question for text in texts if last_files[text.question] != text.file}


def _is_copy_name(file: str, original_file: str) -> bool:
    has_original_stem = PurePosixPath(original_file).stem in PurePosixPath(file).stem
    return has_original_stem and len(_COPY_MARKER.findall(file)) > len(_COPY_MARKER.findall(original_file))
