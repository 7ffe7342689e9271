"""Whole columns of names in the form in which they are compared."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from engine.contracts.cells import Cells, mask_of

# The characters that no Unicode form changes, and whose only other case is ASCII's. In RE2's syntax.
SETTLED = r"!-^`-~\x{4e00}-\x{9fff}"


def all_folded(cells: Cells, fold: Callable[[str], str]) -> pa.Array:
    """For each value that is text. Of words in settled characters, `fold` must give just the lower case."""
    lower = Cells(cells.codes, pc.ascii_lower(cells.texts), cells.is_json)
    is_settled = cells.matching(rf"^[{SETTLED}]+(?:[ ][{SETTLED}]+)*$")
    texts = lower.rewritten(fold, ~is_settled & ~cells.is_json & mask_of(cells.texts.is_valid())).texts
    return pc.if_else(cells.is_json, None, texts)
