"""Who may open a request that is not their own, because one that they were asked to approve links to it."""

from config.people import Person
from config.workspace import Workspace
from engine.approvals.authority import was_asked
from engine.orchestrator.inputs.links import links_of
from engine.run.state.run import Run
from engine.state.store import Store


async def may_open(run: Run, person: Person, workspace: Workspace, store: Store) -> bool:
    """For as long as the request with the link is under way or stands. Its sensitive inputs are not theirs to read."""
    for workflow in workspace.definitions.workflows.values():
        names = [name for name, spec in links_of(workflow).items() if spec.of == run.workflow]
        if not names:
            continue
        later = await store.summaries.standing(run.principal.answerable, workflow.name, since=run.created_at)
        for request in later.requests:
            values = [request.values.get(name) for name in names]
            if any(isinstance(value, dict) and value.get("id") == run.id for value in values):
                stored = await store.runs.get(request.id)
                cards = [card for card in stored.run.questions if card.kind == "approval"] if stored else []
                if any(was_asked(card, person) for card in cards):
                    return True
    return False
