"""What a question about someone's requests wants to know. All of it takes normalised text."""

import re
from collections.abc import Collection
from enum import StrEnum

from config.lazy import lazy_pattern
from config.people import Directory, Person
from engine.nlp.people import read_people
from engine.nlp.procedures import ranks_in
from engine.nlp.spans import Span, blank
from engine.nlp.subjects import other_words
from engine.nlp.surnames import CHINESE, is_ordinary_word


class State(StrEnum):
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    DRAFT = "draft"
    WAITING = "waiting"
    PAID = "paid"
    APPROVED = "approved"
    DONE = "done"


class Unit(StrEnum):
    REQUESTS = "requests"
    HOURS = "hours"
    DAYS = "days"
    MONEY = "money"


_STATES = {
    State.REJECTED: lazy_pattern(
        r"(?a)\b(?:reject\w*|declined?|denied|refused?|bounced?|returned|turn(?:ed)? (?:\w+ ){0,3}down"
        r"|(?:sen[dt]|knocked|kicked) (?:\w+ ){0,3}back|sa(?:y|id) no)\b|驳回?|拒绝?|退回|打回|被退|否决"
        r"|[没不未]通过|不同意"
    ),
    State.WITHDRAWN: lazy_pattern(r"(?a)\b(?:withdrawn|withdrew|cancell?ed)\b|撤[回销]|取消"),
    State.DRAFT: lazy_pattern(r"(?a)\b(?:drafts?|unconfirmed|unsubmitted)\b|草稿"),
    State.WAITING: lazy_pattern(
        r"(?a)\b(?:pending|outstanding|open|waiting|awaiting|stuck|in progress|under ?way|on hold"
        r"|un(?:paid(?! (?:leave|day|time))|approved|finished)"
        r"|(?:not|\w+n'?t) (?:yet )?(?:been |got )?(?:paid|approved|done|finished))\b"
        r"|待审批?|审批中|进行中|处理中|在途|还在|卡[住在着]"
        r"|(?<![了有批过好审付])[没未]有?(?:批|审|付|到账|打款|[走办处理]*完)(?![没吗])"
    ),
    State.PAID: lazy_pattern(
        r"(?a)\b(?:paid|payment|pay ?out|repaid)\b|到账|到帐|[打付放]款|[打付]钱|付了|支付|钱.{0,4}[到打]"
    ),
    State.APPROVED: lazy_pattern(
        r"(?a)\b(?:app?roved?|accepted|agreed?|okay?ed|ok'?d|sign(?:ed)?(?: \w+)? off|signed|sa(?:y|id) yes"
        r"|green ?light)\b"
        r"|批[了没准好下完过]|没批吗|准了|[审通]过|同意|[过签]了|审完"
    ),
    State.DONE: lazy_pattern(
        r"(?a)\b(?:done|completed?|finished|processed|sorted|fixed|resolved|(?:go|gone|went) through)\b"
        r"|[好完][了没]|完成|解决|搞定"
    ),
}
_UNITS = {
    Unit.REQUESTS: lazy_pattern(r"\bhow (?:often|many times)\b|(?:多少|几)(?:[次笔单张条趟回]|个(?!小时|钟))|次数"),
    Unit.HOURS: lazy_pattern(r"\b(?:hours|hrs)\b|小时|钟头?|时长|工时"),
    Unit.DAYS: lazy_pattern(r"\bdays\b|(?:多少|几)天|天数"),
    Unit.MONEY: lazy_pattern(r"\b(?:money|amount|spen[dt]|spending|costs?|paid|worth|value)\b|钱|金额|总额|花"),
}
_COUNTS = lazy_pattern(r"\b(?:how many|number of|count)\b")
_ADDS_UP = lazy_pattern(
    r"\b(?:how (?:much|many|often)|totall?\w*|sum|add\w* (?:up|together)|altogether|count|number of|tally|combined"
    r"|spen[dt]|spending|c[ao]mes? to|so far|more than|over [0-9])\b"
    r"|多少|几[天次笔单张条趟回个小]|多[久长大]|[一总]共|[合总累统共]计|总[额数金]|加起来|汇总|时长|[天次]数"
)
_NOT_A_SUM = lazy_pattern(
    r"\b(?:left|remain\w*|balance|allowance|entitle\w*|allowed|limit|cap|budget|(?:can|may|should|must) (?:i|we|you)"
    r"|(?:not|n't)(?: yet)? (?:used|taken)|do (?:i|we) (?:get|need)"
    r"|approvals|approvers|steps|how long)\b|剩|余额|额度|还有(?:多少|几)[天个小]"
    r"|[能可]以?[报请休]|最多|上限|标准"
)
_OPEN_QUESTION = lazy_pattern(
    r"\b(?:why|who|whom|when|where|which|what|how)(?:'?s)?\b|为什么|为啥|怎么|咋|谁|哪|什么|啥|多少|多久|几[点号]"
    r"|原因|理由"
)
_HOW_IT_STANDS = lazy_pattern(
    r"\b(?:why|who|where|when|which|yet|status)\b|^(?:has|is|was|did)\b|[吗没]\W*$|为什么|为啥|谁|哪"
)
_ASKS_FOR_A_LIST = lazy_pattern(
    r"\b(?:list|show|all|history|any of|anything(?! (?:back|on|about))|everything|which(?! (?:room|step|stage))"
    r"|(?:requests|applications|bookings|ones|drafts)"
    r"|what (?:\w+ ){0,2}(?:have|did|do) i)\b|哪[些几]|所有|全部|列[出表一]|记录|历史|过(?:什么|啥)|有没有被|有被|我有"
)
_ORDER = lazy_pattern(r"\b(?:list|show|see)\b|列|看|查")
_LATEST = lazy_pattern(
    r"\b(?:last|latest|newest|most recent)\b(?! (?:on|with|week|month|year|quarter|night|[a-z]+day|[0-9]))"
    r"|\bjust (?:sub|sent|put|made)"
    r"|刚|最新|最后一|最近(?:那|一[笔单条次])|上一?[次笔单条]"
)
_IT = lazy_pattern(r"\b(?:it|that|this)\b|[那这][个笔单条张]|它")
_SUBMITTED = lazy_pattern(
    r"\b(?:submit\w*|filed?|raised?|sent|put in|applied|asked for|requested)\b|提|交|申请[的了过]"
)
_FOR_ME = lazy_pattern(
    r"\b(?:(?:wait\w*|pending|stuck|sitting|outstanding|due|assigned|anything|something) (?:\w+ )?(?:on|for|with|to"
    r"|from) me"
    r"|(?:me|i (?:\w+ ){0,2}?)\s?to (?:approve|sign|review|decide|check|action|do)|to approve(?! (?:my|it|th))"
    r"|my (?:approvals?|sign-? ?offs?|signature|decision|queue|inbox|plate|to-?dos?|tasks|attention|review|action))\b"
    r"|(?:[等要待需该]着?|轮到|派给)我(?![的们那])|我(?:来|去|要|需要|得)(?:审|批|签|处理)|待办|我这[儿里边]"
    r"|\b(?:from|any(?:one|body) (?:on|in)) my (?:team|reports|staff)\b"
    r"|\bi (?:haven'?t|have not|didn'?t|forgot to)(?: yet)? (?:approve|sign)"
    r"|\bany\w* (?:\w+ )?from \S+ (?:waiting|pending)"
    r"|漏[批审签]|我还?没[批审签]"
    r"|(?:下面的人|下属|手下|组员|组里)们?有(?:没有|人)"
)
_OF_WORK_TO_DO = lazy_pattern(
    r"(?a)\b(?:any\w*|what\w*|which|how many|show|list|am i|do i|have i|pending|wait\w*|outstanding|approv\w+|sign\w*"
    r"|queue|inbox|to-?dos?|tasks?|backlog|requests?|review\w*)\b|\?|[待等审批签吗没啥几哪]|处理|什么|多少|任务"
)
_STILL_OPEN = lazy_pattern(
    r"^(?:are there|is there|any|what|which)\b.*\b(?:pending|waiting|awaiting|open|outstanding|queue)\b"
    r"|^(?:现在|今天)?还?有(?:没有|哪些|什么|啥)?(?:需?要|等着?|待)"
)
_SUPPOSES = lazy_pattern(
    r"\bwhat (?:happens|if|(?:do|should|can) (?:i|we) do)\b.*\b(?:if|when)\b|^(?:if|what if|suppose)\b"
    r"|^(?:can|could|may|does|do|should|will|would|is) an? |如果|要是|假如|万一"
)
_WHAT_IT_TAKES = lazy_pattern(r"\b(?:approvals?|sign-? ?offs?|signatures?) (?:do|would|will) (?:i|we) need\b")
_OF_A_REQUEST = lazy_pattern(r"\b(?:requests?|appl(?:y|ied|ications?)|submi\w+|tickets?)\b|申请|提交|单子?|审批|流程")
_SIGN_OF_ASKING = lazy_pattern(r"\?|\b(?:any|do i|have i|update|news|progress|check\w*|if)\b|进[度展]|状态|情况|查|看")
_MINE = lazy_pattern(r"\b(?:my|mine)\b|我的|我那|本人|我(?:\w{0,4})(?:提|交|申请|报|请|订|约)")
_FIRST_PERSON = lazy_pattern(r"\b(?:i|my|mine)\b|(?<![帮给诉])我|本人")
_DECIDED_BY_ME = lazy_pattern(
    r"(?<!am )\bi(?:'ve| have)? (?:\w+ )?(?:approved?|rejected|signed off)\b"
    r"|(?<![帮给])我\w{0,4}?(?<![被已待要])(?:审批|批准?|驳回)(?:过|的|了(?:哪|多少|几|什么))"
)
_SOMEONE_ELSE = lazy_pattern(
    r"\b(?:his|her|their|(?:colleague|co-?worker|team|everyone|everybody|someone else|manager|boss)(?:'s"
    r"|s')(?! (?:approv|sign|desk))"
    r"|(?:has|have|did) (?:everyone|my (?:team|colleagues?|reports)|the (?:team|company|office)))\b"
    r"|[他她]们?的|(?:同事|别人|大家|下属|组员)们?的|(?:[他她]|同事|大家|下属|团队|部门|全公司)们?(?:这|本|上个|今年"
    r"|一共|总共)"
    r"|^[小老][王李张刘陈杨赵周吴]"
)
_DECIDES_AFTER = lazy_pattern(
    r"(?:'s)? (?:\w+ )?(?:app?rov|sign|reject|declin|refus|seen?\b|look|ok|agree|sa(?:y|id)|repl|answer|review|decid"
    r"|turn|g[ai]ve|wr[io]te|comment"
    r"|pick|fix|got (?:it|to|round)|ha(?:ve|s) it|desk)|(?:那[里儿边])?"
    r"[还有没不给已经怎么为什啥]*[我]?(?:批|审|签|看|同意|通过|驳|拒"
    r"|处理|那[里儿边]?了?[吗么?]|手)"
)
_DECIDES_BEFORE = lazy_pattern(r"(?:\b(?:with|by|to) |[在到被])$")
_ROLLING = lazy_pattern(r"\b(?:last|past) \w+ (?:days|weeks|months)\b|过去|最?近[0-9一两三四五六七十半]")
_STRANGER = lazy_pattern(
    r"(?<!the )\b(?![a-z]*day')(?P<owner>[a-z]+)'s |^how (?:much|many)[a-z ]* (?:has|did) (?P<subject>[a-z]+) "
    r"|^(?P<chinese>[\u3400-\u9fff]{2,3}?)(?:的| +\w|[报请加休出]了|一共|总共)"
)
_COUNTING = lazy_pattern("[了过]*(?:多少|几)(?:个?(?:小时|钟头?)|[个天次笔趟回张])?的?")


def state_in(text: str) -> State | None:
    return next((state for state, words in _STATES.items() if words.search(text)), None)


def speaks_of_paying(text: str) -> bool:
    return bool(_STATES[State.PAID].search(text))


def unit_in(text: str) -> Unit | None:
    named = next((unit for unit, words in _UNITS.items() if words.search(text)), None)
    return named or (Unit.REQUESTS if _COUNTS.search(text) else None)


def without_states(text: str, but: Collection[State] = (State.PAID,)) -> str:
    """ "Who sent it back?" and 卡住了 name no kind of request, though a workflow may have them as keywords."""
    for words in (words for state, words in _STATES.items() if state not in but):
        text = words.sub(lambda found: " " * len(found[0]), text)
    return text


def without_tense(text: str) -> str:
    """In 20号的假批了吗 the approval is past, and the day may be to come."""
    return re.sub("[了过](?!去)|已经?", " ", text)


def without_counting(text: str) -> str:
    """Chinese counts in the middle of a word: 加了多少小时班 is about 加班."""
    return _COUNTING.sub("", text)


def adds_up(text: str) -> bool:
    return bool(_ADDS_UP.search(text))


def is_about_an_allowance(text: str) -> bool:
    """What is left or allowed is no sum of requests."""
    return bool(_NOT_A_SUM.search(text))


def asks_how_it_stands(text: str) -> bool:
    return bool(_HOW_IT_STANDS.search(text))


def is_yes_or_no(text: str) -> bool:
    return not _OPEN_QUESTION.search(text)


def asks_by_itself(text: str) -> bool:
    """Unlike "what about last month?", which leans on the question before."""
    return bool(state_in(text) or adds_up(text) or _OPEN_QUESTION.search(re.sub("(?:what|how) about", "", text)))


def includes_today(text: str) -> bool:
    """For a report "the last 30 days" are whole ones, but people count what they did this morning."""
    return bool(_ROLLING.search(text))


def asks_for_a_list(text: str) -> bool:
    return bool(_ASKS_FOR_A_LIST.search(text))


def asks_whether_all(text: str) -> bool:
    return (
        is_yes_or_no(text) and bool(re.search(r"\b(?:all|everything)\b|都|全部|所有", text)) and not _ORDER.search(text)
    )


def with_whole_periods(text: str) -> str:
    """A request at "the end of March" is one in March, and a sum "for 2026" is one in that year."""
    text = re.sub(r"\b(?:early|mid|late|(?:beginning|start|middle|end) of)[ -]|(?<=月)[初中底末]", "", text)
    return re.sub(r"\b(?:for|of)(?= 20[2-9][0-9]\W*$)", "in", text)


def asks_for_the_latest(text: str) -> bool:
    return bool(_LATEST.search(text))


def says_it(text: str) -> bool:
    return bool(_IT.search(text))


def is_about_submitting(text: str) -> bool:
    return bool(_SUBMITTED.search(text))


def waits_for_me(text: str) -> bool:
    return bool(_FOR_ME.search(text))


def may_ask_what_waits(text: str) -> bool:
    return bool(_OF_WORK_TO_DO.search(text)) or waits_for_me(text)


def asks_what_is_open(text: str) -> bool:
    return bool(_STILL_OPEN.search(text))


def asks_who_is_left(text: str) -> bool:
    return bool(re.search(r"\bwho(?:'?s)? (?:else|still|left|next)\b|还[差剩缺要有需]+(?:谁|哪)|下一[个步]", text))


def is_about_any_request(text: str) -> bool:
    """What would happen to one, or what one takes, is no question about those that they have made."""
    return bool(_SUPPOSES.search(text) or (_WHAT_IT_TAKES.search(text) and not waits_for_me(text)))


def speaks_of_a_request(text: str) -> bool:
    return bool(_OF_A_REQUEST.search(text)) or state_in(text) in (State.APPROVED, State.REJECTED, State.WITHDRAWN)


def has_a_sign_of_asking(text: str) -> bool:
    return (
        bool(_SIGN_OF_ASKING.search(text)) or asks_how_it_stands(text) or asks_by_itself(text) or asks_for_a_list(text)
    )


def asks_what_became_of_it(text: str) -> bool:
    return bool(re.match(r"(?:has|have|was|were|did)\b", text) and state_in(text))


def says_mine(text: str) -> bool:
    return bool(_MINE.search(text))


def is_in_the_first_person(text: str) -> bool:
    return bool(_FIRST_PERSON.search(text))


def was_decided_by_me(text: str) -> bool:
    return bool(_DECIDED_BY_ME.search(text))


def is_about_someone_unnamed(text: str) -> bool:
    return bool(_SOMEONE_ELSE.search(text))


def starts_with_a_stranger(text: str) -> bool:
    """Whether what looks like a name stands where the one whose request it is would: "has Bob's been paid?"."""
    found = _STRANGER.search(text)
    if not found or is_in_the_first_person(text):
        return False
    name = found["owner"] or found["subject"] or found["chinese"]
    return bool(other_words(name)) and (name.isascii() or (name[0] in CHINESE and not is_ordinary_word(name)))


def without_deciders(text: str) -> str:
    """In "has finance seen it?", finance names no kind of request, though a workflow may have it as a word."""
    return blank(text, [rank for rank in ranks_in(text) if _decides(text, rank)], " ")


def _decides(text: str, who: Span[object]) -> bool:
    return bool(_DECIDES_AFTER.match(text, who.end) or _DECIDES_BEFORE.search(text, 0, who.start))


def whose(text: str, directory: Directory) -> list[Person]:
    """Those who are named as the ones whose request it is. In "has Jun approved it?" nobody is."""
    owners: list[Person] = []
    for span in read_people(text, directory):
        if not _decides(text, span) and (re.match("'s|的", text[span.end :]) or not says_mine(text)):
            owners += span.value
    return owners
