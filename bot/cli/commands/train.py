"""`errand train`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from rich.progress import track

from bot.cli.output import CommandFailed, console
from config.language_model import Routing
from config.workspace import read_workspace
from engine.nlp.embeddings import ModelUnavailable, describe_router, load_model, open_embedder
from engine.nlp.fine_tuning import STEPS, fine_tune
from engine.orchestrator.routing.masking import plain

TUNED_MODEL = ".errand/model"
# Names the model that a tuned one was made from.
_BASE_FILE = "base-model.txt"
# The fewest that were measured. Tuning learns from the differences between workflows.
LEAST_WORKFLOWS = 10


def train(root: Path) -> None:
    workspace = read_workspace(root)
    routing, workflows = workspace.settings.routing, workspace.definitions.workflows
    if len(workflows) < LEAST_WORKFLOWS:
        raise CommandFailed(
            f"Tuning needs {LEAST_WORKFLOWS} workflows or more, and this workspace has {len(workflows)}. "
            "Add examples to each instead."
        )
    folder = root / TUNED_MODEL
    if in_use := (root / routing.model).resolve() == folder.resolve():
        # Tuning a tuned model again would fit the examples ever more narrowly.
        base = folder / _BASE_FILE
        routing = Routing(model=base.read_text(encoding="utf-8")) if base.is_file() else Routing()
    if (embedder := open_embedder(routing, root)) is None:
        raise CommandFailed(f"There is no model to tune. The router uses {describe_router(routing, None)}")
    try:
        model = load_model(embedder.source)
    except ModelUnavailable as error:
        raise CommandFailed(str(error)) from None
    # Learned examples are left out: they are people's words, and removing one could not take it out of the weights.
    examples = [list(map(plain, workflow.examples)) for workflow in workflows.values()]
    for name, own in zip(workflows, examples, strict=True):
        own += [plain(phrase.text) for phrase in workspace.phrases.get(name, ()) if not phrase.is_unwanted]
    for _ in track(fine_tune(model, examples), "Tuning", total=STEPS, console=console(), transient=True):
        pass
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    # Saved aside first, so that a failure leaves the last model whole.
    with TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "new")
        model.save(str(draft), create_model_card=False)
        (draft / _BASE_FILE).write_text(routing.model, encoding="utf-8")
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        draft.rename(folder)
    setting = "" if in_use else f"set routing.model to {TUNED_MODEL} and "
    console().print(f"Saved the tuned model in {folder}. To use it, {setting}restart the server.")
