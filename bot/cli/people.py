"""The commands that settle a change to the people file: their options."""

import asyncio
from typing import Annotated

import typer

from bot.cli.options import HERE, AsJson, Workspace


def status(workspace: Workspace = HERE, as_json: AsJson = False) -> None:
    """Show who is missing from the people file, what waits for them, and what is held back."""
    from bot.cli.commands.people_changes import show_status

    raise typer.Exit(0 if asyncio.run(show_status(workspace, as_json=as_json)) else 1)


def accept(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Refused ids that are still the same person's.")
    ] = None,
    workspace: Workspace = HERE,
) -> None:
    """Let the server follow a change to the people file that it has held back."""
    from bot.cli.commands.people_changes import accept_changes

    asyncio.run(accept_changes(workspace, [name.lower() for name in ids or []]))


def left(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="People whose rows are gone.")],
    workspace: Workspace = HERE,
) -> None:
    """Say that missing people have left. Their requests are withdrawn."""
    from bot.cli.commands.people_changes import mark_missing_as_left

    asyncio.run(mark_missing_as_left(workspace, [name.lower() for name in ids]))
