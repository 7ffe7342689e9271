"""The smart bot's callback frames as requests and clicks."""

import asyncio
import logging

from adapters.wecom.api import Json, WeComApi, json_body
from adapters.wecom.bot_socket import BotSocket
from adapters.wecom.content import card_and_action
from adapters.wecom.mentions import OwnMention
from config.people import Directory
from engine.contracts.base import storable
from engine.contracts.delivery import DeliveryFailed, TryLater
from engine.contracts.ports import Inbox, NotStored, Outage
from engine.contracts.request import Click, RemoteFile, Request
from engine.faults import describe_fault

log = logging.getLogger(__name__)

CHANNEL = "wecom_bot"
_CONVERSION_SECONDS = 2
_LATER_SECONDS = (1, 2, 5, 15, 30, 60)


class BotAccounts:
    """Unless a super administrator made the bot, senders arrive under encrypted ids. An app can convert them."""

    def __init__(self, api: WeComApi, directory: Directory) -> None:
        self._api, self._directory = api, directory
        self.have_written: set[str] = set()
        self._userids: dict[str, str] = {}
        self._as_received: dict[str, str] = {}

    async def account_of(self, sender: str) -> str:
        """Raises TryLater if the conversion cannot be asked for now."""
        listed = any(self._directory.with_account(platform, sender) for platform in ("wecom", CHANNEL))
        if not (listed or sender in self._userids) and self._api.settings.directory_enabled:
            try:
                # Bounded, because clicks with five seconds to live queue behind this.
                async with asyncio.timeout(_CONVERSION_SECONDS):
                    await self._convert(sender)
            except TimeoutError:
                raise TryLater("WeCom was slow to convert an id") from None
            except Outage as outage:
                raise TryLater(str(outage)) from outage
            except DeliveryFailed:
                return sender
        return self._userids.get(sender, sender)

    def chat_of(self, userid: str) -> str:
        return self._as_received.get(userid.lower(), userid)

    async def _convert(self, sender: str) -> None:
        body = json_body({"open_userid_list": [sender]})
        converted = (await self._api.call_as_app("batch/openuserid_to_userid", body, posts=False)).get("userid_list")
        if converted:
            self._userids[sender] = userid = converted[0]["userid"]
            self._as_received[userid.lower()] = sender


class BotInbound:
    def __init__(self, socket: BotSocket, accounts: BotAccounts, directory: Directory, bot_name: str) -> None:
        self._socket, self._accounts, self._directory = socket, accounts, directory
        self._mention = OwnMention(bot_name)

    async def listen(self, inbox: Inbox) -> None:
        """Frames are queued, so that storing one never delays the acknowledgements behind it."""
        frames: asyncio.Queue[Json] = asyncio.Queue()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._socket.listen(frames.put_nowait))
            while True:
                if not await self._is_taken(frame := await frames.get(), inbox):
                    tasks.create_task(self._take_later(frame, inbox))

    async def _take_later(self, frame: Json, inbox: Inbox) -> None:
        """A colleague is not a stranger just because their id could not be converted for a while."""
        for pause in _LATER_SECONDS:
            await asyncio.sleep(pause)
            if await self._is_taken(frame, inbox):
                return
        await self._is_taken(frame, inbox, converting=False)

    async def _is_taken(self, frame: Json, inbox: Inbox, *, converting: bool = True) -> bool:
        try:
            await self._take(frame, inbox, converting)
        except TryLater:
            return False
        except Exception as error:  # noqa: BLE001 - One odd frame must not end the listening.
            log.error("A WeCom frame could not be read: %s", describe_fault(error))
            inbox.note(CHANNEL, "unread", "malformed")
        return True

    async def _take(self, frame: Json, inbox: Inbox, converting: bool) -> None:
        body = frame["body"]
        event = body.get("event", {})
        if body["msgtype"] == "event" and event.get("eventtype") != "template_card_event":
            inbox.note(CHANNEL, str(event.get("eventtype")), "ignored")
            return
        sender = body["from"]["userid"]
        account = await self._accounts.account_of(sender) if converting else sender
        if body.get("chattype") != "group" and not event:
            self._accounts.have_written.add(sender.lower())
        origin = {"id": f"{CHANNEL}:{body['msgid']}", "channel": CHANNEL, "account": account}
        req_id = frame["headers"]["req_id"]
        arrival = _click(origin, event, req_id) if event else self._request(origin, body, req_id)
        # WeCom sends nothing twice on request, so this waits for as long as the database takes.
        while True:
            try:
                await inbox.accept(arrival)
                return
            except NotStored:
                await asyncio.sleep(1)

    def _request(self, origin: Json, body: Json, req_id: str) -> Request:
        text, files = _contents(body)
        quoted_text, quoted_files = _contents(body.get("quote") or {})
        in_group = body.get("chattype") == "group"
        words = self._mention.removed_from(text, self._directory) if in_group else text
        return Request(
            **origin,
            # Beside their own words, a quotation's figures could be taken for theirs.
            text=words if words.strip() else quoted_text,
            has_unread_quote=bool(words.strip() and quoted_text.strip()),
            files=files + quoted_files,
            unreadable=not (text or files),
            place=f"{body['chatid']} {req_id}" if in_group else None,
        )


def _click(origin: Json, event: Json, req_id: str) -> Click:
    # WeCom's own type definitions put these one level higher than its pages do.
    clicked = event.get("template_card_event", event)
    card_id, action = card_and_action(clicked.get("event_key", ""))
    return Click(**origin, card_id=card_id, action=action, update_token=f"{clicked.get('task_id', '')} {req_id}")


def _contents(message: Json) -> tuple[str, list[RemoteFile]]:
    """The words and the files of a message, or of the one that it quotes."""
    items = message["mixed"]["msg_item"] if message.get("msgtype") == "mixed" else [message]
    contents = [(item.get("msgtype"), item.get(item.get("msgtype", ""), {})) for item in items]
    text = "\n".join(content.get("content", "") for kind, content in contents if kind in ("text", "voice"))
    files = [
        RemoteFile(locator={"url": content.get("url", ""), "aeskey": content.get("aeskey", "")})
        for kind, content in contents
        if kind in ("image", "file", "video")
    ]
    return storable(text), files
