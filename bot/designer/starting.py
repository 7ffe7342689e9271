"""A new workflow, from nothing or from a template that is made to fit its owner's grant."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from bot.designer.controls import Choice, Control, Lines, Wording
from bot.designer.editing.turtle_text import parts_in, texts_in
from bot.designer.editing.yaml_text import Data, data_in
from bot.designer.files import Files
from bot.designer.guard import calls_in
from bot.designer.keys import Keys, insert
from bot.designer.panel import Panel
from bot.designer.panels.context import camel_case, identifier
from bot.designer.panels.order import put_names
from bot.designer.panels.phrases import EXAMPLES, EXAMPLES_HINT, KEYWORDS
from bot.designer.workflows import WorkflowSubject
from bot.designer.working_copy import Invalid
from config.approvers import MANAGER, REQUESTER, parse_selector
from config.definitions import source_paths
from config.phrase_files import phrase_paths
from config.starter.templates import starter_files, titles
from config.text import Text, Written
from engine.i18n import _, pgettext
from engine.orchestrator.planning.tool_tasks import reachable_from
from ontology.turtle import ER

_HEADER = "# yaml-language-server: $schema=../.schemas/workflow.json\n"
_FEWEST_EXAMPLES = 3
_TITLE, _NAME, _FROM = _("A new workflow"), pgettext("designer", "Name"), _("Start from")
_NOTHING, _OWNER = _("Nothing: an empty form, and the manager's approval"), _("The role that owns it")
_TEMPLATE_HINT = _(
    "A step whose tool is not granted to you becomes a person's task, or is left out if it only looks something up. "
    "Look at its limits before you publish it."
)
_KEYWORDS_HINT = _("With one of these in it, a message is understood however the rest is put. Write one on each line.")
_MANAGERS_APPROVAL = _("Manager's approval")
_TOO_FEW = _("Write at least three different messages.")
_NAME_TAKEN = _("There is a workflow with that name already. Choose another.")


def templates() -> dict[str, Text]:
    """One that only builds a report has nothing to design."""
    return {name: Written(title) for name, title in titles().items() if "tasks" in _template(name)}


def _template(name: str) -> Data:
    return data_in(starter_files()[f"workflows/{name}.yaml"])


def new_workflow(files: Files, drafted: list[str]) -> Panel:
    """Its `add` makes the workflow the subject of `files`. `drafted` are the names of the author's other drafts."""
    roles, workflows = files.copy.grant.roles, files.copy.live.planner.workflows
    given: Data = {}

    def put(key: str) -> Any:
        return lambda value: given.update({key: value})

    def add() -> None:
        template, examples = given["template"], given["examples"]
        # A template's own phrases would compete with those of the workflow that was made from it before.
        if len(examples) < _FEWEST_EXAMPLES and (not template or _is_in_use(files, template)):
            raise Invalid(_TOO_FEW, "examples")
        titles_in_use = {
            words.casefold() for workflow in workflows.values() for words in workflow.title.variants.values()
        }
        if any(words.casefold() in titles_in_use for words in given["title"].values()):
            raise Invalid(_NAME_TAKEN, "title")
        root = files.copy.live.workspace.root
        stems = [
            path.stem.lower() for path in (*source_paths(root), *phrase_paths(root)) if path.parent.name != "tools"
        ]
        name = identifier(given["title"], template or "workflow", [*map(str.lower, workflows), *stems, *drafted])
        files.copy = replace(files.copy, subject=WorkflowSubject(name))
        start = {"name": name, "title": given["title"], "owner": given["owner"]}
        if template:
            _Fitting(files, template, start, examples).fit()
        else:
            files.set_text(f"workflows/{name}.yaml", _HEADER)
            approval = {"title": _MANAGERS_APPROVAL.variants, "approver": MANAGER}
            files.yaml(f"workflows/{name}.yaml").update(start, examples=examples, tasks={"manager_approval": approval})
        data = files.yaml(f"workflows/{name}.yaml")
        if keywords := list(dict.fromkeys([*data.get("keywords", []), *given["keywords"]])):
            insert(data, "keywords", keywords, list(data).index("examples") + 1)

    owners = {role: Text.same(role) for role in roles}
    controls: list[Control] = [
        Wording("title", _NAME, {}, put("title"), is_required=True),
        Choice("template", _FROM, "", put("template"), options={"": _NOTHING} | templates(), hint=_TEMPLATE_HINT),
        Lines("examples", EXAMPLES, [], put("examples"), hint=EXAMPLES_HINT),
        Lines("keywords", KEYWORDS, [], put("keywords"), hint=_KEYWORDS_HINT),
        Choice("owner", _OWNER, roles[0], put("owner"), options=owners, is_advanced=len(roles) == 1),
    ]
    return Panel(_TITLE, controls, "form", add=add)


def _is_in_use(files: Files, template: str) -> bool:
    own = set(map(str, _template(template)["examples"]))
    return any(not own.isdisjoint(workflow.examples) for workflow in files.copy.live.planner.workflows.values())


@dataclass
class _Fitting:
    files: Files
    template: str
    start: Data
    examples: list[str]
    # Each step that is left out, with those that it waited for.
    _dropped: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._live, self._grant = self.files.copy.live, self.files.copy.grant
        self._file, self._rules_file = f"workflows/{self.start['name']}.yaml", f"rules/{self.start['name']}.ttl"

    def fit(self) -> None:
        text, rules = (
            starter_files().get(file, "") for file in (f"workflows/{self.template}.yaml", f"rules/{self.template}.ttl")
        )
        text, rules = (self._renamed(written, rules) for written in (text, rules))
        self.files.set_text(self._file, text)
        self.files.set_text(self._rules_file, rules or None)
        data = self.files.yaml(self._file)
        data.pop("requirement", None)
        for at, (key, value) in enumerate(self.start.items()):
            insert(data, key, value, at)
        self._fit_phrases(data)
        self._fit_inputs(data)
        self._fit_tasks(data)
        if rules:
            self._fit_rules()
        if data.get("role") and not self._live.workspace.directory.holders(data["role"]):
            data["role"] = self.start["owner"]
        tools = [self._grant.tools[name] for name in _tools_in(data)]
        tools += [
            self._grant.tools[name] for name in re.findall(r'er:tool "([^"]+)"', rules) if name in self._grant.tools
        ]
        scopes = [
            scope for tool in tools for called in reachable_from(tool, self._live.registry) for scope in called.scopes
        ]
        Keys(data).put_names("scopes", list(dict.fromkeys(scopes)))

    def _renamed(self, text: str, rules: str) -> str:
        """Its rules and terms get names of their own, so that they are shared with no other workflow."""
        name, taken = self.start["name"], self._live.rulebook.names
        for old in {found for found in re.findall(r"(?<![\w]):([A-Z]\w*)", rules) if found in taken}:
            text = re.sub(rf"((?<!\w):|of: ){old}\b", rf"\g<1>{camel_case(name)}{old}", text)
        text = re.sub(rf"\b(rules|workflows)/{self.template}\.", rf"\1/{name}.", text)
        return text.replace(f'er:workflow "{self.template}"', f'er:workflow "{name}"')

    def _fit_phrases(self, data: Data) -> None:
        if _is_in_use(self.files, self.template):
            data["examples"] = self.examples
            for key in ("keywords", "not_examples"):
                data.pop(key, None)
            data.get("cancel", {}).pop("keywords", None)
            return
        data["examples"] = list(dict.fromkeys([*data["examples"], *self.examples]))
        self.files.set_text(f"phrases/{self.start['name']}.txt", starter_files().get(f"phrases/{self.template}.txt"))

    def _is_usable(self, part: object) -> bool:
        return all(name in self._grant.tools for name in _tools_in(part))

    def _fit_inputs(self, data: Data) -> None:
        inputs, owned = data.get("inputs", {}), self._live.workspace.owned_by(self.files.copy.author)
        for name, spec in list(inputs.items()):
            if spec["type"] == "request" and spec["of"] not in owned:
                del inputs[name]
                data.pop("gather", None)
            elif not self._is_usable(spec):
                inputs[name] = {"type": "text"} | {
                    key: spec[key] for key in ("label", "ask", "optional", "cues") if key in spec
                }
        for document in data.get("documents", {}).values():
            if not self._is_usable(document):
                del document["find"]
        for key in ("gather", "cancel"):
            if not self._is_usable(data.get(key)):
                del data[key]

    def _fit_tasks(self, data: Data) -> None:
        tasks, gone = data["tasks"], []
        for name, task in list(tasks.items()):
            if not self._is_usable(task):
                gone.append(name)
                tool = data_in(starter_files()[f"tools/{task['tool']}.yaml"])
                if tool.get("effect") == "read":
                    self._dropped[name] = Keys(tasks.pop(name)).names("after")
                    continue
                insert(task, "assignee", self.start["owner"], list(task).index("tool"))
                for key in ("tool", "args", "checks", "ask_owner"):
                    task.pop(key, None)
        for task in map(Keys, tasks.values()):
            task.put_names("after", self._without_dropped(task.names("after")))
            for key in ("approver", "assignee", "copy_to"):
                task.put_names(key, self._present(task.names(key)))
        for holder in (data, *tasks.values()):
            for key in ("done", "tell"):
                if any(f"tasks.{name}." in repr(holder.get(key)) for name in gone):
                    del holder[key]

    def _fit_rules(self) -> None:
        statements = self.files.turtle(self._rules_file)
        for subject, rule in list(statements.items()):
            additions = parts_in(rule, ER.adds)
            if any(name not in self._grant.tools for addition in additions for name in texts_in(addition, ER.tool)):
                del statements[subject]
            for addition in additions:
                put_names(addition, ER.approver, self._present(texts_in(addition, ER.approver)))
                put_names(addition, ER.after, self._without_dropped(texts_in(addition, ER.after)))

    def _without_dropped(self, names: list[str]) -> list[str]:
        kept = (
            other
            for name in names
            for other in (self._without_dropped(self._dropped[name]) if name in self._dropped else [name])
        )
        return list(dict.fromkeys(kept))

    def _present(self, selectors: list[str]) -> list[str]:
        """The owners stand in for a role that nobody holds, and for a person whom a dropped step would have named."""

        def is_there(written: str) -> bool:
            selector = parse_selector(written)
            is_vacant = (
                selector.kind == "role" and written != REQUESTER and not self._live.workspace.directory.holders(written)
            )
            return not is_vacant and selector.task not in self._dropped

        return list(dict.fromkeys(selector if is_there(selector) else self.start["owner"] for selector in selectors))


def _tools_in(data: object) -> Iterator[str]:
    return (tool for tool, _arguments in calls_in(data))
