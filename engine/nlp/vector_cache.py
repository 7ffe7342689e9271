"""The embeddings of a workspace's examples, in one file that can always be rebuilt."""

import hashlib
import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

log = logging.getLogger(__name__)

Vectors = NDArray[np.float32]


def _key(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


class VectorCache:
    """`probe` is the embedding of a fixed sentence. A file with another probe came from another model."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def read(self, texts: Iterable[str], probe: Vectors) -> dict[str, Vectors]:
        try:
            with self._file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
                if stored["probe"].shape != probe.shape or not np.allclose(stored["probe"], probe, atol=1e-4):
                    return {}
                vectors = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            return {}
        return {text: vectors[_key(text)] for text in texts if _key(text) in vectors}

    def write(self, vectors: Mapping[str, Vectors], probe: Vectors) -> None:
        # Written aside and renamed, since several processes may share the workspace.
        draft = self._file.with_name(f"{uuid4().hex}.npz")
        try:
            self._file.parent.mkdir(mode=0o700, exist_ok=True)
            np.savez(draft, probe=probe, keys=[_key(text) for text in vectors], vectors=list(vectors.values()))
            draft.replace(self._file)
        except OSError as error:
            log.warning("Embeddings cannot be cached, so each start computes them again: %s", error)
            with suppress(OSError):
                draft.unlink()
