"""`errand slack`."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from adapters.slack.manifest import MAX_NAME_CHARACTERS, manifest_of

_HTTPS = re.compile(r"https://[^\s/?#@]+(/[^\s?#]*)?")
commands = typer.Typer(help="Setting Slack up.", no_args_is_help=True)


@commands.command()
def manifest(
    url: Annotated[str | None, typer.Option(help="Errand's public address. Without it, Socket Mode is used.")] = None,
    name: Annotated[str, typer.Option(help="What the app is called.")] = "Errand",
    console_url: Annotated[
        str | None, typer.Option(help="The console's address, for signing in. By default `console.url`, or --url.")
    ] = None,
    workspace: Annotated[Path, typer.Option("--workspace", "-w", help="The workspace's folder.")] = Path(),
    # Every command takes this, though this one prints nothing else.
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Print the manifest from which Slack creates the app."""
    if not 0 < len(name.strip()) <= MAX_NAME_CHARACTERS:
        _refuse(f"Slack takes a --name of 1 to {MAX_NAME_CHARACTERS} characters.")
    for option, given in (("--url", url), ("--console-url", console_url)):
        if given is not None and not _HTTPS.fullmatch(given):
            _refuse(f"Give {option} the public HTTPS address that leads to Errand, such as https://errand.example.com")
    back_to = _redirect_uri(console_url, workspace, url)
    print(json.dumps(manifest_of(name.strip(), url, back_to), ensure_ascii=False, indent=2))


def _redirect_uri(console_url: str | None, root: Path, url: str | None) -> str | None:
    from yarl import URL

    from adapters.sign_in import redirect_uri
    from config.problems import WorkspaceError
    from config.workspace import read_settings

    # The app may be made before there is a workspace, or while its credentials are half set.
    with suppress(WorkspaceError):
        console_url = console_url or read_settings(root)[0].console_url
    address = next((each for each in (console_url, url) if each and _HTTPS.fullmatch(each)), None)
    return redirect_uri(str(URL(address).origin()), "slack") if address else None


def _refuse(message: str) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(2)
