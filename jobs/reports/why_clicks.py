"""The "Why?" button under a posted report. Any reader may click it, any number of times."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from config.people import Person
from config.text import Language, Text
from config.workspace import Workspace
from engine.contracts.card import Action, Card
from engine.contracts.request import Click
from engine.conversation.open_cards import CardHandler
from engine.conversation.routed import RoutedEvent, delivery_of, reply
from engine.i18n import _, wording
from engine.state.store import Store
from jobs.reports.planning import NOT_A_READER, owner_of
from jobs.reports.questions.source import DataQuestions

_PREFIX, _WHY, _LABEL = "report-", "why", _("Why?")


def why_card(issue_id: str, language: Language) -> Card:
    return Card(id=_PREFIX + issue_id, kind="report", actions=[Action(id=_WHY, label=_LABEL.of(language))])


@dataclass(frozen=True)
class WhyClicks(CardHandler):
    workspace: Workspace
    # Where issues are kept.
    archive: Store
    questions: DataQuestions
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
        answer = await self.questions.why(report, stored.issue, person, now)
        return RoutedEvent("answered", [delivery_of(answer, click, person)])
