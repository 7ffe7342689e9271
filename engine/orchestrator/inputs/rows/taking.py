"""A list's share of each turn of a draft, taken before the other inputs hear it."""

import re
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any

from engine.contracts.draft import Turn
from engine.nlp.rows.edits import SECOND_THOUGHT, Edit, read_edit, read_edits
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.base import LEAVE_OUT, UNCLEAR, Heard, Unusable
from engine.orchestrator.inputs.rows import itemising
from engine.orchestrator.inputs.rows.editing import Editor, NotApplied, changed
from engine.orchestrator.inputs.rows.hearing import Said
from engine.orchestrator.inputs.rows.layout import Layout, Row, Rows, is_certain, rows_in
from engine.orchestrator.inputs.rows.questions import FOR_ALL, FOR_ONE, settle_row
from engine.orchestrator.inputs.rows.receipts import with_receipts
from engine.orchestrator.inputs.rows.tables import entered, hear_message, rows_in_json

_FOR_ONE = re.compile(
    rf"(?:(?:it's|that's|they're|all|都?是) ?)?(?:{FOR_ONE}|(?:for |of )?one|per \w+|unit prices?|单价|[每一].的?)\W*"
)
_FOR_ALL = re.compile(
    rf"(?:(?:it's|that's|都?是) ?)?(?:{FOR_ALL}|(?:the )?totals?|(?:for |in |of )?all|altogether"
    r"|总价|[一总]共的?|合计)\W*"
)
_LEFT_OVER = re.compile(r"^[\s,，、;；。.]+|[\s,，、;；。]+$")


@dataclass
class Taking:
    """One turn. It keeps the rows in `heard`, where they outlast it."""

    layout: Layout
    heard: Heard
    turn: Turn
    # What the turn came to, for telling a change to this request from a new one.
    is_taken: bool = False
    has_named_a_row: bool = False

    @cached_property
    def today(self) -> date:
        return self.layout.cells.setting.today(self.turn.at)

    @property
    def name(self) -> str:
        return self.layout.owner.name

    @property
    def before(self) -> Rows:
        return rows_in(self.heard, self.name)

    @property
    def is_dormant(self) -> bool:
        """True for a list that itemises other inputs, while those stand for themselves."""
        return bool(self.layout.owner.itemises) and not (self.heard.get(self.name) and self.before.are_in_force)

    @property
    def _plain_layout(self) -> Layout:
        """For Errand's own notation."""
        return replace(self.layout, cells=self.layout.cells.plain)

    def rest(self) -> Turn:
        """What is left of the turn for the other inputs."""
        turn = self.turn
        if turn.entries:
            turn = self._take_entries()
        elif turn.chosen and turn.asked == self.name:
            turn = self._take_choice(str(turn.chosen.value))
        elif turn.text and (rest := self._take_words(turn.text)) is not None:
            lines = (_LEFT_OVER.sub("", line) for line in re.split("[\n;；]", rest))
            turn = Turn(at=turn.at, text="\n".join(filter(None, lines)))
        if (rows := with_receipts(self.before, self.turn, self.layout, is_dormant=self.is_dormant)) is not None:
            self._keep(rows, is_corrected=bool(self.turn.removed))
        return turn

    def _keep(self, rows: Rows, said: Said | None = None, *, is_corrected: bool) -> None:
        """A total that was said is forgotten once the rows are corrected."""
        layout, totals = self.layout, said.totals if said else []
        # As with one line, the words around the values of itemised inputs are not remarked on.
        unused = [*rows.unused, *(said.unused if said and not layout.owner.itemises else [])]
        priced = _by_the_total(_in_one_currency(list(rows.rows), layout), totals, layout)
        rows = replace(
            rows,
            rows=[layout.resolved(row) for row in priced],
            unused=list(dict.fromkeys(unused)),
            has_had_receipts=rows.has_had_receipts or self.before.has_had_receipts,
            day=self.before.day or self.today,
        )
        if self.is_dormant and rows.are_in_force:
            itemising.take_over(layout, self.heard)
        self.heard[self.name] = [rows] if rows.rows or rows.trouble or rows.has_had_receipts else []
        if layout.total and rows.are_in_force and (totals or is_corrected):
            self.heard[layout.total] = list(totals)
        if layout.owner.itemises and rows.are_in_force and not (rows.rows[1:] or rows.trouble or rows.has_had_receipts):
            itemising.hand_back(layout, self.heard, rows, self.today)
        self.is_taken = True

    def _take_entries(self) -> Turn:
        entries = dict(self.turn.entries)
        if self.name in entries:
            entry = entries.pop(self.name)
            cells = rows_in_json(entry) if isinstance(entry, str) else [row for row in entry if isinstance(row, dict)]
            if cells is None or (entry and not cells):
                self._replace_with(
                    hear_message(
                        entry if isinstance(entry, str) else "\n".join(map(str, entry)),
                        self.layout,
                        self.today,
                        is_expected=True,
                    )
                )
            else:
                self._keep(self._with_same_receipts(entered(cells, self.layout, self.today)), is_corrected=True)
        return self.turn.model_copy(update={"entries": entries})

    def _with_same_receipts(self, rows: Rows) -> Rows:
        """A form does not say which row had which receipt. Their order does, and else their amounts."""
        before, amount = list(self.before.rows), self.layout.amount
        if len(before) == len(rows.rows):
            return replace(
                rows, rows=[replace(new, receipt=old.receipt) for old, new in zip(before, rows.rows, strict=True)]
            )
        kept = []
        for row in rows.rows:
            same = [old for old in before if is_certain(old.only(amount)) and is_certain(row.only(amount))]
            same = [old for old in same if old.only(amount).value == row.only(amount).value]
            kept.append(replace(row, receipt=before.pop(before.index(same[0])).receipt) if same else row)
        return replace(rows, rows=kept)

    def _take_choice(self, value: str) -> Turn:
        words = value.removeprefix(f"{self.name}: ")
        if (cells := rows_in_json(words)) is not None:
            self._keep(entered(cells, self._plain_layout, self.today), is_corrected=False)
        elif not self._take_answer(words, is_chosen=True):
            if words == LEAVE_OUT:
                return self.turn
            self._replace_with(hear_message(words, self.layout, self.today, is_expected=True))
        return Turn(at=self.turn.at)

    def _replace_with(self, said: Said) -> str:
        self._keep(Rows(said.rows, trouble=None if said.rows else UNCLEAR), said, is_corrected=True)
        return said.rest

    def _take_words(self, typed: str) -> str | None:
        """The words that are left, or None if it takes none."""
        layout, is_asked = self.layout, self.turn.asked == self.name
        label, colon, words = typed.replace("：", ":", 1).partition(":")
        if colon and normalise(label) in (self.name, *layout.owner.whole_labels) and not self.is_dormant:
            return self._replace_with(hear_message(words, layout, self.today, is_expected=True))
        if self.is_dormant:
            return self._take_first_lines(typed)
        if not self.before.rows:
            asked = layout.owner.siblings.get(self.turn.asked or "")
            if (asked and not is_asked and self.name not in self.turn.also) or (is_asked and self._is_declined(typed)):
                return None
            return self._take_first_rows(typed, is_expected=is_asked)
        edits = read_edits(typed)
        is_plain = any(edit.verb and edit.is_plain for edit in edits)
        if is_asked and not is_plain and self._take_answer(typed, is_chosen=False):
            return ""
        is_for_another = self.turn.asked in layout.others and not is_plain and edits[0].verb != "add"
        if is_for_another and layout.others[self.turn.asked or ""].takes_whole_answer:
            return None
        rest = self._edit(list(self.before.rows), edits, must_name_a_row=is_for_another)
        if rest is None and is_asked and is_plain and not self._is_for_others(typed):
            return "" if self._take_answer(edits[0].value, is_chosen=False) else None
        if rest is None and layout.owner.itemises and (cells := itemising.for_every_line(layout, self.turn)):
            rows = [changed(row, Row(cells), layout) for row in self.before.rows]
            self._keep(replace(self.before, rows=rows, trouble=None), is_corrected=False)
            return ""
        return typed if rest is None and is_asked else rest

    def _is_declined(self, typed: str) -> bool:
        return self.layout.owner.spec.optional and self.layout.owner.is_declined(normalise(typed))

    def _is_for_others(self, typed: str) -> bool:
        heard = self.layout.owner.reader.read_turn(Turn(at=self.turn.at, text=typed))
        return not heard.keys().isdisjoint(self.layout.others)

    def _take_first_rows(self, typed: str, *, is_expected: bool) -> str | None:
        first, *second_thoughts = SECOND_THOUGHT.split(typed)
        said = hear_message(first, self.layout, self.today, is_expected=is_expected)
        if not said.rows:
            return typed if is_expected and self._is_for_others(typed) else None
        self._keep(Rows(said.rows), said, is_corrected=False)
        edits = [replace(read_edit(words), verb="change", is_plain=True) for words in second_thoughts if words.strip()]
        rest = self._edit(list(self.before.rows), edits, latest=True) if edits else ""
        return "，不对，".join(filter(None, [said.rest, "，".join(second_thoughts) if rest is None else rest.strip()]))

    def _take_first_lines(self, typed: str) -> str | None:
        """The inputs that it itemises stand for themselves until there are several lines."""
        layout, edits = self.layout, read_edits(typed)
        rows = itemising.lines_so_far(layout, self.heard, self.before, self.today)
        is_an_answer = self.turn.asked in layout.others
        if itemising.is_left_to_the_receipts(edits, self.before, layout, self.today):
            self._edit(list(self.before.rows), edits, are_in_force=False)
            return None
        if rows and not is_an_answer and itemising.needs_lines(edits, rows, layout, self.today):
            return self._edit(rows, edits)
        if is_an_answer and layout.others[self.turn.asked or ""].takes_whole_answer:
            return None
        if said := itemising.several_lines(typed, layout, self.today):
            said.rows = itemising.with_earlier_answers(said.rows, layout, self.heard, self.before, self.today)
            self._keep(Rows(said.rows), said, is_corrected=True)
            return said.rest
        return None

    def _edit(
        self,
        rows: list[Row],
        edits: list[Edit],
        *,
        must_name_a_row: bool = False,
        are_in_force: bool = True,
        latest: bool = False,
    ) -> str | None:
        """All of a message's edits are applied, or none."""
        editor = Editor(self.layout, self.today, list(rows))
        kept = Rows(rows, self.before.unused, are_in_force=are_in_force)
        try:
            others = [edit.whole for edit in edits if not editor.apply(edit)]
        except NotApplied as fault:
            if must_name_a_row and not editor.has_named_a_row:
                return None
            if latest and rows[1:]:
                self._keep(replace(kept, rows=[*rows[:-1], self._doubted(rows[-1])]), is_corrected=False)
            self._keep(replace(self.before if latest else kept, trouble=fault.reason), is_corrected=False)
            self.has_named_a_row = editor.has_named_a_row
            return ""
        is_whole_row = len(editor.rows) > len(rows) and len(editor.rows[-1].cells) > 1
        if len(others) == len(edits) or (must_name_a_row and not (editor.has_named_a_row or is_whole_row)):
            return None
        self._keep(replace(kept, rows=editor.result), editor.said, is_corrected=True)
        self.has_named_a_row = editor.has_named_a_row
        return "\n".join([editor.said.rest, *others])

    def _doubted(self, row: Row) -> Row:
        """Its figures are asked for again."""
        figures = {name: [None] for name in (self.layout.count, self.layout.amount) if name}
        return replace(row.with_cells(figures), whole=None, loose=None)

    def _take_answer(self, typed: str, *, is_chosen: bool) -> bool:
        """For the cell that was asked about. False if none was, or if the words are something else."""
        layout, rows = self.layout, list(self.before.rows)
        try:
            asks = (settle_row(row, layout, self.today, self.today).ask for row in rows)
            place, column = next(((at, ask.input) for at, ask in enumerate(asks) if ask), (0, None))
        except Unusable:
            return False
        if column is None:
            return False
        if rows[place].loose and column == layout.price and (placed := _placed(rows, normalise(typed), layout)):
            rows = placed
        elif is_chosen:
            cells = layout.cells.read_turn(self.turn.model_copy(update={"asked": column}))
            rows[place] = changed(rows[place], Row(cells), layout)
        elif (answer := self._answer_in(typed, column, rows[place])) is not None:
            rows[place] = changed(rows[place], answer, layout)
        else:
            return False
        self._keep(replace(self.before, rows=rows, trouble=None), is_corrected=False)
        return True

    def _answer_in(self, typed: str, column: str, row: Row) -> Row | None:
        layout = self.layout
        is_spelled = column == layout.count and re.fullmatch("[a-z -]+", normalise(typed))
        said = hear_message(f"qty {typed}" if is_spelled else typed, layout, self.today)
        if said.rows[1:] or (said.rest.strip(" \n，,") and self._is_for_others(typed)):
            return None
        first = said.rows[0] if said.rows else Row()
        names_a_row = first.only(layout.name) and row.only(layout.name) and column != layout.name
        if names_a_row and ((said.has_figures and len(first.cells) > 1) or first.loose or first.whole):
            return None
        if column == layout.price and first.loose and not row.loose:
            first = replace(first.with_cells({column: [first.loose]}), loose=None)
        is_bare = re.fullmatch(r"[\d,.]+", normalise(typed))
        if not is_bare and (len(first.cells) > 1 or first.whole or (first.cells.keys() & {layout.count, layout.price})):
            return first if column != layout.text or len(first.cells) > 1 else layout.read({column: typed}, self.today)
        return layout.read({column: typed}, self.today)


def _placed(rows: list[Row], answer: str, layout: Layout) -> list[Row] | None:
    """The answer to "of one, or of all?" holds for every price that is in the same doubt."""
    if _FOR_ONE.fullmatch(answer):
        price = layout.price or ""
        return [replace(row.with_cells({price: [row.loose]}), loose=None) if row.loose else row for row in rows]
    if _FOR_ALL.fullmatch(answer):
        return [replace(row, whole=row.loose, loose=None) if row.loose else row for row in rows]
    return None


def _by_the_total(rows: list[Row], totals: list[Any], layout: Layout) -> list[Row]:
    """A total shows whether the prices are those of one or of whole lines."""
    for answer in (FOR_ONE, FOR_ALL) if any(row.loose for row in rows) else ():
        placed = _placed(rows, answer, layout) or []
        costs = [layout.cost(row) for row in placed]
        if None not in costs and any(is_certain(total) and total.value == sum(filter(None, costs)) for total in totals):
            return placed
    return rows


def _in_one_currency(rows: list[Row], layout: Layout) -> list[Row]:
    """A bare figure is in the currency of the other rows, if they have just one."""
    column = layout.amount or ""
    amounts = [amount for row in rows for amount in (row.only(column), row.whole, row.loose) if is_certain(amount)]
    named = [amount for amount in amounts if amount.currency]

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
