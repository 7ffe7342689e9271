"""An input as a field of a record."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from config.catalogues import SOURCE_LANGUAGE
from config.text import Text
from config.workflows import RECEIPTS
from engine.contracts.plan import Input
from engine.contracts.redaction import Secret
from engine.nlp.masking import MASK
from engine.nlp.secrets import without
from engine.records.record import Field, Money, Words


def words_of(text: Text | None, secrets: Sequence[Secret] = ()) -> Words:
    if text is None:
        return {}
    kept = {language: words for language, words in text.variants.items() if words != text.en}
    return {language: without(words, secrets) for language, words in ({SOURCE_LANGUAGE: text.en} | kept).items()}


def fields_of(inputs: Mapping[str, Input], secrets: Sequence[Secret]) -> dict[str, Field]:
    has_sensitive = any(given.is_sensitive for given in inputs.values())
    fields = {}
    for name, given in inputs.items():
        # Receipts would give away a sensitive amount.
        is_hidden = given.is_sensitive or (name == RECEIPTS and has_sensitive)
        fields[name] = Field(is_hidden=True) if is_hidden else _field(given.value, given.shown, secrets)
        fields[name].label = words_of(given.label)
        if given.table and not is_hidden:
            fields[name].rows = _rows(given, secrets)
    return fields


def _rows(given: Input, secrets: Sequence[Secret]) -> list[dict[str, Field]]:
    rows = []
    for values, texts in zip(given.value, given.table[1:], strict=False):
        cells = zip(values.items(), texts, strict=False)
        rows.append({name: _field(value, shown, secrets) for (name, value), shown in cells if value is not None})
    return rows


def _field(value: Any, shown: Text, secrets: Sequence[Secret]) -> Field:
    field = Field(shown=words_of(shown, secrets))
    # Its value would tell what its words now hide.
    if any(MASK in words for words in field.shown.values()) and (secrets or isinstance(value, str | int | Decimal)):
        return field
    match value:
        case {"id": str(linked)}:
            field.codes = [linked]
        case {"amount": Decimal() as amount, "currency": str(currency), "base": Decimal() as base}:
            field.money = Money(amount, currency, base)
        case {"start": date() as start, "end": date() as end}:
            # The end itself is not part of it.
            field.days = _moment(start).date(), (_moment(end) - timedelta(seconds=1)).date()
            field.number = value.get("days", value.get("hours"))
        case {"hours": int() | Decimal() as hours}:
            field.number = Decimal(hours)
        case datetime():
            field.days, field.moment = (value.date(), value.date()), value
        case date():
            field.days = value, value
        case bool():
            field.codes = [str(value).lower()]
        case int() | Decimal():
            field.number = Decimal(value)
        case str():
            field.codes = [value]
        case list():
            field.codes = [code for code in value if isinstance(code, str)]
    return field


def _moment(edge: date) -> datetime:
    """A period's edge at midnight is a plain date."""
    return edge if isinstance(edge, datetime) else datetime.combine(edge, time())
