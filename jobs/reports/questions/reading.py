"""From a message to what it asks of one report. Each of its words is given a meaning, or is listed as unknown."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from typing import Any, cast
from zoneinfo import ZoneInfo

from config.calendars import DAY
from engine.nlp.framing import clauses_of, may_stand_alone, without_idioms
from engine.nlp.spans import Span, blank, normalise
from engine.nlp.when.calendar import Speaker
from jobs.reports.period import Period
from jobs.reports.questions import words
from jobs.reports.questions.fillers import FILLERS, FRAME
from jobs.reports.questions.mending import mended, written_out
from jobs.reports.questions.question import Question, in_order
from jobs.reports.questions.times import count_of, read_times
from jobs.reports.questions.vocabulary import Term, Vocabulary

# What has been read stands as one of these, at the same length.
_TERM, _READ = "\x01", "\0"
# 多少 and its like hold characters that would otherwise say "more" or "less".
_HOW_MUCH = re.compile(r"多少|有多[大高低]?|多[大高](?=\W*$)|多谢|至少|差不多|不好意思|[上下]午好|早上好|good \w+")
_LISTED = re.compile(r"[\x01 ,、和与及跟-]*(?:(?:and|or|the|for|of)[\x01 ,]*|先|暂时?|都|就)*")
_COLON = re.compile(r"(?<![0-9]):|: ")


class _Text:
    def __init__(self, text: str) -> None:
        self.left = text

    def take(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        found = list(pattern.finditer(self.left))
        self.left = blank(self.left, [Span(*match.span(), None) for match in found], _READ)
        return found

    def take_all(self, patterns: Mapping[str, re.Pattern[str]]) -> list[Any]:
        """The keys of those that are found."""
        return [key for key, pattern in patterns.items() if self.take(pattern)]


@dataclass(frozen=True)
class Reader:
    vocabulary: Vocabulary
    speaker: Speaker
    now: datetime
    zone: ZoneInfo
    # Whether "my" can be meant of its rows.
    has_own_rows: bool

    def read(self, typed: str) -> Question:
        text = without_idioms(normalise(typed).replace("’", "'"))
        literal = self._read(text)
        question = self._mended(text, literal)
        return replace(question, seems_of_other_days=bool(literal.periods) and literal.periods != question.periods)

    def _mended(self, text: str, question: Question) -> Question:
        """Each way of making more of it is tried only while something is not understood."""
        vocabulary = self.vocabulary
        for mend in (written_out, None, self._without_frame):
            if not (question.unknown or question.is_untimely):
                return question
            better = mend(text) if mend else mended(text, question.unknown, vocabulary.names, vocabulary.labelled)
            question, text = question if better == text else self._read(better), better
        if not (question.unknown or question.is_untimely) or not (clauses := clauses_of(_COLON.sub(", ", text)))[1:]:
            return question
        asides = self._asides_among(clauses)
        rest, passed = self._read(", ".join(one for one in clauses if one not in asides)), [*map(self._read, asides)]
        # A remark's "tomorrow" or "sales" is no part of the question, unless the question has none of its own.
        if not rest.says_something or (not rest.measures and any(one.measures or one.periods for one in passed)):
            return question
        periods = [period for one in passed for period in one.periods if period.first_day <= self.speaker.today]
        if not rest.periods and (periods[1:] or any(one.is_untimely for one in passed)):
            return question
        return replace(rest, periods=rest.periods or tuple(periods), asides=tuple(asides))

    def _without_frame(self, text: str) -> str:
        def kept(frame: re.Match[str]) -> str:
            read = self._read(frame[0])
            if not (read.unknown or read.is_untimely) or read.names_a_group or words.OTHER_FIGURES.search(frame[0]):
                return frame[0]
            # "For Monday's sales meeting" says nothing that is asked, but "sales need…" may.
            is_a_purpose = re.match("(?:for|before|ahead) |用", frame[0])
            return frame[0] if not is_a_purpose and (read.measures or read.periods) else " "

        return " ".join(FRAME.sub(kept, text).split()).strip(" ,")

    def _asides_among(self, clauses: list[str]) -> list[str]:
        found, is_asked = [], False
        for clause in clauses:
            read = self._read(clause)
            # What leads up to a question says why it is asked, but what follows it may ask for more.
            if self._is_an_aside(clause, read) and not (is_asked and _asks_for_more(clause, read)):
                found.append(clause)
            else:
                is_asked = is_asked or read.says_something
        return found

    def _is_an_aside(self, clause: str, read: Question) -> bool:
        if not (read.unknown or read.is_untimely) or read.names_a_group:
            return False
        if words.NARROWS.search(clause) or words.OTHER_FIGURES.search(clause):
            return False
        if read.has_an_operation and not may_stand_alone(clause) and not read.unknown[1:]:
            return False
        # A bare name may be a value that the question is about.
        is_a_name = not re.sub(r"\W", "", re.sub("|".join(map(re.escape, read.unknown)), "", clause))
        return (may_stand_alone(clause) or not is_a_name) and not (read.measures and read.periods)

    def _read(self, whole: str) -> Question:
        terms = self.vocabulary.terms_in(whole)
        text = _Text(blank(whole, terms, _TERM))
        foreign = [] if self.has_own_rows else [match[0] for match in words.ONES_OWN.finditer(text.left)]
        foreign += [match[0] for match in text.take(words.OTHER_FIGURES)]
        foreign += _misjoined(terms, whole)
        ranking = _counted(text)
        shifts = [(key, match) for key, pattern in words.SHIFTS.items() for match in text.take(pattern)]
        grains = text.take_all(words.GRAINS) if not words.AVERAGE.search(text.left) else []
        is_of_a_change = any(one.search(text.left) for one in (words.COMPARES, words.WHY, *words.DIRECTIONS.values()))
        may_be_two = is_of_a_change and sum(term.value.kind == "value" for term in terms) < 2
        times = read_times(text.left, self.speaker, self.now, self.zone, may_be_two=may_be_two and not shifts)
        text.left = blank(text.left, times, _READ)
        periods = in_order([*dict.fromkeys(span.value for span in times if span.value)])
        if not times and words.NOW.search(text.left):
            periods = (Period(self.speaker.today, self.speaker.today + DAY),)
        question = Question(
            periods=periods,
            is_untimely=any(span.value is None for span in times) or len(periods) > 2,
            shift=cast(Any, shifts[0][0]) if shifts and not periods[1:] else None,
            compares=any(words.SHIFT_COMPARES.search(match[0]) for _, match in shifts),
            grain=grains[0] if grains else None,
            asks_how_many=bool(words.HOW_MANY.search(text.left)),
            other_words=text.left,
            has_a_chinese_synonym=any(
                span.value.is_a_synonym and span.value.kind == "measure" and not whole[span.start].isascii()
                for span in terms
            ),
            goes_on=bool(words.GOES_ON.search(text.left)),
            **ranking,
        )
        if periods or not text.left.isascii():
            text.take(words.THEN)
        question = _with_operations(_with_terms(question, terms, text), terms, text, whole)
        unknown = [*foreign, *_unknown_in(text.left)]
        return replace(question, unknown=tuple(dict.fromkeys(unknown)))


def _asks_for_more(clause: str, read: Question) -> bool:
    patterns = (words.ASKS_FURTHER, *words.UNITS.values())
    return replace(read, direction=None).has_an_operation or any(one.search(clause) for one in patterns)


def _misjoined(terms: list[Span[Term]], whole: str) -> list[str]:
    """ "Fees per patient" is neither of its measures, and "no complaints" is a condition."""
    measures = [span for span in terms if span.value.kind == "measure"]
    found = [
        whole[one.start : other.end]
        for one, other in pairwise(measures)
        if one.value.name != other.value.name and not words.BESIDE.search(whole, one.end, other.start)
        if not (whole[one.end : other.start].isspace() and not whole.isascii())
    ]
    denials = ((words.NONE_OF.search(whole, 0, span.start), span) for span in measures)
    return found + [whole[denial.start() : span.end] for denial, span in denials if denial]


def _counted(text: _Text) -> dict[str, Any]:
    if steps := text.take(words.COUNTED_STEPS):
        return {"count": count_of(next(filter(None, steps[0].groups())))}
    for order, pattern in words.COUNTED.items():
        if found := text.take(pattern):
            # The top and the bottom at once are the whole ranking.
            has_both = any(text.take(other) for other in words.COUNTED.values())
            return {"order": order, "count": None if has_both else count_of(next(filter(None, found[0].groups())))}
    return {}


def _with_terms(question: Question, terms: list[Span[Term]], text: _Text) -> Question:
    left_out = _left_out(terms, text)
    values: dict[bool, dict[str, tuple[str, ...]]] = {False: {}, True: {}}
    for span in (span for span in terms if span.value.kind == "value"):
        side = values[span in left_out]
        side[span.value.name] = tuple(dict.fromkeys([*side.get(span.value.name, ()), *span.value.values]))

    def named(kind: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(span.value.name for span in terms if span.value.kind == kind))

    def is_part_of_a_value(span: Span[Term]) -> bool:
        """As in "the Wuhan warehouse"."""
        same = (other for other in terms if other.value.kind == "value" and other.value.name == span.value.name)
        return any(min(abs(span.start - other.end), abs(other.start - span.end)) <= 2 for other in same)

    splits = [span.value.name for span in terms if span.value.kind == "dimension" and not is_part_of_a_value(span)]
    return replace(
        question,
        measures=named("measure"),
        values=values[False],
        excluded=values[True],
        by=tuple(dict.fromkeys(name for name in splits if len(values[False].get(name, "..")) > 1)),
        names_report=bool(named("report")),
        terms=len(terms),
        synonyms=sum(span.value.is_a_synonym for span in terms),
    )


def _left_out(terms: list[Span[Term]], text: _Text) -> list[Span[Term]]:
    """The values that are listed after "except", or before 以外. Such a word with no values stays unknown."""
    values, found = [span for span in terms if span.value.kind == "value"], list[Span[Term]]()
    source, used = text.left, list[Span[None]]()
    for pattern in (words.EXCEPT, words.EXCEPTED, words.NOT):
        for match in pattern.finditer(source):
            if pattern is not words.EXCEPTED:
                near = [span for span in values if span.start >= match.end()][: 1 if pattern is words.NOT else None]
                gaps = [(match.end(), span.start) for span in near]
            else:
                near = [span for span in reversed(values) if span.end <= match.start()]
                gaps = [(span.end, match.start()) for span in near]
            listed = [span for span, gap in zip(near, gaps, strict=True) if _LISTED.fullmatch(source, *gap)]
            found += [span for span in listed if span.value.name == listed[0].value.name]
            used += [Span(*match.span(), None)] if listed else []
    text.left = blank(source, used, _READ)
    return found


def _with_operations(question: Question, terms: list[Span[Term]], text: _Text, whole: str) -> Question:
    asks_why = bool(text.take(words.WHY))
    text.take(_HOW_MUCH)
    wants_average, shares = bool(text.take(words.AVERAGE)), text.take(words.SHARE)
    wants_trend, is_ranked = bool(text.take(words.TREND)), bool(text.take(words.RANKS))
    orders = text.take_all(words.ORDERS) or ["highest" for span in terms if span.value.is_superlative]
    compares = bool(text.take(words.COMPARES))
    directions = text.take_all(words.DIRECTIONS)
    # "The best 3" is said by a superlative, where 前三 says only that there is a ranking.
    order = (orders[0] if orders else None) or question.order or ("highest" if is_ranked else None)
    if question.order and question.order != "highest":
        order = question.order
    grain, count = question.grain, question.count
    if order or wants_average:
        units = text.take_all({"day": words.UNITS["day"]} if wants_average else words.UNITS)
        grain = grain or (units[0] if units and order else None)
    if count is None and (order or question.goes_on) and (numbers := text.take(words.A_COUNT)):
        count = (
            count_of(re.sub("[ 个款家名位种]$", "", numbers[0][0]).strip()) if order or numbers[0][0] != "one" else None
        )
    is_one = not any(whole[span.start : span.end].endswith("s") for span in terms if span.value.kind == "dimension")
    if count is None and len(orders) == 1 and is_one and not (is_ranked or re.search(r" to |到|各|每|哪[些几]", whole)):
        count = 1
    # The best of each group is not among the best of all.
    if question.by[1:] and words.EACH.search(whole):
        count = None
    text.take(words.HOW_MANY)
    if not order:
        text.take(words.ALL_OF)
    return replace(
        question,
        asks_why=asks_why,
        wants_average=wants_average,
        wants_share=any(not (words.IN_PERCENT.search(one[0]) and (compares or directions)) for one in shares),
        grain=grain or ("day" if wants_trend and not (question.by and re.search("chart|graph|plot", whole)) else None),
        order=order,
        count=count or None,
        compares=compares or question.compares or bool(directions[1:]),
        direction=directions[0] if len(directions) == 1 else None,
        adds=bool(text.take(words.ADDS)),
        is_overall=bool(text.take(words.OVERALL)),
    )


def _unknown_in(text: str) -> list[str]:
    """Whole words, and runs of Chinese characters."""
    return FILLERS.phrases_in(re.sub(r"'s\b", " ", text).replace(_TERM, " ").replace(_READ, " "))
