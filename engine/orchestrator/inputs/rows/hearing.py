"""The rows in some sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from engine.contracts.draft import Turn
from engine.i18n import _
from engine.nlp.everyday import HAN
from engine.nlp.fillers import says_something
from engine.nlp.money import Amount
from engine.nlp.numbers import number_of
from engine.nlp.rows.chatter import Chatter
from engine.nlp.rows.counts import Count
from engine.nlp.rows.grouping import Group, Value, grouped
from engine.nlp.rows.long_names import with_names_whole
from engine.nlp.rows.prices import Price
from engine.nlp.rows.rates import diners_in, times_paid
from engine.nlp.rows.units import do_not_fit, is_a_pack, is_measure
from engine.nlp.rows.words import BREAK, PRICE, SLASH, VALUE, Bare, Name, says_more
from engine.nlp.spans import Span, blank, normalise
from engine.orchestrator.inputs.rows.layout import Layout, Row, is_certain
from engine.orchestrator.inputs.rows.naming import is_called
from engine.orchestrator.inputs.rows.parts import Message, Parts, parts_of, room_in_a_row
from engine.orchestrator.inputs.values import Doubt, Heard

_OTHER_UNIT = _("That price is not for one of the things counted.")
_CHARGE = re.compile("(?:delivery|shipping|postage|installation)(?: fee| charge)?|.+(?: fee|费|费用|服务)")
_WAY_BACK = re.compile(
    "(?:on|for)?(?:the)?(?:way|coming)?(?:back|return|home)"
    "|(?:[返回]程|回[来去家]?|[另还]?有?一[次趟张顿笔单])(?:花了|的|是)?"
)
# In 一次28，一次33 neither figure is a rate.
_ONE_AND_ANOTHER = re.compile("(?<![^,; ])(一[次趟张顿笔单])[0-9][^,; ]*[,; ]+[另还]?有?\\1[0-9]")
_WHERE = re.compile(r"(?:\b(?:to|at|from|in)(?: the| my| our)? |[去回到]吃?)$")
_LEAST_BARE_PRICE, _LEAST_AMONG_BARE = 100, 20


@dataclass
class Said:
    rows: list[Row] = field(default_factory=list)
    # What all the rows were said to come to.
    totals: list[Amount] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    # What is left for the other inputs.
    rest: str = ""
    # True if a row has more than a name.
    has_figures: bool = False


def hear_rows(typed: str, layout: Layout, today: date, *, is_expected: bool = False) -> Said:
    """`is_expected` says that words alone, such as "monitors", are a row."""
    message = Message.of(typed, layout)
    if not message.text.strip():
        return Said()
    return _Hearing(message, parts_of(message, layout, today), layout, today, is_expected).said()


@dataclass
class _Hearing:
    message: Message
    parts: Parts
    layout: Layout
    today: date
    is_expected: bool

    def said(self) -> Said:
        groups = grouped(self.message.text, self.parts.blanked, self.parts.own, room_in_a_row(self.layout))
        groups = self._that_are_rows(with_names_whole(groups, self.message.text, self.parts.blanked))
        total = self._take_total(groups)
        self._share_counts(groups)
        rows = self._with_days_shared([self._row(group) for group in groups], groups)
        rows = self._with_ways_back(rows, groups)
        used = [part for group in groups for part in group.parts if self._is_used(part, group)] + total
        totals = [amount for price in total for amount in self._amounts(price.value) if is_certain(amount)]
        rest = self.message.without([*used, *diners_in(self.message.text)], "，")
        has_figures = any(group.has_figure for group in groups)
        return Said(self._merged(rows), totals, list(self._unused(used)), rest, has_figures)

    # Which groups are rows.

    def _that_are_rows(self, groups: list[Group]) -> list[Group]:
        """Words alone are a row only where they are asked for, or listed beside one."""
        chatter = Chatter(self.message.text, self.parts.blanked, self.layout.job_words)
        rows: list[Group] = []
        for at, group in enumerate(groups):
            is_wanted = any(name.value.is_wanted for name in group.of(Name))
            is_listed = bool(rows) and rows[-1] is groups[at - 1] and (group.is_listed_on or not rows[-1].has_figure)
            lists_on = any(later.is_listed_on for later in groups[at + 1 : at + 2])
            is_day_alone = all(self._is_day(part) for part in group.parts)
            is_named = self.layout.text and (is_wanted or is_listed or lists_on or (self.is_expected and not rows))
            is_named = is_named and not (any(row.has_figure for row in rows) and chatter.is_a_remark(group))
            is_named = is_named or (bool(self.layout.text and rows) and chatter.is_wanted_as_well(group))
            if self.layout.price and chatter.counts_staff(group) and groups[at + 1 :]:
                continue
            if group.has_figure or (group.has(Value) and not is_day_alone) or (is_named and group.has(Name)):
                rows.append(group)
        return chatter.without_opening(rows) if self.layout.text else rows

    def _take_total(self, groups: list[Group]) -> list[Span[Price]]:
        """Takes out the price that is for all the rows, if there is one."""
        for group in groups[::-1][:1] + groups[:1]:
            is_alone = all(isinstance(part.value, Price) or not self._is_used(part, group) for part in group.parts)
            prices = [price for price in group.of(Price) if price.value.is_for != "one"]
            others = [other for other in groups if other is not group]
            if prices and others and self._is_for_all_rows(prices[-1], group, others, is_alone=is_alone):
                group.parts.remove(prices[-1])
                groups[:] = others if is_alone else groups
                return prices[-1:]
        return []

    def _is_for_all_rows(self, price: Span[Price], group: Group, others: list[Group], *, is_alone: bool) -> bool:
        if is_alone:
            return price.value.is_for == "all"
        if group.start < others[-1].start:
            return False
        if self.layout.price and not any(other.has(Price, Bare) for other in others):
            return True
        stands_apart = bool(BREAK.search(self.parts.blanked, group.parts[0].end, price.start))
        if price.value.is_for != "all" or not (stands_apart or group.of(Price)[1:]):
            return False
        rest = replace(group, parts=[part for part in group.parts if part is not price])
        amounts = [amount.value for amount in self._amounts(price.value) if is_certain(amount)]
        own_cost = self.layout.cost(self._row(rest))
        if own_cost is not None:
            return own_cost not in amounts
        are_said_alike = all(any(part.value.is_for == "all" for part in other.of(Price)) for other in others)
        so_far = sum(self.layout.cost(self.layout.resolved(self._row(other))) or 0 for other in others)
        return not are_said_alike and any(amount and amount > so_far for amount in amounts)

    def _share_counts(self, groups: list[Group]) -> None:
        """显示器和键盘各10个. In a clause of its own, as "one of each", it is for the rows with prices too."""
        for at, group in enumerate(groups):
            for count in (count for count in group.of(Count) if count.value.is_for_each):
                is_apart = not BREAK.split(self.parts.blanked[: count.start])[-1].strip()
                for earlier in groups[:at]:
                    if not (earlier.has(Count) if is_apart else earlier.has_figure):
                        earlier.parts.append(count)

    # From a group to its row.

    def _row(self, group: Group) -> Row:
        layout, counts = self.layout, group.of(Count)
        cells = self._values(group)
        names, figures = group.of(Name), group.of(Bare)
        prices = [price.value for price in group.of(Price)] if layout.price else []
        if layout.count and counts:
            cells[layout.count] = [count.value.value for count in counts]
            if [count.value.unit for count in counts] == ["批"] and [price.is_for for price in prices] == ["all"]:
                # A lot with one price for the whole needs no count.
                cells[layout.count] = [Decimal(1)]
        elif layout.price and layout.count and self._is_a_charge(group):
            cells[layout.count], figures = [Decimal(1)], []
            prices = prices or [Price(group.of(Bare)[0].value.words)]
        elif layout.count and not figures and self._is_one_thing(group, prices):
            cells[layout.count] = [Decimal(1)]
        has_whole_only = bool(prices) and all(price.is_for == "all" for price in prices)
        wanted = [name for name in layout.given if name == layout.count and not counts]
        wanted += [layout.price] if layout.price and (not prices or (has_whole_only and figures[len(wanted) :])) else []
        in_name, placed = self._placed(figures, wanted, names)
        if names and layout.name and (layout.text or layout.name not in cells):
            column = layout.text or layout.name
            words = self.message.as_typed(names[0].start, max(part.end for part in (names[0], *in_name)))
            words = words.replace("， ", "，")
            found = layout.cells.read_entry(column, self._with_unit(words, counts), self.today)
            cells[column] = [candidate for candidate in found if candidate is not None]
        elif layout.text and counts and counts[0].value.unit.isascii() and counts[0].value.unit:
            cells[layout.text] = layout.cells.read_entry(layout.text, counts[0].value.unit, self.today)
        if layout.count and layout.count in placed:
            cells[layout.count] = [number_of(placed[layout.count].value.words)]
            # The figures then stand as the columns do.
            prices = [replace(price, is_for=price.is_for or "one") for price in prices]
        if layout.price in placed:
            prices.append(Price(placed[layout.price].value.words, "one" if layout.count in placed else None))
        strays = [figure for figure in figures if figure not in (*in_name, *placed.values())]
        prices += [Price(figure.value.words, "all") for figure in strays if layout.price]
        row = self._priced(Row(cells), prices, counts[0].value.unit if counts else "", names)
        if layout.price and layout.count and self._may_be_swapped(group, placed.get(layout.count)):
            return row.with_cells({layout.count: [None], layout.price: [None]})
        if layout.price and self._prices_the_contents(group):
            return row.with_cells({layout.price: [Doubt(_OTHER_UNIT)]})
        return row

    def _may_be_swapped(self, group: Group, count: Span[Bare] | None) -> bool:
        """ "iPhone 16一部，5199" has the form of 5199 things at 16 each."""
        if count is None:
            return False
        before = [price for price in group.of(Price) if price.end <= count.start]
        figures = [
            number_of(price.value.words) for price in before if "一" in self.message.text[price.start : price.end]
        ]
        return any(figure and figure < (number_of(count.value.words) or 0) for figure in figures)

    def _prices_the_contents(self, group: Group) -> bool:
        """In "a pair of speakers at £89 each", the pair is not what costs £89."""
        words = group.words_in(self.message.text)
        is_one = [count.value.value for count in group.of(Count)] == [1]
        return is_one and is_a_pack(words) and bool(re.search(r"\b(?:each|apiece)\b", words))

    def _is_one_thing(self, group: Group, prices: list[Price]) -> bool:
        """As "a £900 test rig" and "exhibition stand, £4,500" are. Chinese does not show a plural."""
        names = [self.message.text[name.start : name.end] for name in group.of(Name)]
        if len(prices) != 1 or not names or not re.search("[a-z]{2}(?<!s)$|ss$", names[0]):
            return False
        is_within_another = re.search(r"\b(?:inc|of which)", group.words_in(self.parts.blanked))
        return prices[0].is_for != "one" and not is_within_another

    def _is_a_charge(self, group: Group) -> bool:
        """Delivery is paid once, unless its price is that of one."""
        is_once = len(group.parts) == 2 and group.has_figure and all(it.value.is_for != "one" for it in group.of(Price))
        is_extra = not re.search(r"\b(?:inc|of which|free)|[含包满]|其中", group.words_in(self.parts.blanked))
        return (
            is_once
            and is_extra
            and any(_CHARGE.fullmatch(self.message.text, name.start, name.end) for name in group.of(Name))
        )

    def _placed(
        self, figures: list[Span[Bare]], wanted: list[str], names: list[Span[Name]]
    ) -> tuple[list[Span[Bare]], dict[Any, Span[Bare]]]:
        """The figures that end the thing's name, and those that fill the wanted columns."""
        values = [number_of(figure.value.words) or Decimal(0) for figure in figures]
        if len(wanted) == 2 and len(values) > 2 and values[-3] * values[-2] == values[-1]:
            figures = figures[:-1]
        is_table = len(re.findall("(?:^|;)[^;]*[0-9]", self.message.text)) > 1
        in_name: list[Span[Bare]] = []
        while names and figures and self.layout.text:
            end = in_name[-1].end if in_name else names[0].end
            touches = figures[0].start >= end and not self.message.text[end : figures[0].start].strip()
            # 3台示波器45000 ends with a price, and 3台小米14 with a model.
            is_price = len(figures) == 1 and wanted == [self.layout.price] and self._is_like_a_price(figures[0], end)
            is_model = figures[0].value.may_be_a_model and not is_price and not (is_table and len(figures) > 1)
            if not (touches and (len(figures) > len(wanted) or is_model)):
                break
            in_name.append(figures[0])
            figures = figures[1:]
        return in_name, dict(zip(wanted, figures, strict=False))

    def _is_like_a_price(self, figure: Span[Bare], name_end: int) -> bool:
        """The more so where the other rows' prices have no currency either. A model follows a capital: RTX 4090."""
        value, name = number_of(figure.value.words) or 0, self.message.as_typed(0, name_end)
        others = [part.value for part in self.parts.own if isinstance(part.value, Price | Bare) and part is not figure]
        is_among_bare = any(re.fullmatch("[0-9.,]+", other.words) for other in others)
        if re.search(f"[{HAN}]$", name):
            return value >= (_LEAST_AMONG_BARE if is_among_bare else _LEAST_BARE_PRICE)
        is_plain = re.search("(?<![A-Za-z0-9])[a-z]{4,}$", name) and not re.fullmatch("[0-9]{4}", figure.value.words)
        return bool(is_plain) and is_among_bare and value >= _LEAST_AMONG_BARE

    def _values(self, group: Group) -> Heard:
        """What the columns' own readers hear in its words."""
        layout = self.layout
        own = (layout.count, layout.price, layout.text)
        if all(name in own for name in layout.given):
            return {}
        outside = [part for part in self.parts.own if part not in group.parts and isinstance(part.value, Price)]
        counted = group.of(Count) if layout.price or not layout.amount else []
        start, end = (group.start, group.end) if group.end else (0, len(self.message.text))
        others = [] if group.end else [part for part in self.parts.own if part not in group.parts]
        words = self.message.without(
            [*self.parts.foreign, *outside, *counted, *others, *self._places(group)], " ", start, end
        )
        noon = datetime.combine(self.today, time(12), layout.cells.setting.office.zone)
        heard = layout.cells.read_turn(Turn(at=noon, text=re.sub(f"；|{SLASH}", "，", words)))
        heard = {name: candidates for name, candidates in heard.items() if name not in own}
        for part in group.of(Value):
            if part.value.family in layout.given and not layout.given[part.value.family].is_wordy:
                name, figure = part.value.family, self.message.text[part.start : part.end]
                heard[name] = layout.cells.read_entry(name, layout.heading_in(figure)[1], self.today)
        if layout.amount and layout.amount not in (*own, *heard) and (prices := group.of(Price)):
            heard[layout.amount] = self._amounts(prices[0].value)
        if layout.amount and layout.amount in heard and not layout.count:
            heard[layout.amount] = [self._made_certain(amount, group, words) for amount in heard[layout.amount]]
        return heard

    def _places(self, group: Group) -> list[Span[Value]]:
        """In "taxi to the hotel", the second term only says where."""
        terms = [part for part in group.of(Value) if self.layout.owner.itemises and not self._is_day(part)]
        later = [term for term in terms[1:] if term.value == terms[0].value]
        return [term for term in later if _WHERE.search(self.message.text, terms[0].end, term.start)]

    def _made_certain(self, amount: Any, group: Group, words: str) -> Any:
        """A line's own words may settle what the reader of one amount asks about."""
        if not isinstance(amount, Amount) or len(prices := group.of(Price)) != 1:
            return amount
        alone = self._amounts(prices[0].value)
        if len(alone) == 1 and _ONE_AND_ANOTHER.search(self.message.text):
            return alone[0]
        if len(alone) != 1 or not is_certain(alone[0]) or alone[0].currency != amount.said_in:
            return amount
        if amount.doubt == "rate" and (times := times_paid(normalise(words))):
            return replace(alone[0], value=alone[0].value * times)
        # Among amounts with no currency, "flight 210" is a fare.
        figures = [part.value.words for part in self.parts.own if isinstance(part.value, Price)]
        is_listed = figures[1:] and all(re.fullmatch("[0-9.,]+", figure) for figure in figures)
        is_plain = re.search(f"{VALUE} {PRICE}+\\W*$", group.words_in(self.parts.blanked))
        return alone[0] if amount.doubt == "word" and is_listed and is_plain else amount

    def _with_unit(self, words: str, counts: list[Span[Count]]) -> str:
        """Ten boxes of paper are not ten sheets."""
        unit = counts[0].value.unit if counts else ""
        if not (self.layout.text and is_measure(unit)) or unit in "人位" or words.lower().startswith(unit):
            return words
        return f"{words} ({unit})" if unit.isascii() else f"{words}（{unit}）"

    def _priced(self, row: Row, prices: list[Price], unit: str, names: list[Span[Name]]) -> Row:
        column = self.layout.price or ""
        name = " ".join(self.message.text[span.start : span.end] for span in names)
        for price in prices:
            amounts = self._amounts(price)
            if do_not_fit(unit, price.unit, name):
                row = row.with_cells({column: [Doubt(_OTHER_UNIT)]})
            elif price.is_for == "one" or not (len(amounts) == 1 and is_certain(amounts[0])):
                row = row if price.is_for == "all" and column in row.cells else row.with_cells({column: amounts})
            else:
                row = replace(row, whole=amounts[0]) if price.is_for == "all" else replace(row, loose=amounts[0])
            if price.is_bound and price.is_for != "one" and column in row.cells:
                row = row.with_cells({column: [replace(amount, offers=()) for amount in amounts if amount] or [None]})
        return row

    def _amounts(self, price: Price) -> list[Any]:
        # Its words have decimal points by now, whatever the speaker's language.
        amounts = self.layout.cells.plain.read_entry(self.layout.amount or "", price.words, self.today)
        if price.is_bound:
            return [replace(it.doubted("bound"), offers=(it.value,)) if is_certain(it) else it for it in amounts]
        return amounts

    # Across the rows.

    def _is_day(self, part: Span[Any]) -> bool:
        families = [self.layout.given[name].family for name in self.layout.dated]
        return isinstance(part.value, Value) and part.value.family in families

    def _with_days_shared(self, rows: list[Row], groups: list[Group]) -> list[Row]:
        """A day that opens a row holds for those after it, and one that ends a row for those before it."""
        if len(self.layout.dated) != 1 or self.layout.given[column := self.layout.dated[0]].reads_clocks:
            return rows
        dated = [at for at, row in enumerate(rows) if column in row.cells]
        ending = [at for at in dated if self._is_day(self._used_parts(groups[at])[-1])]
        for at, row in enumerate(rows):
            before, after = [other for other in dated if other < at], [other for other in dated if other > at]
            sources = [other for other in before[-1:] if other not in ending]
            sources += [other for other in after[:1] if other in ending]
            sources = sources or (before if len(dated) == 1 else [])
            if at not in dated and sources:
                rows[at] = row.with_cells({column: [day for other in sources for day in rows[other].cells[column]]})
        return rows

    def _with_ways_back(self, rows: list[Row], groups: list[Group]) -> list[Row]:
        """In 去程高铁553，返程553, and in "taxis, £12 and £15", the second line is of the first one's kind."""
        column = self.layout.name or ""
        # "£20 there and £20 back" is left to the reader of one amount, which offers both sums.
        if len(rows) == 2 and rows[0].only(self.layout.amount) == rows[1].only(self.layout.amount):
            return rows
        for at, group in enumerate(groups[1:], 1):
            clause = re.split(r"[,;。]|\. ", group.words_in(self.parts.blanked))[0]
            words = re.sub(r"[\W\d]", " ", clause)
            is_alike = _WAY_BACK.fullmatch(words.replace(" ", "")) or (group.is_listed_on and not says_something(words))
            if is_alike and not rows[at].only(column) and column in rows[at - 1].cells:
                rows[at] = rows[at].with_cells({column: rows[at - 1].cells[column]})
        return rows

    def _merged(self, rows: list[Row]) -> list[Row]:
        """In "3 chairs and a desk, the chairs are £50 each", the last words go with the first."""
        merged: list[Row] = []
        for row in rows:
            name = row.only(self.layout.text)
            same = [at for at, other in enumerate(merged) if name and is_called(other, name, self.layout)]
            earlier = merged[same[0]] if len(same) == 1 else None
            if (
                earlier
                and not (earlier.whole or earlier.loose)
                and earlier.cells.keys() & row.cells == {self.layout.text}
            ):
                merged[same[0]] = row.with_cells(earlier.cells)
            else:
                merged.append(row)
        return merged

    def _is_used(self, part: Span[Any], group: Group) -> bool:
        """Where no column takes free text, words are a row's only for want of a term."""
        if isinstance(part.value, Name) and not self.layout.text:
            return not any(not self._is_day(value) for value in group.of(Value)) and len(group.parts) > 1
        return True

    def _used_parts(self, group: Group) -> list[Span[Any]]:
        return [part for part in group.parts if not isinstance(part.value, Name) or self.layout.text] or group.parts

    def _unused(self, used: Sequence[Span[Any]]) -> Iterator[str]:
        layout = self.layout
        labels = [word for kind in layout.others.values() for word in (*kind.labels, *kind.whole_labels)]
        known = [*layout.job_words, *layout.headings, *labels]
        # The verb of 借用 or 采购 is often said alone.
        known += re.findall(f"[{HAN}]", " ".join(layout.owner.workflow.keywords))
        for words in re.finditer(
            r"[^;,。\s](?:[^;,。]*[^;,。.\s])?", blank(self.message.text, [*used, *self.parts.foreign], ";")
        ):
            if says_more(words[0], known):
                yield self.message.as_typed(*words.span())
