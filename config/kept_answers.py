"""Adding a colleague's answer to the workspace's sheet of questions and answers."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from config.files import decode, encoded_like, ensure_file, replace_file
from config.people_file.as_csv import SeparatedText, guarded
from config.people_file.table import header_line_of, mistake

FILE = "knowledge/answers.csv"
_COLUMNS = {"question": "question", "问题": "question", "answer": "answer", "答案": "answer", "回答": "answer"}
# With the mark by which Excel knows UTF-8.
_EMPTY_SHEET = "question,answer\r\n".encode("utf-8-sig")


def keep_answer(root: Path, question: str, answer: str) -> None:
    """Done again, it changes nothing. Raises WorkspaceError."""
    from filelock import FileLock

    # Two people may keep an answer at once, on two workers.
    with FileLock(root / ".errand" / "answers.lock"):
        old = ensure_file(root, FILE)
        new = with_row(old if decode(FILE, old).strip() else _EMPTY_SHEET, {"question": question, "answer": answer})
        if new != old:
            replace_file(root, FILE, old, new)


def with_row(content: bytes, row: dict[str, str]) -> bytes:
    """In the file's own encoding, separator, line ending and order of columns."""
    sheet = SeparatedText(FILE, content, _count_headings)
    header_line = header_line_of(sheet.grid, _count_headings)
    columns = _columns(sheet.grid.get(header_line, []))
    if not row.keys() <= set(columns):
        raise mistake(FILE, header_line, "The columns `question` and `answer` are needed.", "Add them to the header.")
    rows = [dict(zip(columns, cells, strict=False)) for line, cells in sheet.grid.items() if line > header_line]
    answers = [other.get("answer") for other in rows if other.get("question") == row["question"]]
    if answers[-1:] == [row["answer"]]:
        return content
    ending = "\r\n" if sheet.records[header_line].text.endswith("\r\n") else "\n"
    written = io.StringIO()
    csv.writer(written, delimiter=sheet.separator).writerow(guarded(row.get(column, "")) for column in columns)
    before = decode(FILE, content)
    start = before if before.endswith(("\n", "\r")) else before + ending
    return encoded_like(FILE, content, start + written.getvalue().removesuffix("\r\n") + ending)


def _columns(headings: Sequence[str]) -> list[str]:
    return [_COLUMNS.get(heading.strip().lower(), "") for heading in headings]


def _count_headings(cells: Sequence[str]) -> int:
    return sum(map(bool, _columns(cells)))
