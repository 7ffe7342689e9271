"""Finding attachments in an open folder.

Words are matched here and never sent: servers cannot search encoded file names, and so no word can become a command.
"""

import base64
import binascii
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from config.tools.mail import MailSearch
from engine.contracts.request import MAX_FILE_BYTES
from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.mail.headers import Headers
from engine.executor.kinds.mail.structure import Part, attachments

MAX_MESSAGES = 5000
MAX_RESULT_BYTES = 50_000_000
_BATCH = 250
_HEADERS = "BODY.PEEK[HEADER.FIELDS (SUBJECT FROM TO CC DELIVERED-TO)]"
# Base64 in lines takes 1.37 bytes for each one.
_MAX_ENCODED_BYTES = MAX_FILE_BYTES * 1.4


def find(client: IMAPClient, search: MailSearch, only_to: str | None) -> list[dict[str, object]]:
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


def _arrivals(client: IMAPClient, search: MailSearch, only_to: str | None) -> dict[int, datetime]:
    """Newest first, by the server's clock: a sender can write any Date."""
    uids = sorted(_candidates(client, search, only_to), reverse=True)
    times = list(islice(_within_dates(client, uids, search), MAX_MESSAGES))
    return dict(sorted(times, key=lambda pair: (pair[1].timestamp(), pair[0]), reverse=True))


def _candidates(client: IMAPClient, search: MailSearch, only_to: str | None) -> list[int]:
    """Servers match substrings, and ignore or refuse some criteria, so every one is checked again here."""
    criteria: list[str | date] = ["UNDELETED"]
    if search.since:
        criteria += ["SINCE", _day(search.since)]
    if search.until:
        criteria += ["BEFORE", _day(search.until) + timedelta(days=1)]
    if only_to:
        criteria += ["OR", "OR", "TO", only_to, "CC", only_to, "HEADER", "Delivered-To", only_to]
    try:
        return list(client.search(criteria))
    except IMAPClientAbortError:
        raise
    except IMAPClientError:
        return list(client.search("ALL"))


def _within_dates(client: IMAPClient, uids: Sequence[int], search: MailSearch) -> Iterator[tuple[int, datetime]]:
    for uid, items in _fetch(client, uids, "INTERNALDATE", "FLAGS"):
        # With the standard kind of offset, since IMAPClient's cannot be copied.
        arrival = datetime.fromisoformat(items[b"INTERNALDATE"].isoformat())
        is_deleted = b"\\deleted" in map(bytes.lower, items.get(b"FLAGS", ()))
        if not is_deleted and (search.since or date.min) <= arrival.date() <= (search.until or date.max):
            yield uid, arrival


def _matches(
    client: IMAPClient, uids: Sequence[int], words: list[str], only_to: str | None
) -> Iterator[tuple[int, Headers, Part]]:
    wanted = [_folded(word) for word in words]
    for uid, items in _fetch(client, uids, "BODYSTRUCTURE", _HEADERS):
        headers = Headers(_section(items))
        if only_to and not headers.is_addressed_to(only_to):
            continue
        for part in attachments(items[b"BODYSTRUCTURE"]):
            texts = (_folded(headers.text("Subject")), _folded(part.name))
            if not wanted or any(word in text for word in wanted for text in texts):
                yield uid, headers, part


def _download(client: IMAPClient, uid: int, part: Part) -> bytes | None:
    """None for a file that is too large, damaged, or deleted since the search."""
    if part.encoded_size > _MAX_ENCODED_BYTES:
        return None
    content = b"".join(_section(items) for _, items in _fetch(client, [uid], f"BODY.PEEK[{part.section}]"))
    try:
        if part.encoding == b"base64":
            content = base64.b64decode(content + b"==")
        elif part.encoding == b"quoted-printable":
            content = binascii.a2b_qp(content)
    except binascii.Error:
        return None
    return content if len(content) <= MAX_FILE_BYTES else None


def _fetch(client: IMAPClient, uids: Sequence[int], *wanted: str) -> Iterator[tuple[int, dict[bytes, Any]]]:
    for start in range(0, len(uids), _BATCH):
        for uid, items in client.fetch(uids[start : start + _BATCH], wanted).items():
            # The server may also mention, unasked, that another program changed a message's flags.
            if items.keys() - {b"SEQ", b"FLAGS", b"MODSEQ"}:
                yield uid, items


def _section(items: dict[bytes, Any]) -> bytes:
    """Servers differ in how they spell the name of the section that was asked for."""
    return b"".join(content or b"" for name, content in items.items() if name.startswith(b"BODY["))


def _day(day: date) -> date:
    # Servers refuse dates that a Unix time cannot hold.
    return min(max(day, date(1971, 1, 1)), date(2100, 1, 1))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
