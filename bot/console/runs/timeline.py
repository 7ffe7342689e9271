"""A request's audit records, as lines that its reader can read."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from bot.console.runs.arrivals import Arrivals
from bot.console.runs.steps import Story, tasks_of
from bot.console.visitor import Visitor
from bot.console.wording import DETAILS, word
from config.text import Text
from engine.contracts.events import Record
from engine.i18n import pgettext
from engine.i18n.punctuation import COMMA
from engine.run.machine.conclusion import final_notice
from engine.run.machine.step import ERRAND
from engine.run.state.run import Run

# Of a record's details: what anyone who may see the run is shown, and what an operator is besides.
_PEOPLE = ("people", "person", "from", "to", "for", "kept", "voided")
_PLAIN = ("text", "conclusion", "reason", "reference", "of", "was", "inputs", "files", *_PEOPLE)
_TECHNICAL = ("tool", "error_code", "root_cause", "confidence", "next_step", "served_by", "via")
# Their reason is a platform's own message, which is for an operator.
_WITH_TECHNICAL_REASON = ("undelivered",)
# The engine wrote their reason, and the audit log has it in English alone.
_WITH_OWN_REASON = ("concluded", "not_needed", "asked_again", "turned_down")
_WITH_STATE = pgettext("a person, and whether their card arrived", "{name} ({state})")
_ABOUT = pgettext("a step, and what happened to it", "{step}: {what}")


@dataclass(frozen=True)
class Line:
    at: datetime
    what: Text
    by: str
    details: str
    # Names that mean the same in every language, such as a tool's.
    technical: str


@dataclass(frozen=True)
class Timeline:
    run: Run
    visitor: Visitor
    arrivals: Arrivals

    def lines(self, story: Story) -> list[Line]:
        return [self._line(at, record) for at, record in story]

    def _line(self, at: datetime, record: Record) -> Line:
        kind, details = record.kind, {key: self._written(key, record) for key in self._plain_keys(record)}
        if kind == "asked":
            kind, details["people"] = self._asked(at, record)
        labelled = (DETAILS[key].format(value=words) if key in DETAILS else words for key, words in details.items())
        task = next((task for task in tasks_of(self.run) if task.task_id == record.task_id), None)
        technical = (*_TECHNICAL, *(["reason"] if record.kind in _WITH_TECHNICAL_REASON else []))
        codes = [str(record.detail[key]) for key in technical if record.detail.get(key) and self.visitor.is_operator]
        return Line(
            at=at,
            what=_ABOUT.format(step=task.title, what=word(kind)) if task else word(kind),
            by="" if record.operator == ERRAND else self.visitor.name_of(record.operator),
            details=" · ".join(filter(None, (words.of(self.visitor.language) for words in labelled))),
            technical=" ".join(codes),
        )

    def _plain_keys(self, record: Record) -> list[str]:
        # Other records have a plan's inputs too, which the page shows already.
        unshown = [] if record.kind in ("filled_in", "revised") else ["inputs"]
        unshown += ["reason"] if record.kind in _WITH_TECHNICAL_REASON else []
        return [key for key in _PLAIN if record.detail.get(key) and key not in unshown]

    def _asked(self, at: datetime, record: Record) -> tuple[str, Text]:
        """The record says that a card was made. Only the outbox knows whether it was sent."""
        card = self.arrivals.card_at(at, record.detail.get("card", ""), record.task_id)
        states = {person: card and self.arrivals.of(card, person) for person in record.detail.get("people", [])}
        if set(states.values()) == {"sent"}:
            return "card_sent", self._names(list(states))
        named = (
            _WITH_STATE.format(name=self._names([person]), state=word(state)) if state else self._names([person])
            for person, state in states.items()
        )
        return "asked", COMMA.join(named)

    def _written(self, key: str, record: Record) -> Text:
        value: Any = record.detail[key]
        if key in _PEOPLE:
            return self._names(value if isinstance(value, list) else value.split(", "))
        if key == "conclusion":
            return word(value)
        if key == "reason":
            return self._reason(record)
        if isinstance(value, dict):
            labels = self._labels(record)
            named = Text.same("{label} {value}")
            return COMMA.join(
                named.format(label=labels.get(name, name), value=self._known.get(shown, shown))
                for name, shown in value.items()
            )
        return COMMA.join(map(Text.same, value)) if isinstance(value, list) else Text.same(str(value))

    def _reason(self, record: Record) -> Text:
        reason = record.detail["reason"]
        if record.kind not in _WITH_OWN_REASON:
            return Text.same(record.detail.get(f"reason_{self.visitor.language}") or reason)
        found = self._known.get(reason) or next((text for en, text in self._known.items() if reason in en), None)
        return found or Text.same(reason)

    def _names(self, people: list[str]) -> Text:
        return COMMA.join(Text.same(self.visitor.name_of(person)) for person in people)

    def _labels(self, record: Record) -> dict[str, Text]:
        labels = {name: given.label for name, given in self.run.plan.inputs.items()} if self.run.plan else {}
        for task in tasks_of(self.run):
            labels |= task.fields if task.task_id == record.task_id else {}
        return labels

    @cached_property
    def _known(self) -> dict[str, Text]:
        """The run's own texts, which are in every language, by the English that the audit log has of them."""
        return {text.en: text for text in _texts_in(self.run) if text}


def _texts_in(run: Run) -> Iterator[Text | None]:
    for card in run.questions:
        yield card.notice.body
        yield from (value for _, value in card.notice.fields)
    for state in run.tasks.values():
        yield state.trouble
        yield from (given.shown for given in state.filled.values())
    yield from (given.shown for given in (run.plan.inputs.values() if run.plan else []))
    yield run.turned_down.reason if run.turned_down else None
    yield final_notice(run).body if run.concluded else None
