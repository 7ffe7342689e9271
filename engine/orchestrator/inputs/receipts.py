"""Receipts as the lines of a request: what they prefill, and how the requester edits them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from config.text import Text
from config.workflows import Receipts
from engine.contracts.delivery import Attachment
from engine.contracts.draft import Turn
from engine.contracts.plan import Ask, Choice, Input
from engine.contracts.receipt import Receipt
from engine.i18n import _
from engine.i18n.formats import show_date, show_money
from engine.i18n.punctuation import COMMA, NEWLINE, SENTENCES
from engine.nlp.money import Amount, in_minor_units, read_amounts
from engine.nlp.notation import has_decimal_comma, with_decimal_points
from engine.nlp.rows.edits import Edit, read_edit
from engine.nlp.spans import normalise
from engine.nlp.terms import read_terms
from engine.orchestrator.inputs.base import MAX_CHOICES_SHOWN
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.receipt_warnings import gaps_in, receipt_warnings, show_figure
from engine.orchestrator.inputs.rows.itemising import take_over
from engine.orchestrator.inputs.rows.layout import Layout, Row, Rows, layout_of, rows_in
from engine.orchestrator.inputs.rows.receipts import receipts_in, row_of
from engine.orchestrator.inputs.values import Heard, Setting, Unusable

_LABEL = _("Receipts")
_NUMBER = _("no. {number}")
_EDITED = _("{requested} (the receipt says {amount})")
_WHICH_TOTAL = _("What is the whole amount?")
_WHICH_CURRENCY = _("What is the whole amount, and in which currency?")
_MIXED = _("These receipts are in different currencies. Please make a request for each currency.")
_NOT_EDITED = _("I could not apply “{words}” to the receipts.")


def is_line_edit(text: str) -> bool:
    edit = read_edit(text)
    return bool(edit.lines and (edit.verb == "remove" or edit.value))


def read_with_receipts(reader: InputReader, turns: list[Turn]) -> tuple[Heard, "ReceiptSheet"]:
    fills = reader.workflow.receipts
    if fills is None:
        return reader.read(turns), ReceiptSheet(turns=turns)
    layout = layout_of(reader.inputs[fills.list]) if fills.list else None
    if layout and any(turn.receipts for turn in turns):
        heard = reader.read(turns)
        if (rows := rows_in(heard, layout.owner.name)).are_in_force:
            return heard, ReceiptSheet.of_rows(turns, rows, layout)
    sheet = ReceiptSheet.of(turns, reader.setting)
    heard = reader.read(sheet.turns)
    if sheet.lines:
        sheet.prefill(fills, reader, heard)
    if layout and not rows_in(heard, layout.owner.name).are_in_force:
        sheet.itemise(layout, heard)
    return heard, sheet


@dataclass(frozen=True)
class _Line:
    file: Attachment
    receipt: Receipt
    # None until the receipt or the requester says which.
    currency: str | None
    requested: Decimal
    # That of its row, if a list has it.
    number: int | None = None

    def shown(self, number: int) -> Text:
        requested = show_figure(self.requested, self.currency)
        amount = show_figure(self.receipt.amount, self.receipt.currency)
        parts = [
            requested if requested == amount else _EDITED.format(requested=requested, amount=amount),
            show_date(self.receipt.day) if self.receipt.day else None,
            _NUMBER.format(number=self.receipt.number) if self.receipt.number else None,
        ]
        return Text.same(f"{number}. {{line}}").format(line=COMMA.join(filter(None, parts)))


@dataclass
class ReceiptSheet:
    """What the turns of a draft make of its receipts."""

    lines: list[_Line] = field(default_factory=list)
    unread: list[Attachment] = field(default_factory=list)
    # The turns that are not edits of a line.
    turns: list[Turn] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    warnings: list[Text] = field(default_factory=list)
    # How many of those turns came no later than the last file that was added or removed, and than the last edit.
    _files_at: int = 0
    _edited_at: int = 0
    # Set when the files give no total, and what was typed does not make up for that.
    _ask: Ask | None = None

    @classmethod
    def of(cls, turns: Sequence[Turn], setting: Setting) -> "ReceiptSheet":
        sheet = cls()
        for turn in turns:
            if sheet.lines and not turn.chosen and is_line_edit(turn.text):
                is_applied = sheet._edit(read_edit(turn.text), setting)
                sheet.warnings = [] if is_applied else [_NOT_EDITED.format(words=turn.text)]
                continue
            sheet.turns.append(turn)
            sheet.warnings = []
            sheet._take_files(turn)
        return sheet

    @classmethod
    def of_rows(cls, turns: Sequence[Turn], rows: Rows, layout: Layout) -> "ReceiptSheet":
        """When a list has taken the receipts, and its rows say what is asked for each."""
        sheet = cls(turns=list(turns))
        for turn in turns:
            sheet._take_files(turn)
        arrived, sheet.lines = sheet.lines, []
        for number, row in enumerate(rows.rows, 1):
            if row.receipt and (receipt := row.receipt.receipt):
                currency = getattr(row.only(layout.amount), "currency", None) or receipt.currency
                sheet.lines.append(_Line(row.receipt, receipt, currency, layout.cost(row) or receipt.amount, number))
        kept = [line.file.ref for line in sheet.lines]
        sheet.dropped += [line.file.ref for line in arrived if line.file.ref not in kept]
        return sheet

    @property
    def files(self) -> list[Attachment]:
        return [line.file for line in self.lines] + self.unread

    @property
    def reservations(self) -> dict[str, str]:
        """What no other run may hold at the same time: the name of each, by its identity."""
        return {identity: name for file in self.files for identity, name in file.identities.items()}

    @property
    def _total(self) -> Decimal:
        return sum((line.requested for line in self.lines), Decimal(0))

    def prefill(self, fills: Receipts, reader: InputReader, heard: Heard) -> None:
        """What was typed stands, except that a total typed before the receipts must agree with them."""
        currencies = {line.currency for line in self.lines}
        if len(currencies - {None}) > 1:
            raise Unusable(_MIXED, final=True)
        if None in currencies and self._complete_answers(fills.amount, reader):
            heard.update(reader.read(self.turns))
        said_at = self._said_at(reader)
        currency = None if None in currencies else self.lines[0].currency
        typed_at = said_at.get(fills.amount, 0)
        typed = heard.get(fills.amount, []) if typed_at > self._edited_at else []
        typed = [_in_currency(amount, currency) for amount in typed]
        if self.unread or not currency:
            heard[fills.amount] = self._without_a_total(fills.amount, typed, typed_at, reader)
        elif typed and typed_at > self._files_at:
            heard[fills.amount] = typed
        else:
            heard[fills.amount] = [*typed, Amount(self._total, currency)]
        days = [line.receipt.day for line in self.lines if line.receipt.day]
        if fills.date and fills.date not in said_at and days:
            heard[fills.date] = [max(days)]
        if fills.category and fills.category not in said_at:
            words = normalise(" ".join(line.receipt.description for line in self.lines))
            if terms := read_terms(words, reader.inputs[fills.category].terms):
                heard[fills.category] = [span.value for span in terms]

    def itemise(self, layout: Layout, heard: Heard) -> None:
        """Several receipts that make up the amount are the list's rows. One value that was typed is every row's."""
        name, amount = layout.owner.name, layout.amount or ""
        heard[name] = []
        if not self.lines[1:] or any(said != Amount(self._total, self.lines[0].currency) for said in heard[amount]):
            return
        said = {column: heard[column] for column in layout.given if heard.get(column)}
        agreed = {column: found[:1] for column, found in said.items() if all(it == found[0] for it in found)}
        typed = {column: agreed[column] for column in self._said_at(layout.owner.reader) if column in agreed}
        rows = []
        for line in self.lines:
            cells = row_of(line.file, layout).cells | typed | {amount: [Amount(line.requested, line.currency)]}
            rows.append(Row(agreed | cells, receipt=line.file))
        if all(row.only(column) for row in rows for column in layout.given):
            take_over(layout, heard)
            heard[name] = [Rows(rows)]

    def _said_at(self, reader: InputReader) -> dict[str, int]:
        """In which turn each input was last given."""
        return {name: at for at, turn in enumerate(self.turns, 1) for name in reader.read_turn(turn)}

    def explain(self, ask: Ask) -> Ask:
        """The question for the amount says what the files lack. If none was read, any question does."""
        if self.unread and not self.lines:
            return ask.model_copy(update={"question": SENTENCES.join([*gaps_in(self.unread), ask.question])})
        if self._ask and self._ask.input == ask.input:
            return self._ask.model_copy(update={"also": ask.also})
        return ask

    def as_input(self) -> Input:
        value = [
            {
                "number": line.receipt.number,
                "amount": line.requested,
                "currency": line.currency,
                "date": line.receipt.day,
            }
            for line in self.lines
        ]
        shown = NEWLINE.join(line.shown(line.number or number) for number, line in enumerate(self.lines, 1))
        return Input(label=_LABEL, value=value, shown=shown)

    def warnings_on(self, requested: Input) -> list[Text]:
        return self.warnings + receipt_warnings(self.files, requested)

    def _take_files(self, turn: Turn) -> None:
        for file, receipt in zip(receipts_in(turn), turn.receipts.values(), strict=True):
            if any(receipt.is_copy_of(line.receipt) for line in self.lines):
                self.dropped.append(file.ref)
            else:
                self.lines.append(_Line(file, receipt, receipt.currency, receipt.amount))
        self.unread += [file for file in turn.files if file.is_unread]
        self.lines = [line for line in self.lines if line.file.ref not in turn.removed]
        self.unread = [file for file in self.unread if file.ref not in turn.removed]
        if turn.receipts or turn.files or turn.removed:
            self._files_at = len(self.turns)

    def _complete_answers(self, name: str, reader: InputReader) -> bool:
        """An answer that only names a currency is about the figure that was asked about. True if there was one."""
        figure = None if self.unread or any(line.currency for line in self.lines) else self._total
        was_completed = False
        for index, turn in enumerate(self.turns):
            if values := [amount.value for amount in reader.read_turn(turn).get(name, []) if amount and amount.value]:
                figure = values[-1]
            elif figure and turn.asked == name and index >= self._files_at:
                written = str(figure).replace(".", ",") if has_decimal_comma(reader.setting.language) else figure
                completed = turn.model_copy(update={"text": f"{written} {turn.text}"})
                if any(amount and amount.currency for amount in reader.read_turn(completed).get(name, [])):
                    self.turns[index], was_completed = completed, True
        return was_completed

    def _without_a_total(
        self, name: str, typed: list[Amount | None], typed_at: int, reader: InputReader
    ) -> list[Amount | None]:
        """Only the requester can say what the whole is. A button that they pressed covers no later file."""
        amount = typed[0] if len(typed) == 1 else None
        accepted = sorted(reader.setting.currencies.accepted)
        if amount and amount.value is not None and amount.currency:
            is_doubtful = self.turns[typed_at - 1].chosen is not None or amount.value < self._total
            if typed_at > self._files_at or not is_doubtful:
                if amount.value == self._total and amount.currency in accepted:
                    self.lines = [replace(line, currency=line.currency or amount.currency) for line in self.lines]
                return [amount]
        currencies = {line.currency for line in self.lines}
        offered = [amount for amount in typed if amount]
        if len(currencies) == 1 and (None not in currencies or not (offered or self.unread)):
            offered.append(Amount(self._total, self.lines[0].currency))
        question = _WHICH_CURRENCY if None in currencies else _WHICH_TOTAL
        choices = _choices(offered, accepted)
        self._ask = Ask(input=name, question=SENTENCES.join([*gaps_in(self.files), question]), choices=choices)
        return [None]

    def _edit(self, edit: Edit, setting: Setting) -> bool:
        if not (places := edit.places(len(self.lines))):
            return False
        index, line = places[0], self.lines[places[0]]
        if edit.verb == "remove":
            self.dropped += [self.lines.pop(place).file.ref for place in sorted(set(places), reverse=True)]
        else:
            home, words = setting.office.currency, with_decimal_points(normalise(edit.value), setting.language)
            amounts = [span.value for span in read_amounts(words, line.currency or home)]
            if len(amounts) != 1 or places[1:]:
                return False
            currency = amounts[0].currency or line.currency
            requested = in_minor_units(amounts[0].value or Decimal(0), currency or home)
            if not requested or requested < 0 or line.receipt.currency not in (None, currency):
                return False
            self.lines[index] = replace(line, requested=requested, currency=currency)
        self._edited_at = len(self.turns)
        return True


def _in_currency(amount: Amount | None, currency: str | None) -> Amount | None:
    """A bare figure is in the currency of the receipts."""
    return replace(amount, currency=currency) if amount and amount.value is not None and not amount.currency else amount


def _choices(amounts: Sequence[Amount], accepted: Sequence[str]) -> list[Choice]:
    """An amount without a currency is offered in each."""
    choices = {}
    for amount in amounts:
        for currency in (code for code in accepted if amount.currency in (None, code)):
            if (value := in_minor_units(amount.value or Decimal(0), currency)) and value > 0:
                key = f"{currency}{value}"
                choices[key] = Choice(key=key, label=show_money(value, currency), value=f"{currency} {value}")
    return list(choices.values())[:MAX_CHOICES_SHOWN]
