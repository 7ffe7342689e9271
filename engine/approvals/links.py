"""Signed links, with which an approver decides away from chat."""

import hmac
from datetime import datetime
from typing import NamedTuple
from urllib.parse import urlencode

from config.people import Person
from engine.run.state.question import Question
from engine.run.state.run import Run

CHANNEL = "link"
MAIL_CHANNEL = "mail"


class Bearer(NamedTuple):
    """The card and the approver that a link was made for."""

    question: Question
    person: Person
    # Such a link has passed through no chat platform.
    is_mailed: bool


def _signature(run: Run, bearer: Bearer, expires: int) -> str:
    # The seed is random, stored encrypted, and never shown.
    purpose = "mailed link" if bearer.is_mailed else "link"
    signed = f"{purpose}\n{bearer.question.id}\n{bearer.person.id}\n{bearer.question.digest}\n{expires}"
    return f"{expires}.{hmac.new(run.seed.encode(), signed.encode(), 'sha256').hexdigest()}"


def link_for(url: str, run: Run, question: Question, person: Person, expires: datetime, *, mailed: bool = False) -> str:
    bearer = Bearer(question, person, is_mailed=mailed and bool(run.keep_off))
    signature = _signature(run, bearer, int(expires.timestamp()))
    return f"{url.rstrip('/')}/approve?{urlencode({'trace_id': run.trace_id, 'signature': signature})}"


def bearer_of(signature: str, run: Run, now: datetime) -> Bearer | None:
    """None if the link is forged or has expired."""
    expires = signature.partition(".")[0]
    if not (signature.isascii() and expires.isdigit() and len(expires) < 12) or int(expires) <= now.timestamp():
        return None
    bearers = (
        Bearer(question, person, is_mailed)
        for question in run.questions
        if question.kind == "approval"
        for person in question.recipients
        for is_mailed in (False, True)
    )
    matches = (bearer for bearer in bearers if hmac.compare_digest(_signature(run, bearer, int(expires)), signature))
    return next(matches, None)
