"""The state of an approval."""

from dataclasses import field

from config.people import Person
from engine.contracts.ballot import Vote
from engine.run.state.mutable import Mutable


class Ballot(Mutable):
    """What people have done. Who may do what next is worked out from this and the directory, each time."""

    votes: list[Vote] = field(default_factory=list)
    # From whom to whom, in order.
    transfers: list[tuple[str, str]] = field(default_factory=list)
    signers: list[str] = field(default_factory=list)
    # By seat: whom an operator chose, when nobody else could be asked.
    reassigned: dict[str, str] = field(default_factory=dict)
    # Operators who have moved it, and so must not get it back as someone's delegate or manager.
    moved_by: list[str] = field(default_factory=list)
    # The manager of each person who has held a seat, for when that person leaves.
    managers: dict[str, str] = field(default_factory=dict)
    is_escalated: bool = False
    copy_to: list[Person] = field(default_factory=list)
    # True while it is being worked out who may decide.
    is_reviewing: bool = False
    # The reason given with the last no.
    rejection: str = ""
    # The seat that an operator is asked to fill.
    vacant_seat: str | None = None

    @property
    def yeses(self) -> list[Vote]:
        return [vote for vote in self.votes if vote.is_yes]

    @property
    def counted(self) -> set[str]:
        """Nobody counts twice, whether they clicked or someone clicked for them."""
        return {person.id for vote in self.votes for person in (vote.person, vote.for_whom) if person}
