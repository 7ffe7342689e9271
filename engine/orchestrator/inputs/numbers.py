"""The inputs that are figures: money and numbers."""

import re
from datetime import date
from decimal import Decimal
from typing import Any

from config.text import Text
from engine.i18n import _
from engine.i18n.formats import show_money
from engine.i18n.punctuation import COMMA
from engine.nlp import everyday, qualifiers
from engine.nlp.currencies import LOCAL, called, currency_at, currency_of, is_code
from engine.nlp.division import Division
from engine.nlp.money import Amount, in_minor_units, read_amounts
from engine.nlp.numbers import read_numbers
from engine.nlp.spans import Span, blank
from engine.orchestrator.inputs.base import UNCLEAR, Doubt, InputType, Reading, Unusable

MAX_AMOUNT = 10**12
_ID = re.compile(r"(?<![a-z])(?:id|no|number|code)(?![a-z])|[号码]")
_REFERENCE = re.compile("ref|order|ticket|case|phone|tel|mobile|call|单|电话|手机")
_AMOUNT_DOUBTS = {
    "figure": UNCLEAR,
    "bound": _("I need the exact amount."),
    "rate": _("That may be the price of one, and I need the total."),
    "share": _("That cost may be shared, and I need the part that is yours."),
    "word": _("Please give the amount with its currency."),
}
_WHICH_CURRENCY = _("I cannot tell which currency “{name}” is. Please give the amount with one of these: {accepted}.")
_MAYBE_FOREIGN = _("That may be in another currency. Please give the amount with one of these: {accepted}.")
_LEAD_IN = re.compile(
    rf"(?:{'|'.join([*sorted(everyday.ENGLISH), 'currency', 'yeah', 'wait'])})(?![a-z'])"
    rf"|{everyday.CHINESE.pattern}|币种|单位|不过|[对但哦嗯好]|[ ,:]"
)
_NOT_POSITIVE = _("An amount must be above zero.")
_TOO_LARGE = _("That amount is too large.")
_TOO_PRECISE = _("That amount has too many decimals.")
_AT_LEAST = _("It must be at least {limit}.")
_AT_MOST = _("It must be at most {limit}.")
_OTHER_CURRENCY = _("{code} is not accepted. Please use {accepted}.")


class MoneyInput(InputType):
    family = "number"

    def hear(self, said: Division, today: date, *, asked: bool | None) -> list[Amount]:
        if asked and (answer := self._coded_answer(said.text)):
            return [answer]
        if currency := self._currency_alone(said.text):
            is_refused = is_code(currency) and currency not in self.setting.currencies.accepted
            return [Amount(None, doubt="currency", said_in=currency) if is_refused else Amount(None, currency)]
        words = [Span(*hit.span(), None) for word in self.vocabulary for hit in re.finditer(re.escape(word), said.text)]
        home, known = self.setting.office.currency, [*said.all_names, *words]
        spans = read_amounts(said.for_numbers(), home, known, is_spent=self.looks_back)
        amounts = [
            span.value.doubted("figure") if any(span.start <= tear < span.end for tear in said.tears) else span.value
            for span in spans
        ]
        return [amount for amount in amounts if asked is not False or amount.currency or amount.said_in]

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

    def doubt_about(self, heard: Amount | None) -> Doubt | None:
        if heard is None:
            return Doubt(UNCLEAR)
        currency, accepted = heard.said_in or heard.currency, self.setting.currencies.accepted
        sums = heard.offers if heard.value is None else (heard.value,)
        if heard.doubt == "currency":
            return Doubt(_OTHER_CURRENCY.format(code=currency, accepted=self._accepted))
        if currency == LOCAL:
            return Doubt(_MAYBE_FOREIGN.format(accepted=self._accepted))
        if currency and not is_code(currency):
            reason = _WHICH_CURRENCY.format(name=currency, accepted=self._accepted)
            return Doubt(
                reason, [Amount(value, code) for value in sums for code in accepted if code in called(currency)]
            )
        if heard.value is None:
            offers = [Amount(value, currency) for value in sums]
            return Doubt(_AMOUNT_DOUBTS[heard.doubt or "figure"], offers, may_be_stray=heard.doubt == "word")
        return None

    @property
    def _accepted(self) -> Text:
        return COMMA.join(map(Text.same, sorted(self.setting.currencies.accepted)))

    def accept(self, heard: Amount, today: date) -> Reading:
        currency, rates = heard.currency or self.setting.office.currency, self.setting.currencies.accepted
        if currency not in rates:
            raise Unusable(_OTHER_CURRENCY.format(code=currency, accepted=self._accepted), final=True)
        if heard.value is None or heard.value <= 0:
            raise Unusable(_NOT_POSITIVE)
        if heard.value >= MAX_AMOUNT:
            raise Unusable(_TOO_LARGE)
        if (amount := in_minor_units(heard.value, currency)) is None:
            raise Unusable(_TOO_PRECISE)
        base = amount * rates[currency]
        value = {"amount": amount, "currency": currency, "base": base}
        return Reading(value, show_money(amount, currency), f"{currency} {amount}", {"": base, "currency": currency})


class NumberInput(InputType):
    family = "number"

    def hear(self, said: Division, today: date, *, asked: bool | None) -> list[Decimal | None]:
        if asked is False:
            return []
        text = said.for_numbers()
        text = blank(text, [span for span in read_amounts(text) if span.value.currency or span.value.said_in])
        numbers = read_numbers(text, expected=bool(asked))
        foreign = [span for span in said.sure_identifiers if not self._may_be_labelled(span.value.topic)]
        own = [span for span in numbers if not any(span.overlaps(other) for other in foreign)]
        return [None if _is_qualified(span, text) else span.value for span in own or (numbers if asked else [])]

    def _may_be_labelled(self, topic: str) -> bool:
        """ "Customer no. 7731" is no quantity, but may be a user's id. "Ref 48213" is neither."""
        if not topic or any(label in topic for label in self.labels):
            return True
        is_an_id = _ID.search(f"{self.name} {self.spec.label.en} {self.spec.label.zh}".lower())
        return bool(is_an_id) and not _REFERENCE.search(topic)

    def accept(self, heard: Decimal, today: date) -> Reading:
        if heard < self.spec.min:
            raise Unusable(_AT_LEAST.format(limit=self.spec.min))
        if self.spec.max is not None and heard > self.spec.max:
            raise Unusable(_AT_MOST.format(limit=self.spec.max))
        number = int(heard) if heard == int(heard) else heard.normalize()
        # Without separators, since a number may be an id.
        shown = f"{number:f}" if isinstance(number, Decimal) else str(number)
        return Reading(number, Text.same(shown), str(number), {"": heard})


def _is_qualified(number: Span[Any], text: str) -> bool:
    edges = text, number.start, number.end
    is_vague = text.startswith(("几", "余", "来个"), number.end) or qualifiers.is_unfinished(text, number.end)
    return is_vague or qualifiers.is_bounded(*edges) or qualifiers.is_per_unit(*edges)
