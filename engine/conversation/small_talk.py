"""The reply to a message that asks for nothing, or for nothing that Errand can start."""

from collections.abc import Iterable

from config.people import Person
from config.workflows import Workflow
from engine.approvals import notices
from engine.i18n import _
from engine.nlp.acts import Act
from engine.run.state.question import Notice

_REPLIES = {
    Act.GREETING: _("Hello! Tell me what you need, or ask me a question. Say “help” to see what I can do."),
    Act.THANKS: _("Glad to help."),
    Act.PAUSE: _("No hurry."),
    Act.REMARK: _("Thanks for telling me. I have not started anything; if you need something, just ask."),
    Act.CORRECTION: _("You have no open draft to change. To change a request that you have sent, say “amend”."),
    Act.CANCELLATION: _("I have cancelled nothing. Say “my requests” to see yours."),
    Act.REPEAT: _("I cannot tell what to repeat. Please say it in full."),
    Act.FOLLOW_UP: _("I cannot tell what that goes on from. Please say it in full."),
    Act.DECISION: _("Nothing that fits waits for your approval."),
}


def reply_to(act: Act, workflows: Iterable[Workflow], person: Person, maybe: Workflow | None) -> Notice | None:
    """None for an act that is no small talk. `maybe` is a workflow that the message may have asked for after all."""
    if act == Act.HELP:
        return notices.help_for(workflows, person)
    hint = notices.how_to_ask(maybe, person) if maybe else []
    return Notice(body=_REPLIES[act], notes=hint) if act in _REPLIES else None
