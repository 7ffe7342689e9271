"""`type: term` with `several: true`: any number of its choices at once."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import Any

from config.text import Language, Text
from engine.contracts.form import Entry, Field
from engine.contracts.redaction import Secret
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from engine.nlp.acts.reading import is_question
from engine.nlp.denials import is_near_a_denial, read_denials
from engine.nlp.fillers import says_something
from engine.nlp.folding import as_typed
from engine.nlp.new_names import name_in
from engine.nlp.spans import Span, blank, normalise
from engine.orchestrator.inputs.base import IS_THAT_IT, NO_VALUE, UNCLEAR, says_no_value
from engine.orchestrator.inputs.types.term import MAX_NEAR, NOT_LISTED, TermInput
from engine.orchestrator.inputs.types.term_open import OpenTerm
from engine.orchestrator.inputs.values import Doubt, Given, Reading, Room, Testable, Unusable, Utterance
from ontology.rules import Term

MAX_CHOSEN = 50
_TOO_MANY = _("You can choose at most {limit}.")
_AND = r"[,、;/&+和与及跟]|以及|还有|\band\b|\bplus\b"
_SEPARATOR = re.compile(rf"以及|{_AND}|[，；\n]")
_JOINED_AFTER = re.compile(r" ?(?:,? ?(?:and|plus) |以及|还有|[、/&+和与及])(?: ?the )? ?")
_JOINED_BEFORE = re.compile(r" ?(?: and |以及|[、/&+和与及]) ?(?:the )?$")
_COMMA = re.compile(", ?")
_OR = re.compile(r" ?(?:or|或者?|还是) ?(?:the )?")
_ADDS = re.compile(r"\b(?:add|also|too|as well|plus)\b|^and\b|[再也还]要|再?加上|再加|添加|增加|^加|^还有|另外")


@dataclass(frozen=True)
class Chosen:
    terms: tuple[Term, ...]
    # Those to take off the earlier choice, and whether the rest of that choice stays.
    removed: tuple[Term, ...] = ()
    goes_on: bool = False


class SeveralTerms(TermInput):
    learns_from_marks = False
    widget = "choices"
    receipt_part = None
    is_closed_list = False
    spans_commas = True
    model_form = "those of the choices that it names, with commas between them"

    @classmethod
    def serves(cls, spec: Any) -> bool:
        return bool(spec.several)

    @cached_property
    def _one(self) -> TermInput:
        """The same input, as it would read one value."""
        kind = OpenTerm if self.spec.open else TermInput
        return kind(self.name, self.spec, self.setting, self.glossary, self.workflow, self.siblings, self.reader)

    @property
    def is_answerable(self) -> bool:
        return self._one.is_answerable

    def hear(self, said: Utterance) -> list[Any]:
        if said.asked and (literal := self._all_named(said.typed)):
            return [literal]
        # Other inputs hear the text without its denials, and here a denial takes a choice off.
        text = normalise(said.typed) if re.search(r"\bnot\b", said.typed, re.IGNORECASE) else said.text
        spans = list(
            said.division.names[self.name] if text == said.text else self.names_in(text, said.typed, is_sole=False)
        )
        denials = read_denials(text, spans)
        removed = [denial.name for denial in denials]
        kept = [span for span in spans if span not in removed]
        is_change = bool(_ADDS.search(text) or (removed and not kept))
        chosen = Chosen(_distinct(span.value for span in kept), _distinct(span.value for span in removed), is_change)
        unsure = [denial.name for denial in denials if not denial.is_sure]
        if unsure := unsure + [span for span in kept if is_near_a_denial(text, span)]:
            ways = [[span for span in spans if span in (*kept, *unsure)], [span for span in kept if span not in unsure]]
            offers = [replace(chosen, terms=_distinct(span.value for span in way), removed=()) for way in ways if way]
            return [Doubt(IS_THAT_IT, offers)]
        # What is listed beside a denied choice is not wanted either.
        strangers = self._unlisted(said, text, kept, [denial.whole for denial in denials])
        if strangers:
            return [self._with_unlisted(chosen, strangers, is_sure=bool(said.asked))]
        for first, second in pairwise(kept):
            if first.overlaps(second) or _OR.fullmatch(text, first.end, second.start):
                others = [[span.value for span in kept if span is not one] for one in (second, first)]
                return [Doubt(UNCLEAR, [Chosen(_distinct(terms)) for terms in others])]
        return [chosen] if spans else []

    def _unlisted(
        self, said: Utterance, text: str, spans: Sequence[Span[Term]], denied: Sequence[Span[None]]
    ) -> list[str]:
        """The items of an answer, or those listed beside a choice, that are no choices."""
        others = [span for other in self.siblings.values() if other is not self for span in other.spans_in(said)]
        rest = blank(text, [*spans, *denied, *(others if text == said.text else ())])
        if said.asked:
            if says_no_value(text) or is_question(text):
                return []
            items = [item.strip(" .。") for item in _SEPARATOR.split(rest) if "\0" not in item]
        else:
            items = [item for span in spans for item in _listed_beside(span, rest, said.typed)]
        return [as_typed(item, said.typed) for item in dict.fromkeys(items) if says_something(item, self.vocabulary)]

    def _with_unlisted(self, chosen: Chosen, names: Sequence[str], *, is_sure: bool) -> Chosen | Doubt:
        if isinstance(self._one, OpenTerm):
            whole = replace(chosen, terms=(*chosen.terms, *map(self._one.term_for, names)))
            return whole if is_sure else Doubt(IS_THAT_IT, [whole, chosen])
        near = self.glossary.searched.search(names[0], MAX_NEAR) if len(names) == 1 else []
        offers = [replace(chosen, terms=_distinct((*chosen.terms, term))) for term in near]
        reason = NOT_LISTED.format(words=COMMA.join(Text.same(name[:40]) for name in names[:3]))
        return Doubt(reason, [*offers, chosen] if chosen.terms else offers)

    def new_value_in(self, room: Room) -> Span[Sequence[Any]] | None:
        """A cue marks a list, of which only an open input has items that `hear` would not know."""
        if not self.spec.open or room.side == "before":
            return None
        text, start, end = room.said.text, room.start, room.start
        terms: list[Term] = []
        listed = {span.start: replace(span, value=[span.value]) for span in room.said.division.names[self.name]}
        while len(terms) <= MAX_CHOSEN and (item := self._one.new_value_in(room) or listed.get(room.start)):
            is_after_a_comma = text.endswith(", ", 0, room.start)
            words = as_typed(text[item.start : item.end], room.said.typed)
            if is_after_a_comma and room.start not in listed and words == words.lower():
                break
            if not isinstance(item.value[0], Term):
                return Span(start, item.end, [None])
            terms, end = [*terms, item.value[0]], item.end
            if not (joint := _JOINED_AFTER.match(text, end, room.end) or _COMMA.match(text, end, room.end)):
                break
            room = replace(room, start=joint.end())
        is_new = any(not self.glossary.searched.named(term.code) for term in terms)
        return Span(start, end, [Chosen(_distinct(terms))]) if is_new else None

    def _all_named(self, typed: str) -> Chosen | None:
        """If it is nothing but names. A name may have a comma in it."""
        parts, terms = [part.strip() for part in typed.split(",")][: MAX_CHOSEN * 4], []
        while parts:
            runs = (", ".join(parts[:length]) for length in range(1, 5))
            named = [
                (length, found) for length, run in enumerate(runs, 1) if (found := self.glossary.searched.named(run))
            ]
            if not named or len(named[-1][1]) > 1:
                return None
            terms += named[-1][1]
            del parts[: named[-1][0]]
        return Chosen(_distinct(terms))

    def take_literally(self, words: str) -> list[Any] | None:
        if chosen := self._all_named(words):
            return [chosen]
        return self._from_items(re.split("[,，、]", words)) if self.spec.open else None

    def take_entry(self, entry: Entry, read: Callable[[str], list[Any]], today: date) -> list[Any]:
        if isinstance(entry, str):
            return super().take_entry(entry, read, today)
        return self._from_items([item for item in entry if isinstance(item, str)]) or [None]

    def _from_items(self, items: Sequence[str]) -> list[Any]:
        terms: list[Term] = []
        for item in filter(str.strip, items[: MAX_CHOSEN + 1]):
            named = self._one.take_literally(item) or []
            if len(named) != 1:
                return [Doubt(NOT_LISTED.format(words=item[:40]))]
            terms += named
        return [Chosen(_distinct(terms))] if terms else []

    def default(self, today: date) -> list[Any]:
        written = self.spec.default
        return self._from_items(list(map(str, written if isinstance(written, list) else [written]))) or [None]

    def amended(self, candidate: Any, earlier: Sequence[Any], *, in_one_message: bool) -> Any:
        if not (isinstance(candidate, Chosen) and candidate.goes_on):
            return candidate
        before = earlier[0].terms if len(earlier) == 1 and isinstance(earlier[0], Chosen) else ()
        terms = _distinct(term for term in (*before, *candidate.terms) if term not in candidate.removed)
        # Within one message nothing earlier is known yet.
        return candidate if in_one_message and not earlier else Chosen(terms) if terms else NO_VALUE

    def is_amendment(self, candidate: Any, *, follows_correction: bool) -> bool:
        return isinstance(candidate, Chosen) and candidate.goes_on

    def offers(self) -> Sequence[Chosen]:
        return [Chosen((term,)) for term in super().offers()]

    def accept(self, candidate: Chosen | Term, today: date) -> Reading:
        terms = (candidate,) if isinstance(candidate, Term) else candidate.terms
        if len(terms) > MAX_CHOSEN:
            raise Unusable(_TOO_MANY.format(limit=MAX_CHOSEN))
        codes = [self._one.accept(term, today).value for term in terms]
        return Reading(codes, COMMA.join(term.label for term in terms), ", ".join(codes), {"": terms})

    def form_field(self, typed: str, language: Language) -> Field:
        chosen = (self.take_literally(typed) or [None])[0] if typed else None
        terms = chosen.terms if isinstance(chosen, Chosen) else ()
        field = self.with_options_for(terms, self._one.form_field("", language), language)
        return field.model_copy(update={"widget": self.widget, "entry": [term.code for term in terms]})

    @classmethod
    def from_data(cls, value: Any) -> Given | None:
        items = value if isinstance(value, list) else [value]
        if items and all(type(item) in (str, int) for item in items):
            return cls.from_json(", ".join(map(str, items)))
        return None

    def names_in(self, text: str, typed: str, *, is_sole: bool) -> list[Span[Term]]:
        return self._one.names_in(text, typed, is_sole=is_sole)

    def model_choices(self, message: str) -> list[str]:
        return self._one.model_choices(message)

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        return self._one.testable(columns)

    @classmethod
    def secrets_in(cls, shown: Text) -> Iterator[Secret]:
        yield from dict.fromkeys(shown.variants.values())


def _distinct(terms: Iterable[Term]) -> tuple[Term, ...]:
    return tuple({term.code: term for term in terms}.values())


def _listed_beside(span: Span[Term], rest: str, typed: str) -> Iterator[str]:
    """The names that "and" or the like ties to a choice."""
    if joint := _JOINED_AFTER.match(rest, span.end) or re.compile(r", (?=[^,\0]{1,30}(?:,? and |, \0))").match(
        rest, span.end
    ):
        words = rest[joint.end() :].partition("\0")[0]
        if words.strip() and (name := name_in(after := as_typed(words, typed), "after")):
            yield normalise(after[name.start : name.end])
    if joint := _JOINED_BEFORE.search(rest, max(0, span.start - 12), span.start):
        words = rest[: joint.start()].rpartition("\0")[2]
        if words.strip() and (name := name_in(before := as_typed(words, typed), "before")):
            yield normalise(before[name.start : name.end])
