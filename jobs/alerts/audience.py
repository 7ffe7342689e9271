"""Who is told of an alert, and of which of its groups."""

from collections.abc import Iterable
from dataclasses import dataclass

from config.people import EVERYONE, Person
from config.reports import is_among
from config.text import Language
from config.workspace import Workspace
from engine.contracts.alert import Copy, Group
from engine.contracts.delivery import Recipient
from engine.contracts.edition import Style
from jobs.alerts.watch import Watch
from jobs.reports.orders import named_destination
from jobs.reports.own_rows import own_values, same_name


@dataclass(frozen=True)
class Listener:
    """A person or a chat group."""

    to: Recipient
    style: Style
    # In which they read times.
    zone: str


def listener_for(person: Person, workspace: Workspace) -> Listener:
    zone = workspace.settings.offices[person.office].timezone
    return Listener(Recipient(kind="person", id=person.id), Style(language=person.language), zone)


def onlooker(watch: Watch, language: Language) -> Listener:
    """Someone who is sent nothing, at the console or the command line."""
    return Listener(Recipient(kind="address", id=""), Style(language=language), watch.office.timezone)


def holder_of(copy: Copy) -> Listener:
    return Listener(copy.to, copy.style, copy.zone)


def people_called(name: str, workspace: Workspace) -> list[Person]:
    if name.lower() == EVERYONE:
        return list(workspace.directory)
    person = workspace.directory.get(name)
    return [person] if person else workspace.directory.holders(name)


def owners(watch: Watch) -> list[Listener]:
    """The operators stand in for an owner who has left."""
    workspace = watch.workspace
    people = people_called(watch.report.owner, workspace) or workspace.directory.holders(workspace.settings.operators)
    return [listener_for(person, workspace) for person in people]


def listeners_at(watch: Watch, level: int) -> list[Listener]:
    """Level 0 is `to`, and each entry of `then` is one more."""
    workspace, found = watch.workspace, list[Listener]()
    if not (level or watch.alert.to):
        return owners(watch)
    for name in watch.alert.then[level - 1 : level] if level else watch.alert.to:
        if name in workspace.settings.groups:
            group = named_destination(workspace, name)
            found.append(Listener(group.to, group.style, watch.office.timezone))
        else:
            found += [listener_for(person, workspace) for person in people_called(name, workspace)]
    return each_once(found)


def each_once(listeners: Iterable[Listener]) -> list[Listener]:
    return list({str(listener.to): listener for listener in listeners}.values())


def is_concerned(person: Person, watch: Watch) -> bool:
    """Whether they read the report, or the alert names them."""
    return watch.report.may_be_read_by(person) or is_among(person, [*watch.alert.to, *watch.alert.then])


def visible_to(to: Recipient, watch: Watch, groups: Iterable[Group]) -> list[Group]:
    """Someone who sees only their own rows sees no figure that has other people's in it."""
    report, directory = watch.report, watch.workspace.directory
    if to.kind != "person":
        return list(groups) if not report.own_rows or to.id in report.to else []
    if (person := directory.get(to.id)) is None:
        return []
    if report.own_rows is None or (own := own_values(report, person, directory)) is None:
        return list(groups)
    if report.own_rows.column not in watch.alert.by:
        return []
    at, theirs = watch.alert.by.index(report.own_rows.column), {*map(same_name, own)}
    return [group for group in groups if same_name(group[at]) in theirs]
