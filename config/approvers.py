"""How a workflow names people: by a role or an id, by the reporting line, or by what data says."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from config.fields import as_list

MANAGER, PERSON = "manager", "person:"
# Only a task can be given to them.
REQUESTER = "requester"
MAX_MANAGERS = 9

_FORMS = {
    "manager": r"manager(?::(?P<what>[1-9]))?(?: of (?P<of>\w+))?",
    "managers": r"managers: ?(?P<what>[1-9]|[^\d\s]\S*)(?: of (?P<of>\w+))?",
    "head": r"head: ?(?:(?P<what>[1-9])(?: of (?P<of>\w+))?|(?P<named>\D.*|\d\D.*))",
    "column": r"column: ?(?P<what>.+?)(?: of (?P<of>[a-z][a-z0-9_]*))?",
    "input": r"input: ?(?P<of>\w+)",
    "result": r"result: ?(?P<what>[a-z][a-z0-9_]*(?:\.[^.]+)+)",
    "table": r"table: ?(?P<what>\w+)",
    "person": r"person:(?P<what>.+)",
    "role": r"(?P<what>[^:]+)",
}
_WAYS = (
    "Write a role, `manager`, `manager:2`, `person:ID`, `managers:3`, `head:1`, `column:NAME`, `input:NAME`, "
    "`manager of INPUT`, `result:TASK.FIELD` or `table:NAME`."
)


@dataclass(frozen=True)
class Selector:
    # A key of _FORMS.
    kind: str
    # What follows the colon: a number of levels, or the name of a role, person, department, column, result or table.
    what: str
    # The input that it starts from, instead of the requester.
    of: str | None

    @property
    def levels(self) -> int:
        """0 if it has a name instead."""
        return int(self.what or 1) if re.fullmatch("[1-9]?", self.what) else 0

    @property
    def is_from_data(self) -> bool:
        """If such a one names nobody who is present, nobody stands in."""
        return self.kind not in ("role", "person", "manager") or self.of is not None

    @property
    def task(self) -> str | None:
        """The task whose result it reads."""
        return self.what.partition(".")[0] if self.kind == "result" else None


@lru_cache(maxsize=4096)
def parse_selector(written: str) -> Selector:
    for kind, form in _FORMS.items():
        if found := re.fullmatch(form, written):
            parts = found.groupdict()
            return Selector(kind, parts.get("what") or parts.get("named") or "", parts.get("of"))
    raise ValueError(f"`{written}` names nobody. {_WAYS}")


def managers_up(selector: str) -> int:
    """How far up the requester's reporting line it points, or 0 if it names anyone else."""
    found = re.fullmatch(r"manager(?::([1-9]))?", selector)
    return int(found[1] or 1) if found else 0


def asks_in_turn(selectors: Iterable[str]) -> bool:
    return any(parse_selector(selector).kind == "managers" for selector in selectors)


def person_in(selector: str) -> str | None:
    return selector.removeprefix(PERSON) if selector.startswith(PERSON) else None


def _selectors(written: list[str]) -> list[str]:
    trimmed = (" ".join(selector.split()) for selector in written)
    # A result's fields are as its tool spells them.
    selectors = [selector if selector.startswith("result:") else selector.lower() for selector in trimmed]
    for selector in selectors:
        parse_selector(selector)
    if asks_in_turn(selectors) and len(selectors) > 1:
        raise ValueError("`managers:` asks each of them in turn, so it stands alone. Give the others their own task.")
    if len(set(selectors)) < len(selectors):
        raise ValueError("someone is named twice. For two holders of one role, write `quorum: 2`.")
    return selectors


Selectors = Annotated[
    list[str], BeforeValidator(as_list, json_schema_input_type=str | list[str]), AfterValidator(_selectors)
]
