"""Sentence embeddings, from the `semantic` extra."""

import logging
import threading
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from config.language_model import Routing
from engine.nlp.vector_cache import VectorCache, Vectors

log = logging.getLogger(__name__)

CACHE_FILE = ".errand/embeddings.npz"
_FIX = (
    "Set {setting} to a sentence-transformers name that this machine can download, or to a folder that holds "
    "the model, and restart. To do without, set it to `none`."
)
# Its embedding tells one model from another, even when a folder or a name gets new weights.
_PROBE = "which model is this? 这是哪个模型?"


class ModelUnavailable(Exception):
    """The text names the cause and the fix."""


def _load(source: str, kind: str) -> Any:
    import sentence_transformers
    from transformers.utils import logging as transformers_logging

    transformers_logging.disable_progress_bar()
    model_of = getattr(sentence_transformers, kind)
    try:
        # Tried first, because a server that cannot reach the hub would wait out its retries at every start.
        return model_of(source, device="cpu", local_files_only=True)
    except (OSError, ValueError):
        if Path(source).is_absolute():
            raise
        return model_of(source, device="cpu")


def load_model(source: str, kind: str = "SentenceTransformer", setting: str = "routing.model") -> Any:
    try:
        return _load(source, kind)
    except Exception as error:  # The hub client, torch and each file format have errors of their own.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        problem = (
            f"The model {source} cannot be loaded ({type(error).__name__}: {cause}). {_FIX.format(setting=setting)}"
        )
        raise ModelUnavailable(problem) from error


class Embedder:
    """Loads its model on first use, which takes seconds: call it from a thread."""

    def __init__(self, source: str, cache_file: Path | None) -> None:
        self.source = source
        # Why the model cannot be used, with the fix. It is known only after the first use.
        self.problem: str | None = None
        self._cache = VectorCache(cache_file) if cache_file else None
        self._model: Any = None
        # The router and each source of answers ask about the same message.
        self._encode_one = lru_cache(maxsize=8)(self._encode)
        # The model's tokenizer is not thread-safe.
        self._lock = threading.Lock()

    def describe(self) -> str:
        """Which router is active. It loads the model to find out."""
        if self.embed([_PROBE]) is None:
            return f"character n-grams only. {self.problem}"
        return f"character n-grams and embeddings from {self.source}"

    def fingerprint(self) -> bytes:
        """It tells one model from another, and is empty if the model cannot be loaded."""
        probe = self.embed([_PROBE])
        return b"" if probe is None else np.rint(1000 * probe).astype(np.int16).tobytes()

    def embed(self, texts: Sequence[str]) -> Vectors | None:
        """A unit vector for each text, or None if the model cannot be loaded. Nothing goes to disk."""
        with self._lock:
            if self._model is None and self.problem is None:
                self._open()
            if self._model is None:
                return None
            return np.array(self._encode_one(texts[0]) if len(texts) == 1 else self._encode(*texts), dtype=np.float32)

    def _encode(self, *texts: str) -> Any:
        return self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)

    def embed_examples(self, texts: Sequence[str]) -> Vectors | None:
        """As `embed`, through the cache on disk. Never give it what people wrote to the bot."""
        if self._cache is None:
            return self.embed(texts)
        if (probe := self.embed([_PROBE])) is None:
            return None
        known = self._cache.read(texts, probe[0])
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        if missing and (fresh := self.embed(missing)) is not None:
            known.update(zip(missing, fresh, strict=True))
            self._cache.write(known, probe[0])
        return np.array([known[text] for text in texts], dtype=np.float32)

    def _open(self) -> None:
        try:
            self._model = load_model(self.source)
        except ModelUnavailable as error:
            self.problem = str(error)
            log.warning("Routing by character n-grams only. %s", self.problem)


def open_embedder(routing: Routing, root: Path, *, cached: bool = True) -> Embedder | None:
    """None without the extra, or when the settings turn embeddings off. It loads nothing."""
    if not routing.wants_embeddings or find_spec("sentence_transformers") is None:
        return None
    return Embedder(source_of(routing.model, root), root / CACHE_FILE if cached else None)


def source_of(model: str, root: Path) -> str:
    folder = root / Path(model).expanduser()
    return str(folder.resolve()) if folder.is_dir() or model.startswith((".", "/", "~")) else model


def describe_router(routing: Routing, embedder: Embedder | None) -> str:
    if embedder:
        return embedder.describe()
    if not routing.wants_embeddings:
        return "character n-grams only, since routing.model is `none`"
    return "character n-grams only. For embeddings too: pip install 'errand-bot[semantic]'"
