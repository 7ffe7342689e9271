"""The `--language` of a command."""

from bot.cli.output import WrongUsage
from config import catalogues
from config.languages import how_to_add
from config.text import Language


def known_language(code: str) -> Language:
    """Only once the workspace is read, since it may add a language."""
    if code not in catalogues.languages():
        raise WrongUsage(f"`{code}` is not a language that Errand writes. {how_to_add(code, catalogues.languages())}")
    return code
