"""What is stored along with a run, in the same transaction. Each effect says here how it is written."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from engine.contracts.alert import AlertState
from engine.contracts.delivery import Delivery
from engine.contracts.diagnosis import Advice
from engine.contracts.events import Inbound, Reminder
from engine.contracts.inquiry import Inquiry
from engine.contracts.referral import Referral
from engine.contracts.run_stats import RunStats
from engine.contracts.selection import Lesson
from engine.run.state.run import WaitsFor
from engine.state.crypto.keyring import SYSTEM
from engine.state.repositories.examples import Example
from engine.state.repositories.switches import RESTORED_AT
from engine.state.store import Effect, Transaction


@dataclass
class Deliver(Effect):
    """Put a message in the outbox."""

    delivery: Delivery
    # Whose key encrypts it, if not that of whoever caused it.
    owner: str | None = None

    async def add_to(self, transaction: Transaction) -> None:
        deliveries, owner = transaction.store.deliveries, self.owner or transaction.owner
        ref, write = await deliveries.insertion(self.delivery, transaction.run_id, owner, transaction.now)
        transaction.writes.append(write)
        transaction.deliveries[ref.partition_key] = ref


@dataclass
class AddEvent(Effect):
    """Put an event in the inbox, where it is handled like any that has arrived."""

    event: Inbound
    # Whose key encrypts it, if not that of whoever caused it.
    owner: str | None = None
    # The `seq` of the message that it was cut from.
    part_of: int | None = None

    async def add_to(self, transaction: Transaction) -> None:
        owner = self.owner or transaction.owner
        ref, write = await transaction.store.events.insertion(self.event, owner, transaction.now, self.part_of)
        transaction.writes.append(write)
        transaction.events.append(ref)


@dataclass
class Remind(Effect):
    """However many requests remind a person on one of their days, they get one digest, and one after a restore."""

    person_id: str
    day: date

    async def add_to(self, transaction: Transaction) -> None:
        restored = transaction.store.switches.values.get(RESTORED_AT, "")
        reminder = Reminder(id=f"digest:{self.person_id}:{self.day}{restored}", person_id=self.person_id)
        await AddEvent(reminder, SYSTEM).add_to(transaction)


@dataclass
class Wake(Effect):
    """Have a run look at what it is waiting for."""

    run_id: str

    async def add_to(self, transaction: Transaction) -> None:
        transaction.wakes.append(self.run_id)


@dataclass
class Lock(Effect):
    """A Conflict if another run holds it."""

    name: str

    async def add_to(self, transaction: Transaction) -> None:
        transaction.writes.append(await transaction.store.waits.locking(self.name, transaction.run))


@dataclass
class Unlock(Effect):
    name: str

    async def add_to(self, transaction: Transaction) -> None:
        transaction.writes.append(await transaction.store.waits.unlocking(self.name, transaction.run))


@dataclass
class ChangeWaits(Effect):
    """Keep up the index of the people and locks that runs wait for."""

    before: WaitsFor
    after: WaitsFor

    async def add_to(self, transaction: Transaction) -> None:
        transaction.writes += await transaction.store.waits.changing(transaction.run, self.before, self.after)


@dataclass
class Reserve(Effect):
    """Hold a unique thing, such as a receipt. A Conflict if another run does."""

    identity: str

    async def add_to(self, transaction: Transaction) -> None:
        transaction.require(
            await transaction.store.reservations.reserving(self.identity, transaction.run, transaction.now)
        )


@dataclass
class Release(Effect):
    identity: str

    async def add_to(self, transaction: Transaction) -> None:
        transaction.execute(await transaction.store.reservations.releasing(self.identity, transaction.run))


@dataclass
class SaveStats(Effect):
    stats: RunStats

    async def add_to(self, transaction: Transaction) -> None:
        transaction.writes.append(transaction.store.run_stats.saving(self.stats))


@dataclass
class LearnExample(Effect):
    """Keep this phrase as an example of the workflow."""

    workflow: str
    text: str

    async def add_to(self, transaction: Transaction) -> None:
        example = Example(transaction.run, self.workflow, transaction.owner, transaction.now, self.text)
        transaction.execute(await transaction.store.examples.insertion(example))


@dataclass
class LearnLesson(Effect):
    """Keep how a chosen tool did, for the ranker."""

    lesson: Lesson

    async def add_to(self, transaction: Transaction) -> None:
        transaction.execute(await transaction.store.lessons.insertion(self.lesson, transaction.owner, transaction.now))


@dataclass
class Inquire(Effect):
    """Keep a question that the reflector asks people."""

    inquiry: Inquiry

    async def add_to(self, transaction: Transaction) -> None:
        transaction.execute(await transaction.store.inquiries.insertion(self.inquiry))


@dataclass
class AnswerInquiry(Effect):
    """A Conflict if it has an answer."""

    inquiry_id: str
    answer: str
    person_id: str

    async def add_to(self, transaction: Transaction) -> None:
        inquiries = transaction.store.inquiries
        transaction.require(inquiries.answering(self.inquiry_id, self.answer, self.person_id, transaction.now))


@dataclass
class SaveReferral(Effect):
    """A Conflict if someone else has changed it since it was read."""

    referral: Referral

    async def add_to(self, transaction: Transaction) -> None:
        transaction.require(await transaction.store.referrals.saving(self.referral))


@dataclass
class SaveAlert(Effect):
    """A Conflict if someone else has changed it since it was read."""

    state: AlertState

    async def add_to(self, transaction: Transaction) -> None:
        transaction.require(await transaction.store.alerts.saving(self.state, transaction.now))


@dataclass
class Advise(Effect):
    """Keep the reflector's advice to avoid a tool."""

    advice: Advice

    async def add_to(self, transaction: Transaction) -> None:
        transaction.execute(transaction.store.advice.insertion(self.advice))


@dataclass
class CountAdvice(Effect):
    number: int
    what: Literal["taken", "declined", "helped"]

    async def add_to(self, transaction: Transaction) -> None:
        transaction.execute(transaction.store.advice.counting(self.number, self.what))


@dataclass
class AcceptCorrection(Effect):
    """Let other runs that are stuck on the same tool move to its corrected version."""

    key: str
    by: str

    async def add_to(self, transaction: Transaction) -> None:
        transaction.execute(transaction.store.switches.accepting(self.key, self.by))


@dataclass
class EndDelegations(Effect):
    person_id: str

    async def add_to(self, transaction: Transaction) -> None:
        transaction.execute(transaction.store.delegations.ending(self.person_id))
