"""What the orchestrator makes of a request: a graph of tasks, complete enough to outlive its workflow file."""

import hashlib
import json
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from config.approver_tables import ApproverTable
from config.text import Text, Written
from config.tools.base import Effect
from config.tools.follow_up import Lookup, Pending
from config.workflows import Check, Quorum, Tolerance
from engine.contracts.base import Contract, Value
from engine.contracts.redaction import Secret
from engine.contracts.selection import Need, Selection
from engine.contracts.tags import Tags

# How the name of a cancellation's workflow ends, and its input that stands for the request which it cancels.
CANCELLING, ORIGINAL = ":cancel", "original"
# Each field is named, since a new one in the digest would void every approval that is stored.
_COVERED: dict[str, Any] = {
    "workflow": True,
    "snapshot": True,
    "requester": True,
    "inputs": {"__all__": {"value", "typed", "is_sensitive"}},
}
# An approval covers what was shown, so a later edit to a catalogue must not change it.
Shown = Annotated[Text, AfterValidator(lambda text: Written(text.variants))]


class Input(Contract):
    label: Shown
    # Money is {"amount", "currency", "base"}, where `base` is the unrounded amount in the base currency.
    value: Value
    shown: Shown
    # Words that are read as this very value.
    typed: str = ""
    is_sensitive: bool = False
    # For approvers: what a foreign amount comes to in the base currency.
    converted: Text | None = None
    # For pages: a list's headings, and then its rows.
    table: list[list[Shown]] = []

    @property
    def meant(self) -> object:
        """Without `base`, which moves with the exchange rate while the request stays the same."""
        return _without_base(self.value)


def _without_base(value: Any) -> object:
    if isinstance(value, list):
        return [
            {name: _without_base(cell) for name, cell in row.items()} if isinstance(row, dict) else row for row in value
        ]
    return value | {"base": None} if isinstance(value, dict) else value


class FollowUpPolicy(Contract):
    """What may follow a call to one tool."""

    lookup: Lookup | None = None
    pending: Pending | None = None
    undo: "Task | None" = None
    notifies: bool = False
    has_token: bool = False
    # The task that is added to the run after a failure with one of these causes, symptoms or codes.
    recovery: "Task | None" = None
    recovers_from: list[str] = []


class Task(Contract):
    task_id: str
    depends_on: list[str] = []
    # The tool and then its backup. Empty for a read whose tool is found when it starts.
    required_tools: list[str] = []
    # For an approval: its `approvers` in one line.
    required_role: str | None = None
    failure_tolerance_level: Tolerance = "block"
    because: Text
    title: Text
    effect: Effect = "read"
    timeout: timedelta = timedelta(seconds=10)
    args: dict[str, Value] = {}
    # Templates that wait for the results of earlier tasks.
    late_args: dict[str, Value] = {}
    checks: list[Check] = []
    approvers: list[str] = []
    quorum: Quorum = "any"
    copy_to: list[str] = []
    second_person: bool = False
    may_change: list[str] = []
    may_lower: list[str] = []
    # For a task that a person does: who, and by when.
    assignees: list[str] = []
    due_in: timedelta | None = None
    due_at: datetime | None = None
    # The zone in which its times are shown.
    zone: str = "UTC"
    # The labels of what its approver or assignee fills in.
    fields: dict[str, Text] = {}
    # What its selectors read: each person input with the set that it is chosen from, and tables with their questions.
    among: dict[str, list[str]] = {}
    tables: dict[str, ApproverTable] = {}
    is_high_risk: bool = False
    # True if its result is rows for a report, however many.
    is_bulk: bool = False
    ask_owner: bool = False
    delay: timedelta | None = None
    not_before: datetime | None = None
    tell: Text | None = None
    # For a write: the tasks whose checks run again just before it, and the locks under which they do.
    rechecks: list[str] = []
    locks: list[str] = []
    # For a task that a rule adds on the results of others: the condition on which it is needed.
    only_if: str | None = None
    # True if that is the workflow's own `when`. Unlike a rule's, it lets nothing be done unless it surely holds.
    has_when: bool = False
    need: Need | None = None
    # How the tool of a write with a need was fixed.
    selection: Selection | None = None
    # By tool.
    follow_ups: dict[str, FollowUpPolicy] = {}
    # For an undo: the task that it takes back.
    undoes: str | None = None
    # For a recovery: the task whose failure it repairs.
    repairs: str | None = None

    @property
    def is_approval(self) -> bool:
        return self.required_role is not None

    def asks_the_same_as(self, earlier: "Plan") -> bool:
        """Whether it is a read whose result under that plan is still its result."""
        is_plain_read = not (self.acts or self.is_approval or self.late_args or self.only_if)
        return is_plain_read and any((task.task_id, task.args) == (self.task_id, self.args) for task in earlier.tasks)

    @property
    def is_manual(self) -> bool:
        return bool(self.assignees)

    @property
    def is_for_people(self) -> bool:
        return self.is_approval or self.is_manual

    @property
    def acts(self) -> bool:
        """Whether it changes anything outside. A person's work needs its approvals as a write does."""
        return self.is_write or self.is_manual

    @property
    def is_write(self) -> bool:
        return self.effect != "read"


class WantedDocument(Contract):
    name: str
    label: Text
    words: list[str] = []
    # Set if there is a tool that can look for it.
    tool: str | None = None
    args: dict[str, Value] = {}


class Reading(Contract):
    """A call that a language model proposed."""

    tool: str
    args: dict[str, Value]


class Basis(Contract):
    """What the rules were applied to, so that they can be applied again after an approver's change."""

    day: date
    # A term is its code.
    facts: dict[str, Value]


class Counted(Contract):
    """What the requester's other requests add to one sum of a total."""

    total: str
    # What they have for the inputs that must agree.
    same: list[Value]
    amount: Decimal
    # The newest few.
    requests: list[str]
    # For the cards, if they are why it has another step.
    note: Text | None = None


class Plan(Contract):
    # Unlike a cached property, a slot is not passed on to a changed copy.
    __slots__ = ("_digest",)

    workflow: str
    title: Text
    snapshot: str
    scopes: list[str] = []
    requester: dict[str, str] = {}
    inputs: dict[str, Input] = {}
    # Optional inputs that were not given.
    left_out: list[str] = []
    is_sensitive: bool = False
    keep_off: list[str] = []
    # Its own wording that gives a sensitive input away.
    secrets: list[Secret] = []
    # In an order in which each task follows those that it depends on.
    tasks: list[Task]
    duplicate_when_same: list[str] = []
    done: Text | None = None
    public: bool = False
    documents: list[WantedDocument] = []
    # The unique things that no other run may use, such as its receipts: the name of each, by its identity.
    reservations: dict[str, str] = {}
    # True if no workflow is behind it. Its results are then its answer.
    is_improvised: bool = False
    # True if it came ready, and its inputs cannot be changed.
    is_fixed: bool = False
    # The task whose result has, as `answer`, the message that it concludes with.
    answered_by: str | None = None
    # The only groups in which a public result may be posted, by their ids.
    places: list[str] | None = None
    # The tasks whose `when` does not hold.
    omitted: list[str] = []
    # The refs of the files that are inputs.
    file_refs: list[str] = []
    # Only if an approver may change something, or its workflow keeps a total.
    basis: Basis | None = None
    # Set if its workflow says how it can be cancelled once it is done.
    cancellable_until: datetime | None = None
    counted: list[Counted] = []

    @property
    def cancels(self) -> str | None:
        """The id of the run that it cancels."""
        return self.inputs[ORIGINAL].value["id"] if self.workflow.endswith(CANCELLING) else None

    @property
    def is_editable(self) -> bool:
        return bool(self.inputs) and not (self.is_improvised or self.is_fixed)

    def task(self, task_id: str) -> Task:
        for task in self.tasks:
            if task.task_id == task_id:
                return task
        after = (policy for task in self.tasks for policy in task.follow_ups.values())
        added = (task for policy in after for task in (policy.undo, policy.recovery) if task)
        return next(task for task in added if task.task_id == task_id)

    @property
    def depth(self) -> int:
        return max(self.levels.values(), default=-1) + 1

    @property
    def levels(self) -> dict[str, int]:
        """How many tasks stand before each, on the longest way to it."""
        levels: dict[str, int] = {}
        for task in self.tasks:
            levels[task.task_id] = max((levels[name] + 1 for name in task.depends_on), default=0)
        return levels

    @property
    def is_high_risk(self) -> bool:
        return any(task.is_high_risk for task in self.tasks)

    def gates_a_write(self, task: Task) -> bool:
        """Whether anyone or anything may act on its result."""
        acting = [actor for actor in self.tasks if actor.is_write or actor.is_for_people]
        return any(task.checks or task in self.ancestors(actor) for actor in acting)

    def ancestors(self, task: Task) -> list[Task]:
        wanted = set(task.depends_on)
        for earlier in reversed(self.tasks):
            if earlier.task_id in wanted:
                wanted.update(earlier.depends_on)
        return [earlier for earlier in self.tasks if earlier.task_id in wanted]

    @property
    def digest(self) -> str:
        """What a confirmation or an approval covers: the inputs, the writes, and the tools as they were defined."""
        if not hasattr(self, "_digest"):
            object.__setattr__(self, "_digest", self._hash_of_covered())
        return str(object.__getattribute__(self, "_digest"))

    def _hash_of_covered(self) -> str:
        covered = self.model_dump(mode="json", include=_COVERED)
        for name, given in self.inputs.items():
            # Only these two languages, so that adding a catalogue voids no approval.
            covered["inputs"][name]["label"] = {"en": given.label.en, "zh": given.label.of("zh")}
            covered["inputs"][name]["shown"] = {"en": given.shown.en, "zh": given.shown.of("zh")}
        covered["writes"] = [
            task.model_dump(mode="json", include={"task_id", "required_tools", "args", "late_args", "only_if", "delay"})
            for task in self.tasks
            if task.is_write
        ]
        return hashlib.sha256(json.dumps(covered, sort_keys=True).encode()).hexdigest()


class Revision(Contract):
    """A plan after an approver has changed some of its inputs."""

    plan: Plan
    changed: list[str]
    # The changed inputs that a requester could have typed, as they would.
    typed: dict[str, str] = {}
    keeps_approvals: bool
    # Of the checks across its inputs: what they warn of now, and what they warned of before.
    warnings: list[Text] = []
    outdated: list[Text] = []


# The key of the choice that leaves an optional input out.
SKIP = "-"


class Choice(Contract):
    key: str
    label: Text
    value: Value


class Ask(Contract):
    """The one thing to ask next. `input` is None when the workflow itself is in doubt."""

    input: str | None
    question: Text
    choices: list[Choice] = []
    # The other missing inputs, which the same answer may give.
    also: dict[str, Text] = {}
    wants_file: bool = False
    # What is known of the input so far, for its form. It is not stored.
    typed: str = Field("", exclude=True)
    # For a list's form: the cell that it is about, such as `items.0.quantity`. It is not stored.
    cell: str = Field("", exclude=True)

    def without_skipping(self) -> "Ask":
        return self.model_copy(update={"choices": [choice for choice in self.choices if choice.key != SKIP]})


class Proposal(Contract):
    """The orchestrator's answer to a draft: a plan, a question, or a refusal with its reason."""

    outcome: Literal["plan", "ask", "refuse"]
    workflow: str | None = None
    title: Text | None = None
    inputs: dict[str, Input] = {}
    missing: list[str] = []
    # For its form: the label of each input that has no value, and what may be typed there.
    blanks: list[tuple[Text, Text]] = []
    plan: Plan | None = None
    ask: Ask | None = None
    reason: Text | None = None
    # True if it is refused for a fault in the workflow, which the operators must mend.
    is_a_fault: bool = False
    warnings: list[Text] = []
    # Shown on the confirmation alone.
    hints: list[Text] = []
    keep_off: list[str] = []
    secrets: list[Secret] = []
    # The refs of receipts that were removed, or sent twice.
    dropped_files: list[str] = []
    # Those of its first message, for the draft to keep.
    tags: Tags | None = None
