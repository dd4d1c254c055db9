"""Packing the running ankigen as a wheel. A build backend would need the source tree and network access."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from ankigen.config.templates import BUILT_IN_TEMPLATES

_PACKAGE_DIRECTORY = Path(__file__).parent.parent
_METADATA_FILE_NAMES = ("METADATA", "entry_points.txt", "licenses/LICENSE")
_WHEEL_METADATA = b"Wheel-Version: 1.0\nGenerator: ankigen\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_NAME_DIGEST_LENGTH = 8
_REGULAR_FILE_ATTRIBUTES = 0o100644 << 16  # a ZIP member stores its Unix mode in the upper 16 bits


def build_wheel(distribution: metadata.Distribution) -> bytes:
    """Return a wheel of the running code, with the metadata of `distribution`."""
    metadata_directory = f"ankigen-{distribution.version}.dist-info"
    files = read_package_files()
    for name in _METADATA_FILE_NAMES:
        if text := distribution.read_text(name):
            files[f"{metadata_directory}/{name}"] = text.encode()
    files[f"{metadata_directory}/WHEEL"] = _WHEEL_METADATA
    record_name = f"{metadata_directory}/RECORD"
    files[record_name] = _format_record_file(files, record_name).encode()
    return _create_archive(files)


def derive_wheel_name(version: str, wheel: bytes) -> str:
    """Return a file name with a digest of `wheel`, since `init` keeps an existing file that may hold older code."""
    digest = hashlib.sha256(wheel).hexdigest()[:_NAME_DIGEST_LENGTH]
    return f"ankigen-{version}-0{digest}-py3-none-any.whl"  # a build tag must start with a digit


def read_package_files(
    package_directory: Path = _PACKAGE_DIRECTORY, template_directory: Path = BUILT_IN_TEMPLATES
) -> dict[str, bytes]:
    """Return the content of each module and template, by its name in a wheel. The default is the running code."""
    files = {}
    for prefix, directory in (("ankigen", package_directory), ("ankigen/templates", template_directory)):
        for path in directory.rglob("*"):
            parts = path.relative_to(directory).parts
            is_excluded = any(part.startswith((".", "__pycache__")) for part in parts)
            if path.is_file() and not is_excluded:
                files["/".join([prefix, *parts])] = path.read_bytes()
    return dict(sorted(files.items()))


def _format_record_file(files: Mapping[str, bytes], record_name: str) -> str:
    """Return the RECORD file of a wheel: the digest and size of each of `files`, then a line for itself."""
    lines = []
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        lines.append(f"{name},sha256={digest},{len(content)}\n")
    lines.append(f"{record_name},,\n")
    return "".join(lines)


def _create_archive(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = _REGULAR_FILE_ATTRIBUTES
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
