"""Which of a request's files each of its file inputs gets."""

from collections.abc import Mapping, Sequence

from engine.contracts.delivery import Attachment
from engine.contracts.draft import Turn
from engine.i18n import _
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.base import InputType
from engine.orchestrator.inputs.values import Doubt, Heard

_WHICH_FILE = _("I cannot tell which file is which.")


def give_files(
    inputs: Mapping[str, InputType], heard: Heard, turns: Sequence[Turn], files: Sequence[Attachment]
) -> None:
    """A file goes where it was sent, or else to the one input that it fits. Otherwise the requester is asked."""
    kinds = {name: kind for name, kind in inputs.items() if kind.takes_files}
    named = _named(kinds, turns)
    given = {name: [file for file in files if file.name in named.get(name, ())] for name in kinds}
    # A receipt is a line of the request already.
    loose = [file for file in files if not (file.receipt or any(file.name in names for names in named.values()))]
    for file in list(loose):
        if name := _only_place_for(file, kinds):
            given[name].append(file)
            loose.remove(file)
    for name, kind in kinds.items():
        fitting = [[file] for file in loose if kind.takes(file)]
        if given[name]:
            heard[name] = [given[name]]
        elif name in named or heard.get(name) == []:
            heard[name] = []
        elif fitting:
            heard[name] = [Doubt(_WHICH_FILE, fitting)]
        elif loose and not kind.spec.optional:
            # Accepting it says why it will not do.
            heard[name] = [loose[-1:]]
        else:
            heard.pop(name, None)


def _named(kinds: Mapping[str, InputType], turns: Sequence[Turn]) -> dict[str, list[str]]:
    """The names of the files that each input was last given, on a form, by a button or in answer to its question."""
    named: dict[str, list[str]] = {}
    for turn in turns:
        if turn.chosen and turn.asked and turn.asked in kinds:
            named[turn.asked] = str(turn.chosen.value).splitlines()
        for name in kinds.keys() & turn.entries.keys():
            entry = turn.entries[name]
            # An untouched field of a form says nothing of the files that come later.
            if names := entry.splitlines() if isinstance(entry, str) else list(map(str, entry)):
                named[name] = names
            else:
                named.pop(name, None)
    return named


def _only_place_for(file: Attachment, kinds: Mapping[str, InputType]) -> str | None:
    fitting = [kind for kind in kinds.values() if kind.takes(file)]
    if fitting[1:]:
        fitting = [kind for kind in fitting if any(label in normalise(file.name) for label in kind.labels)]
    return fitting[0].name if len(fitting) == 1 else None
