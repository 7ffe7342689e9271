"""Which groups account for a measure's change between two intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from itertools import combinations
from typing import NamedTuple

from config.measures import Measure
from jobs.reports.data.dataset import EXACT, Cell, Cells, Combination, Dataset
from jobs.reports.data.statements import Filters
from jobs.reports.period import Interval

_MOST_NAMED = 3
# Groups are named until they make up this much of the change.
_ENOUGH = Decimal("0.75")
# A group of two dimensions is named if it alone makes up this much.
_A_PAIR_EXPLAINS = Decimal("0.5")
_MOST_PAIRS = 10
_NONE = Cell(None)


class Contribution(NamedTuple):
    combination: Combination
    before: Decimal | None
    after: Decimal | None
    # What it adds to the whole's change. If the measure cannot be divided among groups, it is the group's own change.
    effect: Decimal
    # Of a ratio or a mean: the part of the effect that comes from the group's weight, and not from its own figure.
    mix: Decimal = Decimal()


@dataclass(frozen=True)
class Breakdown:
    by: tuple[str, ...]
    # Of every group, those that go the way of the change first, and the largest of those first.
    groups: list[Contribution]
    # The few that account for it, and the fraction of it that they make up if the measure can be divided.
    named: list[Contribution]
    share: Decimal | None

    @property
    def mix(self) -> Decimal:
        return sum((group.mix for group in self.groups), Decimal())


def can_be_divided(measure: Measure) -> bool:
    """Whether its change is exactly the sum of what each group adds."""
    is_stock = measure.across == "sum"
    return is_stock or measure.kind == "mean" or all(part.adds_up for part in measure.parts)


def contributions(measure: Measure, before: Cells, after: Cells) -> list[Contribution]:
    pairs = [(key, before.get(key, _NONE), after.get(key, _NONE)) for key in sorted(before | after)]
    with localcontext(EXACT):
        if not can_be_divided(measure):
            return [
                Contribution(key, old.value, new.value, new.value - old.value)
                for key, old, new in pairs
                if old.value is not None and new.value is not None
            ]
        if measure.kind in ("ratio", "mean"):
            return _of_a_ratio(pairs)
        return [
            Contribution(key, old.value, new.value, (new.value or Decimal()) - (old.value or Decimal()))
            for key, old, new in pairs
        ]


def _of_a_ratio(pairs: Sequence[tuple[Combination, Cell, Cell]]) -> list[Contribution]:
    """Kitagawa's decomposition. A group's weight counts by how far its figure is from that of the whole."""
    sides = [[old for _, old, _ in pairs], [new for _, _, new in pairs]]
    old_whole, new_whole = (sum((cell.whole or Decimal() for cell in side), Decimal()) for side in sides)
    old_part, new_part = (sum((cell.part or Decimal() for cell in side), Decimal()) for side in sides)
    if not (old_whole and new_whole):
        return []
    usual, found = (old_part / old_whole + new_part / new_whole) / 2, []
    for key, old, new in pairs:
        gain = (new.whole or Decimal()) / new_whole - (old.whole or Decimal()) / old_whole
        effect = (new.part or Decimal()) / new_whole - (old.part or Decimal()) / old_whole - gain * usual
        # A group that has come or gone has changed the mix alone.
        rates = [cell.value for cell in (old, new) if cell.value is not None]
        mix = gain * (sum(rates, Decimal()) / len(rates) - usual) if rates else Decimal()
        found.append(Contribution(key, old.value, new.value, effect, mix))
    return found


def breakdown(measure: Measure, by: tuple[str, ...], before: Cells, after: Cells, change: Decimal) -> Breakdown:
    sign = 1 if change > 0 else -1
    groups = sorted(contributions(measure, before, after), key=lambda group: -sign * group.effect)
    named: list[Contribution] = []
    share = Decimal()
    for group in groups[:_MOST_NAMED]:
        if sign * group.effect <= 0 or (share >= _ENOUGH and can_be_divided(measure)):
            break
        named.append(group)
        share += group.effect / change
    return Breakdown(by, groups, named, share if can_be_divided(measure) else None)


def explain(
    dataset: Dataset, measure: Measure, intervals: tuple[Interval, Interval], change: Decimal, filters: Filters
) -> list[Breakdown]:
    """By each dimension, the most telling first, and then by two at once if one such group accounts for most of it."""
    report = dataset.report

    def split(*by: str) -> Breakdown:
        before, after = dataset.cells(measure, intervals, by, filters)
        return breakdown(measure, by, before, after, change)

    def leads_by(found: Breakdown) -> Decimal:
        """How much more the first group makes up than any one of so many would."""
        share = found.named[0].effect / change
        return share - Decimal(1) / len(found.groups) if found.share is not None else share

    columns = [column for column in report.all_dimensions if report.can_split(measure, column)]
    single = [found for found in map(split, columns) if found.named and found.groups[1:]]
    single.sort(key=leads_by, reverse=True)
    if not can_be_divided(measure):
        return single
    pairs = [split(*one.by, *other.by) for one, other in list(combinations(single, 2))[:_MOST_PAIRS]]
    best = max((found for found in pairs if found.named), key=leads_by, default=None)
    if best and (share := best.named[0].effect / change) >= _A_PAIR_EXPLAINS:
        return [*single, Breakdown(best.by, best.groups, best.named[:1], share)]
    return single
