"""The commands for seeing and changing it safely: their options."""

import asyncio
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import HERE, AsJson, Limit, Workspace, parse_moment

console_app = typer.Typer(help="The web console.", no_args_is_help=True)
rollout_app = typer.Typer(help="Giving a workflow's new version to some people first.", no_args_is_help=True)
Workflow = Annotated[str, typer.Argument(help="The workflow's name.")]


@console_app.command()
def login(
    person: Annotated[str | None, typer.Option("--as", metavar="ID", help="Default: the first operator.")] = None,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Print a link that signs in once."""
    from bot.cli.commands.login import print_link

    asyncio.run(print_link(workspace, person, as_json=as_json))


def replay(
    against: Annotated[Path, typer.Option(metavar="DIR", help="Another version of the workspace.")],
    workflow: Annotated[str | None, typer.Option(help="Only this workflow's requests.")] = None,
    since: Annotated[
        datetime | None, typer.Option(parser=parse_moment, metavar="TIME", help="A day, or a time.")
    ] = None,
    limit: Limit = 1000,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Show what would differ for recorded requests. No tool is called."""
    from bot.testing.replay.command import run_replay

    asyncio.run(run_replay(workspace, against, workflow, since, limit, as_json=as_json))


@rollout_app.command()
def start(
    workflow: Workflow,
    folder: Annotated[Path, typer.Option("--from", metavar="DIR", help="A copy of the workspace, with the change.")],
    percent: Annotated[int, typer.Option(min=1, max=100, help="The share of people to begin with.")] = 1,
    office: Annotated[str | None, typer.Option(help="Only this office's people.")] = None,
    runs: Annotated[int, typer.Option(min=1, max=10_000, help="How many runs each step needs.")] = 20,
    workspace: Workspace = HERE,
) -> None:
    """Begin. It steps up, or rolls back, by itself."""
    from bot.cli.commands.rollout import start_rollout

    asyncio.run(start_rollout(workspace, workflow, folder, percent, office, runs))


@rollout_app.command()
def status(workspace: Workspace = HERE, as_json: AsJson = False) -> None:
    """Show how far each has come, and what holds it back."""
    from bot.cli.commands.rollout import show_rollouts

    asyncio.run(show_rollouts(workspace, as_json=as_json))


@rollout_app.command()
def back(workflow: Workflow, workspace: Workspace = HERE) -> None:
    """Give everyone the workspace's own version again."""
    from bot.cli.commands.rollout import stop_rollout

    asyncio.run(stop_rollout(workspace, workflow))
