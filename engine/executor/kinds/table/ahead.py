"""Arrow and DuckDB let go of the interpreter while they work, so two steps of reading can use two cores."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The next is made while the caller works on this one."""
    with ThreadPoolExecutor(1, "rows") as thread:
        following = thread.submit(next, items, None)
        while (item := following.result()) is not None:
            following = thread.submit(next, items, None)
            yield item
