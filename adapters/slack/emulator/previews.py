"""The message_changed event that follows a post with a link in it."""

import asyncio
import re
from collections.abc import Callable, Iterator

from adapters.slack.emulator.events import Events
from adapters.slack.emulator.workspace import Message, Workspace

LINK = re.compile(r"https?://[^\s<>|]+")
DELAY_SECONDS = 0.05


class Previews:
    def __init__(self, workspace: Workspace, events: Events, has_listener: Callable[[], bool]) -> None:
        self._workspace = workspace
        self._events = events
        self._has_listener = has_listener
        self._tasks: set[asyncio.Task[None]] = set()

    def follow(self, message: Message) -> None:
        texts = [message.wire["text"], *_mrkdwn_in(message.wire.get("blocks", []))]
        if link := LINK.search(" ".join(texts)):
            task = asyncio.create_task(self._announce(message, link[0]))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _announce(self, message: Message, url: str) -> None:
        await asyncio.sleep(DELAY_SECONDS)
        if not self._has_listener():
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
        await self._events.send_event(event, may_lose_ack=False)


def _mrkdwn_in(value: object) -> Iterator[str]:
    if isinstance(value, dict) and value.get("type") == "mrkdwn":
        yield value["text"]
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _mrkdwn_in(part)
