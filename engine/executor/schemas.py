"""Values as JSON, and whether they fit a tool's JSON Schema."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from config.lazy import jsonschema

Schema = dict[str, Any]
_MAX_REFERENCES = 20
_MAX_VALIDATORS = 2000
_VALIDATORS: dict[int, tuple[Schema, jsonschema.Draft202012Validator]] = {}


def as_json(value: Any, schema: Schema | None, *, decimals_as_text: bool = True) -> Any:
    """Plain JSON. A decimal is a number or a string as the schema says, and where it is silent, as the flag says."""
    root = schema or {}

    def plain(value: Any, described: list[Any]) -> Any:
        parts = [part for option in described for part in _alternatives(option, root)]
        match value:
            case dict():
                return {key: plain(item, [_of_property(part, key) for part in parts]) for key, item in value.items()}
            case list() | tuple():
                return [plain(item, [part.get("items") for part in parts]) for item in value]
            case date():
                return value.isoformat()
            case Decimal():
                types = {name for part in parts for name in _listed(part.get("type"))}
                is_number = types & {"number", "integer"} or not ("string" in types or decimals_as_text)
                if not (is_number and value.is_finite()):
                    return f"{value:f}"
                return int(value) if value == value.to_integral() and value.adjusted() < 30 else float(value)
        return value

    return plain(value, [root])


def misfit(value: Any, schema: Schema | None) -> str | None:
    """Where plain JSON breaks the schema. It never quotes a value, which may be private."""
    if not schema:
        return None
    from referencing.exceptions import Unresolvable

    try:
        error = jsonschema.exceptions.best_match(_validator_of(schema).iter_errors(value))
    except (Unresolvable, RecursionError):
        return "the schema has a `$ref` that leads nowhere"
    return error and _described(error)


def without_optional_nulls(value: Any, schema: Schema) -> Any:
    """Many systems send null for a field that they might as well have left out."""

    def kept(value: Any, described: list[Any]) -> Any:
        parts = [part for inner in described for part in _alternatives(inner, schema)]
        if isinstance(value, list):
            return [kept(item, [part.get("items") for part in parts]) for item in value]
        if not isinstance(value, dict):
            return value
        required = {name for part in parts for name in part.get("required", ())}
        fields = ((key, item, [_of_property(part, key) for part in parts]) for key, item in value.items())
        return {
            key: kept(item, own) for key, item, own in fields if item is not None or key in required or takes_null(own)
        }

    def takes_null(described: list[Any]) -> bool:
        types = {
            name for inner in described for part in _alternatives(inner, schema) for name in _listed(part.get("type"))
        }
        return "null" in types or not any(described)

    return kept(value, [schema])


def unlikeness(value: Any, schema: Schema) -> str | None:
    """Why a reply is something else altogether than the schema describes. Its details may differ freely."""
    parts = list(_alternatives(schema, schema))
    types = {name for part in parts for name in _listed(part.get("type"))}
    if types and types <= {"object", "array"} and not isinstance(value, dict | list):
        return "it is neither an object nor a list"
    if types == {"array"} and not (isinstance(value, list) or any(isinstance(item, list) for item in value.values())):
        return "it holds no list"
    required = [name for part in parts for name in part.get("required", ())]
    fields = {*required, *(name for part in parts for name in part.get("properties", ()))}
    if required and isinstance(value, dict) and not fields & value.keys():
        return f"it has none of the fields of `output`, such as {required[0]}"
    return None


def _validator_of(schema: Schema) -> jsonschema.Draft202012Validator:
    """Kept beside its schema, so that no other can come to have the same id."""
    # Looked up only once, since another thread may clear them at any time.
    if kept := _VALIDATORS.get(id(schema)):
        return kept[1]
    if len(_VALIDATORS) >= _MAX_VALIDATORS:
        _VALIDATORS.clear()
    from referencing import Registry

    # An empty registry, so that a `$ref` is never fetched.
    validator = jsonschema.Draft202012Validator(as_json(schema, None, decimals_as_text=False), registry=Registry())
    _VALIDATORS[id(schema)] = schema, validator
    return validator


def _described(error: jsonschema.ValidationError) -> str:
    place = f"`{'.'.join(map(str, error.absolute_path))}`" if error.absolute_path else "it"
    wanted: Any = error.validator_value
    found: Any = error.instance
    if error.validator == "required":
        return f"{place} lacks {', '.join(name for name in wanted if name not in found)}"
    if error.validator == "additionalProperties" and isinstance(error.schema, dict):
        extra = [name for name in found if name not in error.schema.get("properties", {})]
        return f"{place} must not have {', '.join(extra)[:100]}"
    return f"{place} breaks `{error.validator}: {str(wanted)[:100]}`"


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _of_property(schema: Schema, key: str) -> Any:
    return schema.get("properties", {}).get(key, schema.get("additionalProperties"))


def _alternatives(schema: Any, root: Schema, depth: int = 0) -> Iterator[Schema]:
    if not isinstance(schema, dict) or depth > _MAX_REFERENCES:
        return
    yield schema
    inner = [option for key in ("anyOf", "oneOf", "allOf") for option in _listed(schema.get(key))]
    if str(schema.get("$ref")).startswith("#/"):
        target: Any = root
        for step in schema["$ref"][2:].split("/"):
            target = target.get(step) if isinstance(target, dict) else None
        inner.append(target)
    for option in inner:
        yield from _alternatives(option, root, depth + 1)
