"""The kind of thing that a question asks for: a length of time, another figure, or a person."""

import re
from typing import NamedTuple

from engine.answers.documents.terms import folded

_NUMBER = r"(?:(?<![a-z\d-])\d[\d,.]*|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|half)\b)"
_CHINESE_NUMBER = r"[\d一二两三四五六七八九十半]"
_UNITS = "(?:minute|day|hour|week|night|month|year)"


class Kind(NamedTuple):
    # What the question has, and what its answer then has.
    asked: str
    answered: str
    is_figure: bool = True

    def is_in(self, sentence: str) -> bool:
        return bool(re.search(self.answered, folded(sentence)))


# The first that fits is taken.
_KINDS = (
    Kind(
        rf"\bhow (?:long|soon|far|early|many (?:\w+ )?{_UNITS})|^when\b|deadline|多久|多长|几天|多少天|时候|期限",
        rf"{_NUMBER}\W*(?:\w+ ){{0,2}}{_UNITS}|\d(?:st|nd|rd|th)\b|\d:\d\d|\b\d{{4}}\b"
        rf"|{_CHINESE_NUMBER} ?个?(?:[天日周月年点]|分钟|小时|工作日)",
    ),
    Kind(
        r"\bhow (?:many|much|often|fast|quickly)\b|\bwhat (?:time|day|date|year|amount|percent)"
        r"|\b(?:limit|cap|max|maximum|minimum|most|cutoff|rate|allowance|number)\b"
        r"|多[少高快重宽远]|几|何时|哪一?[天年]|上限|标准|最[多晚迟]",
        # Not the number of a step in a list.
        rf"(?<!^){_NUMBER}|{_CHINESE_NUMBER}个?[天日周月年小倍点]",
    ),
    Kind(
        r"\bwho\b|\bwhere (?:do|should) i send|谁",
        r"@|\b(?:contact|tell|ask|hr|finance|team|supervisor|manager|specialist|director|officer|official)"
        "|联系|告知|找|人事|财务|行政|部|经理|主管|上级|负责人",
        is_figure=False,
    ),
)


def kind_asked_for(question: str) -> Kind | None:
    return next((kind for kind in _KINDS if re.search(kind.asked, folded(question))), None)
