"""The single words with which people answer a card."""

import re

_AGREED = r"(?:yes|yep|ok|okay|great|fine|looks good|好的?|可以|行|对|嗯+|没问题)[, ]*"
WORDS = {
    "approve": r"(?:i )?approved?(?: it)?|我?同意|批准|通过|批了|准了",
    "reject": r"(?:i )?reject(?:ed)?(?: it)?|驳回|拒绝|不同意|不批",
    "done": r"(?:it(?:'s| is) |all )?(?:done|finished|completed)|已?经?(?:完成|做完|办好|处理好|搞定)了?",
    "confirm": rf"(?:{_AGREED})?(?:(?:confirm(?:ed)?|submit)(?: it)?|send it|确认(?:提交)?|提交)|{_AGREED}go ahead",
    "yes": r"yes|y|yep|yeah|correct|go ahead|确定|是的?|对的?|没错",
    # These may only mean "noted".
    "ok": r"ok|okay|sure|fine|looks good|好的?|可以|行|嗯+|没问题",
    "no": r"no|cancel|never ?mind|不|不是|不对|取消|算了",
}
_PATTERNS = {
    name: re.compile(rf"(?:please |请|/)?(?:{words})(?:[,，]? ?(?:please|thanks|thank you|谢谢))?[吧啊.!。]*")
    for name, words in WORDS.items()
}


def card_word(text: str) -> str | None:
    """Which of them the normalised text is."""
    return next((name for name, pattern in _PATTERNS.items() if pattern.fullmatch(text)), None)
