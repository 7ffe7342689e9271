"""The words by which a tool and a need are compared."""

import re

from engine.nlp.fillers import without_courtesy
from engine.nlp.spans import normalise

# Among few tools, rarity cannot show that these say nothing of the job.
_FILLER = re.compile(
    r"\b(?:a|an|the|this|that|these|those|some|any|i|i'm|me|my|we|our|you|your|it|its|they|their|is|are|was|be|am"
    r"|do|does|have|has|can|could|would|will|should|of|to|for|in|on|at|by|with|from|about|as|and|or|if|so|there"
    r"|what|which|how|want|need|like|help)\b|[的了吗呢吧啊我你这那个是]",
    re.ASCII,
)


def spelt_out(name: str) -> str:
    """`getStockLevel` and `stock_level` as words."""
    return re.sub(r"[_-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)


def telling_words(text: str) -> str:
    return _FILLER.sub(" ", without_courtesy(normalise(text)))
