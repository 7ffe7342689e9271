"""What a request's files leave unproven about its amount, whether they came before or after it was confirmed."""

from collections.abc import Sequence
from decimal import Decimal

from config.fields import COMMA, Text
from engine.contracts.delivery import Attachment
from engine.contracts.plan import Input
from engine.contracts.receipt import Receipt
from engine.nlp.money import show_money

_NOT_READ = Text(
    en="Not read, so not checked against the amount: {names}.", zh="以下附件未能识别，没有与金额核对：{names}。"
)
_NO_CURRENCY = Text(
    en="“{name}” shows {figure}, in a currency that could not be read.",
    zh="“{name}”的票面金额为 {figure}，币种未能识别。",
)
_OTHER_CURRENCY = Text(
    en="The amount and the receipts ({totals}) are not in one currency.", zh="金额与票据（{totals}）的币种不一致。"
)
_OVER = Text(en="The amount is more than the receipts show ({total}).", zh="金额大于票据合计（{total}）。")
_OVER_THOSE_READ = Text(
    en="The amount is more than the receipts that were read show ({total}).", zh="金额大于已识别的票据合计（{total}）。"
)
_UNDER = Text(en="The amount is less than the receipts show ({total}).", zh="金额小于票据合计（{total}）。")
_LIKELY_CLAIMED = Text(
    en="Likely duplicate: request {id} has already claimed the amount of {names}, with no receipt for it.",
    zh="疑似重复报销：单号 {id} 已报销过与 {names} 相同的金额，当时没有对应的票据。",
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


def receipt_warnings(files: Sequence[Attachment], claimed: Input, *, is_less_chosen: bool = True) -> list[Text]:
    return amount_warnings(files, claimed, is_less_chosen=is_less_chosen) + _likely_claimed(files)


def amount_warnings(files: Sequence[Attachment], claimed: Input, *, is_less_chosen: bool) -> list[Text]:
    """Claiming less than the receipts show needs no warning if the requester has seen them and chosen that."""
    receipts = [file.receipt for file in files if file.receipt]
    amount, currency = claimed.value["amount"], claimed.value["currency"]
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


def _likely_claimed(files: Sequence[Attachment]) -> list[Text]:
    names: dict[str, list[Text]] = {}
    for file in files:
        if file.likely_claimed_in:
            names.setdefault(file.likely_claimed_in, []).append(Text.same(file.name))
    return [_LIKELY_CLAIMED.format(id=run_id, names=COMMA.join(listed)) for run_id, listed in names.items()]


def _totals(receipts: Sequence[Receipt]) -> Text:
    totals: dict[str | None, Decimal] = {}
    for receipt in receipts:
        totals[receipt.currency] = totals.get(receipt.currency, Decimal(0)) + receipt.amount
    return COMMA.join(show_figure(total, currency) for currency, total in totals.items())
