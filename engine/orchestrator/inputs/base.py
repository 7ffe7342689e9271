"""What a type of input is. The rest of Errand knows a type only through this class."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar, Literal

from config import input_types
from config.catalogues import SOURCE_LANGUAGE
from config.people import Directory
from config.settings import Currencies, Office
from config.text import Language, Text
from config.workflows import InputSpec, Workflow
from engine.contracts.draft import Turn
from engine.contracts.form import Entry, Field, Option, Widget
from engine.contracts.redaction import Redaction, Secret
from engine.contracts.request import MAX_MESSAGE_CHARACTERS
from engine.i18n import _
from engine.nlp import everyday
from engine.nlp.dates import Speaker
from engine.nlp.division import Division, divide
from engine.nlp.secrets import without_figures, without_quotations
from engine.nlp.spans import Span, normalise, normalise_known
from engine.orchestrator.inputs.quotes import quoted
from ontology.rules import Fact, Term

# By the name that a workflow file gives as `type`.
TYPES: dict[str, type["InputType"]] = {}
# The candidates for each input. None is something that was said and could not be read with certainty.
# Once all turns are read, a candidate may also be a Doubt.
Heard = dict[str, list[Any]]
# The key under which a division holds the people of the directory. No input has this name.
PEOPLE = ""
# The family of the types that read a bare figure.
FIGURES = "figures"
# The answer that leaves an optional input out.
LEAVE_OUT = "leave it out"
UNCLEAR = _("I could not read that for certain.")
QUOTE = "the exact words, copied from the message"
EQUALS = frozenset({"equals"})
# For finding where dates are, not which they are.
ANYONE = Speaker(date(2000, 1, 1), "past", day_first=True)

# A form's field with more options than this is searched.
MAX_OPTIONS = 100

_LEFT_OUT = re.compile(
    rf"(?:{LEAVE_OUT}|skip(?: it)?|none|no|nothing|n/?a|not given|unknown|(?:i )?don['’]?t know|-"
    "|不填|跳过|无|没有|不知道|不清楚)[.。!]?"
)
_NUMERAL = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_MONTH_FIRST_COUNTRIES = ("CN", "HK", "JP", "KR", "TW", "US")


class Unusable(Exception):
    """A value was understood and will not do. Unless that is final, the person is asked again."""

    def __init__(self, reason: Text, *, final: bool = False) -> None:
        super().__init__(reason.en)
        self.reason, self.final = reason, final


@dataclass(frozen=True)
class Setting:
    """Where and among whom something is said."""

    office: Office
    currencies: Currencies
    directory: Directory
    office_names: tuple[str, ...] = ()
    # The speaker's.
    language: Language = SOURCE_LANGUAGE

    def today(self, at: datetime) -> date:
        return at.astimezone(self.office.zone).date()


@dataclass(frozen=True)
class Utterance:
    """One message, as one input hears it."""

    typed: str
    division: Division
    today: date
    # True in answer to this input's question, False in answer to another's, and otherwise None.
    asked: bool | None = None

    @property
    def text(self) -> str:
        """Normalised."""
        return self.division.text


@dataclass(frozen=True)
class Reading:
    # What templates and tools get.
    value: Any
    shown: Text
    # Words that are heard as this very value.
    typed: str
    # What rules can test: the input itself under "", and its parts under their names.
    facts: Mapping[str, Fact] = field(default_factory=dict)


@dataclass(frozen=True)
class Doubt:
    """Why a candidate cannot be taken as it is, and the values that it may stand for."""

    reason: Text
    offers: Sequence[Any] = ()
    # Whether it may be no candidate at all, like the 27 of "a 27 inch monitor".
    may_be_stray: bool = False


@dataclass(frozen=True)
class Testable:
    """What a rule can ask of an input, or of one of its parts."""

    tests: frozenset[str]
    least: Decimal | None = None
    most: Decimal | None = None
    # In small letters, all that it can equal. Empty if that is not known.
    values: Sequence[str] = ()
    # True if it is a cell of someone's row in the directory.
    is_in_directory: bool = False


@dataclass(frozen=True)
class Given:
    """A value that came as JSON, as the words that the planner reads."""

    words: str
    # What it must be read as, if it came as data. The readers are made for people, and forgive too much.
    exactly: Any = None

    def was_read_as(self, value: Any) -> bool:
        if isinstance(self.exactly, dict):
            return all(value[part] == wanted for part, wanted in self.exactly.items())
        return self.exactly is None or bool(self.exactly == value)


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
    # For explanations: how the parts that rules test are spoken of, and defaults that are words of Errand's own.
    part_wording: ClassVar[Mapping[str, Text]] = {}
    default_wording: ClassVar[Mapping[str, Text]] = {}
    # How a language model is told to write it.
    model_form: ClassVar[str] = QUOTE
    # True if what a model quotes must also be read in the whole message, since a figure depends on its neighbours.
    is_quantity: ClassVar[bool] = False
    widget: ClassVar[Widget] = "text"

    name: str
    spec: InputSpec
    setting: Setting
    terms: Sequence[Term]
    workflow: Workflow
    # All the inputs of the workflow, this one too.
    siblings: Mapping[str, "InputType"] = field(repr=False, compare=False)

    def __init_subclass__(cls, name: str | None = None) -> None:
        if name:
            TYPES[name], input_types.SPECS[name] = cls, cls.Spec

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

    @cached_property
    def vocabulary(self) -> list[str]:
        """The words of the workflow's own keywords and labels, which are no units."""
        labels = [self.workflow.title, *(spec.label for spec in self.workflow.inputs.values())]
        words = [*self.workflow.keywords, *(words for label in labels for words in label.variants.values())]
        return [normalise_known(word) for word in words if word]

    def speaker(self, today: date) -> Speaker:
        is_day_first = not self.setting.office.calendar.startswith(_MONTH_FIRST_COUNTRIES)
        return Speaker(today, self.looks or "past", is_day_first)

    def names_in(self, text: str, typed: str, *, is_sole: bool) -> Sequence[Span[Any]]:
        """Where its values may be named. `is_sole` says that a bare code could be no other input's."""
        return []

    def verbatim_in(self, typed: str) -> list[str]:
        """The stretches of a message that it could take just as they were typed."""
        return []

    def yields_lengths(self, *, asked: bool | None) -> bool:
        """Whether a length of time in the message is left to another input."""
        return False

    def is_declined(self, answer: str) -> bool:
        """Whether the normalised answer to its question says that there is no value."""
        return bool(_LEFT_OUT.fullmatch(answer))

    def take_answer(self, typed: str, others_in: Callable[[str], Heard]) -> Heard | None:
        """What an answer to its question gives, or None to have it heard as any message is.

        `others_in` reads the other inputs that the question asked for.
        """
        return None

    def completed(self, answer: Turn, earlier: Sequence[Turn], heard: Heard, read: Callable[[Turn], Heard]) -> Turn:
        """The answer to its question, with the words of earlier turns that it goes on from."""
        return answer

    def amended(self, candidate: Any, earlier: Sequence[Any], *, in_one_message: bool) -> Any:
        """A candidate that replaces earlier ones, with whatever it leaves unsaid of them."""
        return candidate

    def is_amendment(self, candidate: Any, *, follows_correction: bool) -> bool:
        """Whether it changes the open request, whatever else the message says."""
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

    def doubt_about(self, candidate: Any) -> Doubt | None:
        return Doubt(UNCLEAR) if candidate is None else None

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
        """Those that fit the words, the best first. With no words, all of them."""
        wanted = normalise(words)
        fitting = [term for term in self.terms if any(wanted in normalise_known(word) for word in term.words)]
        return [Option(value=term.code, label=term.label.of(language)) for term in fitting]

    def take_entry(self, entry: Entry, read: Callable[[str], list[Any]], today: date) -> list[Any]:
        """The candidates in a form's entry that is not empty. `read` hears words as the answer to its question."""
        return read(entry) if isinstance(entry, str) else [None]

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


def redactions(words: Text, kept: Collection[str] = ()) -> Iterator[Redaction]:
    """For the figures and quotations in these words, but for the quotations in `kept`."""
    for text in dict.fromkeys(words.variants.values()):
        masked = without_figures(without_quotations(text, kept))
        if masked != text:
            yield Redaction(text=text, masked=masked)


def in_order(spans: Sequence[Span[Any]]) -> list[Any]:
    return [span.value for span in sorted(spans, key=lambda span: span.start)]


def numeral(value: Any) -> Decimal:
    """Of a JSON value. Raises ValueError unless it is plain digits."""
    if not _NUMERAL.fullmatch(str(value)):
        raise ValueError
    return Decimal(str(value))
