"""From what was heard of each input to its value, or to the question that it needs."""

from collections.abc import Collection
from datetime import date
from typing import Any

from config.text import Text
from engine.contracts.plan import SKIP, Ask, Choice
from engine.i18n import _
from engine.i18n.punctuation import SENTENCES
from engine.orchestrator.inputs.base import LEAVE_OUT, MAX_CHOICES_SHOWN, InputType
from engine.orchestrator.inputs.computing import itemised, settle_computed
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.values import Doubt, Heard, Reading, Unusable

_WHICH_ONE = _("I found more than one.")
_MAY_BE_GIVEN = _("Some of your message may be about “{label}”, which decides the steps.")
_SKIP = Choice(key=SKIP, label=_("Leave it out"), value=LEAVE_OUT)


def settle(
    reader: InputReader, heard: Heard, first: date, last: date, without: Collection[str] = ()
) -> tuple[dict[str, Reading], dict[str, Ask]]:
    """A draft may run past midnight, and the "today" of either end of it stays acceptable."""
    readings: dict[str, Reading] = {}
    asks: dict[str, Ask] = {}
    summed_up = itemised(reader.inputs, [name for name in heard if heard[name]])
    for name, kind in reader.inputs.items():
        if name in without or name in summed_up or kind.spec.computed or (kind.spec.optional and not heard.get(name)):
            continue
        candidates = [kind.after_others(candidate, readings) for candidate in heard.get(name, [])]
        settled = _settle(kind, candidates, first if kind.looks == "future" else last)
        if isinstance(settled, Ask):
            asks[name] = settled
        else:
            readings[name] = settled
    settle_computed(reader.inputs, heard, readings, asks, last)
    readings = {name: readings[name] for name in reader.inputs if name in readings and name not in without}
    if asks:
        asked = next(iter(asks))
        also = {other: reader.inputs[other].spec.label for other in asks if reader.go_together(asked, other)}
        asks[asked] = asks[asked].model_copy(update={"also": also})
    return readings, asks


def ask_optional(kind: InputType, today: date) -> Ask:
    """The question for an optional input that may have been given in words that were not understood."""
    return _ask(kind, [], today, _MAY_BE_GIVEN.format(label=kind.spec.label))


def ask_for(kind: InputType, today: date, reason: Text) -> Ask:
    return _ask(kind, [], today, reason)


def _settle(kind: InputType, heard: list[Any], today: date) -> Reading | Ask:
    """The input, or the question that it needs. Raises Unusable for a value that ends the request."""
    doubts: list[Doubt] = []
    values: list[Any] = []
    for candidate in heard:
        doubt = candidate if isinstance(candidate, Doubt) else kind.doubt_about(candidate)
        if doubt:
            doubts.append(doubt)
            values += doubt.offers
        else:
            values.append(candidate)
    try:
        found = list({reading.typed: reading for reading in (kind.accept(value, today) for value in values)}.values())
    except Unusable as unusable:
        if unusable.final:
            raise
        return unusable.ask or _ask(kind, [], today, unusable.reason)
    if len(found) == 1 and not doubts:
        return found[0]
    # Beside something that could not be read, the rest would be offered as if it were all that was said.
    is_partial = any(not (doubt.offers or doubt.may_be_stray) for doubt in doubts)
    if is_partial and not kind.is_wordy:
        found = []
    if doubts:
        return _ask(kind, found, today, doubts[0].reason)
    return _ask(kind, found, today, _WHICH_ONE if heard else None)


def _ask(kind: InputType, found: list[Reading], today: date, reason: Text | None) -> Ask:
    found = found or [kind.accept(offer, today) for offer in kind.offers()]
    question = kind.question
    choices = [
        Choice(key=reading.typed.replace(" ", "")[:60], label=reading.shown, value=reading.typed)
        for reading in found[:MAX_CHOICES_SHOWN]
    ]
    if len({choice.key for choice in choices}) < len(choices):
        choices = [choice.model_copy(update={"key": str(number)}) for number, choice in enumerate(choices, 1)]
    if kind.spec.optional:
        choices.append(_SKIP)
    question = SENTENCES.join([reason, question]) if reason else question
    return Ask(input=kind.name, question=question, choices=choices, wants_file=kind.takes_files)
