"""Which kinds of request a question names."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from config.workflows import Workflow
from engine.answers.base import Context
from engine.nlp.content_words import respelt, spellings_of
from engine.nlp.own_requests import without_counting, without_states
from engine.nlp.spans import Span, normalise_known
from engine.nlp.subjects import other_words, stems, things_in
from engine.nlp.terms import Glossary, read_terms
from ontology.rules import Term

_TYPICAL = 4
AND = re.compile(r"\b(?:and|or)\b|[和与、]|还有")
# What follows one of these only says which is meant: "my order for the Berlin trip".
_QUALIFIER = re.compile(r"\b(?:for|from|in|on|at|to|during|about)\b")


@dataclass(frozen=True)
class Vocabulary:
    # The stems of its title, and then with those that its keywords and examples repeat.
    title: frozenset[str]
    telling: frozenset[str]
    # Every stem of its title and keywords, and then with those of its examples too.
    names: frozenset[str]
    used: frozenset[str]
    # How many of its names have each Chinese character, since one alone may stand for it: 我的假.
    characters: Counter[str]
    terms: Glossary


@dataclass(frozen=True)
class Kinds:
    """It takes normalised text, and may train the router, so call it from a thread."""

    context: Context

    def named_in(self, text: str) -> list[Workflow]:
        text = without_states(text)
        names = [name for part in AND.split(text) for name in self._in_part(part)] or self._hinted_at(text)
        return [self.context.planner.workflows[name] for name in dict.fromkeys(names)]

    def respelt(self, text: str) -> str:
        return respelt(text, self._spellings)

    def by_keyword(self, text: str) -> list[Workflow]:
        named = self.context.router().named_in(without_states(text))
        return [workflow for name, workflow in self.context.planner.workflows.items() if name in named]

    def is_name_of(self, workflows: Iterable[Workflow], thing: str) -> bool:
        return any(stems(thing).keys() & self._vocabularies[workflow.name].names for workflow in workflows)

    def is_in_title(self, workflow: Workflow, text: str) -> bool:
        return bool(stems(text).keys() & self._vocabularies[workflow.name].title)

    def terms_in(self, text: str, workflows: Iterable[Workflow]) -> list[Span[Term]]:
        return [span for workflow in workflows for span in read_terms(text, self._vocabularies[workflow.name].terms)]

    def _in_part(self, text: str) -> list[str]:
        by_keyword = {name for said in {text, without_counting(text)} for name in self.context.router().named_in(said)}
        for phrase in _QUALIFIER.split(without_counting(text)):
            if heads := self._heads(phrase, by_keyword):
                return heads
        return sorted(by_keyword & self._vocabularies.keys())

    def _heads(self, phrase: str, by_keyword: set[str]) -> list[str]:
        """In both languages the last word says what a thing is: a "laptop order" is an order."""
        said, last_thing = stems(phrase), stems("".join(things_in(phrase)[-1:])).keys()
        # "Business cards" are no business trip.
        is_known = not last_thing or any(last_thing & words.telling for words in self._vocabularies.values())

        def weight(name: str) -> tuple[int, int] | None:
            words, terms = self._vocabularies[name], read_terms(phrase, self._vocabularies[name].terms)
            known = words.used if name in by_keyword or terms else words.telling if is_known else frozenset()
            ends = {end for stem, end in said.items() if stem in known} | {term.end for term in terms}
            # At one place, a term outweighs a title, and a title a keyword.
            is_titled = bool(said.keys() & words.title)
            return (max(ends), len(ends) + 3 * bool(terms) + 2 * is_titled + (name in by_keyword)) if ends else None

        return self._heaviest(weight)

    def _hinted_at(self, text: str) -> list[str]:
        if things := [thing for thing in things_in(text) if len(thing) > 1]:
            topics = [name for name in self.context.router().topics(" ".join(things)) if name in self._vocabularies]
            return [name for name in topics[:1] if stems(things[-1]).keys() & self._vocabularies[name].used]
        alone = [word[0] for word in other_words(without_counting(text)) if len(word[0]) == 1]
        return self._heaviest(lambda name: (sum(self._vocabularies[name].characters[one] for one in alone), 0))

    def _heaviest(self, weight: Callable[[str], tuple[int, int] | None]) -> list[str]:
        weights = {name: found for name in self._vocabularies if (found := weight(name)) and found[0]}
        return [name for name, found in weights.items() if found == max(weights.values())]

    @cached_property
    def _spellings(self) -> dict[str, None]:
        return spellings_of(self.context.planner.workflows.values())

    @cached_property
    def _vocabularies(self) -> dict[str, Vocabulary]:
        return {name: self._vocabulary_of(workflow) for name, workflow in self.context.planner.workflows.items()}

    def _vocabulary_of(self, workflow: Workflow) -> Vocabulary:
        titles = [normalise_known(title) for title in set(workflow.title.variants.values())]
        keywords = [normalise_known(keyword) for keyword in workflow.keywords]
        in_titles = {stem for title in titles for stem in stems(title)}
        in_keywords = Counter(stem for keyword in keywords for stem in stems(keyword))
        in_examples = {stem for example in workflow.examples for stem in stems(normalise_known(example))}
        telling = in_titles | {stem for stem, count in in_keywords.items() if count > 1 and stem in in_examples}
        characters = Counter(character for name in (*titles, *keywords) for character in set(name))
        typical = {one: count for one, count in characters.items() if count >= _TYPICAL or one in "".join(titles)}
        classes = {spec.term_class for spec in workflow.inputs_and_columns.values() if spec.term_class}
        return Vocabulary(
            frozenset(in_titles),
            frozenset(telling),
            frozenset({*in_titles, *in_keywords}),
            frozenset({*in_titles, *in_keywords, *in_examples}),
            Counter(typical),
            Glossary(term for name in sorted(classes) for term in self.context.planner.rulebook.terms(name)),
        )
