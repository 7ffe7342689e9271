"""The page, the state that it polls, and the actions that it posts."""

import json
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from pydantic import ValidationError

from adapters.emulators import NoSuchButton, Shown
from adapters.emulators.screen import image_format
from adapters.slack.emulator import FormRefused, SlackUser
from bot.cli.output import safe
from bot.demo.web import wording
from bot.demo.web.chats import BadAnswer, Chat, NotTaken
from bot.demo.web.guide import Guide
from bot.demo.web.modals import options_as_json
from config.fields import Frozen
from config.text import Language
from engine.contracts.hashes import short_hash
from engine.contracts.request import MAX_FILE_BYTES, MAX_FILES
from engine.html_templates import templates_of
from engine.i18n.choosing import language_for, language_names

Item = TypeVar("Item")

_STATIC = Path(__file__).parent / "static"
_TEMPLATES = templates_of("bot.demo.web")
LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # The next demo on this port has other files at the same addresses.
    "Cache-Control": "no-store",
}


class _Click(Frozen):
    chat: str
    message: int
    label: str
    # On a Feishu card: the button's position, and what was entered on its form.
    button: int = 0
    answers: dict[str, str | list[str]] = {}


class _Answers(Frozen):
    modal: str
    answers: dict[str, str | list[str]]
    # The position of one of the modal's own buttons. None for submit.
    button: int | None = None


class _Search(Frozen):
    modal: str
    block: str
    words: str


def application(chats: dict[str, Chat], guide: Guide, port: int) -> web.Application:
    routes = _Routes(chats, guide)
    app = web.Application(middlewares=[own_page_only(port), _explained], client_max_size=MAX_FILE_BYTES)
    app.on_response_prepare.append(add_headers)
    app.add_routes(
        [
            web.get("/", routes.page),
            web.get("/state", routes.state),
            web.get(r"/chats/{chat}/files/{message:\d{1,9}}/{file:\d{1,9}}", routes.file),
            web.post("/people/{person}/say", routes.say),
            web.post("/people/{person}/click", routes.click),
            web.post("/people/{person}/submit", routes.submit),
            web.post("/people/{person}/search", routes.search),
            web.post("/people/{person}/dismiss", routes.dismiss),
            web.static("/static", _STATIC),
        ]
    )
    return app


class _Routes:
    def __init__(self, chats: dict[str, Chat], guide: Guide) -> None:
        self._chats, self._guide = chats, guide
        # Tells a page left open that another demo now has the port.
        self._id = secrets.token_hex(8)

    async def page(self, request: web.Request) -> web.Response:
        language = _language(request)
        html = _TEMPLATES.get_template("page.html.jinja").render(
            demo=self._id,
            language=language,
            other_languages={code: name for code, name in language_names().items() if code != language},
            words={name: text.of(language) for name, text in wording.PAGE.items()},
            chats=self._chats,
            guide=self._guide,
        )
        return web.Response(text=html, content_type="text/html")

    async def state(self, request: web.Request) -> web.Response:
        state = {
            "demo": self._id,
            "now": self._guide.now.variants,
            "chats": {name: chat.as_json() for name, chat in self._chats.items()},
            "hints": [hint.is_done(self._chats[hint.who]) for hint in self._guide.hints],
        }
        revision = short_hash(json.dumps(state))
        if request.query.get("known") == revision:
            return web.Response(status=204)
        return web.json_response(state | {"revision": revision})

    async def file(self, request: web.Request) -> web.Response:
        message = _at(self._chat(request.match_info["chat"]).entries, int(request.match_info["message"]))
        file = _at(message.files, int(request.match_info["file"]))
        # Anything but a picture is downloaded, so that an attached page cannot run as this one.
        kind = image_format(file.data)
        disposition = f"{'inline' if kind else 'attachment'}; filename*=UTF-8''{quote(file.name, safe='')}"
        content_type = f"image/{kind}" if kind else "application/octet-stream"
        return web.Response(body=file.data, content_type=content_type, headers={"Content-Disposition": disposition})

    async def say(self, request: web.Request) -> web.Response:
        chat, form = self._actor(request), await request.post()
        text = form.get("text", "")
        # WeCom's XML cannot hold control characters, and a form adds a carriage return to each line.
        text = safe(text).strip() if isinstance(text, str) else ""
        files = _files_in(form.getall("files", []))
        if len(files) > MAX_FILES:
            raise web.HTTPRequestEntityTooLarge(MAX_FILES, len(files))
        if not text and not files:
            raise web.HTTPBadRequest(text=wording.EMPTY.of(_language(request)))
        place = self._chat(str(form.get("chat", chat.id)))
        if place is chat:
            await chat.say(text, files)
        elif place.is_a_channel and isinstance(chat.person, SlackUser):
            await place.mention(chat.person, text, files)
        else:
            raise web.HTTPNotFound
        return web.Response(status=204)

    async def click(self, request: web.Request) -> web.Response:
        actor, click = self._actor(request), _Click.model_validate_json(await request.read())
        await actor.click(_at(self._chat(click.chat).entries, click.message), click.label, click.button, click.answers)
        return web.Response(status=204)

    async def submit(self, request: web.Request) -> web.Response:
        posted = await request.post()
        form = _Answers.model_validate_json(str(posted.get("answers")))
        person, modal = self._modal(request, form.modal)
        files = {name: files for name in set(posted) if (files := _files_in(posted.getall(name)))}
        if form.button is None:
            await person.submits(modal, {**form.answers, **files})
        else:
            await person.fills(modal, {**form.answers, **files})
            await person.clicks(modal, form.button)
        return web.Response(status=204)

    async def search(self, request: web.Request) -> web.Response:
        search = _Search.model_validate_json(await request.read())
        person, modal = self._modal(request, search.modal)
        return web.json_response(options_as_json(await person.searches(modal, search.block, search.words)))

    async def dismiss(self, request: web.Request) -> web.Response:
        if isinstance(person := self._actor(request).person, SlackUser):
            person.closes_modal()
        return web.Response(status=204)

    def _modal(self, request: web.Request, modal_id: str) -> tuple[SlackUser, Shown]:
        chat = self._actor(request)
        if not isinstance(chat.person, SlackUser) or not chat.modal or chat.modal.id != modal_id:
            raise web.HTTPConflict(text=wording.GONE.of(_language(request)))
        return chat.person, chat.modal

    def _chat(self, name: str) -> Chat:
        if name not in self._chats:
            raise web.HTTPNotFound
        return self._chats[name]

    def _actor(self, request: web.Request) -> Chat:
        if not (chat := self._chat(request.match_info["person"])).person:
            raise web.HTTPNotFound
        return chat


@web.middleware
async def _explained(request: web.Request, handler: Handler) -> web.StreamResponse:
    """The page shows a refusal's text as it is."""
    try:
        return await handler(request)
    except ValidationError:
        raise web.HTTPBadRequest from None
    except NoSuchButton:
        status, words = 409, wording.GONE
    except (FormRefused, BadAnswer):
        status, words = 400, wording.BAD_ANSWER
    except NotTaken:
        status, words = 502, wording.NOT_TAKEN
    except web.HTTPRequestEntityTooLarge:
        status, words = 413, wording.TOO_LARGE.format(count=MAX_FILES, size=MAX_FILE_BYTES // 1_000_000)
    return web.Response(status=status, text=words.of(_language(request)))


def _files_in(fields: Sequence[object]) -> list[tuple[str, bytes]]:
    return [(field.filename, field.file.read()) for field in fields if isinstance(field, web.FileField)]


def _language(request: web.Request) -> Language:
    return language_for(request.query.get("lang") or request.headers.get("Accept-Language", ""))


def _at(items: Sequence[Item], position: int) -> Item:
    if not 0 <= position < len(items):
        raise web.HTTPNotFound
    return items[position]


def own_page_only(port: int) -> Middleware:
    """Whoever reaches the page can act as anyone, so other sites in the same browser must not reach it."""
    hosts = {name if port == 80 else f"{name}:{port}" for name in (LOOPBACK, "localhost")}

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Another site can point its own name at loopback, but it cannot change the name that the browser sends.
        if (host := request.headers.get("Host", "").lower()) not in hosts:
            raise web.HTTPForbidden(text=f"The demo answers only at http://{LOOPBACK}:{port}")
        if request.method not in ("GET", "HEAD") and request.headers.get("Origin") != f"http://{host}":
            raise web.HTTPForbidden(text="The demo takes actions only from its own page.")
        return await handler(request)

    return guard


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
