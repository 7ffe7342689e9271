"""A question: which source answers it, and where and how the answer is given."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from config.people import Directory, Person
from engine.answers.base import Answer, DataSource, Query, Said, Source
from engine.approvals import notices
from engine.contracts.answer import PREFIX, SourceName
from engine.contracts.card import Card
from engine.contracts.delivery import Delivery
from engine.contracts.request import Request
from engine.conversation.routed import delivery_of, reply
from engine.i18n import _, wording
from engine.nlp.acts import QUESTIONS, Act
from engine.nlp.acts.reading import Acts, question_in, read_act, without_chatter
from engine.nlp.others import asks_about_a_colleague
from engine.run.state.run import Run
from engine.state.repositories.events import StoredEvent
from engine.state.store import Store

ANSWERED, OF_DATA, OUTSIDE_THE_DATA = "answered", "answered_from_data", "outside_the_data"
START = "start"
START_LABEL = _("Start the request")
DO_NOT_KNOW = _("I do not know the answer to that.")
# How long a question can be gone on from.
REMEMBERED_FOR = timedelta(minutes=30)
# A second kind of question is tried if it is possible, and before the documents if it is likely.
_POSSIBLE, _LIKELY = 0.12, 0.3

# A declared question comes before everything, since a workspace may declare one of any kind.
_SOURCES: dict[Act, tuple[SourceName, ...]] = {
    Act.STATUS: ("tool", "requests"),
    Act.WAITING: ("tool", "requests"),
    Act.TOTAL: ("tool", "requests"),
    Act.APPROVAL: ("tool", "rules", "requests", "directory", "documents"),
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
    directory: Directory
    data: DataSource

    async def last_asked(self, stored: StoredEvent) -> list[str]:
        return await self.store.events.last_questions(stored, stored.received_at - REMEMBERED_FOR)

    async def about_data(self, stored: StoredEvent, query: Query) -> Answer | None:
        async def earlier() -> list[Said]:
            found = []
            for one in await self.store.events.last_messages(stored, stored.received_at - REMEMBERED_FOR):
                is_of_data, is_unanswered = one.outcome == OF_DATA, one.outcome in ("not_understood", OUTSIDE_THE_DATA)
                # A request may have been one for a whole report, which can be gone on from too.
                if (is_of_data or is_unanswered or one.outcome == "applied") and isinstance(one.event, Request):
                    found.append(Said(one.event.text, one.received_at, is_of_data, is_unanswered))
                if not (is_of_data or is_unanswered or one.outcome == "small_talk"):
                    break
            return found

        return await self.data.first(query, earlier)

    async def query_of(
        self, stored: StoredEvent, request: Request, person: Person, now: datetime, recent: Run | None
    ) -> Query:
        """The message as a question, with those that it goes on from if it is a follow-up."""
        earlier: list[str] = []
        if _leans_on_earlier(request.text, recent):
            for text in await self.last_asked(stored):
                earlier.append(text)
                if not _leans_on_earlier(text, None):
                    break
        if earlier and read_act(earlier[-1]).asks < 0.4:
            earlier = []
        act = read_act([request.text, *earlier][-1]).likeliest(QUESTIONS)
        return Query(request, person, now, act, earlier, recent)

    async def for_a_person(self, stored: StoredEvent, query: Query) -> Query:
        """With the question that they have just asked, which the person needs to know."""
        earlier = await self.last_asked(stored)
        return replace(query, act=Act.PERSON, earlier=earlier[:1])

    async def answer(self, query: Query) -> Answer | None:
        """A source answers only what it understands whole, so it is also asked without what was said in passing."""
        is_about_a_colleague = asks_about_a_colleague(query.text, self.directory, query.person)
        for name, reading in _attempts(query):
            if name == "documents" and is_about_a_colleague:
                continue
            if answer := await self.sources[name].answer(reading):
                return answer
        return await self.data.answer(query)


def may_be_for_documents(text: str) -> bool:
    """Whether the documents would be searched for it."""
    return any("documents" in _SOURCES[act] for act in _possible_kinds(read_act(text)))


def _possible_kinds(acts: Acts) -> list[Act]:
    """The likeliest first."""
    best, *others = (act for act in acts.probabilities if act in QUESTIONS)
    return [best, *(act for act in others if acts.of(act) >= _POSSIBLE)]


def _attempts(query: Query) -> list[tuple[SourceName, Query]]:
    """The documents have something near to most questions, so the likely sources come before them."""
    likely: list[tuple[SourceName, Query]] = []
    last: list[tuple[SourceName, Query]] = []
    searches: list[Query] = []
    for text in dict.fromkeys([query.text, without_chatter(query.text), question_in(query.text) or query.text]):
        acts = read_act([text, *query.earlier][-1])
        worded = replace(query, request=query.request.model_copy(update={"text": text}))
        kinds = _possible_kinds(acts)
        for act in kinds:
            attempts = likely if act == kinds[0] or acts.of(act) >= _LIKELY else last
            for name in _SOURCES[act]:
                if name == "documents":
                    attempts = last
                else:
                    attempts.append((name, replace(worded, act=act)))
        searches += [replace(worded, act=act) for act in kinds if "documents" in _SOURCES[act]][:1]
    return [*likely, *(("documents", search) for search in searches), *last]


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
