"""Inputs that are worked out from the others."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from engine.contracts.base import to_plain
from engine.contracts.plan import Ask, Choice
from engine.i18n import _
from engine.i18n.punctuation import SENTENCES
from engine.orchestrator.inputs.base import UNCLEAR, InputType
from engine.orchestrator.inputs.formulas import MixedCurrencies, parse
from engine.orchestrator.inputs.values import Doubt, Heard, Reading, Unusable

_MIXED = _("Amounts in different currencies cannot be added up. Please use one currency.")
_NO_RESULT = _("“{label}” cannot be worked out from these values.")
_WILL_NOT_DO = _("“{label}” is worked out from this. {reason}")
_DISAGREES = _(
    "“{label}” comes to {result}, which is not what you said. Is that right? If not, tell me what to change."
)
_CHANGE_IT = _("Please change “{label}”.")


class Uncomputable(Unusable):
    def __init__(self, kind: InputType, unusable: Unusable) -> None:
        super().__init__(unusable.reason, final=unusable.final)
        self.name = kind.name


def computed_readings(inputs: Mapping[str, InputType], values: Mapping[str, Any], today: date) -> dict[str, Reading]:
    """`values` are as a plan holds them. One that lacks a value that it needs is left out. Raises Unusable."""
    known, readings = dict(values), {}
    summed_up = itemised(inputs, [name for name in values if values[name]])
    for name, kind in sorted(inputs.items(), key=lambda named: named[0] not in summed_up):
        if kind.spec.computed or name in summed_up:
            try:
                reading = _worked_out(kind, summed_up.get(name), known, today)
            except Unusable as unusable:
                raise Uncomputable(summed_up.get(name, kind), unusable) from None
            known[name] = reading.value if reading else None
            if reading:
                readings[name] = reading
    return readings


def sources_of(name: str, inputs: Mapping[str, InputType]) -> list[str]:
    """The inputs that people give, from which this one is worked out."""
    if formula := inputs[name].spec.computed:
        return [source for read in parse(formula).names if read in inputs for source in sources_of(read, inputs)]
    return [*(other for other, kind in inputs.items() if name in kind.itemises), name]


def itemised(inputs: Mapping[str, InputType], present: Collection[str]) -> dict[str, InputType]:
    """The inputs that sum up one of the `present` lists, each with that list."""
    return {name: kind for kind in inputs.values() if kind.name in present for name in kind.itemises if name in inputs}


def settle_computed(
    inputs: Mapping[str, InputType], heard: Heard, readings: dict[str, Reading], asks: dict[str, Ask], today: date
) -> None:
    """Adds each one to the readings, or else a question to the asks."""
    # An optional input that is still asked about is not yet known to be left out.
    ready = {name: kind for name, kind in inputs.items() if asks.keys().isdisjoint(sources_of(name, inputs))}
    try:
        computed = computed_readings(ready, {name: reading.value for name, reading in readings.items()}, today)
    except Uncomputable as fault:
        if fault.final:
            raise
        source = inputs[sources_of(fault.name, inputs)[-1]]
        question = SENTENCES.join([fault.reason, _CHANGE_IT.format(label=source.spec.label)])
        # Its reading stays, so that the question shows what is to be changed.
        asks[source.name] = Ask(input=source.name, question=question)
        return
    for name, reading in computed.items():
        if all(agrees(inputs[name], said, reading, today) for said in heard.get(name, [])):
            readings[name] = reading
        else:
            question = _DISAGREES.format(label=inputs[name].spec.label, result=reading.shown)
            choice = Choice(key="computed", label=reading.shown, value=reading.typed)
            asks[name] = Ask(input=name, question=question, choices=[choice])


def agrees(kind: InputType, said: Any, result: Reading, today: date) -> bool:
    """Whether what someone said of a computed input is its result."""
    if isinstance(said, Doubt):
        return False
    candidate = kind.amended(said, [kind.candidate_of(result.value)], in_one_message=False)
    try:
        return kind.doubt_about(candidate) is None and kind.accept(candidate, today).typed == result.typed
    except Unusable:
        return False


def _summary(kind: InputType, rows: InputType, values: Mapping[str, Any], today: date) -> Reading | None:
    """Figures are added up, and of days the latest counts. A rule on anything else holds if it does for any row."""
    if function := {"money": "sum", "number": "sum", "date": "max"}.get(kind.widget):
        return _computed(kind, f"{function}({rows.name}.{kind.name})", values, today)
    cells = [kind.from_json(to_plain(row[kind.name])) for row in values[rows.name] if row[kind.name] is not None]
    words = list(dict.fromkeys(cell.words for cell in cells if cell))
    if not words:
        return None

    def read(typed: str) -> Reading:
        candidates = kind.reader.plain.read_entry(kind.name, typed, today)
        if len(candidates) != 1 or isinstance(candidates[0], Doubt) or kind.doubt_about(candidates[0]):
            raise Unusable(UNCLEAR)
        return kind.accept(candidates[0], today)

    mixed = rows.itemises[kind.name] if words[1:] else None
    whole, each = read(mixed or words[0]), list(map(read, words))
    return replace(whole, facts={part: tuple(row.facts[part] for row in each) for part in whole.facts})


def _computed(kind: InputType, formula: str, values: Mapping[str, Any], today: date) -> Reading | None:
    result = parse(formula).value(values)
    return None if result is None else kind.accept(kind.candidate_of(result), today)


def _worked_out(kind: InputType, rows: InputType | None, values: Mapping[str, Any], today: date) -> Reading | None:
    try:
        return _summary(kind, rows, values, today) if rows else _computed(kind, kind.spec.computed or "", values, today)
    except MixedCurrencies:
        raise Unusable(_MIXED) from None
    except ArithmeticError:
        raise Unusable(_NO_RESULT.format(label=kind.spec.label)) from None
    except Unusable as unusable:
        reason = _WILL_NOT_DO.format(label=kind.spec.label, reason=unusable.reason)
        raise Unusable(reason, final=unusable.final) from None
