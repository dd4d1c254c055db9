"""Regular expressions that compile on first use. A build uses about a quarter of those that its modules define."""

import re
from functools import cached_property
from typing import Any, AnyStr, cast


def define_pattern(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Return `re.compile(pattern, flags)` for a module constant. Call its methods; the functions of `re` reject it."""
    return cast(re.Pattern[AnyStr], _LazyPattern(pattern, flags))


def _forward_attribute(name: str) -> cached_property[Any]:
    return cached_property(lambda self: getattr(self.compiled_pattern, name))


class _LazyPattern:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    @cached_property
    def compiled_pattern(self) -> re.Pattern[Any]:
        return re.compile(self.pattern, self._flags)

    # A `__getattr__` method would slow down every call.
    findall = _forward_attribute("findall")
    finditer = _forward_attribute("finditer")
    fullmatch = _forward_attribute("fullmatch")
    match = _forward_attribute("match")
    search = _forward_attribute("search")
    split = _forward_attribute("split")
    sub = _forward_attribute("sub")
    subn = _forward_attribute("subn")
