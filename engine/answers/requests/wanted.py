"""What a question says of the requests that it is about."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from config.people import Person
from config.text import Text
from config.workflows import Workflow
from engine.answers.base import Query
from engine.answers.requests.kinds import Kinds
from engine.nlp import own_requests
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.durations import read_durations
from engine.nlp.framing import clauses_of, may_stand_alone, without_slips
from engine.nlp.money import Amount, read_amounts
from engine.nlp.own_requests import State, Unit
from engine.nlp.people import read_people
from engine.nlp.spans import Span, blank, normalise
from engine.nlp.subjects import things_in
from engine.nlp.times.clocks import read_clocks
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE
from engine.orchestrator.inputs.descriptions import is_surely_a_reference, references_in

Detail = TypeVar("Detail")

_LIKELY, _SURE = 0.4, 0.7
# In "my other one" they are no term and no figure.
_NO_VALUE = re.compile(r"\b(?:(?<=my )other|(?<=the )other|ones?)\b")


@dataclass(frozen=True)
class Wanted:
    # The whole question, normalised. After "and last month?" it is the one before.
    question: str
    references: list[str]
    kinds: list[Workflow]
    # False if only a value or a word of their examples suggests those kinds.
    names_a_kind: bool
    # The words that describe the requests, without times and names. Then the terms among them, and other things.
    words: str
    terms: list[Text]
    things: list[str]
    # The things that are more than a name for their kind.
    details: list[str]
    amounts: list[Amount]
    # The words that say when, if any do.
    when: str
    state: State | None
    unit: Unit | None
    # Colleagues who are named as the ones whose requests are meant.
    owners: list[Person]
    # False if it is more likely no question about requests at all.
    is_likely: bool
    # True if it could hardly be another kind of question.
    is_sure: bool

    @property
    def is_of_their_decisions(self) -> bool:
        return own_requests.was_decided_by_me(self.question) and not own_requests.says_mine(self.question)

    @property
    def is_described(self) -> bool:
        return bool(self.kinds or self.things or self.amounts or self.when or self.owners)


def read_wanted(query: Query, kinds: Kinds) -> Wanted:
    """After a follow-up, each detail comes from the newest words that give one."""
    workspace = kinds.context.workspace
    whole = [kinds.respelt(without_slips(normalise(text).replace("’", "'"))) for text in (query.text, *query.earlier)]
    texts = [_without_asides(text, kinds) for text in whole]
    currency = workspace.settings.offices[query.person.office].currency

    def plain(text: str, *, keeps_times: bool = False) -> str:
        references = [span for span in references_in(text) if is_surely_a_reference(span.value)]
        times = [] if keeps_times else _times_in(text)
        people = read_people(text, workspace.directory)
        return _NO_VALUE.sub(" ", blank(own_requests.without_deciders(text), [*references, *times, *people], " "))

    def amounts(words: str) -> list[Span[Amount]]:
        found = read_amounts(blank(words, read_durations(words), " "), currency)
        return [span for span in found if span.value.value or span.value.said_in]

    def things(words: str, taken: Sequence[Span[object]] = ()) -> list[str]:
        rest = own_requests.without_states(blank(words, [*amounts(words), *taken], " "), but=())
        return [thing for thing in things_in(rest) if len(thing) > 1 or (f"的{thing}" in rest and not meant)]

    # A keyword may have a day in it, as "Friday off" does.
    named = {text: kinds.named_in(plain(text)) or kinds.by_keyword(plain(text, keeps_times=True)) for text in texts}
    meant = _newest(texts, named.get) or []
    describing = (text for text in texts if named[text] or things(plain(text)) or amounts(plain(text)))
    described = next(describing, texts[-1])
    words = plain(described)
    terms = kinds.terms_in(words, meant)
    said = things(words, terms)
    # "And mine?" ends the questions about a colleague.
    recent = texts[:1] if own_requests.is_in_the_first_person(texts[0]) else texts
    owners = _newest(recent, lambda text: own_requests.whose(text, workspace.directory)) or []
    likelihood = _likelihood([query.text, *query.earlier][-1])
    theirs = [kind for kind in meant if kind.may_be_started_by(query.person.roles)]
    return Wanted(
        question=next(filter(own_requests.asks_by_itself, texts), texts[-1]),
        references=[span.value for text in texts[: texts.index(described) + 1] for span in references_in(text)],
        kinds=meant,
        names_a_kind=any(kind in kinds.by_keyword(described) or kinds.is_in_title(kind, words) for kind in theirs),
        words=words,
        terms=list(dict.fromkeys(span.value.label for span in terms)),
        things=said,
        details=[thing for thing in said if not kinds.is_name_of(meant, thing)],
        amounts=[span.value for span in amounts(words)],
        when=next((text for text in map(own_requests.with_whole_periods, texts) if _times_in(text)), ""),
        state=_newest(texts, own_requests.state_in),
        unit=_newest(texts, lambda text: own_requests.unit_in(plain(text))),
        owners=[person for person in owners if person != query.person],
        is_likely=likelihood >= _LIKELY,
        is_sure=likelihood >= _SURE,
    )


def _likelihood(text: str) -> float:
    return read_act(text).of(Act.STATUS, Act.WAITING, Act.TOTAL)


def _without_asides(text: str, kinds: Kinds) -> str:
    """In "my rent is due on Friday, so where is my order?", Friday is not the order's day."""
    clauses = clauses_of(text)
    if len(clauses) < 2 or _likelihood(point := max(clauses, key=_likelihood)) < _SURE:
        return text
    meant = kinds.named_in(point)
    if not (meant or read_act(point).act == Act.WAITING):
        return text
    # One that names the same kind says which of them is meant.
    kept = [
        one
        for one in clauses
        if _likelihood(one) >= _SURE or not may_stand_alone(one) or any(kind in meant for kind in kinds.by_keyword(one))
    ]
    return text if kept == clauses else ", ".join(kept)


def _newest(texts: Sequence[str], read: Callable[[str], Detail | None]) -> Detail | None:
    return next(filter(None, map(read, texts)), None)


def _times_in(text: str) -> list[Span[object]]:
    return [*named_periods(text, ANYONE), *read_clocks(text)]
