"""What happens to a run (events), and what it asks for in turn (commands)."""

from datetime import datetime, timedelta
from typing import Literal

from config.people import Person
from config.text import Text
from engine.contracts.ballot import Panel
from engine.contracts.base import Contract, Value
from engine.contracts.correction import Correction
from engine.contracts.delivery import Attachment
from engine.contracts.diagnosis import Diagnosis
from engine.contracts.draft import Draft, Entering
from engine.contracts.plan import Ask, Input, Plan, Proposal, Revision, WantedDocument
from engine.contracts.request import Arrival, Click, Intervention, Reported
from engine.contracts.result import Call, Result
from engine.contracts.selection import Selection


class Drafted(Contract):
    """A person made a request."""

    draft: Draft


class Commissioned(Contract):
    """A principal handed in a ready plan."""

    plan: Plan


class Said(Contract):
    """The requester typed an answer, a correction or a cancellation."""

    id: str
    text: str
    cancels: bool = False
    # How long its platform held it back.
    delay: timedelta = timedelta()


class Entered(Contract):
    """What a click brings to a form, read and checked."""

    so_far: Entering
    # For a step: its fields, the plan after any change, and what must be asked before it can be taken.
    filled: dict[str, Input] = {}
    revision: Revision | None = None
    question: Text | None = None


class Clicked(Contract):
    click: Click
    person: Person
    # When a draft that this click reopens would lapse.
    lapses_at: datetime
    # For a confirmation: whether its plan still stands.
    standing: Literal["unchanged", "rules_changed", "others_changed", "reservation_taken"] = "unchanged"
    # For an approval: who may decide it now.
    panel: Panel | None = None
    # Whom it is passed on to.
    other: Person | None = None
    entered: Entered | None = None
    # True if it was read from a message that may have meant something else, and whether that could be a request.
    is_tentative: bool = False
    may_be_a_request: bool = False


class Intervened(Contract):
    intervention: Intervention
    person: Person
    other: Person | None = None
    # Whose say the holder has, as a delegate or a manager above.
    stands_in_for: str | None = None


class Reminder(Contract):
    """Someone is due their digest."""

    type: Literal["reminder"] = "reminder"
    id: str
    person_id: str


class Twin(Contract):
    """Another run of the same principal's, under way or carried out, that agrees on the inputs that matter."""

    run_id: str
    has_written: bool


class Planned(Contract):
    turns: int
    proposal: Proposal
    lapses_at: datetime
    rollout: str | None = None
    twins: list[Twin] = []


class PeopleFound(Contract):
    task_id: str
    search: int
    people: list[Person]
    expires_at: datetime
    # The incident that this fault and these people make, and whether another run has opened it.
    fault: str | None = None
    incident: str | None = None
    is_open: bool = False
    correction: Correction | None = None


class PanelFound(Contract):
    task_id: str
    search: int
    panel: Panel
    twins: list[Twin] = []


class LocksFound(Contract):
    task_id: str
    search: int
    are_free: bool
    twins: list[Twin] = []


class ToolFinished(Contract):
    task_id: str
    attempt: int
    result: Result
    seconds: float = 0


class Diagnosed(Contract):
    task_id: str
    attempt: int
    diagnosis: Diagnosis
    # When a draft that it reopens would lapse.
    lapses_at: datetime


class Undelivered(Contract):
    type: Literal["undelivered"] = "undelivered"
    id: str
    card_id: str
    person_id: str
    reason: str
    # True if it will still be sent, once they have written to the bot.
    waits: bool = False
    # Set if it is this file of the card's, and not the card, that did not arrive.
    file: str | None = None


class Attached(Contract):
    id: str
    attachments: list[Attachment]
    # The identities among them that another run holds.
    taken: list[str] = []
    # The input that receipts are checked against, if the run's workflow takes any.
    amount_input: str | None = None
    # True if they may be meant for another request. The run then only notes that there are such files.
    is_in_doubt: bool = False
    # True if the run's workflow has a file among its inputs.
    may_be_inputs: bool = False


class Detached(Contract):
    """The requester took these files off a run, or gave another use to those that were in doubt."""

    type: Literal["detached"] = "detached"
    id: str
    run_id: str
    refs: list[str] = []
    amount_input: str | None = None


class DocumentsFound(Contract):
    # Each with where it was found. None if the search failed.
    files: list[tuple[Attachment, str]] | None
    lapses_at: datetime


class GatheringBegun(Contract):
    """Instead of a plan, for a draft that only says which earlier requests it is for."""

    title: Text
    # The input that links to one, and the reference of that one, if only one fits.
    input: str
    link: str | None = None
    findings: list[Text] = []
    searches: bool


class FilesGathered(Contract):
    # None if there is nothing to offer. The notes then say why.
    ask: Ask | None = None
    notes: list[Text]
    lapses_at: datetime


class ToolChosen(Contract):
    task_id: str
    search: int
    selection: Selection
    # What to ask the requester, if no tool was chosen and some might do.
    ask: Ask | None = None
    expires_at: datetime


class OperatorsFound(Contract):
    alert: Text
    people: list[Person]


class Woke(Contract):
    """A timer fired, or something changed that the run may be waiting for. The run itself says what is due."""

    requester_left: bool = False
    requester_missing: bool = False
    # The cards that wait on someone who is missing from the people file.
    held_cards: list[str] = []
    # Of the incidents that it is in: those that other runs lead, how many runs wait behind each that it leads, and
    # the tools that have worked for someone else since its last try.
    open_incidents: list[str] = []
    behind: dict[str, int] = {}
    working: list[str] = []
    # By task with an open ticket: the corrected tool that it could move to now.
    corrections: dict[str, Correction] = {}


class Broke(Contract):
    """Applying a result or a timer raised an exception, and would again."""


Event = (
    Broke
    | Attached
    | Detached
    | DocumentsFound
    | GatheringBegun
    | FilesGathered
    | ToolChosen
    | Reported
    | OperatorsFound
    | Drafted
    | Commissioned
    | Said
    | Clicked
    | Intervened
    | Planned
    | PeopleFound
    | PanelFound
    | LocksFound
    | ToolFinished
    | Diagnosed
    | Undelivered
    | Woke
)


class MakePlan(Contract):
    draft: Draft


class FindApprovers(Contract):
    task_id: str
    search: int


class TakeLocks(Contract):
    task_id: str
    search: int


class FindOwners(Contract):
    """Find who deals with a task's trouble."""

    task_id: str
    search: int
    tool: str | None = None
    excluding: list[str] = []
    fault: str | None = None


class FindOperators(Contract):
    """Find whom to tell of something that they need not decide."""

    alert: Text
    excluding: list[str]
    # True to tell the roles that read its workflow in the console too.
    with_readers: bool = False


class FindDocument(Contract):
    document: WantedDocument


class GatherFiles(Contract):
    draft: Draft


class ChooseTool(Contract):
    task_id: str
    search: int


class Diagnose(Contract):
    task_id: str
    attempt: int
    result: Result


class CallTool(Contract):
    task_id: str
    attempt: int
    call: Call


class Record(Contract):
    """One line of the audit log."""

    kind: str
    task_id: str | None = None
    operator: str
    detail: dict[str, Value] = {}


# These change nothing outside, so they are answered before the run is saved and need no checkpoint.
Query = (
    MakePlan
    | FindApprovers
    | FindOwners
    | FindOperators
    | FindDocument
    | GatherFiles
    | ChooseTool
    | TakeLocks
    | Diagnose
)
# What the inbox stores.
Inbound = Arrival | Undelivered | Reminder | Detached
