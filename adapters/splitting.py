"""Cutting a message into posts that fit a platform, with nothing left out."""

import re
from collections.abc import Callable, Iterator

from engine.contracts.delivery import Message

Measure = Callable[[str], int]

_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: ]+")
_SHORT_TITLE_CHARACTERS = 26


def utf8_bytes(text: str) -> int:
    return len(text.encode())


def split_text(text: str, limit: int, measure: Measure = utf8_bytes) -> list[str]:
    """Pieces within the limit, cut between lines where possible and otherwise between characters.

    A Markdown table that is cut gets its header again at the top of the next piece.
    """

    def size(words: str) -> int:
        return sum(map(measure, words))

    pieces, used = [""], 0
    for line, header in _lines_with_headers(text):
        if pieces[-1] and used + size(line.rstrip("\n")) > limit:
            pieces.append(header if size(header + line) <= limit else "")
            used = size(pieces[-1])
        for character in line:
            if character != "\n" and used + measure(character) > limit:
                pieces.append("")
                used = 0
            pieces[-1] += character
            used += measure(character)
    return [piece.strip("\n") for piece in pieces if piece.strip()]


def _lines_with_headers(text: str) -> Iterator[tuple[str, str]]:
    """Each line, with the header of the table whose row it is. A header and its rule count as one line."""
    lines, header = re.findall(r".*\n|.+", text)[::-1], ""
    while lines:
        line = lines.pop()
        if "|" in line and lines and _TABLE_RULE.fullmatch(lines[-1].strip()):
            header = line + lines.pop()
            yield header, ""
        else:
            header = header if "|" in line else ""
            yield line, header


def has_buttons(message: Message) -> bool:
    """Now, or before its outcome took their place."""
    return bool(message.card and (message.card.actions or message.card.outcome))


def split_message(message: Message, fits: Callable[[Message], bool], limit: int, measure: Measure) -> list[Message]:
    """One post if it fits. Otherwise its text in pieces, then a bare card. Each attachment is a post of its own."""
    words = message.model_copy(update={"attachments": []})
    files = [Message(attachments=[attachment], footer=message.footer) for attachment in message.attachments]
    if files and words.text == words.footer:
        return files
    if fits(words):
        is_asking = has_buttons(words) and not (words.card and words.card.is_an_extra)
        return [*files, words] if is_asking else [words, *files]
    text = [Message(body=piece, is_plain=message.is_plain) for piece in split_text(words.text, limit, measure)]
    # The whole title has been sent above, so the card can do with its start.
    is_short = len(message.title) <= _SHORT_TITLE_CHARACTERS
    title = message.title if is_short else message.title[: _SHORT_TITLE_CHARACTERS - 1] + "…"
    card = [Message(title=title, footer=message.footer, card=message.card)] if has_buttons(message) else []
    return [*text, *files, *card]
