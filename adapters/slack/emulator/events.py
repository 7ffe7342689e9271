"""Events and interactions on their way to the bot, with the same deadline and retries over either transport."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Protocol

from adapters.emulators.callbacks import Attempt, Callback, Courier
from adapters.emulators.faults import Faults
from adapters.emulators.screen import Json
from adapters.emulators.server import random_text
from adapters.slack.emulator.workspace import Message, Workspace

DEADLINE_SECONDS = 3
EVENT_RETRIES = 3
PREVIEW_DELAY_SECONDS = 0.05
ACCEPTED = range(200, 300)


class Transport(Protocol):
    async def send_event(self, payload: Json, retry: int, last: Attempt | None, deadline: float) -> Attempt: ...

    async def send_interaction(self, payload: Json, deadline: float) -> Attempt: ...


class Events:
    def __init__(self, workspace: Workspace, courier: Courier, transport: Transport, faults: Faults) -> None:
        self._faults = faults
        self.sent: list[Callback] = []
        self.acks_to_lose = 0
        self._workspace = workspace
        self._courier = courier
        self._transport = transport

    async def send_event(
        self,
        event: Json,
        *,
        envelope: Json | None = None,
        through: Transport | None = None,
        retries: int = EVENT_RETRIES,
        may_lose_ack: bool = True,
    ) -> Callback:
        payload = self._envelope(event) | (envelope or {})
        transport = through or self._transport

        async def send(earlier: Sequence[Attempt]) -> Attempt:
            retry, last = min(len(earlier), EVENT_RETRIES), earlier[-1] if earlier else None
            attempt = await transport.send_event(payload, retry, last, DEADLINE_SECONDS)
            return self._as_heard(attempt) if may_lose_ack else attempt

        callback = await Callback(payload, send, ACCEPTED).deliver(self._courier, retries, _declines_retry)
        self.sent.append(callback)
        return callback

    async def send_interaction(self, payload: Json) -> Callback:
        async def send(earlier: Sequence[Attempt]) -> Attempt:
            if payload["type"] == "block_actions" and self._faults.takes_click():
                return Attempt(None, 0)
            return self._as_heard(await self._transport.send_interaction(payload, DEADLINE_SECONDS))

        callback = await Callback(payload, send).deliver(self._courier, retries=0)
        self.sent.append(callback)
        return callback

    async def send_preview(self, message: Message, url: str, has_listener: Callable[[], bool]) -> None:
        """The message_changed event that follows a post with a link in it."""
        await asyncio.sleep(PREVIEW_DELAY_SECONDS)
        if not has_listener():
            return
        ts = self._workspace.next_ts()
        event = {
            "type": "message",
            "subtype": "message_changed",
            "hidden": True,
            "channel": message.channel.id,
            "channel_type": message.channel.event_type,
            "ts": ts,
            "event_ts": ts,
            "message": {**message.wire, "attachments": [{"id": 1, "from_url": url, "original_url": url}]},
            "previous_message": message.wire,
        }
        # This runs in the background, so it must not use up a loss that a test meant for its own event.
        await self.send_event(event, may_lose_ack=False)

    def _as_heard(self, attempt: Attempt) -> Attempt:
        if self.acks_to_lose and attempt.status in ACCEPTED:
            self.acks_to_lose -= 1
            return Attempt(None, attempt.seconds, timed_out=True)
        return attempt

    def _envelope(self, event: Json) -> Json:
        workspace = self._workspace
        installation = {
            "enterprise_id": None,
            "team_id": workspace.team_id,
            "user_id": workspace.bot_user_id,
            "is_bot": True,
            "is_enterprise_install": False,
        }
        channel = workspace.channels.get(str(event.get("channel")))
        from_outside = event.get("user_team", workspace.team_id) != workspace.team_id
        return {
            "type": "event_callback",
            "event_id": "Ev" + random_text(10),
            "event_time": int(time.time()),
            "team_id": workspace.team_id,
            "api_app_id": workspace.app_id,
            "is_ext_shared_channel": from_outside or (channel is not None and channel.is_ext_shared),
            "authorizations": [installation],
            "event": event,
        }


def _declines_retry(attempt: Attempt) -> bool:
    return attempt.headers.get("X-Slack-No-Retry") == "1"
