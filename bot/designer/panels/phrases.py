"""How people ask for a workflow."""

from bot.designer.keys import Keys
from bot.designer.panel import Panel
from bot.designer.panels.context import WorkflowFiles
from engine.i18n import _

EXAMPLES = _("How people ask for it")
EXAMPLES_HINT = _("Write at least three messages, one on each line, in each language that people use. More is better.")
_TITLE, _KEYWORDS, _NOT_EXAMPLES = _("Phrases"), _("Words that name it"), _("Messages that must not start it")


def panel(context: WorkflowFiles) -> Panel:
    own = Keys(context.data)
    controls = [
        own.lines("examples", EXAMPLES, hint=EXAMPLES_HINT, is_required=True),
        own.lines("keywords", _KEYWORDS),
        own.lines("not_examples", _NOT_EXAMPLES),
    ]
    return Panel(_TITLE, controls, "phrases")
