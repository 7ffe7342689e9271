"""A chat in which one person plays everyone: the lines that it takes, and what each does."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, field_validator, model_validator

from adapters.terminal import Post, Terminal
from bot.company import Company
from bot.wiring import DryRun, start_dry_run
from config.fields import Spec
from config.scenarios import Wait
from engine.contracts.form import Entry
from engine.contracts.request import Click, RemoteFile, Request
from engine.executor.bus import Bus


class Line(Spec):
    who: str | None = Field(default=None, alias="as")
    say: str | None = None
    click: str | None = None
    card: str | None = None
    values: dict[str, Entry] = {}
    files: list[str] = []
    group: str | None = Field(default=None, alias="in")
    wait: Wait | None = None

    @field_validator("values", mode="wrap")
    @classmethod
    def _could_be_typed(cls, given: object, read: ValidatorFunctionWrapHandler) -> Any:
        try:
            return read(given)
        except ValidationError:
            raise ValueError(
                "no form could hold these values. Give each field words, a list of words, or a list of rows."
            ) from None

    @model_validator(mode="after")
    def _one_act(self) -> Self:
        is_message = self.say is not None or (bool(self.files) and self.click is None)
        acts = [is_message, self.click is not None, self.wait is not None]
        if sum(acts) != 1 or (self.who is None and self.wait is None):
            raise ValueError("a line does one thing. Give it `as` and `say`, or `as` and `click`, or `wait`.")
        return self


# Of each alert in one wait, so that waiting for days stays quick.
_MOST_CHECKS = 30


class BadLine(Exception):
    pass


class NoSuchCard(BadLine):
    pass


@dataclass
class DryRunChat:
    company: Company
    dry_run: DryRun
    terminal: Terminal
    runs_reports: bool = True
    _lines: int = 0

    async def take(self, line: Line) -> None:
        self._lines += 1
        origin = {"id": f"line-{self._lines}", "channel": self.terminal.name, "account": line.who}
        files = [RemoteFile(name=Path(path).name, locator={"path": path}) for path in line.files]
        if line.wait:
            await self._wait(line.wait)
        elif line.click is not None:
            card_id = self._card(line.who or "", line.click, line.card)
            given = {"values": line.values, "files": {"": files} if files else {}}
            await self.dry_run.submit(Click(**origin, **given, card_id=card_id, action=line.click))
        else:
            await self.dry_run.submit(Request(**origin, text=line.say or "", files=files, place=line.group))

    def _card(self, person_id: str, action: str, name: str | None) -> str:
        if card_id := self.terminal.card_named(name) if name else self.terminal.newest_card(person_id, action):
            return card_id
        raise NoSuchCard(f"There is no card `{name}`." if name else f"{person_id} has no card with `{action}`.")

    async def _wait(self, duration: timedelta) -> None:
        from bot.server.unattended import scheduler_of, watcher_of

        clock, queue, scheduler = self.dry_run.clock, self.dry_run.queue, scheduler_of(self.dry_run.running)
        end, watcher = clock.now() + duration, watcher_of(self.dry_run.running)
        next_check = clock.now()
        while self.runs_reports:
            await scheduler.start_due(clock.now())
            await self.dry_run.settle()
            may_check = clock.now() >= min(next_check, end)
            next_check = clock.now() + duration / _MOST_CHECKS if may_check else next_check
            next_card = await watcher.settle(self.dry_run.settle, may_check=may_check)
            # What was just started may have set a time of its own, and so may any timer.
            upcoming = [await scheduler.start_due(clock.now()), queue.next_timer, next_card]
            upcoming.append(watcher.next_check(max(next_check - timedelta.resolution, clock.now())))
            if clock.now() >= end:
                break
            await queue.run_until(min(filter(None, [*upcoming, end])))
        await queue.run_until(end)


@asynccontextmanager
async def dry_run_chat(
    company: Company, now: datetime, show: Callable[[Post], None], new_bus: Callable[..., Bus] = Bus
) -> AsyncIterator[DryRunChat]:
    terminal = Terminal(company.workspace.directory, show)
    async with start_dry_run(company, now, lambda _: [terminal], new_bus) as dry_run:
        yield DryRunChat(company, dry_run, terminal)
