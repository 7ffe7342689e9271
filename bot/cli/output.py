"""Printing: JSON for programs, and cards and errors for people."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

# Rich is imported where it draws, so that JSON and plain lines do not wait for it.
if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.panel import Panel
    from rich.table import Table

CARD_WIDTH = 76


class CommandFailed(Exception):
    """Ends a command with exit code 1. The text names the cause and the fix."""


class WrongUsage(CommandFailed):
    """Ends a command with exit code 2."""


def console() -> Console:
    from rich.console import Console

    # Without markup, so that people's words stay text.
    return Console(markup=False, highlight=False, emoji=False)


def safe(words: str) -> str:
    """Without the control characters that would steer a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", words)


def print_json(value: Any, *, one_line: bool = False) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=None if one_line else 2), flush=True)


def print_error(words: object) -> None:
    print(safe(str(words)), file=sys.stderr)


def local_time(time: datetime | str) -> str:
    return f"{datetime.fromisoformat(str(time)).astimezone():%Y-%m-%d %H:%M:%S}"


def local_minute(time: datetime | str) -> str:
    return local_time(time).rpartition(":")[0]


def table_of(*headings: str) -> Table:
    from rich.table import Table

    table = Table(box=None, header_style="bold", pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table


def card_panel(
    heading: str,
    *,
    title: str = "",
    body: str = "",
    fields: Sequence[tuple[str, str]] = (),
    notes: Sequence[str] = (),
    files: Sequence[str] = (),
    buttons: Sequence[str] = (),
    colour: str = "blue",
) -> Panel:
    from rich.console import Group
    from rich.panel import Panel
    from rich.table import Table
    from rich.text import Text

    grid = Table.grid(padding=(0, 2))
    for label, value in fields:
        grid.add_row(Text(safe(label), "dim"), Text(safe(value)))
    keys = [Text(f"[ {safe(label)} ]", "bold" if index else f"bold {colour}") for index, label in enumerate(buttons)]
    parts: list[RenderableType | None] = [
        Text(safe(title), "bold"),
        Text(safe(body)),
        grid if fields else None,
        *(Text(safe(note)) for note in notes),
        *(Text(f"(file) {safe(name)}", "italic") for name in files),
        Text("  ").join(keys),
    ]
    return Panel(
        Group(*filter(None, parts)),
        title=Text(safe(heading)),
        title_align="left",
        border_style=colour,
        width=CARD_WIDTH,
    )


def write_files(files: dict[str, bytes], out: Path) -> list[str]:
    try:
        for name, content in files.items():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (out / name).write_bytes(content)
        return [str(out / name) for name in files]
    except OSError as error:
        raise CommandFailed(f"Cannot write to {out}: {error.strerror}. Name another folder with --out.") from error
