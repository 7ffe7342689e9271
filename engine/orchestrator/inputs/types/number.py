"""`type: number`: a quantity, or an id that is made of digits."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, Self

from pydantic import model_validator

from config.text import Text
from config.workflows import InputSpec
from engine.contracts.draft import Turn
from engine.i18n import _
from engine.nlp import qualifiers
from engine.nlp.fillers import says_something
from engine.nlp.folding import Folded
from engine.nlp.headcounts import headcount_words, read_change, read_headcounts
from engine.nlp.money import read_amounts
from engine.nlp.notation import with_decimal_points
from engine.nlp.numbers import read_numbers
from engine.nlp.spans import Span, blank
from engine.nlp.terms import places_of, read_terms
from engine.nlp.times.clocks import read_clock_phrases
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE, FIGURES, InputType, numeral
from engine.orchestrator.inputs.values import Given, Heard, Reading, Testable, Unusable, Utterance
from ontology.rules import NUMBER_TESTS

_ID = re.compile(r"(?<![a-z])(?:id|no|number|code)(?![a-z])|[号码]")
_REFERENCE = re.compile("ref|order|ticket|case|phone|tel|mobile|call|单|电话|手机")
_PEOPLE = re.compile("people|persons|attendee|participant|guest|visitor|head ?count|人数|几人|多少人")
_FLOOR = re.compile("floor|level|storey|building|block|[楼层栋]")
_ROOM = re.compile("room|desk|[房室厅]")
AT_LEAST = _("It must be at least {limit}.")
_NOT_WHOLE = _("It must be a whole number.")
_AT_MOST = _("It must be at most {limit}.")


class Figure(InputType):
    """What the types that are one figure have in common."""

    class Spec(InputSpec):
        @model_validator(mode="after")
        def _default_is_a_number(self) -> Self:
            if self.default is not None and type(self.default) not in (int, Decimal):
                raise ValueError("the default is not a number. Write digits alone, without quotes.")
            return self

    family = FIGURES
    is_wordy = False
    is_quantity = True


class NumberInput(Figure, name="number"):
    class Spec(Figure.Spec):
        min: Decimal = Decimal(0)
        max: Decimal | None = None
        # True to take no fractions.
        whole: bool = False

    spec: Spec
    widget = "number"
    size = ""
    can_be_lowered = True

    def hear(self, said: Utterance) -> list[Decimal | None]:
        if said.asked is False and not self._is_counted_outright(said.text):
            return []
        text = said.division.for_numbers(kept=self._rooms_wanted)
        if any(other.reads_clocks for other in self.siblings.values()):
            text = blank(text, said.division.clocks)
        text = with_decimal_points(text, self.setting.language)
        text = blank(text, [span for span in read_amounts(text) if span.value.currency or span.value.said_in])
        numbers = read_numbers(text, expected=bool(said.asked))
        if self._is_about(_PEOPLE):
            numbers = read_headcounts(text, numbers)
        foreign = [span for span in said.division.sure_identifiers if not self._may_be_labelled(span.value.topic)]
        own = [span for span in numbers if not any(span.overlaps(other) for other in foreign)]
        if said.asked and not own:
            own = numbers
        return [None if _is_qualified(span, text) else span.value for span in own]

    def spans_in(self, said: Utterance) -> Sequence[Span[Any]]:
        return [*super().spans_in(said), *(headcount_words(said.text) if self._is_about(_PEOPLE) else [])]

    def revised(self, turn: Turn, heard: Heard) -> Turn:
        """ "Two more people" is no meeting of two."""
        if not self._is_about(_PEOPLE):
            return turn
        folded = Folded(turn.text)
        match heard.get(self.name), read_change(folded.text):
            case [Decimal() as old], Span() as change:
                place, count = folded.as_typed(change.start, change.end), old + change.value
                text = f"{turn.text[: place.start]} make it {count} people {turn.text[place.stop :]}"
                return turn.model_copy(update={"text": text.strip()})
        # Whatever was asked, "we will be seven" is about this. A bare "seven" is not.
        heads = headcount_words(folded.text)
        is_bare = re.fullmatch("[a-z0-9-]+|[一二两三四五六七八九十]+", folded.text)
        labels = places_of(self.whole_labels, folded.text) or re.search(r"人|\b(?:we|us|people)\b", folded.text)
        figures = read_numbers(folded.text, expected=True)
        has_a_time = read_clock_phrases(folded.text) or named_periods(folded.text, ANYONE)
        asked = self.siblings.get(turn.asked or "")
        # With a word for people, the one figure of the message is this input's: 人数变了，有7个.
        counts: Sequence[Span[Any]] = heads if heads and not is_bare else figures if labels else []
        is_only_value = len(counts) == 1 and len(figures) <= 1 and not has_a_time
        if is_only_value and asked and asked.terms and not read_terms(folded.text, asked.terms):
            figure = folded.text[counts[0].start : counts[0].end]
            return turn.model_copy(update={"text": figure, "asked": self.name, "also": []})
        is_all = heads and not is_bare and not says_something(blank(folded.text, heads, " "))
        return (
            turn.model_copy(update={"asked": self.name, "also": []})
            if is_all and turn.asked not in (None, self.name)
            else turn
        )

    def _is_counted_outright(self, text: str) -> bool:
        """ "6 people" is this input's whatever was asked, unless another takes figures too."""
        has_rivals = any(other is not self and other.family == FIGURES for other in self.siblings.values())
        is_counted = any(re.search(r"\d ?[^\W\d]", text[span.start : span.end]) for span in headcount_words(text))
        return self._is_about(_PEOPLE) and is_counted and not has_rivals

    def _is_about(self, topic: re.Pattern[str]) -> bool:
        return bool(topic.search(" ".join([self.name, *self.spec.label.variants.values()]).lower()))

    @property
    def _rooms_wanted(self) -> list[str]:
        """The number of a floor or a room is no quantity, but an input may ask for just that."""
        if self._is_about(_PEOPLE):
            return []
        return ["floor"] * self._is_about(_FLOOR) + ["room", "after"] * (self._is_about(_ROOM) or self._is_about(_ID))

    def _may_be_labelled(self, topic: str) -> bool:
        """ "Customer no. 7731" is no quantity, but may be a user's id. "Ref 48213" is neither."""
        if not topic or any(label in topic for label in self.labels):
            return True
        return self._is_about(_ID) and not _REFERENCE.search(topic)

    def yields_lengths(self, *, asked: bool | None) -> bool:
        return not asked and any(other.length_rank for other in self.siblings.values())

    def accept(self, candidate: Decimal, today: date) -> Reading:
        if candidate < self.spec.min:
            raise Unusable(AT_LEAST.format(limit=self.spec.min))
        if self.spec.max is not None and candidate > self.spec.max:
            raise Unusable(_AT_MOST.format(limit=self.spec.max))
        if self.spec.whole and candidate != int(candidate):
            raise Unusable(_NOT_WHOLE)
        number = int(candidate) if candidate == int(candidate) else candidate.normalize()
        # Without separators, since a number may be an id.
        return Reading(number, Text.same(f"{Decimal(number):f}"), str(number), {"": candidate})

    @classmethod
    def from_data(cls, value: Any) -> Given | None:
        return Given(f"{numeral(value):f}", value) if isinstance(value, int | Decimal) else None

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        return {"": Testable(NUMBER_TESTS, self.spec.min, self.spec.max)}


def _is_qualified(number: Span[Any], text: str) -> bool:
    edges = text, number.start, number.end
    is_vague = text.startswith(("几", "余", "来个"), number.end) or qualifiers.is_unfinished(text, number.end)
    return is_vague or qualifiers.is_bounded(*edges) or qualifiers.is_per_unit(*edges)
