"""One report's file, as its panels need it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import quote

from bot.designer.controls import Control, parse_number
from bot.designer.editing.yaml_text import Data
from bot.designer.files import Files
from bot.designer.keys import Keys, offering, plain_number
from bot.designer.panels.people import ROLE, People
from config.approvers import PERSON
from config.text import Text
from engine.contracts.edition import Style
from engine.i18n import _, pgettext
from jobs.reports.phrasing import Phrasing

LABEL, CHOOSE = pgettext("designer", "Name"), _("Choose…")
COLUMN, MEASURE = pgettext("report", "Column"), pgettext("report", "Measure")
ABOVE, BELOW = pgettext("report", "When it is above"), pgettext("report", "When it is below")
SPLIT_BY = pgettext("report", "For each")
_SYNONYMS = _("Other words by which people ask for it")
_ONE_ON_EACH_LINE = _("Write one on each line, in any language.")
_THRESHOLD_HINT = _("Write a number such as 1200, or a percentage such as 5%.")
_UNKNOWN_COLUMNS = _("The source gave no columns just now, so only those that the report already uses are offered.")


def key_of(*names: object) -> str:
    """A column's name may have any sign in it."""
    return "/".join(quote(str(name), safe="") for name in names)


def named_in(mapping: Mapping[Any, Any], segment: str) -> Any:
    """The key of the mapping that this part of a panel's key stands for, or None."""
    return next((name for name in mapping if key_of(name) == segment), None)


def as_options(names: Iterable[str]) -> dict[str, Text]:
    return {name: Text.same(name) for name in names}


def synonyms(own: Keys) -> Control:
    return own.lines("synonyms", _SYNONYMS, hint=_ONE_ON_EACH_LINE)


def threshold(own: Keys, key: str, label: Text) -> Control:
    def write(typed: str) -> None:
        number = typed.removesuffix("％").removesuffix("%")
        if number != typed:
            own.put(key, f"{parse_number(number):f}%")
        else:
            own.put(key, plain_number(parse_number(typed)) if typed else None)

    return replace(own.text(key, label, hint=_THRESHOLD_HINT), write=write)


class ReportFile:
    def __init__(self, files: Files, name: str, columns: Mapping[str, Sequence[str]]) -> None:
        """`columns` are those that each source gave, by its task."""
        self.files, self.workspace, self._columns = files, files.company.workspace, columns
        self.report = self.workspace.definitions.reports[name]
        self.file = self.workspace.definitions.origins["reports", name].file

    @property
    def data(self) -> Data:
        return self.files.yaml(self.file)

    def inside(self, key: str) -> tuple[Keys, Callable[[], None]]:
        """A mapping that the file may not have yet, and what puts it there unless it is empty."""
        inner = self.data.get(key, {})
        return Keys(inner), lambda: Keys(self.data).put(key, inner)

    def label_of(self, name: str) -> Text:
        return Text.by_language(lambda language: Phrasing(self.report, Style(language=language)).label(name))

    @cached_property
    def measures(self) -> dict[str, Text]:
        return {name: self.label_of(name) for name in self.report.all_measures}

    @cached_property
    def dimensions(self) -> dict[str, Text]:
        return {column: self.label_of(column) for column in self.report.all_dimensions}

    def columns_of(self, task_id: str) -> Sequence[str]:
        used = self.report.columns(task_id)
        return self._columns.get(task_id) or [used.date, *used.numbers, *used.texts]

    @property
    def columns(self) -> dict[str, Text]:
        return as_options(column for task_id in self.report.row_sources for column in self.columns_of(task_id))

    @property
    def columns_hint(self) -> Text | None:
        return None if all(map(self._columns.get, self.report.row_sources)) else _UNKNOWN_COLUMNS

    def label(self, name: str, own: Keys | None = None) -> Control:
        """It is written where the file has it already: with the thing itself, or among `labels`."""
        labels, keep = self.inside("labels")
        if own and ("label" in own.data or name not in labels.data):
            return own.wording("label", LABEL)
        control = labels.wording(name, LABEL)

        def write(wording: dict[str, str]) -> None:
            control.write(wording)
            keep()

        return replace(control, name="label", write=write)

    def remove(self, key: str, name: str) -> None:
        entries, keep = self.inside(key)
        entries.data.pop(name, None)
        keep()

    def people(self, own: Keys, key: str, label: Text, others: Mapping[str, Text], **more: Any) -> Control:
        """Roles, colleagues and `others`. A report names a person by their id alone."""
        directory = self.workspace.directory
        options = {**others, **{role: ROLE.format(role=role) for role in self._roles if role not in others}}
        value = [PERSON + name if name not in options and directory.get(name) else name for name in own.names(key)]

        def write(chosen: list[str]) -> None:
            own.put_names(key, [name.removeprefix(PERSON) for name in chosen])

        return People(key, label, value, write, options=offering(options, value), directory=directory, **more)

    @cached_property
    def _roles(self) -> list[str]:
        return sorted({role for person in self.workspace.directory for role in person.roles})
