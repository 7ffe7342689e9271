"""`errand test`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath

from bot.cli.output import CommandFailed, WrongUsage, print_json, safe
from bot.company import Company, load_company
from bot.testing.scenarios.checks import checked_scenario
from bot.testing.scenarios.playing import Failure, play
from config.problems import Problem, WorkspaceError, suggest
from config.scenarios import SCENARIO_FOLDER, scenario_files

MAX_DIFF_LINES = 40


@dataclass
class ScenarioResult:
    name: str
    file: str
    title: str = ""
    # What kept it from being played.
    problems: list[Problem] = field(default_factory=list)
    failure: Failure | None = None

    @property
    def ok(self) -> bool:
        return not (self.problems or self.failure)


async def run_scenarios(root: Path, names: Sequence[str], *, as_json: bool) -> bool:
    company, verdicts = load_company(root), []
    for file in _chosen(scenario_files(root), names):
        verdicts.append(verdict := await _judged(company, file))
        if not as_json:
            print(safe("\n".join(_told(verdict))), flush=True)
    passed = sum(verdict.ok for verdict in verdicts)
    failed = len(verdicts) - passed
    if as_json:
        scenarios = [{"ok": verdict.ok} | asdict(verdict) for verdict in verdicts]
        print_json({"ok": not failed, "passed": passed, "failed": failed, "scenarios": scenarios})
    else:
        print(f"\n{passed} passed, {failed} failed.")
    return not failed


def _name_of(file: str) -> str:
    return str(PurePosixPath(file).relative_to(SCENARIO_FOLDER).with_suffix(""))


def _chosen(files: list[str], names: Sequence[str]) -> list[str]:
    if not files:
        raise CommandFailed(f"The workspace has no scenarios. Write one as {SCENARIO_FOLDER}/NAME.yaml.")
    chosen: list[str] = []
    for name in names:
        exact = [file for file in files if name == _name_of(file) or Path(name).match(file)]
        if not (found := exact or [file for file in files if _name_of(file).startswith(name)]):
            raise WrongUsage(f"There is no scenario `{name}`. {suggest(name, map(_name_of, files))}")
        chosen += found
    return list(dict.fromkeys(chosen)) or files


async def _judged(company: Company, file: str) -> ScenarioResult:
    verdict = ScenarioResult(_name_of(file), file)
    try:
        scenario, origin = checked_scenario(company, file)
        verdict.title = scenario.title
        verdict.failure = await play(company, scenario, origin)
    except WorkspaceError as error:
        verdict.problems = error.problems
    return verdict


def _told(verdict: ScenarioResult) -> Iterator[str]:
    yield f"{'ok  ' if verdict.ok else 'FAIL'}  {verdict.name}" + (f": {verdict.title}" if verdict.title else "")
    yield from map(str, verdict.problems)
    if failure := verdict.failure:
        for difference in failure.differences:
            yield f"{verdict.file}:{difference.line}: step {failure.step} ({failure.does})"
            yield from (f"    {line}" for line in difference.diff[:MAX_DIFF_LINES])
            if len(difference.diff) > MAX_DIFF_LINES:
                yield f"    … and {len(difference.diff) - MAX_DIFF_LINES} more lines, which --json shows"
        yield "  (- expected, + happened)" + (" The last messages:" if failure.last_messages else "")
        yield from (f"    {message}" for message in failure.last_messages)
    if not verdict.ok:
        yield ""
