"""The names of companies and authorities, known by how they end or by what is said of them."""

import re

from config.lazy import lazy_pattern
from engine.nlp.everyday import HAN
from engine.nlp.fillers import is_filler
from engine.nlp.new_names import name_in, with_and
from engine.nlp.spans import Span, normalise, simplified
from engine.nlp.when.words import MONTH, WEEKDAY, any_of

_TRADES = any_of(
    "科技 技术 电子 电器 电气 电力 电网 电信 通信 通讯 网络 软件 物流 快递 贸易 商贸 实业 工业 控股 投资 "
    "证券 保险 地产 置业 物业 建设 传媒 广告 咨询 医药 制药 汽车 航空 能源 机械 食品 化工 银行 集团 "
    "大学 学院 医院 研究院 研究所 事务所 协会 法院 海关 税务局 管理局 监管局 社保局 人社局"
)
_LEGAL_FORM = r"(?:股份)?有限(?:责任)?公司"
_PAPERS = "合同|协议|文件|材料|标书|证明|委托书|授权书|对账单|订单|报价单|承诺[书函]"
_PARTIES = "客户|供应商|对方|[甲乙]方|房东|经销商|代理商|合作方"
# Chinese has no spaces, so a name begins after one of these, and is followed by one of the next.
_ZH_OPENS = lazy_pattern(
    rf"{_PAPERS}|{_PARTIES}|麻烦|申请|需要|提交|一[下份个]|[这那][份个家]|用印|盖.?章|[公个]章|我[们司方]?|关于|因为|办理|签[订署]"
    r"|(?<!美)的|[给跟与是把帮请要去到在用对向往寄了]"
)
_ZH_ENDING = lazy_pattern(
    rf"(?:{_LEGAL_FORM}|{_TRADES}(?:公司)?)(?:[{HAN}]{{2,4}}[分支]行|[{HAN}]{{2,3}}分公司)?"
    rf"(?=$|[^{HAN}]|{_PAPERS}|[的要那这签之催需等让说发寄用盖]|合作|续签)"
)
_ZH_RUN = lazy_pattern(f"[{HAN}()（）]*$")
_ZH_COMMON = lazy_pattern(
    rf"(?:{_TRADES}|{_PAPERS}|{_PARTIES}|[总分子母本贵该]?公司|开户|当地|合作|相关|采购|销售|服务|信息|公章|法务|财务|人事"
    r"|行政|领导|老板|部门?|那边|[我你他她]们?)+"
)
_WHOSE_SEAL = lazy_pattern(r"的?(?:公|合同|财务|法人)(?:专用)?章")
_LONGEST_SURE = 6
_ENDINGS = frozenset(
    """
    ltd limited inc llc llp plc gmbh corp corporation co group holdings partners associates bank trading estates
    properties logistics technologies industries solutions consulting capital ventures labs insurance motors
    electronics engineering university college council
    """.split()  # noqa: SIM905
)
_PAPER = "(?:nda|msa|sow|mou|contract|agreement|lease|letter|renewal|tender|bid|proposal|quote|order|form|paperwork)s?"
# These have capitals too, and name no other party.
_COMMON = lazy_pattern(
    rf"{_PAPER}|{MONTH}|{WEEKDAY}|q[1-4]|legal|finance|hr|it|sales|procurement|ceo|cfo|cto|po|pdf|company|seal|stamp"
    r"|chop|project|visa|review|approval|signature|signing|client|customer|supplier|vendor|landlord|bank"
)
_CAPITAL = lazy_pattern(r"(?<![\w&'’-])[A-Z]")
_PAPER_FOR = lazy_pattern(rf"(?i)\b(?:{_PAPER} (?:for|to|from)|between us and) $")
_SENT_TO = lazy_pattern(r"(?i)\b(?:go(?:es|ing)?|sen[dt](?:ing)?|post(?:ing)?)(?: it| this| out| back| off)* to $")
_ASKS = lazy_pattern(r" (?:won['’]?t|will not|wants?|requires?|insists?|(?:ha(?:s|ve) )?asked|(?:is|are) asking)\b")


def read_organisations(typed: str) -> list[Span[bool]]:
    """In the words as they were typed. The value is false if it may be no such name, or begin elsewhere."""
    return sorted([*_chinese(simplified(typed)), *_english(typed)], key=lambda name: name.start)


def is_common(name: str) -> bool:
    """Whether it is a word such as 客户 or "Legal", which says what someone is and not who."""
    text = normalise(name)
    return bool(_ZH_COMMON.fullmatch(text)) or all(_COMMON.fullmatch(word) for word in text.split())


def read_common_words(text: str) -> list[Span[None]]:
    """Those in normalised text that often stand beside a name, such as 供应商 or "NDA"."""
    words = [word for word in re.finditer("[a-z]+", text) if _COMMON.fullmatch(word[0])]
    return [Span(*word.span(), None) for word in (*words, *re.finditer(f"{_PAPERS}|{_PARTIES}", text))]


def _chinese(text: str) -> list[Span[bool]]:
    found: list[Span[bool]] = []
    for ending in _ZH_ENDING.finditer(text):
        run = _ZH_RUN.search(text, max(0, ending.start() - 30), ending.start())
        start = run.start() if run else ending.start()
        start = max([start, *(word.end() for word in _ZH_OPENS.finditer(text, start, ending.start()))])
        stem = text[start : ending.start()]
        if stem.startswith("和") and len(stem) > 2:
            start, stem = start + 1, stem[1:]
        if len(stem) > 1 and not is_common(stem) and not _WHOSE_SEAL.match(text, ending.end()):
            is_short = len(stem) <= _LONGEST_SURE or bool(re.match(_LEGAL_FORM, ending[0]))
            name = Span(start, ending.end(), is_short and "和" not in stem[2:])
            found = [*(other for other in found if not other.overlaps(name)), name]
    return found


def _english(typed: str) -> list[Span[bool]]:
    found: list[Span[bool]] = []
    for capital in _CAPITAL.finditer(typed):
        start = capital.start()
        name = None if found and start < found[-1].end else name_in(typed[start : start + 80], "after")
        words = typed[start : start + name.end].split() if name and name.value else []
        # "Globex Ltd" in "the Globex NDA" and the like: the paper is no part of the name.
        while words and re.fullmatch(_PAPER, words[-1].lower()):
            words.pop()
        if not words or is_filler(words[0].lower()) or _COMMON.fullmatch(words[0].lower()):
            continue
        end = start + len(" ".join(words))
        has_ending = len(words) > 1 and words[-1].lower() in _ENDINGS
        before = typed[max(0, start - 40) : start]
        if has_ending or _PAPER_FOR.search(before):
            # "Marks and Spencer" may be one name or two.
            found.append(Span(start, end, has_ending or not with_and(typed, Span(start, end, True), "after")))
        elif _ASKS.match(typed, end) or _SENT_TO.search(before):
            # Whoever asks for a paper or is sent it may as well be a person.
            found.append(Span(start, end, words[0].isupper()))
    return found
