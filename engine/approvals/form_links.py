"""Signed links to the page with a card's form, and what may be done on that page."""

import hmac
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlencode, urljoin

from config.settings import Settings
from engine.contracts.form import SUBMIT
from engine.run.state.question import Question
from engine.run.state.run import Run

CHANNEL = "page"
PATH = "/console/form"
_ON_PAGES = ("confirmation", "clarification", "form", "approval", "task", "question")


@dataclass(frozen=True)
class Grant:
    """What a link allows: one person's use of one card, for a while."""

    card_id: str
    person_id: str
    # In Unix seconds.
    expires: int
    # The messenger that carried it, whose operator may have read it. Empty if none did.
    platform: str = ""

    def path(self, run: Run) -> str:
        return f"{PATH}?{urlencode({'card': self.card_id, 'key': self.key(run)})}"

    def key(self, run: Run) -> str:
        # The seed is random, stored encrypted, and never shown.
        signed = f"form link\n{self.card_id}\n{self.person_id}\n{self.expires}\n{self.platform}"
        return f"{self.expires}.{self.platform}.{hmac.new(run.seed.encode(), signed.encode(), 'sha256').hexdigest()}"


def console_url(settings: Settings) -> str | None:
    """None unless the settings say where people reach the console."""
    return settings.console_url if settings.http.enabled else None


def link_for(grant: Grant, run: Run, card: Question, settings: Settings) -> str | None:
    """None if the form cannot be had by a link."""
    if (url := console_url(settings)) and may_click(run, card, SUBMIT) and grant.platform not in run.keep_off:
        return urljoin(url, grant.path(run))
    return None


def grant_of(key: str, run: Run, card: Question, now: datetime) -> Grant | None:
    """None if the link is forged or has expired, or if the request has since been kept off its platform."""
    expires, _dot, rest = key.partition(".")
    platform = rest.partition(".")[0]
    if not (key.isascii() and expires.isdigit() and len(expires) < 12) or int(expires) <= now.timestamp():
        return None
    if platform in run.keep_off:
        return None
    grants = (Grant(card.id, person.id, int(expires), platform) for person in card.recipients)
    return next((grant for grant in grants if hmac.compare_digest(grant.key(run), key)), None)


def may_click(run: Run, card: Question, action: str) -> bool:
    """A high-risk request can be filled in on the page, but it is confirmed, approved and carried out in chat."""
    if card.kind not in _ON_PAGES or run.read_back(card.id):
        return False
    if run.plan and run.plan.is_high_risk:
        return card.task_id is None and action != "confirm"
    return True
