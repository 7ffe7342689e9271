"""Fixing the tool of a write in the plan, so that the confirmation and the approvals cover it."""

from collections.abc import Sequence
from dataclasses import dataclass

from config.tools.base import FileType
from engine.contracts.draft import Turn
from engine.contracts.plan import Ask, Task
from engine.contracts.ports import Catalog, Finder
from engine.contracts.selection import Selection
from engine.i18n import _
from engine.orchestrator.inputs.values import Unusable
from engine.orchestrator.planning.precedents import last_choice
from engine.orchestrator.planning.tool_tasks import which_tool

_NO_TOOL = _("No system is available for “{title}”.")


class Undecided(Exception):
    def __init__(self, ask: Ask) -> None:
        super().__init__(ask.question.en)
        self.ask = ask


@dataclass(frozen=True)
class ToolFixer:
    finder: Finder
    catalog: Catalog
    scopes: list[str]
    turns: Sequence[Turn]
    files: Sequence[FileType]

    def __call__(self, task: Task) -> Selection:
        assert task.need
        need, name = task.need.model_copy(update={"files": list(self.files)}), f"tool for {task.task_id}"
        selection = self.finder.select(need, task.args, self.scopes, writes=True, to_come=task.late_args)
        picked = last_choice(self.turns, name)
        if picked in {candidate.tool for candidate in selection.candidates}:
            selection = selection.model_copy(update={"tool": picked, "decided_by": "person"})
        if ask := which_tool(name, task.title, selection, self.catalog):
            raise Undecided(ask)
        if not selection.tool:
            raise Unusable(_NO_TOOL.format(title=task.title), final=True)
        return selection
