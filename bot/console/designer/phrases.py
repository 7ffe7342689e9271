"""A workflow's phrases: what they are confused with, and where one message goes."""

import asyncio

from aiohttp import web

from bot.company import Company
from bot.console.designer.editing import filled
from bot.console.designer.frame import at_desk, framed
from bot.console.gate import Route
from bot.console.visitor import Visitor
from bot.designer.confusions import confusions_of
from bot.designer.desk import Desk
from bot.designer.files import Files
from bot.designer.loading import Recent
from bot.designer.review import with_learned
from config.text import Text
from engine.contracts.request import MAX_MESSAGE_CHARACTERS
from engine.i18n import _, wording
from engine.i18n.punctuation import COMMA

_STARTS, _ASKS = _("It starts “{title}”."), _("Errand asks which is meant: {titles}")
_STARTS_NOTHING = _("It starts no request.")
_NOTHING_TYPED = _("Type something first.")
# With the draft, so that its id is not given to another while it is a key here.
_TAUGHT: Recent[int, tuple[Company, Company]] = Recent(3)


def typed_in(visitor: Visitor, name: str) -> tuple[str, Text | None]:
    """A message as chat would take it, and what is wrong with it."""
    text = visitor.sent.get(name, "").strip()
    if len(text) > MAX_MESSAGE_CHARACTERS:
        return text, wording.TOO_LONG.format(limit=MAX_MESSAGE_CHARACTERS)
    return text, None if text else _NOTHING_TYPED


async def page(visitor: Visitor, desk: Desk) -> web.Response:
    """A POST tries a message, which is thus in no address."""
    copy, text, error, live, draft = desk.copy, "", None, None, None
    if visitor.request.method == "POST":
        text, error = typed_in(visitor, "message")
    if text and not error:
        live = await asyncio.to_thread(_where_it_goes, copy.live, text)
        if copy.edits:
            taught = _taught(copy.company, await visitor.store.examples.by_workflow())
            draft = await asyncio.to_thread(_where_it_goes, taught, text)
    form = await asyncio.to_thread(filled, Files(copy), "phrases")
    tried = {"typed": text, "error": error, "live": live, "draft": draft}
    return framed(visitor, desk, "phrases", "phrases", 422 if error else 200, form=form, **tried)


def _taught(draft: Company, learned: dict[str, list[str]]) -> Company:
    _draft, taught = _TAUGHT.get(id(draft)) or _TAUGHT.put(id(draft), (draft, with_learned(draft, learned)))
    taught.dialogue.teach(learned)
    return taught


def _where_it_goes(company: Company, text: str) -> Text:
    titles = [company.planner.workflows[name].title for name in company.dialogue.router.route(text).workflows]
    if titles[1:]:
        return _ASKS.format(titles=COMMA.join(titles))
    return _STARTS.format(title=titles[0]) if titles else _STARTS_NOTHING


async def confusions(visitor: Visitor, desk: Desk) -> web.Response:
    company = desk.copy.company
    found = await confusions_of(company, desk.copy.subject.name)
    return framed(visitor, desk, "confusions", "phrases", found=found, workflows=company.planner.workflows)


ROUTES = [
    Route("GET", "/designer/workflows/{name}/phrases", at_desk(page, "workflows")),
    Route("POST", "/designer/workflows/{name}/phrases", at_desk(page, "workflows")),
    Route("GET", "/designer/workflows/{name}/confusions", at_desk(confusions, "workflows")),
]
