"""What a report measures, and the dimensions by which it can be split."""

import re
from collections.abc import Set as AbstractSet
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator, field_validator, model_validator

from config.fields import Names, Spec
from config.text import Text

Kind = Literal["sum", "count", "distinct", "mean", "min", "max", "last", "percentile", "ratio", "given"]
KINDS: tuple[Kind, ...] = ("sum", "count", "distinct", "mean", "min", "max", "last", "percentile", "ratio", "given")
ROWS = "rows"
MONEY, PERCENT, NUMBER = "money", "percent", "number"

_COMPARISON = re.compile(r"\s*(>=|<=|!=|>|<|=)\s*(.*?)\s*")
_MEANT_SIGNS = {"=>": ">=", "=<": "<=", "≥": ">=", "≤": "<=", "<>": "!=", "≠": "!=", "==": "=", "＞": ">", "＜": "<"}
_MEANT_KINDS = {"median": "percentile: 50, of", "avg": "mean", "average": "mean", "count_distinct": "distinct"}
_A_RATE = re.compile(
    r"(?:(?<=[a-z][ _])rate|(?<![a-z])ratio|率|占比|百分比)(?: ?[(（].*)?$"
    r"|(?<![a-z])(?:pct|percent(?:age|ile)?|median|p(?:50|75|9\d+))(?![a-z])|%"
)

_A_PRICE = re.compile(r"(?<![a-z])(?:room|day|daily|hour(?:ly)?|night(?:ly)?|unit|pay|bill(?:ing)?|flat|run)[ _]rate")


def is_a_rate(column: str) -> bool:
    """By its heading, such as `error_rate` or 转化率."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower()
    return bool(_A_RATE.search(words)) and not _A_PRICE.search(words)


def _number(written: object) -> Decimal | None:
    try:
        number = Decimal(str(written))
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < 18 else None


class InPercent(Decimal):
    """A fraction that was written with a percent sign."""


def _threshold(written: object) -> Decimal:
    text = str(written).strip()
    if (number := _number(text.removesuffix("%"))) is None:
        raise ValueError(f"`{text}` is not a number. Write it as 1200.5 or as 5%.")
    return InPercent(number / 100) if text.endswith("%") else number


Threshold = Annotated[Decimal, PlainValidator(_threshold, json_schema_input_type=float | str), PlainSerializer(str)]


class Condition(NamedTuple):
    """With `=` the cell is one of the values, and with `!=` none of them. The values are all texts or all numbers."""

    column: str
    sign: Literal["=", "!=", ">", ">=", "<", "<="]
    values: tuple[str | Decimal, ...]

    @property
    def is_on_numbers(self) -> bool:
        return isinstance(self.values[0], Decimal)


def _conditions(column: str, written: object) -> list[Condition]:
    """Of a list, every comparison must hold, and one of the plain values."""
    found: list[Condition] = []
    wanted: list[str] = []
    for item in written if isinstance(written, list) else [written]:
        if isinstance(item, dict | list):
            raise ValueError(f'`{column}` needs a value, a list of values, or a comparison such as ">= 500".')
        text = "" if item is None else str(item)
        compared: Any = _COMPARISON.fullmatch(text)
        if slip := next((sign for sign in _MEANT_SIGNS if text.lstrip().startswith(sign)), None):
            raise ValueError(f"`{slip}` is no comparison here. Write `{_MEANT_SIGNS[slip]}`.")
        if not compared or compared[1] == "=":
            wanted.append(compared[2] if compared else text)
        elif compared[1] == "!=":
            found.append(Condition(column, "!=", (compared[2],)))
        elif (number := _number(compared[2])) is None:
            raise ValueError(f'`{text}` compares `{column}` with what is not a number. Write it as ">= 500".')
        else:
            found.append(Condition(column, compared[1], (number,)))
    if not (found or wanted):
        raise ValueError(f"no row can match an empty list. Give `{column}` a value.")
    return [*found, Condition(column, "=", tuple(wanted))] if wanted else found


class Named(Spec):
    label: Text | None = None
    # Further words by which people ask for it, in any language.
    synonyms: Names = []


class Measure(Named):
    """One of its first ten keys says how it is worked out, and from which column."""

    sum: str | None = None
    # `rows`, or a column whose filled cells are counted.
    count: str | None = None
    distinct: str | None = None
    mean: str | None = None
    min: str | None = None
    max: str | None = None
    last: str | None = None
    percentile: Decimal | None = Field(default=None, gt=0, le=100)
    ratio: "str | Measure | None" = None
    # A figure that the source has worked out, such as a rate. Several rows of it make no figure.
    given: str | None = None
    # The column of a percentile, and the denominator of a ratio.
    of: str | None = None
    per: "str | Measure | None" = None
    # How the `last` values of several groups make one, as the stock of all warehouses does.
    across: Literal["sum", "min", "max"] | None = None
    where: dict[str, Any] = {}
    # `money`, `percent`, or words to write after the figure.
    unit: Text | None = None
    good: Literal["up", "down"] | None = None
    # One of the report's `sources`.
    source: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _by_its_own_name(cls, written: object) -> object:
        if isinstance(written, dict) and (other := next((key for key in _MEANT_KINDS if key in written), None)):
            raise ValueError(f"there is no `{other}`. Write `{_MEANT_KINDS[other]}: {written[other]}`.")
        return written

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise ValueError(f"a measure is worked out in one way. Give it one of {', '.join(KINDS)}.")
        for key, kind in (("of", "percentile"), ("per", "ratio")):
            if bool(getattr(self, key)) != (self.kind == kind):
                raise ValueError(f"`{kind}` and `{key}` go together. Add the one, or remove the other.")
        if self.across and self.kind != "last":
            raise ValueError("only `last` has `across`. Remove it.")
        if self.kind == "ratio" and self.source:
            raise ValueError("a ratio has no source of its own. Give `source` to the measures that it divides.")
        _ = self.conditions
        return self

    @property
    def kind(self) -> Kind:
        return next(kind for kind in KINDS if getattr(self, kind) is not None)

    @property
    def column(self) -> str | None:
        """None for a ratio, and for a count of rows."""
        if self.kind == "ratio" or self.count == ROWS:
            return None
        return self.of or str(getattr(self, self.kind))

    @property
    def reads_numbers(self) -> bool:
        return self.kind not in ("count", "distinct", "ratio")

    @property
    def conditions(self) -> list[Condition]:
        return [condition for column, written in self.where.items() for condition in _conditions(column, written)]

    @property
    def parts(self) -> "list[Measure]":
        """What is read from rows: itself, or the two sides of a ratio whose names have been looked up."""
        return [side for side in (self.ratio, self.per) if isinstance(side, Measure)] or [self]

    @property
    def tasks(self) -> AbstractSet[str]:
        """Those that read its sources, in the order of its parts, once its report has looked them up."""
        return dict.fromkeys(part.source for part in self.parts if part.source).keys()

    @property
    def is_a_tally(self) -> bool:
        """Whether it is zero for no rows, and grows with the length of its period."""
        return self.kind in ("sum", "count", "distinct")

    @property
    def adds_up(self) -> bool:
        """Whether the figure of a whole is the sum of its days' and its groups'."""
        return self.kind in ("sum", "count")

    @property
    def adds_rates(self) -> bool:
        """A unit other than percent says that the column is no rate, whatever it is called."""
        if self.unit and self.unit.en != PERCENT:
            return False
        is_added = self.kind == "sum" or self.across == "sum"
        is_called_one = is_a_rate(self.column or "")
        return (is_added and (is_called_one or bool(self.unit))) or (self.kind == "mean" and is_called_one)

    def is_in(self, unit: str) -> bool:
        return self.unit is not None and self.unit.en == unit

    def is_worse(self, change: Decimal) -> bool | None:
        """None if it does not say which way is good, or nothing has changed."""
        return (change > 0) == (self.good == "down") if self.good and change else None


def in_long_form(value: str, written: object) -> object:
    """`Wuhan: 武汉` gives the Chinese for an English value, and `武汉: Wuhan` the English for a Chinese one."""
    if isinstance(written, list):
        first = in_long_form(value, written[0]) if written and isinstance(written[0], str) else {}
        return {**first, "synonyms": written} if isinstance(first, dict) else first
    if isinstance(written, str):
        if written.isascii() == value.isascii():
            return {"label": written}
        return {"label": {"en": value, "zh": written} if value.isascii() else {"en": written, "zh": value}}
    if isinstance(written, dict) and not written.keys() & Named.model_fields.keys():
        return {"label": written}
    return written


class Dimension(Named):
    """It is named after its column."""

    values: dict[str, Named] = {}
    # Those of the report's sources that have the column, if not all do.
    sources: Names = []

    @field_validator("values", mode="before", json_schema_input_type=dict[str, Any])
    @classmethod
    def _in_short_forms(cls, written: object) -> object:
        if not isinstance(written, dict):
            return written
        return {str(value): in_long_form(str(value), label) for value, label in written.items()}


class Figure(Spec):
    """An entry of `figures`: a column's sum, that sum over another column's, or a percentile of its values."""

    of: str
    per: str | None = None
    percentile: int | None = Field(default=None, ge=1, le=100)
    show: Literal["number", "money", "percent"] = "number"

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.per and self.percentile:
            raise ValueError("a figure is a ratio or a percentile. Remove `per` or `percentile`.")
        return self

    @property
    def measure(self) -> Measure:
        unit = Text.same(self.show)
        if self.per:
            return Measure(ratio=Measure(sum=self.of), per=Measure(sum=self.per), unit=unit)
        if self.percentile:
            return Measure(percentile=Decimal(self.percentile), of=self.of, unit=unit)
        return summed(self.of, self.show)


def summed(column: str, unit: str) -> Measure:
    """For a report that names only a column. If that holds rates, it is not added up."""
    if unit != MONEY and is_a_rate(column):
        return Measure(given=column, unit=Text.same(unit))
    return Measure(sum=column, unit=Text.same(unit))


def _column_alone(written: object) -> object:
    return {"of": written} if isinstance(written, str) else written


WrittenFigure = Annotated[Figure, BeforeValidator(_column_alone, json_schema_input_type=str | Figure)]
