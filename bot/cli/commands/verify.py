"""`errand verify`."""

from pathlib import Path

from bot.cli.output import print_json
from bot.cli.stores import store_of
from engine.state.db.documents import FORMAT
from engine.state.verifying import read_everything


async def verify_state(root: Path, *, as_json: bool) -> bool:
    async with store_of(root) as store:
        count = await read_everything(store)
        unreadable = list(store.documents.set_aside.values())
    if as_json:
        rows = [{"table": row.table, "key": row.key, "cause": row.cause} for row in unreadable]
        print_json({"format": FORMAT, "rows": count, "unreadable": rows})
    elif unreadable:
        print("\n".join(map(str, unreadable)))
        print(
            f"{len(unreadable):,} of {count:,} rows cannot be read. They are kept, and hold nothing else up. "
            "Upgrade Errand if a newer one wrote them, and otherwise restore a backup."
        )
    else:
        print(f"All {count:,} stored rows can be read.")
    return not unreadable
