"""`errand audit` and `errand audit verify`."""

import json
from collections import deque
from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from rich.table import Table

from bot.cli.output import CommandFailed, WrongUsage, console, local_time, print_json, safe, table_of, write_files
from bot.cli.stores import store_of
from bot.console.spreadsheets import MOST_ROWS, spreadsheet
from engine.contracts.base import to_plain
from engine.state.audit.log import Entry

_MOST_SHOWN = 200


def _as_data(entry: Entry) -> dict[str, Any]:
    return {
        "seq": entry.seq,
        "at": entry.at.isoformat(),
        "run_id": entry.run_id,
        "trace_id": entry.trace_id,
        "owner": entry.owner,
        **to_plain(entry.record.model_dump()),
        "rule_version": entry.rule_version,
        "snapshot": entry.snapshot,
        "is_erased": entry.snapshot is None,
    }


async def search_audit(
    root: Path,
    person: str | None,
    since: datetime | None,
    until: datetime | None,
    run: str | None,
    out: Path | None,
    *,
    as_json: bool,
) -> None:
    if out and out.suffix.lower() not in (".jsonl", ".xlsx"):
        raise WrongUsage(f"{out} is neither .jsonl nor .xlsx. Name it with one of these endings.")
    found: deque[dict[str, Any]] = deque(maxlen=None if out or as_json else _MOST_SHOWN)
    count = 0
    async with store_of(root) as store:
        async for entry in store.audit.matching(person, since, until, run):
            found.append(_as_data(entry))
            count += 1
            if len(found) > MOST_ROWS:
                raise CommandFailed(f"More than {MOST_ROWS:,} records match. Narrow it with --since and --until.")
    if out:
        write_files({out.name: _exported(list(found), out)}, out.parent)
    if as_json:
        print_json({"file": str(out), "records": count} if out else list(found))
    elif out:
        print(f"Wrote {count:,} records to {out}.")
    else:
        console().print(_table(found) if found else "No record matches.")
        if count > len(found):
            print(f"These are the last {len(found)} of {count:,}. --out FILE exports them all.")


def _table(records: Iterable[dict[str, Any]]) -> Table:
    table = table_of("Time", "Run", "What", "By", "Details")
    for record in records:
        what, by = f"{record['task_id'] or ''} {record['kind']}".strip(), record["operator"].removeprefix("person:")
        details = "(erased)" if record["is_erased"] else _in_words(record["detail"])
        table.add_row(local_time(record["at"]), record["run_id"], what, by, safe(details))
    return table


def _in_words(detail: dict[str, Any]) -> str:
    return "; ".join(f"{key}: {value}" for key, value in detail.items() if key != "digest" and value is not None)


def _exported(records: list[dict[str, Any]], out: Path) -> bytes:
    if out.suffix.lower() == ".jsonl":
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
    rows = (
        [
            cell if isinstance(cell, str | int | None) else json.dumps(cell, ensure_ascii=False)
            for cell in record.values()
        ]
        for record in records
    )
    return spreadsheet(list(records[0]) if records else ["seq"], rows)


async def verify_audit(root: Path, *, as_json: bool) -> bool:
    async with store_of(root) as store:
        try:
            found = await store.chain.verify()
        except OSError as error:
            raise CommandFailed(f"The head could not be read: {error}") from None
    if as_json:
        print_json({"ok": not found.problems} | asdict(found))
    elif found.problems:
        print(
            *found.problems[:100],
            f"The audit log has been tampered with or damaged: {len(found.problems):,} findings.",
            sep="\n",
        )
    else:
        head = f" The head is seal {found.head.number}, {found.head.hash}." if found.head else ""
        print(
            f"The audit log is whole: {found.records:,} records, of which {found.unsealed:,} are not sealed yet.{head}"
        )
        if found.head and found.head.renewed:
            print(f"But the head was made anew at seal {found.head.renewed}, so a cut before that would not show.")
    return not found.problems
