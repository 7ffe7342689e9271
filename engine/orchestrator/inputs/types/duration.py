"""`type: duration`: a length of time."""

import re
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from config.text import Text
from engine.contracts.draft import Turn
from engine.i18n import _
from engine.i18n.formats import show_duration
from engine.nlp.durations import read_durations
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.base import FIGURES, QUOTE, InputType, in_order, numeral
from engine.orchestrator.inputs.values import Given, Heard, Reading, Testable, Unusable, Utterance
from ontology.rules import NUMBER_TESTS, Term

_LONGEST = timedelta(days=3660)
_FOR_THE = re.compile(r"\bfor the (?:next )?(?=(?:hour|day|week)\b(?! of| after| before|'s))")
_ANOTHER_COUNT = re.compile(r"(?:[a-z]+,? ){0,2}(?:make|change) (?:it|that) (?:to )?(?P<count>[0-9]{1,3})[.!]?")
_TOO_LONG = _("That is more than ten years.")


class DurationInput(InputType, name="duration"):
    is_wordy = False
    is_quantity = True
    length_rank = 2
    parts = ("seconds", "hours")
    derived_parts = ("hours",)
    needs_part = True
    size = ".hours"
    model_form = f"{QUOTE}, with the unit"

    def hear(self, said: Utterance) -> list[timedelta | None]:
        return in_order(read_durations(_FOR_THE.sub("for a ", said.division.for_durations())))

    def revised(self, turn: Turn, heard: Heard) -> Turn:
        """After "2 days", "make it 3" is in days too. After "a week" it may be in either."""
        has_rivals = any(other.family == FIGURES for other in self.siblings.values())
        match heard.get(self.name), _ANOTHER_COUNT.fullmatch(normalise(turn.text)):
            case [timedelta() as old], re.Match() as words if not has_rivals:
                is_in_days = old.days % 7 and old == timedelta(days=old.days)
                is_in_hours = not (old.days or old.seconds % 3600)
                if is_in_days or is_in_hours:
                    text = f"make it {words['count']} {'days' if is_in_days else 'hours'}"
                    return turn.model_copy(update={"text": text})
        return turn

    @classmethod
    def shows_in(cls, text: str, terms: Sequence[Term]) -> bool:
        return bool(read_durations(text))

    def accept(self, candidate: timedelta, today: date) -> Reading:
        check_length(candidate)
        seconds, shown = int(candidate.total_seconds()), show_duration(candidate)
        hours = Decimal(seconds) / 3600
        return Reading({"seconds": seconds, "hours": hours}, shown, shown.en, {"": hours})

    @classmethod
    def from_data(cls, value: Any) -> Given | None:
        match value:
            case {"seconds": int(seconds), **rest} if not rest and numeral(seconds) > 0:
                return Given(show_duration(timedelta(seconds=seconds)).en, value)
        return None

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        return {"": Testable(NUMBER_TESTS)}

    @classmethod
    def unit(cls, base_currency: str) -> Text:
        return _(" hours")


def check_length(length: timedelta) -> None:
    if length > _LONGEST:
        raise Unusable(_TOO_LONG)
