"""`errand add`: copying one of the starter's workflows into a workspace."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path

from pydantic import SecretStr

from bot.cli.output import CommandFailed, print_json, safe
from bot.company import company_of, load_company
from bot.testing.scenarios.checks import requirement_problems, scenario_problems
from config.databases import sqlite_file
from config.definitions import parse_definitions
from config.files import on_disk, read_bytes, read_text, replace_file
from config.layout import ARCHIVE
from config.phrase_files import read_phrases
from config.problems import Problem, WorkspaceError, suggest
from config.questions import parse_questions
from config.scaffold import STARTER
from config.settings import SETTINGS_FILE
from config.starter.fitting import DATABASE_ADDRESS, fitted, with_database
from config.starter.sample_data import write_sample_data
from config.starter.sandbox_tables import DATABASE, DATABASE_FILE, SandboxTables
from config.starter.templates import template_for, titles
from config.workspace import Workspace, read_workspace
from config.yaml_files import parse_yaml
from engine.orchestrator.checks.people import NO_PERSON, NOBODY_HOLDS

# No other file depends on what these say.
_NO_DEFINITIONS = ("scenarios/", "phrases/", "questions/")


@dataclass
class Outcome:
    added: list[str] = field(default_factory=list)
    # The workspace's own files, which are used instead of the starter's.
    kept: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    to_do: list[str] = field(default_factory=list)


def list_templates(*, as_json: bool) -> None:
    if as_json:
        print_json([{"name": name, "title": title} for name, title in titles().items()])
        return
    for name, title in titles().items():
        print(f"{name:<14}{' · '.join(title.values())}")


def add_template(root: Path, name: str, now: datetime, *, as_json: bool) -> None:
    if name not in titles():
        fix = suggest(name, titles(), otherwise="See `errand add --list`.")
        raise CommandFailed(f"There is no template `{name}`. {fix}")
    workspace = read_workspace(root)
    with tempfile.TemporaryDirectory() as scratch:
        write_sample_data(Path(scratch), now)
        try:
            outcome = _Addition(workspace, name, Path(scratch) / DATABASE_FILE).make()
        except (OSError, sqlite3.Error) as error:
            raise CommandFailed(f"Nothing was added, because the workspace cannot be written: {error}.") from error
    if as_json:
        print_json(asdict(outcome))
        return
    sections = {
        f"Added `{name}`:": outcome.added,
        "Kept your own, which is used instead of the starter's:": outcome.kept,
        f"Created in the database `{DATABASE}`:": outcome.tables,
        "Changed:": outcome.changed,
        "Still to set up:": outcome.to_do,
    }
    if not outcome.added:
        print(f"`{name}` is in the workspace already.")
    for heading, lines in sections.items():
        if lines:
            print(heading, *map(safe, lines), sep="\n  ")
    print("\nNext:", "errand check", f"errand explain {name}", sep="\n  ")


class _Addition:
    def __init__(self, workspace: Workspace, name: str, sample_file: Path) -> None:
        self._workspace, self._root, self._name, self._sample_file = workspace, workspace.root, name, sample_file
        template = template_for(name, workspace.definitions, workspace.questions)
        self._files = {file: fitted(file, text, workspace) for file, text in template.files.items()}
        self._new = {file: text for file, text in self._files.items() if not on_disk(self._root, file).exists()}
        self._outcome = Outcome(added=sorted(self._new), kept=template.stand_ins)

    def make(self) -> Outcome:
        self._refuse_to_overwrite()
        warnings = self._try_out()
        with closing(sqlite3.connect(self._sample_file)) as sample, ExitStack() as undo:
            for file, text in self._new.items():
                path = self._root / file
                path.parent.mkdir(exist_ok=True)
                with path.open("x", encoding="utf-8") as new:
                    undo.callback(path.unlink)
                    new.write(text)
            self._set_up_database(SandboxTables(sample, self._files.values()), undo)
            undo.pop_all()
        self._outcome.to_do[:0] = dict.fromkeys([*map(_as_step, warnings), *self._currency_steps()])
        self._outcome.to_do += self._scenario_steps()
        return self._outcome

    def _refuse_to_overwrite(self) -> None:
        others = self._files.keys() - self._new.keys()
        differing = sorted(file for file in others if read_text(self._root, file) != self._files[file])
        self._outcome.kept += [file for file in differing if file.startswith(_NO_DEFINITIONS)]
        if in_the_way := [file for file in differing if file not in self._outcome.kept]:
            raise CommandFailed(
                f"Nothing was added, because your own version would be overwritten: {', '.join(in_the_way)}. "
                f"To take the starter's instead, move yours to {ARCHIVE}/ first."
            )

    def _try_out(self) -> list[Problem]:
        """Loads the workspace as it would be, and gives what is still to be set up for the template."""
        workspace = self._workspace
        sources = {file: text for file, text in self._new.items() if not file.startswith(_NO_DEFINITIONS)}
        questions = {file: text for file, text in self._new.items() if file.startswith("questions/")}
        databases = workspace.settings.databases | {DATABASE: SecretStr(f"sqlite:///{self._sample_file}")}
        try:
            definitions = parse_definitions({**workspace.definitions.sources, **sources})
            # A file of the workspace's own was not read while its workflow was missing.
            problems = read_phrases(self._root, definitions.workflows)[1]
            if errors := [problem for problem in problems if problem.severity == "error"]:
                raise WorkspaceError(*errors)
            trial = replace(
                workspace,
                settings=workspace.settings.model_copy(update={"databases": databases}),
                definitions=definitions,
                questions={**workspace.questions, **parse_questions(questions)},
            )
            warnings = company_of(trial, despite_vacancies=True).warnings
        except WorkspaceError as error:
            message = f"Nothing was added, because the workspace would have these errors with `{self._name}`:\n{error}"
            if self._outcome.kept:
                message += f"\nYour own {', '.join(self._outcome.kept)} would be used. Or move that to {ARCHIVE}/."
            raise CommandFailed(message) from None
        return [warning for warning in warnings if warning.file in self._files]

    def _set_up_database(self, tables: SandboxTables, undo: ExitStack) -> None:
        to_do, address = self._outcome.to_do, self._workspace.settings.databases.get(DATABASE)
        if not tables.names:
            return
        if (file := sqlite_file(address or SecretStr(DATABASE_ADDRESS), self._root)) is None:
            to_do.append(f"The database `{DATABASE}` needs these tables: {', '.join(tables.names)}.")
            return
        if address is None:
            self._name_database(undo)
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            undo.callback(file.unlink, missing_ok=True)
        for table, columns in tables.missing_columns(file).items():
            to_do.append(f"Your table `{table}` lacks columns that the starter's has: {', '.join(columns)}.")
        self._outcome.tables = tables.create_in(file)
        for table in filter(tables.has_rows, self._outcome.tables):
            offices = tables.offices_in(table)
            lacking = sorted(self._workspace.settings.offices.keys() - offices) if offices else []
            none_for = f", and none for the office {', '.join(lacking)}" if lacking else ""
            to_do.append(f"The table `{table}` has sample rows{none_for}. Put in your own.")
        if self._outcome.tables:
            to_do.append("Its tools use those sandbox tables. Point them at your own systems before people rely on it.")

    def _name_database(self, undo: ExitStack) -> None:
        entry = f"`{DATABASE}: {DATABASE_ADDRESS}`"
        before, text = read_bytes(self._root, SETTINGS_FILE), None
        # A file in another encoding is left to its owner.
        with suppress(UnicodeDecodeError):
            text = with_database(before.decode())
        if text is None:
            self._outcome.to_do.append(f"Add {entry} to `databases` in {SETTINGS_FILE}.")
            return
        replace_file(self._root, SETTINGS_FILE, before, text.encode())
        undo.callback(replace_file, self._root, SETTINGS_FILE, text.encode(), before)
        self._outcome.changed.append(f"{SETTINGS_FILE}: `databases` now has {entry}.")

    def _currency_steps(self) -> Iterator[str]:
        theirs = parse_yaml(SETTINGS_FILE, read_text(STARTER, SETTINGS_FILE))[0]["currencies"]["base"]
        ours = self._workspace.settings.currencies.base
        files = [
            file
            for file, text in sorted(self._new.items())
            if theirs in text and not file.startswith(("scenarios/", "phrases/"))
        ]
        if files and ours != theirs:
            yield f"Limits and wording are for {theirs}, and your base currency is {ours}. Correct {', '.join(files)}."

    def _scenario_steps(self) -> Iterator[str]:
        """It also fills the caches, so that the next command is as quick as any."""
        try:
            company = load_company(self._root, despite_vacancies=True)
        except WorkspaceError:
            # Only the database can be missing, which has been said.
            return
        problems = [*scenario_problems(company), *requirement_problems(company)]
        yield from (_as_step(problem) for problem in problems if problem.severity == "error")
        if any(problem.file in self._new and problem.severity == "warning" for problem in problems):
            yield "Its scenarios are played by the starter's people. Put in your own before `errand test`."


def _as_step(problem: Problem) -> str:
    """The usual fixes take a role or a person that is not there for a slip of the pen."""
    if problem.message.startswith(NOBODY_HOLDS):
        return f"{problem.message} Give it to someone in the people file."
    fix = "Name one of your own people." if problem.message.startswith(NO_PERSON) else problem.fix
    return f"{problem.file}: {problem.message} {fix}"
