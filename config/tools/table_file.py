"""A report's source that is a CSV, XLSX or Parquet file."""

import codecs
from pathlib import PurePosixPath
from typing import Literal

from pydantic import field_validator

from config.fields import Spec
from config.tools.base import ToolSpec

USUAL_ENCODING = "utf-8-sig"


class FileFormat(Spec):
    """Each is needed only where the file itself leaves it open."""

    sheet: str | None = None
    decimal_mark: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    # The default also reads UTF-16, GBK and Windows-1252.
    encoding: str = USUAL_ENCODING
    total_is_a_name: bool = False

    @field_validator("encoding")
    @classmethod
    def _known(cls, name: str) -> str:
        try:
            "".encode(codecs.lookup(name).name)
        except LookupError:
            raise ValueError(f"`{name}` is not an encoding. Write one such as big5 or shift_jis.") from None
        return name


def is_parquet(path: str) -> bool:
    return path.lower().endswith(".parquet")


def table_path(path: str) -> str:
    if PurePosixPath(path).suffix.lower() not in (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".parquet"):
        raise ValueError(f"`{path}` is not CSV, XLSX or Parquet. Save it as one of these.")
    return path


class TableFileSpec(ToolSpec):
    path: str
    format: FileFormat
    # The columns to read. The first of `dates` is the one that `start` and `end` apply to.
    dates: list[str]
    numbers: list[str]
    texts: list[str]
    # Whether the first of `numbers` is summed, so that totals can be told by arithmetic.
    is_summed: bool = True
    # The report's own.
    currency: str | None = None
    currency_column: str | None = None
    # Takes the place of `dates` if the file has such a column.
    optional_date: str | None = None

    @property
    def system(self) -> str:
        return f"file {self.path}"
