"""What moved, and which group drove it. A model's rewording is kept only if it says the same."""

import re
from dataclasses import dataclass

from config.measures import PERCENT
from engine.i18n import _
from jobs.reports.wording import Wording

_MOST_CHARACTERS = 300
# A model may use these and no others, so that it can add no name, cause, number or denial.
_NEUTRAL = re.compile(
    r"\b(?:a|accounted|accounting|against|all|and|at|biggest|by|came|change|chiefly|compared|comparison|contributed"
    r"|contributing|contributor|drove|driven|driver|driving|due|for|from|had|in|is|it|its|largely|largest|leading|led|main"
    r"|mainly|most|mostly|move|of|on|or|over|overall|primarily|than|that|the|this|to|total|versus|was|were|which|with)\b"
    r"|主要|来自|由于?|带动|其中|贡献|最[大多]|影响|相比|整体|总体|合计|本期|变化|所致|[较比与的了是为约共其，。、：；（）]|[\s,.:;()]"
)
_UP = re.compile(
    r"\b(?:up|rose|rise|rising|grew|growth|increased?|higher|climbed|gain(?:ed)?)\b|增[长加幅量]|上[升涨]|提[高升]"
)
_DOWN = re.compile(
    r"\b(?:down|fell|fall|falling|dropped|drop|decreased?|declined?|lower|slipped)\b|下[降滑跌]|减少|降[低幅]|回落"
)


@dataclass(frozen=True)
class Summary:
    words: str = ""
    # Its figures and names, in order.
    facts: tuple[str, ...] = ()
    # What else it may speak of.
    subjects: tuple[str, ...] = ()
    is_up: bool = False

    def says_the_same(self, wording: str) -> bool:
        rest, between = wording, []
        for fact in self.facts:
            before, found, rest = rest.partition(fact)
            if not found:
                return False
            between.append(before)
        words = " ".join([*between, rest]).lower()
        for subject in self.subjects:
            words = words.replace(subject.lower(), " ")
        words, directions = (_UP if self.is_up else _DOWN).subn(" ", words)
        is_plain = len(wording) <= _MOST_CHARACTERS and wording.isprintable()
        return bool(self.facts and directions and is_plain) and not _NEUTRAL.sub("", words)


def summary_of(wording: Wording) -> Summary:
    figures = wording.figures
    if not figures or wording.facts.is_open or figures.lead not in wording.report.shown:
        return Summary()
    change = figures.changes[0]
    if not (moved := change.amount):
        return Summary()
    value, baseline = wording.label(figures.lead), wording.baseline(change.base.period)
    size = wording.size(wording.lead, abs(moved))
    if change.fraction is not None and not wording.lead.is_in(PERCENT):
        size = wording.numbers.percent(abs(change.fraction))
    is_up = moved > 0
    words = _("{value} rose {size} on {baseline}") if is_up else _("{value} fell {size} on {baseline}")
    change_in_words = wording.say(words, value=value, size=size, baseline=baseline)
    # A script without capitals leaves a column's name as it is.
    if baseline != baseline.upper():
        change_in_words = change_in_words[:1].upper() + change_in_words[1:]
    if len(figures.movers) < 2:
        sentence = wording.say(_("{change}."), change=change_in_words)
        return Summary(sentence, (size,), (baseline, value), is_up)
    group, amount = figures.movers[0 if is_up else -1]
    name, part = wording.names([wording.report.chart_by or ""], (group,)), wording.signed(wording.lead, amount)
    sentence = wording.say(_("{change}, led by {name} ({part})."), change=change_in_words, name=name, part=part)
    return Summary(sentence, (size, name, part), (baseline, value), is_up)
