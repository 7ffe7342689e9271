"""`errand tools import`."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from bot.cli.openapi.choosing import Choice
from bot.cli.openapi.document import read_document
from bot.cli.openapi.importing import Imported, import_document, origins_of
from bot.cli.output import CommandFailed, WrongUsage, print_error, print_json, safe
from config.secrets import is_set
from config.tools.addresses import ORIGIN, PLACEHOLDER
from config.workspace import read_settings


def import_tools(
    root: Path,
    file: Path,
    *,
    url: str | None,
    force: bool,
    as_json: bool,
    tags: Sequence[str] = (),
    names: Sequence[str] = (),
    scopes: Sequence[str] = (),
) -> None:
    if url is not None and (not ORIGIN.match(url) or PLACEHOLDER.search(url) or re.search(r"[?#\s]|//[^/]*@", url)):
        raise WrongUsage(
            "--url takes an address such as https://erp.example.com/v1 or '${ERP_URL}', with no query or user."
        )
    read_settings(root)
    print_error(f"Reading {file.name}")
    document, choice = read_document(file), Choice(tags, names)
    imported = import_document(
        root, document, choice, _show_progress, url=url and url.rstrip("/"), scopes=scopes, force=force
    )
    tools = [*imported.written, *imported.unchanged]
    variables = sorted({name for tool in tools for name in tool.spec.variables})
    hosts = sorted({origin for tool in tools for origin in origins_of(tool.spec)})
    demanded = sorted({scope for tool in tools for scope in tool.spec.scopes})
    if as_json:
        print_json(
            {
                "written": [tool.file for tool in imported.written],
                "unchanged": [tool.file for tool in imported.unchanged],
                "skipped": [asdict(skipped) for skipped in imported.skipped],
                "notes": {tool.file: tool.notes for tool in tools if tool.notes},
                "hosts": hosts,
                "variables": variables,
                "scopes": demanded,
            }
        )
    else:
        print(safe("\n".join(_report(imported, hosts, variables, demanded))))
    if not tools:
        raise CommandFailed("No tool was imported." if imported.skipped else "The document has no operations.")


def _show_progress(done: int, total: int) -> None:
    """A line for each tenth, on standard error, which keeps `--json` clean."""
    if done and (done == total or done % max(total // 10, 10) == 0):
        print_error(f"Converted {done} of {total} operations")


def _report(imported: Imported, hosts: list[str], variables: list[str], scopes: list[str]) -> list[str]:
    lines = []
    for tool in imported.written:
        lines += [
            f"Wrote {tool.file} ({tool.spec.effect}): {tool.operation}",
            *(f"  note: {note}" for note in tool.notes),
        ]
    lines += [f"Skipped {skipped.operation}: {skipped.reason}." for skipped in imported.skipped]
    lines.append(
        f"{len(imported.written)} written, {len(imported.unchanged)} unchanged, {len(imported.skipped)} skipped."
    )
    if hosts:
        lines.append(f"They call {', '.join(hosts)}.")
    if variables:
        lines.append("Set these where Errand runs:")
        lines += [f"  {name}{' (is set here)' if is_set(name) else ''}" for name in variables]
    if imported.written:
        lines.append(f"A caller needs {' or '.join(scopes)}: list it in a workflow's `scopes`, or in `grants`.")
        lines.append("Next: check each `effect`, and run `errand check`.")
    return lines
