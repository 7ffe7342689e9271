"""The words in which people ask how a request is made and who approves it, whatever it is for."""

import re
from collections.abc import Collection
from typing import Literal

from config.lazy import lazy_pattern
from engine.nlp.content_words import OF_ANY_QUESTION, Fillers
from engine.nlp.spans import Span
from engine.nlp.terms import places_of

Manner = Literal["make", "change", "cancel"]

_APPROVING = (
    r"(?a:\b(?:approv\w*|authori[sz]\w*|sign(?:s|ed|ing|atures?|offs?)?(?:[ -]offs?)?|review\w*|ok(?:ay)?s?"
    r"|permission|agree|green ?light|blessing)\b)|审[批核](?:人|权限)?|批准|签字|[签报特]批|同意|点头|拍板|[批审签]"
)
_OF_PROCEDURE = Fillers(
    OF_ANY_QUESTION.words
    + """
    who whos whom whose when where how hows get gets getting go goes going through apply applying application request
    requests requested requesting submit submitting submitted file filing raise raising put make start doing send take
    taking process procedure step steps level levels chain flow workflow route way rule rules works needs needed require
    requires required requirements necessary fill form forms fields details info information provide attach prepare
    paperwork document documents involved threshold thresholds limit limits amount amounts size big large small high
    point above over under below more less than anyone someone anything something else new first final second two always
    ever explain walk talk guide sort arrange done already thing things people enough worth after before once kind case
    cases being having extra further additional date dates did had each every doesn don t not best matrix
    into tip push trigger triggers exceed exceeds cross hit say yes actually hypothetically suppose
    cutoff come comes reach

    怎么 怎么样 怎样 如何 咋 流程 步骤 手续 程序 方法 办法 申请 提交 发起 办理 操作 说明 填写 材料 资料 信息 内容 准备
    提供 经过 通过 哪里 哪儿 时候 超过 以上 以下 以内 大于 低于 金额 额度 多大 环节 节点 层级 领导 规则 规定 之后 以后
    负责 用不用 日期 时间 东西 额外 事情 哪些事 什么事 万一 才能 谁 哪 走 办 弄 搞 提 填 写 找 由 经 过 到 来 去 才 会
    需 不 用 人 级 层 道 步 钱 元 块 单 些 做 一 笔 次 在 上 从 进 好 把 门槛 矩阵 附件 指南 最多
    小额 大额 第一次 跟 说 该 讲 教 必填项 具体 法 先 再 drill right correct proper best company here
    """
)
_ASKING = lazy_pattern(
    rf"(?i)\bwho(?:m|['’]?s)?(?: [a-z]+){{0,4}}? (?:{_APPROVING})(?: (?:on|for))?"
    r"|\bhow (?:do|can|would|should) (?:i|we)\b|\b(?:what|how) about\b"
    rf"|\ban? [a-z]+ (?:of|for)(?= [0-9])|(?:需?要|得|都)?(?:经过|找|由)?(?:谁|哪些人)来?(?:{_APPROVING})|[?？]"
)
_HOW = lazy_pattern(
    r"(?a)\b(?:how|where|way|(?:process|procedure|steps) (?:for|to|of))\b|怎么样?|怎样|如何|咋|哪里|哪儿"
)
_FOR_A_WAY = lazy_pattern(
    r"(?a)\bhow(?:['’]?s)?\b(?! (?:much|many(?! steps)|long|often|soon|far|quick|fast|early|late|come))"
    r"|\b(?:where|way|process|procedure|steps?|forms?|paperwork|fill|walk me|talk me|guide|instructions|explain)\b"
    r"|\b(?:what|which|anything)\b.*\b(?:need\w*|requir\w*|do|attach|provide|include|submit|send|say|type)\b"
    r"|怎么|怎样|如何|咋|哪里|哪儿|在哪|去哪|流程|步骤|手续|程序|方法|入口|材料|资料|(?:填写?|准备|提供|提交|要"
    r"|交|附|传)些?(?:什么|啥|哪些)"
)
_FOR_APPROVERS = lazy_pattern(
    rf"(?a){_APPROVING}|\b(?:who|whom|whose|steps?|levels?|go|goes|involved|see|decides?)\b"
    r"|谁|哪些人|经过|要过|走到|报到|几[级层道步]"
)
_WHO_MAY = lazy_pattern(
    r"(?a)\b(?:who(?:['’]s| is| are|s)?|am i|are we|is (?:any|every)(?:one|body))"
    r" (?:allowed|permitted|able|authori[sz]ed) to\b"
    r"|\b(?:who (?:can|may)|(?:who has|do i have) (?:the )?(?:permission|rights?) to"
    r"|can (?:(?:any|every)(?:one|body)|(?:any |all |normal |ordinary |regular )?(?:staff|employees?)))\b"
    r"|(?:谁|哪些人|什么人|所有人|人人|(?:普通|一般)?员工)[才都也]?(?:可以|能|(?:有没)?有(?:权限?|资格))"
    r"|我(?:有没)?有(?:权限|资格)"
)
# Of a request that anyone may make, these ask about its policy, or ask for it.
_MAY_ONE = lazy_pattern(r"(?a)^(?:can|may|could)\b|\b(?:only|restricted)\b|只[有能限]|(?:能|可以).*吗|能不能|可不可以")
_NEEDED = lazy_pattern(r"(?a)\b(?:need\w*|requir\w*|must|ha(?:ve|s) to|necessary|mandatory)\b|[必须需要得]|用不用")
_TO_ME = lazy_pattern(
    rf"(?a)\b(?:(?:comes?|go(?:es)?|gets?)(?: up)? to me|reach(?:es)? me|(?<=do )i(?= (?:have|need) to {_APPROVING})"
    rf"|(?<=need )my(?= {_APPROVING})|(?<=needs )my(?= {_APPROVING}))|(?<=[要得到由])我(?=来?(?:{_APPROVING}|这))"
)
_STARTING = lazy_pattern(
    r"(?a)\b(?:start|raise|submit|request|apply|file|initiate|kick off|put in|make|book|run|use)\b"
    r"|发起|申请|提|预?[订定约]"
)
_CANCELLING = lazy_pattern(
    r"(?a)\b(?:cancel\w*|withdraw\w*|undo|unbook|retract|revoke|take (?:\w+ ){0,2}back|call off)\b"
    r"|取消|撤销|撤回|撤掉|退订|作废|退掉"
)
_CHANGING = lazy_pattern(
    r"(?a)\b(?:chang(?:e|ing)|amend\w*|edit\w*|modify\w*|reschedul\w*|correct|move|mistakes?|wrong)\b|修改|更改"
    r"|变更|改期|[填写提报]错|换(?=个?时间|日[子期])|改"
)
_LIMITS = lazy_pattern(
    r"(?a)\b(?:thresholds?|limits?|amounts?|how much|matrix|levels)\b|多少钱?|金额|额度|多大|门槛|权限表"
)
_OBTAINING = lazy_pattern(
    r"(?a)\b(?:(?:book|record|register|enter|obtain|open)(?:ing)?|(?:reserv|creat)(?:e|ing)|log(?:ging)?|run"
    r"|set up)\b|登记|申报|生成|预[订定约]|录入"
)
_OBTAINED = lazy_pattern(
    r"\b(?:get(?:ting)?|request|apply for|ask for|book|put in|submit|raise) (.*?)(?= (?:for|to|on|in|with|from"
    r"|of)\b|,|$)"
)
_REPORTING = lazy_pattern(r"(?a)\b(?:report\w*|raise|log|file|submit|tickets?)\b|报修|报障|上报|反馈|工单|提单")
_SAME_RANKS = [
    words.split("|")
    for words in (
        "manager|line manager|boss|supervisor|主管|经理|上级|上司|领导|直属领导",
        "ceo|chief executive|general manager|managing director|总经理|总裁|老板|老总|首席执行官",
        "cfo|finance director|财务总监|首席财务官",
        "finance|accounting|accounts team|财务|财务部|会计",
        "hr|human resources|people team|人事|人事部|人力|人力资源",
        "legal|legal team|lawyer|法务|法务部|律师",
    )
]
# Further ranks, which people may speak of without any rule naming them.
_RANK = lazy_pattern(
    r"(?<![a-z])(?:c[iot]o|chro|s?vp|vice president|president|chair(?:man|woman)|the board|directors?|hrbp"
    r"|department head)(?![a-z])|董事[长会]|副总裁?|总监|部门负责人"
)
_ANY_REQUEST = lazy_pattern(
    rf"(?:{_APPROVING}) (?:it|(?:this|that)(?: one)?)(?: off)?(?=$|[,?.]| (?:when|once|after|then|if)\b)"
    r"|\b(?:withdraw|cancel|amend|change) (?:a|my) request\b(?! for)|^(?:[这那][个单笔]|申请|单子)(?=提?交|要|是|得|发)"
)
_APPROVES_NEXT = lazy_pattern(
    rf"(?: (?:still |also |really )?(?:needs?|ha(?:s|ve)|got) to| ?[来要也会需]*|['’]s|的) ?(?:{_APPROVING})"
    r"|(?: (?:needs?|ha(?:s|ve)) to)? (?:sees?|gets? involved)\b"
)


def without_the_asking(typed: str) -> str:
    """What is left of "who approves 3 desks at £90?" reads as a request would."""
    return _ASKING.sub(" ", typed).strip()


def topic_words(text: str) -> list[str]:
    """Of normalised text, those that say what kind of request it is about."""
    return _OF_PROCEDURE.others_in(re.sub(_APPROVING, " ", _CHANGING.sub(" ", _CANCELLING.sub(" ", text))))


def without_procedure(title: str) -> str:
    return re.sub("^申请|申请$|流程$", "", title) or title


def without_obtaining(text: str) -> str:
    """Without the verbs by which anything may be asked for."""
    return _OBTAINING.sub(" ", text)


def what_is_obtained(text: str) -> str:
    """Of "get a visa for a trip", the visa."""
    found = _OBTAINED.search(text)
    return found[1] if found else ""


def around_how(text: str) -> tuple[str, str]:
    """What stands before "how", and what after it. Without one, all is before."""
    how = _HOW.search(text)
    return (text[: how.start()], text[how.end() :]) if how else (text, "")


def manner_of(text: str) -> Manner:
    return "cancel" if _CANCELLING.search(text) else "change" if _CHANGING.search(text) else "make"


def asks_for_a_way(text: str) -> bool:
    return bool(_FOR_A_WAY.search(text))


def asks_for_approvers(text: str) -> bool:
    return bool(_FOR_APPROVERS.search(text))


def without_who_may(text: str) -> str:
    """The same text, unless it asks who may do something. Who may approve is another question."""
    rest = _WHO_MAY.sub(" ", text)
    return text if speaks_of_approving(rest) else rest


def asks_who_may_start(text: str, *, is_restricted: bool) -> bool:
    """Of what anyone may ask for, "who can mend this?" wants someone to do it."""
    if without_who_may(text) != text:
        return is_restricted or bool(_STARTING.search(text))
    return is_restricted and bool(_MAY_ONE.search(text)) and not speaks_of_approving(text)


def speaks_of_approving(text: str) -> bool:
    return bool(re.search(_APPROVING, text))


def asks_if_needed(text: str) -> bool:
    return bool(_NEEDED.search(text))


def oneself_as_approver(text: str) -> list[Span[None]]:
    return [Span(*found.span(), None) for found in _TO_ME.finditer(text)]


def speaks_of_limits(text: str) -> bool:
    return bool(_LIMITS.search(text))


def speaks_of_reporting(text: str) -> bool:
    return bool(_REPORTING.search(text))


def needs_no_subject(text: str) -> bool:
    """Whether it says "it" or "a request" for what is approved or taken back, so that no other word can be that."""
    return bool(_ANY_REQUEST.search(text))


def approves_after(text: str, place: int) -> bool:
    """Whether the person whose name ends there is spoken of as an approver."""
    return bool(_APPROVES_NEXT.match(text, place))


def without_approving(title: str) -> str:
    return re.sub(rf"(?:['’]s)? ?(?:{_APPROVING})", "", title).strip()


def ranks_in(text: str) -> list[Span[None]]:
    known = places_of((word for words in _SAME_RANKS for word in words), text)
    return [*known, *(Span(*rank.span(), None) for rank in _RANK.finditer(text))]


def same_ranks(word: str) -> Collection[str]:
    return next((words for words in _SAME_RANKS if word in words), [word])
