"""Rows that come cell by cell: pasted from a spreadsheet, from a form, or from a program."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from engine.contracts.base import from_tagged
from engine.contracts.form import Entry
from engine.i18n import _
from engine.nlp.prices import read_figures
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.base import FIGURES
from engine.orchestrator.inputs.rows.hearing import Said, hear_rows
from engine.orchestrator.inputs.rows.layout import WHOLE, Layout, Row
from engine.orchestrator.inputs.values import Doubt, Unusable

_NO_COLUMN = _("There is no column “{name}”. The columns are: {names}.")
_CELL_WALL = re.compile(r" *[\t|｜] *|[ \u3000]{2,}")
_RULE = re.compile(r"[-=|:+ \t]*")
_FIGURE = re.compile(r"[^\d\s]{0,3} ?-?\d[\d,.]*[万千]? ?[^\d\s]{0,4}")
_INDEX = re.compile(r"#|no\.?|line|序号|编号|\d{1,3}\.?")
_DETAIL = re.compile("model|spec|size|brand|colou?r|规格|型号|品牌|颜色")
_SUM = re.compile(r"(?:grand |sub)?total:?|[合总]计:?")


def hear_message(typed: str, layout: Layout, today: date, *, is_expected: bool = False) -> Said:
    """Its lines may be sentences, or a table's."""
    lines = [line for line in typed.splitlines() if not _RULE.fullmatch(line)]
    table, said = _Table(layout, today), Said()
    sentences: list[str] = []

    def hear_sentences() -> None:
        heard = hear_rows("\n".join(sentences), layout, today, is_expected=is_expected and not table.said.rows)
        is_heading = table.is_begun and not heard.has_figures
        said.rows += [] if is_heading else heard.rows
        said.totals += heard.totals
        said.unused += heard.unused
        said.rest += f"\n{heard.rest}"
        said.has_figures |= heard.has_figures
        sentences.clear()

    for line in lines:
        count = len(table.said.rows)
        if table.takes(line):
            hear_sentences()
            said.rows += table.said.rows[count:]
        else:
            sentences.append(_CELL_WALL.sub(", ", line) if re.search("[\t|]", line) else line)
    hear_sentences()
    said.totals += table.said.totals
    said.unused += table.said.unused
    said.has_figures |= bool(table.said.rows)
    return said


class _Table:
    def __init__(self, layout: Layout, today: date) -> None:
        self._layout, self._today = layout, today
        self._heading: list[str | None] = []
        self._units: dict[str | None, str] = {}
        # The places of the cells that say more of what the thing is.
        self._details: list[int] = []
        self.said = Said()

    @property
    def is_begun(self) -> bool:
        return bool(self._heading or self.said.rows)

    def takes(self, line: str) -> bool:
        for cells in (_CELL_WALL.split(line.strip(" |")), re.split(" ?[,，] ?", line.strip())):
            if len(cells) > 1 and (self._take_heading(cells) or self._take_sum(cells) or self._take_row(cells)):
                return True
        return False

    def _take_heading(self, cells: list[str]) -> bool:
        plain = [normalise(re.sub(r"[(（].*", "", cell)) for cell in cells]
        columns = [column if len(rest) <= 2 else None for column, rest in map(self._layout.heading_in, plain)]
        columns = [column if column not in columns[:at] else None for at, column in enumerate(columns)]
        if len(set(columns) - {None}) < 2 or re.search(r"\d", "".join(plain)):
            return False
        unknown = [at for at, column in enumerate(columns) if not (column or _INDEX.fullmatch(plain[at]))]
        if unknown and self._layout.name not in columns:
            columns[unknown.pop(0)] = self._layout.name
        self._heading = columns
        self._details = [at for at in unknown if self._layout.text and _DETAIL.search(plain[at])]
        self._units = {
            column: "".join(re.findall(r"[(（](.*)[)）]", cell)) for column, cell in zip(columns, cells, strict=True)
        }
        self.said.unused += [cells[at] for at in unknown if cells[at] and at not in self._details]
        return True

    def _take_sum(self, cells: list[str]) -> bool:
        filled, amount = list(filter(None, cells)), self._layout.amount
        if not (self.is_begun and amount and filled[1:] and _SUM.fullmatch(normalise(filled[0]))):
            return False
        self.said.totals += self._layout.cells.read_entry(amount, self._in_unit(WHOLE, filled[-1]), self._today)
        return True

    def _take_row(self, cells: list[str]) -> bool:
        if self._heading:
            has_a_figure = any(
                _FIGURE.fullmatch(normalise(cell)) and re.search(r"(?<![a-z0-9])\d", normalise(cell)) for cell in cells
            )
            if not (has_a_figure and len(self._heading) - 1 <= len(cells) <= len(self._heading)):
                return False
            words = {name: self._in_unit(name, cell) for name, cell in zip(self._heading, cells, strict=False) if name}
            if (text := self._layout.text) in words:
                words[text] = " ".join([words[text], *(cells[at] for at in self._details if at < len(cells))]).strip()
            self.said.rows.append(self._layout.read({name: cell for name, cell in words.items() if cell}, self._today))
            return True
        columns = [*self._layout.given, *([WHOLE] if self._layout.price else [])]
        unnumbered = cells[1:] if _INDEX.fullmatch(cells[0]) else cells
        for row_cells in (cells, unnumbered):
            if len(self._layout.given) <= len(row_cells) <= len(columns):
                words = dict(zip(columns, row_cells, strict=False))
                if all(map(self._could_be, words, row_cells)):
                    self.said.rows.append(self._layout.read(words, self._today))
                    return True
        return False

    def _in_unit(self, column: str, cell: str) -> str:
        """A heading such as "Price (USD)" or 单价（万元） holds for its cells."""
        is_money = column in (WHOLE, self._layout.amount)
        unit = self._units.get(column, "") if self._heading and is_money else ""
        return f"{cell}{' ' * unit.isascii()}{unit}".strip() if re.fullmatch(r"[\d,.]+", cell) else cell

    def _could_be(self, column: str, cell: str) -> bool:
        """Without a heading, each cell must be nothing but a value of its column."""
        kind, plain = self._layout.given.get(column), normalise(cell)
        if kind is None or (kind.family == FIGURES and not kind.length_rank):
            # Only a currency may stand before it: CC100 is a code.
            leads = any(figure.start <= plain.startswith(("x", "×")) for figure in read_figures(plain))
            return bool(leads and _FIGURE.fullmatch(plain)) and not re.search("[共计价每一]|/|ea", plain)
        if kind.takes_whole_answer:
            is_a_request = any(word in plain for word in self._layout.job_words) or plain.endswith(":")
            has_count = hear_rows(cell, self._layout, self._today).has_figures and not plain[-1:].isdigit()
            return not (is_a_request or has_count or (_FIGURE.fullmatch(plain) and plain[0].isdigit()))
        candidates = self._layout.cells.read_entry(column, cell, self._today)
        is_mixed = kind.is_wordy and re.search(r"\d\d", plain) and not kind.take_literally(cell)
        return len(candidates) == 1 and not (is_mixed or isinstance(candidates[0], Doubt | None))


def rows_in_json(words: str) -> list[Mapping[str, Any]] | None:
    """Errand's own notation for a list."""
    try:
        rows = from_tagged(json.loads(words)) if words.lstrip().startswith("[") else None
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        return None
    return rows if isinstance(rows, list) and all(isinstance(row, dict) for row in rows) else None


def cells_or_words(entry: Entry) -> list[Mapping[str, Any]] | str:
    """A form that cannot draw rows gives them as lines of text."""
    if isinstance(entry, str):
        return (rows_in_json(entry) or entry) if entry.strip() else []
    return [row for row in entry if isinstance(row, dict)] or "\n".join(map(str, entry)) or []


def entered(entry: Sequence[Mapping[str, Any]], layout: Layout, today: date) -> list[Row]:
    """A row with nothing in it is none, and a computed cell is worked out again. Raises Unusable."""
    if unknown := {name for cells in entry for name in cells} - layout.cells.inputs.keys():
        raise Unusable(_NO_COLUMN.format(name=min(unknown)[:40], names=", ".join(layout.given)), final=True)
    rows = [
        {name: cell for name, cell in cells.items() if name in layout.given and not _is_empty(cell)} for cells in entry
    ]
    if too_many := layout.too_many(sum(map(bool, rows))):
        raise Unusable(too_many, final=True)
    return [Row({name: _candidates(name, cell, layout, today) for name, cell in row.items()}) for row in rows if row]


def _is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _candidates(name: str, cell: Any, layout: Layout, today: date) -> list[Any]:
    """What a program sent must be read as just that."""
    kind, reader = layout.given[name], layout.cells
    if isinstance(cell, str):
        return reader.read_entry(name, cell, today)
    given = kind.from_json(cell)
    candidates = reader.plain.read_entry(name, given.words, today) if given else []
    if not given or len(candidates) != 1 or isinstance(candidates[0], Doubt) or kind.doubt_about(candidates[0]):
        return [None]
    with suppress(Unusable):
        return candidates if given.was_read_as(kind.accept(candidates[0], today).value) else [None]
    return candidates
