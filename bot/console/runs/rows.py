"""A request in one line of a list."""

from dataclasses import dataclass

from bot.console.visitor import Visitor
from config.people import Person
from engine.approvals.notices import title_of
from engine.records.fields import fields_of
from engine.records.record import in_language
from engine.run.state.run import Run

_MOST_CHARACTERS = 80


@dataclass(frozen=True)
class Row:
    run: Run
    title: str
    requester: str
    status: str
    amount: str
    # The start of its other inputs, by which people tell it from the next.
    gist: str
    awaited: list[Person]


def status_of(run: Run) -> str:
    return "stuck" if run.is_stuck else run.status


def row_of(run: Run, visitor: Visitor) -> Row:
    language = visitor.language
    fields = [one for one in fields_of(run.plan.inputs if run.plan else {}, run.secrets).values() if not one.is_hidden]
    amount = next((one for one in fields if one.money), None)
    gist = " · ".join(in_language(one.shown, language) for one in fields if one is not amount)
    awaited = {person.id: person for card in run.open_questions for person in card.awaited}
    return Row(
        run=run,
        title=title_of(run).of(language),
        requester=visitor.name_of(str(run.principal)),
        status=status_of(run),
        amount=in_language(amount.shown, language) if amount else "",
        gist=gist if len(gist) <= _MOST_CHARACTERS else f"{gist[:_MOST_CHARACTERS]}…",
        awaited=list(awaited.values()),
    )
