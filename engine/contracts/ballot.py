"""One approval: who may decide it, and who has."""

from datetime import date, datetime, timedelta

from config.people import Person
from config.text import Text
from engine.contracts.base import Contract

# A seat that an approver added. It must say yes whatever the quorum is.
ADDED = "added:"
# The one seat of a task that a person does.
ASSIGNEE = "assignee"


class Vote(Contract):
    seat: str
    person: Person
    # Whose say it was, if they transferred it or are away.
    for_whom: Person | None = None
    is_yes: bool = True
    # The plan that it covers.
    digest: str


class Timing(Contract):
    """Counted from now, in one person's working hours."""

    today: date
    remind_at: datetime
    escalate_at: datetime
    expires_at: datetime


class Assignee(Contract):
    person: Person
    for_whom: Person | None = None
    # True for a delegate, and for a manager who is asked because time has passed. Neither puts the expiry off.
    is_extra: bool = False


class Seat(Contract):
    key: str
    holders: list[Assignee]


class Panel(Contract):
    """An approval as it stands now."""

    # Those without a vote. A person who holds several fills the first.
    seats: list[Seat] = []
    # The yeses still needed, besides those of added seats.
    lacking: int = 0
    # False if the seats cannot give that many yeses from different people.
    is_feasible: bool = True
    # Why data names nobody, if that is the cause.
    vacancy: Text | None = None
    # Those who approved an earlier step, and whose yes counts here too.
    carried: list[Vote] = []
    timing: dict[str, Timing] = {}
    # Each holder's manager.
    above: dict[str, Person] = {}
    copy_to: list[Person] = []
    # Why data names nobody to copy in, if it does not.
    uncopied: Text | None = None
    # When a delegation begins or ends.
    changes_at: datetime | None = None
    requester_left: bool = False
    link_url: str | None = None
    link_lasts: timedelta = timedelta(0)
    mails_links: bool = False

    @property
    def is_complete(self) -> bool:
        return self.lacking <= 0 and not any(seat.key.startswith(ADDED) for seat in self.seats)

    @property
    def holders(self) -> dict[str, Assignee]:
        return {holder.person.id: holder for seat in reversed(self.seats) for holder in reversed(seat.holders)}

    def seat_for(self, person_id: str) -> tuple[str, Assignee] | None:
        """Their own seat comes before one that they hold for someone else."""
        held = [(seat.key, holder) for seat in self.seats for holder in seat.holders if holder.person.id == person_id]
        return min(held, key=lambda pair: pair[1].for_whom is not None, default=None)


class Delegation(Contract):
    person: str
    delegate: str
    starts: datetime
    ends: datetime
