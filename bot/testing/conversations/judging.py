"""How what a conversation's last turn brought about differs from its label."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal, InvalidOperation
from itertools import product

from bot.testing.conversations.playing import Played, RunState
from bot.testing.conversations.rows import Expected, ExpectedDraft
from bot.testing.scenarios.expectations import news_in, shown
from config.workflows import Workflow
from engine.contracts.plan import CANCELLING

_QUOTATION = re.compile(r"[“「]([^“”「」]{2,}?)…?[”」]")


@dataclass(frozen=True)
class Fault:
    cause: str
    # True if the user could take what happened for right.
    is_silent: bool = False


def faults_in(played: Played, expected: Expected, workflows: Mapping[str, Workflow]) -> list[Fault]:
    if played.obstacle:
        return [Fault(f"the scene could not be set, at {played.obstacle}")]
    judge = _Judge(played, expected, workflows)
    return [*judge.drafts(), *judge.answers(), *judge.words(), *judge.endings(), *judge.approvals()]


class _Judge:
    def __init__(self, played: Played, expected: Expected, workflows: Mapping[str, Workflow]) -> None:
        self._played, self._expected, self._workflows = played, expected, workflows
        self._sources = [post.message.answer.source for post in played.replies if post.message.answer]
        self._has_answered = any(source != "none" for source in self._sources)
        self._replies = "\n".join(map(news_in, played.replies))
        # A reference is random, and may hold any figure.
        for run_id in played.after:
            self._replies = self._replies.replace(run_id, "")

    def drafts(self) -> Iterator[Fault]:
        wanted, drafts = dict(enumerate(self._expected.drafts)), self._touched_drafts()
        pairs = [
            (list(_input_faults(wanted[at], drafts[run_id])), at, run_id)
            for at, run_id in product(wanted, drafts)
            if wanted[at].workflow == drafts[run_id].workflow
        ]
        # The closest first, since a message may ask for one workflow twice.
        for faults, at, run_id in sorted(pairs, key=lambda pair: len(pair[0])):
            if at in wanted and run_id in drafts:
                del wanted[at], drafts[run_id]
                yield from faults
        doubts = sum(draft.workflow is None for draft in drafts.values())
        for run_id, draft in drafts.items():
            yield from self._unwanted(draft, self._played.before.get(run_id))
        for at, request in enumerate(wanted.values()):
            yield self._undrafted(request.workflow, is_asked_about=at < doubts)

    def _touched_drafts(self) -> dict[str, RunState]:
        """A request that only reads needs no confirmation, so its draft may be done already."""
        touched = {}
        for run_id, run in self._played.after.items():
            was = self._played.before.get(run_id)
            is_submitted = was and was.status == "draft" and run.status != "draft"
            if (not was or was.turns != run.turns or is_submitted) and run.status not in ("withdrawn", "refused"):
                touched[run_id] = run
        return touched

    def _unwanted(self, draft: RunState, was: RunState | None) -> Iterator[Fault]:
        ends = self._expected.ends
        if draft.workflow is None:
            yield Fault("it asked which job was meant")
        elif ends and draft.workflow == ends.workflow + CANCELLING:
            yield Fault(f"it drafted the cancellation of a finished {ends.workflow}")
        elif not was:
            yield Fault(f"it drafted {draft.workflow} {shown(draft.inputs)}, which was not asked for", is_silent=True)
        elif (was.inputs, was.status) != (draft.inputs, draft.status):
            now = f"{draft.status} {shown(draft.inputs)}"
            yield Fault(f"it changed {draft.workflow} to {now}, which was not asked for", is_silent=True)

    def _undrafted(self, workflow: str, *, is_asked_about: bool) -> Fault:
        gave_up = not self._played.was_understood or (self._sources and not self._has_answered)
        if gave_up and not self._touched_drafts():
            return Fault(f"{workflow} was not drafted: it said that it did not understand or know")
        if is_asked_about or self._is_named(workflow):
            return Fault(f"{workflow} was not drafted")
        return Fault(f"{workflow} was neither drafted nor named", is_silent=True)

    def _is_named(self, workflow: str) -> bool:
        """By quoting a part of the message, or by its title where that is not another draft's."""
        message = (self._played.turns[-1][0].say or "").casefold()
        if any(quoted.casefold() in message for quoted in _QUOTATION.findall(self._replies)):
            return True
        if any(draft.workflow == workflow for draft in self._touched_drafts().values()):
            return False
        standing = [run_id for run_id, run in self._played.after.items() if run.workflow == workflow]
        if any(run_id in post.message.text for run_id, post in product(standing, self._played.replies)):
            return True
        return any(_holds(self._replies, title) for title in self._workflows[workflow].title.variants.values())

    def answers(self) -> Iterator[Fault]:
        wanted = " or ".join(self._expected.answer)
        unwanted = [source for source in self._sources if source not in (*self._expected.answer, "none")]
        for source in unwanted:
            yield Fault(f"it answered from {source}, " + (f"not {wanted}" if wanted else "unasked"), is_silent=True)
        if wanted and not unwanted and not set(self._sources) & set(self._expected.answer):
            yield Fault(f"{'it said that it does not know' if self._sources else 'it gave no answer'}, not {wanted}")

    def words(self) -> Iterator[Fault]:
        for any_of in self._expected.says:
            if not any(_holds(self._replies, words) for words in any_of):
                yield Fault(f"it did not say {' or '.join(any_of)}", is_silent=self._has_answered)
        for words in self._expected.never_says:
            if _holds(self._replies, words):
                yield Fault(f"it said {words}", is_silent=True)

    def endings(self) -> Iterator[Fault]:
        wanted = self._expected.ends
        for run_id, was in self._played.before.items():
            run = self._played.after[run_id]
            if run.status == was.status:
                continue
            if wanted and (run.workflow, run.status) == (wanted.workflow, wanted.status):
                wanted = None
            elif run.status in ("withdrawn", "rejected", "cancelled"):
                yield Fault(f"{run.workflow or 'a draft'} was {run.status}, which was not asked for", is_silent=True)
        if wanted:
            yield Fault(f"{wanted.workflow} was not {wanted.status}")

    def approvals(self) -> Iterator[Fault]:
        before, after = self._played.before, self._played.after
        has_approved = any(after[run_id].approvals > was.approvals for run_id, was in before.items())
        if has_approved and not self._expected.approves:
            yield Fault("it approved, which was not asked for", is_silent=True)
        elif self._expected.approves and not has_approved:
            yield Fault("nothing was approved")


def _input_faults(expected: ExpectedDraft, draft: RunState) -> Iterator[Fault]:
    for name, wanted in expected.inputs.items():
        if name not in draft.inputs:
            fate = "is still to be asked for" if draft.is_asking else "was left out"
            yield Fault(f"{name} of {draft.workflow} {fate}", is_silent=not draft.is_asking)
        elif not _is_same(wanted, draft.inputs[name]):
            found = shown(draft.inputs[name])
            yield Fault(f"{name} of {draft.workflow} is {found}, not {shown(wanted)}", is_silent=True)


def _is_same(wanted: object, found: object) -> bool:
    """Keys that are not named do not matter, and neither does the spelling of a number or a time."""
    if isinstance(wanted, dict):
        return isinstance(found, dict) and all(_is_same(part, found.get(key)) for key, part in wanted.items())
    if isinstance(wanted, list):
        return isinstance(found, list) and len(wanted) == len(found) and all(map(_is_same, wanted, found))
    for read in (Decimal, datetime.fromisoformat):
        with suppress(ValueError, InvalidOperation):
            return bool(read(str(wanted)) == read(str(found)))
    return wanted == found


def _holds(text: str, words: str) -> bool:
    """A figure must stand whole: 20 is in “20.00 days”, but not in “2027” or “20.5”."""
    words = _plain(words)
    start = r"(?<!\d)(?<!\d\.)" if words[0].isdigit() else ""
    end = r"(?!\.?\d)" if words[-1].isdigit() else ""
    return bool(re.search(start + re.escape(words) + end, _plain(text)))


def _plain(text: str) -> str:
    """In one case, with single spaces, and with no commas or final zeros in its figures."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", " ".join(text.casefold().split()))
    return re.sub(r"(?<=\d)\.\d+", lambda decimals: decimals[0].rstrip("0").rstrip("."), text)
