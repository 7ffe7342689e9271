"""`type: date`: one day."""

import calendar
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from config.workflows import InputSpec
from engine.contracts.draft import Turn
from engine.contracts.form import Entry
from engine.i18n import _
from engine.i18n.formats import show_date
from engine.nlp.dates import Speaker, read_dates, read_last_days
from engine.nlp.fillers import says_something
from engine.nlp.folding import Folded
from engine.nlp.spans import Span, blank, normalise
from engine.nlp.terms import places_of, read_terms
from engine.nlp.when.calendar import Period, days_from
from engine.nlp.when.changes import CHANGE_WORDS, is_only_a_change, reworded
from engine.nlp.when.grammar import named_periods
from engine.nlp.when.leftovers import BACKDATED
from engine.nlp.when.mentions import SLIP
from engine.nlp.when.tense import Direction, nearer, tense_of
from engine.orchestrator.inputs.base import ANYONE, EQUALS, UNCLEAR, InputType, in_order
from engine.orchestrator.inputs.lasting import Lasting, start_and_end
from engine.orchestrator.inputs.values import Doubt, Heard, Reading, Testable, Unusable, Utterance
from ontology.rules import NUMBER_TESTS, Fact, Term

DAY_PARTS = {
    "days_ahead": Testable(NUMBER_TESTS),
    "days_left_in_month": Testable(NUMBER_TESTS, Decimal(1), Decimal(31)),
    "days_left_in_quarter": Testable(NUMBER_TESTS, Decimal(1), Decimal(92)),
}
_PICKED_RANGE = re.compile(r"(?P<first>[0-9-]{10}(?P<clock> [0-9:]{5})?) to (?P<last>[0-9-]{10}(?(clock) [0-9:]{5}))")
_ENDS_FIRST = _("The end must come after the start.")
WHICH_DAY = _("That could be either of two days.")
IN_THE_FUTURE = _("{day} is in the future.")
IN_THE_PAST = _("{day} has already passed.")


class Dated(InputType):
    """What the types that name days have in common."""

    class Spec(InputSpec):
        # Which way "Friday" or "3 May" points. Without it the tense decides, or else the person is asked.
        looks: Direction | None = None
        # False lets the tense of a sentence overrule `looks`, and accepts a day on either side of today.
        strict: bool = True

    spec: Spec
    family = "days"
    is_dated = True
    is_wordy = False
    is_repeatable = False
    default_wording = {"today": _("today")}
    part_wording = {
        "days_ahead": _("the number of days until “{label}”"),
        "days_left_in_month": _("the number of days left in the month from “{label}”"),
        "days_left_in_quarter": _("the number of days left in the quarter from “{label}”"),
    }

    @property
    def looks(self) -> Direction | None:
        return self.spec.looks

    def speakers(self, today: date) -> list[Speaker]:
        """One for each way that it may look, with the way that it usually does first."""
        ways: list[Direction] = ["future", "past"] if self.looks == "future" else ["past", "future"]
        return [replace(self.speaker(today), looks=way) for way in ways[: 1 if self.looks and self.spec.strict else 2]]

    def hear_days(self, said: Utterance, read: Callable[[str, Speaker], Sequence[Span[Any]]]) -> list[Any]:
        """What `read` finds, looking the way that is meant."""
        text, (usual, *others) = said.division.for_dates(), self.speakers(said.today)
        spans = read(text, usual)
        found = in_order(spans)
        if not others or not spans:
            return found
        tense = tense_of(text, named_periods(text, usual) or spans)
        if not (tense or self.looks) and len(near := nearer(text, [usual, *others])) == 1:
            tense = near[0].looks
        if (tense or self.looks) == usual.looks:
            return found
        other = in_order(read(text, others[0]))
        # The tense alone does not move a day by months against `looks`.
        periods = [span.value for span in named_periods(text, others[0]) if span.value]
        is_far = self.looks and any(abs(period.first_day - said.today) > SLIP for period in periods)
        if other == found or (tense and not is_far):
            return other
        offers = [candidate for candidate in dict.fromkeys([*found, *other]) if candidate]
        return [Doubt(WHICH_DAY if len(offers) > 1 else UNCLEAR, offers)] if offers else [None]

    def completed(self, answer: Turn, earlier: Sequence[Turn], heard: Heard, read: Callable[[Turn], Heard]) -> Turn:
        """After "backdate it", the answer "Monday" is no more next Monday than it was in the request."""
        request = normalise((earlier[0] if earlier else answer).text)
        follows_tense = not (self.looks and self.spec.strict)
        is_past = BACKDATED.search(request) or (follows_tense and tense_of(request, [Span(0, 0, None)]) == "past")
        if not (is_past and named_periods(normalise(answer.text), ANYONE)):
            return answer
        # An answer that names an input may end in free text, which must stay as it was typed.
        if re.search("[:：]", answer.text) or (self.spec.optional and self.is_declined(normalise(answer.text))):
            return answer
        return answer.model_copy(update={"text": f"{answer.text}, backdated"})

    def days_of(self, candidate: Any) -> Period | None:
        """Those that a candidate surely names."""
        return days_from(candidate) if isinstance(candidate, date) else None

    def revised(self, turn: Turn, heard: Heard) -> Turn:
        candidates = heard.get(self.name, [])
        old = self.days_of(candidates[0]) if len(candidates) == 1 and turn.text and not turn.chosen else None
        if not old or not self._can_be_moved:
            return turn
        folded, speaker = Folded(turn.text), self.speaker(self.setting.today(turn.at))
        # Some hours of a day are only moved. Their own reader makes them longer.
        speaker = replace(speaker, wants_period=isinstance(candidates[0], Period))
        change = reworded(folded.text, old, speaker, self._is_idle)
        if not change:
            return turn
        asked = self.siblings.get(turn.asked or "")
        is_alone = self._is_idle(blank(folded.text, change.places, " "))
        if asked and asked.takes_whole_answer and not is_alone:
            return turn
        letters, places = list(turn.text), [folded.as_typed(place.start, place.end) for place in change.places]
        for place in places:
            letters[place] = " " * (place.stop - place.start)
        letters[places[0].start] = f" {change.words} "
        text = re.sub(" +", " ", "".join(letters)).strip()
        return turn.model_copy(update={"text": text, "asked": None if asked is not self and is_alone else turn.asked})

    @property
    def _can_be_moved(self) -> bool:
        """Beside another date or length, there is no telling which one "a week later" is about."""
        others = (other for other in self.siblings.values() if other is not self)
        return self.looks != "past" and not any(other.is_dated or other.length_rank for other in others)

    def _is_idle(self, words: str) -> bool:
        terms = [span for other in self.siblings.values() for span in read_terms(words, other.terms)]
        return not says_something(
            CHANGE_WORDS.sub(" ", blank(words, [*terms, *places_of(self.vocabulary, words)], " "))
        )

    def is_follow_up(self, text: str, *, asked: bool) -> bool:
        return self._can_be_moved and is_only_a_change(text)

    def take_entry(self, entry: Entry, read: Callable[[str], list[Any]], today: date) -> list[Any]:
        picked = _PICKED_RANGE.fullmatch(entry) if isinstance(entry, str) else None
        if picked and (picked["last"] < picked["first"] or (picked["clock"] and picked["last"] == picked["first"])):
            return [Doubt(_ENDS_FIRST)]
        return super().take_entry(entry, read, today)

    @classmethod
    def shows_in(cls, text: str, terms: Sequence[Term]) -> bool:
        return bool(named_periods(text, ANYONE))

    def check_direction(self, day: date, today: date) -> None:
        if not self.spec.strict:
            return
        if self.looks == "past" and day > today:
            raise Unusable(IN_THE_FUTURE.format(day=show_date(day)))
        if self.looks == "future" and day < today:
            raise Unusable(IN_THE_PAST.format(day=show_date(day)))


class DateInput(Dated, name="date"):
    widget = "date"
    receipt_part = "date"
    parts = ("year", "month", "day", "strftime")
    model_form = "YYYY-MM-DD"

    def hear(self, said: Utterance) -> list[date | Doubt | None]:
        # Beside another date, a range is shared out by the cues.
        is_only_date = sum(other.is_dated for other in self.siblings.values()) == 1
        found = self.hear_days(said, read_last_days if is_only_date and "until *" in self.cues else read_dates)
        if self.looks != "future" or not self.spec.strict:
            return found
        # In "accepted yesterday, starts on Monday" the day that has passed could not be the value anyway.
        return [day for day in found if not (isinstance(day, date) and day < said.today)] or found

    def after_others(self, candidate: Any, readings: Mapping[str, Reading]) -> Any:
        if not isinstance(candidate, Lasting):
            return candidate
        start = readings.get(start_and_end(self.siblings)[0].name)
        return candidate.end_after(start.value if start else None)

    def doubt_about(self, candidate: Any) -> Doubt | None:
        return None if isinstance(candidate, date) else Doubt(UNCLEAR)

    def accept(self, candidate: date, today: date) -> Reading:
        self.check_direction(candidate, today)
        typed = candidate.isoformat()
        return Reading(candidate, show_date(candidate), typed, {"": typed, **day_facts(candidate, today)})

    @classmethod
    def from_model(cls, written: str, message: str) -> str | None:
        return written if is_iso_day(written) else None

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        return {"": Testable(EQUALS), **DAY_PARTS}


def day_facts(day: date, today: date) -> dict[str, Fact]:
    """The days left count the day itself, so the last day of a quarter has one."""

    def left_in(month: int) -> int:
        return (date(day.year, month, calendar.monthrange(day.year, month)[1]) - day).days + 1

    counts = ((day - today).days, left_in(day.month), left_in((day.month + 2) // 3 * 3))
    return dict(zip(DAY_PARTS, map(Decimal, counts), strict=True))


def is_iso_day(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return re.fullmatch(r"(19|20)\d\d-\d\d-\d\d", text) is not None
