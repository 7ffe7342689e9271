"""`type: duration`: a length of time."""

import re
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from config.text import Text
from engine.i18n import _
from engine.i18n.formats import show_duration
from engine.nlp.durations import read_durations
from engine.orchestrator.inputs.base import QUOTE, InputType, in_order, numeral
from engine.orchestrator.inputs.values import Given, Reading, Testable, Unusable, Utterance
from ontology.rules import NUMBER_TESTS, Term

_LONGEST = timedelta(days=3660)
_FOR_THE = re.compile(r"\bfor the (?:next )?(?=(?:hour|day|week)\b(?! of| after| before|'s))")
_TOO_LONG = _("That is more than ten years.")


class DurationInput(InputType, name="duration"):
    is_wordy = False
    is_quantity = True
    length_rank = 2
    parts = ("seconds", "hours")
    derived_parts = ("hours",)
    needs_part = True
    model_form = f"{QUOTE}, with the unit"

    def hear(self, said: Utterance) -> list[timedelta | None]:
        return in_order(read_durations(_FOR_THE.sub("for a ", said.division.for_durations())))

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
