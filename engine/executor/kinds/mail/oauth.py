"""Logging in to a mail server with an OAuth2 token, which is fetched and shared as an HTTP tool's is."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from config.tools.mail import MailToolSpec
from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.http import HttpPool

Done = TypeVar("Done")


async def with_token(spec: MailToolSpec, pool: HttpPool, attempt: Callable[[str | None], Awaitable[Done]]) -> Done:
    """`attempt` gets None if the tool has no `auth`. A refused login did nothing, so it is tried with a new token."""
    if not spec.auth:
        return await attempt(None)
    # Both fetches must end well before the bus gives up, or it would be unknown whether a mail was sent.
    grant, seconds = spec.auth.oauth2, spec.timeout.total_seconds() / 5
    token = await pool.tokens.get(pool.session, grant, timeout=seconds)
    try:
        return await attempt(token)
    except ToolFailure as failure:
        if failure.result.error_code != ErrorCode.UNAUTHORIZED:
            raise
    return await attempt(await pool.tokens.get(pool.session, grant, timeout=seconds, refused=token))
