"""The commands and environments of Anki's MathJax, read from `names.txt`."""

from pathlib import Path

from ankigen.record import Record


class NameInfo(Record, frozen=True):
    """`names.txt` explains the roles and the signatures."""

    role: str = ""
    signature: str = ""


def _read_name_table() -> dict[str, dict[str, NameInfo]]:
    """Return the names of each category: command, environment, delimiter and package."""
    sections = Path(__file__).with_name("names.txt").read_text(encoding="utf-8").split("\n== ")[1:]
    table: dict[str, dict[str, NameInfo]] = {}
    for section in sections:
        heading, _, names = section.partition("\n")
        category, *properties = heading.split()
        table.setdefault(category, {}).update(dict.fromkeys(names.split(), NameInfo(*properties[:2])))
    return table


_NAME_TABLE = _read_name_table()
# A backslash before a space or a line end is a space command, which the file cannot list.
COMMANDS = _NAME_TABLE["command"] | dict.fromkeys(("\\", "\\ ", "\\\xa0"), NameInfo(role="atom"))
ENVIRONMENTS = _NAME_TABLE["environment"]
DELIMITERS = _NAME_TABLE["delimiter"]
PACKAGES = _NAME_TABLE["package"]
PACKAGES_THAT_REDEFINE = frozenset(name for name, info in PACKAGES.items() if info.role == "redefines")
