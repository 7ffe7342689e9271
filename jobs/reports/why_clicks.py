"""The "Why?" button under a posted report. Any reader may click it, any number of times."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from config.people import Person
from config.reports import Report
from config.text import Language, Text
from config.workspace import Workspace
from engine.contracts.card import Action, Card
from engine.contracts.edition import ReportEdition
from engine.contracts.request import Click
from engine.conversation.open_cards import CardHandler
from engine.conversation.routed import RoutedEvent, reply
from engine.i18n import _, wording
from engine.run.state.question import Notice
from engine.state.store import Store
from jobs.reports.formats import format_period
from jobs.reports.own_rows import own_values
from jobs.reports.period import interval_of
from jobs.reports.planning import NO_OWN_ROWS, NOT_A_READER, PERIOD, owner_of

_PREFIX, _WHY, _LABEL = "report-", "why", _("Why?")


def why_card(issue_id: str, language: Language) -> Card:
    return Card(id=_PREFIX + issue_id, kind="report", actions=[Action(id=_WHY, label=_LABEL.of(language))])


@dataclass(frozen=True)
class WhyClicks(CardHandler):
    workspace: Workspace
    # Where issues are kept.
    archive: Store
    prefix = _PREFIX

    @property
    def labels(self) -> Sequence[tuple[str, Text]]:
        return [(_WHY, _LABEL)]

    async def clicked(self, click: Click, person: Person, now: datetime) -> RoutedEvent:
        stored = await self.archive.issues.get(click.card_id.removeprefix(_PREFIX))
        report = self.workspace.definitions.reports.get(stored.issue.order.report) if stored else None
        if not (stored and report and click.action == _WHY):
            return RoutedEvent("unknown_card", [reply(click, person, wording.UNKNOWN_CARD)])
        owner = owner_of(self.workspace, report)
        if not report.may_be_read_by(person):
            return RoutedEvent("refused", [reply(click, person, NOT_A_READER.format(owner=owner))])
        if own_values(report, person, self.workspace.directory) == []:
            return RoutedEvent("refused", [reply(click, person, NO_OWN_ROWS.format(owner=owner))])
        return await self._explained(click, person, report, stored.issue)

    async def _explained(self, click: Click, person: Person, report: Report, issue: ReportEdition) -> RoutedEvent:
        notice = Notice(title=report.title, fields=[(PERIOD, format_period(interval_of(issue.order)))])
        return RoutedEvent("answered", [reply(click, person, notice)])
