"""What Errand itself says to people. The code has the English, and `locale/` has the translations."""

from config.text import Message, Plural, Text


def _(message: str) -> Text:
    """Marks a message for the catalogues. It is translated when it is read."""
    return Message(message)


def pgettext(context: str, message: str) -> Text:
    """For English that needs another translation here than elsewhere."""
    return Message(message, context)


def ngettext(singular: str, plural: str, count: int, **arguments: object) -> Text:
    """In the form that the reader's language has for `count`, with `{count}` and the other arguments filled in."""
    return Plural(singular, plural, count).format(count=count, **arguments)
