"""The numbers of floors and rooms, which count nothing: 3楼, "the 3rd floor", "room 301", 2号会议室."""

from config.lazy import lazy_pattern
from engine.nlp.numbers import CHINESE
from engine.nlp.qualifiers import CLASSIFIER
from engine.nlp.spans import Span
from engine.nlp.when.words import TH, L, R

_NUMBER = rf"(?:(?<![0-9.:月£$¥€])[0-9]{{1,4}}|(?<![月{CHINESE}])[{CHINESE}]{{1,3}})"
# After its noun, a figure may still be a count, a time or a price: 会议室8个人, "room 3-4pm", 会议室300元.
_NOTHING_ELSE = (
    rf"(?![0-9]|[.,:/][0-9]| ?(?:[-–~到至]|to |till? |until ) ?[0-9]| ?(?:{CLASSIFIER}|[点时月日元块分]|号(?!房))"
    rf"| ?(?:[ap]\.?m|o'clock|people|persons?|pax|seats?|guests?|attendees|of us|hours?|hrs?|min[a-z]*|{TH}){R}"
    r"| (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))"
)
_NUMBERED = lazy_pattern(
    rf"(?P<floor>{_NUMBER} ?(?:号?楼|层|号?栋|{TH}?[ -](?:floor|fl|storey){R}|/?f{R})"
    rf"|{L}(?:floor|level|building|block) #?[0-9]{{1,3}}{_NOTHING_ELSE})"
    rf"|(?P<room>{_NUMBER} ?号(?:[大小]?会议[室厅]|房间?|教室|室|厅)"
    rf"|(?<![0-9.:])[0-9]{{3,4}} ?(?:[大小]?会议[室厅]|房间|教室|室))"
    rf"|(?P<after>(?:{L}(?:room|rm|desk)|会议[室厅]|房间|教室) ?#?(?:[0-9]\.[0-9]{{2}}|[0-9]{{1,4}}){_NOTHING_ELSE})"
)


def read_rooms(text: str) -> list[Span[str]]:
    """The value is "floor", "room", or "after" for a room's number that follows its noun, as a price may too."""
    return [Span(*match.span(), match.lastgroup or "") for match in _NUMBERED.finditer(text)]
