"""Whether words that a model says it quoted really are in the message."""

import re

from engine.nlp.folding import Folded
from engine.nlp.masking import MASK

_NUMERAL = "[0-9零〇一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟]"
# Places inside a word or a figure. "86" is no quotation from "186", nor "1.2" from "1.2万", nor "三块" from "三块五".
_INSIDE = re.compile(
    "|".join(
        (
            r"(?<=[a-z])(?=[a-z])",
            rf"(?<={_NUMERAL})(?={_NUMERAL})",
            r"(?<=\d)(?=[.,]\d| ?[kwm](?![a-z])| [百千万亿]| (?:hundred|thousand|million|grand)\b)",
            r"(?<=\d[.,])(?=\d)",
            r"(?<=[-负])(?<!\w-)(?=[$£€¥]?\d)",
            rf"(?<={_NUMERAL})(?=[块点毛角]{_NUMERAL}|个?半)",
            rf"(?<={_NUMERAL}[块点毛角天])(?=半)",
            rf"(?<={_NUMERAL}[块点毛角])(?={_NUMERAL})",
        )
    )
)
_CURRENCY_BEFORE = re.compile(r"(?:(?:hk|us|nt)?[$£€¥]|(?<![a-z])(?:rmb|cny|gbp|usd|eur|hkd|jpy)) ?$")
_CURRENCY_AFTER = re.compile(
    r" ?(?:[美欧港日][元币]|人民币|英镑|元|(?:rmb|cny|gbp|usd|eur|hkd|jpy|yuan|quid|(?:pound|dollar|euro)s?)(?![a-z]))"
)


def quoted(words: str, masked_message: str, *, with_currency: bool = False) -> str | None:
    """The words as the person typed them, if they stand whole in the message and outside its masks."""
    if not any(map(str.isalnum, words)):
        return None
    for part in masked_message.split(MASK):
        folded = Folded(part)
        for start, end in folded.find(words):
            if _INSIDE.match(folded.text, start) or _INSIDE.match(folded.text, end):
                continue
            # Without its sign, an amount in pounds would be read in the office's currency.
            if with_currency and (before := _CURRENCY_BEFORE.search(folded.text, 0, start)):
                start = before.start()
            if with_currency and (after := _CURRENCY_AFTER.match(folded.text, end)):
                end = after.end()
            return part[folded.as_typed(start, end)]
    return None
