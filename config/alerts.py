"""A report's `alerts`: conditions on its measures, which are watched between its posts."""

from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import Field, PlainSerializer, PlainValidator, model_validator

from config.fields import Duration, Names, Spec, parse_duration
from config.measures import Measure, Threshold
from config.text import Text

YESTERDAY = "yesterday"
MINUTE, _HOUR, _DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
Direction = Literal["up", "down", "both"]


def _window(written: object) -> object:
    if written == YESTERDAY:
        return written
    fix = f"Write whole minutes from 1m to 24h, or `{YESTERDAY}`."
    try:
        length = parse_duration(written)
    except ValueError:
        raise ValueError(f"`{written}` is no window. {fix}") from None
    if length % MINUTE or length > _DAY:
        raise ValueError(f"`{written}` is no usable window. {fix}")
    return length


WrittenWindow = Annotated[
    Literal["yesterday"] | timedelta, PlainValidator(_window, json_schema_input_type=str), PlainSerializer(str)
]


class Alert(Spec):
    measure: str
    # Each combination of these dimensions is watched by itself.
    by: Names = []
    # Left out, it is the measure's label.
    title: Text | None = None
    window: WrittenWindow = 15 * MINUTE
    above: Threshold | None = None
    below: Threshold | None = None
    # With true, it is the direction that the measure's `good` says is bad, or else both.
    unusual: bool | Direction = False
    every: Duration | None = Field(default=None, ge=MINUTE, le=_DAY)
    # How long rows take to arrive. Left out, it is none, and `yesterday` is judged from when the office opens.
    delay: Duration | None = Field(default=None, lt=_DAY)
    # How long the condition must hold before it fires, and be false before it has recovered.
    holds_for: Duration | None = Field(default=None, alias="for")
    recovers_after: Duration | None = None
    # A group with fewer rows in the window neither fires nor recovers.
    min_rows: int = Field(default=1, ge=1)
    # With `ignore`, nobody is told of a group that stops having rows, unless it is firing.
    no_data: Literal["tell", "ignore"] = "tell"
    # Groups, people and roles. Left out, it goes to the report's owner.
    to: Names = []
    # Who is told next, one entry at a time, while nobody acknowledges it.
    then: Names = []
    escalate_after: Duration = Field(default=15 * MINUTE, ge=MINUTE)
    snooze: Duration = Field(default=_HOUR, ge=MINUTE)
    # What the card's last button starts, and templates for its inputs.
    workflow: str | None = None
    inputs: dict[str, str] = {}

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        has_limit = self.above is not None or self.below is not None
        if has_limit == bool(self.unusual):
            raise ValueError("an alert has one kind of condition. Give it either `above` or `below`, or `unusual`.")
        if self.above is not None and self.below is not None and self.below > self.above:
            raise ValueError("it would always fire. Make `below` the smaller of the two.")
        if self.inputs and not self.workflow:
            raise ValueError("`inputs` are those of a workflow. Add `workflow`.")
        if self.every and self.every % MINUTE:
            raise ValueError("`every` is a whole number of minutes. Write it as 1m or 2h.")
        if self.every and self.every > self.length:
            raise ValueError("some rows would never be looked at. Make `every` no longer than `window`.")
        return self

    @property
    def is_daily(self) -> bool:
        return self.window == YESTERDAY

    @property
    def length(self) -> timedelta:
        return self.window if isinstance(self.window, timedelta) else _DAY

    @property
    def interval(self) -> timedelta:
        """Between checks. Each check for `unusual` is one more chance of a false alarm, so there are fewer."""
        steps = 3 if self.unusual else 15
        return self.every or min(max(self.length // steps // MINUTE, 1) * MINUTE, _HOUR)

    def direction(self, measure: Measure) -> Direction:
        if isinstance(self.unusual, str):
            return self.unusual
        return "both" if measure.good is None else "down" if measure.good == "up" else "up"
