"""Tools' results as lines for the person who asked. No model words them."""

from collections.abc import Iterator
from typing import Any

from config.text import Text
from engine.contracts.base import to_plain
from engine.i18n import wording
from engine.run.state.run import Run

MAX_ROWS_SHOWN = 20
MAX_LINE_CHARACTERS = 300


def shown_results(run: Run) -> Iterator[Text]:
    results = run.results
    for task in run.plan.tasks if run.plan else []:
        if task.task_id not in results:
            continue
        data = to_plain(results[task.task_id])
        if data is None:
            data = []
        rows = data if isinstance(data, list) else [data]
        yield Text.same(f"{task.title.en}:")
        yield from (Text.same(f"• {_line(row)}") for row in rows[:MAX_ROWS_SHOWN])
        if not rows:
            yield wording.NOTHING_HERE
        elif len(rows) > MAX_ROWS_SHOWN:
            yield wording.MORE_ROWS.format(count=len(rows) - MAX_ROWS_SHOWN)


def _line(row: Any) -> str:
    line = ", ".join(f"{name}: {value}" for name, value in row.items()) if isinstance(row, dict) else str(row)
    return line if len(line) <= MAX_LINE_CHARACTERS else line[:MAX_LINE_CHARACTERS] + "…"
