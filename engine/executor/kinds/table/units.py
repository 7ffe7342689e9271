"""The unit that a file states for all its amounts, outside its table: 单位：万元, or "Amounts in USD"."""

import re
import unicodedata
from collections.abc import Sequence

from engine.executor.kinds.table.currencies import unit_named

_LABEL = r"(?:[单單]位|[币幣][种種别別]|[货貨][币幣]|\b(?:currency(?: code)?|ccy|units?|scale)\b)"
_ONLY_A_LABEL = re.compile(rf"{_LABEL} ?:?$", re.IGNORECASE)
_STATED = re.compile(
    rf"(?:{_LABEL} ?(?::|=|均?[为是]|is\b)? ?|\bin |\(| (?=\S*元$))"
    rf"(?=(?P<unit>.+?)(?:{_LABEL} ?:|[,;、。()]|\.?$|\. | unless| except))",
    re.IGNORECASE,
)
_RATE = re.compile(r"\b(?:rates?|fx)\b|[汇匯]率", re.IGNORECASE)


def units_in(cells: Sequence[object]) -> list[str]:
    """A title that merely mentions a currency states no unit."""
    texts = [" ".join(unicodedata.normalize("NFKC", str(cell)).split()) for cell in cells if cell is not None]
    texts = list(filter(None, texts))
    phrases = [texts[0]] if len(texts) == 1 and not texts[0].isdigit() else []
    for before, text in zip(["", *texts], texts, strict=False):
        if _RATE.search(text):
            continue
        if _ONLY_A_LABEL.search(before):
            phrases.append(text)
        phrases += [found["unit"].strip() for found in _STATED.finditer(text)]
    return [phrase for phrase in dict.fromkeys(phrases) if unit_named(phrase, None)]
