"""Forms, as the places that draw them ask for them."""

from collections.abc import Mapping
from dataclasses import dataclass

from config.people import Person
from config.text import Language, Text
from config.workspace import Workspace
from engine.approvals import notices
from engine.approvals.authority import refusal_for
from engine.approvals.privacy import redacted
from engine.contracts.delivery import Message, Recipient, TryLater
from engine.contracts.form import SUBMIT, Field, Form, Option
from engine.contracts.ports import Channel, Clock, FormRefused, Receipt
from engine.contracts.request import Click
from engine.conversation.blank_forms import blank_form
from engine.conversation.entries import Entries, Filling
from engine.conversation.uploads import announced
from engine.i18n import step_wording, wording
from engine.orchestrator.inputs.fields import search
from engine.orchestrator.inputs.values import Unusable
from engine.run.state.question import Question
from engine.run.state.run import Run, run_id_of
from engine.state.store import Store


@dataclass(frozen=True)
class _Opened:
    run: Run
    card: Question
    language: Language
    filling: Filling


@dataclass(frozen=True)
class CardForms:
    workspace: Workspace
    store: Store
    entries: Entries
    channels: Mapping[str, Channel]
    clock: Clock

    async def open(self, click: Click) -> Form:
        opened = await self._opened(click)
        run, card, language = opened.run, opened.card, opened.language
        about = notices.render(card.notice, language)
        action = ("done" if card.kind == "task" else "approve") if card.is_a_step else SUBMIT
        fields = [_as_entered(field, click) for field in opened.filling.fields]
        return Form(
            card_id=card.id,
            action=action,
            title=(run.plan.task(card.task_id).title if run.plan and card.task_id else notices.title_of(run)).of(
                language
            ),
            submit=card.actions.get(action, step_wording.SUBMIT).of(language),
            zone=opened.filling.settled.reader.setting.office.timezone,
            about=about.fields if card.is_a_step else [],
            notes=about.notes if card.is_a_step else [],
            fields=fields,
        )

    async def check(self, click: Click) -> dict[str, str]:
        opened = await self._opened(click)
        return {name: error.of(opened.language) for name, error in opened.filling.errors.items()}

    async def search(self, click: Click, field: str, words: str) -> list[Option]:
        opened = await self._opened(click)
        return search(opened.filling.settled, field, words[:200], opened.language)

    async def shown(self, click: Click, receipt: Receipt) -> Message | None:
        person = self.channels[click.channel].identify(click.account)
        chat = Recipient(kind="person", id=person.id) if person else None
        stored = await self.store.deliveries.last_shown(click.card_id, chat) if chat else None
        # One that is still being sent has no receipt yet.
        if stored is None or stored.channel != click.channel or stored.receipt not in (receipt, {}):
            return None
        message, is_kept_off = stored.delivery.message, click.channel in stored.delivery.keep_off
        return redacted(message, stored.delivery.secrets) if is_kept_off else message

    async def _opened(self, click: Click) -> _Opened:
        person = await self._sender(click)
        language = click.language or person.language
        if (found := await self._card(click, person)) is None:
            raise FormRefused(wording.UNKNOWN_CARD.of(language))
        run, card = found
        if refusal := _refusal(run, card, person, click):
            raise FormRefused(refusal.of(language))
        try:
            uploads = announced(click, run.attachments)
            filling = await self.entries.filling(run, card, click, person, uploads, self.clock.now())
        except Unusable as unusable:
            raise FormRefused(unusable.reason.of(language)) from None
        return _Opened(run, card, language, filling)

    async def _card(self, click: Click, person: Person) -> tuple[Run, Question] | None:
        if click.starts_a_request:
            return blank_form(click.card_id, person, self.workspace, self.clock.now())
        stored = await self.store.runs.get(run_id_of(click.card_id))
        card = stored.run.card(click.card_id) if stored else None
        return (stored.run, card) if stored and card else None

    async def _sender(self, click: Click) -> Person:
        channel = self.channels.get(click.channel)
        try:
            if channel and (person := channel.identify(click.account)) and await channel.admits(click.account):
                return person
        except TryLater:
            raise FormRefused(step_wording.NO_FORM_HERE.en) from None
        raise FormRefused(wording.NOT_YOURS.en)


def _refusal(run: Run, card: Question, person: Person, click: Click) -> Text | None:
    if refusal := refusal_for(run, card, person, click):
        return refusal
    if not card.forms:
        return step_wording.NO_FIELDS
    # Its fields would hold what must stay off that platform.
    return step_wording.NO_FORM_HERE if click.channel in run.keep_off else None


def _as_entered(field: Field, click: Click) -> Field:
    """An entry stays as it was typed. Only rows that could be read come back with what is worked out from them."""
    is_worked_out = field.is_read_only or (field.shown and any(column.is_read_only for column in field.columns))
    if is_worked_out or field.name not in click.values:
        return field
    return field.model_copy(update={"entry": click.values[field.name]})
