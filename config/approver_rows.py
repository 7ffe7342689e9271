"""The rows of a table of approvers, as people keep them."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

from config.people_file.headings import heading_key
from config.people_file.table import mistake
from config.people_file.words import is_blank
from config.problems import Problem, WorkspaceError
from config.sheets import Version, read_columns, version_of

MAX_ROWS = 5_000
_ANYTHING = {"*", "-", "--", "—", "/", "any", "all", "不限", "全部", "所有", "任意", "所有部门", "全部部门"}
_NO_LIMIT = {*_ANYTHING, "", "无", "无上限", "无下限", "不限额", "无限制", "∞", "none", "nolimit", "unlimited"}
_SCALES = {"k": 3, "千": 3, "万": 4, "萬": 4, "w": 4, "m": 6, "百万": 6, "千万": 7, "亿": 8}
_CURRENCIES = {
    "¥": "CNY JPY",
    "元": "CNY",
    "rmb": "CNY",
    "人民币": "CNY",
    "£": "GBP",
    "€": "EUR",
    "$": "USD HKD SGD AUD CAD",
}
_CURRENCY = r"[¥元£€$]|人民币|[a-z]{3}"
_LIMIT = re.compile(
    rf"(?P<before>{_CURRENCY})?(?P<whole>[1-9]\d{{0,2}}(?:[,']\d{{3}})+|\d{{1,15}})(?P<fraction>\.\d+)?"
    rf"(?P<scale>{'|'.join(_SCALES)})?(?P<after>{_CURRENCY}|天|小时|days?|hours?)?"
)
# Words that only repeat what the column is for.
_UP_TO = re.compile(r"^(?:≤|<=|upto|不超过)|(?:及?以[下内])?(?:\(含\))?$|\(含\)以[下内]$")
_ABOVE = re.compile(r"^(?:>(?!=)|over|above|超过|大于)")
_SCALE_IN_HEADING = re.compile(r"(百万|千万|[千万萬亿])(?:元|\))|(?<![a-z])([km])\)|(['’]000|thousand)|(million)")
_UNIT_IN_TITLE = re.compile(r"单位\s*[:：]\s*(?:人民币)?(\w+元)")


@dataclass(frozen=True)
class ApproverRow:
    line: int
    approvers: tuple[str, ...]
    # By column. A cell that fits anything is empty, and one without a limit is left out.
    same: dict[str, str]
    limits: dict[str, Decimal]
    # For each limit that names a currency, the codes that it may mean.
    currencies: dict[str, list[str]]


def read_rows(
    root: Path,
    file: str,
    sheet: str | None,
    gives: tuple[str, ...],
    same: tuple[str, ...],
    up_to: tuple[str, ...],
    above: tuple[str, ...],
) -> tuple[ApproverRow, ...]:
    """Raises WorkspaceError. The file is read again only once it has changed."""
    return _read_rows(version_of(root, file), sheet, gives, same, up_to, above)


@lru_cache(maxsize=64)
def _read_rows(
    version: Version,
    sheet: str | None,
    gives: tuple[str, ...],
    same: tuple[str, ...],
    up_to: tuple[str, ...],
    above: tuple[str, ...],
) -> tuple[ApproverRow, ...]:
    file = version.file
    columns = {column: [column] for column in (*gives, *same, *up_to, *above)}
    title, headings, records = read_columns(version.root, file, sheet, columns)
    if len(records) > MAX_ROWS:
        raise mistake(
            file, None, f"The table has more than {MAX_ROWS:,} rows.", "Let one row cover a whole department."
        )
    if unit := _UNIT_IN_TITLE.search(title):
        headings = {column: f"{heading} ({unit[1]})" for column, heading in headings.items()}
    rows, problems = [], []
    for line, cells in records.items():
        approvers = tuple(cells[column] for column in gives if not is_blank(cells[column]))
        limits, currencies = {}, {}
        for column, wording in (dict.fromkeys(up_to, _UP_TO) | dict.fromkeys(above, _ABOVE)).items():
            written = heading_key(cells[column])
            if written in _NO_LIMIT:
                continue
            found = _LIMIT.fullmatch(wording.sub("", written))
            # 5.000 is five thousand to some.
            if found and (found["scale"] or len(found["fraction"] or "") != len(".000")):
                limits[column] = _amount(found, headings[column])
                currencies[column] = _currencies(found["before"] or found["after"] or "")
            else:
                message = f"`{cells[column]}` in the column `{column}` is not a limit."
                fix = "Write one number, such as 5000, ¥5,000 or 1万, or nothing. Move a note to another column."
                problems.append(Problem(file, line, message, fix))
        wanted = {column: "" if heading_key(cells[column]) in _ANYTHING else cells[column] for column in same}
        rows.append(ApproverRow(line, approvers, wanted, limits, currencies))
    if problems:
        raise WorkspaceError(*problems)
    return tuple(rows)


def _amount(found: re.Match[str], heading: str) -> Decimal:
    number = Decimal(re.sub(r"\D", "", found["whole"]) + (found["fraction"] or ""))
    if found["scale"]:
        return number.scaleb(_SCALES[found["scale"]])
    scale = _SCALE_IN_HEADING.search(unicodedata.normalize("NFKC", heading).lower())
    if scale is None or found["after"] == "元":
        return number
    return number.scaleb(3 if scale[3] else 6 if scale[4] else _SCALES[scale[1] or scale[2]])


def _currencies(unit: str) -> list[str]:
    return _CURRENCIES.get(unit, unit.upper() if len(unit) == 3 and unit != "day" else "").split()
