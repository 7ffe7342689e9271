"""Format 1 left out each field that had its default. Format 2 stores them all, so no later default can change a run."""

import json
from functools import cache
from pathlib import Path
from typing import Any


def upgrade_run(stored: bytes) -> bytes:
    run, _, plan = stored.partition(b"\n")
    filled = _filled(json.loads(run), "Run")
    for state in filled["tasks"].values():
        # A call was held by a piece of work, and is now held by a worker. No worker of that time is alive.
        if state["holder"]:
            state["holder"] = {"worker": "", "execution": state["holder"]["execution"]}
    return json.dumps(filled).encode() + b"\n" + plan


@cache
def _models() -> dict[str, Any]:
    """For each model of format 1: its defaults, and which fields hold other models. A * marks a list or a map."""
    models: dict[str, Any] = json.loads(Path(__file__).with_name("format_1_defaults.json").read_bytes())
    return models


def _filled(value: Any, model: str) -> Any:
    if value is None:
        return None
    if model.startswith("*") and isinstance(value, list):
        return [_filled(item, model[1:]) for item in value]
    if model.startswith("*"):
        return {key: _filled(item, model[1:]) for key, item in value.items()}
    fields = _models()[model]["defaults"] | value
    for name, part in _models()[model]["parts"].items():
        fields[name] = _filled(fields[name], part)
    return fields
