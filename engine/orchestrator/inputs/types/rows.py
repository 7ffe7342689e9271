"""`type: list`: rows, whose columns are inputs of the other types."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

from config.text import Language, Text
from engine.contracts.base import to_tagged
from engine.contracts.draft import Turn
from engine.contracts.form import Entry, Field
from engine.contracts.plan import Ask
from engine.contracts.redaction import Secret
from engine.i18n import _
from engine.i18n.formats import show_money
from engine.i18n.punctuation import COLON, COMMA, NEWLINE, SENTENCES
from engine.nlp.rows.counts import read_counts
from engine.nlp.rows.prices import read_prices
from engine.nlp.secrets import without_quotations
from engine.orchestrator.inputs.base import ANYONE, InputType
from engine.orchestrator.inputs.rows.layout import Layout, Rows, layout_of
from engine.orchestrator.inputs.rows.questions import SettledRow, settle_row
from engine.orchestrator.inputs.rows.spec import ListSpec
from engine.orchestrator.inputs.rows.tables import cells_or_words, entered, hear_message, rows_in_json
from engine.orchestrator.inputs.rows.taking import Taking
from engine.orchestrator.inputs.values import Given, Heard, Reading, Testable, Unusable, Utterance
from ontology.rules import NUMBER_TESTS, Fact, Term

_NO_ROWS = _("There are no lines.")
_WHAT_ROWS = _("{label}? Give each on a line of its own: {columns}.")
_UNUSED = _("These words are no part of any line: “{words}”.")
_LONGEST_QUOTE = 200


class ListInput(InputType, name="list"):
    class Spec(ListSpec):
        pass

    spec: Spec
    widget = "rows"
    receipt_part = "list"
    comes_with_shops = True
    part_wording = {"count": _("the number of lines in “{label}”")}

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self)

    @property
    def columns(self) -> Mapping[str, InputType]:
        return self.layout.cells.inputs

    @property
    def itemises(self) -> Mapping[str, str | None]:
        return {name: self.spec.mixed.get(name) for name in self.spec.itemises}

    @property
    def family(self) -> str:
        return f"rows of {self.name}"

    # Hearing it.

    def taken_from(self, turn: Turn, heard: Heard) -> Turn:
        return Taking(self.layout, heard, turn).rest()

    def hear(self, said: Utterance) -> list[Rows]:
        """Only as an answer by itself. In a draft, `taken_from` has heard it."""
        rows = hear_message(said.typed, self.layout, said.today, is_expected=True).rows if said.asked else []
        return [Rows(list(map(self.layout.resolved, rows)))] if rows else []

    def verbatim_in(self, typed: str) -> list[str]:
        rows = hear_message(typed, self.layout, ANYONE.today).rows if self.layout.text else []
        return [words for row in rows if isinstance(words := row.only(self.layout.text), str)]

    def take_literally(self, words: str) -> list[Any] | None:
        cells = rows_in_json(words)
        return None if cells is None else [Rows(entries=cells)]

    def take_entry(self, entry: Entry, read: Callable[[str], list[Any]], today: date) -> list[Any]:
        given = cells_or_words(entry)
        return read(given) if isinstance(given, str) else [Rows(entries=given)]

    @classmethod
    def shows_in(cls, text: str, terms: Sequence[Term]) -> bool:
        counts = [count for count in read_counts(text, ()) if not count.value.is_an_article]
        return bool(counts or read_prices(text))

    # Accepting it.

    @property
    def question(self) -> Text:
        columns = COMMA.join(kind.spec.label for kind in self.layout.given.values())
        return self.spec.ask or _WHAT_ROWS.format(label=self.spec.label, columns=columns)

    def accept(self, candidate: Rows, today: date) -> Reading:
        if too_many := self.layout.too_many(len(candidate.rows)):
            raise Unusable(too_many, final=True)
        rows = Rows(entered(candidate.entries, self.layout, today)) if candidate.entries else candidate
        if not rows.rows:
            raise Unusable(rows.trouble or _NO_ROWS)
        settled = [settle_row(row, self.layout, rows.day or today, today) for row in rows.rows]
        typed = json.dumps([_words_of(row) for row in settled], ensure_ascii=False)
        for number, row in enumerate(settled, 1):
            if row.ask:
                question = SENTENCES.join(filter(None, [rows.trouble, row.question(number)]))
                cell = f"{self.name}.{number - 1}.{row.ask.input}"
                ask = Ask(input=self.name, question=question, choices=row.ask.choices, typed=typed, cell=cell)
                raise Unusable(question, ask=ask)
        value = [
            {name: row.readings[name].value if name in row.readings else None for name in self.columns}
            for row in settled
        ]
        shown = NEWLINE.join(self._line(number, row.readings) for number, row in enumerate(settled, 1))
        hints = [self._masked(rows.trouble)] if rows.trouble else []
        facts, table = self._facts(settled), self._table(settled)
        return Reading(value, shown, typed, facts, self._warnings(rows), table, hints=hints)

    def _table(self, rows: Sequence[SettledRow]) -> list[list[Text]]:
        cells = [
            [row.readings[name].shown if name in row.readings else Text.same("") for name in self.columns]
            for row in rows
        ]
        return [[kind.spec.label for kind in self.columns.values()], *cells]

    def _line(self, number: int, readings: Mapping[str, Reading]) -> Text:
        layout = self.layout
        count, price = readings.get(layout.count or ""), readings.get(layout.price or "")
        cells = {name: self._cell(name, reading) for name, reading in readings.items()}
        if count and price:
            wholes = [name for name, kind in self.columns.items() if kind.spec.computed and kind.widget == "money"]
            product = show_money(count.value * price.value["amount"], price.value["currency"])
            whole = readings[wholes[0]].shown if wholes and wholes[0] in readings else product
            cells = {name: cell for name, cell in cells.items() if name not in (layout.count, *wholes[:1])}
            sum_ = Text.same("{count} × {price} = {whole}")
            cells[layout.price or ""] = sum_.format(count=count.shown, price=price.shown, whole=whole)
        return Text.same(f"{number}. {{cells}}").format(cells=COMMA.join(cells.values()))

    def _cell(self, name: str, reading: Reading) -> Text:
        """With its label, where the value alone would not say what it is."""
        kind = self.columns[name]
        has_a_twin = any(other.widget == kind.widget for other in self.columns.values() if other is not kind)
        needs_label = kind.widget in ("number", "boolean") or (
            has_a_twin and name not in (self.layout.name, self.layout.amount)
        )
        return COLON.join([kind.spec.label, reading.shown]) if needs_label else reading.shown

    def _facts(self, rows: Sequence[SettledRow]) -> dict[str, Fact]:
        """A rule on a column holds if it holds for any row."""
        facts: dict[str, Any] = {}
        for name, reading in (cell for row in rows for cell in row.readings.items()):
            for part, fact in reading.facts.items():
                key = f"{name}.{part}" if part else name
                facts[key] = (*facts.get(key, ()), fact)
        return {"count": Decimal(len(rows)), **facts}

    def _warnings(self, rows: Rows) -> list[Text]:
        if not rows.unused or any(kind.takes_request for kind in self.siblings.values()):
            return []
        return [self._masked(_UNUSED.format(words=" … ".join(rows.unused)[:_LONGEST_QUOTE]))]

    def _masked(self, words: Text) -> Text:
        return words.map(without_quotations) if self.spec.sensitive else words

    # Forms and programs.

    def form_field(self, typed: str, language: Language) -> Field:
        columns = [kind.form_field("", language) for kind in self.columns.values()]
        entry = rows_in_json(typed) or []
        changes = {"entry": entry, "columns": columns, "max_rows": self.spec.max_rows}
        return super().form_field("", language).model_copy(update=changes)

    @classmethod
    def from_data(cls, value: Any) -> Given | None:
        is_rows = isinstance(value, list) and value and all(isinstance(row, dict) for row in value)
        return Given(json.dumps(to_tagged(value), ensure_ascii=False)) if is_rows else None

    @classmethod
    def from_model(cls, written: str, message: str) -> str | None:
        return None

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        of_cells = {
            f"{name}.{part}" if part else name: testable
            for name, kind in self.columns.items()
            for part, testable in kind.testable(columns).items()
        }
        return {"count": Testable(NUMBER_TESTS, Decimal(1), Decimal(self.spec.max_rows)), **of_cells}

    @classmethod
    def secrets_in(cls, shown: Text) -> Iterator[Secret]:
        yield from dict.fromkeys(shown.variants.values())


def _words_of(row: SettledRow) -> dict[str, str]:
    return {name: reading.typed for name, reading in row.readings.items()}
