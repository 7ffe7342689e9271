"""The name of someone who is not in the directory yet. No name is better than a wrong one."""

import re
import unicodedata
from collections.abc import Collection

from config import messengers
from config.lazy import lazy_pattern
from engine.nlp.spans import Span, simplified
from engine.nlp.surnames import CHINESE, CHINESE_COMPOUND, is_ordinary_word

_ZH_CUE = (
    r"(?:新来的|入职的|新招的|新员工|新同事|新人|员工|同事|实习生|候选人|应届生|姓名|名字|名叫|叫做?|入职|录用|招了|欢迎)"
    r"(?:叫|是|为)?[:, ]{0,3}|[帮给为替把让]|(?:安排|办理)(?:一?下)?|\0"
)
_ZH_JOINS = (
    r"[,、 ]{0,2}(?:[要将会已于]|[下本这]个?(?:周|星期|礼拜)?|星期|[周月年]|[今明后][天年]|的|来|办理?|一下|个"
    r"|正式|预计|计划|确定|定于|[0-9一二三四五六七八九十日号./ -]){0,14}(?:入职|到岗|报到|加入|上班)"
    r"|已?经?(?:签|接受?)了? ?(?i:offer)|[, ]{1,2}\0"
)
# What may follow a name. Without one of these there is no telling where it ends.
_ZH_END = lazy_pattern(
    r"$|[^\u3400-\u9fff]|[办的于将要是在和与及做来去已会]|入职|到岗|报到|加入|[签接]了?(?= ?[oO])|接受|担任|应聘|安排"
    r"|正式|预计|计划|确定|定于|开通|开个|创建|申请|准备|同学|先生|女士"
    r"|[下本这][周个月]|[今明后][天年]|周[一二三四五六日]|星期|[一二三四五六七八九十]{1,2}月|职位|岗位|学历|[硕博学]士|本科|走|发起|录入"
)
_ZH_NOT_IN_NAME = lazy_pattern(
    r"[办的了是在和与及做去要给帮把请个们吗呢吧啊这那我你他她职岗员部号]"
    r"|工程|经理|总监|主管|手续|流程|高级|同事|申请|时间|周[一二三四五六日末]"
    r"|助理|顾问|司机|管理|文档|项目|单子|资料|材料|信息|计划|计算|安排|安全"
    r"|程序|任务|方案|方式|方便|需|马上|成都|南京|苏州|武汉|郑州|江苏|"
    r"[总工哥姐]$|老师|先生|女士"
    r"|常规|简历|商务|测试|前端|后端|权限|关于|包括|费用|体检|培训|高管|高中|文案|金融|应届|查"
)
_WORD = r"[A-ZÀ-ÖØ-Þ][A-Za-zÀ-ÖØ-öø-ɏ]{0,24}(?:['’-][A-Za-zÀ-ɏ]{2,24}){0,2}"
_LATIN_NAME = lazy_pattern(
    rf"(?<![A-Za-zÀ-ɏ@.]){_WORD}(?: (?:(?:van|von|der|den|de|da|del|la|bin|al) ){{0,2}}(?:[A-Z]\. )?{_WORD})*"
)
_EN_CUE = lazy_pattern(
    r"(?:\b(?:on-?board(?:ing)?(?: for| of)?|hired?|hiring|joiner|starter|employee|colleague|intern|recruit|welcome"
    r"|named?|called|set up|register|(?:account|paperwork) for)(?: is)?|[帮给为叫]|员工|同事"
    r"|新人|入职|姓名|(?<=onboard)一?下)[:, -]{0,3}$|\0 ?$",
    re.IGNORECASE,
)
_EN_JOINS = lazy_pattern(
    r",? ?(?:(?:who |is |will |will be )?(?:join(?:s|ing)?|start(?:s|ing)?|onboard(?:ed|ing))\b|needs onboarding"
    r"|(?:has |just )*(?:accepted|signed)\b|['’]s (?:onboarding|first day|starting|joining)"
    r"|办?理?入职)"
)
_NOT_NAMES = frozenset(
    re.findall(
        r"\S+",
        """please pls hi hello hey can could would i we he she they it our my the a an new onboard onboarding hire hired
        hiring joiner starter employee colleague intern welcome name set register start starting starts joining joins
        mr mrs ms miss dr as on in at for from to and who is next this today tomorrow someone somebody everyone monday
        tuesday wednesday thursday friday saturday sunday january february march july september october november
        december senior junior lead staff principal chief head product project program manager engineer designer
        analyst director developer assistant officer specialist scientist accountant consultant software algorithm
        data sales marketing finance engineering operations support team office department hr qa ceo cto phd msc mba
        master masters bachelor errand java python process form request checklist
        him her them guy girl person people please asap soon now all some two three both another one""",
    )
)


def read_new_names(text: str, offices: Collection[str] = ()) -> list[Span[str]]:
    """In the text as it was typed, since capitals matter and the name must keep its own characters."""
    plain = simplified("".join(_half_width(character) for character in text))
    places = sorted({*_chinese(plain), *(_latin(plain, offices) or _uncapitalised(plain))})
    return [Span(start, end, unicodedata.normalize("NFKC", text[start:end])) for start, end in places]


def could_be_a_name(typed: str) -> bool:
    """ "Tom's replacement" and 新同事 could not."""
    if re.fullmatch(r"[\u3400-\u9fff]+", typed):
        return len(typed) in _possible_ends(simplified(typed), 0)
    return not re.search(r"['’]s\b|[0-9@]", typed) and not any(map(_is_no_name, typed.lower().split()))


def _half_width(character: str) -> str:
    folded = unicodedata.normalize("NFKC", character)
    return folded if len(folded) == 1 else character


def _chinese(text: str) -> list[tuple[int, int]]:
    cued = {cue.end() for cue in re.finditer(_ZH_CUE, text)}
    opening = {0, *(stop.end() for stop in re.finditer(r"[,。;:! ]", text))}
    found = []
    for start in sorted(cued | opening):
        ends = [
            end for end in _possible_ends(text, start) if start in cued or re.match(_ZH_JOINS, text[end : end + 30])
        ]
        # In 王文来办入职, 来 may or may not end the name.
        if ends and not (
            text.startswith(tuple("和来会与于"), ends[0]) and ends[0] - start == 2 and _closes(text, ends[0] + 1)
        ):
            found.append((start, ends[0]))
            if text.startswith(tuple("和与及、"), ends[0]):
                found += [(ends[0] + 1, end) for end in _possible_ends(text, ends[0] + 1)[:1]]
    return found


def _closes(text: str, at: int) -> bool:
    return bool(re.compile(r"$|[,。 \0办的]|入职|到岗|报到").match(text, at))


def _possible_ends(text: str, start: int) -> list[int]:
    surname = 2 if text[start : start + 2] in CHINESE_COMPOUND else int(text[start : start + 1] in CHINESE)
    ends = []
    for end in (start + surname + 1, start + surname + 2) if surname else ():
        name = text[start:end]
        is_name = re.fullmatch(r"[\u3400-\u9fff]+", name) and not (
            _ZH_NOT_IN_NAME.search(name) or is_ordinary_word(name)
        )
        if end <= len(text) and is_name and _ZH_END.match(text, end):
            ends.append(end)
    return ends


def _uncapitalised(text: str) -> list[tuple[int, int]]:
    """Without capitals, only two words between a cue and a clear end."""
    found = re.finditer(r"\b(?:[Oo]nboard|called|named) (([a-z]{2,20}) ([a-z'-]{2,20}))(?=,| as | \0|$)", text)
    return [match.span(1) for match in found if not any(map(_is_no_name, match.groups()))]


def _latin(text: str, offices: Collection[str]) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    for run in _LATIN_NAME.finditer(text):
        words = list(re.compile(r"[^ ]+").finditer(text, *run.span()))
        while words and _is_no_name(words[0][0].lower()):
            del words[0]
        other = _first_other_word([word[0].lower() for word in words], offices)
        # In "Jane Doe Growth Manager" there is no telling where the name ends.
        if not words or len(words) > 5 or (other < len(words) and other != 2):
            continue
        start, end = words[0].start(), words[other - 1].end()
        # "Tom's replacement" is someone else.
        if re.match(r"['’]s (?!onboarding|first day|start|account|paperwork|joining)", text[end:], re.IGNORECASE):
            continue
        before = re.sub(r"\b(?:Mrs?|Ms|Miss|Dr)\.? $", "", text[max(0, start - 40) : start])
        listed = found and text[found[-1][1] : start] in (" and ", " & ")
        if (listed or _EN_CUE.search(before) or _EN_JOINS.match(text, end)) and not text.startswith("@", end):
            found.append((start, end))
    return found


def _first_other_word(words: list[str], offices: Collection[str]) -> int:
    """Its position, or the number of words if all may belong to a name."""
    for position, word in enumerate(words):
        # An office may be called Austin or Victoria, so it counts only alone or after a whole name.
        is_office = word in offices and (position >= 2 or len(words) == 1)
        if is_office or _is_no_name(word):
            return position
    return len(words)


def _is_no_name(word: str) -> bool:
    return word in _NOT_NAMES or any(word == messenger.name for messenger in messengers.by_rank())
