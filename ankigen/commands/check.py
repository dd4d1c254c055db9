"""`ankigen check`: returns the diagnostics of a build, plus lint warnings."""

from ankigen.diagnostics import Diagnostic, InputError, make_error
from ankigen.pipeline import collect_all_diagnostics, plan_build
from ankigen.project.cache import load_cache
from ankigen.project.discovery import locate_project
from ankigen.system.files import StrPath
from ankigen.system.parallel import ProgressCallback


def check(
    src: StrPath | None = None,
    *,
    deck: str | None = None,
    format: str | None = None,
    separator: str | None = None,
    progress: ProgressCallback | None = None,
) -> list[Diagnostic]:
    """Return all diagnostics of `src`, in source order. Write no file, and raise no exception for invalid input."""
    try:
        project = locate_project(src, separator, input_name=deck)
        plan = plan_build(project, deck, format, load_cache(project.source), progress)
    except InputError as error:
        return error.problems
    except OSError as error:
        path = error.filename or src or "."
        return [make_error(path, 0, "unreadable", f"cannot read this: {error.strerror}")]
    return collect_all_diagnostics(plan)
