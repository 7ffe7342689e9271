"""What people can ask of Errand itself: help, their requests, what waits on them, and acting on a request by name."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from config.people import Person
from config.text import Text
from config.workspace import Workspace
from engine.answers.base import Answer
from engine.answers.requests import standing, waiting
from engine.approvals import home, notices
from engine.approvals.status import as_shown_to_others
from engine.contracts.request import Click, Request
from engine.conversation.linked import may_open
from engine.conversation.routed import RoutedEvent, delivery_of, reply
from engine.i18n import wording
from engine.nlp.own_requests import state_in
from engine.nlp.spans import normalise
from engine.run.effects import EndDelegations, Wake
from engine.run.state.question import Notice
from engine.run.state.run import Run
from engine.state.store import Store

_COMMANDS = {
    "help": r"help|what can you (?:do|help (?:me )?with)|menu|帮助|菜单|你能做什么|你会做?什么|怎么用",
    "mine": r"(?:show |list )?my requests|(?:查看?)?我的(?:申请|请求|单子)",
    "waiting": r"(?:what(?:'s| is) )?waiting (?:on|for) me|my approvals|to-?do"
    r"|(?:我的)?(?:待办|待审批?)|待我(?:审批|处理)|我的审批",
    "status": r"status(?: of)?|any (?:news|update)|(?:查看?|查询)?(?:进度|状态)|到哪了|批了[吗没]",
    "nudge": r"nudge|chase|催办|催一下|催",
    "amend": r"amend|修改申请|修改单号?",
    "withdraw": r"withdraw|撤回|撤销",
    "stop_delegating": r"(?:stop|end|cancel) (?:my )?delegati(?:ng|on)|(?:取消|结束|停止)(?:审批)?委托",
}
_QUESTIONS = ("mine", "waiting", "status")
_REFERENCE = (
    r"(?: ?(?:it|申请|(?:my |the )?request|(?:my|the) (?P<noun>[a-z]+)))?"
    r"(?:[ ?:,#]*(?:ref |单号)?[ :#]*(?P<ref>[2-9a-z]{10}))?"
)
_PATTERNS = {
    name: re.compile(rf"“?(?:please |请|帮我|/)?(?:{words}){_REFERENCE}(?:,? please)?[吧?!.。”]*")
    for name, words in _COMMANDS.items()
}


def _command_in(text: str) -> tuple[str, re.Match[str]] | None:
    for name, pattern in _PATTERNS.items():
        if found := pattern.fullmatch(text):
            return name, found
    return None


def _answered(name: str, request: Request, person: Person, words: Answer | Notice | Text) -> RoutedEvent:
    if not isinstance(words, Answer):
        words = Answer("requests", Notice(body=words) if isinstance(words, Text) else words)
    if name not in _QUESTIONS and isinstance(words.content, Notice):
        return RoutedEvent(name, [reply(request, person, words.content)])
    return RoutedEvent(name, [delivery_of(words, request, person)])


@dataclass(frozen=True)
class SelfService:
    workspace: Workspace
    store: Store

    async def route(self, request: Request, person: Person, now: datetime) -> RoutedEvent | Click | None:
        """None if the message is none of these. The answers are private, wherever it was asked."""
        command = _command_in(normalise(request.text))
        if command is None or request.files:
            return None
        name, found = command
        answer = partial(_answered, name, request, person)
        if name == "help":
            return answer(notices.help_for(self.workspace.definitions.workflows.values(), person))
        if name == "waiting":
            return answer(await waiting.what_waits(self.store, request, person))
        if name == "stop_delegating":
            return await self._stop_delegating(request, person, now)
        own = await self._own(person, found["ref"])
        if noun := found["noun"]:
            own = [run for run in own if noun in normalise(notices.title_of(run).en).split()]
            if not own:
                return None
        if not own and name == "status" and (linked := await self._linked(found["ref"], person)):
            return answer(linked)
        if not own:
            return answer(wording.NO_SUCH_REQUEST if found["ref"] else wording.NO_REQUESTS)
        if name == "mine":
            return answer(standing.several(own, person, Notice(title=wording.MY_REQUESTS)))
        under_way = [run for run in own if not run.concluded]
        if name in ("amend", "nudge") and not (under_way or found["ref"]):
            return answer(wording.NOTHING_UNDER_WAY)
        meant = under_way or own[:1]
        # To withdraw what is done is to cancel it, which takes a run of its own.
        if name == "withdraw" and (noun or found["ref"]) and any(map(self._can_be_cancelled, own)):
            return None
        if len(meant) > 1:
            hint = wording.NAME_ONE.format(words=request.text.strip().rstrip("?？!！.。吧"), id=meant[0].id)
            return answer(standing.several(meant, person, Notice(body=hint)))
        if name == "status":
            state, zone = state_in(normalise(request.text)), self.workspace.settings.offices[person.office].zone
            lead = standing.verdict(meant[0], state) if state else None
            return answer(standing.one(meant[0], request, person, zone, lead))
        return Click(**request.origin, card_id=meant[0].status_card, action=name)

    async def _linked(self, reference: str | None, person: Person) -> Notice | None:
        stored = await self.store.runs.get(reference) if reference else None
        if stored and await may_open(stored.run, person, self.workspace, self.store):
            return as_shown_to_others(stored.run)
        return None

    def _can_be_cancelled(self, run: Run) -> bool:
        workflow = self.workspace.definitions.workflows.get(run.workflow or "")
        return run.status in ("done", "partly_done") and bool(workflow and workflow.cancel)

    async def _own(self, person: Person, reference: str | None) -> list[Run]:
        if reference:
            stored = await self.store.runs.get(reference)
            return [stored.run] if stored and stored.run.principal.answerable == person.id else []
        active = await waiting.stored_runs(self.store, await self.store.profiles.active_runs(person.id))
        running = [run for run in active if run.status == "running"][-home.MAX_REQUESTS :]
        recent = await self.store.runs.search(home.MAX_REQUESTS, person=person.id)
        return list({run.id: run for run in (*recent, *running)}.values())

    async def _stop_delegating(self, request: Request, person: Person, now: datetime) -> RoutedEvent:
        if not any(away.person == person.id for away in await self.store.delegations.not_over(now)):
            return RoutedEvent("stop_delegating", [reply(request, person, wording.NOT_DELEGATING)])
        theirs = await self.store.waits.runs_waiting_for([person.id])
        replies = [reply(request, person, wording.DELEGATION_ENDED)]
        return RoutedEvent("stop_delegating", replies, effects=[EndDelegations(person.id), *map(Wake, theirs)])
