"""`errand explain`."""

from pathlib import Path

from bot.cli.languages import known_language
from bot.cli.output import WrongUsage, print_json, safe
from bot.company import load_company
from config.problems import suggest
from config.text import Language
from engine.orchestrator.planning.explanation import Explanation


def explain_workflow(root: Path, name: str, language: Language, *, as_json: bool) -> None:
    company = load_company(root)
    language = known_language(language)
    workflows = company.workspace.definitions.workflows
    if (workflow := workflows.get(name)) is None:
        raise WrongUsage(
            f"There is no workflow `{name}`. {suggest(name, workflows, otherwise='Or add it to workflows/.')}"
        )
    sections = Explanation(workflow, company.rulebook, company.workspace.settings.currencies.base).sections()
    if as_json:
        lines = {key: [line.of(language) for line in found] for key, (_, found) in sections.items()}
        print_json({"workflow": name, "title": workflow.title.of(language)} | lines)
        return
    print(safe(workflow.title.of(language)))
    for heading, found in sections.values():
        print(f"\n{heading.of(language)}", *(safe(f"  • {line.of(language)}") for line in found), sep="\n")
