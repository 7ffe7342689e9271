"""Everything that waits on one person, as one card from which several requests can be decided together."""

import re
from collections.abc import Sequence

from config.people import Person
from config.text import Language, Text
from engine.approvals import notices
from engine.approvals.privacy import for_any_platform
from engine.contracts.card import Card, code_of
from engine.contracts.delivery import Message
from engine.i18n import _, wording
from engine.run.state.question import Notice, Question
from engine.run.state.run import Run

PREFIX = "digest-"
MAX_LISTED = 50
_CLOSED_TITLE = _("Closed: {count}")
_DOT = Text.same(" · ")


def waiting_on(person: Person, runs: Sequence[Run]) -> list[tuple[Run, Question]]:
    """What others wait for. A person's own drafts are among their requests."""
    questions = [(run, question) for run in runs for question in run.open_questions if question.task_id]
    return [(run, question) for run, question in questions if person.id in (other.id for other in question.awaited)]


def digest_for(person: Person, waiting: Sequence[tuple[Run, Question]], card_id: str) -> Message:
    listed, language = waiting[:MAX_LISTED], person.language
    plain = [pair for pair in listed if pair[1].kind == "approval" and not pair[0].is_decided_singly]
    notes = [Text.same(f"{number}. {{line}}").format(line=line_of(run)) for number, (run, _) in enumerate(plain, 1)]
    if single := [pair for pair in listed if pair not in plain]:
        notes += [wording.ON_THEIR_OWN_CARDS, *(_single(run, question) for run, question in single)]
    if len(waiting) > MAX_LISTED:
        notes.append(wording.AND_MORE.format(count=len(waiting) - MAX_LISTED))
    message = notices.render(Notice(title=wording.DIGEST_TITLE.format(count=len(waiting)), notes=notes), language)
    if not plain:
        return message
    if len(plain) == 1:
        labels = {"approve": wording.APPROVE, "reject": wording.REJECT}
    else:
        approve_all = wording.APPROVE_ALL.format(count=len(plain))
        labels = {"approve": approve_all, "approve_some": wording.APPROVE_SOME, "reject_some": wording.REJECT_SOME}
    card = Card(
        id=card_id,
        kind="digest",
        actions=notices.actions_of(labels, language),
        typed_answers=wording.DIGEST_HINT.format(code=code_of(card_id)).of(language),
        items=[question.id for _, question in plain],
    )
    return message.model_copy(update={"card": card})


def selected(card: Card, typed: str) -> tuple[list[str], str] | None:
    """The cards that "1, 3-5 too dear" names, and the reason after them. None unless every number is on the list."""
    found = re.match(
        r"\s*((?:\d{1,3}(?:\s*[-~到]\s*\d{1,3})?(?!\d)(?:\s*(?:[,，、和]|and\b))?\s*)+)(.*)", typed, re.DOTALL
    )
    numbers = [
        number
        for first, last in re.findall(r"(\d+)(?:\s*[-~到]\s*(\d+))?", found[1] if found else "")
        for number in range(int(first), int(last or first) + 1) or [0]
    ]
    if not (found and numbers and all(1 <= number <= len(card.items) for number in numbers)):
        return None
    return [card.items[number - 1] for number in dict.fromkeys(numbers)], found[2].strip()


def closed(card: Card, outcome: str) -> Card:
    return Card(id=card.id, kind=card.kind, outcome=outcome)


def closed_message(digest: Message, language: Language, outcome: Text = wording.DEALT_WITH) -> Message:
    """With only the requests that could be decided on it."""
    assert digest.card is not None
    count = len(digest.card.items)
    return Message(
        title=_CLOSED_TITLE.format(count=count).of(language),
        notes=digest.notes[:count],
        card=closed(digest.card, outcome.of(language)),
    )


def line_of(run: Run) -> Text:
    """All that the request's own card shows of its inputs."""
    shown = [given.shown for given in run.plan.inputs.values()] if run.plan else []
    who = [Text.same(run.contact.name)] if run.contact else []
    return _DOT.join([*who, notices.title_of(run), *shown, wording.REFERENCE.format(id=run.id)])


def _single(run: Run, question: Question) -> Text:
    what = [question.notice.body] if question.notice.body else notices.warnings_of(run)
    if question.kind == "task" and run.plan:
        what.insert(0, run.plan.task(question.task_id or "").title)
    return Text.same("• {line}").format(line=for_any_platform(_DOT.join([line_of(run), *what]), run))
