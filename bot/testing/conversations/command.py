"""`errand eval conversations`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from bot.cli.output import CommandFailed, console, print_json, safe, table_of
from bot.company import load_company
from bot.testing.conversations.judging import Fault, faults_in
from bot.testing.conversations.playing import Played, play
from bot.testing.conversations.rows import Conversation, read_conversations
from bot.testing.dry_run_chat import Line
from bot.testing.scenarios.databases import SqlFailed
from bot.testing.scenarios.expectations import shown, shown_post


@dataclass(frozen=True)
class _Result:
    line: int
    conversation: Conversation
    played: Played
    faults: list[Fault]

    @property
    def is_silent(self) -> bool:
        return any(fault.is_silent for fault in self.faults)


async def evaluate_conversations(root: Path, file: Path, now: datetime, *, with_misses: bool, as_json: bool) -> None:
    company, results = load_company(root), []
    for line, conversation in read_conversations(file, company.workspace).items():
        try:
            played = await play(company, conversation, conversation.now or now)
        except SqlFailed as error:
            raise CommandFailed(f"A database cannot be copied: {error}. Run `errand doctor`.") from error
        faults = faults_in(played, conversation.expect, company.workspace.definitions.workflows)
        results.append(_Result(line, conversation, played, faults))
    kinds = {
        kind: _counts([result for result in results if result.conversation.kind == kind])
        for kind in sorted({result.conversation.kind for result in results})
    }
    misses = [_miss(result) for result in results if result.faults and with_misses]
    if as_json:
        print_json(_counts(results) | {"kinds": kinds} | ({"misses": misses} if with_misses else {}))
        return
    for miss in misses:
        print(safe("\n".join(_told(file, miss))), end="\n\n")
    table = table_of("Kind", "Rows", "Right", "Wrong", "Silently wrong", "Share right")
    for kind, counts in [*kinds.items(), ("all", _counts(results))]:
        table.add_row(safe(kind), *map(str, counts.values()), f"{counts['right'] / counts['rows']:.1%}")
    console().print(table)


def _counts(results: Sequence[_Result]) -> dict[str, int]:
    wrong, silent = sum(bool(result.faults) for result in results), sum(result.is_silent for result in results)
    return {"rows": len(results), "right": len(results) - wrong, "wrong": wrong, "silently_wrong": silent}


def _miss(result: _Result) -> dict[str, Any]:
    turns = [{"turn": _typed(turn), "replies": list(map(shown_post, posts))} for turn, posts in result.played.turns]
    untaken = [{"turn": _typed(turn), "replies": []} for turn in result.conversation.turns[len(turns) :]]
    return {
        "line": result.line,
        "kind": result.conversation.kind,
        "silently_wrong": result.is_silent,
        "causes": [fault.cause for fault in result.faults],
        "expected": result.conversation.expect.model_dump(mode="json", exclude_defaults=True),
        "turns": turns + untaken,
    }


def _typed(turn: Line) -> str:
    if turn.wait:
        return f"> /wait {turn.wait}"
    click = f"/{turn.click} {shown(turn.values) if turn.values else ''}".strip()
    return f"{turn.who}> {click if turn.click else turn.say or shown(turn.files)}"


def _told(file: Path, miss: dict[str, Any]) -> Iterator[str]:
    yield f"{file}:{miss['line']}: {'SILENTLY WRONG' if miss['silently_wrong'] else 'wrong'} ({miss['kind']})"
    for turn in miss["turns"]:
        yield f"  {turn['turn']}"
        yield from (f"      {reply}" for reply in turn["replies"])
    yield f"  Expected: {shown(miss['expected'])}"
    yield f"  But {'; '.join(miss['causes'])}."
