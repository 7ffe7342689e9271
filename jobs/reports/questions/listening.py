"""Which report a message asks about, if any, with the messages that it goes on from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from config.people import Person
from config.reports import Report
from config.workflows import Workflow
from config.workspace import Workspace
from engine.answers.base import Said
from engine.orchestrator.inputs.base import speaker_in
from jobs.reports.orders import office_of
from jobs.reports.own_rows import own_values
from jobs.reports.questions.question import Question, Values
from jobs.reports.questions.reading import Reader
from jobs.reports.questions.vocabulary import Vocabulary

# With more unknown words than this, they are hardly all values that the rows have.
MOST_VALUES = 4


@dataclass(frozen=True)
class Heard:
    report: Report
    # The message by itself, and with what it goes on from. The unknown words of the second are those of all.
    said: Question
    question: Question
    is_a_follow_up: bool = False

    @property
    def may_go_on(self) -> bool:
        said = self.said
        return not said.stands_alone and len(said.unknown) <= (MOST_VALUES if said.goes_on else 1)

    @property
    def may_be_a_question(self) -> bool:
        """Of "W12 against W13 this month", only the rows can tell."""
        said = self.said
        if self.is_a_follow_up:
            return self.may_go_on or said.has_a_subject
        return said.has_a_subject or bool(
            said.unknown[1:] and said.periods and said.compares and self.report.all_dimensions
        )

    def rank(self, person: Person) -> tuple[int, ...]:
        """The likeliest has the lowest. What the message itself names counts before what it goes on from."""
        said = self.said
        own = (len(said.unknown) + len(said.asides), not self.report.may_be_read_by(person), -said.terms)
        return *own, not said.names_report, not said.measures, len(self.question.unknown), said.synonyms


@dataclass(frozen=True)
class Listener:
    workspace: Workspace
    _vocabularies: dict[str, Vocabulary] = field(default_factory=dict)

    @cached_property
    def workflows(self) -> dict[str, Workflow]:
        """Those that build a report on request, by its name."""
        return {one.report: one for one in self.workspace.definitions.workflows.values() if one.report}

    def _vocabulary(self, report: Report, values: Values | None) -> Vocabulary:
        workflow = self.workflows.get(report.name)
        titles = workflow.title.variants.values() if workflow else ()
        if values is not None:
            return Vocabulary(report, titles, values)
        if report.name not in self._vocabularies:
            self._vocabularies[report.name] = Vocabulary(report, titles)
        return self._vocabularies[report.name]

    def _read(self, report: Report, said: Said, person: Person, vocabulary: Vocabulary) -> Question:
        zone = office_of(self.workspace, report).zone
        speaker = speaker_in(self.workspace.settings.offices[person.office], said.at.astimezone(zone).date())
        has_own_rows = own_values(report, person, self.workspace.directory) is not None
        reader = Reader(vocabulary, replace(speaker, wants_period=True), said.at, zone, has_own_rows)
        return reader.read(said.text)

    def candidates(self, messages: Sequence[Said], person: Person) -> list[Heard]:
        """As a question to each report, the likeliest first."""
        found = (self.heard(report, messages, person) for report in self.workspace.definitions.reports.values())
        return sorted(found, key=lambda heard: heard.rank(person))

    def heard(self, report: Report, messages: Sequence[Said], person: Person, values: Values | None = None) -> Heard:
        """`messages` has the newest first, and `values` are those that the rows have."""
        vocabulary = self._vocabulary(report, values)
        chain = [self._read(report, messages[0], person, vocabulary)]
        for said in messages[1:]:
            if chain[-1].stands_alone:
                break
            read = self._read(report, said, person, vocabulary)
            if said.is_of_data:
                chain.append(read)
            elif said.is_unanswered:
                # The asker may take it as said, and "that" would then be of another group or period.
                if not read.is_restated_by(chain):
                    break
            elif (read.measures and not read.unknown) or read.names_report:
                # The whole report, whatever else was said.
                chain.append(Question(measures=read.measures, periods=read.periods[:1], names_report=True))
        if (
            chain[0].has_a_subject
            and not chain[0].goes_on
            and any(read.unknown for read in chain[1:])
            and values is not None
        ):
            chain = chain[:1]
        question = chain[-1]
        for later in reversed(chain[:-1]):
            question = later.after(question)
        unknown = tuple(word for read in chain for word in read.unknown)
        return Heard(report, chain[0], replace(question, unknown=unknown), is_a_follow_up=bool(chain[1:]))
