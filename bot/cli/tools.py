"""`errand tools`: its subcommands and their options."""

import asyncio
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import HERE, AsJson, Limit, Workspace

app = typer.Typer(help="The company's systems.", no_args_is_help=True)


@app.command("list")
def list_(
    person: Annotated[str | None, typer.Option("--as", metavar="ID", help="Only what this person may call.")] = None,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """List the tools, those of agents too, with their health."""
    from bot.cli.commands.tools import list_tools

    asyncio.run(list_tools(workspace, person, as_json=as_json))


@app.command()
def call(
    name: Annotated[str, typer.Argument(help="A read tool.")],
    person: Annotated[str, typer.Option("--as", metavar="ID", help="Whose scopes and identity to use.")],
    args: Annotated[str, typer.Option(metavar="JSON", help="Its arguments.")] = "{}",
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Call a read tool through the bus."""
    from bot.cli.commands.tools import call_tool

    raise typer.Exit(0 if asyncio.run(call_tool(workspace, name, args, person, as_json=as_json)) else 1)


@app.command()
def log(limit: Limit = 50, workspace: Workspace = HERE, as_json: AsJson = False) -> None:
    """List the latest calls: who made each, and how it went."""
    from bot.cli.commands.tools import show_log

    asyncio.run(show_log(workspace, limit, as_json=as_json))


@app.command("import")
def import_(
    file: Annotated[Path | None, typer.Argument(help="An OpenAPI 3.0 or 3.1 document, as JSON or YAML.")] = None,
    url: Annotated[str | None, typer.Option(help="The system's address, instead of the document's.")] = None,
    mcp: Annotated[str | None, typer.Option(metavar="SERVER", help="Instead: an MCP server's URL or command.")] = None,
    env: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="For an MCP command.")] = None,
    header: Annotated[list[str] | None, typer.Option(metavar="NAME:VALUE", help="For an MCP URL.")] = None,
    tag: Annotated[list[str] | None, typer.Option(metavar="TAG", help="Only operations with this tag.")] = None,
    name: Annotated[
        list[str] | None,
        typer.Option("--name", "--operation", metavar="NAME", help="Only this one. * stands for any text."),
    ] = None,
    scope: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Instead of one named for the system.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files, but keep keys that you added.")] = False,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Write tools/*.yaml from an OpenAPI document or an MCP server."""
    from bot.cli.commands.tools_import import import_tools
    from bot.cli.commands.tools_import_mcp import import_mcp

    if file and not mcp:
        import_tools(
            workspace, file, url=url, tags=tag or (), names=name or (), scopes=scope or (), force=force, as_json=as_json
        )
    elif mcp and tag:
        raise typer.BadParameter("an MCP server's tools have no tags, so choose them with --name")
    elif mcp and not file:
        is_web = mcp.startswith(("http://", "https://"))
        server = {"env": _pairs(env, "="), "headers": _pairs(header, ":")}
        import_mcp(
            workspace,
            command=None if is_web else mcp,
            url=mcp if is_web else None,
            names=name or (),
            scopes=scope or (),
            force=force,
            as_json=as_json,
            **server,
        )
    else:
        raise typer.BadParameter("give a FILE or --mcp SERVER")


def _pairs(written: list[str] | None, between: str) -> dict[str, str] | None:
    if not all(between in pair for pair in written or []):
        raise typer.BadParameter(f"write each as NAME{between}VALUE")
    return {name.strip(): value.strip() for name, value in (pair.split(between, 1) for pair in written or [])} or None


def _duration(written: str) -> timedelta:
    from config.fields import parse_duration

    try:
        return parse_duration(written)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


@app.command()
def test(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Default: every tool.")] = None,
    person: Annotated[str | None, typer.Option("--as", metavar="ID", help="The caller. Default: an operator.")] = None,
    p99: Annotated[str, typer.Option(metavar="DURATION", help="Fail a tool that is slower than this.")] = "500ms",
    times: Annotated[int, typer.Option(min=1, max=1000, help="How many calls are timed.")] = 20,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Try each tool's examples, bad inputs, timeouts, empty replies and errors. No write is ever sent."""
    from bot.testing.tool_tests.command import test_tools

    passed = asyncio.run(test_tools(workspace, names or [], person, _duration(p99), times, as_json=as_json))
    raise typer.Exit(0 if passed else 1)
