"""What waits on a person."""

from collections.abc import Collection, Sequence

from config.people import Person
from engine.answers.base import Answer
from engine.approvals import digests, home
from engine.contracts.delivery import Delivery, Recipient
from engine.contracts.hashes import short_hash
from engine.contracts.request import Request
from engine.i18n import _, wording
from engine.run.machine.step import reply_id
from engine.run.state.question import Notice, Question
from engine.run.state.run import Run
from engine.state.store import Store

_NONE_OF_THE_KIND = _("Nothing of that kind is waiting on you.")
_OTHER_KINDS = _("Say “waiting on me” for the {count} of other kinds.")
_OWN_DRAFTS = _("You have yet to finish these requests of your own:")


async def stored_runs(store: Store, run_ids: Sequence[str]) -> list[Run]:
    """Of the first so many, those that can be read."""
    found = [await store.runs.get(run_id) for run_id in run_ids[: home.MAX_RUNS_READ]]
    return [stored.run for stored in found if stored]


async def runs_waiting_on(store: Store, person: Person) -> list[Run]:
    return await stored_runs(store, await store.waits.runs_waiting_for([person.id]))


async def digest_for(store: Store, person: Person, occasion: str) -> Delivery | None:
    waiting = digests.waiting_on(person, await runs_waiting_on(store, person))
    return _digest(waiting, person, occasion) if waiting else None


async def what_waits(store: Store, request: Request, person: Person, kinds: Collection[str] = ()) -> Answer:
    """Of these workflows, if any are given."""
    runs = await runs_waiting_on(store, person)
    everything = digests.waiting_on(person, runs)
    waiting = [(run, question) for run, question in everything if not kinds or run.workflow in kinds]
    others = [_OTHER_KINDS.format(count=len(everything) - len(waiting))] if waiting != everything else []
    if waiting:
        digest = _digest(waiting, person, request.id, request.channel)
        lines = [*digest.message.notes, *(words.of(person.language) for words in others)]
        digest = digest.model_copy(update={"message": digest.message.model_copy(update={"notes": lines})})
        return Answer("requests", digest, [run.id for run, _question in waiting])
    if others:
        return Answer("requests", Notice(body=_NONE_OF_THE_KIND, notes=others))
    drafts = [run for run in runs if run.status == "draft"][-home.MAX_REQUESTS :]
    notes = [_OWN_DRAFTS, *map(home.line_of, drafts)] if drafts else []
    return Answer("requests", Notice(body=wording.NOTHING_WAITS, notes=notes), [run.id for run in drafts])


def _digest(waiting: Sequence[tuple[Run, Question]], person: Person, occasion: str, via: str | None = None) -> Delivery:
    card_id = digests.PREFIX + short_hash(f"{occasion} {waiting[0][0].seed}")
    to = Recipient(kind="person", id=person.id, via=via)
    return Delivery(id=reply_id(occasion), to=to, message=digests.digest_for(person, waiting, card_id), slot=card_id)
