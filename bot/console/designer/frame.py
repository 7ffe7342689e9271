"""What the designer's pages share: the owner's desk, and the frame with its tabs."""

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import quote, urlencode

from aiohttp import web

from bot.console.gate import View
from bot.console.pages import see_other
from bot.console.visitor import Refused, Visitor, not_found
from bot.designer.desk import Desk
from bot.designer.subjects import KINDS
from bot.designer.working_copy import Invalid, Subject
from config.people import Person
from config.text import Text
from engine.i18n import _, pgettext
from engine.state.db.statements import Conflict

HOME = "/console/designer"
DeskView = Callable[[Visitor, Desk], Awaitable[web.Response]]
# By kind of subject: its pages, of which the first opens by default.
TABS: dict[str, dict[str, Text]] = {
    "workflows": {
        "form": pgettext("designer", "Form"),
        "flow": pgettext("designer", "Flow"),
        "rules": pgettext("designer", "Rules"),
        "terms": pgettext("designer", "Terms"),
        "phrases": pgettext("designer", "Phrases"),
        "settings": pgettext("designer", "Settings"),
    },
    "reports": {
        "settings": pgettext("designer", "Settings"),
        "measures": pgettext("report", "Measures"),
        "sections": pgettext("report", "Sections"),
        "alerts": pgettext("report", "Alerts"),
        "preview": pgettext("report", "Preview"),
    },
    "documents": {"list": _("Documents"), "questions": _("Unanswered questions")},
}
_HISTORY = pgettext("designer", "History")
NOT_AN_OWNER = _("Only its owners can change this. An operator can tell you who they are.")
_BUSY = _("The draft keeps changing, perhaps from another window. Try again.")
_ATTEMPTS = 3


def address_of(subject: Subject, page: str = "", **query: str) -> str:
    path = f"{HOME}/{subject.kind}/{quote(subject.name, safe='')}/{page}".removesuffix("/")
    return f"{path}?{urlencode(query, safe='/')}" if query else path


def author_of(visitor: Visitor) -> Person:
    """In the language that they are reading, since controls hold words."""
    return visitor.person.model_copy(update={"language": visitor.language})


async def desk_for(visitor: Visitor, subject: Subject) -> Desk:
    if desk := await Desk.open(visitor.running, author_of(visitor), subject):
        return desk
    raise Refused(403, NOT_AN_OWNER) if subject.title(visitor.running.company) else not_found()


def at_desk(view: DeskView, kind: str | None = None, *, even_if_unsound: bool = False) -> View:
    """For a route with `{name}`, and with `{kind}` unless that is given here."""

    async def handle(visitor: Visitor) -> web.Response:
        place = visitor.request.match_info
        if (subject_type := KINDS.get(kind or place["kind"])) is None:
            raise not_found()
        for _attempt in range(_ATTEMPTS):
            desk = await desk_for(visitor, subject_type(place["name"]))
            if not (desk.is_sound or even_if_unsound):
                return framed(visitor, desk, "mend", "", 200 if visitor.request.method == "GET" else 409)
            try:
                return await view(visitor, desk)
            except Conflict:
                continue
            except Invalid as invalid:
                raise Refused(409, invalid.words) from None
        raise Refused(409, _BUSY)

    return handle


def framed(visitor: Visitor, desk: Desk, template: str, tab: str, status: int = 200, **values: Any) -> web.Response:
    subject = desk.copy.subject
    tabs = [
        (address_of(subject, page), label.of(visitor.language))
        for page, label in (*TABS[subject.kind].items(), ("history", _HISTORY))
    ]
    here = {"desk": desk, "tabs": tabs, "tab": tab, "to": lambda page="", **query: address_of(subject, page, **query)}
    return visitor.page(f"designer/{template}", status, **here, **values)


async def first_page(visitor: Visitor, desk: Desk) -> web.Response:
    subject = desk.copy.subject
    return see_other(address_of(subject, next(iter(TABS[subject.kind]))))
