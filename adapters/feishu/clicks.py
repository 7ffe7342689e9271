"""Answering a click within Feishu's three seconds. It is never sent again, so its fate is told in the answer."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from adapters.feishu import cards, forms
from adapters.feishu.api import Json
from adapters.pickers import NO_ROOM, DoesNotFit
from config.catalogues import SOURCE_LANGUAGE
from config.people import Directory
from config.text import Language
from engine.contracts.ports import FormRefused, Inbox, NotStored
from engine.contracts.request import Click
from engine.i18n import _
from engine.local_tier import LocalTier

ANSWER_SECONDS = 2.6
# The engine may be waiting for a tool's choices. The rest of the time is for storing the click.
_CHECK_SECONDS = 1.2
# For the answer to reach Feishu.
_SETTLE_SECONDS = 0.25
_TRY_AGAIN = _("That was not saved. Please try again.")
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


class Clicks:
    def __init__(self, inbox: Inbox, directory: Directory, open_clicks: OpenClicks) -> None:
        self._inbox, self._directory, self._open_clicks = inbox, directory, open_clicks

    async def answer(self, event_id: str, event: Json) -> Json:
        origin = {"id": f"feishu:{event_id}", "channel": "feishu", "account": event["operator"]["open_id"]}
        person = self._directory.with_account("feishu", origin["account"])
        language = person.language if person else SOURCE_LANGUAGE
        try:
            async with (
                asyncio.timeout(ANSWER_SECONDS),
                self._open_clicks.answering(event["context"]["open_message_id"], event_id),
            ):
                return await self._act(origin, event["action"], language)
        except FormRefused as refusal:
            return _toast("warning", str(refusal))
        except (NotStored, TimeoutError):
            self._inbox.note("feishu", "card.action.trigger", "not_stored")
            return _toast("error", _TRY_AGAIN.of(language))

    async def _act(self, origin: Json, action: Json, language: Language) -> Json:
        entered = action.get("form_value") or {}
        match str(action.get("name") or "").split("|"), action.get("value"):
            case [cards.BOX | cards.OWN_BOX as kind, card_id, name], _:
                click = Click(**origin, card_id=card_id, action=name, values=entered)
                return await (self._hand_in(click) if kind == cards.BOX else self._store(click))
            case [cards.FORM | forms.ADD_ROW, card_id, name, *longer], _:
                filled = forms.Filled(entered)
                if filled.is_half_filled:
                    return _toast("warning", _HALF_FILLED.of(language))
                click = Click(**origin, card_id=card_id, action=name, values=filled.entries)
                return await (self._add_row(click, longer[0], language) if longer else self._submit(click, language))
            case _, {"card": str(card_id), "action": str(name), **rest}:
                click = Click(**origin, card_id=card_id, action=name)
                if opened := await self._opened(click, rest.get("opens"), language):
                    self._inbox.note("feishu", "card.action.trigger", "form_opened")
                    return _replacing(opened)
                # Where no form can be had, it is filled in by typing.
                return await self._store(click) if name else {}
        self._inbox.note("feishu", "card.action.trigger", "ignored")
        return {}

    async def _opened(self, click: Click, opens: object, language: Language) -> Json | None:
        if opens == cards.FORM:
            with contextlib.suppress(DoesNotFit):
                return forms.card_of(await self._inbox.forms.open(click), language)
        if opens not in (cards.BOX, cards.CARD) or not (shown := await self._inbox.forms.shown(click)):
            return None
        part = cards.split(shown)[-1]
        for action in part.card.actions if part.card else []:
            if action.id == click.action and action.form:
                controls = [
                    cards.box_form(cards.BOX, click.card_id, action.form),
                    forms.back_button(click.card_id, language),
                ]
                return cards.framed(part, controls)
        return cards.card_of(part)

    async def _add_row(self, click: Click, name: str, language: Language) -> Json:
        try:
            return _replacing(forms.card_of(await self._inbox.forms.open(click), language, longer=name))
        except DoesNotFit:
            return _toast("warning", NO_ROOM.of(language))

    async def _submit(self, click: Click, language: Language) -> Json:
        # A check that takes too long is made once the click is stored, and answered in the chat.
        with contextlib.suppress(TimeoutError, DoesNotFit):
            async with asyncio.timeout(_CHECK_SECONDS):
                if errors := await self._inbox.forms.check(click):
                    form = await self._inbox.forms.open(click)
                    # No control takes a file, so the chat asks for it.
                    files = {field.name for field in form.fields if field.widget == "file"}
                    if mendable := [error for name, error in errors.items() if name not in files]:
                        return _replacing(forms.card_of(form, language, mendable))
        return await self._hand_in(click)

    async def _hand_in(self, click: Click) -> Json:
        """The card comes back in the form's place, since the click may leave it open."""
        shown = await self._inbox.forms.shown(click)
        await self._store(click)
        return _replacing(cards.card_of(cards.split(shown)[-1])) if shown else {}

    async def _store(self, click: Click) -> Json:
        await self._inbox.accept(click)
        return {}


def _toast(kind: str, words: str) -> Json:
    return {"toast": {"type": kind, "content": words}}


def _replacing(card: Json) -> Json:
    return {"card": {"type": "raw", "data": card}}
