"""Rows of totals, which would count everything twice. A label makes a row a suspect, and only arithmetic decides."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from engine.contracts.cells import Batch, Cells, Integers, Mask
from engine.contracts.rows import Rows
from engine.executor.kinds.table.dates import EVERY_DAY, NO_DAY
from engine.executor.kinds.table.headings import folded
from engine.executor.kinds.table.labels import BLANK, Label, has_label, label_of
from engine.executor.kinds.table.ledger import Entries, Ledger, Sums, are_wanted
from engine.executor.kinds.table.problems import quoted
from engine.executor.kinds.table.unlabelled import unlabelled_totals

# A "wrong" row is a total that does not add up. A "counted" one looks like a total, and is data.
# A "doubtful" one adds up, perhaps by chance, and is counted too.
Verdict = Literal["total", "wrong", "counted", "doubtful"]


class Judged(NamedTuple):
    verdict: Verdict
    label: Label
    day: int


@dataclass
class Totals:
    """Shown every batch first, and then asked for its verdicts."""

    # The columns that may hold a label. The first `used` of them are those that the report groups by.
    names: Sequence[int]
    used: int
    # Ordinals of days.
    wanted: range
    is_summed: bool
    total_is_a_name: bool
    _count: int = 0
    _days: list[Integers] = field(default_factory=list)
    # By each row's place among all.
    _labels: dict[int, Label] = field(default_factory=dict)
    _nameless: list[Integers] = field(default_factory=list)

    def see(self, batch: Batch, days: Integers, is_undated: Mask) -> None:
        start, self._count = self._count, self._count + len(batch)
        # Such a row's label may be anywhere, and often stands for its day.
        undated = np.flatnonzero(is_undated)
        self._labels.update(zip((undated + start).tolist(), map(label_of, batch.take(undated)), strict=True))
        if not self.is_summed:
            return
        self._days.append(days)
        if not (names := [batch.columns[column] for column in self.names]):
            return
        is_labelled = np.any([has_label(cells) for cells in names], axis=0) & ~is_undated
        labelled = np.flatnonzero(is_labelled)
        labels = map(label_of, Batch(names, batch.lines).take(labelled))
        self._labels.update(zip((labelled + start).tolist(), labels, strict=True))
        blanks = [cells.blanks() for cells in names[: self.used or None]]
        is_nameless = np.any(blanks, axis=0) if self.used else np.all(blanks, axis=0)
        self._nameless.append(np.flatnonzero(is_nameless & ~is_labelled & are_wanted(days, self.wanted)) + start)

    def judge(self, rows: Rows, amounts_in: Callable[[Batch], Cells]) -> dict[int, Judged]:
        """By each row's place. One that has no verdict is ordinary data. The amounts are in plain digits, or None."""
        if not self.is_summed or not self._count:
            return {index: Judged("wrong", label, NO_DAY) for index, label in self._labels.items() if label.text}
        days, nameless = np.concatenate(self._days), np.concatenate([np.zeros(0, int), *self._nameless])
        self._days.clear()

        def entries() -> Iterator[Entries]:
            start = 0
            for batch in rows.batches():
                cells, end = amounts_in(batch), start + len(batch)
                amounts = np.nan_to_num(cells.texts.cast(pa.float64()).fill_null(0).to_numpy(), posinf=0, neginf=0)
                yield Entries(start, days[start:end], amounts[cells.codes], [batch.columns[at] for at in self.names])
                start = end

        labels, verdicts = dict(sorted(self._labels.items())), dict[int, Verdict]()
        if labels or len(nameless):
            ledger = Ledger(days, entries(), labels)
            verdicts = _Trial(ledger, labels, nameless, self.wanted, total_is_a_name=self.total_is_a_name).verdicts()
        if self.names and not self.total_is_a_name:
            for index, name in unlabelled_totals(entries(), verdicts, self.wanted).items():
                labels[index], verdicts[index] = Label("partial", name), "doubtful"
        return {
            index: Judged(verdicts[index], labels.get(index, BLANK), int(days[index])) for index in sorted(verdicts)
        }


class _Trial:
    """Rows with the same label are judged together, so that one coincidence does not make a product a total."""

    def __init__(
        self, ledger: Ledger, labels: Mapping[int, Label], nameless: Integers, wanted: range, *, total_is_a_name: bool
    ) -> None:
        self._ledger, self._labels, self._wanted = ledger, labels, wanted
        alike: dict[tuple[str, bool], list[int]] = defaultdict(list)
        for index, label in labels.items():
            may_be_a_name = label.kind == "bare" or (label.kind == "partial" and label.whose not in ledger.rows_of)
            if not (total_is_a_name and self._has_day(index) and may_be_a_name):
                alike[folded(label.text), self._has_day(index)].append(index)
        self._groups = [rows for rows in (*map(np.array, alike.values()), nameless) if len(rows)]
        self._without_suspects = self._without(self._groups)

    def verdicts(self) -> dict[int, Verdict]:
        sums, totals = [self._without_suspects], list(filter(self._are_totals, self._groups))
        if len(totals) < len(self._groups):
            # A total includes the suspects that prove to be data, so it has a second try with those.
            sums.append(self._without(totals))
        return {index: verdict for rows in self._groups for index, verdict in self._judged(rows, sums).items()}

    def _without(self, groups: Sequence[Integers]) -> Sums:
        return Sums(self._ledger, np.concatenate([np.zeros(0, int), *groups]))

    def _has_day(self, index: int) -> bool:
        return bool(self._ledger.days[index] != NO_DAY)

    def _label(self, index: int) -> Label:
        return self._labels.get(index, BLANK)

    def _are_totals(self, rows: Integers) -> bool:
        is_sure = self._label(rows[0]).kind == "sure" or not self._has_day(rows[0])
        return is_sure or "total" in self._judged(rows, [self._without_suspects]).values()

    def _judged(self, rows: Integers, sums: Sequence[Sums]) -> dict[int, Verdict]:
        wanted = rows[are_wanted(self._ledger.days[rows], self._wanted)] if self._has_day(rows[0]) else rows
        verdicts = self._by_arithmetic(wanted, sums) if len(wanted) else {}
        return dict.fromkeys(verdicts, "doubtful") if self._is_a_lone_match(list(verdicts)) else verdicts

    def _is_a_lone_match(self, rows: list[int]) -> bool:
        """One Colgate Total that equals one Colgate, beside other rows that have no total."""
        days, sums = self._ledger.days, self._without_suspects
        if len(rows) != 1 or (label := self._label(rows[0])).kind != "partial" or days[rows[0]] <= EVERY_DAY:
            return False
        if sums.rows_summed_by(rows[0], label) != 1:
            return False
        others = {index: other for index, other in self._labels.items() if other.text and other.text != label.text}
        if any(sums.rows_summed_by(index, other) for index, other in others.items()):
            return False
        return bool(np.count_nonzero(days == days[rows[0]]) > 2)

    def _by_arithmetic(self, rows: Integers, sums: Sequence[Sums]) -> dict[int, Verdict]:
        ledger, label, has_day = self._ledger, self._label(rows[0]), self._has_day(rows[0])
        summed: dict[int, int] = {}
        for index in map(int, rows[ledger.amounts[rows] != 0]):
            summed[index] = max(candidate.rows_summed_by(index, self._label(index)) for candidate in sums)
            # Without a label, it takes that every such row adds up, below rows that do have names.
            if label.kind == "blank" and has_day and not (summed[index] and ledger.has_words[index - 2 : index].any()):
                return {}
        if label.kind == "blank" and not has_day:
            return {index: "total" for index, count in summed.items() if count > 1}
        fitting, longest = sum(map(bool, summed.values())), max(summed.values(), default=0)
        if label.kind == "blank":
            are_totals = longest > 1
        elif label.kind == "sure" or not has_day:
            are_totals = True
        elif label.kind == "bare":
            are_totals = fitting * 2 >= len(summed) or all(map(sums[-1].is_nearly_its_days_sum, summed))
        else:
            are_totals = fitting * 2 > len(summed) and (longest > 1 or label.whose in ledger.rows_of)
        if are_totals:
            return {index: "total" if summed.get(index, 1) else "wrong" for index in rows.tolist()}
        return dict.fromkeys(summed, "counted") if label.kind == "bare" else {}


def wrong_total(place: str, label: Label) -> str:
    fix = "Correct or remove the row."
    if label.kind != "sure":
        fix += " If that is a name, add `total_is_a_name: true` to the source."
    return f"{place} says {quoted(label.text)}, and is not the sum of its day or of the rows next to it. {fix}"
