"""`errand people`: its subcommands and their options."""

import asyncio
from typing import Annotated

import typer

from bot.cli.options import HERE, AsJson, Workspace

app = typer.Typer(help="The directory.", no_args_is_help=True)


@app.command()
def status(workspace: Workspace = HERE, as_json: AsJson = False) -> None:
    """Show who is missing from the people file, what waits for them, and what is held back."""
    from bot.cli.commands.people_changes import show_status

    raise typer.Exit(0 if asyncio.run(show_status(workspace, as_json=as_json)) else 1)


@app.command()
def departments(workspace: Workspace = HERE, as_json: AsJson = False) -> None:
    """Show the tree of departments, with their heads."""
    from bot.cli.commands.departments import show_departments

    show_departments(workspace, as_json=as_json)


@app.command()
def accept(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Refused ids that are still the same person's.")
    ] = None,
    workspace: Workspace = HERE,
) -> None:
    """Let the server follow a change to the people file that it has held back."""
    from bot.cli.commands.people_changes import accept_changes

    asyncio.run(accept_changes(workspace, [name.lower() for name in ids or []]))


@app.command()
def left(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="People whose rows are gone.")],
    workspace: Workspace = HERE,
) -> None:
    """Say that missing people have left. Their requests are withdrawn."""
    from bot.cli.commands.people_changes import mark_missing_as_left

    asyncio.run(mark_missing_as_left(workspace, [name.lower() for name in ids]))


@app.command()
def erase(
    person: Annotated[str, typer.Argument(metavar="ID", help="Someone who has left.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do it without asking.")] = False,
    workspace: Workspace = HERE,
) -> None:
    """Destroy a person's key, and so all that they wrote. It cannot be undone."""
    from bot.cli.commands.operations import erase_person

    asyncio.run(erase_person(workspace, person.lower(), is_confirmed=yes))


@app.command()
def sync(
    apply: Annotated[bool, typer.Option("--apply", help="Write the changes to the people file.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Go on however many people would be marked left.")] = False,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Preview who has joined and left, according to the messengers."""
    from bot.cli.commands.people import run_sync

    raise typer.Exit(0 if asyncio.run(run_sync(workspace, apply=apply, force=force, as_json=as_json)) else 1)
