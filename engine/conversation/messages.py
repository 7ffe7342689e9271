"""A colleague's message: its words, its files, and where it is answered."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import datetime

from config.people import Person
from config.text import Text
from config.workspace import Workspace
from engine.answers.base import Answer, Query
from engine.approvals import notices
from engine.contracts import events
from engine.contracts.delivery import Attachment, safe_name
from engine.contracts.draft import Draft
from engine.contracts.ports import Artifacts, Channel, FileTooLarge, FileUnavailable
from engine.contracts.request import MAX_FILE_BYTES, MAX_FILES, MAX_MESSAGE_CHARACTERS, Request
from engine.conversation.dialogue import Dialogue
from engine.conversation.earlier import EarlierRequests
from engine.conversation.files import FILE_KEPT_FOR, Filing
from engine.conversation.questions import ANSWERED, DO_NOT_KNOW, Questions, leans_on_earlier
from engine.conversation.referrals.offers import A_PERSON_IS_WANTED, answered
from engine.conversation.routed import RoutedEvent, for_run, new_run, principal_of, reply
from engine.conversation.small_talk import reply_to
from engine.i18n import _, wording
from engine.nlp.acts import QUESTIONS, Act
from engine.nlp.acts.reading import read_act
from engine.orchestrator.llm.assistance import Assistant
from engine.orchestrator.planning.precedents import refers_back
from engine.orchestrator.planning.versions import Versions
from engine.run.state.question import Notice
from engine.run.state.run import Run
from engine.state.repositories.events import StoredEvent
from engine.state.repositories.runs import StoredRun
from engine.state.store import Store

log = logging.getLogger(__name__)

_EARLIER_RUNS_READ = 50
_QUOTE_UNREAD = _("I read your own words, and not the text that you quoted.")
_NOT_CHANGED = _(
    "I could not tell what to change, so request {id} is as its card shows. "
    "Type the name of a line, a colon and the new value, or use Edit on the card."
)


@dataclass(frozen=True)
class Messages:
    workspace: Workspace
    store: Store
    dialogue: Dialogue
    artifacts: Artifacts
    assistant: Assistant
    questions: Questions
    versions: Versions
    # A server retrains in the background instead.
    is_dry_run: bool

    async def may_be_a_request(self, text: str) -> bool:
        return (await asyncio.to_thread(self.dialogue.router.route, text)).outcome == "act"

    async def is_new_request(self, text: str, after_action: str) -> bool:
        """A reason may well name a job ("book it next month"), so after one is asked for it takes a whole request."""
        route = await asyncio.to_thread(self.dialogue.router.route, text)
        if route.outcome != "act":
            return False
        if wording.PROMPTS.get(after_action, ("",))[0] == "reason":
            return self.dialogue.is_whole_request(text, route)
        workflow = self.workspace.definitions.workflows[route.workflows[0]]
        return workflow.name in self.dialogue.router.named_in(text) if workflow.keywords else not text[0].isdigit()

    async def route(
        self, stored: StoredEvent, request: Request, person: Person, channel: Channel, now: datetime
    ) -> RoutedEvent:
        if len(request.text) > MAX_MESSAGE_CHARACTERS:
            words = wording.TOO_LONG.format(limit=MAX_MESSAGE_CHARACTERS)
            return RoutedEvent("too_long", [reply(request, person, words, request.place)])
        attachments, troubles = await self._fetch(stored, request, channel)
        recent = await self.store.runs.last_dealt_with(principal_of(person))
        loose = await self.store.events.loose_files(stored, stored.received_at - FILE_KEPT_FOR)
        filing = Filing(self.workspace, self.store, self.artifacts, request, person, stored.received_at, recent, loose)
        routed = await filing.command(attachments)
        if routed is None:
            routed = RoutedEvent("file_lost")
            if request.text.strip():
                routed = await self._words(stored, request, person, recent, now)
            elif not (attachments or troubles):
                words = wording.UNREADABLE if request.unreadable else wording.EMPTY
                routed = RoutedEvent("empty", [reply(request, person, words, request.place)])
            routed = await filing.place(routed, attachments)
        if request.has_unread_quote:
            troubles.append(_QUOTE_UNREAD)
        routed.replies += [reply(request, person, trouble) for trouble in troubles]
        return routed

    async def is_outdated(self, run: Run, person: Person, now: datetime) -> bool:
        if not (run.status == "draft" and run.plan and run.draft):
            return False
        version = self.versions.of(run.workflow, person.id)
        # A version that has been rolled back may have the same steps, and other tools.
        if run.rollout not in (None, version.rollout):
            return True
        links = await EarlierRequests(self.store, version.planner).links(run.draft, person)
        return await asyncio.to_thread(version.planner.is_outdated, run.plan, run.draft, person, now, links)

    async def _words(
        self, stored: StoredEvent, request: Request, person: Person, recent: StoredRun | None, now: datetime
    ) -> RoutedEvent:
        if self.is_dry_run:
            self.dialogue.teach(await self.store.examples.by_workflow())
        run = recent.run if recent else None
        if leans_on_earlier(request.text) and (
            query := await self.questions.query_of(stored, request, person, now, run)
        ):
            return await self._answered(stored, query)
        earlier = (
            await self.store.runs.search(_EARLIER_RUNS_READ, person=person.id) if refers_back(request.text) else []
        )
        # Off the loop: the first message also trains the router.
        meant = await asyncio.to_thread(self.dialogue.interpret, request, person, run, now, earlier)
        if isinstance(meant, events.Drafted):
            return self._started(await self.assistant.improve(meant.draft, person, now), request, person, now)
        if recent and meant:
            return for_run(recent, meant)
        acts = read_act(request.text)
        query = Query(request, person, now, acts.likeliest(QUESTIONS), recent=run)
        if acts.act == Act.PERSON:
            query = await self.questions.for_a_person(stored, query)
            return answered("person_offered", A_PERSON_IS_WANTED, query, stored, self.workspace)
        if acts.asks >= 0.4 or acts.act in QUESTIONS:
            return await self._answered(stored, query)
        words = reply_to(acts.act, self.workspace.definitions.workflows.values(), person, None)
        if words and not (run and self.dialogue.seems_a_change(request.text, run, person, now)):
            return RoutedEvent("small_talk", [reply(request, person, words, request.place)])
        return await self._not_understood(stored, query, None)

    def _started(self, draft: Draft, request: Request, person: Person, now: datetime) -> RoutedEvent:
        run = new_run(principal_of(person), person, now, request.channel, request.place)
        return for_run(run, events.Drafted(draft=draft))

    async def _answered(self, stored: StoredEvent, query: Query) -> RoutedEvent:
        if answer := await self.questions.answer(query):
            return answered(ANSWERED, answer, query, stored, self.workspace)
        return await self._not_understood(stored, query, DO_NOT_KNOW)

    async def _not_understood(self, stored: StoredEvent, query: Query, answer: Answer | None) -> RoutedEvent:
        request, person, run, now = query.request, query.person, query.recent, query.now
        is_private = self.dialogue.is_private(request.text, run)
        if not is_private and (draft := await self.assistant.improvise(request.text, person, now)):
            return self._started(draft, request, person, now)
        # Operators are shown the others, to label.
        outcome = "not_understood_private" if is_private else "not_understood"
        if answer:
            return answered(outcome, answer, query, stored, self.workspace)
        offers = notices.offers(self.workspace.definitions.workflows.values(), person)
        if run and run.status == "draft" and not request.place:
            offers = offers.model_copy(update={"notes": [*offers.notes, wording.CARD_WAITING.format(id=run.id)]})
            if self.dialogue.seems_a_change(request.text, run, person, now):
                offers = Notice(body=_NOT_CHANGED.format(id=run.id))
        return RoutedEvent(outcome, [reply(request, person, offers, request.place)])

    async def _fetch(
        self, stored: StoredEvent, request: Request, channel: Channel
    ) -> tuple[list[Attachment], list[Text]]:
        """The files that could be fetched, and what to tell the sender of the others."""
        attachments = list(request.attachments)
        troubles = [wording.TOO_MANY_FILES.format(limit=MAX_FILES)] if request.files[MAX_FILES:] else []
        for index, file in enumerate(request.files[:MAX_FILES]):
            ref = f"received/{stored.key}-{index}"
            if any(attachment.ref == ref for attachment in attachments):
                continue
            try:
                name, content = await channel.fetch(file)
                attachments.append(await self.artifacts.save(ref, safe_name(name, content), content, stored.owner))
            except FileUnavailable as error:
                log.warning("A file from %s could not be fetched: %s", stored.owner, error)
                words = wording.FILE_TOO_LARGE if isinstance(error, FileTooLarge) else wording.FILE_LOST
                troubles.append(words.format(name=safe_name(file.name, b""), limit=MAX_FILE_BYTES // 10**6))
        if attachments != request.attachments:
            # The platform's link lasts minutes, and a later message may still take these.
            await self.store.events.rewrite(stored, request.model_copy(update={"attachments": attachments}))
        return attachments, troubles
