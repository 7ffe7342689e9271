"""A click, or words that stand for one: which run it is for, and what the directory says of it now."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from config.people import Person
from config.text import Text
from config.workspace import Workspace
from engine.approvals import digests, notices
from engine.approvals.approvers import ApproverResolver
from engine.approvals.authority import refusal_for
from engine.contracts import events, inquiry
from engine.contracts.card import CODE_CHARACTERS, Card
from engine.contracts.delivery import Delivery, Recipient
from engine.contracts.draft import Entering
from engine.contracts.form import SUBMIT
from engine.contracts.ports import Channel
from engine.contracts.request import Click, Request
from engine.conversation import uploads
from engine.conversation.entries import ENTERING, Entries, has_stray_values
from engine.conversation.messages import Messages
from engine.conversation.routed import RoutedEvent, prompt, reply
from engine.conversation.teaching import Teaching
from engine.i18n import step_wording, wording
from engine.i18n.punctuation import SENTENCES
from engine.nlp.people import read_people
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.base import Unusable
from engine.run.effects import AddEvent
from engine.run.machine.read_backs import NEW_REQUEST
from engine.run.machine.step import reply_id
from engine.run.machine.tickets import supplied_in
from engine.run.state.question import QUESTION_MARK, Question, ReadBack
from engine.run.state.run import Run, run_id_of
from engine.state.repositories.events import StoredEvent
from engine.state.repositories.runs import StoredRun
from engine.state.store import Store

# How long after a button that needs words the next message is taken for them. A reason is shown back first.
_PROMPT_LASTS, _REASON_PROMPT_LASTS = timedelta(minutes=10), timedelta(hours=12)
_TYPED = re.compile(rf"(?P<action>.{{1,80}}?) ?(?P<code>[0-9a-f]{{{CODE_CHARACTERS}}})(?![0-9a-z])[ ,:]*(?P<rest>.*)")
_AROUND_A_NAME = re.compile(r"\b(?:transfer|add|ask|it|to|please|thanks)\b|转交?|加签?|改派|谢谢|[给请让吧]|\W")
_NAME_SOMEONE = ("transfer", "add_signer", "reassign")
_SPEAK = ("ask", "comment", "reply")


@dataclass(frozen=True)
class Clicks:
    workspace: Workspace
    store: Store
    messages: Messages
    teaching: Teaching
    entries: Entries
    channels: Mapping[str, Channel]

    async def typed(self, request: Request, person: Person) -> Click | None:
        """ "Approve 3fa9c1" is a click on the card with that code, if this person was sent one."""
        if not (typed := _TYPED.fullmatch(normalise(request.text))):
            return None
        if (card := await self.store.deliveries.card_ending_in(typed["code"], _to(person))) is None:
            return None
        stored = await self.store.runs.get(run_id_of(card.id))
        question = stored and stored.run.card(card.id)
        labels = (
            (question and question.actions) or dict(await self.teaching.actions_on(card.id)) or wording.DIGEST_WORDS
        )
        named = {
            normalise(word).rstrip("."): key
            for key, label in labels.items()
            for word in (key, *label.variants.values())
        }
        at = request.text.lower().find(typed["code"])
        words = request.text[at + CODE_CHARACTERS :].lstrip(" ,:，：") if at >= 0 else typed["rest"]
        action = named.get(typed["action"].rstrip("."), "unknown")
        return Click(**request.origin, card_id=card.id, action=action, values={"reason": words})

    async def under_a_question(self, request: Request, person: Person, typed_at: datetime) -> Click | None:
        """Words that are typed straight under an approver's question may be its answer."""
        if request.place or request.files or not request.text.strip():
            return None
        last = await self.store.deliveries.last_slot(_to(person), typed_at) or ""
        if QUESTION_MARK in last and await self._open_card(last):
            return Click(**request.origin, card_id=last, action="reply", values={"text": request.text})
        return None

    async def answered(self, click: Click, request: Request, person: Person, now: datetime) -> RoutedEvent | None:
        """What a message does as the words of this click. None if it is a new request instead."""
        if click.action in _SPEAK and await self.messages.may_be_a_request(request.text):
            return await self.tentative(click.model_copy(update={"values": {"reason": request.text}}), person, now)
        if asks_for_a_reason(click):
            return await self.tentative(click, person, now)
        if click.action not in (*_SPEAK, *ENTERING) and await self.messages.is_new_request(request.text, click.action):
            return None
        routed = await self.route(click, person, now, is_typed=True)
        # Words that finish a step are shown back, with a way to call them a request. Others would be swallowed.
        is_swallowed = any(
            isinstance(event, events.Clicked) and event.may_be_a_request and event.entered and event.entered.question
            for event in routed.events
        )
        return None if is_swallowed else routed

    async def prompted(self, stored: StoredEvent, request: Request, person: Person) -> Click | None:
        """The click whose words this message may be."""
        click = await self.store.events.open_prompt(stored, stored.received_at - _REASON_PROMPT_LASTS)
        card = await self._open_card(click.card_id) if click else None
        if click and not (card and (asks_for_a_reason(click) or click.action in ENTERING)):
            click = await self.store.events.open_prompt(stored, stored.received_at - _PROMPT_LASTS)
        if click is None or request.place:
            return None
        if card and card.forms and click.action in ENTERING:
            return _continued(click, request, card.entering.get(person.id))
        if request.files or not request.text.strip():
            return None
        return click.model_copy(update=request.origin | {"values": {"reason": request.text}, "from_home": False})

    async def _open_card(self, card_id: str) -> Question | None:
        stored = await self.store.runs.get(run_id_of(card_id))
        return next((card for card in stored.run.open_questions if card.id == card_id), None) if stored else None

    async def tentative(self, click: Click, person: Person, now: datetime) -> RoutedEvent:
        """A decision that was read from a message is shown back, and waits for a click."""
        routed = await self.route(click, person, now, is_typed=True)
        if not (routed.outcome == "applied" and isinstance(event := routed.events[0], events.Clicked)):
            return routed
        is_request = click.action in _SPEAK or (
            bool(click.typed) and await self.messages.is_new_request(click.typed, click.action)
        )
        event = event.model_copy(update={"click": click, "is_tentative": True, "may_be_a_request": is_request})
        # The next message may be the reason, typed better.
        return RoutedEvent("prompted_again", run=routed.run, events=[event])

    async def route(self, click: Click, person: Person, now: datetime, *, is_typed: bool = False) -> RoutedEvent:
        if click.card_id.startswith(inquiry.PREFIX):
            return await self.teaching.clicked(click, person, now, is_typed=is_typed)
        if click.card_id.startswith(digests.PREFIX):
            return await self._on_digest(click, person, is_typed)
        run_id = run_id_of(click.card_id)
        if (stored := await self.store.runs.get(run_id)) is None:
            is_held = self.store.runs.is_set_aside(run_id)
            words = wording.REQUEST_UNREADABLE.format(id=run_id) if is_held else wording.UNKNOWN_CARD
            return RoutedEvent("unknown_card", [reply(click, person, words)])
        run, settings = stored.run, self.workspace.settings
        event = events.Clicked(click=click, person=person, lapses_at=now + settings.drafts_lapse_after)
        question = run.card(click.card_id)
        if question is None or refusal_for(run, question, person, click):
            is_own = click.card_id == run.status_card and person.id == run.principal.answerable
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
        entered, is_tentative = filling.entered, card.is_a_step and (is_typed or bool(click.said))
        # A field may be called `reason`, and is then no comment.
        comment = {} if any(field.name == "reason" for field in filling.fields) else {"reason": click.words("reason")}
        action = "approve" if click.action == "change" else click.action
        update = {
            "click": click.model_copy(update={"action": action, "values": comment}),
            "entered": entered,
            "is_tentative": is_tentative,
            "may_be_a_request": bool(click.said) and await self.messages.is_new_request(click.said, "send_back"),
        } | await self._as_things_stand(run, card, event, now)
        is_open = entered.question or is_tentative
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

    async def _on_digest(self, click: Click, person: Person, is_typed: bool) -> RoutedEvent:
        """Each request gets a click of its own on its own card, so it is decided on exactly what was listed."""
        shown = await self.store.deliveries.first_in_slot(click.card_id, _to(person))
        card, action = shown and shown.message.card, click.action.removesuffix("_some")
        if not (shown and card) or action not in ("approve", "reject"):
            return RoutedEvent("refused", [reply(click, person, wording.UNKNOWN_CARD if card else wording.NOT_YOURS)])
        chosen = _chosen(card, click, action)
        if chosen is None:
            return prompt(click, person, wording.PROMPTS[f"{action}_some"][1], is_typed=is_typed)
        (card_ids, reason), clicks = chosen, []
        shared = {
            "action": action,
            "values": {"reason": reason},
            "in_batch": True,
            "update_token": None,
            "from_home": False,
        }
        for card_id in card_ids:
            single = click.model_copy(update={**shared, "id": f"{click.id} {card_id}", "card_id": card_id})
            if stored := await self.store.runs.get(run_id_of(card_id)):
                question = next(question for question in stored.run.questions if question.id == card_id)
                if not refusal_for(stored.run, question, person, single):
                    clicks.append(single)
        words = (wording.APPROVING if action == "approve" else wording.REJECTING).format(count=len(clicks))
        if left := len(card_ids) - len(clicks):
            words = SENTENCES.join([words, wording.LEFT_OUT.format(count=left)])
        replies = [reply(click, person, words)]
        if len(card_ids) == len(card.items):
            message = digests.closed_message(shown.message, person.language)
            details = {"purpose": "outcome", "slot": card.id, "update_token": click.update_token}
            replies.insert(0, Delivery(id=reply_id(f"{click.id} card"), to=_to(person), message=message, **details))
        return RoutedEvent("batch", replies, effects=[AddEvent(each) for each in clicks])


def asks_for_a_reason(click: Click) -> bool:
    return click.action in wording.PROMPTS and wording.PROMPTS[click.action][0] == "reason"


def _continued(click: Click, request: Request, so_far: Entering | None) -> Click | None:
    """A message as the next entry of a step. A file is for it only if one has been asked for."""
    if (request.files and not (so_far and so_far.wants_file)) or not (request.files or request.text.strip()):
        return None
    said = {"files": {"": request.files}, "said": ""} if request.files else {"files": {}, "said": request.text}
    fresh = {"values": {}, "attachments": {}, "continues": True, "from_home": False, "update_token": None}
    return click.model_copy(update=request.origin | said | fresh)


def _to(person: Person) -> Recipient:
    return Recipient(kind="person", id=person.id)


def _chosen(card: Card, click: Click, action: str) -> tuple[list[str], str] | None:
    is_whole = click.action == "approve" and not click.typed.strip()
    if is_whole or (click.action == "reject" and len(card.items) == 1):
        return card.items, click.typed
    found = digests.selected(card, click.typed)
    # Words after the numbers of an approval may be "not 3".
    return None if found and found[1] and action == "approve" else found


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
