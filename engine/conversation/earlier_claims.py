"""Receipts whose money the same person may have claimed already, without them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from config.workflows import Receipts
from engine.contracts.delivery import Attachment
from engine.contracts.receipt import Receipt
from engine.run.machine.files import claimed_in
from engine.run.state.run import Run
from engine.state.db.tables import runs
from engine.state.repositories.runs import Runs

_MOST_CLAIMS_READ = 30
# A claim that names no day is dated when it is made, which may be after a long weekend.
_NEAR = timedelta(days=5)


@dataclass(frozen=True)
class BareClaim:
    """One that is under way or paid, for more than its receipts show."""

    run_id: str
    day: date
    currency: str
    # The whole of it, and the part that has no receipt.
    amounts: tuple[Decimal, Decimal]

    def may_be_for(self, receipts: Sequence[Receipt], today: date) -> bool:
        if any(receipt.currency != self.currency for receipt in receipts):
            return False
        is_near = any(abs((receipt.day or today) - self.day) <= _NEAR for receipt in receipts)
        return is_near and sum(receipt.amount for receipt in receipts) in self.amounts


async def bare_claims(stored: Runs, run: Run, workflow: str, fills: Receipts) -> list[BareClaim]:
    """Among the newest others of this run's requester."""
    others = await stored.newest(
        _MOST_CLAIMS_READ,
        runs.c.owner == str(run.principal),
        runs.c.workflow == workflow,
        runs.c.status.in_(("running", "done", "partly_done")),
        runs.c.id != run.id,
    )
    return [claim for other in others if (claim := _as_bare_claim(other, fills))]


def marked(file: Attachment, beside: Sequence[Attachment], claims: Sequence[BareClaim], today: date) -> Attachment:
    """With the claim that it may be the receipt of, alone or together with the request's other files."""
    if not file.receipt:
        return file
    together = [file.receipt, *(other.receipt for other in beside if other.receipt and not other.is_copy_of(file))]
    groups = ([file.receipt], together)
    found = (claim.run_id for group in groups for claim in claims if claim.may_be_for(group, today))
    return file.model_copy(update={"likely_claimed_in": next(found, None)})


def _as_bare_claim(run: Run, fills: Receipts) -> BareClaim | None:
    claimed, dated = claimed_in(run, fills.amount), claimed_in(run, fills.date)
    # The workflow may have had other inputs then.
    if not (claimed and isinstance(claimed.value, dict)):
        return None
    amount, currency = claimed.value["amount"], claimed.value["currency"]
    receipts = [file.receipt for file in run.attachments if file.receipt and file.receipt.currency in (currency, None)]
    unproven = amount - sum(receipt.amount for receipt in receipts)
    day = dated.value if dated and isinstance(dated.value, date) else run.created_at.date()
    return BareClaim(run.id, day, currency, (amount, unproven)) if unproven > 0 else None
