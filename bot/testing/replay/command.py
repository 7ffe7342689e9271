"""`errand replay`."""

from datetime import datetime
from pathlib import Path

from bot.cli.output import WrongUsage, print_error, print_json, safe
from bot.cli.stores import store_of
from bot.company import load_company
from bot.testing.replay.comparing import Comparison
from bot.testing.replay.replaying import replay
from config.problems import suggest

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
    async with store_of(root) as store:
        for company in (own, other):
            company.dialogue.teach(await store.examples.by_workflow())
        replayed = await replay(Comparison(own, other, store), names, since, limit)
    totals, found = replayed.totals, [((name, words.en), ids) for name, words, ids in replayed.differences]
    tools, other_tools = own.workspace.definitions.tools, other.workspace.definitions.tools
    for name in sorted(name for name in tools.keys() & other_tools.keys() if tools[name] != other_tools[name]):
        print_error(f"warning: The tool `{name}` has changed, and its recorded results were used. A rollout tries it.")
    changed = replayed.changed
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
