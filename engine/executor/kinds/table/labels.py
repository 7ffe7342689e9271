"""The words that make a row look like a total."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from engine.contracts.cells import Cells, Mask
from engine.executor.kinds.table.folding import SETTLED
from engine.executor.kinds.table.headings import folded

_WORD = re.compile(
    r"(?<![a-z])(?:(?:grand|sub|running)[ -]?)?totals?(?![a-z])|[合总總小共累] *[计計]|[汇彙匯] *[总總]"
    r"|[总總] *[额額和]|^(?:sum\b|all(?=$| \w+s$)|overall$|gesamt|summe\b|全部|所有)"
)
# Someone may be called Total, and nobody is called Subtotal.
_MAY_BE_A_NAME = re.compile(r"totals?|sum|all|overall|gesamt|summe|全部|所有")
# Words that say which rows a total is of, and name nobody.
_SPAN = re.compile(
    r"(?:dai|week|month|year)ly|(?:the )?(?:day|week|month|year|page)(?:['’]s)?|overall|all|net|amount"
    r"|[当本每全]?[日天周月年页]度?|全部|今日|金额"
)
_FILLER = re.compile(r"\(.*?\)|^\W*(?:for|of)\b")
# Any cell in which `_WORD` can be found, once it is folded, has one of these.
_MAY_HAVE_A_WORD = rf"(?i:total|sum|all|gesamt)|[计計总總全所]|[^ _{SETTLED}]"


class Label(NamedTuple):
    """As in "Subtotal" (sure), "Total" (bare), "North total" (partial), or no name at all."""

    kind: Literal["sure", "bare", "partial", "blank"]
    text: str = ""
    # The North of "North total".
    whose: str = ""
    # The row's other names.
    beside: tuple[str, ...] = ()


BLANK = Label("blank")


@lru_cache(maxsize=4096)
def _label_in(cell: str) -> Label | None:
    text = folded(cell)
    if not (word := _WORD.search(text)):
        return None
    rest = _FILLER.sub("", f"{text[: word.start()]} {text[word.end() :]}")
    whose = re.sub(r"^\W+|\W+$", "", rest)
    if whose and not _SPAN.fullmatch(whose):
        return Label("partial", cell.strip(), whose)
    is_bare = not whose and _MAY_BE_A_NAME.fullmatch(word[0])
    return Label("bare" if is_bare else "sure", cell.strip())


def has_label(cells: Cells) -> Mask:
    return cells.map(lambda cell: bool(_label_in(cell)), among=cells.matching(_MAY_HAVE_A_WORD) & ~cells.is_json)


def label_of(names: Sequence[object]) -> Label:
    labels = [label for name in names if isinstance(name, str) and (label := _label_in(name))]
    if not labels:
        return BLANK
    beside = [folded(name) for name in names if isinstance(name, str) and name and not _label_in(name)]
    return min(labels, key=lambda label: label.kind == "partial")._replace(beside=tuple(beside))
