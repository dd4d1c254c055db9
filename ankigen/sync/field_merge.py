"""The three-way merge of the fields of one note."""

from collections.abc import Mapping

from ankigen.record import Record
from ankigen.sync.base import BaseNote
from ankigen.sync.html_comparison import is_same_html, is_stored_value
from ankigen.sync.inputs import Side


class Conflict(Record, frozen=True):
    name: str  # of a field, or of a part of a note type
    text_value: str
    anki_value: str
    cause: str


class FieldMerge(Record, frozen=True):
    base: BaseNote
    pushes: dict[str, str]  # the text's HTML, by field name
    overwritten_names: list[str]  # those of `pushes` whose value in Anki may have been typed there
    kept_names: list[str]  # the fields that were edited only in Anki
    conflicts: list[Conflict]


def merge_fields(
    base: BaseNote, text_fields: Mapping[str, str], anki_fields: Mapping[str, str], prefer: Side | None
) -> FieldMerge:
    """Return the merge of each of `text_fields`. `anki_fields` has those names, and may have more."""
    merger = _FieldMerger(base, prefer)
    for name, text_html in text_fields.items():
        merger.resolve_pending_write(name, text_html, anki_fields[name])
        merger.merge_field(name, text_html, anki_fields[name])
    return merger.build_result()


class _FieldMerger:
    def __init__(self, base: BaseNote, prefer: Side | None) -> None:
        self._base = base
        self._prefer = prefer
        self._base_text = dict(base.fields)
        self._base_anki = dict(base.anki_fields)
        self._fields_before_pull = dict(base.fields_before_pull)
        self._pushes: dict[str, str] = {}
        self._overwritten_names: list[str] = []
        self._kept_names: list[str] = []
        self._conflicts: list[Conflict] = []

    def resolve_pending_write(self, name: str, text_html: str, anki_html: str) -> None:
        """Advance the base of the field `name` if its pending write took effect."""
        pushed_html = self._base.pending_pushes.get(name)
        if pushed_html is not None and is_stored_value(anki_html, pushed_html):
            self._set_base(name, pushed_html, anki_html)
        if name in self._base.pending_pulls:
            new_text_html, pulled_html = self._base.pending_pulls[name]
            if is_same_html(text_html, new_text_html):
                self._set_base(name, new_text_html, pulled_html)

    def merge_field(self, name: str, text_html: str, anki_html: str) -> None:
        if is_same_html(text_html, anki_html):
            self._set_base(name, text_html, text_html)
            return
        base_html = self._base_text.get(name, "")  # a field that was added to the note type starts empty
        if base_html is None:
            self._resolve_conflict(name, text_html, anki_html, "differs, and was never synced from here")
            return
        is_anki_changed = not is_same_html(anki_html, self._base_anki.get(name, base_html))
        if is_same_html(text_html, base_html):
            if is_anki_changed:
                self._kept_names.append(name)
        elif is_anki_changed:
            self._resolve_conflict(name, text_html, anki_html, "changed in the text and in Anki")
        elif text_html in self._fields_before_pull.get(name, ()):
            self._resolve_conflict(name, text_html, anki_html, "is back at its text from before a pull")
        else:
            self._pushes[name] = text_html
            if self._base.is_pulled or name in self._fields_before_pull:
                self._overwritten_names.append(name)

    def build_result(self) -> FieldMerge:
        base = self._base._replace(
            fields=self._base_text,
            anki_fields=self._base_anki,
            fields_before_pull=self._fields_before_pull,
            pending_pushes={},
            pending_pulls={},
        )
        return FieldMerge(
            base=base,
            pushes=self._pushes,
            overwritten_names=self._overwritten_names,
            kept_names=self._kept_names,
            conflicts=self._conflicts,
        )

    def _resolve_conflict(self, name: str, text_html: str, anki_html: str, cause: str) -> None:
        """Make the side that loses the base, so that the other side counts as the only edit from now on."""
        if self._prefer is None:
            self._conflicts.append(Conflict(name=name, text_value=text_html, anki_value=anki_html, cause=cause))
        elif self._prefer == "anki":
            self._set_base(name, text_html, text_html)
            self._kept_names.append(name)
        else:
            self._set_base(name, anki_html, anki_html)
            self._fields_before_pull.pop(name, None)
            self._pushes[name] = text_html
            self._overwritten_names.append(name)

    def _set_base(self, name: str, text_html: str, anki_html: str) -> None:
        self._base_text[name] = text_html
        if is_same_html(text_html, anki_html):
            self._base_anki.pop(name, None)
        else:
            self._base_anki[name] = anki_html
