"""Signed links, with which an approver decides away from chat."""

import hmac
from datetime import datetime
from urllib.parse import urlencode

from config.people import Person
from engine.contracts.question import Question
from engine.contracts.run import Run

CHANNEL = "link"
MAIL_CHANNEL = "mail"


def _signature(run: Run, question: Question, person: Person, expires: int) -> str:
    # The seed is random, stored encrypted, and never shown.
    signed = f"link\n{question.id}\n{person.id}\n{question.digest}\n{expires}"
    return f"{expires}.{hmac.new(run.seed.encode(), signed.encode(), 'sha256').hexdigest()}"


def link_for(url: str, run: Run, question: Question, person: Person, expires: datetime) -> str:
    signature = _signature(run, question, person, int(expires.timestamp()))
    return f"{url.rstrip('/')}/approve?{urlencode({'trace_id': run.trace_id, 'signature': signature})}"


def bearer_of(signature: str, run: Run, now: datetime) -> tuple[Question, Person] | None:
    """The card and the approver that a link was made for. None if it is forged or has expired."""
    expires = signature.partition(".")[0]
    if not (signature.isascii() and expires.isdigit() and len(expires) < 12) or int(expires) <= now.timestamp():
        return None
    copies = [(one, person) for one in run.questions if one.kind == "approval" for person in one.recipients]
    return next((copy for copy in copies if hmac.compare_digest(_signature(run, *copy, int(expires)), signature)), None)
