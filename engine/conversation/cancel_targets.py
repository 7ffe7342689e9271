"""Which workflows a wish to cancel is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from config.workflows import Workflow
from engine.conversation.dialogue import Dialogue
from engine.nlp import everyday
from engine.nlp.acts import Act
from engine.nlp.acts.reading import clauses_of, point_of, read_act
from engine.nlp.cancelling import Wish, has_a_verb, is_asked_for, says_cancel, wishes_in, without_forgetting
from engine.nlp.fillers import says_something
from engine.nlp.interrogatives import ends_as_a_question
from engine.nlp.spans import blank, normalise, normalise_known
from engine.nlp.times.clocks import read_clocks
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import ANYONE
from engine.orchestrator.inputs.descriptions import is_surely_a_reference, references_in
from engine.orchestrator.planning.planner import Planner

_ANY_KIND = re.compile(r"\b(?:booking|reservation|request|application)s?\b|预[订定约]|申请")
_FILLER = re.compile(
    r"\b(?:my|our|the|that|this|last|latest|for|on|at|of|from|please|thanks|ref|booked|made|i|we|s)\b"
    r"|一下|刚才|刚刚|之前|[那这][个次笔张条份]?|单号?|[我们的订请提交了吧掉]"
)
_PIECES = re.compile(f"(?=((?<![a-z])[a-z]{{4,}}|[{everyday.HAN}]{{2}}))")
_TAKING_BACK = """
    cancel withdraw scrap scratch drop pull bin undo ignore disregard forget never mind longer more don t won plans
    取消 撤回 撤销 撤 作废 删 算了 刚才 刚刚 刚 先 掉 条 单 笔 计划 有变 当我 说
""".split()  # noqa: SIM905
_TOO_GENERAL = {"book", "take", "time", "from", "that", "free", "back"}


@dataclass(frozen=True)
class Target:
    wish: Wish
    workflows: list[Workflow]
    # True if it only names a request. "Delete the second line of my request" does not.
    is_plain: bool
    # False for "my reservation at the Loft", which is for Errand only if a request has that value.
    is_sure: bool = True
    # Only a word in another clause suggests the workflows, and that may be a reason: "drop it, I have a meeting".
    is_in_passing: bool = False


@dataclass(frozen=True)
class Targets:
    planner: Planner
    dialogue: Dialogue

    def in_message(self, text: str) -> Iterator[Target]:
        """It takes normalised text."""
        workflows = [workflow for workflow in self.planner.workflows.values() if not workflow.report]
        for wish in wishes_in(text):
            if not self._is_a_job(text):
                named = self._named_in(wish.what, workflows)
                meant = named or _hinted_at(wish.what, workflows)
                is_outright = says_cancel(text) and bool(self.dialogue.router.named_in(wish.what))
                # Where there are rows, a term may name one of them instead.
                has_rows = any(workflow.has_a_list for workflow in meant)
                may_have_values = named and says_cancel(text) and not has_rows
                what = self.dialogue.router.without_values(wish.what) if may_have_values else wish.what
                is_plain = _is_plain(what, meant)
                meant = [workflow for workflow in meant if workflow.cancel or is_plain or is_outright]
                yield Target(wish, meant, is_plain, is_sure=is_plain or bool(named))
        for workflow in workflows:
            keywords = map(normalise_known, workflow.cancel.keywords if workflow.cancel else [])
            if any(is_asked_for(text, keyword) for keyword in keywords):
                yield Target(Wish(text, "", is_order=False), [workflow], is_plain=True)

    def by_act(self, typed: str) -> Target | None:
        """With no workflows, their last request is meant."""
        text, point = normalise(typed), point_of(typed, Act.CANCELLATION)
        whole = read_act(typed)
        is_meant = read_act(point).of(Act.CANCELLATION) >= 0.6 and whole.of(Act.CANCELLATION) >= 0.15
        if not is_meant or whole.asks >= 0.4 or self._is_a_job(text):
            return None
        workflows = [workflow for workflow in self.planner.workflows.values() if not workflow.report]
        meant = self._named_in(text, workflows) or _hinted_at(_ANY_KIND.sub(" ", text), workflows)
        topics = [] if meant else self.dialogue.router.topics(without_forgetting(point))[:1]
        meant = meant or [workflow for workflow in workflows if workflow.name in topics]
        # A reason may come with it: "plans fell through, pull that request".
        orders = [one for one in clauses_of(typed) if is_surely_an_order(one) and self._named_in(normalise(one), meant)]
        is_plain = any(_is_plain(normalise(words), meant) for words in [point, *orders])
        is_in_passing = not (self.dialogue.router.named_in(text) or self._named_in(normalise(point), workflows))
        wish = Wish(text, "", is_order=is_surely_an_order(typed))
        return Target(wish, meant, is_plain, is_plain or not topics, is_in_passing and point != typed)

    @cached_property
    def _jobs(self) -> set[str]:
        """The workflows whose very job may be to cancel or delete something."""
        return {
            name
            for name, workflow in self.planner.workflows.items()
            if not workflow.cancel
            if any(has_a_verb(normalise_known(words)) for words in (*workflow.examples, *workflow.keywords))
        }

    def _is_a_job(self, text: str) -> bool:
        if not self._jobs or any(is_surely_a_reference(span.value) for span in references_in(text)):
            return False
        route = self.dialogue.router.route(text)
        return route.outcome == "act" and route.workflows[0] in self._jobs

    def _named_in(self, what: str, workflows: list[Workflow]) -> list[Workflow]:
        """By a keyword, or else by a piece of a title, as in "the room" or 明天的假."""
        if by_keyword := self.dialogue.router.named_in(what):
            return [workflow for workflow in workflows if workflow.name in by_keyword]
        said = _pieces(_ANY_KIND.sub(" ", what))
        return [job for job in workflows if said & _pieces(" ".join(_titles(job))) or _has_its_noun(what, job)]


def is_surely_an_order(text: str) -> bool:
    is_sure = read_act(point_of(text, Act.CANCELLATION)).of(Act.CANCELLATION) >= 0.85
    return is_sure and not ends_as_a_question(text.rstrip())


def _hinted_at(what: str, workflows: list[Workflow]) -> list[Workflow]:
    """By a piece of a keyword, as in "the holiday", or else by a word that fits any, as in "my booking"."""
    said, cancellable = _pieces(_ANY_KIND.sub(" ", what)), [workflow for workflow in workflows if workflow.cancel]
    by_piece = [job for job in cancellable if said & _pieces(" ".join(job.keywords).lower())]
    return by_piece or (cancellable if _ANY_KIND.search(what) else [])


def _titles(workflow: Workflow) -> list[str]:
    return [normalise_known(title) for title in workflow.title.variants.values()]


def _has_its_noun(what: str, workflow: Workflow) -> bool:
    """In Chinese that is the last character of its title."""
    return any(not title.isascii() and what.endswith(f"的{title[-1]}") for title in _titles(workflow))


def _pieces(text: str) -> set[str]:
    """Its English words but the smallest, and each pair of its Chinese characters."""
    return {piece.removesuffix("s") for piece in _PIECES.findall(text)} - _TOO_GENERAL


def _is_plain(what: str, workflows: list[Workflow]) -> bool:
    """Whether it says only when, and what kind of request."""
    text = blank(what, [*references_in(what), *named_periods(what, ANYONE), *read_clocks(what)], " ")
    names = " ".join(words for job in workflows for words in (*_titles(job), *map(normalise_known, job.keywords)))
    words = {*names.replace("*", " ").split(), *_pieces(names)}
    for word in sorted(words, key=len, reverse=True):
        text = re.sub(rf"\b{re.escape(word)}s?\b", " ", text) if word.isascii() else text.replace(word, " ")
    # In 那个假不休了 single characters of those words stand for them.
    known = [*_TAKING_BACK, *re.findall(f"[{everyday.HAN}]", names)]
    return not says_something(_FILLER.sub(" ", _ANY_KIND.sub(" ", text)), known)
