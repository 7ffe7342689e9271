"""The attachments that a BODYSTRUCTURE describes (RFC 3501, section 7.4.2), so that only they are downloaded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from imapclient.response_types import BodyData

from engine.executor.kinds.mail.headers import parameter

_MAX_DEPTH = 10


@dataclass(frozen=True)
class Part:
    section: str
    name: str
    encoding: bytes
    encoded_size: int


def attachments(body: BodyData, path: tuple[int, ...] = (), *, is_message: bool = True) -> Iterator[Part]:
    if len(path) > _MAX_DEPTH:
        return
    if body.is_multipart:
        for number, child in enumerate(body[0], 1):
            yield from attachments(child, (*path, number), is_message=False)
        return
    path = (*path, 1) if is_message else path
    fields: list[Any] = [b"" if item is None else item for item in body]
    main, sub, parameters, content_id, _, encoding, size, *rest = fields
    if (main.lower(), sub.lower()) == (b"message", b"rfc822") and rest[1:] and isinstance(rest[1], tuple):
        yield from attachments(BodyData.create(rest[1]), path)
        return
    pairs: list[Any] = [item for item in rest if isinstance(item, tuple) and len(item) == 2]
    disposition, details = pairs[0] if pairs else (b"", None)
    name = parameter(list(details or ()), "filename") or parameter(list(parameters or ()), "name")
    is_logo = main.lower() == b"image" and content_id and (disposition or b"").lower() != b"attachment"
    if name and not is_logo:
        yield Part(".".join(map(str, path)), _without_folders(name), encoding.lower(), int(size))


def _without_folders(name: str) -> str:
    last = re.split(r"[/\\]", name)[-1]
    return "".join(filter(str.isprintable, last)).strip(". ")[-200:] or "attachment"
