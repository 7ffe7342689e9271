"""Asking the language model about what the rules left unsure. It can only add what a person could have typed."""

from dataclasses import dataclass
from datetime import datetime

from config.people import Person
from config.workflows import Workflow
from engine.contracts.draft import Draft, Turn
from engine.contracts.plan import Choice
from engine.nlp.acts.reading import is_question
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.rows.layout import layout_of, rows_in
from engine.orchestrator.llm.improvising import readings_in
from engine.orchestrator.llm.language_model import LanguageModel, WantedInput
from engine.orchestrator.llm.rows import RowsInDoubt
from engine.orchestrator.planning.planner import Planner

_SMALL_TALK_BYTES = 15


@dataclass(frozen=True)
class Assistant:
    model: LanguageModel
    planner: Planner
    is_on: bool

    async def improvise(self, text: str, person: Person, now: datetime) -> Draft | None:
        """For a message that no workflow covers: reads that may answer it, within the person's own scopes."""
        # Small talk is not worth a call.
        needs_answer = is_question(normalise(text)) or len(text.encode()) > _SMALL_TALK_BYTES
        if not (self.is_on and needs_answer and (tools := self.planner.readable_by(person))):
            return None
        readings = readings_in(await self.model.propose_reads(text, tools, self.planner.today(person, now)))
        draft = Draft(workflow=None, turns=[Turn(at=now, text=text)], readings=readings, is_assisted=True)
        return draft if readings and self.planner.propose(draft, person).plan else None

    async def improve(self, draft: Draft, person: Person, now: datetime) -> Draft:
        """The same draft if the model is off, or has nothing usable."""
        workflows, text = self.planner.workflows, draft.turns[0].text
        if draft.is_private or not self.is_on:
            return draft
        concerned = [workflows[name] for name in draft.candidates or [draft.workflow or ""]]
        # A sensitive value that no reader has found cannot be masked, so such a message does not leave at all.
        if any(workflow.is_sensitive for workflow in concerned):
            return draft
        if self.planner.is_for_another(concerned[0], text, person):
            return draft
        if draft.candidates and (name := await self.model.choose_workflow(text, concerned)):
            draft = Draft(workflow=name, turns=draft.turns, is_assisted=True)
        if draft.workflow is None:
            return draft
        workflow = workflows[draft.workflow]
        return await self._with_inputs(await self._with_rows(draft, workflow, person, now), workflow, person, now)

    async def _with_rows(self, draft: Draft, workflow: Workflow, person: Person, now: datetime) -> Draft:
        reader = self.planner.reader(workflow, person)
        for name, kind in reader.inputs.items():
            if not kind.columns:
                continue
            heard = rows_in(reader.read(draft.turns), name)
            if not (heard.unused or name in self.planner.propose(draft, person).missing):
                continue
            if turn := await RowsInDoubt(reader, layout_of(kind), draft.turns[0].text, heard, now).read_by(self.model):
                tried = Draft(workflow=draft.workflow, turns=[*draft.turns, turn], is_assisted=True)
                draft = tried if name in self.planner.propose(tried, person).inputs else draft
        return draft

    async def _with_inputs(self, draft: Draft, workflow: Workflow, person: Person, now: datetime) -> Draft:
        reader, text = self.planner.reader(workflow, person), draft.turns[0].text
        heard, today = reader.read(draft.turns), reader.setting.today(now)
        # What was heard twice, or unclearly, is the person's to settle.
        unheard = [reader.inputs[name] for name in self.planner.propose(draft, person).missing if name not in heard]
        # A quotation leaves out what stood beside it, so a figure must be one that is read in the whole message too.
        figures = {
            kind.name: [found for found in reader.candidates(kind.name, text, today) if not kind.doubt_about(found)]
            for kind in unheard
            if kind.is_quantity
        }
        wanted = {
            kind.name: WantedInput.of(kind, text)
            for kind in unheard
            # What is left of a message that says nothing is no better for being quoted.
            if figures.get(kind.name) != [] and not (kind.takes_request or kind.columns)
        }
        for name, words in (await self.model.read_inputs(text, wanted, today)).items():
            turn = Turn(at=now, asked=name, chosen=Choice(key=name, label=workflow.inputs[name].label, value=words))
            if name in figures and any(found not in figures[name] for found in reader.read_turn(turn).get(name, [])):
                continue
            tried = Draft(workflow=draft.workflow, turns=[*draft.turns, turn], is_assisted=True)
            if name in self.planner.propose(tried, person).inputs:
                draft = tried
        return draft
