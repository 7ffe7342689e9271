"""What a question says of the requests that it is about."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from config.people import Person
from config.workflows import Workflow
from engine.answers.base import Query
from engine.answers.requests.kinds import Kinds
from engine.nlp import own_requests
from engine.nlp.durations import read_durations
from engine.nlp.money import Amount, read_amounts
from engine.nlp.own_requests import State, Unit
from engine.nlp.people import read_people
from engine.nlp.spans import blank, normalise
from engine.nlp.subjects import things_in
from engine.nlp.times.clocks import read_clocks
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE
from engine.orchestrator.inputs.descriptions import is_surely_a_reference, references_in

Detail = TypeVar("Detail")


@dataclass(frozen=True)
class Wanted:
    # The whole question, normalised. After a follow-up it is the one that was gone on from.
    question: str
    references: list[str]
    kinds: list[Workflow]
    # The words that describe the requests, without times and names, and the things among them.
    words: str
    things: list[str]
    amounts: list[Amount]
    # The words that say when, if any do.
    when: str
    state: State | None
    unit: Unit | None
    # Colleagues who are named as the ones whose requests are meant.
    owners: list[Person]

    @property
    def is_described(self) -> bool:
        return bool(self.kinds or self.things or self.amounts or self.when or self.owners)


def read_wanted(query: Query, kinds: Kinds) -> Wanted:
    """After a follow-up, each detail comes from the newest words that give one."""
    workspace = kinds.context.workspace
    texts = [normalise(text) for text in (query.text, *query.earlier)]
    currency = workspace.settings.offices[query.person.office].currency

    def plain(text: str) -> str:
        references = [span for span in references_in(text) if is_surely_a_reference(span.value)]
        people = read_people(text, workspace.directory)
        return blank(text, [*references, *named_periods(text, ANYONE), *read_clocks(text), *people], " ")

    def things(text: str) -> list[str]:
        words = blank(plain(text), read_amounts(plain(text)), " ")
        return [thing for thing in things_in(own_requests.without_states(words)) if len(thing) > 1]

    def amounts(text: str) -> list[Amount]:
        figures = blank(plain(text), read_durations(plain(text)), " ")
        return [span.value for span in read_amounts(figures, currency) if span.value.value]

    named = {text: kinds.named_in(plain(text)) or kinds.named_in(text) for text in texts}
    described = next((text for text in texts if named[text] or things(text) or amounts(text)), texts[-1])
    return Wanted(
        question=texts[-1],
        references=[span.value for span in references_in(texts[0])],
        kinds=_newest(texts, named.get) or [],
        words=plain(described),
        things=things(described),
        amounts=amounts(described),
        when=next((text for text in texts if named_periods(text, ANYONE) or read_clocks(text)), ""),
        state=_newest(texts, own_requests.state_in),
        unit=_newest(texts, lambda text: own_requests.unit_in(plain(text))),
        owners=[person for person in own_requests.whose(texts[0], workspace.directory) if person != query.person],
    )


def _newest(texts: Sequence[str], read: Callable[[str], Detail | None]) -> Detail | None:
    return next(filter(None, map(read, texts)), None)
