"""A list's share of each turn of a draft, taken before the other inputs hear it."""

import re
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from engine.contracts.draft import Turn
from engine.nlp.rows.edits import SECOND_THOUGHT, Edit, read_edit, read_edits
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.base import LEAVE_OUT, UNCLEAR
from engine.orchestrator.inputs.rows import itemising
from engine.orchestrator.inputs.rows.answers import answered, by_the_total, in_one_currency
from engine.orchestrator.inputs.rows.editing import Editor, NotApplied, changed
from engine.orchestrator.inputs.rows.hearing import Said
from engine.orchestrator.inputs.rows.layout import Layout, Row, Rows, rows_in
from engine.orchestrator.inputs.rows.receipts import with_receipts, with_same_receipts
from engine.orchestrator.inputs.rows.tables import cells_or_words, entered, hear_message, rows_in_json
from engine.orchestrator.inputs.values import Heard

_CLAUSE_END = re.compile(r"[\n;；。]|[,，](?![0-9]{3})")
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
        # They have been told, and have gone on.
        if self.before.trouble and self.before.rows and (turn.entries or (turn.text and not turn.asked)):
            self.heard[self.name] = [replace(self.before, trouble=None)]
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
        priced = by_the_total(in_one_currency(list(rows.rows), layout), totals, layout)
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
            if isinstance(given := cells_or_words(entry), str):
                self._replace_with(hear_message(given, self.layout, self.today, is_expected=True))
            else:
                rows = with_same_receipts(entered(given, self.layout, self.today), self.before.rows, self.layout)
                self._keep(Rows(rows), is_corrected=True)
        return self.turn.model_copy(update={"entries": entries})

    def _take_choice(self, value: str) -> Turn:
        words = value.removeprefix(f"{self.name}: ")
        if (cells := rows_in_json(words)) is not None:
            self._keep(Rows(entered(cells, self._plain_layout, self.today), self.turn.unused), is_corrected=False)
        elif self._take_answer(words) is None:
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
        if is_asked and not is_plain and (rest := self._take_answer(typed)) is not None:
            return rest
        is_for_another = self.turn.asked in layout.others and not is_plain and edits[0].verb != "add"
        if is_for_another and layout.others[self.turn.asked or ""].takes_whole_answer:
            return None
        rest = self._edit(list(self.before.rows), edits, must_name_a_row=is_for_another)
        if rest is None and is_asked and is_plain and not self._is_for_others(typed):
            return self._take_answer(edits[0].value)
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
            others = editor.apply_all(edits)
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

    def _take_answer(self, typed: str) -> str | None:
        """A clause of it may be another input's, as in "£50, CC100"."""
        clauses = [] if self.turn.chosen else _CLAUSE_END.split(typed)
        others = [clause for clause in clauses if self._is_for_others(clause) and not self._has_figures(clause)]
        words = "，".join(clause for clause in clauses if clause not in others) if others else typed
        rows = answered(list(self.before.rows), self.turn, words, self.layout) if words.strip() else None
        if rows is None:
            return None
        self._keep(replace(self.before, rows=rows, trouble=None), is_corrected=False)
        return "\n".join(
            [*others, hear_message(words, self.layout, self.today).rest if self._is_for_others(words) else ""]
        )

    def _has_figures(self, typed: str) -> bool:
        return hear_message(typed, self.layout, self.today).has_figures
