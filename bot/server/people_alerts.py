"""Telling the operators who is missing from the people file, and what in it is held back."""

import hashlib
from collections import defaultdict

from bot.wiring import Running
from config.people import Person, some_of
from config.text import Text
from engine.approvals.notices import to_each
from engine.contracts.delivery import Recipient
from engine.i18n import _
from engine.state.store import Store

_MAX_NOTES = 10
_MISSING = _(
    "These people are missing from {file}, and are not marked as left. They can do nothing, and the requests "
    "named here wait until their rows return. If they have left, run `errand people left ID`. "
    "An approval can be reassigned in the console."
)
HELD_BACK = _("A change to {file} is held back, and no request has been ended by it. See `errand people status`.")


async def runs_waiting_on(store: Store, person_id: str) -> list[str]:
    """Their own requests, and those in which they are asked."""
    return sorted({*await store.runs.active_of(person_id), *await store.waits.runs_waiting_for([person_id])})


async def tell_about_people(running: Running, saved_at: list[int]) -> None:
    """Each message is named for its cause, so it is sent once, however many workers reload or restart."""
    directory, store = running.company.workspace.directory, running.store
    missing: dict[str, list[Person]] = defaultdict(list)
    for person_id, since in sorted((await store.people.missing_since()).items()):
        if person_id in directory.missing:
            missing[since.isoformat()].append(directory.missing[person_id])
    for since_when, people in missing.items():
        notes = [
            f"{person.name} ({person.id}): {some_of(await runs_waiting_on(store, person.id)) or '–'}"
            for person in people[:_MAX_NOTES]
        ]
        notes += [some_of([person.id for person in people[_MAX_NOTES:]])] if people[_MAX_NOTES:] else []
        await tell_operators(running, f"missing {since_when}", _MISSING.format(file=directory.file), notes)
    if reasons := [f"{problem.message} {problem.fix}" for problem in directory.held_back[:_MAX_NOTES]]:
        await tell_operators(running, f"{reasons} {saved_at}", HELD_BACK.format(file=directory.file), reasons)


async def tell_operators(running: Running, cause: str, words: Text, notes: list[str]) -> None:
    """If the operators' own rows are the ones that are gone, they are told at their last known accounts."""
    workspace, outbox = running.company.workspace, running.engine.outbox
    directory, role = workspace.directory, workspace.settings.operators
    name = f"reload-{hashlib.sha256(cause.encode()).hexdigest()[:24]}"
    deliveries = to_each(directory.holders(role), name, words, notes)
    for operator in [] if deliveries else directory.with_missing.holders(role):
        addresses = [
            Recipient(kind="address", id=address, via=channel.name)
            for channel in outbox.channels.values()
            if (address := channel.address_of(operator.id, operator))
        ]
        (delivery,) = to_each([operator], name, words, notes)
        deliveries += [delivery.model_copy(update={"to": address}) for address in addresses[:1]]
    await outbox.post(deliveries)
