"""A click on a button under an answer. The card's id names the question's event."""

from dataclasses import dataclass
from datetime import datetime

from config.people import Person
from config.workspace import Workspace
from engine.contracts.answer import PREFIX
from engine.contracts.draft import Draft, Turn
from engine.contracts.request import Click, Request
from engine.conversation.questions import START, Questions
from engine.conversation.referrals.clicks import referring
from engine.conversation.routed import RoutedEvent, principal_of, reply, started
from engine.i18n import wording
from engine.state.repositories.events import StoredEvent
from engine.state.store import Store


@dataclass(frozen=True)
class AnswerClicks:
    workspace: Workspace
    store: Store
    questions: Questions
    is_dry_run: bool

    async def route(self, click: Click, person: Person, now: datetime, *, is_typed: bool) -> RoutedEvent:
        if click.action != START and (referred := await referring(click.card_id, self.workspace, self.store, now)):
            return await referred.clicked(click, person, is_typed=is_typed, is_dry_run=self.is_dry_run)
        asked = await self.store.events.get(click.card_id.removeprefix(PREFIX))
        if not (asked and isinstance(asked.event, Request)):
            return RoutedEvent("unknown_card", [reply(click, person, wording.UNKNOWN_CARD)])
        if asked.owner != str(principal_of(person)):
            return RoutedEvent("refused", [reply(click, person, wording.NOT_YOURS)])
        if click.action == START and (routed := await self._start(click, asked, asked.event, person, now)):
            return routed
        return RoutedEvent("unknown_card", [reply(click, person, wording.UNKNOWN_CARD)])

    async def _start(
        self, click: Click, asked: StoredEvent, request: Request, person: Person, now: datetime
    ) -> RoutedEvent | None:
        query = await self.questions.query_of(asked, request, person, asked.received_at, None)
        answer = await self.questions.answer(query)
        if not (answer and answer.starts):
            return None
        draft = Draft(workflow=answer.starts, inherited=dict(answer.inputs), turns=[Turn(at=now)])
        return started(draft, click, person, now)
