"""What must not be sent to the language model, even masked."""

from collections.abc import Mapping, Sequence

from config.workflows import Workflow
from engine.orchestrator.routing.router import Router
from engine.run.state.run import Run


def must_stay(texts: Sequence[str], run: Run | None, router: Router, workflows: Mapping[str, Workflow]) -> bool:
    """Whether any of the texts may be meant for a workflow with a sensitive input. Call it from a thread.

    `run` is the request that they may go on from.
    """
    if run and run.draft and run.draft.is_private:
        return True
    sensitive = {name for name, workflow in workflows.items() if workflow.is_sensitive}
    if not sensitive:
        return False
    meant = [run.workflow if run else None]
    for text, route in zip(texts, router.route_all(texts), strict=True):
        meant += [*route.workflows, *router.topics(text)]
    return not sensitive.isdisjoint(meant)
