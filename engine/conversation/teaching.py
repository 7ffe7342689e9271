"""People teaching the reflector: answers on its cards, and new causes described in chat."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from config.causes import map_code, write_cause
from config.people import Directory, Person
from config.problems import WorkspaceError
from config.text import Text
from config.workspace import Workspace
from engine.approvals import inquiries
from engine.contracts.delivery import Delivery, Recipient
from engine.contracts.hashes import short_hash
from engine.contracts.inquiry import PREFIX, Inquiry, NewCause
from engine.contracts.request import Click, Request
from engine.conversation.routed import RoutedEvent, prompt, reply
from engine.i18n import wording
from engine.i18n.punctuation import COMMA, SENTENCES
from engine.nlp.spans import normalise
from engine.orchestrator.llm.language_model import LanguageModel
from engine.reflector.proposals import NotUnderstood, proposal_for, turtle_of
from engine.run.effects import AnswerInquiry, Inquire
from engine.run.machine.step import reply_id
from engine.state.store import Store
from ontology.causal_graph import Node
from ontology.causes import causal_graph

_DESCRIBES = re.compile(
    r"\s*(?:(?:new|add(?: a)?) (?:cause|fault)|(?:新的?|添加|新增)(?:故障原因|故障|原因))\s*[:：]", re.IGNORECASE
)


def cards_of(inquiry: Inquiry, directory: Directory, via: str | None = None) -> list[Delivery]:
    return [
        Delivery(
            id=reply_id(f"{inquiry.id} {person.id}"),
            to=Recipient(kind="person", id=person.id, via=via),
            message=inquiries.message_of(inquiry, person),
            slot=inquiry.id,
        )
        for person in filter(None, map(directory.get, inquiry.people))
    ]


async def propose(sentence: str, workspace: Workspace, model: LanguageModel) -> NewCause:
    """Raises NotUnderstood."""
    graph = causal_graph(workspace.causes)
    suggested = await model.read_fault(sentence, {name: node.label.en for name, node in graph.symptoms.items()})
    return proposal_for(sentence, graph, workspace.definitions.tools, suggested)


@dataclass(frozen=True)
class Teaching:
    workspace: Workspace
    store: Store
    model: LanguageModel
    # There anyone can act as an operator, so no file is written.
    is_dry_run: bool

    async def described(self, request: Request, person: Person, now: datetime) -> RoutedEvent | None:
        if not (start := _DESCRIBES.match(request.text)):
            return None
        if self.workspace.settings.operators not in person.roles:
            return RoutedEvent("refused", [reply(request, person, inquiries.OPERATORS_ONLY)])
        try:
            new = await propose(request.text[start.end() :], self.workspace, self.model)
        except NotUnderstood:
            return RoutedEvent("cause_not_understood", [reply(request, person, inquiries.HOW_TO_DESCRIBE)])
        graph = causal_graph(self.workspace.causes)
        inquiry = inquiries.about_proposal(PREFIX + short_hash(request.id), now, person, new, graph)
        return RoutedEvent(
            "proposed", cards_of(inquiry, self.workspace.directory, request.channel), effects=[Inquire(inquiry)]
        )

    async def actions_on(self, card_id: str) -> Mapping[str, Text]:
        stored = await self.store.inquiries.get(card_id)
        return stored.inquiry.actions if stored else {}

    async def clicked(self, click: Click, person: Person, now: datetime, *, is_typed: bool) -> RoutedEvent:
        stored = await self.store.inquiries.get(click.card_id)
        if not stored or person.id not in stored.inquiry.people or click.action not in stored.inquiry.actions:
            is_theirs = not stored or person.id in stored.inquiry.people
            return RoutedEvent(
                "refused", [reply(click, person, wording.UNKNOWN_CARD if is_theirs else wording.NOT_YOURS)]
            )
        inquiry, graph = stored.inquiry, causal_graph(self.workspace.causes)
        if stored.answer:
            return RoutedEvent(
                "refused", [reply(click, person, wording.ALREADY_CLOSED.format(outcome=wording.ANSWERED))]
            )
        nodes: Mapping[str, Node] = graph.causes if inquiry.kind == "cause" else graph.symptoms
        answer = click.action.removeprefix(inquiries.ANSWER)
        if click.action in wording.PROMPTS:
            if not (node := _named(click.typed, nodes)):
                return prompt(click, person, _what_to_type(click, inquiry, nodes), is_typed=is_typed)
            answer = node.name
        try:
            notes = await asyncio.to_thread(self._write, inquiry, answer)
        except WorkspaceError as error:
            return RoutedEvent("refused", [reply(click, person, Text.same(str(error)))])
        said = nodes[answer].label if answer in nodes else inquiry.actions[click.action]
        outcome = SENTENCES.join([inquiries.NOTED.format(name=person.name, answer=said), *notes])
        closed = [
            Delivery(
                id=reply_id(f"{inquiry.id} {asked.id} closed"),
                to=Recipient(kind="person", id=asked.id),
                message=inquiries.message_of(inquiry, asked, outcome),
                purpose="outcome",
                slot=inquiry.id,
                update_token=click.update_token if asked == person else None,
            )
            for asked in filter(None, map(self.workspace.directory.get, inquiry.people))
        ]
        return RoutedEvent("taught", closed, effects=[AnswerInquiry(inquiry.id, answer, person.id)])

    def _write(self, inquiry: Inquiry, answer: str) -> list[Text]:
        """Done again after a crash, it changes nothing."""
        if inquiry.kind == "cause" or answer == inquiries.DISMISS:
            return []
        if self.is_dry_run:
            return [inquiries.NOT_IN_A_DRY_RUN]
        if inquiry.proposal:
            write_cause(self.workspace.root, inquiry.proposal.name, turtle_of(inquiry.proposal))
        else:
            map_code(self.workspace.root, inquiry.tool, inquiry.code, answer)
        return []


def _named(words: str, nodes: Mapping[str, Node]) -> Node | None:
    said = normalise(words).replace("_", " ").strip(" .。")
    exact, partial = [], []
    for node in nodes.values():
        ways = [normalise(way) for way in (node.name.replace("_", " "), *node.label.variants.values(), *node.words)]
        if said in ways:
            exact.append(node)
        elif len(said) > 1 and any(said in way for way in ways):
            partial.append(node)
    found = exact or partial
    return found[0] if len(found) == 1 else None


def _what_to_type(click: Click, inquiry: Inquiry, nodes: Mapping[str, Node]) -> Text:
    if not click.typed.strip():
        return wording.PROMPTS[click.action][1]
    listed = inquiries.NOT_ONE_OF.format(names=COMMA.join(map(Text.same, nodes)))
    return SENTENCES.join([listed, inquiries.OR_DESCRIBE]) if inquiry.kind == "cause" else listed
