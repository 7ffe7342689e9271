"""Joining the values that the tagger found in a request with those that cues and grammars found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any

from engine.contracts.tags import Tag, Tags
from engine.nlp.denials import read_denials
from engine.nlp.fillers import says_something
from engine.nlp.folding import as_typed
from engine.nlp.remainder import joined, trimmed
from engine.nlp.spans import Span, blank, normalise, without_denials
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.base import IS_THAT_IT, PEOPLE, InputType
from engine.orchestrator.inputs.rivals import is_unplaced
from engine.orchestrator.inputs.values import Doubt, Heard, Utterance

if TYPE_CHECKING:
    from engine.orchestrator.inputs.reader import InputReader


@dataclass(frozen=True)
class _Found:
    """What a tag gives its input."""

    kind: InputType
    span: Span[Any]
    typed: str
    candidate: Any
    is_sure: bool


class TaggedRequest:
    """`cued` is what the message gives without its tags. Where the two differ, the person is asked."""

    def __init__(self, reader: "InputReader", typed: str, tags: Tags, today: date, cued: Heard) -> None:
        self._reader, self._typed, self._tags, self._today, self._cued = reader, typed, tags, today, cued
        self._text = normalise(typed)
        self._said = Utterance(typed, reader.divide(self._text, typed, today), today)
        self._marks = reader.marks(self._said)
        self._labelled = {mark.name for mark in self._marks if mark.is_labelled and mark.candidates}
        self._labelled |= reader.addressed_in(typed)
        self._usual = [Span(start, end, False) for start, end in tags.usual]
        self._found = [found for tag in tags.values for found in self._read(tag)]

    def heard(self) -> Heard:
        heard = dict(self._cued)
        kinds = [kind for kind in self._reader.inputs.values() if kind.name not in self._labelled]
        for kind in kinds:
            if kind.learns_from_marks and not kind.takes_request:
                heard[kind.name] = self._joined(kind)
        for kind in kinds:
            if kind.takes_request and not kind.spec.takes_message:
                heard[kind.name] = self._rest(kind, heard)
        return {name: found for name, found in heard.items() if found or self._cued.get(name) == []}

    def without_values(self) -> str:
        """The message for a list's rows, of which a supplier's name is no part."""
        typed = self._typed
        for found in self._found:
            if found.is_sure and self._cued.get(found.kind.name) != [found.candidate] and not found.kind.takes_request:
                typed = typed.replace(found.typed, " ", 1)
        return typed

    def _read(self, tag: Tag) -> Iterator[_Found]:
        kind, span = self._reader.inputs.get(tag.input), Span(tag.start, tag.end, None)
        if kind is None or not kind.learns_from_marks or kind.name in self._labelled or kind.spec.computed:
            return
        words, division = self._text[tag.start : tag.end], self._said.division
        if not says_something(words, kind.vocabulary) or self._is_denied(span):
            return
        others = (other for other in kind.siblings.values() if other.family != kind.family and not other.columns)
        taken = [value for other in others for value in other.spans_in(self._said)]
        taken += [mark.whole for mark in self._marks if mark.is_labelled]
        if not says_something(blank(self._text, taken, " ")[tag.start : tag.end]):
            return
        typed = " ".join(as_typed(words, self._typed).split())
        is_torn = any(value.overlaps(span) for value in taken)
        is_a_colleague = not kind.names_someone and any(person.holds(span) for person in division.names[PEOPLE])
        is_sure = tag.is_sure and not (is_torn or is_a_colleague or self._is_disputed(tag))
        for candidate in kind.take_tagged(typed, span, self._said):
            yield _Found(kind, span, typed, candidate, is_sure and not isinstance(candidate, Doubt))

    def _is_disputed(self, tag: Tag) -> bool:
        """Whether its input has another tag, or it leaves a rival that needs a value without one."""
        kind, tagged = self._reader.inputs[tag.input], [other.input for other in self._tags.values]
        rivals = (other for other in kind.siblings.values() if other.family == kind.family and other.name not in tagged)
        is_wanted = any(_is_needed(other) and is_unplaced(self._cued.get(other.name, [])) for other in rivals)
        return is_wanted or tagged.count(tag.input) > 1

    def _is_denied(self, span: Span[Any]) -> bool:
        is_dropped = self._text[span.start : span.end] not in without_denials(self._text)
        return is_dropped or bool(read_denials(self._text, [span]))

    def _joined(self, kind: InputType) -> list[Any]:
        cued = self._still_open(kind, self._cued.get(kind.name, []))
        own = [found for found in self._found if found.kind is kind and self._adds_to(found, cued)]
        if not own:
            disputed = [found for found in self._found if self._holder_of(found) is kind and self._adds_to(found, [])]
            return [Doubt(IS_THAT_IT, cued)] if disputed else cued
        tagged, offered = _offers([found.candidate for found in own]), _offers(cued)
        is_sure = any(found.is_sure for found in own) or (is_unplaced(cued) and tagged == offered and _is_needed(kind))
        # The cues may have offered it, as one end of a name among several.
        is_undisputed = not cued or (_is_offered(cued) and all(value in offered for value in tagged))
        if is_sure and is_undisputed and len(tagged) == 1 and not self._holder_of(own[0]):
            return tagged
        doubts = [each for each in (*cued, *(found.candidate for found in own)) if isinstance(each, Doubt)]
        return [Doubt(doubts[0].reason if doubts else IS_THAT_IT, _offers([*tagged, *offered]))]

    def _adds_to(self, found: _Found, cued: Sequence[Any]) -> bool:
        """A doubtful tag only counts for words that nothing else has used."""
        values = [each for each in cued if not isinstance(each, Doubt)]
        if found.candidate in values or None in values:
            return False
        if found.is_sure:
            return True
        is_used = any(mark.value.overlaps(found.span) and not _is_offered(mark.candidates) for mark in self._marks)
        return not (is_used or self._holder_of(found) or any(_share_words(found.typed, value) for value in values))

    def _holder_of(self, found: _Found) -> InputType | None:
        """The rival to which the cues gave this very value."""
        rivals = (kind for kind in found.kind.siblings.values() if kind is not found.kind and not kind.takes_request)
        return next((kind for kind in rivals if self._cued.get(kind.name) == [found.candidate]), None)

    def _still_open(self, kind: InputType, cued: list[Any]) -> list[Any]:
        """Without the offers that the tags explain: another input's value, or a usual word beside a weak cue."""
        marks = [mark for mark in self._marks if mark.name == kind.name]
        if marks and _is_offered(cued) and all(mark.is_weak and self._is_usual(mark.value) for mark in marks):
            return []
        if not is_unplaced(cued) or _is_needed(kind):
            return cued
        placed: list[Any] = []
        for found in self._found:
            if found.kind is not kind and (found.is_sure or not found.kind.takes_request):
                placed += self._reader.candidates(kind.name, found.typed, self._today)
        doubts = [replace(doubt, offers=[offer for offer in doubt.offers if offer not in placed]) for doubt in cued]
        return [doubt for doubt in doubts if doubt.offers]

    def _is_usual(self, span: Span[Any]) -> bool:
        return not says_something(blank(self._text, self._usual, " ")[span.start : span.end])

    def _rest(self, kind: InputType, heard: Heard) -> list[Any]:
        """What the other inputs leave, without such words as the examples have only around their values."""
        if any(mark.name == kind.name and mark.candidates for mark in self._marks):
            return self._cued.get(kind.name, [])
        given = [name for name in self._cued if name != kind.name and heard.get(name)]
        values = self._reader.values_in(self._typed, self._today, given)
        others = [found for found in self._found if found.kind is not kind]
        values += [replace(found.span, value=heard[found.kind.name] == [found.candidate]) for found in others]
        rest = kind.take_request(self._typed, values, is_given=False)
        if not rest or kind.name not in self._tags.inputs:
            return rest
        own = [found for found in self._found if found.kind is kind]
        explained = [*values, *self._usual, *places_of(kind.vocabulary, self._text), *(found.span for found in own)]
        is_all_explained = not says_something(blank(self._text, explained, " "))
        if not own:
            return [Doubt(IS_THAT_IT, rest)] if is_all_explained else rest
        if is_all_explained and len(own) == 1 and own[0].is_sure:
            return [joined([trimmed(self._text, own[0].span)], self._text, self._typed)]
        idle = [span for span in self._usual if not any(span.overlaps(found.span) for found in own)]
        return kind.take_request(self._typed, [*values, *idle], is_given=False)


def _is_needed(kind: InputType) -> bool:
    """Whether it alone of its rivals has no default and cannot be left out."""

    def is_required(other: InputType) -> bool:
        return not other.spec.optional and other.spec.default is None and other.spec.default_from is None

    return [other for other in kind.siblings.values() if other.family == kind.family and is_required(other)] == [kind]


def _offers(candidates: Sequence[Any]) -> list[Any]:
    values = [value for each in candidates for value in (each.offers if isinstance(each, Doubt) else [each])]
    return [value for at, value in enumerate(values) if value is not None and value not in values[:at]]


def _is_offered(candidates: Sequence[Any]) -> bool:
    return all(isinstance(candidate, Doubt) for candidate in candidates)


def _share_words(typed: str, value: Any) -> bool:
    return isinstance(value, str) and (typed in value or value in typed)
