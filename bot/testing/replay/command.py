"""`errand replay`."""

from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa

from bot.cli.output import WrongUsage, print_error, print_json, safe
from bot.cli.stores import store_of
from bot.company import load_company
from bot.testing.replay.comparing import Comparison
from config.problems import suggest
from engine.executor.bus import Bus
from engine.executor.health import RecentCalls
from engine.executor.references import References
from engine.runtime.clocks import SystemClock
from engine.runtime.loading import load_results
from engine.state.db.tables import runs

_EXAMPLES = 5


async def run_replay(
    root: Path, against: Path, workflow: str | None, since: datetime | None, limit: int, *, as_json: bool
) -> None:
    own, other = (load_company(folder, despite_vacancies=True) for folder in (root, against))
    known = own.planner.workflows
    if workflow and workflow not in known:
        raise WrongUsage(f"There is no workflow `{workflow}`. {suggest(workflow, known)}")
    # A report's own figures are what `errand report run` shows.
    names = [name for name, spec in known.items() if workflow in (None, name) and not spec.report]
    wanted: list[sa.ColumnElement[bool]] = [runs.c.workflow.in_(names), runs.c.snapshot.is_not(None)]
    totals: Counter[str] = Counter()
    differing: dict[tuple[str, str], list[str]] = defaultdict(list)
    async with store_of(root) as store:
        for company in (own, other):
            company.dialogue.teach(await store.examples.by_workflow())
        comparison = Comparison(own, other, other.tools(Bus(RecentCalls(SystemClock())), None), store)
        for run in await store.runs.newest(limit, *wanted, *([runs.c.created_at >= since] if since else [])):
            if run.plan and run.contact and run.contact.office in other.workspace.settings.offices:
                await load_results(run, References(store.artifacts))
                totals[run.plan.workflow] += 1
                for difference in dict.fromkeys(await comparison.differences(run)):
                    differing[run.plan.workflow, difference].append(run.id)
    found = sorted(differing.items(), key=lambda item: (item[0][0], -len(item[1])))
    tools, other_tools = own.workspace.definitions.tools, other.workspace.definitions.tools
    for name in sorted(name for name in tools.keys() & other_tools.keys() if tools[name] != other_tools[name]):
        print_error(f"warning: The tool `{name}` has changed, and its recorded results were used. A rollout tries it.")
    changed = len({run_id for ids in differing.values() for run_id in ids})
    if as_json:
        differences = [
            {"workflow": name, "would": words, "of": totals[name], "runs": ids} for (name, words), ids in found
        ]
        print_json({"replayed": totals.total(), "changed": changed, "differences": differences})
        return
    for (name, words), ids in found:
        print(safe(f"{known[name].title.en}: {len(ids):,} of {totals[name]:,} would {words}"))
        more = " …" if len(ids) > _EXAMPLES else ""
        print(f"  {', '.join(ids[:_EXAMPLES])}{more}")
    if totals:
        print(f"Requests replayed: {totals.total():,}. Of those, {changed:,} would differ. No tool was called.")
    else:
        print("No request is on record. Only those that `errand serve` has planned are kept.")
