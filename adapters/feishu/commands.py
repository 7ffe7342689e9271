"""`errand feishu ...`"""

import json
from pathlib import Path
from typing import Annotated

import typer

SCOPES = (
    "im:message.p2p_msg:readonly",
    "im:message.group_at_msg:readonly",
    "im:message:send_as_bot",
    "im:message:readonly",
    "im:resource",
    "im:chat:readonly",
    "contact:contact.base:readonly",
    "contact:department.base:readonly",
    "contact:department.organize:readonly",
    "contact:user.base:readonly",
    "contact:user.department:readonly",
    "contact:user.employee:readonly",
    "contact:user.email:readonly",
)

commands = typer.Typer(help="Setting Feishu or Lark up.", no_args_is_help=True)


@commands.command()
def scopes(
    # Every command takes these, though this one needs neither.
    workspace: Annotated[Path, typer.Option("--workspace", "-w", hidden=True)] = Path(),
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Print the app's scopes, to paste under Permissions & Scopes, Batch import (权限管理, 批量导入)."""
    typer.echo(json.dumps({"scopes": {"tenant": SCOPES, "user": []}}, indent=2))
