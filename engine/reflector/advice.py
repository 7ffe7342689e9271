"""Advice on paths: a tool that has failed several times in a row is best left alone for a while."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from engine.contracts.diagnosis import Advice
from engine.contracts.health import CallSample
from engine.contracts.result import CALLERS_FAULTS

IN_A_ROW = 3
WITHIN = timedelta(hours=1)
LASTS = timedelta(minutes=15)


def advice_on(tool: str, last: Sequence[CallSample], cause: str, now: datetime) -> Advice | None:
    faults = [sample for sample in last if sample.failure and sample.failure.error_code not in CALLERS_FAULTS]
    if sum(sample.at > now - WITHIN for sample in faults) < IN_A_ROW:
        return None
    return Advice(tool=tool, cause=cause, since=now, until=now + LASTS)
