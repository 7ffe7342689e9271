"""The tagger of each workflow whose examples mark values. It is trained when a request first needs it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from config.cache import Cache
from config.phrases import Phrase
from config.workflows import Workflow
from config.workspace import Workspace
from engine.contracts.draft import Draft
from engine.contracts.tags import Tag, Tags
from engine.orchestrator.inputs.types import type_of

if TYPE_CHECKING:
    from engine.nlp.tagger import Tagger

# With fewer marks of an input than this, its tags are only offered.
_MARKS_TO_BE_SURE = 3
_SURE = 0.9
# A longer message is like no example, and is left to the cues.
_MOST_CHARACTERS = 500
_TAGGERS_REMEMBERED = 256


class Taggers:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lessons = cache(self._read_lessons)
        self._tagger = cache(self._load)

    def tagged(self, draft: Draft) -> Draft:
        """With tags on its first message, unless that has them already."""
        first, *later = draft.turns
        is_tagged = first.tags and first.tags.workflow == draft.workflow
        if is_tagged or not first.text or draft.workflow not in self._workspace.definitions.workflows:
            return draft
        tagged = first.model_copy(update={"tags": self._tags(draft.workflow, first.text)})
        return draft.model_copy(update={"turns": [tagged, *later]})

    def _tags(self, workflow: str, typed: str) -> Tags:
        marked = [mark.input for phrase in self._lessons(workflow) for mark in phrase.marks]
        if not marked or len(typed) > _MOST_CHARACTERS:
            return Tags(workflow=workflow)
        values, usual = self._tagger(workflow).tag(typed)
        tags = [
            Tag(
                input=span.value.input,
                start=span.start,
                end=span.end,
                is_sure=span.value.probability >= _SURE and marked.count(span.value.input) >= _MARKS_TO_BE_SURE,
            )
            for span in values
        ]
        return Tags(workflow=workflow, values=tags, inputs=sorted(set(marked)), usual=usual)

    def _read_lessons(self, name: str) -> tuple[Phrase, ...]:
        workflow = self._workspace.definitions.workflows[name]
        sources = workflow.marked_examples, self._workspace.phrases.get(name, [])
        return tuple(phrase for phrases in sources for phrase in _lessons_in(phrases, workflow))

    def _load(self, name: str) -> "Tagger":
        from engine.nlp.tagger import VERSION, Tagger  # Most workflows have no marks.

        workflow, stored = self._workspace.definitions.workflows[name], Cache(self._workspace.state_folder)
        labels = [words for spec in workflow.inputs.values() for words in spec.label.variants.values()]
        lessons = self._lessons(name), (*workflow.keywords, *labels)
        inputs = repr((VERSION, lessons)).encode()
        if (content := stored.read(f"tagger-{name}", inputs)) is None:
            content = _trained(*lessons)
            stored.write(f"tagger-{name}", inputs, content)
        return Tagger.from_bytes(content)


def _lessons_in(phrases: Sequence[Phrase], workflow: Workflow) -> Iterator[Phrase]:
    """Where most phrases have marks, one without has no value. Elsewhere its values may just not be marked yet."""
    inputs = workflow.inputs_and_columns
    # The value of a renamed input must not be learnt as words that give no value.
    wanted = [one for one in phrases if not one.is_unwanted and all(mark.input in inputs for mark in one.marks)]
    if not any(phrase.marks for phrase in wanted):
        return
    learnt = {name for name, spec in inputs.items() if type_of(spec).learns_from_marks}
    kept = [replace(phrase, marks=tuple(mark for mark in phrase.marks if mark.input in learnt)) for phrase in wanted]
    marked = [phrase for phrase in kept if phrase.marks]
    yield from kept if 3 * len(marked) > 2 * len(kept) else marked


@lru_cache(_TAGGERS_REMEMBERED)
def _trained(phrases: tuple[Phrase, ...], keywords: tuple[str, ...]) -> bytes:
    """Remembered, since a server whose state folder cannot be written would train again at each reload."""
    from engine.nlp.tagger import Tagger

    return Tagger.train(phrases, keywords).to_bytes()
