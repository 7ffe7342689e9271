"""Short ways to write times, put into the usual words: 早九晚六, 18h30, "6p-9p", "1800 to 2100 hrs"."""

from config.lazy import lazy_pattern
from engine.nlp.times.clocks import TO
from engine.nlp.when.words import CARDINAL, SMALL, START, L, R

_HOUR, _MINUTES = "(?:[01][0-9]|2[0-3])", "[0-5][0-9]"
_FIGURES = rf"{START}[0-9]{{1,2}}(?:[:.]{_MINUTES})?"
_FORMS = [
    (lazy_pattern("the next hour"), "the next 1 hour"),
    (lazy_pattern(r"(?:^|(?<=the ))hour[- ]long"), "1 hour"),
    (lazy_pattern(rf"[早朝]({SMALL})点?(半?) ?晚({SMALL})点?(半?)(?![0-9:十点])"), r"早上\1点\2到晚上\3点\4"),
    (lazy_pattern(rf"({_FIGURES}[ap])m?( ?{TO} ?{_FIGURES}[ap]){R}"), r"\1m\2m"),
    # Alone, 18h30 may be a length.
    (
        lazy_pattern(rf"{START}({_HOUR})h({_MINUTES})( ?{TO} ?{_HOUR})h({_MINUTES})"),
        r"\1:\2\3:\4",
    ),
    (lazy_pattern(rf"{START}({_HOUR})({_MINUTES}) ?(?:hrs|hours|h){R}"), r"\1:\2"),
]
# Where a range is wanted, "ten to eleven" is one, and a figure beside these words may be a length.
_FORMS_OF_ONE_TIME = [
    (lazy_pattern(rf"{L}(five|ten) to (?={CARDINAL}|[0-9])"), r"\1 minutes to "),
    (lazy_pattern(rf"{L}(arrived|left|started|finished|in|out) (?=[0-9]{{1,2}}\.{_MINUTES}(?:$|[,.]))"), r"\1 at "),
    (lazy_pattern(rf"{START}([0-9]{{1,2}})\.({_MINUTES})(?=[到走来]的)"), r"\1:\2"),
]


def in_full(text: str, *, is_span: bool) -> str:
    """Of normalised text, whose length may change."""
    for short, full in _FORMS if is_span else [*_FORMS, *_FORMS_OF_ONE_TIME]:
        text = short.sub(full, text)
    return text
