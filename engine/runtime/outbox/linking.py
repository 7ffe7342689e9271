"""The link from a card to the page with its form, on a channel that has no forms."""

from datetime import datetime

from config.workspace import Workspace
from engine.approvals.form_links import Grant, link_for
from engine.contracts.card import Link
from engine.contracts.delivery import Delivery
from engine.i18n import _, pgettext
from engine.run.state.run import run_id_of
from engine.runtime.outbox.routes import Route
from engine.state.store import Store

_LABEL, _TEXT = pgettext("a card's link", "Form"), _("Open the form")


async def form_link(delivery: Delivery, route: Route, workspace: Workspace, store: Store, now: datetime) -> Link | None:
    """It is made as the card is sent, so that it is in no stored message, and only ever for one person's own chat."""
    card, settings = delivery.message.card, workspace.settings
    if not (card and route.channel.links_to_forms and any(action.opens_form for action in card.actions)):
        return None
    person = workspace.directory.get(delivery.to.id) if delivery.to.kind == "person" else None
    stored = await store.runs.get(run_id_of(card.id))
    if not (person and stored and (question := stored.run.card(card.id))):
        return None
    grant = Grant(card.id, person.id, int((now + settings.links.last_for).timestamp()), route.platform)
    url = link_for(grant, stored.run, question, settings)
    return Link(label=_LABEL.of(person.language), text=_TEXT.of(person.language), url=url) if url else None
