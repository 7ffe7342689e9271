"""Replies to an IMAP FETCH, and the attachments that a BODYSTRUCTURE describes (RFC 3501, section 7.4.2)."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from engine.executor.kinds.mail.headers import parameter

_TOKEN = re.compile(rb'[()]|"(?:[^"\\]|\\.)*"|[^\s()"\[]+(?:\[[^\]]*\])?')
_MAX_DEPTH = 10


@dataclass(frozen=True)
class Part:
    section: str
    name: str
    encoding: bytes
    encoded_size: int


def fetched(reply: Iterable[Any]) -> dict[int, dict[bytes, Any]]:
    """Each message's items, by its UID. Whatever section was asked for is under BODY."""
    messages: dict[int, dict[bytes, Any]] = {}
    for items in _nested(reply):
        if isinstance(items, list):
            named = {name.upper().partition(b"[")[0]: value for name, value in _pairs(items).items()}
            # The server may also mention, unasked, that another program changed a message's flags.
            if b"UID" in named and named.keys() - {b"UID", b"FLAGS", b"MODSEQ"}:
                messages.setdefault(int(named[b"UID"]), {}).update(named)
    return messages


def attachments(body: list[Any], path: tuple[int, ...] = (), *, is_message: bool = True) -> Iterator[Part]:
    if len(path) > _MAX_DEPTH:
        return
    if isinstance(body[0], list):
        for number, child in enumerate(takewhile(lambda item: isinstance(item, list), body), 1):
            yield from attachments(child, (*path, number), is_message=False)
        return
    path = (*path, 1) if is_message else path
    main, sub, parameters, content_id, _, encoding, size, *rest = body
    if (main.lower(), sub.lower()) == (b"message", b"rfc822") and rest[1:] and isinstance(rest[1], list):
        yield from attachments(rest[1], path)
        return
    shown, details = next((item for item in rest if isinstance(item, list) and len(item) == 2), (b"", None))
    name = parameter(_pairs(details), b"filename") or parameter(_pairs(parameters), b"name")
    is_logo = main.lower() == b"image" and content_id and shown.lower() != b"attachment"
    if name and not is_logo:
        yield Part(".".join(map(str, path)), _without_folders(name), encoding.lower(), int(size))


def _without_folders(name: str) -> str:
    return "".join(filter(str.isprintable, re.split(r"[/\\]", name)[-1])).strip(". ")[-200:] or "attachment"


def _pairs(items: Any) -> dict[bytes, Any]:
    return {name.lower(): value for name, value in zip(items[::2], items[1::2], strict=False)} if items else {}


def _nested(reply: Iterable[Any]) -> list[Any]:
    """imaplib gives lines, and a (line, literal) pair wherever a line ends in {size}. NIL becomes empty."""
    stack: list[list[Any]] = [[]]
    for piece in filter(None, reply):
        line, *literal = (piece[0].rpartition(b"{")[0], piece[1]) if isinstance(piece, tuple) else (piece,)
        for token in _TOKEN.findall(line):
            if token == b"(":
                stack.append([])
                stack[-2].append(stack[-1])
            elif token == b")":
                stack.pop()
            elif token.startswith(b'"'):
                stack[-1].append(re.sub(rb"\\(.)", rb"\1", token[1:-1]))
            else:
                stack[-1].append(b"" if token.upper() == b"NIL" else token)
        stack[-1] += literal
    return stack[0]
