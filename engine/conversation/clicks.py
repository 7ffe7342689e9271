"""A click: which run it is for, and what the directory says of it now."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from config.people import Person
from config.text import Text
from config.workspace import Workspace
from engine.approvals import digests, notices
from engine.approvals.approvers import ApproverResolver
from engine.approvals.authority import refusal_for
from engine.contracts import answer, events, inquiry
from engine.contracts.form import SUBMIT
from engine.contracts.ports import Channel
from engine.contracts.request import ATTACH, Click, Request
from engine.conversation import uploads
from engine.conversation.answer_clicks import AnswerClicks
from engine.conversation.digest_clicks import decide_together
from engine.conversation.entries import ENTERING, Entries, has_stray_values
from engine.conversation.files import attaching
from engine.conversation.messages import Messages
from engine.conversation.open_cards import CardHandler, handler_of
from engine.conversation.routed import RoutedEvent, prompt, reply
from engine.conversation.teaching import Teaching
from engine.i18n import step_wording, wording
from engine.nlp.people import read_people
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.values import Unusable
from engine.run.effects import AddEvent
from engine.run.machine.read_backs import NEW_REQUEST
from engine.run.machine.tickets import supplied_in
from engine.run.state.question import Question, ReadBack
from engine.run.state.run import Run, run_id_of
from engine.state.repositories.runs import StoredRun
from engine.state.store import Store

_AROUND_A_NAME = re.compile(r"\b(?:transfer|add|ask|it|to|please|thanks)\b|转交?|加签?|改派|谢谢|[给请让吧]|\W")
_NAME_SOMEONE = ("transfer", "add_signer", "reassign")


@dataclass(frozen=True)
class Clicks:
    workspace: Workspace
    store: Store
    messages: Messages
    teaching: Teaching
    entries: Entries
    channels: Mapping[str, Channel]
    handlers: Sequence[CardHandler]

    async def route(self, click: Click, person: Person, now: datetime, *, is_typed: bool = False) -> RoutedEvent:
        if handler := handler_of(click.card_id, self.handlers):
            return await handler.clicked(click, person, now)
        if click.card_id.startswith(inquiry.PREFIX):
            return await self.teaching.clicked(click, person, now, is_typed=is_typed)
        if click.card_id.startswith(answer.PREFIX):
            under_answers = AnswerClicks(self.workspace, self.store, self.messages.questions, self.messages.is_dry_run)
            return await under_answers.route(click, person, now, is_typed=is_typed)
        if click.card_id.startswith(digests.PREFIX):
            return await decide_together(self.store, click, person, is_typed=is_typed)
        run_id = run_id_of(click.card_id)
        if (stored := await self.store.runs.get(run_id)) is None:
            is_held = self.store.runs.is_set_aside(run_id)
            words = wording.REQUEST_UNREADABLE.format(id=run_id) if is_held else wording.UNKNOWN_CARD
            return RoutedEvent("unknown_card", [reply(click, person, words)])
        run, settings = stored.run, self.workspace.settings
        event = events.Clicked(click=click, person=person, lapses_at=now + settings.drafts_lapse_after)
        question = run.card(click.card_id)
        is_own = click.card_id == run.status_card and person.id == run.principal.answerable
        if is_own and click.action == ATTACH:
            return await self._attach(stored, click, person, now)
        if question is None or refusal_for(run, question, person, click):
            return RoutedEvent("applied" if is_own else "refused", run=stored, events=[event])
        if read_back := run.read_back(click.card_id):
            return await self._on_read_back(stored, read_back, event, now)
        if click.action == SUBMIT or (question.forms and click.action in ENTERING):
            return await self._with_entries(stored, question, event, now, is_typed=is_typed)
        if click.action in ENTERING and has_stray_values(click):
            return RoutedEvent("refused", [reply(click, person, step_wording.NO_FIELDS)])
        others = self._people_in(click.typed) if click.action in _NAME_SOMEONE else []
        if others and not self._is_only_a_name(click.typed):
            return prompt(
                click, person, wording.NAME_ALONE.format(question=wording.PROMPTS[click.action][1]), is_typed=is_typed
            )
        if problem := _lacking(event, others):
            return prompt(click, person, problem, is_typed=is_typed)
        update = {
            "click": click.model_copy(update={"action": "reject"}) if click.action == "reject_why" else click,
            "other": next(iter(others), None),
        } | await self._as_things_stand(run, question, event, now)
        return RoutedEvent("applied", run=stored, events=[event.model_copy(update=update)])

    async def _attach(self, stored: StoredRun, click: Click, person: Person, now: datetime) -> RoutedEvent:
        run = stored.run
        try:
            files = await uploads.fetched(click, run, self.channels[click.channel], self.store.artifacts)
        except Unusable as unusable:
            return RoutedEvent("refused", [reply(click, person, unusable.reason)])
        attached = await attaching(click.id, files.files, run, run.draft, self.workspace, self.store, now)
        return RoutedEvent("applied", run=stored, events=[attached])

    async def _with_entries(
        self, stored: StoredRun, card: Question, event: events.Clicked, now: datetime, *, is_typed: bool
    ) -> RoutedEvent:
        run, click, person = stored.run, event.click, event.person
        if is_typed and not click.continues:
            # As a stored click, since only such a one can be answered by the next message.
            words = {"said": click.words("reason") if card.is_a_step else "", "values": {}, "id": f"{click.id} typed"}
            return RoutedEvent("prompted_again", effects=[AddEvent(click.model_copy(update=words))])
        try:
            files = await uploads.fetched(click, run, self.channels[click.channel], self.store.artifacts)
            filling = await self.entries.filling(run, card, click, person, files, now)
        except Unusable as unusable:
            return RoutedEvent("prompted_again" if is_typed else "refused", [reply(click, person, unusable.reason)])
        entered: events.Entered | None = filling.entered
        is_tentative = card.is_a_step and (is_typed or click.is_uncertain or bool(click.said))
        # A field may be called `reason`, and is then no comment.
        comment = {} if any(field.name == "reason" for field in filling.fields) else {"reason": click.words("reason")}
        if click.said and filling.is_idle and not click.continues:
            # The words are then only a comment.
            entered, comment = None, {"reason": click.said}
        action = "approve" if click.action == "change" else click.action
        update = {
            "click": click.model_copy(update={"action": action, "values": comment}),
            "entered": entered,
            "is_tentative": is_tentative,
            "may_be_a_request": bool(click.said) and await self.messages.is_new_request(click.said, "send_back"),
        } | await self._as_things_stand(run, card, event, now)
        is_open = is_tentative or filling.entered.question
        outcome = ("prompted_again" if is_typed else "prompted") if is_open else "applied"
        return RoutedEvent(outcome, run=stored, events=[event.model_copy(update=update)])

    async def _on_read_back(
        self, stored: StoredRun, read_back: ReadBack, event: events.Clicked, now: datetime
    ) -> RoutedEvent:
        origin = event.click.origin | {"id": f"{event.click.id} meant"}
        if event.click.action == NEW_REQUEST:
            return RoutedEvent(
                "applied", run=stored, events=[event], effects=[AddEvent(Request(**origin, text=read_back.reason))]
            )
        if event.click.action != "confirm":
            return RoutedEvent("applied", run=stored, events=[event])
        words = {"continues": True} if read_back.continues else {"values": {"reason": read_back.reason}}
        decision = Click(**origin, card_id=read_back.card_id, action=read_back.action, **words)
        routed = await self.route(decision, event.person, now)
        routed.events.insert(0, event)
        return routed

    async def _as_things_stand(
        self, run: Run, question: Question, event: events.Clicked, now: datetime
    ) -> dict[str, object]:
        if run.plan and question.is_a_step:
            away = await self.store.delegations.not_over(now)
            approvers = ApproverResolver(self.workspace, away, now)
            return {"panel": approvers.of(run, run.plan.task(question.task_id or ""))}
        if run.plan and event.click.action == "confirm":
            if await self.messages.is_outdated(run, event.person, now):
                return {"standing": "rules_changed"}
            if await self.store.reservations.taken(run.plan.reservations, run.id):
                return {"standing": "reservation_taken"}
        return {}

    def _people_in(self, words: str) -> list[Person]:
        directory = self.workspace.directory
        if person := directory.get(words.strip().removeprefix("@")):
            return [person]
        named = [person for span in read_people(normalise(words), directory) for person in span.value]
        return list({person.id: person for person in named}.values())

    def _is_only_a_name(self, words: str) -> bool:
        """Whatever else is said may be "not her"."""
        text, directory = normalise(words), self.workspace.directory
        for span in reversed(read_people(text, directory)):
            text = f"{text[: span.start]} {text[span.end :]}"
        return bool(directory.get(words.strip().removeprefix("@"))) or not _AROUND_A_NAME.sub("", text)


def _lacking(event: events.Clicked, others: list[Person]) -> Text | None:
    """What to ask for, if the click's action needs words that it does not have."""
    action, words = event.click.action, event.click.typed.strip()
    if action not in wording.PROMPTS:
        return None
    question = wording.PROMPTS[action][1]
    if words and action in _NAME_SOMEONE and len(others) != 1:
        ids = notices.names(other.model_copy(update={"name": f"{other.name} ({other.id})"}) for other in others)
        return wording.WHICH_PERSON.format(names=ids) if others else wording.NOBODY_CALLED.format(question=question)
    if words and action == "supply":
        try:
            supplied_in(event)
        except ValueError:
            return wording.NOT_JSON.format(question=question)
    return None if words else question
