"""A follow-up that nothing else could place, made whole by the language model from what the person said before."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.answers.base import Answer, Query
from engine.contracts.draft import Draft
from engine.contracts.events import Drafted
from engine.conversation.dialogue import Dialogue
from engine.conversation.questions import REMEMBERED_FOR, Questions
from engine.conversation.routed import principal_of
from engine.i18n import _
from engine.nlp.acts import QUESTIONS, Act
from engine.nlp.acts.reading import read_act
from engine.nlp.spans import normalise
from engine.orchestrator.llm.assistance import Assistant
from engine.orchestrator.llm.grounding import figures_in, has_only_facts_of, share_of_new_words
from engine.orchestrator.llm.privacy import must_stay
from engine.run.state.question import Notice
from engine.run.state.run import Run
from engine.state.repositories.events import StoredEvent

_TAKEN_AS = _("I took your question to be: “{question}”")
_MAY_FOLLOW = 0.2
_MOST_EARLIER = 3
_MOST_CHARACTERS = 500


@dataclass(frozen=True)
class FollowUps:
    dialogue: Dialogue
    questions: Questions
    assistant: Assistant

    async def resolve(self, stored: StoredEvent, query: Query) -> Draft | Answer | None:
        """A draft, which waits for its confirmation, or the answer of one of the usual sources."""
        may_follow = query.earlier or read_act(query.text).of(Act.FOLLOW_UP, Act.REPEAT) >= _MAY_FOLLOW
        if not (self.assistant.is_on and may_follow) or query.request.is_assisted:
            return None
        asked = await self.questions.store.events.last_questions(stored, stored.received_at - REMEMBERED_FOR)
        run = None if asked else await self._last_request(query)
        typed = [turn.text for turn in run.draft.turns if turn.text] if run and run.draft else []
        whole = await self._made_whole(query, asked[:_MOST_EARLIER][::-1] or typed, run)
        if whole is None:
            return None
        query = replace(query, request=query.request.model_copy(update={"text": whole}), earlier=())
        meant = await asyncio.to_thread(self.dialogue.interpret, query.request, query.person, None, query.now)
        if not isinstance(meant, Drafted):
            return await self._answer(replace(query, act=read_act(whole).likeliest(QUESTIONS)))
        # Under an open draft it may be a change to that one, which must not become a second request.
        is_a_change = query.recent and query.recent.status == "draft" and query.recent.workflow == meant.draft.workflow
        return None if is_a_change else meant.draft.model_copy(update={"is_assisted": True})

    async def _last_request(self, query: Query) -> Run | None:
        """Only one of today, since its "tomorrow" is read again."""
        planner, person = self.assistant.planner, query.person
        for run in (await self.questions.store.runs.lately_dealt_with(principal_of(person)))[:1]:
            is_of_today = planner.today(person, run.created_at) == planner.today(person, query.now)
            if is_of_today and query.now - run.created_at < REMEMBERED_FOR:
                return run
        return None

    async def _made_whole(self, query: Query, earlier: Sequence[str], run: Run | None) -> str | None:
        said, router, workflows = [*earlier, query.text], self.dialogue.router, self.assistant.planner.workflows
        if not earlier or await asyncio.to_thread(must_stay, said, run or query.recent, router, workflows):
            return None
        whole = await self.assistant.model.complete_follow_up(query.text, earlier)
        if not (isinstance(whole, str) and 0 < len(whole.strip()) <= _MOST_CHARACTERS) or whole in said:
            return None
        is_their_words = has_only_facts_of(whole, said) and share_of_new_words(whole, said) == 0
        return whole if is_their_words and _values(query.text) <= _values(whole) else None

    async def _answer(self, query: Query) -> Answer | None:
        answer = await self.questions.answer(query)
        # An answer waits for no confirmation, so it says which question it answers.
        if not (answer and isinstance(answer.content, Notice)):
            return None
        notes = [_TAKEN_AS.format(question=query.text), *answer.content.notes]
        # The earlier question may have been private. A button would go by the words that were typed.
        return Answer(answer.source, answer.content.model_copy(update={"notes": notes}), answer.cites)


def _values(text: str) -> set[object]:
    return {value for value, _unit in figures_in(normalise(text))}
