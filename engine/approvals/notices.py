"""The content of each card and message, and one person's copy of it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Literal

from config.approvers import parse_selector
from config.people import Person
from config.text import Language, Text
from config.workflows import RECEIPTS, Workflow
from engine.approvals.authority import may_amend, may_take_back
from engine.contracts.ballot import ADDED, Panel, Vote
from engine.contracts.card import Action, Card, TextBox, code_of
from engine.contracts.delivery import Delivery, Message, Recipient
from engine.contracts.plan import Ask, Input, Plan, Task
from engine.contracts.request import TICKETS
from engine.contracts.thread import Comment
from engine.i18n import _, pgettext, step_wording, wording
from engine.i18n.choosing import written_in
from engine.i18n.formats import show_deadline
from engine.i18n.punctuation import COMMA
from engine.run.state.question import ANSWER, Notice, Question
from engine.run.state.run import Run

MAX_OFFERS = 10
_COMMENTS_SHOWN = 12
_IF_MEANT = _("If you meant to ask for this, say it like so:")
_CLOSED = _("Closed")
_CLOSED_TITLE = pgettext("closed title", "{outcome}: {title}")
_DANGEROUS = ("reject", "abort", "withdraw", "cannot")


def title_of(run: Run) -> Text:
    return run.title or wording.REQUEST


def names(people: Iterable[Person], between: Text = wording.OR) -> Text:
    return between.join(wording.TICKET_SYSTEM if person == TICKETS else Text.same(person.name) for person in people)


def fields_of(inputs: Mapping[str, Input]) -> list[tuple[Text, Text]]:
    return [(given.label, given.shown) for given in inputs.values()]


def warnings_of(run: Run) -> list[Text]:
    lacking = [wording.NO_DOCUMENT.format(document=document.label) for document in run.missing_documents]
    counted = [others.note for others in run.plan.counted if others.note] if run.plan else []
    return [wording.WARNING.format(warning=warning) for warning in (*run.warnings, *lacking, *counted)]


def confirmation(run: Run, plan: Plan, hints: Iterable[Text] = ()) -> Notice:
    steps = Text.same(" → ").join(
        step_wording.IF_NEEDED.format(step=task.title) if task.only_if else task.title
        for task in plan.tasks
        if (task.is_approval or task.acts) and (task.has_when or not task.only_if)
    )
    notes = [*(wording.WARNING.format(warning=hint) for hint in hints), *warnings_of(run)]
    if RECEIPTS in plan.inputs and len(plan.inputs[RECEIPTS].value) > 1:
        notes.append(wording.EDIT_LINES)
    if steps.en:
        notes.append(wording.STEPS.format(steps=steps))
    fields = [*fields_of(plan.inputs), *_files_field(run), *_systems_field(plan)]
    return Notice(title=wording.CONFIRM_TITLE.format(title=plan.title), fields=fields, notes=notes)


def clarification(run: Run, ask: Ask, known: Mapping[str, Input]) -> Notice:
    hints = []
    if ask.input is not None:
        options = wording.OPTIONS.format(options=COMMA.join(choice.label for choice in ask.choices))
        hints.append(options if ask.choices else wording.TYPE_IT)
    if ask.also:
        hints.append(wording.ALSO_NEEDED.format(labels=COMMA.join(ask.also.values())))
    # A button's label may be cut short.
    if run.draft and run.draft.precedents:
        hints += [Text.same("{number}. {line}").format(number=choice.key, line=choice.label) for choice in ask.choices]
    return Notice(title=title_of(run), body=ask.question, fields=fields_of(known), notes=hints)


def voters(votes: Iterable[Vote]) -> Text:
    return COMMA.join(
        wording.FOR_WHOM.format(name=vote.person.name, whom=vote.for_whom.name)
        if vote.for_whom
        else Text.same(vote.person.name)
        for vote in {vote.person.id: vote for vote in votes}.values()
    )


def copy(run: Run, plan: Plan, outcome: Text) -> Notice:
    fields = [*_requester_field(run), *_with_conversions(plan.inputs)]
    return Notice(title=wording.COPY_TITLE.format(title=plan.title), body=outcome, fields=fields)


def nudge(run: Run, question: Question) -> Notice:
    body = wording.NUDGE_FROM.format(name=run.contact.name if run.contact else "", title=title_of(run))
    return Notice(body=body, fields=question.notice.fields)


def approval(run: Run, plan: Plan, task: Task, panel: Panel) -> Notice:
    votes = [vote for state in run.tasks.values() for vote in state.ballot.votes]
    fields = _for_a_step(run, plan)
    if yeses := [vote for vote in votes if vote.is_yes]:
        fields.append((wording.APPROVED_SO_FAR, voters(yeses)))
    if noes := [vote for vote in votes if not vote.is_yes]:
        fields.append((wording.REJECTED_SO_FAR, voters(noes)))
    notes = warnings_of(run)
    if plan.is_high_risk:
        notes.append(wording.HIGH_RISK)
    notes += [*thread_of(run), wording.WHY.format(because=task.because), *_what_to_enter(run, plan, task)]
    needed = max(0, panel.lacking) + sum(seat.key.startswith(ADDED) for seat in panel.seats)
    if needed > 1:
        notes.append(wording.STILL_NEEDED.format(count=needed))
    return Notice(title=wording.APPROVAL_TITLE.format(title=plan.title), fields=fields, notes=notes)


def manual_task(run: Run, plan: Plan, task: Task) -> Notice:
    fields, manual = _for_a_step(run, plan), run.tasks[task.task_id].manual
    if yeses := [vote for state in run.tasks.values() for vote in state.ballot.yeses]:
        fields.append((wording.APPROVED_SO_FAR, voters(yeses)))
    if manual and manual.due:
        fields.append((step_wording.DUE, show_deadline(manual.due, task.zone)))
    notes = [*warnings_of(run), *thread_of(run), *_what_to_enter(run, plan, task)]
    return Notice(title=step_wording.TASK_TITLE.format(step=task.title, title=plan.title), fields=fields, notes=notes)


def said(comment: Comment) -> Text:
    return step_wording.SAID[comment.kind].format(name=comment.by.name, words=comment.words)


def thread_of(run: Run) -> list[Text]:
    """The latest comments, and every change."""
    earlier, latest = run.thread[:-_COMMENTS_SHOWN], run.thread[-_COMMENTS_SHOWN:]
    changes = [comment for comment in earlier if comment.kind == "change"]
    hidden = len(earlier) - len(changes)
    return [*([step_wording.EARLIER_COMMENTS.format(count=hidden)] if hidden else []), *map(said, changes + latest)]


def escalation(run: Run, trouble: Text, task: Task | None = None) -> Notice:
    notes = []
    if task:
        state = run.tasks[task.task_id]
        if state.call.uncertain:
            notes.append(wording.CHECK_FIRST.format(step=task.title, key=run.idempotency_key(task.task_id)))
        if task.is_approval:
            is_from_data = any(parse_selector(selector).is_from_data for selector in task.approvers)
            notes.append(step_wording.HOW_TO_MEND_DATA if is_from_data else wording.HOW_TO_UNSTICK)
        if task.is_manual:
            notes.append(step_wording.HOW_TO_UNSTICK_TASK)
        if correction := state.recovery.correction:
            notes += [wording.CORRECTED.format(tool=correction.tool), *map(Text.same, correction.difference)]
        if diagnosis := state.recovery.diagnosis:
            sure = wording.CONFIDENCE.format(cause=diagnosis.root_cause, percent=round(diagnosis.confidence * 100))
            notes += filter(None, [diagnosis.suggestion, diagnosis.category and sure, *diagnosis.evidence])
        if incident := state.recovery.incident:
            notes.append(wording.KEEPS_TRYING)
            if incident.behind:
                notes.append(wording.WAITING_BEHIND.format(count=incident.behind))
    return Notice(
        title=wording.ESCALATION_TITLE.format(title=title_of(run)),
        body=trouble,
        fields=_requester_field(run),
        notes=[*notes, wording.TRACE.format(id=run.trace_id)],
    )


def offers(workflows: Iterable[Workflow], person: Person) -> Notice:
    lines = offered(workflows, person)
    more = [wording.MORE_IN_HELP.format(count=len(lines) - MAX_OFFERS)] if lines[MAX_OFFERS:] else []
    return Notice(body=wording.NOT_UNDERSTOOD if lines else wording.NO_WORKFLOWS, notes=lines[:MAX_OFFERS] + more)


def offered(workflows: Iterable[Workflow], person: Person) -> list[Text]:
    """What this person can ask for, each with an example in their language."""
    lines = []
    for workflow in workflows:
        if workflow.may_be_started_by(person.roles):
            example = (written_in(person.language, workflow.examples) or workflow.examples)[0]
            lines.append(wording.OFFER.format(title=workflow.title, example=example))
    return lines


def how_to_ask(workflow: Workflow, person: Person) -> list[Text]:
    return [_IF_MEANT, *offered([workflow], person)]


def help_for(workflows: Iterable[Workflow], person: Person) -> Notice:
    return Notice(body=wording.HELP, notes=[*offered(workflows, person), *wording.COMMANDS])


def render(notice: Notice, language: Language, run_id: str | None = None) -> Message:
    return Message(
        title=notice.title.of(language) if notice.title else "",
        body=notice.body.of(language) if notice.body else "",
        fields=[(label.of(language), value.of(language)) for label, value in notice.fields],
        notes=[note.of(language) for note in notice.notes],
        footer=wording.REFERENCE.format(id=run_id).of(language) if run_id else "",
    )


def card_message(run: Run, question: Question, person: Person) -> Message:
    """One person's copy."""
    notice, language = question.notice, person.language
    if name := question.standing_in.get(person.id):
        notice = notice.model_copy(update={"notes": [*notice.notes, wording.STANDING_IN.format(name=name)]})
    if outcome := question.outcome_for(person):
        card = Card(id=question.id, kind=question.kind, outcome=outcome.of(language))
        notice = notice.model_copy(update={"title": _closed_title(run, question, outcome)})
    else:
        # Among choices none is the recommended one.
        actions = actions_of(question.actions, language, has_primary=not question.ask, forms=question.forms)
        hint = typed_answers(actions, question.id, language)
        card = Card(
            id=question.id, kind=question.kind, actions=actions, form=_form(question, language), typed_answers=hint
        )
    return render(notice, language, run.id).model_copy(update={"card": card})


def _closed_title(run: Run, question: Question, outcome: Text) -> Text:
    """The heading no longer asks for anything. It leaves out the detail after an outcome's colon."""
    start = outcome.map(lambda words: re.split(r"\s?:(?!\d)|：", words)[0])
    return _CLOSED_TITLE.format(outcome=_CLOSED if question.kind == "escalation" else start, title=title_of(run))


def status_actions(run: Run) -> dict[str, Text]:
    """What its requester can still do."""
    allowed = {
        "nudge": any(question.task_id for question in run.open_questions),
        "amend": may_amend(run),
        "withdraw": may_take_back(run),
    }
    return {name: label for name, label in wording.STATUS_ACTIONS.items() if allowed[name] and run.status == "running"}


def status_message(run: Run, status: Notice, language: Language) -> Message:
    message, actions = render(status, language, run.id), actions_of(status_actions(run), language, has_primary=False)
    if not actions:
        return message
    card = Card(
        id=run.status_card,
        kind="status",
        actions=actions,
        typed_answers=wording.STATUS_HINT.format(id=run.id).of(language),
    )
    return message.model_copy(update={"title": title_of(run).of(language), "card": card})


def to_each(people: Iterable[Person], name: str, words: Text, notes: Sequence[str] = ()) -> list[Delivery]:
    """A message of no run, in each person's language. Under one `name`, nobody gets it twice."""
    return [
        Delivery(
            id=f"{name}-{person.id}",
            to=Recipient(kind="person", id=person.id),
            message=Message(body=words.of(person.language), notes=list(notes)),
        )
        for person in people
    ]


def actions_of(
    labels: Mapping[str, Text], language: Language, *, has_primary: bool = True, forms: Collection[str] = ()
) -> list[Action]:
    def form(key: str, label: Text) -> TextBox | None:
        if key not in wording.PROMPTS:
            return None
        name, question = wording.PROMPTS[key]
        return TextBox(
            action=key,
            key=name,
            button=label.of(language),
            label=question.of(language),
            submit=wording.SEND.of(language),
        )

    def style(key: str) -> Literal["primary", "danger", "plain"]:
        if has_primary and key == next(iter(labels)):
            return "primary"
        return "danger" if key in _DANGEROUS else "plain"

    return [
        Action(id=key, label=label.of(language), style=style(key), form=form(key, label), opens_form=key in forms)
        for key, label in labels.items()
    ]


def typed_answers(actions: list[Action], card_id: str, language: Language) -> str:
    lines = [f"{action.label.rstrip('…')} {code_of(card_id)}{' …' if action.form else ''}" for action in actions]
    typed = wording.OR.join(wording.QUOTED.format(words=line) for line in lines)
    return wording.REPLY_WITH.format(answers=typed).of(language) if actions else ""


def _form(question: Question, language: Language) -> TextBox | None:
    if not (question.takes_typing and question.notice.body):
        return None
    button, label, submit = (text.of(language) for text in (wording.TYPE_ANSWER, question.notice.body, wording.SEND))
    return TextBox(action=ANSWER, key="text", button=button, label=label, submit=submit)


def _files_field(run: Run) -> list[tuple[Text, Text]]:
    """Those that no input or field shows."""
    inputs = run.plan.file_refs if run.plan else []
    names = [Text.same(file.name) for file in run.own_files if file.ref not in inputs]
    return [(wording.FILES, COMMA.join(names))] if names else []


def _with_conversions(inputs: Mapping[str, Input]) -> list[tuple[Text, Text]]:
    """In the amount's own row, since a messenger may have room for few."""
    fields = []
    for given in inputs.values():
        shown = given.shown
        if given.converted:
            shown = step_wording.CONVERTED.format(amount=shown, converted=given.converted)
        fields.append((given.label, shown))
    return fields


def _for_a_step(run: Run, plan: Plan) -> list[tuple[Text, Text]]:
    """The request, and what has been filled in on its way."""
    filled = [field for state in run.tasks.values() if state.result for field in _with_conversions(state.filled)]
    return [*_requester_field(run), *_with_conversions(plan.inputs), *_files_field(run), *_systems_field(plan), *filled]


def _what_to_enter(run: Run, plan: Plan, task: Task) -> Iterator[Text]:
    if task.fields and not run.tasks[task.task_id].result:
        yield step_wording.TO_FILL_IN.format(labels=COMMA.join(task.fields.values()))
    for words, names in ((step_wording.MAY_CHANGE, task.may_change), (step_wording.MAY_LOWER, task.may_lower)):
        if labels := [plan.inputs[name].label for name in names if name in plan.inputs]:
            yield words.format(labels=COMMA.join(labels))


def _systems_field(plan: Plan) -> list[tuple[Text, Text]]:
    """A write's tool is part of what is agreed to, unless the workflow itself names it."""
    return [(task.title, Text.same(task.required_tools[0])) for task in plan.tasks if task.selection]


def _requester_field(run: Run) -> list[tuple[Text, Text]]:
    if not (run.contact and run.has_requester):
        return []
    name = Text.same(run.contact.name)
    if run.principal.kind != "person":
        name = wording.FOR_WHOM.format(name=run.principal.id, whom=name)
    if department := run.contact.facts.get("department"):
        name = step_wording.OF_DEPARTMENT.format(name=name, department=Text.same(department))
    return [(wording.FROM, name)]
