"""Reading what a browser posts. It cannot put a file back into a form, so files wait in the artifact store."""

import hashlib
import hmac
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from aiohttp import BodyPartReader, web
from aiohttp.http_exceptions import HttpProcessingError
from multidict import MultiDict

from bot.console.forms.access import Access
from bot.console.visitor import Refused
from bot.wiring import Running
from config.text import Text
from engine.contracts.base import storable
from engine.contracts.delivery import Attachment, safe_name
from engine.contracts.form import MAX_ENTRIES
from engine.contracts.ports import Artifacts
from engine.contracts.request import MAX_FILE_BYTES, MAX_FILES, Click
from engine.i18n import _

MAX_TEXT_BYTES = 1_000_000
# An entry takes up to three controls.
_MAX_PARTS = 4 * MAX_ENTRIES
_UNREADABLE = _("That form is too large or could not be read, so nothing was done.")
FILE_LIMITS = _("At most {count} files, of up to {size} MB each.").format(count=MAX_FILES, size=MAX_FILE_BYTES // 10**6)
_NOT_ADDED = _("“{name}” was not added. {why}")
_EMPTY = _("It is empty.")


@dataclass(frozen=True)
class Upload:
    """A file that has reached the server, and has not been handed in yet."""

    digest: str
    name: str

    def __str__(self) -> str:
        return f"{self.digest} {self.name}"

    def attachment(self, access: Access) -> Attachment:
        # Keyed, so that a forged digest names no file of another card or person.
        whose = f"upload\n{access.card.id}\n{access.person.id}\n{self.digest}"
        ref = f"received/{hmac.new(access.run.seed.encode(), whose.encode(), 'sha256').hexdigest()}"
        return Attachment(name=self.name, ref=ref, owner=str(access.run.principal))


@dataclass
class Posted:
    values: MultiDict[str] = field(default_factory=MultiDict)
    # By field: why a file was not taken.
    troubles: dict[str, Text] = field(default_factory=dict)

    def uploads(self, field_name: str) -> list[Upload]:
        written = (one.partition(" ") for one in dict.fromkeys(self.values.getall(f"{field_name}:upload", [])))
        return [Upload(digest, safe_name(name, b"")) for digest, _space, name in written]

    def has_token_of(self, access: Access) -> bool:
        return hmac.compare_digest(self.values.get(":token", "").encode(), access.token.encode())


async def read_post(request: web.Request, access: Access, artifacts: Artifacts) -> Posted:
    """Raises Refused."""
    try:
        if request.content_type == "multipart/form-data":
            return await _read_parts(request, access, artifacts)
        pairs = parse_qsl(_text(await request.read()), keep_blank_values=True, max_num_fields=_MAX_PARTS)
    except (ValueError, AssertionError, HttpProcessingError):
        raise Refused(400, _UNREADABLE) from None
    return Posted(MultiDict((name, _clean(value)) for name, value in pairs))


async def _read_parts(request: web.Request, access: Access, artifacts: Artifacts) -> Posted:
    posted, parts, files, room = Posted(), 0, 0, MAX_TEXT_BYTES
    async for part in await request.multipart():
        parts += 1
        if not isinstance(part, BodyPartReader) or parts > _MAX_PARTS or room < 0:
            raise ValueError("too much")
        name = part.name or ""
        if part.filename is None:
            content = await _content(part, room)
            room -= len(content)
            posted.values.add(name, _clean(_text(content)))
        elif part.filename and posted.has_token_of(access):
            files += 1
            content = await _content(part, MAX_FILE_BYTES) if files <= MAX_FILES else b""
            file_name = safe_name(_clean(part.filename), content)
            if trouble := trouble_with(file_name, content, is_one_too_many=files > MAX_FILES):
                posted.troubles[name] = trouble
            else:
                upload = Upload(hashlib.sha256(content).hexdigest(), file_name)
                kept = upload.attachment(access)
                await artifacts.save(kept.ref, kept.name, content, kept.owner)
                posted.values.add(f"{name}:upload", str(upload))
    if room < 0:
        raise ValueError("too much")
    return posted


async def discard_uploads(running: Running, click: Click) -> None:
    """Once it is handled. A request that takes a file makes a copy of its own."""
    for file in (file for files in click.attachments.values() for file in files):
        await running.store.artifacts.shelf.remove(file.ref)


def trouble_with(name: str, content: bytes, *, is_one_too_many: bool = False) -> Text | None:
    if is_one_too_many or len(content) > MAX_FILE_BYTES:
        return _NOT_ADDED.format(name=name, why=FILE_LIMITS)
    return None if content else _NOT_ADDED.format(name=name, why=_EMPTY)


async def _content(part: BodyPartReader, limit: int) -> bytes:
    """It stops a little past the limit."""
    content = bytearray()
    while len(content) <= limit and not part.at_eof():
        content += await part.read_chunk(2**16)
    return bytes(content)


def _text(content: bytes) -> str:
    return content.decode(errors="replace")


def _clean(value: str) -> str:
    return storable(value).replace("\0", "").replace("\r\n", "\n").strip()
