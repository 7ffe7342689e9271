"""Answering a click within Feishu's three seconds. It is never sent again, so its fate is told in the answer."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable
from dataclasses import dataclass

from adapters.feishu import cards, forms
from adapters.feishu.api import Json
from adapters.pickers import NO_ROOM, DoesNotFit
from config.catalogues import SOURCE_LANGUAGE
from config.people import Directory
from config.text import Language
from engine.contracts.delivery import Message
from engine.contracts.ports import FormRefused, Inbox, NotStored
from engine.contracts.request import Click
from engine.faults import describe_fault
from engine.i18n import _
from engine.local_tier import LocalTier

log = logging.getLogger(__name__)

ANSWER_SECONDS = 2.6
_KIND = "card.action.trigger"
# The engine may be waiting for a tool's choices. The rest of the time is for storing the click.
_CHECK_SECONDS = 1.2
# For the answer to reach Feishu.
_SETTLE_SECONDS = 0.25
_TRY_AGAIN = _("That may not have been saved. If nothing changes here, please try again.")
_HALF_FILLED = _("A date or a time is only half filled in.")


class OpenClicks:
    """The cards whose click is being answered. Feishu undoes a change that comes before the answer."""

    def __init__(self, shared: LocalTier) -> None:
        self._shared = shared
        self._releases: set[asyncio.Task[None]] = set()

    @contextlib.asynccontextmanager
    async def answering(self, message_id: str, click_id: str) -> AsyncIterator[None]:
        await self._shared.put(f"feishu click {message_id}", {click_id: "open"}, ANSWER_SECONDS + 1)
        try:
            yield
        finally:
            self._releases.add(task := asyncio.create_task(self._release(message_id, click_id)))
            task.add_done_callback(self._releases.discard)

    async def _release(self, message_id: str, click_id: str) -> None:
        await asyncio.sleep(_SETTLE_SECONDS)
        await self._shared.put(f"feishu click {message_id}", {click_id: None}, ANSWER_SECONDS + 1)

    async def until_answered(self, message_id: str) -> None:
        while await self._shared.fields(f"feishu click {message_id}"):  # noqa: ASYNC110 - Another worker may have it.
            await asyncio.sleep(_SETTLE_SECONDS / 5)


async def answer(event_id: str, event: Json, inbox: Inbox, directory: Directory, open_clicks: OpenClicks) -> Json:
    origin = {"id": f"feishu:{event_id}", "channel": "feishu", "account": event["operator"]["open_id"]}
    person, message_id = directory.with_account("feishu", origin["account"]), event["context"]["open_message_id"]
    answering = _Answering(inbox, origin, message_id, person.language if person else SOURCE_LANGUAGE)
    try:
        async with asyncio.timeout(ANSWER_SECONDS), open_clicks.answering(message_id, event_id):
            return await answering.act(event["action"])
    except (NotStored, TimeoutError):
        pass
    except Exception as error:  # noqa: BLE001 - Whatever it was, the person must hear of it.
        log.error("A click in Feishu could not be taken: %s", describe_fault(error))
    inbox.note("feishu", _KIND, "not_stored")
    return _toast("error", _TRY_AGAIN.of(answering.language))


@dataclass(frozen=True)
class _Answering:
    inbox: Inbox
    origin: Json
    message_id: str
    language: Language

    async def act(self, action: Json) -> Json:
        entered = action.get("form_value") or {}
        match str(action.get("name") or "").split("|"), action.get("value"):
            case [cards.BOX | cards.IN_A_GROUP as kind, card_id, name], _:
                click = Click(**self.origin, card_id=card_id, action=name, values=entered)
                return await self._store(click, is_private=kind == cards.BOX)
            case [cards.FORM | forms.ADD_ROW, card_id, name, *longer], _:
                filled = forms.Filled(entered)
                if filled.is_half_filled:
                    return _toast("warning", _HALF_FILLED.of(self.language))
                click = Click(**self.origin, card_id=card_id, action=name, values=filled.entries)
                return await self._or_refusal(click, self._add_row(click, longer[0]) if longer else self._submit(click))
            case _, {"card": str(card_id), "action": str(name), **rest}:
                click = Click(**self.origin, card_id=card_id, action=name)
                return await self._press(click, rest.get("does"))
        self.inbox.note("feishu", _KIND, "ignored")
        return {}

    async def _or_refusal(self, click: Click, work: Awaitable[Json]) -> Json:
        try:
            return await work
        except FormRefused as refusal:
            return _toast("warning", str(refusal)) | await self._as_it_stands(click)

    async def _press(self, click: Click, does: object) -> Json:
        if does == cards.BACK:
            return await self._as_it_stands(click)
        if does in (cards.FORM, cards.BOX) and (opened := await self._opened(click, does)):
            self.inbox.note("feishu", _KIND, "form_opened")
            return _replacing(opened)
        # Where no form can be had, the chat asks for its fields, or says why not.
        return await self._store(click, is_private=does != cards.IN_A_GROUP)

    async def _opened(self, click: Click, kind: object) -> Json | None:
        if kind == cards.FORM:
            try:
                return forms.card_of(await self.inbox.forms.open(click), self.language)
            except (DoesNotFit, FormRefused):
                return None
        if not ((shown := await self._shown(click)) and shown.card):
            return None
        for action in shown.card.actions:
            if action.id == click.action and action.form:
                box = cards.box_form(cards.BOX, click.card_id, action.form)
                return cards.framed(shown, [box, forms.back_button(click.card_id, self.language)])
        return None

    async def _add_row(self, click: Click, name: str) -> Json:
        try:
            return _replacing(forms.card_of(await self.inbox.forms.open(click), self.language, longer=name))
        except DoesNotFit:
            return _toast("warning", NO_ROOM.of(self.language))

    async def _submit(self, click: Click) -> Json:
        # A check that takes too long is made once the click is stored, and answered in the chat.
        with contextlib.suppress(TimeoutError, DoesNotFit):
            async with asyncio.timeout(_CHECK_SECONDS):
                if errors := await self.inbox.forms.check(click):
                    form = await self.inbox.forms.open(click)
                    # No control takes a file, so the chat asks for it.
                    files = {field.name for field in form.fields if field.widget == "file"}
                    if mendable := [error for name, error in errors.items() if name not in files]:
                        return _replacing(forms.card_of(form, self.language, mendable))
        return await self._store(click, is_private=True)

    async def _store(self, click: Click, *, is_private: bool) -> Json:
        """An answer without a card would bring back the one that was clicked, even if it has since been closed."""
        standing = await self._as_it_stands(click) if is_private else {}
        await self.inbox.accept(click)
        return standing

    async def _as_it_stands(self, click: Click) -> Json:
        shown = await self._shown(click)
        return _replacing(cards.card_of(shown)) if shown else {}

    async def _shown(self, click: Click) -> Message | None:
        shown = await self.inbox.forms.shown(click, {"card": self.message_id})
        return cards.split(shown.model_copy(update={"attachments": []}))[-1] if shown else None


def _toast(kind: str, words: str) -> Json:
    return {"toast": {"type": kind, "content": words}}


def _replacing(card: Json) -> Json:
    return {"card": {"type": "raw", "data": card}}
