"""`errand tools list`, `call` and `log`."""

import json
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import Any

from bot.cli.commands.history import calls_table
from bot.cli.commands.plan import person_called
from bot.cli.output import WrongUsage, console, print_error, print_json, safe, table_of
from bot.cli.stores import store_of
from bot.company import Company, load_company
from config.problems import suggest
from config.text import Text
from config.tools.base import ToolSpec
from engine.contracts.base import to_plain
from engine.contracts.health import Window
from engine.contracts.plan import Task
from engine.contracts.request import Principal
from engine.executor.bus import Bus
from engine.executor.health import RecentCalls
from engine.executor.schemas import as_json
from engine.runtime.clocks import SystemClock
from engine.runtime.diagnosing import Diagnostics
from engine.runtime.tools import Tools
from engine.state.store import Store

_DECLARED = {"name", "description", "kind", "version", "owner", "tags", "scopes", "effect", "risk", "fallback"}


def described(spec: ToolSpec) -> dict[str, Any]:
    """What anyone who may call it may know: never its address or its credentials."""
    schemas = as_json({"input": spec.input, "output": spec.output}, None, decimals_as_text=False)
    helpers = {key: spec.helpers.get(key) for key in ("undo", "lookup")}
    more = {"timeout": spec.timeout.total_seconds(), "required_args": sorted(spec.required_args)}
    return dict(spec.model_dump(include=_DECLARED) | schemas | helpers | more)


@asynccontextmanager
async def opened_tools(root: Path) -> AsyncIterator[tuple[Company, Store, Tools]]:
    """With the server's own agents and call log."""
    company, clock = load_company(root), SystemClock()
    async with store_of(root) as store:
        await company.roster.open(store.agents, clock, store.shared)
        try:
            yield company, store, company.tools(Bus(RecentCalls(clock), log=store.calls), store)
        finally:
            await store.calls.save()
            await company.connections.close()


async def list_tools(root: Path, person_id: str | None, *, as_json: bool) -> None:
    async with opened_tools(root) as (company, store, _):
        windows, specs = await store.calls.windows(SystemClock().now()), company.registry.specs()
    if person_id:
        scopes = company.workspace.settings.scopes_of(person_called(company, person_id))
        specs = [spec for spec in specs if set(spec.scopes) <= set(scopes)]
    rows = [(spec, windows.get(spec.name) or Window.of([])) for spec in sorted(specs, key=lambda spec: spec.name)]
    if as_json:
        print_json(
            [described(spec) | {"status": _status(company, spec, seen), "health": asdict(seen)} for spec, seen in rows]
        )
        return
    table = table_of("Tool", "Kind", "Effect", "Scopes", "Last 5 minutes")
    for spec, seen in rows:
        calls = f": {seen.success_rate:.0%} of {seen.calls}, p95 {seen.p95_seconds * 1000:.0f} ms" if seen.calls else ""
        effect = spec.effect.replace("_", " ") + (", high risk" if spec.risk == "high" else "")
        table.add_row(spec.name, spec.kind, effect, "\n".join(spec.scopes), safe(_status(company, spec, seen) + calls))
    console().print(table if rows else "No tools. Add a file to tools/, or see `errand tools import --help`.")


def _status(company: Company, spec: ToolSpec, seen: Window) -> str:
    if spec.kind == "agent":
        agent = spec.name.partition(".")[0]
        if company.roster.absence(agent):
            return "stale"
        if (presence := company.roster.presence(agent)) and presence.progress:
            return f"working ({'; '.join(presence.progress.values())})"
    if spec.is_off:
        return "off"
    if not seen.is_healthy:
        return "sick"
    return "ok" if seen.calls else "idle"


async def call_tool(root: Path, name: str, written: str, person_id: str, *, as_json: bool) -> bool:
    try:
        args = json.loads(written, parse_float=Decimal)
    except (ValueError, RecursionError):
        args = None
    if not isinstance(args, dict):
        raise WrongUsage("""--args is not a JSON object. Write it as --args '{"sku": "FAN-03"}'.""")
    async with opened_tools(root) as (company, store, tools):
        person, workspace = person_called(company, person_id), company.workspace
        origin = (Principal(kind="person", id=person.id), workspace.definitions.snapshot, secrets.token_hex(16))
        result = await tools.look_up(*origin, name, args, workspace.settings.scopes_of(person))
        task = Task(task_id="call", required_tools=[name], title=Text.same(name), because=Text.same(""))
        diagnosis = await Diagnostics(workspace, store, tools.bus.health).diagnose(task, result, name)
    spec = company.registry.describe(name)
    if as_json:
        told = {
            part: text and text.en
            for part, text in (("summary", diagnosis.summary), ("suggestion", diagnosis.suggestion))
        }
        listed = {
            "evidence": [line.en for line in diagnosis.evidence],
            "suspects": {suspect.cause: suspect.probability for suspect in diagnosis.suspects},
        }
        plain = diagnosis.model_dump(exclude={"advice", "fault", "signs"}) | told | listed
        print_json(to_plain(result.model_dump(exclude={"clues", "exchange"})) | {"diagnosis": plain})
    elif result.status == "success":
        print_json(to_plain(result.data))
    else:
        fix = diagnosis.suggestion.en if diagnosis.suggestion else ""
        if spec is None:
            fix = suggest(name, [spec.name for spec in company.registry.specs()])
        elif result.error_code == "forbidden":
            fix = "This command only reads." if spec.effect != "read" else "See `grants` in errand.yaml."
        elif result.error_code == "bad_arguments":
            fix = "Mend --args. `errand tools list --json` shows what each tool takes."
        said = result.described.partition(": ")[2]
        print_error(f"error ({result.error_code}): {said}\n  cause: {diagnosis.summary.en}\n  fix: {fix}")
    return result.status == "success"


async def show_log(root: Path, limit: int, *, as_json: bool) -> None:
    async with store_of(root) as store:
        passages = await store.calls.newest(limit)
    if as_json:
        print_json([passage.model_dump(mode="json") for passage in passages])
    else:
        console().print(calls_table(passages) if passages else "No tool has been called yet.")
