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

_AGAINST = re.compile(r"\b(?:reject|declin|deny|denied|refus|turn.*down|say no)|驳|拒|[退打]回")
_FOR = re.compile(r"\b(?:approv|accept|agree|grant|ok|yes|fine|sign|go ahead|green ?light)|[批准]|同意|通过|可以|放行")
_NOT = re.compile(r"\b(?:not|no|never|cannot|hold|wait|\w+n't|(?:do|ca|wo)nt)\b|[不别没勿]|暂缓|等")
_NO_OBJECTION = re.compile(r"\bno (?:problems?|objections?|issues?)\b|没有?(?:问题|意见)")
_BEFORE_A_REASON = re.compile(r"(?i)[,，:：;；。]| - |\bbecause\b|因为")


@dataclass(frozen=True)
class Decisions:
    directory: Directory
    store: Store
    dialogue: Dialogue

    async def route(self, request: Request, person: Person, typed_at: datetime) -> Click | RoutedEvent | None:
        """None unless it is about something that waits for their approval."""
        acts = read_act(request.text)
        if request.files or (acts.act != Act.DECISION and acts.of(Act.DECISION) < 0.4):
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
        action = _action_in(normalise(decision)) or _action_in(text)
        if len(fitting) != 1 or not action:
            answer = await what_waits(self.store, request, person) if waiting else None
            return RoutedEvent("waiting", [delivery_of(answer, request, person)]) if answer else None
        values = {"reason": "".join(reason).strip()} if action == "reject" else {}
        return Click(**request.origin, card_id=fitting[0][1].id, action=action, values=values)


def _action_in(text: str) -> str | None:
    """None where it is denied or put off. "Not yet" and "never" both deny an approval, so neither is guessed at."""
    text = _NO_OBJECTION.sub("ok", text.replace("’", "'"))
    if re.search("不(?:同意|批准?|准|予|通过)", text):
        return None if re.search("先|暂", text) else "reject"
    is_for, is_against = bool(_FOR.search(text)), bool(_AGAINST.search(text))
    if _NOT.search(text) or is_for == is_against:
        return None
    return "approve" if is_for else "reject"
