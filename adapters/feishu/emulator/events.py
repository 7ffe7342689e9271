"""What Feishu tells the bot: events, which are sent until acknowledged, and clicks, which are sent once."""

import json
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from adapters.emulators.callbacks import Attempt, Callback, Courier
from adapters.emulators.faults import Faults
from adapters.emulators.screen import Json
from adapters.feishu.emulator import signed
from adapters.feishu.emulator.replies import take_reply
from adapters.feishu.emulator.sockets import Sockets
from adapters.feishu.emulator.tenant import Message, Tenant, new_id

DEADLINE_SECONDS = 3
_URL_CHECK_SECONDS = 1
_RETRIES = 4


class Events:
    def __init__(self, tenant: Tenant, courier: Courier, sockets: Sockets | None, faults: Faults) -> None:
        self._faults = faults
        self.verification_token, self.encrypt_key = new_id(""), new_id("")
        self.click_frame_type = "event"
        self.frame_bytes: int | None = None
        self.sent: list[Callback] = []
        self._tenant, self._courier, self._sockets = tenant, courier, sockets
        self._last_milliseconds = 0

    def next_milliseconds(self) -> int:
        self._last_milliseconds = max(time.time_ns() // 1_000_000, self._last_milliseconds + 1)
        return self._last_milliseconds

    async def verify_url(self) -> Callback:
        """It counts as acknowledged only if the challenge comes back."""
        if self._sockets:
            raise RuntimeError("With the long connection, nothing arrives over HTTP.")
        payload = {"challenge": new_id(""), "token": self.verification_token, "type": "url_verification"}

        async def send(earlier: Sequence[Attempt]) -> Attempt:
            attempt = await signed.post(self._courier, self.encrypt_key, payload, _URL_CHECK_SECONDS, is_signed=False)
            if attempt.status == 200 and _challenge_in(attempt.body) != payload["challenge"]:
                self._tenant.ledger.refuse("url_verification", "the answer lacks the challenge")
                return replace(attempt, status=None)
            return attempt

        return await Callback(payload, send).redeliver()

    async def send_event(self, event_type: str, event: Json, *, reaches_bot: bool = True) -> Callback:
        payload = self._envelope(event_type, event, time.time_ns() // 1_000_000)

        async def send(earlier: Sequence[Attempt]) -> Attempt:
            return await self._carry(payload, "event") if reaches_bot else Attempt(None, 0)

        return await self._deliver(Callback(payload, send), _RETRIES if reaches_bot else 0)

    async def send_click(self, card: Message, event: Json, show_toast: Callable[[str], None]) -> Callback:
        payload = self._envelope("card.action.trigger", event, time.time_ns() // 1000)

        async def send(earlier: Sequence[Attempt]) -> Attempt:
            if self._faults.takes_click():
                return Attempt(None, 0)
            click = object()
            patched_over = card.open_clicks[click] = []
            try:
                attempt = await self._carry(payload, self.click_frame_type)
            finally:
                del card.open_clicks[click]
            if toast := take_reply(attempt, card, patched_over, self._tenant):
                show_toast(toast)
            return attempt

        return await self._deliver(Callback(payload, send), 0)

    async def _deliver(self, callback: Callback, retries: int) -> Callback:
        self.sent.append(await callback.deliver(self._courier, retries))
        return callback

    async def _carry(self, payload: Json, frame_type: str) -> Attempt:
        if self._sockets:
            return await self._sockets.send(payload, DEADLINE_SECONDS, frame_type, self.frame_bytes)
        return await signed.post(self._courier, self.encrypt_key, payload, DEADLINE_SECONDS)

    def _envelope(self, event_type: str, event: Json, create_time: int) -> Json:
        header = {
            "event_id": secrets.token_hex(16),
            "event_type": event_type,
            "create_time": str(create_time),
            "token": "" if self._sockets else self.verification_token,
            "app_id": self._tenant.app_id,
            "tenant_key": self._tenant.key,
        }
        return {"schema": "2.0", "header": header, "event": event}


def _challenge_in(body: bytes) -> object:
    try:
        return json.loads(body)["challenge"]
    except (ValueError, KeyError, TypeError):
        return None
