"""`errand rollout start`, `status` and `back`."""

import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bot.cli.commands.operations import operator
from bot.cli.output import CommandFailed, WrongUsage, console, print_json, safe, table_of
from bot.cli.stores import store_of
from bot.company import load_company
from bot.server.rollouts import company_with, roll_back, tolerance_of
from config.definitions import read_sources
from config.file_checks import file_problems
from config.problems import WorkspaceError, suggest
from config.workspace import read_workspace
from engine.contracts.rollout import Rollout
from jobs.rollouts import doubts_in, evidence_on


def sources_in(folder: Path) -> dict[str, str]:
    if not (folder / "workflows").is_dir():
        raise WrongUsage(f"{folder} has no workflows/ folder. Name a copy of the workspace that has your change.")
    if errors := [problem for problem in file_problems(folder) if problem.severity == "error"]:
        raise WorkspaceError(*errors)
    return read_sources(folder)


async def start_rollout(root: Path, workflow: str, folder: Path, percent: int, office: str | None, runs: int) -> None:
    company, now = load_company(root, despite_vacancies=True), datetime.now(UTC)
    own, offices = company.workspace.definitions, company.workspace.settings.offices
    if workflow not in own.workflows:
        raise WrongUsage(f"The workspace has no workflow `{workflow}`. {suggest(workflow, own.workflows)}")
    if office and office not in offices:
        raise WrongUsage(f"There is no office `{office}`. {suggest(office, offices)}")
    new = company_with(company, sources_in(folder)).workspace.definitions
    if workflow not in new.workflows:
        raise CommandFailed(f"{folder} has no workflow `{workflow}`. To withdraw one, remove it from the workspace.")
    if not (
        changed := sorted(
            file for file in {*own.sources, *new.sources} if own.sources.get(file) != new.sources.get(file)
        )
    ):
        raise CommandFailed(f"{folder} has the same workflows, rules and tools as the workspace. Edit it first.")
    # Only this workflow's requests are planned by the new version.
    others = {
        version.origins["workflows", name].file
        for version in (own, new)
        for name in version.workflows
        if name != workflow
    } - {version.origins["workflows", workflow].file for version in (own, new)}
    if len(untried := [file for file in changed if file in others]) == len(changed):
        raise CommandFailed(f"{folder} changes only {', '.join(untried)}, and not `{workflow}`. Name that workflow.")
    rollout = Rollout(
        id=secrets.token_hex(6),
        workflow=workflow,
        base=own.snapshot,
        candidate=new.snapshot,
        office=office,
        percent=percent,
        runs_per_step=runs,
        step_began=now,
    )
    async with store_of(root) as store:
        for definitions in (own, new):
            await store.snapshots.add(definitions, now)
        detail = {"workflow": workflow, "percent": percent, "office": office, "files": changed}
        await store.administer(operator(), "rollout_started", now, store.switches.setting_rollout(rollout), **detail)
    people = sorted(rollout.members(company.workspace.directory))
    print(f"The new version of `{workflow}` changes {', '.join(changed)}.")
    if untried:
        print(f"This rollout does not try {', '.join(untried)}.")
    more = " …" if len(people) > 10 else ""
    print(f"It now goes to {percent}% of {office or 'everyone'}: {', '.join(people[:10])}{more}")
    print(f"Follow it with `errand rollout status`. `errand rollout back {workflow}` takes it back.")


async def stop_rollout(root: Path, workflow: str) -> None:
    async with store_of(root) as store:
        if not await roll_back(store, workflow, operator(), datetime.now(UTC)):
            raise CommandFailed(f"No version of `{workflow}` is being rolled out. See `errand rollout status`.")
    print(f"`{workflow}` is rolled back. Requests under way keep their plans.")


async def show_rollouts(root: Path, *, as_json: bool) -> None:
    workspace = read_workspace(root)
    rows: list[dict[str, Any]] = []
    async with store_of(root) as store:
        for rollout in store.switches.rollouts.values():
            evidence = await evidence_on(rollout, store, datetime.now(UTC))
            doubts = [doubt.words for doubt in doubts_in(evidence, tolerance_of(workspace, rollout.workflow))]
            rows.append(
                rollout.model_dump(mode="json", include={"workflow", "state", "percent", "office", "runs_per_step"})
                | {
                    "runs": len(evidence.new),
                    "notes": [note.en for note in ([rollout.reason] if rollout.reason else doubts)],
                }
            )
    if as_json:
        print_json(rows)
        return
    table = table_of("Workflow", "State", "Goes to", "Runs at this step", "Notes")
    for row in rows:
        share, runs = f"{row['percent']}% of {row['office'] or 'everyone'}", f"{row['runs']} of {row['runs_per_step']}"
        table.add_row(row["workflow"], row["state"].replace("_", " "), share, runs, safe(" ".join(row["notes"])))
    console().print(table if rows else "Nothing has been rolled out.")
