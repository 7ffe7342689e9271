"""Whether a record has the words that someone is looking for."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal

from engine.nlp.masking import MASK
from engine.records.record import Field, RequestRecord

_FIGURE = re.compile(r"[$£€¥]?([0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?)[元块]?")


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def has_words(texts: Iterable[str], words: str) -> bool:
    whole = folded("\n".join(texts).replace(MASK, "\n"))
    return all(word in whole for word in folded(words).split())


def texts_of(field: Field) -> list[str]:
    return [*field.shown.values(), *field.codes]


def mentions(record: RequestRecord, words: str) -> bool:
    """Every word is in an input, the title, a reference, or the name of someone involved. 6000 finds ¥6,000.00."""
    texts = [record.id, *record.title.values(), *record.names, *record.names.values(), *record.references]
    texts += [text for field in record.fields.values() for text in texts_of(field)]
    return all(has_words(texts, word) or _has_figure(record, word) for word in folded(words).split())


def _has_figure(record: RequestRecord, word: str) -> bool:
    figure = _FIGURE.fullmatch(word)
    return figure is not None and Decimal(figure[1].replace(",", "")) in _figures(record.fields.values())


def _figures(fields: Iterable[Field]) -> Iterator[Decimal | None]:
    for field in fields:
        yield from (field.money.amount, round(field.money.base, 2)) if field.money else [field.number]
        yield from _figures(cell for row in field.rows for cell in row.values())
