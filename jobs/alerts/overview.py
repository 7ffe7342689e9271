"""Where each alert and each of its groups stands."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from config.people import Person
from config.workspace import Workspace
from engine.contracts.alert import AlertState, Firing, Reading, Watched
from engine.contracts.delivery import Recipient
from engine.state.store import Store
from jobs.alerts.audience import is_concerned, visible_to
from jobs.alerts.watch import Watch, watches_of

Standing = Literal[
    "firing", "no_data", "breaching", "too_little_history", "too_few_rows", "ok", "day_off", "no_rows_yet", "unchecked"
]
# The worst first. "breaching" has not fired yet, and "unchecked" has missed its last checks or had none.
STANDINGS: tuple[Standing, ...] = get_args(Standing)
_CHECKS_MISSED = 3


@dataclass(frozen=True)
class GroupStanding:
    standing: Standing
    reading: Reading
    firing: Firing | None


@dataclass(frozen=True)
class AlertStanding:
    watch: Watch
    standing: Standing
    checked_at: datetime | None
    fault: str | None
    # The worst first.
    groups: list[GroupStanding]


async def alert_standings(workspace: Workspace, store: Store, now: datetime) -> list[AlertStanding]:
    found = []
    for watch in watches_of(workspace).values():
        state = await store.alerts.get(watch.id)
        is_current = state is not None and state.terms == watch.terms
        found.append(
            _of(watch, state, now) if state and is_current else AlertStanding(watch, "unchecked", None, None, [])
        )
    return found


def groups_for(person: Person, alert: AlertStanding) -> list[GroupStanding]:
    """Being an operator gives no right to a report's figures."""
    groups = [one.reading.group for one in alert.groups] if is_concerned(person, alert.watch) else []
    visible = {*visible_to(Recipient(kind="person", id=person.id), alert.watch, groups)}
    return [one for one in alert.groups if one.reading.group in visible]


def _of(watch: Watch, state: AlertState, now: datetime) -> AlertStanding:
    firings = {group: firing for firing in state.firings for group in firing.open_groups}
    groups = [_of_group(one, firings.get(one.reading.group)) for one in state.groups]
    groups.sort(key=lambda one: (STANDINGS.index(one.standing), one.reading.group))
    fault = None if state.readable_since else state.fault
    standing: Standing = groups[0].standing if groups else "no_data" if fault else "no_rows_yet"
    longest_wait = watch.alert.interval * _CHECKS_MISSED
    if standing != "firing" and not (state.checked_at and now - state.checked_at <= longest_wait):
        standing = "unchecked"
    return AlertStanding(watch, standing, state.checked_at, fault, groups)


def _of_group(one: Watched, firing: Firing | None) -> GroupStanding:
    verdict = one.reading.verdict
    standing: Standing = "breaching" if verdict == "breach" else "ok" if verdict == "near" else verdict
    return GroupStanding("firing" if firing else standing, one.reading, firing)
