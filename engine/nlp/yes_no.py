"""Yes and no: as an answer, and as a word of a message that is or is not denied."""

from collections.abc import Collection

from config.lazy import lazy_pattern
from engine.nlp.spans import Span
from engine.nlp.terms import places_of

_YES = (
    r"yes|y|yep|yeah|yup|true|1|sure|ok|okay|correct|right|of course|definitely|needed|required|(?:i|we) do|it is"
    r"|是的?|对的?|要的?|需要的?|有的?|好的?|可以|行|嗯+|当然|没错|必须|涉及|包含"
)
_NO = (
    r"no need|no|n|nope|nah|false|0|not (?:really|needed|required|necessary|at all|now)|(?:i|we) don'?t"
    r"|it(?: isn'?t|'s not)|否|不是的?|不对|不需要|不用|不要|不必|不涉及|不包含|无需|没有|不|没|无"
)
# What follows a comma is a reason, or the value of another input.
_ENDS = r"[了吧啊呀]?(?: please| thanks| thank you)?(?:$|[,.。!;、])"
_ANSWER = lazy_pattern(f"(?:(?P<yes>{_YES})|{_NO}){_ENDS}")
_IS = r"[ ?]*(?:[:=-]|is|are|to|should be|改[成为]|选|就|也)? ?"
_ANSWER_AFTER = lazy_pattern(f"{_IS}(?:(?P<yes>{_YES})|{_NO}|isn'?t (?:needed|required|necessary)){_ENDS}")
_SOFTENERS = (
    "a|an|any|the|for|to|be|it|as|that|so|too|very|really|particularly|especially|at|all|longer|in|need|needs|needed"
    "|needing|require|requires|required|want|think|is|it's|this|have|get|mark|marked"
    "|involves?|involving|includes?|including|contains?|use|uses|with"
)
_DENIAL = lazy_pattern(
    rf"(?:(?:\b(?:not|no|non|never|nothing|without|cancel|remove|drop|skip|dont|isnt)|n't)[ -](?:(?:{_SOFTENERS}) )*"
    r"|(?:[不没无勿免]|(?<!特)别|非(?!常)|取消|去掉)(?:特别|怎么|那么|涉及|包含|包括|[是用需要必须有太很算再办走做带含着])*)$"
)
_UNSURE_BEFORE = lazy_pattern(
    r"(?:\b(?:if|whether|maybe|perhaps|possibly|might|may|unless|unsure)\b|是否|(.)不\1|有没有|可能|也许|如果|不确定|不知道)"
    r"[^,;。.!?]{0,24}$"
)
_UNSURE_AFTER = lazy_pattern(r" ?\?|吗| or not|与否|不[^,;。 ]{1,2}都")
# A denial that is further off, or that follows the word, may or may not be about it.
_STRAY_DENIAL_BEFORE = lazy_pattern(r"(?:(?:\b(?:not|no|never|hardly)|n't)(?: [a-z']+){1,2} |[不没][^\W\d]{1,2})$")
_STRAY_DENIAL_AFTER = lazy_pattern(
    r" (?:is |are )?not\b| (?:is|are)n'?t\b|[就也倒]?(?:不[用需必要]|没必要|算了)|.{0,2}不[高大]"
)


def answer_in(text: str) -> Span[bool] | None:
    """The yes or no with which normalised text begins."""
    answer = _ANSWER.match(text.replace("’", "'"))
    return Span(0, answer.end(), bool(answer["yes"])) if answer else None


def read_mentions(text: str, words: Collection[str]) -> list[Span[bool | None]]:
    """Each of the words in normalised text, with whether it is affirmed or denied. None if that is unclear."""
    text = text.replace("’", "'")
    places = places_of([*words, *(f"{word}ly" for word in words)], text)
    whole = [place for place in places if not any(other.holds_more_than(place) for other in places[:100])]
    return [_mention(text, place.start, place.end) for place in whole]


def _mention(text: str, start: int, end: int) -> Span[bool | None]:
    if answer := _ANSWER_AFTER.match(text, end):
        is_denied = _DENIAL.search(text, max(0, start - 40), start)
        return Span(is_denied.start() if is_denied else start, answer.end(), bool(answer["yes"]) and not is_denied)
    near = max(0, start - 40)
    if _UNSURE_BEFORE.search(text, near, start) or _UNSURE_AFTER.match(text, end):
        return Span(start, end, None)
    if denial := _DENIAL.search(text, near, start):
        is_double = _DENIAL.search(text, near, denial.start()) or text.endswith(("不得", "不能"), 0, denial.start())
        return Span(denial.start(), end, None if is_double else False)
    is_in_doubt = _STRAY_DENIAL_BEFORE.search(text, near, start) or _STRAY_DENIAL_AFTER.match(text, end)
    return Span(start, end, None if is_in_doubt else True)
