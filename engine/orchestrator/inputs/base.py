"""What a type of input is. The rest of Errand knows a type only through this class."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from config import input_types
from config.settings import Office
from config.text import Language, Text
from config.workflows import InputSpec, Workflow
from engine.contracts.delivery import Attachment
from engine.contracts.draft import Turn
from engine.contracts.form import Entry, Field, Option, Widget
from engine.contracts.redaction import Redaction, Secret
from engine.contracts.request import MAX_MESSAGE_CHARACTERS
from engine.i18n import _, pgettext
from engine.nlp import everyday
from engine.nlp.dates import Speaker
from engine.nlp.division import divide
from engine.nlp.durations import read_durations
from engine.nlp.money import read_amounts
from engine.nlp.numbers import read_numbers
from engine.nlp.secrets import without_figures, without_quotations
from engine.nlp.spans import Span, blank, normalise, normalise_known
from engine.nlp.terms import Glossary
from engine.orchestrator.inputs.quotes import quoted
from engine.orchestrator.inputs.values import (
    Doubt,
    Given,
    Heard,
    Reading,
    Room,
    Setting,
    Testable,
    Utterance,
)
from ontology.rules import Term

if TYPE_CHECKING:
    from engine.orchestrator.inputs.reader import InputReader


# By the name that a workflow file gives as `type`.
TYPES: dict[str, type["InputType"]] = {}
# The key under which a division holds the people of the directory. No input has this name.
PEOPLE = ""
# The family of the types that read a bare figure.
FIGURES = "figures"
# The answer that leaves an optional input out.
LEAVE_OUT = "leave it out"
# What `amended` gives when a correction leaves nothing.
NO_VALUE = object()
UNCLEAR = _("I could not read that for certain.")
IS_THAT_IT = _("Please pick what you meant, or type it again.")
_WHAT_IS = pgettext("what is", "{label}?")
QUOTE = "the exact words, copied from the message"
EQUALS = frozenset({"equals"})
# For finding where dates are, not which they are.
ANYONE = Speaker(date(2000, 1, 1), "past", day_first=True)

# A form's field with more options than this is searched.
MAX_OPTIONS = 100
MAX_CHOICES_SHOWN = 12

_LEFT_OUT = re.compile(
    rf"(?:{LEAVE_OUT}|skip(?: it)?|none|no|nothing|n/?a|not given|unknown|not sure|no idea|dunno|idk|tbd"
    "|(?:i )?don['’]?t know|-|不填|跳过|无|没有|不知道|不清楚|不确定|待定|还没定)[.。!]?"
)
_NUMERAL = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_MONTH_FIRST_COUNTRIES = ("CN", "HK", "JP", "KR", "TW", "US")


@dataclass(frozen=True)
class InputType(ABC):
    """A subclass is a type, and an instance is one input of a workflow, as it is read in one office.

    `class Colour(InputType, name="colour")` makes `type: colour` usable. It must define `hear` and `accept`.
    Everything else has a default.
    """

    class Spec(InputSpec):
        """The keys that it takes in a workflow file."""

    # True if it is said in words that are matched, and False if in figures or dates that a grammar reads.
    is_wordy: ClassVar[bool] = True
    # True if marks in examples teach where its value stands. It then has `take_tagged`.
    learns_from_marks: ClassVar[bool] = False
    # Whether its value has a day, and whether it has a time of day.
    is_dated: ClassVar[bool] = False
    reads_clocks: ClassVar[bool] = False
    # True if the whole answer to its question is its value, so that the answer can give no other input.
    takes_whole_answer: ClassVar[bool] = False
    # Of the inputs that could take a length of time, such as "3 days", the one with the highest rank does.
    length_rank: ClassVar[int] = 0
    # False if "the same as last time" does not carry it over.
    is_repeatable: ClassVar[bool] = True
    # True if a request with this input is expected to name someone other than the requester.
    names_someone: ClassVar[bool] = False
    # True if a capitalised word in a request with this input is as likely a shop's name as a person's.
    comes_with_shops: ClassVar[bool] = False
    # The key of a workflow's `receipts` that may name it.
    receipt_part: ClassVar[str | None] = None
    # True if its values are those of a list that everyone may see.
    is_closed_list: ClassVar[bool] = False
    # True if a program may send its codes as integers.
    takes_integers: ClassVar[bool] = False
    # The attributes that templates can read, and those among them that are worked out from the others.
    parts: ClassVar[tuple[str, ...]] = ()
    derived_parts: ClassVar[tuple[str, ...]] = ()
    # True if a template must name one of the parts.
    needs_part: ClassVar[bool] = False
    # What follows its name where a formula compares its size, such as `.days`. None if it has no size.
    size: ClassVar[str | None] = None
    # True if a formula can compare its value with a word or a code.
    equals_words: ClassVar[bool] = False
    # True if an approver may be allowed to make it smaller.
    can_be_lowered: ClassVar[bool] = False
    # For explanations: how the parts that rules test are spoken of, and defaults that are words of Errand's own.
    part_wording: ClassVar[Mapping[str, Text]] = {}
    default_wording: ClassVar[Mapping[str, Text]] = {}
    # How a language model is told to write it.
    model_form: ClassVar[str] = QUOTE
    # True if what a model quotes must also be read in the whole message, since a figure depends on its neighbours.
    is_quantity: ClassVar[bool] = False
    # True if one value may be several things with commas between them.
    spans_commas: ClassVar[bool] = False
    widget: ClassVar[Widget] = "text"
    # True if its candidates are lists of the request's files.
    takes_files: ClassVar[bool] = False

    name: str
    spec: InputSpec
    setting: Setting
    terms: Sequence[Term]
    workflow: Workflow
    # All the inputs of the workflow, this one too.
    siblings: Mapping[str, "InputType"] = field(repr=False, compare=False)
    reader: "InputReader" = field(repr=False, compare=False)

    def __init_subclass__(cls, name: str | None = None) -> None:
        if name:
            TYPES[name], input_types.SPECS[name] = cls, cls.Spec

    @classmethod
    def serves(cls, spec: Any) -> bool:
        """True in a subclass that stands in for its type when an input has certain keys."""
        return False

    # Hearing it in a message.

    @abstractmethod
    def hear(self, said: Utterance) -> list[Any]:
        """The candidates, with None for one that is unclear."""

    @property
    def family(self) -> str:
        """Inputs that hear the same words share a family."""
        return self.spec.type

    @property
    def looks(self) -> Literal["past", "future"] | None:
        """Which way "Friday" points, for an input that is a time."""
        return None

    @property
    def is_answerable(self) -> bool:
        """False while it has no value that anyone could name."""
        return True

    @property
    def reads_bare_codes(self) -> bool:
        """Whether a figure that stands alone could be its value."""
        return self.family == FIGURES and not self.spec.computed

    @property
    def name_keys(self) -> Collection[str]:
        """Which of a division's names it hears."""
        return (self.name,)

    @cached_property
    def labels(self) -> list[str]:
        """The words by which people say that a value is this input's."""
        written = normalise(" ".join([self.name, *dict.fromkeys(self.spec.label.variants.values())]))
        english, chinese = re.findall("[a-z]{3,}", written), re.findall(f"[{everyday.HAN}]{{2,}}", written)
        return [*english, *chinese, *(label[-2:] for label in chinese), *(label[:2] for label in chinese)]

    @property
    def small_words(self) -> Sequence[str]:
        """Those that go with its value and say nothing more, like the 找 and 审 of 找刘敏审."""
        return ()

    @cached_property
    def vocabulary(self) -> list[str]:
        """The words of the workflow's own keywords and labels, which are no units."""
        labels = [self.workflow.title, *(spec.label for spec in self.workflow.inputs.values())]
        words = [*self.workflow.keywords, *(words for label in labels for words in label.variants.values())]
        return [normalise_known(word) for word in words if word]

    @cached_property
    def glossary(self) -> Glossary:
        return self.terms if isinstance(self.terms, Glossary) else Glossary(self.terms)

    def speaker(self, today: date) -> Speaker:
        return speaker_in(self.setting.office, today, self.looks or "past")

    def names_in(self, text: str, typed: str, *, is_sole: bool) -> Sequence[Span[Any]]:
        """Where its values may be named. `is_sole` says that a bare code could be no other input's."""
        return []

    def is_unmistakable(self, candidate: Any) -> bool:
        """Whether no other type of its family could have it, as no number could have £50."""
        return False

    def is_aside(self, value: Span[Any], said: Utterance) -> bool:
        """Whether a value beside one of its cues is named for another reason, as a city is on the way home."""
        return False

    def left_over(self, said: Utterance, marked: Mapping[str, Sequence[Any]]) -> list[Any]:
        """What is surely its own without a cue, once its rivals have what was `marked` for them."""
        return []

    def spans_in(self, said: Utterance) -> Sequence[Span[Any]]:
        """Where the words stand that it hears. A cue must touch them, and `takes: rest` leaves them out."""
        division = said.division
        spans = [span for key in self.name_keys for span in division.names.get(key, ())]
        if self.is_dated:
            spans += division.dates
        if self.length_rank:
            spans += read_durations(blank(said.text, division.dates))
        if self.family == FIGURES and not self.length_rank:
            figures = division.for_numbers()
            amounts = read_amounts(figures)
            spans += [*amounts, *read_numbers(blank(figures, amounts), expected=False)]
        return spans

    @property
    def cues(self) -> Sequence[str]:
        return self.spec.cues

    @property
    def is_cued(self) -> bool:
        """Whether it has values that only a cue or its label shows, and that the router therefore does not know."""
        return bool(self.cues or self.labels_as_cues([]))

    def labels_as_cues(self, family: Sequence["InputType"]) -> Collection[str]:
        """Its labels, where it has rivals or cues. Without cues, any part that no rival's label has will do."""
        rivals = [other for other in family if other is not self]
        if self.cues or not rivals:
            return self.whole_labels if self.cues else ()
        parts = {label for label in self.labels if label not in everyday.ENGLISH}
        return {*self.whole_labels, *parts} - {label for other in rivals for label in other.labels + other.whole_labels}

    @cached_property
    def whole_labels(self) -> list[str]:
        return list(dict.fromkeys(map(normalise_known, self.spec.label.variants.values())))

    def new_value_in(self, room: Room) -> Span[Sequence[Any]] | None:
        """The candidates beside a cue, if they are words that `hear` would not know."""
        return None

    def take_tagged(self, typed: str, place: Span[Any], said: Utterance) -> list[Any]:
        """The candidates in the words that the tagger takes for its value."""
        return []

    @property
    def takes_request(self) -> bool:
        """Whether its value may be the very words of the message that began the request."""
        return False

    def take_request(self, typed: str, values: Sequence[Span[bool]], *, is_given: bool) -> list[Any]:
        """`values` are those of the inputs in that message. `is_given` says that a cue gave this one some words."""
        return []

    def taken_from(self, turn: Turn, heard: Heard) -> Turn:
        """What the other inputs may hear of a turn, after this one has put its own share into `heard`."""
        return turn

    def revised(self, turn: Turn, heard: Heard) -> Turn:
        """A later turn, reworded to say outright what it says by going on from this input's value."""
        return turn

    def take_literally(self, words: str) -> list[Any] | None:
        """The candidates in the value of a button or a form's field, or None to have it heard as an answer is."""
        return None

    def is_hinted_in(self, text: str) -> bool:
        """Whether it is asked for if the normalised text gives it no value."""
        return any(normalise_known(word) in text for word in self.spec.hinted_by)

    def verbatim_in(self, typed: str) -> list[str]:
        """The stretches of a message that it could take just as they were typed."""
        return []

    def yields_lengths(self, *, asked: bool | None) -> bool:
        """Whether a length of time in the message is left to another input."""
        return False

    def is_declined(self, answer: str) -> bool:
        """Whether the normalised answer to its question says that there is no value."""
        return says_no_value(answer)

    def take_answer(self, typed: str, others_in: Callable[[str], Heard]) -> Heard | None:
        """What an answer to its question gives, or None to have it heard as any message is.

        `others_in` reads the other inputs that the question asked for.
        """
        return None

    def unread(self, answer: str) -> Doubt | None:
        """The candidate for an answer in which nothing was heard."""
        return None

    def completed(self, answer: Turn, earlier: Sequence[Turn], heard: Heard, read: Callable[[Turn], Heard]) -> Turn:
        """The answer to its question, with the words of earlier turns that it goes on from."""
        return answer

    def said_at(self, candidate: Any, at: datetime) -> Any:
        """The candidate, given when it was said: "in ten minutes"."""
        return candidate

    def amended(self, candidate: Any, earlier: Sequence[Any], *, in_one_message: bool) -> Any:
        """A candidate that replaces earlier ones, with whatever it leaves unsaid of them."""
        return candidate

    def is_amendment(self, candidate: Any, *, follows_correction: bool) -> bool:
        """Whether it changes the open request, whatever else the message says."""
        return False

    def is_follow_up(self, text: str, *, asked: bool) -> bool:
        """Whether the normalised text is for the open draft, even if it sounds like a request of another kind."""
        return False

    def default(self, today: date) -> list[Any]:
        """The candidates in the workflow's `default`."""
        typed = str(self.spec.default)
        text = normalise(typed)
        division = divide(text, self.speaker(today), {self.name: self.names_in(text, text, is_sole=True)})
        return self.hear(Utterance(typed, division, today, asked=True)) or [None]

    @classmethod
    def shows_in(cls, text: str, terms: Sequence[Term]) -> bool | None:
        """For the router: whether the normalised text has such a value. None if its form does not tell."""
        return None

    # Accepting what was heard.

    @property
    def question(self) -> Text:
        return self.spec.ask or _WHAT_IS.format(label=self.spec.label)

    def takes(self, file: Attachment) -> bool:
        return False

    def converted(self, value: Any) -> Text | None:
        """What approvers are shown beside the value, in the company's own unit."""
        return None

    def after_others(self, candidate: Any, readings: Mapping[str, Reading]) -> Any:
        """The candidate, given the values of the inputs before this one."""
        return candidate

    def refusal_of(self, candidate: Any) -> Text | None:
        """Why a request that has no more than one message ends at once. Later the person is asked instead."""
        return None

    def doubt_about(self, candidate: Any) -> Doubt | None:
        return Doubt(UNCLEAR) if candidate is None else None

    def offers(self) -> Sequence[Any]:
        """The candidates that its question has as buttons, when nothing was heard."""
        return self.terms if len(self.terms) <= MAX_CHOICES_SHOWN else ()

    @abstractmethod
    def accept(self, candidate: Any, today: date) -> Reading:
        """Raises Unusable."""

    def candidate_of(self, result: Any) -> Any:
        """The candidate for what a formula gave."""
        return result

    @property
    def columns(self) -> Mapping[str, "InputType"]:
        """Those of its rows, if its value is a list of them."""
        return {}

    @property
    def itemises(self) -> Mapping[str, str | None]:
        """The inputs that sum up its rows, each with the value that stands for rows that differ."""
        return {}

    # Putting it on a form.

    def form_field(self, typed: str, language: Language) -> Field:
        """`typed` is that of the reading so far, if there is one."""
        options = self.options("", language)
        return Field(
            name=self.name,
            label=self.spec.label.of(language),
            widget=self.widget,
            is_required=not (self.spec.optional or self.spec.computed),
            is_read_only=bool(self.spec.computed),
            entry=typed,
            hint=self.spec.ask.of(language) if self.spec.ask else "",
            options=options[:MAX_OPTIONS],
            is_searched=len(options) > MAX_OPTIONS,
        )

    def options(self, words: str, language: Language) -> list[Option]:
        """Those that fit the words, the best first. With no words, the first of them all."""
        fitting = self.glossary.searched.search(words, MAX_OPTIONS) if words.strip() else self.terms[: MAX_OPTIONS + 1]
        return [Option(value=term.code, label=term.label.of(language)) for term in fitting]

    def take_entry(self, entry: Entry, read: Callable[[str], list[Any]], today: date) -> list[Any]:
        """The candidates in a form's entry that is not empty. `read` hears words as the answer to its question."""
        return (self.take_literally(entry) or read(entry)) if isinstance(entry, str) else [None]

    # Taking it from a program or from a language model.

    @classmethod
    def from_json(cls, value: Any) -> Given | None:
        """None if the value has no form that this type takes."""
        if isinstance(value, str):
            is_usable = value.strip() and len(value) <= MAX_MESSAGE_CHARACTERS
            return Given(value.encode(errors="replace").decode()) if is_usable else None
        try:
            return cls.from_data(value)
        except (ValueError, OverflowError):
            return None

    @classmethod
    def from_data(cls, value: Any) -> Given | None:
        """For JSON other than a string. It may raise ValueError instead of giving None."""
        return Given(f"{numeral(value):f}") if cls.takes_integers and isinstance(value, int) else None

    @classmethod
    def from_model(cls, written: str, message: str) -> str | None:
        """The words to read, if what the model wrote can be believed."""
        return quoted(written, message)

    def model_choices(self, message: str) -> list[str]:
        """All that a language model may write, if that is a list."""
        terms = self.terms if len(self.terms) <= MAX_OPTIONS else self.glossary.searched.named_in(message, MAX_OPTIONS)
        return [term.code for term in terms]

    # Checking and explaining the rules about it.

    def testable(self, columns: Collection[str]) -> dict[str, Testable]:
        """By the keys of `Reading.facts`. `columns` are those of the directory."""
        return {"": Testable(EQUALS)}

    @classmethod
    def unit(cls, base_currency: str) -> Text:
        """What follows a rule's limit in an explanation."""
        return Text.same("")

    # Masking it, if it is sensitive.

    @classmethod
    def secrets_in(cls, shown: Text) -> Iterator[Secret]:
        """What a value that is offered on a button gives away."""
        yield from dict.fromkeys(shown.variants.values()) if cls.is_wordy else redactions(shown)


def speaker_in(office: Office, today: date, looks: Literal["past", "future"] = "past") -> Speaker:
    return Speaker(today, looks, day_first=not office.calendar.startswith(_MONTH_FIRST_COUNTRIES))


def redactions(words: Text, kept: Collection[str] = ()) -> Iterator[Redaction]:
    """For the figures and quotations in these words, but for the quotations in `kept`."""
    for text in dict.fromkeys(words.variants.values()):
        masked = without_figures(without_quotations(text, kept))
        if masked != text:
            yield Redaction(text=text, masked=masked)


def says_no_value(answer: str) -> bool:
    return bool(_LEFT_OUT.fullmatch(answer))


def in_order(spans: Sequence[Span[Any]]) -> list[Any]:
    return [span.value for span in sorted(spans, key=lambda span: span.start)]


def numeral(value: Any) -> Decimal:
    """Of a JSON value. Raises ValueError unless it is plain digits."""
    if not _NUMERAL.fullmatch(str(value)):
        raise ValueError
    return Decimal(str(value))
