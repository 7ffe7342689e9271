"""The reply to a message that neither starts a request nor goes on with one."""

import asyncio
from dataclasses import dataclass

from config.text import Text
from config.workflows import Workflow
from config.workspace import Workspace
from engine.answers.base import Answer, Query
from engine.approvals import notices
from engine.contracts.delivery import Delivery
from engine.contracts.draft import Draft, Turn
from engine.conversation.assisted_follow_ups import FollowUps
from engine.conversation.dialogue import Dialogue
from engine.conversation.questions import ANSWERED, DO_NOT_KNOW, OF_DATA, OUTSIDE_THE_DATA, Questions
from engine.conversation.referrals.offers import A_PERSON_IS_WANTED, answered
from engine.conversation.routed import RoutedEvent, reply, started
from engine.conversation.small_talk import reply_to
from engine.i18n import _, wording
from engine.nlp.acts import QUESTIONS, Act
from engine.nlp.acts.reading import is_a_bare_topic, question_in, read_act
from engine.nlp.interrogatives import is_worded_as_question
from engine.nlp.others import asks_about_a_colleague
from engine.orchestrator.llm.assistance import Assistant
from engine.run.state.question import Notice
from engine.run.state.run import Run
from engine.state.repositories.events import StoredEvent

_NOT_CHANGED = _(
    "I could not tell what to change, so request {id} is as its card shows. "
    "Type the name of a line, a colon and the new value, or use Edit on the card."
)
_NOT_THIS_PART = _("I cannot start anything for “{words}”. Say “help” to see what I can do.")
_BACK_TO = _("Back to “{title}”: {question}")
_STILL_TO_CONFIRM = _("“{title}” still waits for your confirmation.")
# A remark, or a question with no answer, that is this likely to be a request gets a hint.
_MAY_ASK_FOR = 0.12
# Words that are like nothing known get no polite reply, as if they had been understood.
_NO_IDEA = 0.5
_COURTESIES = (Act.GREETING, Act.THANKS, Act.HELP, Act.PAUSE)


@dataclass(frozen=True)
class Asides:
    workspace: Workspace
    dialogue: Dialogue
    questions: Questions
    assistant: Assistant

    async def route(self, stored: StoredEvent, query: Query) -> RoutedEvent:
        request, person, run, acts = query.request, query.person, query.recent, read_act(query.text)
        if draft := self._as_labelled(query):
            return started(draft, request, person, query.now)
        if acts.act == Act.PERSON:
            query = await self.questions.for_a_person(stored, query)
            return answered("person_offered", A_PERSON_IS_WANTED, query, stored, self.workspace, self.dialogue.router)
        # A statement that has a question's words is mostly a remark.
        has_the_form = is_worded_as_question(query.text) or is_a_bare_topic(query.text)
        is_a_question = self._is_a_question(query, has_the_form=has_the_form)
        if run and not is_a_question and await self._seems_a_change(query, run):
            return RoutedEvent(self._unknown(query), [reply(request, person, _NOT_CHANGED.format(id=run.id))])
        # What no workflow takes may still be a question, such as a bare topic.
        if (is_a_question or (has_the_form and acts.asks >= 0.15)) and (routed := await self.answer(stored, query)):
            return routed
        match await FollowUps(self.dialogue, self.questions, self.assistant).resolve(stored, query):
            case Draft() as whole:
                return started(whole, request, person, query.now)
            case Answer() as answer:
                return self._answered(ANSWERED, answer, query, stored)
        maybe = None
        if not query.earlier:
            maybe = await asyncio.to_thread(self.dialogue.perhaps_asked_for, query.text, person, _MAY_ASK_FOR)
        if not (is_a_question or maybe) and (outside := await self.questions.data.answer(query)):
            return self._answered(OUTSIDE_THE_DATA, outside, query, stored)
        if not is_a_question and (routed := self._small_talk(query, maybe)):
            return routed
        if draft := self._of_a_bare_topic(query, maybe) or await self._improvised(query):
            return started(draft, request, person, query.now)
        if is_a_question:
            unknown = _not_known(notices.how_to_ask(maybe, person) if maybe else None)
            return self._answered(self._unknown(query), unknown, query, stored)
        return RoutedEvent(self._unknown(query), [reply(request, person, self._offers(query), request.place)])

    async def answer(self, stored: StoredEvent, query: Query) -> RoutedEvent | None:
        answer = await self.questions.answer(query)
        return self._answered(ANSWERED, answer, query, stored) if answer else None

    async def about_data(self, stored: StoredEvent, query: Query) -> RoutedEvent | None:
        if (answer := await self.questions.about_data(stored, query)) is None:
            return None
        return self._answered(OF_DATA if answer.source == "data" else OUTSIDE_THE_DATA, answer, query, stored)

    def _as_labelled(self, query: Query) -> Draft | None:
        """An operator's label holds whatever the message sounds like. An example alone never makes a question act."""
        workflow = self.workspace.definitions.workflows.get(self.questions.store.examples.label_of(query.text) or "")
        if not (workflow and workflow.may_be_started_by(query.person.roles)):
            return None
        turns = [Turn(at=query.now, text=query.text)]
        return Draft(workflow=workflow.name, turns=turns, is_private=workflow.is_sensitive)

    def _is_a_question(self, query: Query, *, has_the_form: bool) -> bool:
        acts = read_act(query.text)
        asks = (acts.asks >= 0.4 or acts.act in QUESTIONS) if has_the_form else acts.asks >= 0.75
        if asks or query.earlier or question_in(query.text):
            return True
        return asks_about_a_colleague(query.text, self.workspace.directory, query.person)

    async def _seems_a_change(self, query: Query, run: Run) -> bool:
        if read_act(query.text).act in (Act.PAUSE, Act.CANCELLATION):
            return False
        return await asyncio.to_thread(self.dialogue.seems_a_change, query.text, run, query.person, query.now)

    def _small_talk(self, query: Query, maybe: Workflow | None) -> RoutedEvent | None:
        act, workflows = read_act(query.text).act, self.workspace.definitions.workflows.values()
        # A bare figure says nothing of what it is for.
        is_a_figure = any(map(str.isdigit, query.text)) and not any(map(str.isalpha, query.text))
        words = reply_to(Act.REMARK if act in QUESTIONS else act, workflows, query.person, maybe)
        is_unknown = not maybe and read_act(query.text).of(*{act, Act.REMARK}) < _NO_IDEA
        if is_a_figure or is_unknown or not words:
            return None
        # "Thanks" or "go on then" may be meant as the confirmation, which it is not.
        replies = _back_to_the_draft(query) if act in (Act.THANKS, Act.DECISION) else []
        if not (replies and act == Act.DECISION):
            replies.insert(0, reply(query.request, query.person, words, query.request.place))
        is_understood = read_act(query.text).of(*_COURTESIES) >= 0.7
        return RoutedEvent("small_talk" if is_understood else self._unknown(query), replies)

    def _of_a_bare_topic(self, query: Query, maybe: Workflow | None) -> Draft | None:
        """A job's name with a word or two may have been taken for a question, which then had no answer."""
        if not (maybe and is_a_bare_topic(query.text)) or is_worded_as_question(query.text):
            return None
        draft = Draft(workflow=maybe.name, turns=[Turn(at=query.now, text=query.text)], is_private=maybe.is_sensitive)
        return draft if maybe.name in self.dialogue.router.named_in(query.text) else None

    def _answered(self, outcome: str, answer: Answer, query: Query, stored: StoredEvent) -> RoutedEvent:
        routed = answered(outcome, answer, query, stored, self.workspace, self.dialogue.router)
        routed.replies += _back_to_the_draft(query)
        return routed

    def _unknown(self, query: Query) -> str:
        """Operators are shown the messages that are not private, to label."""
        return "not_understood_private" if self.dialogue.is_private(query.text, query.recent) else "not_understood"

    async def _improvised(self, query: Query) -> Draft | None:
        if self.dialogue.is_private(query.text, query.recent):
            return None
        return await self.assistant.improvise(query.text, query.person, query.now)

    def _offers(self, query: Query) -> Notice:
        if query.request.part:
            return Notice(body=_NOT_THIS_PART.format(words=query.text))
        offers, run = notices.offers(self.workspace.definitions.workflows.values(), query.person), query.recent
        if run and run.status == "draft" and not query.request.place:
            return offers.model_copy(update={"notes": [*offers.notes, wording.CARD_WAITING.format(id=run.id)]})
        return offers


def _not_known(hint: list[Text] | None) -> Answer:
    return Answer("none", Notice(body=DO_NOT_KNOW, notes=hint or []))


def _back_to_the_draft(query: Query) -> list[Delivery]:
    """A question in the middle of a form leaves the form open, and says so."""
    run = query.recent
    card = next(iter(run.open_questions), None) if run and run.status == "draft" else None
    if not (run and card) or query.request.place or query.request.part:
        return []
    words = _BACK_TO if card.ask else _STILL_TO_CONFIRM
    return [
        reply(
            query.request,
            query.person,
            words.format(title=notices.title_of(run), question=card.ask and card.ask.question),
        )
    ]
