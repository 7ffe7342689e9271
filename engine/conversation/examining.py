"""Trying files as receipts."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import date

from config.workflows import Receipts
from engine.contracts.delivery import Attachment
from engine.conversation.late_receipts import marked, unproven_requests
from engine.documents import read_receipt
from engine.run.state.run import Run
from engine.state.store import Store


async def examined(
    files: Sequence[Attachment], run: Run, fills: Mapping[str, Receipts], store: Store, today: date
) -> list[Attachment]:
    """Each with its receipt and its identity. `fills` are those of the workflows that the run may be for."""
    files = await asyncio.gather(*(_read(file, store) for file in files))
    earlier = []
    for name, receipts in fills.items() if any(file.receipt for file in files) else ():
        earlier += await unproven_requests(store.runs, run, name, receipts)
    return [marked(file, [*run.attachments, *files], earlier, today) for file in files]


async def _read(file: Attachment, store: Store) -> Attachment:
    if file.identity:
        return file
    content = await store.artifacts.read(file)
    found = {"receipt": await read_receipt(content), "identity": await store.reservations.identity_of(content)}
    return file.model_copy(update=found)
