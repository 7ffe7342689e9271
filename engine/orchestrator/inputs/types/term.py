"""`type: term`: one of a list of choices, which the rules or a read tool give."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import Any, ClassVar, Self

from pydantic import model_validator

from config.text import Language, Text
from config.workflows import Choices, InputSpec
from engine.contracts.form import Field, Option, Widget
from engine.contracts.redaction import Secret
from engine.i18n import _
from engine.nlp import everyday
from engine.nlp.acts.reading import is_question
from engine.nlp.fillers import CORRECTS, says_something
from engine.nlp.folding import as_typed
from engine.nlp.money import counts_something
from engine.nlp.new_names import is_one_name, name_in
from engine.nlp.remainder import remainder
from engine.nlp.spans import Span, blank, normalise
from engine.nlp.terms import places_of, possible_terms, read_terms
from engine.orchestrator.inputs.base import EQUALS, IS_THAT_IT, MAX_CHOICES_SHOWN, MAX_OPTIONS, InputType, redactions
from engine.orchestrator.inputs.values import Doubt, Reading, Room, Testable, Utterance
from ontology.rules import Term

MAX_NEAR = 5
NOT_LISTED = _("I cannot find “{words}” among the choices.")
_NEXT_WORD = re.compile(f" [a-z]{{3,5}}|[{everyday.HAN}]{{2}}")
_CODE = re.compile("(?<![a-z0-9])(?P<letters>[a-z]{2,4})-?[0-9]{2,}(?![a-z0-9])")
_STATION = re.compile(r"站| station\b")
_LABEL_TO_CODE = r"(?: ?(?:number|no|code|id|is|编?号码?|代码|[:#.是为]))* ?"


class TermInput(InputType, name="term"):
    class Spec(InputSpec):
        # The class, in the rules, whose subclasses are the choices, or else a tool that gives them.
        of: str | None = None
        choices: Choices | None = None
        # True to take a name that is not among them too, and true to take any number of them.
        open: bool = False
        several: bool = False

        @property
        def term_class(self) -> str | None:
            return self.of

        @property
        def needs_choices(self) -> bool:
            return not (self.optional or self.open)

        @property
        def term_source(self) -> Choices | None:
            return self.choices

        @model_validator(mode="after")
        def _has_choices(self) -> Self:
            if (self.of and self.choices) or not (self.of or self.choices or self.open):
                raise ValueError(
                    "a term needs its choices. Give it `of`, a class of terms in rules/, or `choices` from a tool."
                )
            return self

    spec: Spec
    widget: ClassVar[Widget] = "choice"
    equals_words = True
    receipt_part: ClassVar[str | None] = "category"
    is_closed_list = True
    learns_from_marks = True
    takes_integers = True
    model_form = "one of the choices"

    @property
    def family(self) -> str:
        return self.spec.choices.tool if self.spec.choices else self.spec.of or "names"

    @property
    def is_answerable(self) -> bool:
        return bool(self.terms)

    @property
    def reads_bare_codes(self) -> bool:
        return self.spec.choices is not None

    def names_in(self, text: str, typed: str, *, is_sole: bool) -> list[Span[Term]]:
        """A code such as 12, A or IT is also a figure or a word, so something must show that it is meant."""
        found = []
        for span in read_terms(text, self.glossary):
            code = text[span.start : span.end]
            is_figure = bool(re.fullmatch("[0-9.]+", code))
            is_word = len(code) <= 2 and code in everyday.ENGLISH
            is_unmistakable = not (is_figure or is_word) or (code == text and (is_sole or is_word))
            has_no_rival = is_figure and is_sole and not counts_something(text, span.end)
            is_capitalised = is_word and len(code) == 2 and code.upper() in re.findall("[A-Za-z]+", typed)
            if not is_unmistakable and (labelled := self._with_label(span, text, is_figure=is_figure)):
                found.append(labelled)
            elif is_unmistakable or has_no_rival or is_capitalised:
                found.append(span)
        # In "taxi to the train station", one of the terms only names a place.
        return [span for span in found if not _STATION.match(text, span.end)] or found

    def _with_label(self, span: Span[Term], text: str, *, is_figure: bool) -> Span[Term] | None:
        """ "Project 12" or 12号项目."""
        label = f"(?:{'|'.join(map(re.escape, self.labels or [self.name]))})"
        if after := re.compile(f"号?{label}").match(text, span.end):
            return Span(span.start, after.end(), span.value)
        before = re.compile(f"{label}{_LABEL_TO_CODE}$").search(text, max(0, span.start - 40), span.start)
        if before and not (is_figure and counts_something(text, span.end)):
            return Span(before.start(), span.end, span.value)
        return None

    def hear(self, said: Utterance) -> list[Any]:
        listed = self.listed_in(said)
        if not (said.asked or listed) and self._has_an_unknown_code(said.text):
            return [None]
        if not said.asked:
            longer = self._longer_names(said) if self.is_searched else []
            return [Doubt(IS_THAT_IT, [*longer, *filter(None, listed)])] if longer else listed
        if self.glossary.searched.named(said.typed):
            return listed
        others = self.taken_by_others(said)
        # In a long list, "Acme Holding" is not surely Acme.
        if listed and not (self.is_searched and self.touching(said.division.names[self.name], said.text, others)):
            return listed
        pieces = remainder(said.text, others)
        near = [term for piece in pieces[:3] for term in self._near(said.text[piece.start : piece.end])]
        offers = [*near, *filter(None, listed)]
        return [Doubt(IS_THAT_IT, offers)] if near else listed

    def _has_an_unknown_code(self, text: str) -> bool:
        """Beside CC100 and CC200, CC999 is meant as one of them."""
        starts = {code["letters"] for code in _CODE.finditer(text)} if self.spec.choices else ()
        return any(
            (code := _CODE.fullmatch(term.code.lower())) and code["letters"] in starts for term in self.terms if starts
        )

    def unread(self, answer: str) -> Doubt | None:
        text = normalise(answer)
        is_a_name = is_one_name(answer) and says_something(text) and not (CORRECTS.search(text) or is_question(text))
        if self.spec.open or self.spec.sensitive or not is_a_name or self.is_declined(text):
            return None
        return Doubt(NOT_LISTED.format(words=" ".join(answer.split())[:40]))

    def listed_in(self, said: Utterance) -> list[Term | None]:
        if said.asked and (named := self.glossary.searched.named(said.typed)):
            return [*named]
        return possible_terms(said.text, said.division.names[self.name], self.glossary)

    @property
    def is_searched(self) -> bool:
        return len(self.terms) > MAX_CHOICES_SHOWN

    def _near(self, words: str) -> list[Term]:
        """A short list is on the buttons anyway."""
        return self.glossary.searched.search(words, MAX_NEAR) if self.is_searched else []

    def holding(self, words: str) -> list[Term]:
        return self.glossary.searched.holding(words, MAX_NEAR) if self.is_searched else []

    def _longer_names(self, said: Utterance) -> list[Term]:
        """Those that go on as the message does: "Acme Holding" may be Acme Holdings Ltd rather than Acme."""
        found: list[Term] = []
        for span in said.division.names[self.name][:MAX_NEAR]:
            if more := _NEXT_WORD.match(said.text, span.end):
                found += self.holding(said.text[span.start : more.end()]) if says_something(more[0]) else []
        return [term for term in found if term not in self.listed_in(said)]

    def taken_by_others(self, said: Utterance) -> list[Span[Any]]:
        return [
            span for other in self.siblings.values() if other.family != self.family for span in other.spans_in(said)
        ]

    def touching(self, own: Sequence[Span[Any]], text: str, others: Sequence[Span[Any]]) -> bool:
        """Whether words that nothing explains stand beside one of its terms."""
        pieces = remainder(text, [*own, *others], self.vocabulary)
        gaps = (text[min(piece.end, span.end) : max(piece.start, span.start)] for piece in pieces for span in own)
        return any(not gap.strip() for gap in gaps) or any(text.endswith("new ", 0, span.start) for span in own)

    def labels_as_cues(self, family: Sequence[InputType]) -> Collection[str]:
        return super().labels_as_cues(family) or (self.whole_labels if self.is_searched or self.spec.open else ())

    def new_value_in(self, room: Room) -> Span[Sequence[Any]] | None:
        """After a plain cue, a slip or a part of a name finds the terms that are near it."""
        inside = Span(room.start, room.end, None)
        if not room.is_plain or any(inside.overlaps(span) for span in room.said.division.names[self.name]):
            return None
        words, _is_closed = room.up_to([*self.taken_by_others(room.said), *room.taken])
        typed = as_typed(words, room.said.typed) if words else ""
        name = name_in(typed, room.side)
        if name is None or not (near := self._near(typed[name.start : name.end])):
            return None
        return room.span_of(typed[name.start : name.end], [Doubt(IS_THAT_IT, near)])

    def take_tagged(self, typed: str, place: Span[Any], said: Utterance) -> list[Any]:
        """Its terms are heard anyway, so a tag says which rival has one, or finds those near a slip."""
        own = said.division.names[self.name]
        if listed := [span.value for span in own if span.overlaps(place)]:
            has_rivals = any(other is not self and other.family == self.family for other in self.siblings.values())
            return listed if has_rivals else []
        return [Doubt(IS_THAT_IT, near)] if not own and (near := self._near(typed)) else []

    def is_follow_up(self, text: str, *, asked: bool) -> bool:
        """A tool's choices are not at hand here, so one is told by its label, or by looking like a code."""
        if not self.spec.choices or self.terms:
            return False
        labels = places_of([*self.whole_labels, *(cue.strip("* ") for cue in self.cues)], text)
        codes = [Span(*code.span(), None) for code in _CODE.finditer(text)]
        is_stated = any(re.match(" ?(?::|is |to |should be |改[成为]|换成|是)", text[label.end :]) for label in labels)
        rest = text[: labels[0].start] if is_stated else blank(text, [*labels, *codes], " ")
        return bool(is_stated or codes) and not says_something(CORRECTS.sub(" ", rest))

    def take_literally(self, words: str) -> list[Any] | None:
        return self.glossary.searched.named(words) or None

    def form_field(self, typed: str, language: Language) -> Field:
        chosen = (self.take_literally(typed) or []) if typed else []
        return self.with_options_for(chosen, super().form_field(typed, language), language)

    def with_options_for(self, chosen: Sequence[Term], field: Field, language: Language) -> Field:
        """What is chosen must be among the options, however long the list is."""
        shown = {option.value for option in field.options}
        missing = [Option(value=term.code, label=term.label.of(language)) for term in chosen if term.code not in shown]
        options = [*missing, *field.options]
        return field.model_copy(
            update={"options": options[:MAX_OPTIONS], "is_searched": field.is_searched or len(options) > MAX_OPTIONS}
        )

    def is_declined(self, answer: str) -> bool:
        is_a_term = any(span.end - span.start == len(answer) for span in read_terms(answer, self.glossary))
        return super().is_declined(answer) and not is_a_term

    @classmethod
    def shows_in(cls, text: str, terms: Sequence[Term]) -> bool | None:
        return bool(read_terms(text, terms)) if terms else None

    def accept(self, candidate: Term, today: date) -> Reading:
        return Reading(candidate.code, candidate.label, candidate.code, {"": candidate})

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        tests = EQUALS | {"isA"} if self.spec.of else EQUALS
        return {"": Testable(tests, values=[term.code.lower() for term in self.terms])}

    @classmethod
    def secrets_in(cls, shown: Text) -> Iterator[Secret]:
        return redactions(shown)
