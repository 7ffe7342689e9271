"""Comparing what a scenario expects with what happened, and showing both as its author would write them."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal, InvalidOperation
from itertools import zip_longest
from typing import Any

from adapters.terminal import Post
from bot.testing.scenarios.databases import Copies, SqlFailed
from config.scenarios import Expectation
from engine.contracts.base import to_plain
from engine.run.state.run import Run


@dataclass(frozen=True)
class Happened:
    # Since someone last said, clicked or waited.
    posts: Sequence[Post]
    # People's requests, oldest first.
    runs: Sequence[Run]
    calls: Mapping[str, Sequence[dict[str, Any]]]
    databases: Copies


def difference(expectation: Expectation, happened: Happened) -> list[str]:
    """Lines that start with - for what was expected, and + for what happened. No lines if it is met."""
    if expectation.sql:
        return _rows(expectation, happened.databases)
    if expectation.to:
        instead = _messages(expectation, happened.posts)
    elif expectation.called:
        instead = _calls(expectation, happened.calls.get(expectation.called, []))
    elif expectation.status:
        instead = _status(expectation, happened.runs)
    else:
        instead = [
            shown_post(post)
            for name in expectation.hears_nothing
            for post in _to(name, happened.posts)
            if not post.is_update
        ]
    return [f"- {shown(expectation.written)[1:-1]}", *(f"+ {line}" for line in instead)] if instead else []


def _to(name: str, posts: Sequence[Post]) -> list[Post]:
    return [post for post in posts if post.to.lower() == name.lower()]


def _is_often_enough(expectation: Expectation, count: int) -> bool:
    return count > 0 if expectation.times is None else count == expectation.times


def _messages(expectation: Expectation, posts: Sequence[Post]) -> list[str]:
    theirs = _to(expectation.to or "", posts)
    fitting = [post for post in theirs if not _lacks(expectation, post)]
    if _is_often_enough(expectation, len(fitting)):
        return []
    if fitting:
        return [f"{len(fitting)} such:", *map(shown_post, fitting)]
    return [f"{shown_post(post)}  (lacks {', '.join(_lacks(expectation, post))})" for post in theirs] or [
        f"{expectation.to} heard nothing"
    ]


def _lacks(expectation: Expectation, post: Post) -> list[str]:
    card, text = None if post.is_update else post.message.card, _folded(news_in(post))
    offered = [action.id for action in card.actions] if card else []
    return [
        *(
            [f"a new {expectation.card} card"]
            if expectation.card and not (card and card.kind == expectation.card)
            else []
        ),
        *(f'"{words}"' for words in expectation.text if _folded(words) not in text),
        *(f"the action {action}" for action in expectation.actions if action not in offered),
    ]


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _status(expectation: Expectation, runs: Sequence[Run]) -> list[str]:
    theirs = [run for run in runs if expectation.of is None or run.principal.id == expectation.of.lower()]
    if not theirs:
        return [f"{expectation.of} has made no request" if expectation.of else "nobody has made a request"]
    return [] if theirs[-1].status == expectation.status else [f"status: {theirs[-1].status}", *theirs[-1].errors]


def _calls(expectation: Expectation, calls: Sequence[dict[str, Any]]) -> list[str]:
    fitting = sum(_fits(expectation.args, args) for args in calls)
    if _is_often_enough(expectation, fitting):
        return []
    count = f"called: {expectation.called}, times: {len(calls)}" + (
        f", of which {fitting} fit" if expectation.args and calls else ""
    )
    return [count, *(f"with: {shown(args)}" for args in calls)]


def _rows(expectation: Expectation, databases: Copies) -> list[str]:
    heading = f"  {' '.join((expectation.sql or '').split())}"
    try:
        found = databases.rows(expectation.database, expectation.sql or "")
    except SqlFailed as error:
        return [heading, f"+ the query failed: {error}"]
    lines = [heading]
    for wanted, row in zip_longest(expectation.rows or [], found):
        if wanted is not None and _fits(wanted, row):
            lines.append(f"  {shown(row)}")
        else:
            lines += [f"- {'no row' if wanted is None else shown(wanted)}", f"+ {shown(row) if row else 'no row'}"]
    return lines if any(line.startswith("+") for line in lines) else []


def _fits(wanted: object, found: object) -> bool:
    """Keys that are not named do not matter, and neither does the spelling of a number or a time."""
    if isinstance(wanted, dict):
        return isinstance(found, dict) and all(key in found and _fits(item, found[key]) for key, item in wanted.items())
    if isinstance(wanted, list):
        return isinstance(found, list) and len(wanted) == len(found) and all(map(_fits, wanted, found))
    with suppress(ValueError, InvalidOperation):
        if isinstance(found, datetime):
            return datetime.fromisoformat(str(wanted)) == found
        if type(wanted) in (int, Decimal) and isinstance(found, str):
            return wanted == Decimal(found)
    return wanted == found or wanted == to_plain(found)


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
