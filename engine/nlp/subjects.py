"""What a question is about: its words, without those that any question may have. All of it takes normalised text."""

import re

from config.lazy import lazy_pattern
from engine.nlp import everyday
from engine.nlp.content_words import OF_ANY_QUESTION

_ASKING = """
    what where why how whom whether yet still already ever even really currently far long much many often ago ones own
    other others anyone anybody anything something nothing thing things stuff myself each every most few lot no didn
    hasn haven isn wasn aren don doesn t whats wheres whos hows tell show list know wonder wondering wondered check
    checking find remind remember curious quick question ask asked asking say says said hear heard seen looked looking
    about around through down along right moment present exact roughly latest recent recently earlier previous current
    second final gone gave given taken taking put done doing happen happened happening number times way end side
    status state stage step steps progress update updates word result outcome decision reason reasons eta problem issue
    comment comments note feedback explanation running
    hold holdup delay system queue history record records details
    requests requested application applications applied apply booking bookings booked book reservation reservations
    reserved submitted submission submissions filed raised logged log entered item items draft drafts
    approve approves approved approval approvals approver approvers review reviewed reviewing pending waiting wait
    stands stand sitting became tally per vs verdict boss supervisor
    money payment date dates days hours weeks months years count totals spending average overall combined
"""
# These name a thing that someone may have asked for.
_THINGS = {"account", "card", "contract", "hire", "intern", "invoice", "offer", "report", "reports"}
_ENGLISH = (everyday.ENGLISH | set(_ASKING.split())) - _THINGS
_CHINESE_WORDS = lazy_pattern(
    "请问|麻烦|谢谢|你好|您好|不好意思|告诉|知道|帮忙|查询|查看|看看|看下|一下|本人|自己|个人|现在|目前|最近|最新"
    "|之前|以前"
    "|刚才|刚刚|上次|上一|已经|到底|是不是|有没有|是否|为什么|为啥|怎么样?|怎样|咋样|如何|什么|时候|多少|多久|哪些"
    "|哪里|哪儿"
    "|申请|请求|单子|单据|单号|流程|东西|事情|记录|历史|列表|所有|全部|提交|发起|审批|审核|批准|处理|通过|成功|完成"
    "|预[订定约]"
    "|进度|进展|状态|情况|结果|消息|动静|下文|环节|原因|理由|问题|手里|手上|老板|领导|主管|经理|上级|同意|卡[住在着]"
    "|一共|总共|合计|共计|总计|累计|统计|总[额数]|金额|加起来|为止|以来|至今|小时|钟头|时长|天数|次数|平均|需要"
    "|可以|手头|确认|数量|汇总|总和|时数|最后|后来|公司"
)
_CHINESE_CHARACTERS = lazy_pattern(
    "[的了是在到给帮把被要想能会已有和与及跟就也都还再共没不未我你您他她们这那哪个位笔条张单份次回些几做办走下上来去过着"
    "吧啊呢吗么哈哦呀嘛啦谁啥咋批审提交查看问等好完一步儿天钱请用订约算才又得人对]"
)
_WORD = lazy_pattern(f"[a-z][a-z0-9]+|[{everyday.HAN}]+")
_ENDING = lazy_pattern("(?<=[a-z]{3})(?:ing|ed|es|(?<!s)s|e)$")
_PIECE = lazy_pattern(f"(?=((?<![a-z0-9])[a-z][a-z0-9]+|[{everyday.HAN}]{{2}}))")
_OPENS_A_NAME = lazy_pattern(r"(?:\b(?:my|our|the|that|those|an?|for|of|on|much|many|which|what)|'s|[的个笔张条]) *$")
_HAS_A_SUBJECT = lazy_pattern(r"\b(?:my|i|it|the|that)\b")
_CHINESE_PREDICATE = lazy_pattern("[批到了过吗没呢几]|怎么|多少|进[度展]|状态|申请|什么|为啥|一共|总|合计|谁")
_CHINESE_OBJECT = lazy_pattern("(?:的|那[个笔张条]|多少[个次]?|几[个次笔张])$")


def stems(text: str) -> dict[str, int]:
    """Its English words without their endings, and each pair of its Chinese characters, with where each last is."""
    found = _PIECE.finditer(_without(_CHINESE_WORDS, text))
    return {_ENDING.sub("", piece[1]): piece.end(1) for piece in found if piece[1] not in _ENGLISH}


def other_words(text: str) -> list[re.Match[str]]:
    rest = _without(_CHINESE_CHARACTERS, _without(_CHINESE_WORDS, text))
    return [word for word in _WORD.finditer(rest) if word[0] not in _ENGLISH and word[0] not in OF_ANY_QUESTION]


def things_in(text: str) -> list[str]:
    """Those of its other words that stand where the name of a thing does: "my parking permit", 停车证批了吗."""
    things: list[re.Match[str]] = []
    for word in other_words(text):
        before = text[: word.start()]
        if word[0].isascii():
            gap = text[things[-1].end() : word.start()].strip(" -,") if things else None
            goes_on = gap in ("", "and", "or") and not word[0].endswith(("ed", "ing"))
            is_shorthand = not (before.strip() or _HAS_A_SUBJECT.search(text))
            is_a_thing = bool(
                goes_on
                or is_shorthand
                or _OPENS_A_NAME.search(re.sub(r"\b(?:new|last|latest|recent|first) ", "", before))
            )
        else:
            # Chinese puts the topic first.
            is_a_thing = bool(_CHINESE_OBJECT.search(before)) or not _CHINESE_PREDICATE.search(before)
        if is_a_thing and not text.startswith(("我", "下我", "一下"), word.end()):
            things.append(word)
    return [thing[0] for thing in things]


def _without(words: re.Pattern[str], text: str) -> str:
    return words.sub(lambda found: " " * len(found[0]), text)
