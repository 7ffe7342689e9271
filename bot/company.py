"""A workspace, checked as a whole and ready to plan from."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from config.approver_checks import table_problems
from config.cache import Cache
from config.causes import CODES_FILE
from config.designer_checks import designer_problems
from config.messengers import usual_columns
from config.outside_checks import outside_problems
from config.people import PEOPLE_FILE, Directory, some_of
from config.people_file.reading import usual_paths
from config.people_file.samples import sample_problems
from config.problems import KeyPath, Problem, WorkspaceError, suggest
from config.sign_in_checks import sign_in_problems
from config.workspace import Workspace, explained, read_workspace
from engine.contracts.ports import Tool
from engine.conversation.dialogue import Dialogue
from engine.executor.agents.roster import Roster
from engine.executor.bus import Bus
from engine.executor.checks import tool_problems
from engine.executor.connections import Connections
from engine.executor.registry import Registry
from engine.nlp.embeddings import Embedder, open_embedder
from engine.orchestrator.checks.people import VACANCIES
from engine.orchestrator.checks.questions import question_problems
from engine.orchestrator.checks.workflows import workflow_problems
from engine.orchestrator.planning.planner import Planner
from engine.reflector.checks import cause_problems
from engine.runtime.clocks import SystemClock
from engine.runtime.delegating import Delegate
from engine.runtime.tools import Tools
from jobs.alerts.checks import alert_problems
from jobs.reports.checks import report_problems
from jobs.reports.planning import plan_workflow
from ontology.rules import RuleBook
from ontology.statements import unread_words
from ontology.turtle import TurtleFiles

if TYPE_CHECKING:
    from engine.state.store import Store


@dataclass(frozen=True)
class Company:
    workspace: Workspace
    rulebook: RuleBook
    connections: Connections
    roster: Roster
    embedder: Embedder | None
    warnings: list[Problem]
    cache: Cache

    @cached_property
    def registry(self) -> Registry:
        return Registry(self.workspace.definitions, self.connections, self.roster, [Delegate(self.workspace)])

    def tools(self, bus: Bus, store: Store | None, built_in: Sequence[Tool] = ()) -> Tools:
        registry_of = partial(Registry, connections=self.connections, roster=self.roster, built_in=built_in)
        return Tools(self.workspace, store, bus, registry_of, self.roster, self.embedder)

    @cached_property
    def planner(self) -> Planner:
        return Planner(self.workspace, self.rulebook, self.registry, partial(plan_workflow, self.workspace))

    @cached_property
    def dialogue(self) -> Dialogue:
        return Dialogue(self.planner, self.rulebook, self.embedder, self.cache)

    def with_directory(self, directory: Directory) -> Company:
        return replace(self, workspace=replace(self.workspace, directory=directory))


def load_company(root: Path, *, despite_vacancies: bool = False) -> Company:
    """Raises WorkspaceError, with every problem found, if any is an error."""
    return company_of(read_workspace(root), despite_vacancies=despite_vacancies)


def company_of(
    workspace: Workspace, running: Company | None = None, *, despite_vacancies: bool = False, cache: Cache | None = None
) -> Company:
    """It takes over the pools and the model of the version that is running, if one is."""
    cache = cache or Cache(workspace.state_folder)
    try:
        rulebook = RuleBook(workspace.definitions.rule_sources, cache)
    except WorkspaceError as error:
        raise explained(workspace.root, error.problems) from None
    connections = running.connections if running else Connections(workspace)
    # A roster of its own, so that the checks never depend on who has registered.
    unregistered = Roster(workspace.settings.agents, SystemClock())
    catalog = Registry(workspace.definitions, connections, unregistered)
    problems = [
        *workspace.warnings,
        *_settings_problems(workspace),
        *_people_problems(workspace),
        *_misspelt_roles(workspace),
        *table_problems(workspace),
        *outside_problems(workspace),
        *sign_in_problems(workspace),
        *designer_problems(workspace, catalog.describe),
        *tool_problems(workspace),
        *workflow_problems(workspace, rulebook, catalog),
        *question_problems(workspace, rulebook, catalog),
        *report_problems(workspace),
        *alert_problems(workspace),
        *cause_problems(workspace),
        *_cause_words(workspace),
    ]
    problems = [_naming(workspace.directory.file, problem) for problem in problems]
    if despite_vacancies:
        problems = [_despite_vacancy(problem) for problem in problems]
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise explained(workspace.root, errors)
    connections.prometheus = workspace.settings.prometheus
    embedder = running.embedder if running else open_embedder(workspace.settings.routing, workspace.root)
    roster = running.roster if running else unregistered
    return Company(workspace, rulebook, connections, roster, embedder, sorted(problems), cache)


def _despite_vacancy(problem: Problem) -> Problem:
    return replace(problem, severity="warning") if problem.message.startswith(VACANCIES) else problem


def _naming(people_file: str, problem: Problem) -> Problem:
    """The checks of other files speak of the people file by its usual name."""
    message, fix = (words.replace(PEOPLE_FILE, people_file) for words in (problem.message, problem.fix))
    return replace(problem, message=message, fix=fix)


def _cause_words(workspace: Workspace) -> list[Problem]:
    graphs = {file: text for file, text in workspace.causes.items() if file != CODES_FILE}
    try:
        return list(unread_words(TurtleFiles(graphs), of_causes=True))
    except WorkspaceError as error:
        return error.problems


def _people_problems(workspace: Workspace) -> Iterator[Problem]:
    directory = workspace.directory
    yield from directory.warnings
    yield from sample_problems(directory)
    for unread in (path.name for path in usual_paths(workspace.root) if path.name != directory.file):
        yield Problem(
            unread, None, "This file is not read, since `people.file` names another.", "Remove it.", "warning"
        )
    if unreachable := [person.id for person in directory if not person.accounts]:
        message = f"No messenger can reach {some_of(unreachable)}."
        columns = " or ".join(f"`{column}`" for column in usual_columns())
        yield Problem(directory.file, None, message, f"Fill in their {columns} column.", "warning")


def _misspelt_roles(workspace: Workspace) -> Iterator[Problem]:
    """While someone else holds the right role, nothing else shows that its holder is never asked."""
    directory = workspace.directory
    written = " ".join(
        [*workspace.definitions.sources.values(), repr(workspace.settings.model_copy(update={"roles": {}}))]
    ).lower()
    roles = {role for person in directory for role in person.roles}
    named = {role for role in roles if re.search(rf"(?<![\w-]){re.escape(role)}(?![\w-])", written)}
    for role in roles - named:
        if close := get_close_matches(role, named, n=1, cutoff=0.7):
            holders = some_of([person.id for person in directory.holders(role)])
            message = f"Nothing uses the role `{role}` of {holders}."
            yield Problem(directory.file, None, message, f"Did you mean `{close[0]}`?", "warning")


def _settings_problems(workspace: Workspace) -> Iterator[Problem]:
    settings, directory, origin = workspace.settings, workspace.directory, workspace.settings_origin
    for name, office in settings.offices.items():
        if office.currency not in settings.currencies.accepted:
            fix = "Add it to `currencies.rates`."
            yield origin.problem(("offices", name, "currency"), f"{office.currency} has no rate.", fix)
    written = [str(path[2]) for path in origin.lines if path[:2] == ("currencies", "rates") and len(path) == 3]
    for at, code in enumerate(written):
        if code.upper() in map(str.upper, written[:at]):
            yield origin.problem(("currencies", "rates", code), f"{code.upper()} is given twice.", "Keep one of them.")
    sync = settings.people_sync
    offices: dict[KeyPath, str | None] = {("offices", place): name for place, name in sync.offices.items()}
    for keys, chosen in (offices | {("default_office",): sync.default_office}).items():
        if chosen and chosen not in settings.offices:
            fix = suggest(chosen, settings.offices)
            yield origin.problem(("people_sync", *keys), f"There is no office `{chosen}`.", fix)
    roles = {role for person in directory for role in person.roles}
    named: dict[KeyPath, str | None] = {
        ("operators",): settings.operators,
        ("approvals", "last_resort"): settings.approvals.last_resort,
    }
    named |= {("experts", "role"): settings.experts.role}
    named |= {("experts", "topics", role): role for role in settings.experts.topics}
    for path, role in named.items():
        if role and not directory.holders(role):
            fix = suggest(role, roles, otherwise="Give someone this role in people.csv.")
            yield origin.problem(path, f"Nobody holds the role `{role}`.", fix, warning=True)
