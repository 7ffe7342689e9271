"""Each number in a sentence, with the currency that is written on it."""

import re
from dataclasses import dataclass

from config.lazy import lazy_pattern
from engine.nlp.currencies import GENERIC, currency_at, currency_before
from engine.nlp.numbers import NUMBER
from engine.nlp.spans import Span

SCALES = {"hundred": 100, "thousand": 1000, "grand": 1000, "million": 10**6}
_FIGURE = lazy_pattern(
    rf"(?P<number>(?>(?!(?<=[a-z])\.){NUMBER}))(?: (?P<scale>{'|'.join(SCALES)})\b)?"
    r"(?P<vague>[多几来余毛角](?![谢回])|分(?!钟)| ?(?:p|pence|cents?)(?![a-z./]))?"
)
_LONGEST_CODE = 3
_MINUS = lazy_pattern(r"(?:(?<![a-z0-9])[-−–]|负)$")
_GAP = lazy_pattern(r"(?:(?<=[a-z])\.)?:? ?(?:(?<![a-z0-9])[-−–])?$")


@dataclass(frozen=True)
class Figure:
    number: str
    scale: str | None
    # What makes it inexact, or a part of the currency's unit: 100多, 80 pence.
    vague: str | None
    is_negative: bool
    before: str | None
    after: str | None

    @property
    def names(self) -> list[str]:
        return [name for name in (self.before, self.after) if name]


def read_figures(text: str) -> list[Span[Figure]]:
    found: list[Span[Figure]] = []
    for match in _FIGURE.finditer(text):
        taken = found[-1].end if found else 0
        if match.start() < taken:
            continue
        gap = _GAP.search(text, max(taken, match.start() - 4), match.start())
        before = currency_before(text, gap.start() if gap else match.start())
        before = before if before and before.start >= taken else None
        after = _currency_after(text, match.end(), has_one=bool(before))
        start = before.start if before else match.start()
        minus = _MINUS.search(text, max(taken, start - 1), start)
        is_negative = bool(minus or _MINUS.search(text, max(start, match.start() - 1), match.start()))
        names = before.value if before else None, after.value if after else None
        figure = Figure(match["number"], match["scale"], match["vague"], is_negative, *names)
        found.append(Span(minus.start() if minus else start, after.end if after else match.end(), figure))
    return found


def _currency_after(text: str, end: int, *, has_one: bool) -> Span[str] | None:
    start = len(text) - len(text[end:].lstrip(" "))
    name = currency_at(text, start)
    if not name or name.value in GENERIC:
        return name
    # Between two numbers, a sign or a code belongs to the second: "lunch for 2 £ 40", "ref 48213 GBP 20".
    may_lead = len(name.value) <= _LONGEST_CODE
    leads = may_lead and (start > end or has_one) and re.match(r"\.? ?[0-9]", text[name.end : name.end + 3])
    return None if leads and currency_before(text, name.end) else name
