"""Playing one scenario, on state and databases of its own."""

import asyncio
import copy
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from adapters.terminal import Post
from bot.company import Company
from bot.testing.dry_run_chat import DryRunChat, Line, dry_run_chat
from bot.testing.made_up_files import made_up
from bot.testing.scenarios.databases import Copies, SqlFailed
from bot.testing.scenarios.expectations import Happened, difference, shown, shown_post
from bot.testing.scenarios.stand_ins import NO_LIMITS, Limits, Script, ScriptedBus
from config.language_model import LanguageModelSettings
from config.problems import KeyPath, Origin, WorkspaceError
from config.scenarios import MAX_STEPS, MadeUpFile, Scenario, ScenarioStep
from engine.executor.connections import Connections
from engine.run.state.run import Run

LAST_MESSAGES = 6


@dataclass(frozen=True)
class Difference:
    line: int
    diff: list[str]


@dataclass(frozen=True)
class Failure:
    # Counted from 1.
    step: int
    does: str
    differences: list[Difference]
    last_messages: list[str]


async def play(company: Company, scenario: Scenario, origin: Origin, limits: Limits = NO_LIMITS) -> Failure | None:
    """It stops at the first step that fails, since later ones build on it. Raises WorkspaceError for its set-up."""
    async with player_for(company, scenario, origin, limits) as player:
        for index, step in enumerate(scenario.steps):
            if differences := await player.take(("steps", index), step):
                last = [shown_post(post) for post in player.chat.terminal.posts[-LAST_MESSAGES:]]
                return Failure(index + 1, _described(step), differences, last)
    return None


@asynccontextmanager
async def player_for(company: Company, scenario: Scenario, origin: Origin, limits: Limits) -> AsyncIterator["Player"]:
    with tempfile.TemporaryDirectory(prefix="errand-") as folder:
        copies = Copies(company.workspace, Path(folder))
        await asyncio.to_thread(_set_up, copies, scenario, origin)
        script = Script(copies.files, limits)
        async with dry_run_chat(
            isolated(company, copies), scenario.now, lambda _: None, partial(ScriptedBus, script)
        ) as chat:
            chat.runs_reports = scenario.reports
            yield Player(chat, origin, script, copies, Path(folder))


def _set_up(copies: Copies, scenario: Scenario, origin: Origin) -> None:
    try:
        copies.make()
    except SqlFailed as error:
        fix = "Run `errand doctor`, which tries each database."
        raise WorkspaceError(origin.problem((), f"A database cannot be copied: {error}.", fix)) from error
    for name, sql in scenario.setup.items():
        try:
            copies.set_up(name, sql)
        except SqlFailed as error:
            fix = "Correct the SQL, and end each statement with a semicolon. It cannot attach another file."
            raise WorkspaceError(origin.problem(("setup", name), f"The set-up failed: {error}.", fix)) from error


def isolated(company: Company, copies: Copies) -> Company:
    settings = company.workspace.settings
    changes = {"databases": settings.databases | copies.urls, "llm": LanguageModelSettings()}
    workspace = replace(company.workspace, settings=settings.model_copy(update=changes))
    isolated = replace(company, workspace=workspace, connections=Connections(workspace))
    # The router is trained once. A dialogue that learns a phrase takes a new router, so each gets a copy.
    vars(isolated).update(planner=company.planner, dialogue=copy.copy(company.dialogue))
    return isolated


def _described(step: ScenarioStep) -> str:
    written = step.written
    if step.wait:
        written["wait"] = str(step.wait).removesuffix(", 0:00:00")
    return shown({key: value for key, value in written.items() if key != "expect"})[1:-1] or "expect"


@dataclass
class Player:
    chat: DryRunChat
    origin: Origin
    script: Script
    copies: Copies
    scratch: Path
    heard: list[Post] = field(default_factory=list)
    # In the order of their first sight, since on a clock that stands still all are equally old.
    runs: dict[str, Run] = field(default_factory=dict)

    async def take(self, at: KeyPath, step: ScenarioStep) -> list[Difference]:
        if step.tool:
            self.script.add(step.tool, step)
        elif step.mend:
            self.script.mend(step.mend)
        elif step.who or step.wait:
            holder = step.card_of or step.who or ""
            card = self.chat.terminal.newest_card(holder, step.click) if step.click else None
            if step.click and not card:
                return [Difference(self.origin.lines.get(at, 1), self._no_card(holder, step.click))]
            await self._act(step, card)
        happened = Happened(self.heard, list(self.runs.values()), self.script.calls, self.copies)
        differences = []
        for index, expectation in enumerate(step.expect):
            if diff := difference(expectation, happened):
                line = self.origin.lines.get((*at, "expect", index)) or self.origin.lines[*at, "expect"]
                differences.append(Difference(line, diff))
        return differences

    async def _act(self, step: ScenarioStep, card: str | None) -> None:
        posts = self.chat.terminal.posts
        act = {"as": step.who, "say": step.say, "in": step.group, "click": step.click, "values": step.values}
        files, before = [str(self._path(file)) for file in step.files], len(posts)
        await self.chat.take(Line.model_validate(act | {"files": files, "card": card, "wait": step.wait}))
        self.heard = posts[before:]
        for run in reversed(await self.chat.dry_run.store.runs.search(MAX_STEPS)):
            if run.principal.kind == "person":
                self.runs[run.id] = run

    def _path(self, file: str | MadeUpFile) -> Path:
        if isinstance(file, str):
            return (self.chat.company.workspace.root / self.origin.file).parent / file
        path = Path(tempfile.mkdtemp(dir=self.scratch), file.name)
        path.write_bytes(made_up(file.name, file.text or file.name))
        return path

    def _no_card(self, holder: str, action: str) -> list[str]:
        cards = [post.message.card for post in self.chat.terminal.posts if post.to == holder.lower()]
        offered = list(dict.fromkeys(offer.id for card in cards if card for offer in card.actions))
        instead = f"their cards have {shown(offered)}" if offered else "they have no card to click"
        return [f"- {holder} has a card with the action {action}", f"+ {instead}"]
