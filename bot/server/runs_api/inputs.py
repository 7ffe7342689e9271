"""An input that came as JSON, as the words that the planner reads."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any

from config.workflows import InputSpec
from engine.contracts.request import MAX_MESSAGE_CHARACTERS
from engine.i18n.formats import show_duration
from engine.nlp.periods import Period, as_typed

_NUMERAL = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_HALVES = (time(), time(12))


@dataclass(frozen=True)
class Given:
    words: str
    # What it must be read as, if it came as data. The readers are made for people, and forgive too much.
    exactly: Any = None

    def was_read_as(self, value: Any) -> bool:
        if isinstance(self.exactly, dict):
            return all(value[part] == one for part, one in self.exactly.items())
        return self.exactly is None or bool(self.exactly == value)


def given(spec: InputSpec, value: Any) -> Given | None:
    """None if it has no form that this input takes."""
    try:
        return _given(spec, value)
    except (ValueError, OverflowError):
        return None


def _given(spec: InputSpec, value: Any) -> Given:
    match spec.type, value:
        case _, str() if value.strip() and len(value) <= MAX_MESSAGE_CHARACTERS:
            return Given(value.encode(errors="replace").decode())
        case "money", {"amount": amount, "currency": str(code), **rest} if not rest and re.fullmatch("[A-Z]{3}", code):
            return Given(f"{code} {_number(amount):f}", {"amount": _number(amount), "currency": code})
        case "money", int() | Decimal():
            return Given(f"{_number(value):f}", {"amount": value})
        case "number", int() | Decimal():
            return Given(f"{_number(value):f}", value)
        case "term" | "person" | "text", int():
            return Given(f"{_number(value):f}")
        case "period", {"start": str(start), "end": str(end), **rest} if not rest:
            return _period(datetime.fromisoformat(start), datetime.fromisoformat(end))
        case "duration", {"seconds": int(seconds), **rest} if not rest and _number(seconds) > 0:
            return Given(show_duration(timedelta(seconds=seconds)).en, value)
    raise ValueError


def _number(value: Any) -> Decimal:
    if not _NUMERAL.fullmatch(str(value)):
        raise ValueError
    return Decimal(str(value))


def _period(start: datetime, end: datetime) -> Given:
    if any(edge.tzinfo or edge.time() not in _HALVES for edge in (start, end)) or end <= start:
        raise ValueError
    edges = {name: edge if edge.hour else edge.date() for name, edge in (("start", start), ("end", end))}
    return Given(as_typed(Period(start, end)), edges)
