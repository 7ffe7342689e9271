"""A request made for someone whom the directory cannot tell: 帮小王请假, "book leave for my assistant"."""

import re
from collections.abc import Sequence

from config.lazy import lazy_pattern
from config.people import Directory, Person
from engine.nlp import everyday
from engine.nlp.interrogatives import is_worded_as_question
from engine.nlp.people import read_people
from engine.nlp.places import read_places
from engine.nlp.spans import Span, normalise
from engine.nlp.surnames import CHINESE
from engine.nlp.when.words import MONTH, SHORT_WEEKDAY, WEEKDAY

_SURNAME = f"[{''.join(sorted(CHINESE))}]"
_WORKMATE = (
    "(?:我们?的?|我?们?(?:部门|组里?|团队)的?|一?[个位名]|新来?的?)?"
    "(?:同事|同学|助理|秘书|下属|组员|员工|实习生|徒弟|领导|老板|主管|经理|上司|朋友|别人)"
)
_FAMILIAR = f"(?:[小老阿]{_SURNAME}|{_SURNAME}(?:[总工哥姐]|经理|老师|主管))"
_NAMED = f"(?:小[{everyday.HAN}]|(?!周[一二三四五六日末]){_SURNAME}[{everyday.HAN}]{{1,2}}|[a-z]{{2,20}}|[他她]们?)"
_WHEN = "[今明后昨下本这周天个上午星期一二三四五六日月号0-9也要想需再 ]{0,10}"
# What is bought or paid for a colleague is still the speaker's own cost, so only verbs of applying count.
_APPLIES = "请(?![客吃喝])|休|报(?!名)|申请|提交|补(?![习课])|发起"
_ROLE = (
    r"(?:my|our|an?|the|one of my) (?:new )?(?:assistant|pa|secretary|colleague|co-?worker|team ?mate|team member"
    r"|(?:direct )?report(?<!the report)(?<!a report)|intern|trainee|employee|boss|(?:line )?manager|director|friend)"
)
_IN_ENGLISH = lazy_pattern(
    rf"(?<!cover )(?<!covering )(?<!waiting )(?<!care )(?<!in )(?<!gift )(?<!present )(?<!cake )(?<!flowers )"
    rf"\bfor (?:{_ROLE}|him|someone|somebody)\b(?!['’]| and\b)"
    r"|\bfor her(?=$|[,.]| (?:on|from|next|this|today|tomorrow)\b)"
    r"|\bbehalf of (?!me\b|myself|the (?:company|team))|\bon (?:his|her|their|\w+'s) behalf"
    rf"|^{_ROLE} (?:needs|wants|would like)(?! (?:me|us)\b)|\b(?:book|put|sign|mark) {_ROLE} (?:off|down|as|on)\b"
)
_FOR_A_NAME = lazy_pattern(r"(\w+) for ([A-Z][a-z]+)\b(?!['’])")
_OCCASION = lazy_pattern(
    rf"{MONTH}|{WEEKDAY}|{SHORT_WEEKDAY}|to(?:day|morrow|night)|yesterday|christmas|xmas|easter|eid|diwali|ramadan"
    "|passover|hanukkah|thanksgiving|chinese|lunar|spring|summer|autumn|winter|boxing|project"
)
_SOMEONE = lazy_pattern(
    rf"\b(?:{_ROLE}|(?:my|our) (?:team|staff|reports|wife|husband|partner|lead|supervisor)|he|she|they|him|them|his"
    r"|hers?|theirs?|(?:some|any|every)(?:one|body)(?: else)?|other people|others|colleagues)(?:['’]?s)?\b"
    r"|\b(?!(?:what|how|who|where|when|that|it|there|here|let|year|month|week|[a-z]*day|office|company"
    r"|(?:to)?night|tomorrow|morning|afternoon|evening|weekend|quarter)['’])"
    r"[a-z]+['’]s\b|(?<=\bdoes )(?!(?:my|our|the|it|this|that|an?) )[a-z]+(?: [a-z]+)?(?= (?:still )?have\b(?! to))"
    rf"|(?<![a-z0-9])@(?!errand\b)\w+|(?<!其)[他她]们?|{_WORKMATE}|{_FAMILIAR}|其他人|大家|所有人"
)
_OWNER = lazy_pattern(
    r"\b(?:has|does|is|for|of) ([A-Z][a-z]+(?: [A-Z][a-z]+)?)\b|(?<![A-Za-z])([A-Z][a-z]+)(?= has\b| ?[的还])"
    rf"|(?=((?:{_SURNAME}|[阿小老])[{everyday.HAN}]{{1,2}}?)(?:的|还|剩|今年|有|.假))"
)
_BEFORE_A_SUBJECT = lazy_pattern(
    r"(?:(?:hi|hey|btw),? )?(?:(?:wh(?:en|ere|y)(?:'s)? )?(?:is |was |does |did |has |will )?|do you know if |请问,? ?)"
)
_ONESELF = lazy_pattern(r"\b(?:i|my|mine|myself|(?<=left for )me)\b|(?<![帮诉给替])我|自己|本人")


def read_others(text: str) -> list[Span[None]]:
    """Where normalised text speaks of someone else, other than by a name that the directory has."""
    return [Span(*found.span(), None) for found in _SOMEONE.finditer(text)]


def without_nobody_in_particular(text: str) -> str:
    """In a question about the rules, "them" is the requests, and "anyone" an approver."""
    return re.sub(r"\b(?:them|any(?:one|body)|(?<=by )some(?:one|body))\b", lambda found: " " * len(found[0]), text)


def possible_names(typed: str) -> list[str]:
    """Normalised words that look like a name, and stand where the owner of something does."""
    names = (normalise(found[found.lastindex or 0]) for found in _OWNER.finditer(typed))
    return [name for name in names if not (_OCCASION.fullmatch(name) or any(read_places(name)))]


def asks_about_a_colleague(typed: str, directory: Directory, asker: Person) -> bool:
    """As "is Jun off tomorrow?" does. It is no request of the asker's, and no handbook has its answer."""
    text = normalise(typed)
    for name in read_people(text, directory)[:1]:
        is_its_subject = _BEFORE_A_SUBJECT.fullmatch(text, 0, name.start) and asker not in name.value
        return bool(is_its_subject) and is_worded_as_question(typed) and not speaks_of_oneself(text)
    return False


def speaks_of_oneself(text: str) -> bool:
    return bool(_ONESELF.search(text))


def is_for_someone_else(typed: str, keywords: Sequence[str]) -> bool:
    """`keywords` are the words that name the job."""
    text = normalise(typed)
    if _IN_ENGLISH.search(text):
        return True
    # 垫 is to pay for someone, which makes the cost one's own.
    named = [re.escape(word) for word in keywords if not word.isascii() and "垫" not in word]
    applies = f"{_WHEN}(?:[办提][理个一下]{{0,3}})?(?:{'|'.join([_APPLIES, *named])})"
    helped = f"[帮替代给] ?(?:{_WORKMATE}{_FAMILIAR}?|{_FAMILIAR}|{_NAMED}){applies}"
    return bool(re.search(f"{helped}|^(?:{_WORKMATE}|{_FAMILIAR}){applies}[^我]*$", text))


def is_for_a_stranger(typed: str, keywords: Sequence[str]) -> bool:
    """Whether a capitalised name follows the job: "book leave for John"."""
    last_words = {word.split()[-1] for word in keywords if word}
    return any(
        job.lower() in last_words and not (name in everyday.ENGLISH or _OCCASION.fullmatch(name))
        for job, written in _FOR_A_NAME.findall(typed)
        for name in [written.lower()]
        if not any(read_places(name))
    )
