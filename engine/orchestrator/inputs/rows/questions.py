"""From rows as they were heard to their values, or to the question about the first cell that lacks one."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from config.text import Text
from engine.contracts.plan import Ask, Choice
from engine.i18n import _
from engine.i18n.formats import show_money
from engine.i18n.punctuation import COMMA
from engine.nlp.money import Amount
from engine.orchestrator.inputs.rows.layout import Layout, Row, is_certain
from engine.orchestrator.inputs.values import Doubt, Reading

FOR_ONE, FOR_ALL = "each", "in total"
_ONE_OR_ALL = _("Is {price} the price of one, or of all {count}?")
_OF_ONE = _("{price} each")
_OF_ALL = _("{price} in total")
_NO_SHARE = _("{whole} cannot be divided by {count} exactly.")
_DO_NOT_AGREE = _("{count} at {price} each is not the {whole} that you said.")
_IN_LINE = _("Line {number}: {question}")
_IN_NAMED_LINE = _("Line {number} (“{known}”): {question}")


@dataclass(frozen=True)
class SettledRow:
    readings: dict[str, Reading]
    # About the first of its columns that has no value.
    ask: Ask | None

    def question(self, number: int) -> Text:
        assert self.ask
        if not self.readings:
            return _IN_LINE.format(number=number, question=self.ask.question)
        known = COMMA.join(reading.shown for reading in self.readings.values())
        return _IN_NAMED_LINE.format(number=number, known=known, question=self.ask.question)


def settle_row(row: Row, layout: Layout, first: date, last: date) -> SettledRow:
    """Raises Unusable for a value that ends the request."""
    # Imported here, since settling needs the reader, which needs every type.
    from engine.orchestrator.inputs.settling import settle

    price, count = layout.price or "", row.only(layout.count)
    if row.whole and count:
        row = row.with_cells({price: _against_the_whole(row, row.whole, count, layout)})
    readings, asks = settle(layout.cells, layout.cells.defaults_on(first) | row.cells, first, last)
    if row.loose and price in asks and count:
        asks[price] = _one_or_all(row.loose, count, layout)
    return SettledRow(readings, next(iter(asks.values()), None))


def _against_the_whole(row: Row, whole: Amount, count: Decimal, layout: Layout) -> list[object]:
    price = row.only(layout.price)
    if not row.cells.get(layout.price or ""):
        return [Doubt(_NO_SHARE.format(whole=_shown(whole, layout), count=count))]
    if not is_certain(price):
        return row.cells[layout.price or ""]
    reason = _DO_NOT_AGREE.format(count=count, price=_shown(price, layout), whole=_shown(whole, layout))
    share = layout.share_of(replace(whole, currency=whole.currency or price.currency), count)
    return [Doubt(reason, [price, share] if share else [price])]


def _one_or_all(amount: Amount, count: Decimal, layout: Layout) -> Ask:
    price = _shown(amount, layout)
    choices = [
        Choice(key="each", label=_OF_ONE.format(price=price), value=FOR_ONE),
        Choice(key="all", label=_OF_ALL.format(price=price), value=FOR_ALL),
    ]
    return Ask(input=layout.price, question=_ONE_OR_ALL.format(price=price, count=count), choices=choices)


def _shown(amount: Amount, layout: Layout) -> Text:
    return show_money(amount.value or Decimal(0), amount.currency or layout.cells.setting.office.currency)
