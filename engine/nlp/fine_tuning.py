"""Contrastive fine-tuning: it draws one label's examples together, and away from those of the others."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

STEPS = 60
_LABELS_PER_STEP = 16
_LEARNING_RATE = 3e-5
_TEMPERATURE = 0.05


def fine_tune(model: Any, examples_by_label: Sequence[Sequence[str]]) -> Iterator[float]:
    """Changes a SentenceTransformer in place, and yields each step's loss. A label needs two examples or more."""
    import torch

    torch.manual_seed(0)
    dice = random.Random(0)
    # The token table is most of the model, and the examples use too little of it to improve it.
    weights = [weight for name, weight in model.named_parameters() if "embeddings" not in name]
    model.requires_grad_(False)
    for weight in weights:
        weight.requires_grad_(True)
    optimiser = torch.optim.AdamW(weights, _LEARNING_RATE)
    model.train()
    for _ in range(STEPS):
        labels = dice.sample(examples_by_label, min(_LABELS_PER_STEP, len(examples_by_label)))
        firsts, seconds = zip(*(dice.sample(examples, 2) for examples in labels), strict=True)
        size = 2 * len(labels)
        vectors = torch.nn.functional.normalize(model(model.preprocess([*firsts, *seconds]))["sentence_embedding"])
        # Each sentence must pick its partner out of the batch, and may not pick itself.
        logits = vectors @ vectors.T / _TEMPERATURE - 1e4 * torch.eye(size)
        loss = torch.nn.functional.cross_entropy(logits, (torch.arange(size) + len(labels)) % size)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        yield float(loss.detach())
    model.eval()
