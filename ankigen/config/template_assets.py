"""Packs the scripts, style sheets, fonts, images and sounds of a note type.

Anki imports a file that no note uses only if its name is static (`_…` or `latex-…`), and never replaces it.
So each file is packed as `_name-hash`, and the references to it are rewritten.
"""

import io
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from ankigen import limits
from ankigen.anki.asset_references import (
    ASSET_SUFFIXES,
    LANGUAGE_BY_SUFFIX,
    Language,
    Reference,
    find_references,
    read_asset_text,
    strip_query,
)
from ankigen.anki.media import add_content_hash, hash_content
from ankigen.config.media import MediaError, MediaFinder
from ankigen.diagnostics import InputError, make_error
from ankigen.model import MediaFile
from ankigen.syntax.replacement import replace_ranges
from ankigen.system.files import get_suffix, normalize_file_name, read_text

LATEX_PREFIX = "latex-"


def is_static_name(name: str) -> bool:
    """Return whether Anki imports a file called `name` although no note references it."""
    return name.startswith(("_", LATEX_PREFIX)) and "/" not in name


class AssetPacker:
    """Collects the media of one note type.

    `listed_files`: the path of each name in `files` of type.toml; None for a file that learners already have.
    `file_hashes`: the content hashes of the listed files that were already released under their own names.
    """

    def __init__(
        self, finder: MediaFinder, listed_files: Mapping[str, Path | None], file_hashes: Mapping[str, str]
    ) -> None:
        self.media: dict[str, MediaFile] = {}
        self._finder = finder
        self._listed_files = listed_files
        self._file_hashes = file_hashes
        self._packed_names: dict[tuple[Path, bool], str] = {}  # by path and `is_referenced`
        self._stack: list[Path] = []  # the files that are being rewritten, outermost first

    def rewrite_file(self, path: Path, language: Language) -> str:
        """Return the text of the template or style sheet at `path`, with the packed name of each file that it uses."""
        return self._rewrite_text(read_text(path), language, path, allow_missing=False)

    def pack_unreferenced_files(self) -> dict[str, str]:
        """Pack the listed files that no text names. Return the hashes of those that `file_hashes` does not cover."""
        paths = {name: path for name, path in self._listed_files.items() if path}
        packed_paths = {path for path, _ in self._packed_names}
        for name, path in paths.items():
            if path not in packed_paths and is_static_name(name):
                self._pack_file(path, name, is_referenced=False)
        referenced_paths = {path for path, is_referenced in self._packed_names if is_referenced}
        hashes = {}
        for name, path in paths.items():
            if path in referenced_paths:
                continue
            self._validate_unreferenced_file(name, path)
            packed_hash = hash_content(self.media[name])  # covers the files that this one refers to
            if self._file_hashes.get(name) != packed_hash and not name.startswith(LATEX_PREFIX):
                hashes[name] = packed_hash
        return hashes

    def _validate_unreferenced_file(self, name: str, path: Path) -> None:
        """Raise `InputError` if Anki would not import the file at `path` under `name`."""
        if not is_static_name(name):
            message = (
                f"`{name}` is in `files`, but no template, style sheet or script has its full name, and Anki "
                f"imports such a file only if its name starts with `_`; rename it to `_{path.name}`"
            )
            raise InputError(make_error(path, 0, "bad-media", message))
        content_hash = hash_content(self._finder.open_file(path))
        if self._file_hashes.get(name, content_hash) != content_hash:
            raise InputError(make_error(path, 0, "changed-media", format_changed_file_message(name)))

    def _rewrite_text(self, text: str, language: Language, path: Path, allow_missing: bool) -> str:
        replacements = []
        previous_end = 0
        for reference in find_references(text, language, self._listed_files):
            if reference.start < previous_end:
                continue
            try:
                new_target = self._pack_reference(reference, path.parent, allow_missing)
            except (MediaError, OSError) as error:
                line = text.count("\n", 0, reference.start) + 1
                raise InputError(make_error(path, line, "bad-media", _format_error(error, reference))) from None
            replacements.append((reference.start, reference.end, new_target))
            previous_end = reference.end
        return replace_ranges(text, replacements)

    def _pack_reference(self, reference: Reference, directory: Path, allow_missing: bool) -> str:
        """Pack the file that `reference` names, and return the text that replaces its target."""
        target = reference.target
        name = target if target in self._listed_files else strip_query(target)
        if name in self._listed_files:
            path = self._listed_files[name]
            if path is None or reference.context == "comment":
                return target
            packed_name = self._pack_file(path, name)
            return target.replace(name, packed_name, 1)
        try:
            path = self._finder.locate_file(target, directory, ASSET_SUFFIXES)
        except MediaError:
            # By Anki's convention, learners install an absent `_` file themselves.
            is_installed = name.startswith("_") and not (directory / name).exists()
            if allow_missing or is_installed or not reference.is_required:
                return target
            raise
        if path in self._stack and not reference.is_required:
            return target
        fragment = target[target.index("#") :] if "#" in target and get_suffix(name) == ".svg" else ""
        return self._pack_file(path) + fragment

    def _pack_file(self, path: Path, listed_name: str = "", is_referenced: bool = True) -> str:
        """Add the file at `path` and those that it uses to `media`. Return the name by which text refers to it."""
        if (path, is_referenced) in self._packed_names:
            return self._packed_names[path, is_referenced]
        keeps_name = is_static_name(listed_name)
        if path in self._stack:
            if keeps_name or path == self._stack[-1]:
                return listed_name or path.name
            raise MediaError(f"`{path.name}` and `{self._stack[-1].name}` refer to each other; remove one reference")
        if len(self._stack) > limits.NESTING:
            raise MediaError(f"references to `{path.name}` exceed the nesting depth limit of {limits.NESTING}")
        file = self._rewrite_asset(path, allow_missing=bool(listed_name))
        name = listed_name
        if keeps_name:  # a script may compute this name
            self.media[name] = file._replace(name=name)
        is_released = keeps_name and self._file_hashes.get(name) == hash_content(file)
        if is_referenced and not is_released:
            file = add_content_hash(normalize_file_name(path.name), file, prefix="_")
            name = file.name
            self.media[name] = file
        self._packed_names[path, is_referenced] = name
        return name

    def _rewrite_asset(self, path: Path, allow_missing: bool) -> MediaFile:
        file = self._finder.open_file(path)
        language = LANGUAGE_BY_SUFFIX.get(get_suffix(path.name))
        if language is None:
            return file
        self._stack.append(path)
        text = self._rewrite_text(read_asset_text(file), language, path, allow_missing)
        self._stack.pop()
        content = text.encode(errors="surrogateescape")
        return MediaFile(name=file.name, open=partial(io.BytesIO, content), size=len(content))


def _format_error(error: MediaError | OSError, reference: Reference) -> str:
    if isinstance(error, OSError):
        return f"cannot read `{reference.target}`: {error.strerror}"
    return str(error)


def format_changed_file_message(name: str) -> str:
    return (
        f"`{name}` has changed, but Anki never replaces a learner's file of that name; give the file a new name, "
        "or write its full name in a template or script, so that it can be packed under a content hash"
    )
