"""What a workflow is called, who may start it, and what it says at the end."""

from bot.designer.keys import Keys
from bot.designer.panel import Panel
from bot.designer.panels.context import WorkflowFiles
from config.text import Text
from engine.i18n import _, pgettext

_TITLE, _NAME = pgettext("designer", "Settings"), pgettext("designer", "Name")
_ROLE, _EVERYONE = _("Who may start it"), pgettext("designer", "Everyone")
_DONE = _("What the requester is told at the end")
_DONE_HINT = _("A field's name in double braces stands for its value: {names}")
_DUPLICATES = _("Warn of a likely duplicate if an earlier request has the same")


def panel(context: WorkflowFiles) -> Panel:
    own, inputs = Keys(context.data), context.workflow.inputs
    roles = {"": _EVERYONE} | {role: Text.same(role) for role in sorted(context.checker.roles)}
    hint = _DONE_HINT.format(names=", ".join(f"{{{{ {name} }}}}" for name in inputs)) if inputs else None
    controls = [
        own.wording("title", _NAME, is_required=True),
        own.choice("role", _ROLE, roles),
        own.wording("done", _DONE, hint=hint),
        own.choices("duplicate_when_same", _DUPLICATES, {name: spec.label for name, spec in inputs.items()}),
    ]
    return Panel(_TITLE, controls, "settings")
