"""Whether what a scenario names exists, and whether each workflow lives up to its requirement card."""

import contextlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import get_args

from pydantic import TypeAdapter, ValidationError

from bot.company import Company
from bot.testing.scenarios.databases import sqlite_files
from config.problems import KeyPath, Origin, Problem, WorkspaceError, suggest
from config.scenarios import Expectation, Scenario, ScenarioStep, read_scenario, scenario_files
from engine.contracts.card import CardKind
from engine.contracts.conclusion import Conclusion
from engine.contracts.form import Entry
from engine.contracts.result import ErrorCode

_STATUSES = ("draft", "running", *get_args(Conclusion))


def scenarios_of(company: Company) -> Iterator[tuple[Scenario, Origin]]:
    """One that cannot be read is left to `scenario_problems`."""
    root, unsaved = company.workspace.root, company.workspace.unsaved
    for file in scenario_files(root, unsaved):
        with contextlib.suppress(WorkspaceError):
            yield read_scenario(root, file, unsaved)


def checked_scenario(company: Company, file: str) -> tuple[Scenario, Origin]:
    """Raises WorkspaceError."""
    scenario, origin = read_scenario(company.workspace.root, file, company.workspace.unsaved)
    if problems := _Names(company, scenario, origin).problems():
        raise WorkspaceError(*(replace(problem, severity="error") for problem in problems))
    return scenario, origin


def scenario_problems(company: Company) -> Iterator[Problem]:
    root, unsaved = company.workspace.root, company.workspace.unsaved
    for file in scenario_files(root, unsaved):
        try:
            yield from _Names(company, *read_scenario(root, file, unsaved)).problems()
        except WorkspaceError as error:
            yield from error.problems


class _Names:
    def __init__(self, company: Company, scenario: Scenario, origin: Origin) -> None:
        self._scenario, self._origin, self._registry = scenario, origin, company.registry
        self._workspace, self._databases = company.workspace, sqlite_files(company.workspace)
        self._groups = {*company.workspace.settings.groups, *(step.group for step in scenario.steps if step.group)}

    def problems(self) -> list[Problem]:
        """Each wrong name once, where it first stands."""
        found = [problem for name in self._scenario.setup for problem in self._database(("setup", name), name)]
        for number, step in enumerate(self._scenario.steps):
            found += self._step(("steps", number), step)
            for index, expectation in enumerate(step.expect):
                path = ("steps", number, "expect", index)
                found += self._expectation(path if path in self._origin.lines else path[:-1], expectation)
        return list(dict.fromkeys(found))

    def _step(self, at: KeyPath, step: ScenarioStep) -> Iterator[Problem]:
        yield from self._person((*at, "as"), step.who)
        yield from self._person((*at, "card_of"), step.card_of)
        yield from self._tool((*at, "tool"), step.tool)
        yield from self._tool((*at, "mend"), step.mend)
        yield from self._among((*at, "fails"), step.fails, "error code", [code.value for code in ErrorCode])
        folder = (self._workspace.root / self._origin.file).parent
        for file in step.files:
            if isinstance(file, str) and not (folder / file).is_file():
                fix = f"Put it beside the scenario, or write {{name: {file}}} to have one made up."
                yield self._origin.problem((*at, "files"), f"There is no file `{file}`.", fix)
        try:
            TypeAdapter(dict[str, Entry]).validate_python(step.values)
        except ValidationError:
            fix = "Give each field words, a list of words, or a list of rows such as {item: dock, quantity: 2}."
            yield self._origin.problem((*at, "values"), "No form could hold these values.", fix)

    def _expectation(self, at: KeyPath, expectation: Expectation) -> Iterator[Problem]:
        yield from self._person((*at, "to"), expectation.to, self._groups)
        for name in expectation.hears_nothing:
            yield from self._person((*at, "hears_nothing"), name, self._groups)
        yield from self._person((*at, "of"), expectation.of)
        yield from self._tool((*at, "called"), expectation.called)
        yield from self._among((*at, "card"), expectation.card, "kind of card", get_args(CardKind))
        yield from self._among((*at, "status"), expectation.status, "status", _STATUSES)
        if expectation.database:
            yield from self._database((*at, "database"), expectation.database)
        elif expectation.sql and len(self._databases) != 1:
            message = f"The workspace has {len(self._databases)} SQLite databases."
            fix = "Name one with `database:`." if self._databases else "Expect the tool's call instead, with `called:`."
            yield self._origin.problem((*at, "sql"), message, fix)

    def _person(self, path: KeyPath, name: str | None, groups: Collection[str] = ()) -> Iterator[Problem]:
        directory = self._workspace.directory
        if name and not directory.get(name) and name not in groups:
            fix = suggest(name, [person.id for person in directory], otherwise="Or remove the scenario.")
            # People leave without anyone editing a file, so `errand check` only warns.
            yield self._origin.problem(path, f"There is no `{name}` in {directory.file}.", fix, warning=True)

    def _tool(self, path: KeyPath, name: str | None) -> Iterator[Problem]:
        if name and not self._registry.describe(name):
            yield from self._among(path, name, "tool", self._workspace.definitions.tools)

    def _database(self, path: KeyPath, name: str) -> Iterator[Problem]:
        return self._among(path, name, "SQLite database", self._databases)

    def _among(self, path: KeyPath, name: str | None, what: str, known: Collection[str]) -> Iterator[Problem]:
        if name is not None and name not in known:
            yield self._origin.problem(path, f"There is no {what} `{name}`.", suggest(name, known))


def requirement_problems(company: Company) -> Iterator[Problem]:
    definitions = company.workspace.definitions
    cards = {name: workflow.requirement for name, workflow in definitions.workflows.items() if workflow.requirement}
    if not cards:
        return
    router = company.dialogue.router
    said = [step.say for scenario, _ in scenarios_of(company) for step in scenario.steps if step.say]
    covered = {route.workflows[0] for route in (router.route_all(said) if said else []) if route.outcome == "act"}
    for name, card in cards.items():
        origin = definitions.origins["workflows", name]
        for number, (sample, route) in enumerate(zip(card.samples, router.route_all(card.samples), strict=True)):
            if route.outcome != "act" or route.workflows[0] != name:
                taken = f"starts `{route.workflows[0]}`" if route.outcome == "act" else "is not understood at once"
                fix = "Add phrases like it to `examples`, or its words to `keywords`."
                yield origin.problem(("requirement", "samples", number), f"The sample “{sample}” {taken}.", fix)
        if name not in covered:
            fix = "Add a file to scenarios/ in which someone asks for it."
            yield origin.problem(("requirement",), f"No scenario covers `{name}`.", fix)
