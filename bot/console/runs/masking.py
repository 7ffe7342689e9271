"""What of a request's words someone is shown."""

from bot.console.visitor import Visitor
from config.text import Text
from engine.approvals.authority import is_requester
from engine.approvals.privacy import without
from engine.run.state.run import Run


def shown_to(visitor: Visitor, run: Run, words: Text | str | None) -> str:
    text = words.of(visitor.language) if isinstance(words, Text) else words or ""
    return without(text, _filled_secrets(run) if is_requester(run, visitor.person) else run.secrets)


def _filled_secrets(run: Run) -> list[str]:
    """A requester reads their own sensitive inputs, but not what others have filled in."""
    filled = [given for state in run.tasks.values() for given in state.filled.values() if given.is_sensitive]
    return [words for given in filled for words in given.shown.variants.values()]
