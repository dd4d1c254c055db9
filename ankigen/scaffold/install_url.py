"""Finding a public URL from which pip installs exactly the running version of ankigen."""

import json
import os
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ankigen.patterns import define_pattern
from ankigen.scaffold.wheel import read_package_files
from ankigen.system import git

# Any other host may be on the author's private network.
_PUBLIC_HOSTS = r"github\.com|gitlab\.com|codeberg\.org|bitbucket\.org|git\.sr\.ht"
# An HTTPS or SSH URL on a public host. A URL with credentials or a query does not match.
_PUBLIC_URL = define_pattern(
    rf"(?:https://|(?:ssh://)?git@)(?P<host>{_PUBLIC_HOSTS})[:/](?P<path>[\w.~+%/-]+)", re.ASCII | re.IGNORECASE
)
_COMMIT_ID = define_pattern("[0-9a-f]+")
_SHA256_DIGEST = define_pattern("[0-9a-f]{64}")


def find_install_url(distribution: metadata.Distribution) -> str | None:
    """Return a pinned public URL of `distribution`, based on its `direct_url.json` (PEP 610), or None."""
    try:
        origin = json.loads(distribution.read_text("direct_url.json") or "")
        url = origin["url"]
    except (ValueError, LookupError):
        return None
    if origin.get("subdirectory"):
        return None
    if origin.get("vcs_info", {}).get("vcs") == "git":
        commit_id = origin["vcs_info"]["commit_id"]
        if url.startswith("file:"):
            return _find_remote_url(_convert_url_to_path(url), commit_id)
        return _pin_git_url(url, commit_id)
    if "dir_info" in origin:
        checkout = _convert_url_to_path(url)
        return _find_remote_url(checkout, "HEAD") if _is_running_code_committed(checkout) else None
    digest = origin.get("archive_info", {}).get("hashes", {}).get("sha256", "")
    return _pin_archive_url(url, digest)


def _convert_url_to_path(file_url: str) -> Path:
    return Path(url2pathname(urlsplit(file_url).path))


def _is_running_code_committed(checkout: Path) -> bool:
    """Return whether the HEAD commit of `checkout` contains exactly the running code."""
    status = git.run_command(checkout, "status", "--porcelain", "--", "ankigen", "templates", "pyproject.toml")
    if status != b"":  # None if git failed
        return False
    return read_package_files(checkout / "ankigen", checkout / "templates") == read_package_files()


def _find_remote_url(checkout: Path, revision: str) -> str | None:
    """Return the pinned URL of `revision` on the first public remote of `checkout` that contains it."""
    if not os.path.exists(checkout / ".git"):  # git would use an enclosing, unrelated repository
        return None
    commit_id = _read_git_output(checkout, "rev-parse", "--verify", "--end-of-options", revision)
    if not commit_id:
        return None
    remotes = _read_git_output(checkout, "remote").split()
    for remote in sorted(remotes, key=lambda name: name != "origin"):
        ref_prefix = f"refs/remotes/{remote}/"
        if not _read_git_output(checkout, "for-each-ref", "--count=1", "--contains", commit_id, ref_prefix):
            continue
        remote_url = _read_git_output(checkout, "config", f"remote.{remote}.url")
        if pinned_url := _pin_git_url(remote_url, commit_id):
            return pinned_url
    return None


def _read_git_output(checkout: Path, *arguments: str) -> str:
    """Return the stripped output of git with `arguments`, or "" if it fails."""
    return os.fsdecode(git.run_command(checkout, *arguments) or b"").strip()


def _pin_git_url(url: str, commit_id: str) -> str | None:
    """Return pip's URL for `commit_id` in the repository at `url`, or None if `url` is not public."""
    match = _PUBLIC_URL.fullmatch(url)
    if match and _COMMIT_ID.fullmatch(commit_id):
        return f"git+https://{match['host']}/{match['path']}@{commit_id}"
    return None


def _pin_archive_url(url: str, digest: str) -> str | None:
    """Return `url` with the SHA-256 `digest` as its fragment, or None if `url` is not public."""
    if url.startswith("https:") and _PUBLIC_URL.fullmatch(url) and _SHA256_DIGEST.fullmatch(digest):
        return f"{url}#sha256={digest}"
    return None
