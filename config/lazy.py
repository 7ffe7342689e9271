"""Libraries and patterns that load on first use. Every command imports most of Errand, and uses little of it.

tests/bot/test_start_up.py lists the libraries that the everyday commands must not load.
"""

import re
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

__all__ = ["aiohttp", "jsonschema", "lazy_pattern", "sa"]


class _LazyModule:
    """Unlike importlib's LazyLoader before Python 3.12, it is safe on threads."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        found = getattr(import_module(self._name), attribute)
        setattr(self, attribute, found)
        return found


# A module that names one of its classes in a signature needs `from __future__ import annotations`.
if TYPE_CHECKING:
    import aiohttp
    import jsonschema
    import sqlalchemy as sa
else:
    aiohttp = _LazyModule("aiohttp")
    jsonschema = _LazyModule("jsonschema")
    sa = _LazyModule("sqlalchemy")


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self._flags)

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._compiled, name)
        # Later calls find it without coming here.
        setattr(self, name, method)
        return method


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`. Call its own methods, since the functions of `re` do not take it."""
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))
