"""What to type, and what to have ready, in order to make a request, change it or cancel it."""

from collections.abc import Iterator

from config.text import Text
from config.workflows import Workflow
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from engine.orchestrator.inputs.base import MAX_CHOICES_SHOWN, InputType
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.planning.explanation import Explanation, examples_of

_SAY = _("Just tell me, for example: “{example}”")
_NEEDS = _("I will need: {inputs}.")
_MAY_HAVE = _("Where it applies, also: {inputs}.")
_WITH_CHOICES = _("{label} ({choices})")
_A_FILE = _("{label} (a file)")
_RECEIPTS = _("You can attach the receipts, and I will read them.")
CHANGE = _("While it is under way, say “amend” and its reference. It is then approved again from the start.")
WITHDRAW = _("While it is under way, say “withdraw” and its reference.")
REFERENCES = _("Say “my requests” to see their references.")
_CHANGE_LATER = _("Once it is done, cancel it and make a new request.")
_CANCEL_LATER = _("Once it is done, say “cancel” and its reference, or which one you mean.")
_STANDS = _("Once it is done, it cannot be changed or cancelled here.")
_UNTIL = _("That can be done only up to a time that is set by “{labels}”.")


def making(reader: InputReader) -> Iterator[Text]:
    workflow = reader.workflow
    yield _SAY.format(example=examples_of(workflow)[0])
    given = [kind for kind in reader.inputs.values() if not (kind.spec.computed or kind.itemises)]
    needed = [kind for kind in given if not (kind.spec.optional or kind.spec.when)]
    others = [_needed(kind) for kind in given if kind not in needed]
    others += [_A_FILE.format(label=document.label) for document in workflow.documents.values()]
    if needed:
        yield _NEEDS.format(inputs=COMMA.join(map(_needed, needed)))
    if others:
        yield _MAY_HAVE.format(inputs=COMMA.join(others))
    # The question for such an input is where a workspace says when it is required.
    yield from (kind.spec.ask for kind in given if kind.spec.required_when and kind.spec.ask)
    if workflow.receipts:
        yield _RECEIPTS


def taking_back(workflow: Workflow, explanation: Explanation, *, to_change: bool) -> Iterator[Text]:
    yield CHANGE if to_change else WITHDRAW
    if not workflow.cancel:
        yield _STANDS
    else:
        yield from [_CHANGE_LATER] if to_change else []
        yield _CANCEL_LATER
        if workflow.cancel.until and (labels := explanation.labels_in(workflow.cancel.until)):
            yield _UNTIL.format(labels=labels)
    yield REFERENCES


def _needed(kind: InputType) -> Text:
    if kind.takes_files:
        return _A_FILE.format(label=kind.spec.label)
    parts = [column.spec.label for column in kind.columns.values()]
    is_short = len(kind.terms) <= MAX_CHOICES_SHOWN
    choices = [term.label for term in kind.terms] if is_short and kind.is_closed_list else []
    if parts or choices:
        return _WITH_CHOICES.format(label=kind.spec.label, choices=Text.same(" / ").join(parts or choices))
    return kind.spec.label
