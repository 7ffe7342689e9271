"""What keeps a later change from altering what is stored."""

import hashlib
import json
from pathlib import Path

import pytest
import sqlalchemy as sa
from filelock import FileLock
from pydantic import BaseModel

from bot.cli.stores import store_of
from config.problems import WorkspaceError
from config.scaffold import create_workspace
from engine.run.state.mutable import Mutable
from engine.run.state.task import TaskState
from engine.state.db import tables
from engine.state.db.upgrades import format_1, format_2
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


def left_to_defaults(model, stored):
    """The fields of a model, and of those within it, that its JSON does not give."""
    if isinstance(model, BaseModel | Mutable):
        name = type(model).__name__
        yield from ((name, field) for field in vars(model) if field not in stored)
        model = vars(model)
    if isinstance(model, dict):
        for key in model.keys() & stored.keys():
            yield from left_to_defaults(model[key], stored[key])
    elif isinstance(model, list):
        for item, stored_item in zip(model, stored, strict=True):
            yield from left_to_defaults(item, stored_item)


async def stored_runs(store):
    for row in await store.database.read(sa.select(tables.runs)):
        yield (await store.runs.opened(row)).run, await store.keyring.decrypt(row.owner, row.sealed, row.id)


async def test_no_field_of_a_released_run_is_left_to_todays_default(recording):
    missing = set()
    async with store_of(recording.files.root) as store:
        async for run, stored in stored_runs(store):
            upgraded = format_2.upgrade_run(format_1.upgrade_run(stored))
            missing |= {*left_to_defaults(run, json.loads(upgraded.partition(b"\n")[0]))}
    released = json.loads((MIGRATIONS.parents[1] / "db/upgrades/format_1_defaults.json").read_text())
    for part in ("CallState", "RecoveryState"):
        released[part] = released["TaskState"]
    # Fields that are newer than the release have to be.
    assert ("Run", "read_backs") in missing
    assert not [(model, field) for model, field in missing if field in released.get(model, {}).get("defaults", ())]


async def test_run_is_stored_with_every_field(starter):
    async with store_of(starter.root) as store:
        await store.commit(saving(a_run(tasks={"pay": TaskState(status="waiting")}), 0, "a"), NOW)
        ((run, stored),) = [found async for found in stored_runs(store)]
    head = json.loads(stored.partition(b" ")[2].partition(b"\n")[0])
    # The plan is stored after it.
    assert [*left_to_defaults(run, head)] == [("Run", "plan")]


async def test_tables_are_not_upgraded_under_a_running_server(recording):
    (folder := recording.files.root / ".errand/workers").mkdir(exist_ok=True)
    with FileLock(folder / "old.lock"), pytest.raises(WorkspaceError, match="older version is running"):
        async with store_of(recording.files.root):
            pass
    assert recording.files.sql("SELECT version_num FROM alembic_version", file=".errand/state.db") == [("0001",)]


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
    # An entry of `figures` has another name in the schema.
    old = {tuple("Figure" if part == "Measure" else part for part in path): value for path, value in old.items()}
    assert len(old) > 10
    assert {path: new.get(path, "gone") for path in old} == old
