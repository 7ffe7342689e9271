"""Following edits to the workspace while the server runs."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from adapters import registry
from bot.company import Company, company_of
from bot.known_people import Register
from bot.server.people_alerts import HELD_BACK, tell_about_people, tell_operators
from bot.wiring import Running
from config.causes import cause_paths
from config.definitions import source_paths
from config.departments import Departments
from config.files import on_disk
from config.languages import catalogue_paths
from config.layout import watched_paths
from config.people import Directory, Person, some_of
from config.people_file.reading import people_paths, read_people_file, usual_paths
from config.people_settings import SHEET_ENDINGS
from config.phrase_files import phrase_paths
from config.problems import WorkspaceError
from config.questions import question_paths
from config.scenarios import scenario_files
from config.workspace import Workspace
from engine.faults import describe_fault
from engine.i18n import _
from engine.orchestrator.checks.people import VACANCIES
from engine.orchestrator.checks.workflows import workflow_problems
from engine.run.state.run import PAUSED
from engine.runtime.queues.work import wake_now
from engine.state.repositories.people import PEOPLE_CHANGED
from jobs.people_changes import Review

log = logging.getLogger(__name__)

POLL_SECONDS = 1
# Each of these holds a connection or a model.
NEED_A_RESTART = (
    "http",
    "database_url",
    "redis_url",
    "workers",
    "vault",
    "telemetry",
    "artifacts",
    "master_key",
    "databases",
    *(messenger.name for messenger in registry.messengers()),
    "oidc",
    "tickets",
    "routing",
    "llm",
    "people_sync",
)
_MAX_PROBLEMS_TOLD = 5
_BROKEN = _("An edit to the workspace has errors, so the last good version is still running. See `errand check`.")


Stamp = list[tuple[Path, int, int]]


def _stamp_of(paths: Iterable[Path]) -> Stamp:
    stamp = []
    for path in dict.fromkeys(paths):
        try:
            stamp.append((path, (status := path.stat()).st_mtime_ns, status.st_size))
        except OSError:
            continue
    return stamp


def files_stamp(root: Path, named: Iterable[Path] = ()) -> Stamp:
    """`named` are the spreadsheets that the other files name."""
    settings = root.glob("errand.[yY][aA][mM][lL]")
    definitions = [*source_paths(root), *cause_paths(root), *catalogue_paths(root), *question_paths(root)]
    stamp = _stamp_of([*settings, *usual_paths(root), *definitions, *phrase_paths(root), *named])
    # Files that are not read count by name alone, since a log or a database among them never stops changing.
    scenarios = {root / file for file in scenario_files(root)}
    return stamp + [(path, 0, 0) for path in watched_paths(root) if path not in scenarios]


@dataclass
class Reloader:
    running: Running
    # Of the files as they were before the running version was read.
    stamp: Stamp
    on_reload: Callable[[], None]
    people_changed: asyncio.Event = field(default_factory=asyncio.Event)
    # Of the last edit, for as long as it has not been mended.
    errors: list[str] = field(default_factory=list)
    # Spreadsheets that an edit names, and that could not be read. The running version may not know of them.
    _at_fault: list[Path] = field(default_factory=list)
    _in_turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def problem(self) -> str | None:
        directory = self.running.company.workspace.directory
        held_back = [f"{HELD_BACK.en.format(file=directory.file)} {problem.message}" for problem in directory.held_back]
        return f"{_BROKEN.en} {self.errors[0].splitlines()[0]}" if self.errors else next(iter(held_back), None)

    async def keep_watching(self) -> None:
        seen = self.stamp
        commanded = self.running.store.switches.values.get(PEOPLE_CHANGED)
        await self._tell_about_people()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            before, seen = seen, await asyncio.to_thread(self._stamp_now)
            latest = self.running.store.switches.values.get(PEOPLE_CHANGED)
            # Only once the files have stopped changing, so that half a checkout is not taken for the whole.
            if seen == before and (seen != self.stamp or latest != commanded):
                commanded = latest
                await self.reload()

    async def catch_up(self) -> list[str]:
        """For whoever cannot wait for the next look. Gives the errors of the files as they are."""
        async with self._in_turn:
            is_behind = await asyncio.to_thread(self._stamp_now) != self.stamp
        if is_behind:
            await self.reload()
        return self.errors

    async def reload(self) -> None:
        async with self._in_turn:
            old, engine = self.running.company, self.running.engine
            before, self.stamp = self.stamp, await asyncio.to_thread(self._stamp_now)
            changed = {path for path, _, _ in {*before} ^ {*self.stamp}}
            people = _people_of(old.workspace.directory)
            try:
                await self._read(old)
            except Exception as error:  # noqa: BLE001 - The server must outlive any edit.
                log.error("The edited workspace could not be read: %s", describe_fault(error))
                await self._tell_operators([f"It could not be read ({type(error).__name__})."])
            await self._tell_about_people()
            if _people_of(old.workspace.directory) != people or changed.intersection(_table_paths(old.workspace)):
                self.people_changed.set()
                # Every worker does this, since one that has not seen the change yet would only put them back.
                paused = await self.running.store.waits.runs_waiting_for_lock(PAUSED)
                await wake_now(self.running.queue, paused)
                await engine.outbox.retry_waiting()

    def _stamp_now(self) -> Stamp:
        workspace = self.running.company.workspace
        named = [*people_paths(workspace.root, workspace.settings.people), *_table_paths(workspace), *self._at_fault]
        return files_stamp(workspace.root, sorted(named))

    async def _read(self, old: Company) -> None:
        register = await Register.open(self.running.store)
        try:
            new, reviewed = await register.read_company(old.workspace.root, partial(_checked, old))
        except WorkspaceError as error:
            log.error("The workspace was edited and has errors. The last good version keeps running.\n%s", error)
            files = [old.workspace.root / problem.file for problem in error.problems]
            self._at_fault = [path for path in files if path.suffix.lower() in SHEET_ENDINGS]
            reviewed = await _people_alone(old, register) or await register.leavers_only(old.workspace)
            await register.remember(reviewed.known)
            old.workspace.directory.replace(reviewed.directory)
            await self._tell_operators(list(map(str, error.problems)))
            return
        await register.remember(reviewed.known)
        # Channels hold the directory itself, so the old object takes on the new people.
        old.workspace.directory.replace(reviewed.directory)
        await self.running.use(new.with_directory(old.workspace.directory))
        self.errors, self._at_fault = [], []
        self.on_reload()
        log.info("The workspace was reloaded.")

    async def _tell_operators(self, problems: list[str]) -> None:
        self.errors = problems
        stamp = [entry for entry in self.stamp if entry[0] not in self._at_fault]
        await tell_operators(self.running, repr([stamp, problems]), _BROKEN, problems[:_MAX_PROBLEMS_TOLD])

    async def _tell_about_people(self) -> None:
        directory = self.running.company.workspace.directory
        for problem in directory.held_back:
            log.error("A change to the people file is held back.\n%s", problem)
        if directory.missing:
            log.warning("Missing from %s, and not marked left: %s.", directory.file, some_of([*directory.missing]))
        file = self.running.company.workspace.root / directory.file
        await tell_about_people(self.running, [at for path, at, _ in self.stamp if path == file])


def _people_of(directory: Directory) -> tuple[dict[str, Person], set[str], Departments]:
    return {person.id: person for person in directory}, set(directory.left), directory.departments


def _table_paths(workspace: Workspace) -> list[Path]:
    workflows = workspace.definitions.workflows.values()
    return [on_disk(workspace.root, table.file) for workflow in workflows for table in workflow.tables.values()]


async def _people_alone(old: Company, register: Register) -> Review | None:
    """A sound people file applies even if that leaves a role empty, or another file is broken."""
    workspace = old.workspace
    try:
        file = await asyncio.to_thread(read_people_file, workspace.root, workspace.settings.people, register.ids)
        listed = await asyncio.to_thread(file.directory, workspace.root, workspace.settings, workspace.settings_origin)
    except WorkspaceError:
        return None
    reviewed = await register.review(replace(workspace, directory=listed))
    # Without a column that a rule reads, that rule's approvals would be skipped.
    proposed = replace(workspace, directory=reviewed.directory.with_missing)
    problems = await asyncio.to_thread(lambda: list(workflow_problems(proposed, old.rulebook, old.registry)))
    fits = all(problem.severity != "error" or problem.message.startswith(VACANCIES) for problem in problems)
    return reviewed if fits else None


def _checked(old: Company, workspace: Workspace) -> Company:
    before = old.workspace.settings
    kept = {
        name: getattr(before, name)
        for name in NEED_A_RESTART
        if getattr(before, name) != getattr(workspace.settings, name)
    }
    if kept:
        log.warning("These settings change only at a restart: %s.", ", ".join(kept))
    # A role that was empty when the server started must not block every edit.
    had_vacancies = any(warning.message.startswith(VACANCIES) for warning in old.warnings)
    workspace = replace(workspace, settings=workspace.settings.model_copy(update=kept))
    return company_of(workspace, old, despite_vacancies=had_vacancies)
