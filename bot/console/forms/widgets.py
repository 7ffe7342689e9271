"""Between a field's entry and the browser's controls for it.

A control is named by its path: the field's name, or `list.row.column`. Its helpers add `:end`, `:words` and so on.
"""

import re

from multidict import MultiDict

from engine.contracts.form import Entry, Field

_NUMBER, _DAY, _CLOCK = r"-?\d+(?:\.\d+)?", r"\d{4}-\d\d-\d\d", r"\d\d:\d\d"
_MOMENT = f"{_DAY} {_CLOCK}"
# A group for each picker. Either end of a range may be missing while the form is being filled in.
_NOTATIONS = {
    "number": re.compile(f"({_NUMBER})?", re.ASCII),
    "money": re.compile(f"(?:([A-Z]{{3}}) ({_NUMBER}))?", re.ASCII),
    "date": re.compile(f"({_DAY})?", re.ASCII),
    "time": re.compile(f"({_CLOCK})?", re.ASCII),
    "datetime": re.compile(f"({_MOMENT})?", re.ASCII),
    "period": re.compile(f"({_DAY})?(?: to ({_DAY})?)?", re.ASCII),
    "timespan": re.compile(f"({_MOMENT})?(?: to ({_MOMENT})?)?", re.ASCII),
}
_RANGES = ("period", "timespan")


def picked(field: Field, entry: Entry) -> list[str] | None:
    """What its pickers hold. None if it has none, or if the entry is in words, which only a text box can keep."""
    notation = _NOTATIONS.get(field.widget)
    found = notation.fullmatch(entry) if notation and isinstance(entry, str) else None
    if found is None:
        return None
    parts = [part.replace(" ", "T") for part in found.groups("")]
    is_one_day = field.widget == "period" and " to " not in entry
    return [parts[0], parts[0]] if is_one_day else parts


def lacks_an_end(field: Field, entry: Entry) -> bool:
    if field.widget == "rows":
        return any(lacks_an_end(column, row.get(column.name, "")) for row in rows_in(entry) for column in field.columns)
    ends = picked(field, entry) if field.widget in _RANGES else None
    return ends is not None and any(ends) and not all(ends)


def rows_in(entry: Entry) -> list[dict[str, str]]:
    return [row for row in entry if isinstance(row, dict)]


def values_in(entry: Entry) -> list[str]:
    return [value for value in ([entry] if isinstance(entry, str) else entry) if value and isinstance(value, str)]


def entry_of(field: Field, path: str, posted: MultiDict[str]) -> Entry:
    first, words = posted.get(path, ""), posted.get(f"{path}:words", "")
    match field.widget:
        case "rows":
            count = len(posted.getall(f"{path}:row", []))
            return [_row_of(field, f"{path}.{index}", posted) for index in range(min(count, field.max_rows + 1))]
        case "choices" | "file":
            return values_in(list(dict.fromkeys([*posted.getall(path, []), words])))
        case "money" if first and f"{path}:currency" in posted:
            return f"{posted[f'{path}:currency']} {first}"
        case "period" | "timespan" if not words and f"{path}:end" in posted:
            start, end = _moment(first), _moment(posted[f"{path}:end"])
            return f"{start} to {end}" if start or end else ""
        case "datetime":
            return _moment(first)
    return words or first


def _row_of(field: Field, path: str, posted: MultiDict[str]) -> dict[str, str]:
    columns = [column for column in field.columns if not column.is_read_only]
    return {column.name: ", ".join(values_in(entry_of(column, f"{path}.{column.name}", posted))) for column in columns}


def _moment(value: str) -> str:
    return value.replace("T", " ") if re.fullmatch(f"{_DAY}T{_CLOCK}", value) else value
