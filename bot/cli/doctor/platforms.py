"""The messengers, and the groups and people that they must reach between them."""

import asyncio
from collections.abc import Iterator, Sequence

from adapters import registry
from adapters.findings import Checkup, Finding, Status
from bot.cli.doctor.people import duties_of, people_findings
from bot.company import Company
from bot.messengers import open_platforms
from config import messengers
from config.settings import Group, Settings, address_variables
from config.workspace import Workspace


async def check_platforms(company: Company, *, connect_bot: bool) -> list[Finding]:
    workspace, settings, duties = company.workspace, company.workspace.settings, duties_of(company)
    people = [person for person in workspace.directory if person.id in duties]
    async with open_platforms(settings) as platforms:
        checks = [platforms[name].check(workspace, people, exclusive=connect_bot) for name in sorted(platforms)]
        checkups = await asyncio.gather(*checks)
    return [
        *_ways_in(settings),
        *(finding for checkup in checkups for finding in checkup.findings),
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
