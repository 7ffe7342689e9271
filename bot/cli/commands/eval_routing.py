"""`errand eval routing`."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot.cli.output import CommandFailed, console, print_json, safe, table_of
from config.files import decode, on_disk
from config.language_model import Routing
from config.settings import SETTINGS_FILE, variable_for
from config.text import Text
from config.workflows import Workflow
from config.workspace import read_settings
from engine.nlp.embeddings import describe_router, open_embedder
from engine.orchestrator.routing.router import Route, Router
from ontology.rules import RuleBook

OUT_OF_SCOPE = "oos"
CONFUSIONS_SHOWN = 15
_ROW_FIX = 'Write one object on each line, such as {"text": "claim my taxi", "label": "expense"}.'
_MEANINGS = {
    "top1": "in-scope rows whose workflow ranks first",
    "top3": "in-scope rows whose workflow is among the first three",
    "act_rate": "in-scope rows acted on",
    "act_precision": "acts that were right; acting on an out-of-scope row is wrong",
    "oos_act_rate": "out-of-scope rows acted on",
    "refuse_rate": "in-scope rows refused",
    "oos_refuse_rate": "out-of-scope rows refused",
}


@dataclass(frozen=True)
class Row:
    text: str
    label: str
    place: str


Routed = tuple[Row, Route]


def evaluate_routing(root: Path, train: Path, test: Path, *, as_json: bool) -> None:
    examples, rows = _read_rows(train), _read_rows(test)
    workflows = _workflows(examples)
    if not workflows:
        raise CommandFailed(f"{train}: every row is `{OUT_OF_SCOPE}`. Add examples of at least one workflow.")
    for row in rows:
        if row.label != OUT_OF_SCOPE and row.label not in workflows:
            fix = f"Add some, or label the row `{OUT_OF_SCOPE}`."
            raise CommandFailed(f"{row.place}: {train} has no examples of `{row.label}`. {fix}")
    routing = routing_of(root)
    # The rows may be people's messages, and must not displace the workspace's own cache.
    embedder = open_embedder(routing, root, cached=False)
    router = Router(workflows, RuleBook({}), embedder)
    routed = list(zip(rows, router.route_all([row.text for row in rows]), strict=True))
    figures, confusions, active = _figures(routed), _confusions(routed), describe_router(routing, embedder)
    if as_json:
        print_json(figures | {"rows": len(rows), "router": active, "confusions": confusions})
    else:
        _show(f"{len(rows)} rows, {len(workflows)} workflows. Router: {active}", figures, confusions)


def routing_of(root: Path) -> Routing:
    if on_disk(root, SETTINGS_FILE).is_file():
        return read_settings(root)[0].routing
    model = os.environ.get(variable_for("routing", "model"))
    return Routing(model=model) if model else Routing()


def _read_rows(file: Path) -> list[Row]:
    try:
        lines = decode(str(file), file.read_bytes()).split("\n")
    except OSError as error:
        raise CommandFailed(f"{file} cannot be read: {error.strerror}.") from None
    rows = [_row(line, f"{file}:{number}") for number, line in enumerate(lines, 1) if line.strip()]
    if not rows:
        raise CommandFailed(f"{file} has no rows. {_ROW_FIX}")
    return rows


def _row(line: str, place: str) -> Row:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        raise CommandFailed(f"{place}: this is not JSON. {_ROW_FIX}") from None
    for key in ("text", "label"):
        if not (isinstance(data, dict) and isinstance(data.get(key), str) and data[key].strip()):
            raise CommandFailed(f"{place}: `{key}` is missing, empty or not a string. {_ROW_FIX}")
    text, label = (data[key].encode(errors="replace").decode() for key in ("text", "label"))
    return Row(text, label, place)


def _workflows(rows: Sequence[Row]) -> dict[str, Workflow]:
    """Workflows that have examples and nothing else. They are not validated, since a label can be any string."""
    texts: dict[str, list[str]] = {}
    for row in rows:
        texts.setdefault(row.label, []).append(row.text)
    others = texts.pop(OUT_OF_SCOPE, [])
    return {
        label: Workflow.model_construct(
            name=label, title=Text.same(""), examples=examples, not_examples=[] if at else others, tasks={}
        )
        for at, (label, examples) in enumerate(texts.items())
    }


def _share(hits: Sequence[bool]) -> float:
    return round(sum(hits) / len(hits), 4) if hits else 0.0


def _figures(routed: Sequence[Routed]) -> dict[str, float]:
    inside = [(row, route) for row, route in routed if row.label != OUT_OF_SCOPE]
    outside = [route for row, route in routed if row.label == OUT_OF_SCOPE]
    return {
        "top1": _share([route.ranking[0].label == row.label for row, route in inside]),
        "top3": _share([any(score.label == row.label for score in route.ranking) for row, route in inside]),
        "act_rate": _share([route.outcome == "act" for _, route in inside]),
        "act_precision": _share([route.workflows == [row.label] for row, route in routed if route.outcome == "act"]),
        "oos_act_rate": _share([route.outcome == "act" for route in outside]),
        "refuse_rate": _share([route.outcome == "refuse" for _, route in inside]),
        "oos_refuse_rate": _share([route.outcome == "refuse" for route in outside]),
    }


def _confusions(routed: Sequence[Routed]) -> list[dict[str, Any]]:
    """Those that were acted on come first, since they cost the most."""
    found: dict[tuple[str, str], dict[str, Any]] = {}
    for row, route in routed:
        chosen, acted = route.ranking[0].label, route.outcome == "act"
        if chosen != row.label and (acted or row.label != OUT_OF_SCOPE):
            first = {"label": row.label, "taken_for": chosen, "rows": 0, "acted": 0, "example": row.text}
            confusion = found.setdefault((row.label, chosen), first)
            confusion["rows"] += 1
            confusion["acted"] += acted
    return sorted(found.values(), key=lambda group: (-group["acted"], -group["rows"]))


def _show(heading: str, figures: dict[str, float], confusions: Sequence[dict[str, Any]]) -> None:
    out = console()
    table = table_of("Figure", "Value", "Share of")
    for name, value in figures.items():
        table.add_row(name, f"{value:.1%}", _MEANINGS[name])
    out.print(safe(heading), table, "", sep="\n")
    if not confusions:
        out.print("No confusions.")
        return
    table = table_of("Label", "Taken for", "Rows", "Acted", "Example")
    for confusion in confusions[:CONFUSIONS_SHOWN]:
        table.add_row(*(safe(str(value)) for value in confusion.values()))
    out.print(table)
    if len(confusions) > CONFUSIONS_SHOWN:
        out.print(f"And {len(confusions) - CONFUSIONS_SHOWN} more, which --json lists.")
