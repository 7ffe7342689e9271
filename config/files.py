"""Reading and replacing a workspace file."""

import codecs
import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from config.problems import Problem, WorkspaceError

MAX_FILE_BYTES = 5_000_000
_ENCODINGS = (
    (b"", "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (b"", "gb18030"),
    (b"", "cp1252"),
)


def is_hidden(path: Path) -> bool:
    """Names that start with . or ~ are editors' and operating systems' own files."""
    return path.name.startswith((".", "~"))


def on_disk(root: Path, file: str) -> Path:
    """Windows takes errand.YAML for errand.yaml, so a file that was saved there may have either name."""
    path = root / file
    upper_case = path.with_suffix(path.suffix.upper())
    return upper_case if upper_case.exists() and not path.exists() else path


def read_bytes(root: Path, file: str) -> bytes:
    try:
        with on_disk(root, file).open("rb") as opened:
            return within_limit(file, opened.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        fix = "Restore it, or make it readable. `errand init DIR` writes a complete workspace."
        raise WorkspaceError(Problem(file, None, f"The file cannot be read: {error.strerror}.", fix)) from error


def within_limit(file: str, content: bytes) -> bytes:
    if len(content) > MAX_FILE_BYTES:
        raise WorkspaceError(Problem(file, 1, "The file is larger than 5 MB.", "Split it, or remove what is unused."))
    return content


def decode(file: str, content: bytes) -> str:
    return content.decode(encoding_of(file, content))


def encoding_of(file: str, content: bytes) -> str:
    """Of text as editors and Excel save it: UTF-8, UTF-16, GBK or Windows-1252."""
    # Valid UTF-8 is UTF-8, even where another reading scores better.
    with suppress(UnicodeDecodeError):
        content.decode()
        return "utf-8-sig"
    # A file that is mostly English scores better as Windows-1252, where no word has four accents in a row.
    if re.search(rb"[\xa1-\xfe]{4}", content) and b"\0" not in content:
        with suppress(UnicodeDecodeError):
            content.decode("gb18030")
            return "gb18030"
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=["utf_16", "gb18030", "cp1252"], threshold=1).best()
    if match is None:
        fix = 'Save it as UTF-8 (in Excel: "CSV UTF-8").'
        raise WorkspaceError(Problem(file, None, "The file cannot be read as text.", fix))
    return match.encoding


def encoded_like(file: str, content: bytes, text: str) -> bytes:
    """As the file was saved, if that holds every character and reads back. Otherwise as Excel's "CSV UTF-8"."""
    before = decode(file, content)
    for mark, codec in _ENCODINGS:
        if mark + before.encode(codec, "replace") == content:
            encoded = mark + text.encode(codec, "replace")
            with suppress(WorkspaceError):
                if decode(file, encoded) == text:
                    return encoded
    return text.encode("utf-8-sig")


def ensure_file(root: Path, file: str) -> bytes:
    """Its content. It is made, empty, if it is not there."""
    try:
        (root / file).parent.mkdir(exist_ok=True)
        on_disk(root, file).open("ab").close()
    except OSError as error:
        raise unwritable(file, error) from error
    return read_bytes(root, file)


def read_text(root: Path, file: str) -> str:
    return decode_lines(file, read_bytes(root, file))


def decode_lines(file: str, content: bytes) -> str:
    return decode(file, content).replace("\r\n", "\n").replace("\r", "\n")


def replace_file(root: Path, file: str, old: bytes, new: bytes) -> None:
    """A reader, or a crash, finds the old content or the new one. An edit made since `old` was read is kept."""
    path = on_disk(root, file).resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
            draft = Path(folder, path.name)
            with draft.open("wb") as opened:
                opened.write(new)
                opened.flush()
                os.fsync(opened.fileno())
            shutil.copymode(path, draft)
            if read_bytes(root, file) != old:
                raise WorkspaceError(Problem(file, None, "The file was edited meanwhile.", "Try again."))
            draft.replace(path)
    except OSError as error:
        raise unwritable(file, error) from error


def unwritable(file: str, error: OSError) -> WorkspaceError:
    fix = "Let Errand's user write to its folder."
    return WorkspaceError(Problem(file, None, f"The file cannot be written: {error.strerror}.", fix))
