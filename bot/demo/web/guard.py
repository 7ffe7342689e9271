"""Whoever reaches the page can act as anyone, so other sites in the same browser must not reach it."""

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # The next demo on this port has other files at the same addresses.
    "Cache-Control": "no-store",
}


def own_page_only(port: int) -> Middleware:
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
