"""The messengers, and the groups and people that they must reach between them."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from adapters import registry
from adapters.findings import Checkup, Finding, Status, Verdict
from adapters.sign_in import redirect_uri
from bot.company import Company
from bot.console.links import address_of
from bot.messengers import identity_providers, open_platforms
from config import messengers
from config.approvers import parse_selector, person_in
from config.people import Person
from config.settings import Group, Settings, address_variables
from config.workspace import Workspace

BEST_FIRST: tuple[Status, ...] = ("ok", "untested", "warning", "failed")


async def check_platforms(company: Company, *, connect_bot: bool) -> list[Finding]:
    workspace, settings, duties = company.workspace, company.workspace.settings, duties_of(company)
    people = [person for person in workspace.directory if person.id in duties]
    async with open_platforms(settings) as platforms:
        checks = [platforms[name].check(workspace, people, exclusive=connect_bot) for name in sorted(platforms)]
        address, providers = str(address_of(settings)), identity_providers(settings, platforms)
        sign_ins = [provider.check(redirect_uri(address, provider.name)) for provider in providers]
        checkups, of_sign_ins = await asyncio.gather(asyncio.gather(*checks), asyncio.gather(*sign_ins))
    return [
        *_ways_in(settings),
        *(finding for checkup in checkups for finding in checkup.findings),
        *(finding for findings in of_sign_ins for finding in findings),
        *_groups(workspace, checkups),
        *people_findings(duties, checkups),
    ]


def _ways_in(settings: Settings) -> Iterator[Finding]:
    sections = settings.messenger_sections
    if not any(section.urls_in_use for section in sections):
        fix = f"Set {messengers.credentials_hint()} where Errand runs."
        yield Finding("Messengers", "warning", "None is on, so nobody can write to Errand.", fix)
    if not settings.http.enabled and any(section.needs_callbacks for section in sections):
        sockets = sorted(messenger.socket_name for messenger in registry.messengers() if messenger.socket_name)
        fix = f"Turn `http.enabled` on, or use only {' and '.join(sockets)}."
        yield Finding("Callbacks", "failed", "A platform must call Errand, which listens on no port.", fix)


def _groups(workspace: Workspace, checkups: Sequence[Checkup]) -> Iterator[Finding]:
    posted_to = {name for report in workspace.definitions.reports.values() for name in report.to}
    for name, group in workspace.settings.groups.items():
        if group.email:
            continue
        if verdict := next((checkup.groups[name] for checkup in checkups if name in checkup.groups), None):
            yield verdict.on(f"Group {name}")
            continue
        status: Status = "failed" if name in posted_to else "warning"
        yield Finding(f"Group {name}", status, "It is on no connected platform.", f"Set {_needs(name, group)}.")


def _needs(name: str, group: Group) -> str:
    for address in messengers.group_addresses():
        if address.key in group.addresses:
            return address.needs
    return address_variables(name)


def duties_of(company: Company) -> dict[str, list[str]]:
    """Who could be asked to approve or to operate. By person's id, in the order of the directory."""
    workspace = company.workspace
    directory, settings, definitions = workspace.directory, workspace.settings, workspace.definitions
    tasks = [task for workflow in definitions.workflows.values() for task in workflow.tasks.values()]
    tasks += [added.task for rules in company.rulebook.rules.values() for rule in rules for added in rule.additions]
    roles = sorted(
        {
            name
            for task in tasks
            for name in (*task.approver, *task.assignee)
            if parse_selector(name).kind in ("role", "person")
        }
    )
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
    columns = " or ".join(f"`{column}`" for column in sorted(messengers.usual_columns()))
    fix = f"Fill in their {columns} column in people.csv, or connect the platform that they are on."
    no_account = Verdict("failed", "They have no account on a connected platform.", fix)
    reached = 0
    for person_id, own in duties.items():
        verdicts = [checkup.people[person_id] for checkup in checkups if person_id in checkup.people] or [no_account]
        best = min((verdict.status for verdict in verdicts), key=BEST_FIRST.index)
        reached += best == "ok"
        for verdict in verdicts:
            # A dead account beside another is worth mending, but a delivery moves on to the other.
            status = "warning" if verdict.status == "failed" and best != "failed" else verdict.status
            if status != "ok":
                yield Finding(f"{person_id} ({', '.join(own)})", status, verdict.message, verdict.fix)
    if reached:
        yield Finding("Approvers and operators", "ok", f"{reached} of {len(duties)} can be reached.")
