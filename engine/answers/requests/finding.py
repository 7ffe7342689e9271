"""Which of some requests fit what a question says of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from typing import Any

from config.people import Person
from config.settings import Office
from config.text import Text
from engine.answers.base import Context
from engine.answers.requests.kinds import AND
from engine.answers.requests.waiting import stored_runs
from engine.answers.requests.wanted import Wanted
from engine.approvals.status import summary_of
from engine.contracts.summary import Summary
from engine.i18n import _
from engine.nlp.cities import read_cities
from engine.nlp.dates import Speaker
from engine.nlp.money import Amount
from engine.nlp.own_requests import asks_for_a_list, is_about_submitting, without_tense
from engine.nlp.spans import normalise
from engine.nlp.subjects import stems
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import InputType, speaker_in
from engine.orchestrator.inputs.descriptions import in_time, named
from engine.orchestrator.planning.totals import lines_of

# A smaller figure with no currency is as likely a count: "my 2 requests".
_SMALLEST_BARE_SUM = 10
_NOT_PICKED = _("None of them mentions “{words}”, so I went by the rest of your question.")


@dataclass(frozen=True)
class Finder:
    context: Context
    person: Person
    now: datetime
    wanted: Wanted

    @property
    def office(self) -> Office:
        return self.context.workspace.settings.offices[self.person.office]

    @property
    def speaker(self) -> Speaker:
        return speaker_in(self.office, self.context.planner.today(self.person, self.now))

    async def own_requests(self) -> list[Summary]:
        """The last changed first."""
        store, person = self.context.store, self.person
        found = {one.id: one for one in await store.summaries.made_by(person.id)}
        # A draft that still lacks a value has no plan, and another system may have made a request for them.
        unplanned = [run_id for run_id in await store.runs.active_of(person.id) if run_id not in found]
        drafts = [summary_of(run) for run in await stored_runs(store, unplanned) if run.workflow]
        for kind in self.wanted.kinds:
            found |= {one.id: one for one in (await store.summaries.standing(person.id, kind.name)).requests}
        return [*drafts, *found.values()]

    def doubt(self, values: Iterable[str]) -> Text | None:
        """Names the details of the question that these values do not have."""
        said = " ".join(values) if self.wanted.details else ""
        unknown = [detail for detail in self.wanted.details if not stems(detail).keys() & stems(said).keys()]
        return _NOT_PICKED.format(words=" ".join(unknown)) if unknown and said else None

    def fitting(self, requests: Sequence[Summary]) -> list[Summary]:
        """In the order given."""
        lines = self._in_time(self.described(requests))
        for amount in self.wanted.amounts:
            whole = {request.id for request in requests if _has_amount(request, amount)}
            with_it = [line for line in lines if line.id in whole]
            is_a_sum = amount.currency or amount.said_in or (amount.value or 0) >= _SMALLEST_BARE_SUM
            lines = with_it if with_it or is_a_sum else lines
        ids = {line.id for line in lines}
        return [request for request in requests if request.id in ids]

    def described(self, requests: Sequence[Summary]) -> list[Summary]:
        """The lines of those of the kinds, and with the values, that the question names."""
        kinds, found = {kind.name for kind in self.wanted.kinds}, []
        for name, group in groupby(sorted(requests, key=lambda one: one.workflow), lambda one: one.workflow):
            if name in kinds or not kinds:
                found += self._with_terms([line for request in group for line in self._lines(request)], name)
        if (with_words := self._with_words(found)) or self.wanted.terms or not self.wanted.things:
            return with_words or found
        # "Where is my laptop?" sounds like one kind, and may be the very words of a request of another.
        said = [stems(thing).keys() - self._title_stems for thing in self.wanted.things]
        others = [one for one in requests if all(said) and all(thing & stems(words_of(one)).keys() for thing in said)]
        return others or (found if kinds else [])

    @cached_property
    def _title_stems(self) -> set[str]:
        titles = " ".join(title for kind in self.wanted.kinds for title in kind.title.variants.values())
        return set(stems(normalise(titles)))

    def _lines(self, request: Summary) -> list[Summary]:
        """A request that itemises its inputs counts as one request for each of its lines."""
        workflow = self.context.planner.workflows.get(request.workflow)
        rows = lines_of(workflow, request.values) if workflow else []
        if len(rows) < 2:
            return [request]
        return [replace(request, inputs=_with_values(request, row)) for row in rows]

    def _inputs(self, name: str) -> Mapping[str, InputType]:
        workflow = self.context.planner.workflows.get(name)
        return self.context.planner.reader(workflow, self.person).inputs if workflow else {}

    def _with_terms(self, lines: list[Summary], workflow: str) -> list[Summary]:
        words, inputs = self.wanted.words, self._inputs(workflow)
        found = [named(part, lines, inputs) for part in AND.split(words)]
        if any(some is not None for some in found):
            return [line for line in lines if any(line is one for some in found for one in some or [])]
        # A city that no glossary has is not the city of a request that has another.
        cities = _cities_in(words)
        return [line for line in lines if not cities or cities & (_cities_in(words_of(line)) or cities)]

    def _with_words(self, lines: Sequence[Summary]) -> list[Summary]:
        """Those whose values have the most of the words that are more than the name of their kind."""
        said = stems(" ".join(self.wanted.things)).keys() - self._title_stems
        scores = [len(said & stems(words_of(line)).keys()) for line in lines] if said else []
        enough = 1 if AND.search(self.wanted.words) else max([1, *scores])
        return [line for line, score in zip(lines, scores, strict=False) if score >= enough]

    def _in_time(self, lines: list[Summary]) -> list[Summary]:
        """Those about the time that is named, or else those that were made then."""
        about = in_time(without_tense(self.wanted.when), lines, self.speaker)
        spans = named_periods(self.wanted.when, self.speaker)
        periods = [span.value for span in spans if span.value]
        # "The other day" rules none out, and a summary does not say when it was decided.
        is_a_list = asks_for_a_list(self.wanted.question)
        if about is None or (spans and not periods) or (self.wanted.is_of_their_decisions and is_a_list):
            return lines
        made = [line for line in lines if any(one.first_day <= self.made_on(line) <= one.last_day for one in periods)]
        return about + made if not about or is_about_submitting(self.wanted.question) else about

    def made_on(self, request: Summary) -> date:
        return request.made_at.astimezone(self.office.zone).date()


def words_of(request: Summary) -> str:
    return normalise(" ".join(words for given in request.inputs.values() for words in given.shown.variants.values()))


def _cities_in(text: str) -> set[str]:
    return {text[city.start : city.end] for city in read_cities(text)}


def _with_values(request: Summary, row: Mapping[str, Any]) -> dict[str, Any]:
    inputs = request.inputs.items()
    return {name: given.model_copy(update={"value": row[name]}) if name in row else given for name, given in inputs}


def _has_amount(request: Summary, amount: Amount) -> bool:
    figures = _figures_in(list(request.values.values()))
    return any(
        figure in (amount.value, *amount.offers) and amount.currency in (None, currency) for figure, currency in figures
    )


def _figures_in(value: Any) -> Iterator[tuple[Decimal | int, str | None]]:
    match value:
        case {"amount": amount, "currency": currency}:
            yield amount, currency
        case dict() | list():
            for part in value.values() if isinstance(value, dict) else value:
                yield from _figures_in(part)
        case Decimal() | int():
            yield value, None
