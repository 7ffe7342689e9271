"""Whether two tools do the same job, so that nobody needs to be asked which."""

from functools import lru_cache

from config.tools.base import ToolSpec
from engine.executor.routing.wording import spelt_out, telling_words
from engine.nlp.ngrams import NgramIndex

_SAME_DESCRIPTION = 0.65
# The lesser likeness to the need, as a share of the greater.
_EVEN = 0.8


def interchangeable(one: ToolSpec, other: ToolSpec, need: str) -> bool:
    if one.name == other.name or one.fallback == other.name or other.fallback == one.name:
        return True
    # "Approves an order" and "Cancels an order" read alike too, and a wrong write cannot be taken back.
    if not one.effect == other.effect == "read":
        return False
    if not _read_alike(one.description, other.description):
        return False
    # Sales in the north and sales in the south are one job only until the need says which.
    pair = _index(*(f"{spelt_out(tool.name)} {tool.description}" for tool in (one, other)))
    likeness = pair.cosines([telling_words(need)])[0]
    return bool(likeness.min() >= _EVEN * likeness.max())


@lru_cache(maxsize=1024)
def _read_alike(one: str, other: str) -> bool:
    return bool(_index(one, other).cosines([telling_words(one)])[0, 1] >= _SAME_DESCRIPTION)


@lru_cache(maxsize=256)
def _index(one: str, other: str) -> NgramIndex:
    return NgramIndex([telling_words(one), telling_words(other)])
