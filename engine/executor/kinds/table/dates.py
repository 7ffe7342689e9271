"""A column of dates as people write them. Its order of day and month is the one that its cells show."""

import re
import unicodedata
from collections import Counter
from datetime import date, datetime, timedelta
from functools import lru_cache

import numpy as np

from engine.contracts.cells import Cells, Integers, first_places
from engine.executor.kinds.table.clocks import HOURS_REMEMBERED, Clocks
from engine.executor.kinds.table.problems import BadCell, quoted

_ORDERS = ("dmy", "mdy", "ymd")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(rf"({'|'.join(_MONTHS)})[a-z]*")
_WEEKDAY = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?:周|星期).|(?<=\d)(?:st|nd|rd|th)\b|\bof\b")
_TIME = re.compile(
    r"(?:t|\bat |(?P<half>[上下]午) ?|\b)(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?P<m>[ap]m)? ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?$"
)
_EXCEL_EPOCH = datetime.fromisoformat("1899-12-30")
# 1954 to 2119. Any other number is no day.
_SERIALS = (20_000, 80_000)
# One way of writing prevails if it is this many times as common as another, which is then a slip.
PREVAILS = 5
# In place of a day's ordinal: for a row that lacks its own, and for the rows of a table that has no days.
NO_DAY, EVERY_DAY = -1, 0


@lru_cache(maxsize=4096)
def _days(text: str) -> dict[str, date]:
    """The day under each order that fits it."""
    text = _WEEKDAY.sub(" ", text)
    named = _MONTH.search(text)
    parts = re.findall(r"\d+", text)
    if re.search(r"[^\d\s\-/.,'年月日号()]", _MONTH.sub("", text, count=1)):
        return {}
    if len(parts) == 1 and len(parts[0]) == 8 and not named:
        parts = [parts[0][:4], parts[0][4:6], parts[0][6:]]
    if named and len(parts) == 2:
        day, year = parts[::-1] if len(parts[0]) == 4 else parts
        parts = [year if len(year) == 4 else f"20{year}", str(_MONTHS.index(named[1]) + 1), day]
    elif named or len(parts) != 3:
        return {}
    is_year_first = len(parts[0]) == 4 or "年" in text
    found = {}
    for order in _ORDERS:
        year, month, day = (parts[("ymd" if is_year_first else order).index(part)] for part in "ymd")
        try:
            if len(year) in (2, 4) and len(month) <= 2 and len(day) <= 2:
                found[order] = date(int(year) if len(year) == 4 else 2000 + int(year), int(month), int(day))
        except ValueError:
            continue
    return found


@lru_cache(maxsize=HOURS_REMEMBERED)
def _readings(cell: str) -> dict[str, str]:
    """As ISO text, with the time and its offset if it has them."""
    text = " ".join(unicodedata.normalize("NFKC", cell).lower().split()).removeprefix("'")
    text = text[2:-1] if text.startswith('="') else text
    if re.fullmatch(r"\d{5}([.,]\d+)?", text) and _SERIALS[0] < (serial := float(text.replace(",", "."))) < _SERIALS[1]:
        return dict.fromkeys(_ORDERS, (_EXCEL_EPOCH + timedelta(seconds=round(serial * 86_400))).isoformat())
    clock = ""
    if time := _TIME.search(text):
        hour, text = int(time["hour"]), text[: time.start()]
        if time["m"] or time["half"]:
            hour = hour % 12 + (12 if time["m"] == "pm" or time["half"] == "下午" else 0)
        zone = "+00:00" if (time["zone"] or "").isalpha() else time["zone"] or ""
        fraction = f".{time['fraction']}" if time["fraction"] else ""
        clock = f"T{hour:02}:{time['minute']}:{time['second'] or '00'}{fraction}{zone}"
    return {order: f"{day}{clock}" for order, day in _days(text).items()}


def is_a_date(cell: object) -> bool:
    return bool(_readings(str(cell)))


def days_near(start: date, end: date) -> range:
    """Ordinals, with a day more at each end, for times that fall on another day in the report's zone."""
    return range(start.toordinal() - 1, end.toordinal() + 2)


def day_written(ordinal: int) -> str:
    return date.fromordinal(ordinal).isoformat()


class Dates:
    """Shown every cell first, and then asked for each."""

    def __init__(self, order: str | None) -> None:
        self._given = order
        self._orders = [order] if order else list(_ORDERS)
        self._misfits: Counter[str] = Counter()
        # The first cell that speaks against each order.
        self._against: dict[str, str] = {}

    def see(self, cells: Cells, lines: Integers) -> None:
        hours = Clocks(cells).hours
        counts, firsts = np.bincount(hours.codes), first_places(hours.codes)
        for hour, count, row in zip(hours.values(), counts.tolist(), firsts.tolist(), strict=True):
            if 0 < len(readings := _readings(str(hour))) < len(_ORDERS):
                for order in (order for order in _ORDERS if order not in readings):
                    self._misfits[order] += count
                    if order not in self._against:
                        self._against[order] = f"{quoted(cells[row])} in row {lines[row]}"

    def settle(self) -> None:
        fewest = min(self._misfits[order] for order in self._orders)
        self._orders = [order for order in self._orders if self._misfits[order] <= fewest * PREVAILS]

    def days(self, cells: Cells) -> Integers:
        """For each row, its day's ordinal, or NO_DAY."""
        return Clocks(cells).hours.map(self._day, np.int32)

    def moments(self, cells: Cells) -> Cells:
        """As ISO text, and None for a cell that cannot be read."""
        return Clocks(cells).rewritten(self._moment)

    def _day(self, cell: object) -> int:
        return date.fromisoformat(moment[:10]).toordinal() if (moment := self._moment(cell)) else NO_DAY

    def _moment(self, cell: object) -> str | None:
        try:
            return self.read(cell)
        except BadCell:
            return None

    def read(self, cell: object) -> str:
        readings = _readings(str(cell))
        fitting = {readings[order] for order in self._orders if order in readings}
        if len(fitting) == 1:
            return fitting.pop()
        if not readings:
            raise BadCell("which is not a date. Write it with its year, as in 2027-03-31.")
        if not fitting:
            other = "`date_order` says" if self._given else self._against[next(iter(readings))]
            raise BadCell(f"in another order than {other}. Write all dates in one way.", {*readings.values()})
        orders = [order for order in self._orders if order in readings]
        if orders[0] in self._against:
            both = " and ".join(self._against[order] for order in orders[:2])
            raise BadCell(f"and {both} are in different orders. Write all dates in one way.", fitting)
        fix = f"Add {' or '.join(f'`date_order: {order}`' for order in orders)} to the source."
        raise BadCell(f"and no row shows which part is the day. {fix}", fitting)
