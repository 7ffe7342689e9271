"""Which of a person's earlier requests some words describe: "the Beijing one", 明天下午的."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

from engine.contracts.summary import Summary
from engine.nlp import everyday
from engine.nlp.dates import Speaker
from engine.nlp.spans import Span, normalise
from engine.nlp.terms import read_terms
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import InputType

# The letters of a run's id.
_REFERENCE = re.compile("(?<![0-9a-z])[2-9a-hjkmnp-z]{10}(?![0-9a-z])")
_SHORTEST_VALUE = 2


def references_in(text: str) -> list[Span[str]]:
    """What could be one in normalised text. So could a word such as "restaurant", or a telephone number."""
    return [Span(*found.span(), found[0]) for found in _REFERENCE.finditer(text)]


def is_surely_a_reference(word: str) -> bool:
    return not (word.isalpha() or word.isdigit())


def named(text: str, requests: Sequence[Summary], inputs: Mapping[str, InputType]) -> list[Summary] | None:
    """Those that have the most of the values that the normalised text names. None if it names none.

    `inputs` are those of the requests' workflow. A request that lacks one of the terms named does not fit.
    """
    terms = {span.value.code for kind in inputs.values() for span in read_terms(text, kind.terms)}
    scores = []
    for request in requests:
        wordy = {name: given for name, given in request.inputs.items() if name in inputs and inputs[name].is_wordy}
        codes = {code for given in wordy.values() for code in _strings_in(given.value)}
        others = [given for given in wordy.values() if terms.isdisjoint(_strings_in(given.value))]
        said = [given for given in others if any(_says(text, words) for words in given.shown.variants.values())]
        scores.append(len(terms) + len(said) if terms <= codes else 0)
    if not any(scores):
        return [] if terms else None
    return [request for request, score in zip(requests, scores, strict=True) if score == max(scores)]


def dated(text: str, requests: Sequence[Summary], speaker: Speaker) -> list[Summary] | None:
    """Those about a day that the normalised text names. None if it names none."""
    # "Friday" is the coming one, unless only the last one has a request.
    for looks in ("future", "past"):
        spans = named_periods(text, replace(speaker, looks=looks))
        if not spans:
            return None
        periods = [span.value for span in spans if span.value]
        fitting = [
            request
            for request in requests
            if any(
                period.start < end and start < period.end
                for period in periods
                for start, end in _times_in(request.values)
            )
        ]
        if fitting:
            return fitting
    return []


def _says(text: str, shown: str) -> bool:
    words = normalise(shown)
    if len(words) < _SHORTEST_VALUE or words in everyday.ENGLISH:
        return False
    return bool(re.search(rf"(?<![a-z]){re.escape(words)}(?![a-z])" if words.isascii() else re.escape(words), text))


def _strings_in(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def _times_in(values: Mapping[str, Any]) -> Iterator[tuple[datetime, datetime]]:
    """From when to when, on the clock that each was given by."""
    for value in values.values():
        match value:
            case datetime():
                yield _local(value), _local(value) + timedelta(minutes=1)
            case date():
                yield _local(value), _local(value) + timedelta(days=1)
            case {"start": date() as start, "end": date() as end}:
                yield _local(start), _local(end)


def _local(moment: date) -> datetime:
    return moment.replace(tzinfo=None) if isinstance(moment, datetime) else datetime.combine(moment, time())
