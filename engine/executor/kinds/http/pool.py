"""What all HTTP tools share: connections and tokens."""

from __future__ import annotations

import time
from collections.abc import Callable

from config.lazy import aiohttp
from config.tools.base import ToolSpec
from config.tools.http import HttpToolSpec
from engine.executor.kinds.http.tokens import Tokens


class HttpPool:
    def __init__(self, seconds: Callable[[], float] = time.monotonic) -> None:
        self._session: aiohttp.ClientSession | None = None
        self.tokens = Tokens(seconds)

    @property
    def session(self) -> aiohttp.ClientSession:
        # No cookies: they would carry one person's session into the next person's call. The bus keeps the time.
        self._session = self._session or aiohttp.ClientSession(
            cookie_jar=aiohttp.DummyCookieJar(), timeout=aiohttp.ClientTimeout()
        )
        return self._session

    def forget_token(self, spec: ToolSpec) -> None:
        """The tool's next call fetches a new token, if it uses one."""
        if isinstance(spec, HttpToolSpec) and spec.auth.oauth2:
            self.tokens.forget(spec.auth.oauth2)

    async def close(self) -> None:
        await self.tokens.close()
        if self._session:
            await self._session.close()
