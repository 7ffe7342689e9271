"""A run: one request being carried out. This is the whole of its checkpoint."""

from dataclasses import field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from config.people import Person
from config.text import Text
from config.tools.base import FileType
from engine.contracts.base import Contract
from engine.contracts.conclusion import Conclusion
from engine.contracts.delivery import Attachment
from engine.contracts.draft import Draft
from engine.contracts.plan import FollowUpPolicy, Input, Plan, Task, WantedDocument
from engine.contracts.redaction import Secret
from engine.contracts.request import Principal
from engine.contracts.run_stats import Counts
from engine.contracts.selection import Need
from engine.contracts.thread import Comment
from engine.run.state.call import CallState, LeaseOwner
from engine.run.state.mutable import Mutable
from engine.run.state.question import Notice, Question, ReadBack
from engine.run.state.recovery import Incident
from engine.run.state.task import TaskState

# How the name of an incident's lock begins. No tool's name has a colon.
INCIDENT = "incident: "
# What a run waits for while its writes are paused.
PAUSED = "paused: writes"
_NO_FOLLOW_UP = FollowUpPolicy()


class Ending(Contract):
    conclusion: Conclusion
    reason: Text | None = None


class TurnedDown(Contract):
    """An approved write that its system refused."""

    reason: Text
    plan: Plan
    approvers: list[Person]


class WaitsFor(NamedTuple):
    people: set[str]
    locks: set[str]


class Run(Mutable):
    id: str
    trace_id: str
    # Random. Card ids are derived from it, so that `advance` stays pure and they stay unguessable.
    seed: str
    principal: Principal
    # Who is told how it goes: the requester, or the principal's owner.
    contact: Person | None
    # The channel that they wrote on.
    via: str | None = None
    # The channel's address of the group where they asked, if they did.
    place: str | None = None
    went_private: bool = False
    created_at: datetime
    updated_at: datetime
    status: Literal["draft", "running"] | Conclusion = "draft"
    title: Text | None = None
    draft: Draft | None = None
    plan: Plan | None = None
    confirmed_digest: str | None = None
    confirmed_at: datetime | None = None
    confirmed_with_files: bool = False
    tasks: dict[str, TaskState] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    read_backs: list[ReadBack] = field(default_factory=list)
    thread: list[Comment] = field(default_factory=list)
    # The inputs that had no value when it was last planned, as its form lists them.
    blanks: list[tuple[Text, Text]] = field(default_factory=list)
    warnings: list[Text] = field(default_factory=list)
    # The likely duplicates that it warns of, and the checks that began to warn only just before its write.
    twins: list[str] = field(default_factory=list)
    warned_late: list[str] = field(default_factory=list)
    # Why its requester must confirm it again before it writes, while they must.
    to_confirm: Text | None = None
    # Kept until it is submitted again.
    turned_down: TurnedDown | None = None
    # What was last submitted, while its requester amends it.
    submitted_inputs: dict[str, Input] = field(default_factory=dict)
    # By tool: the later snapshot that its owner has moved this run to.
    moved_tools: dict[str, str] = field(default_factory=dict)
    # Set once the end is decided. Calls in flight still finish before it is announced.
    ending: Ending | None = None
    alerts: list[Text] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    # The identities of the unique things that it holds, so that no other run can use them.
    reservations: list[str] = field(default_factory=list)
    seeking: WantedDocument | None = None
    seeking_since: datetime | None = None
    # Set while the search for the receipts of earlier requests is still to be made.
    gathering_since: datetime | None = None
    retries: int = 0
    # How often its requester has been asked to repair an input.
    repairs: int = 0
    nudged_at: datetime | None = None
    # How far each task's attempts had counted before an amendment, so that no late answer is taken for a new one.
    counted_to: int = 0
    # By task: the signers that approvers added before an amendment, who must approve after it too.
    kept_signers: dict[str, list[str]] = field(default_factory=dict)
    # Its sensitive inputs as written, what was made of them, and the platforms that must not get them.
    secrets: list[Secret] = field(default_factory=list)
    keep_off: list[str] = field(default_factory=list)
    # Set once it is restored from a backup: the writes that have since been treated as perhaps made.
    doubted: list[str] | None = None
    restored_at: datetime | None = None
    # What else may have happened in the lost time, which no idempotency key would guard against.
    may_have: Literal["ended", "been_stopped", "been_retried", "changed"] | None = None
    # The rollout that planned it, and the failed run that it tries again.
    rollout: str | None = None
    follows: str | None = None
    counts: Counts = Counts()
    # The status that the requester was last sent.
    shown_status: Notice | None = None
    # The messages and clicks that have changed it.
    applied: list[str] = field(default_factory=list)
    # A hash of each message sent.
    sent: list[str] = field(default_factory=list)

    @property
    def can_take_files(self) -> bool:
        """Once someone has approved without them, only while another approval is still to be decided."""
        is_undecided = any(task.is_approval and not self.tasks[task.task_id].finished for task in self.started_tasks)
        return not (self.concluded or self.ending) and (is_undecided or not self.approvers)

    @property
    def can_lose_files(self) -> bool:
        """Never once someone has approved, perhaps on the strength of them."""
        return not (self.concluded or self.ending or self.approvers or self.has_manual_work)

    @property
    def own_files(self) -> list[Attachment]:
        return [file for file in self.attachments if not file.added_at]

    @property
    def has_manual_work(self) -> bool:
        return any(state.manual and state.manual.done_by for state in self.tasks.values())

    @property
    def can_be_asked(self) -> bool:
        """Whether there is a requester to put a question to."""
        return self.contact is not None and self.has_requester

    def expects_files(self, since: datetime) -> bool:
        """Whether a file with no words is surely for this run. One submitted with its files is complete, and the
        next file is more likely the start of another request."""
        if self.status == "draft":
            return self.updated_at > since or any(card.ask and card.ask.wants_file for card in self.open_questions)
        return self.can_take_files and not self.confirmed_with_files and (self.confirmed_at or since) > since

    def new_task_state(self) -> TaskState:
        return TaskState(status="waiting", search=self.counted_to, call=CallState(attempt=self.counted_to))

    def is_halted(self, task: Task) -> bool:
        """Once the end is decided, only an undo may start."""
        return self.ending is not None and not task.undoes

    def may_have_written(self, task: Task) -> bool:
        """In the time that a restore has lost."""
        return task.is_write and self.doubted is not None and task.task_id not in self.doubted

    def is_new_write(self, task: Task) -> bool:
        """Not one that only follows a write up, such as the end of timed access."""
        assert self.plan
        follows_one = any(earlier.is_write for earlier in self.plan.ancestors(task))
        return task.acts and not self.tasks[task.task_id].finished and not (task.delay and follows_one)

    @property
    def has_written(self) -> bool:
        """Or may have, or is doing so."""
        writes = [self.tasks[task.task_id] for task in self.started_tasks if task.is_write]
        return any(
            state.status == "done" or state.call.uncertain or (state.call.tool and state.is_in_flight)
            for state in writes
        )

    def is_beyond_its_key(self, task: Task) -> bool:
        """Whether the lost time may have made this write in a way that its idempotency key would not catch."""
        return bool(self.may_have or task.required_tools[1:])

    def snapshot_of(self, tool: str) -> str:
        assert self.plan
        return self.moved_tools.get(tool, self.plan.snapshot)

    def follow_up(self, task: Task) -> FollowUpPolicy:
        return task.follow_ups.get(self.tasks[task.task_id].call.tool or "") or _NO_FOLLOW_UP

    def need_of(self, task: Task) -> Need:
        assert task.need
        return task.need.model_copy(update={"files": self.file_types})

    @property
    def file_types(self) -> list[FileType]:
        return sorted({file.type for file in self.attachments})

    @property
    def missing_documents(self) -> list[WantedDocument]:
        def counts(file: Attachment, document: WantedDocument) -> bool:
            words = f"{file.name} {file.receipt.description}".lower() if file.receipt else ""
            return not file.receipt or any(word.lower() in words for word in document.words)

        wanted = self.plan.documents if self.plan else []
        return [document for document in wanted if not any(counts(file, document) for file in self.attachments)]

    def idempotency_key(self, task_id: str) -> str:
        """A repaired request is another one. A system that remembers keys would give it the old refusal."""
        return f"{self.id}-{task_id}" + (f".{self.repairs}" if self.repairs else "")

    @property
    def has_requester(self) -> bool:
        """False for a report that the clock or a command started, in which its owner has no stake."""
        return self.principal.kind == "person" or bool(self.plan and self.plan.requester)

    @property
    def is_decided_singly(self) -> bool:
        """On its own card, and never with others in a digest."""
        has_more = self.warnings or self.missing_documents or self.thread
        has_fields = any("approve" in card.forms for card in self.open_questions)
        return bool(has_more or has_fields or self.keep_off or (self.plan and self.plan.is_high_risk))

    @property
    def concluded(self) -> bool:
        return self.status not in ("draft", "running")

    @property
    def was_submitted(self) -> bool:
        """Even if it is a draft again. One that was dropped or has lapsed has a conclusion, but never was."""
        had_a_step = any(card.is_a_step for card in self.questions)
        return bool(self.tasks or self.turned_down or self.submitted_inputs or had_a_step)

    @property
    def is_stuck(self) -> bool:
        """It will not go on until someone mends something."""
        is_blocked = not self.concluded and any(state.status == "blocked" for state in self.tasks.values())
        is_turned_down = self.status == "draft" and self.turned_down is not None
        return is_blocked or is_turned_down or any(question.kind == "escalation" for question in self.open_questions)

    @property
    def workflow(self) -> str | None:
        return self.plan.workflow if self.plan else self.draft.workflow if self.draft else None

    @property
    def open_questions(self) -> list[Question]:
        return [question for question in self.questions if question.outcome is None]

    @property
    def open_read_backs(self) -> list[ReadBack]:
        return [read_back for read_back in self.read_backs if read_back.question.outcome is None]

    def read_back(self, card_id: str) -> ReadBack | None:
        return next((read_back for read_back in self.read_backs if read_back.question.id == card_id), None)

    def card(self, card_id: str) -> Question | None:
        cards = (*self.questions, *(read_back.question for read_back in self.read_backs))
        return next((card for card in cards if card.id == card_id), None)

    def question_on(self, task_id: str) -> Question | None:
        return next((question for question in self.open_questions if question.task_id == task_id), None)

    @property
    def started_tasks(self) -> list[Task]:
        """Those of its plan, once it is under way."""
        return self.plan.tasks if self.plan and self.tasks else []

    @property
    def wake_at(self) -> datetime | None:
        times: list[datetime | None] = [question.due for question in self.open_questions]
        times += [self.seeking_since, self.gathering_since, *(state.due for state in self.tasks.values())]
        return min(filter(None, times), default=None)

    @property
    def approvers(self) -> list[Person]:
        return list(
            {vote.person.id: vote.person for state in self.tasks.values() for vote in state.ballot.yeses}.values()
        )

    @property
    def status_card(self) -> str:
        return f"{self.id}-status"

    @property
    def locks(self) -> set[str]:
        led = {incident.name for incident in self.incidents if incident.leads}
        return led | {name for state in self.tasks.values() for name in state.call.locks}

    @property
    def call_owners(self) -> dict[str, LeaseOwner]:
        """By task, for the calls that are under way."""
        return {task_id: state.call.owner for task_id, state in self.tasks.items() if state.call.owner}

    @property
    def incidents(self) -> list[Incident]:
        return [state.recovery.incident for state in self.tasks.values() if state.recovery.incident]

    @property
    def waits_for(self) -> WaitsFor:
        waits = WaitsFor({person.id for question in self.open_questions for person in question.awaited}, set())
        if self.concluded or not self.plan:
            return waits
        for task_id, state in self.tasks.items():
            if state.status == "queued":
                waits.locks.update(self.plan.task(task_id).locks)
            elif state.status == "paused":
                waits.locks.add(PAUSED)
            incident = state.recovery.incident
            if incident and not incident.leads:
                waits.locks.add(incident.name)
            elif incident and state.call.tool:
                waits.locks.add(recovery_of(state.call.tool))
        return waits

    @property
    def simulated(self) -> bool:
        return any(state.result and state.result.simulated for state in self.tasks.values())

    @property
    def errors(self) -> list[str]:
        """The last error of each task that has one standing."""
        results = {task_id: state.result for task_id, state in self.tasks.items() if state.status != "done"}
        return [
            f"{task_id}: {result.data['message']}"
            for task_id, result in results.items()
            if result and result.error_code
        ]

    @property
    def results(self) -> dict[str, Any]:
        """The data of each finished task, or None for one that gave none."""
        return {
            task_id: state.result.carried if state.result and state.result.status == "success" else None
            for task_id, state in self.tasks.items()
            if state.finished
        }


RUN = TypeAdapter(Run)


def recovery_of(tool: str) -> str:
    """What the leader of an incident waits for."""
    return f"recovery of {tool}"


def run_id_of(card_id: str) -> str:
    return card_id.partition("-")[0]
