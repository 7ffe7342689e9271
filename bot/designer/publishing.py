"""From a draft to the workspace's files. A change is a request like any other: approved on a card, and then written."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from bot.console.links import address_of
from bot.designer import disk
from bot.designer.panel import in_words
from bot.designer.subjects import subject_called
from bot.designer.workflows import WorkflowSubject
from bot.designer.working_copy import Invalid, Subject, WorkingCopy
from bot.server.rollouts import roll_back
from bot.wiring import Running
from config.problems import WorkspaceError
from config.text import Text
from config.tools.base import ToolSpec
from config.workflows import Check
from engine.approvals.notices import to_each
from engine.contracts.plan import Input, Plan, Task
from engine.contracts.request import Job, Principal
from engine.contracts.result import Call, ErrorCode, ToolFailure
from engine.contracts.rollout import STEPS, Rollout
from engine.contracts.workspace_change import WorkspaceChange, digest_of
from engine.i18n import _, pgettext
from engine.i18n.formats import show_deadline
from engine.i18n.punctuation import NEWLINE
from engine.run.machine.step import ERRAND
from engine.run.state.run import Run
from engine.state.db.statements import Conflict

PUBLISH = ToolSpec(
    name="errand-publish",
    description="Writes an approved change to the workspace's files",
    kind="built-in",
    effect="idempotent_write",
    scopes=["errand.designer"],
    timeout=timedelta(minutes=2),
)
RUNS_PER_STEP = 20
_LINES_ON_A_CARD, _CHARACTERS_OF_A_LINE = 8, 300
_TITLE = _("Change to “{title}”")
_CHANGE, _REASON, _EFFECT = pgettext("card", "Change"), _("Reason"), pgettext("card", "Effect")
_WHEN, _DETAILS = pgettext("card", "Goes live"), pgettext("card", "Details")
_AT_ONCE, _GRADUALLY = _("At once"), _("Gradually, starting with {percent}% of people")
_MORE = _("… and {count} more, under the link")
_APPROVAL, _BECAUSE = _("Approval of the change"), _("Every change needs a second person.")
_PUBLISHING = pgettext("step", "Going live")
_IS_LIVE, _IS_ROLLING = (
    _("The change is live."),
    _("The change now goes to {percent}% of people, and to more as it holds up."),
)
_CLASH = _(
    "The same lines were changed by someone else meanwhile, so nothing was written. Edit it again in the designer."
)
_NO_OWNER = _("Its author no longer owns what it changes, so nothing was written.")
_UNSOUND = _("It no longer fits the workspace, so nothing was written. {problem}")
_OTHER_ROLLOUT = _("Another version of this workflow is being rolled out. Finish that one, or roll it back.")
ALREADY_BACK = _("The files are as they were before this change already.")
_NOT_THIS = _("This is not the change that was approved.")
_NOW_FOR_ALL = _("Your change to “{title}” is now live for everyone.")
_NOT_FOR_ALL = _("Your change to “{title}” was taken back. {reason}")
_REPLACED = _("Another rollout has taken its place.")
# Two changes of one process must not both merge with the same files. Between processes, the files are compared.
_ONE_AT_A_TIME = asyncio.Lock()


class Broken(Exception):
    """The workspace's files have errors, or cannot be written. The change itself may be sound."""


def job_id_of(change: WorkspaceChange) -> str:
    return f"change {change.id}"


async def run_of(running: Running, change: WorkspaceChange) -> Run | None:
    event = await running.store.events.find(job_id_of(change))
    stored = await running.store.runs.get(event.run_id) if event and event.run_id else None
    return stored.run if stored else None


def going_live(change: WorkspaceChange, zone: str) -> Text:
    if change.percent:
        return _GRADUALLY.format(percent=change.percent)
    return show_deadline(change.starts_at, zone) if change.starts_at else _AT_ONCE


def job_for(running: Running, copy: WorkingCopy, change: WorkspaceChange) -> Job:
    settings, author = copy.live.workspace.settings, copy.author
    zone = settings.offices[author.office].timezone
    owners = copy.subject.owners(copy.live) or copy.subject.owners(copy.company)
    approvers = [settings.designer.approvers.lower()] if settings.designer.approvers else owners
    link = address_of(settings, running.address) / "console/designer/changes" / change.id
    shown = {
        "change": (_CHANGE, _shortened(change.summary)),
        "reason": (_REASON, Text.same(change.note)),
        "effect": (_EFFECT, _shortened(change.findings)),
        "when": (_WHEN, going_live(change, zone)),
        "details": (_DETAILS, Text.same(str(link))),
    }
    approval = Task(
        task_id="approval", title=_APPROVAL, because=_BECAUSE, required_role=", ".join(approvers), approvers=approvers
    )
    why_not = Text.by_language(lambda language: f"{{{{ result.why_not['{language}'] }}}}")
    publishing = Task(
        task_id="publish",
        title=_PUBLISHING,
        because=_BECAUSE,
        depends_on=[approval.task_id],
        required_tools=[PUBLISH.name],
        effect=PUBLISH.effect,
        timeout=PUBLISH.timeout,
        args={"change": change.id, "digest": digest_of(change.edits)},
        checks=[Check(expect="not result.why_not", refuse=why_not)],
        not_before=change.starts_at,
        zone=zone,
    )
    plan = Plan(
        workflow=PUBLISH.name,
        title=_TITLE.format(title=change.title),
        snapshot=copy.live.workspace.definitions.snapshot,
        scopes=PUBLISH.scopes,
        requester=author.facts,
        inputs={
            name: Input(label=label, value=words.en, shown=words) for name, (label, words) in shown.items() if words.en
        },
        tasks=[approval, publishing],
        done=_IS_ROLLING.format(percent=change.percent) if change.percent else _IS_LIVE,
        is_fixed=True,
    )
    return Job(id=job_id_of(change), principal=Principal(kind="person", id=author.id, owner=author.id), plan=plan)


def _shortened(lines: Sequence[Text]) -> Text:
    def cut(words: str) -> str:
        return words if len(words) <= _CHARACTERS_OF_A_LINE else f"{words[:_CHARACTERS_OF_A_LINE]}…"

    more = [_MORE.format(count=len(lines) - _LINES_ON_A_CARD)] if lines[_LINES_ON_A_CARD:] else []
    return NEWLINE.join([*(line.map(cut) for line in lines[:_LINES_ON_A_CARD]), *more])


@dataclass(frozen=True)
class Publish:
    running: Running
    spec: ToolSpec = PUBLISH

    async def __call__(self, call: Call) -> object:
        running = self.running
        change, stored = await running.store.changes.get(call.args["change"]), await running.store.runs.get(call.run_id)
        if not (change and stored and call.is_approved and call.principal.id == change.author):
            return {"why_not": _NOT_THIS.variants}
        if change.state == "sent":
            if digest_of(change.edits) != call.args["digest"]:
                return {"why_not": _NOT_THIS.variants}
            change = change.model_copy(update={"approvers": [person.id for person in stored.run.approvers]})
            try:
                # A timeout must not part the files from their record.
                change = await asyncio.shield(
                    apply(running, change, f"person:{change.author}", gradually=bool(change.percent))
                )
            except Broken as broken:
                raise ToolFailure(ErrorCode.MISCONFIGURED, str(broken)) from None
        return {"why_not": change.reason.variants if change.state == "stopped" and change.reason else None}


async def apply(running: Running, change: WorkspaceChange, by: str, *, gradually: bool = False) -> WorkspaceChange:
    """Gives it as it is then: live, rolling out, or stopped with the reason.

    Raises Broken. One that is not stored yet is not stored as stopped either, and raises Invalid.
    """
    async with _ONE_AT_A_TIME:
        latest = await running.store.changes.get(change.id)
        if latest and latest.version != change.version:
            return latest
        if errors := await caught_up(running):
            raise Broken(f"the workspace's files have an error: {errors[0]}")
        try:
            copy = await asyncio.to_thread(fitted, running, change)
            if not (copy.edits or change.version):
                raise Invalid(ALREADY_BACK)
            if change.state != "rolling_out":
                check_no_rollout(running, copy.subject)
            return await (_roll_out if gradually else _write)(running, copy, change, by)
        except Invalid as invalid:
            if not change.version:
                raise
            if change.state == "rolling_out":
                await roll_back(running.store, subject_called(change.subject).name, by, running.clock.now())
            return await _moved(running, change, by, state="stopped", reason=invalid.words)


async def caught_up(running: Running) -> list[str]:
    return await running.catch_up() if running.catch_up else []


def fitted(running: Running, change: WorkspaceChange) -> WorkingCopy:
    """On the files as they are now, with rights and checks looked at again, since a card may wait for days.

    Raises Invalid.
    """
    live, subject = running.company, subject_called(change.subject)
    author = live.workspace.directory.get(change.author)
    if author is None or (subject.title(live) and not subject.is_owned_by(author, live)):
        raise Invalid(_NO_OWNER)
    try:
        copy, clashes = WorkingCopy(live, subject, author, change.edits, restores=bool(change.undoes)).rebased()
        if clashes:
            raise Invalid(_CLASH)
        assert copy.company
    except WorkspaceError as error:
        raise Invalid(_UNSOUND.format(problem=in_words(error.problems[0]))) from None
    return copy


async def _write(running: Running, copy: WorkingCopy, change: WorkspaceChange, by: str) -> WorkspaceChange:
    texts = {file: (edit.base, edit.text) for file, edit in copy.edits.items()}
    try:
        await asyncio.to_thread(disk.write, copy.live.workspace.root, texts)
    except WorkspaceError as error:
        raise Broken(str(error.problems[0])) from None
    await caught_up(running)
    # After a crash the files may be written already. The history still needs what they were before.
    return await _moved(running, change, by, state="live", edits={**change.edits, **copy.edits})


async def _roll_out(running: Running, copy: WorkingCopy, change: WorkspaceChange, by: str) -> WorkspaceChange:
    store, now, name = running.store, running.clock.now(), copy.subject.name
    own, new = (company.workspace.definitions for company in (copy.live, copy.company))
    for definitions in (own, new):
        await store.snapshots.add(definitions, now)
    versions = {"base": own.snapshot, "candidate": new.snapshot}
    rollout = Rollout(
        id=change.id,
        workflow=name,
        percent=change.percent or STEPS[0],
        runs_per_step=RUNS_PER_STEP,
        step_began=now,
        **versions,
    )
    return await _moved(running, change, by, store.switches.setting_rollout(rollout), state="rolling_out")


def check_no_rollout(running: Running, subject: Subject) -> None:
    """Raises Invalid. An edit to a workflow's files would end its rollout."""
    other = running.store.switches.rollouts.get(subject.name)
    if isinstance(subject, WorkflowSubject) and other and other.state == "on":
        raise Invalid(_OTHER_ROLLOUT)


async def _moved(
    running: Running, change: WorkspaceChange, by: str, *statements: sa.ClauseElement, **changes: object
) -> WorkspaceChange:
    store, now = running.store, running.clock.now()
    moved = change.model_copy(update={"at": now, **changes})
    detail = {"change": moved.id, "subject": moved.subject, "files": sorted(moved.edits), "approvers": moved.approvers}
    detail |= {"undoes": moved.undoes} if moved.undoes else {}
    await store.administer(by, f"change_{moved.state}", now, await store.changes.saving(moved), *statements, **detail)
    return moved.model_copy(update={"version": moved.version + 1})


@dataclass
class RolledOutChanges:
    """Writes a change's files once its rollout has reached everyone, and notes it if the rollout is taken back."""

    running: Running
    _followed: object = None

    async def follow(self) -> None:
        running = self.running
        if (state := (running.store.switches.rollouts, id(running.company))) == self._followed:
            return
        self._followed = state
        for change in await running.store.changes.rolling_out():
            with contextlib.suppress(Conflict, Broken):
                await self._follow(change)

    async def _follow(self, change: WorkspaceChange) -> None:
        running = self.running
        await running.store.switches.refresh()
        rollout = running.store.switches.rollouts.get(subject_called(change.subject).name)
        if rollout is None or rollout.id != change.id or rollout.state == "rolled_back":
            reason = rollout.reason if rollout and rollout.id == change.id else _REPLACED
            change = await _moved(running, change, ERRAND, state="rolled_back", reason=reason)
        elif rollout.state == "finished" or rollout.percent == STEPS[-1]:
            change = await apply(running, change, ERRAND)
        else:
            return
        words = _NOW_FOR_ALL if change.state == "live" else _NOT_FOR_ALL
        author = filter(None, [running.company.workspace.directory.get(change.author)])
        news = words.format(title=change.title, reason=change.reason or "")
        await running.engine.outbox.post(to_each(author, f"change-{change.id}-{change.state}", news))
