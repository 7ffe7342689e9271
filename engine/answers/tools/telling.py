"""From a question's words to its tool's calls, and from their results to sentences."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import product
from typing import Any

from config import templates
from config.people import Person
from config.questions import ToolQuestion
from config.text import Text
from engine.contracts.draft import Turn
from engine.i18n import _
from engine.i18n.punctuation import COMMA, SENTENCES
from engine.orchestrator.inputs.base import MAX_CHOICES_SHOWN
from engine.orchestrator.inputs.choices import Lookup
from engine.orchestrator.inputs.conditions import Fetched, Settled, settle_in_order, worded
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.values import Heard, Unusable
from ontology.rules import Term

log = logging.getLogger(__name__)

FAILED = _("I could not look that up just now. Please try again later.")
_NOTHING = _("I looked that up, and the system has nothing on it.")
_NOTHING_ON = _("There is nothing on {values}.")
_ASK_AGAIN = _("Please ask again, and say that too.")


class _Empty:
    """A value that a tool left empty. A template can test it, and cannot print it as "None"."""

    def __bool__(self) -> bool:
        return False

    def __str__(self) -> str:
        raise ValueError("the result has no value there")


def _for_wording(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _for_wording(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_for_wording, value))
    if isinstance(value, float | Decimal) and Decimal(value).is_finite():
        # Sums leave such figures as 17.0 and 7.499999999999999.
        return Decimal(f"{round(Decimal(value), 6).normalize():f}")
    return _Empty() if value is None else value


@dataclass(frozen=True)
class Teller:
    question: ToolQuestion
    reader: InputReader
    # Whom it is about.
    person: Person
    now: datetime

    def heard(self, texts: Sequence[str]) -> Heard:
        """`texts` has the newest first."""
        return self.reader.read([Turn(at=self.now, text=text) for text in reversed(texts)])

    def settled(self, texts: Sequence[str], fetched: Fetched) -> list[Settled]:
        """One for each call that it takes, and none if a term was named that has no answer. Raises Unusable."""
        heard = self.heard(texts)
        listed = self._listed(heard)
        only = self.question.only
        if any(term.code not in only[name] for name in only.keys() & listed.keys() for term in listed[name]):
            return []
        ways = [dict(zip(listed, terms, strict=True)) for terms in product(*listed.values())]
        if len(ways) > MAX_CHOICES_SHOWN:
            ways = [{}]
        return [self.settle(heard | {name: [term] for name, term in way.items()}, fetched) for way in ways]

    def settle(self, heard: Heard, fetched: Fetched) -> Settled:
        today = self.reader.setting.today(self.now)
        around = {"today": today, "requester": self.person.facts}
        return settle_in_order(self.reader, heard, (today, today), around, fetched)

    async def told(self, ways: Sequence[Settled], lookup: Lookup) -> Text:
        """Raises Unusable, with what to say instead."""
        if ask := next((ask for way in ways for ask in way.asks.values()), None):
            return SENTENCES.join([ask.question, _ASK_AGAIN])
        sentences = await asyncio.gather(*(self._sentence(way, lookup) for way in ways))
        if not any(sentences):
            raise Unusable(_NOTHING)
        return SENTENCES.join(sentence or _nothing_on(way) for sentence, way in zip(sentences, ways, strict=True))

    def _listed(self, heard: Heard) -> dict[str, list[Term]]:
        """By input: the terms that were named, or else all of them."""
        listed = {}
        for name, kind in self.reader.inputs.items():
            named, only = heard.get(name, []), self.question.only.get(name)
            if named and all(isinstance(term, Term) for term in named):
                listed[name] = named
            elif not (named or kind.spec.optional or kind.spec.default_from) and kind.is_closed_list and kind.terms:
                listed[name] = [term for term in kind.terms if only is None or term.code in only]
        return listed

    async def _sentence(self, way: Settled, lookup: Lookup) -> Text | None:
        question = self.question
        result = await lookup(question.tool, templates.fill(question.args, way.context), question.scopes)
        if result.status != "success":
            raise Unusable(FAILED)
        if result.data is None or result.data == []:
            return None
        shown = {name: reading.shown for name, reading in way.readings.items()}
        try:
            return worded(question.answer, {**way.context, "result": _for_wording(result.data)}, shown)
        except (templates.TemplateFault, ValueError):
            # The fault may quote the result, so it is not logged.
            log.warning("The answer of the question `%s` reads something that its tool did not give", question.name)
            return None


def _nothing_on(way: Settled) -> Text:
    values = COMMA.join(reading.shown for reading in way.readings.values())
    return _NOTHING_ON.format(values=values)
