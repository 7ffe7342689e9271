"""Which tool a task calls, when that depends on health or on what the task needs."""

from engine.contracts.events import ToolChosen
from engine.contracts.result import ErrorCode, Result
from engine.i18n import wording
from engine.run.effects import CountAdvice
from engine.run.machine import calls
from engine.run.machine.drafting import CHOOSE, choice_actions
from engine.run.machine.step import Step
from engine.run.state.question import Notice, Question


def chosen(step: Step, event: ToolChosen) -> None:
    run, selection = step.run, event.selection
    state = run.tasks.get(event.task_id)
    if state is None or state.status != "choosing" or state.search != event.search:
        return
    task = step.plan.task(event.task_id)
    if run.is_halted(task):
        state.status = "waiting"
        return
    if selection.decided_by != "plan":
        state.call.candidates = selection.candidates or state.call.candidates
        step.record("routed", task.task_id, **selection.traced)
    if selection.advice is not None and not state.call.tool:
        is_taken = selection.tool != task.required_tools[0]
        step.record("advice_taken" if is_taken else "advice_declined", task.task_id, against=task.required_tools[0])
        step.commands.append(CountAdvice(number=selection.advice, what="taken" if is_taken else "declined"))
        state.call.advice = selection.advice if is_taken else None
    if selection.tool:
        calls.dispatch(step, task, selection.tool, state.call.args)
    elif event.ask and run.contact:
        state.status = "asking"
        notice = Notice(title=step.plan.title, body=event.ask.question)
        details = {"task_id": task.task_id, "ask": event.ask, "expires_at": event.expires_at}
        step.ask("clarification", notice, choice_actions(event.ask), [run.contact], **details)
    else:
        message = "no permitted tool fits this task's need and arguments"
        calls.fail_at_once(step, task, Result.error(ErrorCode.UNKNOWN_TOOL, message))


def picked(step: Step, question: Question, action: str) -> None:
    state = step.run.tasks[question.task_id or ""]
    state.status = "waiting"
    if action == "cancel":
        step.end("withdrawn", wording.YOU_STOPPED)
    else:
        state.call.tool, state.call.is_chosen_by_hand = action.removeprefix(CHOOSE), True
