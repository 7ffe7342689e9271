"""`errand init` and `errand check`."""

import shlex
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path

from bot.cli.output import print_json, safe
from config import knowledge
from config.problems import WorkspaceError
from config.scaffold import create_workspace


def init_workspace(folder: Path, now: datetime, *, blank: bool) -> None:
    from bot.company import load_company

    create_workspace(folder, now, blank=blank)
    # It fills the cache, so that the first command is as quick as any. A mistake in the environment's settings is
    # for that command to report.
    with suppress(WorkspaceError):
        replace(load_company(folder), embedder=None).dialogue.router.warm_up()
    steps = (
        ["add your colleagues to people.csv, and your offices to errand.yaml", "errand check"]
        if blank
        else ['errand plan "I need £42.50 back for a client lunch" --as tom', "errand chat --as mei"]
    )
    print(f"Wrote a workspace to {folder}. Back up .errand/key: what Errand stores cannot be read without it.")
    print("\nNext:", f"cd {shlex.quote(str(folder))}", *steps, sep="\n  ")


def check_workspace(root: Path, *, as_json: bool) -> bool:
    from bot.company import load_company
    from bot.testing.scenarios.checks import requirement_problems, scenario_problems
    from engine.answers.documents.checks import document_problems
    from engine.answers.documents.library import Library
    from jobs.calendars import calendars_ending

    try:
        company = load_company(root)
        of_scenarios = [*scenario_problems(company), *requirement_problems(company)]
        if errors := [problem for problem in of_scenarios if problem.severity == "error"]:
            raise WorkspaceError(*errors)
    except WorkspaceError as error:
        ok, problems, summary = False, error.problems, f"{_count(len(error.problems), 'error')}."
    else:
        definitions = company.workspace.definitions
        counts = [
            _count(len(company.workspace.directory), "person", "people"),
            _count(len(definitions.workflows), "workflow"),
            _count(sum(map(len, company.rulebook.rules.values())), "rule"),
            _count(len(definitions.tools), "tool"),
            _count(len(definitions.reports), "report"),
        ]
        ending = calendars_ending(company.workspace.settings, datetime.now(UTC).date())
        of_calendars = [
            company.workspace.settings_origin.problem(("offices", name), f"{cause}.", fix, warning=True)
            for name, words in ending.items()
            for cause, _, fix in [words.en.partition(". ")]
        ]
        shelf = Library(root / knowledge.FOLDER, company.workspace.state_folder).shelf()
        of_documents = document_problems(company.workspace, shelf)
        ok, problems = True, [*company.warnings, *of_scenarios, *of_calendars, *of_documents]
        summary = f"The workspace is in order: {', '.join(counts)}."
    if as_json:
        print_json({"ok": ok, "problems": [asdict(problem) for problem in problems]})
    else:
        print(*(safe(str(problem)) for problem in problems), summary, sep="\n")
    return ok


def _count(number: int, singular: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {singular}"
    return f"{number} {plural or singular + 's'}"
