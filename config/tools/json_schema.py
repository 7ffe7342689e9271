"""Checking that a tool's `input` or `output` is a JSON Schema.

The meta-schema takes a millisecond for each part of a schema, and every command reads every tool. Most parts are alike
but for their names and words, so each is checked without those, and each form only once.
"""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator

from config.lazy import jsonschema
from config.problems import KeyPath

_BY_NAME = {"properties", "$defs"}
_IN_ORDER = {"allOf", "anyOf", "oneOf", "prefixItems"}
_SINGLE = {"items", "additionalProperties"}
_MAX_FORMS = 10_000
_valid_forms: set[str] = set()


def _parts(schema: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    """Each schema within it, without the keywords that are checked as parts or cannot be wrong."""
    if not isinstance(schema, dict):
        yield path, schema
        return
    own = {}
    for key, value in schema.items():
        if key in _BY_NAME and isinstance(value, dict):
            for name, inner in value.items():
                yield from _parts(inner, (*path, key, name))
        elif key in _IN_ORDER and isinstance(value, list) and value:
            for index, inner in enumerate(value):
                yield from _parts(inner, (*path, key, index))
        elif key in _SINGLE:
            yield from _parts(value, (*path, key))
        elif not _is_plainly_right(key, value):
            own[key] = value
    yield path, own


def _is_plainly_right(key: str, value: Any) -> bool:
    if key in ("title", "description"):
        return isinstance(value, str)
    return key in ("default", "const") or (key == "enum" and isinstance(value, list))


def _checked(schema: dict[str, Any]) -> dict[str, Any]:
    for path, part in _parts(schema, ()):
        if (form := repr(part)) in _valid_forms:
            continue
        try:
            validator = jsonschema.Draft202012Validator
            validator.check_schema(part, format_checker=validator.FORMAT_CHECKER)
        except jsonschema.SchemaError as error:
            place = ".".join(map(str, (*path, *error.absolute_path)))
            raise ValueError(f"this is not a JSON Schema. Mend `{place}`: {error.message}.") from None
        if len(_valid_forms) < _MAX_FORMS:
            _valid_forms.add(form)
    return schema


JsonSchema = Annotated[dict[str, Any], AfterValidator(_checked)]
