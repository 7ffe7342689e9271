"""Which of a person's earlier requests some words describe: "the Beijing one", 明天下午的."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

from engine.contracts.summary import Summary
from engine.nlp import everyday
from engine.nlp.dates import Speaker
from engine.nlp.spans import Span, blank, normalise
from engine.nlp.terms import read_terms
from engine.nlp.times.clocks import read_clocks
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import InputType

# The letters of a run's id.
_REFERENCE = re.compile("(?<![0-9a-z])[2-9a-hjkmnp-z]{10}(?![0-9a-z])")
# In "the Friday one" it is no figure.
_ONE = re.compile(r"(?<!\bat )\bone\b(?! ?(?:[ap]m|o'clock))")
_SHORTEST_VALUE = 2


def references_in(text: str) -> list[Span[str]]:
    """What could be one in normalised text. So could a word such as "restaurant", or a telephone number."""
    return [Span(*found.span(), found[0]) for found in _REFERENCE.finditer(text)]


def is_surely_a_reference(word: str) -> bool:
    return not (word.isalpha() or word.isdigit())


def described(
    text: str, requests: Sequence[Summary], inputs: Mapping[str, InputType], today: date
) -> list[Summary] | None:
    """Those that fit the references, times and values in the normalised text. None if it has none of these.

    `inputs` are those of the requests' workflow.
    """
    if referred_to := [request for request in requests if has_word(text, request.id)]:
        return referred_to
    text = _ONE.sub(" ", text)
    timely = in_time(text, requests, next(iter(inputs.values())).speaker(today)) if inputs else None
    by_name = named(text, requests if timely is None else timely, inputs)
    return timely if by_name is None else by_name


def named(text: str, requests: Sequence[Summary], inputs: Mapping[str, InputType]) -> list[Summary] | None:
    """Those that have the most of the values that the normalised text names. None if it names none.

    A request that lacks one of the terms named does not fit.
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


def in_time(text: str, requests: Sequence[Summary], speaker: Speaker) -> list[Summary] | None:
    """Those about a day that the normalised text names, and going on at its time of day. None if it names neither."""
    clocks = [span for span in read_clocks(text) if not span.value.is_doubtful][:1]
    on_the_day = _on_the_day(blank(text, read_clocks(text), " "), requests, speaker)
    if not clocks:
        return on_the_day
    requests, minutes = requests if on_the_day is None else on_the_day, clocks[0].value.readings
    # "The one at 3" is rather one that starts then than one that is only going on.
    starting = [one for one in requests if any(_minute(start) in minutes for start, _ in times_in(one.values))]
    return starting or [one for one in requests if any(_covers(*times, minutes) for times in times_in(one.values))]


def _minute(moment: datetime) -> int:
    return moment.hour * 60 + moment.minute


def _covers(start: datetime, end: datetime, minutes: Sequence[int]) -> bool:
    return any(timedelta(minutes=(minute - _minute(start)) % (24 * 60)) < end - start for minute in minutes)


def _on_the_day(text: str, requests: Sequence[Summary], speaker: Speaker) -> list[Summary] | None:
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
                for start, end in times_in(request.values)
            )
        ]
        if fitting:
            return fitting
    return []


def has_word(text: str, word: str) -> bool:
    """Both are normalised. An English word may be in the plural."""
    return bool(re.search(rf"(?<![a-z]){re.escape(word)}s?(?![a-z])", text)) if word.isascii() else word in text


def _says(text: str, shown: str) -> bool:
    words = normalise(shown)
    return len(words) >= _SHORTEST_VALUE and words not in everyday.ENGLISH and has_word(text, words)


def _strings_in(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def times_in(values: Mapping[str, Any]) -> Iterator[tuple[datetime, datetime]]:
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
