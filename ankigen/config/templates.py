"""Finds and loads files in `templates/`. A project's file overrides the built-in file of the same name."""

from pathlib import Path
from typing import TYPE_CHECKING

from ankigen.diagnostics import Diagnostic, make_error

if TYPE_CHECKING:
    from jinja2 import Environment

_PACKAGE_DIRECTORY = Path(__file__).parent.parent
_WHEEL_TEMPLATES = _PACKAGE_DIRECTORY / "templates"
# A wheel has the directory inside the package; a checkout has it beside the package.
BUILT_IN_TEMPLATES = _WHEEL_TEMPLATES if _WHEEL_TEMPLATES.is_dir() else _PACKAGE_DIRECTORY.parent / "templates"


def list_template_directories(project_templates: Path | None) -> list[Path]:
    """Return the template directories in order of precedence. `project_templates` is the project's `templates/`."""
    return [project_templates, BUILT_IN_TEMPLATES] if project_templates else [BUILT_IN_TEMPLATES]


def find_template_file(project_templates: Path | None, relative_path: str) -> Path | None:
    """Return the file at `relative_path` in the first template directory that has it."""
    for directory in list_template_directories(project_templates):
        if (directory / relative_path).is_file():
            return directory / relative_path
    return None


def create_jinja_environment(project_templates: Path | None) -> "Environment":
    """Return the sandboxed environment for all `.j2` files. `*.html.j2` files escape their values."""
    from jinja2 import FileSystemLoader, StrictUndefined, select_autoescape
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    return ImmutableSandboxedEnvironment(
        loader=FileSystemLoader(list_template_directories(project_templates), encoding="utf-8-sig"),
        autoescape=select_autoescape(["html.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def map_template_error(error: Exception, template_path: Path) -> Diagnostic:
    """Return the diagnostic for an exception raised while the template at `template_path` was loaded or rendered.

    The location is the innermost template line in the traceback, which may lie in an included template.
    """
    import traceback

    from jinja2 import TemplateNotFound, TemplateSyntaxError

    if isinstance(error, TemplateSyntaxError):
        message = error.message or "invalid template syntax"
        return make_error(error.filename or template_path, error.lineno, "bad-template", message)
    if isinstance(error, UnicodeDecodeError):
        return make_error(template_path, 1, "bad-template", "this file is not UTF-8; save it as UTF-8")
    path, line = str(template_path), 1
    for frame, frame_line in traceback.walk_tb(error.__traceback__):
        if template := frame.f_globals.get("__jinja_template__"):  # a macro that Python called directly
            path, line = template.filename or path, template.get_corresponding_lineno(frame_line)
        elif "__jinja_exception__" in frame.f_globals:  # Jinja has mapped this frame to the template's line
            path, line = frame.f_code.co_filename, frame_line
    cause = f"cannot find the template '{error.name}'" if isinstance(error, TemplateNotFound) else str(error)
    return make_error(path, line, "bad-template", f"this template fails: {cause}")
