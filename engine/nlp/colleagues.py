"""What a question about colleagues wants to know. All of it takes normalised text.

`(?a)` lets an English word end where Chinese goes on: 我的manager是谁.
"""

import re
from collections.abc import Iterator
from enum import StrEnum

from config.lazy import lazy_pattern
from engine.nlp.content_words import OF_ANY_QUESTION
from engine.nlp.subjects import other_words


class Tie(StrEnum):
    """How those who are asked for stand to a person."""

    REPORTS = "reports"
    APPROVER = "approver"
    HEAD = "head"
    MANAGER = "manager"
    TEAM = "team"


_ANYONE = r"(?:\x00+|me|我)"
_TIES = {
    Tie.REPORTS: lazy_pattern(
        rf"(?a)\b(?:report(?:s|ing)? (?:directly )?(?:in)?to|under|works? for) {_ANYONE}|\bdirect reports?"
        rf"|(?:'s|\bmy) (?:reports|staff)\b"
        rf"|\b(?:do|does) (?:i|\x00+) (?:line )?manage\b|[向给跟]{_ANYONE}汇报|汇报给{_ANYONE}"
        r"|(?<!谁)(?<!谁的)(?:下属|手下|下级)"
        rf"|{_ANYONE}(?:下面|底下|[管带][着的]?(?=谁|哪))"
    ),
    Tie.APPROVER: lazy_pattern(
        r"(?a)\b(?:approv\w+|sign(?:s|ing)?(?: \w+)?[ -]off|signs|ok(?:ay)?s|authori[sz]es|requests (?:go"
        r"|get sent) to)\b"
        r"|审批人?|审核人?|审?批准?|签字|审|提?交给(?=谁)"
    ),
    Tie.HEAD: lazy_pattern(
        r"(?a)\b(?:heads?(?: up)?|in charge|runs?|leads|director)\b"
        r"|部门的?(?:经理|主管|领导|老大)|负责人|一把手|总监|部长"
    ),
    Tie.MANAGER: lazy_pattern(
        r"(?a)\b(?:manager|mgr|manages|boss|supervisor|leader|lead|report(?:s|ing)?(?= (?:in)?to\b))\b"
        rf"|\b(?:above|over)(?= {_ANYONE})|上[面头]|上级|谁的?(?:下属|手下|下级)"
        r"|头儿?(?=是)|上司|主管|领导|(?<!总)经理|老板|老大|汇报(?:对象|人)?|归谁管|谁管(?=\x00|我)"
    ),
    Tie.TEAM: lazy_pattern(
        r"(?a)\b(?:in|on|members of) (?:my|our|\x00+'s) (?:team|department|dept)\b|\b(?:team ?mates|team members)\b"
        r"|\b(?:me|list|is|'s) my team\b(?! [lm])|(?:部门|团队|组)里?都?有(?:谁|哪些|什么人|几个人|多少人)"
    ),
}
_TWO_UP = lazy_pattern(
    r"(?a)\b(?:skip(?:[ -]level)?|second[ -]line|n\+2)(?: manager| boss)?\b|\bgrand-?boss\b"
    r"|(?:上上级|隔级|二级|间接)(?:上级|领导|主管)?"
)
_PRONOUN = lazy_pattern(
    r"(?a)\b(?:(?P<whose>his|their|her(?= [a-z]))|he|she|they|him|hers?|them|theirs)\b|(?<!其)[他她]们?"
    r"|\b(?:that|this) person\b|[此该]人|[这那][个位](?:人(?![事力])|同事)"
)
_ASKS_WHO = lazy_pattern(
    r"(?a)\b(?:who|whom|whos|whoever|anyone|someone|everyone|contacts?|e-?mail|names?|members|people|head"
    r"|person|list)\b"
    r"|谁|哪[位个些]|什么人|联系|邮箱|名单|叫什么|叫啥|负责人|对接人|成员"
)
_DETAIL = lazy_pattern(
    r"(?a)\b(?:e-?mail|mail|address|contacts?(?! (?:about|for|if|when|regarding))|reach|touch|office|based"
    r"|sits?|located"
    r"|location|department|dept|team|roles?"
    r"|job|title|surname|full)\b|邮箱|邮件|地址|联系(?:方式|人)?|办公室|办公|上班|部门|团队|组|角色|职[位务责]|岗位"
    r"|(?:[干做管]|负责)(?:什么|啥|嘛)"
)
_WHO_IT_IS = lazy_pattern(
    r"(?a)\bwho(?:'?s| is) \x00|\x00 (?:do|is)\b|(?:about|called|named) \x00|是(?:谁|哪位|什么人)|谁是|在哪[里儿]?办"
)
_SMALL_WORDS = lazy_pattern(
    r"(?a)\b(?:talk|speak|whoever|person|people|members?|guys?|works?|handles?|looks?|after|deals?|responsible"
    r"|line|direct"
    r"|directly|immediate|reporting|company|belongs?|questions|queries|matters|btw|idea|happen|id|usually|normally"
    r"|anyway|away|names?|listed|assigned|set|down|point|main|best|go-?to|rep|partner|folk|lady|chap|bloke|dept"
    r"|these days|[a-z]{4,}ly|on paper|(?:org(?:ani[sz]ation)? )?chart|directory|according|nowadays|supposed|meant"
    r"|in (?:theory|practice)|for the record|real|actual|official|formal|proper|else)\b"
    r"|支持|方面|那边|直属|直接|顶头|负责|同事|名字|名单|成员|公司|属于|对接|咱们?|一般|平时"
    r"|老师|名义上|严格来说|正式|实际上?|(?:组织)?架构上?|系统[里上]|[找叫向归管谁里部发]"
)
_WHOM_TO_ASK = lazy_pattern(
    r"(?a)\b(?:talk|speak|ask|contact|help|chase|go to|who in|deals? with|handles?|looks? after|responsible"
    r"|best person)\b"
    r"|负责|找|(?<![请想])问|咨询|联系(?!方式)|那边"
)
_WHO_IS = lazy_pattern(r"\bwho(?:'?s| is| are)\b|\breports? to\b|是(?:谁|哪位|哪个)|谁是")
_QUALIFIES = (
    r"\x00(?:'s|[ 的那这边里部-])*{word}"
    r"|{word}(?:'s| (?:to|of|for|in|under|with|the|my|our)|[ 的那这边里部-])*\x00"
    r"|(?:\b(?:for|on|of|at|in|with|from|about|during|while|if|when|not|except)\b[^,?\x00]*|[在除不最][^,?]*){word}"
    r"|(?:\bwho(?:'?s| is| are)|\x00's|\x00)(?: [a-z]+)* {word}"
)
_THEIR_OWN = lazy_pattern(r"\x00(?: \w+)? my |\x00[是还]+(?:不是)?我的?")
_ENDS_A_NAME = lazy_pattern(
    r"(?<![a-z@.'])[a-z]{3,}(?![a-z@])(?=$|[^ ]| (?:report|work|do|sit|in|based|is|and|e-?mail|manager|boss)s?\b)"
)
_THE_SPEAKER = lazy_pattern(
    r"(?a)\b(?:i|my|mine|our)\b|(?:\bto|\bfor|under|manages) me\b|(?<![帮诉])我(?![想要该应]|一?下(?![面属级]))|咱"
)
_UNTOLD = lazy_pattern(
    r"(?a)\b(?:phone|mobile|number|extension|home|salary|paid|birthday|old|floor|desk|today|tomorrow|when"
    r"|why)\b|[0-9]{2}"
    r"|电话|手机|分机|微信|工资|薪|生日|工位|几楼|住|[今明]天|为什么"
)
# Everyday names for the roles and departments that most companies have. Any of a line stands for the others.
_ALSO_CALLED = """
    finance|accounts|accounting|accountant|财务|会计|出纳
    hr|human resources|people team|people ops|personnel|人事|人力|人力资源|人资
    it|tech support|helpdesk|help desk|网管|信息部|技术支持
    legal|lawyer|counsel|法务|律师
    ceo|chief executive|managing director|总经理|总裁|首席执行官|大老板|公司老板|公司的老板
    ceo|runs the company|boss of the company|head of the company|in charge of the company|big boss
    cfo|finance director|财务总监|首席财务官
    cto|tech director|technical director|技术总监|首席技术官
    ops|operations|operator|运维
    admin|administrator|管理员
    office manager|facilities|行政
    sales|销售
    marketing|市场
    engineering|r&d|研发|工程|技术部|技术
    procurement|purchasing|采购部
    security|安全|安保
    support|customer service|客服
"""
_GROUPS = [line.strip().split("|") for line in _ALSO_CALLED.strip().splitlines()]
_IT_IS_A_TEAM = lazy_pattern(
    r"(?a)\b(?:in|from|of|runs|heads|leads|our|the|does|manages|handles) it\b"
    r"|\bit (?:team|dep|guy|person|people|support|contact|head|manager)"
    r"|[^\x00-\x7f] ?it\b|\bit ?[^\x00-\x7f]|(?<![a-z])it[\u3400-\u9fff]"
)


def ties_in(text: str) -> list[Tie]:
    """In the order in which to follow them. People's names are blanked in the text."""
    found = []
    for tie, words in _TIES.items():
        found += [(match.start(), tie) for match in words.finditer(text)]
        text = words.sub(lambda match: " " * len(match[0]), text)
    return [tie for _start, tie in sorted(found)]


def with_ties_spelt_out(text: str) -> str:
    text = re.sub(r"\bto whom\b(.*\breports?)\b", r"who\1 to", text)
    return _TWO_UP.sub(" manager's manager ", re.sub(r"\b(?:whole|entire) |整个", "", text))


def has_a_pronoun(text: str) -> bool:
    return bool(_PRONOUN.search(text))


def speaks_of_reporting_to(text: str) -> bool:
    return bool(re.search(r"\breport(?:s|ing)? (?:in)?to\b|汇报", text))


def asks_the_same_of_another(text: str) -> bool:
    return bool(re.search(r"(?:\b(?:his|hers|theirs)|[他她]们?的呢)\W*$", text))


def with_name_for_pronoun(text: str, name: str) -> str:
    return _PRONOUN.sub(lambda found: f"{name}'s" if found["whose"] else name, text, count=1)


def asks_who(text: str) -> bool:
    return bool(_ASKS_WHO.search(text))


def asks_whom_to_go_to(text: str) -> bool:
    return bool(_WHOM_TO_ASK.search(text))


def asks_if_theirs(text: str) -> bool:
    """ "Is Jun my manager?" is about the speaker."""
    return bool(_THEIR_OWN.search(text))


def asks_who_it_is(text: str) -> bool:
    return bool(_WHO_IT_IS.search(text))


def asks_for_a_detail(text: str) -> bool:
    return bool(_DETAIL.search(text))


def asks_for_what_is_not_told(text: str) -> bool:
    return bool(_UNTOLD.search(text))


def is_about_the_speaker(text: str) -> bool:
    return bool(_THE_SPEAKER.search(text))


def possible_names(text: str) -> Iterator[re.Match[str]]:
    """The words that no other word of a name follows."""
    return _ENDS_A_NAME.finditer(text)


def left_over(text: str) -> list[str]:
    """The words that say nothing of who is who."""
    for words in (*_TIES.values(), _DETAIL, _SMALL_WORDS):
        text = words.sub(" ", text)
    return [word[0] for word in other_words(text) if len(word[0]) > 1 and OF_ANY_QUESTION.others_in(word[0])]


def qualifying_words(text: str) -> list[str]:
    """Of the words that are left over, those that may make it about someone else: "my project manager".

    In "who is…?" these stand next to a person, a group or a tie, or after a preposition. Elsewhere any word may.
    """
    words = left_over(text)
    if not _WHO_IS.search(text):
        return words
    for tie in _TIES.values():
        text = tie.sub("\x00", text)
    return [word for word in words if re.search(_QUALIFIES.format(word=re.escape(word)), text) or word not in text]


def also_called(name: str) -> list[str]:
    """The name of a role or a department, and the everyday words for it."""
    name = re.sub("(?<=..)(?:部门?|中心)$| (?:team|department)$", "", name.replace("_", " "))
    return [name, *(word for group in _GROUPS if name in group for word in group)]


def means_it_the_team(typed: str, text: str) -> bool:
    return bool(re.search("(?<![A-Za-z])IT(?![A-Za-z])", typed) or _IT_IS_A_TEAM.search(text))
