"""What people say around a question, and their slips in the words that ask it. All of it takes normalised text."""

from config.lazy import lazy_pattern
from engine.nlp.content_words import respelt

# A lead-in that opens with a preposition says what the question is about: "for Paris how much is there?".
_LEAD_IN = lazy_pattern(
    r"^(?!(?:for|in|on|at|of|about|re|regarding) )[a-z].*?"
    r"(?= how (?:much|many)\b| who(?:'?s)?\b| (?:do|have) i\b"
    r"|(?:(?<=know)|(?<=see)|(?<=check)|(?<=ing)|(?<= me)|(?<=out)) (?:if|whether|what)\b)"
    r"|^(?!关于|对于)[^a-z我]+(?=我)"
)
_PURPOSE = lazy_pattern(
    r"(?:\b(?:because|cos|coz|cuz|in case|so that|(?:so|as|since) (?:i|we)|(?:when|if) you|before|for \w+ purposes)\b"
    r"|因为|我好|以便).*"
)
_ENOUGH_FOR = lazy_pattern(r"(\benough\b.*?) (?:for|to) .*|(够(?:不够)?)[^,?]+")
_IDIOM = lazy_pattern(
    r",? ?\b(?:(?:just )?out of (?:interest|curiosity)|by (?:the way|any chance)|for (?:the record|my own sanity)"
    r"|if you don'?t mind(?: me asking)?|to be (?:honest|sure|safe)|while (?:i'?m|we'?re) (?:here|at it))\b"
)
_ANOTHER_YEAR = lazy_pattern(r"\b(?:last|next|previous) year|\b20[0-9]{2}\b|[去前明后]年|[上下]一?年")
_CLAUSE_BREAK = lazy_pattern(r"[;!?。] ?|(?<![0-9]),|[,.] | [-–—] |\bso\b(?! far)")
# A shorter clause may only narrow the question, as "for last year" does.
_FEWEST_WORDS, _FEWEST_CHARACTERS = 4, 5
# With their other forms, so that none is taken for a slip.
_ASKING = dict.fromkeys(
    """
    approve approves approved approval approvals approver approvers request requests submitted reject rejected pending
    status states manage manager managers manages managed department process cancel canceled cancelled
    """.split()  # noqa: SIM905
)


def clauses_of(text: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_BREAK.split(text) if clause.strip()]


def may_stand_alone(clause: str) -> bool:
    return len(clause.split()) >= _FEWEST_WORDS if clause.isascii() else len(clause) >= _FEWEST_CHARACTERS


def without_frame(text: str) -> str:
    """Less what leads up to the question and says why it is asked: "I was just wondering how many…, so I can plan"."""
    bare = _PURPOSE.sub("", _ENOUGH_FOR.sub(r"\1\2", _LEAD_IN.sub("", text))).strip()
    return text if not bare or (_ANOTHER_YEAR.search(text) and not _ANOTHER_YEAR.search(bare)) else bare


def gives_a_purpose(clause: str) -> bool:
    return bool(_PURPOSE.match(clause)) and not _ANOTHER_YEAR.search(clause)


def without_idioms(text: str) -> str:
    return _IDIOM.sub("", text)


def without_slips(text: str) -> str:
    return respelt(without_idioms(text), _ASKING)
