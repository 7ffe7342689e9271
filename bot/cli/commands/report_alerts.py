"""`errand report alerts`."""

from datetime import datetime
from pathlib import Path

from bot.cli.output import console, local_minute, print_json, safe, table_of
from bot.cli.stores import store_of
from bot.company import load_company
from engine.contracts.base import to_plain
from jobs.alerts.audience import onlooker
from jobs.alerts.overview import AlertStanding, GroupStanding, alert_standings
from jobs.alerts.wording import AlertWording


async def list_alerts(root: Path, now: datetime, *, as_json: bool) -> None:
    workspace = load_company(root, despite_vacancies=True).workspace
    async with store_of(root) as store:
        alerts = await alert_standings(workspace, store, now)
    if as_json:
        print_json(to_plain([_in_json(alert) for alert in alerts]))
        return
    out = console()
    for alert in alerts:
        watch, checked = alert.watch, local_minute(alert.checked_at) if alert.checked_at else "never"
        out.print(f"{watch.report.name}/{watch.name}: {alert.standing.replace('_', ' ')}", style="bold")
        out.print(safe("\n".join(filter(None, [f"Last checked: {checked}", alert.fault]))))
        wording, table = AlertWording(watch, onlooker(watch, "en")), table_of("Group", "State", "Value", "Rows", "Card")
        for one in alert.groups:
            name, figure = wording.name(one.reading.group) or "all", wording.figure(one.reading.value)
            table.add_row(safe(name), one.standing.replace("_", " "), safe(figure), f"{one.reading.rows:,}", _card(one))
        out.print(*([table] if alert.groups else []), "")
    if not alerts:
        out.print("There are no alerts. Add `alerts:` to a report.")


def _card(one: GroupStanding) -> str:
    if not (firing := one.firing):
        return ""
    answer = f"snoozed by {firing.snoozed_by}" if firing.snoozed_by else "not acknowledged"
    answer = f"acknowledged by {firing.acknowledged_by}" if firing.acknowledged_by else answer
    return safe(f"since {local_minute(firing.opened_at)}, {answer}")


def _in_json(alert: AlertStanding) -> dict[str, object]:
    watch = alert.watch
    groups = [
        {
            "group": dict(zip(watch.alert.by, one.reading.group, strict=True)),
            "state": one.standing,
            "value": one.reading.value,
            "usual": one.reading.usual,
            "rows": one.reading.rows,
            "since": one.firing and one.firing.opened_at,
            "told": [str(copy.to) for copy in one.firing.copies if not copy.has_failed] if one.firing else [],
            "acknowledged_by": one.firing and one.firing.acknowledged_by,
            "snoozed_until": one.firing.due_at if one.firing and one.firing.snoozed_by else None,
        }
        for one in alert.groups
    ]
    names = {"report": watch.report.name, "alert": watch.name}
    return names | {"state": alert.standing, "checked_at": alert.checked_at, "fault": alert.fault, "groups": groups}
