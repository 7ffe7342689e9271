"""Where a report's rows come from."""

import re
from datetime import timedelta
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from config.fields import Duration
from config.tools.base import ToolSpec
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
    # Where these differ from the report's own.
    date: str | None = None
    no_rows: Literal["missing", "zero"] | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.tool, self.sql, self.file))) != 1:
            raise ValueError("a source is one thing. Give it one of `tool`, `sql` and `file`.")
        if bool(self.sql) != bool(self.database):
            raise ValueError("`sql` and `database` go together. Name one of `databases` in errand.yaml.")
        if not self.file and (stray := self.model_fields_set & {*FileFormat.model_fields} - {"total_is_a_name"}):
            raise ValueError(f"only a file has `{min(stray)}`. Remove it.")
        return self

    def own_tool(self, columns: Columns, currency: str | None, **common: Any) -> ToolSpec | None:
        """None if it names a tool of the workspace."""
        common |= {"effect": "read", "timeout": self.timeout}
        if self.sql:
            return SqlToolSpec(kind="sql", database=self.database or "", sql=self.sql, **common)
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
