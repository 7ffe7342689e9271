"""YAML into validated models, keeping the line of every key."""

import re
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from config.problems import Fault, KeyPath, Origin, Problem, WorkspaceError, suggest

Model = TypeVar("Model", bound=BaseModel)

MAX_DEPTH = 20
MAX_VALUES = 50_000
_SYNTAX_FIX = (
    "Indent with spaces, close every bracket and quote, and quote a value that has `: ` or starts with { or %."
)


class _TooBig(Exception):
    """With the line at which it became so."""


class _BoundedComposer(yaml.composer.Composer):
    """Gives up at a limit, since PyYAML needs seconds for what lies beyond. Aliases are counted later."""

    _depth = _nodes = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        self._depth, self._nodes = self._depth + 1, self._nodes + 1
        # A key is a node too.
        if self._depth > MAX_DEPTH + 1 or self._nodes > 2 * MAX_VALUES:
            raise _TooBig(self.peek_event().start_mark.line + 1)  # type: ignore[attr-defined]
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node


class _BoundedLoader(_BoundedComposer, yaml.BaseLoader):
    pass


class _QuickLoader(_BoundedComposer, yaml.CBaseLoader):
    """libyaml's parser, but not its composer, which has no limit on its own stack."""

    def __init__(self, text: str) -> None:
        yaml.CBaseLoader.__init__(self, text)
        _BoundedComposer.__init__(self)


# A reload reads every file again, and most have not changed.
@lru_cache(maxsize=128)
def _composed(text: str) -> yaml.Node | None:
    try:
        return _QuickLoader(text).get_single_node()
    except yaml.YAMLError:
        # PyYAML's own parser says better what is wrong, and takes a few texts that libyaml does not.
        return _BoundedLoader(text).get_single_node()


def yaml_tree(file: str, text: str) -> yaml.Node | None:
    reader = _Reader(file)
    try:
        return _composed(text)
    except yaml.MarkedYAMLError as error:
        # An unclosed bracket or quote is noticed late; its start is where the fix goes.
        unclosed = error.context_mark if re.search("flow|quoted|simple key", error.context or "") else None
        mark = unclosed or error.problem_mark
        raise reader.error(mark.line + 1 if mark else 1, f"This is not YAML: {error.problem}.", _SYNTAX_FIX) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise reader.error(line, "This line holds a control character.", "Retype the line.") from error
    except _TooBig as error:
        raise reader.too_big(error.args[0]) from error


def parse_yaml(file: str, text: str, keeps_empty: Collection[str] = ()) -> tuple[dict[str, Any], Origin]:
    """Under the keys in `keeps_empty`, a key with nothing after it means something."""
    reader, node = _Reader(file, keeps_empty), yaml_tree(file, text)
    data = {} if node is None else reader.value(node, ())
    if not isinstance(data, dict):
        raise reader.error(1, "The file is not a set of keys.", "Write one definition, as `key: value` lines.")
    return data, Origin(file, reader.lines)


def validated(model: type[Model], data: Mapping[str, Any], origin: Origin) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise WorkspaceError(*(origin.problem(*found) for found in explain(model, error))) from None


def explain(model: type[BaseModel], error: ValidationError) -> Iterator[Fault]:
    """Each validation error as its place, what is wrong, and the fix."""
    for detail in error.errors():
        path = tuple(part for part in detail["loc"] if part != "[key]")
        key = ".".join(map(str, path))
        match detail["type"]:
            case "missing":
                yield path, f"`{key}` is missing.", f"Add `{path[-1]}:` with a value."
            case "extra_forbidden":
                yield path, f"`{key}` is not a known key.", suggest(str(path[-1]), _keys_at(model, path[:-1]))
            case "value_error":
                # Our own validators say what is wrong in their first sentence, and the fix in the rest.
                cause, _, fix = str(detail["ctx"]["error"]).partition(". ")
                yield path, f"{key}: {cause}." if key else f"{cause}.", fix or "Correct the value."
            case "model_type" | "dict_type":
                yield path, f"`{key}` needs keys of its own.", "Write them indented below it, as `key: value` lines."
            case "string_type" if isinstance(detail["input"], dict):
                yield path, f"`{key}` is read as keys, not as text.", "Put the value in quotes."
            case _:
                yield path, f"`{key}` has a wrong value.", detail["msg"].replace("Input should", "It should") + "."


def _keys_at(model: type[BaseModel], path: KeyPath) -> list[str]:
    for part in path:
        if field := model.model_fields.get(str(part)):
            model = next(_models_in(field.annotation), model)
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


class _Reader:
    def __init__(self, file: str, keeps_empty: Collection[str] = ()) -> None:
        self.file, self._keeps_empty = file, keeps_empty
        self.lines: dict[KeyPath, int] = {}

    def error(self, line: int, message: str, fix: str) -> WorkspaceError:
        return WorkspaceError(Problem(self.file, line, message, fix))

    def too_big(self, line: int) -> WorkspaceError:
        message = f"The file nests deeper than {MAX_DEPTH} levels or holds more than {MAX_VALUES:,} values."
        return self.error(line, message, "Flatten it, and remove aliases that repeat each other.")

    def value(self, node: yaml.Node, path: KeyPath) -> Any:
        self.lines.setdefault(path, node.start_mark.line + 1)
        if len(path) > MAX_DEPTH or len(self.lines) > MAX_VALUES:
            raise self.too_big(self.lines[path])
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else plain_scalar(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, (*path, index)) for index, item in enumerate(node.value)]
        mapping: dict[str, Any] = {}
        for key, item in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(line, "A template without quotes is read as keys.", 'Quote it: "{{ name }}".')
            if (*path, key.value) in self.lines:
                raise self.error(line, f"`{key.value}` is given twice.", "Remove or rename one of them.")
            self.lines[(*path, key.value)] = line
            # A key with nothing after it is as good as left out.
            value = self.value(item, (*path, key.value))
            if value is not None or (path and path[-1] in self._keeps_empty):
                mapping[key.value] = value
        return mapping


def plain_scalar(text: str) -> object:
    """YAML 1.2's few types. YAML 1.1 would read 09:30 as 570, `no` as false and 9.2 as an inexact float."""
    if text in ("", "~", "null"):
        return None
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,17})", text):
        return int(text)
    if re.fullmatch(r"-?[0-9]+\.[0-9]+", text):
        return Decimal(text)
    return text
