"""What a modal holds, read from the view in one of Slack's payloads.

An input's `block_id` is its place and its picker, such as `items.3.price:currency`, and its `action_id` is the widget.
"""

from collections.abc import Mapping
from functools import cached_property

from adapters.pickers import WHOLE, Entered
from adapters.slack.api import Json
from adapters.slack.files import remote_file
from adapters.slack.forms.elements import given_values, initial_values
from config.fields import Frozen
from engine.contracts.form import Entry
from engine.contracts.request import RemoteFile

# The picker that takes new files. The one beside it keeps earlier ones.
UPLOADS = "uploads"


class Metadata(Frozen):
    """A view's `private_metadata`. A submission names no message, so the card travels here."""

    card: str
    action: str
    home: bool
    # The keys of each list's rows. Slack keeps what was typed under a `block_id`, so none is ever used twice.
    rows: dict[str, list[int]] = {}
    next_row: int = 0
    # The files that each field had. Their names may be too long for an option, which gives their position.
    files: dict[str, list[str]] = {}

    def with_row(self, name: str) -> "Metadata":
        rows = self.rows | {name: [*self.rows[name], self.next_row]}
        return self.model_copy(update={"rows": rows, "next_row": self.next_row + 1})

    def without_row(self, place: str) -> "Metadata":
        name, key = place.split(".")
        return self.model_copy(update={"rows": self.rows | {name: [k for k in self.rows[name] if k != int(key)]}})


def block_id_of(place: str, part: str) -> str:
    return f"{place}:{part}"


def field_of(block_id: str) -> str:
    """As the engine names it: a field, or `list.column`."""
    name, *in_row = block_id.partition(":")[0].split(".")
    return ".".join([name, *in_row[1:]])


def inputs_of(view: Json) -> list[Json]:
    return [block for block in view.get("blocks", []) if block["type"] == "input"]


class Filled:
    def __init__(self, view: Json, *, is_submitted: bool) -> None:
        self.view, self.metadata = view, Metadata.model_validate_json(view["private_metadata"])
        self._state: dict[str, Json] = view.get("state", {}).get("values", {})
        self._is_submitted = is_submitted

    @cached_property
    def places(self) -> dict[str, Entered]:
        held = {
            block["block_id"]: (block["element"]["action_id"], initial_values(block["element"]))
            for block in inputs_of(self.view)
        }
        for block_id, elements in self._state.items():
            for widget, state in elements.items():
                # Before the submission, Slack may give null for a picker that still holds what it started with.
                if (values := given_values(state)) or self._is_submitted:
                    held[block_id] = widget, values
        places: dict[str, Entered] = {}
        for block_id, (widget, values) in held.items():
            place, _, part = block_id.partition(":")
            places.setdefault(place, Entered(widget, {})).parts[part] = values
        return places

    @property
    def entries(self) -> dict[str, Entry]:
        entries: dict[str, Entry] = {place: self._entry(place) for place in self.places if "." not in place}
        return entries | {name: list(self._rows(name).values()) for name in self.metadata.rows}

    @property
    def files(self) -> dict[str, list[RemoteFile]]:
        return {
            field_of(block_id): list(map(remote_file, state["files"]))
            for block_id, elements in self._state.items()
            for state in elements.values()
            if state.get("files")
        }

    @property
    def half_filled(self) -> list[str]:
        """The ids of the blocks that complete an entry, such as the time of a date."""
        return [block_id_of(place, part) for place, entered in self.places.items() for part in entered.missing]

    def by_block(self, errors: Mapping[str, str]) -> dict[str, str]:
        """Slack shows an error only under an input, so one that has none goes under the first."""
        ids, placed = [block["block_id"] for block in inputs_of(self.view)] or list(self._state), dict[str, str]()
        for name, error in errors.items():
            place = self._place_of(name)
            block_id = next((one for one in ids if one.startswith((f"{place}:", f"{place}."))), ids[0])
            placed[block_id] = " ".join(filter(None, [placed.get(block_id), error]))
        return placed

    def _entry(self, place: str) -> Entry:
        entered = self.places[place]
        values = entered.parts.get(WHOLE, [])
        if entered.widget == "file":
            return [self.metadata.files[place][int(position)] for position in values]
        return values if entered.widget == "choices" else entered.words

    def _place_of(self, path: str) -> str:
        """The engine names a cell by the position of its row, and a modal by the row's key."""
        name, *cell = path.split(".")
        keys = list(self._rows(name)) if name in self.metadata.rows else []
        return f"{name}.{keys[int(cell[0])]}.{cell[1]}" if cell and int(cell[0]) < len(keys) else name

    def _rows(self, name: str) -> dict[int, dict[str, str]]:
        """By their keys, without those that were left blank."""
        return {key: row for key in self.metadata.rows[name] if any((row := self._row(name, key)).values())}

    def _row(self, name: str, key: int) -> dict[str, str]:
        start = f"{name}.{key}."
        return {place.removeprefix(start): cell.words for place, cell in self.places.items() if place.startswith(start)}
