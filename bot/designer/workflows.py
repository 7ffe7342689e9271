"""A workflow as the subject of a change: its file, its rules and terms, its phrases and its scenarios."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from bot.company import Company
from bot.designer.editing.yaml_text import data_in
from bot.designer.files import Files
from bot.designer.guard import check_workflow
from bot.designer.panel import Panel
from bot.designer.panels import about, checks, fields, phrases, rules, steps, table, terms
from bot.designer.panels.context import WorkflowFiles
from bot.designer.working_copy import Subject, WorkingCopy
from config.problems import WorkspaceError
from config.scenarios import SCENARIO_FOLDER
from config.text import Text
from engine.i18n import _
from engine.i18n.punctuation import COMMA

_NEW_ORDER = _("The fields are now in this order: {labels}")
_SCENARIOS = {
    (True, False): _("New: scenario “{title}”"),
    (False, True): _("Removed: scenario “{title}”"),
    (False, False): _("The scenario “{title}” is recorded anew"),
}
_WITHDRAWN = _("The workflow is no longer offered.")


@dataclass(frozen=True)
class WorkflowSubject(Subject):
    kind = "workflows"

    @classmethod
    def all_in(cls, company: Company) -> list[Subject]:
        return [cls(name) for name in company.planner.workflows]

    def title(self, company: Company) -> Text | None:
        workflow = company.workspace.definitions.workflows.get(self.name)
        return workflow.title if workflow else None

    def owners(self, company: Company) -> list[str]:
        workflow = company.workspace.definitions.workflows.get(self.name)
        return [company.workspace.owner_of(workflow)] if workflow else []

    def parts(self, files: Files) -> list[str]:
        context = WorkflowFiles.of(files, self.name)
        return [
            "settings",
            *fields.keys(context.data.get("inputs", {}), "inputs"),
            *checks.keys(context.data, "checks"),
            *steps.keys(context),
            *(rules.key_of(subject) for subject, _rule in context.own_rules()),
            *terms.keys(context),
            "phrases",
        ]

    def panel(self, files: Files, key: str) -> Panel | None:
        context = WorkflowFiles.of(files, self.name)
        match key.split("/"):
            case [page] if page in _WHOLE_PAGES:
                return _WHOLE_PAGES[page](context)
            case ["checks", name]:
                return checks.panel(context, context.data, name)
            case ["tasks", task, "checks", name] if task in context.workflow.tasks:
                return checks.panel(context, context.data["tasks"][task], name)
            case ["tasks", name]:
                return steps.editing(context, name)
            case ["tasks", "+" | "+branch" as how, kind, after, before]:
                return steps.adding(context, kind, after, before, is_a_branch=how == "+branch")
            case ["inputs", _, *inside] | ["tasks", _, "fields", _, *inside] if inside[:1] in ([], ["columns"]) and len(
                inside
            ) in (0, 2):
                return fields.panel(context, key.split("/"))
            case ["rules", name]:
                return rules.panel(context, name)
            case ["terms", class_name, name]:
                return terms.panel(context, class_name, name)
        return None

    def files(self, files: Files) -> list[str]:
        context = WorkflowFiles.of(files, self.name)
        nodes = [
            *(subject for subject, _rule in context.own_rules()),
            *(term.node for name in terms.classes_of(context) for term in terms.tree_of(context, name)),
        ]
        homes = (context.homes[node] for node in nodes if node in context.homes)
        return [context.file, *homes, phrases.file_of(self.name)]

    def affected(self, files: Files) -> list[str]:
        """Itself, and the workflows that share its terms."""
        context = WorkflowFiles.of(files, self.name)
        sharing = (other for name in terms.classes_of(context) for other in terms.workflows_sharing(context, name))
        return list(dict.fromkeys([self.name, *sharing]))

    def guard(self, copy: WorkingCopy) -> None:
        check_workflow(copy)

    def other_changes(self, copy: WorkingCopy) -> Iterator[Text]:
        before, after = (
            company.workspace.definitions.workflows.get(self.name) for company in (copy.live, copy.company)
        )
        if after is None:
            yield _WITHDRAWN
        elif before:
            old, new = (list(version.inputs_and_columns) for version in (before, after))
            if [name for name in old if name in new] != [name for name in new if name in old]:
                yield _NEW_ORDER.format(labels=COMMA.join(spec.label for spec in after.inputs_and_columns.values()))
        for file, edit in copy.edits.items():
            if file.startswith(f"{SCENARIO_FOLDER}/"):
                title = file
                with suppress(WorkspaceError):
                    title = data_in(edit.text or edit.base or "").get("title", file)
                yield _SCENARIOS[edit.base is None, edit.text is None].format(title=title)


_WHOLE_PAGES: dict[str, Callable[[WorkflowFiles], Panel | None]] = {
    "settings": about.panel,
    "phrases": phrases.panel,
    "table": table.panel,
}
