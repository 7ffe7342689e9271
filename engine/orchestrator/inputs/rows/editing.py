"""Applying what someone typed to the rows that there are."""

import math
import re
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Any

from config.text import Text
from engine.i18n import _
from engine.nlp.numbers import number_of
from engine.nlp.rows.edits import Edit
from engine.nlp.spans import normalise, without_denials
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.rows.hearing import Said
from engine.orchestrator.inputs.rows.layout import WHOLE, Layout, Row, is_certain
from engine.orchestrator.inputs.rows.naming import is_called, points_at_nothing, rows_called
from engine.orchestrator.inputs.rows.tables import hear_message
from engine.orchestrator.inputs.values import Doubt

_NO_SUCH_LINE = _("I could not apply “{words}”, since there is no such line.")
_WHICH_LINE = _("I could not tell which line “{words}” is about. Begin with its number, as in “line 2”.")
_WHICH_COLUMN = _("I could not tell what “{words}” changes. Name the column, as in “line {number} {label}: …”.")
_NEAR = math.log(2)
_SEVERAL_NAMES = re.compile(",|，|、|和| and ")


class NotApplied(Exception):
    def __init__(self, reason: Text) -> None:
        self.reason = reason


@dataclass
class Editor:
    """A line keeps its number until the whole message is applied."""

    layout: Layout
    today: date
    rows: list[Row]
    said: Said = field(default_factory=Said)
    # True once a row that was there has been named, by its number or its name.
    has_named_a_row: bool = False
    _removed: set[int] = field(default_factory=set)

    @property
    def result(self) -> list[Row]:
        return [row for at, row in enumerate(self.rows) if at not in self._removed]

    def apply_all(self, edits: list[Edit]) -> list[str]:
        """Gives the words of those that are not about the rows. Raises NotApplied."""
        others = [edit.whole for edit in edits if not self._apply(edit)]
        if too_many := self.layout.too_many(len(self.result)):
            raise NotApplied(too_many)
        return others

    def _apply(self, edit: Edit) -> bool:
        if (places := edit.places(len(self.rows))) is None:
            self.has_named_a_row = True
            raise NotApplied(_NO_SUCH_LINE.format(words=edit.whole))
        self.has_named_a_row |= bool(places)
        if edit.verb == "remove":
            return self._remove(edit, places)
        if edit.verb == "add":
            return self._add(self._hear(edit.value, is_expected=edit.is_plain))
        return self._change(edit, places)

    def _hear(self, words: str, *, is_expected: bool) -> Said:
        said = hear_message(words, self.layout, self.today, is_expected=is_expected)
        return said if said.has_figures or is_expected or self._are_days(said) else Said(totals=said.totals)

    def _are_days(self, said: Said) -> bool:
        return any(row.cells.keys() & self.layout.dated for row in said.rows)

    def _take(self, said: Said) -> None:
        self.said.totals += said.totals
        self.said.unused += said.unused
        self.said.rest += f"\n{said.rest}"

    def _called(self, words: str) -> list[int]:
        """ "The 20 monitors" are the monitors."""
        names = [row.only(self.layout.text) for row in self._hear(words, is_expected=True).rows]
        places = rows_called(self.rows, words, self.layout) or rows_called(
            self.rows, "".join(filter(None, names)), self.layout
        )
        self.has_named_a_row |= bool(places)
        return places

    def _is_about_another_input(self, words: str) -> bool:
        labels = [label for kind in self.layout.others.values() for label in (*kind.whole_labels, kind.name)]
        return bool(places_of(labels, normalise(words)))

    def _remove(self, edit: Edit, places: list[int]) -> bool:
        if places:
            self._removed.update(places)
            return True
        if self._is_about_another_input(edit.target) or points_at_nothing(edit.target):
            return False
        if not (edit.is_plain or self._called(edit.target)):
            return False
        names = [edit.target] if self._called(edit.target) else _SEVERAL_NAMES.split(edit.target)
        for name in filter(str.strip, names):
            if len(found := self._called(name)) != 1:
                raise NotApplied((_WHICH_LINE if found else _NO_SUCH_LINE).format(words=edit.whole))
            row, said = self.rows[found[0]], self._hear(name, is_expected=True).rows
            fewer, count = said[0].only(self.layout.count) if said else None, row.only(self.layout.count)
            if fewer and count and fewer < count:
                self.rows[found[0]] = row.with_cells({self.layout.count or "": [count - fewer]})
            else:
                self._removed.add(found[0])
        return True

    def _add(self, said: Said) -> bool:
        layout = self.layout
        for row in said.rows:
            more, has_price = row.only(layout.count), row.whole or row.loose or layout.amount in row.cells
            same = self._places_of(row) if layout.name in row.cells else list(range(len(self.rows)))
            count = self.rows[same[0]].only(layout.count) if len(same) == 1 else None
            if more and count and not has_price and not layout.dated:
                self.rows[same[0]] = self.rows[same[0]].with_cells({layout.count or "": [count + more]})
            else:
                self.rows.append(row)
        self._take(said)
        return bool(said.rows)

    def _places_of(self, row: Row) -> list[int]:
        name = row.only(self.layout.name)
        if isinstance(name, str):
            places = rows_called(self.rows, name, self.layout)
        else:
            places = [at for at, other in enumerate(self.rows) if name and other.only(self.layout.name) == name]
        self.has_named_a_row |= bool(places)
        return places

    def _change(self, edit: Edit, places: list[int]) -> bool:
        if self._is_about_another_input(edit.target):
            return False
        column, target = self.layout.heading_in(normalise(edit.target))
        value = edit.value if "not " not in edit.value and "不是" not in edit.value else without_denials(edit.value)
        if column is None and places and not edit.target:
            # "Line 2 quantity 5".
            labelled, rest = self.layout.heading_in(normalise(value))
            column, value = (labelled, rest) if labelled and labelled != self.layout.text else (None, value)
        if column == WHOLE and not places and points_at_nothing(target) and self.layout.amount:
            self.said.totals += self.layout.cells.read_entry(self.layout.amount, value, self.today)
            return True
        if not (places or points_at_nothing(target)):
            places = self._called(target)
            if not places and edit.is_plain and (column or self._hear(value, is_expected=False).has_figures):
                raise NotApplied(_NO_SUCH_LINE.format(words=edit.whole))
            if not places:
                return self._change_or_add(self._hear(edit.whole, is_expected=False), edit)
            if places[1:]:
                raise NotApplied(_WHICH_LINE.format(words=edit.whole))
        if column:
            return self._set(places, self.layout.read({column: value}, self.today), edit)
        # Nobody orders 1.5k or 2万 of a thing that has a price without saying so.
        is_a_sum = self.layout.price and normalise(value).endswith(("k", "万"))
        is_a_sum = is_a_sum and self._hear(value, is_expected=False).has_figures
        if (figure := number_of(normalise(value))) is not None and self.layout.count and not is_a_sum:
            place = self._one_of(places, edit)
            return self._set([place], self._as_figure(figure, place, edit), edit)
        said = self._hear(value, is_expected=bool(places) and edit.is_plain)
        if not (places and said.rows):
            return self._change_or_add(said, edit) or self._set_days(places, value, edit)
        self._take(said)
        self._add(Said(said.rows[1:]))
        return self._set(places, said.rows[0], edit)

    def _set_days(self, places: list[int], words: str, edit: Edit) -> bool:
        """A day that names no line is that of them all."""
        for column in self.layout.dated[:1]:
            days = self.layout.cells.candidates(column, words, self.today)
            if days and places and days != [None]:
                return self._set(places, Row({column: days}), edit)
        if places and edit.is_plain:
            raise NotApplied(self._which_column(places[0], edit))
        return False

    def _change_or_add(self, said: Said, edit: Edit) -> bool:
        """Rows that come with no line: "make it 25 monitors", or just "2 mice at £10 each"."""
        is_correction = edit.verb == "change" and edit.is_plain
        for row in said.rows:
            places = self._places_of(row)
            if places[1:]:
                raise NotApplied(_WHICH_LINE.format(words=edit.whole))
            if places and len(row.cells) == 2 and (count := row.only(self.layout.count)) and edit.whole[-1].isdigit():
                self._as_figure(count, places[0], edit)
            if places or self.layout.name not in row.cells or (is_correction and not said.rows[1:]):
                self._set(places, row, edit)
            else:
                self.rows.append(row)
        self._take(said if said.rows or said.totals else Said())
        return bool(said.rows or said.totals)

    def _one_of(self, places: list[int], edit: Edit) -> int:
        if not places and len(self.rows) != 1:
            raise NotApplied(_WHICH_LINE.format(words=edit.whole))
        return places[0] if places else 0

    def _as_figure(self, figure: Decimal, place: int, edit: Edit) -> Row:
        """A bare figure is the new count, unless it is more like the price."""
        layout, row = self.layout, self.rows[place]
        count = row.only(layout.count)
        amount: Any = row.only(layout.amount) or row.loose
        if count and is_certain(amount) and _distance(figure, amount.value) < min(_NEAR, _distance(figure, count)):
            raise NotApplied(self._which_column(place, edit))
        if count and is_certain(amount) and figure >= max(amount.value, 100 * count):
            raise NotApplied(self._which_column(place, edit))
        return Row({layout.count or "": [figure]})

    def _which_column(self, place: int, edit: Edit) -> Text:
        column = self.layout.given[self.layout.amount or next(iter(self.layout.given))]
        return _WHICH_COLUMN.format(words=edit.whole, number=place + 1, label=column.spec.label)

    def _set(self, places: list[int], change: Row, edit: Edit) -> bool:
        is_a_day = bool(change.cells) and change.cells.keys() <= set(self.layout.dated)
        for place in places or (range(len(self.rows)) if is_a_day else [self._one_of(places, edit)]):
            self.rows[place] = changed(self.rows[place], change, self.layout)
        return True


def changed(row: Row, change: Row, layout: Layout) -> Row:
    """What the change leaves unsaid stays: the other cells, a fuller name, the currency."""
    cells, price = dict(row.cells), layout.price or ""
    for name, candidates in change.cells.items():
        kind, earlier = layout.given[name], [it for it in cells.get(name, []) if not isinstance(it, Doubt)]
        words = change.only(name)
        if not (isinstance(words, str) and len(change.cells) > 1 and is_called(row, words, layout)):
            amend = kind.amended
            cells[name] = [
                it if isinstance(it, Doubt) else amend(it, earlier, in_one_message=False) for it in candidates
            ]
    if not (change.whole or change.loose or price in change.cells):
        # What was said of the whole line was for the count that it had then.
        is_recounted = layout.count in change.cells and row.only(layout.count)
        return replace(row, cells=cells, whole=None if is_recounted else row.whole)
    before, count = row.only(price), change.only(layout.count) or row.only(layout.count)
    whole, loose = (
        amount and layout.given[price].amended(amount, [before] if before else [], in_one_message=False)
        for amount in (change.whole, change.loose)
    )
    if price not in change.cells:
        cells.pop(price, None)
    if (
        loose
        and count
        and is_certain(before)
        and 2 * _distance(loose.value, before.value) < _distance(loose.value, before.value * count)
    ):
        cells[price], loose = [loose], None
    return replace(row, cells=cells, whole=whole, loose=loose)


def _distance(figure: Decimal, other: Decimal) -> float:
    """By how many times they differ."""
    return abs(math.log(figure / other)) if figure > 0 and other > 0 else math.inf
