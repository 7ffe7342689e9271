"""`errand eval dates`: how well the period reader does on a file of labelled sentences."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from bot.cli.output import CommandFailed, console, print_json, safe, table_of
from config.files import decode
from engine.nlp.dates import Speaker
from engine.nlp.periods import Period, as_typed, read_periods
from engine.nlp.spans import normalise

_SHAPE = '{"text": "tomorrow", "now": "2027-01-04", "start": "2027-01-05", "end": "2027-01-06"}'


@dataclass(frozen=True)
class _Row:
    line: int
    text: str
    now: datetime
    expected: Period


def evaluate_dates(file: Path, *, as_json: bool) -> None:
    rows = _rows(file)
    counts = {"right": 0, "wrong": 0, "unanswered": 0}
    misses = []
    for row in rows:
        read = _answer(row)
        outcome = "right" if read == row.expected else "wrong"
        if read is None:
            outcome = "unanswered"
        counts[outcome] += 1
        if outcome != "right":
            said = {"line": row.line, "text": row.text, "now": row.now.date().isoformat(), "outcome": outcome}
            misses.append(said | {"expected": as_typed(row.expected), "read": read and as_typed(read)})
    if as_json:
        print_json(counts | {"misses": misses})
        return
    if misses:
        table = table_of("Line", "Text", "Said on", "Outcome", "Expected", "Read")
        for miss in misses:
            table.add_row(*(safe(str(cell or "")) for cell in miss.values()))
        console().print(table)
    print(
        f"{len(rows)} rows: " + ", ".join(f"{count} {name} ({count / len(rows):.1%})" for name, count in counts.items())
    )


def _answer(row: _Row) -> Period | None:
    """As in a conversation, two candidates are a question and not an answer."""
    heard = {span.value for span in read_periods(normalise(row.text), Speaker(row.now.date(), None, day_first=False))}
    return heard.pop() if len(heard) == 1 else None


def _rows(file: Path) -> list[_Row]:
    try:
        lines = decode(str(file), file.read_bytes()).split("\n")
    except OSError as error:
        raise CommandFailed(f"{file} cannot be read: {error.strerror}.") from None
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            rows += [_row(number, line)] if line.strip() else []
        except ValueError as error:
            raise CommandFailed(f"{file}:{number}: {error}. A row looks like {_SHAPE}.") from None
    if not rows:
        raise CommandFailed(f"{file} has no rows. A row looks like {_SHAPE}.")
    return rows


def _row(number: int, line: str) -> _Row:
    try:
        written = json.loads(line)
    except (ValueError, RecursionError):
        raise ValueError("this is not JSON") from None
    for key in ("text", "now", "start", "end"):
        if not isinstance(written, dict) or not isinstance(written.get(key), str):
            raise ValueError(f'"{key}" is missing or is not text')
    now, start, end = (_moment(key, written[key]) for key in ("now", "start", "end"))
    if end <= start:
        raise ValueError('"end" is not included in the period, so it must be after "start"')
    return _Row(number, written["text"], now, Period(start, end))


def _moment(key: str, written: str) -> datetime:
    try:
        return datetime.fromisoformat(written).replace(tzinfo=None)
    except ValueError:
        raise ValueError(f'"{key}" is not an ISO date') from None
