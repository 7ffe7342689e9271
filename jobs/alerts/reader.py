"""Reading an alert's measure from its sources, and judging each group."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING

from config.calendars import DAY
from engine.contracts.alert import Group, Point, Reading, Verdict
from engine.contracts.result import Call, Result
from jobs.alerts.comparable import Comparison, comparisons_for, earlier_by
from jobs.alerts.unusual import UNUSUAL, expectation
from jobs.alerts.watch import Watch
from jobs.reports.data.cache import Datasets
from jobs.reports.formats import clip, one_line
from jobs.reports.own_rows import same_name
from jobs.reports.period import WINDOWS_IN_A_TREND, Interval, Window, days_around
from jobs.scheduler import principal_of

if TYPE_CHECKING:
    from jobs.reports.data.dataset import Cell, Cells, Dataset

MOST_GROUPS = 2000
# The history of this many checks is loaded at one time, and only its figures are kept.
_CHECKS_AHEAD = 12
# A figure is clear of a limit when it is this share of the limit away from it.
_MARGIN = Decimal("0.2")
_LONGEST_FAULT = 300
# With more columns, the last one's figure has no room above it.
_WEEKS_DRAWN = 6
_NO_TIMES = "Its rows have dates but no times. Give the alert `window: yesterday`."


class Unreadable(Exception):
    """With the cause, which is for the report's owner alone."""


@dataclass
class Reader:
    watch: Watch
    call: Callable[[Call], Awaitable[Result]]
    _history: dict[Interval, "Cells"] = field(default_factory=dict)
    _spellings: dict[Group, Group] = field(default_factory=dict)

    async def readings(self, end: datetime, known: Iterable[Group]) -> list[Reading]:
        """Of the groups that have rows in the window, and of those that are known. Raises Unreadable."""
        watch, window, groups = self.watch, self.watch.window(end), list(known)
        self._spellings = {tuple(map(same_name, group)): group for group in groups}
        dataset, (cells,) = await self._load([window])
        if fault := self._fault_in(dataset, window):
            raise Unreadable(fault)
        if not groups and await asyncio.to_thread(self._has_only_dates, dataset, window):
            raise Unreadable(_NO_TIMES)
        groups = list(dict.fromkeys([*cells, *groups, *([()] if watch.means_zero and not watch.alert.by else [])]))
        if len(cells) > MOST_GROUPS:
            raise Unreadable(f"It has more than {MOST_GROUPS:,} groups. Give the alert fewer dimensions in `by`.")
        comparisons = await self._with_history(end) if watch.alert.unusual and groups else []
        found = await asyncio.to_thread(lambda: [self._judged(one, cells, window, comparisons) for one in groups])
        return list(map(self._in_part, found)) if self._has_stalled(dataset, window) else found

    async def past_readings(self, ends: Sequence[datetime], most: int) -> list[list[Reading]] | None:
        """For each end, from one load and against the limits alone. None if they are too many. Raises Unreadable."""
        windows = list(map(self.watch.window, ends))
        dataset, found = await self._load(windows)
        groups = list(dict.fromkeys(group for cells in found for group in cells))
        if not self.watch.alert.is_daily and groups and not self._has_times(dataset):
            raise Unreadable(_NO_TIMES)
        if fault := self._fault_in(dataset, days_around(windows)):
            raise Unreadable(fault)
        if len(groups) * len(windows) > most:
            return None

        def judged() -> list[list[Reading]]:
            # A group is watched from its first rows on.
            known: dict[Group, object] = {(): None} if self.watch.means_zero and not self.watch.alert.by else {}
            readings = []
            for window, cells in zip(windows, found, strict=True):
                known.update(cells)
                readings.append([self._judged(group, cells, window, []) for group in known])
            return readings

        return await asyncio.to_thread(judged)

    def _has_times(self, dataset: "Dataset") -> bool:
        return any(dataset.loaded[task_id].has_times for task_id in self.watch.measure.tasks)

    def _has_stalled(self, dataset: "Dataset", window: Interval) -> bool:
        """Whether a third of the window has not been loaded yet, by what the source itself says."""
        times = filter(None, (dataset.loaded[task_id].as_of for task_id in self.watch.measure.tasks))
        return isinstance(window, Window) and any(as_of < window.end - window.length / 3 for as_of in times)

    def _in_part(self, reading: Reading) -> Reading:
        """A part of a window can be too high, but is never well or too low."""
        limit = reading.usual if reading.usual is not None else self.watch.alert.above
        is_too_high = reading.verdict == "breach" and limit is not None and (reading.value or 0) > limit
        return reading if is_too_high or reading.value is None else replace(reading, verdict="too_few_rows")

    async def trend(self, end: datetime, reading: Reading) -> list[Point]:
        """The windows that led up to it, or for `unusual` those that it was compared with."""
        watch, window = self.watch, self.watch.window(end)
        if watch.alert.unusual:
            windows = list(comparisons_for(window, watch.office.working_days)[0].earlier.values())[:_WEEKS_DRAWN]
            earlier = [self._history.get(one, {}) for one in windows]
        else:
            windows = [earlier_by(window, steps) for steps in range(1, WINDOWS_IN_A_TREND)]
            try:
                earlier = await self._cells(windows)
            except Exception:  # noqa: BLE001 - The card matters more than its chart.
                return []
        points = [Point(end, reading.value, is_bad=True)]
        for one, cells in zip(windows, earlier, strict=True):
            cell = self._cell_of(reading.group, cells)
            is_bad = bool(cell and self._against_limits(cell) == "breach" and cell.rows >= watch.alert.min_rows)
            points.insert(0, Point(one.bounds(watch.office.zone)[1], cell.value if cell else None, is_bad=is_bad))
        return points

    def _cell_of(self, group: Group, cells: "Cells") -> "Cell | None":
        """None if it has no figure."""
        from jobs.reports.data.dataset import Cell

        cell = cells.get(group, Cell(Decimal()) if self.watch.means_zero else None)
        return cell if cell and cell.value is not None else None

    def _judged(self, group: Group, cells: "Cells", window: Interval, comparisons: list[Comparison]) -> Reading:
        watch, cell = self.watch, self._cell_of(group, cells)
        is_day_off = watch.report.days == "working" and not all(map(watch.office.working_days.is_working, window.days))
        if cell is None or cell.value is None:
            return Reading(group, "day_off" if is_day_off else "no_data")
        verdict, usual = self._against_limits(cell), None
        if 0 < cell.rows < watch.alert.min_rows:
            verdict = "too_few_rows"
        elif watch.alert.unusual:
            verdict, usual = self._against_history(group, cell, comparisons)
        elif is_day_off and watch.alert.below is not None and cell.value < watch.alert.below:
            verdict = "day_off"
        return Reading(group, verdict, cell.value, cell.rows, usual)

    def _against_limits(self, cell: "Cell") -> Verdict:
        alert, value = self.watch.alert, cell.value or Decimal()
        sides = [(limit, sign) for limit, sign in ((alert.above, 1), (alert.below, -1)) if limit is not None]
        if any((value - limit) * sign > 0 for limit, sign in sides):
            return "breach"
        return "near" if any(abs(value - limit) < abs(limit) * _MARGIN for limit, _ in sides) else "ok"

    def _against_history(
        self, group: Group, cell: "Cell", comparisons: list[Comparison]
    ) -> tuple[Verdict, Decimal | None]:
        measure, zone = self.watch.measure, self.watch.office.zone
        earlier = [interval for one in comparisons for interval in one.earlier.values()]
        # Before its first rows a group did not exist, which is no zero.
        first = min((one.bounds(zone)[0] for one in earlier if group in self._history[one]), default=None)

        def cell_in(interval: Interval) -> "Cell | None":
            existed = first is not None and interval.bounds(zone)[0] >= first
            return self._cell_of(group, self._history[interval]) if existed else None

        if (expected := expectation(measure, cell, comparisons, cell_in)) is None:
            return "too_little_history", None
        scores = {"up": expected.score, "down": -expected.score, "both": abs(expected.score)}
        score = scores[self.watch.alert.direction(measure)]
        verdict: Verdict = "breach" if score > UNUSUAL else "near" if score > UNUSUAL * 2 / 3 else "ok"
        return verdict, Decimal(f"{expected.usual:.3g}")

    async def _with_history(self, end: datetime) -> list[Comparison]:
        """The window's comparisons, once the figures of all that they name are at hand."""
        watch, calendar = self.watch, self.watch.office.working_days

        def named_by(ends: list[datetime]) -> set[Interval]:
            comparisons = (one for end in ends for one in comparisons_for(watch.window(end), calendar))
            return {interval for one in comparisons for interval in one.earlier.values()}

        if not await asyncio.to_thread(named_by, [end]) <= self._history.keys():
            wanted = await asyncio.to_thread(named_by, [end, *watch.ends_after(end, _CHECKS_AHEAD)])
            self._history = {interval: cells for interval, cells in self._history.items() if interval in wanted}
            for run in _runs(wanted - self._history.keys()):
                self._history |= zip(run, await self._cells(run), strict=True)
        return comparisons_for(watch.window(end), calendar)

    async def _cells(self, intervals: Sequence[Interval]) -> list["Cells"]:
        """An earlier window with a row that cannot be read has no figures."""
        dataset, found = await self._load(intervals)
        return [{} if self._fault_in(dataset, one) else cells for one, cells in zip(intervals, found, strict=True)]

    async def _load(self, intervals: Sequence[Interval]) -> tuple["Dataset", list["Cells"]]:
        watch, errors = self.watch, list[str]()

        async def call(one: Call) -> Result:
            result = await self.call(one)
            if result.status == "error":
                errors.append(result.described)
            return result

        datasets = Datasets(watch.workspace, call)
        dataset = await datasets.load(watch.report, intervals, principal_of(watch.report), watch.measure.tasks)
        if not all(task_id in dataset.loaded for task_id in watch.measure.tasks):
            cause = " ".join([*errors, *dataset.faults.values()]) or "It gave no rows."
            raise Unreadable(clip(one_line(cause), _LONGEST_FAULT))
        found = await asyncio.to_thread(dataset.cells, watch.measure, intervals, watch.alert.by)
        return dataset, [{self._as_known(group): cell for group, cell in cells.items()} for cells in found]

    def _as_known(self, group: Group) -> Group:
        """A file's name is spelt as in its first row, which may change."""
        if not any(source.file for source in self.watch.report.reads.values()):
            return group
        return self._spellings.setdefault(tuple(map(same_name, group)), group)

    def _fault_in(self, dataset: "Dataset", interval: Interval) -> str | None:
        faults = filter(None, (dataset.fault_in(task_id, interval) for task_id in self.watch.measure.tasks))
        return clip(one_line(" ".join(faults)), _LONGEST_FAULT) or None

    def _has_only_dates(self, dataset: "Dataset", window: Interval) -> bool:
        """Such rows would all count at midnight, and at no other time."""
        if not isinstance(window, Window) or self._has_times(dataset):
            return False
        in_window, on_its_days = dataset.cells(self.watch.measure, [window]), [days_around([window])]
        return not in_window[0] and bool(dataset.cells(self.watch.measure, on_its_days)[0])


def _runs(intervals: Iterable[Interval]) -> list[list[Interval]]:
    """Those on adjoining days are loaded together, so that the weeks between them are not."""
    runs: list[list[Interval]] = []
    for interval in sorted(intervals, key=lambda one: (one.first_day, one.last_day, one.start)):
        if runs and interval.first_day <= runs[-1][-1].last_day + DAY:
            runs[-1].append(interval)
        else:
            runs.append([interval])
    return runs
