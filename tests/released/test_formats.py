"""What keeps a later change from altering what is stored."""

import hashlib
import json
from pathlib import Path

import pytest
from pydantic import BaseModel

from bot.cli.stores import store_of
from config.scaffold import create_workspace
from engine.run.state.task import TaskState
from engine.state.db import tables
from tests.released.recordings import FORMATS, Recording
from tests.support.office import NOW
from tests.support.states import a_run, saving

MIGRATIONS = Path(tables.__file__).parents[1] / "migrations" / "versions"


@pytest.fixture(params=FORMATS, ids=lambda path: path.name)
def recording(request, tmp_path):
    return Recording(request.param / "sqlite.tar.xz", tmp_path)


def test_released_migration_is_never_edited():
    digest = hashlib.sha256((MIGRATIONS / "0001_first_tables.py").read_bytes()).hexdigest()
    assert digest == "780a0b4acab5cec70c47d4594848f2ab60d7f19276c44f2f6ece09146e8db1f3"


def models_in(value):
    if isinstance(value, BaseModel):
        yield value
        value = dict(value)
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from models_in(part)


async def test_no_field_of_a_released_run_is_left_to_todays_default(recording):
    released = json.loads((MIGRATIONS.parents[1] / "db/upgrades/run_1_defaults.json").read_text())
    async with store_of(recording.files.root) as store:
        runs = await store.runs.search(100)
    # A plan was always stored whole.
    models = [model for run in runs for model in models_in(run.model_copy(update={"plan": None}))]
    assert {"Run", "TaskState", "Vote", "Question", "Call", "Incident"} <= {type(model).__name__ for model in models}
    for model in models:
        assert {*released.get(type(model).__name__, {}).get("defaults", ())} <= model.model_fields_set


async def test_run_is_stored_with_every_field(starter):
    async with store_of(starter.root) as store:
        await store.commit(saving(a_run(tasks={"pay": TaskState(status="waiting")}), 0, "a"), NOW)
    async with store_of(starter.root) as store:
        run = (await store.runs.get("runmei")).run
    for model in models_in(run):
        assert model.model_fields_set == {*type(model).model_fields}


def defaults_in(schema, path=()):
    if isinstance(schema, dict):
        if "default" in schema and path[-2:-1] == ("properties",):
            yield path, schema["default"]
        for key, part in schema.items():
            yield from defaults_in(part, (*path, key))


@pytest.mark.parametrize("kind", ["tool", "report"])
def test_pinned_files_keep_their_defaults(recording, tmp_path, kind):
    """A waiting run reads its tools from their text again. To change a default, upgrade the stored snapshots."""
    create_workspace(tmp_path / "new", NOW)
    old, new = (
        dict(defaults_in(json.loads((root / f".schemas/{kind}.json").read_text(encoding="utf-8"))))
        for root in (recording.files.root, tmp_path / "new")
    )
    assert len(old) > 10
    assert {path: new.get(path, "gone") for path in old} == old
