"""Sharing a message among inputs that could hear the same words, once the cues have had their say."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from config.lazy import lazy_pattern
from engine.contracts.draft import Turn
from engine.i18n import _
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.base import NO_VALUE, InputType
from engine.orchestrator.inputs.cues import Mark
from engine.orchestrator.inputs.values import Doubt, Heard, Unusable

_WHOSE = _("I cannot tell whether that is for “{label}”.")
_OLD, _NEW = "(?P<old>[^,，]{1,60}?)", "(?P<new>[^,，]{1,60}?)"
_SORRY = r"(?:(?:(?:no|sorry|oops|actually|please)\b|不对|抱歉|其实|[说写打弄搞]?错了|不好意思|哎呀|[哦啊噢])[,， ]*)*"
_VERDICT = r"(?:wrong|no good|off|cancelled|a typo|not enough|too \w+|(?:won|doesn|isn)['’]?t \w+)"
_THE_REST_STAYS = r"(?:[,，.] ?[^,，0-9]{0,20}(?:不变|照旧|不动|一样|unchanged|the same|as before)| ?, ?same \w+)?"
_REPLACEMENTS = [
    lazy_pattern(rf"(?i){_SORRY}{pattern}{_THE_REST_STAYS}[.。! ]*")
    for pattern in (
        f"(?:change|switch|move) (?:it )?(?:from )?{_OLD} to {_NEW}",
        f"(?:it['’]?s |it is |it should be |make it )?{_NEW},? (?:not|instead of) {_OLD}",
        f"(?:it['’]?s |it is )?not {_OLD}(?:, (?:but )?| but ){_NEW}",
        f"[把从将]?{_OLD}[改换][成为到]{_NEW}",
        f"不是{_OLD}[,， ]*而?是{_NEW}",
        f"(?:应该)?是{_NEW}[,， ]*而?不是{_OLD}",
        f"(?:the )?{_OLD}(?:['’]s| is| was)? {_VERDICT}[,.;] (?:say |make it |it['’]?s |it is )?{_NEW}(?: now)?",
        f"{_OLD}(?:是|怕|可能|好像)?(?:[写打说记弄]?错[了的]|不[行够对]了?|取消了)"
        f"[,， ]+(?:应该是?|换成?|改成?)?{_NEW}吧?",
        f"(?:(?:it['’]?s |it is )?not |不是){_OLD}(?P<new>)",
    )
]
# With these, the old value may still be wanted.
_BOTH = lazy_pattern(r"\b(?:and|or|too|also|plus|as well|another|more|add|keep|still|stay)\b|[和或也加还再跟与就、+]")
_STRIKES = [
    lazy_pattern(rf"{_SORRY}{pattern}[了吧]?[.。! ]*")
    for pattern in (
        "(?:(?:there (?:is|are) )?no|without|remove|drop|clear|delete|leave out) (?:the |any )?(?P<label>.{1,40}?)",
        "(?:没有?|无|不要|不用|不需要|不填|去掉|删掉|删除|清空)(?:任何)?(?P<label>.{1,40}?)",
        "把?(?P<label>.{1,40}?)(?:去掉|删掉|清空|不要|不用|不填|没有|改[成为]无)",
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


def as_replacement(
    turn: Turn, inputs: Mapping[str, InputType], rivals: Collection[str], heard: Heard, read: Callable[[Turn], Heard]
) -> Turn:
    """ "Change Leeds to York" is an answer for the one input that has Leeds, though it reads like a journey.

    "Not Leeds" is an answer with no value, so that the input is asked for again.
    """
    words: re.Match[str] | None = next(filter(None, (pattern.fullmatch(turn.text) for pattern in _REPLACEMENTS)), None)
    if words is None:
        return turn

    def has_the_old_value(name: str) -> bool:
        if inputs[name].columns or not heard.get(name):
            return False
        old = read(Turn(at=turn.at, text=words["old"], asked=name)).get(name, [])
        return _are_alike(inputs[name], old, heard[name], turn) or [normalise(words["old"])] == [
            normalise(str(value)) for value in heard[name]
        ]

    holders = list(filter(has_the_old_value, inputs))
    if len(holders) != 1:
        return turn
    # Only a rival needs help with a value that it hears anyway, and a text would take its cue for part of the value.
    needs_help = holders[0] in rivals and not inputs[holders[0]].takes_whole_answer
    found = read(turn).get(holders[0])
    if not needs_help and found and not _are_alike(inputs[holders[0]], found, heard[holders[0]], turn):
        return turn
    return Turn(at=turn.at, text=words["new"], asked=holders[0])


def _are_alike(kind: InputType, some: Sequence[Any], others: Sequence[Any], turn: Turn) -> bool:
    """Whether they give the same value, as 86 and 86元 do."""
    if list(some) == list(others):
        return True
    both = [*some, *others]
    if len(some) != 1 or len(others) != 1:
        return False
    if any(one is None or isinstance(one, Doubt) or kind.doubt_about(one) for one in both):
        return False
    try:
        return len({kind.accept(one, kind.setting.today(turn.at)).typed for one in both}) == 1
    except Unusable:
        return False


def without_the_old(later: Heard, heard: Heard, inputs: Mapping[str, InputType], turn: Turn) -> Heard:
    """Of a correction's two values, the one that the input has already only says what is replaced: 一天不够，给三天."""

    def meant(name: str, found: list[Any]) -> list[Any]:
        if len(found) != 2:
            return found
        new = [one for one in found if not _are_alike(inputs[name], [one], heard.get(name, []), turn)]
        return new if len(new) == 1 else found

    return later if _BOTH.search(normalise(turn.text)) else {name: meant(name, found) for name, found in later.items()}


def struck_out(text: str, inputs: Mapping[str, InputType]) -> list[str]:
    """The optional input that normalised text only denies by its label: "no deposit", 没有风险点."""
    words = next(filter(None, (pattern.fullmatch(text) for pattern in _STRIKES)), None)
    if words is None:
        return []
    forms = {words["label"], words["label"].removesuffix("s")}
    named = [kind for kind in inputs.values() if forms.intersection([*kind.whole_labels, *kind.labels])]
    return [kind.name for kind in named if kind.spec.optional and not kind.takes_files] if len(named) == 1 else []


def amended(kind: InputType, candidate: Any, earlier: Sequence[Any], *, in_one_message: bool) -> Any:
    """As the input's own `amended`, for a candidate that may be a doubt."""
    earlier = [value for value in earlier if not isinstance(value, Doubt)]
    if not isinstance(candidate, Doubt):
        return kind.amended(candidate, earlier, in_one_message=in_one_message)
    offers = [kind.amended(offer, earlier, in_one_message=in_one_message) for offer in candidate.offers]
    # A value that may be another input's must not push out the one that this input has.
    kept = earlier if candidate.is_unplaced else []
    return replace(candidate, offers=[offer for offer in (*kept, *offers) if offer not in (None, NO_VALUE)])
