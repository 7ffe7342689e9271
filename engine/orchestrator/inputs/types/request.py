"""`type: request`: a link to one of the requester's own earlier requests."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any

from engine.contracts.draft import Turn
from engine.contracts.plan import Choice
from engine.contracts.summary import Summary
from engine.i18n import _
from engine.nlp.prices import read_figures
from engine.nlp.spans import Span, normalise
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE, EQUALS, MAX_CHOICES_SHOWN, InputType
from engine.orchestrator.inputs.descriptions import described, is_surely_a_reference, named, references_in
from engine.orchestrator.inputs.links import Link, LinkSpec
from engine.orchestrator.inputs.values import Doubt, Heard, Reading, Testable, Unusable, Utterance
from ontology.rules import Term

if TYPE_CHECKING:
    from engine.orchestrator.inputs.reader import InputReader

# How a message begins that adds a link to the open draft.
_POINTS_BACK = re.compile(
    r"(?:(?:oh|sorry|yes|and|it's|it is|it was|that's|that was|this is|this was|put it|link it|charge it),? )*"
    r"(?:for|from|on|to|under|part of) (?:my|the|our|that) "
    r"|(?:对了|不好意思)?,?(?:这笔|这个|这)?(?:是|属于|算在?|关联|挂在?)"
)
_NOT_THEIRS = _("You have no request with that reference that this one can refer to.")
_NONE = _("This needs an earlier request as its “{label}”, and you have none that it can refer to.")
_WHICH = _("I cannot tell which of your earlier requests you mean.")


class RequestInput(InputType, name="request"):
    """Its `terms` are the links that this person may make. They are fetched only once one may be meant."""

    class Spec(LinkSpec):
        """It has no further keys."""

    spec: Spec
    terms: Sequence[Link]
    widget = "choice"
    is_repeatable = False

    @property
    def family(self) -> str:
        return f"requests of {self.spec.of}"

    @property
    def is_answerable(self) -> bool:
        return bool(self.terms)

    @cached_property
    def linked(self) -> "InputReader | None":
        """Of the other workflow, if the workspace has it."""
        return self.setting.reader_of(self.spec.of)

    @cached_property
    def readable(self) -> Mapping[str, InputType]:
        """The other request's inputs that this one gets. A sensitive one goes only where it stays masked."""
        inputs = self._their_inputs
        return {name: kind for name, kind in inputs.items() if self.spec.sensitive or not kind.spec.sensitive}

    @property
    def parts(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("id", *self.readable)

    def is_hinted_in(self, text: str) -> bool:
        # `hear` has dealt with that, and knows whether there is anything to ask about.
        return False

    def names_in(self, text: str, typed: str, *, is_sole: bool) -> list[Span[Link | None]]:
        links, is_mentioned = {link.code: link for link in self.terms}, self.spec.is_mentioned_in(text)
        return [
            Span(span.start, span.end, links.get(span.value))
            for span in references_in(text)
            if span.value in links or (is_mentioned and is_surely_a_reference(span.value)) or self._labels(span, text)
        ]

    def _labels(self, span: Span[str], text: str) -> bool:
        """After "trip:", one that has only letters is no ordinary word."""
        label, colon, between = text[: span.start].rpartition(":")
        return bool(colon) and not between.strip() and label.rstrip().endswith(tuple(self.whole_labels))

    def take_literally(self, words: str) -> list[Any] | None:
        text = normalise(words)
        if [span.value for span in references_in(text)] != [text]:
            return None
        return [link for link in self.terms if link.code == text] or [Doubt(_NOT_THEIRS)]

    def hear(self, said: Utterance) -> list[Link | Doubt]:
        references = [span.value for span in self.names_in(said.text, said.typed, is_sole=True)]
        if said.asked:
            references = references or [None for span in references_in(said.text) if is_surely_a_reference(span.value)]
        if references:
            return [link or Doubt(_NOT_THEIRS) for link in references]
        is_meant = said.asked or self.spec.is_mentioned_in(said.text)
        if not self.terms or (self.spec.optional and not is_meant):
            return []
        # A day in the message is this request's own, and says nothing of the other.
        fitting = named(said.text, self._requests, self._their_inputs) or []
        return [link for link in self.terms if link.request in fitting] or ([Doubt(_WHICH)] if is_meant else [])

    def completed(self, answer: Turn, earlier: Sequence[Turn], heard: Heard, read: Callable[[Turn], Heard]) -> Turn:
        """In "the one on 20 January" the day is the other request's, and must not become this one's."""
        text = normalise(answer.text)
        if any(figure.value.names for figure in read_figures(text)) or ":" in text.partition(" ")[0]:
            return answer
        fitting = described(text, self._requests, self._their_inputs, self.setting.today(answer.at))
        if fitting is None:
            return answer
        return answer.model_copy(update={"text": " ".join(request.id for request in fitting) or "?"})

    def is_follow_up(self, text: str, *, asked: bool) -> bool:
        is_pointed_at = asked or _POINTS_BACK.match(text) or text.partition(":")[0].strip() in self.whole_labels
        has_a_price = any(figure.value.names for figure in read_figures(text))
        is_new = not asked and bool(named_periods(text, ANYONE))
        return bool(is_pointed_at) and self.spec.is_mentioned_in(text) and not (has_a_price or is_new)

    @property
    def _requests(self) -> list[Summary]:
        return [link.request for link in self.terms]

    @property
    def _their_inputs(self) -> Mapping[str, InputType]:
        return self.linked.inputs if self.linked else {}

    def offers(self) -> Sequence[Link]:
        if not (self.terms or self.spec.optional):
            raise Unusable(_NONE.format(label=self.spec.label), final=True)
        return self.terms[: MAX_CHOICES_SHOWN - 1]

    def accept(self, candidate: Link, today: date) -> Reading:
        request = candidate.request
        # It may have been sensitive when it was given, whatever the workflow says now.
        given = {name: one for name, one in request.inputs.items() if self.spec.sensitive or not one.is_sensitive}
        values = {name: given[name].value if name in given else None for name in self.readable}
        facts = {"": request.id} | {
            key: fact for name in given.keys() & self._tested for key, fact in self._facts(name, request, today)
        }
        return Reading(values | {"id": request.id}, candidate.label, request.id, facts)

    @property
    def _tested(self) -> list[str]:
        return [name for name, kind in self.readable.items() if not isinstance(kind, RequestInput)]

    def _facts(self, name: str, request: Summary, today: date) -> Iterator[tuple[str, Any]]:
        assert self.linked
        given, kind = request.inputs[name], self.readable[name]
        answer = Turn(at=request.made_at, asked=name, chosen=Choice(key="", label=given.shown, value=given.typed))
        # A choice that a tool gave, or that the rules have lost since, cannot be read again.
        facts: Mapping[str, Any] = {"": given.value["base"] if kind.widget == "money" else given.value}
        for candidate in self.linked.read_turn(answer).get(name, [])[:1]:
            if not (isinstance(candidate, Doubt) or kind.doubt_about(candidate)):
                # Its own day is preferred. One that looks back may have been given later, in an amendment.
                for day in (today, self.setting.today(request.made_at)):
                    with suppress(Unusable):
                        facts = kind.accept(candidate, day).facts
        for part, fact in facts.items():
            if not isinstance(fact, dict):
                yield f"{name}.{part}" if part else name, _as_code(fact)

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        return {"": Testable(EQUALS)} | {
            f"{name}.{part}" if part else name: replace(testable, tests=testable.tests - {"isA"})
            for name in self._tested
            for part, testable in self.readable[name].testable(columns).items()
        }


def _as_code(fact: Any) -> Any:
    if isinstance(fact, tuple | list):
        return tuple(map(_as_code, fact))
    return fact.code if isinstance(fact, Term) else fact
