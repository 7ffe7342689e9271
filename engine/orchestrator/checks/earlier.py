"""Whether a workflow's links to earlier requests, and its totals over them, can work."""

from collections.abc import Collection, Iterator

from config.gathering import Gather
from config.problems import Fault, suggest
from config.workflows import Workflow
from engine.orchestrator.inputs.links import LinkSpec, links_of
from engine.orchestrator.inputs.reader import InputReader

_ADDS_UP = ("money", "number")


def link_faults(reader: InputReader, workflows: Collection[str], *, optional: bool) -> Iterator[Fault]:
    """An optional link to a workflow that is missing is never offered, and does no other harm."""
    for name, spec in links_of(reader.workflow).items():
        if spec.of not in workflows and spec.optional == optional:
            fix = suggest(spec.of, workflows, otherwise="Or add that workflow, or remove this input.")
            yield ("inputs", name, "of"), f"There is no workflow `{spec.of}` to link to.", fix
    for name, kind in reader.inputs.items() if not optional else ():
        for column in (column for column in kind.columns.values() if isinstance(column.spec, LinkSpec)):
            yield ("inputs", name, "columns", column.name), "A column cannot be a link.", "Make it an input."


def gather_faults(workflow: Workflow, gather: Gather) -> Iterator[Fault]:
    if gather.link not in (links := links_of(workflow)):
        fix = suggest(gather.link, links, otherwise="Name an input of the type `request`.")
        yield ("gather", "link"), f"There is no link `{gather.link}`.", fix
    if not workflow.receipts:
        yield ("gather",), "The receipts that are found would fill in nothing.", "Add `receipts`."


def total_faults(reader: InputReader) -> Iterator[Fault]:
    inputs = reader.inputs
    for name, total in reader.workflow.totals.items():
        if name in inputs:
            yield ("totals", name), f"An input is called `{name}` too.", "Rename one of them."
        figures = [kind.name for kind in inputs.values() if kind.widget in _ADDS_UP]
        if total.of not in figures:
            message = f"There is no amount of money or number `{total.of}` to add up."
            yield ("totals", name, "of"), message, suggest(total.of, figures)
        for other in total.same:
            if other not in inputs:
                yield ("totals", name, "same"), f"There is no input `{other}`.", suggest(other, inputs)
