"""A decision table as people write one in a spreadsheet: its headings, and its limits."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from bot.designer.controls import parse_number
from bot.designer.panels.conditions import Test
from bot.designer.panels.operands import Operand, Operands
from bot.designer.working_copy import Invalid
from engine.i18n import _, pgettext
from engine.i18n.punctuation import COMMA

Cells = dict[str, str]
WHO = "who"
APPROVER = pgettext("table", "Also approved by")
# What stands before a figure, and after it. 以上 and 以下 take the figure in, as they do in law.
_BEFORE = {
    "atLeast": "≥|>=|at least|from|不低于|不少于|至少|大于等于|满",
    "atMost": "≤|<=|at most|up to|不超过|不高于|至多|小于等于",
    "above": ">|above|over|more than|超过|大于|高于",
    "below": "<|below|under|less than|小于|低于|不足|不满|少于",
}
_AFTER = {"atLeast": r"\+|or more|and above|and over|及?以上", "atMost": "or less|and below|and under|及?以下|以内"}
_APPROVER_HEADING = re.compile(r"(?:1st|2nd|3rd|level\d|第?[一二三四五\d]级)?(?:approvers?|who|审批人?|批准人)\d?")
_ROW_NUMBERS = ("#", "no", "no.", "序号", "编号")
_SCALES = ("万", "k")
_NO_LIMIT = _("“{words}” does not say above or below. Write it as > 5000, ≤ 5000 or 1000-5000.")
_NO_HEADING = _("No field is called “{words}”. The headings can be: {headings}.")
_OTHER_UNIT = _("Limits of {label} are in{unit}, so “{words}” cannot be used. Convert its figures.")
_NO_APPROVER_COLUMN = _("The first row must have the headings, and one of them must be “{heading}”.")
_HEADING_TWICE = _("Two headings mean “{words}”. Make one column of them.")
_ONLY_HEADINGS = _("There is no row under the headings. To remove every rule, empty the rows above instead.")


class _Column(NamedTuple):
    # Of an operand, or WHO. It is empty for a column with no heading, and None for one that numbers the rows.
    key: str | None
    # What every figure in it is counted in, such as 万.
    scale: str = ""


def cells_in(pasted: str, operands: Operands) -> list[Cells]:
    """Several columns of approvers are asked in turn. Raises Invalid."""
    text = pasted.lstrip("\ufeff\n").replace("\r", "\n")
    delimiter = next((sign for sign in "\t|;" if sign in text.partition("\n")[0]), ",")
    rows = [row for row in csv.reader(io.StringIO(text), delimiter=delimiter) if "".join(row).strip(" -:")]
    headings, *rest = rows or [[]]
    columns = [_column(heading, operands) for heading in headings]
    keys = [column.key for column in columns]
    if WHO not in keys:
        raise Invalid(_NO_APPROVER_COLUMN.format(heading=APPROVER))
    for key, heading in zip(keys, headings, strict=True):
        if key in operands and keys.count(key) > 1:
            raise Invalid(_HEADING_TWICE.format(words=heading[:40]))
    if not rest:
        raise Invalid(_ONLY_HEADINGS)
    return [_cells(row, columns, operands) for row in rest]


def _cells(row: list[str], columns: list[_Column], operands: Operands) -> Cells:
    cells: Cells = {}
    for at, cell in enumerate(map(str.strip, row)):
        key, scale = columns[at] if at < len(columns) else _Column("")
        if cell and key == "":
            raise _no_such_heading(cell, operands)
        if key == WHO:
            cells[key] = ", ".join(filter(None, [cells.get(key), cell.strip("-—/")]))
        elif key:
            cells[key] = re.sub(r"\d(?![\d.,]|\s*[万k])", rf"\g<0>{scale}", cell) if scale else cell
    return cells


def _column(heading: str, operands: Operands) -> _Column:
    whole = _folded(heading)
    bare, _bracket, unit = whole.removesuffix(")").partition("(")
    if not whole or whole in _ROW_NUMBERS:
        return _Column(None if whole else "")
    if _APPROVER_HEADING.fullmatch(whole) or whole in map(_folded, APPROVER.variants.values()):
        return _Column(WHO)
    for key, operand in operands.items():
        called = [*map(_folded, (*operand.headings, *operand.label.variants.values()))]
        if whole in called:
            return _Column(key)
        if bare in called and operand.signs:
            scale = next(
                (scale for scale in _SCALES if unit.startswith(scale) and unit not in map(_folded, operand.signs)), ""
            )
            if unit.removeprefix(scale) not in ("", *map(_folded, operand.signs)):
                raise Invalid(_OTHER_UNIT.format(label=operand.label, unit=operand.unit, words=heading[:40]))
            return _Column(key, scale)
    raise _no_such_heading(heading, operands)


def _no_such_heading(words: str, operands: Operands) -> Invalid:
    usual = [
        operand.label
        for key, operand in operands.items()
        if "." not in key and (operand.choices or key.startswith("input:"))
    ]
    return Invalid(_NO_HEADING.format(words=words[:40], headings=COMMA.join([*usual, APPROVER])))


def limits_in(operand: Operand, cell: str) -> Iterator[Test]:
    """Raises Invalid."""
    parts = re.split(
        r"\s*(?:;|,(?!\d{3})|\band\b(?! (?:above|over|below|under))|且|(?<=\S) (?=[<>≤≥]))\s*",
        _without_a_variable(cell.casefold()),
    )
    for part in filter(None, parts):
        if span := re.fullmatch(r"(?:from )?([^<>≤≥]*\d[^-~–—]*?) ?(?:[-~–—到至]|\bto\b) ?(\D{0,4}\d.*)", part):
            ends = [re.fullmatch(r"(.*?) ?(?:\((不)?含\))?", end) for end in span.groups()]
            (low, is_above), (high, is_below) = ((operand.number(end[1]), end[2]) for end in ends if end)
            # In 1-5万 the scale is that of both ends, and in 3000-2万 it is not.
            scale = re.search("万|k", span[2])
            if scale and not re.search("万|k", span[1]) and (scaled := parse_number(f"{low}{scale[0]}")) < high:
                low = scaled
            yield from (
                Test(operand, "above" if is_above else "atLeast", low),
                Test(operand, "below" if is_below else "atMost", high),
            )
            continue
        forms = [
            *((test, f"(?:{words})(.+)") for test, words in _BEFORE.items()),
            *((test, f"(.+?)(?:{words})") for test, words in _AFTER.items()),
        ]
        found = next(((test, match[1]) for test, form in forms if (match := re.fullmatch(form, part))), None)
        if found is None:
            raise Invalid(_NO_LIMIT.format(words=cell[:40]))
        yield Test(operand, found[0], operand.number(found[1]))


def _without_a_variable(cell: str) -> str:
    """2000 < x ≤ 5000 is above the first figure, and at most the second."""
    if found := re.fullmatch(r"([^<≤]+?) ?(<=|≤|<) ?[^\W\d]+ ?((?:<=|≤|<).+)", cell):
        return f"{'>' if found[2] == '<' else '≥'} {found[1]}; {found[3]}"
    return re.sub(r"^x ?(?=[<>≤≥])", "", cell)


def _folded(words: str) -> str:
    return re.sub(r"[\s_“”\"*]", "", unicodedata.normalize("NFKC", words)).casefold()
