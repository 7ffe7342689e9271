"""Whether the parts that a language model cut a message into are that message, whole and in order."""

from config.lazy import lazy_pattern
from engine.nlp.masking import MASK, mask
from engine.orchestrator.inputs.quotes import quoted

MAX_PARTS = 8
# All that may be left out between two parts.
_JOINT = r"[\s,，.。;；!！、&+]|\b(?:and|then|also|plus|btw)\b|另外|此外|然后|顺便|以及|并且|同时|还有|对了"
_LAST_JOINTS = lazy_pattern(rf"(?i)(?:{_JOINT}|再){{1,12}}$")
_OUTER_JOINTS = lazy_pattern(rf"(?i)^(?:{_JOINT}|再){{1,12}}|(?:{_JOINT}|再|[?？]){{1,12}}$")
_MID_WORD = lazy_pattern(r"(?<=[!-~])(?<![,;?!])[!-~]|(?<=\d,)\d|(?<=[\d一二两三四五六七八九十])[天个元块点号日月小晚]")


def parts_in(text: str, proposed: object) -> list[str]:
    """As the person typed them, or none. The model saw the text masked."""
    if not (isinstance(proposed, list) and 1 < len(proposed) <= MAX_PARTS):
        return []
    starts, least = [], 0
    for part in proposed:
        if not isinstance(part, str) or (start := text.find(part.strip().partition(MASK)[0], least)) < 0:
            return []
        starts.append(start)
        least = start + len(part.strip().replace(MASK, ""))
    # The text is cut where the model's parts begin, so none of it can be lost.
    cuts = zip([0, *starts[1:]], [*starts[1:], len(text)], strict=True)
    parts = [_LAST_JOINTS.sub("", text[start:end]).strip() for start, end in cuts]
    is_the_same = [_bare(mask(part)) for part in parts] == [_bare(part) for part in proposed]
    is_clean = not any(_MID_WORD.match(text, start) for start in starts[1:])
    # Nor may a cut go through a figure, or between an amount and its currency.
    is_clean &= all(quoted(part, text, with_currency=True) == part for part in parts)
    return parts if is_the_same and is_clean else []


def _bare(part: str) -> str:
    return _OUTER_JOINTS.sub("", part)
