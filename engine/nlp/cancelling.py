"""Whether a message asks to cancel something, and which of its words say what."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from config.lazy import lazy_pattern
from engine.nlp.prices import read_figures

# A longer message is about something else, and would take long to match.
_LONGEST = 200
# The English ones after "take back" have other uses, so they count only before "my", "the" and the like.
_VERB = (
    r"cancel+|withdraw|call off|un-?book|scrap"
    r"|(?:take back|give back|give up|free up|release|drop|delete|remove|undo)(?= (?:my|our|the|that|this|to\w+'s) )"
    r"|取消|撤销|撤回|撤掉|退订|退掉|退了|作废|删掉|删除|释放|销掉"
)
_NOT_NEEDED = r"(?:(?:i|we) )?(?:(?:do not|don'?t|won'?t|no longer) need|won'?t be (?:needing|using|taking))"
_POLITE = (
    r"(?:(?:please|pls|kindly|hi|hello|hey|sorry|actually|just|so|(?:can|could|may|would) (?:you|i|we)"
    r"|(?:i|we)(?:'d| would|'ll| will)? (?:like|want|need|have) to|need to|let's) "
    r"|你好|请|麻烦你?|帮忙|帮我们?|给我|替我|我们?|想|需?要|申请|能不能|可不可以|可以|能否?){0,5}"
)
_THE_END = r"(?: ?it| ?that)?(?: please| for me| thanks)?(?:一下|掉)?[了吧啦吗]{0,2}"
_VERB_FIRST = lazy_pattern(rf"{_POLITE}(?:{_VERB})(?![a-z了的])(?P<what>.*)")
_VERB_LAST = lazy_pattern(rf"{_POLITE}把?(?P<what>.+?)(?<![别不没被]) ?{_POLITE}(?<![a-z])(?:{_VERB}){_THE_END}")
_UNWANTED = lazy_pattern(
    rf"{_NOT_NEEDED}(?= (?:the|my|our|that|to\w+'s) )(.+)|我?们?不(?:需要|用|要)(.+)了|(.+?)我?们?不(?:需要|用|要)了"
    r"|(?:i |we )?(?:need|want|would like) (.+) cancel+ed"
)
# "The meeting is off" is news, and may be the reason for quite another request.
_NEWS = lazy_pattern(r"[^把帮请麻]*取消了")
_DENIED = lazy_pattern(
    r"(?:don'?t|not|never|别|不要|不用|不想|不能|不会|没有?|how (?:do i|can i|to)|怎么|如何|怎样) ?$"
)
_ANY_VERB = lazy_pattern(rf"(?<![a-z])(?:{_VERB}|delete|remove)(?![a-z])")
_BREAK = lazy_pattern(
    r"[,;。!?]+ ?|\.(?: |$)| (?:and then|and|then|because|as|since|but|so) |然后|并且|再帮我|再(?=订|请)|因为|所以"
)
_ANOTHER = lazy_pattern(
    r"\b(?:(?:re-?)?book|reserve|get me|make it|move it|another|instead)\b|改[成到为]|换[成到个一]|重新|[另订]"
)
_CANCEL = lazy_pattern(r"\b(?:cancel|withdraw|call off)\b|取消|撤")
_TAKES_BACK = (
    r"\b(?:cancel|withdraw|call(?:ing)? off|un-?book|scrap|drop|pull|delet|remov|bin\b|undo|tak\w+ \w* ?back)"
    r"|取消|[撤退删]|销掉|作废"
)
_KEEPS = lazy_pattern(
    rf"(?:\b(?:don'?t|not|never|no need|without|won'?t|didn'?t|shouldn'?t)\b(?: (?!need (?!to))\w+){{0,4}} "
    rf"|(?:别|不[要用想能必需会]|没[说想让]|无需|勿)[^\W了]{{0,8}}?|[不没])(?:{_TAKES_BACK})"
    r"|\bkeep (?:it|that|this|my|the)\b|\bno way\b|保留|留着"
)
_IF = lazy_pattern(
    r"\b(?:if|unless|in case|once|might|may be|maybe|thinking)\b|如果|要是|的话|万一|假如|若|可能|考虑|也许"
)
_ASKS = lazy_pattern(r"吗|能不能|可不可以|能否|\b(?:can|could|may) (?:i|we)\b")


@dataclass(frozen=True)
class Wish:
    # What is to be cancelled.
    what: str
    # The rest of the message.
    rest: str
    # False for a question or a hint, on which nothing is done without asking.
    is_order: bool


def wishes_in(text: str) -> Iterator[Wish]:
    """The ways in which normalised text may ask for it. The likeliest comes first."""
    if len(text) > _LONGEST:
        return
    clauses = [clause.strip() for clause in _BREAK.split(text.replace("’", "'")) if clause.strip()]
    for clause in clauses:
        rest = ", ".join(other for other in clauses if other is not clause)
        verbs, is_news = list(_ANY_VERB.finditer(clause)), bool(_NEWS.fullmatch(clause))
        if (is_news and rest) or any(_DENIED.search(clause[: verb.start()]) for verb in verbs):
            continue
        if verbs and (found := _VERB_FIRST.fullmatch(clause) or _VERB_LAST.fullmatch(clause)):
            yield Wish(found["what"].strip(), rest, is_order=not (is_news or _ASKS.search(clause)))
            # "Tomorrow's room, please cancel it."
            if re.fullmatch(_THE_END, found["what"]):
                yield Wish(rest, "", is_order=False)
        elif found := _UNWANTED.fullmatch(clause):
            yield Wish("".join(found.groups("")).strip(), rest, is_order=False)


def says_to_keep(text: str) -> bool:
    """Whether normalised text denies a cancellation, or takes it back: "do not cancel it"."""
    return bool(_KEEPS.search(text.replace("’", "'")))


def has_a_word_of_it(text: str) -> bool:
    """Whether any of its words is one with which people take something back."""
    return bool(re.search(rf"{_TAKES_BACK}|\b(?:forget|never|no|not|scratch|ignore|off)\b|n't|[不别算]", text))


def without_forgetting(text: str) -> str:
    """ "Forget it" is not about whatever job has to do with forgetting."""
    return re.sub(r"(?i)\b(?:forget|drop|scratch|leave|stop)(?= (?:about )?(?:it|that|this)\b)", "", text)


def is_conditional(text: str) -> bool:
    return bool(_IF.search(text))


def has_a_verb(text: str) -> bool:
    return bool(_ANY_VERB.search(text))


def says_cancel(text: str) -> bool:
    """With a verb that has no other use, and no price: with one it is rather about a cancellation's fee."""
    return bool(_CANCEL.search(text)) and not any(figure.value.names for figure in read_figures(text))


def asks_for_another(text: str) -> bool:
    return bool(_ANOTHER.search(text))


def is_asked_for(text: str, keyword: str) -> bool:
    """Whether normalised text has a word that means cancelling by itself, and neither denies it nor asks how."""
    word = rf"(?<![a-z]){re.escape(keyword)}(?![a-z])" if keyword.isascii() else re.escape(keyword)
    found = re.search(rf"{word}(?!的?(?:流程|规定|怎么|是什么))", text)
    return found is not None and not _DENIED.search(text[: found.start()])
