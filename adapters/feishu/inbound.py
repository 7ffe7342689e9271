"""Feishu's events and clicks, from either transport."""

import asyncio
import logging

from adapters.feishu.api import FeishuApi, Json
from adapters.feishu.clicks import ANSWER_SECONDS, OpenClicks, answer
from adapters.feishu.messages import is_in_a_group, request_of
from config.people import Directory
from engine.contracts.delivery import DeliveryFailed, TryLater
from engine.contracts.ports import Inbox, NotStored
from engine.faults import describe_fault

log = logging.getLogger(__name__)


class FeishuInbound:
    def __init__(self, api: FeishuApi, inbox: Inbox, directory: Directory, open_clicks: OpenClicks) -> None:
        self.inbox, self._api, self._directory = inbox, api, directory
        self._open_clicks = open_clicks

    async def take(self, payload: Json) -> Json | None:
        """Gives the answer, or None for an event that Feishu must send again."""
        try:
            return await self._dispatch(payload["header"], payload["event"])
        except NotStored:
            self.inbox.note("feishu", "unread", "not_stored")
            return None
        except Exception as error:  # noqa: BLE001 - One odd payload must not end the listening.
            log.error("A Feishu payload could not be read: %s", describe_fault(error))
            self.inbox.note("feishu", "unread", "malformed")
            return {}

    async def _dispatch(self, header: Json, event: Json) -> Json:
        kind = str(header["event_type"])
        if kind == "card.action.trigger":
            return await answer(header["event_id"], event, self.inbox, self._directory, self._open_clicks)
        request = None
        if kind == "im.message.receive_v1":
            request = request_of(event, self._directory, await self._bot_id() if is_in_a_group(event) else "")
        if request:
            await self.inbox.accept(request)
        else:
            self.inbox.note("feishu", kind, "ignored")
        return {}

    async def _bot_id(self) -> str:
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                return str((await self._api.bot())["open_id"])
        except (DeliveryFailed, TryLater, TimeoutError):
            raise NotStored from None
