"""Options that many commands share."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer

Workspace = Annotated[Path, typer.Option("--workspace", "-w", metavar="DIR", help="The workspace's folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON only.")]
Limit = Annotated[int, typer.Option(min=1, max=100_000, help="How many, newest first.")]
HERE = Path()


def parse_instant(written: str) -> datetime:
    try:
        time = datetime.fromisoformat(written)
        if time.tzinfo and 1970 < time.year < 2200:
            return time
    except ValueError:
        pass
    raise typer.BadParameter("write an ISO time with an offset, such as 2027-01-04T09:00+08:00")


def parse_day(written: str) -> date:
    try:
        if 1970 < (day := date.fromisoformat(written)).year < 2200:
            return day
    except ValueError:
        pass
    raise typer.BadParameter("write a day as 2027-01-04")


def parse_moment(written: str) -> datetime:
    return parse_instant(written) if "T" in written else datetime.fromisoformat(str(parse_day(written))).astimezone()


Now = Annotated[
    datetime | None, typer.Option(parser=parse_instant, metavar="TIME", help="Pretend that it is this time.")
]
