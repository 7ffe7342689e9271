"""A list that `itemises` other inputs: with one line they stand for themselves, and with several they sum it up."""

import re
from collections.abc import Sequence
from datetime import date

from engine.contracts.draft import Turn
from engine.nlp.money import read_amounts
from engine.nlp.rows.edits import SECOND_THOUGHT, Edit
from engine.nlp.spans import normalise, without_denials
from engine.nlp.when.words import CARDINAL
from engine.orchestrator.inputs.rows.hearing import Said
from engine.orchestrator.inputs.rows.layout import Layout, Row, Rows
from engine.orchestrator.inputs.rows.receipts import with_lines_of
from engine.orchestrator.inputs.rows.tables import hear_message
from engine.orchestrator.inputs.values import Heard

_FIGURE = re.compile(rf"[0-9]+\.[0-9]{{1,2}}|[0-9一二两三四五六七八九十]+|{CARDINAL}|quid|pounds|fiver|tenner|grand")
# With one of these, a second amount may be part of the first, or stand in its place.
_RELATES = re.compile(
    r"(?<![a-z])(?:inc|incl|includ\w+|of which|instead|minus|less|off|refund\w*|deposit|discount\w*|budget"
    r"|limit|cap|allowance|already|originally|worth|equivalent|i\.e|split|share|half|rest|balance)(?![a-z])"
    r"|其中|含|包括|退|押金|[定订]金|优惠|折|预算|标准|[上]限|限额|已经?[报付]|原价|实[付际]|相当于|约合|扣|减|剩|摊|自[付费理]|[=≈]"
)
# Before the first amount, these only belong to the opening words.
_QUALIFIES = re.compile(r"(?<![a-z])(?:or|but|only|actually|owe\w*)(?![a-z])|或|还是|但|只")


def several_lines(typed: str, layout: Layout, today: date) -> Said | None:
    """Only if each has an amount of its own, and something that it was for."""
    text = normalise(typed)
    if len(_FIGURE.findall(text)) < 2 or without_denials(text) != text:
        return None
    first = min((amount.start for amount in read_amounts(text)), default=0)
    if _RELATES.search(text) or _QUALIFIES.search(text, first) or SECOND_THOUGHT.search(typed):
        return None
    said = hear_message(typed, layout, today)
    are_lines = all(len(row.cells.get(layout.amount or "", [])) == 1 and len(row.cells) > 1 for row in said.rows)
    # An amount that names no term may be that of another input, such as a tip.
    if any(kind.widget == "money" for kind in layout.others.values()):
        are_lines = are_lines and all(row.only(layout.name) for row in said.rows)
    return said if are_lines and said.rows[1:] else None


def lines_so_far(layout: Layout, heard: Heard, receipts: Rows, today: date) -> list[Row]:
    """The lines of the receipts, or else the one line that the inputs make up."""
    cells = _said(layout, heard, today)
    if receipts.rows[1:]:
        return [
            row.with_cells({name: it for name, it in cells.items() if name != layout.amount}) for row in receipts.rows
        ]
    row = (receipts.rows[0] if receipts.rows else Row()).with_cells(cells)
    return [row] if layout.amount in row.cells else []


def with_earlier_answers(rows: list[Row], layout: Layout, heard: Heard, receipts: Rows, today: date) -> list[Row]:
    """A day that was said before holds for the lines, and a receipt goes to the line with its amount."""
    days = {name: found for name, found in _said(layout, heard, today).items() if name in layout.dated}
    return with_lines_of(receipts.rows, [Row(days).with_cells(row.cells) for row in rows], layout)


def is_left_to_the_receipts(edits: Sequence[Edit], receipts: Rows, layout: Layout, today: date) -> bool:
    """Whether it only removes a receipt's line, or gives that line another amount."""
    if not (receipts.rows and len(edits) == 1 and len(edits[0].lines) == 1):
        return False
    return edits[0].verb == "remove" or layout.cells.candidates(layout.amount or "", edits[0].value, today) != []


def needs_lines(edits: Sequence[Edit], rows: Sequence[Row], layout: Layout, today: date) -> bool:
    """Whether it adds a line, or is about one among several."""
    for edit in edits:
        words = normalise(edit.value)
        if edit.verb == "add" and not (_RELATES.search(words) or _QUALIFIES.search(words)):
            added = hear_message(edit.value, layout, today).rows
            if added and all(layout.amount in row.cells for row in added):
                return True
        elif rows[1:] and (edit.lines or edit.verb == "remove"):
            return True
    return False


def for_every_line(layout: Layout, turn: Turn) -> Heard:
    """What a correction such as "it was yesterday" gives."""
    heard = layout.owner.reader.read_turn(turn.model_copy(update={"asked": None}))
    return {name: found for name, found in heard.items() if name in layout.given and name != layout.amount}


def take_over(layout: Layout, heard: Heard) -> None:
    for name in layout.given:
        heard.pop(name, None)


def hand_back(layout: Layout, heard: Heard, rows: Rows, today: date) -> None:
    """When one line is left, or none."""
    heard[layout.owner.name] = []
    heard.pop(layout.amount or "", None)
    heard.update(layout.cells.defaults_on(today) | (rows.rows[0].cells if rows.rows else {}))


def _said(layout: Layout, heard: Heard, today: date) -> Heard:
    """Without the defaults."""
    defaults = layout.cells.defaults_on(today)
    return {name: heard[name] for name in layout.given if heard.get(name) and heard[name] != defaults.get(name)}
