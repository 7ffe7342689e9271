"""How a workflow names people: `manager`, `manager:2`, `person:ID`, or a role."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from config.fields import as_list

MANAGER, PERSON = "manager", "person:"


def managers_up(selector: str) -> int:
    """How far up the reporting line it points, or 0 if it names a person or a role."""
    found = re.fullmatch(r"manager(?::([1-9]))?", selector)
    return int(found[1] or 1) if found else 0


def person_in(selector: str) -> str | None:
    return selector.removeprefix(PERSON) if selector.startswith(PERSON) else None


def _selectors(written: list[str]) -> list[str]:
    selectors = [selector.strip().lower() for selector in written]
    for selector in selectors:
        if not selector or (":" in selector and not (managers_up(selector) or person_in(selector))):
            raise ValueError(f"`{selector}` names nobody. Write a role, `manager`, `manager:2` or `person:ID`.")
    if len(set(selectors)) < len(selectors):
        raise ValueError("someone is named twice. For two holders of one role, write `quorum: 2`.")
    return selectors


Selectors = Annotated[
    list[str], BeforeValidator(as_list, json_schema_input_type=str | list[str]), AfterValidator(_selectors)
]
