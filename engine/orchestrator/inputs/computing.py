"""Inputs that are worked out from the others."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from engine.contracts.plan import Ask, Choice
from engine.i18n import _
from engine.i18n.punctuation import SENTENCES
from engine.orchestrator.inputs.base import Heard, InputType, Reading, Unusable
from engine.orchestrator.inputs.formulas import MixedCurrencies, parse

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
    for name, kind in inputs.items():
        if kind.spec.computed:
            try:
                reading = _computed(kind, known, today)
            except Unusable as unusable:
                raise Uncomputable(kind, unusable) from None
            known[name] = reading.value if reading else None
            if reading:
                readings[name] = reading
    return readings


def sources_of(name: str, inputs: Mapping[str, InputType]) -> list[str]:
    """The inputs that people give, from which this one is worked out."""
    formula = inputs[name].spec.computed
    return [source for read in parse(formula).names for source in sources_of(read, inputs)] if formula else [name]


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
        asks[source.name] = Ask(input=source.name, question=question)
        readings.pop(source.name, None)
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
    candidate = kind.amended(said, [kind.candidate_of(result.value)], in_one_message=False)
    try:
        return kind.doubt_about(candidate) is None and kind.accept(candidate, today).typed == result.typed
    except Unusable:
        return False


def _computed(kind: InputType, values: Mapping[str, Any], today: date) -> Reading | None:
    try:
        result = parse(kind.spec.computed or "").value(values)
        return None if result is None else kind.accept(kind.candidate_of(result), today)
    except MixedCurrencies:
        raise Unusable(_MIXED) from None
    except ArithmeticError:
        raise Unusable(_NO_RESULT.format(label=kind.spec.label)) from None
    except Unusable as unusable:
        reason = _WILL_NOT_DO.format(label=kind.spec.label, reason=unusable.reason)
        raise Unusable(reason, final=unusable.final) from None
