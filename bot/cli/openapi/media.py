"""What an operation takes and gives, by media type."""

import re

from bot.cli.openapi.document import Document, Keys, Unusable, keys, prose
from bot.cli.openapi.outlines import outline_of

JSON, FORM = "application/json", "application/x-www-form-urlencoded"


def media_types(holder: Keys) -> dict[str, Keys]:
    content = keys(holder.get("content"), "content")
    return {name.partition(";")[0].strip().lower(): keys(media, "content") for name, media in content.items()}


def json_type(offered: dict[str, Keys]) -> str | None:
    others = (name for name in offered if re.fullmatch(r"[a-z]+/([a-z0-9.-]+\+)?json", name))
    return next((name for name in (JSON, *others, "application/*+json", "*/*") if name in offered), None)


def output_of(
    document: Document, operation: Keys, notes: set[str], allowance: int, *, is_read: bool
) -> tuple[Keys | None, str | None]:
    """The outline of a success, if every success has a schema, and the type to ask for if there is a choice."""
    described, accept = [], None
    successes = [
        response for status, response in keys(operation.get("responses"), "responses").items() if status.startswith("2")
    ]
    try:
        offers = [media_types(document.resolved(response, "responses")) for response in successes]
        for offered in offers:
            chosen = json_type(offered)
            described.append(offered[chosen].get("schema") if chosen else None)
            if chosen and "*" not in chosen and list(offered) != [JSON]:
                accept = chosen
        output = outline_of(document, described, allowance)
    except Unusable as reason:
        notes.add(f"its result is not checked: {reason}")
        return None, accept
    readable = [json_type(offered) or not offered or ("text/plain" in offered and not is_read) for offered in offers]
    if offers and not any(readable):
        raise Unusable(f"it answers with {prose(', '.join(offers[0]))}, not JSON")
    return output if described and all(described) else None, accept
