"""Restoring when things go wrong. The stories have the restores that go well."""

import asyncio
import os
import shutil
import subprocess
from datetime import timedelta
from zipfile import ZipFile

import pytest

from bot.cli.commands.backups import back_up
from engine.runtime.leases import ServerWorker
from engine.state.backups import restore_backup
from engine.state.db import tables
from engine.state.erasing import erase
from engine.state.repositories.switches import RESTORING
from tests.support.office import NOW, Files
from tests.support.states import a_run, saving


@pytest.fixture
async def backup(store, starter, tmp_path):
    for person in ("mei", "tom"):
        await store.commit(saving(a_run(person), 0, person), NOW)
    await back_up(starter.root, tmp_path / "backup.zip", as_json=True)
    return tmp_path / "backup.zip"


async def restore(store, backup):
    with ZipFile(backup) as archive:
        return await restore_backup(store, archive, "command", NOW)


async def test_a_restore_that_was_cut_short_cannot_be_resumed_and_revives_nobody(store, starter, backup, monkeypatch):
    async def die(*_):
        raise InterruptedError

    await erase(store, "person:tom", "command", NOW)
    with monkeypatch.context() as patch:
        patch.setattr(store, "commit", die)
        with pytest.raises(InterruptedError):
            await restore(store, backup)
    refused = starter.errand("resume")
    assert (refused.returncode, "restore FILE --replace" in refused.stderr) == (1, True)

    assert starter.errand("restore", backup, "--replace").returncode == 0
    assert starter.errand("resume").stdout == "Resumed: all writes.\n"
    assert starter.errand("resume").stdout == "Nothing is paused.\n"
    assert [(run.id, run.doubted) for run in await store.runs.search(9)] == [("runmei", [])]


async def test_an_erasure_outlasts_a_rehiring_and_a_restore_from_before_they_came(store, starter, tmp_path):
    earlier, later = tmp_path / "earlier.zip", tmp_path / "later.zip"
    await back_up(starter.root, earlier, as_json=True)
    await store.commit(saving(a_run("tom"), 0, "a"), NOW)
    await back_up(starter.root, later, as_json=True)
    await erase(store, "person:tom", "command", NOW)
    await store.keyring.encrypt("person:tom", b"He is back, with a new key.", "")
    for backup in (earlier, later):
        await restore(store, backup)
        assert await store.runs.search(9) == []
    assert (await store.chain.verify()).problems == []


async def test_a_workflow_paused_since_the_backup_stays_paused(starter, backup):
    starter.errand("pause", "expense")
    starter.errand("restore", backup, "--replace")
    assert starter.errand("resume").stdout == "Lifted the pause on all writes.\nPaused: the writes of expense.\n"


async def test_a_rollback_since_the_backup_stands(store, starter, tmp_path):
    shutil.copytree(starter.root, change := tmp_path / "change", ignore=shutil.ignore_patterns(".errand"))
    Files(change).edit("workflows/expense.yaml", "has been paid.", "has been paid!")
    assert starter.errand("rollout", "start", "expense", "--from", change).returncode == 0
    starter.errand("backup", backup := tmp_path / "backup.zip")
    starter.errand("rollout", "back", "expense")
    await restore(store, backup)
    assert store.switches.rollouts["expense"].state == "rolled_back"


async def test_a_worker_that_starts_as_a_restore_begins_waits_for_it(store, tmp_path):
    async def work():
        async with ServerWorker(store, tmp_path, timedelta(seconds=20)).started():
            return True

    await store.database.write(store.switches.setting(RESTORING, "command"))
    working = asyncio.create_task(work())
    assert not (await asyncio.wait([working], timeout=0.5))[0]
    await store.database.write(store.switches.setting(RESTORING, None))
    assert await working


def test_a_backup_from_before_a_rotation_leaves_the_state_under_the_new_key(starter, tmp_path):
    old_key = starter.read(".errand/key")
    starter.errand("backup", backup := tmp_path / "backup.zip")
    starter.errand("keys", "rotate")
    assert starter.errand("restore", backup).returncode == 0
    starter.edit(".errand/key", old_key, "")
    assert starter.errand("audit", "verify").returncode == 0


def test_on_a_new_machine_forgetting_the_key_at_first_does_no_harm(starter, tmp_path):
    backup, state = tmp_path / "backup.zip", starter.root / ".errand"
    starter.errand("backup", backup)
    old = state.rename(tmp_path / "old")
    assert ".errand/key is missing" in starter.errand("restore", backup).stderr
    state.mkdir()
    (old / "key").rename(state / "key")
    assert starter.errand("restore", backup).returncode == 0


async def test_a_backup_needs_no_hard_links_and_is_for_its_owner_alone(starter, tmp_path, monkeypatch):
    monkeypatch.delattr(os, "link")
    (share := tmp_path / "share").mkdir()
    await back_up(starter.root, share / "backup.zip", as_json=True)
    assert [(path.name, path.stat().st_mode & 0o777) for path in share.iterdir()] == [("backup.zip", 0o600)]


def test_a_backup_with_garbled_bytes_is_refused(starter, tmp_path):
    starter.errand("backup", backup := tmp_path / "backup.zip")
    content = backup.read_bytes()
    start = content.index(b"keys.jsonl") + 30
    backup.write_bytes(content[:start] + b"\xff" * 20 + content[start + 20 :])
    refused = starter.errand("restore", backup)
    assert (refused.returncode, "is damaged" in refused.stderr) == (1, True)


@pytest.mark.parametrize("start", [0, 8192])
def test_a_damaged_database_is_named_with_its_fix_and_not_waited_for(starter, tmp_path, start):
    starter.errand("backup", backup := tmp_path / "backup.zip")
    content = (state := starter.root / ".errand/state.db").read_bytes()
    state.write_bytes(content[:start] + b"\xff" * (len(content) - start))
    refused = starter.errand("restore", backup, "--replace")
    assert (refused.returncode, "is damaged" in refused.stderr, "aside" in refused.stderr) == (1, True, True)
    for path in list(state.parent.glob("state*")):
        path.unlink()
    assert starter.errand("restore", backup).returncode == 0


async def test_no_file_of_sqlites_keeps_an_erased_key(store, starter):
    if not store.database.url.drivername.startswith("sqlite"):
        pytest.skip("PostgreSQL's own logs keep what they have")
    owners = [f"person:p{number}" for number in range(400)]
    for owner in owners:
        await store.keyring.first(owner)
    keys = await store.database.read(tables.keys.select().where(tables.keys.c.owner.in_(owners[::7])))
    await store.keyring.rotate()
    keys += await store.database.read(tables.keys.select().where(tables.keys.c.owner.in_(owners[::7])))
    for owner in owners[::7]:
        await erase(store, owner, "command", NOW)
    # In another process: closing a file here would drop this one's locks on it.
    content = await asyncio.to_thread(subprocess.check_output, ["cat", *(starter.root / ".errand").glob("state.db*")])
    assert [row.owner for row in keys if row.wrapped in content] == []
