"""The values that a question gives of the request that it asks about."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal

from config.people import Person
from config.text import Text
from config.workflows import InputSpec, Workflow
from engine.contracts.draft import Turn
from engine.contracts.plan import Input
from engine.contracts.summary import Summary
from engine.nlp.durations import read_durations, read_lengths
from engine.nlp.money import Amount, read_amounts
from engine.nlp.procedures import without_the_asking
from engine.nlp.spans import Span, blank, normalise
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE, InputType
from engine.orchestrator.inputs.conditions import Settled
from engine.orchestrator.inputs.fields import as_input
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.settling import settle
from engine.orchestrator.inputs.types import type_of
from engine.orchestrator.inputs.values import Reading, Unusable
from engine.orchestrator.planning import totals
from engine.orchestrator.planning.facts import facts_of
from engine.orchestrator.planning.planner import Planner
from ontology.rules import Fact, Term

_DAY = timedelta(days=1)
# "If I took Friday off" has a past tense, and is about the Friday to come.
_SUPPOSING = re.compile(r"(?i)\b(if|suppose|supposing|say) (I|we|it) (?:was|were|had|went|\w+ed|took)\b")


@dataclass(frozen=True)
class Values:
    """Only what was said. A default is not, since the request itself may say otherwise."""

    inputs: Mapping[str, Input] = field(default_factory=dict)
    facts: Mapping[str, Fact] = field(default_factory=dict)
    # Why a value that was said could not be used.
    doubts: Sequence[Text] = ()


def read_values(
    planner: Planner,
    workflow: Workflow,
    person: Person,
    texts: Sequence[str],
    now: datetime,
    choices: Mapping[str, Sequence[Term]],
) -> Values:
    """`texts` has the newest first."""
    whole = planner.reader(workflow, person, choices)
    readers = [whole]
    if any(spec.computed for spec in workflow.inputs.values()):
        readers.insert(0, planner.new_reader(_by_its_sums(workflow), person, choices))
    readings: dict[str, Reading] = {}
    doubts: list[Text] = []
    for text in _with_the_newest_sum(texts[::-1]):
        doubts = []
        for reader in readers:
            readings |= _said(reader, text, now, doubts)
    lengths = (fact for text in reversed(texts) for fact in _lengths(whole.inputs, text).items())
    return Values(
        {name: as_input(whole.inputs[name], readings[name]) for name in whole.inputs if name in readings},
        {**dict(lengths), **facts_of(readings)},
        doubts[:1],
    )


def values_of(draft: Settled) -> Values:
    inputs = {name: as_input(draft.reader.inputs[name], reading) for name, reading in draft.readings.items()}
    # The steps would tell on which side of a limit a secret figure lies, even where it may not be shown.
    return Values() if any(one.is_sensitive for one in inputs.values()) else Values(inputs, facts_of(draft.readings))


def what_if(said: Values, drafted: Values, workflow: Workflow) -> Values:
    """The question's values replace the draft's. Those of the same type go too, as an old end does with a new start."""
    if said.doubts:
        return said
    specs = workflow.inputs
    stale = {*said.inputs, *(fact.partition(".")[0] for fact in said.facts)} & specs.keys()
    types = {type_of(specs[name]) for name in stale if not type_of(specs[name]).is_closed_list}
    for name, spec in specs.items():
        sources = re.findall(r"\w+", f"{spec.computed or ''} {getattr(spec.default_from, 'args', spec.default_from)}")
        if type_of(spec) in types or not stale.isdisjoint(sources):
            stale.add(name)
    inputs = {name: one for name, one in drafted.inputs.items() if name not in stale} | dict(said.inputs)
    facts = {name: fact for name, fact in drafted.facts.items() if name.partition(".")[0] not in stale}
    return Values({name: inputs[name] for name in (*specs, *inputs) if name in inputs}, {**facts, **said.facts})


def is_money(spec: InputSpec) -> bool:
    return "currency" in type_of(spec).parts


def _with_the_newest_sum(texts: Sequence[str]) -> list[str]:
    """The oldest first. "And for 60k?" replaces the sum before it, even if unreadable, and keeps its currency."""
    kept: list[str] = []
    for text in texts:
        plain = normalise(without_the_asking(text))
        old = [span.value for earlier in kept for span in _sums_in(normalise(earlier))]
        if old and (new := _sums_in(plain)):
            kept = [blank(earlier, _sums_in(earlier), " ") for earlier in map(normalise, kept)]
            if len(new) == 1 and (figure := new[0].value.value):
                currency = new[0].value.currency or old[-1].currency or ""
                text = f"{plain[: new[0].start]} {figure:f} {currency} {plain[new[0].end :]}"
        kept.append(text)
    return kept


def _sums_in(text: str) -> list[Span[Amount]]:
    return read_amounts(blank(text, [*read_lengths(text), *named_periods(text, ANYONE)]))


def _by_its_sums(workflow: Workflow) -> Workflow:
    """A question gives a total outright, where a request gives what it is worked out from."""
    formulas = " ".join(spec.computed or "" for spec in workflow.inputs.values())
    sources = set(re.findall(r"\w+", formulas))
    inputs = {
        name: spec.model_copy(update={"computed": None})
        for name, spec in workflow.inputs.items()
        if name not in sources
    }
    return workflow.model_copy(update={"inputs": inputs, "receipts": None})


def _said(reader: InputReader, text: str, now: datetime, doubts: list[Text]) -> dict[str, Reading]:
    text = without_the_asking(_SUPPOSING.sub(r"\1 \2", text))
    turn, today = Turn(at=now, text=text), reader.setting.today(now)
    defaults = reader.defaults_on(today).keys() - reader.read_turn(turn).keys()
    heard = {name: candidates for name, candidates in reader.read([turn]).items() if name not in defaults}
    doubts += filter(None, (reader.inputs[name].refusal_of(one) for name in heard for one in heard[name]))
    try:
        readings, _asks = settle(reader, heard, today, today)
    except Unusable:
        return {}
    return {name: reading for name, reading in readings.items() if _is_sure(reader.inputs[name], reading)}


def _is_sure(kind: InputType, reading: Reading) -> bool:
    """Free words, such as a reason or a new name, would be taken from the question's own."""
    is_listed = any(term.code == reading.value for term in kind.terms)
    return not kind.columns and (is_listed or not kind.is_wordy or kind.spec.people_among is not None)


def _lengths(inputs: Mapping[str, InputType], text: str) -> dict[str, Fact]:
    """ "Five days" is no period without its start, and yet it is all that a rule on its length needs."""
    lengths = [span.value for span in read_durations(normalise(text))]
    if len(lengths) != 1 or not lengths[0]:
        return {}
    facts: dict[str, Fact] = {}
    for name, kind in inputs.items():
        # A week has not as many working days as days, so only days that were said as days count.
        if "days" in kind.parts and _is_in_days(text):
            facts[name] = Decimal(str(lengths[0] / _DAY))
        elif "hours" in kind.parts:
            facts[name] = facts[f"{name}.hours"] = Decimal(str(lengths[0] / timedelta(hours=1)))
    return facts


def _is_in_days(text: str) -> bool:
    return all(span.value.unit == "day" for span in read_lengths(normalise(text)))


def with_totals(values: Values, workflow: Workflow, others: Sequence[Summary]) -> Values:
    """A running total stays unknown if the asker has other requests, and has not said which of them would count."""
    given = totals.values_in(values.inputs)
    facts = totals.total_facts(workflow, given, totals.count(workflow, given, others))
    known = {name: fact for name, fact in facts.items() if not others or given.keys() >= {*workflow.totals[name].same}}
    return replace(values, facts={**values.facts, **known})
