"""`type: boolean`: yes or no."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import Any, Self

from pydantic import model_validator

from config.text import Language, Text
from config.workflows import InputSpec
from engine.contracts.form import Option
from engine.contracts.redaction import Secret
from engine.i18n import pgettext
from engine.nlp.spans import Span, normalise, normalise_known
from engine.nlp.yes_no import answer_in, read_mentions
from engine.orchestrator.inputs.base import EQUALS, LEAVE_OUT, InputType
from engine.orchestrator.inputs.values import Given, Reading, Testable, Utterance

_SHOWN = {True: pgettext("answer", "Yes"), False: pgettext("answer", "No")}
_TYPED = {True: "yes", False: "no"}
# "Do you need a visa?" and 是否需要签证 are spoken of as "visa" and 签证.
_FRAME = re.compile(
    r"^(?:(?:is|are|do|does|it|this|you|i|needs?|requires?|with|has|an?|the) |是否|要不要|需不需要|有无|需要|需)+"
    r"|(?: needed| required|吗|与否| ?\?)+$"
)


class BooleanInput(InputType, name="boolean"):
    class Spec(InputSpec):
        @model_validator(mode="after")
        def _cues_are_plain_words(self) -> Self:
            if any("*" in cue for cue in self.cues):
                raise ValueError("a boolean's cues are the words that mean yes. Remove the `*`.")
            return self

    widget = "boolean"
    equals_words = True
    is_closed_list = True
    default_wording = {"True": _SHOWN[True], "False": _SHOWN[False]}
    model_form = "yes or no"

    @property
    def family(self) -> str:
        """Each has words of its own."""
        return f"boolean {self.name}"

    @property
    def cues(self) -> Sequence[str]:
        return ()

    @property
    def is_cued(self) -> bool:
        return True

    @cached_property
    def _words(self) -> set[str]:
        labels = [self.name.replace("_", " "), *self.spec.label.variants.values()]
        return {*map(normalise_known, self.spec.cues), *(_FRAME.sub("", normalise_known(label)) for label in labels)}

    def hear(self, said: Utterance) -> list[bool | None]:
        # The text that other inputs hear has lost its denials.
        text = normalise(said.typed)
        answer = answer_in(text) if said.asked else None
        mentions = [mention.value for mention in read_mentions(text, self._words)]
        return [answer.value, *mentions] if answer else mentions

    def spans_in(self, said: Utterance) -> Sequence[Span[Any]]:
        return read_mentions(said.text, self._words)

    def is_declined(self, answer: str) -> bool:
        return answer == LEAVE_OUT or (super().is_declined(answer) and (answer == "-" or not answer_in(answer)))

    def offers(self) -> Sequence[bool]:
        return True, False

    def accept(self, candidate: bool, today: date) -> Reading:
        return Reading(candidate, _SHOWN[candidate], _TYPED[candidate], {"": str(candidate).lower()})

    def options(self, words: str, language: Language) -> list[Option]:
        return [Option(value=typed, label=_SHOWN[answer].of(language)) for answer, typed in _TYPED.items()]

    @classmethod
    def from_data(cls, value: Any) -> Given | None:
        return Given(_TYPED[value], value) if isinstance(value, bool) else None

    def model_choices(self, message: str) -> list[str]:
        return list(_TYPED.values())

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        return {"": Testable(EQUALS, values=("true", "false"))}

    @classmethod
    def secrets_in(cls, shown: Text) -> Iterator[Secret]:
        """Both answers are always offered, so neither button gives anything away."""
        return iter(())
