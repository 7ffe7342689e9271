"""How amounts, percentages, days and the data's own text are written."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Self

from babel.dates import format_interval, format_skeleton
from babel.numbers import format_currency, format_decimal, get_currency_precision, get_currency_symbol

from config.calendars import DAY
from config.catalogues import SOURCE_LANGUAGE
from config.text import Language, Text
from engine.contracts.edition import Style
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from jobs.reports.period import Interval, Period, Window

# By the locale of the numbers, which need not be the reader's language.
_LARGE_UNITS = {"zh": {10**8: "亿", 10**4: "万"}}
_MOST_DECIMALS = 6
_MOST_SPANS = 4
# Control characters, marks that reorder the text around them, and code points that UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def _locale_of(language: Language) -> str:
    """Errand's English is British, and `en` alone is American."""
    return "en_GB" if language == SOURCE_LANGUAGE else language


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def clip(text: str, length: int) -> str:
    """Cuts the middle, since similar names tend to differ at their ends."""
    if len(text) <= length:
        return text
    tail = length // 3
    return f"{text[: length - tail - 1].rstrip()}…{text[len(text) - tail :].lstrip()}"


@dataclass(frozen=True)
class Numbers:
    locale: str

    @classmethod
    def of(cls, style: Style) -> Self:
        return cls(style.numbers or _locale_of(style.language))

    def exact(self, amount: Decimal, currency: str | None = None) -> str:
        if currency is None:
            return format_decimal(_rounded(amount, _MOST_DECIMALS), locale=self.locale, decimal_quantization=False)
        return format_currency(_rounded(amount, get_currency_precision(currency)), currency, locale=self.locale)

    def fixed(self, amount: Decimal, decimals: int) -> str:
        return format_decimal(_rounded(amount, decimals), f"#,##0.{'0' * decimals}".rstrip("."), locale=self.locale)

    def divided(self, amount: Decimal) -> str:
        """Two decimals, or two digits of a figure that would otherwise be lost."""
        return self.fixed(amount, min(max(2, 1 - amount.adjusted()), _MOST_DECIMALS) if amount else 2)

    def estimated(self, amount: Decimal) -> str:
        """Three digits, or all before the point. Prometheus extrapolates, so further ones say nothing."""
        return self.exact(_rounded(amount, min(max(0, 2 - amount.adjusted()), _MOST_DECIMALS)))

    def in_wan(self, amount: Decimal) -> str | None:
        """Chinese counts in 万 and 亿."""
        for unit, name in _LARGE_UNITS.get(self.locale.partition("_")[0], {}).items():
            if abs(amount) >= unit:
                return self.fixed(amount / unit, 2) + name
        return None

    def brief(self, amount: Decimal, currency: str | None) -> str:
        if wan := self.in_wan(abs(amount)):
            sign = "-" if amount < 0 else ""
            symbol = get_currency_symbol(currency, self.locale) if currency else ""
            return sign + symbol + wan
        return self.exact(amount, currency)

    def bare(self, amount: Decimal, currency: str | None) -> str:
        """Without a currency symbol, which the chart's font may lack."""
        written = self.fixed(amount, get_currency_precision(currency)) if currency else self.exact(amount)
        return one_line(self.in_wan(amount) or written)

    def percent(self, fraction: Decimal, *, apart_from: Decimal = Decimal()) -> str:
        """One decimal, or as many as it takes to tell it from a threshold: 10.04% is not "10.0%, more than 10%"."""
        for decimals in range(1, _MOST_DECIMALS + 1):
            if fraction == apart_from or _rounded(fraction * 100, decimals) != apart_from * 100:
                break
        return f"{self.fixed(fraction * 100, decimals)}%"


def format_moment(moment: datetime) -> Text:
    day = format_period(Period(moment.date(), moment.date() + DAY))
    return Text.same(f"{{day}} {moment:%H:%M}").format(day=day)


def format_step(step: Interval, granularity: str, language: Language) -> str:
    if isinstance(step, Window) and step.length < DAY:
        return f"{step.start.astimezone(step.zone):%H:%M}"
    day = step.first_day
    return one_line(format_skeleton("yMMM" if granularity == "month" else "MMMd", day, locale=_locale_of(language)))


def _format_window(window: Window) -> Text:
    start, end = (moment.astimezone(window.zone) for moment in (window.start, window.end))
    if window.first_day != window.last_day:
        return Text.same("{start} – {end}").format(start=format_moment(start), end=format_moment(end))
    until = f"{end:%H:%M}" if end.date() == start.date() else "24:00"
    return Text.same(f"{{start}}–{until}").format(start=format_moment(start))


def format_period(period: Interval) -> Text:
    if isinstance(period, Window):
        return _format_window(period)

    def written(language: Language) -> str:
        if period.length == DAY:
            return one_line(format_skeleton("yMMMEd", period.start, locale=_locale_of(language)).replace(",", ""))
        if period.months == 1:
            return one_line(format_skeleton("yMMMM", period.start, locale=_locale_of(language)))
        return one_line(format_interval(period.start, period.last_day, "yMMMd", locale=_locale_of(language)))

    return Text.by_language(written)


def format_days(days: list[date]) -> Text:
    """Sorted days as a few spans, short enough for a message however many there are."""
    spans: list[Period] = []
    for day in days:
        start = spans.pop().start if spans and spans[-1].end == day else day
        spans.append(Period(start, day + DAY))
    named = COMMA.join(format_period(span) for span in spans[:_MOST_SPANS])
    if len(spans) <= _MOST_SPANS:
        return named
    return _("{named} and others ({count} days in all)").format(named=named, count=len(days))


def _rounded(amount: Decimal, decimals: int) -> Decimal:
    # Adding zero drops the sign of a negative zero.
    return amount.quantize(Decimal(10) ** -decimals, ROUND_HALF_UP) + 0
