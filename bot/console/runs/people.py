"""Picking a colleague, for a step that is moved to them."""

from collections.abc import Iterable
from itertools import islice

from aiohttp import web
from jinja2.utils import htmlsafe_json_dumps

from bot.console.pages import HEADERS
from bot.console.visitor import Refused, Visitor
from config.approvers import parse_selector
from config.people import Directory, Person
from config.text import Text
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from engine.records.matching import folded
from engine.run.state.question import Question
from engine.run.state.run import Run

_MOST_MATCHES = 10
_MOST_SUGGESTED = 30
_NOBODY = _("Nobody in the directory is called “{words}”. Type part of a name, and pick one from the list.")
_WHICH = _("“{words}” is not one person's whole name. Pick one of these: {names}")


def label_of(person: Person) -> str:
    """As `Directory.find` reads it. Names alone are not unique."""
    return f"{person.name} ({person.id})"


async def search(visitor: Visitor) -> web.Response:
    found = _matches(visitor.workspace.directory, visitor.given.get("q", ""))
    return web.json_response([label_of(person) for person in found], headers=HEADERS, dumps=htmlsafe_json_dumps)


def picked(visitor: Visitor, words: str) -> Person:
    """Raises Refused, which names the people who may have been meant."""
    directory = visitor.workspace.directory
    if (known := directory.find(words)) and (person := directory.get(known.id)):
        return person
    names = COMMA.join(Text.same(label_of(person)) for person in _matches(directory, words))
    raise Refused(409, _WHICH.format(words=words, names=names) if names.en else _NOBODY.format(words=words))


def roles_of(run: Run, card: Question) -> list[str]:
    """The roles whose holders the card's step is for. None if it names anyone in another way."""
    task = run.plan.task(card.task_id) if run.plan and card.task_id else None
    selectors = [parse_selector(written) for written in (*task.approvers, *task.assignees)] if task else []
    return [selector.what for selector in selectors] if all(one.kind == "role" for one in selectors) else []


def suggested(visitor: Visitor, run: Run, card: Question) -> list[str]:
    """Before anything is typed: the holders of the step's roles, and then everyone in a small company."""
    directory = visitor.workspace.directory
    people: Iterable[Person] = [person for role in roles_of(run, card) for person in directory.holders(role)]
    people = [*people, *directory] if len(directory) <= _MOST_SUGGESTED else people
    unfit = {visitor.person.id, run.principal.answerable, *(person.id for person in card.awaited)}
    fit = (label_of(person) for person in people if person.id not in unfit)
    return list(dict.fromkeys(islice(fit, 2 * _MOST_SUGGESTED)))


def _matches(directory: Directory, words: str) -> list[Person]:
    wanted = folded(words)
    found = (person for label, person in directory.index(_by_label) if wanted in label)
    return list(islice(found, _MOST_MATCHES)) if wanted else []


def _by_label(directory: Directory) -> list[tuple[str, Person]]:
    return [(folded(label_of(person)), person) for person in directory]
