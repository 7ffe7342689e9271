"""Receipts that may belong to an earlier request of the same person's, which went ahead without them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from config.workflows import Receipts
from engine.contracts.delivery import Attachment
from engine.contracts.receipt import Receipt
from engine.run.machine.files import input_of
from engine.run.state.run import Run
from engine.state.db.tables import runs
from engine.state.repositories.runs import Runs

_MOST_RUNS_READ = 30
# A request that names no day is dated when it is made, which may be after a long weekend.
_NEAR = timedelta(days=5)


@dataclass(frozen=True)
class Unproven:
    """A request that is under way or done, for more than its receipts show."""

    run_id: str
    day: date
    currency: str
    # The whole of it, and the part that has no receipt.
    amounts: tuple[Decimal, Decimal]

    def is_matched_by(self, receipts: Sequence[Receipt], today: date) -> bool:
        if any(receipt.currency != self.currency for receipt in receipts):
            return False
        is_near = any(abs((receipt.day or today) - self.day) <= _NEAR for receipt in receipts)
        return is_near and sum(receipt.amount for receipt in receipts) in self.amounts


async def unproven_requests(stored: Runs, run: Run, workflow: str, fills: Receipts) -> list[Unproven]:
    """Among the newest others of this run's requester."""
    others = await stored.newest(
        _MOST_RUNS_READ,
        runs.c.owner == str(run.principal),
        runs.c.workflow == workflow,
        runs.c.status.in_(("running", "done", "partly_done")),
        runs.c.id != run.id,
    )
    return list(filter(None, (_as_unproven(other, fills) for other in others)))


def marked(file: Attachment, beside: Sequence[Attachment], earlier: Sequence[Unproven], today: date) -> Attachment:
    """With the request that it may be the receipt of, alone or together with the other files."""
    if not file.receipt:
        return file
    together = [file.receipt, *(other.receipt for other in beside if other.receipt and not other.is_copy_of(file))]
    groups = ([file.receipt], together)
    found = (request.run_id for group in groups for request in earlier if request.is_matched_by(group, today))
    return file.model_copy(update={"likely_duplicate_of": next(found, None)})


def _as_unproven(run: Run, fills: Receipts) -> Unproven | None:
    money, dated = input_of(run, fills.amount), input_of(run, fills.date)
    # The workflow may have had other inputs then.
    if not (money and isinstance(money.value, dict)):
        return None
    amount, currency = money.value["amount"], money.value["currency"]
    receipts = [file.receipt for file in run.attachments if file.receipt and file.receipt.currency in (currency, None)]
    without_receipt = amount - sum(receipt.amount for receipt in receipts)
    day = dated.value if dated and isinstance(dated.value, date) else run.created_at.date()
    return Unproven(run.id, day, currency, (amount, without_receipt)) if without_receipt > 0 else None
