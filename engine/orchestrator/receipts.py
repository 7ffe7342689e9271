"""Receipts as the lines of a request: what they prefill, and how the requester edits them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from config.fields import COMMA, NEWLINE, Text
from config.workflows import Receipts
from engine.contracts.draft import Turn
from engine.contracts.plan import Input
from engine.contracts.receipt import Receipt
from engine.orchestrator.input_types import Unusable
from engine.orchestrator.inputs import Heard, InputReader
from engine.text.dates import show_date
from engine.text.money import Amount, in_minor_units, read_amounts, show_money
from engine.text.numbers import number_of
from engine.text.spans import normalise
from engine.text.terms import read_terms

_WHICH = r"(?:(?:line|receipt|no\.|#|第) ?)(?P<line>[0-9]{1,2}(?![0-9.]|,[0-9])|[一二三四五六七八九十])[张行条笔个]?"
_CHANGE = re.compile(rf"(?:change |make |把)?{_WHICH}(?: ?(?::|is|should be|to|改成|改为|只?报|是))? ?(?P<amount>.+)")
_REMOVAL = re.compile(rf"(?:(?:remove|delete|drop|删除|删掉|去掉) ?{_WHICH})[.。!]?")
_LABEL = Text(en="Receipts", zh="票据")
_NUMBER = Text(en="no. {number}", zh="号码 {number}")
_EDITED = Text(en="{claimed} (the receipt says {amount})", zh="{claimed}（票面 {amount}）")
_OVER = Text(en="The amount is more than the receipts show ({total}).", zh="金额大于票据合计（{total}）。")
_MIXED = Text(
    en="These receipts are in different currencies. Please make a request for each currency.",
    zh="这些票据的币种不同，请按币种分别申请。",
)
_NOT_EDITED = Text(en="I could not apply “{words}” to the receipts.", zh="无法按“{words}”修改票据。")


def is_line_edit(text: str) -> bool:
    return bool(_REMOVAL.fullmatch(plain := normalise(text)) or _CHANGE.fullmatch(plain))


@dataclass(frozen=True)
class _Line:
    file: str
    receipt: Receipt
    currency: str
    claimed: Decimal

    def shown(self, number: int) -> Text:
        claimed, amount = (show_money(one, self.currency) for one in (self.claimed, self.receipt.amount))
        parts = [
            claimed if claimed == amount else _EDITED.format(claimed=claimed, amount=amount),
            show_date(self.receipt.day) if self.receipt.day else None,
            _NUMBER.format(number=self.receipt.number) if self.receipt.number else None,
        ]
        return Text.same(f"{number}. {{line}}").format(line=COMMA.join(filter(None, parts)))


@dataclass
class ReceiptSheet:
    """What the turns of a draft make of its receipts."""

    lines: list[_Line] = field(default_factory=list)
    # The turns that are not edits of a line.
    turns: list[Turn] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    warnings: list[Text] = field(default_factory=list)
    # How many of those turns came no later than the last receipt, and than the last edit.
    _receipts_at: int = 0
    _edited_at: int = 0

    @classmethod
    def of(cls, turns: Sequence[Turn], home: str) -> "ReceiptSheet":
        sheet = cls()
        for turn in turns:
            if sheet.lines and not turn.chosen and is_line_edit(turn.text):
                sheet.warnings = [] if sheet._edit(turn.text) else [_NOT_EDITED.format(words=turn.text)]
                continue
            sheet.turns.append(turn)
            sheet.warnings = []
            for file, receipt in turn.receipts.items():
                sheet._receipts_at = len(sheet.turns)
                if any(_is_same(receipt, line.receipt) for line in sheet.lines):
                    sheet.dropped.append(file)
                else:
                    sheet.lines.append(_Line(file, receipt, receipt.currency or home, receipt.amount))
        return sheet

    @property
    def invoices(self) -> dict[str, str]:
        """The number of each, by its identity."""
        return {line.receipt.identity: line.receipt.number or "" for line in self.lines if line.receipt.identity}

    def prefill(self, fills: Receipts, reader: InputReader, heard: Heard) -> None:
        """What was typed stands, except that a total typed before the receipts must agree with them."""
        if len({line.currency for line in self.lines}) > 1:
            raise Unusable(_MIXED, final=True)
        said_at = {name: at for at, turn in enumerate(self.turns, 1) for name in reader.read_turn(turn)}
        total = Amount(sum((line.claimed for line in self.lines), Decimal(0)), self.lines[0].currency)
        typed_at = said_at.get(fills.amount, 0)
        typed = [one and replace(one, currency=one.currency or total.currency) for one in heard.get(fills.amount, [])]
        if typed_at <= self._edited_at:
            typed = [total]
        heard[fills.amount] = [*typed, total] if typed_at <= self._receipts_at else typed
        if (
            fills.date
            and fills.date not in said_at
            and (days := [one.receipt.day for one in self.lines if one.receipt.day])
        ):
            heard[fills.date] = [max(days)]
        if fills.category and fills.category not in said_at:
            words = normalise(" ".join(line.receipt.description for line in self.lines))
            if terms := read_terms(words, reader.types[fills.category].terms):
                heard[fills.category] = [span.value for span in terms]

    def as_input(self) -> Input:
        value = [
            {"number": one.receipt.number, "amount": one.claimed, "currency": one.currency, "date": one.receipt.day}
            for one in self.lines
        ]
        shown = NEWLINE.join(line.shown(number) for number, line in enumerate(self.lines, 1))
        return Input(label=_LABEL, value=value, shown=shown)

    def warnings_on(self, claimed: Input) -> list[Text]:
        total, currency = sum((line.receipt.amount for line in self.lines), Decimal(0)), self.lines[0].currency
        is_covered = claimed.value["currency"] == currency and claimed.value["amount"] <= total
        return self.warnings + ([] if is_covered else [_OVER.format(total=show_money(total, currency))])

    def _edit(self, text: str) -> bool:
        match = _REMOVAL.fullmatch(plain := normalise(text)) or _CHANGE.fullmatch(plain)
        assert match
        index = int(number_of(match["line"]) or 0) - 1
        if not 0 <= index < len(self.lines):
            return False
        line = self.lines[index]
        if match.re is _REMOVAL:
            self.dropped.append(self.lines.pop(index).file)
        else:
            amounts = [span.value for span in read_amounts(match["amount"], line.currency)]
            is_plain = len(amounts) == 1 and amounts[0].currency in (None, line.currency)
            claimed = in_minor_units(amounts[0].value or Decimal(0), line.currency) if is_plain else None
            if not claimed or claimed < 0:
                return False
            self.lines[index] = replace(line, claimed=claimed)
        self._edited_at = len(self.turns)
        return True


def _is_same(one: Receipt, other: Receipt) -> bool:
    return one.identity == other.identity if one.identity else one.number is not None and one == other
