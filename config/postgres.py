"""The options of a PostgreSQL address. They are written as libpq has them, and each is honoured or refused."""

from __future__ import annotations

import re
import ssl
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from config.lazy import sa
from config.problems import suggest

_FILES = ("sslrootcert", "sslcert", "sslkey", "sslcrl", "passfile")
_TLS_VERSIONS = ("TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3")
# By option, the values that it takes. With none listed it takes any.
_HONOURED: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*_FILES, "host", "port", "user", "password", "service", "krbsrvname"), ()),
    **dict.fromkeys(("sslpassword", "application_name", "options", "connect_timeout"), ()),
    "sslmode": ("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
    "sslnegotiation": ("postgres", "direct"),
    "ssl_min_protocol_version": _TLS_VERSIONS,
    "ssl_max_protocol_version": _TLS_VERSIONS,
    "target_session_attrs": ("any", "read-write", "read-only", "primary", "standby", "prefer-standby"),
}
# With these values they ask for nothing that asyncpg does not do anyway.
_ALREADY_SO = {
    "channel_binding": ("disable", "prefer"),
    "gssencmode": ("disable", "prefer"),
    "client_encoding": ("UTF8", "utf8", "UTF-8", "utf-8"),
    "sslsni": ("1",),
    "sslcompression": ("0",),
    "prepared_statement_cache_size": ("0",),
}
_SERVER = ("host", "port", "user", "password")


def check_options(url: sa.URL) -> None:
    """Raises ValueError, which quotes no value, since some are secrets."""
    options, known = _options(url), _HONOURED | _ALREADY_SO
    if options.get("channel_binding") == "require":
        raise ValueError(
            "`channel_binding=require` cannot be honoured, since Errand's driver has no channel binding. "
            "Replace it and `sslmode` with sslmode=verify-full&sslrootcert=system, which also proves who the server is."
        )
    for name, value in options.items():
        if name not in known:
            fix = suggest(name, known)
            fix = fix if fix.startswith("Did you mean") else "Remove it."
            raise ValueError(f"Errand does not support the PostgreSQL option `{name}`. {fix}")
        if known[name] and value not in known[name]:
            raise ValueError(f"`{name}` cannot have this value. Remove it, or use one of: {', '.join(known[name])}.")
    if not re.fullmatch("[0-9]{1,6}", options.get("connect_timeout", "0")):
        raise ValueError("`connect_timeout` is not a number of seconds. Write one such as connect_timeout=10.")
    if not re.fullmatch("[0-9,]+", options.get("port", "5432")):
        raise ValueError("`port` is not a number. Write one such as port=5432.")
    if options.get("sslrootcert") == "system" and options.get("sslmode", "verify-full") != "verify-full":
        raise ValueError("`sslrootcert=system` would trust any public certificate. Use it with sslmode=verify-full.")


def with_files_found(url: sa.URL, root: Path) -> sa.URL:
    """A file is relative to the workspace."""
    options = _options(url)
    if options.get("sslrootcert") == "system":
        paths = ssl.get_default_verify_paths()
        options |= {"sslrootcert": paths.cafile or paths.openssl_cafile, "sslmode": "verify-full"}
    files = {name: str(root / Path(options[name]).expanduser()) for name in _FILES if name in options}
    kept = {name: value for name, value in options.items() if name not in _ALREADY_SO}
    # There may be several hosts.
    servers = {name: value for name, value in url.query.items() if name in _SERVER}
    return url.set(query={**kept, **files, **servers})


def missing_files(url: sa.URL) -> Iterator[str]:
    """The options whose files are not there. The driver would not say which."""
    return (name for name in _FILES if name in url.query and not Path(str(url.query[name])).is_file())


def asyncpg_arguments(url: sa.URL) -> dict[str, Any]:
    """asyncpg knows libpq's options only inside a DSN, and there it takes `connect_timeout` for a server's setting."""
    from sqlalchemy.dialects.postgresql.asyncpg import PGDialect_asyncpg

    server = url.set(query={name: value for name, value in url.query.items() if name in _SERVER})
    arguments: dict[str, Any] = PGDialect_asyncpg().create_connect_args(server)[1]  # type: ignore[no-untyped-call]
    options = {name: value for name, value in _options(url).items() if name not in _SERVER}
    if "connect_timeout" in options:
        arguments["timeout"] = int(options.pop("connect_timeout")) or None
    return arguments | {"dsn": f"postgresql://?{urlencode(options)}"}


def _options(url: sa.URL) -> dict[str, str]:
    """Of an option that is given twice, the last counts. `ssl` is asyncpg's name for `sslmode`."""
    return {"sslmode" if name == "ssl" else name: values[-1] for name, values in url.normalized_query.items()}
