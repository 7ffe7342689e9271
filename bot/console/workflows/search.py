"""Which of a workflow's records a visitor has asked for. The table and the export read the same query."""

from collections.abc import Callable, Iterable, Mapping
from typing import get_args

import sqlalchemy as sa

from bot.console import wording
from bot.console.visitor import Visitor
from bot.console.workflows.columns import Column, columns_of
from bot.console.workflows.filters import PREFIX, Filter, filters_on
from bot.console.workflows.periods import Period
from config.text import Text
from config.workflows import Workflow
from engine.contracts.conclusion import Conclusion
from engine.i18n import _
from engine.records.matching import has_words, mentions
from engine.records.record import Field, RequestRecord
from engine.records.scanning import MOST_WORK, Scan
from engine.state.db.tables import runs, waits

_BACK_WITH_REQUESTER = ("amending", "turned_down")
STATUSES = ("running", *_BACK_WITH_REQUESTER, *get_args(Conclusion))
_NO_SUCH_FILTER = _("Records cannot be filtered by “{name}”: it is sensitive, or no input. Search again without it.")
_NO_SUCH_STATUS = _("“{words}” is not a status. Choose one from the list.")
_PEOPLE: dict[str, Callable[[RequestRecord], Iterable[str]]] = {
    "requester": lambda record: [record.requester],
    "approver": lambda record: [turn.person for turn in record.turns if turn.action],
    "waiting_for": lambda record: [turn.person for turn in record.turns if not turn.action],
}
_GENERAL = ("q", "status", "first", "last", *_PEOPLE)


def waiting_runs_of(workflow: Workflow) -> sa.ColumnElement[bool]:
    """They are few, so the empty string keeps SQLite from going through the index of all the workflow's runs."""
    return runs.c.id.in_(sa.select(waits.c.run_id)) & (runs.c.workflow + "" == workflow.name)


class Search:
    def __init__(self, workflow: Workflow, visitor: Visitor) -> None:
        self._visitor, given = visitor, visitor.given
        self.columns = columns_of(workflow, visitor)
        self.filters = [(column, _filters(column, visitor)) for column in self.columns]
        self._tested = [(column, parts) for column, parts in self.filters if any(one.test for _name, one in parts)]
        # What was entered, for links and for the export.
        self.query = {name: words for name, words in given.items() if words and _is_of_a_filter(name)}
        self._conditions = [
            waiting_runs_of(workflow) if "waiting_for" in self.query else runs.c.workflow == workflow.name
        ]
        # Those that belong to no one input.
        self.errors: list[Text] = []
        self._read_general()
        self._people = {
            role: visitor.workspace.directory.last_known(given[role].lower()) for role in _PEOPLE if given.get(role)
        }
        if requester := self._people.get("requester"):
            # A key or a schedule makes requests in someone's name too.
            self._conditions.append((runs.c.owner == f"person:{requester.id}") | ~runs.c.owner.startswith("person:"))

    def _read_general(self) -> None:
        try:
            if self.query.keys() & {"first", "last"}:
                self._conditions += Period.given(self.query).conditions(self._visitor.zone)
        except ValueError:
            self.errors.append(wording.BAD_PERIOD)
        if (status := self.query.get("status")) in STATUSES:
            self._conditions.append(runs.c.status == ("draft" if status in _BACK_WITH_REQUESTER else status))
        elif status:
            self.errors.append(_NO_SUCH_STATUS.format(words=status))
        known = {control.name for _column, parts in self.filters for _name, one in parts for control in one.controls}
        unknown = [name.removeprefix(PREFIX) for name in self.query if name.startswith(PREFIX) and name not in known]
        self.errors += [_NO_SUCH_FILTER.format(name=name) for name in unknown]

    @property
    def all_errors(self) -> list[Text]:
        return self.errors + [one.error for _column, parts in self.filters for _name, one in parts if one.error]

    async def surely_more_than(self, most: int) -> bool:
        """As far as the plain columns can tell, without reading any record."""
        if self.query.keys() - {"first", "last", "status"}:
            return False
        was_submitted = runs.c.status.in_(["running", "done", "partly_done", "cancelled"]) & runs.c.sealed.is_not(None)
        return await self._visitor.store.runs.count(*self._conditions, was_submitted) > most

    def scan(self, before: str | None = None, most_work: float = MOST_WORK) -> Scan:
        visitor = self._visitor
        return Scan(visitor.store, visitor.workspace, *self._conditions, before=before, most_work=most_work)

    def matches(self, record: RequestRecord) -> bool:
        return (
            record.was_submitted
            and record.status == self.query.get("status", record.status)
            and all(self._has_person(record, role) for role in self._people)
            and all(_passes(record, column, parts) for column, parts in self._tested)
            and ("q" not in self.query or mentions(record, self.query["q"]))
        )

    def _has_person(self, record: RequestRecord, role: str) -> bool:
        """An id means that one person. Anything else is a part of a name."""
        if person := self._people[role]:
            return person.id in _PEOPLE[role](record)
        return any(has_words([who, record.names.get(who, "")], self.query[role]) for who in _PEOPLE[role](record))


def _is_of_a_filter(name: str) -> bool:
    return name in _GENERAL or name.startswith(PREFIX)


def _filters(column: Column, visitor: Visitor) -> list[tuple[str, Filter]]:
    """Each with the name of the field, or of the list's cell, that it tests."""
    prefix = f"{PREFIX}{column.name}." if column.columns else PREFIX
    return [(part.name, one) for part in column.columns or [column] for one in filters_on(part, visitor, prefix)]


def _passes(record: RequestRecord, column: Column, filters: list[tuple[str, Filter]]) -> bool:
    def holds(fields: Mapping[str, Field]) -> bool:
        return all(name in fields and one.test(fields[name]) for name, one in filters if one.test)

    if column.columns and column.name in record.fields:
        return any(map(holds, record.fields[column.name].rows))
    # A request with one line has no list that itemises its inputs, and is that line itself.
    return (not column.columns or column.itemises) and holds(record.fields)
