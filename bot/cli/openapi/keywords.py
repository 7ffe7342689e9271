"""The keywords of one schema that hold no further schema, in JSON Schema 2020-12."""

import re
import warnings
from decimal import Decimal
from typing import Any

from bot.cli.openapi.document import Keys, prose
from bot.cli.openapi.reading import scalar

_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_NUMBERS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_COUNTS = (
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minContains",
    "maxContains",
    "minProperties",
    "maxProperties",
)
_KINDS: dict[str, tuple[type, ...]] = {
    "format": (str,),
    "enum": (list,),
    "uniqueItems": (bool,),
    "dependentRequired": (dict,),
    **dict.fromkeys(_NUMBERS, (int, Decimal)),
}


def types_of(schema: Keys) -> list[str]:
    written = schema.get("type", [])
    # Unquoted, YAML's `null` is no text.
    types = [name or "null" for name in written] if isinstance(written, list) else [written]
    return list(dict.fromkeys(types)) if all(name in _TYPES for name in types) else []


def plain_keywords(schema: Keys, notes: set[str]) -> Keys:
    """Anything else is left out: extensions, examples, and an `$id`, which would move what references point at."""
    kept: Keys = {}
    # Some generators put limits in quotes.
    schema = schema | {key: scalar(schema[key]) for key in (*_NUMBERS, *_COUNTS) if isinstance(schema.get(key), str)}
    if types := types_of(schema):
        kept["type"] = types[0] if len(types) == 1 else types
    for key in ("title", "description"):
        if text := prose(schema.get(key)):
            kept[key] = text
    kept |= {key: schema[key] for key, kinds in _KINDS.items() if type(schema.get(key)) in kinds}
    for key in _COUNTS:
        if type(schema.get(key)) in (int, Decimal) and 0 <= schema[key] < 1e15:
            kept[key] = int(schema[key])
    kept |= {key: schema[key] for key in ("const", "default") if schema.get(key) is not None}
    if "const" in schema and schema["const"] is None:
        # A workspace file has no null after a key.
        kept["enum"] = [None]
    if kept.get("type") == "string" and "enum" in kept:
        kept["enum"] = [str(item) if type(item) in (int, Decimal) else item for item in kept["enum"]]
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if schema.get(exclusive) is True and bound in kept:
            kept[exclusive] = kept.pop(bound)
    if "pattern" in schema and is_pattern(schema["pattern"], notes):
        kept["pattern"] = schema["pattern"]
    return kept


def or_null(schema: Keys) -> Keys:
    """OpenAPI 3.0's `nullable`."""
    if schema.keys() & {"allOf", "anyOf", "$ref", "const", "not"}:
        described = {key: schema[key] for key in schema.keys() & {"description"}}
        return described | {"anyOf": [{key: schema[key] for key in schema if key not in described}, {"type": "null"}]}
    widened = dict(schema)
    if types := schema.get("type"):
        widened["type"] = list(dict.fromkeys([*(types if isinstance(types, list) else [types]), "null"]))
    if None not in schema.get("enum", [None]):
        widened["enum"] = [*schema["enum"], None]
    return widened


def is_pattern(pattern: Any, notes: set[str]) -> bool:
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(pattern)
    except (re.error, TypeError, OverflowError, RecursionError, Warning):
        notes.add("a `pattern` that Python cannot read is not checked")
        return False
    return True
