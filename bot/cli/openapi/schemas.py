"""The document's schemas as one JSON Schema that stands alone and fits in a workspace file."""

import re
from dataclasses import dataclass, replace
from typing import Any

from bot.cli.openapi.document import Document, Keys, keys, listed, prose
from bot.cli.openapi.keywords import is_pattern, or_null, plain_keywords

MAX_PARTS = 1000
# Deeper parts move to `$defs`, since a workspace file has at most 20 levels.
_MAX_LEVEL = 10
_MAX_CHAIN = 30
_INSIDE = ("items", "additionalProperties", "contains", "propertyNames")
_BESIDE = ("not", "if", "then", "else")
_OF_A_PLAIN_OBJECT = {"type", "title", "description", "default", "properties", "required"}
# No name from a document has a colon.
_ANY = "any:value"
_TO_ANY = {"$ref": f"#/$defs/{_ANY}"}
# It names `number`, so that a decimal is sent as one.
_ANY_VALUE = {
    "type": ["object", "array", "string", "number", "boolean", "null"],
    "items": _TO_ANY,
    "additionalProperties": _TO_ANY,
}


@dataclass(frozen=True)
class _Place:
    level: int = 0
    # The references that are being written out around this place.
    around: frozenset[str] = frozenset()
    # Those of them that describe this same value, and the properties that it must not be asked for.
    same_value: frozenset[str] = frozenset()
    hidden: frozenset[str] = frozenset()
    # How many objects are around it.
    depth: int = 0

    def beside(self) -> "_Place":
        return replace(self, level=self.level + 2)

    def inside(self) -> "_Place":
        return _Place(self.level + 2, self.around, depth=self.depth)

    def in_field(self) -> "_Place":
        return replace(self.inside(), depth=self.depth + 1)


class Schemas:
    """Converts the parts of one input. Objects within `depth` others take any fields."""

    def __init__(self, document: Document, notes: set[str], depth: int) -> None:
        self._document, self._notes, self._depth = document, notes, depth
        self.parts = self.cuts = 0
        self._names: dict[object, str] = {}
        self._waiting: list[tuple[str, Any, _Place]] = []

    def converted(self, schema: Any) -> Keys:
        return self._convert(schema, _Place())

    def with_definitions(self, schema: Keys) -> Keys:
        definitions = {}
        while self._waiting:
            name, waiting, place = self._waiting.pop(0)
            definitions[name] = self._convert(waiting, place)
        if self.cuts:
            definitions[_ANY] = _ANY_VALUE
        return schema | ({"$defs": definitions} if definitions else {})

    def _convert(self, written: Any, place: _Place) -> Keys:
        if isinstance(written, bool):
            return {} if written else {"not": {}}
        schema = keys(written, "schema")
        self.parts += 1
        if self.parts > MAX_PARTS or len(place.same_value) > _MAX_CHAIN:
            self._notes.add(f"a schema is checked only as far as its first {MAX_PARTS:,} parts")
            return {}
        if place.level > _MAX_LEVEL:
            return self._defined(object(), "part", schema, replace(place, level=0))
        if "$ref" in schema:
            converted = self._referred(schema, place)
        else:
            converted = self._written_out(schema, replace(place, hidden=place.hidden | self._hidden_in(schema)))
        return or_null(converted) if schema.get("nullable") is True else converted

    def _referred(self, schema: Keys, place: _Place) -> Keys:
        reference = str(schema["$ref"])
        beside = {key: value for key, value in schema.items() if key not in ("$ref", "nullable")}
        if not self._document.is_3_0 and self._constrains(beside):
            return self._convert(
                beside | {"allOf": [{"$ref": reference}, *listed(beside.get("allOf"), "allOf")]}, place
            )
        if not reference.startswith("#/"):
            self._notes.add(f"`{prose(reference)}` is not fetched, so any value is taken there")
            target: Keys = {}
        elif reference in place.same_value:
            # A parent that lists its children, each of which extends it. A validator would never return from that.
            target = {}
        elif not place.same_value and (reference in place.around or reference in self._names):
            alone = frozenset({reference})
            name = reference.rpartition("/")[2]
            target = self._defined(
                reference, name, self._document.target(reference), _Place(0, alone, alone, depth=place.depth)
            )
        else:
            within = replace(place, around=place.around | {reference}, same_value=place.same_value | {reference})
            target = self._convert(self._document.target(reference), within)
        return target | ({"description": text} if (text := prose(beside.get("description"))) else {})

    def _constrains(self, schema: Keys) -> bool:
        own = plain_keywords(schema, self._notes).keys() - {"title", "description", "default"}
        return bool(own or schema.keys() & {"properties", "required", "allOf", "anyOf", "oneOf", *_INSIDE, *_BESIDE})

    def _defined(self, identity: object, name: str, schema: Any, place: _Place) -> Keys:
        if identity not in self._names:
            name = re.sub(r"[^A-Za-z0-9_.-]", "_", name)
            self._names[identity] = f"{name}-{len(self._names)}" if name in self._names.values() else name
            self._waiting.append((self._names[identity], schema, place))
        return {"$ref": f"#/$defs/{self._names[identity]}"}

    def _written_out(self, schema: Keys, place: _Place) -> Keys:
        if place.depth >= self._depth and schema.get("properties"):
            self.cuts += 1
            return {"type": "object"} | plain_keywords(schema, self._notes) | {"additionalProperties": _TO_ANY}
        converted = plain_keywords(schema, self._notes) | self._of_object(schema, place)
        for key in _INSIDE:
            if isinstance(inner := schema.get(key), dict | bool):
                converted[key] = inner if isinstance(inner, bool) else self._convert(inner, place.inside())
        if items := listed(schema.get("prefixItems"), "prefixItems"):
            converted["prefixItems"] = [self._convert(item, place.inside()) for item in items]
        cuts = self.cuts
        tests = {key: self._convert(schema[key], place.beside()) for key in _BESIDE if key in schema}
        # A part that was left out takes any value, and `not` that would take none.
        converted |= tests if cuts == self.cuts and tests.get("not") != {} and tests.get("if") != {} else {}
        # Alternatives often overlap, and are told apart by a discriminator. So any one of them will do.
        if options := listed(schema.get("anyOf") or schema.get("oneOf"), "oneOf"):
            each = [self._convert(option, place.beside()) for option in options]
            converted["anyOf"] = [option for index, option in enumerate(each) if option not in each[:index]]
        parts = [self._convert(part, place.beside()) for part in listed(schema.get("allOf"), "allOf")]
        return _joined(converted, [part for part in parts if part])

    def _of_object(self, schema: Keys, place: _Place) -> Keys:
        named = keys(schema.get("properties"), "properties")
        patterns = keys(schema.get("patternProperties"), "patternProperties")
        required = schema["required"] if isinstance(schema.get("required"), list) else []
        found = {
            "properties": {
                name: self._convert(field, place.in_field())
                for name, field in named.items()
                if name not in place.hidden
            },
            "patternProperties": {
                name: self._convert(field, place.inside())
                for name, field in patterns.items()
                if is_pattern(name, self._notes)
            },
            "required": [name for name in dict.fromkeys(map(str, required)) if name not in place.hidden],
        }
        return {key: value for key, value in found.items() if value}

    def _hidden_in(self, schema: Keys) -> set[str]:
        return {
            name
            for part in self._all_of(schema)
            for name, described in keys(part.get("properties"), "properties").items()
            if any(part.get("readOnly") is True for part in self._all_of(described))
        }

    def _all_of(self, schema: Any) -> list[Keys]:
        found: list[Keys] = []
        waiting, seen = [schema], set()
        while waiting:
            if isinstance(part := waiting.pop(), dict) and id(part) not in seen:
                seen.add(id(part))
                found.append(part)
                waiting += listed(part.get("allOf"), "allOf")
                if str(part.get("$ref")).startswith("#/"):
                    waiting.append(self._document.target(part["$ref"]))
        return found


def _joined(own: Keys, parts: list[Keys]) -> Keys:
    """`allOf` as one schema where that means the same, so that a body's fields can be the tool's arguments."""
    if not parts:
        return own
    if len(parts) == 1 and own.keys() <= {"title", "description", "default"}:
        return parts[0] | own
    everything = [*parts, own]
    if not all(part.keys() <= _OF_A_PLAIN_OBJECT and part.get("type", "object") == "object" for part in everything):
        return own | {"allOf": parts}
    joined: Keys = {}
    properties: Keys = {}
    for part in everything:
        joined |= part
        for name, schema in part.get("properties", {}).items():
            properties[name] = (
                schema if properties.get(name, schema) == schema else {"allOf": [properties[name], schema]}
            )
    required = list(dict.fromkeys(name for part in everything for name in part.get("required", ())))
    return joined | {key: value for key, value in (("properties", properties), ("required", required)) if value}
