"""A message that may ask for more things than it was cut into, cut again by the language model."""

import asyncio

from engine.conversation.dialogue import Dialogue
from engine.conversation.splitting.parts import Parts
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.spans import normalise
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE
from engine.orchestrator.llm.assistance import Assistant
from engine.orchestrator.llm.privacy import must_stay
from engine.orchestrator.llm.splitting import parts_in
from engine.orchestrator.routing.router import Router
from engine.run.state.run import Run


async def cut_again(text: str, parts: Parts, draft: Run | None, dialogue: Dialogue, assistant: Assistant) -> Parts:
    """The same parts, unless they are in doubt and the model finds more. `draft` is the person's open one."""
    if not (assistant.is_on and await asyncio.to_thread(_is_worth_asking, text, parts, draft, dialogue, assistant)):
        return parts
    texts = parts_in(text, await assistant.model.split(text))
    if len(texts) > len(parts.texts) and await asyncio.to_thread(_stand_alone, texts, dialogue.router):
        return Parts(texts, is_assisted=True)
    return parts


def _is_worth_asking(text: str, parts: Parts, draft: Run | None, dialogue: Dialogue, assistant: Assistant) -> bool:
    router = dialogue.router
    names_more = any(_names_several(part, router) for part in parts.texts)
    if not (parts.unused or parts.is_in_doubt or names_more) or any(map(_acts_on_a_request, parts.texts)):
        return False
    return not must_stay([text, *parts.clauses], draft, router, assistant.planner.workflows)


def _names_several(text: str, router: Router) -> bool:
    """One job that is named in full and on one date has the other as its background: "the hotel of my trip"."""
    named = router.named_in(text)
    if len(named) < 2:
        return False
    is_one_whole = sum(router.names_in_full(text, name) for name in named) == 1
    return not is_one_whole or len(named_periods(normalise(text), ANYONE)) > 1


def _stand_alone(texts: list[str], router: Router) -> bool:
    """Whether each asks for something, so that no reason, value or denial has been cut off its request."""
    return not any(map(_acts_on_a_request, texts)) and all(
        route.workflows or read_act(text).asks + read_act(text).of(Act.REQUEST) >= 0.7
        for text, route in zip(texts, router.route_all(texts), strict=True)
    )


def _acts_on_a_request(text: str) -> bool:
    """A model has no say in where such words begin and end: "do not | approve it"."""
    return read_act(text).act in (Act.DECISION, Act.CANCELLATION, Act.CORRECTION)
