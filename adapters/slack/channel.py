"""Sending to Slack. An address is a member id, a channel id, or a channel id and a thread's ts."""

import asyncio
import time

from adapters.base import BaseChannel
from adapters.pacing import Pace
from adapters.slack import blocks, views
from adapters.slack.api import Json, SlackApi, SlackRefused
from adapters.slack.files import fetch_file, share_file
from adapters.splitting import split_message
from config.people import Directory, Person
from config.settings import Group
from engine.contracts.delivery import CannotTell, DeliveryFailed, Home, Message, TryLater
from engine.contracts.ports import Artifacts, OutboundMessage, Receipt
from engine.contracts.request import RemoteFile, conversation_of

NO_SUCH_USER = ("user_not_found", "user_not_visible")
_MEMBER_IDS = ("U", "W")
_METADATA_TYPE = "errand_delivery"
# A post takes a moment to show in the history, a shared file longer, and the two clocks may differ.
_SETTLE_SECONDS = 1
_FILE_SETTLE_SECONDS = 5
_CLOCK_MARGIN_SECONDS = 300
_HISTORY_PAGES = 10
_MEMBERSHIP_SECONDS = 60
_GONE = ("message_not_found", "cant_update_message", "edit_window_closed")
_NOT_MEMBERS = ("deleted", "is_bot", "is_restricted", "is_ultra_restricted", "is_stranger")


class SlackChannel(BaseChannel):
    name = "slack"
    edits_messages = True
    opens_forms = True

    def __init__(self, api: SlackApi, directory: Directory, artifacts: Artifacts) -> None:
        self._api, self._directory, self._artifacts = api, directory, artifacts
        self.connection = api.connection
        self._direct_channels: dict[str, str] = {}
        self._members: dict[str, tuple[bool, float]] = {}
        # About one post a second in each channel, with short bursts.
        self._pace = Pace(api.shared, self.name, {8: 8})

    def identify(self, account: str) -> Person | None:
        return self._directory.with_account("slack", account)

    async def admits(self, account: str) -> bool:
        admitted, until = self._members.get(account, (False, 0))
        if time.monotonic() < until:
            return admitted
        admitted = await look_up_membership(self._api, account)
        self._members[account] = admitted, time.monotonic() + _MEMBERSHIP_SECONDS
        return admitted

    async def has_outsiders(self, address: str) -> bool:
        """Asked each time, since a channel can be shared at any moment."""
        conversation = conversation_of(address)
        if conversation.startswith(_MEMBER_IDS):
            return False
        with self._api.guard(posts=False):
            return is_shared_outside((await self._api.client.conversations_info(channel=conversation))["channel"])

    async def fetch(self, file: RemoteFile) -> tuple[str, bytes]:
        return await fetch_file(self._api, file)

    def address_of(self, name: str, recipient: Person | Group) -> str | None:
        if isinstance(recipient, Group):
            return recipient.addresses.get("slack_channel")
        return recipient.accounts.get("slack")

    def split(self, message: Message) -> list[Message]:
        return split_message(message, blocks.fits, blocks.SECTION_CHARACTERS, blocks.escaped_length)

    async def send(self, outbound: OutboundMessage) -> Receipt:
        conversation, _, thread = outbound.address.partition(" ")
        channel, message = await self._channel_of(conversation), outbound.message
        if outbound.maybe_sent and (receipt := await self._find(channel, thread, outbound)):
            return receipt
        await self._pace.take(channel)
        if message.attachments:
            file = message.attachments[0]
            content = await self._artifacts.read(file)
            return {"file": await share_file(self._api, file.name, content, channel, thread or None, message.footer)}
        with self._api.guard(posts=True, call="chat.postMessage"):
            posted = await self._api.client.chat_postMessage(
                channel=channel,
                thread_ts=thread or None,
                metadata={"event_type": _METADATA_TYPE, "event_payload": {"id": outbound.id}},
                mrkdwn=False,
                unfurl_links=False,
                unfurl_media=False,
                **blocks.content_of(message),
            )
        return {"channel": posted["channel"], "ts": posted["ts"]}

    async def update(self, outbound: OutboundMessage, receipt: Receipt, token: str | None) -> Receipt:
        if "ts" not in receipt:
            return await self.send(outbound)
        try:
            with self._api.guard(posts=True, call="chat.update"):
                content = blocks.content_of(outbound.message)
                await self._api.client.chat_update(channel=receipt["channel"], ts=receipt["ts"], **content)
        except SlackRefused as refusal:
            if refusal.error not in _GONE:
                raise
            return await self.send(outbound)
        return receipt

    async def show_home(self, account: str, home: Home) -> None:
        with self._api.guard(posts=False):
            await self._api.client.views_publish(user_id=account, view=views.home_view(home))

    async def _channel_of(self, conversation: str) -> str:
        if not conversation.startswith(_MEMBER_IDS):
            return conversation
        if conversation not in self._direct_channels:
            with self._api.guard(posts=False, call="conversations.open"):
                opened = await self._api.client.conversations_open(users=conversation)
            self._direct_channels[conversation] = opened["channel"]["id"]
        return self._direct_channels[conversation]

    async def _find(self, channel: str, thread: str, outbound: OutboundMessage) -> Receipt | None:
        """Slack has no idempotent post, so an earlier attempt is looked for in the history."""
        await asyncio.sleep(_FILE_SETTLE_SECONDS if outbound.message.attachments else _SETTLE_SECONDS)
        oldest = f"{time.time() - max(outbound.age, 0) - _CLOCK_MARGIN_SECONDS:.6f}"
        client = self._api.client
        query: Json = {"channel": channel, "oldest": oldest, "include_all_metadata": True, "limit": 200}
        for _ in range(_HISTORY_PAGES):
            with self._api.guard(posts=False):
                page = await (
                    client.conversations_replies(ts=thread, **query)
                    if thread
                    else client.conversations_history(**query)
                )
            for message in page["messages"]:
                if _is_post_of(message, outbound):
                    return {"channel": channel, "ts": message["ts"]}
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                return None
            query["cursor"] = cursor
        raise CannotTell("too much has been posted since to look through")


async def look_up_membership(api: SlackApi, account: str) -> bool:
    try:
        home = await api.installation()
        with api.guard(posts=False, call="users.info"):
            return is_member((await api.client.users_info(user=account))["user"], home)
    except DeliveryFailed as refusal:
        if isinstance(refusal, SlackRefused) and refusal.error in NO_SUCH_USER:
            return False
        raise TryLater(str(refusal)) from refusal


def is_member(user: Json, installation: Json) -> bool:
    """A full member of the installing workspace, or of its Grid organisation."""
    same_team = user.get("team_id", installation["team_id"]) == installation["team_id"]
    organisation = user.get("enterprise_user", {}).get("enterprise_id")
    inside = same_team or (organisation is not None and organisation == installation["enterprise_id"])
    return inside and not any(map(user.get, _NOT_MEMBERS))


def is_shared_outside(channel: Json) -> bool:
    """Whoever accepts a pending invitation can read the channel's history too."""
    return bool(channel.get("is_ext_shared") or channel.get("is_pending_ext_shared"))


def _is_post_of(message: Json, outbound: OutboundMessage) -> bool:
    if outbound.message.attachments:
        # A shared file takes no metadata, so its name and its comment must tell it apart.
        named = any(file.get("name") == outbound.message.attachments[0].name for file in message.get("files", []))
        return named and message.get("text", "") == outbound.message.footer
    return bool(message.get("metadata", {}).get("event_payload", {}).get("id") == outbound.id)
