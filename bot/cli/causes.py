"""`errand causes` and `errand incidents`: their options."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import HERE, AsJson, Limit, Workspace

app = typer.Typer(help="What Errand knows of why tools fail.", no_args_is_help=True)


@app.command()
def show(
    name: Annotated[str | None, typer.Argument(help="Only the paths through this cause or symptom.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw it into a .png or .svg file.")] = None,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Draw the causal graph."""
    from bot.cli.commands.causes import show_graph

    show_graph(workspace, name, out, as_json=as_json)


@app.command()
def add(
    sentence: Annotated[str, typer.Argument(help='Such as "when the VPN drops, erp times out".')],
    yes: Annotated[bool, typer.Option("--yes", help="Add it without asking.")] = False,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Propose a new cause from a sentence, and add it on confirmation."""
    from bot.cli.commands.causes import add_cause

    add_cause(workspace, sentence, is_confirmed=yes, as_json=as_json)


@app.command()
def codes(workspace: Workspace = HERE, as_json: AsJson = False) -> None:
    """List the error codes of the last two weeks: what each is read as, and which are new or have drifted."""
    from bot.cli.commands.causes import list_codes

    asyncio.run(list_codes(workspace, as_json=as_json))


def incidents(limit: Limit = 20, workspace: Workspace = HERE, as_json: AsJson = False) -> None:
    """List the faults that hold requests up now, and the latest advice on paths."""
    from bot.cli.commands.incidents import list_incidents

    asyncio.run(list_incidents(workspace, limit, as_json=as_json))
