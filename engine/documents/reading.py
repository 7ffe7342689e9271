"""Each file is read in a process of its own, since a thread that a hostile file keeps busy cannot be stopped."""

import asyncio
import logging
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from engine.contracts.receipt import Figures, Receipt
from engine.contracts.request import MAX_FILE_BYTES
from engine.documents.chinese import is_einvoice_xml
from engine.documents.ofd import is_ofd
from engine.documents.pages import is_pdf
from engine.documents.pictures import is_picture, ocr_is_installed

log = logging.getLogger(__name__)

Found = TypeVar("Found", Receipt, Figures)

MAX_SECONDS = 30
_READERS = ThreadPoolExecutor(2, thread_name_prefix="receipts")
# The process that opens strangers' files is handed no secret.
_PASSED_ON = ("PATH", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "HOME", "TMPDIR")


async def read_receipt(content: bytes, *, seconds: float = MAX_SECONDS) -> Receipt | None:
    """None unless the file is one receipt, with a positive total that is certain."""
    return await _read(Receipt, content, seconds)


async def read_figures(content: bytes) -> Figures | None:
    """None unless the file is one receipt or credit invoice, with a total that is certain."""
    return await _read(Figures, content, MAX_SECONDS)


async def _read(wanted: type[Found], content: bytes, seconds: float) -> Found | None:
    has_text = is_pdf(content) or is_ofd(content) or is_einvoice_xml(content)
    if len(content) > MAX_FILE_BYTES or not (has_text or (is_picture(content) and ocr_is_installed())):
        return None
    return await asyncio.get_running_loop().run_in_executor(_READERS, _read_apart, wanted, content, seconds)


def _read_apart(wanted: type[Found], content: bytes, seconds: float) -> Found | None:
    try:
        said = subprocess.run(
            [sys.executable, "-m", f"{__package__}.worker", str(seconds), wanted.__name__],
            input=content,
            stdout=subprocess.PIPE,
            # The libraries' warnings quote the file.
            stderr=subprocess.DEVNULL,
            timeout=seconds,
            # Not the workspace, whose folders `-m` would import from.
            cwd=Path(__file__).parents[2],
            env={name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {"OPENBLAS_NUM_THREADS": "1"},
        ).stdout
    except (subprocess.TimeoutExpired, OSError) as error:
        said = type(error).__name__.encode()
    answer = said.rpartition(b"\n")[2]
    if answer.startswith(b"{"):
        return wanted.model_validate_json(answer)
    if answer != b"null":
        log.warning("A file could not be read as a receipt: %s", answer.decode(errors="replace") or "its reader died")
    return None
