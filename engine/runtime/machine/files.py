"""Files that the requester sends with a request, or just before or after it."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from config.fields import COMMA, Text
from engine.collaboration import wording
from engine.contracts.events import Attached
from engine.contracts.question import Notice
from engine.contracts.receipt import Receipt
from engine.contracts.request import MAX_FILES
from engine.runtime.machine import approvals, drafting
from engine.runtime.machine.step import Step


def attached(step: Step, event: Attached) -> None:
    run = step.run
    if event.id in run.applied or run.contact is None:
        return
    if not run.can_take_files:
        step.reply(event.id, run.contact, run.via, wording.TOO_LATE.format(id=run.id))
        return
    run.applied.append(event.id)
    before = len(run.attachments)
    for attachment in event.attachments[: MAX_FILES - before]:
        if any(attachment.name == other.name for other in run.attachments):
            name = PurePosixPath(attachment.name)
            attachment = attachment.model_copy(update={"name": f"{name.stem}-{len(run.attachments) + 1}{name.suffix}"})
        run.attachments.append(attachment)
    added = run.attachments[before:]
    step.record("attached", by=str(run.principal), files=[attachment.name for attachment in added])
    if len(added) < len(event.attachments):
        step.tell_requester(Notice(body=wording.TOO_MANY_FILES.format(limit=MAX_FILES)))
    if receipts := drafting.receipts_in(added):
        if run.status == "draft" and run.draft:
            step.close_all(wording.REPLACED)
            drafting.plan_again(step, receipts)
            return
        if run.status == "running":
            _claim_late(step, receipts.values(), event.taken)
    if added and run.status == "running":
        # The open card's list of files, and its warning of a missing one, are now out of date.
        approvals.review(step)
    listed = COMMA.join(Text.same(attachment.name) for attachment in added)
    # With no card open, the next one lists them.
    if added and run.open_questions and not run.ending:
        step.tell_requester(Notice(body=wording.ATTACHED.format(names=listed)))
    for question in run.open_questions if added and not run.ending else []:
        for person in question.awaited if question.kind == "approval" else []:
            step.tell(
                person, Notice(body=wording.ADDED_BY.format(name=run.contact.name, names=listed)), goes_with=question.id
            )
            step.send_files(person, added, question.id)


def _claim_late(step: Step, receipts: Iterable[Receipt], taken: list[str]) -> None:
    """A receipt sent after confirming changes no amount, and still counts as claimed."""
    for receipt in receipts:
        if receipt.identity in taken:
            step.end("rejected", wording.INVOICE_TAKEN.format(number=receipt.number))
        elif receipt.identity and receipt.identity not in step.run.invoices:
            step.run.invoices.append(receipt.identity)
