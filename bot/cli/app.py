"""The `errand` command: its subcommands and their options."""

import asyncio
import atexit
import gc
import io
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from adapters import registry
from bot.cli import causes, changes, operations, people, reports, tools
from bot.cli.options import HERE, AsJson, Limit, Now, Workspace

_MESSENGERS = " and ".join(messenger.title for messenger in registry.messengers())

app = typer.Typer(
    help=f"Errand carries out employees' requests from {_MESSENGERS}.",
    no_args_is_help=True,
    add_completion=False,
    # Its tracebacks would print local variables, secrets among them.
    pretty_exceptions_enable=False,
)
app.add_typer(tools.app, name="tools")
app.add_typer(causes.app, name="causes")
app.command()(causes.incidents)
app.add_typer(operations.audit_app, name="audit")
app.add_typer(operations.keys_app, name="keys")
app.command("verify")(operations.verify_state)
for operation in (operations.backup, operations.restore, operations.pause, operations.resume):
    app.command()(operation)
app.add_typer(reports.app, name="report")
app.add_typer(changes.console_app, name="console")
app.command()(changes.replay)
app.add_typer(changes.rollout_app, name="rollout")
for messenger in registry.messengers():
    if messenger.commands:
        app.add_typer(messenger.commands, name=messenger.name)

app.add_typer(people.app, name="people")
examples_app = typer.Typer(help="Phrases that the server has learnt.", no_args_is_help=True)
app.add_typer(examples_app, name="examples")
eval_app = typer.Typer(help="Measuring how well messages are understood.", no_args_is_help=True)
app.add_typer(eval_app, name="eval")


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"errand {version('errand-bot')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    blank: Annotated[bool, typer.Option("--blank", help="Leave the fictional company out.")] = False,
    now: Now = None,
) -> None:
    """Write a new workspace, with a fictional company to try things on."""
    from bot.cli.commands.workspace import init_workspace

    init_workspace(folder, now or datetime.now(UTC), blank=blank)


@app.command()
def add(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="One of the starter's workflows.")] = None,
    list_them: Annotated[bool, typer.Option("--list", help="List them instead.")] = False,
    workspace: Workspace = HERE,
    now: Now = None,
    as_json: AsJson = False,
) -> None:
    """Copy one of the starter's workflows into the workspace, with its tools, rules and scenarios."""
    from bot.cli.commands.add import add_template, list_templates

    if bool(name) == list_them:
        raise typer.BadParameter("Give either a workflow's name or --list.", param_hint="NAME")
    if name:
        add_template(workspace, name, now or datetime.now(UTC), as_json=as_json)
    else:
        list_templates(as_json=as_json)


@app.command()
def demo(
    folder: Annotated[Path | None, typer.Option("--dir", metavar="DIR", help="Keep its workspace here.")] = None,
    web: Annotated[bool, typer.Option("--web", help="Play them yourself, on a page on this machine.")] = False,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="The page's port. By default, a free one.")] = None,
) -> None:
    """Play the starter's stories through the real server and emulators of the messengers."""
    from bot.demo.player import play_demo
    from bot.demo.web.command import serve_demo

    if port is not None and not web:
        raise typer.BadParameter("It is the page's port, so add --web.", param_hint="--port")
    asyncio.run(serve_demo(folder, port or 0) if web else play_demo(folder))


@app.command()
def check(workspace: Workspace = HERE, as_json: AsJson = False) -> None:
    """Find mistakes in the workspace, without connecting to anything."""
    from bot.cli.commands.workspace import check_workspace

    raise typer.Exit(0 if check_workspace(workspace, as_json=as_json) else 1)


@app.command()
def doctor(
    connect_bot: Annotated[
        bool,
        typer.Option("--connect-bot", help="Also try a bot that has only one connection. A server elsewhere loses it."),
    ] = False,
    live: Annotated[
        bool, typer.Option("--live", help="Instead, send someone one of everything, and see what comes back.")
    ] = False,
    person: Annotated[str | None, typer.Option("--as", metavar="ID", help="With --live: who gets it.")] = None,
    timeout: Annotated[
        int | None,
        typer.Option(metavar="SECONDS", min=1, help="With --live: how long they may do nothing.", show_default="120"),
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --live: write the traffic, without secrets or any text.")
    ] = None,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Try each credential, scope, destination and service, and name each fix. Only --live posts anything."""
    if live and person:
        from bot.cli.doctor.live.command import run_live

        check = run_live(
            workspace, person, patience=timeout or 120, record_to=record, connect_bot=connect_bot, as_json=as_json
        )
    elif live or person or timeout or record:
        raise typer.BadParameter("a live check needs both --live and --as ID, which says who gets its messages.")
    else:
        from bot.cli.doctor.command import run_doctor

        check = run_doctor(workspace, as_json=as_json, connect_bot=connect_bot)
    raise typer.Exit(0 if asyncio.run(check) else 1)


@app.command()
def plan(
    text: Annotated[str, typer.Argument(help="The request, as someone would type it.")],
    person: Annotated[str, typer.Option("--as", metavar="ID", help="Who asks.")],
    workspace: Workspace = HERE,
    now: Now = None,
    as_json: AsJson = False,
) -> None:
    """Show what a request would do, and why. Nothing is done."""
    from bot.cli.commands.plan import show_plan

    asyncio.run(show_plan(workspace, text, person, now or datetime.now(UTC), as_json=as_json))


@app.command()
def explain(
    workflow: Annotated[str, typer.Argument(help="The workflow's name.")],
    language: Annotated[str, typer.Option(metavar="CODE", help="Such as en or zh.")] = "en",
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Say in plain words what a workflow does, and what its rules are."""
    from bot.cli.commands.explain import explain_workflow

    explain_workflow(workspace, workflow, language, as_json=as_json)


@app.command()
def translate(language: Annotated[str, typer.Argument(help="Such as fr.")], workspace: Workspace = HERE) -> None:
    """Write or update the workspace's catalogue for a language, with every message that can be translated."""
    from bot.cli.commands.translate import write_catalogue

    write_catalogue(workspace, language)


@examples_app.command("list")
def examples_list(workspace: Workspace = HERE, as_json: AsJson = False) -> None:
    """List the phrases that the server has learnt from choices made on cards."""
    from bot.cli.commands.examples import list_examples

    asyncio.run(list_examples(workspace, as_json=as_json))


@examples_app.command("remove")
def examples_remove(example: Annotated[str, typer.Argument(metavar="ID")], workspace: Workspace = HERE) -> None:
    """Forget one."""
    from bot.cli.commands.examples import remove_example

    asyncio.run(remove_example(workspace, example))


@app.command()
def train(workspace: Workspace = HERE) -> None:
    """Fine-tune the embedding model on the workflows' examples. It needs the `semantic` extra."""
    from bot.cli.commands import train as command

    command.train(workspace)


@eval_app.command("routing")
def eval_routing(
    train: Annotated[Path, typer.Option(metavar="FILE", help="The examples: JSON lines of {text, label}.")],
    test: Annotated[Path, typer.Option(metavar="FILE", help="The messages. The label `oos` is out of scope.")],
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Measure how well the workflow is chosen, and show what is confused."""
    from bot.cli.commands.eval_routing import evaluate_routing

    evaluate_routing(workspace, train, test, as_json=as_json)


@eval_app.command("answers")
def eval_answers(
    file: Annotated[Path, typer.Argument(help="JSON lines of {text, answer}. The answer is null if there is none.")],
    documents: Annotated[Path, typer.Option(metavar="DIR", help="The folder of documents to answer from.")],
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Measure how well questions are answered from documents."""
    from bot.cli.commands.eval_answers import evaluate_answers

    evaluate_answers(workspace, documents, file, as_json=as_json)


@eval_app.command("dates")
def eval_dates(
    file: Annotated[Path, typer.Argument(help="JSON lines of {text, now, start, end}.")],
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Measure how well dates and periods are read."""
    from bot.cli.commands.eval_dates import evaluate_dates

    evaluate_dates(file, as_json=as_json)


@eval_app.command("conversations")
def eval_conversations(
    file: Annotated[Path, typer.Argument(help="JSON lines of {as, kind, turns, expect}.")],
    misses: Annotated[bool, typer.Option("--misses", help="Also show each one that went wrong.")] = False,
    workspace: Workspace = HERE,
    now: Now = None,
    as_json: AsJson = False,
) -> None:
    """Play labelled conversations on scratch state, and count those that end as labelled."""
    from bot.testing.conversations.command import evaluate_conversations

    asyncio.run(evaluate_conversations(workspace, file, now or datetime.now(UTC), with_misses=misses, as_json=as_json))


@app.command()
def chat(
    person: Annotated[str | None, typer.Option("--as", metavar="ID", help="Whom to start as.")] = None,
    workspace: Workspace = HERE,
    now: Now = None,
    as_json: AsJson = False,
) -> None:
    """Chat in the terminal as anyone. Only tools marked `sandbox` really write."""
    from bot.cli.commands.chat import run_chat

    asyncio.run(run_chat(workspace, person, now or datetime.now(UTC), as_json=as_json))


@app.command()
def test(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Names, or their starts.")] = None,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Play the workspace's scenarios on scratch state and a virtual clock."""
    from bot.testing.scenarios.command import run_scenarios

    raise typer.Exit(0 if asyncio.run(run_scenarios(workspace, names or [], as_json=as_json)) else 1)


@app.command()
def serve(workspace: Workspace = HERE, now: Now = None) -> None:
    """Run the bot."""
    import uvloop

    from bot.cli.commands.serve import run_server

    uvloop.run(run_server(workspace, now))


@app.command()
def runs(
    status: Annotated[str | None, typer.Option(help="Only runs with this status.")] = None,
    person: Annotated[str | None, typer.Option(metavar="ID", help="Only this person's.")] = None,
    limit: Limit = 50,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """List the server's runs."""
    from bot.cli.commands.history import list_runs

    asyncio.run(list_runs(workspace, limit, status, person, as_json=as_json))


@app.command()
def trace(
    run: Annotated[str, typer.Argument(metavar="ID", help="A run's id, the start of one, or its trace id.")],
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Tell one run's story."""
    from bot.cli.commands.history import show_trace

    asyncio.run(show_trace(workspace, run, as_json=as_json))


@app.command()
def callbacks(
    limit: Limit = 50,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """List what has arrived from the platforms, and what became of it."""
    from bot.cli.commands.history import list_callbacks

    asyncio.run(list_callbacks(workspace, limit, as_json=as_json))


@app.command()
def schema(
    write: Annotated[bool, typer.Option("--write", help="Renew the workspace's .schemas/ instead.")] = False,
    workspace: Workspace = HERE,
    as_json: AsJson = False,
) -> None:
    """Print the JSON Schemas of the YAML files and of the engine's contracts."""
    from bot.cli.output import print_json
    from config.schemas import file_schemas, write_schemas
    from config.workspace import read_settings
    from engine.contracts.schemas import json_schemas

    if write:
        read_settings(workspace)
        write_schemas(workspace)
    else:
        print_json(json_schemas() | file_schemas())


def main() -> None:
    # Nearly all that a command allocates is modules and definitions, which last. Searching them for garbage, while
    # they load and again at exit, took a quarter of its time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    from bot.cli.output import CommandFailed, WrongUsage, print_error
    from config.problems import WorkspaceError

    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="errand")
    except (CommandFailed, WorkspaceError) as error:
        print_error(error)
        raise SystemExit(2 if isinstance(error, WrongUsage) else 1) from None
