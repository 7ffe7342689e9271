"""`errand report list`, `errand report issues` and `errand report show`."""

import json
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from bot.cli.output import CommandFailed, console, local_minute, print_error, print_json, safe, table_of, write_files
from bot.cli.stores import store_of
from bot.company import load_company
from config.calendars import DAY
from engine.contracts.base import to_plain
from engine.contracts.edition import ReportEdition
from engine.contracts.ports import Artifacts
from engine.contracts.rows import Rows
from engine.state.repositories.editions import StoredEdition
from jobs.calendars import calendars_ending
from jobs.reports.overview import next_times, overview
from jobs.scheduler import workflow_timetable


def _when(time: datetime | None) -> str:
    return f"{time:%a %Y-%m-%d %H:%M}" if time else "never"


async def list_reports(root: Path, now: datetime, *, as_json: bool) -> None:
    workspace = load_company(root, despite_vacancies=True).workspace
    async with store_of(root) as store:
        reports = await overview(workspace, store, now)
    schedules = workspace.settings.schedules
    times = {name: next_times(workflow_timetable(workspace, scheduled), now) for name, scheduled in schedules.items()}
    for warning in calendars_ending(workspace.settings, now.date()).values():
        print_error(f"warning: {warning.en}")
    if as_json:
        listed = [
            {"name": row.report.name, "next": row.next_times, "destinations": list(map(asdict, row.destinations))}
            for row in reports
        ]
        others = [
            {"name": name, "workflow": scheduled.workflow, "next": times[name]} for name, scheduled in schedules.items()
        ]
        print_json(to_plain({"reports": listed, "schedules": others}))
        return
    out = console()
    for row in reports:
        out.print(f"{row.report.name}: {row.report.title.en}", style="bold")
        out.print(f"Next: {_upcoming(row.next_times)}")
        table = table_of("Destination", "Next", "Last post", "Status")
        for to in row.destinations:
            status = ": ".join(filter(None, [to.last.status, to.last.reason])) if to.last else "nothing yet"
            table.add_row(
                safe(to.name),
                _when(to.next_at) if to.state == "on" else to.state,
                local_minute(to.last.at) if to.last else "",
                safe(status),
            )
        out.print(table if row.destinations else "It is posted nowhere.", "")
    for name, scheduled in schedules.items():
        out.print(f"{name}: starts {scheduled.workflow}", style="bold")
        out.print(f"Next: {_upcoming(times[name])}\n")
    if not (reports or schedules):
        out.print("There are no reports. Add one to reports/.")


def _upcoming(times: list[datetime]) -> str:
    return f"{', '.join(map(_when, times))} ({times[0].tzinfo})" if times else "only when it is asked for"


def _summary(stored: StoredEdition) -> dict[str, Any]:
    issue, order = stored.issue, stored.issue.order
    summary = issue.model_dump(include={"id", "at", "state", "total"}) | order.model_dump(
        include={"report", "kind", "start", "end"}
    )
    return dict(
        to_plain(
            summary
            | {"to": [destination.name for destination in order.destinations], "replaced_by": stored.replaced_by}
        )
    )


async def list_issues(root: Path, name: str | None, limit: int, *, as_json: bool) -> None:
    async with store_of(root) as store:
        issues = await store.issues.newest(limit, name)
    if as_json:
        print_json(list(map(_summary, issues)))
        return
    table = table_of("Issue", "Built", "Report", "Days", "Kind", "State")
    for stored in issues:
        issue, order = stored.issue, stored.issue.order
        days = " to ".join(map(str, dict.fromkeys([order.start, order.end - DAY])))
        state = f"replaced by {stored.replaced_by}" if stored.replaced_by else issue.state
        table.add_row(issue.id, local_minute(issue.at), order.report, days, order.kind.replace("_", " "), state)
    console().print(table if issues else "No issue is kept yet.")


async def _files_and_rows(issue: ReportEdition, artifacts: Artifacts) -> dict[str, bytes]:
    contents: dict[str, bytes] = {}
    for style, files in issue.files.items():
        contents |= {f"{style}/{file.name}": await artifacts.read(file) for file in files}
    for query in issue.queries:
        if query.rows:
            rows = Rows.unpacked(await artifacts.read(query.rows))
            lines = (json.dumps(dict(zip(rows.columns, row, strict=True)), ensure_ascii=False) + "\n" for row in rows)
            contents[f"{query.task_id}.jsonl"] = "".join(lines).encode(errors="replace")
    return contents


async def show_issue(root: Path, issue_id: str, out: Path | None, *, as_json: bool) -> None:
    async with store_of(root) as store:
        if (stored := await store.issues.get(issue_id)) is None:
            raise CommandFailed(f"There is no issue `{issue_id}`. `errand report issues` lists them.")
        issue = stored.issue
        contents = await _files_and_rows(issue, store.artifacts) if out else {}
    parameters = issue.order.model_dump(
        mode="json", exclude={"destinations", "own_style", "group_styles"}, exclude_defaults=True
    )
    queries = [to_plain(query.model_dump(exclude={"rows"})) | {"failed": query.rows is None} for query in issue.queries]
    written = write_files(contents, out) if out else []
    if as_json:
        more = {"snapshot": issue.snapshot, "gaps": issue.gaps.en, "parameters": parameters, "queries": queries}
        print_json(_summary(stored) | more | {"files": written})
        return
    print(safe("\n".join(f"{name}: {value}" for name, value in (_summary(stored) | parameters).items() if value)))
    for query in queries:
        given = "it failed" if query["failed"] else f"{query['count']:,} rows"
        args = json.dumps(query["args"], ensure_ascii=False)
        print(safe(f"\n{query['tool']} with {args}: {given}\n{query['query'] or ''}".rstrip()))
    print(*["", *written] if written else [], sep="\n")
