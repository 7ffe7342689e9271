"""How a run can end."""

from typing import Literal

# A run is "cancelled" by a later one, after it was done.
Conclusion = Literal["done", "partly_done", "rejected", "expired", "withdrawn", "failed", "cancelled"]
