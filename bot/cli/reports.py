"""`errand report`: its subcommands and their options."""

import asyncio
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import HERE, AsJson, Limit, Now, Workspace, parse_day

app = typer.Typer(help="Reports.", no_args_is_help=True)

IssueId = Annotated[str, typer.Argument(metavar="ID", help="As `errand report issues` lists it.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Write its files here.")]


@app.command()
def run(
    name: Annotated[str, typer.Argument(help="The report's name.")],
    out: Out = None,
    day: Annotated[
        date | None,
        typer.Option(
            "--date",
            parser=parse_day,
            metavar="DAY",
            help="The day it covers. Default: yesterday, or what its schedule covers.",
        ),
    ] = None,
    last: Annotated[
        date | None, typer.Option("--to", parser=parse_day, metavar="DAY", help="The last day, if it covers several.")
    ] = None,
    send: Annotated[bool, typer.Option("--send", help="Post it to its groups.")] = False,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="Of the files. Default: its owner's.")] = None,
    workspace: Workspace = HERE,
    now: Now = None,
    as_json: AsJson = False,
) -> None:
    """Build a report now."""
    from bot.cli.commands.report import run_report

    if not (out or send):
        raise typer.BadParameter("give --out DIR, --send, or both")
    if last and not (day and 0 <= (last - day).days < 1100):
        raise typer.BadParameter("--to needs a --date that is not after it, and at most three years before it")
    asyncio.run(run_report(workspace, name, day, last, now, out, language, send=send, as_json=as_json))


@app.command("list")
def list_(workspace: Workspace = HERE, now: Now = None, as_json: AsJson = False) -> None:
    """List the reports and schedules: their next times, and how each destination's last post went."""
    from bot.cli.commands.report_history import list_reports

    asyncio.run(list_reports(workspace, now or datetime.now(UTC), as_json=as_json))


@app.command()
def alerts(workspace: Workspace = HERE, now: Now = None, as_json: AsJson = False) -> None:
    """Show where each alert and each of its groups stood at the server's last check."""
    from bot.cli.commands.report_alerts import list_alerts

    asyncio.run(list_alerts(workspace, now or datetime.now(UTC), as_json=as_json))


@app.command()
def issues(
    name: Annotated[str | None, typer.Argument(help="Only this report's.")] = None,
    limit: Limit = 30,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """List the issues that are kept."""
    from bot.cli.commands.report_history import list_issues

    asyncio.run(list_issues(workspace, name, limit, as_json=as_json))


@app.command()
def show(issue: IssueId, out: Out = None, workspace: Workspace = HERE, as_json: AsJson = False) -> None:
    """Show an issue's queries and parameters. With --out, write its rows and files too."""
    from bot.cli.commands.report_history import show_issue

    asyncio.run(show_issue(workspace, issue, out, as_json=as_json))


@app.command()
def reissue(
    issue: IssueId,
    reason: Annotated[str, typer.Option(help="What was wrong. Its readers see this.")] = "",
    workspace: Workspace = HERE,
    now: Now = None,
    as_json: AsJson = False,
) -> None:
    """Query an issue's days again, and post the result to its groups as a correction."""
    from bot.cli.commands.report import reissue_report

    asyncio.run(reissue_report(workspace, issue, reason, now, as_json=as_json))
