"""Loads the Jinja macros of `templates/formulas/`, and validates a project's overrides."""

from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment
from jinja2.runtime import Macro

from ankigen.config.templates import BUILT_IN_TEMPLATES, create_jinja_environment, map_template_error
from ankigen.formulas.results import FormulaTemplateError
from ankigen.patterns import define_pattern

# A $, % or # after an even number of backslashes.
_UNESCAPED_SPECIAL = define_pattern(r"(?<!\\)(?:\\\\)*([$%#])")


def create_macro_environment(project_templates: Path | None) -> Environment:
    environment = create_jinja_environment(project_templates)
    environment.filters["braced"] = lambda tex: f"{{{tex}}}"
    environment.filters["script"] = lambda tex: tex if len(tex) == 1 else f"{{{tex}}}"
    return environment


def load_macro(environment: Environment, macro_name: str) -> Macro:
    macro: Macro = getattr(environment.get_template(f"formulas/{macro_name}.j2").module, macro_name)
    return macro


class MacroOverride:
    """A project's macro. It declares any subset of the built-in macro's `parameters`, in any order."""

    def __init__(self, path: Path, parameters: list[str]) -> None:
        self._path = path
        self._macro = _load_project_macro(path, parameters)
        for name in self._macro.arguments:
            if name not in parameters:
                message = f"{path.stem} has no argument '{name}'; it has: {', '.join(parameters)}"
                raise FormulaTemplateError(path, 1, message)
        self._argument_indexes = [parameters.index(name) for name in self._macro.arguments]

    def __call__(self, *arguments: str) -> str:
        try:
            output = self._macro(*(arguments[index] for index in self._argument_indexes))
        except Exception as error:  # a template is a program, so it can raise any exception
            raise _convert_template_error(error, self._path) from error
        tex = " ".join(output.split())
        if not tex:
            message = f"macro {self._path.stem} wrote nothing, which would drop a part of the formula"
            raise FormulaTemplateError(self._path, 1, message)
        if match := _UNESCAPED_SPECIAL.search(tex):
            message = f"macro {self._path.stem} wrote an unescaped {match[1]}; remove it or write \\{match[1]}"
            raise FormulaTemplateError(self._path, 1, message)
        return tex


def load_overrides(
    project_templates: Path | None, get_built_in_macro: Callable[[str], Macro]
) -> dict[str, MacroOverride]:
    """Return the overrides in `project_templates` by macro name. Raise FormulaTemplateError for an invalid one."""
    if project_templates is None or project_templates == BUILT_IN_TEMPLATES:
        return {}
    overrides = {}
    for path in sorted((project_templates / "formulas").glob("[!_.]*.j2")):
        _validate_override_path(path)
        overrides[path.stem] = MacroOverride(path, get_built_in_macro(path.stem).arguments)
    return overrides


def _validate_override_path(path: Path) -> None:
    macro_names = sorted(template.stem for template in (BUILT_IN_TEMPLATES / "formulas").glob("*.j2"))
    if path.stem not in macro_names:
        message = f"unknown formula macro '{path.stem}'; name the file after one of: {', '.join(macro_names)}"
        raise FormulaTemplateError(path, 1, message)
    if not path.is_file():
        raise FormulaTemplateError(path, 1, "this path is not a file, or is a symbolic link to a missing file")


def _load_project_macro(path: Path, parameters: list[str]) -> Macro:
    environment = create_macro_environment(path.parent.parent)
    try:
        macro = getattr(environment.get_template(f"formulas/{path.name}").module, path.stem, None)
    except Exception as error:
        raise _convert_template_error(error, path) from error
    if not isinstance(macro, Macro):
        signature = f"{{% macro {path.stem}({', '.join(parameters)}) %}}…{{% endmacro %}}"
        raise FormulaTemplateError(path, 1, f"this file must define {signature}")
    return macro


def _convert_template_error(error: Exception, path: Path) -> FormulaTemplateError:
    diagnostic = map_template_error(error, path)
    return FormulaTemplateError(Path(diagnostic.path), diagnostic.line, diagnostic.message)
