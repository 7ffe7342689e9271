"""What people type to add, change or remove a row: "remove line 2", "make it 25 monitors", 第2行数量改成5."""

import re
from dataclasses import dataclass
from typing import Literal

from config.lazy import lazy_pattern
from engine.nlp.folding import Folded
from engine.nlp.numbers import number_of
from engine.nlp.when.words import L, R, count_of

LAST = -1
_N = r"(?:[0-9]{1,3}(?![0-9]|\.[0-9]|,[0-9])|[一二三四五六七八九十]{1,3})"
_NTH = "first|second|third|fourth|fifth|last"
_MORE = rf"(?:(?:, ?| and | ?[、和&] ?)第?{_N}(?= ?(?:[行条项笔张,、和&.。]|and|$)))*"
_LINE = lazy_pattern(
    rf"(?:{L}(?:of|on|in|for) )?(?:(?:{L}(?:lines?|rows?)|^(?:receipt|item|no\.|#)) ?(?P<en>{_N}{_MORE})[张行条笔个]?"
    rf"|第 ?(?P<zh>{_N}(?:[行条项笔张]?[、和,]第?{_N}(?=[行条项笔张、和]))*)(?:[张行条笔个项]|(?![天次周代批]))"
    rf"|{L}(?:the )?(?P<nth>{_NTH}) (?:line|row|one|item){R}|(?P<last>最后一?[行条项笔个]))(?:'s|的)?"
)
_PLEASE = (
    r"(?:(?:(?:please|pls|oh|ok|okay|yes|but|and|then|can you|could you|let's|i'd like to|i want to)\b"
    r"|请|麻烦|帮我|哦|对了|好的?|不过|但是?|然后|并且?)[ ,]*)*"
)
_SORRY = r"(?:(?:no|sorry|oops|actually|wait|i meant?)\b|不对|不好意思|抱歉|[说写弄]?错了|其实)[ ,:]*"
_OPENING = lazy_pattern(rf"{_PLEASE}(?P<sorry>(?:{_SORRY})*){_PLEASE}")
_REMOVES = (
    r"(?:remove|delete|drop|scrap|cancel|forget(?: about)?|take (?:off|out)|(?:i |we )?don['’]?t (?:need|want))\b"
)
_REMOVE_BEFORE = lazy_pattern(rf"(?:{_REMOVES}|删[除掉去]?|去掉|移除|取消|不要|减[少掉去]?|少[买要]) ?")
_REMOVE_AFTER = lazy_pattern(
    r"(?:take |把)?(?P<words>.+?)(?: off| out|先?(?:删[除掉了]|去掉|取消|不[要买报用需]要?)[了吧]*)"
)
_NO_MORE = lazy_pattern(r"(?:actually,? )?(?:no|without(?: the)?) (?P<words>[a-z][a-z -]+)")
_ADD = lazy_pattern(
    r"(?:(?P<plain>(?:also )?add\b|[再另外]*(?:[添增追]?加上?(?![班湿热急密油])|补上?(?![卡光])))"
    r"|(?:i |we )?also\b|plus\b|\+|(?=another\b)|还[有要]|另外|再(?!生)|(?=\w+ more\b)) ?"
)
_CHANGE = lazy_pattern(
    r"(?:(?:change|make|set|update|swap|replace|correct|increase|reduce)(?: (?:it|that)(?: to)?)?\b|把) ?"
)
_REPRICED = lazy_pattern(
    r"(?:the |their )?(?:price|quote|cost|it)(?:['’]s| has| is)? "
    r"(?:(?:gone|went|come|came) (?:up|down)|changed|dropped)"
    r"(?: to| now)?[ ,.:-]+(?:(?:it['’]?s |it is )?now )?|(?:价格|报价)?(?:[涨降]价?[了到]|变了)[ ,:]*(?:现在是?)?"
)
_BECOMES = (
    rf"(?P<plainly> to | with |改[成为到]|换成|变成|[调增减][整加少]?[成为到]|{L}should be |应该?[是为]|改(?=[0-9]))"
)
_CONNECTIVE = lazy_pattern(rf"{_BECOMES}|{L}(?:is|are|was|were) |:|只?报(?=[0-9¥£$])|只要|是")
_NEXT_EDIT = lazy_pattern(r"(?:[,;。] ?|\. )(?:and )?| and |然后|并且")
# What follows replaces what was said before it.
SECOND_THOUGHT = lazy_pattern(
    r"[,， .。…-]+(?:[哦啊]?不[对對]|[说說写寫][错錯]了|(?:sorry,? )?I meant?|no,? wait|no,? sorry)(?![a-z])[,， :]*",
    re.IGNORECASE,
)
_ENDING = lazy_pattern(r"(?:[ ,.。!吧]|\b(?:please|thanks|instead|too|as well|after all)\b|谢谢)*$")


@dataclass(frozen=True)
class Edit:
    """Its words are as they were typed."""

    # None if the words do not say what is to be done with them.
    verb: Literal["add", "change", "remove"] | None
    whole: str
    # Counted from 1, or LAST.
    lines: tuple[int, ...] = ()
    # What is to be changed or removed, and what is to be added or put in its place.
    target: str = ""
    value: str = ""
    # False with a word such as "also" or "is", which may begin something else.
    is_plain: bool = True

    def places(self, count: int) -> list[int] | None:
        """Where its lines are among so many, or None if one of them is not there."""
        places = [count - 1 if line == LAST else line - 1 for line in self.lines]
        return places if all(0 <= place < count for place in places) else None


def read_edits(typed: str) -> list[Edit]:
    """Each of them, in a message such as "remove the docks and add 2 mice"."""
    folded = Folded(typed)
    starts, ends = [0], []
    for joint in _NEXT_EDIT.finditer(folded.text):
        following = _NEXT_EDIT.split(folded.text[joint.end() :])[0]
        so_far = folded.text[starts[-1] : joint.start()]
        edit = read_edit(following)
        if edit.verb and (edit.is_plain or edit.verb == "add") and not _OPENING.fullmatch(so_far):
            ends.append(joint.start())
            starts.append(joint.end())
    stretches = zip(starts, [*ends, len(folded.text)], strict=True)
    return [read_edit(typed[folded.as_typed(start, end)]) for start, end in stretches if start < end]


def read_edit(typed: str) -> Edit:
    folded = Folded(typed)
    text = folded.text

    def as_typed(start: int, end: int) -> str:
        return typed[folded.as_typed(start, end)].strip() if start < end else ""

    opening, ending = _OPENING.match(text, len(text) - len(text.lstrip())), _ENDING.search(text)
    assert opening and ending
    start, end = opening.end(), max(opening.end(), ending.start())
    if removal := _REMOVE_BEFORE.match(text, start, end):
        return Edit("remove", typed, *_without_lines(as_typed(removal.end(), end)))
    if removal := _REMOVE_AFTER.fullmatch(text, start, end):
        return Edit("remove", typed, *_without_lines(as_typed(*removal.span("words"))))
    if refusal := _NO_MORE.fullmatch(text, len(text) - len(text.lstrip()), end):
        return Edit("remove", typed, target=as_typed(*refusal.span("words")), is_plain=False)
    if addition := _ADD.match(text, start, end):
        return Edit("add", typed, value=as_typed(addition.end(), end), is_plain=bool(addition["plain"]))
    if (repriced := _REPRICED.match(text, start, end)) and repriced.end() < end:
        return Edit("change", typed, value=as_typed(repriced.end(), end))
    change = _CHANGE.match(text, start, end)
    lines, words = _without_lines(as_typed(change.end() if change else start, end))
    target, value, is_plain = _sides(words)
    is_plain = bool(is_plain or change or lines or opening["sorry"])
    if is_plain or target:
        return Edit("change", typed, lines, target, value, is_plain)
    is_joined_on = re.search(r"\band\b", opening[0])
    return Edit("add" if is_joined_on else None, typed, value=value, is_plain=False)


def _without_lines(typed: str) -> tuple[tuple[int, ...], str]:
    folded = Folded(typed)
    if not (line := _LINE.search(folded.text)):
        return (), typed
    if line["last"] or line["nth"]:
        lines = [count_of(line["nth"] or "last")]
    else:
        lines = [int(number_of(number) or 0) for number in re.findall(_N, line["en"] or line["zh"])]
    place = folded.as_typed(*line.span())
    return tuple(lines), f"{typed[: place.start]} {typed[place.stop :]}"


def _sides(typed: str) -> tuple[str, str, bool]:
    """What stands before and after "to" or 改成, and whether that word plainly says that something changes."""
    folded = Folded(f" {typed}")
    if not (joint := _CONNECTIVE.search(folded.text)):
        return "", typed.strip(), False
    place = folded.as_typed(*joint.span())
    is_plain = joint["plainly"] not in (None, " to ", " with ")
    return f" {typed}"[: place.start].strip(), f" {typed}"[place.stop :].strip(), is_plain
