"""Everything that is wrong now, on any worker, with the most urgent first."""

import asyncio
import contextlib
from dataclasses import dataclass
from typing import Literal, get_args

from aiohttp import web

from bot.status.history import History
from bot.status.peers import Peers, name_of
from bot.status.survey import Survey
from bot.status.vitals import Vitals
from config.text import Text
from engine.contracts.status import Area, Problem, Severity, WorkerReport
from engine.i18n import _
from jobs.runner import JobRunner

AREAS: tuple[Area, ...] = get_args(Area)
_SEVERITIES: tuple[Severity, ...] = get_args(Severity)
State = Literal[Severity, "well"]
LOOKS: dict[State, str] = {"broken": "bad", "attention": "warn", "pending": "info", "well": "good"}

_SURVEY_SECONDS = 15
_WELL = _("All is well.")
_ONE = _("{problem}.")
_SEVERAL = _("{problem}. Other problems: {count}.")
_ONLY_ON = _("Only on these workers: {names}")


@dataclass(frozen=True)
class Status:
    problems: list[Problem]
    # The one that answers comes first.
    workers: list[WorkerReport]

    @property
    def state(self) -> State:
        return self.problems[0].severity if self.problems else "well"

    @property
    def look(self) -> str:
        return LOOKS[self.state]

    @property
    def verdict(self) -> Text:
        if not self.problems:
            return _WELL
        others = sum(problem.severity != "pending" for problem in self.problems[1:])
        return (_SEVERAL if others else _ONE).format(problem=self.problems[0].title, count=others)

    def state_of(self, area: Area) -> State:
        return next((problem.severity for problem in self.problems if problem.area == area), "well")


class Monitor:
    def __init__(self, vitals: Vitals) -> None:
        self.vitals, self._running = vitals, vitals.running
        self.survey, self.history = Survey(self._running), History(self._running.store)
        self._peers = Peers(vitals)

    @property
    def status(self) -> Status:
        """It waits for nothing: this worker's facts are live, the others' a second old, and the survey's a few more."""
        own = self.vitals.report()
        workers = [own, *self._peers.alive]
        problems = [*_of_all(workers), *self._peers.problems(own)]
        is_down = any((problem.area, problem.severity) == ("messengers", "broken") for problem in problems)
        problems += self.survey.problems(is_a_messenger_down=is_down)
        return Status(sorted(problems, key=_urgency), workers)

    async def refresh(self) -> None:
        await self._running.store.database.is_reachable()
        await self._peers.listen()
        await self.survey.take()

    async def start(self) -> None:
        await self._peers.join()

    def add_jobs(self, jobs: JobRunner) -> None:
        """Each by itself, since those that write wait for as long as the database is away."""
        jobs.every(1, self.note, "Noting problems")
        jobs.every(1, lambda: self.history.save(self._running.clock.now()), "Saving the history of problems")
        jobs.every(1, self._peers.tell, "Reporting to the other workers")
        jobs.every(1, self._peers.listen, "Hearing from the other workers")
        jobs.every(_SURVEY_SECONDS, self.survey.take, "Looking for problems", delay=2)

    async def stop(self) -> None:
        await self._peers.leave()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.history.save(self._running.clock.now(), is_last=True), 1)

    async def note(self) -> None:
        known = [problem for problem in self.status.problems if problem.severity != "pending"]
        self.history.note(known, self._running.clock.now())


MONITOR = web.AppKey("monitor", Monitor)


def _urgency(problem: Problem) -> tuple[int, int]:
    return _SEVERITIES.index(problem.severity), AREAS.index(problem.area)


def _of_all(workers: list[WorkerReport]) -> list[Problem]:
    """Each problem once, as the worker that has it worst tells it."""
    by_key: dict[str, list[tuple[Problem, WorkerReport]]] = {}
    for worker in workers:
        for problem in worker.problems:
            by_key.setdefault(problem.key, []).append((problem, worker))
    found = []
    for told in by_key.values():
        worst = min((problem for problem, _worker in told), key=_urgency)
        if len(told) < len(workers):
            where = _ONLY_ON.format(names=", ".join(name_of(worker) for _problem, worker in told))
            worst = worst.model_copy(update={"details": [*worst.details, where]})
        found.append(worst)
    return found
