"""Whether each workflow lives up to its requirement card, as far as files can show."""

import contextlib
from collections.abc import Iterator

from bot.company import Company
from config.problems import Problem, WorkspaceError
from config.scenarios import read_scenario, scenario_files


def requirement_problems(company: Company) -> Iterator[Problem]:
    definitions = company.workspace.definitions
    cards = {name: workflow.requirement for name, workflow in definitions.workflows.items() if workflow.requirement}
    if not cards:
        return
    router, said = company.dialogue.router, []
    for file in scenario_files(company.workspace.root):
        # A scenario that cannot be read is reported with the others.
        with contextlib.suppress(WorkspaceError):
            said += [step.say for step in read_scenario(company.workspace.root, file)[0].steps if step.say]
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
