"""The many ways of asking what is left of something."""

from config.lazy import lazy_pattern
from engine.nlp.content_words import vocabulary_of
from engine.nlp.durations import read_lengths
from engine.nlp.spans import blank

# Stands for any of them among a question's words.
LEFT = "remain"
WORDS = ("balance", "remaining", "available")
# These go with whatever is left, so they do not say what that is.
OF_ANY_AMOUNT = vocabulary_of(
    [
        "remain days hours weeks money anything amount number count figure tally more take use spend book get keep",
        "worth allowance entitlement entitled quota pot status update latest details info record system account",
        "type kind category each every 种 类 型",
        "天 数 小时 钱 用 额度 量 少 休 掉 些 点 儿 总 存 记录 明细 状态 信息",
    ]
)

_ENOUGH = lazy_pattern(r"(?a)\benough\b|够")
_LEFT = lazy_pattern(
    r"(?a)\b(?:left(?: over)?|leftover|remain(?:s|ing|der)?|balances?|bal|available|un(?:used|booked|taken|spent)"
    r"|outstanding|spare|still|any more|enough|(?:run|ran|running) (?:out|low)|out of|exhausted|maxed out|sitting on"
    r"|down to"
    r"|(?:used|did (?:i|we) (?:already )?use) (?:it |them )?(?:up|all)"
    r"|(?:have|has)(?:n['’]?t| not)(?: i| we)?(?: yet)? (?:used|taken|booked|spent)|owed"
    r"|have (?:i|we) not(?: yet)? (?:used|taken|booked|spent)"
    r"|(?:saved|built|stored) up|saved|banked"
    r"|accrued|owing|in (?:the|my) (?:bank|pot|tank)|(?:on|in) (?:my|the) account|to (?:spare|play with|my name)"
    r"|where (?:am i|are we)(?: at)?|where do (?:i|we) stand|how am i doing|(?<!am )(?<!'m )looking(?! for))\b"
    r"|剩[余下]?|[结富]?余[额量下]?|没有?了|还?够(?:不够)?|还(?:有没有|有|能|可以)|可用|可(?=[休请])|[没未](?=[休用请])"
    r"|攒下?|[休用花请][完光]"
)
# What is left is always one's own, and what is left now.
_IMPLIED = lazy_pattern(
    r"(?a)\b(?:(?:the rest of|for|(?:before|until|till|by) the end of) (?:the|this) year"
    r"|(?:this|the current) year(?:['’]?s)?|so far|to date|as of (?:now|today)|today|in the system)\b"
    r"|今年|本年度?|(?:截[至止]到?|到)(?:今天|目前|现在)(?:为止)?|目前为止|到年底|年底[之以]?前|手[上里头]|名下"
    r"|账[上户]里?|系统里"
    r"|(?:怎么|如何|在?哪[里儿]?能?)(?=查|看)|\b(?:how|where) (?:do|can) i (?=check|see|find|view|look)"
)
_AFTERWARDS = lazy_pattern(
    r"(?a)\b(?:after (?:that|this|it|these|those)(?: one| request)?|afterwards)\b|这[次个样]?[请休用扣]完[之以]?后?"
)


def looks_ahead(text: str) -> bool:
    return bool(_AFTERWARDS.search(text))


def with_one_word_for_left(text: str) -> str:
    # Whether there are three days, or enough for a week, is answered by how much there is.
    is_enough = bool(_ENOUGH.search(text))
    lengths = [span for span in read_lengths(text) if span.value.count and (is_enough or span.value.unit == "day")]
    return _LEFT.sub(f" {LEFT} ", _IMPLIED.sub(" ", _AFTERWARDS.sub(" ", blank(text, lengths, " "))))
