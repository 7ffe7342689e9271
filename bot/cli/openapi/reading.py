"""A JSON or YAML file as plain values.

The workspace's own reader is too narrow here: it drops nulls, knows no merge keys and stops at 20 levels.
"""

import json
import re
from decimal import Decimal
from pathlib import Path
from typing import Any

import yaml

from config.files import decode
from config.problems import Problem, WorkspaceError

MAX_BYTES = 20_000_000
MAX_DEPTH = 100
MAX_VALUES = 1_000_000
_NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]{0,99})(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_SYNTAX_FIX = "Mend it there, or export the document again."


def read_values(path: Path) -> Any:
    reader = _Reader(str(path))
    try:
        with path.open("rb") as opened:
            content = opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise reader.error(None, f"The file cannot be read: {error.strerror}.", "Give a file's path.") from None
    if len(content) > MAX_BYTES:
        raise reader.error(None, "The file is larger than 20 MB.", "Export only the part of the API that you need.")
    text = decode(reader.file, content)
    return reader.json(text) if text.lstrip().startswith("{") else reader.yaml(text)


def scalar(text: str) -> object:
    """By YAML 1.2, as OpenAPI asks: `no`, `09:30` and `2026-01-02` are text."""
    if text in ("", "~", "null", "Null", "NULL"):
        return None
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if _NUMBER.fullmatch(text):
        return int(text) if text.lstrip("+-").isdigit() else Decimal(text)
    return text


class _Reader:
    def __init__(self, file: str) -> None:
        self.file = file
        self._values = 0

    def error(self, line: int | None, message: str, fix: str) -> WorkspaceError:
        return WorkspaceError(Problem(self.file, line, message, fix))

    def json(self, text: str) -> Any:
        try:
            return self._checked(
                json.loads(
                    text, parse_float=scalar, parse_int=scalar, parse_constant=str, object_pairs_hook=self._object
                ),
                0,
            )
        except json.JSONDecodeError as error:
            raise self.error(error.lineno, f"This is not JSON: {error.msg}.", _SYNTAX_FIX) from None
        except RecursionError:
            raise self._too_big() from None

    def yaml(self, text: str) -> Any:
        try:
            # First without building anything, since libyaml's composer has no limit on its own stack.
            depth = 0
            for event in yaml.parse(text, Loader=yaml.CBaseLoader):
                depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
                if depth > MAX_DEPTH:
                    raise self._too_big()
            node = yaml.compose(text, Loader=yaml.CBaseLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else None
            raise self.error(line, f"This is neither JSON nor YAML: {error.problem}.", _SYNTAX_FIX) from None
        except yaml.YAMLError:
            raise self.error(None, "The file holds a control character.", "Save it as UTF-8 text.") from None
        return node and self._value(node, 0)

    def _too_big(self) -> WorkspaceError:
        message = f"The document nests deeper than {MAX_DEPTH} levels or holds more than {MAX_VALUES:,} values."
        return self.error(None, message, "Export only the part of the API that you need.")

    def _twice(self, key: str, line: int | None) -> WorkspaceError:
        return self.error(line, f"`{key[:100]}` is given twice.", "Remove or rename one of them.")

    def _count(self, depth: int) -> None:
        self._values += 1
        if depth > MAX_DEPTH or self._values > MAX_VALUES:
            raise self._too_big()

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in pairs:
            if key in mapping:
                raise self._twice(key, None)
            mapping[key] = value
        return mapping

    def _checked(self, value: Any, depth: int) -> Any:
        self._count(depth)
        if isinstance(value, dict):
            return {self._checked(key, depth): self._checked(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self._checked(item, depth + 1) for item in value]
        # JSON can carry half of an emoji, and a UTF-8 file cannot.
        return value.encode(errors="replace").decode() if isinstance(value, str) else value

    def _value(self, node: Any, depth: int) -> Any:
        self._count(depth)
        if node.id == "scalar":
            return node.value if node.style else scalar(node.value)
        if node.id == "sequence":
            return [self._value(item, depth + 1) for item in node.value]
        own: dict[str, Any] = {}
        for key, item in node.value:
            if key.id != "scalar":
                raise self.error(key.start_mark.line + 1, "A key is not text.", "Put it in quotes.")
            if key.value in own:
                raise self._twice(key.value, key.start_mark.line + 1)
            own[key.value] = self._value(item, depth + 1)
        merged = own.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            own = other | own if isinstance(other, dict) else own
        return own
