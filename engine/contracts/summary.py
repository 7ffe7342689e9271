"""An earlier request, as far as a later one needs to know it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from config.text import Text
from config.workflows import RECEIPTS
from engine.contracts.plan import Input


@dataclass(frozen=True)
class Summary:
    id: str
    workflow: str
    status: str
    requester: str
    made_at: datetime
    inputs: Mapping[str, Input]

    @cached_property
    def values(self) -> dict[str, Any]:
        return {name: given.value for name, given in self.inputs.items()}

    def line(self, mask: str) -> Text:
        """Its inputs on one line that anyone may read, with `mask` for each that is sensitive."""
        shown = (words for _label, words in for_anyone(self.inputs, mask))
        return Text.same(" · ").join(shown).map(lambda words: " ".join(words.split()))


def for_anyone(inputs: Mapping[str, Input], mask: str) -> list[tuple[Text, Text]]:
    """Each label with its value. Receipts are left out, since they would give away a sensitive amount."""
    kept = (given for name, given in inputs.items() if name != RECEIPTS)
    return [(given.label, Text.same(mask) if given.is_sensitive else given.shown) for given in kept]
