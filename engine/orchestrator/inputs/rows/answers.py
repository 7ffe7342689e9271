"""What an answer gives to the cell that was asked about, and what the rows say of each other's prices."""

import re
from dataclasses import replace
from datetime import date
from typing import Any

from engine.contracts.draft import Turn
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.rows.editing import changed
from engine.orchestrator.inputs.rows.layout import Layout, Row, is_certain
from engine.orchestrator.inputs.rows.questions import FOR_ALL, FOR_ONE, settle_row
from engine.orchestrator.inputs.rows.tables import hear_message
from engine.orchestrator.inputs.values import Unusable

_FOR_ONE = re.compile(
    rf"(?:(?:it's|that's|they're|all|都?是) ?)?(?:{FOR_ONE}|(?:for |of )?one|per \w+|unit prices?|单价|[每一].的?)\W*"
)
_FOR_ALL = re.compile(
    rf"(?:(?:it's|that's|都?是) ?)?(?:{FOR_ALL}|(?:the )?totals?|(?:for |in |of )?all|altogether"
    r"|总价|[一总]共的?|合计)\W*"
)


def answered(rows: list[Row], turn: Turn, words: str, layout: Layout) -> list[Row] | None:
    """None if no cell was asked about, or if the words are about something else."""
    today = layout.cells.setting.today(turn.at)
    try:
        asks = (settle_row(row, layout, today, today).ask for row in rows)
        place, column = next(((at, ask.input) for at, ask in enumerate(asks) if ask), (0, None))
    except Unusable:
        return None
    if column is None:
        return None
    if rows[place].loose and column == layout.price and (placed := _placed(rows, normalise(words), layout)):
        return placed
    if turn.chosen:
        answer: Row | None = Row(layout.cells.read_turn(turn.model_copy(update={"asked": column})))
    else:
        answer = _answer_in(words, column, rows[place], layout, today)
    return [*rows[:place], changed(rows[place], answer, layout), *rows[place + 1 :]] if answer else None


def _answer_in(typed: str, column: str, row: Row, layout: Layout, today: date) -> Row | None:
    """It may give more of the row than was asked for: 3台，45000一台."""
    is_spelled = column == layout.count and re.fullmatch("[a-z -]+", normalise(typed))
    said = hear_message(f"qty {typed}" if is_spelled else typed, layout, today)
    first = said.rows[0] if said.rows else Row()
    names_a_row = column != layout.name and first.only(layout.name) and row.only(layout.name)
    if said.rows[1:] or (names_a_row and (len(first.cells) > 1 or first.loose or first.whole)):
        return None
    if column == layout.price and first.loose and not row.loose:
        first = replace(first.with_cells({column: [first.loose]}), loose=None)
    is_bare = re.fullmatch(r"[\d,.]+", normalise(typed))
    has_figure = first.whole or first.cells.keys() & {layout.count, layout.price}
    if len(first.cells) > 1 or (has_figure and column != layout.text and not is_bare):
        return first
    return layout.read({column: typed}, today)


def _placed(rows: list[Row], answer: str, layout: Layout) -> list[Row] | None:
    """The answer to "of one, or of all?" holds for every price that is in the same doubt."""
    if _FOR_ONE.fullmatch(answer):
        price = layout.price or ""
        return [replace(row.with_cells({price: [row.loose]}), loose=None) if row.loose else row for row in rows]
    if _FOR_ALL.fullmatch(answer):
        return [replace(row, whole=row.loose, loose=None) if row.loose else row for row in rows]
    return None


def by_the_total(rows: list[Row], totals: list[Any], layout: Layout) -> list[Row]:
    """A total shows whether the prices are those of one or of whole lines."""
    for answer in (FOR_ONE, FOR_ALL) if any(row.loose for row in rows) else ():
        placed = _placed(rows, answer, layout) or []
        costs = [layout.cost(row) for row in placed]
        if None not in costs and any(is_certain(total) and total.value == sum(filter(None, costs)) for total in totals):
            return placed
    return rows


def in_one_currency(rows: list[Row], layout: Layout) -> list[Row]:
    """A bare figure is in the currency of the other rows, if they have just one."""
    column = layout.amount or ""
    amounts = [amount for row in rows for amount in (row.only(column), row.whole, row.loose) if is_certain(amount)]
    named = [amount for amount in amounts if amount and amount.currency]

    def completed(amount: Any) -> Any:
        return layout.given[column].amended(amount, named, in_one_message=False) if is_certain(amount) else amount

    return [
        replace(
            row.with_cells({column: list(map(completed, row.cells[column]))} if column in row.cells else {}),
            whole=completed(row.whole),
            loose=completed(row.loose),
        )
        for row in rows
    ]
