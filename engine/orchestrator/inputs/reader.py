"""Reading a workflow's typed inputs from what the requester said."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import cache, lru_cache
from typing import Any

from config.catalogues import SOURCE_LANGUAGE
from config.workflows import Workflow
from engine.contracts.draft import Turn
from engine.contracts.form import Entry
from engine.contracts.tags import Tags
from engine.i18n import _
from engine.nlp.division import Division, Spans, divide
from engine.nlp.durations import read_durations
from engine.nlp.fillers import CORRECTS, says_something
from engine.nlp.folding import as_typed
from engine.nlp.notation import READ_LANGUAGES
from engine.nlp.people import read_people
from engine.nlp.rows.edits import SECOND_THOUGHT
from engine.nlp.spans import Span, blank, normalise, normalise_known, without_denials
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.base import IS_THAT_IT, LEAVE_OUT, NO_VALUE, PEOPLE, InputType, speaker_in
from engine.orchestrator.inputs.cues import Mark, Marker
from engine.orchestrator.inputs.lasting import Lasting, start_and_end, terms_in
from engine.orchestrator.inputs.rivals import (
    amended,
    as_replacement,
    is_closed_to,
    is_unplaced,
    marked_or_heard,
    struck_out,
    unmarked,
    without_the_old,
)
from engine.orchestrator.inputs.tags import TaggedRequest
from engine.orchestrator.inputs.types import type_of
from engine.orchestrator.inputs.values import Doubt, Heard, Setting, Utterance
from ontology.rules import Term

# The figures and words of an address give no value.
_LINK = re.compile(
    r"(?:https?://|www\.|(?<![a-z0-9@.-])[a-z0-9.-]+\.(?:com|net|org|io|co|cn|uk)[/?])[a-z0-9/?&=#%._~:+@-]*"
)
_SETS_A_FIGURE = re.compile(r"(?:make (?:it|that) |改成)[0-9]+\W*$")
_MESSAGES_REMEMBERED = 256
_DATE_FORMS = _("I can read a date only in figures, such as {example}, or in English or Chinese.")


class InputReader:
    def __init__(self, workflow: Workflow, setting: Setting, terms: Mapping[str, Sequence[Term]]) -> None:
        self.workflow, self.setting, self._terms = workflow, setting, terms
        self.inputs: dict[str, InputType] = {}
        for name, spec in workflow.inputs.items():
            self.inputs[name] = type_of(spec)(name, spec, setting, terms.get(name, ()), workflow, self.inputs, self)
        # One sentence cannot fill two inputs of one family without a guess unless cues tell them apart.
        given = {name: kind for name, kind in self.inputs.items() if not kind.spec.computed}
        families = Counter(kind.family for kind in given.values())
        self._without_rivals = {name for name, kind in given.items() if families[kind.family] == 1}
        self._rivals = {name: kind for name, kind in given.items() if name not in self._without_rivals}
        # A draft is planned again at every turn, each time from its first message on.
        self._read = lru_cache(_MESSAGES_REMEMBERED)(self._read_afresh)
        self._free_text = lru_cache(_MESSAGES_REMEMBERED)(self._read_free_text)
        self.for_columns = cache(self._for_columns)
        self._defaults = lru_cache(2)(self._read_defaults)
        # Defaults and the values of buttons are in Errand's own notation, whoever the speaker is.
        self.plain = self
        if setting.language not in READ_LANGUAGES:
            self.plain = InputReader(workflow, replace(setting, language=SOURCE_LANGUAGE), terms)

    def read(self, turns: Sequence[Turn]) -> Heard:
        """A later turn replaces what an earlier one said of the same input."""
        today = self.setting.today(turns[0].at)
        defaults = self._said_at(self.defaults_on(today), turns[0].at)
        heard, said = dict(defaults), set[str]()
        # What was taken over from an earlier request stands before it.
        request = next((index for index, turn in enumerate(turns) if not turn.chosen), None)
        for index, turn in enumerate(turns):
            if turn.text and turn.tags and turn.tags.inputs and turn.tags.workflow == self.workflow.name:
                in_turn = self._take_tagged(turn, turn.tags, turns[:index], heard)
            else:
                turn, in_turn = self._take(turn, turns[:index], heard, is_request=index == request)
            if turn.asked and not in_turn:
                # An answer in which nothing could be read is unclear, and the person is told so.
                heard[turn.asked] = [self.inputs[turn.asked].unread(turn.text) if turn.asked in self.inputs else None]
            self._replace(heard, in_turn, in_one_message=False)
            said.update(in_turn)
        if self.setting.language not in READ_LANGUAGES and any(turn.text for turn in turns):
            # The day may have been named in words that no grammar reads, so a default is only offered.
            for name, candidates in heard.items():
                if self.inputs[name].is_dated and (name not in said or candidates == [None]):
                    heard[name] = [Doubt(_DATE_FORMS.format(example=today.isoformat()), defaults.get(name, []))]
        return heard

    def _take(self, turn: Turn, earlier: Sequence[Turn], heard: Heard, *, is_request: bool) -> tuple[Turn, Heard]:
        """The turn as it is understood after the earlier ones, and what it gives. A list puts its rows into `heard`."""
        for kind in self.inputs.values():
            turn = kind.taken_from(turn if is_request else kind.revised(turn, heard), heard)
        turn = as_replacement(turn, self.inputs, self._rivals, heard, self.read_turn) if earlier else turn
        if turn.asked in self.inputs:
            turn = self.inputs[turn.asked].completed(turn, earlier, heard, self.read_turn)
        in_turn = self._said_at(self.read_turn(turn), turn.at)
        if not is_request and turn.text:
            in_turn = without_the_old(in_turn, heard, self.inputs, turn)
        return turn, self._with_free_text(turn, in_turn, is_request=is_request)

    def _take_tagged(self, turn: Turn, tags: Tags, earlier: Sequence[Turn], heard: Heard) -> Heard:
        _rest, cued = self._take(turn, earlier, dict(heard), is_request=True)
        request = TaggedRequest(self, turn.text, tags, self.setting.today(turn.at), cued)
        self._take(turn.model_copy(update={"text": request.without_values()}), earlier, heard, is_request=True)
        return request.heard()

    def addressed_in(self, typed: str) -> set[str]:
        """The inputs whose labels begin its lines, as in "Supplier: Dell"."""
        return {name for line in re.split(r"[\n;；]", typed) if (name := self._addressed(line, None)[0])}

    def read_turn(self, turn: Turn) -> Heard:
        if turn.chosen:
            return self.plain._read_chosen(turn.asked, turn.chosen.value, self.setting.today(turn.at))
        today, also = self.setting.today(turn.at), tuple(turn.also)
        if turn.entries:
            entries = {name: entry for name, entry in turn.entries.items() if name in self.inputs}
            return {name: self.read_entry(name, entry, today) for name, entry in entries.items()}
        lines = [self._addressed(line, None) for line in re.split(r"[\n;；]", turn.text)]
        if len(lines) == 1 or not all(asked for asked, _ in lines):
            lines = [self._addressed(turn.text, turn.asked)]
        heard: Heard = {}
        for asked, typed in lines:
            heard |= self._read_line(typed, asked, today, also)
        return heard

    def read_entry(self, name: str, entry: Entry, today: date) -> list[Any]:
        """The candidates in one field of a form, which can give no other input."""

        def read(words: str) -> list[Any]:
            return self._read_line(words, name, today, ()).get(name, [self.inputs[name].unread(words)])

        is_empty = not (entry.strip() if isinstance(entry, str) else entry)
        return [] if is_empty or self.inputs[name].spec.computed else self.inputs[name].take_entry(entry, read, today)

    def defaults_on(self, today: date) -> Heard:
        return self.plain._defaults(today)

    def divide(self, text: str, typed: str, today: date, asked: str | None = None) -> Division:
        """`text` is normalised, and `typed` is how it was written."""
        text = _LINK.sub(lambda link: " " * len(link[0]), text)
        takers = {name for name, kind in self.inputs.items() if kind.reads_bare_codes}
        names: dict[str, Spans] = {
            name: kind.names_in(text, typed, is_sole=asked == name or takers <= {name})
            for name, kind in self.inputs.items()
        }
        names[PEOPLE] = read_people(text, self.setting.directory)
        dated = [kind for kind in self.inputs.values() if kind.is_dated]
        first = next(iter(dated or self.inputs.values()), None)
        speaker = first.speaker(today) if first else speaker_in(self.setting.office, today)
        if asked:
            answer = Utterance(typed, divide(text, speaker, {asked: names[asked]}), today, asked=True)
            names = _asked_first(self.inputs[asked], answer, names)
        return divide(text, speaker, names)

    def candidates(self, name: str, typed: str, today: date) -> list[Any]:
        """All that could be this input's, even if it could as well be another's."""
        return _hear(self.inputs[name], Utterance(typed, self.divide(normalise(typed), typed, today), today))

    def values_in(self, typed: str, today: date, names: Collection[str]) -> list[Span[bool]]:
        """Where these inputs' values stand in the normalised message, with their cues. False if it may be a rival's."""
        text = normalise(typed)
        said = Utterance(typed, self.divide(text, typed, today), today)
        found = [replace(mark.whole, value=True) for mark in self.marks(said) if mark.name in names]
        for kind in (self.inputs[name] for name in names):
            spans = [*kind.spans_in(said), *places_of(kind.verbatim_in(typed), text)]
            labels = places_of(kind.whole_labels, text)
            spans += [label for label in labels if any(0 <= span.start - label.end <= 2 for span in spans)]
            found += [Span(span.start, span.end, kind.name in self._without_rivals) for span in spans]
        return found

    def replaces_a_value(self, turn: Turn, earlier: Sequence[Turn]) -> bool:
        """As "York, not Leeds" does, where one of two rivals has Leeds."""
        return as_replacement(turn, self.inputs, self._rivals, self.read(earlier), self.read_turn) is not turn

    def is_only_marked(self, typed: str, at: datetime, names: Collection[str]) -> bool:
        """Whether it says nothing but values of these inputs, of which some go by cues or by their own labels."""
        is_marked = any(name in self._rivals or self.inputs[name].is_cued for name in names)
        return is_marked and self._is_only_values(typed, self.setting.today(at), names)

    def go_together(self, asked: str, other: str) -> bool:
        """Whether one answer can give both without a guess."""
        takes_it_all = self.inputs[asked].takes_whole_answer or self.inputs[other].takes_whole_answer
        return asked != other and other in self._without_rivals and not takes_it_all

    def _read_chosen(self, name: str | None, value: str, today: date) -> Heard:
        if name is None or name not in self.inputs:
            return {}
        addressed, words = self._addressed(value, name)
        words = words if addressed == name else value
        if words != LEAVE_OUT and (candidates := self.inputs[name].take_literally(words)):
            return {name: candidates}
        return {key: found for key, found in self._read_line(words, name, today, ()).items() if key == name}

    def _read_free_text(self, typed: str, today: date, given: tuple[str, ...]) -> Heard:
        """For the inputs that take the message, or the rest of it. `given` are those that it gave a value."""
        takers = [kind for kind in self.inputs.values() if kind.takes_request]
        values = self.values_in(typed, today, given) if takers else []
        found = {kind.name: kind.take_request(typed, values, is_given=kind.name in given) for kind in takers}
        return {name: candidates for name, candidates in found.items() if candidates}

    def _with_free_text(self, turn: Turn, heard: Heard, *, is_request: bool) -> Heard:
        """Later words that give no input may be a new text or a correction that was not understood, so it is asked."""
        if turn.asked or not turn.text or (heard and not is_request):
            return heard
        found = self._free_text(turn.text, self.setting.today(turn.at), tuple(heard))
        if is_request:
            return heard | found
        return {name: [Doubt(IS_THAT_IT, texts, is_unplaced=True)] for name, texts in found.items()}

    def _corrects_another(self, typed: str, today: date) -> Heard:
        """ "Sorry, make it Friday" is no reason for a trip, though that was the question."""
        heard = self._read(typed, None, today, ()) if CORRECTS.search(normalise(typed)) else {}
        return heard if heard and self._is_only_values(typed, today, heard) else {}

    def _is_only_values(self, typed: str, today: date, names: Collection[str]) -> bool:
        return not says_something(self.beside_values(typed, today, names))

    def beside_values(self, typed: str, today: date, names: Collection[str]) -> str:
        """The normalised message without these inputs' values, their labels, and what it denies."""
        rest = blank(normalise(typed), self.values_in(typed, today, names), " ")
        kinds = [self.inputs[name] for name in names]
        words = [word for kind in kinds for word in (*kind.whole_labels, *kind.labels, *kind.small_words)]
        return without_denials(blank(rest, places_of(words, rest), " "))

    def marks(self, said: Utterance) -> list[Mark]:
        def alone(kind: InputType, words: str, today: date) -> Utterance:
            names = {kind.name: kind.names_in(words, said.typed, is_sole=True)}
            names[PEOPLE] = read_people(words, self.setting.directory)
            return Utterance(as_typed(words, said.typed), divide(words, kind.speaker(today), names), today)

        return Marker(self.inputs, said, alone).marks()

    def _said_at(self, heard: Heard, at: datetime) -> Heard:
        return {name: [self.inputs[name].said_at(one, at) for one in found] for name, found in heard.items()}

    def _for_columns(self, name: str) -> "InputReader":
        """For one row of a list."""
        columns = dict(self.workflow.inputs[name].column_specs)
        terms = {column: self._terms.get(f"{name}.{column}", ()) for column in columns}
        return InputReader(self.workflow.model_copy(update={"inputs": columns}), self.setting, terms)

    def _read_defaults(self, today: date) -> Heard:
        return {name: kind.default(today) for name, kind in self.inputs.items() if kind.spec.default is not None}

    def _addressed(self, text: str, asked: str | None) -> tuple[str | None, str]:
        """The input that a line is about, and the words for it. "Amount: 68" names one itself."""
        label, *rest = re.split("[:：]", text, maxsplit=1)
        if rest and rest[0].strip():
            for name, spec in self.workflow.inputs.items():
                if normalise(label) in map(normalise_known, (name, *spec.label.variants.values())):
                    return name, rest[0]
        return (asked if asked in self.inputs else None), text

    def _read_line(self, typed: str, asked: str | None, today: date, also: tuple[str, ...]) -> Heard:
        def others_in(words: str) -> Heard:
            return {name: found for name, found in self._read(words, asked, today, also).items() if name in also}

        if asked:
            kind = self.inputs[asked]
            if kind.spec.optional and kind.is_declined(normalise(typed)):
                return {asked: []}
            # A day is not given as "make it 9", though a time may be.
            is_no_day = kind.is_dated and not kind.reads_clocks and _SETS_A_FIGURE.search(normalise(typed))
            corrected = self._corrects_another(typed, today) if kind.takes_request or kind.terms or is_no_day else {}
            if corrected and (kind.takes_request or asked not in corrected):
                return corrected
            if (answered := kind.take_answer(typed, others_in)) is not None:
                return answered
        heard: Heard = {}
        for part in filter(str.strip, SECOND_THOUGHT.split(typed)):
            self._replace(heard, self._read(part, asked, today, also), in_one_message=True)
        return heard or {name: [] for name in struck_out(normalise(typed), self.inputs)}

    def _read_afresh(self, typed: str, asked: str | None, today: date, also: tuple[str, ...]) -> Heard:
        if not self.inputs:
            return {}
        text = without_denials(normalise(typed))
        division = self.divide(text, typed, today, asked)
        marks = self.marks(Utterance(typed, division, today))
        heard = {}
        for name, kind in self.inputs.items():
            if kind.spec.computed and name != asked:
                continue
            is_asked = None if asked is None or name in also else asked == name
            said = Utterance(typed, division, today, is_asked)
            if foreign := [mark.whole for mark in marks if is_closed_to(kind, self.inputs[mark.name])]:
                said = replace(said, division=self.divide(blank(text, foreign, " "), typed, today, asked))
            own = [mark for mark in marks if mark.name == name]
            marked = [candidate for mark in own for candidate in mark.candidates]
            if name == asked and all(isinstance(candidate, Doubt) for candidate in marked):
                found = _hear(kind, said) or marked
            elif name in self._without_rivals:
                found = marked_or_heard(kind, own, _hear(kind, said))
            else:
                found = marked
                if not marked and asked is None:
                    given = {mark.name: mark.candidates for mark in marks if mark.candidates}
                    found = kind.left_over(said, given) or unmarked(kind, _hear(kind, said))
            if not (found or asked) and kind.is_hinted_in(text):
                found = [None]
            if found:
                heard[name] = [candidate for index, candidate in enumerate(found) if candidate not in found[:index]]
        return self._with_term(Utterance(typed, division, today), heard, asked, also)

    def _with_term(self, said: Utterance, heard: Heard, asked: str | None, also: tuple[str, ...]) -> Heard:
        """The two dates are heard again without the term, which their grammar would make part of one."""
        start, end = start_and_end(self.inputs) or (None, None)
        if not (start and end and (end.cues or asked == end.name) and (terms := terms_in(said, end))):
            return heard
        without = self._read(blank(said.text, terms, " "), asked, said.today, also)
        dates = {kind.name: without[kind.name] for kind in (start, end) if kind.name in without}
        if end.name not in dates or is_unplaced(dates[end.name]):
            dates[end.name] = [Lasting(tuple(term.value for term in terms))]
        return {name: found for name, found in heard.items() if name != start.name} | dates

    def _replace(self, heard: Heard, later: Heard, *, in_one_message: bool) -> None:
        for name, candidates in later.items():
            kind, earlier = self.inputs[name], heard.get(name, [])
            found = [amended(kind, candidate, earlier, in_one_message=in_one_message) for candidate in candidates]
            heard[name] = [candidate for candidate in found if candidate is not NO_VALUE]


def _hear(kind: InputType, said: Utterance) -> list[Any]:
    if kind.yields_lengths(asked=said.asked):
        without_lengths = replace(said.division, text=blank(said.text, read_durations(said.text)))
        said = replace(said, division=without_lengths)
    return kind.hear(said)


def _asked_first(kind: InputType, answer: Utterance, names: dict[str, Spans]) -> dict[str, Spans]:
    """An answer that is also another input's code belongs to the input that was asked for."""
    is_read = bool(kind.hear(answer))

    def is_the_answer(span: Span[Any]) -> bool:
        words = answer.text[span.start : span.end]
        return words.isdigit() or (is_read and words == answer.text)

    return {
        key: [span for span in spans if key in kind.name_keys or not is_the_answer(span)]
        for key, spans in names.items()
    }
