"""`errand people status`, `errand people accept` and `errand people left`."""

from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path

from bot.cli.commands.operations import operator
from bot.cli.output import CommandFailed, print_json, safe
from bot.cli.stores import store_of
from bot.known_people import Register
from bot.server.people_alerts import runs_waiting_on
from config.people import Directory, some_of
from engine.state.repositories.people import PEOPLE_CHANGED
from jobs.people_changes import marked_left


async def show_status(root: Path, *, as_json: bool) -> bool:
    async with store_of(root) as store:
        _, reviewed = await (await Register.open(store)).read_company(root)
        people, held_back = reviewed.known.missing.values(), reviewed.directory.held_back
        waiting = {person.id: await runs_waiting_on(store, person.id) for person in people}
    ok = not (people or held_back)
    if as_json:
        missing = [{"id": person.id, "name": person.name, "waiting": waiting[person.id]} for person in people]
        print_json({"ok": ok, "missing": missing, "problems": [asdict(problem) for problem in held_back]})
        return ok
    lines = [f"missing  {p.id} ({p.name}). Waiting: {', '.join(waiting[p.id]) or 'nothing'}" for p in people]
    lines += [f"  fix: Restore their rows. If they have left: errand people left {' '.join(waiting)}"] if people else []
    print(safe("\n".join([*lines, *map(str, held_back)]) or "Nobody is missing, and nothing is held back."))
    return ok


async def accept_changes(root: Path, ids: list[str]) -> None:
    async with store_of(root) as store:
        register = await Register.open(store)
        _, before = await register.read_company(root)
        _, after = await replace(register, accepts_changes=not ids, same_people=ids).read_company(root)
        if after.directory.held_back == before.directory.held_back or not all(map(after.known.get, ids)):
            problems = "\n".join(map(str, before.directory.held_back)) or "Nothing is held back."
            raise CommandFailed(f"Nothing was accepted.\n{problems}")
        await _record(register, after.known, "people_accepted", ids)
    print("Accepted. A running server follows within seconds.")
    if missing := [*after.known.missing]:
        print(f"Missing, so their requests wait: {some_of(missing)}. See `errand people status`.")


async def mark_missing_as_left(root: Path, ids: list[str]) -> None:
    async with store_of(root) as store:
        register = await Register.open(store)
        _, reviewed = await register.read_company(root)
        if others := [name for name in ids if name not in reviewed.known.missing]:
            fix = "Set the status in their row to `left`, or see `errand people status`."
            raise CommandFailed(f"These are not missing from the people file: {some_of(others)}. {fix}")
        await _record(register, marked_left(reviewed.known, ids), "people_left", ids)
    print(f"Marked as left: {some_of(ids)}. The server withdraws their requests, and passes their approvals on.")


async def record_leavers(root: Path, ids: list[str]) -> None:
    """For those whom the file already marks as left."""
    async with store_of(root) as store:
        register = await Register.open(store)
        await _record(register, marked_left(register.known, ids), "people_left", ids)


async def _record(register: Register, known: Directory, kind: str, ids: list[str]) -> None:
    store, now = register.store, datetime.now(UTC)
    await register.remember(known)
    await store.administer(operator(), kind, now, store.switches.setting(PEOPLE_CHANGED, now.isoformat()), people=ids)
