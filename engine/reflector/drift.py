"""Error codes that are new, or whose share of a tool's calls has moved since the week before."""

import math
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from typing import Literal

from engine.contracts.inquiry import CodeCount
from ontology.causal_graph import CausalGraph

MOVE = 0.3
ENOUGH_CALLS, ENOUGH_TIMES = 100, 20
# In standard errors. Without it, chance alone would move a rare code by a third in most weeks.
_BEYOND_CHANCE = 3
_STANDARD = {f"http_{status.value}" for status in HTTPStatus}


def is_known(count: CodeCount, graph: CausalGraph) -> bool:
    return count.code in _STANDARD or graph.knows(count.tool, count.code)


def drifts(counts: Iterable[CodeCount], graph: CausalGraph) -> Iterator[tuple[Literal["new", "moved"], CodeCount]]:
    """The most frequent first."""
    for count in sorted(counts, key=lambda count: -count.times):
        if count.times and not count.times_before and not is_known(count, graph):
            yield "new", count
        elif _has_moved(count):
            yield "moved", count


def _has_moved(count: CodeCount) -> bool:
    if min(count.calls, count.calls_before) < ENOUGH_CALLS or max(count.times, count.times_before) < ENOUGH_TIMES:
        return False
    now, before = count.times / count.calls, count.times_before / count.calls_before
    overall = (count.times + count.times_before) / (count.calls + count.calls_before)
    error = math.sqrt(overall * (1 - overall) * (1 / count.calls + 1 / count.calls_before))
    return abs(now - before) > max(MOVE * before, _BEYOND_CHANCE * error)
