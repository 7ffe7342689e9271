""" "Approve Tom's request": the click that it stands for. It is shown back before it decides anything."""

import re
from dataclasses import dataclass
from datetime import datetime

from config.people import Directory, Person
from engine.answers.requests.waiting import runs_waiting_on, what_waits
from engine.approvals import digests
from engine.contracts.request import Click, Request
from engine.conversation.dialogue import Dialogue
from engine.conversation.routed import RoutedEvent, delivery_of
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.people import read_people
from engine.nlp.spans import normalise
from engine.state.store import Store

_AGAINST = re.compile(
    r"\b(?:reject|declin|deny|refus|turn.*down|don'?t|do not|can'?t|say no)|驳|拒|不[批同准给行予通]|[退打]回|别批"
)
_BEFORE_A_REASON = re.compile(r"(?i)[,，:：;；。]| - |\bbecause\b|因为")


@dataclass(frozen=True)
class Decisions:
    directory: Directory
    store: Store
    dialogue: Dialogue

    async def route(self, request: Request, person: Person, typed_at: datetime) -> Click | RoutedEvent | None:
        """None unless it is about something that waits for their approval."""
        if request.place or request.files or read_act(request.text).of(Act.DECISION) < 0.4:
            return None
        waiting = digests.waiting_on(person, await runs_waiting_on(self.store, person))
        waiting = [(run, card) for run, card in waiting if card.kind == "approval" and card.opened_at <= typed_at]
        decision, *reason = _BEFORE_A_REASON.split(request.text, maxsplit=1)
        text = normalise(request.text)
        people = {one.id for span in read_people(text, self.directory) for one in span.value}
        named = self.dialogue.router.named_in(decision) or self.dialogue.router.topics(decision)
        fitting = [
            (run, card)
            for run, card in waiting
            if (not people or run.principal.answerable in people) and (not named or run.workflow in named)
        ]
        if len(fitting) != 1:
            answer = await what_waits(self.store, request, person) if waiting else None
            return RoutedEvent("waiting", [delivery_of(answer, request, person)]) if answer else None
        if _AGAINST.search(text.replace("’", "'")):
            return Click(
                **request.origin, card_id=fitting[0][1].id, action="reject", values={"reason": "".join(reason).strip()}
            )
        return Click(**request.origin, card_id=fitting[0][1].id, action="approve")
