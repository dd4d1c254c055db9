"""`ankigen.read`: returns the parsed notes of a file or directory, without rendering them."""

from ankigen.diagnostics import InputError, has_errors
from ankigen.model import Note
from ankigen.project.discovery import locate_project
from ankigen.project.loader import load_project
from ankigen.system.files import StrPath


def read(
    src: StrPath | None = None, *, deck: str | None = None, format: str | None = None, separator: str | None = None
) -> list[Note]:
    """Return the notes of `src` in source order. Raise `InputError` if the input has an error."""
    loaded_project = load_project(locate_project(src, separator, input_name=deck), deck, format)
    if has_errors(loaded_project.diagnostics):
        raise InputError(*loaded_project.diagnostics)
    return loaded_project.notes
