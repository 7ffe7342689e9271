"""`errand slack`."""

import json
import re
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from adapters.slack.manifest import MAX_NAME_CHARACTERS, manifest_of

commands = typer.Typer(help="Setting Slack up.", no_args_is_help=True)


@commands.command()
def manifest(
    url: Annotated[str | None, typer.Option(help="Errand's public address. Without it, Socket Mode is used.")] = None,
    name: Annotated[str, typer.Option(help="What the app is called.")] = "Errand",
    # Every command takes these two, though this one needs neither.
    workspace: Annotated[Path, typer.Option("--workspace", "-w", hidden=True)] = Path(),
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Print the manifest from which Slack creates the app."""
    if not 0 < len(name.strip()) <= MAX_NAME_CHARACTERS:
        _refuse(f"Slack takes a --name of 1 to {MAX_NAME_CHARACTERS} characters.")
    if url is not None and not re.fullmatch(r"https://[^\s/?#@]+(/[^\s?#]*)?", url):
        _refuse("Give --url the public HTTPS address that leads to Errand, such as https://errand.example.com")
    print(json.dumps(manifest_of(name.strip(), url), ensure_ascii=False, indent=2))


def _refuse(message: str) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(2)
