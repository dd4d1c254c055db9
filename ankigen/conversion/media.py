"""Decides the path of each media file in converted text: its own if that is in the project, or else a copy's."""

import os
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from itertools import count
from pathlib import Path

from ankigen.anki.media import MEDIA_SUFFIXES, KeptMediaNames, hash_plain_names, strip_content_hash
from ankigen.config.media import MediaError
from ankigen.conversion.inline_html import format_link_target
from ankigen.model import MediaFile
from ankigen.patterns import define_pattern
from ankigen.pipeline import BuildPlan
from ankigen.project.record_annotations import list_media_names
from ankigen.render.context import RenderContext, insert_media_names
from ankigen.render.html_sanitizer import replace_media_with_placeholders
from ankigen.syntax.replacement import Replacement, replace_ranges
from ankigen.syntax.spans import scan_spans
from ankigen.system.files import get_suffix, make_portable_name, normalize_file_name
from ankigen.system.staged_files import encode_file_name

MEDIA_DIRECTORY = "media"
_LINK_TARGET = define_pattern(r'\s*<?(?P<path>.*?)>?(?P<title>\s+"[^"]*")?\s*')  # the text in a link's parentheses
_MARKUP_CHARACTER = define_pattern(r"[%#\[\]`$&]")  # would be interpreted in a link target


class MediaMapper:
    """Maps between the three names of a media file.

    The original name is Anki's before the conversion, the target is the path in the converted text, and the built
    name is Anki's after a build of that text.
    """

    def __init__(
        self,
        plan: BuildPlan,
        root_directory: Path,
        output_directory: Path,
        reserved_names: Iterable[str] = (),
        locked_hashes: Mapping[str, str] | None = None,
    ) -> None:
        """`output_directory` holds the converted text, and `root_directory` is the root of its project.

        No copy gets one of `reserved_names`. `locked_hashes` has the files that keep their names in that project.
        """
        self.copies: dict[Path, MediaFile] = {}  # the files to write
        self.missing_names: set[str] = set()  # a package may omit files that learners have
        self._finder = plan.loaded_project.media_finder
        self._output_directory = output_directory
        self._targets: dict[str, str] = {}  # by original name
        self._built_names: dict[str, str] = {}  # by original name
        self._used_copy_names = {name.casefold() for name in reserved_names}
        source_paths = self._finder.get_paths_by_name()
        is_sound_by_name = _find_media_references(plan)
        packed_files = [plan.media[name] for name in is_sound_by_name if name in plan.media]
        self.kept_names = KeptMediaNames({**(locked_hashes or {}), **hash_plain_names(packed_files)})
        for name, is_sound in is_sound_by_name.items():
            source_path = source_paths.get(name)
            if name not in plan.media:
                self.missing_names.add(name)
            elif source_path and source_path.resolve().is_relative_to(root_directory):
                relative_path = Path(os.path.relpath(source_path, output_directory))
                self._targets[name] = normalize_file_name(relative_path.as_posix())
            else:
                copy_name = self._add_copy(name, plan.media[name], is_sound)
                self._built_names[name] = self.kept_names.assign_name(copy_name, plan.media[name]).name
        self._original_names = {target: name for name, target in self._targets.items()}

    def get_original_name(self, target: str) -> str:
        return self._original_names.get(target) or self._find_name(target, self._output_directory) or target

    def get_built_name(self, target: str) -> str:
        original_name = self.get_original_name(target)
        return self._built_names.get(original_name, original_name)

    def rewrite_html(self, html: str) -> str:
        """Return the Anki field `html` with each original name replaced by its target."""
        render_context = RenderContext()
        html = replace_media_with_placeholders(html, render_context)
        return insert_media_names(html, [self._targets.get(name, name) for name in render_context.media])

    def rewrite_markdown(self, text: str, source_directory: Path) -> str:
        """Return `text` with each media path, which is relative to `source_directory`, replaced by its target."""
        if not self._targets or source_directory == self._output_directory:
            return text
        return replace_ranges(text, self._iter_replacements(text, source_directory))

    def _iter_replacements(self, text: str, source_directory: Path) -> Iterator[Replacement]:
        for span in scan_spans(text):
            span_text = text[span.start : span.end]
            if span.span_type == "target":
                yield span.start, span.end, self._rewrite_link_target(span_text, source_directory)
            elif span.span_type == "tag":
                yield span.start, span.end, self._rewrite_tag(span_text, source_directory)

    def _rewrite_link_target(self, link_target: str, source_directory: Path) -> str:
        match = _LINK_TARGET.fullmatch(link_target)
        if match and (target := self._targets.get(self._find_name(match["path"], source_directory))):
            return format_link_target(target) + (match["title"] or "")
        return link_target

    def _rewrite_tag(self, tag: str, source_directory: Path) -> str:
        for path in list_media_names(tag):
            target = self._targets.get(self._find_name(path, source_directory), path)
            tag = tag.replace(escape(path), escape(target), 1)
        return tag

    def _find_name(self, path: str, directory: Path) -> str:
        """Return Anki's name for the file at `path`, relative to `directory`, or an empty string if there is none."""
        if path in self.missing_names:
            return ""
        try:
            return self._finder.find_file(path, directory).name
        except MediaError:
            return ""

    def _add_copy(self, original_name: str, media_file: MediaFile, is_sound: bool) -> str:
        """Schedule a copy of `media_file` under an unused name, and return that name."""
        copy_name = next(
            name for name in _iter_copy_names(original_name, is_sound) if name.casefold() not in self._used_copy_names
        )
        self._used_copy_names.add(copy_name.casefold())
        self._targets[original_name] = f"{MEDIA_DIRECTORY}/{copy_name}"
        self.copies[self._output_directory / MEDIA_DIRECTORY / encode_file_name(copy_name)] = media_file
        return copy_name


def _find_media_references(plan: BuildPlan) -> dict[str, bool]:
    """Return, for each media name in the notes of `plan`, whether the first field that has it uses it as a sound."""
    is_sound_by_name: dict[str, bool] = {}
    for note in plan.anki_notes:
        for html in note.fields:
            for name in list_media_names(html):
                is_sound_by_name.setdefault(name, f"[sound:{name}" in html)
    return is_sound_by_name


def _iter_copy_names(original_name: str, is_sound: bool) -> Iterator[str]:
    """Yield file names for a copy without end, the most readable first."""
    name = _MARKUP_CHARACTER.sub("-", original_name)
    if get_suffix(original_name) not in MEDIA_SUFFIXES:
        # A build packs only known suffixes. Browsers and players detect the format from the content.
        name += ".mp3" if is_sound else ".png"
    name = make_portable_name(name)
    yield strip_content_hash(name)
    yield name
    for number in count(2):
        yield f"{number}-{name}"
