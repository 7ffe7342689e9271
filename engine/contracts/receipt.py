"""What was read from a receipt or an invoice."""

from datetime import date
from decimal import Decimal

from engine.contracts.base import Contract


class Receipt(Contract):
    # The total, tax included. A file whose total cannot be read for certain is no receipt.
    amount: Decimal
    currency: str | None = None
    day: date | None = None
    number: str | None = None
    # The same for every copy of one invoice, and for no other. None if the number alone cannot tell.
    identity: str | None = None
    # What was bought, in the receipt's own words.
    description: str = ""

    def is_copy_of(self, other: "Receipt") -> bool:
        """Without a number, two fares of one price on one day are still two."""
        return self.identity == other.identity if self.identity else self.number is not None and self == other


class Figures(Contract):
    """What is read out of an invoice. Those of a credit are given without their sign."""

    receipt: Receipt
    seller: str = ""
    tax: Decimal | None = None
    is_credit: bool = False
