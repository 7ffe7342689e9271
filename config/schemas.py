"""JSON Schemas of the workspace's YAML files, for editors."""

import json
from functools import cache, reduce
from operator import or_
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, create_model

from config import input_types
from config.definitions import TOOL_KINDS
from config.fields import Identifier, Spec
from config.questions import ToolQuestion
from config.reports import Report
from config.scenarios import Scenario
from config.settings import settings_model
from config.workflows import Workflow

SCHEMA_FOLDER = ".schemas"


@cache
def file_schemas() -> dict[str, dict[str, Any]]:
    kinds: dict[str, Any] = {
        "settings": settings_model(),
        "workflow": _with_typed_inputs(Workflow),
        "question": _with_typed_inputs(ToolQuestion),
        "tool": reduce(or_, TOOL_KINDS.values()),
        "report": Report,
        "scenario": Scenario,
    }
    schemas = {name: TypeAdapter(kind).json_schema() for name, kind in kinds.items()}
    # The columns of lists and the fields of tasks are inputs too.
    any_input = [{"$ref": f"#/$defs/{name.title()}Input"} for name in input_types.specs()]
    for name in ("workflow", "question"):
        schemas[name]["$defs"]["InputSpec"] = {"anyOf": any_input}
    return schemas


def _with_typed_inputs(model: type[Spec]) -> type[Spec]:
    """With the keys of each type of input, so that an editor offers only those that fit."""
    inputs = []
    for name, spec in input_types.specs().items():
        only_this_name: Any = Literal[name]
        inputs.append(create_model(f"{name.title()}Input", __base__=spec, type=(only_this_name, ...)))
    any_input: Any = reduce(or_, inputs)
    return create_model(model.__name__, __base__=model, inputs=(dict[Identifier, any_input], {}))


def write_schemas(root: Path) -> None:
    (root / SCHEMA_FOLDER).mkdir(exist_ok=True)
    for name, schema in file_schemas().items():
        text = json.dumps(schema, ensure_ascii=False, indent=1)
        (root / SCHEMA_FOLDER / f"{name}.json").write_text(text + "\n", encoding="utf-8")
