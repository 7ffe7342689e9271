"""Comparing many recorded requests, and counting what would differ."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from bot.testing.replay.comparing import Comparison
from config.text import Text
from engine.executor.references import References
from engine.runtime.loading import load_results
from engine.state.db.tables import runs


@dataclass(frozen=True)
class Replayed:
    # By workflow.
    totals: Counter[str]
    # Each with its workflow and its runs. The commonest of a workflow come first.
    differences: list[tuple[str, Text, list[str]]]

    @property
    def changed(self) -> int:
        return len({run_id for _, _, ids in self.differences for run_id in ids})


async def replay(
    comparison: Comparison, names: Collection[str], since: datetime | None, limit: int, *, routing_only: bool = False
) -> Replayed:
    store, offices = comparison.store, comparison.other.workspace.settings.offices
    wanted = [
        runs.c.workflow.in_(names),
        runs.c.snapshot.is_not(None),
        *([runs.c.created_at >= since] if since else []),
    ]
    totals: Counter[str] = Counter()
    differing: dict[tuple[str, Text], list[str]] = defaultdict(list)
    for run in await store.runs.newest(limit, *wanted):
        if not (run.plan and run.contact and run.contact.office in offices):
            continue
        # A draft that was dropped is its requester's own business.
        if comparison.plans_both and not (run.tasks or run.turned_down):
            continue
        totals[run.plan.workflow] += 1
        if routing_only:
            found = await asyncio.to_thread(comparison.routing, run)
        else:
            await load_results(run := run.copy(), References(store.artifacts))
            found = await comparison.differences(run)
        for difference in dict.fromkeys(found):
            differing[run.workflow or "", difference].append(run.id)
    ordered = sorted(differing.items(), key=lambda item: (item[0][0], -len(item[1])))
    return Replayed(totals, [(name, words, ids) for (name, words), ids in ordered])
