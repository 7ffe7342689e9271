"""What a report's owner and editors can say in chat: subscribe, move, pause, resume, unsubscribe, preview, reissue."""

from dataclasses import dataclass
from datetime import datetime

from config.calendars import DAY
from config.people import Person
from config.reports import REPORT_SCOPE, Report
from config.text import Text
from config.workflows import Check
from config.workspace import Workspace
from engine.contracts.delivery import Recipient
from engine.contracts.edition import Destination, Style
from engine.contracts.plan import Input, Plan, Task
from engine.contracts.request import Request, conversation_of
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from engine.state.store import Store
from jobs.reports.command_words import Command, read_command
from jobs.reports.orders import ids_of_group, named_destination, office_of, still_allowed
from jobs.reports.planning import owner_of, plan_again, plan_answer
from jobs.reports.subscriptions import SUBSCRIBE, subscriptions_to
from jobs.reports.timing import usual_period

_HOW = _(
    "I did not follow that. Say, for example: “subscribe this group to {name} at 9:30”, "
    "“move {name} to 10:00”, “pause {name}”, “resume {name}”, “unsubscribe from {name}”, “preview {name}”, "
    "or “reissue {name} for yesterday: why”."
)
_WHICH_REPORT = _("Please say it again with the report's name: {names}.")
_WHICH_GROUP = _("Say that in the group itself, or name the group: {names}.")
_NOT_YOURS = _("You may not do that with this report. Please ask {owner}.")
_NOT_THERE = _("This report may not be posted in that group. Please ask {owner}.")
_NO_SCHEDULE = _("This report has no schedule.")
_MANY_TIMES = _("This report goes out several times a day, so it cannot be moved.")
_NOT_SUBSCRIBED = _("That group is not subscribed to this report.")
_NO_ISSUE = _("No issue of this report was posted for that day.")
_WHICH_ISSUE = _("Several posts cover that day. Say it again with the id of one: {names}.")
_NO_LONGER = _("That is no longer allowed.")
_BECAUSE = _("You asked for it.")
_REPORT, _GROUP, _TIME = _("Report"), _("Group"), _("Time")
_REASON, _REISSUE = _("Reason"), _("Correction of {title}")
_FROM_NOW_ON = _("{group} gets “{report}” from now on.")
# The state that each leaves, its title, and what is said when it is done.
_CHANGES = {
    "subscribe": ("on", _("Subscription"), _FROM_NOW_ON),
    "resume": ("on", _("Resuming a report"), _FROM_NOW_ON),
    "move": (None, _("A new time for a report"), None),
    "pause": ("paused", _("Pausing a report"), None),
    "unsubscribe": ("off", _("Ending a subscription"), None),
}


@dataclass(frozen=True)
class ReportCommands:
    workspace: Workspace
    store: Store

    async def __call__(self, request: Request, person: Person, now: datetime) -> Plan | Text | None:
        reports = self.workspace.definitions.reports
        if request.files or not (command := read_command(request.text, self.workspace, person, now)):
            return None
        meant = command.reports or [report for report in reports.values() if report.may_be_edited_by(person)]
        if len(meant) > 1:
            return _WHICH_REPORT.format(names=COMMA.join(Text.same(report.name) for report in meant))
        if not (meant and meant[0].may_be_edited_by(person)):
            return _NOT_YOURS.format(owner=owner_of(self.workspace, (meant or [*reports.values()])[0]))
        report = meant[0]
        if not command.is_clear:
            return _HOW.format(name=report.title)
        if command.verb == "preview":
            period = command.period or usual_period(self.workspace, report, now)
            return plan_answer(self.workspace, report, period, "preview", person, now)
        if command.verb == "reissue":
            return await self._reissue(report, command, person, now)
        return await self._change(report, command, request, person)

    async def _reissue(self, report: Report, command: Command, person: Person, now: datetime) -> Plan | Text:
        if not report.is_owned_by(person):
            return _NOT_YOURS.format(owner=owner_of(self.workspace, report))
        day = command.period.last_day if command.period else None
        # One from the future was posted while the clock was wrong.
        posted = await self.store.issues.standing(report.name, day)
        standing = [stored.issue for stored in posted if stored.issue.at <= now + DAY]
        if command.issue_id:
            issues = [edition for edition in standing if edition.id == command.issue_id]
        else:
            issues = [edition for edition in standing if edition.order.end == standing[0].order.end]
        if len(issues) != 1:
            listed = (f"{edition.id} ({', '.join(to.name for to in edition.order.destinations)})" for edition in issues)
            return _WHICH_ISSUE.format(names=COMMA.join(map(Text.same, listed))) if issues else _NO_ISSUE
        plan = plan_again(self.workspace, report, issues[0], "correction", reason=command.reason)
        groups = ", ".join(to.name for to in still_allowed(self.workspace, report, issues[0].order.destinations))
        inputs = plan.inputs | _inputs(group=(_GROUP, groups), reason=(_REASON, command.reason))
        # Every post is on the card that they confirm.
        tasks = [task.model_copy(update={"only_if": None}) if task.is_write else task for task in plan.tasks]
        update = {"inputs": inputs, "tasks": tasks, "title": _REISSUE.format(title=report.title)}
        return plan.model_copy(update=update)

    async def _change(self, report: Report, command: Command, request: Request, person: Person) -> Plan | Text:
        workspace = self.workspace
        if report.schedule is None:
            return _NO_SCHEDULE
        if (destination := self._destination(command, request, person)) is None:
            return _WHICH_GROUP.format(names=COMMA.join(map(Text.same, workspace.settings.groups)))
        if not still_allowed(workspace, report, [destination]):
            return _NOT_THERE.format(owner=owner_of(workspace, report))
        old = subscriptions_to(workspace, report, await self.store.subscriptions.all()).get(destination.name)
        if command.verb != "subscribe" and (old is None or old.state == "off"):
            return _NOT_SUBSCRIBED
        if command.at and not report.schedule.time_of_day:
            return _MANY_TIMES
        state, title, done = _CHANGES[command.verb]
        at, usual = command.at and f"{command.at:%H:%M}", report.schedule.time_of_day
        args = {"report": report.name, "destination": destination.model_dump(mode="json"), "at": at}
        task = Task(
            task_id="subscribe",
            title=title,
            because=_BECAUSE,
            required_tools=[SUBSCRIBE.name],
            effect=SUBSCRIBE.effect,
            args=args | {"state": state or (old and old.state)},
            checks=[Check(expect="result.is_set", refuse=_NO_LONGER)],
        )
        shown_at = at or (old and old.state != "off" and old.at) or (usual and f"{usual:%H:%M}")
        when = (
            f"{shown_at} ({office_of(workspace, report).timezone})"
            if shown_at and state not in ("paused", "off")
            else ""
        )
        return Plan(
            workflow=SUBSCRIBE.name,
            title=title,
            snapshot=workspace.definitions.snapshot,
            scopes=[REPORT_SCOPE],
            inputs=_inputs(report=(_REPORT, report.title), group=(_GROUP, destination.name), time=(_TIME, when)),
            tasks=[task],
            done=done and done.format(group="{{ group }}", report="{{ report }}"),
            public=not command.group,
            is_fixed=True,
        )

    def _destination(self, command: Command, request: Request, person: Person) -> Destination | None:
        if command.group:
            return named_destination(self.workspace, command.group)
        if not request.place:
            return None
        here = conversation_of(request.place)
        for name in self.workspace.settings.groups:
            if here in ids_of_group(self.workspace, name):
                return named_destination(self.workspace, name)
        # The space after its id is what tells a channel that it is a group.
        to = Recipient(kind="address", id=request.place[: len(here) + 1], via=request.channel)
        return Destination(name=here, to=to, style=Style(language=person.language))


def _inputs(**given: tuple[Text, Text | str]) -> dict[str, Input]:
    shown = {
        name: (label, Text.same(value) if isinstance(value, str) else value) for name, (label, value) in given.items()
    }
    return {name: Input(label=label, value=value.en, shown=value) for name, (label, value) in shown.items() if value.en}
