"""A bare run, and a change that saves it."""

from engine.contracts.delivery import Delivery, Message, Recipient
from engine.contracts.events import Record
from engine.contracts.request import Principal
from engine.run.effects import Deliver
from engine.run.state.run import Run
from engine.state.repositories.runs import StoredRun
from engine.state.store import Change
from tests.support.office import NOW


def a_run(person="mei", **changes):
    principal = Principal(kind="person", id=person)
    return Run(
        id=f"run{person}",
        trace_id="t",
        seed="s",
        principal=principal,
        contact=None,
        created_at=NOW,
        updated_at=NOW,
        **changes,
    )


def saving(run, version, label, effects=(), **more):
    delivery = Delivery(id=label, to=Recipient(kind="person", id="oliver"), message=Message(body=label))
    return Change(
        str(run.principal),
        run.id,
        StoredRun(run, version),
        [Record(kind=label, operator="errand")],
        [Deliver(delivery), *effects],
        **more,
    )
