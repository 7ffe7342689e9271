"""A question: which source answers it, and where and how the answer is given."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from config.people import Person
from engine.answers.base import Answer, Query, Source
from engine.approvals import notices
from engine.contracts.answer import PREFIX, SourceName
from engine.contracts.card import Card
from engine.contracts.delivery import Delivery
from engine.contracts.request import Request
from engine.conversation.routed import delivery_of, reply
from engine.i18n import _, wording
from engine.nlp.acts import QUESTIONS, Act
from engine.nlp.acts.reading import question_in, read_act, without_chatter
from engine.run.state.run import Run
from engine.state.repositories.events import StoredEvent
from engine.state.store import Store

ANSWERED = "answered"
START = "start"
START_LABEL = _("Start the request")
DO_NOT_KNOW = _("I do not know the answer to that.")
# How long a question can be gone on from.
REMEMBERED_FOR = timedelta(minutes=30)
# A second kind of question is tried if it is this likely.
_LIKELY = 0.12

# A declared question comes before everything, since a workspace may declare one of any kind.
_SOURCES: dict[Act, tuple[SourceName, ...]] = {
    Act.STATUS: ("tool", "requests"),
    Act.WAITING: ("tool", "requests"),
    Act.TOTAL: ("tool", "requests"),
    Act.APPROVAL: ("tool", "rules", "directory", "documents"),
    Act.HOW_TO: ("tool", "rules", "documents"),
    Act.DIRECTORY: ("tool", "directory", "rules", "documents"),
    Act.BALANCE: ("tool",),
    Act.POLICY: ("tool", "documents", "rules"),
    Act.FIGURES: ("tool",),
}


def _leans_on_earlier(text: str, recent: Run | None) -> bool:
    """Under an open draft, a correction or a repeat is about the draft."""
    acts = read_act(text)
    if recent and recent.status == "draft":
        return acts.of(Act.FOLLOW_UP) >= 0.5
    return acts.expecting(Act.FOLLOW_UP).of(Act.FOLLOW_UP, Act.REPEAT, Act.CORRECTION) >= 0.5


@dataclass(frozen=True)
class Questions:
    store: Store
    sources: Mapping[SourceName, Source]

    async def query_of(
        self, stored: StoredEvent, request: Request, person: Person, now: datetime, recent: Run | None
    ) -> Query:
        """The message as a question, with those that it goes on from if it is a follow-up."""
        earlier: list[str] = []
        if _leans_on_earlier(request.text, recent):
            for text in await self.store.events.last_questions(stored, stored.received_at - REMEMBERED_FOR):
                earlier.append(text)
                if not _leans_on_earlier(text, None):
                    break
        if earlier and read_act(earlier[-1]).asks < 0.4:
            earlier = []
        act = read_act([request.text, *earlier][-1]).likeliest(QUESTIONS)
        return Query(request, person, now, act, earlier, recent)

    async def for_a_person(self, stored: StoredEvent, query: Query) -> Query:
        """With the question that they have just asked, which the person needs to know."""
        earlier = await self.store.events.last_questions(stored, stored.received_at - REMEMBERED_FOR)
        return replace(query, act=Act.PERSON, earlier=earlier[:1])

    async def answer(self, query: Query) -> Answer | None:
        """A source answers only what it understands whole, so it is also asked without what was said in passing."""
        searched = set()
        for reading in _readings(query):
            for name in _SOURCES.get(reading.act, ()):
                # The documents take longest, and hold the same for every kind of question.
                if name == "documents":
                    if reading.text in searched:
                        continue
                    searched.add(reading.text)
                if answer := await self.sources[name].answer(reading):
                    return answer
        return None


def _readings(query: Query) -> list[Query]:
    """Each wording as its likeliest kind of question, and only then as others."""
    first, others = [], []
    for text in dict.fromkeys([query.text, without_chatter(query.text), question_in(query.text) or query.text]):
        acts = read_act([text, *query.earlier][-1])
        worded = replace(query, request=query.request.model_copy(update={"text": text}))
        likeliest, *rest = (act for act in acts.probabilities if act in QUESTIONS)
        first.append(replace(worded, act=likeliest))
        others += [replace(worded, act=act) for act in rest if acts.of(act) >= _LIKELY]
    return first + others


def replies_with(answer: Answer, query: Query, stored: StoredEvent) -> list[Delivery]:
    request, person, language = query.request, query.person, query.person.language
    place = request.place if answer.is_public else None
    delivery = delivery_of(answer, request, person)
    labels = {**({START: START_LABEL} if answer.starts else {}), **answer.actions}
    # A button is for the asker alone, so a group gets none.
    if labels and not (place or delivery.message.card):
        card_id, actions = PREFIX + stored.key, notices.actions_of(labels, language)
        hint = notices.typed_answers(actions, card_id, language)
        card = Card(id=card_id, kind="answer", actions=actions, typed_answers=hint)
        message = delivery.message.model_copy(update={"card": card})
        delivery = delivery.model_copy(update={"slot": card_id, "message": message})
    if request.place and not place:
        return [reply(request, person, wording.IN_PRIVATE, request.place), delivery]
    return [delivery]
