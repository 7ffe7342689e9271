"""`type: text`: any words, kept as they were typed. They are an answer, what a cue marks, or the request's own."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import date
from typing import Any, Literal

from config.text import Text
from config.workflows import InputSpec
from engine.nlp.everyday import HAN
from engine.nlp.fillers import says_something
from engine.nlp.folding import as_typed
from engine.nlp.new_names import name_in, with_and, without_chinese_tail
from engine.nlp.remainder import joined, remainder, trimmed
from engine.nlp.spans import Span, blank, normalise
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.base import IS_THAT_IT, LEAVE_OUT, InputType
from engine.orchestrator.inputs.values import Doubt, Heard, Reading, Room, Utterance

_NEXT_CLAUSE = re.compile(r"[,;。.!?][^,;。!?]+")
_RAISES = re.compile(
    r"(?:\b(?:raise|open|file|log|submit|create|make|need) an? (?:new )?|(?:提交?|发起|申请|我[要想])一?个?)$"
)
_AFTER_A_NAME = re.compile(r" (?:for|on|in|at|by|from|to|with|and|but|please)\b")


class Verbatim(InputType):
    """What the types that keep the words as they were typed have in common."""

    learns_from_marks = True

    def take_tagged(self, typed: str, place: Span[Any], said: Utterance) -> list[Any]:
        return [typed]

    def default(self, today: date) -> list[str]:
        return [str(self.spec.default)]

    def accept(self, candidate: str, today: date) -> Reading:
        return Reading(candidate, Text.same(candidate), candidate, {"": candidate})


class TextInput(Verbatim, name="text"):
    class Spec(InputSpec):
        # The message that began the request, or what the other inputs and the keywords leave of it.
        takes: Literal["message", "rest"] | None = None
        # What kind of name it is, so that one is known without a cue.
        holds: Literal["organisation"] | None = None

        @property
        def takes_message(self) -> bool:
            return self.takes == "message"

    spec: Spec
    widget = "long_text"
    equals_words = True
    takes_whole_answer = True
    takes_integers = True

    def hear(self, said: Utterance) -> list[Any]:
        return []

    def is_declined(self, answer: str) -> bool:
        # "None" may be what someone wants to say.
        return answer in (LEAVE_OUT, "不填")

    def take_answer(self, typed: str, others_in: Callable[[str], Heard]) -> Heard:
        return {self.name: [_one_line(typed)]} if typed.strip() else {}

    def labels_as_cues(self, family: Sequence[InputType]) -> Collection[str]:
        return self.whole_labels if self.spec.cues or self.spec.takes else ()

    def take_literally(self, words: str) -> list[str] | None:
        return [_one_line(words)] if words.strip() else None

    @property
    def takes_request(self) -> bool:
        return self.spec.takes is not None

    def take_request(self, typed: str, values: Sequence[Span[bool]], *, is_given: bool) -> list[str]:
        text = normalise(typed)
        if self.spec.takes == "rest":
            taken, idle = [span for span in values if span.value], [span for span in values if not span.value]
            pieces = [] if is_given else remainder(text, taken, self._job_words, idle)
            return [joined(pieces, text, typed)] if pieces else []
        is_addressed = text.partition(":")[0].strip() in (self.name, *self.whole_labels)
        # "Raise an urgent ticket" says no more than "raise a ticket".
        rest = text if is_given else blank(text, [span for span in values if span.value], " ")
        return [_one_line(typed)] if says_something(rest, self._names_of_the_job(text)) and not is_addressed else []

    @property
    def _job_words(self) -> list[str]:
        words = [*self.workflow.keywords, *self.workflow.title.variants.values()]
        return [normalise(part) for word in words for part in word.split("*") if normalise(part)]

    def _names_of_the_job(self, text: str) -> list[str]:
        """A keyword such as 蓝屏 or "printer" may be the very matter, so it counts only as what is raised."""
        labels = (self.workflow.title, self.spec.label)
        titles = normalise(" ".join(words for label in labels for words in label.variants.values()))
        keywords = places_of(self._job_words, text)
        raised = [text[word.start : word.end] for word in keywords if _RAISES.search(text[: word.start][-24:])]
        return raised + re.findall("[a-z]+", titles) + re.findall(f"(?=([{HAN}]{{2}}))", titles)

    def new_value_in(self, room: Room) -> Span[Sequence[Any]] | None:
        if room.is_stated and self.takes_request:
            sentence = self._sentence_in(room)
            return Span(room.start, room.start + len(sentence), [_one_line(as_typed(sentence, room.said.typed))])
        words = room.text.strip() if room.side == "between" else self._up_to_other_values(room)
        lines = as_typed(words, room.said.typed).splitlines() if words else [""]
        typed = lines[-1 if room.side == "before" else 0]
        name = None if room.side == "between" else name_in(typed, room.side)
        if not (name or room.is_plain):
            return None
        if name and _is_all_of_it(name, typed, room):
            if longer := with_and(typed, name, room.side):
                whole, short = (_one_line(typed[span.start : span.end]) for span in (longer, name))
                return room.span_of(whole, [whole if longer.value else Doubt(IS_THAT_IT, [whole, short])])
            typed = typed[name.start : name.end]
        typed = _one_line(without_chinese_tail(typed))
        if not says_something(normalise(typed), self._job_words):
            return None
        is_sure = room.is_plain or (name and name.value)
        return room.span_of(typed, [typed if is_sure else Doubt(IS_THAT_IT, [typed])])

    def take_tagged(self, typed: str, place: Span[Any], said: Utterance) -> list[Any]:
        onwards = as_typed(said.text[place.start :], said.typed)
        if self.takes_request or not (longer := with_and(onwards, Span(0, len(typed), True), "after")):
            return [typed]
        return [Doubt(IS_THAT_IT, [onwards[: longer.end], typed])]

    def _values_of_others(self, room: Room) -> list[Span[Any]]:
        return [*room.taken, *(span for other in self.siblings.values() for span in other.spans_in(room.said))]

    def _sentence_in(self, room: Room) -> str:
        """Its first clause, and those after it that hold no other value."""
        text, end, others = room.said.text, room.end, self._values_of_others(room)
        while (clause := _NEXT_CLAUSE.match(text, end)) and not any(
            end <= span.start < clause.end() for span in others
        ):
            end = clause.end()
        return text[room.start : end]

    def _up_to_other_values(self, room: Room) -> str:
        labels = [label for other in self.siblings.values() for label in other.whole_labels if says_something(label)]
        walls = [*self._values_of_others(room), *places_of([*self._job_words, *labels], room.said.text)]
        if re.match("[0-9]+[a-z]", room.text):
            # The figure is part of a name, such as 3M.
            walls = [wall for wall in walls if wall.start != room.start]
        words, is_closed = room.up_to(walls)
        # 盖 in 泰克盖公章 begins a keyword that another value has split.
        if is_closed and not words.isascii() and any(word[0] == words[-1] for word in self._job_words):
            words = words[:-1]
        return words[: trimmed(words, Span(0, len(words), None)).end]


def _is_all_of_it(name: Span[bool], typed: str, room: Room) -> bool:
    """Whether the cue marks this name alone, and not the words after it too. Only Latin letters show where it ends."""
    if room.side == "before":
        return True
    is_followed = name.value and bool(_AFTER_A_NAME.match(typed, name.end))
    return typed[name.start].isascii() and (is_followed or not room.is_plain)


def _one_line(typed: str) -> str:
    return " ".join(typed.split())
