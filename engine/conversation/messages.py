"""A colleague's message: its words, its files, and where it is answered."""

import asyncio
import logging
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from config.people import Person
from config.text import Text
from config.workspace import Workspace
from engine.answers.base import Said
from engine.contracts import events
from engine.contracts.delivery import Attachment, safe_name
from engine.contracts.ports import Artifacts, Channel, FileTooLarge, FileUnavailable
from engine.contracts.request import MAX_FILE_BYTES, MAX_FILES, MAX_MESSAGE_CHARACTERS, Request
from engine.conversation.asides import Asides
from engine.conversation.dialogue import Dialogue
from engine.conversation.earlier import EarlierRequests
from engine.conversation.files import FILE_KEPT_FOR, Filing, has_a_use_for_files
from engine.conversation.open_drafts import TOGETHER, draft_meant, drafts_of
from engine.conversation.questions import Questions
from engine.conversation.repeats import may_repeat, repeated
from engine.conversation.routed import RoutedEvent, for_run, principal_of, reply, started
from engine.conversation.splitting.assisted import cut_again
from engine.conversation.splitting.clauses import has_clauses
from engine.conversation.splitting.parts import Parts, Splitter
from engine.conversation.splitting.several_times import may_list_times
from engine.i18n import _, wording
from engine.nlp.others import asks_about_a_colleague
from engine.orchestrator.inputs.types import type_of
from engine.orchestrator.llm.assistance import Assistant
from engine.orchestrator.planning.precedents import refers_back
from engine.orchestrator.planning.versions import Versions
from engine.run.state.run import Run
from engine.state.repositories.events import StoredEvent
from engine.state.repositories.runs import StoredRun
from engine.state.store import Store

log = logging.getLogger(__name__)

_EARLIER_RUNS_READ = 50
_QUOTE_UNREAD = _("I read your own words, and not the text that you quoted.")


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

    async def parts_of(self, request: Request, person: Person, now: datetime) -> Parts:
        if self.is_dry_run:
            self.dialogue.teach(await self.store.examples.by_workflow())
        parts, splitter = Parts([request.text]), Splitter(self.dialogue, self.versions.usual.planner)
        if not request.part and (has_clauses(request.text) or may_list_times(request.text)):
            parts = await asyncio.to_thread(splitter.split, request.text, person, now)
        # "This week and last week" may be a comparison, and not two requests.
        is_cut, said = bool(parts.texts[1:] or parts.unused), Said(request.text, now)
        if is_cut and await asyncio.to_thread(self.questions.data.is_one_question, said, person):
            return Parts([request.text])
        if request.part or not self.assistant.is_on:
            return parts
        recent = await self.store.runs.last_dealt_with(principal_of(person))
        draft = recent.run if recent and recent.run.status == "draft" else None
        return await cut_again(request.text, parts, draft, self.dialogue, self.assistant)

    async def as_requests(self, stored: StoredEvent, request: Request, parts: Parts) -> list[Request]:
        """Each is then handled like a message of its own. The files go with the first that has a use for them."""
        has_files = request.files or await self.store.events.loose_files(stored, stored.received_at - FILE_KEPT_FOR)
        taker = next(filter(self._takes_files, parts.texts), parts.texts[0]) if has_files else None
        ordered = sorted(parts.texts, key=lambda text: text != taker)
        request = request.model_copy(update={"is_assisted": parts.is_assisted})
        later = {"files": [], "has_unread_quote": False}
        return [
            request.model_copy(
                update={"id": f"{request.id} part {part}", "text": text, "part": part} | (later if part > 1 else {})
            )
            for part, text in enumerate(ordered, 1)
        ]

    def _takes_files(self, text: str) -> bool:
        meant = [self.workspace.definitions.workflows[name] for name in self.dialogue.router.route(text).workflows[:1]]
        return any(map(has_a_use_for_files, meant))

    async def route(
        self,
        stored: StoredEvent,
        request: Request,
        person: Person,
        channel: Channel,
        now: datetime,
        *,
        is_alone: bool = False,
    ) -> RoutedEvent:
        """One that `is_alone` may begin a request or ask a question, and goes on from nothing."""
        if len(request.text) > MAX_MESSAGE_CHARACTERS:
            words = wording.TOO_LONG.format(limit=MAX_MESSAGE_CHARACTERS)
            return RoutedEvent("too_long", [reply(request, person, words, request.place)])
        attachments, troubles = await self._fetch(stored, request, channel)
        recent = (
            None if is_alone or request.is_assisted else await self.store.runs.last_dealt_with(principal_of(person))
        )
        loose = [] if is_alone else await self.store.events.loose_files(stored, stored.received_at - FILE_KEPT_FOR)
        filing = Filing(self.workspace, self.store, self.artifacts, request, person, stored.received_at, recent, loose)
        routed = None if is_alone else await filing.command(attachments)
        if routed is None:
            routed = RoutedEvent("file_lost")
            if request.text.strip():
                routed = await self._words(stored, request, person, recent, now - request.delay)
            elif not (attachments or troubles):
                words = wording.UNREADABLE if request.unreadable else wording.EMPTY
                routed = RoutedEvent("empty", [reply(request, person, words, request.place)])
            if loose and not self._may_take_what_was_read(routed) and await self._was_read_out(stored):
                filing = replace(filing, loose=[])
            routed = await filing.place(routed, attachments)
        if request.has_unread_quote:
            troubles.append(_QUOTE_UNREAD)
        routed.replies += [reply(request, person, trouble) for trouble in troubles]
        return routed

    def _may_take_what_was_read(self, routed: RoutedEvent) -> bool:
        drafted = [event.draft.workflow for event in routed.events if isinstance(event, events.Drafted)]
        workflow = self.workspace.definitions.workflows.get(next(iter(drafted), None) or "")
        return workflow is None or has_a_use_for_files(workflow)

    async def _was_read_out(self, stored: StoredEvent) -> bool:
        """A file that has been read out has had its use, and joins no request of another kind."""
        outcomes = await self.store.events.outcomes_before(stored, stored.received_at - FILE_KEPT_FOR)
        return next((one for one in outcomes if one in ("file_read", "file_kept")), None) == "file_read"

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
        text, planner = request.text, self.versions.usual.planner
        # A later part of a message is no answer to what an earlier one has just opened.
        recent = None if request.part > 1 else await self._among_drafts(recent, text, person, now)
        run = recent.run if recent else None
        asides = Asides(self.workspace, self.dialogue, self.questions, self.assistant)
        query = await self.questions.query_of(stored, request, person, now, run)
        if of_data := await asides.about_data(stored, query):
            return of_data
        about_the_same = partial(self.dialogue.about_the_same, text, person=person, now=now)
        if query.earlier and (same := await asyncio.to_thread(about_the_same, query.earlier)):
            return started(same.draft, request, person, now)
        if query.earlier or self._asks_about_a_colleague(text, person):
            return await asides.route(stored, query)
        if may_repeat(text):
            lately = await self.store.runs.lately_dealt_with(principal_of(person))
            if draft := await asyncio.to_thread(repeated, text, lately, self.dialogue, planner, person, now):
                return started(draft, request, person, now)
        earlier = await self.store.runs.search(_EARLIER_RUNS_READ, person=person.id) if refers_back(text) else []
        # Off the loop: the first message also trains the router.
        meant = await asyncio.to_thread(self.dialogue.interpret, request, person, run, now, earlier)
        if meant is None or (isinstance(meant, events.Drafted) and meant.draft.candidates):
            meant = await asyncio.to_thread(about_the_same, await self.questions.last_asked(stored)) or meant
        if isinstance(meant, events.Drafted):
            is_by_values = request.part and self.dialogue.asked_for_by_values(text)
            may_ask = not (request.files or is_by_values) and self.dialogue.may_be_a_question(text, meant.draft)
            if may_ask and (answered := await asides.answer(stored, query)):
                return answered
            return started(await self.assistant.improve(meant.draft, person, now), request, person, now)
        return for_run(recent, meant) if recent and meant else await asides.route(stored, query)

    def _asks_about_a_colleague(self, text: str, person: Person) -> bool:
        """A job that is done for someone else may be asked for in just that way."""
        workflows = self.workspace.definitions.workflows
        if not asks_about_a_colleague(text, self.workspace.directory, person):
            return False
        named = [workflows[name] for name in self.dialogue.router.named_in(text)]
        return not any(
            type_of(spec).names_someone or spec.takes_message for job in named for spec in job.inputs.values()
        )

    async def _among_drafts(
        self, recent: StoredRun | None, text: str, person: Person, now: datetime
    ) -> StoredRun | None:
        if not (recent and recent.run.draft and recent.run.draft.is_a_part):
            return recent
        others = [one for one in await drafts_of(self.store, person) if one.run.id != recent.run.id]
        drafts = [
            one
            for one in [recent, *others]
            if one.run.status == "draft" and abs(one.run.created_at - recent.run.created_at) <= TOGETHER
        ]
        return draft_meant(text, drafts or [recent], self.dialogue, self.versions.usual.planner, person, now)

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
