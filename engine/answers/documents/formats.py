"""A file of any kind that is read, as passages. Each library is imported when a file needs it."""

import io
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from config.files import decode
from config.knowledge import ACCESS_FILE, Limits, limits_in, parse_mapping, unread
from config.problems import WorkspaceError
from config.sheets import read_columns
from engine.answers.documents.blocks import Block, html_blocks, markdown_blocks, text_blocks
from engine.answers.documents.passages import Passage, passages_of
from engine.answers.documents.terms import letters_of

MAX_BYTES = 50_000_000
MAX_TEXT_BYTES = 5_000_000
MAX_PAGES = 2_000
_SPLIT_IT = "Split it into several files."
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_STRAY_LIMIT = re.compile(
    r"(?m)^\W*(?:roles?|offices)\s*[:：=]|\A\s*[-—+]{2,}\s*(?i:roles?|offices?)\s*[:：=]|<meta name=.(?:role|office)"
)
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page|第)?\s*\d+\s*(?:页|(?:of|/)\s*\d+)?\W*(?:共\s*\d+\s*页)?")
_PAGE_OF_PAGES = re.compile(r"\d+\s*(?:of|/)\s*\d+$")
_LIGATURES = {ord(letter): unicodedata.normalize("NFKC", letter) for letter in "ﬀﬁﬂﬃﬄ"}
# Each heading is moved down, to stand below the title.
_WORD_STYLES = "p[style-name='Title'] => h1:fresh\n" + "\n".join(
    f"p[style-name='Heading {level}'] => h{min(level + 1, 6)}:fresh" for level in range(1, 7)
)
_COLUMNS = {
    "question": ("question", "questions", "q", "问题", "标准问题", "常见问题", "提问", "问", "問題"),
    "answer": ("answer", "answers", "a", "reply", "答案", "回答", "解答", "答复", "回复", "标准答案", "答"),
    "limit": ("roles", "role", "offices", "office", "角色", "办公室", "可见范围"),
}


@dataclass(frozen=True)
class Content:
    title: str = ""
    # Words that find the document, and are never shown.
    keywords: str = ""
    limits: Limits = ()
    passages: list[Passage] = field(default_factory=list)
    # Then the heading of each passage is a question.
    is_sheet: bool = False
    # What is left out of it, each as a cause and a fix.
    gaps: list[tuple[str, str]] = field(default_factory=list)


def read_document(folder: Path, file: str) -> Content:
    """Raises WorkspaceError."""
    ending = PurePosixPath(file).suffix.lower()
    if ending not in _READERS:
        raise unread(file, "Errand does not read this kind of file.", f"Save it as one of {', '.join(_READERS)}.")
    try:
        content = _READERS[ending](folder, file)
    except WorkspaceError:
        raise
    except PermissionError:
        raise unread(file, "Errand's user may not open it.", "Make it readable.") from None
    except Exception as error:  # A damaged file can make a parser raise anything.
        raise unread(file, f"It is damaged, or is no {ending} file.", "Open it, and save it again.") from error
    if not (content.passages or content.is_sheet):
        raise unread(file, "It has no text.", "Write something in it, or remove it.")
    return content


def _bytes(folder: Path, file: str, most: int) -> bytes:
    with (folder / file).open("rb") as opened:
        content = opened.read(most + 1)
    if len(content) > most:
        raise unread(file, f"It is larger than {most // 1_000_000} MB.", _SPLIT_IT)
    return content


def _text(folder: Path, file: str) -> str:
    text = decode(file, _bytes(folder, file, MAX_TEXT_BYTES))
    if "\0" in text:
        raise unread(file, "It is not text.", "Save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", text).lstrip("\ufeff")


def _content(file: str, blocks: list[Block], keys: dict[object, object] | None = None) -> Content:
    keys = keys or {}
    _refuse_stray_limit(file, "\n".join(block.text for block in blocks[:4]))
    levels = [block.level for block in blocks if block.level]
    title = keys.get("title")
    if len(blocks) > 1 and blocks[0].level and all(level > blocks[0].level for level in levels[1:]) and not title:
        title, blocks = blocks[0].text, blocks[1:]
    keywords = keys.get("keywords", "")
    return Content(
        title if isinstance(title, str) and title else _title_of(file),
        ", ".join(map(str, keywords)) if isinstance(keywords, list) else str(keywords),
        limits_in(file, keys),
        list(passages_of(blocks)),
    )


def _refuse_stray_limit(file: str, opening: str) -> None:
    if _STRAY_LIMIT.search(opening):
        fix = f"Put it, not indented, between two lines of --- at the top of a text file, or in {ACCESS_FILE}."
        raise unread(file, "It begins with a limit, in a place where none is read.", fix)


def _title_of(file: str) -> str:
    words = re.sub(r"[-_\s]+", " ", PurePosixPath(file).stem).strip()
    return words[:1].upper() + words[1:]


def _with_front_matter(blocks_of: Callable[[str], list[Block]]) -> Callable[[Path, str], Content]:
    def read(folder: Path, file: str) -> Content:
        text = _text(folder, file)
        found = _FRONT_MATTER.match(text)
        keys, body = (parse_mapping(file, found[1]), text[found.end() :]) if found else ({}, text)
        nested = re.findall(r"(?m)^\s+\S.*", found[1]) if found else []
        _refuse_stray_limit(file, "\n".join([body.lstrip()[:500], *nested]))
        return _content(file, blocks_of(body), keys)

    return read


def _docx(folder: Path, file: str) -> Content:
    import mammoth

    content = _bytes(folder, file, MAX_BYTES)
    # Word keeps an encrypted document in the container of its old format.
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise unread(file, "It is locked with a password, or is an old .doc.", "Save it as .docx, with no password.")
    with ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml")) > MAX_BYTES:
            raise unread(file, f"Unpacked, it is larger than {MAX_BYTES // 1_000_000} MB.", _SPLIT_IT)
    page = mammoth.convert_to_html(io.BytesIO(content), style_map=_WORD_STYLES, convert_image=lambda image: [])
    return _content(file, html_blocks(page.value))


def _pdf(folder: Path, file: str) -> Content:
    from pypdf import PdfReader

    # Its warnings quote the file.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    reader = PdfReader(io.BytesIO(_bytes(folder, file, MAX_BYTES)))
    if reader.is_encrypted and not reader.decrypt(""):
        raise unread(file, "It is locked with a password.", "Save a copy without the password.")
    if len(reader.pages) > MAX_PAGES:
        raise unread(file, f"It has more than {MAX_PAGES:,} pages.", _SPLIT_IT)
    pages = [page.extract_text().translate(_LIGATURES) for page in reader.pages]
    # A few letters on a picture are a scanner's watermark.
    scans = [at + 1 for at, text in enumerate(pages) if len("".join(text.split())) < 40 and reader.pages[at].images]
    fix = "Have its text recognised (OCR), or use the file that it was printed from."
    if len(scans) == len(pages) or not "".join(pages).strip():
        raise unread(file, "It has no text, so it is probably scanned.", fix)
    content = _content(file, text_blocks("\n".join(_without_margins(pages))))
    if scans:
        content.gaps.append((f"These pages are pictures, and are not read: {', '.join(map(str, scans[:20]))}.", fix))
    return content


def _without_margins(pages: list[str]) -> Iterator[str]:
    """The lines, less page numbers and what stands at the top or bottom of most pages."""
    lines = [[line.strip() for line in page.splitlines() if line.strip()] for page in pages]
    edges = Counter(_PAGE_OF_PAGES.sub("", line) for page in lines for line in {*page[:2], *page[-2:]})
    for page in lines:
        for at, line in enumerate(page):
            is_repeated = edges[_PAGE_OF_PAGES.sub("", line)] > max(2, len(pages) / 2)
            if 2 <= at < len(page) - 2 or not (is_repeated or _PAGE_NUMBER.fullmatch(line)):
                yield line


def _sheet(folder: Path, file: str) -> Content:
    sheet = read_columns(folder, file, None, _COLUMNS, optional=["limit"])
    if any(row.get("limit") for row in sheet.rows.values()):
        fix = f"Put the limited rows in a sheet of their own, without this column, and limit it in {ACCESS_FILE}."
        raise unread(file, f"The column `{sheet.headings['limit']}` looks like a limit, but is none.", fix)
    halves = [str(line) for line, row in sheet.rows.items() if not (row["question"] and row["answer"])]
    content = sheet_content(file, ((row["question"], row["answer"]) for row in sheet.rows.values()))
    if halves:
        cause = f"These rows lack a question or an answer: {', '.join(halves[:20])}."
        content.gaps.append((cause, "Complete or remove them."))
    return content


def sheet_content(file: str, pairs: Iterable[tuple[str, str]]) -> Content:
    # Of two answers to one question, the later is the correction.
    rows = {letters_of(question): Passage((question,), answer) for question, answer in pairs if question and answer}
    return Content(_title_of(file), passages=list(rows.values()), is_sheet=True)


_READERS: dict[str, Callable[[Path, str], Content]] = {
    ".md": _with_front_matter(markdown_blocks),
    ".markdown": _with_front_matter(markdown_blocks),
    ".txt": _with_front_matter(text_blocks),
    ".html": _with_front_matter(html_blocks),
    ".htm": _with_front_matter(html_blocks),
    ".pdf": _pdf,
    ".docx": _docx,
    ".csv": _sheet,
    ".xlsx": _sheet,
}
ENDINGS = tuple(_READERS)
