"""Who could be asked to approve or to operate, and whether some platform reaches each of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from adapters.findings import Checkup, Finding, Status, Verdict
from bot.company import Company
from config.approvers import managers_up, person_in
from config.messengers import usual_columns
from config.people import Person

_BEST_FIRST: tuple[Status, ...] = ("ok", "untested", "warning", "failed")


def duties_of(company: Company) -> dict[str, list[str]]:
    """By person's id, in the order of the directory."""
    workspace = company.workspace
    directory, settings, definitions = workspace.directory, workspace.settings, workspace.definitions
    tasks = [task for workflow in definitions.workflows.values() for task in workflow.tasks.values()]
    tasks += [added.task for rules in company.rulebook.rules.values() for rule in rules for added in rule.additions]
    roles = sorted({name for task in tasks for name in task.approver if not managers_up(name)})
    asked: list[tuple[str, Sequence[Person | None]]] = [
        ("manager", [directory.get(person.manager) for person in directory]),
        *((f"approves as {role}", [*directory.holders(role), directory.get(person_in(role))]) for role in roles),
        ("last resort", directory.holders(settings.approvals.last_resort)),
        ("operator", directory.holders(settings.operators)),
        *((f"owns {report.name}", [directory.get(report.owner)]) for report in definitions.reports.values()),
    ]
    for tool in definitions.tools.values():
        owner = directory.get(tool.owner)
        asked.append((f"owns {tool.name}", [owner] if owner else directory.holders(tool.owner)))
    duties: dict[str, list[str]] = defaultdict(list)
    for duty, people in asked:
        for person_id in {person.id for person in people if person}:
            duties[person_id].append(duty)
    return {person.id: duties[person.id] for person in directory if person.id in duties}


def people_findings(duties: Mapping[str, list[str]], checkups: Sequence[Checkup]) -> Iterator[Finding]:
    columns = " or ".join(f"`{column}`" for column in sorted(usual_columns()))
    fix = f"Fill in their {columns} column in people.csv, or connect the platform that they are on."
    no_account = Verdict("failed", "They have no account on a connected platform.", fix)
    reached = 0
    for person_id, own in duties.items():
        verdicts = [checkup.people[person_id] for checkup in checkups if person_id in checkup.people] or [no_account]
        best = min((verdict.status for verdict in verdicts), key=_BEST_FIRST.index)
        reached += best == "ok"
        for verdict in verdicts:
            # A dead account beside another is worth mending, but a delivery moves on to the other.
            status = "warning" if verdict.status == "failed" and best != "failed" else verdict.status
            if status != "ok":
                yield Finding(f"{person_id} ({', '.join(own)})", status, verdict.message, verdict.fix)
    if reached:
        yield Finding("Approvers and operators", "ok", f"{reached} of {len(duties)} can be reached.")
