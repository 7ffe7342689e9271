"""`reports/*.yaml`: figures from a query, a read tool or a file, posted to groups on a schedule."""

import re
from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from config.fields import Currency, Duration, Name, Names, Percentage, Spec
from config.people import EVERYONE, Person
from config.schedules import WrittenSchedule
from config.text import Text
from config.tools.base import ToolSpec
from config.tools.sql import SqlToolSpec, Statement
from config.tools.table_file import FileFormat, TableFileSpec, table_path

# Only a report's own runs have it.
REPORT_SCOPE = "errand.reports"
ANYWHERE = "anywhere"
Covers = Literal["since_last", "today", "yesterday", "last_week", "last_month", "week_to_date", "month_to_date"]


class Source(FileFormat):
    """One of a read tool, a query and a file."""

    tool: str | None = None
    # For a tool, besides `start` and `end`.
    args: dict[str, Any] = {}
    sql: Statement | None = None
    database: str | None = None
    file: Annotated[str, AfterValidator(table_path)] | None = None
    timeout: Duration = timedelta(minutes=2)
    # The column with each row's currency, where the headings leave that open. False if amounts are converted already.
    currency_column: str | Literal[False] | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.tool, self.sql, self.file))) != 1:
            raise ValueError("a source is one thing. Give it one of `tool`, `sql` and `file`.")
        if bool(self.sql) != bool(self.database):
            raise ValueError("`sql` and `database` go together. Name one of `databases` in errand.yaml.")
        if not self.file and (stray := self.model_fields_set & {*FileFormat.model_fields} - {"total_is_a_name"}):
            raise ValueError(f"only a file has `{min(stray)}`. Remove it.")
        return self


def _tool_or_file(written: object) -> object:
    if not isinstance(written, str):
        return written
    if re.match(r"\s*(select|with)\s", written, re.IGNORECASE):
        return {"sql": written}
    return {"file" if re.search(r"/|\.(csv|tsv|xls.?)$", written, re.IGNORECASE) else "tool": written}


WrittenSource = Annotated[Source, BeforeValidator(_tool_or_file, json_schema_input_type=str | Source)]


class Targets(Spec):
    """A source with a daily target, in the report's `value` column, for each combination of `match`.

    If it has the report's `date` column too, each row is the target of that day alone.
    """

    source: WrittenSource
    match: Names = Field(min_length=1)
    # A fraction: rows more than this far under their target are listed.
    under_by: Percentage = Field(lt=1)


class Limits(Spec):
    """Each day's sum, for each combination of `by`, is an exception when it is outside these."""

    by: Names = []
    below: Decimal | None = None
    above: Decimal | None = None

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.below is None and self.above is None:
            raise ValueError("there is no limit. Add `below`, `above` or both.")
        if self.below is not None and self.above is not None and self.below > self.above:
            raise ValueError("every value would be an exception. Make `below` the smaller of the two.")
        return self


class Top(Spec):
    by: str
    count: int = Field(default=5, ge=1, le=10)


class Measure(Spec):
    """A column's sum, that sum over another column's, or a percentile of its values."""

    of: str
    per: str | None = None
    percentile: int | None = Field(default=None, ge=1, le=100)
    show: Literal["number", "money", "percent"] = "number"

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.per and self.percentile:
            raise ValueError("a figure is a ratio or a percentile. Remove `per` or `percentile`.")
        return self


def _column_alone(written: object) -> object:
    return {"of": written} if isinstance(written, str) else written


WrittenMeasure = Annotated[Measure, BeforeValidator(_column_alone, json_schema_input_type=str | Measure)]


class Ready(Spec):
    """A source whose first value says whether the period's data is all there."""

    source: WrittenSource
    every: Duration = timedelta(minutes=5)
    wait: Duration = timedelta(hours=1)


class Report(Spec):
    name: Name
    title: Text
    # The person who answers for it, and hears when it goes wrong.
    owner: str
    # Gives the time zone and the calendar. Left out, it is the owner's.
    office: str | None = None
    schedule: WrittenSchedule | None = None
    covers: Covers | None = None
    post: Literal["always", "exceptions"] = "always"
    to: Names = []
    # The roles and people who may ask for it, and those who may subscribe groups to it. The owner may do both.
    readers: Names = []
    editors: Names = []
    # Where else than `to` it may be posted: groups, or `anywhere`.
    places: Names = []
    scopes: Names = []
    source: WrittenSource
    ready: Ready | None = None
    date: str
    value: str
    currency: Currency | None = None
    # More headline figures.
    figures: dict[str, WrittenMeasure] = Field(default={}, max_length=14)
    # A column with the time at which each row was loaded.
    loaded_at: str | None = None
    # What a day without rows means.
    no_rows: Literal["missing", "zero"] = "missing"
    # With `working`, the office's days off need no rows, and have no daily target or lower limit.
    days: Literal["all", "working"] = "all"
    chart_by: str | None = None
    trend_days: int = Field(default=14, ge=0, le=400)
    # One of `figures` to draw in the trend, instead of `value`.
    trend_of: str | None = None
    granularity: Literal["day", "week", "month"] | None = None
    top: Top | None = None
    targets: Targets | None = None
    limits: Limits | None = None
    # True lets the language model reword the summary.
    reword: bool = False
    # How columns are headed, where their own names will not do.
    labels: dict[str, Text] = {}

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.post == "exceptions" and not (self.targets or self.limits):
            raise ValueError("it could never have an exception to post. Add `targets` or `limits`.")
        if self.ready and self.ready.source.file:
            raise ValueError("a file cannot say whether data is ready. Use a query or a tool in `ready`.")
        if self.trend_of and self.trend_of not in self.figures:
            raise ValueError(f"`{self.trend_of}` is not one of `figures`. Add it there, or remove `trend_of`.")
        return self

    @property
    def sources(self) -> dict[str, Source]:
        """By the task that reads each."""
        named = {"ready": self.ready.source if self.ready else None, "query": self.source}
        named["query_targets"] = self.targets.source if self.targets else None
        return {task_id: source for task_id, source in named.items() if source}

    @property
    def name_columns(self) -> list[str]:
        named = [self.chart_by, self.top.by if self.top else None, *(self.targets.match if self.targets else [])]
        named += self.limits.by if self.limits else []
        return [column for column in dict.fromkeys(named) if column]

    @property
    def number_columns(self) -> list[str]:
        parts = [column for measure in self.figures.values() for column in (measure.of, measure.per) if column]
        return list(dict.fromkeys([self.value, *parts]))

    def tool_for(self, task_id: str) -> str:
        return self.sources[task_id].tool or f"{self.name}:{task_id}"

    def own_tools(self) -> list[ToolSpec]:
        """Its queries and files, as tools that only it can call."""
        tools: list[ToolSpec] = []
        for task_id, source in self.sources.items():
            common: dict[str, Any] = {"name": "source", "description": f"A source of the report {self.name}"}
            common |= {"effect": "read", "scopes": [REPORT_SCOPE], "timeout": source.timeout, "owner": self.owner}
            if source.sql:
                tool: ToolSpec = SqlToolSpec(kind="sql", database=source.database or "", sql=source.sql, **common)
            elif source.file:
                written = FileFormat(**source.model_dump(include={*FileFormat.model_fields}))
                common |= {"path": source.file, "format": written, "currency": self.currency}
                common |= {"currency_column": source.currency_column or None}
                tool = TableFileSpec(kind="file", **self._columns(task_id), **common)
            else:
                continue
            tools.append(tool.model_copy(update={"name": self.tool_for(task_id)}))
        return tools

    def _columns(self, task_id: str) -> dict[str, Any]:
        if task_id == "query_targets" and self.targets:
            return {"dates": [], "numbers": [self.value], "texts": self.targets.match, "optional_date": self.date}
        dates = list(filter(None, [self.date, self.loaded_at]))
        texts = [column for column in self.name_columns if column not in dates]
        return {"dates": dates, "numbers": self.number_columns, "texts": texts}

    def is_owned_by(self, person: Person) -> bool:
        return person.id == self.owner.lower()

    def may_be_edited_by(self, person: Person) -> bool:
        return self.is_owned_by(person) or _is_among(person, self.editors)

    def may_be_read_by(self, person: Person) -> bool:
        return self.may_be_edited_by(person) or _is_among(person, self.readers)


def _is_among(person: Person, names: Iterable[str]) -> bool:
    return any(name.lower() in (EVERYONE, person.id, *person.roles) for name in names)
