"""A cost that is shared, so that the figure beside it may be more than the speaker's part."""

import re
from decimal import Decimal

from config.lazy import lazy_pattern
from engine.nlp.numbers import number_of
from engine.nlp.when.words import CARDINAL, SMALL, L, R, count_of

_HALF = (
    rf"(?<!到)一半|对半|{L}(?:halves|halved|50/50|fifty-fifty"
    rf"|half(?![ -](?:an? |day|hour|term|year|board|past|price|marathon))"
    rf"(?! {CARDINAL}| [0-9])(?<!first half)(?<!second half)(?<! a half)){R}"
)
_SHARED = lazy_pattern(
    rf"{_HALF}|{L}aa(?![a-z0-9]| ?(?:batter|电池|[0-9]{{2,4}}(?![0-9元块])|member|flight))"
    r"|[平均分]摊|[平均]分|分之|各[付出]各|我只?(?:承担|负担|[出付](?=[0-9一二三四五六七八九]+[%成]))|我的?那一?份"
    r"|(?:承担|负担|[报出付]销?|只有?|其中) ?(?:[0-9]{1,2} ?%|[一二三四五六七八九]成)"
    rf"|{L}(?:only|just|claim\w*|pays?|paid) [0-9]{{1,2}} ?%(?! (?:vat|tax|tip|service))|% (?:is|was|of it){R}"
    rf"|{L}shared with{R}"
    rf"|{L}(?:(?<!in )(?<!to )split|divided|went dutch|shared? (?:it |the \w+ )?(?:between|among|equally)"
    rf"|my (?:share|part|portion)){R}"
)
_OWN_PART = lazy_pattern(
    rf"(?:{L}my (?:share|part|portion|half)(?:(?: of (?:the )?\w+)?(?: is| was| came to|[,:]))?|{L}i (?:only )?paid"
    r"|我只?(?:[出付]了?|承担|负担)|我的?那一?份[是为]?|[平均分]摊[后完]|aa制?[后完])[ :,]*$"
)
_NUMBER = f"(?:{SMALL}|{CARDINAL})"
_WAYS = lazy_pattern(
    rf"{L}(?:between|among(?:st)?|by) (?:the )?({_NUMBER})(?![0-9])"
    rf"|(?<![0-9.])({_NUMBER})(?: ways| of us| people|个?人|分之一)"
)


def is_shared(text: str, start: int) -> bool:
    """Whether the figure that starts there may be the whole of a cost that was shared."""
    return bool(_SHARED.search(text)) and not _OWN_PART.search(text, max(0, start - 24), start)


def equal_part(text: str, whole: Decimal) -> Decimal | None:
    """One person's part, if the text says how many shared and it comes out evenly."""
    written = [ways[1] or ways[2] for ways in _WAYS.finditer(text)]
    counts = {Decimal(count_of(ways)) if ways.isascii() else number_of(ways) for ways in written}
    counts |= {Decimal(2)} if re.search(_HALF, text) else set()
    if len(counts) != 1 or not (count := counts.pop()):
        return None
    return whole / count if whole * 100 % count == 0 else None
