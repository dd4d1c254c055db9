"""The pages in `templates/pages/`, which a project may override, and the MathJax that they load."""

import mimetypes
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from jinja2 import FunctionLoader
from markupsafe import Markup

from ankigen.config.templates import (
    BUILT_IN_TEMPLATES,
    create_jinja_environment,
    find_template_file,
    map_template_error,
)
from ankigen.diagnostics import InputError, make_error
from ankigen.patterns import define_pattern
from ankigen.project.discovery import Project
from ankigen.project.tex_spellings import get_tex_spellings
from ankigen.system.files import get_suffix, read_text

MATHJAX_SCRIPT = "tex-chtml-full.js"  # the build that Anki loads
MATHJAX_FONTS = "output/chtml/fonts/woff-v2"
# Python 3.11 lacks these, or has types for them that browsers do not accept.
_CONTENT_TYPE_OVERRIDES = {
    ".apng": "image/apng", ".avif": "image/avif", ".webp": "image/webp", ".flac": "audio/flac", ".m4a": "audio/mp4",
    ".oga": "audio/ogg", ".ogg": "audio/ogg", ".opus": "audio/ogg", ".spx": "audio/ogg", ".wav": "audio/wav",
    ".3gp": "video/3gpp", ".m4v": "video/mp4", ".mkv": "video/x-matroska", ".ogv": "video/ogg", ".js": "text/javascript",
    ".otf": "font/otf", ".ttf": "font/ttf", ".woff": "font/woff", ".woff2": "font/woff2",
}  # fmt: skip
# Python's built-in table. `mimetypes.guess_type` also reads the system's, which may map scripts to text/plain.
_STANDARD_CONTENT_TYPES = mimetypes.MimeTypes().types_map[True]
# The `<` of `</script`, `</style` or `<!--`.
_ELEMENT_TERMINATOR_START = define_pattern(r"(?i)<(?=/(?:script|style)|!--)")


def get_content_type(name: str) -> str:
    """Return the MIME type for the file `name`, independently of the operating system's table."""
    suffix = get_suffix(name)
    return _CONTENT_TYPE_OVERRIDES.get(suffix) or _STANDARD_CONTENT_TYPES.get(suffix, "application/octet-stream")


def get_mathjax_directory() -> Path:
    spec = find_spec("mathjax")
    if not spec or not spec.origin:
        raise InputError(make_error("ankigen", 0, "system", "django-static-mathjax is missing; install ankigen again"))
    return Path(spec.origin).parent / "static" / "mathjax" / "es5"


def has_math(html: str) -> bool:
    return "\\(" in html or "\\[" in html


def escape_embedded_code(code: str) -> Markup:
    """Return the script or style sheet `code`, escaped so that it cannot end its `<script>` or `<style>` element."""
    return Markup(_ELEMENT_TERMINATOR_START.sub(r"<\\", code))


def render_page(name: str, project: Project, /, **variables: object) -> Iterator[str]:
    """Yield the text of the template `pages/{name}` in chunks. Raises `InputError` if the template fails."""

    def load_template(template_name: str) -> tuple[str, str, None]:
        path = _find_page_file(project, template_name)
        return read_text(path), str(path), None

    def embed_file(name: str) -> Markup:
        return escape_embedded_code(read_text(_find_page_file(project, f"pages/{name}")))

    environment = create_jinja_environment(project.templates_directory)
    environment.loader = FunctionLoader(load_template)
    environment.globals["file"] = embed_file
    environment.globals["get_tex_spellings"] = get_tex_spellings
    template_path = _find_page_file(project, f"pages/{name}")
    try:
        yield from environment.get_template(f"pages/{name}").generate(variables)
    except (InputError, OSError):
        raise
    except Exception as error:  # a template's expressions can raise anything
        raise InputError(map_template_error(error, template_path)) from None


def _find_page_file(project: Project, relative_path: str) -> Path:
    """Return the file at `relative_path` in `templates/`. Raises `LookupError` if there is none."""
    path = find_template_file(project.templates_directory, relative_path)
    leaves_directory = ".." in Path(relative_path).parts or Path(relative_path).anchor
    if path is None or leaves_directory:
        raise LookupError(f"there is no `{relative_path}` in templates/")
    if not path.is_relative_to(BUILT_IN_TEMPLATES) and not project.create_media_finder().is_allowed_path(path):
        message = "this links to a file outside the project; copy the file into the project"
        raise InputError(make_error(path, 0, "bad-template", message))
    return path
