"""Who deals with trouble."""

from collections.abc import Collection, Sequence
from datetime import datetime

from config.people import Directory, Person
from config.settings import Settings
from engine.approvals.approvers import timing_for
from engine.contracts.request import Principal

# Why a message waits.
RECIPIENT_MISSING = "their row is missing from the people file"


def find_owners(
    directory: Directory, settings: Settings, principal: Principal, tool_owner: str | None, excluding: Collection[str]
) -> list[Person]:
    """The tool's owner, else the principal's, else the operators, else up the requester's reporting line."""
    tiers: list[Sequence[Person | None]] = [
        [directory.get(tool_owner)],
        directory.holders(tool_owner),
        [directory.get(principal.owner)],
        directory.holders(settings.operators),
        *([person] for person in directory.line_above(principal.answerable)),
    ]
    # Rather than give the request up, it waits for an operator whose row is missing.
    tiers.append(directory.with_missing.holders(settings.operators))
    available = ([person for person in tier if person and person.id not in excluding] for tier in tiers)
    return next(filter(None, available), [])


def deadline_for(people: list[Person], settings: Settings, now: datetime) -> datetime:
    """By the working hours of whoever has longest."""
    return max((timing_for(person, settings, now).expires_at for person in people), default=now)
