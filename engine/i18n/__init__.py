"""What Errand itself says to people. The code has the English, and `locale/` has the translations."""

from pathlib import Path

from config import catalogues
from config.text import Message, Text

LOCALE = Path(__file__).parent / "locale"
catalogues.bind(LOCALE)


def _(message: str) -> Text:
    """Marks a message for the catalogues. It is translated when it is read."""
    return Message(message)


def pgettext(context: str, message: str) -> Text:
    """For English that needs another translation here than elsewhere."""
    return Message(message, context)
