"""Derives the GUIDs of new notes. The formula must never change: a deck without a lock depends on it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ankigen.anki.ids import hash_parts
from ankigen.model import NoteType, RenderedNote
from ankigen.patterns import define_pattern
from ankigen.syntax.html import get_visible_text

_GUID_LENGTH = 16  # hexadecimal digits
_MEDIA_HASH = define_pattern(r"-[0-9a-f]{12}(?=\.\w)")  # the content hash before the suffix of a media file name

_GuidKey = tuple[str, ...]  # the parts that a GUID is the hash of


def has_implicit_deck(note: RenderedNote, implicit_decks: Mapping[str, str]) -> bool:
    """Return whether only file and directory names gave `note` its deck. `implicit_decks` has such decks by file."""
    return implicit_decks.get(note.file, "").casefold() == note.note.deck.casefold()


def derive_guids(
    notes: Sequence[RenderedNote],
    indexes: Sequence[int],
    note_types: Mapping[str, NoteType],
    used_guids: set[str],
    implicit_decks: Mapping[str, str],
) -> list[str]:
    """Return a GUID for the note at each of `indexes`, derived from its visible text. Adds them to `used_guids`."""
    decks = {notes[index].note.deck for index in indexes}
    question_keys = {
        index: _get_question_key(note, note_types[note.note.type])
        for index, note in enumerate(notes)
        if note.note.deck in decks
    }
    key_counts = Counter(question_keys.values())
    attempt_counts: dict[_GuidKey, int] = {}
    guids = []
    for index in indexes:
        note, key = notes[index], question_keys[index]
        # French/vocab.csv and German/vocab.csv have one deck name, so only the answer distinguishes their notes.
        # The content hashes in media names stay, since each directory can have its own dog.mp3.
        if note.answer and has_implicit_deck(note, implicit_decks):
            key += (get_visible_text(_join_fields(note)),)
        elif key_counts[key] > 1:
            key += (_get_text_without_media_hashes(_join_fields(note)),)
        guids.append(reserve_guid(key, attempt_counts, used_guids))
    return guids


def reserve_guid(key: _GuidKey, attempt_counts: dict[_GuidKey, int], used_guids: set[str]) -> str:
    """Return the first hash of `key` and a counter that is not in `used_guids`, and add it there."""
    while True:
        attempt = attempt_counts.get(key, 0)
        attempt_counts[key] = attempt + 1
        guid = hash_parts(*key, str(attempt)).hex()[:_GUID_LENGTH]
        if guid not in used_guids:
            used_guids.add(guid)
            return guid


def _get_question_key(note: RenderedNote, note_type: NoteType) -> _GuidKey:
    """Return the deck, the note type key and the visible question of `note`."""
    cloze_html = ""
    if note_type.cloze_fields:
        field_names = [name for name in note_type.cloze_fields if name not in note_type.back_cloze_fields]
        cloze_html = " ".join([note.fields[note_type.fields.index(name)] for name in field_names])
    question_html = cloze_html or next(filter(None, note.fields), "")
    return note.note.deck, note_type.key, _get_text_without_media_hashes(question_html)


def _join_fields(note: RenderedNote) -> str:
    """Return the front and the back of a `basic` note, or all fields of any other note."""
    return " ".join(note.fields[:2] if note.note.type == "basic" else note.fields)


def _get_text_without_media_hashes(html: str) -> str:
    text = get_visible_text(html)
    has_media = "<img" in html or "[sound:" in html
    return _MEDIA_HASH.sub("", text) if has_media else text
