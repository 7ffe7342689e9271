"""Stored documents. Each begins with its format's number, and is upgraded as it is read.

One that cannot be read is set aside: its row stays as it is, and everything else goes on without it.
"""

import json
import logging
import re
import zlib
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar, cast

from cryptography.exceptions import InvalidTag
from pydantic import TypeAdapter

from config.problems import WorkspaceError
from config.text import STORED
from engine.state.crypto.keyring import KeyGone, Keyring

log = logging.getLogger(__name__)

Document = TypeVar("Document")

# Raise it when a stored field is renamed, removed or given another meaning. Format 1 has no number in front.
FORMAT = 3
_MOST_CACHED = 1000
_HEADER = re.compile(rb"errand/(\d{1,4}) ")
# What reading a document of the wrong shape raises, in an upgrade or in pydantic.
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, zlib.error, WorkspaceError)


class TooNew(Exception):
    """With the number of its format."""


@dataclass(frozen=True)
class Kind(Generic[Document]):
    table: str
    write: Callable[[Document], bytes]
    read: Callable[[bytes], Document]
    # By the format that each upgrades from. Without an entry, the next format is the same.
    upgrades: Mapping[int, Callable[[bytes], bytes]] = field(default_factory=dict)
    # For an immutable document that is read soon after it is written.
    is_cached: bool = False

    def encode(self, document: Document) -> bytes:
        return b"errand/%d " % FORMAT + self.write(document)

    def decode(self, stored: bytes) -> Document:
        header = _HEADER.match(stored)
        version, body = (int(header[1]), stored[header.end() :]) if header else (1, stored)
        if version > FORMAT:
            raise TooNew(version)
        for older in range(version, FORMAT):
            if older in self.upgrades:
                body = self.upgrades[older](body)
        return self.read(body)


def model_kind(table: str, model: type[Document]) -> Kind[Document]:
    """Stored with every field, so that no later default can change it."""
    adapter = TypeAdapter(model)
    return Kind(table, partial(adapter.dump_json, context=STORED), adapter.validate_json)


def json_kind(table: str) -> Kind[Any]:
    return Kind(table, lambda value: json.dumps(value).encode(), json.loads)


@dataclass(frozen=True)
class SetAside:
    table: str
    key: str
    owner: str
    cause: str

    def __str__(self) -> str:
        return f"{self.table} {self.key}: {self.cause}"


class Documents:
    def __init__(self, keyring: Keyring) -> None:
        self._keyring = keyring
        # By table and key. Only this process knows them, so the next one tries each again.
        self.set_aside: dict[tuple[str, str], SetAside] = {}
        self._written: OrderedDict[tuple[str, str, bytes], object] = OrderedDict()

    async def encrypt(self, kind: Kind[Document], document: Document, owner: str, place: str) -> bytes:
        sealed = await self._keyring.encrypt(owner, kind.encode(document), place)
        if kind.is_cached:
            self._written[owner, place, sealed] = document
            if len(self._written) > _MOST_CACHED:
                self._written.popitem(last=False)
        return sealed

    async def decrypt(
        self, kind: Kind[Document], sealed: bytes, owner: str, place: str, key: object = None
    ) -> Document | None:
        """None if it cannot be read. `key` names its row, where `place` does not."""
        if kind.is_cached and (owner, place, sealed) in self._written and self._keyring.has_key_for(owner, sealed):
            return cast(Document, self._written[owner, place, sealed])
        name = place if key is None else str(key)
        try:
            stored = await self._keyring.decrypt(owner, sealed, place)
        except (InvalidTag, KeyGone, ValueError):
            self._put_aside(SetAside(kind.table, name, owner, "it is damaged, or its key is gone"))
            return None
        return self.read(kind, stored, name, owner)

    def read(self, kind: Kind[Document], stored: bytes, key: str, owner: str = "") -> Document | None:
        """For one that is not encrypted. None if it cannot be read."""
        try:
            document = kind.decode(stored)
        except TooNew as error:
            self._put_aside(SetAside(kind.table, key, owner, f"a newer Errand wrote it, in format {error}"))
            return None
        except _MALFORMED as error:
            # Only the error's type, since its text may quote what people wrote.
            cause = f"its content is not what this version of Errand expects ({type(error).__name__})"
            self._put_aside(SetAside(kind.table, key, owner, cause))
            return None
        self.set_aside.pop((kind.table, key), None)
        return document

    def keys_set_aside(self, table: str) -> set[str]:
        return {key for name, key in self.set_aside if name == table}

    def _put_aside(self, row: SetAside) -> None:
        if (row.table, row.key) not in self.set_aside:
            log.error("A stored row cannot be read, and is set aside: %s. See `errand verify`.", row)
        self.set_aside[row.table, row.key] = row
