"""Sharing a message among inputs that could hear the same words, once the cues have had their say."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from config.lazy import lazy_pattern
from engine.contracts.draft import Turn
from engine.i18n import _
from engine.orchestrator.inputs.base import Doubt, Heard, InputType
from engine.orchestrator.inputs.cues import Mark

_WHOSE = _("I cannot tell whether that is for “{label}”.")
_OLD, _NEW = "(?P<old>[^,，]{1,60}?)", "(?P<new>[^,，]{1,60}?)"
_REPLACEMENTS = [
    lazy_pattern(rf"(?i)(?:(?:no|sorry|oops|actually|please|不对|抱歉)[,， ]*)*{pattern}[.。! ]*")
    for pattern in (
        f"(?:change|switch|move) (?:it )?(?:from )?{_OLD} to {_NEW}",
        f"(?:it['’]?s |make it )?{_NEW},? (?:not|instead of) {_OLD}",
        f"not {_OLD}(?:, (?:but )?| but ){_NEW}",
        f"[把从将]?{_OLD}[改换][成为到]{_NEW}",
        f"不是{_OLD}[,， ]*而?是{_NEW}",
    )
]


def is_closed_to(other: InputType, owner: InputType) -> bool:
    """Whether the words that a cue gave to their owner cannot be the other input's."""
    return owner is not other and (owner.family == other.family or owner.takes_whole_answer)


def marked_or_heard(kind: InputType, marks: Sequence[Mark], heard: list[Any]) -> list[Any]:
    """For an input without rivals. One value in the whole message may say more than a cue marks: 3 days from Monday."""
    if len(heard) == 1 and not any(mark.is_new for mark in marks):
        return heard
    return [candidate for mark in marks for candidate in mark.candidates] or heard


def unmarked(kind: InputType, heard: list[Any]) -> list[Any]:
    """For values that no cue gives to this input or to its rivals. An input with cues has them offered."""
    is_sole = (
        sum(other.spec.type == kind.spec.type and not other.spec.computed for other in kind.siblings.values()) == 1
    )
    if is_sole and all(map(kind.is_unmistakable, heard)):
        return heard
    if not kind.cues:
        return []
    values = [value for value in heard if not (isinstance(value, Doubt) or kind.doubt_about(value))]
    return [Doubt(_WHOSE.format(label=kind.spec.label), values, is_unplaced=True)] if values else []


def is_unplaced(candidates: Sequence[Any]) -> bool:
    return bool(candidates) and all(isinstance(doubt, Doubt) and doubt.is_unplaced for doubt in candidates)


def as_replacement(turn: Turn, rivals: Mapping[str, InputType], heard: Heard, read: Callable[[Turn], Heard]) -> Turn:
    """ "Change Leeds to York" is an answer for the one input that has Leeds, though it reads like a journey."""
    matches = (pattern.fullmatch(turn.text) for pattern in _REPLACEMENTS)
    words: re.Match[str] | None = next(filter(None, matches), None) if rivals else None
    if words is None:
        return turn
    holders = [
        name
        for name in rivals
        if heard.get(name) and read(Turn(at=turn.at, text=words["old"], asked=name)).get(name) == heard[name]
    ]
    return Turn(at=turn.at, text=words["new"], asked=holders[0]) if len(holders) == 1 else turn


def amended(kind: InputType, candidate: Any, earlier: Sequence[Any], *, in_one_message: bool) -> Any:
    """As the input's own `amended`, for a candidate that may be a doubt."""
    earlier = [value for value in earlier if not isinstance(value, Doubt)]
    if not isinstance(candidate, Doubt):
        return kind.amended(candidate, earlier, in_one_message=in_one_message)
    offers = [kind.amended(offer, earlier, in_one_message=in_one_message) for offer in candidate.offers]
    # A value that may be another input's must not push out the one that this input has.
    kept = earlier if candidate.is_unplaced else []
    return replace(candidate, offers=[offer for offer in (*kept, *offers) if offer is not None])
