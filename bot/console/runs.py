"""Finding a run, and its page."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, get_args

import segno
import sqlalchemy as sa
from aiohttp import web

from bot.console.forms.access import open_forms, path_of
from bot.console.graphs import Box, Picture, top_down
from bot.console.links import address_of
from bot.console.pages import see_other
from bot.console.visitor import Visitor, not_found
from bot.console.wording import DETAILS, word
from config.text import Text
from engine.answers.requests.waiting import stored_runs
from engine.approvals.authority import is_requester, may_start_again, may_withdraw
from engine.approvals.notices import said, title_of
from engine.approvals.privacy import without
from engine.approvals.status import as_shown_to_others, headline
from engine.contracts.conclusion import Conclusion
from engine.contracts.events import Record
from engine.contracts.plan import Task
from engine.conversation.interventions import successor_of
from engine.conversation.linked import may_open
from engine.i18n.punctuation import COMMA
from engine.orchestrator.inputs.links import links_of
from engine.run.state.run import Run
from engine.run.state.task import TaskState
from engine.state.db.tables import runs

_PAGE = 50
_STATUSES = ("stuck", "running", "draft", *get_args(Conclusion))
# Of an audit record's details: what anyone who may see the run is shown, and what an operator is besides.
_PLAIN = ("text", "reason", "conclusion", "people", "from", "to", "for", "of", "was", "inputs", "kept", "voided")
_PEOPLE = ("people", "from", "to", "for", "kept", "voided")
_TECHNICAL = ("tool", "error_code", "root_cause", "confidence", "next_step", "served_by", "via")
Story = list[tuple[datetime, Record]]


@dataclass(frozen=True)
class StepRow:
    task: Task
    state: TaskState | None
    seconds: float | None
    retries: int


async def listing(visitor: Visitor) -> web.Response:
    store, status, found = visitor.store, visitor.given.get("status", ""), await _found(visitor)
    older = visitor.request.rel_url.update_query(before=found[_PAGE - 1].id) if found[_PAGE:] else None
    is_watching = visitor.is_operator or visitor.reads
    stuck = await store.runs.stuck(_PAGE + 1, visitor.visible_runs) if is_watching and not status else []
    workflows = visitor.workspace.definitions.workflows
    values = {"older": older, "stuck": len(stuck), "most": _PAGE, "statuses": _STATUSES, "workflows": workflows}
    waiting = [] if visitor.given.keys() - {"done"} else await _waiting_for(visitor)
    return visitor.page("runs", 200, runs=found[:_PAGE], waiting=waiting, title_of=title_of, **values)


async def _waiting_for(visitor: Visitor) -> list[Run]:
    oldest = (await visitor.store.waits.runs_waiting_for([visitor.person.id]))[:_PAGE]
    return list(filter(visitor.may_see, await stored_runs(visitor.store, oldest)))


async def _found(visitor: Visitor) -> list[Run]:
    """More than a page, if there are more."""
    fetch = visitor.store.runs.stuck if visitor.given.get("status") == "stuck" else visitor.store.runs.newest
    found: list[Run] = []
    last = visitor.given.get("before")
    while len(found) <= _PAGE:
        some = await fetch(_PAGE + 1, visitor.visible_runs, *_conditions(visitor, last))
        found += filter(visitor.may_see, some)
        if len(some) <= _PAGE:
            break
        last = some[-1].id
    return found


def _conditions(visitor: Visitor, last: str | None) -> list[sa.ColumnElement[bool]]:
    given = visitor.given
    wanted: list[sa.ColumnElement[bool]] = []
    if words := given.get("q", "").lower():
        named = [person.id for person in visitor.workspace.directory if words in person.name.lower()][:200]
        owners = runs.c.owner.in_([f"person:{name}" for name in (words, *named)])
        wanted.append(owners | (runs.c.trace_id == words) | runs.c.id.startswith(words, autoescape=True))
    if given.get("workflow"):
        wanted.append(runs.c.workflow == given["workflow"])
    if given.get("status") not in (None, "", "stuck"):
        wanted.append(runs.c.status == given["status"])
    if last:
        earlier = runs.alias()
        time = sa.select(earlier.c.created_at).where(earlier.c.id == last).scalar_subquery()
        wanted += [runs.c.created_at <= time, (runs.c.created_at < time) | (runs.c.id < last)]
    return wanted


async def by_trace(visitor: Visitor) -> web.Response:
    for run in await visitor.store.runs.matching(visitor.request.match_info["trace"]):
        return see_other(f"/console/runs/{(await visitor.run(run.id)).id}")
    raise not_found()


async def opened(visitor: Visitor) -> web.Response:
    """Someone who only approves a request that links to this one sees less of it."""
    stored = await visitor.store.runs.get(visitor.request.match_info["run"])
    is_anothers = stored is not None and not visitor.may_see(stored.run)
    if stored and is_anothers and await may_open(stored.run, visitor.person, visitor.workspace, visitor.store):
        return visitor.page("linked", run=stored.run, notice=as_shown_to_others(stored.run))
    return await detail(visitor)


async def detail(visitor: Visitor, alert: Text | None = None, status: int = 200) -> web.Response:
    run, store = await visitor.run(visitor.request.match_info["run"]), visitor.store
    story, is_own = await store.audit.of_run(run), is_requester(run, visitor.person)
    settings, successor = visitor.workspace.settings, await successor_of(run.id, store)
    trace = settings.telemetry.trace_url or f"{address_of(settings, visitor.running.address)}/console/traces/"
    has_successor, may_act = await store.runs.exists(successor), is_own or visitor.is_operator

    def shown(words: Text | str | None) -> str:
        text = words.of(visitor.language) if isinstance(words, Text) else words or ""
        return without(text, _filled_secrets(run) if is_own else run.secrets)

    return visitor.page(
        "run",
        status,
        alert=alert,
        run=run,
        shown=shown,
        title=title_of(run),
        headline=headline(run, to_requester=is_own),
        graph=_graph(run),
        steps=[_step(task, run, story) for task in _tasks(run)],
        story=[(at, record, _details(record, run, visitor)) for at, record in story],
        # A card's own notice, and never a delivery, which may hold an approver's signed link.
        cards=[card for card in run.questions if card.kind != "escalation" or visitor.is_operator],
        forms=[(card, path_of(card)) for card in open_forms(visitor, run)],
        thread=[(comment, said(comment)) for comment in run.thread],
        links=_links(run, visitor, is_own),
        may_cancel=may_act and may_withdraw(run),
        may_start_again=may_act and may_start_again(run) and not has_successor,
        successor=successor if has_successor else None,
        trace=trace + run.trace_id,
        code=segno.make(trace + run.trace_id, micro=False).svg_data_uri(scale=3, light="#fff"),
    )


def _links(run: Run, visitor: Visitor, is_own: bool) -> dict[str, str]:
    """By input: the id of the request that it links to."""
    workflow = visitor.workspace.definitions.workflows.get(run.workflow or "")
    if not (workflow and run.plan):
        return {}
    return {
        name: given.value["id"]
        for name, given in run.plan.inputs.items()
        if name in links_of(workflow) and (is_own or not given.is_sensitive)
        if isinstance(given.value, dict) and "id" in given.value
    }


def _filled_secrets(run: Run) -> list[str]:
    """A requester reads their own sensitive inputs, but not what others have filled in."""
    filled = [given for state in run.tasks.values() for given in state.filled.values() if given.is_sensitive]
    return [words for given in filled for words in given.shown.variants.values()]


def _tasks(run: Run) -> list[Task]:
    """With the undoings and recoveries that were added."""
    if run.plan is None:
        return []
    return [run.plan.task(name) for name in run.tasks] or run.plan.tasks


def _graph(run: Run) -> Picture | None:
    boxes, after = [], {}
    for task in _tasks(run):
        status = run.tasks[task.task_id].status if run.tasks else "waiting"
        look = "failed" if run.tasks and run.tasks[task.task_id].trouble else status
        boxes.append(Box(task.task_id, task.title, word(status), look, is_manual=task.is_manual))
        after[task.task_id] = [other] if (other := task.undoes or task.repairs) else task.depends_on
    return top_down(boxes, after, (150, 64)) if boxes else None


def _step(task: Task, run: Run, story: Story) -> StepRow:
    own = [(at, record.kind) for at, record in story if record.task_id == task.task_id]
    state = run.tasks.get(task.task_id)
    seconds = (own[-1][0] - own[0][0]).total_seconds() if own[1:] else None
    return StepRow(task, state, seconds, max(0, sum(kind == "started" for _, kind in own) - 1))


def _details(record: Record, run: Run, visitor: Visitor) -> str:
    labels = {name: given.label for name, given in run.plan.inputs.items()} if run.plan else {}
    for task in _tasks(run):
        labels |= task.fields if task.task_id == record.task_id else {}

    def labelled(key: str) -> str:
        value = written(key, record.detail[key])
        return DETAILS[key].format(value=value).of(visitor.language) if key in DETAILS else value

    def written(key: str, value: Any) -> str:
        if key in _PEOPLE:
            return ", ".join(map(visitor.name_of, value if isinstance(value, list) else [value]))
        if isinstance(value, dict):
            named = (Text.same("{label} {one}").format(label=labels.get(name, name), one=value[name]) for name in value)
            return COMMA.join(named).of(visitor.language)
        return word(value).of(visitor.language) if key == "conclusion" else str(value)

    keys = (*_PLAIN, *(_TECHNICAL if visitor.is_operator else ()))
    # Other records have a plan's inputs too, which the page shows already.
    keys = tuple(key for key in keys if key != "inputs" or record.kind in ("filled_in", "revised"))
    return " · ".join(labelled(key) for key in keys if record.detail.get(key))
