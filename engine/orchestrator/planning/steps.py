"""What an approver or an assignee enters: the fields of their step, and changes to the request's inputs."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from config.people import Person
from config.templates import Context
from config.workflows import InputSpec, Workflow
from engine.contracts.delivery import Attachment
from engine.contracts.draft import Turn
from engine.contracts.plan import Input, Plan, Task
from engine.nlp.spans import normalise, normalise_known
from engine.orchestrator.inputs.choices import Lookup, fetch
from engine.orchestrator.inputs.conditions import Fetched, Settled, settle_in_order
from engine.orchestrator.inputs.files import give_files
from engine.orchestrator.planning.planner import Planner

# A changed input is taken as it is typed.
_AS_TYPED = {"computed": None, "default": None, "default_from": None, "when": None, "required_when": None}


@dataclass(frozen=True)
class StepInputs:
    """`planner` is that of the definitions that the run has pinned."""

    planner: Planner
    plan: Plan
    task: Task
    person: Person
    # What the run's templates can read.
    around: Context
    # What was filled in before, and whether someone's yes has fixed it.
    filled: Mapping[str, Input]
    is_fixed: bool

    @cached_property
    def changeable(self) -> dict[str, InputSpec]:
        inputs, allowed = self._workflow.inputs, {*self.task.may_change, *self.task.may_lower}
        return {name: spec.model_copy(update=_AS_TYPED) for name, spec in inputs.items() if name in allowed}

    @cached_property
    def fields(self) -> dict[str, InputSpec]:
        return self._workflow.tasks[self.task.task_id].fields if self.task.fields and not self.is_fixed else {}

    @property
    def known(self) -> dict[str, Input]:
        return {name: given for name, given in self.plan.inputs.items() if name in self.changeable} | dict(self.filled)

    async def settled(self, lookup: Lookup, turns: Sequence[Turn], files: Sequence[Attachment]) -> Settled:
        """Of the inputs that may change, only those that were spoken of. Raises Unusable."""
        own = {"inputs": self.fields | self.changeable, "receipts": None, "name": f"{self.plan.workflow} step"}
        workflow = self._workflow.model_copy(update=own)
        settle = partial(self._settle, workflow, turns, files)
        return await asyncio.to_thread(settle, await fetch(workflow, lookup, self.around, settle))

    @property
    def _workflow(self) -> Workflow:
        return self.planner.workflow_of(self.plan)

    def _settle(
        self, workflow: Workflow, turns: Sequence[Turn], files: Sequence[Attachment], fetched: Fetched
    ) -> Settled:
        # In the request's own clock and currency, wherever its approver sits.
        speaker = self.person.model_copy(update={"office": self.planner.office_of(self.plan)})
        reader = self.planner.new_reader(workflow, speaker, fetched.choices)
        said = {name for turn in turns for name in reader.read_turn(turn) if self._is_meant(name, turn)}
        said |= {turn.asked for turn in turns if turn.asked}
        # As they stand, so that a bare figure stays in its currency and a list can be edited by row.
        standing = [
            Turn.giving(name, given.typed, turns[0].at)
            for name, given in self.known.items()
            if name in reader.inputs and not reader.inputs[name].takes_files
        ]
        heard = reader.read([*standing, *turns])
        give_files(reader.inputs, heard, turns, files)
        days = reader.setting.today(turns[0].at), reader.setting.today(turns[-1].at)
        return settle_in_order(reader, heard, days, self.around, fetched, self.changeable.keys() - said)

    def _is_meant(self, name: str, turn: Turn) -> bool:
        """A figure in passing changes no input: it must be entered, asked for or labelled."""
        if name not in self.changeable or name in turn.entries:
            return True
        labels = (name, *self.changeable[name].label.variants.values())
        # The end of a Chinese label names it too, as 金额 does 合同金额.
        words = [*labels, *(label[-2:] for label in labels if not label.isascii())]
        return any(normalise_known(word) in normalise(turn.text) for word in words)
