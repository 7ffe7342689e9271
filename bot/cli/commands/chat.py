"""`errand chat`, for people and, with --json, for programs."""

import json
import re
import signal
import sys
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from adapters.terminal import Post
from bot.cli.commands.plan import person_called
from bot.cli.output import CommandFailed, card_panel, console, print_error, print_json, safe
from bot.company import load_company
from bot.testing.dry_run_chat import BadLine, DryRunChat, Line, dry_run_chat
from config.yaml_files import explain

_HELP = """Type a request, or:
  /as ID                  become someone else
  /confirm, /approve, …   click that button on your newest card; add a card's name (c2) for another
  /reject REASON          click a button with its words; likewise /transfer NAME, /send_back REASON
  /submit days=3 note=…   click a button with fields by name; write a list as JSON: items=[{"item": "dock"}]
  /file PATH              send a file; after a click, as in /done serial=X1 /file photo.png, it goes with the click
  /wait 48h               let time pass
  /quit"""
_FIELD = re.compile(r"([a-z]\w*)=")


async def run_chat(root: Path, person_id: str | None, now: datetime, *, as_json: bool) -> None:
    company = load_company(root)
    first = person_called(company, person_id) if person_id else next(iter(company.workspace.directory), None)
    # Lines are read on the event loop, where asyncio's own handling of Ctrl-C would wait for the next line.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    async with dry_run_chat(company, now, _print_post if as_json else _draw_post) as chat:
        if as_json:
            await _with_a_program(chat)
        elif first:
            await _with_a_person(chat, first.id)
        else:
            raise CommandFailed("There is nobody to chat as. Add someone to people.csv.")


async def _take(chat: DryRunChat, read: Callable[[], Line]) -> str | None:
    """What was wrong with the line, if anything."""
    try:
        await chat.take(read())
    except ValidationError as error:
        return " ".join(f"{message} {fix}" for _, message, fix in explain(Line, error))
    except BadLine as error:
        return str(error)
    return None


async def _with_a_program(chat: DryRunChat) -> None:
    for text in filter(bytes.strip, sys.stdin.buffer):
        if error := await _take(chat, partial(Line.model_validate_json, text)):
            print_json({"error": error}, one_line=True)
        print_json({"idle": True}, one_line=True)


async def _with_a_person(chat: DryRunChat, who: str) -> None:
    print(_HELP)
    while (text := _prompt(who)) != "/quit":
        command, _, rest = text.partition(" ")
        if command == "/as":
            person = chat.company.workspace.directory.get(rest.strip())
            who = person.id if person else who
            if not person:
                print_error(f"Choose from: {', '.join(person.id for person in chat.company.workspace.directory)}")
        elif command in ("/help", "/"):
            print(_HELP)
        elif text and (error := await _take(chat, partial(_line, who, text))):
            print_error(error)


def _prompt(who: str) -> str:
    try:
        return input(f"\n{who}> ").strip()
    except EOFError:
        return "/quit"


def _line(who: str, text: str) -> Line:
    return Line.model_validate(_typed(who, text))


def _typed(who: str, text: str) -> dict[str, Any]:
    if not text.startswith("/"):
        return {"as": who, "say": text}
    text, *files = re.split(r"(?:^|\s+)/file\s+", text)
    if not text:
        return {"as": who, "files": files}
    action, *words = text[1:].split() or [""]
    if action == "file":
        raise BadLine("Name the file, as in /file quote.pdf.")
    if action == "wait":
        return {"wait": " ".join(words)}
    card = words.pop(0) if words and re.fullmatch(r"[acrs]\d+", words[0]) else None
    return {"as": who, "click": action, "card": card, "values": _values(" ".join(words)), "files": files}


def _values(typed: str) -> dict[str, object]:
    """Fields by name if it starts with one, and otherwise the button's words."""
    if not _FIELD.match(typed):
        return {"reason": typed} if typed else {}
    values: dict[str, object] = {}
    while named := _FIELD.match(typed):
        name, typed = named[1], typed[named.end() :]
        if typed.startswith(("[", '"')):
            try:
                values[name], end = json.JSONDecoder().raw_decode(typed)
            except (ValueError, RecursionError) as error:
                raise BadLine(f'`{name}` is not JSON. Write a list as ["a", "b"] or [{{"item": "dock"}}].') from error
        else:
            end = following.start() if (following := re.search(rf" {_FIELD.pattern}", typed)) else len(typed)
            values[name] = typed[:end]
        typed = typed[end:].lstrip()
    if typed:
        raise BadLine(f"`{typed}` belongs to no field. Start it with a field's name and =.")
    return values


def _print_post(post: Post) -> None:
    message, card = post.message, post.message.card
    line: dict[str, Any] = {"to": post.to, "text": message.text}
    if post.is_update:
        line["updates"] = post.card_name
    elif card:
        line["card"] = {"id": post.card_name, "kind": card.kind, "actions": [action.id for action in card.actions]}
    if message.answer:
        line["answer"] = {"from": message.answer.source, "sources": message.answer.cites}
    if message.attachments:
        line["files"] = [file.name for file in message.attachments]
    print_json(line, one_line=True)


def _draw_post(post: Post) -> None:
    message, card = post.message, post.message.card
    if post.is_update and card:
        console().print(safe(f"  {post.to}'s card {post.card_name}: {card.outcome}"), style="dim")
        return
    console().print(
        card_panel(
            f"to {post.to}" + (f" · {post.card_name}" if card and card.actions else ""),
            title=message.title,
            body=message.body,
            fields=message.fields,
            notes=[*message.notes, message.footer],
            files=[file.name for file in message.attachments],
            buttons=[f"{action.label} /{action.id}" for action in card.actions] if card else [],
        )
    )
