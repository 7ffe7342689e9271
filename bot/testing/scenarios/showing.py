"""Messages and values as a scenario's author would write them."""

import json
import re
from decimal import Decimal

from adapters.terminal import Post
from engine.contracts.base import to_plain


def shown(value: object) -> str:
    match value:
        case dict():
            return "{" + ", ".join(f"{key}: {shown(item)}" for key, item in value.items()) + "}"
        case list():
            return "[" + ", ".join(map(shown, value)) + "]"
        case None | bool() | int():
            return json.dumps(value)
    text = str(to_plain(value))
    is_bare = isinstance(value, Decimal) or re.fullmatch(r"[\w.:+-]+", text)
    return text if is_bare else json.dumps(text, ensure_ascii=False)


def news_in(post: Post) -> str:
    """A card that closes repeats all its words, and only its outcome is new."""
    card = post.message.card
    return card.outcome if post.is_update and card and card.outcome else post.message.text


def shown_post(post: Post) -> str:
    card, words = post.message.card, " | ".join(news_in(post).splitlines())
    if post.is_update:
        return f"to {post.to}, as an update: {words}"
    if card:
        return f"to {post.to}, {card.kind} card {shown([action.id for action in card.actions])}: {words}"
    return f"to {post.to}: {words}"
