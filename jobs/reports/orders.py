"""Resolving what is asked of a report: its days, zone, granularity, thresholds and destinations."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from config.calendars import DAY
from config.reports import ANYWHERE, Report, is_among
from config.settings import Office
from config.workspace import Workspace
from engine.contracts.delivery import Recipient
from engine.contracts.edition import Destination, Granularity, IssueKind, Order, Style
from jobs.reports.own_rows import own_values
from jobs.reports.period import Interval, Period, Window, days_around, step_start

_LONGEST_BREAK = 45 * DAY


def office_of(workspace: Workspace, report: Report) -> Office:
    owner, offices = workspace.directory.get(report.owner), workspace.settings.offices
    office = offices[report.office or (owner.office if owner else next(iter(offices)))]
    return office.under(report.schedule) if report.schedule else office


def today_for(workspace: Workspace, report: Report, now: datetime) -> date:
    return now.astimezone(office_of(workspace, report).zone).date()


def order_for(workspace: Workspace, report: Report, covered: Interval, kind: IssueKind, **details: Any) -> Order:
    period = days_around([covered])
    days = max(period.length.days, report.trend_days)
    granularity: Granularity = report.granularity or ("day" if days <= 45 else "week" if days <= 200 else "month")
    office = office_of(workspace, report)
    looked_at = (
        Period(period.start - 2 * DAY * days - _LONGEST_BREAK, period.end).days if report.days == "working" else []
    )
    return Order(
        report=report.name,
        kind=kind,
        start=period.start,
        end=period.end,
        window=(covered.start, covered.end) if isinstance(covered, Window) else None,
        zone=office.timezone,
        granularity=granularity,
        trend_start=step_start(period.end - DAY * days, granularity) if report.trend_days else None,
        days_off=[day for day in looked_at if not office.working_days.is_working(day)],
        under_by=report.targets and report.targets.under_by,
        over_by=report.targets and report.targets.over_by,
        below=report.limits and report.limits.below,
        above=report.limits and report.limits.above,
        rates=workspace.settings.currencies.accepted,
        **details,
    )


def named_destination(workspace: Workspace, name: str) -> Destination:
    group = workspace.settings.groups[name]
    style = Style(language=group.language, numbers=group.numbers)
    return Destination(name=name, to=Recipient(kind="group", id=name), style=style)


def place_ids(workspace: Workspace, report: Report) -> list[str] | None:
    """Everything that the groups where it may be posted go by. None if it may be posted anywhere."""
    if ANYWHERE in report.places:
        return None
    return [group_id for name in (*report.to, *report.places) for group_id in ids_of_group(workspace, name)]


def ids_of_group(workspace: Workspace, name: str) -> list[str]:
    group = workspace.settings.groups.get(name)
    return [name, *group.chat_ids] if group else []


def styles_by_group(workspace: Workspace, report: Report) -> dict[str, Style]:
    """For each id of the named groups where it may be posted."""
    groups = [named_destination(workspace, name) for name in workspace.settings.groups]
    allowed = still_allowed(workspace, report, groups)
    return {group_id: group.style for group in allowed for group_id in ids_of_group(workspace, group.name)}


def still_allowed(workspace: Workspace, report: Report, destinations: Iterable[Destination]) -> list[Destination]:
    """Each named group as the settings have it now."""
    allowed, groups = place_ids(workspace, report), workspace.settings.groups

    def is_open_to(place: Destination) -> bool:
        return (allowed is None or place.name in allowed) and (place.to.kind != "group" or place.name in groups)

    return [
        named_destination(workspace, place.name) if place.to.kind == "group" else place
        for place in destinations
        if (place in own_parts(workspace, report, place.to.id) if place.to.kind == "person" else is_open_to(place))
    ]


def own_parts(workspace: Workspace, report: Report, person_id: str | None = None) -> list[Destination]:
    """The readers who are sent their own rows, or the one of them with this id."""
    directory, names = workspace.directory, report.own_rows.send_to if report.own_rows else []
    people = [directory.get(person_id)] if person_id else directory if names else []
    return [
        Destination(name=f"person_{one.id}", to=Recipient(kind="person", id=one.id), style=Style(language=one.language))
        for one in people
        if one and is_among(one, names) and report.may_be_read_by(one) and own_values(report, one, directory) != []
    ]
