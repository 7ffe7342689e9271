"""Both platforms, and the groups and people that they must reach between them."""

import asyncio
from collections.abc import Iterator, Sequence

from adapters.findings import Checkup, Finding, Status
from adapters.slack.doctor import check_slack
from adapters.wecom.doctor import check_wecom
from bot.cli.doctor.people import duties_of, people_findings
from bot.cli.doctor.smart_bot import check_smart_bot
from bot.company import Company
from bot.messengers import open_platforms
from config.settings import Settings, variable_for
from config.workspace import Workspace


async def check_platforms(company: Company, *, connect_bot: bool) -> list[Finding]:
    workspace, settings, duties = company.workspace, company.workspace.settings, duties_of(company)
    people = [person for person in workspace.directory if person.id in duties]
    async with open_platforms(settings) as platforms:
        slack, wecom, smart_bot = await asyncio.gather(
            check_slack(platforms.slack, settings.groups, people),
            check_wecom(platforms.wecom, settings.groups, people),
            check_smart_bot(workspace, platforms.wecom, connect=connect_bot),
        )
    return [
        *_ways_in(settings),
        *slack.findings,
        *wecom.findings,
        *smart_bot,
        *_groups(workspace, [slack, wecom]),
        *people_findings(duties, [slack, wecom]),
    ]


def _ways_in(settings: Settings) -> Iterator[Finding]:
    slack, wecom = settings.slack, settings.wecom
    if not (slack.enabled or wecom.app_enabled or wecom.bot_enabled):
        fix = "Set the ERRAND_SLACK__ or ERRAND_WECOM__ credentials where Errand runs."
        yield Finding("Messengers", "warning", "None is on, so nobody can write to Errand.", fix)
    if not settings.http.enabled and (wecom.app_enabled or (slack.enabled and not slack.app_token)):
        fix = "Turn `http.enabled` on, or use only Socket Mode and the smart bot."
        yield Finding("Callbacks", "failed", "A platform must call Errand, which listens on no port.", fix)


def _groups(workspace: Workspace, checkups: Sequence[Checkup]) -> Iterator[Finding]:
    posted_to = {name for report in workspace.definitions.reports.values() for name in report.to}
    for name, group in workspace.settings.groups.items():
        if group.email:
            continue
        if verdict := next((checkup.groups[name] for checkup in checkups if name in checkup.groups), None):
            yield verdict.on(f"Group {name}")
            continue
        addresses = " or ".join(variable_for("groups", name, key) for key in ("slack_channel", "wecom_webhook"))
        needed = "Slack's credentials" if group.slack_channel else "the smart bot's credentials"
        fix = f"Set {needed if group.has_address else addresses}."
        status: Status = "failed" if name in posted_to else "warning"
        yield Finding(f"Group {name}", status, "It is on no connected platform.", fix)
