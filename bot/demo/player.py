"""`errand demo`: plays the starter's script, draws what each person sees, and checks every step."""

import contextlib
import shlex
import shutil
import sqlite3
import tempfile
from datetime import UTC, date, datetime, time
from itertools import count
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import Field

from adapters.emulators import Conversation, NoSuchButton, NothingArrived, Shown
from bot.cli.output import CARD_WIDTH, CommandFailed, card_panel, console, table_of, write_files
from bot.demo.stage import Stage
from config.calendars import DAY
from config.fields import Spec
from config.files import read_text
from config.scaffold import STARTER, create_workspace
from config.settings import Office
from config.workspace import STATE_FOLDER, is_being_served
from config.yaml_files import parse_yaml, validated
from engine.runtime.clocks import ShiftedClock

_PATIENCE_SECONDS = 90
_MARK = Path(STATE_FOLDER, "demo")
_REPORT_FOLDER = "posted"


class ScriptLine(Spec):
    who: str = Field(default="", alias="as")
    group: str = ""
    says: str = ""
    # Like `says`, for a question that the web demo also suggests.
    asks: str = ""
    sees: str = ""
    files: int = 0
    clicks: str = ""
    card_of: str = ""
    times: int = 1
    card_closes: str = ""
    restart: bool = False
    clock: time | None = None
    database: str = ""
    query: str = ""
    rows: list[list[Any]] = []


class Scene(Spec):
    title: str
    steps: list[ScriptLine]


class Script(Spec):
    office: str
    scenes: list[Scene]


def prepare(folder: Path | None) -> tuple[Path, Script]:
    """A new workspace, and the script that is played in it."""
    root = folder or Path(tempfile.mkdtemp(prefix="errand-demo-"))
    if (root / _MARK).exists():
        _set_aside(root)
    create_workspace(root, datetime.now(UTC))
    (root / _MARK).touch()
    return root, validated(Script, *parse_yaml("demo.yaml", read_text(STARTER, "demo.yaml")))


def _set_aside(root: Path) -> None:
    """An earlier demo's requests have their cards on emulators that are gone. Its files may have been edited."""
    if is_being_served(root):
        raise CommandFailed(f"A server is still running on {root}. Stop it first, or name another folder.")
    root = root.resolve()
    kept = next(path for number in count(1) if not (path := root.with_name(f"{root.name}.{number}")).exists())
    try:
        kept.mkdir()
        for path in list(root.iterdir()):
            shutil.move(path, kept)
    except OSError as error:
        raise CommandFailed(
            f"The earlier demo cannot be moved to {kept}: {error.strerror}. Name a new folder."
        ) from None
    print(f"The earlier demo in this folder has been moved to {kept}", flush=True)


def demo_day(stage: Stage, office_name: str) -> tuple[date, ZoneInfo]:
    """Reports go out on working days, so the demo takes place on the latest one."""
    office = Office(**stage.settings["offices"][office_name])
    return office.working_days.shifted(datetime.now(office.zone).date() + DAY, -1), office.zone


async def play_demo(folder: Path | None) -> None:
    root, script = prepare(folder)
    out = console()
    out.print("Starting the server, between emulators of WeCom and Slack on this machine…")
    async with Stage(root) as stage:
        player = _Player(stage, script.office)
        await stage.start(player.clock.now())
        try:
            for scene in script.scenes:
                out.print(f"\n── {scene.title} ".ljust(CARD_WIDTH + 1, "─"), style="bold")
                for step in scene.steps:
                    await player.play(step)
        except (NothingArrived, NoSuchButton) as error:
            raise CommandFailed(f"The demo failed: {error}\nThe server's log is {stage.log}") from error
        if refusals := stage.refusals:
            raise CommandFailed(f"The demo failed: a platform refused {refusals}")
        await stage.stop()
    out.print("\nThe report's files:", style="bold")
    for path in sorted((root / _REPORT_FOLDER).glob("*/*")):
        out.print(f"  {path}", soft_wrap=True)
    out.print("\nTo look around:", style="bold")
    for command in ("runs", "chat --as mei"):
        out.print(f"  errand {command} -w {shlex.quote(str(root))}", soft_wrap=True)


class _Player:
    def __init__(self, stage: Stage, office_name: str) -> None:
        self._stage, self._out = stage, console()
        self._day, self._zone = demo_day(stage, office_name)
        # Before office hours.
        self.clock = ShiftedClock(datetime.combine(self._day, time(8, 15), self._zone))
        self._cards: dict[str, Shown] = {}

    async def play(self, step: ScriptLine) -> None:
        if step.restart:
            await self._restart(step.clock)
        elif step.query:
            self._query(step)
        elif step.group:
            await self._see_report(step, self._stage.groups[step.group])
        else:
            await self._act(step)

    async def _act(self, step: ScriptLine) -> None:
        person = self._stage.people[step.who]
        if words := step.says or step.asks:
            self._out.print(f"\n{self._label(person)} writes: {words}", style="bold")
            await person.says(words)
        elif step.clicks:
            whose = f" on {step.card_of}'s card" if step.card_of else ""
            self._out.print(
                f"\n{self._label(person)} clicks {step.clicks}{whose}{' twice' if step.times == 2 else ''}",
                style="bold",
            )
            for _ in range(step.times):
                await person.clicks(self._cards[step.card_of or step.who], step.clicks, stale=True)
        elif step.card_closes:
            card = self._cards[step.who]
            await person.until(lambda: step.card_closes in card.text and not card.buttons, _PATIENCE_SECONDS)
            self._draw(person, card, " · the same card, now")
        else:
            shown = await person.next_message(step.sees, _PATIENCE_SECONDS)
            self._cards |= {step.who: shown} if shown.is_card else {}
            self._draw(person, shown)

    async def _see_report(self, step: ScriptLine, group: Conversation) -> None:
        shown = await group.next_message(step.sees, _PATIENCE_SECONDS)
        await group.until(lambda: sum(len(post.files) for post in group.messages) == step.files, _PATIENCE_SECONDS)
        posted = [file for post in group.messages for file in post.files]
        files = [f"{'chart' if file.is_image else file.name}, {len(file.data) // 1024} KB" for file in posted]
        self._draw(group, shown, files=files)
        kept = {"chart.png" if file.is_image else "report.xlsx": file.data for file in posted}
        write_files(kept, self._stage.root / _REPORT_FOLDER / step.group)

    async def _restart(self, at: time | None) -> None:
        await self._stage.kill()
        if at:
            self.clock = ShiftedClock(datetime.combine(self._day, at, self._zone))
        words = f"started again with its clock at {at}" if at else "killed with kill -9, and started again"
        self._out.print(f"\nThe server is {words}.", style="bold red")
        await self._stage.start(self.clock.now())

    def _query(self, step: ScriptLine) -> None:
        path = self._stage.root / self._stage.settings["databases"][step.database].removeprefix("sqlite:///")
        with contextlib.closing(sqlite3.connect(path)) as database:
            cursor = database.execute(step.query)
            table, rows = (
                table_of(*(column[0] for column in cursor.description)),
                [list(map(str, row)) for row in cursor],
            )
        for row in rows:
            table.add_row(*row)
        self._out.print(f"\n{step.query}", table, sep="\n")
        if rows != [list(map(str, row)) for row in step.rows]:
            raise CommandFailed(
                f"The demo failed: the rows should be {step.rows}. The server's log is {self._stage.log}"
            )

    def _label(self, conversation: Conversation) -> str:
        return f"{conversation.name} ({self._stage.platforms[conversation]})"

    def _draw(self, where: Conversation, shown: Shown, remark: str = "", files: list[str] | None = None) -> None:
        self._out.print(
            card_panel(
                self._label(where) + remark,
                title=shown.title,
                fields=shown.fields,
                notes=[shown.body, *shown.notes],
                files=files or [],
                buttons=shown.buttons,
                colour="magenta" if self._stage.platforms[where] == "Slack" else "green",
            )
        )
