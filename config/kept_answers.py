"""Adding a colleague's answer to the workspace's sheet of questions and answers."""

import csv
import io
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from config.files import decode, encoded_like, ensure_file, replace_file
from config.people_file.as_csv import SeparatedText, guarded
from config.people_file.table import header_line_of, mistake
from config.problems import WorkspaceError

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
        new = with_answers(old, [(question, answer)])
        if new != old:
            replace_file(root, FILE, old, new)


def is_a_sheet_of_answers(file: str) -> bool:
    kept = PurePosixPath(FILE)
    return PurePosixPath(file).name == kept.name and file.startswith(f"{kept.parent}/")


def merged_answers(base: bytes, mine: bytes, theirs: bytes) -> bytes | None:
    """`theirs` with the rows that `mine` adds to `base`. None if it does more than add, or answers what they did."""
    with suppress(WorkspaceError):
        old, own, other = (_pairs(content) for content in (base, mine, theirs))
        added, answered_since = own[len(old) :], dict(pair for pair in other if pair not in old)
        # Nothing else of `mine`, such as a further column, may be lost.
        if with_answers(base, added) == mine and all(answered_since.get(asked, said) == said for asked, said in added):
            return with_answers(theirs, added)
    return None


def with_answers(content: bytes, pairs: Iterable[tuple[str, str]]) -> bytes:
    """Raises WorkspaceError."""
    for question, answer in pairs:
        sheet = content if decode(FILE, content).strip() else _EMPTY_SHEET
        content = with_row(sheet, {"question": question, "answer": answer})
    return content


def _pairs(content: bytes) -> list[tuple[str, str]]:
    rows = _rows(SeparatedText(FILE, content, _count_headings)) if decode(FILE, content).strip() else []
    return [(row.get("question", ""), row.get("answer", "")) for row in rows]


def _rows(sheet: SeparatedText) -> list[dict[str, str]]:
    header_line = header_line_of(sheet.grid, _count_headings)
    columns = _columns(sheet.grid.get(header_line, []))
    return [dict(zip(columns, cells, strict=False)) for line, cells in sheet.grid.items() if line > header_line]


def with_row(content: bytes, row: dict[str, str]) -> bytes:
    """In the file's own encoding, separator, line ending and order of columns."""
    sheet = SeparatedText(FILE, content, _count_headings)
    header_line = header_line_of(sheet.grid, _count_headings)
    columns = _columns(sheet.grid.get(header_line, []))
    if not row.keys() <= set(columns):
        raise mistake(FILE, header_line, "The columns `question` and `answer` are needed.", "Add them to the header.")
    answers = [other.get("answer") for other in _rows(sheet) if other.get("question") == row["question"]]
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
