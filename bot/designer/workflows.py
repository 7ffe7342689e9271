"""A workflow as the subject of a change: its file, its rules and terms, its phrases and its scenarios."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bot.company import Company
from bot.designer.editing.turtle_text import Description, literals_in, parts_in, texts_in
from bot.designer.editing.yaml_text import Data, data_in
from bot.designer.files import Files, turtle_in
from bot.designer.keys import Keys
from bot.designer.panel import Panel
from bot.designer.panels import about, checks, fields, phrases, rules, steps, table, terms
from bot.designer.panels.context import WorkflowFiles
from bot.designer.sandbox import check_template
from bot.designer.working_copy import Invalid, Subject, WorkingCopy
from config.problems import WorkspaceError
from config.scenarios import SCENARIO_FOLDER
from config.templates import as_template
from config.text import Text, is_language
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from ontology.turtle import ER

_CONDITIONS = ("when", "required_when", "expect")
# Nothing compiles these.
_PLAIN_WORDS = ("examples", "not_examples", "keywords", "label", "title", "ask", "because", "cues", "samples")
_NOT_GRANTED = _(
    "The tool {name} is not granted to you, so you cannot call it or change what it is sent. Ask an operator."
)
_NO_SCOPE = _("The scope {name} is not granted to you. Ask an operator.")
_NOT_YOURS = _("Only an operator can change `{key}`, in the workflow's file.")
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
        grant = copy.grant
        for file, edit in copy.edits.items():
            if file.startswith("workflows/") and edit.text:
                before, after = data_in(edit.base or ""), data_in(edit.text)
                _check_keys(copy, before, after)
                calls, templates = (set(find(after)) - set(find(before)) for find in (calls_in, _templates_in))
            elif file.startswith("rules/"):
                old, new = (list(turtle_in(text or "").statements.values()) for text in (edit.base, edit.text))
                calls, templates = (set(find(new)) - set(find(old)) for find in (_calls_of_rules, _templates_of_rules))
            else:
                continue
            for tool, _arguments in sorted(calls):
                if tool not in grant.tools:
                    raise Invalid(_NOT_GRANTED.format(name=tool))
            for key, template in sorted(templates):
                check_template(template, grant.columns, key)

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


def _check_keys(copy: WorkingCopy, before: Data, after: Data) -> None:
    fixed = ["report", "tables", "keep_off", "public", "name", "owner"] if before else ["report", "tables", "public"]
    for key in (key for key in fixed if before.get(key) != after.get(key)):
        raise Invalid(_NOT_YOURS.format(key=key))
    if not before and after.get("owner") not in copy.grant.roles:
        raise Invalid(_NOT_YOURS.format(key="owner"))
    old, new = (set(Keys(data).names("scopes")) for data in (before, after))
    for scope in sorted(new - old - copy.grant.scopes):
        raise Invalid(_NO_SCOPE.format(name=scope))


def calls_in(data: Any, above: str = "") -> Iterator[tuple[str, str]]:
    """Each tool with its arguments, and with the key that holds the call, so that a second one is a new one."""
    if isinstance(data, dict):
        # A field or an argument may itself be called `tool`.
        if above not in ("args", "inputs", "columns", "fields", "tasks") and ("tool" in data or "needs" in data):
            yield str(data.get("needs") or data["tool"]), repr([above, data.get("args")])
        for key, value in data.items():
            yield from calls_in(value, key)


def _templates_in(data: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each with its key, so that one which is copied to another place is a new one."""
    if isinstance(data, str):
        yield key, as_template(data) if key in _CONDITIONS else data
    elif isinstance(data, list):
        for item in data:
            yield from _templates_in(item, key)
    elif isinstance(data, dict):
        for name, value in data.items():
            is_plain = (
                name in _PLAIN_WORDS
                and key != "args"
                and not (isinstance(value, dict) and not all(map(is_language, value)))
            )
            if not is_plain:
                yield from _templates_in(
                    value,
                    key if is_language(name) and isinstance(value, str) else f"args.{name}" if key == "args" else name,
                )


def _calls_of_rules(statements: list[Description]) -> Iterator[tuple[str, str]]:
    for addition in (addition for rule in statements for addition in parts_in(rule, ER.adds)):
        for tool in texts_in(addition, ER.tool):
            yield tool, repr([addition.get(ER.task), addition.get(ER.argument)])


def _templates_of_rules(statements: list[Description]) -> Iterator[tuple[str, str]]:
    return (("", words) for rule in statements for predicate, words in literals_in(rule) if predicate == ER.value)
