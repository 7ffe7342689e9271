"""Editing people.csv. Rows that do not change stay as they were written, so that a diff shows only the changes."""

import codecs
import contextlib
import csv
import io

from config.files import decode
from config.people_file.as_csv import CsvFile, guarded
from config.people_file.reading import PeopleFile
from config.problems import WorkspaceError
from jobs.people_sync.edits import Edits

_ENCODINGS = (
    (b"", "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (b"", "gb18030"),
    (b"", "cp1252"),
)


def edited_csv(file: PeopleFile, parsed: CsvFile, edits: Edits) -> bytes:
    table = file.table
    ending = _ending(parsed.records[table.header_line].text) or "\n"
    new_columns = edits.columns_missing_from(table)
    columns = table.columns + new_columns
    changed = edits.changed
    if new_columns:
        # Every row is written again, to give it the new cells.
        changed = {row.line: changed.get(row.line, {}) for row in table.rows}
        changed[table.header_line] = {column: column for column in new_columns}

    def row_text(old: list[str], new: dict[str, str]) -> str:
        padded = zip(columns, old + [""] * len(columns), strict=False)
        cells = [guarded(new[column]) if column in new else cell for column, cell in padded]
        text = io.StringIO()
        csv.writer(text, delimiter=parsed.separator).writerow(cells)
        return text.getvalue().removesuffix("\r\n") + ending

    texts = {line: record.text for line, record in parsed.records.items()}
    before = "".join(texts.values())
    for line, cells in changed.items():
        texts[line] = row_text(parsed.records[line].cells, cells)
    last = table.rows[-1].line if table.rows else table.header_line
    if not _ending(texts[last]):
        texts[last] += ending
    texts[last] += "".join(row_text([], cells) for cells in edits.added)
    return _encoded(file, before, "".join(texts.values()))


def _encoded(file: PeopleFile, before: str, after: str) -> bytes:
    """As the file was saved, if that holds every character and reads back. Otherwise as Excel's "CSV UTF-8"."""
    for mark, codec in _ENCODINGS:
        if mark + before.encode(codec, "replace") == file.content:
            encoded = mark + after.encode(codec, "replace")
            with contextlib.suppress(WorkspaceError):
                if decode(file.name, encoded) == after:
                    return encoded
    return after.encode("utf-8-sig")


def _ending(text: str) -> str:
    return text[len(text.rstrip("\r\n")) :]
