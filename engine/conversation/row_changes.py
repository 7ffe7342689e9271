"""Whether a message adds, changes or removes a row of the open request's list."""

from collections.abc import Sequence

from engine.contracts.draft import Turn
from engine.nlp.acts.reading import is_question
from engine.nlp.rows.edits import read_edits
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.rows.layout import layout_of, rows_in
from engine.orchestrator.inputs.rows.taking import Taking


def changes_rows(
    reader: InputReader, earlier: Sequence[Turn], turn: Turn, *, is_draft: bool, asks_for: str | None, is_named: bool
) -> bool:
    """`asks_for` is the workflow that the message would start by itself, and `is_named` whether it has its keyword."""
    lists = [kind for kind in reader.inputs.values() if kind.columns]
    if not lists:
        return False
    edits = read_edits(turn.text)
    is_plain = any(edit.verb and edit.is_plain for edit in edits)
    if not is_plain and (not is_draft or is_question(normalise(turn.text))):
        return False
    heard = reader.read(earlier)
    for kind in lists:
        taking = Taking(layout_of(kind), heard, turn)
        had_rows = bool(rows_in(heard, kind.name).rows) and not taking.is_dormant
        taking.rest()
        if not taking.is_taken:
            continue
        if asks_for is None:
            return True
        if asks_for != reader.workflow.name:
            return is_plain and (taking.has_named_a_row or not is_named)
        # "Buy 5 chairs" is a new request, and "also buy 5 chairs" is not.
        # Where one line is a request by itself, naming the job again starts another.
        is_added = edits[0].verb == "add" and not (kind.itemises and is_named)
        return is_plain or is_added or (had_rows and not is_named)
    return False
