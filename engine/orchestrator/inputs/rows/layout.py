"""A list's rows as far as they are known, and what each of its columns is for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

from config.text import Text
from engine.contracts.delivery import Attachment
from engine.i18n import _
from engine.nlp.money import Amount, in_minor_units
from engine.nlp.spans import normalise, normalise_known
from engine.orchestrator.inputs.base import InputType
from engine.orchestrator.inputs.computing import sources_of
from engine.orchestrator.inputs.formulas import factors_of
from engine.orchestrator.inputs.rows.spec import ListSpec
from engine.orchestrator.inputs.values import Doubt, Heard

if TYPE_CHECKING:
    from engine.orchestrator.inputs.reader import InputReader

_TOO_MANY = _("“{label}” can have at most {limit} lines, and this has {count}. Please make several requests.")
_COUNT_WORDS = ("quantity", "qty", "count", "数量")
_PRICE_WORDS = ("unit price", "unit cost", "price each", "price", "单价", "价格")
_WHOLE_WORDS = ("subtotal", "line total", "total", "amount", "小计", "总价", "合计", "金额")
_NAME_WORDS = ("item", "name", "description", "product", "名称", "品名", "物品")
# The heading of what a whole line costs, where that is no column.
WHOLE = "*"


@dataclass(frozen=True)
class Row:
    # The candidates for each column.
    cells: Heard = field(default_factory=dict)
    # What the whole line was said to cost, until the price of one is known to fit it.
    whole: Amount | None = None
    # A price that may be that of one, or of the whole line.
    loose: Amount | None = None
    receipt: Attachment | None = None

    def with_cells(self, cells: Heard) -> "Row":
        return replace(self, cells={**self.cells, **cells})

    def only(self, column: str | None) -> Any:
        """Its candidate, if there is just one."""
        candidates = self.cells.get(column or "", [])
        return candidates[0] if len(candidates) == 1 and not isinstance(candidates[0], Doubt) else None


@dataclass(frozen=True)
class Rows:
    rows: Sequence[Row] = ()
    # The words that were said with them and gave nothing.
    unused: Sequence[str] = ()
    # Why the last thing that was said changed nothing.
    trouble: Text | None = None
    # False while they only follow the receipts, and the inputs that they itemise are read as ever.
    are_in_force: bool = True
    has_had_receipts: bool = False
    # When the first was given, which is the "today" of a column's default.
    day: date | None = None
    # Instead of rows: the cells of a form or of a program, still to be read.
    entries: Sequence[Mapping[str, Any]] = ()


@dataclass(frozen=True)
class Layout:
    """The roles follow from the columns' types and labels, and from the formulas that multiply them."""

    owner: InputType
    cells: "InputReader"

    @cached_property
    def given(self) -> dict[str, InputType]:
        return {name: kind for name, kind in self.cells.inputs.items() if not kind.spec.computed}

    @cached_property
    def factors(self) -> set[str]:
        kinds = [*self.cells.inputs.values(), *self.owner.siblings.values()]
        return factors_of(kind.spec.computed for kind in kinds) & self.given.keys()

    @cached_property
    def count(self) -> str | None:
        """The column that says how many."""
        numbers = self._with_widget("number")
        labelled = [name for name in numbers if self._is_called(name, _COUNT_WORDS)]
        multiplied = [name for name in numbers if name in self.factors]
        return next((names[0] for names in (labelled, multiplied, numbers) if len(names) == 1), None)

    @cached_property
    def price(self) -> str | None:
        """The column that says what one costs."""
        amounts = self._with_widget("money") if self.count else []
        return next((name for name in amounts if name in self.factors or self._is_called(name, _PRICE_WORDS)), None)

    @cached_property
    def amount(self) -> str | None:
        """The first column of money."""
        return self.price or next(iter(self._with_widget("money")), None)

    @cached_property
    def text(self) -> str | None:
        """The column that takes the words that no other does."""
        texts = [name for name, kind in self.given.items() if kind.takes_whole_answer]
        return next(iter(sorted(texts, key=lambda name: bool(self.given[name].cues))), None)

    @cached_property
    def name(self) -> str | None:
        """The column by which people speak of a row."""
        wordy = [name for name, kind in self.given.items() if kind.is_wordy and not kind.spec.optional]
        return self.text if self.text in wordy or not wordy else wordy[0]

    @cached_property
    def dated(self) -> list[str]:
        return [name for name, kind in self.given.items() if kind.is_dated]

    @cached_property
    def total(self) -> str | None:
        """The input of the workflow that says what all the rows come to."""
        inputs = self.owner.siblings
        if self.amount in self.owner.itemises:
            return self.amount
        sums = [name for name, kind in inputs.items() if kind.spec.computed and kind.widget == "money"]
        return next((name for name in reversed(sums) if self.owner.name in sources_of(name, inputs)), None)

    @cached_property
    def others(self) -> dict[str, InputType]:
        """The inputs that may be given in one message with the rows."""
        own = (self.owner.name, *self.owner.itemises)
        return {name: kind for name, kind in self.owner.siblings.items() if name not in own and not kind.spec.computed}

    @cached_property
    def job_words(self) -> list[str]:
        workflow = self.owner.workflow
        # Without keywords, the examples that give no figure are the only sign of how it is asked for.
        asking = workflow.keywords or [example for example in workflow.examples if not re.search(r"\d", example)]
        words = [*asking, *workflow.title.variants.values(), *self.owner.spec.label.variants.values()]
        return [part.strip() for word in words for part in normalise(word).split("*") if len(part.strip()) > 1]

    @cached_property
    def headings(self) -> dict[str, str]:
        """The column that each word stands for, the longest word first."""
        usual = {self.text: _NAME_WORDS, self.count: _COUNT_WORDS, self.amount: _PRICE_WORDS}
        headings = {word: name for name, words in usual.items() if name for word in words}
        if self.amount:
            headings |= dict.fromkeys(_WHOLE_WORDS, WHOLE if self.price else self.amount)
        for name, kind in self.cells.inputs.items():
            is_whole = kind.spec.computed and kind.widget == "money" and self.price
            headings |= dict.fromkeys([name.replace("_", " "), *kind.whole_labels], WHOLE if is_whole else name)
        return dict(sorted(headings.items(), key=lambda heading: -len(heading[0])))

    def too_many(self, count: int) -> Text | None:
        spec = self.owner.spec
        assert isinstance(spec, ListSpec)
        return _TOO_MANY.format(label=spec.label, limit=spec.max_rows, count=count) if count > spec.max_rows else None

    def heading_in(self, text: str) -> tuple[str | None, str]:
        """The column that normalised words name, and the other words."""
        for word, column in self.headings.items():
            if hit := re.search(rf"(?<![a-z]){re.escape(word)}s?(?![a-z])", text):
                return column, f"{text[: hit.start()]} {text[hit.end() :]}".strip()
        return None, text

    def read(self, words: Mapping[str, str], today: date) -> Row:
        """From words for some of its cells."""
        cells = {name: self.cells.read_entry(name, words[name], today) for name in words if name in self.given}
        if self.price and words.get(WHOLE):
            wholes = self.cells.read_entry(self.price, words[WHOLE], today)
            return Row(cells, whole=wholes[0]) if wholes and is_certain(wholes[0]) else Row(cells)
        return Row(cells)

    def resolved(self, row: Row) -> Row:
        """With the price of one, as soon as that follows from what was said."""
        count, price = row.only(self.count), row.only(self.price)
        if not (self.price and count and count > 0):
            return row
        if row.loose and (count == 1 or row.whole):
            return self.resolved(replace(row.with_cells({self.price: [row.loose]}), loose=None))
        if row.whole and row.whole.value and not row.cells.get(self.price):
            each = self.share_of(row.whole, count)
            return replace(row.with_cells({self.price: [each]}), whole=None) if each else row
        if row.whole and is_certain(price) and price.value * count == row.whole.value:
            is_one_currency = not (price.currency and row.whole.currency) or price.currency == row.whole.currency
            return replace(row, whole=None) if is_one_currency else row
        return row

    def share_of(self, whole: Amount, count: Decimal) -> Amount | None:
        """None unless it divides exactly."""
        try:
            each = in_minor_units((whole.value or 0) / count, whole.currency or self.cells.setting.office.currency)
        except ArithmeticError:
            return None
        return replace(whole, value=each) if each else None

    def cost(self, row: Row) -> Decimal | None:
        amount, count = row.only(self.amount), row.only(self.count) if self.price else Decimal(1)
        if is_certain(amount) and count:
            return Decimal(amount.value * count)
        return row.whole.value if row.whole else None

    def _with_widget(self, widget: str) -> list[str]:
        return [name for name, kind in self.given.items() if kind.widget == widget]

    def _is_called(self, name: str, words: Sequence[str]) -> bool:
        labels = [normalise_known(name), *self.given[name].whole_labels]
        return any(word in label for word in words for label in labels)


def layout_of(kind: InputType) -> Layout:
    return Layout(kind, kind.reader.for_columns(kind.name))


def is_certain(amount: Any) -> bool:
    return isinstance(amount, Amount) and amount.value is not None


def rows_in(heard: Heard, name: str) -> Rows:
    return next((candidate for candidate in heard.get(name, []) if isinstance(candidate, Rows)), Rows())
