"""Results that are slow to derive from a workspace's files, kept in its state folder between commands."""

import hashlib
import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

log = logging.getLogger(__name__)

_DIGEST_BYTES = hashlib.sha256().digest_size


@dataclass(frozen=True)
class Cache:
    """One file for each name. Nothing is encrypted, so never store what was derived from people's messages.

    `inputs` is everything that the content depends on. A file starts with a digest of the inputs and the content, so
    one that is stale, damaged or half written by another process is simply a miss.
    """

    folder: Path

    def read(self, name: str, inputs: bytes) -> bytes | None:
        with suppress(OSError):
            stored = (self.folder / f"{name}.cache").read_bytes()
            digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
            if digest == _digest(inputs, content):
                return content
        return None

    def write(self, name: str, inputs: bytes, content: bytes) -> None:
        # The folder is not created here: made by `sudo errand check`, it would lock the server's user out.
        try:
            (self.folder / f"{name}.cache").write_bytes(_digest(inputs, content) + content)
        except OSError as error:
            log.debug("The %s cache cannot be written: %s", name, error)


def _digest(inputs: bytes, content: bytes) -> bytes:
    return hashlib.sha256(hashlib.sha256(inputs).digest() + content).digest()
