"""The day on which an English receipt was issued."""

import re
from datetime import date

from engine.documents.certainty import day_of, sole

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DATE = re.compile(
    r"(?<![\w/.-])(?:(?P<iso>20\d\d[-/.]\d\d?[-/.]\d\d?)"
    r"|(?P<figures>\d\d?(?P<mark>[-/.])\d\d?(?P=mark)(?:20)?\d\d)"
    rf"|(?P<words>(?:\d\d?(?:st|nd|rd|th)?[ -]?{_MONTH}|{_MONTH} \d\d?(?:st|nd|rd|th)?),?[ -]?20\d\d))(?![\d/])"
)
_ISSUE = re.compile(r"(?:(?:^|  |invoice |receipt |issue )date(?: of issue| issued)?|issued(?: on)?)[ :]*$")
_OTHER = re.compile(r"\b(?:due|valid|expir\w*|until|by|before|check.?in|arrival|period|deliver\w*)\b[a-z :]{0,16}$")
_DAY_FIRST = ("GBP", "EUR", "AUD", "NZD", "INR", "CHF", "SGD")


def issued(text: str, currency: str | None) -> date | None:
    found = [(row[: written.start()], written) for row in text.lower().splitlines() for written in _DATE.finditer(row)]
    possible = [(before, written) for before, written in found if not _OTHER.search(before)]
    labelled = [(before, written) for before, written in possible if _ISSUE.search(before)]
    days = [_day(written, currency) for _, written in labelled or possible]
    return sole(days) if all(days) else None


def _day(written: re.Match[str], currency: str | None) -> date | None:
    numbers = [int(number) for number in re.findall(r"\d+", written[0])]
    if written["iso"]:
        return day_of(*numbers)
    if written["words"]:
        month = next(number for number, name in enumerate(_MONTHS, 1) if name in written[0])
        return day_of(numbers[1], month, numbers[0])
    first, second, year = numbers
    day_first, month_first = day_of(2000 + year % 100, second, first), day_of(2000 + year % 100, first, second)
    settled = day_first if currency in _DAY_FIRST else month_first if currency == "USD" else None
    return sole((day_first, month_first)) or settled
