"""A question: which source answers it, and where and how the answer is given."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.answers.base import Answer, Query, Source
from engine.approvals import notices
from engine.contracts.answer import PREFIX, Provenance, SourceName
from engine.contracts.card import Card
from engine.contracts.delivery import Delivery
from engine.conversation.routed import RoutedEvent, reply
from engine.i18n import _
from engine.nlp.acts import Act
from engine.run.state.question import Notice
from engine.state.repositories.events import StoredEvent

# How the outcome of an answered question's event begins. The source's name follows.
ANSWERED = "answered:"
START = "start"
_START = _("Start the request")
_DO_NOT_KNOW = _("I do not know the answer to that.")

# A declared question comes before everything, since a workspace may declare one of any kind.
_SOURCES: dict[Act, tuple[SourceName, ...]] = {
    Act.STATUS: ("tool", "requests"),
    Act.WAITING: ("tool", "requests"),
    Act.TOTAL: ("tool", "requests"),
    Act.APPROVAL: ("tool", "rules", "directory", "documents"),
    Act.HOW_TO: ("tool", "rules", "documents"),
    Act.DIRECTORY: ("tool", "directory", "documents"),
    Act.BALANCE: ("tool",),
    Act.POLICY: ("tool", "documents"),
    Act.FIGURES: ("tool",),
}


@dataclass(frozen=True)
class Questions:
    sources: Mapping[SourceName, Source]

    async def route(self, stored: StoredEvent, query: Query) -> RoutedEvent:
        answer = await self.answer(query)
        return RoutedEvent(ANSWERED + answer.source, [_delivery(answer, query, PREFIX + stored.key)])

    async def answer(self, query: Query) -> Answer:
        for name in _SOURCES[query.act]:
            if answer := await self.sources[name].answer(query):
                return answer
        return Answer("none", Notice(body=_DO_NOT_KNOW))


def _delivery(answer: Answer, query: Query, card_id: str) -> Delivery:
    language, place = query.person.language, query.request.place if answer.is_public else None
    delivery = answer.content
    if isinstance(delivery, Notice):
        delivery = reply(query.request, query.person, delivery, place)
    added: dict[str, object] = {"answer": Provenance(source=answer.source, cites=list(answer.cites))}
    labels = {**({START: _START} if answer.starts else {}), **answer.actions}
    if labels and not (place or delivery.message.card):
        actions = notices.actions_of(labels, language)
        hint = notices.typed_answers(actions, card_id, language)
        added["card"] = Card(id=card_id, kind="answer", actions=actions, typed_answers=hint)
        delivery = delivery.model_copy(update={"slot": card_id})
    return delivery.model_copy(update={"message": delivery.message.model_copy(update=added)})
