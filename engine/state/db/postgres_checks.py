"""Whether the way to a PostgreSQL server suits Errand's state, and why a connection to one failed."""

import asyncio
import ssl
import stat
from contextlib import AsyncExitStack
from pathlib import Path

import asyncpg
import sqlalchemy as sa

from config.postgres import asyncpg_arguments, missing_files

_SECOND_CONNECTION_SECONDS = 10
_POOLED = (
    "The state database is behind a pooler in transaction mode, such as PgBouncer. Errand needs its own sessions.",
    "Point ERRAND_DATABASE_URL at PostgreSQL itself, or at a pool with `pool_mode = session`.",
)


async def unsuitability(url: sa.URL) -> tuple[str, str] | None:
    """What is wrong and its fix. Raises the driver's errors."""
    if await _shares_sessions(url):
        return _POOLED
    # The work queue connects through libpq, which has this rule.
    if (key := url.query.get("sslkey")) and _is_open_to_others(Path(str(key))):
        return "The state database's `sslkey` can be read by other users.", f"Run `chmod 600 {key}`."
    return None


def cause_of(error: BaseException, url: sa.URL) -> str | None:
    """In words that hold no secret, for the failures that the address's options or a pooler explain."""
    if missing := next(missing_files(url), None):
        return f"`{missing}` names {url.query[missing]}, which is not a file"
    while wrapped := getattr(error, "orig", None) or (_is_a_wrapper(error) and error.__cause__):
        error = wrapped
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate fails `sslmode` and `sslrootcert`: {error.verify_message}".rstrip(".")
    if isinstance(error, ssl.SSLError):
        return f"TLS failed with {error.reason or 'a file that cannot be used'}: see `sslrootcert`, `sslcert`, `sslkey`"
    if isinstance(error, ConnectionError) and "rejected SSL upgrade" in str(error):
        return "the server offers no TLS, which `sslmode` demands"
    if isinstance(error, asyncpg.ClientConfigurationError) and "root certificate" in str(error):
        return "`sslmode` needs an authority to trust: add sslrootcert=FILE, or sslrootcert=system"
    if isinstance(error, TimeoutError):
        return "it did not answer in time"
    # A pooler gives all its refusals as violations of the protocol, and a server those of `options` as these others.
    told = asyncpg.ProtocolViolationError | asyncpg.UndefinedObjectError | asyncpg.InvalidParameterValueError
    if isinstance(error, told | asyncpg.ClientConfigurationError):
        return str(error).splitlines()[0]
    return None


def _is_a_wrapper(error: BaseException) -> bool:
    return type(error).__module__.startswith("sqlalchemy")


async def _shares_sessions(url: sa.URL) -> bool:
    """No pooler tells a client its mode. In transaction mode, two clients share a backend or one changes its own."""
    async with AsyncExitStack() as stack:

        async def connect() -> asyncpg.Connection:
            connection = await asyncpg.connect(**asyncpg_arguments(url), statement_cache_size=0)
            stack.push_async_callback(connection.close)
            return connection

        first = await connect()
        own = await _backend_of(first)
        # A pooler makes up the process id that it gives on connecting.
        if own == first.get_server_pid():
            return False
        async with asyncio.timeout(_SECOND_CONNECTION_SECONDS):
            second = await connect()
            backends = [await _backend_of(client) for client in (first, second, second, first)]
    other = backends[1]
    return other == own or backends != [own, other, other, own]


async def _backend_of(connection: asyncpg.Connection) -> int:
    return int(await connection.fetchval("SELECT pg_backend_pid()"))


def _is_open_to_others(key: Path) -> bool:
    status = key.stat()
    allowed = stat.S_IRGRP if status.st_uid == 0 else 0
    return bool(status.st_mode & (stat.S_IRWXG | stat.S_IRWXO) & ~allowed)
