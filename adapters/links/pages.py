"""An approval's card as a web page."""

import secrets
from typing import Any

from aiohttp import web

from engine.approvals import notices
from engine.approvals.links import Bearer
from engine.approvals.privacy import redacted
from engine.html_templates import templates_of
from engine.i18n import _, step_wording, wording
from engine.i18n.choosing import html_tag, in_every_language
from engine.i18n.punctuation import COMMA
from engine.nlp.secrets import without
from engine.run.machine.decisions import MAX_REASON_CHARACTERS
from engine.run.state.run import Run

ACTIONS = {"approve": wording.APPROVE, "reject": wording.REJECT}
NOT_CONFIRMED = _("Your decision is not confirmed yet. Open the link again in a moment to see whether it was taken.")
NOT_TAKEN = _("Your decision was not taken. Please use the card in chat.")
_REFUSED = _("This link is not valid, or has expired. Please use the card in chat.")
FIELDS_FIRST = _("It is not approved yet: there is something to fill in first.")
_FIELDS_IN_CHAT = _("To approve it, please use the card in chat, since there is something to fill in.")
_FILL_IN = _("Fill in and approve…")
_REASON = _("Reason, if you reject it (optional)")
_DECIDING_AS = _("You are deciding as {name}.")
_FILES_IN_CHAT = _("The files are with the card in chat.")

_TEMPLATES = templates_of("adapters.links")


def needs_form(bearer: Bearer) -> bool:
    """Whether approving it takes fields, which this page does not have."""
    return "approve" in bearer.question.forms


def card(run: Run, bearer: Bearer, form_link: str | None, alert: str = "", status: int = 200) -> web.Response:
    question, person = bearer.question, bearer.person
    language, message = person.language, notices.card_message(run, question, person)
    # The card's own list lacks the files that came after it.
    files, names = wording.FILES.of(language), COMMA.of(language).join(file.name for file in run.attachments)
    fields = [(label, text) for label, text in message.fields if label != files or not names.startswith(text)]
    if names:
        fields.append((files, names))
        message = message.model_copy(update={"fields": fields, "notes": [*message.notes, _FILES_IN_CHAT.of(language)]})
    # Whoever can read the chat can follow a link in it.
    if run.keep_off and not bearer.is_mailed:
        message, alert = redacted(message, run.secrets), without(alert, run.secrets)
    actions = {"reject": wording.REJECT} if needs_form(bearer) else ACTIONS
    outcome = message.card and message.card.outcome
    return _page(
        "card",
        status,
        language=html_tag(language),
        title=notices.title_of(run).of(language) if outcome else message.title,
        message=message,
        alert=alert,
        outcome=outcome,
        actions={action: label.of(language) for action, label in actions.items()},
        form_link=form_link if question.forms else None,
        form_label=(_FILL_IN if needs_form(bearer) else step_wording.CHANGE).of(language),
        form_note=_FIELDS_IN_CHAT.of(language) if needs_form(bearer) and not form_link else "",
        reason=_REASON.of(language),
        max_reason=MAX_REASON_CHARACTERS,
        deciding_as=_DECIDING_AS.format(name=person.name).of(language),
    )


def refusal() -> web.Response:
    """The same whatever the cause, and in every language, since nobody is known to be asking."""
    words = {html_tag(language): words for language, words in in_every_language(_REFUSED).items()}
    return _page("refusal", 403, language="en", words=words)


def _page(template: str, status: int, **values: Any) -> web.Response:
    nonce = secrets.token_hex(16)
    policy = (
        f"default-src 'none'; style-src 'nonce-{nonce}'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    )
    headers = {
        "Cache-Control": "no-store",
        "Content-Security-Policy": policy,
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
        "X-Frame-Options": "DENY",
        "X-Robots-Tag": "noindex",
    }
    html = _TEMPLATES.get_template(f"{template}.html.jinja").render(nonce=nonce, **values)
    return web.Response(text=html, status=status, content_type="text/html", headers=headers)
