"""One spelling for each name, in all of a report's sources."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from config.reports import Report
from engine.contracts.cells import Cells, first_places, mask_of
from engine.executor.kinds.table.folding import SETTLED, all_folded
from engine.executor.kinds.table.headings import folded


class Names:
    def __init__(self, report: Report) -> None:
        # In a file, north and North are one. In a database they may well be two.
        self._folds = any(source.file for source in report.reads.values())
        self._keys = self._spellings = pa.array([], pa.string())

    def spelt(self, batches: Sequence[Cells]) -> list[pa.Array]:
        """For each value of each batch of one column. The first spelling of a name holds."""
        written = [_as_texts(cells) for cells in batches]
        if not self._folds:
            return [cells.texts for cells in written]
        keys = pa.concat_arrays([self._keys, *(all_folded(cells, _key) for cells in written)]).dictionary_encode()
        codes = keys.indices.to_numpy()
        edges = np.cumsum([len(self._keys), *(len(cells.texts) for cells in written)])
        spellings = pa.concat_arrays([self._spellings, *(cells.texts for cells in written)])
        self._keys, self._spellings = keys.dictionary, spellings.take(first_places(codes))
        return [self._spellings.take(part) for part in np.split(codes, edges)[1:-1]]


def _as_texts(cells: Cells) -> Cells:
    """So that 7 from a database matches "7" from an API."""
    is_odd = cells.matching(rf"[^ _{SETTLED}]") | (cells.is_json & ~mask_of(pc.ascii_is_decimal(cells.texts)))
    texts = cells.rewritten(
        lambda cell: None if cell is None else unicodedata.normalize("NFC", str(cell)), is_odd
    ).texts
    return Cells(cells.codes, texts.fill_null(""), np.zeros(len(texts), bool))


def _key(text: str) -> str:
    # `folded` takes an underscore for a space, which is right only for a heading.
    return folded(text.replace("_", "\0"))
