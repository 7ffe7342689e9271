"""What the readers share: taking a value only when it is the only one."""

from collections.abc import Iterable
from datetime import date
from typing import TypeVar

Value = TypeVar("Value")


class NotOneReceipt(Exception):
    """The file takes money back, only offers a price, shows less paid than its total, or holds several invoices.

    That stands however else it might be read.
    """


def sole(values: Iterable[Value | None]) -> Value | None:
    distinct = {value for value in values if value is not None}
    return distinct.pop() if len(distinct) == 1 else None


def day_of(year: str | int, month: str | int, day: str | int) -> date | None:
    try:
        return date(int(year), int(month), int(day))
    except ValueError:
        return None
