"""The document's examples as whole calls."""

import contextlib
from typing import Any

from jsonschema import Draft202012Validator
from referencing import Registry

from bot.cli.openapi.document import Document, Keys, Unusable

MAX_EXAMPLES = 3


class Examples:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._shown: dict[str, list[Any]] = {}
        self._stand_ins: Keys = {}
        self._bodies: list[Keys] = []

    def of_argument(self, name: str, parameter: Keys, *, is_required: bool) -> None:
        if values := self._values(parameter):
            self._shown[name] = values
        elif is_required and "default" in (schema := self._resolved(parameter.get("schema"))):
            self._stand_ins[name] = schema["default"]

    def of_body(self, media: Keys, *, fields: set[str] | None = None, whole: str | None = None) -> None:
        bodies = self._values(media) or self._from_fields(media.get("schema"))
        if whole:
            self._bodies = [{whole: body} for body in bodies]
        else:
            objects = [body for body in bodies if isinstance(body, dict)]
            self._bodies = [{name: value for name, value in body.items() if name in (fields or ())} for body in objects]

    def calls(self, schema: Keys, notes: set[str]) -> list[Keys]:
        """Only those that the tool would accept."""
        validator = Draft202012Validator(schema, registry=Registry())
        calls: list[Keys] = []
        for index in range(min(max(map(len, [self._bodies, *self._shown.values()])), MAX_EXAMPLES)):
            args = self._stand_ins | {name: values[index % len(values)] for name, values in self._shown.items()}
            args = _without_nulls(args | (self._bodies[index % len(self._bodies)] if self._bodies else {}))
            if not _fits(validator, args):
                notes.add("an example is incomplete or does not fit its schema, so it is left out")
            elif {"args": args} not in calls:
                calls.append({"args": args})
        return calls

    def _resolved(self, value: Any) -> Keys:
        # A broken example is no reason to go without the tool.
        with contextlib.suppress(Unusable):
            return self._document.resolved(value, "examples")
        return {}

    def _values(self, holder: Keys) -> list[Any]:
        for source in (holder, self._resolved(holder.get("schema"))):
            several = source.get("examples")
            if isinstance(several, dict):
                several = [self._resolved(example).get("value") for example in several.values()]
            values = [source.get("example"), *(several if isinstance(several, list) else ())]
            if found := [value for value in values if value is not None]:
                return found
        return []

    def _from_fields(self, schema: Any) -> list[Keys]:
        own = self._resolved(schema)
        parts = [own, *map(self._resolved, own["allOf"] if isinstance(own.get("allOf"), list) else ())]
        body = {}
        for fields in (part.get("properties") for part in parts):
            if isinstance(fields, dict):
                for name, described in fields.items():
                    if values := self._values({"schema": described}):
                        body[name] = values[0]
        return [body] if body else []


def _fits(validator: Draft202012Validator, args: Keys) -> bool:
    try:
        return validator.is_valid(args)
    except ArithmeticError:
        return False


def _without_nulls(value: Any) -> Any:
    """As a workspace file is read."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
