"""`errand people sync`, and the same sync as the server runs it."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from pathlib import Path

from adapters import registry
from bot.cli.commands.people_changes import record_leavers
from bot.cli.output import CommandFailed, print_json, safe
from bot.company import company_of
from bot.messengers import Platforms, open_platforms
from bot.wiring import Running
from config.people_file.reading import PeopleFile
from config.problems import Problem
from config.workspace import read_settings, read_workspace
from engine.contracts.members import MemberSource
from jobs.people_sync.schedule import ScheduledSync
from jobs.people_sync.sync import Outcome, Sync, SyncFailed


def no_source() -> str:
    needs = [messenger.sync_needs for messenger in registry.messengers() if messenger.sync_needs]
    return f"There is no platform to sync people from. Set {', or '.join(needs)}."


async def run_sync(root: Path, *, apply: bool, force: bool, as_json: bool) -> bool:
    settings, _ = read_settings(root)
    async with open_platforms(settings) as platforms:
        if not (sources := _sources(platforms)):
            raise CommandFailed(no_source())
        sync = Sync(root, settings, sources, lambda people: company_of(read_workspace(root, people)).warnings)
        try:
            outcome = await sync.run(apply=apply, force=force)
        except SyncFailed as error:
            raise CommandFailed(str(error)) from None
    # The server would otherwise hold back what has just been vouched for.
    if force and outcome.written:
        await record_leavers(root, [change.id for change in outcome.changes if change.kind == "leave"])
    if as_json:
        print_json(
            {
                "ok": not outcome.stops,
                "file": outcome.file.name,
                "platforms": [source.platform for source in sources],
                "written": outcome.written,
                "changes": [asdict(change) for change in outcome.changes],
                "notes": outcome.notes,
                "problems": [asdict(problem) for problem in (*outcome.stops, *outcome.warnings)],
            }
        )
    else:
        print(safe("\n".join(_lines(outcome))))
    return not outcome.stops


def scheduled_sync(
    running: Running, platforms: Platforms, reload: Callable[[], Awaitable[None]]
) -> ScheduledSync | None:
    def check(people: PeopleFile) -> list[Problem]:
        # The other files may hold an edit that is not running. The people must suit both versions.
        current = running.company.workspace
        directory = people.directory(current.root, current.settings, current.settings_origin)
        company_of(replace(current, directory=directory))
        return company_of(read_workspace(current.root, people)).warnings

    workspace = running.company.workspace
    if not (sources := _sources(platforms)):
        return None
    sync = Sync(workspace.root, workspace.settings, sources, check)
    return ScheduledSync(sync, workspace.directory, running.engine.outbox.post, reload)


def _sources(platforms: Platforms) -> list[MemberSource]:
    sources = [adapter.members() for adapter in platforms.values()]
    return [source for source in sources if source]


def _lines(outcome: Outcome) -> list[str]:
    lines = []
    for change in outcome.changes:
        cells = ", ".join(f"{column} {cell}" for column, cell in change.cells.items() if column not in ("id", "name"))
        lines.append(f"{change.kind:<6}  {change.id} ({change.name}): {cells}")
    lines += [f"note: {note}" for note in outcome.notes]
    return [*lines, *map(str, (*outcome.stops, *outcome.warnings)), _conclusion(outcome)]


def _conclusion(outcome: Outcome) -> str:
    file, kinds = outcome.file.name, [change.kind for change in outcome.changes]
    counts = f"{kinds.count('add')} added, {kinds.count('update')} updated, {kinds.count('leave')} marked left"
    if outcome.stops:
        return f"Stopped by the errors above, which describe the workspace after these changes. {file} is unchanged."
    if outcome.written:
        return f"Wrote {file}: {counts}. A running server reads it within seconds."
    return f"Preview: {counts}. Add --apply to write {file}." if kinds else f"{file} is up to date."
