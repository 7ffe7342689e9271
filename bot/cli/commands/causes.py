"""`errand causes show`, `add` and `codes`."""

import asyncio
import sys
from pathlib import Path
from typing import Any

import typer
from rich.tree import Tree

from bot.cli.output import CommandFailed, WrongUsage, console, print_json, safe, table_of
from bot.cli.stores import store_of
from config.causes import read_causes, write_cause
from config.problems import suggest
from config.workspace import Workspace, read_settings, read_workspace
from engine.approvals import inquiries
from engine.contracts.inquiry import NewCause
from engine.conversation.teaching import propose
from engine.orchestrator.llm.language_model import LanguageModel
from engine.reflector.drift import drifts, is_known
from engine.reflector.proposals import NotUnderstood, turtle_of
from engine.runtime.clocks import SystemClock
from ontology.causal_graph import CausalGraph
from ontology.causes import causal_graph


def _graph_of(root: Path) -> CausalGraph:
    read_settings(root)
    return causal_graph(read_causes(root))


def show_graph(root: Path, name: str | None, out: Path | None, *, as_json: bool) -> None:
    graph = _graph_of(root)
    if name and name not in (known := {*graph.causes, *graph.intermediates, *graph.symptoms}):
        raise WrongUsage(f"`{name}` is not in the graph. {suggest(name, known)}")
    if out and out.suffix.lower() not in (".png", ".svg"):
        raise WrongUsage("--out is a picture. End its name with .png or .svg.")
    chains = [
        (*(node.name for node in path.nodes), symptom, path.cause.impact or "escalate")
        for symptom, paths in graph.paths.items()
        for path in sorted(paths, key=lambda path: -path.weight)
    ]
    chains = [chain for chain in chains if name is None or name in chain[:-1]]
    if out:
        from bot.cli.commands.causes_picture import draw

        try:
            draw(chains, out)
        except OSError as error:
            raise CommandFailed(f"{out} cannot be written: {error.strerror}.") from None
    if as_json:
        print_json({"paths": chains, "codes": dict(graph.mapped)})
    elif out:
        console().print(f"Drew {out}.")
    else:
        _print_trees(graph, chains, is_whole=name is None)


def _print_trees(graph: CausalGraph, chains: list[tuple[str, ...]], *, is_whole: bool) -> None:
    for cause in graph.causes.values():
        if own := [chain[1:] for chain in chains if chain[0] == cause.name]:
            only = f", only {', '.join(sorted(cause.tools | cause.codes))}" if cause.tools | cause.codes else ""
            tree = Tree(safe(f"{cause.name}: {cause.label.en} ({cause.category}{only}) ⇒ {own[0][-1]}"))
            for via in dict.fromkeys(chain[:-2] for chain in own):
                tree.add(" → ".join([*via, ", ".join(chain[-2] for chain in own if chain[:-2] == via)]))
            console().print(tree)
    if is_whole:
        symptoms = table_of("Symptom", "Meaning", "Codes")
        for symptom in graph.symptoms.values():
            codes = [*sorted(symptom.codes), *(code for code, name in graph.mapped.items() if name == symptom.name)]
            symptoms.add_row(symptom.name, safe(symptom.label.en), safe(", ".join(codes)))
        console().print("", symptoms)


async def _proposed(sentence: str, workspace: Workspace) -> NewCause:
    model = LanguageModel(workspace.settings.llm, SystemClock())
    try:
        return await propose(sentence, workspace, model)
    except NotUnderstood:
        raise CommandFailed(f"That names no cause, or no symptom. {inquiries.HOW_TO_DESCRIBE.en}") from None
    finally:
        await model.close()


def add_cause(root: Path, sentence: str, *, is_confirmed: bool, as_json: bool) -> None:
    workspace = read_workspace(root)
    new, graph = asyncio.run(_proposed(sentence, workspace)), causal_graph(workspace.causes)
    if not as_json:
        console().print(f"{new.name}: {new.label.en}", style="bold")
        console().print(*(f"  {line.en}" for line in inquiries.described(new, graph)), sep="\n")
        is_confirmed = is_confirmed or (sys.stdin.isatty() and typer.confirm("Add it?"))
    file = write_cause(workspace.root, new.name, turtle_of(new)) if is_confirmed else None
    if as_json:
        print_json(new.model_dump() | {"turtle": turtle_of(new), "file": file})
    else:
        console().print(f"Wrote {file}. A running server picks it up." if file else "Not added. --yes adds it.")


async def list_codes(root: Path, *, as_json: bool) -> None:
    graph = _graph_of(root)
    async with store_of(root) as store:
        counts = sorted(
            await store.calls.code_counts(SystemClock().now()), key=lambda count: (count.tool, -count.times)
        )
    drifted = {(count.tool, count.code): why for why, count in drifts(counts, graph)}
    rows: list[dict[str, Any]] = []
    for count in counts:
        symptom = graph.symptom_of(count.tool, [count.code])
        drift = drifted.get((count.tool, count.code), None if is_known(count, graph) else "unlabelled")
        rows.append(count.model_dump() | {"symptom": symptom and symptom.name, "drift": drift})
    if as_json:
        print_json(rows)
        return
    table = table_of("Tool", "Code", "Read as", "Last 7 days", "The 7 before", "")
    for row in rows:
        weeks = (f"{row['times']} of {row['calls']}", f"{row['times_before']} of {row['calls_before']}")
        table.add_row(row["tool"], row["code"], row["symptom"], *weeks, row["drift"])
    console().print(table if rows else "No tool has given an error in the last two weeks.")
