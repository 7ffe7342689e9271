"""Reading an invoice's figures out to its sender."""

from collections.abc import Sequence
from decimal import Decimal

from config.people import Person
from config.text import Text
from engine.contracts.answer import Provenance
from engine.contracts.delivery import Attachment, Delivery
from engine.contracts.ports import Artifacts
from engine.contracts.receipt import Figures
from engine.contracts.request import Request
from engine.conversation.routed import reply
from engine.documents import ocr_is_installed, read_figures
from engine.i18n import _, pgettext, wording
from engine.i18n.formats import show_date
from engine.i18n.punctuation import COMMA
from engine.orchestrator.inputs.receipt_warnings import show_figure
from engine.run.state.question import Notice

_NO_FILE = _("I have no file from you to read. Send the invoice or receipt, and ask again.")
_UNREADABLE = _("I could not read “{name}” as one valid invoice or receipt, so I will not guess its figures.")
_NO_PHOTOS = _("Reading photos is not set up here. Send it as a PDF, an OFD or an XML file.")
_CREDIT = _("This is a credit (red-letter) invoice. It takes money back, so nothing is owed for it.")
_LACKING = _("I could not read: {labels}.")
_NUMBER, _DATE = pgettext("of an invoice", "Number"), pgettext("of an invoice", "Date")
_SELLER, _NET = pgettext("of an invoice", "Seller"), pgettext("of an invoice", "Amount before tax")
_TAX, _TOTAL = pgettext("of an invoice", "Tax"), pgettext("of an invoice", "Total")


async def read_out(
    files: Sequence[Attachment], request: Request, person: Person, artifacts: Artifacts, kept: Text | None
) -> list[Delivery]:
    """In private, a reply for each file. `kept` says what becomes of one that is no credit."""
    replies = [reply(request, person, wording.IN_PRIVATE, request.place)] if request.place else []
    if not files:
        replies.append(_as_an_answer(reply(request, person, _NO_FILE), Provenance(source="none")))
    for file in files:
        figures = await read_figures(await artifacts.read(file))
        notice = _shown(file, figures) if figures else _unreadable(file)
        if kept and not (figures and figures.is_credit):
            notice = notice.model_copy(update={"notes": [*notice.notes, kept]})
        provenance = Provenance(source="documents", cites=[file.name]) if figures else Provenance(source="none")
        replies.append(_as_an_answer(reply(request, person, notice), provenance))
    return replies


def _shown(file: Attachment, figures: Figures) -> Notice:
    receipt, tax = figures.receipt, figures.tax

    def money(amount: Decimal) -> Text:
        return show_figure(-amount if figures.is_credit else amount, receipt.currency)

    values = [
        (_NUMBER, Text.same(receipt.number) if receipt.number else None),
        (_DATE, show_date(receipt.day) if receipt.day else None),
        (_SELLER, Text.same(figures.seller) if figures.seller else None),
        (_NET, None if tax is None else money(receipt.amount - tax)),
        (_TAX, None if tax is None else money(tax)),
        (_TOTAL, money(receipt.amount)),
    ]
    lacking = [label for label, value in values if value is None]
    return Notice(
        title=Text.same(file.name),
        body=_CREDIT if figures.is_credit else None,
        fields=[(label, value) for label, value in values if value is not None],
        notes=[_LACKING.format(labels=COMMA.join(lacking))] if lacking else [],
    )


def _unreadable(file: Attachment) -> Notice:
    notes = [_NO_PHOTOS] if file.is_image and not ocr_is_installed() else []
    return Notice(body=_UNREADABLE.format(name=file.name), notes=notes)


def _as_an_answer(delivery: Delivery, provenance: Provenance) -> Delivery:
    return delivery.model_copy(update={"message": delivery.message.model_copy(update={"answer": provenance})})
