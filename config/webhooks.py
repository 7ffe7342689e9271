"""`webhooks` in errand.yaml: how the events that another system posts become requests."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

import jinja2
from pydantic import model_validator

from config.fields import Spec
from config.outside import LongSecret
from config.templates import Context, TemplateFault, as_template, fill, holds
from config.webhook_signatures import Token, WrittenSignature

MAX_EVENTS = 100
MAX_ID_CHARACTERS = 200
# What templates can read of a post. Those about one of its events can also read `event`.
POST_NAMES = ("body", "headers", "query")


class _Headers(dict[str, str]):
    """Found in any case."""

    def __getitem__(self, name: str) -> str:
        return super().__getitem__(name.lower())


@dataclass(frozen=True)
class Post:
    """What the other system sent."""

    body: Any
    headers: Mapping[str, str]
    query: Mapping[str, str]

    @property
    def context(self) -> Context:
        headers = _Headers({name.lower(): value for name, value in self.headers.items()})
        return {"body": self.body, "headers": headers, "query": dict(self.query)}


@dataclass(frozen=True)
class MappedEvent:
    id: str
    inputs: dict[str, Any]
    # How the event names the person for whom it acts.
    acts_for: str | None


class Handshake(Spec):
    """The answer to a system that tests the address before it sends events."""

    when: str
    # Text, or an object that is sent as JSON.
    answer: str | dict[str, Any]
    # True for a system that does not sign its test.
    unsigned: bool = False

    def answer_to(self, post: Post) -> Any:
        """None if the post is no handshake."""
        return fill(self.answer, post.context) if _counts(self.when, post.context) else None


class Sample(Spec):
    """A post that must start a request, for `errand check`."""

    body: Any
    headers: dict[str, str] = {}
    query: dict[str, str] = {}


class Webhook(Spec):
    workflow: str
    # Who is told of trouble. Without `acts_for`, the requests are made in their name.
    owner: str
    acts_for: str | None = None
    signature: WrittenSignature | None = None
    token: Token | None = None
    secret: LongSecret | None = None
    # True if it may stay without a secret, and so off, with no warning.
    optional: bool = False
    # Where a post holds a list of events.
    each: str | None = None
    when: str | None = None
    id: str
    inputs: dict[str, Any] = {}
    # The column of the people file by which events name people, if that is neither the id nor the e-mail address.
    people_by: str | None = None
    handshake: Handshake | None = None
    sample: Sample | None = None

    @model_validator(mode="after")
    def _can_be_verified(self) -> Self:
        if bool(self.signature) == bool(self.token):
            raise ValueError("a webhook must prove who sent it, in one way. Give it either `signature` or `token`.")
        if self.signature and self.secret:
            try:
                self.signature.key_from(self.secret.get_secret_value())
            except ValueError:
                raise ValueError("its secret is not base64. Copy it as the other system shows it.") from None
        return self

    def is_authentic(self, body: bytes, headers: Mapping[str, str], query: Mapping[str, str], now: datetime) -> bool:
        if self.secret is None:
            return False
        if self.signature:
            return self.signature.is_valid(self.secret.get_secret_value(), body, headers, now)
        return bool(self.token and self.token.is_valid(self.secret.get_secret_value(), headers, query))

    def events_in(self, post: Post) -> list[Any]:
        """Raises TemplateFault."""
        if self.each is None:
            return [post.body]
        events = fill(as_template(self.each), post.context)
        if not isinstance(events, list):
            raise TemplateFault(f"`{self.each}` is not a list")
        return events

    def mapped(self, post: Post, event: Any) -> MappedEvent | None:
        """None for an event that does not count. Raises TemplateFault."""
        context = {**post.context, "event": event}
        if self.when and not _counts(self.when, context):
            return None
        event_id = _text(self.id, context)
        if len(event_id) > MAX_ID_CHARACTERS:
            raise TemplateFault(f"`{self.id}` gives more than {MAX_ID_CHARACTERS} characters")
        # Systems send a field that nobody filled in as null or as an empty text.
        inputs = {name: value for name, value in fill(self.inputs, context).items() if value not in (None, "")}
        return MappedEvent(event_id, inputs, _text(self.acts_for, context) if self.acts_for else None)


def _counts(condition: str, context: Context) -> bool:
    """Other kinds of event come to the same address, and lack the fields that the condition reads."""
    try:
        return holds(condition, context)
    except TemplateFault as fault:
        if isinstance(fault.__cause__, jinja2.UndefinedError):
            return False
        raise


def _text(template: str, context: Context) -> str:
    value = fill(template, context)
    if not isinstance(value, str | int) or not str(value).strip() or not str(value).isprintable():
        raise TemplateFault(f"`{template}` gives neither a word nor a whole number")
    return str(value).strip()
