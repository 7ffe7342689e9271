"""Which input a value is for, by the words beside it: 从深圳到北京, "back on Friday", "supplier Dell"."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

from config.lazy import lazy_pattern
from engine.nlp import fillers
from engine.nlp.denials import read_denials
from engine.nlp.new_names import Side
from engine.nlp.periods import Period, read_periods
from engine.nlp.spans import Span, blank, normalise_known
from engine.orchestrator.inputs.base import InputType
from engine.orchestrator.inputs.values import Doubt, Guess, Room, Utterance

# Gives some words of the message as an input would hear them alone, on a given day.
Alone = Callable[[InputType, str, date], Utterance]

_CLAUSE_BREAK = lazy_pattern(r"[;。!?]|,(?![0-9]{3}| ?(?:ltd|inc)\b)|(?<!\bst)(?<!\bco)\.(?= |$)")
_SAYS_IT_IS = r"[:=]|(?:is|are|was|were|will be|should be)\b|应该是|改[成为到]|换成|[是为]"
# What may stand between a cue and its value.
_GAP = lazy_pattern(rf"(?: |{_SAYS_IT_IS}|(?:it|them|on|by|of|at|the|in|date|day)\b|一?趟|[在于了])*")
_GAP_BEFORE = lazy_pattern(r"(?: |\b(?:for|as|the|is)\b|[的是为])*$")
_STATED = lazy_pattern(rf" ?(?:{_SAYS_IT_IS}) ?")
_CHANGE = lazy_pattern(r"\b(?:change|set|make|move|switch|update) (?:the |my )?$")
_LISTED = lazy_pattern(r" ?(?:[,、/&+和与及跟或]|或者|(?:, )?and|or)? ?(?:the )?")
_COUNTS_FROM_TODAY = lazy_pattern(
    r"\b(?:today|tonight|tomorrow|yesterday|next|this|last|in|ago)\b|[今明后昨前下本这上][^午]"
)
# A day may be none without these: "on the 20th".
_ARTICLE = lazy_pattern(r"\b(?:on the|on|the) $")
_RANGE = lazy_pattern(r"\b(?:to|until|till|through|between)\b|[-–—~到至]")
_LONGER_WORD = lazy_pattern("走[访个一流]|飞机")
_DASH = "[-–—]+>?|=?>|[→~]"
_MOST_CUES, _LONGEST_ROOM = 60, 200


@dataclass(frozen=True)
class Mark:
    """The candidates that a cue gives to an input."""

    name: str
    candidates: Sequence[Any]
    value: Span[Any]
    # With the cue.
    whole: Span[Any]
    # True if they are words that its input would not hear without the cue.
    is_new: bool = False
    # True if that cue is a word such as "to", which often marks nothing.
    is_weak: bool = False
    # True after its input's label, or a cue with "is" or a colon.
    is_labelled: bool = False


@dataclass(frozen=True)
class _Cue:
    kind: InputType
    side: Side
    span: Span[str]
    is_label: bool = False
    # Followed by "is", a colon or the like.
    is_stated: bool = False
    # For a cue on both sides of its value.
    closing: Span[str] | None = None


class Marker:
    """Finds the marks in one message."""

    def __init__(self, inputs: Mapping[str, InputType], said: Utterance, alone: Alone) -> None:
        self._inputs, self._said, self._text, self._alone = inputs, said, said.text, alone
        division = said.division
        self._values = [*division.all_names, *division.prices, *division.sure_identifiers, *division.dates]

    def marks(self) -> list[Mark]:
        families: dict[str, list[InputType]] = {}
        for kind in self._inputs.values():
            if not kind.spec.computed:
                families.setdefault(kind.family, []).append(kind)
        marks: list[Mark] = []
        # Free text comes last, since it runs up to whatever the others take.
        for kinds in sorted(families.values(), key=lambda kinds: kinds[0].takes_whole_answer):
            if ends := self._ends_of_a_range(kinds):
                marks += ends
            elif cues := self._cues_of(kinds):
                marks += self._marks_of(cues, [mark.whole for mark in marks])
        return marks

    def _ends_of_a_range(self, kinds: Sequence[InputType]) -> list[Mark]:
        """ "20-22 March" gives two dates that have cues their days, in the order of the workflow."""
        if len(kinds) != 2 or not all(kind.is_dated and kind.cues and kind.widget == "date" for kind in kinds):
            return []
        today = self._said.today
        match read_periods(self._said.division.for_dates(), kinds[0].speaker(today)):
            case [Span(start, end, Period() as period) as span] if period.first_day < period.last_day:
                if _RANGE.search(self._text, start, end):
                    days = zip(kinds, (period.first_day, period.last_day), strict=True)
                    return [Mark(kind.name, [day], span, span) for kind, day in days]
        return []

    @cached_property
    def _breaks(self) -> list[Span[str]]:
        return [Span(*hit.span(), hit[0]) for hit in _CLAUSE_BREAK.finditer(blank(self._text, self._values))]

    def _cues_of(self, kinds: Sequence[InputType]) -> list[_Cue]:
        """In order. Of two that overlap, the longer counts."""
        found = [cue for kind in kinds for cue in self._cues_in_text(kind, kinds)]
        # With more than any request has, the inputs are asked for.
        found = list(filter(self._stands_free, found)) if len(found) <= _MOST_CUES else []
        found.sort(key=lambda cue: cue.span.start)
        return [cue for cue in found if not any(other.span.holds_more_than(cue.span) for other in found)]

    def _cues_in_text(self, kind: InputType, family: Sequence[InputType]) -> Iterator[_Cue]:
        declared: list[Span[str]] = []
        for cue in kind.cues:
            before, _star, after = (words.strip() for words in normalise_known(cue).partition("*"))
            for span in _find(before or after, self._text):
                if not (before and after):
                    declared.append(span)
                    yield _Cue(kind, "after" if before else "before", span, is_stated=self._is_stated(span))
                elif closing := next((end for end in _find(after, self._text) if end.start > span.end), None):
                    yield _Cue(kind, "between", span, closing=closing)
        for label in kind.labels_as_cues(family):
            for span in _find(label, self._text):
                is_stated = self._is_stated(span)
                if is_stated or not (kind.takes_whole_answer or span in declared):
                    yield _Cue(kind, "after", span, is_label=True, is_stated=is_stated)

    def _is_stated(self, cue: Span[str]) -> bool:
        return bool(_STATED.match(self._text, cue.end)) or self._changes_to(cue)

    def _changes_to(self, cue: Span[str]) -> bool:
        return self._text.startswith(" to ", cue.end) and bool(_CHANGE.search(self._text, 0, cue.start))

    def _stands_free(self, cue: _Cue) -> bool:
        """The 到 of 1月20到22号 marks no city, though it may divide two dates."""
        holders = [value for value in self._values if value.holds_more_than(cue.span)]
        if cue.kind.is_dated and (cue.span.value.isalpha() or self._text.startswith(" ", cue.span.end)):
            holders = [value for value in holders if value not in self._said.division.dates]
        keywords = (span for word in cue.kind.workflow.keywords for span in _find(normalise_known(word), self._text))
        is_in_a_keyword = len(cue.span.value) == 1 and any(word.holds_more_than(cue.span) for word in keywords)
        is_in_a_word = len(cue.span.value) == 1 and _LONGER_WORD.match(self._text, cue.span.start)
        return not (holders or is_in_a_keyword or is_in_a_word or self._is_a_hyphen(cue.span))

    def _is_a_hyphen(self, cue: Span[str]) -> bool:
        """As in Stoke-on-Trent, and unlike London-Paris."""
        is_in_a_word = re.fullmatch("[a-z]-[a-z]", self._text[max(0, cue.start - 1) : cue.end + 1])
        return bool(is_in_a_word) and not any(
            cue.start == value.end or cue.end == value.start for value in self._values
        )

    def _marks_of(self, cues: Sequence[_Cue], taken: Sequence[Span[Any]]) -> list[Mark]:
        cues = self._with_labels_placed(self._without_swallowed(cues))
        marks: list[Mark] = []
        # A cue before a value says more than one after it: in "to Paris to sign", Paris is not where it starts.
        for cue in sorted(cues, key=lambda cue: (cue.side == "before", cue.side != "between")):
            mark = self._mark(cue, cues, taken)
            if mark is None or any(other.value.overlaps(mark.value) and other.name == mark.name for other in marks):
                continue
            if cue.side != "before" or self._may_look_back(cue, mark, cues, marks):
                marks.append(mark)
        # In "to Paris to train them in Excel", the listed city is the one.
        known = {mark.name for mark in marks if not mark.is_new}
        marks = [mark for mark in marks if not (mark.is_weak and mark.name in known)]
        # A cue that two inputs share tells them no better apart than none does.
        marks = [mark for mark in marks if sum(other.value.overlaps(mark.value) for other in marks) == 1]
        return self._in_sequence([_without_guesses(mark, marks) for mark in marks])

    def _without_swallowed(self, cues: Sequence[_Cue]) -> list[_Cue]:
        """In "back on Friday", "on" is no cue of its own."""
        gaps = [Span(cue.span.end, self._after_gap(cue), None) for cue in cues if cue.side == "after"]
        return [cue for cue in cues if not any(gap.holds(cue.span) for gap in gaps)]

    def _with_labels_placed(self, cues: Sequence[_Cue]) -> list[_Cue]:
        """Labels stand before their values, or all after them, as in "£300 for the hotel and £50 for meals"."""
        labels = [cue for cue in cues if cue.is_label and not cue.is_stated and fillers.says_something(cue.span.value)]
        if not labels or not (first := self._mark(replace(labels[0], side="before"), cues, ())):
            return list(cues)
        others = (self._mark(cue, cues, ()) for cue in cues if cue not in labels)
        if any(other and other.value.overlaps(first.value) for other in others):
            return list(cues)
        is_either_way = self._mark(labels[-1], cues, ()) is not None
        turned = [] if is_either_way else [replace(cue, side="before") for cue in labels]
        return [*(cue for cue in cues if cue not in labels), *turned]

    def _may_look_back(self, cue: _Cue, mark: Mark, cues: Sequence[_Cue], marks: Sequence[Mark]) -> bool:
        """A word that joins two values, like the "to" of "Leeds to York", marks the first only beside the second."""
        if any(other.value.overlaps(mark.value) and other.whole != mark.whole for other in marks):
            return False
        joins = any(other.span == cue.span and other.kind is not cue.kind for other in cues)
        return not joins or any(other.whole.start == cue.span.start for other in marks)

    def _after_gap(self, cue: _Cue) -> int:
        start = cue.span.end + len(" to") * self._changes_to(cue.span)
        if cue.kind.takes_whole_answer:
            stated = _STATED.match(self._text, start)
            return stated.end() if stated else start + self._text.startswith(" ", start)
        gap = _GAP.match(self._text, start)
        end = gap.end() if gap else start
        # A value may begin like a gap: 于洋, "the 5th", "in two days".
        return min([end, *(value.start for value in self._values if start <= value.start < end)])

    def _mark(self, cue: _Cue, cues: Sequence[_Cue], taken: Sequence[Span[Any]]) -> Mark | None:
        start, end = self._room(cue, cues)
        if start >= end:
            return None
        is_plain = cue.is_stated or cue.side == "between" or fillers.says_something(cue.span.value)
        room = Room(self._said, start, end, cue.side, is_plain, cue.is_stated, taken)
        new = cue.kind.new_value_in(room)
        found = new or self._known_value_in(room, cue.kind)
        if found is None or self._is_denied(found, cue):
            return None
        if cue.kind.is_aside(found, self._said):
            return None
        edges = [found, cue.span, cue.closing or cue.span]
        whole = Span(min(edge.start for edge in edges), max(edge.end for edge in edges), None)
        is_weak, is_labelled = bool(new) and not is_plain, cue.is_label or cue.is_stated
        return Mark(cue.kind.name, found.value, found, whole, bool(new), is_weak, is_labelled)

    def _is_denied(self, value: Span[Any], cue: _Cue) -> bool:
        """不要找赵磊 has the cue 找, and chooses nobody. A cue may itself be a denial, as in "without *"."""
        denials = read_denials(self._text, [value]) if cue.kind.is_wordy and not cue.kind.takes_whole_answer else []
        return any(denial.is_sure and denial.words.start != cue.span.start for denial in denials)

    def _room(self, cue: _Cue, cues: Sequence[_Cue]) -> tuple[int, int]:
        """From the cue to the next one, or to the end of its clause."""
        walls = [wall for wall in self._breaks if not (wall.value == "," and cue.kind.spans_commas)]
        is_free_text = cue.kind.takes_whole_answer
        if cue.closing:
            is_one_clause = not any(cue.span.end <= wall.start < cue.closing.start for wall in walls)
            return cue.span.end, cue.closing.start if is_one_clause else 0
        walls += [other.span for other in cues if other.is_stated or not (is_free_text and cue.is_stated)]
        if cue.side == "after":
            start = self._after_gap(cue)
            ends = [wall.start for wall in walls if wall.start >= start]
            return start, min([len(self._text), start + _LONGEST_ROOM * (10 if is_free_text else 1), *ends])
        start = max([0, cue.span.start - _LONGEST_ROOM, *(wall.end for wall in walls if wall.end <= cue.span.start)])
        return start, cue.span.start

    def _known_value_in(self, room: Room, kind: InputType) -> Span[Sequence[Any]] | None:
        """The value that touches the cue, with any that are listed beside it."""
        if kind.is_dated and (article := _ARTICLE.search(self._text, max(0, room.start - 8), room.start)):
            room = replace(room, start=article.start())
        alone = self._alone(kind, room.text, self._said.today)
        spans = sorted(kind.spans_in(alone), key=lambda span: span.start, reverse=room.side == "before")
        if not spans:
            return None
        if room.side == "before":
            touches = _GAP_BEFORE.match(room.text, spans[0].end)
        else:
            touches = _GAP.fullmatch(room.text, 0, spans[0].start)
        start, end = _listed_with_first(spans, room.text)
        if kind.is_wordy:
            words = room.text[start:end]
        else:
            # A figure keeps the words around it, which may make it a rate or a bound.
            earlier = max([0, *(span.end for span in spans if span.end <= start)])
            words = room.text[earlier:]
        candidates = kind.hear(self._alone(kind, words, self._said.today)) if touches else []
        return Span(room.start + start, room.start + end, candidates) if candidates else None

    def _in_sequence(self, marks: Sequence[Mark]) -> list[Mark]:
        """In "take it on Monday, back on Friday", the second day is counted from the first."""
        marks, order = sorted(marks, key=lambda mark: mark.value.start), list(self._inputs)
        for at, (first, second) in enumerate(pairwise(marks), 1):
            kind, words = self._inputs[second.name], self._text[second.value.start : second.value.end]
            began, ended = _day_of(first), _day_of(second)
            if not (began and ended) or order.index(first.name) >= order.index(second.name):
                continue
            if ended < began and not _COUNTS_FROM_TODAY.search(words):
                ahead = replace(kind, spec=kind.spec.model_copy(update={"looks": "future"}))
                counted = replace(second, candidates=ahead.hear(self._alone(ahead, words, began)))
                # A full date that lies before the first is a slip, and not that date next year.
                if (day := _day_of(counted)) and (day - began).days <= 31:
                    marks[at] = counted
        return marks


def _day_of(mark: Mark) -> date | None:
    match mark.candidates:
        case [datetime() as moment]:
            return moment.date()
        case [date() as day]:
            return day
    return None


def _listed_with_first(spans: Sequence[Span[Any]], text: str) -> tuple[int, int]:
    start, end = spans[0].start, spans[0].end
    for span in spans[1:]:
        if not _LISTED.fullmatch(text[min(end, span.end) : max(start, span.start)]):
            break
        start, end = min(start, span.start), max(end, span.end)
    return start, end


def _without_guesses(mark: Mark, marks: Sequence[Mark]) -> Mark:
    """A guess stands in a pair, as in "from leeds to york". Alone it is offered, and beside a value dropped."""
    if not isinstance(guess := mark.candidates[0], Guess):
        return mark
    sure = [other for other in marks if not isinstance(other.candidates[0], Guess | Doubt)]
    if any(other.name == mark.name for other in sure):
        return replace(mark, candidates=[], whole=Span(mark.whole.start, mark.whole.start, None))
    near = Span(mark.whole.start - 2, mark.whole.end + 2, None)
    is_paired = any(other.name != mark.name and other.whole.overlaps(near) for other in marks)
    return replace(mark, candidates=[guess.value if is_paired else guess.doubt])


def _find(words: str, text: str) -> list[Span[str]]:
    return [Span(*hit.span(), words) for hit in _pattern(words).finditer(text)] if words == "-" or words in text else []


@lru_cache(maxsize=4096)
def _pattern(words: str) -> re.Pattern[str]:
    before = "(?<![a-z])" if re.match("[a-z]", words) else ""
    after = "(?![a-z])" if re.search("[a-z]$", words) else ""
    return re.compile(_DASH if words == "-" else f"{before}{re.escape(words)}{after}")
