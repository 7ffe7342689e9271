"""What a click brings to a form: a request's inputs, or the fields and changes of a step. All is checked here again."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from config.people import Person
from config.problems import WorkspaceError
from config.templates import TemplateFault
from config.text import Text
from engine.approvals.authority import may_change
from engine.contracts.delivery import Attachment
from engine.contracts.draft import Draft, Entering, Turn
from engine.contracts.events import Entered
from engine.contracts.form import MAX_ENTRIES, Entry, Field, cells_in
from engine.contracts.plan import SKIP, Ask, Input, Revision
from engine.contracts.request import MAX_MESSAGE_CHARACTERS, Click
from engine.contracts.result import Result
from engine.conversation.earlier import EarlierRequests
from engine.conversation.uploads import Uploads
from engine.i18n import step_wording, wording
from engine.i18n.punctuation import COMMA, SENTENCES
from engine.orchestrator.inputs.choices import Lookup
from engine.orchestrator.inputs.conditions import Settled
from engine.orchestrator.inputs.fields import as_input, fields_of
from engine.orchestrator.inputs.values import Unusable
from engine.orchestrator.planning.planner import Planner
from engine.orchestrator.planning.revising import revised
from engine.orchestrator.planning.steps import StepInputs
from engine.orchestrator.planning.versions import Versions
from engine.run.machine.context import values_of
from engine.run.state.question import Question
from engine.run.state.run import Run
from engine.state.store import Store

# The actions that finish a step, and so bring its fields.
ENTERING = ("approve", "change", "done")
# What any click may carry beside a step's fields.
_WORDS = ("reason", "person", "text")
_MOST_TURNS = 30


@dataclass(frozen=True)
class Filling:
    """A form with what a click brings."""

    fields: list[Field]
    settled: Settled
    entered: Entered
    # By field, and under "" what concerns several.
    errors: dict[str, Text]
    # True if the click has filled in nothing, changed nothing, and left nothing to ask.
    is_idle: bool = False


@dataclass(frozen=True)
class Entries:
    versions: Versions
    # Gives the planner of a snapshot of the definitions.
    pinned: Callable[[str], Awaitable[Planner]]
    look_up: Callable[..., Awaitable[Result]]
    store: Store

    async def filling(
        self, run: Run, card: Question, click: Click, person: Person, uploads: Uploads, now: datetime
    ) -> Filling:
        """Raises Unusable, with what to tell the person, if it cannot be taken at all."""
        cells = cells_in(click.values)
        if len(cells) > MAX_ENTRIES or any(len(cell) > MAX_MESSAGE_CHARACTERS for cell in cells):
            raise Unusable(step_wording.TOO_MUCH.format(limit=MAX_MESSAGE_CHARACTERS))
        try:
            if card.is_a_step:
                return await self._of_step(run, card, click, person, uploads, now)
            return await self._of_request(run, click, person, uploads, now)
        except (TemplateFault, WorkspaceError) as fault:
            raise Unusable(step_wording.NO_FORM_NOW.format(reason=fault)) from None

    async def _of_request(self, run: Run, click: Click, person: Person, uploads: Uploads, now: datetime) -> Filling:
        planner = self.versions.of(run.workflow, person.id).planner
        workflow, lookup = planner.workflow(run.workflow), self._lookup(run, planner.snapshot)
        if not (workflow and run.draft):
            raise Unusable(step_wording.NO_FIELDS)
        draft = _with(run.draft, Turn(at=now), run.own_files)
        links = await EarlierRequests(self.store, planner).links(draft, person, for_a_form=True)
        before = await planner.settled(lookup, workflow, draft, person, links)
        fields = fields_of(before, _inputs(before), click.language or person.language)
        turn = _turn(fields, click.values, uploads, now, also_known=before.reader.inputs)
        gone = _unlisted(fields, turn)
        turn = turn.model_copy(update={"removed": [file.ref for file in run.own_files if file.name in gone]})
        files = [file for file in run.own_files if file.name not in gone] + uploads.files
        after = before
        if turn.entries or uploads.files:
            after = await planner.settled(lookup, workflow, _with(run.draft, turn, files), person, links)
        entered = Entered(so_far=Entering(turns=[turn], files=uploads.files))
        latest = fields_of(after, _inputs(after), click.language or person.language)
        return Filling(latest, after, entered, _errors(after, latest, turn))

    async def _of_step(
        self, run: Run, card: Question, click: Click, person: Person, uploads: Uploads, now: datetime
    ) -> Filling:
        assert run.plan and card.task_id
        task, state = run.plan.task(card.task_id), run.tasks[card.task_id]
        planner, is_fixed = await self.pinned(run.plan.snapshot), state.result is not None
        step = StepInputs(planner, run.plan, task, person, values_of(run), state.filled, is_fixed)
        settle = partial(step.settled, self._lookup(run, run.plan.snapshot))
        own = [file for file in run.attachments if file.added_at == task.task_id]
        so_far = card.entering.get(person.id) if click.continues else None
        so_far = so_far or Entering(turns=[Turn(at=now)], files=own)
        before = await settle(so_far.turns, so_far.files)
        fields = fields_of(before, step.known | _inputs(before), click.language or person.language)
        entries = {
            name: entry for name, entry in click.values.items() if name in before.reader.inputs or name not in _WORDS
        }
        turn = _turn(fields, entries, uploads, now)
        if click.said:
            asked = so_far.asked or _to_ask(step, before, click)
            turn = Turn(at=now - click.delay, text=click.said, asked=asked, also=so_far.also)
        elif so_far.asked and so_far.wants_file and uploads.files:
            turn = Turn(at=now, entries={so_far.asked: [file.name for file in uploads.files]})
        added = [file.model_copy(update={"added_at": task.task_id}) for file in uploads.files]
        files = [file for file in so_far.files if file.name not in _unlisted(fields, turn)] + added
        turns = [*so_far.turns, turn][-_MOST_TURNS:]
        after = await settle(turns, files)
        errors = {ask.cell or name: ask.question for name, ask in after.asks.items()}
        revision = trouble = None
        try:
            revision = None if errors else await asyncio.to_thread(_revision, step, after, run)
        except Unusable as unusable:
            trouble = errors[(unusable.ask.input if unusable.ask else None) or ""] = unusable.reason
        # It is added up with the requester's other requests as they are now.
        if revision:
            plan = await EarlierRequests(self.store, planner).with_totals(revision.plan, run.id)
            revision = revision.model_copy(update={"plan": plan})
        ask = _next_question(step, after, click, revision, trouble)
        # What was asked last stays, so that an answer can be typed again.
        waiting = (
            {"asked": ask.input, "also": list(ask.also), "wants_file": ask.wants_file} if ask else {"asked": turn.asked}
        )
        entered = Entered(
            so_far=Entering(turns=turns, files=files, **waiting),
            filled={name: given for name, given in _inputs(after).items() if name in step.fields},
            revision=revision,
            question=ask and _in_words(ask),
        )
        is_idle = not (ask or revision) and after.readings == before.readings
        return Filling(
            fields_of(after, step.known | _inputs(after), click.language or person.language),
            after,
            entered,
            errors,
            is_idle,
        )

    def _lookup(self, run: Run, snapshot: str) -> Lookup:
        return partial(self.look_up, run.principal, snapshot, run.trace_id)


def has_stray_values(click: Click) -> bool:
    """For a step at which nothing can be entered. An attempt to change something must not pass as a plain yes."""
    return bool(click.files or click.attachments or click.values.keys() - set(_WORDS))


def _with(draft: Draft, turn: Turn, files: list[Attachment]) -> Draft:
    return draft.model_copy(update={"turns": [*draft.turns, turn], "files": files})


def _inputs(settled: Settled) -> dict[str, Input]:
    return {name: as_input(settled.reader.inputs[name], reading) for name, reading in settled.readings.items()}


def _turn(
    fields: list[Field], values: Mapping[str, Entry], uploads: Uploads, now: datetime, also_known: Collection[str] = ()
) -> Turn:
    """With only the entries that are not as the form had them. Raises Unusable for a field that it does not have."""
    by_name = {field.name: field for field in fields}
    entries = {
        name: entry
        for name, entry in values.items()
        if not (entry and name in by_name and _is_as_it_was(by_name[name], entry))
    }
    open_fields = [field.name for field in fields if not field.is_read_only]
    for name in entries:
        if name not in open_fields and (name in by_name or name not in also_known):
            refusal = step_wording.NO_SUCH_FIELD.format(name=name[:40], names=COMMA.join(map(Text.same, open_fields)))
            raise Unusable(refusal if open_fields else step_wording.NO_FIELDS)
    for name, files in uploads.by_field.items():
        takers = [field for field in fields if field.widget == "file" and name in ("", field.name)]
        if not takers:
            raise Unusable(step_wording.NO_PLACE_FOR_FILES)
        if name:
            kept = _names(values.get(name, takers[0].entry))
            entries[name] = [*kept, *(file.name for file in files)]
    return Turn(at=now, entries=entries)


def _is_as_it_was(field: Field, entry: Entry) -> bool:
    """A list's rows come back with their empty cells, and without those that are worked out."""
    names = [column.name for column in field.columns if not column.is_read_only]
    rows = [{name: row.get(name, "") for name in names} for row in field.entry if isinstance(row, dict)]
    return entry in (field.entry, rows)


def _names(entry: Entry) -> list[str]:
    return entry.splitlines() if isinstance(entry, str) else list(map(str, entry))


def _unlisted(fields: list[Field], turn: Turn) -> set[str]:
    """The names of the files that the form had, and that were taken off it."""
    changed = [field for field in fields if field.widget == "file" and field.name in turn.entries]
    listed = {name for field in changed for name in _names(turn.entries[field.name])}
    return {name for field in changed for name in _names(field.entry)} - listed


def _errors(settled: Settled, fields: list[Field], turn: Turn) -> dict[str, Text]:
    """A field that the form does not require may be left empty. If it is needed after all, it is asked for later."""
    errors = {}
    for field in fields:
        has_entry = turn.entries.get(field.name, field.entry)
        if field.name in settled.asks and (field.is_required or has_entry):
            ask = settled.asks[field.name]
            errors["" if field.is_read_only else ask.cell or field.name] = ask.question
    return errors


def _revision(step: StepInputs, settled: Settled, run: Run) -> Revision | None:
    changes = {}
    for name in step.changeable.keys() - settled.excluded:
        reading, before = settled.readings.get(name), step.plan.inputs.get(name)
        if (reading and reading.typed) != (before and before.typed):
            changes[name] = reading
    if changes and not (may_change(run) and run.can_be_asked):
        raise Unusable(wording.TOO_LATE_TO_CHANGE)
    decided = [step.task.task_id, *(name for name, state in run.tasks.items() if state.ballot.votes)]
    return revised(step.planner, step.plan, step.task, changes, decided) if changes else None


def _to_ask(step: StepInputs, settled: Settled, click: Click) -> str | None:
    """The field that words are for, when they came with no question before them."""
    if click.action == "change":
        return next(iter(step.changeable)) if len(step.changeable) == 1 else None
    return next(iter(settled.asks), None)


def _next_question(
    step: StepInputs, settled: Settled, click: Click, revision: Revision | None, trouble: Text | None
) -> Ask | None:
    is_unchanged = revision is None and step.changeable.keys() <= settled.excluded
    if trouble or (click.action == "change" and is_unchanged):
        name, spec = next(iter(step.changeable.items()))
        if len(step.changeable) == 1 and name in step.plan.inputs:
            question = step_wording.NEW_VALUE.format(label=spec.label, shown=step.plan.inputs[name].shown)
        else:
            name, question = "", step_wording.WHAT_TO_CHANGE.format(label=spec.label)
        return Ask(input=name or None, question=SENTENCES.join(filter(None, [trouble, question])))
    return next(iter(settled.asks.values()), None)


def _in_words(ask: Ask) -> Text:
    """A prompt has no buttons."""
    options = [choice.label for choice in ask.choices if choice.key != SKIP]
    hint = step_wording.ONE_OF.format(options=COMMA.join(options)) if options else None
    return SENTENCES.join(filter(None, [ask.question, hint]))
