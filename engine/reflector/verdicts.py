"""What people have said the causes really were, weighed against what the graph says."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta

from engine.contracts.diagnosis import CauseVerdict

FRESH_FOR = timedelta(hours=24)
_HALF_LIFE = timedelta(days=30)
_WHEN_OLD, _OF_ANOTHER_TOOL = 0.5, 0.2
# The graph counts as this many verdicts, so that one fresh verdict on the very same signs outweighs it.
_GRAPH = 0.7


def weights_of(
    verdicts: Iterable[CauseVerdict], tool: str, symptom: str, signs: Collection[str], now: datetime
) -> dict[str, float]:
    """By cause. A verdict counts by how alike its signs were, and by its age."""
    weights: dict[str, float] = defaultdict(float)
    for verdict in verdicts:
        if verdict.symptom == symptom:
            either, age = {*verdict.signs, *signs}, now - verdict.at
            likeness = (len({*verdict.signs} & {*signs}) / len(either)) ** 2 if either else 1
            freshness = 1 if age <= FRESH_FOR else _WHEN_OLD * 0.5 ** (age / _HALF_LIFE)
            weights[verdict.cause] += likeness * freshness * (1 if verdict.tool == tool else _OF_ANOTHER_TOOL)
    return weights


def blended(by_graph: Mapping[str, float], weights: Mapping[str, float]) -> dict[str, float]:
    total = _GRAPH + sum(weights.values())
    return {name: (_GRAPH * by_graph.get(name, 0) + weights.get(name, 0)) / total for name in {*by_graph, *weights}}
