"""The commands of whoever runs the server: their options."""

import asyncio
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import HERE, AsJson, Workspace, parse_moment

audit_app = typer.Typer(invoke_without_command=True)
keys_app = typer.Typer(help="The keys that the state is encrypted under.", no_args_is_help=True)

Workflow = Annotated[str | None, typer.Argument(help="Only this workflow's. Default: all writes.")]


@audit_app.callback()
def audit(
    context: typer.Context,
    person: Annotated[str | None, typer.Option(metavar="ID", help="Their requests, and what they did.")] = None,
    since: Annotated[
        datetime | None, typer.Option(parser=parse_moment, metavar="TIME", help="A day, or a time.")
    ] = None,
    until: Annotated[datetime | None, typer.Option(parser=parse_moment, metavar="TIME", help="Not included.")] = None,
    run: Annotated[str | None, typer.Option(metavar="ID", help="Only this run's.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Export to a .jsonl or .xlsx file.")] = None,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Search and export the audit log."""
    context.obj = workspace
    if context.invoked_subcommand is None:
        from bot.cli.commands.audit import search_audit

        asyncio.run(search_audit(workspace, person, since, until, run, out, as_json=as_json))


@audit_app.command()
def verify(context: typer.Context, workspace: Workspace = HERE, as_json: AsJson = False) -> None:
    """Check that no record has been edited, removed or reordered."""
    from bot.cli.commands.audit import verify_audit

    is_valid = asyncio.run(verify_audit(context.obj if workspace == HERE else workspace, as_json=as_json))
    raise typer.Exit(0 if is_valid else 1)


@keys_app.command()
def rotate(workspace: Workspace = HERE) -> None:
    """Give everyone a new key, and wrap all keys under the newest master key. The server can keep running."""
    from bot.cli.commands.operations import rotate_keys

    asyncio.run(rotate_keys(workspace))


def backup(
    file: Annotated[Path, typer.Argument(help="A new ZIP file.")], workspace: Workspace = HERE, as_json: AsJson = False
) -> None:
    """Copy the state and its files. The server can keep running."""
    from bot.cli.commands.backups import back_up

    asyncio.run(back_up(workspace, file, as_json=as_json))


def restore(
    file: Annotated[Path, typer.Argument(help="What `errand backup` wrote.")],
    replace: Annotated[bool, typer.Option("--replace", help="Go on although the database holds runs.")] = False,
    moving: Annotated[
        bool, typer.Option("--moving", help="No server has run since the backup, so nobody need confirm again.")
    ] = False,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Put a backup into the database that the settings name. Writes are paused afterwards."""
    from bot.cli.commands.backups import restore_from

    asyncio.run(restore_from(workspace, file, replace=replace, as_json=as_json, is_a_move=moving))


def verify_state(workspace: Workspace = HERE, as_json: AsJson = False) -> None:
    """Check that everything stored can be read by this version."""
    from bot.cli.commands import backups

    raise typer.Exit(0 if asyncio.run(backups.verify_state(workspace, as_json=as_json)) else 1)


def pause(workflow: Workflow = None, workspace: Workspace = HERE) -> None:
    """Hold writes back. Requests are still taken and approved."""
    from bot.cli.commands.operations import set_pause

    asyncio.run(set_pause(workspace, workflow, is_paused=True))


def resume(workflow: Workflow = None, workspace: Workspace = HERE) -> None:
    """Let writes that were held back go on."""
    from bot.cli.commands.operations import set_pause

    asyncio.run(set_pause(workspace, workflow, is_paused=False))
