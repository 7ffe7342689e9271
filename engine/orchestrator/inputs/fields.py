"""From inputs, as far as they are settled, to the fields of their form."""

from collections.abc import Mapping

from config.text import Language, Text
from engine.contracts.form import Field, Option
from engine.contracts.plan import Input
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from engine.orchestrator.inputs.base import MAX_CHOICES_SHOWN, MAX_OPTIONS, InputType
from engine.orchestrator.inputs.computing import itemised
from engine.orchestrator.inputs.conditions import Settled, inputs_in
from engine.orchestrator.inputs.values import Reading

_OPTIONAL, _NEEDED = _("(optional)"), _("(needed)")
_WITH_CHOICES = _("{hint} One of: {choices}")
_IF_IT_APPLIES = _("Only if it applies. I will ask if it is needed.")


def as_input(kind: InputType, reading: Reading) -> Input:
    return Input(
        label=kind.spec.label,
        value=reading.value,
        shown=reading.shown,
        typed=reading.typed,
        is_sensitive=kind.spec.sensitive,
        converted=kind.converted(reading.value),
        # A sensitive one is masked as a whole, which its cells would escape.
        table=[] if kind.spec.sensitive else [list(row) for row in reading.table],
    )


def blank_line(kind: InputType) -> tuple[Text, Text]:
    """How an input that has no value stands on a form that is filled in by typing."""
    hint = _OPTIONAL if kind.spec.optional or kind.spec.when else _NEEDED
    if 0 < len(kind.terms) <= MAX_CHOICES_SHOWN and not kind.spec.sensitive:
        hint = _WITH_CHOICES.format(hint=hint, choices=COMMA.join(term.label for term in kind.terms))
    return kind.spec.label, hint


def fields_of(settled: Settled, known: Mapping[str, Input], language: Language) -> list[Field]:
    """An input that may not apply is there too, since the form itself can change what it depends on."""
    fields = []
    for name, kind in settled.reader.inputs.items():
        source, given = kind.spec.term_source, known.get(name)
        is_a_total = is_stood_in_for(name, settled) and kind.widget == "money"
        if (source and not kind.is_answerable) or (is_stood_in_for(name, settled) and not is_a_total):
            continue
        so_far = given or settled.asks.get(name)
        field = kind.form_field(so_far.typed if so_far else "", language)
        changes: dict[str, object] = {"shown": given.shown.of(language) if given else ""}
        if is_a_total:
            changes |= {"is_read_only": True, "is_required": False, "hint": ""}
        elif kind.spec.when or kind.spec.required_when:
            changes |= {"is_required": False, "hint": f"{field.hint} {_IF_IT_APPLIES.of(language)}".strip()}
        elif source and inputs_in(source.args, settled.reader.inputs):
            changes["is_required"] = False
        fields.append(field.model_copy(update=changes))
    return fields


def is_stood_in_for(name: str, settled: Settled) -> bool:
    """People see either a list that itemises some inputs, or those inputs."""
    inputs, present = settled.reader.inputs, {*settled.readings, *settled.asks}
    return name in itemised(inputs, present) or (bool(inputs[name].itemises) and name not in present)


def search(settled: Settled, path: str, words: str, language: Language) -> list[Option]:
    name, _dot, column = path.partition(".")
    kind = settled.reader.inputs.get(name)
    if kind and column:
        kind = kind.columns.get(column)
    return kind.options(words, language)[:MAX_OPTIONS] if kind else []
