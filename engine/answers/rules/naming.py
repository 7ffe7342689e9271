"""The people whom each step of a forecast would go to."""

from collections.abc import Iterator, Mapping, Sequence

from config.approvers import asks_in_turn, parse_selector
from config.people import Person
from config.text import Text
from config.workflows import TaskSpec
from engine.answers.rules.forecast import Forecast
from engine.approvals.approvers import ApproverResolver
from engine.contracts.ballot import Assignee, Panel, Seat, Vote
from engine.contracts.plan import Task
from engine.contracts.request import Principal
from engine.contracts.result import Result
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from engine.orchestrator.inputs.conditions import inputs_in
from engine.orchestrator.planning.explanation import AND, OR, SOME_OF, people_of
from engine.run.state.run import Run
from engine.run.state.task import TaskState

_MOST_NAMED = 5
_STANDING_IN = _("{name}, standing in for {whom}")
_OTHERS = _("{count} others")
_THEN = _(", then ")
_CARRIED = _("{who}, whose earlier approval counts here too")
_NOBODY = _("nobody can be found, so the request would stop here")
_NOBODY_BECAUSE = _("{nobody} ({reason})")
_SET_BY = _("it depends on “{labels}”")
_FOUND_BY = _("whoever the step “{title}” finds")


def people_by_step(forecast: Forecast, resolver: ApproverResolver, results: Mapping[str, Result]) -> dict[str, Text]:
    """By name where that can be told, and otherwise by their place. `results` are of the calls that name someone."""
    plan, person = forecast.plan, forecast.person
    tasks = {task.task_id: TaskState(status="waiting") for task in plan.tasks}
    tasks |= {name: TaskState(status="done", result=result) for name, result in results.items()}
    run = Run(
        id="",
        trace_id="",
        seed="",
        principal=Principal(kind="person", id=person.id),
        contact=person,
        created_at=resolver.now,
        updated_at=resolver.now,
        plan=plan,
        tasks=tasks,
    )
    people = {}
    for step in forecast.steps:
        if not forecast.can_name(step.spec, results):
            people[step.task_id] = _by_place(forecast, step.spec)
            continue
        people[step.task_id] = _THEN.join(_in_turn(resolver, run, plan.task(step.task_id)))
        if not step.is_sure:
            tasks[step.task_id].ballot.votes.clear()
    return people


def some_of(people: Sequence[Person]) -> Text:
    return OR.join(_few([Text.same(person.name) for person in people]))


def _by_place(forecast: Forecast, spec: TaskSpec) -> Text:
    """The name of a result or a table would mean nothing to the asker, who is told what it goes by instead."""
    selector, *others = map(parse_selector, (*spec.approver, *spec.assignee))
    template = None if others else forecast.read_to_name(selector)
    inputs = forecast.workflow.inputs
    read = [*inputs_in(template, inputs), *([selector.of] if selector.of in inputs and not others else [])]
    if unknown := [name for name in read if name and name not in forecast.values.inputs]:
        return _SET_BY.format(labels=COMMA.join(inputs[name].label for name in unknown))
    if not others and (task := next((one for one in forecast.plan.tasks if one.task_id == selector.task), None)):
        return _FOUND_BY.format(title=task.title)
    return people_of(spec)


def _in_turn(resolver: ApproverResolver, run: Run, task: Task) -> Iterator[Text]:
    """Whoever alone can approve is taken to have done so, since that changes who is asked next."""
    while True:
        panel = resolver.of(run, task)
        yield _words_for(panel)
        alone = [seat for seat in panel.seats if len(seat.holders) == 1] if task.is_approval else []
        votes = [Vote(seat=seat.key, person=seat.holders[0].person, digest="") for seat in alone]
        if len(panel.seats) <= panel.lacking:
            run.tasks[task.task_id].ballot.votes += panel.carried or votes
        is_one_of_several = asks_in_turn(task.approvers) and panel.lacking > 1
        if not (is_one_of_several and panel.is_feasible and (panel.carried or votes)):
            return


def _words_for(panel: Panel) -> Text:
    if panel.carried:
        return _CARRIED.format(who=AND.join(Text.same(vote.person.name) for vote in panel.carried))
    if not panel.is_feasible:
        reason = panel.vacancy and panel.vacancy.map(lambda sentence: sentence.rstrip(".。"))
        return _NOBODY_BECAUSE.format(nobody=_NOBODY, reason=reason) if reason else _NOBODY
    everyone = AND.join(_few([_holders_of(seat) for seat in panel.seats]))
    return SOME_OF.format(count=panel.lacking, who=everyone) if panel.lacking < len(panel.seats) else everyone


def _holders_of(seat: Seat) -> Text:
    return OR.join(_few([_name_of(holder) for holder in seat.holders]))


def _name_of(holder: Assignee) -> Text:
    name = Text.same(holder.person.name)
    return _STANDING_IN.format(name=name, whom=holder.for_whom.name) if holder.for_whom else name


def _few(names: Sequence[Text]) -> Sequence[Text]:
    rest = names[_MOST_NAMED - 1 :]
    return [*names[: _MOST_NAMED - 1], _OTHERS.format(count=len(rest))] if rest[1:] else names
