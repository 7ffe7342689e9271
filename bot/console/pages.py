"""Drawing a page, in one language and one time zone."""

from datetime import UTC, datetime, tzinfo
from typing import Any

from aiohttp import web

from bot.console import wording
from config.text import Language, Message, Text
from engine.html_templates import templates_of
from engine.i18n.choosing import html_tag, language_names
from engine.i18n.formats import show_age

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "manifest-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
TEMPLATES = templates_of("bot.console")


def page(template: str, language: Language, zone: tzinfo = UTC, status: int = 200, **values: Any) -> web.Response:
    def t(words: Text | str | None) -> str:
        return words.of(language) if isinstance(words, Text) else words or ""

    def word(name: str) -> str:
        return t(wording.word(name))

    def when(time: datetime | None, form: str = "%Y-%m-%d %H:%M") -> str:
        return f"{time.astimezone(zone):{form}}" if time else ""

    def took(seconds: float) -> str:
        if seconds >= 90:
            return t(show_age(round(seconds)))
        return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"

    helpers = {
        "t": t,
        "_": lambda message: t(Message(message)),
        "pgettext": lambda context, message: t(Message(message, context)),
        "word": word,
        "when": when,
        "took": took,
        "language_tag": html_tag(language),
        "language_names": language_names(),
        "own_language": language,
        "template": template,
        "health": None,
        "flash": None,
    }
    html = TEMPLATES.get_template(f"{template}.html.jinja").render({"visitor": None, "alert": None} | helpers | values)
    return web.Response(text=html, status=status, content_type="text/html", headers=HEADERS)


def see_other(address: str) -> web.Response:
    return web.Response(status=303, headers=HEADERS | {"Location": address})
