"""How people ask for a workflow."""

from bot.designer.controls import WholeFile
from bot.designer.keys import Keys
from bot.designer.panel import Panel, in_words
from bot.designer.panels.context import WorkflowFiles
from bot.designer.working_copy import Invalid
from config.phrase_files import FOLDER, parse_phrases
from config.problems import WorkspaceError
from engine.i18n import _

EXAMPLES = _("How people ask for it")
EXAMPLES_HINT = _("Write at least three messages, one on each line, in each language that people use. More is better.")
_TITLE, KEYWORDS, _NOT_EXAMPLES = _("Phrases"), _("Words that name it"), _("Messages that must not start it")
_KEYWORDS_HINT = _("One on each line. Choose words that people use of no other workflow.")
_MORE = _("More ways of asking")
_MORE_HINT = _(
    "One on each line. A hundred is plenty. A line that starts with ! must not start it, and one with # is a comment."
)
_IN_LINE = _("Line {number}: {problem}")


def file_of(workflow: str) -> str:
    return f"{FOLDER}/{workflow}.txt"


def panel(context: WorkflowFiles) -> Panel:
    own, file = Keys(context.data), file_of(context.name)

    def write(text: str) -> None:
        try:
            parse_phrases(file, text)
        except WorkspaceError as error:
            line, words = error.problems[0].line, in_words(error.problems[0])
            raise Invalid(_IN_LINE.format(number=line, problem=words) if line else words) from None
        context.files.set_text(file, text or None)

    controls = [
        own.lines("examples", EXAMPLES, hint=EXAMPLES_HINT, is_required=True),
        own.lines("keywords", KEYWORDS, hint=_KEYWORDS_HINT),
        own.lines("not_examples", _NOT_EXAMPLES),
        WholeFile("more", _MORE, context.files.text(file) or "", write, hint=_MORE_HINT),
    ]
    return Panel(_TITLE, controls, "phrases")
