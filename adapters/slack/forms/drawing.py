"""A form as a modal."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adapters.pickers import (
    ADD_A_ROW,
    NO_ROOM,
    PART_LABELS,
    WHOLE,
    WORKED_OUT,
    YES_OR_NO,
    DoesNotFit,
    Entered,
    entered_as,
    kind_of,
    parts_of,
    rows_in,
    values_in,
)
from adapters.slack import blocks
from adapters.slack.api import Json
from adapters.slack.blocks import clipped
from adapters.slack.forms import elements
from adapters.slack.forms.filled import UPLOADS, Metadata, block_id_of
from adapters.slack.views import TITLE_CHARACTERS
from adapters.splitting import split_message, utf8_bytes
from config.text import Language, Text
from engine.contracts.delivery import Message
from engine.contracts.form import Field, Form, Option
from engine.i18n import _

CALLBACK = "form"
ADD_ROW = "add_row"
REMOVE_ROW = "remove_row"

_BLOCKS = 100
_VIEW_BYTES = 250_000
_METADATA_CHARACTERS = 3000
_LABEL_CHARACTERS = 2000
_CHECKBOXES = 10

_KEPT_FILES = _("{label}: files to keep")
_REMOVE = _("Remove row {number}")


def modal_of(
    form: Form, language: Language, metadata: Metadata, held: Mapping[str, Entered], errors: Sequence[str] = ()
) -> Json:
    """`held` is what an open modal has in each place, which goes before the form's entries. Raises DoesNotFit."""
    drawing = _Drawing(form, language, _completed(metadata, form), held)
    shown = _words(form, errors) + [block for field in form.fields for block in drawing.field(field)]
    view = {
        "type": "modal",
        "callback_id": CALLBACK,
        "private_metadata": drawing.metadata.model_dump_json(),
        "title": clipped(form.title, TITLE_CHARACTERS),
        "submit": clipped(form.submit, TITLE_CHARACTERS),
        "blocks": shown,
    }
    if (
        len(shown) > _BLOCKS
        or len(view["private_metadata"]) > _METADATA_CHARACTERS
        or utf8_bytes(json.dumps(view, ensure_ascii=False)) > _VIEW_BYTES
    ):
        raise DoesNotFit
    return view


def without_room(view: Json, name: str, language: Language) -> Json:
    """The same modal, with a note in the place of the button that would add one row too many."""
    note = _note(NO_ROOM.of(language))
    return view | {"blocks": [note if block.get("block_id") == name else block for block in view["blocks"]]}


def notice(words: str) -> Json:
    return {"type": "modal", "title": blocks.plain("Errand"), "blocks": _sections(Message(body=words))}


def _completed(metadata: Metadata, form: Form) -> Metadata:
    """With the lists and file fields that are drawn for the first time, and without those that have gone."""
    rows, files = {}, {}
    for field in form.fields:
        if field.widget == "rows" and not field.is_read_only:
            count = max(len(rows_in(field)), int(field.is_required))
            rows[field.name] = metadata.rows.get(field.name, list(range(count)))
        elif field.widget == "file":
            files[field.name] = metadata.files.get(field.name, values_in(field))
    next_row = max([metadata.next_row, *(key + 1 for keys in rows.values() for key in keys)])
    return metadata.model_copy(update={"rows": rows, "next_row": next_row, "files": files})


def _words(form: Form, errors: Sequence[str]) -> list[Json]:
    whole_title = form.title if blocks.escaped_length(form.title) > TITLE_CHARACTERS else ""
    notes = [*form.notes, *(f"⚠ {error}" for error in errors)]
    return _sections(Message(body=whole_title, fields=form.about, notes=notes))


def _sections(message: Message) -> list[Json]:
    parts = split_message(message, blocks.fits, blocks.SECTION_CHARACTERS, blocks.escaped_length)
    return [block for part in parts for block in blocks.blocks_of(part)]


def _note(words: str) -> Json:
    return {"type": "context", "elements": [clipped(words, _LABEL_CHARACTERS)]}


@dataclass(frozen=True)
class _Drawing:
    form: Form
    language: Language
    metadata: Metadata
    held: Mapping[str, Entered]

    def field(self, field: Field) -> list[Json]:
        if field.is_read_only:
            # Its value would be untrue as soon as someone typed.
            return [_note(self._say(WORKED_OUT, label=field.label))]
        if field.widget == "rows":
            return self._rows(field)
        if field.widget == "file":
            return self._files(field)
        return self._pickers(field.name, field)

    def _rows(self, field: Field) -> list[Json]:
        keys, columns = self.metadata.rows[field.name], [one for one in field.columns if not one.is_read_only]
        # At first a row's key is its position. A later row's key is beyond all positions, so it starts empty.
        rows = dict(enumerate(rows_in(field)))
        drawn: list[Json] = []
        for number, key in enumerate(keys, 1):
            remove = blocks.button(self._say(_REMOVE, number=number), REMOVE_ROW, f"{field.name}.{key}")
            title = clipped(f"{field.label} {number}", _LABEL_CHARACTERS)
            drawn.append({"type": "section", "text": title, "accessory": remove})
            for column in columns:
                cell = {"label": f"{number}. {column.label}", "entry": rows.get(key, {}).get(column.name, "")}
                # A cell holds one line of words, and never a list.
                plain = {"widget": "text"} if column.widget in ("choices", "long_text") else {}
                drawn += self._pickers(f"{field.name}.{key}.{column.name}", column.model_copy(update=cell | plain))
        if not keys:
            drawn += blocks.section(field.label)
        if len(keys) < field.max_rows:
            add = blocks.button(self._say(ADD_A_ROW), ADD_ROW, field.name)
            drawn.append({"type": "actions", "block_id": field.name, "elements": [add]})
        return drawn

    def _files(self, field: Field) -> list[Json]:
        names = self.metadata.files[field.name]
        if len(names) > _CHECKBOXES:
            raise DoesNotFit
        new = elements.file_box(field.endings)
        drawn = [_input(field.name, UPLOADS, "file", new, field.label, field.hint, field.is_required and not names)]
        if names:
            options = [Option(value=str(position), label=name) for position, name in enumerate(names)]
            held = self.held.get(field.name)
            kept = held.parts.get(WHOLE, []) if held else [option.value for option in options]
            boxes, label = elements.listed("checkboxes", options, kept), self._say(_KEPT_FILES, label=field.label)
            drawn.append(_input(field.name, WHOLE, "file", boxes, label, "", is_required=False))
        return drawn

    def _pickers(self, place: str, field: Field) -> list[Json]:
        entered = self.held.get(place) or entered_as(field, values_in(field))
        # An amount comes before its currency, which is seldom changed.
        parts = sorted(parts_of(entered.widget), key=lambda part: part == "currency")
        hint = field.shown if entered.widget != field.widget and field.shown else field.hint
        # Choices that depend on other fields are known only once those have been handed in.
        has_no_choices = entered.widget in ("choice", "choices") and not (field.options or field.is_open)
        is_required = field.is_required and not has_no_choices
        drawn = []
        for part in parts:
            is_named = len(parts) > 1 and part in PART_LABELS
            label = self._say(PART_LABELS[part], label=field.label) if is_named else field.label
            element = self._element(field, entered, part)
            drawn.append(_input(place, part, entered.widget, element, label, hint, is_required))
            hint = ""
        return drawn

    def _element(self, field: Field, entered: Entered, part: str) -> Json:
        values = entered.parts.get(part, [])
        match entered.widget if part == WHOLE else kind_of(part):
            case "number":
                return elements.picker("number_input", values, is_decimal_allowed=True)
            case "date":
                return elements.picker("datepicker", values)
            case "time":
                # Slack's picker for a date and a time together is on the device's clock, which a card may not be.
                return elements.picker("timepicker", values, timezone=self.form.zone)
            case "boolean":
                options = [Option(value=value, label=self._say(label)) for value, label in YES_OR_NO.items()]
                # Radio buttons cannot be cleared.
                return elements.listed("radio_buttons" if field.is_required else "static_select", options, values)
            case "currency" | "choice" | "choices":
                return elements.menu(field, values, takes_several=entered.widget == "choices")
        return elements.text_box(values, is_long=entered.widget == "long_text")

    def _say(self, text: Text, **arguments: object) -> str:
        return text.format(**arguments).of(self.language)


def _input(place: str, part: str, widget: str, element: Json, label: str, hint: str, is_required: bool) -> Json:
    block = {
        "type": "input",
        "block_id": block_id_of(place, part),
        "label": clipped(label, _LABEL_CHARACTERS),
        "element": element | {"action_id": widget},
        "optional": not is_required,
    }
    return block | ({"hint": clipped(hint, _LABEL_CHARACTERS)} if hint.strip() else {})
