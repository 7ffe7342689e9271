"""Inputs that depend on earlier ones: whether they apply, their defaults, and the checks across them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from config import templates
from config.templates import Context
from config.text import Language, Text
from config.workflows import InputCheck, InputSpec
from engine.contracts.plan import Ask
from engine.i18n import _
from engine.orchestrator.inputs.base import InputType
from engine.orchestrator.inputs.computing import sources_of
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.rivals import amended, is_unplaced
from engine.orchestrator.inputs.settling import ask_for, settle
from engine.orchestrator.inputs.values import Doubt, Heard, Reading
from ontology.rules import Term

_NOW_REQUIRED = _("This request needs “{label}”.")
_NOT_USED = _("“{label}” does not apply to this request, so I left it out.")
_NONE_FOR_THAT = _("There is no “{label}” for that. Please change it, or cancel.")


@dataclass
class Fetched:
    """What tools have given, by input."""

    choices: dict[str, Sequence[Term]] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)


@dataclass
class Settled:
    """The inputs that are known, and the questions for the others in the order in which they are asked."""

    reader: InputReader
    # What templates read besides these inputs.
    around: Context
    readings: dict[str, Reading] = field(default_factory=dict)
    asks: dict[str, Ask] = field(default_factory=dict)
    # Those that do not apply, and those of which that is not known yet.
    excluded: set[str] = field(default_factory=set)
    undecided: set[str] = field(default_factory=set)
    warnings: list[Text] = field(default_factory=list)

    @property
    def context(self) -> dict[str, Any]:
        """A value that has parts also has those that rules test, such as `period.days_ahead`."""
        values = {
            name: {**reading.facts, **reading.value} if isinstance(reading.value, dict) else reading.value
            for name, reading in self.readings.items()
        }
        return {**dict.fromkeys(self.reader.inputs), **self.around, **templates.with_columns(values)}

    def knows(self, template: Any) -> bool:
        """Whether every input that it reads is settled."""
        inputs = self.reader.inputs
        read = {source for name in inputs_in(template, inputs) for source in (name, *sources_of(name, inputs))}
        return read.isdisjoint(self.asks) and read.isdisjoint(self.undecided)

    def ask_again(self, name: str, reason: Text, today: date) -> None:
        name = sources_of(name, self.reader.inputs)[-1]
        self.readings.pop(name, None)
        self.asks = {name: ask_for(self.reader.inputs[name], today, reason)} | {
            other: ask for other, ask in self.asks.items() if other != name
        }


def inputs_in(template: Any, inputs: Collection[str]) -> list[str]:
    """Those that it reads, in their own order."""
    names = {name for name, _ in templates.references(template)}
    return [name for name in inputs if name in names]


def settle_in_order(
    reader: InputReader,
    heard: Heard,
    days: tuple[date, date],
    around: Context,
    fetched: Fetched,
    ignored: Collection[str] = (),
) -> Settled:
    """`days` are the first and the last of the dialogue."""
    settled, today = Settled(reader, around, excluded=set(ignored)), days[1]
    required: list[str] = []

    def refresh() -> None:
        silent = {name for name in settled.undecided if not heard.get(name)}
        settled.readings, settled.asks = settle(reader, heard, *days, without=settled.excluded | silent)

    refresh()
    for name, kind in reader.inputs.items():
        if name in ignored:
            continue
        if _decide(settled, kind, heard, fetched.defaults, today):
            refresh()
        condition = kind.spec.required_when
        applies = name not in settled.excluded | settled.undecided
        if condition and applies and _is_known_to_hold(settled, condition):
            required.append(name)
    for name in required:
        _require(settled, reader.inputs[name], today)
    _ask_for_other_choices(settled, fetched, today)
    return settled


def _decide(settled: Settled, kind: InputType, heard: Heard, defaults: Mapping[str, str], today: date) -> bool:
    """Whether it applies, and its default. True if that changes what is to be settled."""
    name, spec = kind.name, kind.spec
    if spec.when and not settled.knows(templates.as_template(spec.when)):
        settled.undecided.add(name)
        return True
    if spec.when and not templates.holds(spec.when, settled.context):
        settled.excluded.add(name)
        if name in settled.readings and spec.default is None:
            settled.warnings.append(_NOT_USED.format(label=spec.label))
        return True
    awaited = [spec.term_source and spec.term_source.args, None if name in heard else _default_template(spec)]
    if not settled.knows(awaited):
        settled.undecided.add(name)
        return True
    said = heard.get(name, [])
    is_only_offered = bool(said) and all(isinstance(doubt, Doubt) and doubt.offers for doubt in said)
    if spec.default_from is None or (name in heard and not is_only_offered):
        return False
    if not (words := defaults.get(name) or _default_words(spec, settled.context)):
        return False
    default = settled.reader.read_entry(name, words, today)
    # Nobody is asked whether they meant what they would get anyway.
    others = [doubt for doubt in said if any(offer not in default for offer in doubt.offers)]
    if others and not is_unplaced(others):
        return False
    heard[name] = [amended(kind, doubt, default, in_one_message=False) for doubt in others] or default
    return True


def _default_template(spec: InputSpec) -> Any:
    return spec.default_from if isinstance(spec.default_from, str | None) else spec.default_from.args


def _default_words(spec: InputSpec, context: Context) -> str:
    """A default that cannot be worked out, such as a column that this person lacks, is none."""
    try:
        value = templates.fill(spec.default_from, context) if isinstance(spec.default_from, str) else None
    except templates.TemplateFault:
        return ""
    return "" if value is None else str(value)


def _is_known_to_hold(settled: Settled, condition: str) -> bool:
    return settled.knows(templates.as_template(condition)) and templates.holds(condition, settled.context)


def _require(settled: Settled, kind: InputType, today: date) -> None:
    if kind.name not in settled.readings:
        ask = settled.asks.get(kind.name) or ask_for(kind, today, _NOW_REQUIRED.format(label=kind.spec.label))
        settled.asks[kind.name] = ask.without_skipping()


def _ask_for_other_choices(settled: Settled, fetched: Fetched, today: date) -> None:
    """When the earlier answers leave nothing to choose from, it is they that must change."""
    name = next(iter(settled.asks), None)
    kind = settled.reader.inputs[name] if name else None
    if kind is None or kind.spec.term_source is None or kind.name not in fetched.choices or kind.is_answerable:
        return
    if earlier := inputs_in(kind.spec.term_source.args, settled.reader.inputs):
        settled.ask_again(earlier[0], _NONE_FOR_THAT.format(label=kind.spec.label), today)


def apply_checks(settled: Settled, checks: Sequence[InputCheck], today: date) -> Text | None:
    """A check that refuses is a question about one of its inputs. One that reads none gives its refusal."""
    shown = {name: reading.shown for name, reading in settled.readings.items()}
    for check in checks:
        if templates.holds(check.expect, settled.context):
            continue
        if check.warn:
            settled.warnings.append(worded(check.warn, settled.context, shown))
        elif check.refuse:
            refusal = worded(check.refuse, settled.context, shown)
            read = inputs_in(templates.as_template(check.expect), settled.reader.inputs)
            if not (check.ask or read):
                return refusal
            settled.ask_again(check.ask or read[-1], refusal, today)
            break
    return None


def worded(template: Text, context: Context, shown: Mapping[str, Text]) -> Text:
    """In wording for people, an input stands for the way that it is shown to them."""

    def filled(language: Language) -> str:
        words = {name: "" for name, value in context.items() if value is None}
        words |= {name: text.of(language) for name, text in shown.items()}
        return str(templates.fill(template.of(language), {**context, **words}))

    return Text.by_language(filled)
