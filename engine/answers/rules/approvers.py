"""The approver that a question speaks of, and the steps that are theirs."""

from collections.abc import Iterator
from dataclasses import dataclass

from config.approvers import parse_selector
from config.people import Directory, Person
from config.workflows import TaskSpec
from engine.nlp.folding import as_typed
from engine.nlp.people import read_people
from engine.nlp.procedures import approves_after, ranks_in, same_ranks, without_approving
from engine.nlp.spans import Span, normalise
from engine.nlp.terms import places_of


@dataclass(frozen=True)
class Approver:
    # As the asker wrote it.
    typed: str
    # Normalised. Any of them names the approver.
    words: frozenset[str]
    person: Person | None = None

    def has(self, spec: TaskSpec) -> bool:
        return not self.words.isdisjoint(words_for(spec))


def words_for(spec: TaskSpec) -> set[str]:
    """What a step's people are called: by their role, and by what its title says beside "approval"."""
    selectors = [parse_selector(selector) for selector in (*spec.approver, *spec.assignee)]
    words = {one.what.replace("_", " ") for one in selectors if one.kind in ("role", "person")}
    words |= {"manager" for one in selectors if one.kind in ("manager", "managers")}
    titles = spec.title.variants.values() if spec.title and spec.approver else ()
    words |= {rest for title in titles if (rest := without_approving(normalise(title))) != normalise(title)}
    return {same for word in words if word for same in same_ranks(word)}


def read_approvers(typed: str, text: str, called: set[str], directory: Directory) -> list[Span[Approver]]:
    """`text` is normalised, and `called` is what the people of all steps are called. Longer words win."""
    spans = [*places_of(called, text), *ranks_in(text)]
    found = []
    for span in dict.fromkeys(span for span in spans if not any(other.holds_more_than(span) for other in spans)):
        word = text[span.start : span.end]
        # "Does it need approval?" is not about IT.
        if word not in ("it", "its") or "IT" in typed:
            names = {*same_ranks(word), *same_ranks(word.removesuffix("s"))}
            found.append(Span(span.start, span.end, Approver(as_typed(word, typed), frozenset(names))))
    return [*found, *_by_name(text, directory)]


def _by_name(text: str, directory: Directory) -> Iterator[Span[Approver]]:
    for span in read_people(text, directory):
        if len(span.value) == 1 and approves_after(text, span.end):
            yield Span(span.start, span.end, as_approver(span.value[0]))


def as_approver(person: Person) -> Approver:
    return Approver(person.name, frozenset([person.id, *(role.replace("_", " ") for role in person.roles)]), person)
