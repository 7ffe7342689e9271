"""A sentence with its values replaced by their kinds, so that one example stands for all such values."""

import re
from collections.abc import Mapping
from functools import lru_cache

from config.workflows import Workflow
from engine.nlp.durations import read_durations
from engine.nlp.money import read_amounts
from engine.nlp.ngrams import tag
from engine.nlp.spans import blank, normalise
from engine.nlp.terms import Glossary, read_terms
from engine.nlp.times.clocks import read_clock_phrases
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE
from engine.orchestrator.inputs.types import type_of
from ontology.rules import RuleBook

MONEY = tag("money")


def plain(text: str) -> str:
    # Spaces between Chinese characters mean nothing, and would break up n-grams.
    return re.sub(r"(?<=[\u3000-\u9fff]) (?=[\u3000-\u9fff])", "", normalise(text))


def without_tags(masked: str) -> str:
    return masked.partition("\0")[0]


# One message is routed several times: whole, by its clauses and for its topic.
@lru_cache(maxsize=256)
def without_figures(text: str) -> tuple[str, str]:
    """The text with its times, lengths and sums blanked, and a tag for each sum and length."""
    # Dates and lengths are read apart: as one period, 下周一出差三天 would lose its verb.
    text = blank(text, [*named_periods(text, ANYONE), *read_clock_phrases(text)])
    durations = read_durations(text)
    text = blank(text, durations)
    amounts = [span for span in read_amounts(text) if span.value.currency or span.value.doubt not in (None, "word")]
    return blank(text, amounts), MONEY * len(amounts) + tag("duration") * len(durations)


class Masker:
    """It takes normalised text."""

    def __init__(self, workflows: Mapping[str, Workflow], rulebook: RuleBook) -> None:
        inputs = [spec for workflow in workflows.values() for spec in workflow.inputs_and_columns.values()]
        classes = sorted({spec.term_class for spec in inputs if spec.term_class})
        self.class_of = {term: name for name in classes for term in rulebook.terms(name)}
        self._terms = Glossary(self.class_of)
        self._closed = {spec.term_class for spec in inputs if spec.term_class and type_of(spec).is_closed_list}

    def masked(self, text: str) -> str:
        text, tags = without_figures(text)
        terms = read_terms(text, self._terms)
        tags += "".join(tag(self.class_of[span.value]) for span in terms)
        # One city is as good as another, but a mouse may be bought or broken, and a taxi is only paid for.
        telling = [text[span.start : span.end] for span in terms if self.class_of[span.value] in self._closed]
        return blank(text, terms).replace("\0", " ") + tags + " ".join(telling)
