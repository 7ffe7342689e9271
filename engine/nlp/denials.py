"""Which of the things that a message names it rules out: "no A or B", 不涉及A和B, "anyone but Sarah"."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from config.lazy import lazy_pattern
from engine.nlp.everyday import HAN
from engine.nlp.spans import Span, blank

_NAME = "\3"
_ENGLISH = (
    r"(?:\b(?:no|not|non|never|neither|nor|without|except|excluding|exclude|avoid|remove|drop|dont|doesnt"
    r"|(?:other|rather) than|instead of|apart from|free (?:of|from)|take off|leave out"
    r"|(?:any|every)(?:one|body|thing) but|all but)|n['’]t)[ -]"
    r"(?:(?:an?|any|the|for|to|of|it|be|longer|need|needs|want|have|has|involves?|involving|includes?|including"
    r"|contains?|requires?|use|ask|send|give|pick|choose|by|with) )*"
)
_VERBS = "涉及|包含|包括|存在|需要|交给|发给|安排|麻烦|[要用会想能必再找选让给请由含带有去扣算走休]"
_CHINESE = (
    rf"(?:(?:[不没无未勿]|(?<![特分个区级类])别)(?:{_VERBS})+|去掉|删掉|删除|排除|除了|除去|避开)(?:任何)?"
    # These begin many words, so they deny only a name that they touch.
    rf"|(?:(?<![南是除])非|[无没])(?={_NAME})"
)
_OR = r",? (?:or|nor) (?:an? |any |the )?| ?(?:[、/]|或者?) ?"
_AND = r" and (?:the )?| ?(?:[&+和与及跟]|以及) ?"
# Something in the same list that is no name.
_STRANGER = rf"(?!but )[a-z-]+(?: (?!but )[a-z-]+){{0,2}}?|(?:(?![但有要是的])[{HAN}]){{2,8}}?"
_ITEM = rf"(?:{_NAME}+(?: [a-z]+|条款)??|{_STRANGER})"
_DENIAL = lazy_pattern(f"{_ENGLISH}|{_CHINESE}")
_IN_THE_LIST = lazy_pattern(rf" ?(?:{_ITEM}(?:{_OR}|{_AND}|, ?)){{0,8}}")
_ENDS_WITH_OR = lazy_pattern(r" n?or (?:an? |any |the )?$")
_OR_FOLLOWS = lazy_pattern(rf"(?:, {_ITEM}){{0,8}}?,? n?or ")
_JOINT = lazy_pattern(f"{_OR}|{_AND}")
_DENIED_AFTER = lazy_pattern(
    r"[都就也均]?(?:除外|[以之]外|去掉|删掉|(?:不要|不用|不需要|不行|没有|不涉及|不在)了?(?=$|[ ,;。.!]))"
    r"| (?:is |are |was |were )?(?:excluded|removed|dropped)\b"
    r"| (?:is|are|do|does)?(?: ?not|n['’]t) (?:needed|required|included|available|apply)\b"
    r"|: ?(?:no|none|无|否)(?=$|[,;。.])"
)
# Someone may want the very thing that they lack, and 除了A还有B has both.
_LACKS = lazy_pattern(r"(?:我们?还?没有?|\b(?:i|we) (?:still )?(?:have no|do(?:n['’]?t| not) have) (?:any )?)$")
_BESIDES = lazy_pattern(r"除了[^;。]{1,40}?[还也](?:有|要|需|包|涉)")
_LACKS_A_RIGHT = lazy_pattern(
    rf"(?:没有?|无|have no |n['’]?t have |not have )(?:{_NAME}|{_OR}|{_AND})+"
    r"(?:的?(?:权限|账号)| access)"
)
_NEAR_A_DENIAL = lazy_pattern(
    r"(?:(?:\b(?:not|no|never|without)|(?<!ca)n['’]t)(?: (?!and |but |so |access |have )[a-z]+){1,3} "
    r"|[不没未](?![能了上过有])[^\W\d]{1,2})$"
)
# "They won't accept it without the seal" asks for the seal.
_IS_NEEDED = lazy_pattern(r"(?:\b(?:not|cannot|never)|n['’]t|\b(?:wo|ca)nt) [^,.;]{1,60}$")
_REACH = 120


@dataclass(frozen=True)
class Denial:
    name: Span[Any]
    # The words that deny it.
    words: Span[None]
    # False where it may as well be wanted, like the B of "no A, B".
    is_sure: bool

    @property
    def whole(self) -> Span[None]:
        return Span(min(self.name.start, self.words.start), max(self.name.end, self.words.end), None)


def read_denials(text: str, names: Sequence[Span[Any]]) -> list[Denial]:
    """Of the names in normalised text. A denial covers the whole list that it stands before or after."""
    text = blank(text, names, _NAME)
    found = (_denial_before(name, text) or _denial_after(name, text) for name in names)
    return [denial for denial in found if denial]


def is_near_a_denial(text: str, name: Span[Any]) -> bool:
    """As in "we don't grant exclusivity", where words that are not understood stand between."""
    return bool(_NEAR_A_DENIAL.search(text, max(0, name.start - _REACH), name.start))


def _denial_before(name: Span[Any], text: str) -> Denial | None:
    near = max(0, name.start - _REACH)
    denials = list(_DENIAL.finditer(text, near, name.start + 1))
    if not denials or not _IN_THE_LIST.fullmatch(text, denials[-1].end(), name.start):
        return None
    denial = denials[-1]
    if any(lack.start() <= name.start < lack.end() for lack in _LACKS_A_RIGHT.finditer(text, near)):
        return None
    if denial[0].startswith("without") and _IS_NEEDED.search(text, near, denial.start()):
        return None
    between = text[denial.end() : name.start]
    if "," in between:
        # Only an "or" shows that the commas divide one list. "No rush, CRM and logs" denies only the rush.
        is_sure = bool(_ENDS_WITH_OR.search(between) or _OR_FOLLOWS.match(text, name.end))
        if not (is_sure or between.startswith(_NAME)):
            return None
    else:
        is_sure = between.startswith(_NAME) or not between.endswith((" and ", " and the "))
    is_wanted = _LACKS.search(text, near, denial.end()) or _BESIDES.match(text, denial.start())
    return Denial(name, Span(*denial.span(), None), is_sure and not is_wanted)


def _denial_after(name: Span[Any], text: str) -> Denial | None:
    end = name.end
    while (joint := _JOINT.match(text, end)) and text.startswith(_NAME, joint.end()):
        end = len(text) - len(text[joint.end() :].lstrip(_NAME))
    denial = _DENIED_AFTER.match(text, end)
    return Denial(name, Span(*denial.span(), None), is_sure=True) if denial else None
