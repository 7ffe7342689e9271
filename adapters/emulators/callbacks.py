"""Requests from the platform to the bot, with the platform's deadline and retries."""

import asyncio
import ipaddress
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field

import aiohttp
from yarl import URL

from adapters.emulators.screen import Json


@dataclass(frozen=True)
class Attempt:
    """How one request ended. The status is None if no answer came in time."""

    status: int | None
    seconds: float
    timed_out: bool = False
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)


class Courier:
    """Carries requests to the bot, and nowhere but loopback."""

    def __init__(self, retry_delays: Sequence[float]) -> None:
        self._retry_delays = tuple(retry_delays) or (0,)
        self._url: URL | None = None

    @property
    def url(self) -> str | None:
        return None if self._url is None else str(self._url)

    @url.setter
    def url(self, url: str | None) -> None:
        self._url = None if url is None else _loopback_url(url)

    async def pause_before_retry(self, number: int) -> None:
        """The platform fixes the number of retries, so a short list of delays repeats its last one."""
        await asyncio.sleep(self._retry_delays[min(number, len(self._retry_delays)) - 1])

    async def send(
        self,
        verb: str,
        *,
        deadline: float,
        body: bytes | None = None,
        query: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Attempt:
        if self._url is None:
            raise RuntimeError("Set the emulator's callback_url to the bot's address first.")
        started = time.monotonic()
        try:
            # A new connection each time, since the bot may have restarted. A redirect could leave loopback.
            async with (
                asyncio.timeout(deadline),
                aiohttp.ClientSession() as session,
                session.request(
                    verb, self._url, params=query, data=body, headers=headers, allow_redirects=False
                ) as response,
            ):
                answer = await response.read()
        except TimeoutError:
            return Attempt(None, time.monotonic() - started, timed_out=True)
        except aiohttp.ClientError:
            return Attempt(None, time.monotonic() - started)
        seconds = time.monotonic() - started
        # A bot that blocks a shared event loop also holds back the timeout.
        if seconds > deadline:
            return Attempt(None, seconds, timed_out=True)
        return Attempt(response.status, seconds, body=answer, headers=response.headers)


class Callback:
    """One event on its way to the bot. Its attributes describe the latest attempt."""

    def __init__(
        self, payload: Json, send: Callable[[Sequence[Attempt]], Awaitable[Attempt]], accepted: Sequence[int] = (200,)
    ) -> None:
        self.payload = payload
        self._send = send
        self._accepted = accepted
        self._attempts: list[Attempt] = []

    async def deliver(
        self, courier: Courier, retries: int, declines_retry: Callable[[Attempt], bool] = lambda _: False
    ) -> "Callback":
        await self.redeliver()
        for number in range(1, retries + 1):
            if self.acknowledged or declines_retry(self._attempts[-1]):
                break
            await courier.pause_before_retry(number)
            await self.redeliver()
        return self

    async def redeliver(self) -> "Callback":
        """Send the identical event once more, as the platform does when an acknowledgement is lost."""
        attempt = await self._send(self._attempts)
        self._attempts.append(attempt)
        self.attempts = len(self._attempts)
        self.status, self.body, self.seconds = attempt.status, attempt.body, attempt.seconds
        self.acknowledged = attempt.status in self._accepted
        return self

    def __repr__(self) -> str:
        return f"Callback(statuses={[attempt.status for attempt in self._attempts]})"


def _loopback_url(text: str) -> URL:
    url = URL(text)
    try:
        is_loopback = url.host == "localhost" or ipaddress.ip_address(url.host or "").is_loopback
    except ValueError:
        is_loopback = False
    if url.scheme not in ("http", "https") or not is_loopback:
        raise ValueError(f"An emulator calls only loopback addresses such as http://127.0.0.1:8000/, not {text!r}.")
    return url
