"""Whether a sentence speaks of what has happened or of what will."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Literal

from config.lazy import lazy_pattern
from engine.nlp.spans import Span
from engine.nlp.when.calendar import Speaker
from engine.nlp.when.grammar import named_periods
from engine.nlp.when.leftovers import BACKDATED, is_past, own_clause
from engine.nlp.when.words import L, R

Direction = Literal["past", "future"]

_FOUR_MONTHS = timedelta(days=122)
_HAPPENED = lazy_pattern(rf"{L}(?:forgot|missed){R}|去了|忘了?记?打|漏打|加的班")
# These are about the day itself, while "I booked" and "I was hoping" may be about one to come.
_DID = lazy_pattern(
    rf"{L}(?:(?:was|were) (?:off|sick|ill|unwell|away|out|absent|in|at|on|working)|worked|stayed|attended|travell?ed"
    rf"|did|(?:i|we) (?:left|spent|paid(?! for)|met|flew|lost|broke)){R}"
)
# In "I need to log Monday" and 我要登记周一的加班, only the paperwork lies ahead.
_AHEAD = lazy_pattern(
    rf"{L}(?:will|ll|shall|gonna|(?:going|planning|plan|need|needs|have|want|like|due) to){R}"
    r"(?! (?:log|claim|record|report|submit|register|file|fix|correct|add|put|enter|request|apply|see|get|need)\b)"
    rf"|{L}(?:i['’]?m|am|we['’]re|are|is) (?!logging|claiming|reporting|submitting|requesting)[a-z]{{2,}}ing{R}"
    r"|(?:(?<![重主只摘纪必次不])要|将|打算|准备|计划|预计|会(?=[去在来加到晚])|得(?=[去加]))"
    r"(?!申请|报|登记|提|补|记|查|看|求)|预[订约定]"
)


def tense_of(text: str, about: Sequence[Span[object]]) -> Direction | None:
    """Going by the clauses that hold the days and times. None if they do not tell, or disagree."""
    if BACKDATED.search(text):
        return "past"
    tenses: set[Direction] = set()
    for span in about:
        before, after = own_clause(text, span.start, span.end)
        if _AHEAD.search(before) or _AHEAD.search(after):
            tenses.add("future")
        elif is_past(before, after) or _DID.search(before) or _HAPPENED.search(f"{before} {after}"):
            tenses.add("past")
    return tenses.pop() if len(tenses) == 1 else None


def nearer(text: str, speakers: Sequence[Speaker]) -> Sequence[Speaker]:
    """A date within four months is meant, and not the same date a year from it. Otherwise all the speakers stay."""
    away = {
        speaker: abs(named[0].value.first_day - speaker.today)
        for speaker in speakers
        if (named := named_periods(text, speaker)) and named[0].value
    }
    near = [speaker for speaker in away if away[speaker] <= _FOUR_MONTHS]
    is_yearly = len(away) == 2 and sum(away.values(), timedelta(0)) > 2 * _FOUR_MONTHS
    return near if is_yearly and len(near) == 1 else speakers
