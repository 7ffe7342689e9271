"""`type: text`: any words, kept as they were typed. They are an answer, what a cue marks, or the request's own."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import date
from typing import Any, Literal

from config.text import Text
from config.workflows import InputSpec
from engine.nlp.fillers import says_something
from engine.nlp.folding import as_typed
from engine.nlp.new_names import name_in, without_chinese_tail
from engine.nlp.remainder import joined, remainder, trimmed
from engine.nlp.spans import Span, normalise
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.base import IS_THAT_IT, LEAVE_OUT, Doubt, Heard, InputType, Reading, Room, Utterance

_AFTER_A_NAME = re.compile(r" (?:for|on|in|at|by|from|to|with|and|but|please)\b")


class Verbatim(InputType):
    """What the types that keep the words as they were typed have in common."""

    def default(self, today: date) -> list[str]:
        return [str(self.spec.default)]

    def accept(self, candidate: str, today: date) -> Reading:
        return Reading(candidate, Text.same(candidate), candidate, {"": candidate})


class TextInput(Verbatim, name="text"):
    class Spec(InputSpec):
        # The message that began the request, or what the other inputs and the keywords leave of it.
        takes: Literal["message", "rest"] | None = None

        @property
        def takes_message(self) -> bool:
            return self.takes == "message"

    spec: Spec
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

    def labels_as_cues(self, family: Sequence[InputType]) -> Collection[str]:
        return self.whole_labels if self.spec.cues or self.spec.takes else ()

    def take_request(self, typed: str, taken: Callable[[], tuple[str, Sequence[Span[Any]]]]) -> list[str]:
        if self.spec.takes == "message":
            return [" ".join(typed.split())] if says_something(normalise(typed), self._names_of_the_job()) else []
        if self.spec.takes == "rest":
            text, spans = taken()
            pieces = remainder(text, spans, self._job_words)
            return [joined(pieces, text, typed)] if pieces else []
        return []

    @property
    def _job_words(self) -> list[str]:
        words = [*self.workflow.keywords, *self.workflow.title.variants.values()]
        return [normalise(part) for word in words for part in word.split("*") if part.strip()]

    def _names_of_the_job(self) -> list[str]:
        """A keyword such as 蓝屏 or "printer" may be the very matter, so it counts only if the title has its words."""
        titles = [
            normalise(words) for text in (self.workflow.title, self.spec.label) for words in text.variants.values()
        ]
        parts = [part for title in titles for part in re.findall(r"[a-z]+|(?=([^\x00-\x7f]{2}))", title) if part]
        return [*titles, *parts, *re.findall("[a-z]+", " ".join(titles))]

    def new_value_in(self, room: Room) -> Span[Sequence[Any]] | None:
        is_delimited = room.is_stated or room.side == "between"
        words = room.text.strip() if is_delimited else self._up_to_other_values(room)
        typed = as_typed(words, room.said.typed).splitlines()[-1 if room.side == "before" else 0] if words else ""
        name = None if is_delimited else name_in(typed, room.side)
        is_a_name = bool(name and name.value)
        if name and (
            not room.is_plain or room.side == "before" or (_AFTER_A_NAME.match(typed, name.end) and is_a_name)
        ):
            # Only Latin letters show where a name ends.
            if room.side == "before" or typed[name.start].isascii():
                typed = typed[name.start : name.end]
        elif not (room.is_plain or name):
            return None
        typed = " ".join((typed if room.is_stated else without_chinese_tail(typed)).split())
        if not (typed and (room.is_stated or says_something(normalise(typed), self._job_words))):
            return None
        return room.span_of(typed, [typed if room.is_plain or is_a_name else Doubt(IS_THAT_IT, [typed])])

    def _up_to_other_values(self, room: Room) -> str:
        text = room.said.text
        others = [span for other in self.siblings.values() for span in other.spans_in(room.said)]
        # A figure may be part of a name: 3M, Studio 54.
        others = [span for span in others if not (span.start == room.start and re.match("[0-9]+[a-z]", room.text))]
        words, _is_closed = room.up_to([*others, *room.taken, *places_of(self._job_words, text)])
        return words[: trimmed(words, Span(0, len(words), None)).end]
