"""Who sent an event, whether they may, and which run it is for."""

import logging
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from config.people import Person
from config.text import Text
from config.workspace import Workspace
from engine.answers.requests.waiting import digest_for, runs_waiting_on
from engine.approvals import home, notices
from engine.contracts import events
from engine.contracts.delivery import Delivery, DeliveryFailed, Message, Recipient, ReplyLost, TryLater
from engine.contracts.draft import Draft, Turn
from engine.contracts.events import Inbound
from engine.contracts.ports import Channel, Commands
from engine.contracts.request import Click, FromAccount, Intervention, Job, Reported, Request, Visit
from engine.conversation.blank_forms import BlankForms
from engine.conversation.cancel_targets import Targets
from engine.conversation.cancelling import Cancelling
from engine.conversation.card_words import card_word
from engine.conversation.clicks import Clicks
from engine.conversation.decisions import Decisions
from engine.conversation.entries import Entries
from engine.conversation.interventions import Interventions
from engine.conversation.messages import Messages
from engine.conversation.open_cards import CardHandler, handler_of
from engine.conversation.open_drafts import for_all_drafts
from engine.conversation.referrals.clicks import referring
from engine.conversation.routed import RoutedEvent, for_run, new_run, principal_of, reply, run_id_from, started
from engine.conversation.self_service import SelfService
from engine.conversation.short_answers import ShortAnswer, ShortAnswers
from engine.conversation.splitting.parts import Parts
from engine.conversation.teaching import Teaching
from engine.conversation.typed_clicks import TypedClicks
from engine.i18n import _, wording
from engine.i18n.choosing import in_every_language
from engine.nlp.spans import normalise
from engine.run.effects import AddEvent
from engine.run.machine.step import reply_id
from engine.run.state.question import Notice
from engine.run.state.run import run_id_of
from engine.state.crypto.keyring import SYSTEM
from engine.state.repositories.events import OVERTAKEN, StoredEvent
from engine.state.store import Store

log = logging.getLogger(__name__)

TOO_MANY_FORMS = "too_many_forms"
_UNREAD = ("too_many", TOO_MANY_FORMS)
_CAME_LATE = _("That message reached me late, so it has changed nothing. Send it again if you still mean it.")
_NOT_USED = _("I started nothing for “{words}”. If that is a request too, send it as a message of its own.")


class InboundRouter:
    def __init__(
        self,
        workspace: Workspace,
        store: Store,
        messages: Messages,
        teaching: Teaching,
        entries: Entries,
        channels: Mapping[str, Channel],
        messages_per_minute: int | None,
        commands: Sequence[Commands],
        handlers: Sequence[CardHandler],
    ) -> None:
        self._directory, self._settings, self._store = workspace.directory, workspace.settings, store
        self._messages, self._channels, self._per_minute = messages, channels, messages_per_minute
        self._clicks = Clicks(workspace, store, messages, teaching, entries, channels, handlers)
        self._teaching, self._blank_forms = teaching, BlankForms(workspace, store, entries, channels)
        self._self_service, self._commands = SelfService(workspace, store), commands
        planner = messages.versions.usual.planner
        self._cancelling = Cancelling(store, planner, Targets(planner, messages.dialogue))
        self._typed = TypedClicks(store, messages, teaching, self._clicks)
        self._short_answers = ShortAnswers(store)
        self._decisions = Decisions(workspace.directory, store, messages.dialogue)
        self._interventions = Interventions(workspace, store)

    def sender(self, event: FromAccount) -> Person | None:
        channel = self._channels.get(event.channel)
        return channel.identify(event.account) if channel else None

    def owner(self, event: Inbound) -> str:
        if isinstance(event, Job):
            return str(event.principal)
        if isinstance(event, Intervention):
            return f"person:{event.person_id}"
        person = self.sender(event) if isinstance(event, FromAccount) else None
        return str(principal_of(person)) if person else SYSTEM

    async def route(self, stored: StoredEvent, now: datetime) -> RoutedEvent:
        event = stored.event
        if isinstance(event, Job):
            run = new_run(event.principal, self._directory.get(event.principal.acts_for or event.principal.owner), now)
            # Sent again after a restore, it has the same idempotency keys.
            run.run.id = run_id_from(await self._store.keyring.blind_index(SYSTEM, f"run {event.id}"))
            if await self._store.runs.exists(run.run.id):
                return RoutedEvent("repeat", run=await self._store.runs.get(run.run.id))
            run.run.doubted = [] if self._store.switches.was_restored_after(stored.received_at) else None
            return for_run(run, events.Commissioned(plan=event.plan))
        if isinstance(event, Intervention):
            return await self._interventions.route(event, now)
        if isinstance(event, events.Undelivered) and (routed := await self._undelivered(event, now)):
            return routed
        if isinstance(event, events.Undelivered | Reported):
            name = event.idempotency_key if isinstance(event, Reported) else event.card_id
            found = await self._store.runs.get(run_id_of(name))
            return for_run(found, event) if found else RoutedEvent("unknown_card")
        if isinstance(event, events.Detached):
            return RoutedEvent("detached", run=await self._store.runs.get(event.run_id), events=[event])
        if isinstance(event, events.Reminder):
            reminded = self._directory.get(event.person_id)
            digest = await digest_for(self._store, reminded, event.id) if reminded else None
            return RoutedEvent("reminded", [digest] if digest else [])
        person = self.sender(event)
        if isinstance(event, Request) and (flood := await self._flood(stored, event, person)):
            return flood
        if person is None or not await self._channels[event.channel].admits(event.account):
            return self._refuse(event, now, listed=person is not None)
        if isinstance(event, Visit):
            return RoutedEvent("home")
        if isinstance(event, Click):
            return await self._click(stored, event, person, now)
        return await self._request(stored, event, person, now)

    async def _click(self, stored: StoredEvent, click: Click, person: Person, now: datetime) -> RoutedEvent:
        if not click.starts_a_request:
            return await self._cancelling.clicked(click, person, now) or await self._clicks.route(click, person, now)
        # It counts as a message. Its page tells of the limit, so the chat need not.
        if await self._outcomes_if_flooded(stored) is not None:
            return RoutedEvent(TOO_MANY_FORMS)
        return await self._blank_forms.route(click, person, now)

    async def _undelivered(self, event: events.Undelivered, now: datetime) -> RoutedEvent | None:
        """None if the card is a run's."""
        if handler := handler_of(event.card_id, self._clicks.handlers):
            return await handler.undelivered(event, now)
        referred = await referring(event.card_id, self._messages.workspace, self._store, now)
        return referred.undelivered(event) if referred else None

    async def show_home(self, event: Visit | Click) -> None:
        """A page, not a message: if it cannot be shown now, the next visit draws it afresh."""
        channel, person = self._channels[event.channel], self.sender(event)
        if person is None:
            return
        waiting = await runs_waiting_on(self._store, person)
        own = await self._store.runs.search(home.MAX_REQUESTS, person=person.id)
        try:
            await channel.show_home(event.account, home.home_of(person, waiting, own))
        except (DeliveryFailed, TryLater, ReplyLost) as error:
            log.warning("The home page of %s could not be shown: %s", person.id, error)

    async def _request(self, stored: StoredEvent, request: Request, person: Person, now: datetime) -> RoutedEvent:
        if request.delay and await self._store.events.is_overtaken(stored):
            return await self._overtaken(stored, request, person, now)
        # What a language model cut out is never a command, a decision or the answer to a card.
        if request.is_assisted:
            return await self._messages.route(stored, request, person, self._channels[request.channel], now)
        if request.part:
            return await self._said(stored, request, None, person, now)
        meant: Click | RoutedEvent | None = await self._typed.typed(request, person)
        answer = None if meant else await self._typed.prompted(stored, request, person)
        short = (
            None
            if meant
            else await self._short_answers.route(request, person, stored.written_at, is_prompted=answer is not None)
        )
        if isinstance(short, ShortAnswer) and not short.is_certain:
            return await self._typed.tentative(short.click, person, now)
        meant = short.click if isinstance(short, ShortAnswer) else short or meant
        # After "to whom?", 撤回 is a second thought about that, and not about a request of their own.
        if answer and not meant and self._messages.dialogue.is_cancellation(request.text):
            return RoutedEvent("prompt_dropped", [reply(request, person, wording.PROMPT_DROPPED)])
        # The card that it would answer is newer than it is.
        if request.delay and not (meant or answer) and card_word(normalise(request.text)):
            return _came_late(request, person)
        if not (meant or answer):
            meant = await for_all_drafts(self._store, request, person, stored.written_at)
        found = meant or await self._teaching.described(request, person, now)
        return (
            await self._clicked(found, person, now) if found else await self._said(stored, request, answer, person, now)
        )

    async def _said(
        self, stored: StoredEvent, request: Request, answer: Click | None, person: Person, now: datetime
    ) -> RoutedEvent:
        """`answer` is the click that has asked them for words."""
        found = await self._self_service.route(request, person, now) or await self._command(request, person, now)
        if found:
            return await self._clicked(found, person, now)
        reply_to = answer or (
            None if request.part else await self._typed.under_a_question(request, person, stored.written_at)
        )
        parts = (
            Parts([request.text]) if reply_to else await self._messages.parts_of(request, person, now - request.delay)
        )
        if parts.texts[1:]:
            return await self._split(stored, request, parts, person)
        if answer is None:
            decision = await self._decisions.route(request, person, stored.written_at)
            if isinstance(decision, Click):
                return await self._typed.tentative(decision, person, now)
            found = decision or await self._cancelling.route(request, person, now)
        if found is None and reply_to:
            found = await self._typed.answered(reply_to, request, person, now)
        if found:
            return await self._clicked(found, person, now)
        routed = await self._messages.route(stored, request, person, self._channels[request.channel], now)
        # A clause that names the open request's own job was part of a change to it.
        taken_by = routed.run.run.workflow if routed.run else None
        unused = [words for words in parts.unused if taken_by not in self._messages.dialogue.router.named_in(words)]
        routed.replies += [reply(request, person, _NOT_USED.format(words=words)) for words in unused]
        return routed

    async def _split(self, stored: StoredEvent, request: Request, parts: Parts, person: Person) -> RoutedEvent:
        replies = [reply(request, person, _NOT_USED.format(words=words)) for words in parts.unused]
        each = await self._messages.as_requests(stored, request, parts)
        return RoutedEvent("split", replies, effects=[AddEvent(part, part_of=stored.seq) for part in each])

    async def _overtaken(self, stored: StoredEvent, request: Request, person: Person, now: datetime) -> RoutedEvent:
        """What it would change, cancel or decide may be newer than it is."""
        if card_word(normalise(request.text)):
            return _came_late(request, person)
        parts = await self._messages.parts_of(request, person, now - request.delay)
        if parts.texts[1:]:
            return await self._split(stored, request, parts, person)
        channel = self._channels[request.channel]
        routed = await self._messages.route(stored, request, person, channel, now, is_alone=True)
        routed.replies += [reply(request, person, _NOT_USED.format(words=words)) for words in parts.unused]
        if routed.run is None:
            routed.replies.append(reply(request, person, _CAME_LATE))
            routed.outcome = OVERTAKEN
        return routed

    async def _clicked(self, found: Click | RoutedEvent, person: Person, now: datetime) -> RoutedEvent:
        return await self._clicks.route(found, person, now, is_typed=True) if isinstance(found, Click) else found

    async def _command(self, request: Request, person: Person, now: datetime) -> RoutedEvent | None:
        for commands in self._commands:
            if meant := await commands(request, person, now):
                break
        else:
            return None
        if isinstance(meant, Text):
            return RoutedEvent("command", [reply(request, person, meant)])
        draft = Draft(workflow=None, fixed=meant, turns=[Turn(at=now, text=request.text)])
        return started(draft, request, person, now)

    async def _flood(self, stored: StoredEvent, request: Request, person: Person | None) -> RoutedEvent | None:
        if request.part or (recent := await self._outcomes_if_flooded(stored)) is None:
            return None
        if person is None or "too_many" in recent:
            return RoutedEvent("too_many")
        return RoutedEvent("too_many", [reply(request, person, wording.TOO_MANY.format(limit=self._per_minute))])

    async def _outcomes_if_flooded(self, stored: StoredEvent) -> list[str | None] | None:
        """Those of the sender's last minute, if they have used up its messages."""
        if self._per_minute is None:
            return None
        recent = await self._store.events.outcomes_before(stored, stored.received_at - timedelta(minutes=1))
        return recent if sum(outcome not in _UNREAD for outcome in recent) >= self._per_minute else None

    def _refuse(self, event: FromAccount, now: datetime, *, listed: bool) -> RoutedEvent:
        outcome = "not_a_member" if listed else "stranger"
        if isinstance(event, Visit):
            return RoutedEvent(outcome)
        log.warning("Refused the %s account %r: %s.", event.channel, event.account, outcome.replace("_", " "))
        operators = self._directory.holders(self._settings.operators)
        whom = self._settings.whom_to_ask or (notices.names(operators) if operators else wording.ADMINISTRATOR)
        refusal = wording.STRANGER.format(account=event.account, whom=whom)
        to = Recipient(
            kind="address", id=(isinstance(event, Request) and event.place) or event.account, via=event.channel
        )
        body = "\n".join(in_every_language(refusal).values())
        replies = [Delivery(id=reply_id(event.id), to=to, message=Message(body=body))]
        alert = (wording.NOT_A_MEMBER if listed else wording.UNKNOWN_SENDER).format(
            account=event.account, channel=event.channel
        )
        for operator in operators:
            # The id holds the day, so each operator hears of an account once a day.
            name = reply_id(f"{operator.id} {event.channel} {event.account} {now.date()}")
            message = notices.render(Notice(body=alert), operator.language)
            replies.append(Delivery(id=name, to=Recipient(kind="person", id=operator.id), message=message))
        return RoutedEvent(outcome, replies)


def _came_late(request: Request, person: Person) -> RoutedEvent:
    return RoutedEvent(OVERTAKEN, [reply(request, person, _CAME_LATE)])
