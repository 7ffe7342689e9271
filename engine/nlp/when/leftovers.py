"""Words beside a date that its grammar did not take, and that put it in doubt."""

import re
from dataclasses import replace
from difflib import get_close_matches

from config.lazy import lazy_pattern
from engine.nlp.tokens import clause_beside
from engine.nlp.when.calendar import Speaker
from engine.nlp.when.mentions import Mention, pinned
from engine.nlp.when.words import NOT_MONEY, SHORT_WEEKDAY, SMALL, START, TH, L, R

_CONJUNCTION = lazy_pattern(rf"{L}(?:and|so|but|because|as|since|who|which|that|if){R}|所以|因为|但是")
_PAST_VERB = lazy_pattern(
    rf"{L}(?:was|were|did|(?:was|did|could)n'?t|took|went|came|(?<!'ve )(?<!have )had){R}"
    rf"|(?:^ ?|{L}(?:i|we|he|she|they) (?:\w+ )?)[a-z]{{2,}}[^e ]ed{R}"
)
# "I was hoping to take Monday off" and "we hired Ann, starting Monday" look ahead all the same.
_WISH = lazy_pattern(
    rf"{L}(?:to [a-z]+|for|from|until|will|would|could|can|ll|d|need\w*|want\w*|hop\w+|wonder\w+|think\w+|plan\w+"
    rf"|book\w*|start\w*|join\w*|please){R}"
)
_DONE = lazy_pattern(r"(?<![为除])了(?!解)|[去来加请休做]过|已经|没能?(?:来|去|到岗|上班|打卡)")
# Anywhere in a message, these say that it is about a day that has passed.
BACKDATED = lazy_pattern(
    rf"{L}(?:back-?dat\w+|retro(?:active|spective)\w*|belated\w*|after the fact"
    r"|forgot to (?:book|log|request|put|record)|(?:could|did)(?:n'?t| not) (?:come|make it|get) in)"
    r"|(?<![候替弥修填])补(?:一?[个下张](?![觉牙课习货])|[上请交提报录登填假单卡]|申请|[病事年]假|加班|[一两半]天(?!休)|周|星期)|事后|忘了?记?(?:请|提|申请)"
)
_NOT_YET = lazy_pattern(r"[要将会想得就该不能去]|可以|打算|准备|计划")
_WILL = lazy_pattern(rf"{L}(?:will|ll|going to){R}(?! (?:need|claim|want|have|like))")
_WILL_AFTER = lazy_pattern(r"(?:将|会去|要去|打算|准备|计划)")
_OR = r"(?: ?(?:[&+/、和与及跟或]|或者) ?|,? (?:and|or) )"
_DAY_NUMBER = rf"{START}(?:the )?{SMALL}{TH}?"
_LISTED_AFTER = lazy_pattern(
    rf"(?:{_OR}|,? | ?- ?){SHORT_WEEKDAY}(?! (?:in|on|at|down|with))"
    rf"|{_OR}{_DAY_NUMBER}{NOT_MONEY}(?=$|[,.;。]| (?:off|please|as|for)\b|[请休])"
)
_LISTED_BEFORE = lazy_pattern(rf"(?:{SHORT_WEEKDAY}|(?<![0-9a-z]){_DAY_NUMBER}){_OR}$")
_ABOUT_A_DAY = lazy_pattern(
    rf"days?{R}|{L}(?:week\w*|wk|month|every|each|next|last|daily|eve|christmas|xmas|easter|tom|tmr\w*|tm[ow]\w*|yest\w*"
    rf"|when|once|same){R}|{SHORT_WEEKDAY}|{SMALL}{TH}|[天日号周月节昨明每]|星期|礼拜|上次|下次|那|[假年][前后]|元旦|除夕|初."
)
_DAY_NAMES = ("tomorrow", "yesterday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def may_name_a_day(text: str) -> bool:
    """Of normalised text in which the grammar found none."""
    is_misspelt = any(get_close_matches(word, _DAY_NAMES, cutoff=0.7) for word in re.findall("[a-z]{4,}", text))
    return is_misspelt or bool(_ABOUT_A_DAY.search(text))


def is_doubtful(mention: Mention, text: str, speaker: Speaker, room: tuple[int, int]) -> bool:
    """`room` is the stretch of text that no other mention has taken. Raises what `pinned` does."""
    if _is_part_of_a_list(mention, text, speaker, room):
        return True
    if not (mention.fits and speaker.looks):
        return False
    before, after = own_clause(text, mention.start, mention.end)
    if speaker.looks == "future":
        is_behind = is_past(before, after) or bool(BACKDATED.search(text))
        return is_behind and pinned(mention, replace(speaker, looks="past")) != pinned(mention, speaker)
    is_ahead = _WILL.search(before) or _WILL_AFTER.match(after)
    return bool(is_ahead) and pinned(mention, replace(speaker, looks="future")) != pinned(mention, speaker)


def own_clause(text: str, start: int, end: int) -> tuple[str, str]:
    """The words before and after a date that share its verb."""
    before, after = clause_beside(text, start, end)
    return _CONJUNCTION.split(before)[-1], _CONJUNCTION.split(after)[0]


def is_past(before: str, after: str) -> bool:
    """Chinese puts the time before its verb, so only what follows the date tells: 周一加班了, but 感冒了周一请假."""
    if done := _DONE.search(after):
        return not _NOT_YET.search(after, 0, done.start())
    for words in (before, after):
        if verb := _PAST_VERB.search(words):
            return not _WISH.search(words[verb.start() :] if words is before else before)
    return False


def _is_part_of_a_list(mention: Mention, text: str, speaker: Speaker, room: tuple[int, int]) -> bool:
    """Another day is named so briefly that it was not read: "Jan 4 or 5", "Friday or Sat"."""
    if mention.grain not in ("day", "days"):
        return False
    start = max(room[0], mention.start - 16)
    listed = _LISTED_AFTER.match(text, mention.end, room[1]) or _LISTED_BEFORE.search(text, start, mention.start)
    # Looking back, a bare number beside a word such as "yesterday" is more likely a fare.
    is_numbered = bool(re.search("[0-9号日]", text[mention.start : mention.end]))
    return bool(listed and (is_numbered or speaker.looks != "past" or re.search(SHORT_WEEKDAY, listed[0])))
