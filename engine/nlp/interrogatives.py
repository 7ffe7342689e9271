"""Whether words have the form of a question, whatever they are meant to do."""

from config.lazy import lazy_pattern
from engine.nlp.spans import normalise

_ASKS = lazy_pattern(
    r"\?|\b(?:wh(?:at|o|en|ere|y|ich)(?:'?s)?|whose|whom|whether|hows?|wonder(?:ing)?|any (?:idea|news|update|word))\b"
    r"|(?:^|[,.;:!-] )(?:(?:and|so|but|also|hi|hey|btw) )?"
    r"(?:is|are|am|was|were|do|does|did|has|have|can|could|will|would|should|may|must|any\w*)\b"
    r"|\b(?:do|did|can|could|should|am|are|will|would|may|must) (?:i|we|you)\b"
    r"|\b(?:tell|remind|show) me\b|\bknow\b|\bcheck\b"
    r"|[吗嘛呢谁哪啥咋几]|什么|么\W*$|多[少久长高快大远重贵早晚]|如何|(?<![不没])怎|是否|能否|可否|(\w)[不没]\1|[了有过到完][没不]\W*$"
    r"|请问|问[一下]|查|看[看下一]|想知道|告[知诉]"
)
# After a wish, and in 这几天, 几 is "a few".
_A_FEW = lazy_pattern(r"(?:想|打算|准备)(?![问知])\w{0,2}几|[这那好前过十]几")


def ends_as_a_question(text: str) -> bool:
    return text.endswith(("?", "？", "吗"))


def is_worded_as_question(text: str) -> bool:
    return bool(_ASKS.search(_A_FEW.sub("", normalise(text).replace("’", "'"))))
