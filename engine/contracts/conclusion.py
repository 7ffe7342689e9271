"""How a run can end."""

from typing import Literal

Conclusion = Literal["done", "partly_done", "rejected", "expired", "withdrawn", "failed"]
