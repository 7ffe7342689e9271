"""What a source of answers is asked, what it has to work with, and what it gives."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from config.people import Person
from config.text import Text
from config.workspace import Workspace
from engine.contracts.answer import SourceName
from engine.contracts.delivery import Attachment, Delivery
from engine.contracts.request import Principal, Request
from engine.contracts.result import Result
from engine.nlp.acts import Act
from engine.orchestrator.llm.language_model import LanguageModel
from engine.orchestrator.planning.planner import Planner
from engine.orchestrator.routing.router import Router
from engine.run.state.question import Notice
from engine.run.state.run import Run

if TYPE_CHECKING:
    from engine.state.store import Store

# How long "it" or "she" can mean what the last answer was about.
DISCUSSED_FOR = timedelta(minutes=30)


@dataclass(frozen=True)
class Query:
    request: Request
    person: Person
    now: datetime
    # The kind of question that it seems to be. A source that is not the first choice is asked too.
    act: Act
    # For a follow-up such as "and last month?": the questions that it goes on from, the newest first.
    earlier: Sequence[str] = ()
    # The unfinished request that they last dealt with, which "it" may mean.
    recent: Run | None = None

    @property
    def text(self) -> str:
        return self.request.text

    def worded(self, text: str) -> Query:
        return replace(self, request=self.request.model_copy(update={"text": text}))


@dataclass(frozen=True)
class Answer:
    source: SourceName
    # A delivery is for what has a card of its own, such as a request's status.
    content: Notice | Delivery
    cites: Sequence[str] = ()
    # The workflow that a button under it starts, and the inputs that the question gave, as they would be typed.
    starts: str | None = None
    inputs: Mapping[str, str] = field(default_factory=dict)
    # Further buttons.
    actions: Mapping[str, Text] = field(default_factory=dict)
    # True if every colleague may read it, so that it is given in the group where it was asked for.
    is_public: bool = False
    attachments: Sequence[Attachment] = ()
    # True if no person is to be offered, although it gives no answer.
    is_final: bool = False


class Source(Protocol):
    async def answer(self, query: Query) -> Answer | None:
        """None if it has no answer to this very question."""


class Said(NamedTuple):
    text: str
    at: datetime
    # Whether it was answered from a report's data, and whether nothing came of it at all.
    is_of_data: bool = False
    is_unanswered: bool = False


# Gives the asker's last messages, the newest first.
Earlier = Callable[[], Awaitable[list[Said]]]


class DataSource(Source, Protocol):
    async def first(self, query: Query, earlier: Earlier) -> Answer | None:
        """Before a message is taken for anything else. None unless it is surely about a report's data."""

    def is_one_question(self, said: Said, person: Person) -> bool:
        """Whether every word of it is part of one such question. Call it from a thread."""


class LookUp(Protocol):
    async def __call__(
        self, principal: Principal, snapshot: str, trace_id: str, tool: str, args: dict[str, Any], scopes: list[str]
    ) -> Result: ...


@dataclass(frozen=True)
class Context:
    workspace: Workspace
    store: Store
    planner: Planner
    # The router is replaced whenever it has learned more.
    router: Callable[[], Router]
    look_up: LookUp
    model: LanguageModel
