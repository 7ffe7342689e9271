"""The rows of an export: what finance needs to reconcile each request."""

from collections.abc import Iterator
from datetime import datetime

from bot.console import wording
from bot.console.spreadsheets import Cell
from bot.console.visitor import Visitor
from bot.console.workflows.access import step_titles
from bot.console.workflows.columns import CURRENCY_OF, IN_BASE, LENGTH_OF, Column
from bot.console.workflows.showing import text_of
from config.text import Text
from config.workflows import Workflow
from engine.i18n import _, pgettext
from engine.nlp.money import rounded_money
from engine.records.record import Field, RequestRecord, Turn, in_language

_FIRST = [_("Ref"), _("Requested"), _("Concluded"), _("Status"), _("Requester's id"), _("Requester"), _("Office")]
_LAST = [
    _("Approvers"),
    _("Writes"),
    _("Idempotency keys"),
    _("Outside references"),
    _("Turned down"),
    _("Last write made"),
    _("Rejected by"),
    pgettext("export", "Reason"),
    _("Decisions"),
]
# The headings of the cells that stand beside a field's own.
_PARTS = {
    "currency": CURRENCY_OF,
    "base": IN_BASE,
    "rate": _("{label}: exchange rate"),
    "first": _("{label}: first day"),
    "last": _("{label}: last day"),
}
_MONEY, _STRETCH = ("currency", "base", "rate"), ("first", "last", "length")
_PARTS_BY_KIND = {"money": _MONEY, "period": _STRETCH, "timespan": _STRETCH}
_FOR = _("{person} for {other}")
_SIMULATED = pgettext("export", "simulated")
_UNREADABLE, _GONE = _("cannot be read"), _("erased, or no longer kept")

# By a field's name, and its part.
Cells = dict[tuple[str, str], Cell]


class Sheet:
    def __init__(self, workflow: Workflow, columns: list[Column], visitor: Visitor) -> None:
        self._visitor, self._language, self._zone = visitor, visitor.language, visitor.zone
        self._base = visitor.workspace.settings.currencies.base
        self._steps = {name: title.of(self._language) for name, title in step_titles(workflow, visitor).items()}
        # Both grow, since the workflow's inputs may have changed within the period.
        self._columns = {column.name: column for column in columns}
        self._parts = {one.name: dict.fromkeys(("", *_PARTS_BY_KIND.get(one.kind, ()))) for one in columns}
        self._rows: list[tuple[datetime, list[Cell], Cells, list[Cell]]] = []

    def __len__(self) -> int:
        return len(self._rows)

    def headings(self) -> list[str]:
        inputs = [self._heading(self._columns[name], part) for name, parts in self._parts.items() for part in parts]
        return [heading.of(self._language) for heading in (*_FIRST, *inputs, *_LAST)]

    def rows(self) -> Iterator[list[Cell]]:
        """The oldest first."""
        keys = [(name, part) for name, parts in self._parts.items() for part in parts]
        for _at, first, inputs, last in sorted(self._rows, key=lambda row: row[0]):
            yield [*first, *map(inputs.get, keys), *last]

    def add(self, record: RequestRecord) -> None:
        inputs: Cells = {}
        for name, field in record.fields.items():
            if name not in self._columns:
                self._columns[name], self._parts[name] = Column(name, in_language(field.label, self._language)), {}
            for part, cell in self._cells(field).items():
                inputs[name, part], self._parts[name][part] = cell, None
        times = [self._local(record.created_at), self._local(record.concluded_at)]
        who = [record.requester, record.names.get(record.requester, ""), record.office]
        first: list[Cell] = [record.id, *times, self._word("stuck" if record.is_stuck else record.status), *who]
        self._rows.append((record.created_at, first, inputs, self._outcome(record)))

    def add_unread(self, run_id: str, created_at: datetime, *, is_kept: bool) -> None:
        """Nobody can tell whether it would have matched, and the file must not seem complete without it."""
        first: list[Cell] = [
            run_id,
            self._local(created_at),
            None,
            (_UNREADABLE if is_kept else _GONE).of(self._language),
        ]
        self._rows.append((created_at, first + [None] * (len(_FIRST) - len(first)), {}, [None] * len(_LAST)))

    def _heading(self, column: Column, part: str) -> Text:
        if part == "length":
            return LENGTH_OF.get(column.kind, Text.same("{label}")).format(label=column.label)
        return _PARTS[part].format(label=column.label, base=self._base) if part else Text.same(column.label)

    def _cells(self, field: Field) -> dict[str, Cell]:
        if money := field.money:
            rate = money.base / money.amount if money.amount else None
            base = rounded_money(money.base, self._base)
            return {"": money.amount, "currency": money.currency, "base": base, "rate": rate}
        if field.moment:
            return {"": self._local(field.moment)}
        if field.days and field.number is not None:
            first, last = field.days
            return {"": text_of(field, self._visitor), "first": first, "last": last, "length": field.number}
        if field.days:
            return {"": field.days[0]}
        # A duration has its unit only in its words.
        is_a_number = field.number is not None and not any(map(str.isalpha, text_of(field, self._visitor)))
        return {"": field.number if is_a_number else text_of(field, self._visitor)}

    def _outcome(self, record: RequestRecord) -> list[Cell]:
        decisions = [turn for turn in record.turns if turn.action]
        yeses = {turn.person: turn.for_whom for turn in decisions if turn.action == "approve"}
        noes = [turn for turn in decisions if turn.action in ("reject", "cannot") and record.status == "rejected"]
        writes = [f"{write.step}: {self._word(write.outcome)}" for write in record.writes]
        return [
            ", ".join(self._who(record, person, yeses.get(person)) for person in record.approvers),
            "; ".join(writes + ([_SIMULATED.of(self._language)] if record.is_simulated else [])),
            "; ".join(write.key for write in record.writes),
            "; ".join(record.references),
            in_language(record.refusal, self._language),
            self._local(max((write.made_at for write in record.writes if write.made_at), default=None)),
            ", ".join(self._who(record, turn.person, turn.for_whom) for turn in noes),
            in_language(record.reason, self._language),
            "\n".join(self._decision(record, turn) for turn in decisions),
        ]

    def _decision(self, record: RequestRecord, turn: Turn) -> str:
        who, step = self._who(record, turn.person, turn.for_whom), self._steps.get(turn.step, turn.step)
        return f"{self._local(turn.until):%Y-%m-%d %H:%M} · {step} · {who} · {self._word(turn.action or '')}"

    def _who(self, record: RequestRecord, person: str, for_whom: str | None = None) -> str:
        named = f"{record.names.get(person) or self._visitor.name_of(person)} ({person})"
        return _FOR.format(person=named, other=self._who(record, for_whom)).of(self._language) if for_whom else named

    def _word(self, name: str) -> str:
        return wording.word(name).of(self._language)

    def _local(self, time: datetime | None) -> datetime | None:
        """A cell has no zone, so all of a sheet's times are on its reader's clock."""
        return time and time.astimezone(self._zone)
