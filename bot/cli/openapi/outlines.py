"""The names and types of a reply's fields. Vendors' replies break the finer rules of their own documents."""

import contextlib
from typing import Any

from bot.cli.openapi.document import Document, Keys, keys, listed
from bot.cli.openapi.keywords import types_of

# A workspace file has at most 20 levels.
_MAX_DEPTH = 3
_MAX_NESTED_LISTS = 1


def outline_of(document: Document, schemas: list[Any], allowance: int) -> Keys:
    """Of a reply that is any of `schemas`, with as many levels of fields as fit in `allowance` fields."""
    outline: Keys = {}
    with contextlib.suppress(_TooMany):
        for depth in range(_MAX_DEPTH + 1):
            outline = _Outliner(document, allowance).outline(schemas, depth)
    parts = _alternatives(document, schemas)
    required = [name for part in parts if isinstance(part.get("required"), list) for name in part["required"]]
    named = [name for name in outline.get("properties", ()) if name in required]
    return outline | ({"required": named} if named else {})


class _TooMany(Exception):
    pass


class _Outliner:
    def __init__(self, document: Document, allowance: int) -> None:
        self._document, self._allowance, self._fields = document, allowance, 0

    def outline(self, schemas: list[Any], depth: int, lists: int = 0) -> Keys:
        parts = _alternatives(self._document, schemas)
        types = list(dict.fromkeys(name for part in parts for name in types_of(part) if name != "null"))
        outline: Keys = {"type": types[0] if len(types) == 1 else types} if types else {}
        if not depth:
            return outline
        if (items := [part["items"] for part in parts if "items" in part]) and lists <= _MAX_NESTED_LISTS:
            outline["items"] = self.outline(items, depth, lists + 1)
        fields = self._fields_of(parts)
        properties = {name: self.outline(described, depth - 1) for name, described in fields.items()}
        return outline | ({"properties": properties} if properties else {})

    def _fields_of(self, parts: list[Keys]) -> dict[str, list[Any]]:
        fields: dict[str, list[Any]] = {}
        for part in parts:
            for name, described in keys(part.get("properties"), "properties").items():
                if not any(inner.get("writeOnly") is True for inner in _alternatives(self._document, [described])):
                    fields.setdefault(name, []).append(described)
        self._fields += len(fields)
        if self._fields > self._allowance:
            raise _TooMany
        return fields


def _alternatives(document: Document, schemas: list[Any]) -> list[Keys]:
    """Every schema that speaks of the same value as these."""
    found: dict[int, Keys] = {}
    waiting = list(schemas)
    while waiting:
        if isinstance(part := waiting.pop(0), dict) and id(part) not in found:
            found[id(part)] = part
            waiting[:0] = [inner for key in ("allOf", "anyOf", "oneOf") for inner in listed(part.get(key), key)]
            if str(part.get("$ref")).startswith("#/"):
                waiting.insert(0, document.target(part["$ref"]))
    return list(found.values())
