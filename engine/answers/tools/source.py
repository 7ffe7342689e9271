"""The declared question that a message asks, and its tool's answer."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from config.people import Person
from config.questions import DeclaredQuestion
from config.templates import TemplateFault
from config.text import Text
from engine.answers.base import Answer, Context, Query
from engine.answers.looking_up import MOST_SECONDS, lookup_for
from engine.answers.tools.asking import Asked, Listener
from engine.answers.tools.matching import Matcher
from engine.answers.tools.telling import FAILED, Teller
from engine.i18n import _
from engine.nlp.remaining import looks_ahead
from engine.orchestrator.inputs.choices import fetch
from engine.orchestrator.inputs.conditions import Fetched, Settled
from engine.orchestrator.inputs.values import Unusable
from engine.run.state.question import Notice
from ontology.rules import Term

log = logging.getLogger(__name__)

_ONLY_YOUR_OWN = _("I can tell you only your own, and not anyone else's.")
_ONLY_THE_ROLE = _("I can tell that only to people with the role “{role}”.")
_WHOM = _("I cannot tell whom you mean. Please ask again, with one person's full name.")
_AS_OF_NOW = _("That is how it stands now. A request that is not done yet may not be counted.")
_TOO_SLOW = _("The system that knows did not answer in time. Please try again later.")


def _declined(reason: Text) -> Answer:
    return Answer("none", Notice(body=reason))


@dataclass(frozen=True)
class ToolQuestions:
    context: Context
    _matchers: dict[str, Matcher] = field(default_factory=dict)

    async def answer(self, query: Query) -> Answer | None:
        if not self.context.workspace.questions:
            return None
        for question, asked in await asyncio.to_thread(self._candidates, query):
            try:
                async with asyncio.timeout(MOST_SECONDS):
                    answer = await self._answer(question, asked, query)
            except TimeoutError:
                return _declined(_TOO_SLOW)
            except Unusable as unusable:
                return _declined(unusable.reason)
            except TemplateFault:
                log.warning("The arguments of the question `%s` cannot be worked out", question.spec.name)
                return _declined(FAILED)
            if answer:
                return answer
        return None

    def _candidates(self, query: Query) -> list[tuple[DeclaredQuestion, Asked]]:
        """The likeliest first: one that the newest words ask, and that explains them."""
        found = []
        for question in self.context.workspace.questions.values():
            has_more_choices = any(spec.term_source for spec in question.spec.inputs.values())
            asked = self._asked(question, query)
            if asked and (asked.is_explained or has_more_choices):
                found.append((question, asked))
        return sorted(found, key=lambda pair: (len(pair[1].texts), not pair[1].is_explained, -pair[1].share))

    def _asked(
        self, question: DeclaredQuestion, query: Query, choices: Mapping[str, Sequence[Term]] = {}
    ) -> Asked | None:
        reader = self.context.planner.reader(question.workflow, query.person, choices)
        if question.spec.name not in self._matchers:
            self._matchers[question.spec.name] = Matcher(question.spec, reader, reader.setting.today(query.now))
        offices = self.context.workspace.settings.offices
        return Listener(self._matchers[question.spec.name], reader, offices, query).asked()

    async def _answer(self, question: DeclaredQuestion, asked: Asked, query: Query) -> Answer | None:
        """Raises Unusable or TemplateFault."""
        if refusal := _refusal(question, asked, query.person):
            return _declined(refusal) if asked.is_explained else None
        about = next(filter(None, asked.others), query.person)
        lookup = lookup_for(self.context, query.person)

        def teller(fetched: Fetched) -> Teller:
            reader = self.context.planner.reader(question.workflow, query.person, fetched.choices)
            return Teller(question.spec, reader, about, query.now)

        def settle(fetched: Fetched) -> Settled:
            return teller(fetched).settle(teller(fetched).heard(asked.texts), fetched)

        around = {"today": self.context.planner.today(query.person, query.now), "requester": about.facts}
        fetched = await fetch(question.workflow, lookup, around, settle)
        if not asked.is_explained:
            again = await asyncio.to_thread(self._asked, question, query, fetched.choices)
            if not (again and again.is_explained):
                return None
            asked = again
        if not (ways := await asyncio.to_thread(teller(fetched).settled, asked.texts, fetched)):
            return None
        title = Text.same(about.name) if asked.others else question.spec.title
        body = await teller(fetched).told(ways, lookup)
        notes = [_AS_OF_NOW] if looks_ahead(asked.texts[0]) else []
        return Answer("tool", Notice(title=title, body=body, notes=notes), cites=[question.spec.tool])


def _refusal(question: DeclaredQuestion, asked: Asked, person: Person) -> Text | None:
    if not question.workflow.may_be_started_by(person.roles):
        return _ONLY_THE_ROLE.format(role=question.spec.role)
    if asked.others and not any(role.lower() in person.roles for role in question.spec.about_others):
        return _ONLY_YOUR_OWN
    return _WHOM if None in asked.others or asked.others[1:] else None
