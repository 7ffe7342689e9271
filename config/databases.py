"""Database addresses as people write them, turned into what the drivers need."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import unquote

from pydantic import SecretStr

from config.lazy import sa
from config.postgres import with_files_found

MYSQL_SCHEMES = ("mysql", "mariadb")


def sqlite_file(written: SecretStr, root: Path) -> Path | None:
    """None for the address of a server."""
    scheme, _, rest = written.get_secret_value().partition(":///")
    return root / unquote(rest.partition("?")[0]) if scheme.startswith("sqlite") else None


def async_url(written: SecretStr, root: Path) -> sa.URL:
    """With an asyncio driver. A file that it names is relative to the workspace."""
    url = sa.make_url(written.get_secret_value())
    if file := sqlite_file(written, root):
        return url.set(drivername="sqlite+aiosqlite", database=str(file))
    if url.drivername.startswith(MYSQL_SCHEMES):
        files = {name: str(root / str(file)) for name, file in url.query.items()}
        return url.set(drivername="mysql+aiomysql", query=files)
    return with_files_found(url.set(drivername="postgresql+asyncpg"), root)


def is_sqlite(url: sa.URL) -> bool:
    return url.get_backend_name() == "sqlite"


def is_postgres(url: sa.URL) -> bool:
    return url.get_backend_name() == "postgresql"
