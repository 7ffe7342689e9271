"""From settled inputs and the rules that apply to them, to a plan."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from zoneinfo import ZoneInfo

from config.templates import Context, fill, holds, with_columns
from config.workflows import RECEIPTS, Workflow
from config.workspace import Workspace
from engine.contracts.plan import Basis, Input, Plan, Proposal, WantedDocument
from engine.contracts.ports import Catalog
from engine.orchestrator.planning.cancellation import cancellable_until
from engine.orchestrator.planning.facts import stored_fact
from engine.orchestrator.planning.graph import FixTool, build_tasks, omitted_tasks
from engine.orchestrator.planning.secrets import with_secrets
from engine.orchestrator.planning.totals import total_facts, values_in
from ontology.rules import Fact, Rule, RuleBook


class PlanBuilder:
    def __init__(self, workspace: Workspace, rulebook: RuleBook, catalog: Catalog) -> None:
        self._workspace, self._rulebook, self._catalog = workspace, rulebook, catalog

    def rules_for(
        self, workflow: Workflow, facts: Mapping[str, Fact], requester: dict[str, str], day: date
    ) -> list[Rule]:
        return self._rulebook.applying(workflow.name, facts, requester, day, self._workspace.directory.departments)

    def build(
        self,
        workflow: Workflow,
        rules: Sequence[Rule],
        inputs: dict[str, Input],
        requester: dict[str, str],
        fix_tool: FixTool = lambda _: None,
        kept: Collection[str] = (),
    ) -> Plan:
        """Raises TemplateFault."""
        left_out = [name for name in (*workflow.inputs, RECEIPTS) if name not in inputs]
        values = with_columns({name: given.value for name, given in inputs.items()})
        context = {**dict.fromkeys(left_out), **values, "requester": requester}
        omitted = [name for name in omitted_tasks(workflow, context) if name not in kept]
        return Plan(
            workflow=workflow.name,
            title=workflow.title,
            snapshot=self._workspace.definitions.snapshot,
            scopes=workflow.scopes,
            requester=requester,
            inputs=inputs,
            left_out=left_out,
            tasks=build_tasks(workflow, rules, self._catalog, context, fix_tool, partial(self._zone, context), omitted),
            omitted=omitted,
            documents=list(self._documents(workflow, context)),
            duplicate_when_same=[name for name in workflow.duplicate_when_same if name in inputs],
            done=workflow.done,
            cancellable_until=cancellable_until(workflow, inputs, self._zone(context, None)),
            public=workflow.public,
            is_sensitive=workflow.is_sensitive,
            keep_off=workflow.keep_off,
        )

    def rebuild(
        self, workflow: Workflow, plan: Plan, inputs: dict[str, Input], facts: Mapping[str, Fact], kept: Collection[str]
    ) -> Plan:
        """With other inputs. The `kept` tasks stay whatever their `when` now says, and so does each write's tool."""
        assert plan.basis
        day = plan.basis.day
        facts = {**facts, **total_facts(workflow, values_in(inputs), plan.counted)}
        rules = self.rules_for(workflow, facts, plan.requester, day)
        tools = {task.task_id: task.selection for task in plan.tasks}
        again = self.build(workflow, rules, inputs, plan.requester, lambda task: tools.get(task.task_id), kept)
        same = {"reservations": plan.reservations, "file_refs": plan.file_refs, "is_fixed": plan.is_fixed}
        again = again.model_copy(update={**same, "counted": plan.counted, "basis": basis_of(workflow, day, facts)})
        proposal = with_secrets(Proposal(outcome="plan", plan=again), workflow, rules)
        return proposal.plan or again

    def _zone(self, context: Context, person_input: str | None) -> ZoneInfo:
        offices = self._workspace.settings.offices
        person = self._workspace.directory.last_known(str(context[person_input])) if person_input else None
        office = offices.get(person.office if person else context["requester"]["office"])
        return (office or next(iter(offices.values()))).zone

    def _documents(self, workflow: Workflow, context: Context) -> Iterator[WantedDocument]:
        for name, document in workflow.documents.items():
            if document.when is None or holds(document.when, context):
                find, search = document.find, {}
                if find and (tool := self._catalog.describe(find.tool)) and not tool.is_off:
                    search = {"tool": find.tool, "args": fill(find.args, context)}
                yield WantedDocument(name=name, label=document.label, words=document.words, **search)


def basis_of(workflow: Workflow, day: date, facts: Mapping[str, Fact]) -> Basis | None:
    if not workflow.totals and not any(task.may_change or task.may_lower for task in workflow.tasks.values()):
        return None
    return Basis(day=day, facts={key: stored_fact(fact) for key, fact in facts.items()})
