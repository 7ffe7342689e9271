"""Receipts as rows of the list that a workflow's `receipts` names."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from engine.contracts.delivery import Attachment
from engine.contracts.draft import Turn
from engine.nlp.money import Amount
from engine.nlp.spans import normalise
from engine.nlp.terms import read_terms
from engine.orchestrator.inputs.rows.layout import Layout, Row, Rows, is_certain
from engine.orchestrator.inputs.values import Heard


def receipts_in(turn: Turn) -> list[Attachment]:
    """A turn that an earlier version stored has the receipts without their files."""
    files = {file.ref: file for file in turn.files}
    return [
        files.get(ref) or Attachment(name=receipt.description, ref=ref, receipt=receipt)
        for ref, receipt in turn.receipts.items()
    ]


def with_receipts(before: Rows, turn: Turn, layout: Layout, *, is_dormant: bool) -> Rows | None:
    """None if the turn neither brings a receipt nor takes one away."""
    fills = layout.owner.workflow.receipts
    if not (
        fills and fills.list == layout.owner.name and (turn.receipts or (turn.removed and before.has_had_receipts))
    ):
        return None
    rows = list(before.rows)
    for file in receipts_in(turn):
        known = [row.receipt.receipt for row in rows if row.receipt and row.receipt.receipt]
        if file.receipt and not any(map(file.receipt.is_copy_of, known)):
            rows = with_lines_of([row_of(file, layout)], rows, layout)
    rows = [row for row in rows if not (row.receipt and row.receipt.ref in turn.removed)]
    are_in_force = not is_dormant or (turn.are_lines and len(rows) > 1)
    return replace(before, rows=rows, trouble=None, are_in_force=are_in_force, has_had_receipts=True)


def with_lines_of(receipts: Sequence[Row], rows: Sequence[Row], layout: Layout) -> list[Row]:
    """A receipt for the amount of a typed line is that line's. Any other is a new line."""
    rows = list(rows)
    for receipt in receipts:
        amount = receipt.only(layout.amount)
        same = [
            at
            for at, row in enumerate(rows)
            if row.receipt is None and is_certain(amount) and layout.cost(row) == amount.value
        ]
        if same:
            rows[same[0]] = receipt.with_cells(rows[same[0]].cells)
        else:
            rows.append(receipt)
    return rows


def with_same_receipts(rows: list[Row], before: Sequence[Row], layout: Layout) -> list[Row]:
    """A form does not say which row had which receipt. Their order does, and else their amounts."""
    if len(rows) == len(before):
        return [replace(new, receipt=old.receipt) for new, old in zip(rows, before, strict=True)]
    receipts = [
        Row({layout.amount or "": old.cells[layout.amount or ""]}, receipt=old.receipt) for old in before if old.receipt
    ]
    return with_lines_of(receipts, rows, layout)[: len(rows)]


def row_of(file: Attachment, layout: Layout) -> Row:
    receipt = file.receipt
    assert receipt
    amount = Amount(receipt.amount, receipt.currency) if receipt.currency else Amount(None, doubt="word")
    cells: Heard = {layout.amount or "": [amount]}
    if layout.price and layout.count:
        cells[layout.count] = [Decimal(1)]
    if layout.text and receipt.description:
        cells[layout.text] = [receipt.description]
    for name, kind in layout.given.items():
        if kind.receipt_part == "date" and receipt.day and name == layout.dated[0]:
            cells[name] = [receipt.day]
        elif kind.receipt_part == "category" and (terms := read_terms(normalise(receipt.description), kind.glossary)):
            cells[name] = list(dict.fromkeys(span.value for span in terms))
    return Row(cells, receipt=file)
