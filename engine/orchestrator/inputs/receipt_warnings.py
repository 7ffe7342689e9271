"""What a request's files leave unproven about its amount, whether they came before or after it was confirmed."""

from collections.abc import Sequence
from decimal import Decimal

from config.text import Text
from engine.contracts.delivery import Attachment
from engine.contracts.plan import Input
from engine.contracts.receipt import Receipt
from engine.i18n import _
from engine.i18n.formats import show_money
from engine.i18n.punctuation import COMMA

_NOT_READ = _("Not read, so not checked against the amount: {names}.")
_NO_CURRENCY = _("“{name}” shows {figure}, in a currency that could not be read.")
_OTHER_CURRENCY = _("The amount and the receipts ({totals}) are not in one currency.")
_OVER = _("The amount is more than the receipts show ({total}).")
_OVER_THOSE_READ = _("The amount is more than the receipts that were read show ({total}).")
_UNDER = _("The amount is less than the receipts show ({total}).")
_LIKELY_DUPLICATE = _(
    "Likely duplicate: request {id} has already claimed the amount of {names}, with no receipt for it."
)


def show_figure(amount: Decimal, currency: str | None) -> Text:
    return show_money(amount, currency) if currency else Text.same(f"{amount:,}")


def gaps_in(files: Sequence[Attachment]) -> list[Text]:
    """Why no total can be made of these files."""
    unread = [Text.same(file.name) for file in files if file.is_unread]
    gaps = [_NOT_READ.format(names=COMMA.join(unread))] if unread else []
    for file in files:
        if file.receipt and not file.receipt.currency:
            gaps.append(_NO_CURRENCY.format(name=file.name, figure=show_figure(file.receipt.amount, None)))
    return gaps


def receipt_warnings(files: Sequence[Attachment], requested: Input, *, is_less_chosen: bool = True) -> list[Text]:
    return amount_warnings(files, requested, is_less_chosen=is_less_chosen) + _likely_duplicates(files)


def amount_warnings(files: Sequence[Attachment], requested: Input, *, is_less_chosen: bool) -> list[Text]:
    """Asking for less than the receipts show needs no warning if the requester has seen them and chosen that."""
    receipts = [file.receipt for file in files if file.receipt]
    amount, currency = requested.value["amount"], requested.value["currency"]
    total = sum((receipt.amount for receipt in receipts), Decimal(0))
    warnings = gaps_in(files)
    if {receipt.currency for receipt in receipts} - {currency, None}:
        warnings.append(_OTHER_CURRENCY.format(totals=_totals(receipts)))
    elif receipts and amount > total:
        words = _OVER_THOSE_READ if any(file.is_unread for file in files) else _OVER
        warnings.append(words.format(total=_totals(receipts)))
    elif amount < total and not is_less_chosen:
        warnings.append(_UNDER.format(total=_totals(receipts)))
    return warnings


def _likely_duplicates(files: Sequence[Attachment]) -> list[Text]:
    names: dict[str, list[Text]] = {}
    for file in files:
        if file.likely_duplicate_of:
            names.setdefault(file.likely_duplicate_of, []).append(Text.same(file.name))
    return [_LIKELY_DUPLICATE.format(id=run_id, names=COMMA.join(listed)) for run_id, listed in names.items()]


def _totals(receipts: Sequence[Receipt]) -> Text:
    totals: dict[str | None, Decimal] = {}
    for receipt in receipts:
        totals[receipt.currency] = totals.get(receipt.currency, Decimal(0)) + receipt.amount
    return COMMA.join(show_figure(total, currency) for currency, total in totals.items())
