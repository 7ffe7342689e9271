"""A tool's file as the workspace has it now, offered to a run that is stuck on the version that it pinned."""

from datetime import timedelta

from config.tools.base import Effect
from engine.contracts.base import Contract, Value
from engine.contracts.plan import FollowUpPolicy


class Correction(Contract):
    tool: str
    # Of the workspace that has the corrected tool.
    snapshot: str
    # The same for every run that is stuck on the same old version.
    key: str
    # The lines that differ, each beginning with - or +.
    difference: list[str]
    effect: Effect
    timeout: timedelta
    # What may follow a call to it, and the other tools that this names.
    follow_up: FollowUpPolicy | None = None
    helpers: list[str] = []
    scopes: list[str]
    # The task's argument templates, if the workflow now gives the tool others.
    args: dict[str, Value] | None = None
    # True if the tool itself may now do something else with its arguments.
    takes_other_args: bool = False
    # Whoever has accepted this very correction for another run.
    accepted_by: str | None = None
