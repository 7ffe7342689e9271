"""What both emulators share: the loopback server, the record of calls, and injected faults."""

import asyncio
import json
import secrets
import string
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping, Sequence
from typing import Self

from aiohttp import web

from adapters.emulators.callbacks import Courier
from adapters.emulators.faults import FaultKind, Faults
from adapters.emulators.ledger import Call, Ledger, Refused
from adapters.emulators.limits import Clock
from adapters.emulators.screen import Json

# Above every platform limit, so that an oversized upload gets the platform's error and not aiohttp's.
MAX_REQUEST_BYTES = 128 * 1024 * 1024
CREDENTIAL_ARGUMENTS = frozenset({"token", "access_token", "corpsecret", "client_secret", "app_secret", "AppSecret"})


class Emulator(ABC):
    _injected_errors: Mapping[FaultKind, Refused]

    def __init__(self, methods: Iterable[str], ledger: Ledger, clock: Clock, retry_delays: Sequence[float]) -> None:
        self.faults = Faults(methods)
        self.clock = clock
        self.slow_seconds: float = 6
        # Every call received, whatever became of it, without its credentials.
        self.calls = ledger.calls
        # Everything rejected, cut or dropped, and why. Injected faults are in `faults.fired` instead.
        self.refusals = ledger.refusals
        # What the platform accepts but advises against, or draws badly.
        self.warnings = ledger.warnings
        self._ledger = ledger
        self._background: set[asyncio.Task[None]] = set()
        self._courier = Courier(retry_delays)
        self._runner: web.AppRunner | None = None

    async def __aenter__(self) -> Self:
        application = web.Application(client_max_size=MAX_REQUEST_BYTES)
        application.add_routes(self._routes())
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        return self

    async def __aexit__(self, *exception: object) -> None:
        for task in self._background:
            task.cancel()
        await asyncio.gather(*self._background, return_exceptions=True)
        if self._runner is not None:
            await self._runner.cleanup()
            self._runner = None

    def spawn(self, work: Coroutine[None, None, None]) -> None:
        """Run it in the background, until the emulator stops."""
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)

    @property
    def origin(self) -> str:
        if self._runner is None:
            raise RuntimeError("The emulator has an address only inside `async with`.")
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    @property
    def callback_url(self) -> str | None:
        return self._courier.url

    @callback_url.setter
    def callback_url(self, url: str | None) -> None:
        self._courier.url = url

    @property
    @abstractmethod
    def env(self) -> dict[str, str]:
        """The settings that point Errand at this emulator."""

    @abstractmethod
    def _routes(self) -> list[web.RouteDef]: ...

    @abstractmethod
    def _error_response(self, method: str, refusal: Refused) -> web.Response: ...

    async def _answer(
        self,
        request: web.Request,
        method: str,
        read: Callable[[web.Request], Awaitable[Json]],
        perform: Callable[[Json], web.Response],
    ) -> web.Response:
        try:
            arguments = await read(request)
        except Refused as refusal:
            self.calls.append(Call(method, {}))
            return self._refuse(method, refusal)
        self.calls.append(Call(method, without_credentials(arguments)))

        fault = self.faults.take(method)
        if status := (502 if fault == "server_error" else self.faults.pages.get(method)):
            return web.Response(status=status, text=f"<html><h1>Error {status}</h1></html>", content_type="text/html")
        if code := self.faults.code_for(method, arguments):
            return self._error_response(method, Refused(code, "injected fault"))
        if fault in ("rate_limited", "busy"):
            return self._error_response(method, self._injected_errors[fault])
        try:
            response = web.Response() if fault == "dropped" else perform(arguments)
        except Refused as refusal:
            response = self._refuse(method, refusal)
        if "Content-Disposition" in response.headers and isinstance(response.body, bytes):
            response.body = self.faults.as_downloaded(response.body)
        if fault == "slow":
            await asyncio.sleep(self.slow_seconds)
        elif fault is not None and request.transport is not None:
            request.transport.abort()
        return response

    def _refuse(self, method: str, refusal: Refused) -> web.Response:
        self._ledger.refuse(method, refusal)
        return self._error_response(method, refusal)


def without_credentials(arguments: Json) -> Json:
    return {name: value for name, value in arguments.items() if name not in CREDENTIAL_ARGUMENTS}


def json_object(body: bytes, error_code: str | int) -> Json:
    try:
        value = json.loads(body.decode())
        # Half a surrogate pair parses, but is not text and has no length in bytes.
        json.dumps(value, ensure_ascii=False).encode()
    except ValueError as error:
        raise Refused(error_code, "the body is not JSON in UTF-8") from error
    if not isinstance(value, dict):
        raise Refused(error_code, "the body is not a JSON object")
    return value


def random_text(length: int, alphabet: str = string.ascii_uppercase + string.digits) -> str:
    return "".join(alphabet[byte % len(alphabet)] for byte in secrets.token_bytes(length))
