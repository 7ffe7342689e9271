"""The few edits that make a template and another company's workspace fit each other."""

import re

from config.databases import sqlite_file
from config.problems import WorkspaceError
from config.settings import SETTINGS_FILE
from config.starter.sandbox_tables import DATABASE, DATABASE_FILE
from config.workspace import Workspace
from config.yaml_files import parse_yaml

DATABASE_ADDRESS = f"sqlite:///{DATABASE_FILE}"


def fitted(file: str, text: str, workspace: Workspace) -> str:
    if file.startswith("reports/"):
        return _fitted_report(file, text, workspace)
    others = [address for name, address in workspace.settings.databases.items() if name != DATABASE]
    if file.startswith("scenarios/") and any(sqlite_file(address, workspace.root) for address in others):
        text = text.replace("- {sql:", f"- {{database: {DATABASE}, sql:")
        return re.sub(r"(?m)^( *)- sql:", rf"\1- database: {DATABASE}\n\1  sql:", text)
    return text


def _fitted_report(file: str, text: str, workspace: Workspace) -> str:
    """A report names an office, an owner and groups, which the other company may not have."""
    report, settings, directory = parse_yaml(file, text)[0], workspace.settings, workspace.directory
    if report["office"] not in settings.offices:
        text = re.sub(r"(?m)^office: .*", f"office: {next(iter(settings.offices))}", text)
    if not directory.get(report["owner"]) and (operators := directory.holders(settings.operators)):
        text = re.sub(r"(?m)^owner: .*", lambda _: f'owner: "{operators[0].id}"', text)
    if not set(report["to"]) <= settings.groups.keys():
        text = re.sub(r"(?m)^(?=schedule: |to: )", "# ", text)
    return text


def with_database(settings_text: str) -> str | None:
    """errand.yaml with one more line, which names the sandbox database. None if its layout leaves that in doubt."""
    newline = "\r\n" if "\r\n" in settings_text else "\n"
    entry = f"{DATABASE}: {DATABASE_ADDRESS}"
    attempts = [
        re.sub(r"(?m)^databases:( *\{ *\})?", f"databases: {{{entry}}}", settings_text),
        re.sub(r"(?m)^databases: *\{", f"databases: {{{entry}, ", settings_text),
        re.sub(r"(?m)^(databases:.*\n(?:\s*#.*\n)*)( +)", rf"\1\2{entry}{newline}\2", settings_text),
        f"{settings_text}{newline}databases: {{{entry}}}{newline}",
    ]
    before = parse_yaml(SETTINGS_FILE, settings_text)[0]
    wanted = before | {"databases": before.get("databases", {}) | {DATABASE: DATABASE_ADDRESS}}
    return next((attempt for attempt in attempts if _reads_as(attempt, wanted)), None)


def _reads_as(text: str, wanted: object) -> bool:
    try:
        return parse_yaml(SETTINGS_FILE, text)[0] == wanted
    except WorkspaceError:
        return False
