"""`type: term`: one of a list of choices, which the rules or a read tool give."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import Self

from pydantic import model_validator

from config.text import Text
from config.workflows import Choices, InputSpec
from engine.contracts.redaction import Secret
from engine.nlp import everyday
from engine.nlp.money import counts_something
from engine.nlp.spans import Span, normalise
from engine.nlp.terms import possible_terms, read_terms
from engine.orchestrator.inputs.base import (
    EQUALS,
    InputType,
    Reading,
    Testable,
    Utterance,
    redactions,
)
from ontology.rules import Term

_LABEL_TO_CODE = r"(?: ?(?:number|no|code|id|is|编?号码?|代码|[:#.是为]))* ?"


class TermInput(InputType, name="term"):
    class Spec(InputSpec):
        # The class, in the rules, whose subclasses are the choices, or else a tool that gives them.
        of: str | None = None
        choices: Choices | None = None

        @property
        def term_class(self) -> str | None:
            return self.of

        @property
        def term_source(self) -> Choices | None:
            return self.choices

        @model_validator(mode="after")
        def _has_choices(self) -> Self:
            if (self.of is None) == (self.choices is None):
                raise ValueError("a term needs its choices. Give it one of `of` and `choices`.")
            return self

    spec: Spec
    widget = "choice"
    receipt_part = "category"
    is_closed_list = True
    takes_integers = True
    model_form = "one of the choices"

    @property
    def family(self) -> str:
        return self.spec.choices.tool if self.spec.choices else self.spec.of or ""

    @property
    def is_answerable(self) -> bool:
        return bool(self.terms)

    @property
    def reads_bare_codes(self) -> bool:
        return self.spec.choices is not None

    def names_in(self, text: str, typed: str, *, is_sole: bool) -> list[Span[Term]]:
        """A code such as 12, A or IT is also a figure or a word, so something must show that it is meant."""
        found = []
        for span in read_terms(text, self.terms):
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
        return found

    def _with_label(self, span: Span[Term], text: str, *, is_figure: bool) -> Span[Term] | None:
        """ "Project 12" or 12号项目."""
        label = f"(?:{'|'.join(map(re.escape, self.labels or [self.name]))})"
        if after := re.compile(f"号?{label}").match(text, span.end):
            return Span(span.start, after.end(), span.value)
        before = re.compile(f"{label}{_LABEL_TO_CODE}$").search(text, max(0, span.start - 40), span.start)
        if before and not (is_figure and counts_something(text, span.end)):
            return Span(before.start(), span.end, span.value)
        return None

    def hear(self, said: Utterance) -> list[Term | None]:
        if said.asked and (coded := [term for term in self.terms if normalise(term.code) == said.text]):
            return [*coded]
        return possible_terms(said.text, said.division.names[self.name], self.terms)

    def is_declined(self, answer: str) -> bool:
        is_a_term = any(span.end - span.start == len(answer) for span in read_terms(answer, self.terms))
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
