"""What of a question that is passed on, and of its answer, is not for every colleague or every platform."""

from collections.abc import Iterable

from config.lazy import lazy_pattern
from config.people import Directory, Person
from config.workflows import Workflow
from engine.answers.base import Query
from engine.contracts.delivery import Delivery
from engine.contracts.redaction import Redaction
from engine.contracts.referral import Referral
from engine.nlp.masking import MASK, mask
from engine.nlp.people import read_people
from engine.nlp.spans import normalise
from engine.orchestrator.routing.router import Router

# Whoever asks "can I", "how do I" or 我该怎么 stands for anyone.
_AS_ANYONE = lazy_pattern(
    r"\b(?:can|could|may|should|must|(?:how|where|who) do) i\b|\b(?:do )?i (?:need|have|want) to\b"
    r"|我们|[帮诉问]我(?!的)|我(?:可以|可不可以|能|应?该|需?要|想|怎|如何|去哪|在哪|找谁)"
)
_ONESELF = lazy_pattern(r"\b(?:i|my|mine|myself)\b|我|俺|本人")


def is_personal(referral: Referral, asker: Person, directory: Directory) -> bool:
    """In doubt it is, since an answer that is not kept costs only asking again."""
    words = f"{referral.question}\n{referral.answer}"
    is_named = any(asker in span.value for span in read_people(normalise(words), directory))
    return is_named or mask(words) != words or bool(_ONESELF.search(_AS_ANYONE.sub(" ", normalise(referral.question))))


def platforms_to_keep_off(query: Query, router: Router, workflows: Iterable[Workflow]) -> list[str]:
    """Those that must not get the sensitive inputs of a workflow that the words may be about."""
    if not (private := [one for one in workflows if one.keep_off and one.is_sensitive]):
        return []
    texts, run = [query.text, *query.earlier], query.recent
    meant = {run.workflow} if run and run.status == "draft" else set()
    for text, route in zip(texts, router.route_all(texts), strict=True):
        meant |= {*route.workflows, *router.topics(text)}
    return sorted({platform for one in private if one.name in meant for platform in one.keep_off})


def guarded(delivery: Delivery, referral: Referral) -> Delivery:
    """Nobody knows which of the words are the sensitive ones, so all that people wrote is hidden."""
    if not referral.keep_off:
        return delivery
    written = [referral.question, *referral.earlier, referral.answer, *(one.words for one in referral.unsent.values())]
    secrets = [Redaction(text=text, masked=MASK) for text in written if text]
    return delivery.model_copy(update={"keep_off": referral.keep_off, "secrets": secrets})
