"""`type: money`: an amount with its currency."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

from babel.numbers import get_currency_precision
from pydantic import Field

from config.text import Language, Text
from engine.contracts.draft import Turn
from engine.contracts.form import Option
from engine.i18n import _
from engine.i18n.formats import show_money
from engine.i18n.punctuation import COMMA, SENTENCES
from engine.nlp import everyday
from engine.nlp.currencies import LOCAL, called, currency_at, currency_of, is_code
from engine.nlp.folding import Folded
from engine.nlp.money import Amount, in_minor_units, read_amounts
from engine.nlp.notation import has_decimal_comma, with_decimal_points
from engine.nlp.qualifiers import is_recurring
from engine.nlp.rows.prices import Price, read_prices
from engine.nlp.rows.rates import total_paid
from engine.nlp.spans import Span, blank
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE, EQUALS, QUOTE, UNCLEAR, numeral
from engine.orchestrator.inputs.formulas import Money, factors_of, rounded
from engine.orchestrator.inputs.lasting import start_and_end
from engine.orchestrator.inputs.quotes import quoted
from engine.orchestrator.inputs.types.number import AT_LEAST, Figure
from engine.orchestrator.inputs.values import Doubt, Given, Heard, Reading, Setting, Testable, Unusable, Utterance
from ontology.rules import NUMBER_TESTS, Term

MAX_AMOUNT = 10**12
_AMOUNT_DOUBTS = {
    "bound": _("I need the exact amount."),
    "rate": _("That may be the price of one, and I need the total."),
    "share": _("That cost may be shared, and I need the part that is yours."),
    "word": _("Please give the amount with its currency."),
}
_WRITE_IT_SO = _("Write an amount like {example}.")
_WHICH_CURRENCY = _("I cannot tell which currency “{name}” is. Please give the amount with one of these: {accepted}.")
_MAYBE_FOREIGN = _("That may be in another currency. Please give the amount with one of these: {accepted}.")
_LEAD_IN = re.compile(
    rf"(?:{'|'.join([*sorted(everyday.ENGLISH), 'currency', 'yeah', 'wait'])})(?![a-z'])"
    rf"|{everyday.CHINESE.pattern}|币种|单位|不过|[对但哦嗯好]|[ ,:]"
)
_TOTAL = "total|in all|altogether|[共计总]"
_NOTHING = re.compile("(?:zero|nil|none|nothing|free|no (?:value|charge|cost)|零|无|没有|免费|不涉及金额)[.。!]?")
_NOT_POSITIVE = _("An amount must be above zero.")
_TOO_LARGE = _("That amount is too large.")
_TOO_PRECISE = _("That amount has too many decimals.")
_OTHER_CURRENCY = _("{code} is not accepted. Please use {accepted}.")


class MoneyInput(Figure, name="money"):
    class Spec(Figure.Spec):
        # The least amount, in the base currency. Without it, an amount must be above zero.
        min: Decimal | None = Field(default=None, ge=0)

    spec: Spec
    widget = "money"
    size = ".base"
    can_be_lowered = True
    comes_with_shops = True
    receipt_part = "amount"
    parts = ("amount", "currency", "base")
    derived_parts = ("base",)
    needs_part = True
    model_form = f"{QUOTE}, with the currency if it is given"

    def hear(self, said: Utterance) -> list[Amount]:
        if said.asked and (answer := self._coded_answer(with_decimal_points(said.text, self.setting.language))):
            return [answer]
        if said.asked and self.spec.min == 0 and _NOTHING.fullmatch(said.text):
            return [Amount(Decimal(0), self.setting.office.currency)]
        if currency := self._currency_alone(said.text):
            is_refused = is_code(currency) and currency not in self.setting.currencies.accepted
            return [Amount(None, doubt="currency", said_in=currency) if is_refused else Amount(None, currency)]
        if self._is_a_factor and (prices := read_prices(said.division.for_numbers())):
            return [amount for price in prices for amount in _as_price_of_one(price.value, self.setting)]
        division, amounts = said.division, []
        words = [
            Span(*hit.span(), None)
            for word in self.vocabulary
            if word in said.text
            for hit in re.finditer(re.escape(word), said.text)
        ]
        home, known = self.setting.office.currency, [*division.all_names, *words]
        is_spent = bool(self.workflow.receipts) or any(other.looks == "past" for other in self.siblings.values())
        text = with_decimal_points(division.for_numbers(), self.setting.language)
        for span in read_amounts(text, home, known, is_spent=is_spent):
            is_torn = any(span.start <= tear < span.end for tear in division.tears)
            amount = span.value.doubted("figure") if is_torn else span.value
            if amount.value and not is_spent and self._is_for_a_term and is_recurring(text, span.start, span.end):
                amount = replace(amount.doubted("rate"), offers=(amount.value,))
            amounts.append(amount)
        if is_spent and [amount.doubt for amount in amounts] == ["rate"] and (total := total_paid(text, home)):
            amounts = [total] if total.currency == amounts[0].said_in else amounts
        # In the answer to another question, a bare figure is that question's.
        return [amount for amount in amounts if said.asked is not False or amount.currency or amount.said_in]

    @property
    def _is_for_a_term(self) -> bool:
        """Between a start and an end, a "monthly fee" is not the whole, unless the input asks for just that."""
        return bool(start_and_end(self.siblings)) and not is_recurring(" ".join(self.whole_labels), 0, 0)

    def is_unmistakable(self, candidate: Amount) -> bool:
        return bool(candidate.currency or candidate.said_in)

    @cached_property
    def _is_a_factor(self) -> bool:
        """True for a price that a formula multiplies, where "£50 each" is just what is wanted."""
        return self.name in factors_of(kind.spec.computed for kind in self.siblings.values())

    def taken_from(self, turn: Turn, heard: Heard) -> Turn:
        """A total that is said of a computed amount is only compared with it. A list takes its own."""
        if not self.spec.computed or any(kind.columns for kind in self.siblings.values()):
            return turn
        sums = [kind for kind in self.siblings.values() if kind.spec.computed and kind.widget == self.widget]
        if self is not sums[-1] or turn.asked:
            return turn
        folded = Folded(turn.text)
        totals = [
            price for price in read_prices(folded.text) if re.search(_TOTAL, folded.text[price.start : price.end])
        ]
        heard[self.name] = [span.value for total in totals for span in read_amounts(total.value.words)]
        text = turn.text
        for place in (folded.as_typed(total.start, total.end) for total in reversed(totals)):
            text = text[: place.start] + text[place.stop :]
        return turn.model_copy(update={"text": text})

    def _coded_answer(self, text: str) -> Amount | None:
        """A figure after an accepted code, which may be a word elsewhere: TRY 50."""
        coded = re.fullmatch(r"([a-z]{3}) ([0-9]+(?:\.[0-9]{1,2})?)", text)
        if coded and coded[1].upper() in self.setting.currencies.accepted:
            return Amount(Decimal(coded[2]), coded[1].upper())
        return None

    def _currency_alone(self, text: str) -> str | None:
        """With nothing but everyday words around it: "INR", "sorry, it was in rupees", 是港币."""
        text, place = re.sub(r"(?:,? (?:though|actually|sorry|please)|付?的|[哦啊])?[ ,.。!]*$", "", text, count=1), 0
        while not ((name := currency_at(text, place)) and name.end == len(text)):
            if not (word := _LEAD_IN.match(text, place)):
                return None
            place = word.end()
        return currency_of(name.value, self.setting.office.currency)

    def amended(self, candidate: Amount | None, earlier: Sequence[Any], *, in_one_message: bool) -> Amount | None:
        if candidate is None:
            return None
        amounts = [amount for amount in earlier if amount]
        candidate = _going_on_from(candidate, amounts)
        # In "£50 each, sorry I mean £60" the second figure is a rate too.
        is_rate = in_one_message and any(amount.doubt == "rate" for amount in amounts)
        return candidate.doubted("rate") if is_rate else candidate

    def is_amendment(self, candidate: Amount | None, *, follows_correction: bool) -> bool:
        """ "Sorry, it was £5 each" has more than a new value, and must not leave the old one standing."""
        return candidate is not None and (
            candidate.is_only_a_currency or (follows_correction and bool(candidate.said_in))
        )

    @classmethod
    def shows_in(cls, text: str, terms: Sequence[Term]) -> bool:
        return bool(read_amounts(blank(text, named_periods(text, ANYONE))))

    def refusal_of(self, candidate: Any) -> Text | None:
        if not isinstance(candidate, Amount) or (candidate.value is None and not candidate.offers):
            return None
        code = candidate.said_in or candidate.currency
        has_no_rate = code and is_code(code) and code not in self.setting.currencies.accepted
        return _OTHER_CURRENCY.format(code=code, accepted=self._accepted) if has_no_rate else None

    def doubt_about(self, candidate: Amount | None) -> Doubt | None:
        if candidate is None:
            return Doubt(self._unclear)
        currency, accepted = candidate.said_in or candidate.currency, self.setting.currencies.accepted
        sums = candidate.offers if candidate.value is None else (candidate.value,)
        if candidate.doubt == "currency":
            return Doubt(_OTHER_CURRENCY.format(code=currency, accepted=self._accepted))
        if currency == LOCAL:
            return Doubt(_MAYBE_FOREIGN.format(accepted=self._accepted))
        if currency and not is_code(currency):
            reason = _WHICH_CURRENCY.format(name=currency, accepted=self._accepted)
            return Doubt(
                reason, [Amount(value, code) for value in sums for code in accepted if code in called(currency)]
            )
        if candidate.value is None:
            offers = [Amount(value, currency) for value in sums]
            reason = _AMOUNT_DOUBTS.get(candidate.doubt or "figure", self._unclear)
            return Doubt(reason, offers, may_be_stray=candidate.doubt == "word")
        return None

    @property
    def _unclear(self) -> Text:
        if not has_decimal_comma(self.setting.language):
            return UNCLEAR
        return SENTENCES.join([UNCLEAR, _WRITE_IT_SO.format(example=f"1200,50 {self.setting.office.currency}")])

    @property
    def _accepted(self) -> Text:
        return COMMA.join(map(Text.same, sorted(self.setting.currencies.accepted)))

    def accept(self, candidate: Amount, today: date) -> Reading:
        currency, rates = candidate.currency or self.setting.office.currency, self.setting.currencies.accepted
        if currency not in rates:
            raise Unusable(_OTHER_CURRENCY.format(code=currency, accepted=self._accepted))
        if candidate.value is None or (self.spec.min is None and candidate.value <= 0):
            raise Unusable(_NOT_POSITIVE)
        if self.spec.min is not None and candidate.value * rates[currency] < self.spec.min:
            raise Unusable(AT_LEAST.format(limit=show_money(self.spec.min, self.setting.currencies.base)))
        if candidate.value >= MAX_AMOUNT:
            raise Unusable(_TOO_LARGE)
        if (amount := in_minor_units(candidate.value, currency)) is None:
            raise Unusable(_TOO_PRECISE)
        base = amount * rates[currency]
        value = {"amount": amount, "currency": currency, "base": base}
        return Reading(value, show_money(amount, currency), f"{currency} {amount}", {"": base, "currency": currency})

    def candidate_of(self, result: Any) -> Amount:
        """A bare number is in the office's currency, as a default is."""
        match result:
            case Money(amount, currency) | {"amount": amount, "currency": currency}:
                return Amount(rounded(amount, get_currency_precision(currency)), currency)
        return self.candidate_of(Money(result, self.setting.office.currency))

    def converted(self, value: Any) -> Text | None:
        base = self.setting.currencies.base
        return None if value["currency"] == base else show_money(value["base"], base)

    def options(self, words: str, language: Language) -> list[Option]:
        codes = dict.fromkeys([self.setting.office.currency, *sorted(self.setting.currencies.accepted)])
        return [Option(value=code, label=code) for code in codes]

    @classmethod
    def from_data(cls, value: Any) -> Given | None:
        match value:
            case {"amount": amount, "currency": str(code), **rest} if not rest and re.fullmatch("[A-Z]{3}", code):
                return Given(f"{code} {numeral(amount):f}", {"amount": numeral(amount), "currency": code})
            case int() | Decimal():
                return Given(f"{numeral(value):f}", {"amount": value})
        return None

    @classmethod
    def from_model(cls, written: str, message: str) -> str | None:
        return quoted(written, message, with_currency=True)

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        codes = [code.lower() for code in self.setting.currencies.accepted]
        return {"": Testable(NUMBER_TESTS, least=Decimal(0)), "currency": Testable(EQUALS, values=codes)}

    @classmethod
    def unit(cls, base_currency: str) -> Text:
        return Text.same(f" {base_currency}")


def _as_price_of_one(price: Price, setting: Setting) -> list[Amount]:
    amounts = [span.value for span in read_amounts(price.words, setting.office.currency)]
    return [amount.doubted("figure") if price.is_bound or price.is_for == "all" else amount for amount in amounts]


def _going_on_from(amount: Amount, earlier: Sequence[Amount]) -> Amount:
    """After £42, "45" means £45. After "Rs 500", the answer "INR" means 500 of those."""
    if amount.value is None and amount.currency:
        return replace(earlier[0], currency=amount.currency, said_in=None) if len(earlier) == 1 else amount
    currencies = {other.currency or other.said_in for other in earlier}
    if amount.currency or amount.said_in or len(currencies) != 1:
        return amount
    currency = currencies.pop()
    return replace(amount, said_in=currency) if amount.value is None else replace(amount, currency=currency)
