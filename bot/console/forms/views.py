"""Showing a card's form, and handing it in. That is a click like any other, so the engine checks all of it again."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from bot.console import wording
from bot.console.forms.access import Access, actions_on
from bot.console.forms.posting import FILE_LIMITS, Posted, discard_uploads
from bot.console.forms.sheet import Sheet
from bot.console.pages import page, see_other
from bot.console.runs import outcomes
from bot.console.visitor import Refused
from bot.server.handling import NotYet, verdict_on
from bot.wiring import Running
from config.text import Language
from engine.approvals import form_links, notices
from engine.approvals.authority import is_requester
from engine.approvals.status import headline
from engine.contracts.card import Action
from engine.contracts.form import Form, Option
from engine.contracts.ports import FormRefused
from engine.contracts.request import MAX_FILE_BYTES, MAX_FILES, MAX_MESSAGE_CHARACTERS, Click
from engine.i18n import _
from engine.i18n.wording import ALREADY_CLOSED
from engine.run.state.run import Run

NOT_TAKEN = _("It was not taken. Please look at the chat.")
NOT_CONFIRMED = _("It is not confirmed yet. Press the button again in a moment: it cannot be taken twice.")
_HAS_ERRORS = _("Nothing has been sent yet. Please correct what is marked.")


@dataclass
class FormView:
    running: Running
    access: Access
    # Of one drawing of the page, so that posting it twice is one click.
    nonce: str = ""

    async def show(self, *, is_card_wanted: bool) -> web.Response:
        if is_card_wanted or not self._opener:
            return self._card()
        try:
            return self._sheet(Sheet(await self._open(), {}))
        except FormRefused as refusal:
            return self._card(str(refusal), 409)

    async def take(self, posted: Posted) -> web.Response:
        card, person, action = self.access.card, self.access.person, posted.values.get(":action", "")
        click = self._click(action, id=_click_id(self.access, posted))
        if click.id in self.access.run.applied:
            return await self._onward(self.access.run)
        if outcome := card.outcome_for(person):
            return self._card(ALREADY_CLOSED.format(outcome=outcome).of(self._language), 409)
        if action in (button.id for button in self._buttons):
            return await self._hand_in(click, posted)
        try:
            sheet = await self._read(posted)
            if not action:
                await self._rearrange(sheet, posted)
                return await self._redrawn(sheet)
        except FormRefused as refusal:
            return self._card(str(refusal), 409)
        if action != sheet.form.action:
            raise Refused(400, wording.NOT_POSSIBLE)
        return await self._submit(sheet, click, posted)

    async def _read(self, posted: Posted) -> Sheet:
        sheet = Sheet.of(await self._open(), posted, self._language)
        # A field whose choices depend on other entries is there only once those are.
        if not all(map(sheet.field_at, posted.values.getall(":field", []))):
            later = (await self._open(values=sheet.filled)).fields
            fields = [*sheet.form.fields, *(field for field in later if not sheet.field_at(field.name))]
            return Sheet.of(sheet.form.model_copy(update={"fields": fields}), posted, self._language)
        return sheet

    async def _rearrange(self, sheet: Sheet, posted: Posted) -> None:
        """What the buttons within a form do. None of it reaches the request."""
        sheet.add_row(posted.values.get(":add", ""))
        sheet.remove_row(posted.values.get(":remove", ""))
        path = posted.values.get(":search", "")
        if searched := sheet.field_at(path):
            # The words were for finding an option, and are no entry.
            words = posted.values.pop(f"{path}:words", "")
            sheet.entries = Sheet.of(sheet.form, posted, self._language).entries
            found = await self._search(sheet, path, words)
            sheet.matches[path] = [*found, Option(value=words, label=words)] if words and searched.is_open else found

    async def _search(self, sheet: Sheet, path: str, words: str) -> list[Option]:
        without_row = ".".join(path.split(".")[::2])
        click = self._click(sheet.form.action, values=sheet.filled)
        return await self.running.engine.forms.search(click, without_row, words)

    async def _offer_near_matches(self, sheet: Sheet) -> None:
        for field in sheet.form.fields:
            words = sheet.entries.get(field.name)
            is_unclear = words and field.is_searched and field.name in sheet.errors
            if is_unclear and isinstance(words, str) and (near := await self._search(sheet, field.name, words)):
                sheet.matches[field.name] = near

    async def _submit(self, sheet: Sheet, click: Click, posted: Posted) -> web.Response:
        # Errors count rows without the blank ones.
        sheet.entries = sheet.filled
        files = {name: [one.attachment(self.access) for one in some] for name, some in sheet.uploads.items() if some}
        click = click.model_copy(update={"values": sheet.filled, "attachments": files})
        try:
            found = await self.running.engine.forms.check(click)
            sheet.errors = found | sheet.open_ranges(self._language) | sheet.errors
            await self._offer_near_matches(sheet)
        except FormRefused as refusal:
            return await self._redrawn(sheet, str(refusal), 422)
        if sheet.errors:
            return await self._redrawn(sheet, _HAS_ERRORS.of(self._language), 422)
        return await self._hand_in(click, posted, sheet)

    async def _hand_in(self, click: Click, posted: Posted, sheet: Sheet | None = None) -> web.Response:
        try:
            verdict = await verdict_on(self.running, click)
        except NotYet:
            self.nonce, alert = posted.values.get(":nonce", ""), NOT_CONFIRMED.of(self._language)
            return self._sheet(sheet, alert, 503) if sheet else self._card(alert, 503)
        if verdict.is_taken:
            await discard_uploads(self.running, click)
            return await self._onward(verdict.run)
        self.access = self.access.to(verdict.run, verdict.run.card(click.card_id) or self.access.card)
        alert = verdict.reply or NOT_TAKEN.of(self._language)
        return self._sheet(sheet, alert, 409) if sheet and self._opener else self._card(alert, 409)

    async def _onward(self, run: Run) -> web.Response:
        """To what a request's own form has led to, such as its confirmation. Otherwise to this card's outcome."""
        card = self.access.card
        following = [] if card.task_id else [other for other in run.open_questions if other.task_id is None]
        mine = [other for other in following if self.access.person.id in (person.id for person in other.awaited)]
        if (visitor := self.access.visitor) and not mine:
            outcome = (run.card(card.id) or card).outcome_for(self.access.person)
            return outcomes.told(visitor, await outcomes.settled(visitor, run.id), outcome)
        return see_other(f"{self.access.to(run, mine[-1] if mine else card).path}&review")

    @property
    def _language(self) -> Language:
        return self.access.reader.language

    @property
    def _actions(self) -> list[Action]:
        return actions_on(self.access.run, self.access.card, self.access.reader)

    @property
    def _opener(self) -> Action | None:
        return next((action for action in self._actions if action.opens_form), None)

    @property
    def _buttons(self) -> list[Action]:
        """Only a requester's own cards are answered here without a form."""
        run, card = self.access.run, self.access.card
        plain = [] if card.task_id else [action for action in self._actions if not (action.opens_form or action.form)]
        return [action for action in plain if form_links.may_click(run, card, action.id)]

    def _click(self, action: str, **rest: Any) -> Click:
        origin = {"id": "unsent", "channel": form_links.CHANNEL, "account": self.access.person.id}
        return Click(**(origin | rest), card_id=self.access.card.id, action=action, language=self._language)

    async def _open(self, **rest: Any) -> Form:
        if self._opener is None:
            raise Refused(400, wording.NOT_POSSIBLE)
        return await self.running.engine.forms.open(self._click(self._opener.id, **rest))

    async def _redrawn(self, sheet: Sheet, alert: str = "", status: int = 200) -> web.Response:
        """With the totals and the choices that follow from what is entered now."""
        try:
            sheet.follow(await self._open(values=sheet.filled))
        except FormRefused as refusal:
            sheet.follow(None)
            alert = str(refusal)
        return self._sheet(sheet, alert, status)

    def _sheet(self, sheet: Sheet, alert: str = "", status: int = 200) -> web.Response:
        limits = {"files": MAX_FILES, "bytes": MAX_FILE_BYTES, "characters": MAX_MESSAGE_CHARACTERS}
        return self._page("form", alert, status, sheet=sheet, limits=limits, file_limits=FILE_LIMITS)

    def _card(self, alert: str = "", status: int = 200) -> web.Response:
        run, card, person = self.access.run, self.access.card, self.access.reader
        is_own, buttons = is_requester(run, person), self._buttons
        return self._page(
            "card",
            alert,
            status,
            title=notices.title_of(run),
            message=notices.card_message(run, card, person),
            buttons=buttons,
            opener=self._opener,
            needs_chat=any(not (action in buttons or action.opens_form) for action in self._actions),
            standing=[headline(run, to_requester=True), run.ending and run.ending.reason] if is_own else [],
        )

    def _page(self, template: str, alert: str, status: int, **values: Any) -> web.Response:
        values |= {"alert": alert, "access": self.access, "nonce": self.nonce or secrets.token_hex(8)}
        if visitor := self.access.visitor:
            return visitor.page(template, status, **values)
        return page(template, self._language, status=status, **values)


def _click_id(access: Access, posted: Posted) -> str:
    """The same for the same post, and another if anything in it has changed."""
    post = repr([access.card.id, access.person.id, sorted(posted.values.items())])
    return f"page {hashlib.sha256(post.encode()).hexdigest()}"
