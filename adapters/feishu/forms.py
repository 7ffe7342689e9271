"""A form as a card, and what was entered on it. Nothing is kept between two clicks.

A control's name is its place, its picker and its widget, as in `dates|start_date|period` or `items.2.what|value|text`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adapters.feishu import cards
from adapters.feishu.api import Json
from adapters.pickers import (
    ADD_A_ROW,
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
from config.text import Language, Text
from engine.contracts.delivery import Message
from engine.contracts.form import SUBMIT, Entry, Field, Form, Option
from engine.i18n import _, pgettext

ADD_ROW = "add"
_MENU_OPTIONS = 30
_EXAMPLES = 5
_BACK = pgettext("from a form to its card", "Back")
_FILES = _("{label}: send the files in the chat.")
_FILES_LATER = _("{label}: if files are needed, the chat asks for them after this form.")
_BLANK_ROWS = _("To remove a row, empty it.")


def back_button(card_id: str, language: Language) -> Json:
    return cards.button(_BACK.of(language), {"card": card_id, "action": "", "does": cards.BACK})


def card_of(form: Form, language: Language, errors: Sequence[str] = (), longer: str = "") -> Json:
    """`longer` names the list that gains a row. Raises DoesNotFit."""
    about = Message(title=form.title, fields=form.about, notes=[*form.notes, *(f"⚠ {error}" for error in errors)])
    # Each option is one of a card's 200 elements, and any field also takes words.
    for has_menus in (True, False):
        drawing = _Drawing(form, language, longer, has_menus)
        elements = [element for field in form.fields for element in drawing.field(field)]
        elements.append(cards.submit_button(form.submit, cards.FORM, form.card_id, form.action))
        controls = [{"tag": "form", "name": cards.FORM, "elements": elements}, back_button(form.card_id, language)]
        if cards.fits(card := cards.framed(about, controls)):
            return card
    raise DoesNotFit


@dataclass(frozen=True)
class _Drawing:
    form: Form
    language: Language
    longer: str
    has_menus: bool

    def field(self, field: Field) -> list[Json]:
        if field.is_read_only:
            return cards.note(self._say(WORKED_OUT, label=field.label))
        if field.widget == "file":
            return cards.note(self._say(_FILES if self.form.action == SUBMIT else _FILES_LATER, label=field.label))
        return self._rows(field) if field.widget == "rows" else self._pickers(field.name, field)

    def _rows(self, field: Field) -> list[Json]:
        rows, drawn = rows_in(field), cards.words(field.label)
        rows += [{}] if field.name == self.longer or not rows else []
        for position, row in enumerate(rows):
            for column in (column for column in field.columns if not column.is_read_only):
                cell: Json = {"label": f"{position + 1}. {column.label}", "entry": row.get(column.name, "")}
                cell |= {"hint": "", "is_required": False}
                # A cell holds one value, and never a list.
                cell |= {} if column.widget in ("date", "time", "boolean", "choice") else {"widget": "text"}
                drawn += self._pickers(f"{field.name}.{position}.{column.name}", column.model_copy(update=cell))
        if len(rows) < field.max_rows:
            name = ADD_ROW, self.form.card_id, self.form.action, field.name
            drawn.append(cards.submit_button(self._say(ADD_A_ROW), *name, style="plain"))
        return drawn + cards.note(self._say(_BLANK_ROWS))

    def _pickers(self, place: str, field: Field) -> list[Json]:
        entered = self._entered(field)
        # Adding a row submits the form, which the client refuses while anything required is empty.
        has_rows = any(other.widget == "rows" and not other.is_read_only for other in self.form.fields)
        # Choices that depend on other fields are known only once those have been handed in.
        has_no_choices = field.widget in ("choice", "choices") and not (field.options or field.is_open)
        is_required = field.is_required and not (has_rows or has_no_choices)
        parts, drawn = parts_of(entered.widget), list[Json]()
        for part in parts:
            label = self._say(PART_LABELS[part], label=field.label) if parts[1:] else field.label
            control = self._control(field, entered, part, label)
            drawn += [] if control["tag"] == "input" else cards.words(label)
            drawn.append(control | {"name": f"{place}|{part}|{entered.widget}", "required": is_required})
        return drawn

    def _entered(self, field: Field) -> Entered:
        """Feishu has no control for figures, and none that searches."""
        values, offered = values_in(field), {option.value for option in field.options}
        has_a_menu = self.has_menus and 0 < len(offered) <= _MENU_OPTIONS and offered >= {*values}
        if field.widget in ("choice", "choices") and has_a_menu and not (field.is_open or field.is_searched):
            return Entered(field.widget, {WHOLE: values})
        if field.widget in ("number", "money", "choice", "choices"):
            return Entered("text", {WHOLE: [", ".join(values)] if values else []})
        return entered_as(field, values)

    def _control(self, field: Field, entered: Entered, part: str, label: str) -> Json:
        values = entered.parts.get(part, [])
        match entered.widget if part == WHOLE else kind_of(part):
            case "date":
                return _picker("date_picker", "initial_date", values, label)
            case "time":
                return _picker("picker_time", "initial_time", values, label)
            case "boolean":
                options = [Option(value=value, label=self._say(words)) for value, words in YES_OR_NO.items()]
                return _picker("select_static", "initial_option", values, label) | _menu(options)
            case "choice":
                return _picker("select_static", "initial_option", values, label) | _menu(field.options)
            case "choices":
                chosen = {"selected_values": values} if values else {}
                return {"tag": "multi_select_static", "width": "fill"} | _menu(field.options) | chosen
        typed = "".join(values)
        if len(typed) > cards.INPUT_CHARACTERS:
            raise DoesNotFit
        box = cards.text_input("", label, is_long=entered.widget == "long_text" or "\n" in typed)
        examples = field.options[:_EXAMPLES] if field.widget != "money" else []
        hint = field.hint or " / ".join(option.label for option in examples)
        return box | ({"default_value": typed} if typed else {"placeholder": cards.clipped(hint)} if hint else {})

    def _say(self, text: Text, **arguments: object) -> str:
        return text.format(**arguments).of(self.language)


def _picker(tag: str, initial: str, values: Sequence[str], label: str) -> Json:
    return {"tag": tag, "width": "fill"} | ({initial: values[0]} if values else {"placeholder": cards.clipped(label)})


def _menu(options: Sequence[Option]) -> Json:
    return {"options": [{"text": cards.clipped(one.label.strip() or one.value), "value": one.value} for one in options]}


class Filled:
    """A submission's `form_value`. A field that it leaves out stays as it was."""

    def __init__(self, form_value: Mapping[str, object]) -> None:
        self._places: dict[str, Entered] = {}
        for name, held in form_value.items():
            place, part, widget = name.split("|")
            values = [str(value) for value in (held if isinstance(held, list) else [held]) if value not in (None, "")]
            # A picker adds the device's offset. What counts is the day or time that the person saw.
            is_picked = kind_of(part) in ("date", "time")
            parts = self._places.setdefault(place, Entered(widget, {})).parts  # type: ignore[arg-type]
            parts[part] = [value.partition(" ")[0] for value in values] if is_picked else values

    @property
    def is_half_filled(self) -> bool:
        return any(entered.missing for entered in self._places.values())

    @property
    def entries(self) -> dict[str, Entry]:
        entries: dict[str, Entry] = {}
        lists: dict[str, dict[int, dict[str, str]]] = {}
        for place, entered in self._places.items():
            name, *cell = place.split(".")
            if cell:
                lists.setdefault(name, {}).setdefault(int(cell[0]), {})[cell[1]] = entered.words
            else:
                entries[name] = entered.parts[WHOLE] if entered.widget == "choices" else entered.words
        for name, rows in lists.items():
            entries[name] = [row for _position, row in sorted(rows.items()) if any(row.values())]
        return entries
