"""The button that offers a person, and who that is."""

from dataclasses import replace

from config.people import Person
from config.text import Text
from config.workspace import Workspace
from engine.answers.base import Answer, Query
from engine.approvals import notices
from engine.contracts.referral import Referral
from engine.conversation.questions import replies_with
from engine.conversation.referrals.cards import ASK_PERSON, plain
from engine.conversation.referrals.privacy import platforms_to_keep_off
from engine.conversation.routed import RoutedEvent
from engine.i18n import _
from engine.nlp.acts import Act
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.descriptions import has_word
from engine.orchestrator.routing.router import Router
from engine.run.effects import SaveReferral
from engine.run.state.question import Notice
from engine.state.repositories.events import StoredEvent

A_PERSON_IS_WANTED = Answer("none", Notice(body=_("Of course.")))
_LABELS = {"none": _("Ask {names}"), "documents": _("Not what I asked: ask {names}")}
_AND_OTHERS = _("{name} and {count} others")
_CAN_PASS_ON = _("I can pass your message on to {names}, and bring you the answer.")
_WITH_EARLIER = _("What you asked before it goes with it.")
NOBODY = _("There is nobody else that I could ask.")
_MOST_NAMED = 2
# The answer to one of these is about the asker alone.
_PERSONAL = (Act.STATUS, Act.WAITING, Act.TOTAL, Act.BALANCE, Act.PERSON)


def experts_for(text: str, asker: Person, workspace: Workspace) -> list[Person]:
    """The holders of the first role that has anyone but the asker."""
    settings, said = workspace.settings, normalise(text)
    topics = settings.experts.topics
    by_topic = [role for role, words in topics.items() if any(has_word(said, normalise(word)) for word in words)]
    for role in (*by_topic, settings.experts.role, settings.operators):
        if people := [person for person in workspace.directory.holders(role) if person.id != asker.id]:
            return people
    return []


def answered(
    outcome: str, answer: Answer, query: Query, stored: StoredEvent, workspace: Workspace, router: Router
) -> RoutedEvent:
    """The replies that give an answer. Under one that may not satisfy, a person is offered."""
    is_in_a_group = answer.is_public and query.request.place
    if answer.source not in _LABELS or answer.is_final or not isinstance(answer.content, Notice) or is_in_a_group:
        return RoutedEvent(outcome, replies_with(answer, query, stored))
    people = experts_for(" ".join([query.text, *query.earlier]), query.person, workspace)
    if answer.source == "none":
        notes = [*answer.content.notes, _CAN_PASS_ON.format(names=notices.names(people)) if people else NOBODY]
        notes += [_WITH_EARLIER] if people and query.earlier else []
        answer = replace(answer, content=answer.content.model_copy(update={"notes": notes}))
    if not people:
        return RoutedEvent(outcome, replies_with(answer, query, stored))
    referral = Referral(
        id=stored.key,
        asker=query.person.id,
        via=query.request.channel,
        at=query.now,
        question=plain(query.text),
        earlier=[plain(text) for text in reversed(query.earlier)],
        is_general=not (query.earlier or query.act in _PERSONAL),
        keep_off=platforms_to_keep_off(query, router, workspace.definitions.workflows.values()),
    )
    label = _LABELS[answer.source].format(names=_in_short(people))
    answer = replace(answer, actions={**answer.actions, ASK_PERSON: label})
    return RoutedEvent(outcome, replies_with(answer, query, stored), effects=[SaveReferral(referral)])


def _in_short(people: list[Person]) -> Text:
    if len(people) <= _MOST_NAMED:
        return notices.names(people)
    return _AND_OTHERS.format(name=people[0].name, count=len(people) - 1)
