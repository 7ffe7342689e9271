"""Which request a message's files are for, and what the sender asks to be done with earlier ones."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from config.people import Person
from config.text import Text
from config.workflows import Workflow
from config.workspace import Workspace
from engine.approvals import notices
from engine.approvals.privacy import kept_off
from engine.contracts.delivery import Attachment
from engine.contracts.draft import Draft
from engine.contracts.events import Attached, Detached, Drafted, Said
from engine.contracts.ports import Artifacts
from engine.contracts.request import MAX_FILES, Request
from engine.conversation.examining import examined
from engine.conversation.file_commands import Removal, is_move, is_no, is_yes, read_addition, read_removal
from engine.conversation.reading_out import read_out
from engine.conversation.routed import RoutedEvent, for_run, reply
from engine.i18n import file_wording, wording
from engine.i18n.file_wording import already_reserved, names_of
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.spans import normalise
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.receipt_warnings import amount_warnings, receipt_warnings
from engine.orchestrator.inputs.receipts import is_line_edit
from engine.orchestrator.inputs.types import type_of
from engine.run.effects import AddEvent
from engine.run.machine.files import has_doubts, input_of
from engine.run.state.question import Notice
from engine.run.state.run import Run
from engine.state.repositories.runs import StoredRun
from engine.state.store import Store

# How long after a request a file may still be for it, and how long a file waits for its request.
FILE_WINDOW = timedelta(minutes=5)
FILE_KEPT_FOR = timedelta(minutes=30)
# Some apps deliver a picture and the words sent with it as two messages, at most about this far apart.
_TOGETHER = timedelta(seconds=5)
# How long before its words a picture may have been sent, by someone who types them afterwards.
_TYPING = timedelta(minutes=2)
# How likely it must be that a message asks to have a file read out, and how likely if it names a workflow too.
_LIKELY, _SURE = 0.5, 0.9


def has_a_use_for_files(workflow: Workflow) -> bool:
    return bool(workflow.receipts) or any(type_of(spec).takes_files for spec in workflow.inputs.values())


async def attaching(
    event_id: str,
    files: list[Attachment],
    run: Run,
    draft: Draft | None,
    workspace: Workspace,
    store: Store,
    at: datetime,
) -> Attached:
    """With each file tried as a receipt, if the request may take any."""
    meant = {draft.workflow, *draft.candidates, *(past.workflow for past in draft.precedents)} if draft else set()
    workflows = workspace.definitions.workflows
    jobs = [workflows[name] for name in meant if name in workflows]
    fills = {job.name: job.receipts for job in jobs if job.receipts}
    if fills:
        files = await examined(files[:MAX_FILES], run, fills, store, at.date()) + files[MAX_FILES:]
    identities = [identity for file in files for identity in file.identities]
    return Attached(
        id=event_id,
        attachments=files,
        taken=await store.reservations.taken(identities, run.id),
        amount_input=_amount_input(run, workspace),
        may_be_inputs=any(type_of(spec).takes_files for job in jobs for spec in job.inputs.values()),
    )


def _amount_input(run: Run, workspace: Workspace) -> str | None:
    workflow = workspace.definitions.workflows.get(run.workflow or "")
    return workflow.receipts.amount if workflow and workflow.receipts else None


@dataclass(frozen=True)
class Filing:
    """The files of one message."""

    workspace: Workspace
    store: Store
    artifacts: Artifacts
    request: Request
    person: Person
    at: datetime
    # The unfinished request that they last dealt with, and their earlier files that no request has yet.
    recent: StoredRun | None
    loose: list[Attachment]

    async def command(self, sent: list[Attachment]) -> RoutedEvent | None:
        """None unless the words say what to do with a file."""
        text, waiting = self.request.text, self.loose + sent
        says_add, run_id = read_addition(text)
        was_asked = bool(self.recent and has_doubts(self.recent.run))
        if waiting and (says_add or run_id or (was_asked and is_yes(text))):
            target = next((own for own in await self._own() if run_id in (None, own.run.id)), None)
            if target:
                return await self._attach(for_run(target), waiting)
        elif says_add and self.recent:
            return self._say(file_wording.NONE_KEPT)
        if text.strip() and self._asks_to_read():
            return await self._read_out(sent or self.loose)
        if sent:
            return None
        if waiting and was_asked and is_no(text):
            kept = self._keep()
            kept.effects += await self._ends_of_doubt()
            return kept
        if self.recent and is_move(text):
            return await self._move_to(self.recent)
        removal = read_removal(text, self.workspace.definitions.workflows.values())
        return await self._remove(removal) if removal else None

    async def place(self, routed: RoutedEvent, sent: list[Attachment]) -> RoutedEvent:
        """Adds the files to what the words meant. Words that ask for nothing are only a file's caption."""
        waiting = self.loose + sent
        if routed.run is None:
            return await self._alone(sent) if sent else routed
        is_cancelled = any(isinstance(event, Said) and event.cancels for event in routed.events)
        if waiting and (routed.run.run.status != "draft" or is_cancelled):
            routed.outcome = "file_kept"
            routed.replies += self._keep().replies
        elif waiting:
            await self._attach(routed, waiting)
        elif self.recent and not routed.run.version:
            await self._take_from_draft(routed, self.recent.run)
        return routed

    def _asks_to_read(self) -> bool:
        text, workflows = normalise(self.request.text), self.workspace.definitions.workflows.values()
        likelihood = read_act(self.request.text).of(Act.READ_FILE)
        is_named = (places_of(workflow.keywords, text) for workflow in workflows if workflow.receipts)
        return likelihood >= _SURE or (likelihood >= _LIKELY and not any(is_named))

    async def _read_out(self, waiting: list[Attachment]) -> RoutedEvent:
        """A file that was just sent may have joined a request by itself. Any other goes on waiting for one."""
        run = self.recent.run if self.recent else None
        joined = run.own_files if run and run.updated_at > self.at - FILE_KEPT_FOR else []
        kept = file_wording.READ_AND_KEPT if waiting else None
        files = (waiting or joined)[-MAX_FILES:]
        return RoutedEvent("file_read", await read_out(files, self.request, self.person, self.artifacts, kept))

    async def _alone(self, sent: list[Attachment]) -> RoutedEvent:
        if not (self.recent and self.recent.run.expects_files(self.at - FILE_WINDOW)):
            return self._keep()
        run = self.recent.run
        if run.status == "draft":
            alone = [file.model_copy(update={"sent_alone_at": self.at}) for file in sent]
            return await self._attach(for_run(self.recent), self.loose + alone)
        # From here it would go straight to an approver, and the words of another request may be on their way.
        attached = await self._attached(self.loose + sent, run, run.draft)
        if _makes_up_the_amount(attached, run):
            return RoutedEvent("applied", run=self.recent, events=[attached])
        asked = kept_off(reply(self.request, self.person, _is_it_for(run, attached)), run)
        return RoutedEvent("file_kept", [asked], self.recent, [attached.model_copy(update={"is_in_doubt": True})])

    def _keep(self) -> RoutedEvent:
        run = self.recent.run if self.recent else None
        other = [wording.OR_ADD_TO.format(id=run.id)] if run and run.can_take_files else []
        kept = wording.FILE_KEPT.format(minutes=FILE_KEPT_FOR.seconds // 60)
        return RoutedEvent("file_kept", [reply(self.request, self.person, Notice(body=kept, notes=other))])

    async def _attach(self, routed: RoutedEvent, files: list[Attachment]) -> RoutedEvent:
        assert routed.run
        run = routed.run.run
        draft = next((event.draft for event in routed.events if isinstance(event, Drafted)), run.draft)
        # A new draft is planned with its files already there.
        position = len(routed.events) if routed.run.version else 0
        routed.events.insert(position, await self._attached(files, run, draft))
        routed.effects += await self._ends_of_doubt(but=run.id)
        return routed

    async def _attached(self, files: list[Attachment], run: Run, draft: Draft | None) -> Attached:
        return await attaching(f"{self.request.id} files", files, run, draft, self.workspace, self.store, self.at)

    async def _take_from_draft(self, routed: RoutedEvent, earlier: Run) -> None:
        """A file that has just joined an open draft may have been the start of this new request."""
        strays = _strays(earlier, self.at - _TYPING)
        if not strays:
            return
        if _strays(earlier, self.at - _TOGETHER) == strays and _last_words(earlier) < self.at - _TOGETHER * 3:
            await self._take_over(routed, earlier, strays)
        else:
            hint = file_wording.LEFT_ON_DRAFT.format(id=earlier.id, names=names_of(strays))
            routed.replies.append(reply(self.request, self.person, hint))

    async def _move_to(self, target: StoredRun) -> RoutedEvent | None:
        for own in await self._own():
            strays = _strays(own.run, target.run.created_at - _TYPING)
            if strays and own.run.id != target.run.id and target.run.can_take_files:
                return await self._take_over(for_run(target), own.run, strays)
        return None

    async def _take_over(self, routed: RoutedEvent, source: Run, files: list[Attachment]) -> RoutedEvent:
        routed.effects.append(AddEvent(self._detached(source, files)))
        return await self._attach(routed, [file.model_copy(update={"sent_alone_at": None}) for file in files])

    async def _remove(self, removal: Removal) -> RoutedEvent | None:
        own = [stored for stored in await self._own() if removal.run_id in (None, stored.run.id)]
        loose = [] if removal.run_id else self.loose
        if loose and (removal.named_among(loose) or removal.described_among(loose) or removal.is_just_it):
            # Files wait as one batch. The outcome ends their wait.
            words = file_wording.REMOVED.format(names=names_of(loose))
            return RoutedEvent("applied", self._say(words).replies, effects=list(await self._ends_of_doubt()))
        for stored in own:
            if files := removal.named_among(stored.run.attachments):
                return for_run(stored, self._detached(stored.run, files))
        if removal.is_just_it and own and (strays := _strays(own[0].run, self.at - FILE_WINDOW)):
            return for_run(own[0], self._detached(own[0].run, strays[-1:]))
        if not (removal.is_surely_about_files and (own or loose or removal.run_id)):
            return None
        for stored in own[:1]:
            if _is_for_the_draft(self.request.text, stored.run) or self._names_a_row(removal, stored.run):
                return None
            if files := removal.described_among(stored.run.attachments):
                return for_run(stored, self._detached(stored.run, files))
        return self._say(_which_file(loose, [stored.run for stored in own if stored.run.attachments]))

    def _names_a_row(self, removal: Removal, run: Run) -> bool:
        workflow = self.workspace.definitions.workflows.get(run.workflow or "")
        return workflow is not None and workflow.has_a_list and run.status == "draft" and "line" in removal.what

    async def _own(self) -> list[StoredRun]:
        """Their unfinished requests. The one that they last dealt with is first, and then the newest."""
        found = [await self.store.runs.get(run_id) for run_id in await self.store.runs.active_of(self.person.id)]
        recent_id = self.recent.run.id if self.recent else None
        return sorted(filter(None, found), key=lambda own: (own.run.id == recent_id, own.run.created_at), reverse=True)

    async def _ends_of_doubt(self, but: str | None = None) -> list[AddEvent]:
        own = await self._own() if self.loose else []
        doubted = [stored.run for stored in own if stored.run.id != but and has_doubts(stored.run)]
        return [AddEvent(self._detached(run, [])) for run in doubted]

    def _detached(self, run: Run, files: list[Attachment]) -> Detached:
        return Detached(
            id=f"{self.request.id} off {run.id}",
            run_id=run.id,
            refs=[file.ref for file in files],
            amount_input=_amount_input(run, self.workspace),
        )

    def _say(self, words: Notice | Text) -> RoutedEvent:
        return RoutedEvent("file_command", [reply(self.request, self.person, words)])


def _is_it_for(run: Run, attached: Attached) -> Notice:
    """With what adding the files would be warned of, or refused for."""
    files, amount = attached.attachments, input_of(run, attached.amount_input)
    names = {identity: name for file in files for identity, name in file.identities.items()}
    warnings = [already_reserved(identity, names[identity]) for identity in attached.taken[:1]]
    warnings += receipt_warnings(files, amount, is_less_chosen=False) if amount else []
    minutes = FILE_KEPT_FOR.seconds // 60
    question = file_wording.IS_IT_FOR.format(id=run.id, title=notices.title_of(run), minutes=minutes)
    return Notice(body=question, notes=[wording.WARNING.format(warning=warning) for warning in warnings])


def _makes_up_the_amount(attached: Attached, run: Run) -> bool:
    amount = input_of(run, attached.amount_input)
    return amount is not None and not amount_warnings(attached.attachments, amount, is_less_chosen=False)


def _is_for_the_draft(text: str, run: Run) -> bool:
    """It is the edit of a line, or the answer to a question about something else."""
    if run.status != "draft":
        return False
    if run.attachments:
        return is_line_edit(text) and any(file.receipt for file in run.attachments)
    return any(question.ask for question in run.open_questions)


def _which_file(loose: list[Attachment], runs: list[Run]) -> Notice:
    files = loose + [file for run in runs for file in run.attachments]
    if not files:
        return Notice(body=file_wording.NO_FILES)
    listed = [file_wording.FILES_OF.format(id=run.id, names=names_of(run.attachments)) for run in runs]
    return Notice(body=file_wording.WHICH_FILE.format(name=files[0].name), notes=listed)


def _last_words(run: Run) -> datetime:
    turns = run.draft.turns if run.draft else []
    return max((turn.at for turn in turns if turn.text or turn.chosen), default=run.created_at)


def _strays(run: Run, since: datetime) -> list[Attachment]:
    """The files that joined a draft by themselves since then, and that the requester has not gone on from."""
    if run.status != "draft":
        return []
    since = max(since, _last_words(run))
    return [file for file in run.attachments if file.sent_alone_at and file.sent_alone_at >= since]
