"""Whether two tools do the same job, so that nobody needs to be asked which."""

from functools import lru_cache

from config.tools.base import ToolSpec
from engine.executor.routing.wording import spelt_out, telling_words
from engine.nlp.ngrams import NgramIndex

_SAME_DESCRIPTION = 0.65
# The lesser likeness to the need, as a share of the greater.
_EVEN = 0.8


def interchangeable(first: ToolSpec, second: ToolSpec, need: str) -> bool:
    if first.name == second.name or first.fallback == second.name or second.fallback == first.name:
        return True
    # "Approves an order" and "Cancels an order" read alike too, and a wrong write cannot be taken back.
    if not first.effect == second.effect == "read":
        return False
    if not _read_alike(first.description, second.description):
        return False
    # Sales in the north and sales in the south are one job only until the need says which.
    pair = _index(*(f"{spelt_out(tool.name)} {tool.description}" for tool in (first, second)))
    likeness = pair.cosines([telling_words(need)])[0]
    return bool(likeness.min() >= _EVEN * likeness.max())


@lru_cache(maxsize=1024)
def _read_alike(first: str, second: str) -> bool:
    return bool(_index(first, second).cosines([telling_words(first)])[0, 1] >= _SAME_DESCRIPTION)


@lru_cache(maxsize=256)
def _index(first: str, second: str) -> NgramIndex:
    return NgramIndex([telling_words(first), telling_words(second)])
