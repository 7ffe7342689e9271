"""`type: text`: any words, kept as they were typed. It is given only in answer to its question."""

from collections.abc import Callable
from datetime import date

from config.text import Text
from engine.orchestrator.inputs.base import LEAVE_OUT, Heard, InputType, Reading, Utterance


class Verbatim(InputType):
    """What the types that keep the words as they were typed have in common."""

    def default(self, today: date) -> list[str]:
        return [str(self.spec.default)]

    def accept(self, candidate: str, today: date) -> Reading:
        return Reading(candidate, Text.same(candidate), candidate, {"": candidate})


class TextInput(Verbatim, name="text"):
    widget = "long_text"
    takes_whole_answer = True
    takes_integers = True

    def hear(self, said: Utterance) -> list[str]:
        return []

    def is_declined(self, answer: str) -> bool:
        # "None" may be what someone wants to say.
        return answer in (LEAVE_OUT, "不填")

    def take_answer(self, typed: str, others_in: Callable[[str], Heard]) -> Heard:
        return {self.name: [" ".join(typed.split())]}
