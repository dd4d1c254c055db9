"""The GitHub workflow of a new project, which installs the running version of ankigen."""

import json
import os
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from ankigen.config.templates import create_jinja_environment
from ankigen.diagnostics import Diagnostic, make_notice, make_warning
from ankigen.scaffold.install_url import find_install_url
from ankigen.scaffold.wheel import build_wheel, derive_wheel_name
from ankigen.system.files import find_ancestor_containing

_WORKFLOW_PATH = Path(".github", "workflows", "deck.yml")
_MAX_PACKAGE_STEM_LENGTH = 60
_NOT_INSTALLED_MESSAGE = "ankigen is not installed, so the workflow has no URL for it; set `ANKIGEN` in this file"
_NO_PUBLIC_URL_MESSAGE = "this version of ankigen has no public URL, so the workflow installs this wheel; commit it too"


def generate_workflow_files(root_directory: Path) -> tuple[dict[Path, bytes], list[Diagnostic]]:
    """Return the content of the workflow and of the wheel that it may need, by path, and the diagnostics."""
    workflow_path = root_directory / _WORKFLOW_PATH
    if os.path.lexists(workflow_path):
        return {workflow_path: b""}, []  # listed so that it is reported as existing; it is never overwritten

    repository_root = find_ancestor_containing(root_directory.resolve(), ".git")
    if repository_root and os.path.isfile(repository_root / _WORKFLOW_PATH):
        return {}, []  # that workflow releases every project of the repository

    files = {}
    diagnostics = []
    distribution = _find_distribution()
    if distribution is None:
        requirement = ""
        diagnostics.append(make_warning(workflow_path, 0, "no-address", _NOT_INSTALLED_MESSAGE))
    elif install_url := find_install_url(distribution):
        requirement = f"ankigen @ {install_url}"
    else:
        wheel = build_wheel(distribution)
        requirement = f".github/{derive_wheel_name(distribution.version, wheel)}"
        files[root_directory / requirement] = wheel
        diagnostics.append(make_notice(root_directory / requirement, 0, "no-address", _NO_PUBLIC_URL_MESSAGE))

    if repository_root not in (None, root_directory.resolve()):
        message = (
            f"GitHub runs a workflow only from a repository's root; run `git init` in {root_directory} to make it one, "
            "or `ankigen init` in the root to release all of its projects"
        )
        diagnostics.append(make_notice(workflow_path, 0, "nested-project", message))
    files[workflow_path] = render_workflow(requirement, _derive_package_name(root_directory)).encode()
    return files, diagnostics


def render_workflow(requirement: str, package_name: str, excluded_directories: Sequence[str] = ()) -> str:
    """Return a workflow that installs the pip `requirement` and releases the file `package_name`."""
    template = create_jinja_environment(None).get_template("project/workflow.yml.j2")
    return template.render(
        requirement=json.dumps(requirement),
        package=json.dumps(package_name),
        exclude=json.dumps(" ".join(excluded_directories)),
    )


def _find_distribution() -> metadata.Distribution | None:
    try:
        return metadata.distribution("ankigen")
    except metadata.PackageNotFoundError:
        return None


def _derive_package_name(directory: Path) -> str:
    """Return a file name of ASCII letters, digits and hyphens. GitHub renames release assets with other characters."""
    stem = re.sub(r"[^A-Za-z0-9]+", "-", directory.resolve().name).strip("-")
    return f"{stem[:_MAX_PACKAGE_STEM_LENGTH] or 'deck'}.apkg"
