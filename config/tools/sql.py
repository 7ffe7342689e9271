"""A tool that is one SQL statement."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from config.tools.base import IDEMPOTENCY_KEY, ToolSpec, is_supplied

SQL_PARAMETER = re.compile(r"(?<![:\w\\]):(\w+)(?!:|\w)")


def _one_statement(sql: str) -> str:
    bare = re.sub(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\$\$.*?\$\$""", "", sql, flags=re.DOTALL)
    if re.search(r";\s*\S", bare):
        raise ValueError("this is more than one statement. Make a tool of each.")
    return sql


Statement = Annotated[str, Field(min_length=1), AfterValidator(_one_statement)]


class SqlToolSpec(ToolSpec):
    kind: Literal["sql"]
    database: str
    sql: Statement
    returns: Literal["rows", "row"] = "rows"

    @property
    def parameters(self) -> set[str]:
        return set(SQL_PARAMETER.findall(self.sql))

    @property
    def system(self) -> str:
        return f"database {self.database}"

    @property
    def needed_args(self) -> set[str]:
        return {name for name in self.parameters if not is_supplied(name)}

    @model_validator(mode="after")
    def _uses_its_key(self) -> Self:
        if self.effect == "idempotent_write" and IDEMPOTENCY_KEY not in self.parameters:
            raise ValueError(
                "an idempotent write must use :idempotency_key. Insert it into a UNIQUE column with "
                "ON CONFLICT DO NOTHING (in MySQL, ON DUPLICATE KEY UPDATE), or declare `effect: write`."
            )
        return self
