"""Opening a form, changing its rows, searching its menus and handing it in, each within Slack's three seconds."""

import asyncio
import contextlib
import logging
from collections.abc import Coroutine, Mapping
from typing import Any

from adapters.pickers import DoesNotFit
from adapters.slack.api import Json, SlackApi
from adapters.slack.forms import drawing, elements
from adapters.slack.forms.filled import Filled, Metadata, field_of, inputs_of
from config.catalogues import SOURCE_LANGUAGE
from config.people import Directory
from config.text import Language
from engine.contracts.base import storable
from engine.contracts.delivery import DeliveryFailed, ReplyLost, TryLater
from engine.contracts.hashes import short_hash
from engine.contracts.ports import FormRefused, Inbox
from engine.contracts.request import Click
from engine.faults import describe_fault
from engine.i18n import _

log = logging.getLogger(__name__)

# The engine may be waiting for a tool's choices. The rest of the three seconds is for Slack, or for storing the click.
ENGINE_SECONDS = 1.2
_ACKNOWLEDGE_SECONDS = 2.5

_LOADING = _("Getting the form…")
_IN_THE_CHAT = _("This form cannot be shown here. Please go on in the chat.")
_HALF_FILLED = _("Fill this in too.")


class Modals:
    def __init__(self, api: SlackApi, inbox: Inbox, directory: Directory) -> None:
        self._api, self._inbox, self._directory = api, inbox, directory
        self._unfinished: set[asyncio.Task[None]] = set()

    async def open(self, click: Click, trigger: str) -> None:
        """Where no modal can be had, the click is stored as it is, and the form is filled in by typing."""
        making = asyncio.create_task(self._first_view(click))
        await asyncio.wait([making], timeout=ENGINE_SECONDS)
        is_late = not making.done()
        view = drawing.notice(_LOADING.of(self._language(click))) if is_late else making.result()
        try:
            view_id = view and await self._show(view, trigger)
        except (ReplyLost, TimeoutError):
            # It may be open, and then the click must not be taken for a decision.
            making.cancel()
            return
        if not view_id:
            making.cancel()
            self._inbox.note("slack", "block_actions", "form_not_opened")
            await self._inbox.accept(click)
            return
        self._inbox.note("slack", "block_actions", "form_opened")
        if is_late:
            self._go_on(self._replace_notice(view_id, click, making))

    async def change_rows(self, account: str, view: Json, action: Json) -> None:
        changing = self._go_on(self._change_rows(account, Filled(view, is_submitted=False), action))
        await asyncio.wait([changing], timeout=_ACKNOWLEDGE_SECONDS)

    async def search(self, account: str, view: Json, block_id: str, typed: str) -> list[Json]:
        click, name = _click_of(account, Filled(view, is_submitted=False)), field_of(block_id)
        forms, words = self._inbox.forms, storable(typed).strip()
        try:
            async with asyncio.timeout(_ACKNOWLEDGE_SECONDS):
                found, form = await asyncio.gather(forms.search(click, name, words), forms.open(click))
        except (FormRefused, TimeoutError):
            return []
        fields = {field.name: field for field in form.fields}
        fields |= {f"{field.name}.{column.name}": column for field in form.fields for column in field.columns}
        return elements.suggestions(found, words if name in fields and fields[name].is_open else "")

    async def submit(self, account: str, view: Json) -> Json:
        """Gives the answer that keeps the modal open, or nothing once the click is stored."""
        filled = Filled(view, is_submitted=True)
        click, errors = _click_of(account, filled), dict[str, str]()
        if filled.half_filled:
            return _errors(dict.fromkeys(filled.half_filled, _HALF_FILLED.of(self._language(click))))
        try:
            # A check that takes too long is made once the click is stored, and answered in the chat.
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(ENGINE_SECONDS):
                    errors = await self._inbox.forms.check(click)
            if errors:
                return await self._answer_with(errors, click, filled)
        except FormRefused as refusal:
            return _update(drawing.notice(str(refusal)))
        await self._inbox.accept(click)
        return {}

    async def _answer_with(self, errors: Mapping[str, str], click: Click, filled: Filled) -> Json:
        """The entries may have brought up another field or other choices, which only a new view can show."""
        with contextlib.suppress(TimeoutError, DoesNotFit):
            async with asyncio.timeout(ENGINE_SECONDS):
                form = await self._inbox.forms.open(click)
            view = drawing.modal_of(form, self._language(click), filled.metadata, filled.places, list(errors.values()))
            if not inputs_of(view) or _offered(view) != _offered(filled.view):
                return _update(view)
        return _errors(filled.by_block(errors))

    async def _first_view(self, click: Click) -> Json | None:
        try:
            form = await self._inbox.forms.open(click)
            metadata = Metadata(card=form.card_id, action=form.action, home=click.from_home)
            return drawing.modal_of(form, self._language(click), metadata, {})
        except FormRefused as refusal:
            return drawing.notice(str(refusal))
        except DoesNotFit:
            return None

    async def _replace_notice(self, view_id: str, click: Click, making: asyncio.Task[Json | None]) -> None:
        if not (view := await making):
            await self._inbox.accept(click)
        await self._replace(view or drawing.notice(_IN_THE_CHAT.of(self._language(click))), view_id)

    async def _change_rows(self, account: str, filled: Filled, action: Json) -> None:
        click, before, row = _click_of(account, filled), filled.metadata, action["value"]
        after = before.with_row(row) if action["action_id"] == drawing.ADD_ROW else before.without_row(row)
        language = self._language(click)
        try:
            form = await self._inbox.forms.open(click)
        except FormRefused as refusal:
            view = drawing.notice(str(refusal))
        else:
            try:
                view = drawing.modal_of(form, language, after, filled.places)
            except DoesNotFit:
                view = drawing.without_room(drawing.modal_of(form, language, before, filled.places), row, language)
        # With the hash, Slack refuses a change that another has overtaken.
        await self._replace(view, filled.view["id"], filled.view.get("hash"))

    async def _show(self, view: Json, trigger: str) -> str | None:
        try:
            async with asyncio.timeout(_ACKNOWLEDGE_SECONDS):
                with self._api.guard(posts=True):
                    return str((await self._api.client.views_open(trigger_id=trigger, view=view))["view"]["id"])
        except (DeliveryFailed, TryLater) as error:
            log.warning("A form could not be opened: %s", error)
            return None

    async def _replace(self, view: Json, view_id: str, seen: str | None = None) -> None:
        try:
            with self._api.guard(posts=False):
                await self._api.client.views_update(view=view, view_id=view_id, hash=seen)
        except (DeliveryFailed, TryLater) as error:
            log.warning("A form could not be changed: %s", error)

    def _go_on(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """For work that may outlast the acknowledgement."""
        self._unfinished.add(task := asyncio.create_task(work))
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._unfinished.discard(task)
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            log.error("A form could not be drawn: %s", describe_fault(error))

    def _language(self, click: Click) -> Language:
        person = self._directory.with_account("slack", click.account)
        return person.language if person else SOURCE_LANGUAGE


def _click_of(account: str, filled: Filled) -> Click:
    metadata, entries, files = filled.metadata, filled.entries, filled.files
    # The same modal is handed in again if an acknowledgement is lost, and may have been changed by then.
    content = short_hash(repr((entries, files)))
    return Click(
        id=f"slack:{account}:{filled.view['id']}:{content}",
        channel="slack",
        account=account,
        card_id=metadata.card,
        action=metadata.action,
        values=entries,
        files=files,
        from_home=metadata.home,
    )


def _offered(view: Json) -> dict[str, set[str]]:
    return {
        block["block_id"]: {option["value"] for option in block["element"].get("options", [])}
        for block in inputs_of(view)
    }


def _errors(by_block: Mapping[str, str]) -> Json:
    return {"response_action": "errors", "errors": by_block}


def _update(view: Json) -> Json:
    return {"response_action": "update", "view": view}
