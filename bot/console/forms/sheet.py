"""A form as it stands in someone's browser: with what they have entered, and what is wrong with it."""

from dataclasses import dataclass, field

from bot.console.forms.posting import Posted, Upload
from bot.console.forms.widgets import entry_of, lacks_an_end, picked, rows_in, values_in
from config.text import Language
from engine.contracts.form import Entry, Field, Form, Option
from engine.i18n import _

_BOTH_ENDS = _("Give both a start and an end.")


@dataclass(frozen=True)
class Control:
    """What the template draws for a field, or for one cell of a list."""

    field: Field
    path: str
    entry: Entry
    options: list[Option]
    error: str
    rows: list[list["Control"]]
    uploads: list[Upload]
    # What a search has just found.
    matches: list[Option] | None

    @property
    def picked(self) -> list[str] | None:
        return picked(self.field, self.entry)

    @property
    def values(self) -> list[str]:
        return values_in(self.entry)


@dataclass
class Sheet:
    form: Form
    entries: dict[str, Entry]
    # By field.
    uploads: dict[str, list[Upload]] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    # By path.
    matches: dict[str, list[Option]] = field(default_factory=dict)

    @classmethod
    def of(cls, form: Form, posted: Posted, language: Language) -> "Sheet":
        """A field that the browser was never shown keeps the entry that it has."""
        drawn = posted.values.getall(":field", [])
        fields = [one for one in form.fields if one.name in drawn and not one.is_read_only]
        return cls(
            form,
            {one.name: entry_of(one, one.name, posted.values) for one in fields},
            {one.name: posted.uploads(one.name) for one in fields if one.widget == "file"},
            {name: trouble.of(language) for name, trouble in posted.troubles.items()},
        )

    @property
    def filled(self) -> dict[str, Entry]:
        """Without the rows that were left blank."""
        lists = [one.name for one in self.form.fields if one.widget == "rows" and one.name in self.entries]
        return self.entries | {name: list(filter(_has_entries, rows_in(self.entries[name]))) for name in lists}

    def open_ranges(self, language: Language) -> dict[str, str]:
        """Read as words, half of a range might pass for a single day."""
        lacking = [one for one in self.form.fields if lacks_an_end(one, self.entries.get(one.name, ""))]
        return {one.name: _BOTH_ENDS.of(language) for one in lacking}

    def follow(self, newer: Form | None) -> None:
        """`newer` is the form with these entries, if they can be read. No field that has an entry may go."""
        known = {one.name: one for one in newer.fields} if newer else {}
        if newer and self.entries.keys() <= known.keys():
            self.form = newer
            return
        # What was worked out is of other entries than these.
        blank = {"entry": "", "shown": ""}
        stale = [one.model_copy(update=blank) if one.is_read_only or one.columns else one for one in self.form.fields]
        self.form = self.form.model_copy(update={"fields": [known.get(one.name, one) for one in stale]})

    def add_row(self, name: str) -> None:
        if (listed := self.field_at(name)) and listed.widget == "rows":
            rows = rows_in(self.entries.get(name, []))
            self.entries[name] = [*rows, {}] if len(rows) < listed.max_rows else rows

    def remove_row(self, path: str) -> None:
        name = path.partition(".")[0]
        if (listed := self.field_at(name)) and listed.widget == "rows":
            rows = enumerate(rows_in(self.entries.get(name, [])))
            self.entries[name] = [row for index, row in rows if f"{name}.{index}" != path]

    def field_at(self, path: str) -> Field | None:
        name, *cell = path.split(".")
        found = next((one for one in self.form.fields if one.name == name), None)
        return next((column for column in found.columns if column.name == cell[-1]), None) if found and cell else found

    @property
    def controls(self) -> list[Control]:
        return [self._control(one, one.name, self.entries.get(one.name, one.entry)) for one in self.form.fields]

    def _control(self, drawn: Field, path: str, entry: Entry) -> Control:
        matches = self.matches.get(path)
        return Control(
            field=drawn,
            path=path,
            entry=entry,
            options=_options(drawn, entry, matches),
            error=self.errors.get(path, ""),
            rows=self._rows(drawn, rows_in(entry)) if drawn.widget == "rows" else [],
            uploads=self.uploads.get(path, []),
            matches=matches,
        )

    def _rows(self, listed: Field, rows: list[dict[str, str]]) -> list[list[Control]]:
        # The engine has worked out the rows that are not blank, in order.
        worked_out, drawn = iter(rows_in(listed.entry)), []
        for index, row in enumerate(rows or ([{}] if listed.is_required else [])):
            cells = (next(worked_out, {}) if _has_entries(row) else {}) | row
            path = f"{listed.name}.{index}"
            columns = [_with_currency_of(rows[0], one) for one in listed.columns] if rows else listed.columns
            drawn.append([self._control(one, f"{path}.{one.name}", cells.get(one.name, "")) for one in columns])
        return drawn


def _with_currency_of(row: dict[str, str], column: Field) -> Field:
    """A new row begins with the currency of the others."""
    parts = picked(column, row.get(column.name, "")) if column.widget == "money" else None
    if not parts:
        return column
    return column.model_copy(update={"options": sorted(column.options, key=lambda option: option.value != parts[0])})


def _has_entries(row: dict[str, str]) -> bool:
    return any(row.values())


def _options(drawn: Field, entry: Entry, matches: list[Option] | None) -> list[Option]:
    """What is entered is always among them, so that drawing it loses nothing."""
    if drawn.widget not in ("choice", "choices"):
        return drawn.options
    offered = drawn.options if matches is None else matches
    labels = {option.value: option.label for option in drawn.options}
    if drawn.shown and len(values_in(drawn.entry)) == 1:
        labels.setdefault(values_in(drawn.entry)[0], drawn.shown)
    others = [value for value in values_in(entry) if value not in (option.value for option in offered)]
    return [*(Option(value=value, label=labels.get(value, value)) for value in others), *offered]
