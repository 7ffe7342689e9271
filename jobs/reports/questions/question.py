"""What a message asks of one report, and what a follow-up changes in that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from jobs.reports.period import Interval
from jobs.reports.questions.shifts import Shift, shifted

Grain = Literal["hour", "day", "week", "month"]
Order = Literal["highest", "lowest", "best", "worst"]
Direction = Literal["up", "down", "better", "worse"]
# By dimension.
Values = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class Question:
    measures: tuple[str, ...] = ()
    values: Values = field(default_factory=dict)
    excluded: Values = field(default_factory=dict)
    by: tuple[str, ...] = ()
    grain: Grain | None = None
    # The later first. A second is what the first is compared with, and `shift` names one by its distance.
    periods: tuple[Interval, ...] = ()
    shift: Shift | None = None
    compares: bool = False
    order: Order | None = None
    # How many of a ranking are wanted, if not all.
    count: int | None = None
    asks_why: bool = False
    # The way in which the asker says or asks that it went.
    direction: Direction | None = None
    wants_average: bool = False
    wants_share: bool = False
    # "How many" cannot be answered with money.
    asks_how_many: bool = False
    # These say how it stands to the question before: "what about…", "add…" and "overall".
    goes_on: bool = False
    adds: bool = False
    is_overall: bool = False
    # Whether it has the report's title, and how many of its words are labels, synonyms or values of the report.
    names_report: bool = False
    terms: int = 0
    synonyms: int = 0
    has_a_chinese_synonym: bool = False
    # The message without those, and without its times.
    other_words: str = ""
    # True if it speaks of a time that cannot be read.
    is_untimely: bool = False
    # True if a workflow would misread its period, as that of 去年双十一 for the whole year.
    seems_of_other_days: bool = False
    # The words that mean nothing here, and the remarks that were passed over.
    unknown: tuple[str, ...] = ()
    asides: tuple[str, ...] = ()

    @property
    def names_a_group(self) -> bool:
        return bool(self.values or self.excluded or self.by)

    @property
    def has_an_operation(self) -> bool:
        wishes = (self.compares, self.asks_why, self.wants_average, self.wants_share)
        return any((*wishes, self.by, self.grain, self.order, self.direction, self.shift, self.periods[1:]))

    @property
    def says_something(self) -> bool:
        parts = (self.measures, self.periods, self.count, self.is_overall, self.names_report)
        return any(parts) or self.names_a_group or self.has_an_operation

    @property
    def has_a_subject(self) -> bool:
        """Whether it could be asked with nothing before it."""
        is_about_groups = self.names_a_group and bool(self.periods or self.order or self.grain or self.asks_why)
        return bool(self.measures) or self.names_report or is_about_groups or (self.compares and self._has_rivals)

    @property
    def stands_alone(self) -> bool:
        """Whether it is a new question even after another."""
        is_whole = self.measures or self.names_report or (self.names_a_group and self.has_an_operation)
        return bool(self.periods and is_whole) and not self.goes_on

    @property
    def _has_rivals(self) -> bool:
        return any(values[1:] for values in self.values.values())

    def is_restated_by(self, later: Sequence["Question"]) -> bool:
        """Whether they name anew each kind of thing that this names."""
        return all(
            any(getattr(one, part) for one in later)
            for part in ("measures", "periods", "names_a_group")
            if getattr(self, part)
        )

    def after(self, earlier: "Question") -> "Question":
        """What it does not say stays as it was."""
        is_afresh = self.is_overall and not self.names_a_group
        values = {} if is_afresh else {name: old for name, old in earlier.values.items() if name not in self.by}
        for name, new in self.values.items():
            is_a_rival = self.compares and not (new[1:] or self.periods or self.shift)
            values[name] = tuple(dict.fromkeys([*values.get(name, ()), *new])) if self.adds or is_a_rival else new
        named = {*self.values, *self.by}
        excluded = {} if is_afresh else {name: old for name, old in earlier.excluded.items() if name not in named}
        for name, new in self.excluded.items():
            excluded[name] = (*excluded.get(name, ()), *new)
        merged = replace(
            self,
            measures=tuple(dict.fromkeys([*(earlier.measures if self.adds else ()), *self.measures]))
            or earlier.measures,
            names_report=self.names_report or earlier.names_report,
            values=values,
            excluded=excluded,
        )
        return merged if self.measures and self.periods and self.names_a_group else merged._shaped(self, earlier)

    def _shaped(self, said: "Question", earlier: "Question") -> "Question":
        """With the earlier question's period, and with its kind of answer unless another is asked for."""
        merged = self._timed(earlier)
        if said.by or said.grain or said.asks_why or said.is_overall:
            return merged
        by = tuple(name for name in earlier.by if name not in said.values)
        if said.order or said.count:
            count = said.count or (earlier.count if earlier.order else None)
            return replace(merged, by=by, grain=earlier.grain, order=said.order or earlier.order, count=count)
        if said.has_an_operation and (merged.periods[1:] or merged.shift or said.compares or said.direction):
            return replace(merged, by=by)
        is_ranked = bool(by or earlier.grain)
        return replace(
            merged,
            by=by,
            grain=earlier.grain,
            order=earlier.order if is_ranked else None,
            count=earlier.count if is_ranked else None,
            compares=earlier.compares,
            direction=earlier.direction if is_ranked else None,
            asks_why=earlier.asks_why,
            wants_average=earlier.wants_average or said.wants_average,
            wants_share=earlier.wants_share or said.wants_share,
        )

    def _timed(self, earlier: "Question") -> "Question":
        before = earlier.periods[:1]
        is_compared = self.compares or bool(self.direction)
        if self.shift and before and not (self.periods or is_compared or self.asks_why):
            # "And the week before?"
            return replace(self, periods=(shifted(before[0], self.shift),), shift=None)
        if not self.periods:
            return replace(self, periods=before if self.shift else earlier.periods, shift=self.shift or earlier.shift)
        if self.compares and not (self.periods[1:] or self.shift or self._has_rivals) and before != self.periods:
            return replace(self, periods=in_order([*before, *self.periods]))
        return self


def in_order(periods: list[Interval]) -> tuple[Interval, ...]:
    return tuple(sorted(periods, key=lambda period: (period.first_day, str(period.start)), reverse=True))
