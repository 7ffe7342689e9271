"""Files: those that runs make, and those that people send."""

import asyncio
import contextlib
import os
import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from cryptography.exceptions import InvalidTag

from config.artifacts import ArtifactSettings
from engine.contracts.delivery import Attachment
from engine.state.bucket import Bucket
from engine.state.crypto.keyring import KeyGone, Keyring

_IMAGE_SIGNATURES = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff")


class Shelf(Protocol):
    """Keeps bytes. A missing file raises FileNotFoundError, and any other trouble another OSError."""

    async def put(self, ref: str, content: bytes) -> None: ...

    async def get(self, ref: str) -> bytes: ...

    async def remove(self, ref: str) -> None: ...

    async def listing(self) -> dict[str, datetime]:
        """When each was written."""


class ArtifactStore:
    def __init__(self, shelf: Shelf, keyring: Keyring) -> None:
        self.shelf, self._keyring = shelf, keyring

    async def save(self, ref: str, name: str, content: bytes, owner: str | None = None) -> Attachment:
        kept = await self._keyring.encrypt(owner, content, ref) if owner else content
        await self.shelf.put(inside(ref), kept)
        return Attachment(name=name, ref=ref, is_image=content.startswith(_IMAGE_SIGNATURES), owner=owner)

    async def read(self, attachment: Attachment) -> bytes:
        kept = await self.shelf.get(inside(attachment.ref))
        try:
            return await self._keyring.decrypt(attachment.owner, kept, attachment.ref) if attachment.owner else kept
        except (InvalidTag, KeyGone):
            raise FileNotFoundError("The file is not under this key.") from None


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root

    async def put(self, ref: str, content: bytes) -> None:
        await asyncio.to_thread(self._write, self._root / ref, content)

    async def get(self, ref: str) -> bytes:
        return await asyncio.to_thread((self._root / ref).read_bytes)

    async def remove(self, ref: str) -> None:
        (path := self._root / ref).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            while (path := path.parent) != self._root:
                path.rmdir()

    async def listing(self) -> dict[str, datetime]:
        return await asyncio.to_thread(self._listing)

    def _listing(self) -> dict[str, datetime]:
        found = {}
        for path in self._root.rglob("[!.]*"):
            with contextlib.suppress(FileNotFoundError):
                if path.is_file():
                    found[path.relative_to(self._root).as_posix()] = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        return found

    def _write(self, path: Path, content: bytes) -> None:
        self._root.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.parent.mkdir(parents=True, exist_ok=True)
        # Two workers may write the same file, and a third be reading it.
        with (draft := path.with_name(f".{secrets.token_hex(8)}")).open("wb") as file:
            file.write(content)
            file.flush()
            # A row is about to say that the file exists.
            os.fsync(file.fileno())
        draft.replace(path)


class FolderArtifacts(ArtifactStore):
    def __init__(self, root: Path, keyring: Keyring) -> None:
        super().__init__(Folder(root), keyring)


def open_artifacts(settings: ArtifactSettings, folder: Path, keyring: Keyring) -> ArtifactStore:
    return ArtifactStore(Bucket(settings), keyring) if settings.url else FolderArtifacts(folder, keyring)


def inside(ref: str) -> str:
    if ref.startswith("/") or ".." in ref.split("/"):
        raise FileNotFoundError("A file's reference leads out of the store.")
    return ref
