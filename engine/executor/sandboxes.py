"""Which `sandbox` tools a dry run may really write with: only those whose address is plainly the workspace's own.

Anyone can act as anyone in a dry run, and it leaves no audit record. The flag is in the tool's file, so it does not
vouch for an address that is set somewhere else.
"""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from pydantic import SecretStr

from config.databases import sqlite_file
from config.definitions import Definitions
from config.lookalikes import read_definition
from config.secrets import VARIABLE
from config.settings import SETTINGS_FILE, variable_for
from config.tools.base import ToolSpec
from config.tools.http import HttpToolSpec
from config.tools.mail import MailToolSpec
from config.tools.mcp import McpToolSpec
from config.tools.python import PythonToolSpec
from config.tools.sql import SqlToolSpec
from config.workspace import Workspace
from config.yaml_files import parse_yaml

_READS_THE_ENVIRONMENT = re.compile(
    r"\b(?:environb?|getenvb?|expandvars|dotenv|pydantic_settings|config\.secrets|config\.settings)\b"
    r"|\bfrom config import\b"
)


class Sandboxes:
    def __init__(self, workspace: Workspace) -> None:
        self._root, self._databases = workspace.root.resolve(), workspace.settings.databases
        self._as_written = {name: address.get_secret_value() for name, address in self._databases.items()}
        if any(variable.upper().startswith(variable_for("databases")) for variable in os.environ):
            settings, _ = parse_yaml(SETTINGS_FILE, read_definition(workspace.root, SETTINGS_FILE))
            self._as_written = settings.get("databases") or {}

    def objection(self, spec: ToolSpec, definitions: Definitions) -> str | None:
        """Why a dry run simulates this tool's write in spite of `sandbox: true`."""
        if isinstance(spec, SqlToolSpec):
            return self._to_database(spec.database)
        if isinstance(spec, PythonToolSpec):
            return _to_code(spec.file, definitions.python_sources)
        variables = VARIABLE.findall(" ".join(_address_parts(spec)))
        return f"its address depends on {', '.join(sorted(set(variables)))}" if variables else None

    def _to_database(self, name: str) -> str | None:
        if name not in self._databases:
            return None
        written = str(self._as_written.get(name))
        file = self._file_of(self._databases[name])
        is_as_written = written == self._databases[name].get_secret_value()
        is_same_file = written.startswith("sqlite") and file == self._file_of(SecretStr(written))
        if not (is_as_written or is_same_file):
            return f"{variable_for('databases', name)} has changed the address of its database"
        if file is None or not file.is_relative_to(self._root):
            return f"the database `{name}` is not a SQLite file inside the workspace"
        return None

    def _file_of(self, address: SecretStr) -> Path | None:
        file = sqlite_file(address, self._root)
        return file.resolve() if file else None


def _address_parts(spec: ToolSpec) -> Iterator[str]:
    match spec:
        case HttpToolSpec():
            yield spec.url
            yield from (value for name, value in spec.headers.items() if name.lower() == "host")
        case MailToolSpec():
            yield from (spec.host, str(spec.port))
        case McpToolSpec():
            # Any variable that a program is given may tell it where to write.
            yield from (spec.url or "", *spec.command, *spec.env.values())


def _to_code(file: str, sources: Mapping[str, str]) -> str | None:
    """A function's address cannot be seen, so it is enough that its file, or one that it names, could look one up."""
    reached = [file] if file in sources else []
    for current in reached:
        if _READS_THE_ENVIRONMENT.search(sources[current]):
            return f"{current} reads the environment"
        words = set(re.findall(r"\w+", sources[current]))
        for other in sources:
            path = PurePosixPath(other)
            module = path.parent.name if path.stem == "__init__" else path.stem
            is_own_package = path.stem == "__init__" and PurePosixPath(current).is_relative_to(path.parent)
            if other not in reached and (module in words or is_own_package):
                reached.append(other)
    return None
