"""Where a report's rows come from."""

import re
from datetime import timedelta
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from config.fields import Duration, Zone
from config.measures import Measure
from config.tools.base import ToolSpec
from config.tools.prometheus import (
    AT,
    PLACEHOLDER,
    STEP,
    VALUE,
    WINDOW,
    PrometheusToolSpec,
    code_of,
    gives_amounts,
    level_in,
    rate_in,
)
from config.tools.sql import SqlToolSpec, Statement
from config.tools.table_file import FileFormat, TableFileSpec, table_path


class Columns(NamedTuple):
    """Those of one source that a report uses. One column may be among both its texts and its numbers."""

    date: str
    texts: list[str]
    # Those that are summed come first.
    numbers: list[str]
    # True if the first number is summed, so that a row which totals it would count twice.
    is_summed: bool
    loaded_at: str | None = None
    # True if the source may lack `date`, as targets that hold for every day do.
    may_be_undated: bool = False


class Source(FileFormat):
    """One of a read tool, a SQL query, a Prometheus query and a file."""

    tool: str | None = None
    # For a tool, besides `start` and `end`.
    args: dict[str, Any] = {}
    sql: Statement | None = None
    database: str | None = None
    promql: str | None = None
    # With it, the query is a range query. Without it, it is evaluated once for each period.
    step: Duration | None = None
    # One of `prometheus.servers` in errand.yaml, instead of the usual server.
    server: str | None = None
    file: Annotated[str, AfterValidator(table_path)] | None = None
    timeout: Duration = timedelta(minutes=2)
    # The column with each row's currency, where the headings leave that open. False if amounts are converted already.
    currency_column: str | Literal[False] | None = None
    # Where these differ from the report's own.
    date: str | None = None
    no_rows: Literal["missing", "zero"] | None = None
    # That of its times which have no offset.
    timezone: Zone | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.tool, self.sql, self.promql, self.file))) != 1:
            raise ValueError("a source is one thing. Give it one of `tool`, `sql`, `promql` and `file`.")
        if bool(self.sql) != bool(self.database):
            raise ValueError("`sql` and `database` go together. Name one of `databases` in errand.yaml.")
        if not self.file and (stray := self.model_fields_set & {*FileFormat.model_fields} - {"total_is_a_name"}):
            raise ValueError(f"only a file has `{min(stray)}`. Remove it.")
        if self.promql:
            self._check_promql(self.promql)
        elif stray := self.model_fields_set & {"step", "server"}:
            raise ValueError(f"only `promql` has `{min(stray)}`. Remove it.")
        return self

    def _check_promql(self, query: str) -> None:
        if self.args or self.date not in (None, AT):
            raise ValueError(f"`promql` takes no `args`, and its rows are dated by `{AT}`. Remove `args` or `date`.")
        if self.step and self.step % timedelta(seconds=1):
            raise ValueError("`step` is a whole number of seconds. Write it as 30s or 5m.")
        for written in PLACEHOLDER.findall(code_of(query)):
            if re.sub("[{}]", "", written) != self._placeholder:
                which = "with" if self.step else "without"
                raise ValueError(f"a query {which} `step` has no `{written}`. Write {self._placeholder} instead.")

    @property
    def _placeholder(self) -> str:
        return STEP if self.step else WINDOW

    @property
    def is_instant(self) -> bool:
        """Whether each of its rows is the figure of one whole interval, and of no other."""
        return bool(self.promql and not self.step)

    def objection_to(self, measure: Measure) -> str | None:
        """Why its Prometheus query cannot give this measure truly, and what to do."""
        if not (self.promql and measure.reads_numbers and measure.column == VALUE):
            return None
        is_added = measure.kind == "sum"
        part = rate_in(self.promql) or (is_added and level_in(self.promql))
        if part and (is_added or measure.kind == "mean" or measure.across == "sum"):
            return (
                f"would add or average what `{part}` gives, which makes no true figure. Count with "
                f"increase(…[{self._placeholder}]) and divide with `ratio`, or use `given` on a query without `step`."
            )
        if is_added and not gives_amounts(self.promql):
            return (
                "would add samples that overlap, or that are levels. "
                f"Count with increase(…[{self._placeholder}]), or show a level with `last`, `max` or `mean`."
            )
        if measure.kind == "given" and self.step:
            return f"needs one figure for a whole period. Remove its source's `step`, and use {WINDOW} as the range."
        return None

    def own_tool(self, columns: Columns, currency: str | None, **common: Any) -> ToolSpec | None:
        """None if it names a tool of the workspace."""
        common |= {"effect": "read", "timeout": self.timeout}
        if self.sql:
            return SqlToolSpec(kind="sql", database=self.database or "", sql=self.sql, **common)
        if self.promql:
            read = [*columns.texts, *columns.numbers]
            return PrometheusToolSpec(
                kind="prometheus", query=self.promql, server=self.server, step=self.step, columns=read, **common
            )
        if not self.file:
            return None
        dates = [] if columns.may_be_undated else list(filter(None, [columns.date, columns.loaded_at]))
        return TableFileSpec(
            kind="file",
            path=self.file,
            format=FileFormat(**self.model_dump(include={*FileFormat.model_fields})),
            dates=dates,
            optional_date=columns.date if columns.may_be_undated else None,
            numbers=columns.numbers,
            texts=[column for column in columns.texts if column not in dates],
            is_summed=columns.is_summed,
            currency=currency,
            currency_column=self.currency_column or None,
            **common,
        )


def _tool_or_file(written: object) -> object:
    if not isinstance(written, str):
        return written
    if re.match(r"\s*(select|with)\s", written, re.IGNORECASE):
        return {"sql": written}
    return {"file" if re.search(r"/|\.(csv|tsv|xls.?|parquet)$", written, re.IGNORECASE) else "tool": written}


WrittenSource = Annotated[Source, BeforeValidator(_tool_or_file, json_schema_input_type=str | Source)]
