"""`errand examples list` and `errand examples remove`."""

from dataclasses import asdict
from pathlib import Path

from bot.cli.output import CommandFailed, console, print_json, safe, table_of
from bot.cli.stores import store_of


async def list_examples(root: Path, *, as_json: bool) -> None:
    async with store_of(root) as store:
        examples = await store.examples.all()
    if as_json:
        print_json([asdict(example) | {"at": example.at.isoformat()} for example in examples])
        return
    table = table_of("Id", "Workflow", "From", "Phrase")
    for example in examples:
        table.add_row(example.id, example.workflow, example.owner.removeprefix("person:"), safe(example.text))
    console().print(table if examples else "Nothing has been learnt yet.")


async def remove_example(root: Path, example_id: str) -> None:
    async with store_of(root) as store:
        if not await store.examples.remove(example_id):
            raise CommandFailed(f"There is no example `{example_id}`. `errand examples list` shows their ids.")
    print("Removed. A running server forgets it at its next message.")
