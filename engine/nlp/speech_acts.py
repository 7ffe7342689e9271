"""Ways of naming a job without asking for it: a question about it, a negation, or a remark on it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from config.lazy import lazy_pattern


class SpeechAct(StrEnum):
    QUESTION = "question"
    NEGATION = "negation"
    REMARK = "remark"


_CLAUSE_END = lazy_pattern(r"(?<=[?!;。])\s*|(?<!\d),\s*|,(?!\d)\s*|\.\s+|\s+(?:-|but)\s+")
_LEAD_IN = r"^(?:(?:hi|hey|hello|ok|okay|so|and|also|um|sorry|actually|just|please|btw)\s+)*"
_WH = r"(?:how|what|when|why|where|who|whose|which)"
_VERDICT = (
    r"(?:great|good|nice|lovely|fun|amazing|awesome|wonderful|fantastic|brilliant|relaxing|smooth|easy|quick"
    r"|awful|terrible|horrible|annoying|confusing|slow|boring|painful|a pain|a nightmare|a mess)"
)
_SOMEONE_IS = r"(?:\bis|\bare|'s|(?<!\bi)(?<!\bi')(?: will|ll) be)"
# Questions in form only.
_POLITE = lazy_pattern(
    r"\b(?:is it|would it be) (?:ok|okay|alright|all right|fine|possible)\b|\b(?:how|what) about\b"
    r"|\b(?:do you )?mind \w+ing\b|\bdo you mind\b|\bis there any (?:chance|way)\b"
    r"|\b(?:wondering|ask|check) (?:if|whether) (?:i|you|we) c\w+"
    r"|能不能|可不可以|行不行|好不好|是否可以|能否|不好意思|不得不|不怎么|没什么|有什么问题"
)
# "Sarah, who starts on Monday" and "when I was in Leeds" ask nothing.
_RELATIVE = lazy_pattern(r", (?:who|whose|which)\b(?=[^?]*$)|^(?:when|where) (?=(?:i|we)\b[^?]*$)")
_PATTERNS = {
    SpeechAct.QUESTION: lazy_pattern(
        rf"{_LEAD_IN}(?:{_WH}(?:'?s)?\b|(?:is|are|was|were|am|does|did|has|should)(?:n'?t)? "
        r"(?:i|we|you|he|she|they|it|there|my|our|the|this|that|an?|any\w*)\b|(?:do|have) (?:i|we|you|they|my)\b)"
        rf"|\b(?:tell me|know|explain|wonder\w*|ask|show me|check|see) (?:{_WH}|if|whether|about)\b"
        rf"|\bquestions? (?:about|on)\b|\b(?:any (?:update|news)|status of)\b|{_LEAD_IN}(?:explain|tell me)\b"
        r"|^(?:is|are|was|were|does|did|has|should)\b.*\?"
        r"|怎么|怎样|咋|如何|为什么|为啥|什么|啥|多久|多少|多长|哪|谁|是否|是不是|有没有|要不要|需不需要"
        r"|了[吗么嘛没]|没有\?|[有剩要能]\w{0,2}几|^(?!.*(?:能|可以|帮|麻烦|[行好]吗)).*[要有是]\w*吗"
        # A topic alone, as typed into a search box.
        r"|^(?!.*\b(?:start|begin|run|change|update|new)\b)(?:\S+ ){1,3}(?:policy|rules|process|balance|status)\W*$"
        r"|^(?!.*(?:发起|启动|开始|提交|[走办改]))\w*(?:标准|流程|政策|规定|制度|余额|进度|状态)\W*$"
    ),
    SpeechAct.NEGATION: lazy_pattern(
        r"\b(?:(?:do|does|did|wo)n'?t|(?:do|does|did|will) not|no longer) (?:\w+ )?(?:want|need|wish|be \w+ing)\b"
        rf"|\bno need\b|\b(?:not|no longer) (?:needed|required|going to|taking|requesting|asking)\b"
        rf"|\bnever ?mind\b|\bchanged my mind\b|\bnot\b.*\b(?:any ?more|after all)\b"
        rf"|(?:{_LEAD_IN}|\b(?:to|you|i) (?:please )?)(?:cancel|withdraw|undo|scrap|revoke|forget)\b"
        rf"|{_LEAD_IN}(?:don'?t|do not|stop)\b(?! (?:forget|feel|have))"
        r"|(?:回头|以后|改天|到时候?)再?报|不需要|无需|不必|不打算|先不|暂不|算了"
        # 不要找赵磊 rules out a person, and not the job.
        r"|(?:不用|不要|不想|(?<![特区分级类告性个识])别(?![的人忘]))(?![找选让]|[发交]给)"
        # In 连不上了 something cannot be done, and nobody declines to.
        r"|(?<![连登打进发收充])不(?![了舒小见行好动能来在])\w{1,3}了|取消(?!了)|撤回|撤销|作废"
    ),
    SpeechAct.REMARK: lazy_pattern(
        rf"\b(?:was|were|is|are|went|been) (?:(?:so|really|very|too|such|pretty|quite) )*(?:{_VERDICT}|well)\b"
        r"|\bi (?:really )?(?:hate|loved|enjoyed)\b|\b(?:thanks|thank you) for\b|\bhope you\b|^(?:enjoy|happy)\b"
        r"|\b(?:i|i've|i have|we|we've) already (?!paid|spent|bought)"
        r"|\b(?:got|been|was) (?:approved|paid|rejected)\b"
        r"|(?:真|太|很|好|挺|超)(?:是|的)?(?:开心|愉快|爽|棒|不错|麻烦|慢|快(?!要)|顺利|方便|复杂|烦|难用|好吃)"
        # Hearsay, and news of other people.
        r"|\b(?:apparently|i heard?)\b|听说|据说"
        rf"|{_SOMEONE_IS} (?:off|away)\b"
        # 是…的 and 已经…了 tell of the past.
        r"|我是\w{0,12}的\W*$"
        r"|已经?\w{0,2}(?:报|请|休|批|办|提交|到账)\w{0,2}[了过]|到账了|愉快|快乐"
    ),
}
# JOB stands for any of the workspace's own words for the job.
_PATTERNS_WITH_JOB = {
    SpeechAct.NEGATION: r"\b(?:not|no longer) (?=\w+ing\b)JOB",
    # It has been done, or someone else does it.
    SpeechAct.REMARK: (
        r"\b(?:got|been|was) (?=\w+ed\b)JOB|\b(?:got|received) my (?:\S+ )?JOB"
        rf"|{_SOMEONE_IS} on (?:\w+ )?JOB(?<!s)"
        r"|(?<!\bi)(?<!\bwe) (?:took|takes|is taking) (?:(?!and |so |to )\w+ ){0,4}JOB"
        r"|^[他她][^我]{0,10}JOB"
    ),
}
# 打车能报销吗 may ask about the rules or ask for the job.
_MAYBE_QUESTION = lazy_pattern(r"^(?!.*[我你您帮])\w+(?:能|可以)\w+吗")
_COURTESY = lazy_pattern(
    r"\b(?:please|pls|kindly|(?:can|could|would|will) you)\b"
    r"|(?:能不能|可不可以|能否|能|可以)?(?:麻烦你?|帮我|帮忙)|一下|(?:可以|好|行)吗"
)


@dataclass(frozen=True)
class SpeechActs:
    acts: frozenset[SpeechAct]
    # The clauses that may still be a request.
    rest: str


def read_speech_acts(text: str, job_words: Collection[str] = ()) -> SpeechActs:
    """It takes normalised text. `job_words` name a job that people ask for on their own behalf."""
    patterns = list(_PATTERNS.items())
    if job_words:
        job = f"(?:{'|'.join(map(_pattern_of, job_words))})"
        patterns += [(act, re.compile(pattern.replace("JOB", job))) for act, pattern in _PATTERNS_WITH_JOB.items()]
    acts: set[SpeechAct] = set()
    rest = []
    for clause in filter(None, _CLAUSE_END.split(_RELATIVE.sub(" ", text.replace("’", "'")))):
        bare = _POLITE.sub("~", clause)
        found = {act for act, pattern in patterns if pattern.search(bare)}
        acts |= found
        if not found:
            rest.append(clause)
        if _MAYBE_QUESTION.search(bare):
            acts.add(SpeechAct.QUESTION)
    return SpeechActs(frozenset(acts), ", ".join(rest))


def is_question(text: str) -> bool:
    """It takes normalised text."""
    return SpeechAct.QUESTION in read_speech_acts(text).acts


def _pattern_of(word: str) -> str:
    if len(word) == 2 and not word.isascii():
        # A Chinese verb and its object may have a length between them.
        return r"\w{0,3}".join(map(re.escape, word))
    return re.escape(word) + "(?![a-z])"


def without_courtesy(text: str) -> str:
    """Polite words fit every job, so in a short sentence they would drown the word that names one."""
    bare = _COURTESY.sub(" ", text)
    return text if bare == text else re.sub(r"吗\W*$", "", bare)
