"""What a report is called, when it goes out, and to whom."""

from bot.designer.controls import Control
from bot.designer.keys import Keys
from bot.designer.panel import Panel
from bot.designer.reports.context import LABEL, ReportFile, as_options
from config.people import EVERYONE
from engine.i18n import _, pgettext

_TITLE = pgettext("designer", "Settings")
_SCHEDULE = _("When it goes out")
_SCHEDULE_HINT = _("For example: every working day at 09:00, every Monday at 09:30, or 每个工作日 9:00.")
_SCHEDULE_KEYS = {"at": _("At what time it goes out"), "days": _("On which days it goes out"), "cron": _SCHEDULE}
_OFFICE, _OWNERS_OFFICE = _("The office whose time zone and calendar apply"), _("The owner's")
_COVERS = pgettext("report", "It covers")
_PERIODS = {
    "": _("What suits its schedule"),
    "since_last": _("The days since it last went out"),
    "today": pgettext("covers", "Today"),
    "yesterday": pgettext("covers", "Yesterday"),
    "last_week": pgettext("covers", "Last week"),
    "last_month": pgettext("covers", "Last month"),
    "week_to_date": pgettext("covers", "The week so far"),
    "month_to_date": pgettext("covers", "The month so far"),
}
_POST = pgettext("report", "It is posted")
_POSTS = {"always": _("Every time"), "exceptions": _("Only for missed targets, broken limits or missing data")}
_TO, _TO_HINT = _("The groups that get it"), _("What a group has subscribed to or paused in chat comes first.")
_READERS = _("Who may ask for it in chat")


def panel(context: ReportFile) -> Panel:
    own, settings = Keys(context.data), context.workspace.settings
    controls = [
        own.wording("title", LABEL, is_required=True),
        *_schedule(own),
        own.choice("office", _OFFICE, {"": _OWNERS_OFFICE} | as_options(settings.offices)),
        own.choices("to", _TO, as_options(settings.groups), hint=_TO_HINT),
        context.people(own, "readers", _READERS, {EVERYONE: pgettext("designer", "Everyone")}),
        own.choice("covers", _COVERS, _PERIODS, is_advanced=True),
        own.choice("post", _POST, _POSTS, "always", is_advanced=True),
    ]
    return Panel(_TITLE, controls, "settings")


def _schedule(own: Keys) -> list[Control]:
    """One that is written key by key stays so, since it may have a time zone and a calendar of its own."""
    if not isinstance(written := own.data.get("schedule"), dict):
        return [own.text("schedule", _SCHEDULE, hint=_SCHEDULE_HINT)]
    keys = ("cron" if "cron" in written else "at", "days")
    return [Keys(written).text(key, _SCHEDULE_KEYS[key]) for key in keys]
