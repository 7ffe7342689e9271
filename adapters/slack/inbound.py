"""Bolt's listeners, which turn Slack's payloads from either transport into requests, clicks and visits."""

import asyncio
import json
import logging
import re

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltRequest
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.error import BoltUnhandledRequestError
from slack_sdk.web.async_client import AsyncWebClient

from adapters.slack.api import QUIET, Json, SlackApi
from adapters.slack.blocks import FILLS_IN, OPENS_FORM
from adapters.slack.files import remote_file
from adapters.slack.forms import drawing
from adapters.slack.forms.modals import Modals
from adapters.slack.markup import Markup
from adapters.slack.views import FIELD, form_view
from config.people import Directory
from engine.contracts.base import storable
from engine.contracts.delivery import DeliveryFailed, TryLater
from engine.contracts.ports import Inbox, NotStored
from engine.contracts.request import Click, Request, Visit
from engine.faults import describe_fault

log = logging.getLogger(__name__)

NOT_STORED = 503
_NEW_INPUT = (None, "file_share", "thread_broadcast")
# A click's trigger lasts 3 s.
_FORM_SECONDS = 2.5


class SlackInbound:
    def __init__(self, api: SlackApi, inbox: Inbox, directory: Directory) -> None:
        self.inbox, self._api, self._directory = inbox, api, directory
        self._modals = Modals(api, inbox, directory)
        signing_secret = api.settings.signing_secret.get_secret_value()
        self.bolt = AsyncApp(
            # Without a name, Bolt reads the source of the whole stack to find one.
            name="errand",
            # The acknowledgement waits for the listener, and so for the durable write.
            process_before_response=True,
            signing_secret=signing_secret,
            # Without the secret there is only the socket, on which nothing is signed.
            request_verification_enabled=bool(signing_secret),
            # Given a token, Bolt would call auth.test first and, if that failed, acknowledge the event unread.
            client=AsyncWebClient(base_url=api.settings.api_url),
            authorize=_already_authorised,
            raise_error_for_unhandled_request=True,
            ssl_check_enabled=False,
            ignoring_self_events_enabled=False,
            attaching_function_token_enabled=False,
            attaching_conversation_kwargs_enabled=False,
            logger=QUIET,
        )
        self.bolt.event(re.compile("^(message|app_mention)$"))(self._on_message)
        self.bolt.action(re.compile(""))(self._on_button)
        self.bolt.view_submission(FIELD)(self._on_typed)
        self.bolt.view_submission(drawing.CALLBACK)(self._on_form)
        self.bolt.block_suggestion(re.compile(""))(self._on_search)
        self.bolt.event("app_home_opened")(self._on_home)
        self.bolt.error(self._on_error)

    async def dispatch_unsigned(self, payload: Json) -> BoltResponse:
        return await self.bolt.async_dispatch(AsyncBoltRequest(mode="socket_mode", body=payload))

    async def _on_message(self, body: Json, event: Json) -> None:
        bots = [grant.get("user_id") for grant in body.get("authorizations") or [] if grant.get("is_bot")]
        markup = Markup(self._directory, frozenset(filter(None, [*bots, self._api.own_id])))
        if request := _request(event, markup, has_outsiders=bool(body.get("is_ext_shared_channel"))):
            await self.inbox.accept(request)
        else:
            self._ignore(body)

    async def _on_home(self, body: Json, event: Json) -> None:
        if event.get("tab") == "home":
            await self.inbox.accept(Visit(id=f"slack:{body['event_id']}", channel="slack", account=event["user"]))
        else:
            self._ignore(body)

    async def _on_button(self, body: Json, action: Json, ack: AsyncAck) -> None:
        user, from_home = body["user"]["id"], "view" in body
        match action:
            case {"action_id": str(name), "value": str(form)} if name.startswith(OPENS_FORM):
                outcome = await self._open_form(body["trigger_id"], form, from_home=from_home)
                self.inbox.note("slack", "block_actions", outcome)
            case {"action_id": drawing.ADD_ROW | drawing.REMOVE_ROW}:
                await self._modals.change_rows(user, body["view"], action)
            case {"action_id": str(name), "value": str(card_id), "action_ts": str(ts)}:
                click = Click(
                    id=f"slack:{user}:{card_id}:{name}:{ts}",
                    channel="slack",
                    account=user,
                    card_id=card_id,
                    action=name.removeprefix(f"{FILLS_IN} "),
                    from_home=from_home,
                )
                if click.action == name:
                    await self.inbox.accept(click)
                else:
                    await self._modals.open(click, body["trigger_id"])
            case _:
                self._ignore(body)
        await ack()

    async def _on_form(self, body: Json, view: Json, ack: AsyncAck) -> None:
        await ack(await self._modals.submit(body["user"]["id"], view) or "")

    async def _on_search(self, body: Json, ack: AsyncAck) -> None:
        found = await self._modals.search(body["user"]["id"], body["view"], body["block_id"], body.get("value") or "")
        await ack(options=found)

    async def _on_typed(self, body: Json, view: Json, ack: AsyncAck) -> None:
        form = json.loads(view["private_metadata"])
        typed = view["state"]["values"][FIELD][FIELD]["value"]
        click = Click(
            id=f"slack:{view['id']}",
            channel="slack",
            account=body["user"]["id"],
            card_id=form["card"],
            action=form["action"],
            values={form["key"]: storable(typed or "")},
            from_home=form["home"],
        )
        await self.inbox.accept(click)
        await ack()

    async def _on_error(self, error: Exception, body: Json) -> BoltResponse:
        if isinstance(error, BoltUnhandledRequestError):
            # Acknowledged, so that Slack does not send it again in vain.
            self._ignore(body)
            return BoltResponse(status=200)
        if isinstance(error, NotStored):
            self.inbox.note("slack", "unread", "not_stored")
            return BoltResponse(status=NOT_STORED, body="Not stored. Please send it again.")
        self.note_malformed(error)
        return BoltResponse(status=500)

    def note_malformed(self, error: Exception) -> None:
        log.error("A Slack payload could not be read: %s", describe_fault(error))
        self.inbox.note("slack", "unread", "malformed")

    def _ignore(self, body: Json) -> None:
        event = body.get("event")
        kind = (event.get("subtype") or event.get("type")) if isinstance(event, dict) else body.get("type")
        self.inbox.note("slack", str(kind), "ignored")

    async def _open_form(self, trigger: str, form: str, *, from_home: bool) -> str:
        view = form_view(json.loads(form), from_home=from_home)
        try:
            with self._api.guard(posts=False):
                async with asyncio.timeout(_FORM_SECONDS):
                    await self._api.client.views_open(trigger_id=trigger, view=view)
        except (DeliveryFailed, TryLater) as error:
            log.warning("A form could not be opened: %s", error)
            return "form_not_opened"
        return "form_opened"


async def _already_authorised() -> AuthorizeResult:
    return AuthorizeResult(enterprise_id=None, team_id=None)


def _request(event: Json, markup: Markup, *, has_outsiders: bool) -> Request | None:
    if not all(isinstance(event.get(key), str) for key in ("user", "channel", "ts")):
        return None
    is_direct = event.get("type") == "message" and event.get("channel_type") == "im"
    if not (is_direct or event.get("type") == "app_mention"):
        return None
    if event.get("subtype") not in _NEW_INPUT or event.get("bot_id") or event.get("edited"):
        return None
    words = markup.words_of(event)
    shared = [markup.words_of(other) for other in event.get("attachments") or [] if other.get("is_share")]
    return Request(
        # One message can come as two events with different ids, so it is known by its channel and ts.
        id=f"slack:{event['channel']}:{event['ts']}",
        channel="slack",
        account=event["user"],
        text=storable(words or "\n".join(shared)),
        has_unread_quote=bool(words and any(shared)),
        files=list(map(remote_file, event.get("files") or [])),
        # Where outsiders read, it is answered as if it had been written in private.
        place=None if is_direct or has_outsiders else f"{event['channel']} {event.get('thread_ts') or event['ts']}",
    )
