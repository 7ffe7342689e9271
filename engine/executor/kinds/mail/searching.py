"""Finding attachments in an open folder.

Words are matched here and never sent: servers cannot search encoded file names, and so no word can become a command.
"""

import base64
import binascii
import imaplib
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from email.utils import parsedate_to_datetime
from itertools import islice
from typing import Any

from config.tools.mail import MailSearch
from engine.contracts.request import MAX_FILE_BYTES
from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.mail.headers import Headers
from engine.executor.kinds.mail.mailbox import quoted
from engine.executor.kinds.mail.structure import Part, attachments, fetched

MAX_MESSAGES = 5000
MAX_RESULT_BYTES = 50_000_000
_BATCH = 250
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_OUTLINE = "BODYSTRUCTURE BODY.PEEK[HEADER.FIELDS (SUBJECT FROM TO CC DELIVERED-TO)]"
# Base64 in lines takes 1.37 bytes for each one.
_MAX_ENCODED_BYTES = MAX_FILE_BYTES * 1.4


def find(client: imaplib.IMAP4, search: MailSearch, only_to: str | None) -> list[dict[str, object]]:
    found: list[dict[str, object]] = []
    total = 0
    arrivals = _arrivals(client, search, only_to)
    for uid, headers, part in _matches(client, list(arrivals), search.words, only_to):
        if not (content := _download(client, uid, part)):
            continue
        total += len(content)
        if total > MAX_RESULT_BYTES:
            raise ToolFailure(ErrorCode.TOO_LARGE, "the files found are larger than 50 MB together: lower `limit`")
        about = {"subject": headers.text("Subject"), "from": headers.text("From"), "date": arrivals[uid]}
        found.append(about | {"file": {"name": part.name, "content_base64": base64.b64encode(content).decode()}})
        if len(found) == search.limit:
            break
    return found


def _arrivals(client: imaplib.IMAP4, search: MailSearch, only_to: str | None) -> dict[int, datetime]:
    """Newest first, by the server's clock: a sender can write any Date."""
    uids = sorted(_candidates(client, search, only_to), reverse=True)
    times = list(islice(_within_dates(client, uids, search), MAX_MESSAGES))
    return dict(sorted(times, key=lambda pair: (pair[1].timestamp(), pair[0]), reverse=True))


def _candidates(client: imaplib.IMAP4, search: MailSearch, only_to: str | None) -> list[int]:
    """Servers match substrings, and ignore or refuse some criteria, so every one is checked again here."""
    criteria = ["UNDELETED"]
    if search.since:
        criteria += ["SINCE", _day(search.since)]
    if search.until:
        criteria += ["BEFORE", _day(search.until, later=1)]
    if only_to:
        criteria += ["OR OR TO", quoted(only_to), "CC", quoted(only_to), "HEADER Delivered-To", quoted(only_to)]
    try:
        lines = _ask(client, "SEARCH", *criteria)
    except imaplib.IMAP4.abort:
        raise
    except (ToolFailure, imaplib.IMAP4.error):
        lines = _ask(client, "SEARCH", "ALL")
    return [int(uid) for line in lines if line for uid in line.split()]


def _within_dates(client: imaplib.IMAP4, uids: Sequence[int], search: MailSearch) -> Iterator[tuple[int, datetime]]:
    for uid, items in _fetch(client, uids, "INTERNALDATE FLAGS"):
        arrival = parsedate_to_datetime(items[b"INTERNALDATE"].decode())
        is_deleted = b"\\deleted" in map(bytes.lower, items.get(b"FLAGS", ()))
        if not is_deleted and (search.since or date.min) <= arrival.date() <= (search.until or date.max):
            yield uid, arrival


def _matches(
    client: imaplib.IMAP4, uids: Sequence[int], words: list[str], only_to: str | None
) -> Iterator[tuple[int, Headers, Part]]:
    wanted = [_folded(word) for word in words]
    for uid, items in _fetch(client, uids, _OUTLINE):
        headers = Headers(items[b"BODY"])
        if only_to and not headers.is_addressed_to(only_to):
            continue
        for part in attachments(items[b"BODYSTRUCTURE"]):
            texts = (_folded(headers.text("Subject")), _folded(part.name))
            if not wanted or any(word in text for word in wanted for text in texts):
                yield uid, headers, part


def _download(client: imaplib.IMAP4, uid: int, part: Part) -> bytes | None:
    """None for a file that is too large, damaged, or deleted since the search."""
    if part.encoded_size > _MAX_ENCODED_BYTES:
        return None
    content = b"".join(items[b"BODY"] for _, items in _fetch(client, [uid], f"BODY.PEEK[{part.section}]"))
    try:
        if part.encoding == b"base64":
            content = base64.b64decode(content + b"==")
        elif part.encoding == b"quoted-printable":
            content = binascii.a2b_qp(content)
    except binascii.Error:
        return None
    return content if len(content) <= MAX_FILE_BYTES else None


def _fetch(client: imaplib.IMAP4, uids: Sequence[int], items: str) -> Iterator[tuple[int, dict[bytes, Any]]]:
    for start in range(0, len(uids), _BATCH):
        batch = uids[start : start + _BATCH]
        messages = fetched(_ask(client, "FETCH", ",".join(map(str, batch)), f"(UID {items})"))
        yield from ((uid, messages[uid]) for uid in batch if uid in messages)


def _ask(client: imaplib.IMAP4, command: str, *arguments: str) -> list[Any]:
    status, reply = client.uid(command, *arguments)
    if status != "OK":
        raise ToolFailure(ErrorCode.SERVER_ERROR, f"the mail server could not carry out a {command}")
    return reply


def _day(day: date, later: int = 0) -> str:
    # Servers refuse dates that a Unix time cannot hold.
    day = min(max(day, date(1971, 1, 1)), date(2100, 1, 1)) + timedelta(days=later)
    return f"{day.day}-{_MONTHS[day.month - 1]}-{day.year}"


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
