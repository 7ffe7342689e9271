"""What a requester has said so far, from which a run is planned."""

from datetime import datetime

from config.text import Text
from engine.contracts.base import Contract
from engine.contracts.delivery import Attachment
from engine.contracts.form import Entry
from engine.contracts.plan import CANCELLING, Choice, Plan, Reading
from engine.contracts.receipt import Receipt
from engine.contracts.tags import Tags


class Turn(Contract):
    """Something that the requester typed or chose while the run was a draft."""

    at: datetime
    text: str = ""
    # The input that they had been asked for.
    asked: str | None = None
    also: list[str] = []
    chosen: Choice | None = None
    # What a form gave, by input. An empty entry clears its input.
    entries: dict[str, Entry] = {}
    # By the ref of the file that each was read from.
    receipts: dict[str, Receipt] = {}
    # The files that were tried as receipts, whether or not they could be read.
    files: list[Attachment] = []
    # The refs of files that the requester took off the request.
    removed: list[str] = []
    # With the rows that a language model read: the words that are in none of them.
    unused: list[str] = []
    tags: Tags | None = None
    # True if its receipts are a line each, so that what one of them lacks is asked for that line alone.
    are_lines: bool = False

    @classmethod
    def giving(cls, name: str, typed: str, at: datetime) -> "Turn":
        """One that gives an input a value that was read before."""
        return cls(at=at, asked=name, chosen=Choice(key=name, label=Text.same(typed), value=typed))


class Entering(Contract):
    """What someone has entered on a card so far, and what they were asked last."""

    turns: list[Turn]
    files: list[Attachment] = []
    asked: str | None = None
    also: list[str] = []
    wants_file: bool = False


class Precedent(Contract):
    """An earlier request of the same person's."""

    workflow: str
    shown: Text
    inputs: dict[str, str]


class Draft(Contract):
    workflow: str | None
    # The workflows to choose from, while it is in doubt.
    candidates: list[str] = []
    turns: list[Turn]
    # Whether the requester picked the workflow on a card, and whether a language model proposed any of this.
    was_chosen: bool = False
    is_assisted: bool = False
    # Its words may have been meant for a workflow with a sensitive input.
    is_private: bool = False
    # Its message asked for other things too.
    is_a_part: bool = False
    # Instead of a workflow.
    readings: list[Reading] = []
    fixed: Plan | None = None
    # Those to choose from, and then what was taken over from the chosen one.
    precedents: list[Precedent] = []
    inherited: dict[str, str] = {}
    # The requester's files as they were when it was last planned.
    files: list[Attachment] = []
    # The link input, once its first words have been taken to say only which earlier requests it is for.
    gathers_for: str | None = None

    @property
    def asks_what_to_cancel(self) -> bool:
        return any(offered.workflow.endswith(CANCELLING) for offered in self.precedents)

    @property
    def file_refs(self) -> set[str]:
        """Those of the files that its planning has been told of."""
        return {ref for turn in self.turns for ref in (*turn.receipts, *(file.ref for file in turn.files))}
