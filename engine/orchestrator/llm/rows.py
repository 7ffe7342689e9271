"""The rows of a list that the readers could not finish, as the language model reads them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from config.lazy import lazy_pattern
from engine.contracts.draft import Turn
from engine.nlp.masking import mask
from engine.nlp.numbers import read_numbers
from engine.nlp.spans import blank, normalise
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.rows.layout import Layout, Rows
from engine.orchestrator.llm.language_model import LanguageModel, WantedInput

# In 1500一台 the figure ends before 一, which says "each".
_BEFORE_EACH = lazy_pattern(r"(?<=\d)(?=一[个台件张本套把只支箱盒包瓶份部条])")


@dataclass(frozen=True)
class RowsInDoubt:
    reader: InputReader
    layout: Layout
    text: str
    # What the readers made of the text.
    heard: Rows
    now: datetime

    async def read_by(self, model: LanguageModel) -> Turn | None:
        """None unless every cell can be believed, and the rows leave out no figure."""
        owner, today = self.layout.owner, self.reader.setting.today(self.now)
        if not self._is_worth_asking():
            return None
        columns = {name: WantedInput.of(kind, self.text) for name, kind in self.layout.given.items()}
        proposed = await model.read_rows(self.text, owner.spec.label.en, columns, today)
        if not isinstance(proposed, list) or not proposed or self.layout.too_many(len(proposed)):
            return None
        rows = [cells for row in proposed if (cells := self._believed(row, columns))]
        if len(rows) < len(proposed) or not self._uses_the_figures(rows):
            return None
        turn = Turn.giving(owner.name, json.dumps(rows, ensure_ascii=False), self.now)
        return turn.model_copy(update={"unused": self._left_out_of(rows)})

    def _is_worth_asking(self) -> bool:
        # Whether a price is that of one or of all is the person's to settle.
        if any(row.loose or row.whole for row in self.heard.rows):
            return False
        # No model can supply a price that was not said.
        return self.layout.amount is None or len(self._figures(expected=True)) > bool(self.layout.count)

    def _believed(self, row: object, columns: Mapping[str, WantedInput]) -> dict[str, str] | None:
        written = {name: row[name] for name in columns if row.get(name)} if isinstance(row, dict) else {}
        message = _BEFORE_EACH.sub(" ", mask(self.text))
        believed = {name: columns[name].believed(cell, message) or "" for name, cell in written.items()}
        return believed if all(believed.values()) else None

    def _uses_the_figures(self, rows: list[dict[str, str]]) -> bool:
        """All those of the list, and none that belongs to a date or to another input."""
        cells = [(name, cell) for row in rows for name, cell in row.items() if name not in self.layout.dated]
        used = set(_figures_in((cell for _, cell in cells), expected=True))
        reckoned = [cell for name, cell in cells if name in (self.layout.count, self.layout.amount)]
        is_invented = set(_figures_in(reckoned, expected=True)) - set(self._figures(expected=True))
        return not is_invented and used.issuperset(self._figures(expected=False))

    def _left_out_of(self, rows: list[dict[str, str]]) -> list[str]:
        """Of what the readers found, since these rows replace theirs."""
        cells = [normalise(row[self.layout.text]) for row in rows if self.layout.text in row]
        names = [name for row in self.heard.rows if isinstance(name := row.only(self.layout.text), str)]
        said = {words: normalise(words) for words in (*names, *self.heard.unused) if any(map(str.isalpha, words))}
        return [words for words, plain in said.items() if not any(cell in plain or plain in cell for cell in cells)]

    def _figures(self, *, expected: bool) -> list[Decimal | None]:
        today = self.reader.setting.today(self.now)
        others = [name for name, kind in self.layout.others.items() if not kind.takes_request]
        taken = self.reader.values_in(self.text, today, others)
        taken += self.layout.cells.values_in(self.text, today, self.layout.dated)
        return _figures_in([blank(normalise(self.text), taken, " ")], expected=expected)


def _figures_in(texts: Iterable[str], *, expected: bool) -> list[Decimal | None]:
    return [found.value for text in texts for found in read_numbers(normalise(text), expected=expected)]
