"""A model that reads a question and a passage together, with the `semantic` extra."""

import logging
import threading
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from config.language_model import Routing
from engine.nlp.embeddings import ModelUnavailable, load_model, source_of

log = logging.getLogger(__name__)

# With the number of passages, it bounds the time of an answer.
_MOST_TOKENS = 160


class Reranker:
    def __init__(self, source: str) -> None:
        self.source = source
        # Why the model cannot be used, with the fix. It is known only after `load`.
        self.problem: str | None = None
        self._model: Any = None
        # The model's tokenizer is not thread-safe.
        self._lock = threading.Lock()

    def load(self) -> bool:
        """It takes seconds the first time."""
        if self._model is None and self.problem is None:
            try:
                self._model = _quantized(load_model(self.source, "CrossEncoder", "routing.reranker"))
            except ModelUnavailable as error:
                self.problem = f"Passages of documents are not reranked. {error}"
                log.warning("%s", self.problem)
        return self._model is not None

    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        """For each text, the log odds that it answers."""
        pairs = [(question, text) for text in texts]
        with self._lock:
            scores = self._model.predict(pairs, activation_fn=lambda logits: logits, show_progress_bar=False)
        return list(map(float, scores))


def _quantized(model: Any) -> Any:
    """With 8-bit weights it is several times as fast. Some builds of torch have none."""
    import torch

    model.max_seq_length = _MOST_TOKENS
    with warnings.catch_warnings(action="ignore"), suppress(AttributeError, RuntimeError):
        torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, inplace=True)
    return model


def open_reranker(routing: Routing, root: Path) -> Reranker | None:
    """It loads nothing."""
    return None if routing.reranker.strip().lower() == "none" else Reranker(source_of(routing.reranker, root))
