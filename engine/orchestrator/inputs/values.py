"""What the types of input are given, and what they give back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeVar

from config.catalogues import SOURCE_LANGUAGE
from config.people import Directory
from config.settings import Currencies, Office
from config.text import Language, Text
from engine.contracts.plan import Ask
from engine.nlp.division import Division
from engine.nlp.new_names import Side
from engine.nlp.spans import Span, normalise
from ontology.rules import Fact

if TYPE_CHECKING:
    from engine.orchestrator.inputs.reader import InputReader

Found = TypeVar("Found")
# The candidates for each input. None is something that was said and could not be read with certainty.
# Once all turns are read, a candidate may also be a Doubt.
Heard = dict[str, list[Any]]


class Unusable(Exception):
    """A value was understood and will not do. Unless that is final, the person is asked again."""

    def __init__(self, reason: Text, *, final: bool = False, ask: Ask | None = None) -> None:
        """`ask` is the question to ask, if that is not the input's own."""
        super().__init__(reason.en)
        self.reason, self.final, self.ask = reason, final, ask


@dataclass(frozen=True)
class Setting:
    """Where and among whom something is said."""

    office: Office
    currencies: Currencies
    directory: Directory
    office_names: tuple[str, ...] = ()
    # The speaker's.
    language: Language = SOURCE_LANGUAGE
    # The speaker's id. Only a choice among people may read it, since other readers are shared.
    requester: str | None = None
    # Of another workflow, by its name.
    reader_of: Callable[[str], "InputReader | None"] = lambda _: None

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
    warnings: Sequence[Text] = ()
    # For the person who is giving it, and not for those who approve it.
    hints: Sequence[Text] = field(default=(), kw_only=True)
    # For one that has rows: the headings, and then each row's cells as they are shown.
    table: Sequence[Sequence[Text]] = ()


@dataclass(frozen=True)
class Doubt:
    """Why a candidate cannot be taken as it is, and the values that it may stand for."""

    reason: Text
    offers: Sequence[Any] = ()
    # Whether it may be no candidate at all, like the 27 of "a 27 inch monitor".
    may_be_stray: bool = False
    # Whether it may as well be the value of another input of the family.
    is_unplaced: bool = False


@dataclass(frozen=True)
class Guess:
    """What a cue marks, if it may as well be an ordinary word. Beside a rival's value it is taken, and else offered."""

    value: Any
    doubt: Doubt


@dataclass(frozen=True)
class Room:
    """The part of a message in which a cue's value may stand."""

    said: Utterance
    start: int
    end: int
    side: Side
    # False if the cue is a word such as "to" or 去, which often marks nothing.
    is_plain: bool
    # True after "is", a colon or the like.
    is_stated: bool
    # What the cues of other inputs have marked.
    taken: Sequence[Span[Any]]

    @property
    def text(self) -> str:
        return self.said.text[self.start : self.end]

    def up_to(self, walls: Sequence[Span[Any]]) -> tuple[str, bool]:
        """The words from the cue to the nearest of the walls, and whether there is one."""
        inside = [wall for wall in walls if wall.overlaps(Span(self.start, self.end, None))]
        if self.side == "before":
            start, end = max([self.start, *(wall.end for wall in inside)]), self.end
        else:
            start, end = self.start, min([self.end, *(wall.start for wall in inside)])
        return self.said.text[start:end].strip(), bool(inside)

    def span_of(self, typed: str, value: Found) -> Span[Found]:
        """Of some of its words, as they were typed."""
        words = normalise(typed)
        at = self.text.rfind(words) if self.side == "before" else self.text.find(words)
        return (
            Span(self.start + at, self.start + at + len(words), value) if at >= 0 else Span(self.start, self.end, value)
        )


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
