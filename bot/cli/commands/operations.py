"""`errand pause`, `errand resume`, `errand keys rotate` and `errand people erase`."""

import getpass
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa
import typer

from bot.cli.output import CommandFailed, WrongUsage
from bot.cli.stores import store_of
from config.master_key import KEY_FILE, add_new_key
from config.problems import suggest
from config.workspace import read_settings, read_workspace
from engine.state.db import tables
from engine.state.erasing import erase
from engine.state.repositories.people import PEOPLE_CHANGED
from engine.state.repositories.switches import HALF_RESTORED, KEYS, RESTORING, pause_of


def operator() -> str:
    """Whoever typed the command, as the audit log names them."""
    try:
        return f"command:{getpass.getuser()}"
    except (KeyError, OSError):
        return "command"


async def set_pause(root: Path, workflow: str | None, *, is_paused: bool) -> None:
    async with store_of(root) as store:
        # One that is paused may have been removed from the workspace since.
        if workflow and workflow not in store.switches.pauses:
            known = read_workspace(root).definitions.workflows
            if workflow not in known:
                raise WrongUsage(f"There is no workflow `{workflow}`. {suggest(workflow, known)}")
        if not is_paused and HALF_RESTORED in store.switches.values:
            raise CommandFailed(
                "A restore has not ended, and going on could repeat a payment. "
                "If it was cut short, run `errand restore FILE --replace` again."
            )
        was_paused = set(store.switches.pauses)
        changes = [store.switches.setting(pause_of(workflow), operator() if is_paused else None)]
        changes += [] if is_paused or workflow else [store.switches.setting(RESTORING, None)]
        await store.administer(
            operator(), "paused" if is_paused else "resumed", datetime.now(UTC), *changes, workflow=workflow
        )
        paused = set(store.switches.pauses)
    if resumed := was_paused - paused:
        print(f"Resumed: {_writes_of(resumed)}." if not paused else f"Lifted the pause on {_writes_of(resumed)}.")
    if paused:
        print(f"Paused: {_writes_of(paused)}.")
    elif not resumed:
        print("Nothing is paused.")


def _writes_of(workflows: set[str]) -> str:
    return ", ".join(f"the writes of {name}" if name else "all writes" for name in sorted(workflows))


async def rotate_keys(root: Path) -> None:
    settings, now = read_settings(root)[0], datetime.now(UTC)
    async with store_of(root) as store:
        is_in_a_file = not (settings.master_key or settings.vault.url)
        if is_in_a_file:
            add_new_key(root)
        count = await store.keyring.rotate()
        await store.administer(
            operator(), "keys_rotated", now, store.switches.setting(KEYS, now.isoformat()), owners=count
        )
    print(f"{count:,} owners have new keys, and every key is wrapped anew.")
    if is_in_a_file:
        print(f"{KEY_FILE} has a new first line. Back it up. Its other lines are needed only for earlier backups.")


async def erase_person(root: Path, person_id: str, *, is_confirmed: bool) -> None:
    workspace, owner = read_workspace(root), f"person:{person_id}"
    if workspace.directory.get(person_id):
        raise CommandFailed(f"`{person_id}` is still in {workspace.directory.file}. Mark them as left first.")
    async with store_of(root) as store:
        if not await store.database.read(sa.select(tables.keys.c.owner).where(tables.keys.c.owner == owner)):
            raise CommandFailed(f"Nothing is stored for `{person_id}`. Check the id with `errand runs --person`.")
        if unfinished := await store.runs.active_of(person_id):
            raise CommandFailed(
                f"Their requests {', '.join(unfinished)} have not concluded. Cancel them in the console, or wait."
            )
        if not (is_confirmed or typer.confirm(f"Destroy the key of `{person_id}` for good?")):
            raise CommandFailed("Nothing was erased.")
        await erase(store, owner, operator(), now := datetime.now(UTC))
        await store.database.write(store.switches.setting(PEOPLE_CHANGED, now.isoformat()))
    print(f"`{person_id}` is erased. Earlier backups still hold their key.")
