"""Following edits to the workspace while the server runs."""

import asyncio
import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from bot.company import Company, company_of
from bot.wiring import Running
from config.causes import cause_paths
from config.definitions import source_paths
from config.fields import Text
from config.people import Directory
from config.people_file.reading import read_people_file
from config.problems import WorkspaceError
from config.workspace import read_workspace
from engine.collaboration.notices import to_each
from engine.faults import describe_fault
from engine.orchestrator.checks import VACANCIES, workflow_problems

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
    "slack",
    "wecom",
    "tickets",
    "routing",
    "llm",
    "people_sync",
)
_MAX_PROBLEMS_TOLD = 5
_BROKEN = Text(
    en="An edit to the workspace has errors, so the last good version is still running. See `errand check`.",
    zh="工作区的修改有错误，目前仍在运行上一个正确的版本。详情请运行 `errand check`。",
)


def files_stamp(root: Path) -> list[tuple[Path, int, int]]:
    stamp = []
    for path in [*root.glob("errand.yaml"), *root.glob("people.*"), *source_paths(root), *cause_paths(root)]:
        try:
            stamp.append((path, (status := path.stat()).st_mtime_ns, status.st_size))
        except OSError:
            continue
    return stamp


@dataclass
class Reloader:
    running: Running
    # Of the files as they were before the running version was read.
    stamp: list[tuple[Path, int, int]]
    on_reload: Callable[[], None]
    problem: str | None = None
    people_changed: asyncio.Event = field(default_factory=asyncio.Event)

    async def keep_watching(self) -> None:
        root, seen = self.running.company.workspace.root, self.stamp
        while True:
            await asyncio.sleep(POLL_SECONDS)
            before, seen = seen, await asyncio.to_thread(files_stamp, root)
            # Only once the files have stopped changing, so that half a checkout is not taken for the whole.
            if seen == before and seen != self.stamp:
                self.stamp = seen
                await self._reload()

    async def _reload(self) -> None:
        old = self.running.company
        people = list(old.workspace.directory)
        await self._read(old)
        if list(old.workspace.directory) != people:
            self.people_changed.set()

    async def _read(self, old: Company) -> None:
        try:
            new = await asyncio.to_thread(_read_again, old)
        except WorkspaceError as error:
            log.error("The workspace was edited and has errors. The last good version keeps running.\n%s", error)
            if (people := await asyncio.to_thread(_people_alone, old)) is not None:
                old.workspace.directory.replace(people)
            await self._tell_operators(list(map(str, error.problems)))
            return
        except Exception as error:  # noqa: BLE001 - The server must outlive any edit.
            log.error("The edited workspace could not be read: %s", describe_fault(error))
            await self._tell_operators([f"It could not be read ({type(error).__name__})."])
            return
        # Channels hold the directory itself, so the old object takes on the new people.
        old.workspace.directory.replace(new.workspace.directory)
        await self.running.use(new.with_directory(old.workspace.directory))
        self.problem = None
        self.on_reload()
        log.info("The workspace was reloaded.")

    async def _tell_operators(self, problems: list[str]) -> None:
        self.problem, workspace = f"{_BROKEN.en} {problems[0].splitlines()[0]}", self.running.company.workspace
        name = hashlib.sha256(repr(self.stamp).encode()).hexdigest()[:24]
        operators = workspace.directory.holders(workspace.settings.operators)
        await self.running.engine.courier.post(
            to_each(operators, f"reload-{name}", _BROKEN, problems[:_MAX_PROBLEMS_TOLD])
        )


def _people_alone(old: Company) -> Directory | None:
    """A leaver must lose their say even if that leaves a role empty, or another file is broken."""
    try:
        people = read_people_file(old.workspace.root).directory(old.workspace.settings.offices)
    except WorkspaceError:
        return None
    # Without a column that a rule reads, that rule's approvals would be skipped.
    problems = workflow_problems(replace(old.workspace, directory=people), old.rulebook, old.registry)
    fits = all(one.severity != "error" or one.message.startswith(VACANCIES) for one in problems)
    return people if fits else None


def _read_again(old: Company) -> Company:
    workspace, before = read_workspace(old.workspace.root), old.workspace.settings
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
