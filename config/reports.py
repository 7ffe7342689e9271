"""`reports/*.yaml`: measures of rows from queries, read tools or files, posted to groups on a schedule."""

from collections.abc import Iterable
from datetime import timedelta
from functools import cached_property
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, PlainSerializer, PlainValidator, model_validator

from config.alerts import Alert
from config.fields import Currency, Duration, Identifier, Name, Names, Percentage, Spec, parse_duration
from config.measures import MONEY, NUMBER, PERCENT, Dimension, InPercent, Measure, Threshold, WrittenFigure, summed
from config.people import EVERYONE, Person
from config.problems import suggest
from config.report_sources import Columns, Source, WrittenSource
from config.schedules import WrittenSchedule
from config.text import Text
from config.tools.base import ToolSpec
from config.tools.prometheus import AT, WINDOW

# Only a report's own runs have it.
REPORT_SCOPE = "errand.reports"
ANYWHERE = "anywhere"
# The tasks that read `source`, the targets, and whether data is ready. One of `sources` is read by `query_NAME`.
MAIN, TARGETS, READY = "query", "query_targets", "ready"
Covers = Literal["since_last", "today", "yesterday", "last_week", "last_month", "week_to_date", "month_to_date"]
_MINUTE = timedelta(minutes=1)


def _days_or_window(written: object) -> object:
    if written in get_args(Covers):
        return written
    try:
        length = parse_duration(written)
    except ValueError:
        choices = ", ".join(get_args(Covers))
        raise ValueError(f"`{written}` is no period. Write one of {choices}, or a length such as 15m.") from None
    if length % _MINUTE or length > timedelta(days=1):
        raise ValueError(f"`{written}` is no usable length. Write whole minutes, from 1m to 24h.")
    return length


WrittenCovers = Annotated[
    Covers | timedelta, PlainValidator(_days_or_window, json_schema_input_type=Covers | str), PlainSerializer(str)
]


class Section(Spec):
    # Left out, it is the report's first.
    measure: str | None = None


class Targets(Section):
    """A source with a target for each combination of `match`. That of a sum or a count is for one day.

    If it has the report's `date` column too, each row is the target of that day alone.
    """

    source: WrittenSource
    match: Names = Field(min_length=1)
    # Left out, it is the column that the measure sums, or else is named after the measure.
    column: str | None = None
    # Fractions: what is more than this far under, or over, its target is listed.
    under_by: Percentage | None = Field(default=None, lt=1)
    over_by: Percentage | None = None

    @model_validator(mode="after")
    def _has_a_side(self) -> Self:
        if (self.under_by is None) == (self.over_by is None):
            raise ValueError("a target is missed on one side. Give it one of `under_by` and `over_by`.")
        return self


class Limits(Section):
    """Each day's figure, for each combination of `by`, is an exception when it is outside these."""

    by: Names = []
    below: Threshold | None = None
    above: Threshold | None = None

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.below is None and self.above is None:
            raise ValueError("there is no limit. Add `below`, `above` or both.")
        if self.below is not None and self.above is not None and self.below > self.above:
            raise ValueError("every value would be an exception. Make `below` the smaller of the two.")
        return self


class Top(Section):
    by: str
    count: int = Field(default=5, ge=1, le=10)
    order: Literal["highest", "lowest"] = "highest"


class Table(Spec):
    """A line for each combination of `by`, the worst first."""

    by: Names = Field(min_length=1)
    # Left out, they are those of the headline.
    measures: Names = []
    sort_by: str | None = None


class Ready(Spec):
    """A source whose first value says whether the period's data is all there."""

    source: WrittenSource
    every: Duration = timedelta(minutes=5)
    wait: Duration = timedelta(hours=1)


class OwnRows(Spec):
    """Limits each reader to the rows with certain values in one column. The owner and the editors see all."""

    column: str
    # What the column holds: a column of the people file, or with `team`, the id of the reader or of anyone under them.
    holds: str | None = None
    # Further values, by person or role.
    values: dict[str, Names] = {}
    # The people and roles who see all rows, and those who are sent their own whenever the report is due.
    all: Names = []
    send_to: Names = []

    @model_validator(mode="after")
    def _gives_rows(self) -> Self:
        if not (self.holds or self.values):
            raise ValueError("no reader would have any rows. Add `holds` or `values`.")
        return self


class Report(Spec):
    name: Name
    title: Text
    # The person who answers for it, and hears when it goes wrong.
    owner: str
    # Gives the time zone and the calendar. Left out, it is the owner's.
    office: str | None = None
    schedule: WrittenSchedule | None = None
    covers: WrittenCovers | None = None
    post: Literal["always", "exceptions"] = "always"
    to: Names = []
    # The roles and people who may ask for it, and those who may subscribe groups to it. The owner may do both.
    readers: Names = []
    editors: Names = []
    own_rows: OwnRows | None = None
    # Where else than `to` it may be posted: groups, or `anywhere`.
    places: Names = []
    scopes: Names = []
    source: WrittenSource | None = None
    sources: dict[Identifier, WrittenSource] = Field(default={}, max_length=10)
    ready: Ready | None = None
    # The column that dates each row. A Prometheus query needs none.
    date: str = AT
    # The short way to name measures: a column to sum, and more headline figures.
    value: str | None = None
    figures: dict[str, WrittenFigure] = Field(default={}, max_length=14)
    measures: dict[str, Measure] = Field(default={}, max_length=40)
    dimensions: dict[str, Dimension | None] = Field(default={}, max_length=12)
    currency: Currency | None = None
    # A column with the time at which each row was loaded.
    loaded_at: str | None = None
    # What a day without rows means.
    no_rows: Literal["missing", "zero"] = "missing"
    # With `working`, the office's days off need no rows, and have no daily target or lower limit.
    days: Literal["all", "working"] = "all"
    # Left out, it has every measure.
    headline: Names | None = Field(default=None, max_length=15)
    table: Table | None = None
    chart_by: str | None = None
    trend_days: int = Field(default=14, ge=0, le=400)
    # The measures to draw, instead of the first.
    chart_of: str | None = None
    trend_of: str | None = None
    granularity: Literal["day", "week", "month"] | None = None
    top: Top | None = None
    targets: Targets | None = None
    limits: Limits | None = None
    alerts: dict[Identifier, Alert] = Field(default={}, max_length=20)
    # True lets the language model reword the summary.
    reword: bool = False
    # How columns are headed, where their own names will not do.
    labels: dict[str, Text] = {}

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not (self.source or self.sources):
            raise ValueError("`source` is missing. Add a query, a read tool or a file.")
        if not (self.value or self.measures):
            raise ValueError("there is nothing to report. Add `measures`, or `value` with a column to sum.")
        if "targets" in self.sources:
            raise ValueError("`targets` is kept for the source of targets. Give this one another name.")
        if self.post == "exceptions" and not (self.targets or self.limits):
            raise ValueError("it could never have an exception to post. Add `targets` or `limits`.")
        if self.ready and self.ready.source.file:
            raise ValueError("a file cannot say whether data is ready. Use a query or a tool in `ready`.")
        if self.window and self.ready:
            raise ValueError("a report on minutes cannot wait for its data. Remove `ready`.")
        self._check_sources()
        self._check_measures()
        self._check_sections()
        return self

    def _check_sources(self) -> None:
        is_dated = all(source.promql or source.date for source in self.row_sources.values())
        if not (is_dated or "date" in self.model_fields_set):
            raise ValueError("`date` is missing. Add it, with the column that has each row's day or time.")
        if any(source.promql for task_id, source in self.reads.items() if task_id in (READY, TARGETS)):
            raise ValueError("`ready` and `targets` cannot read Prometheus. Use a SQL query or a tool.")
        for name, measure in self.all_measures.items():
            for part in measure.parts:
                if objection := self.reads[part.source or MAIN].objection_to(part):
                    raise ValueError(f"`{name}` {objection}")

    def _check_measures(self) -> None:
        if twice := self.figures.keys() & self.measures.keys():
            raise ValueError(f"`{min(twice)}` is among both `figures` and `measures`. Remove one.")
        for name in self.measures:
            measure = self.all_measures[name]
            if any(part.adds_rates for part in measure.parts):
                raise ValueError(
                    f"`{name}` would add or average rates, which gives no true figure. Divide two counts with "
                    "`ratio`, or show the source's own figure with `given`, `last` or `max`. "
                    "If the column holds no rate, give the measure its `unit`."
                )
            if measure.is_in(MONEY) and not self.currency:
                raise ValueError(f"`{name}` is money, and the report has no currency. Add `currency`.")
        for column, dimension in self.all_dimensions.items():
            if unknown := next((name for name in dimension.sources if name not in self._tasks), None):
                raise ValueError(f"`{column}` names no source `{unknown}`. {suggest(unknown, self._tasks)}")

    def _check_sections(self) -> None:
        for name, by in self._uses():
            if name not in self.all_measures:
                raise ValueError(f"`{name}` is not one of the report's measures. {suggest(name, self.all_measures)}")
            if lacking := [column for column in by if not self.can_split(self.all_measures[name], column)]:
                raise ValueError(f"a source of `{name}` has no `{lacking[0]}`. Split it by another dimension.")
        for section in filter(None, [self.limits, *self.alerts.values()]):
            is_in_percent = self.all_measures[section.measure or self.lead].is_in(PERCENT)
            for limit in filter(None, [section.below, section.above]):
                if is_in_percent and abs(limit) >= 1 and not isinstance(limit, InPercent):
                    raise ValueError(f"a limit of {limit} on a percentage is {limit * 100}%. Write it as `{limit}%`.")
        if not self.own_rows:
            return
        column = self.own_rows.column
        if self.all_dimensions[column].sources or (self.targets and column not in self.targets.match):
            raise ValueError(f"readers are limited by `{column}`, so every source and `targets.match` must have it.")

    def _uses(self) -> list[tuple[str, list[str]]]:
        """Each measure that a section names, with the dimensions by which it splits it."""
        uses: list[tuple[str | None, list[str]]] = [(name, []) for name in [*self.shown, self.trend_of]]
        uses += [(self.chart_of, [self.chart_by] if self.chart_by else [])]
        uses += [(self.top.measure, [self.top.by])] if self.top else []
        uses += [(self.targets.measure, self.targets.match)] if self.targets else []
        uses += [(self.limits.measure, self.limits.by)] if self.limits else []
        uses += [(name, self.table.by) for name in [*self.tabled, self.table.sort_by] if name] if self.table else []
        uses += [(alert.measure, alert.by) for alert in self.alerts.values()]
        return [(name or self.lead, by) for name, by in uses]

    @cached_property
    def all_measures(self) -> dict[str, Measure]:
        """Each side of a ratio is a measure of its own, and each `source` is the task that reads it."""
        written = {name: figure.measure for name, figure in self.figures.items()} | self.measures
        if self.value and self.value not in self.measures:
            total = summed(self.value, MONEY if self.currency else NUMBER)
            # A figure may be named after the column.
            name = f"{self.value} " if self.value in written else self.value
            written = {name: total} | written
        return {name: self._resolved(measure, written) for name, measure in written.items()}

    def _resolved(self, measure: Measure, written: dict[str, Measure]) -> Measure:
        if measure.kind != "ratio":
            if measure.source is None and not self.source and len(self.sources) > 1:
                raise ValueError(f"a measure does not say which source it reads. {suggest('', self.sources)}")
            if measure.source and measure.source not in self._tasks:
                raise ValueError(f"there is no source `{measure.source}`. {suggest(measure.source, self._tasks)}")
            return measure.model_copy(update={"source": self._tasks[measure.source or next(iter(self._tasks))]})
        sides = {}
        for key, side in (("ratio", measure.ratio), ("per", measure.per)):
            if isinstance(side, str) and side not in written:
                fix = f"Name one, or write `{key}: {{sum: {side}}}`."
                raise ValueError(f"`{side}` is not one of the report's measures. {fix}")
            part = written[side] if isinstance(side, str) else side
            if part is None or not part.is_a_tally:
                raise ValueError(f"a ratio divides sums or counts, and one has a `{part and part.kind}` under `{key}`.")
            if twice := part.where.keys() & measure.where.keys():
                raise ValueError(f"a ratio and one of its sides both filter `{min(twice)}`. Keep one of the filters.")
            sides[key] = self._resolved(part.model_copy(update={"where": measure.where | part.where}), written)
        return measure.model_copy(update=sides)

    @property
    def splits(self) -> list[str]:
        """Every column by which a section or an alert splits."""
        named = [self.chart_by, self.top.by if self.top else None, *(self.targets.match if self.targets else [])]
        named += [*(self.limits.by if self.limits else []), *(self.table.by if self.table else [])]
        named += [column for alert in self.alerts.values() for column in alert.by]
        return list(filter(None, named))

    @cached_property
    def all_dimensions(self) -> dict[str, Dimension]:
        named = [*self.splits, *self.dimensions, self.own_rows.column if self.own_rows else None]
        return {column: self.dimensions.get(column) or Dimension() for column in named if column}

    @property
    def shown(self) -> list[str]:
        return list(self.all_measures)[:15] if self.headline is None else self.headline

    @property
    def lead(self) -> str:
        """The measure of every section that names none."""
        return next(iter(self.shown or self.all_measures))

    @property
    def tabled(self) -> list[str]:
        return (self.table.measures or self.shown or list(self.all_measures)) if self.table else []

    @property
    def window(self) -> timedelta | None:
        return self.covers if isinstance(self.covers, timedelta) else None

    @property
    def _tasks(self) -> dict[str, str]:
        """By the names that measures give their sources."""
        return ({"source": MAIN} if self.source else {}) | {name: f"{MAIN}_{name}" for name in self.sources}

    @cached_property
    def row_sources(self) -> dict[str, Source]:
        """Those that measures read, by the task that reads each."""
        named = {"source": self.source, **self.sources}
        return {task_id: source for name, task_id in self._tasks.items() if (source := named[name])}

    @property
    def reads(self) -> dict[str, Source]:
        """Every source, by the task that reads it."""
        ready = {READY: self.ready.source} if self.ready else {}
        return ready | self.row_sources | ({TARGETS: self.targets.source} if self.targets else {})

    def source_name(self, task_id: str) -> str:
        return next(name for name, task in self._tasks.items() if task == task_id)

    def dimensions_of(self, task_id: str) -> list[str]:
        name = self.source_name(task_id)
        return [column for column, one in self.all_dimensions.items() if not one.sources or name in one.sources]

    def can_split(self, measure: Measure, column: str) -> bool:
        return all(column in self.dimensions_of(task_id) for task_id in measure.tasks)

    def means_zero(self, task_id: str) -> bool:
        """Whether a day without rows does."""
        return (self.reads[task_id].no_rows or self.no_rows) == "zero"

    def is_zero_without_rows(self, measure: Measure) -> bool:
        return measure.is_a_tally and all(map(self.means_zero, measure.tasks))

    def columns(self, task_id: str) -> Columns:
        source = self.reads[task_id]
        date = AT if source.promql else source.date or self.date
        if self.targets and task_id == TARGETS:
            name = self.targets.measure or self.lead
            measure = self.all_measures[name]
            column = self.targets.column or measure.sum or measure.given or name
            return Columns(date, self.targets.match, [column], measure.adds_up, may_be_undated=True)
        parts = [part for one in self.all_measures.values() for part in one.parts if part.source == task_id]
        sums = [part.sum for part in parts if part.sum]
        numbers = [*sums, *(part.column for part in parts if part.reads_numbers and part.column)]
        texts = [] if task_id == READY else self.dimensions_of(task_id)
        texts += [part.column for part in parts if part.column and not part.reads_numbers]
        for condition in (condition for part in parts for condition in part.conditions):
            (numbers if condition.is_on_numbers else texts).append(condition.column)
        loaded_at = self.loaded_at if task_id == next(iter(self.row_sources)) else None
        texts += [WINDOW] if source.is_instant else []
        # Prometheus adds no rows of totals.
        is_summed = bool(sums) and not source.promql
        return Columns(date, list(dict.fromkeys(texts)), list(dict.fromkeys(numbers)), is_summed, loaded_at)

    def tool_for(self, task_id: str) -> str:
        return self.reads[task_id].tool or f"{self.name}:{task_id}"

    def own_tools(self) -> list[ToolSpec]:
        """Its queries and files, as tools that only it can call."""
        common = {"name": "source", "description": f"A source of the report {self.name}"}
        return [
            tool.model_copy(update={"name": self.tool_for(task_id)})
            for task_id, source in self.reads.items()
            if (
                tool := source.own_tool(
                    self.columns(task_id), self.currency, scopes=[REPORT_SCOPE], owner=self.owner, **common
                )
            )
        ]

    def is_owned_by(self, person: Person) -> bool:
        return person.id == self.owner.lower()

    def may_be_edited_by(self, person: Person) -> bool:
        return self.is_owned_by(person) or is_among(person, self.editors)

    def may_be_read_by(self, person: Person) -> bool:
        return self.may_be_edited_by(person) or is_among(person, self.readers)


def is_among(person: Person, names: Iterable[str]) -> bool:
    return any(name.lower() in (EVERYONE, person.id, *person.roles) for name in names)
