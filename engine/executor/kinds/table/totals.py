"""Rows of totals, which would count everything twice. A label makes a row a suspect, and only arithmetic decides."""

import math
import re
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from engine.executor.kinds.table.headings import folded
from engine.executor.kinds.table.problems import quoted

_WORD = re.compile(
    r"(?<![a-z])(?:(?:grand|sub|running)[ -]?)?totals?(?![a-z])|[合总總小共累] *[计計]|[汇彙匯] *[总總]"
    r"|[总總] *[额額和]|^(?:sum\b|all(?=$| \w+s$)|overall$|gesamt|summe\b|全部|所有)"
)
# Someone may be called Total, and nobody is called Subtotal.
_MAY_BE_A_NAME = re.compile(r"totals?|sum|all|overall|gesamt|summe|全部|所有")
# Words that say which rows a total is of, and name nobody.
_SPAN = re.compile(
    r"(?:dai|week|month|year)ly|(?:the )?(?:day|week|month|year|page)(?:['’]s)?|overall|all|net|amount"
    r"|[当本每全]?[日天周月年页]度?|全部|今日|金额"
)
_FILLER = re.compile(r"\(.*?\)|^\W*(?:for|of)\b")
_ROUNDING, _EXACT, _NEARLY = 0.005, 0.004, 0.05
_LONGEST_GROUP = 200


class Entry(NamedTuple):
    # Empty in a table without days, and None if the row lacks its own.
    day: str | None
    # Zero if it is blank, or cannot be read.
    amount: float
    names: Sequence[object]


class Label(NamedTuple):
    """As in "Subtotal" (sure), "Total" (bare), "North total" (partial), or no name at all."""

    kind: Literal["sure", "bare", "partial", "blank"]
    text: str = ""
    # The North of "North total".
    whose: str = ""
    # The row's other names.
    beside: tuple[str, ...] = ()


_BLANK = Label("blank")
# A "wrong" row is a total that does not add up. A "counted" one looks like a total, and is data.
# A "doubtful" one adds up, perhaps by chance, and is counted too.
Verdict = Literal["total", "wrong", "counted", "doubtful"]


@lru_cache(maxsize=4096)
def _label_in(cell: str) -> Label | None:
    text = folded(cell)
    if not (word := _WORD.search(text)):
        return None
    rest = _FILLER.sub("", f"{text[: word.start()]} {text[word.end() :]}")
    whose = re.sub(r"^\W+|\W+$", "", rest)
    if whose and not _SPAN.fullmatch(whose):
        return Label("partial", cell.strip(), whose)
    is_bare = not whose and _MAY_BE_A_NAME.fullmatch(word[0])
    return Label("bare" if is_bare else "sure", cell.strip())


def label_of(names: Sequence[object], used: int) -> Label | None:
    """What makes a row look like a total. The first `used` of its names are those that the report groups by."""
    labels = [label for name in names if isinstance(name, str) and (label := _label_in(name))]
    if not labels:
        is_nameless = any(map(_is_blank, names[:used])) if used else all(map(_is_blank, names))
        return _BLANK if is_nameless else None
    beside = [folded(name) for name in names if isinstance(name, str) and name and not _label_in(name)]
    return min(labels, key=lambda label: label.kind == "partial")._replace(beside=tuple(beside))


def _is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


class _Ledger:
    """Every row's day and amount, and the rows of each name that a total may be of."""

    def __init__(self, entries: Iterable[Entry], labels: Mapping[int, Label]) -> None:
        self.amounts, self.days = array("d"), list[str | None]()
        self.rows_of: dict[str, set[int]] = defaultdict(set)
        self.sums_of: dict[tuple[str, str | None], list[float]] = defaultdict(lambda: [0, 0])
        # Whether each row has a name in words, and whether it lacks one.
        self.has_words, self.has_gap = bytearray(), bytearray()
        sought = {name for label in labels.values() for name in (label.whose, *label.beside)} - {""}
        for index, (day, amount, cells) in enumerate(entries):
            self.amounts.append(amount)
            self.days.append(self.days[-1] if index and day == self.days[-1] else day)
            names = {folded(cell) for cell in cells if isinstance(cell, str)}
            self.has_words.append(any(map(str.isalpha, "".join(names))))
            self.has_gap.append(any(map(_is_blank, cells)))
            if labels.get(index, _BLANK).kind != "blank":
                continue
            for name in names & sought:
                self.rows_of[name].add(index)
                for key in {(name, day), (name, None)}:
                    self.sums_of[key][0] += amount
                    self.sums_of[key][1] += 1
        self.unit = 1.0 if all(map(float.is_integer, self.amounts)) else 0.01


class _Sums:
    """The sums that a total could be, with some rows set aside. Of all runs of rows, nearly any amount would be one."""

    def __init__(self, ledger: _Ledger, aside: Collection[int]) -> None:
        self._ledger, self._aside = ledger, aside
        self._running, self._counted = array("d", [0]), array("q", [0])
        self._days: dict[str | None, list[float]] = defaultdict(lambda: [0, 0])
        self._new_days = [0]
        last_day = None
        for index, (day, amount) in enumerate(zip(ledger.days, ledger.amounts, strict=True)):
            counts = index not in aside
            self._running.append(self._running[-1] + amount * counts)
            self._counted.append(self._counted[-1] + counts)
            if counts:
                self._days[day][0] += amount
                self._days[day][1] += 1
                if day != last_day:
                    self._new_days.append(index)
                last_day = day
        edges = {*self._new_days, *aside, len(ledger.days)}
        self._edges = sorted((self._running[edge], edge) for edge in edges)

    def rows_summed_by(self, index: int, label: Label) -> int:
        """How many rows add up to this one, or 0."""
        ledger, amount = self._ledger, self._ledger.amounts[index]
        names = [label.whose] if label.whose in ledger.rows_of else label.beside
        spans = [ledger.sums_of.get((name, day), [0, 0]) for name in names for day in (ledger.days[index], None)]
        if label.whose in ledger.rows_of:
            return self._fitting(spans, amount) or self._just_above(index, ledger.rows_of[label.whose])
        spans += [self._rest_of_day(index), *self._to_edges(index)]
        return self._fitting(spans, amount) or self._just_above(index, None)

    def is_nearly_its_days_sum(self, index: int) -> bool:
        total, count = self._rest_of_day(index)
        return count > 1 and math.isclose(total, self._ledger.amounts[index], rel_tol=_NEARLY)

    def _rest_of_day(self, index: int) -> list[float]:
        total, count = self._days[self._ledger.days[index]]
        return [total, count] if index in self._aside else [total - self._ledger.amounts[index], count - 1]

    def _to_edges(self, index: int) -> Iterable[list[float]]:
        """The rows from here, upwards or downwards, to where a day begins or another total stands."""
        amount = self._ledger.amounts[index]
        for sought in (self._running[index] - amount, self._running[index + 1] + amount):
            near = bisect_left(self._edges, (sought, 0))
            for _, edge in self._edges[max(0, near - 2) : near + 2]:
                start, end = (edge, index) if edge <= index else (index + 1, edge)
                yield [self._running[end] - self._running[start], self._counted[end] - self._counted[start]]

    def _just_above(self, index: int, group: Collection[int] | None) -> int:
        """Within its group, if it names one, and otherwise within a day."""
        day_start = self._new_days[max(0, bisect_left(self._new_days, index) - 1)]
        for start in range(index - 1, max(0 if group else day_start, index - _LONGEST_GROUP) - 1, -1):
            # A pivot table names a group only on its first row.
            if group and start not in group and not self._ledger.has_gap[start]:
                break
            if abs(self._running[index] - self._running[start] - self._ledger.amounts[index]) < _EXACT:
                return self._counted[index] - self._counted[start]
        return 0

    def _fitting(self, spans: Iterable[list[float]], amount: float) -> int:
        def leeway(count: float) -> float:
            # A total is often worked out before its rows are rounded.
            return max(min(self._ledger.unit * math.sqrt(count), abs(amount) * _ROUNDING), _EXACT)

        return int(max((count for total, count in spans if abs(total - amount) <= leeway(count)), default=0))


def judge_totals(
    labels: Mapping[int, Label], entries: Iterable[Entry], is_wanted: Callable[[str], bool], *, total_is_a_name: bool
) -> dict[int, Verdict]:
    """By each row's place among the entries. A row that has no verdict is ordinary data."""
    if not labels:
        return {}
    ledger = _Ledger(entries, labels)
    # Rows with the same label are judged together, so that one coincidence does not make a product a total.
    alike: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for index, label in labels.items():
        has_day = ledger.days[index] is not None
        may_be_a_name = label.kind == "bare" or (label.kind == "partial" and label.whose not in ledger.rows_of)
        if not (total_is_a_name and has_day and may_be_a_name):
            alike[folded(label.text), has_day].append(index)

    def judged(rows: list[int], sums: Sequence[_Sums]) -> dict[int, Verdict]:
        wanted = {index: labels[index] for index in rows if not (day := ledger.days[index]) or is_wanted(day)}
        verdicts = _verdicts(wanted, ledger, sums) if wanted else {}
        return dict.fromkeys(verdicts, "doubtful") if is_a_lone_match(list(verdicts)) else verdicts

    def is_a_lone_match(rows: list[int]) -> bool:
        """One Colgate Total that equals one Colgate, beside other rows that have no total."""
        if len(rows) != 1 or (label := labels[rows[0]]).kind != "partial" or not ledger.days[rows[0]]:
            return False
        if without_suspects.rows_summed_by(rows[0], label) != 1:
            return False
        others = {index: other for index, other in labels.items() if other.text and other.text != label.text}
        if any(without_suspects.rows_summed_by(index, other) for index, other in others.items()):
            return False
        return ledger.days.count(ledger.days[rows[0]]) > 2

    def are_totals(rows: list[int]) -> bool:
        is_sure = labels[rows[0]].kind == "sure" or ledger.days[rows[0]] is None
        return is_sure or "total" in judged(rows, [without_suspects]).values()

    # A total includes the suspects that prove to be data, so it has a second try with those.
    without_suspects = _Sums(ledger, {index for rows in alike.values() for index in rows})
    without_totals = _Sums(ledger, {index for rows in alike.values() if are_totals(rows) for index in rows})
    verdicts: dict[int, Verdict] = {}
    for rows in alike.values():
        verdicts |= judged(rows, [without_suspects, without_totals])
    return verdicts


def _verdicts(rows: Mapping[int, Label], ledger: _Ledger, sums: Sequence[_Sums]) -> dict[int, Verdict]:
    first, label = next(iter(rows.items()))
    has_day = ledger.days[first] is not None
    summed: dict[int, int] = {}
    for index in (index for index in rows if ledger.amounts[index]):
        summed[index] = max(candidate.rows_summed_by(index, rows[index]) for candidate in sums)
        # Without a label, it takes that every such row adds up, below rows that do have names.
        if label.kind == "blank" and has_day and not (summed[index] and any(ledger.has_words[index - 2 : index])):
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
        return {index: "total" if summed.get(index, 1) else "wrong" for index in rows}
    return dict.fromkeys(summed, "counted") if label.kind == "bare" else {}


def wrong_total(place: str, label: Label) -> str:
    fix = "Correct or remove the row."
    if label.kind != "sure":
        fix += " If that is a name, add `total_is_a_name: true` to the source."
    return f"{place} says {quoted(label.text)}, and is not the sum of its day or of the rows next to it. {fix}"
