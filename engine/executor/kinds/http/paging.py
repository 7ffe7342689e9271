"""Reading a list page by page. The result is the whole list or an error."""

import hashlib
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any
from urllib.parse import urljoin

from yarl import URL

from config.tools.http import HttpToolSpec, Paging
from engine.contracts.result import Call, ErrorCode, ToolFailure
from engine.executor.hidden_errors import raise_hidden_error
from engine.executor.kinds.http.encoding import name_of
from engine.executor.kinds.http.envelopes import Envelope, Total, next_link, page_size_in
from engine.executor.kinds.http.exchange import Reply
from engine.executor.kinds.http.replies import parse_json
from engine.executor.kinds.http.requests import Request, request_for, with_query
from engine.executor.kinds.http.templates import web_address

MAX_TOTAL_BYTES = 20_000_000
_ABSENT = object()
# What systems give when no size is asked for.
_USUAL_SIZES = {10, 15, 20, 25, 30, 50, 100, 200, 250, 500, 1000, 2000, 5000, 10_000}
_PROVE_THE_END = "set `paging.total` or `paging.more`, or `paging.trust_end: true` if the system sends neither"


async def all_items(
    spec: HttpToolSpec,
    paging: Paging,
    call: Call,
    send: Callable[[Request], Awaitable[Reply]],
    *,
    is_test: bool = False,
) -> list[Any]:
    """A test also fails if nothing shows that `next` is spelt right, so that this is found before a list grows."""
    if paging.parameter and paging.parameter in call.args:
        raise ToolFailure(ErrorCode.BAD_ARGUMENTS, f"paging sets `{paging.parameter}`, so no argument can")

    def asking_for(position: object) -> Request:
        where = {paging.parameter: position} if paging.parameter and position is not None else {}
        return request_for(spec, call.args | where, call.supplied)

    request = first = asking_for(paging.first)
    found = _Collected(paging, paging.size or page_size_in({**first.url.query, **call.args}))
    asked: set[tuple[URL, bytes | None]] = set()
    for number in range(1, paging.max_pages + 1):
        asked.add((request.url, request.body))
        try:
            reply = await send(request)
            if reply.response.status == 204:
                return found.whole()
            data = parse_json(reply.body, reply.response.content_type)
            raise_hidden_error(spec, data)
            page = found.add(data, len(reply.body))
            found.note_totals(Envelope(reply, data))
        except ToolFailure as failure:
            if paging.first is not None and found.reaches_total and _is_past_the_end(failure):
                return found.whole()
            raise
        if found.is_complete:
            return found.whole()
        if paging.first is not None:
            # Only an empty page is the end: a short one may be the most that the system gives at once.
            if not page:
                return found.whole()
            following: object = paging.first + (number if paging.by == "page" else len(found.items))
        else:
            following = (next_link(reply) or _ABSENT) if paging.by == "link" else _at(data, paging.next or "")
            if following in (_ABSENT, None, "") or following is False:
                found.prove_end(Envelope(reply, data), is_absent=following is _ABSENT, is_test=is_test)
                return found.whole()
        if paging.parameter:
            request = asking_for(following)
        else:
            request = replace(first, url=_next_address(spec, first.url, request.url, following))
        if (request.url, request.body) in asked:
            raise ToolFailure(ErrorCode.BAD_REPLY, f"page {number} leads back to an earlier page")
    raise _too_long(f"{paging.max_pages:,} pages (`max_pages`)")


def refuse_first_page(envelope: Envelope) -> None:
    """For a tool without `paging` whose rows are about to be added up."""
    if envelope.has_more or (envelope.has_more is None and envelope.next_page) or envelope.has_several_pages:
        raise ToolFailure(ErrorCode.BAD_REPLY, "the reply is only the first page of a list, so give the tool `paging`")
    items = envelope.longest_list
    for total in envelope.totals:
        if items is not None and total.exceeds(items):
            cause = f"the reply has {len(items)} items and {total.place} says {total.number}"
            raise _unproven(cause, "give the tool `paging`, or `unpaged: true` if that counts something else")


class _SamePage(ToolFailure):
    def __init__(self) -> None:
        super().__init__(ErrorCode.BAD_REPLY, "the system sent the same page twice, so check `paging`")


def _is_past_the_end(failure: ToolFailure) -> bool:
    """Asked for a page that they do not have, some systems refuse, and some repeat the last."""
    return isinstance(failure, _SamePage) or failure.result.error_code in (ErrorCode.NOT_FOUND, ErrorCode.REJECTED)


class _Collected:
    def __init__(self, paging: Paging, page_size: int | None) -> None:
        self._paging, self._page_size = paging, page_size
        self.items: list[Any] = []
        self._bytes = 0
        self._pages: set[bytes] = set()
        self._lengths: list[int] = []
        self._total: int | None = None
        self._stated: list[Total] = []
        self._more: bool | None = None

    @property
    def reaches_total(self) -> bool:
        return self._total is not None and len(self.items) >= self._total

    @property
    def is_complete(self) -> bool:
        if self._more is not None:
            return not self._more
        # A cursor or a link knows better than a total, which may be an estimate.
        if self._paging.first is None or len(self.items) != self._total:
            return False
        # On a full first page, `total` may be only that page's count.
        return len(self._lengths) > 1 or not self._is_full(self._page_size, guess=True)

    def prove_end(self, last: Envelope, *, is_absent: bool, is_test: bool) -> None:
        """Raises ToolFailure unless more than the want of a cursor or a link shows that this was the last page."""
        self._check_progress()
        paging, is_first = self._paging, len(self._lengths) == 1
        key = f"`{paging.next}`" if paging.next else "`Link` header"
        if last.has_more:
            raise _unproven(f"the system says that there is more, but gives no {key}", "correct `paging`")
        if is_first and last.has_more is None and last.next_page:
            raise _unproven(f"the reply names its next page in {last.next_page}, not in {key}", "correct `paging`")
        size = self._page_size or last.page_size
        is_proven = paging.trust_end or len(self.items) == self._total or last.has_more is False
        if is_first and is_absent and paging.next and not paging.trust_end and (is_test or not is_proven):
            if meant := last.meant_by(paging.next):
                raise _unproven(f"the reply has no {key}", f"if you meant `{meant}`, write that as `paging.next`")
            if not (is_proven or size) and self.items and last.may_hold_cursor:
                raise _unproven(f"the reply has no {key}", "correct `paging.next`, or give a page's `paging.size`")
            if is_test and self._total is None:
                raise _unproven(f"no reply had {key}", f"correct it, try a list of two pages, or {_PROVE_THE_END}")
        if not is_proven and self._is_full(size, guess=is_absent):
            raise _unproven(f"a full page of {self._lengths[-1]} came with no {key}", _PROVE_THE_END)

    def _is_full(self, size: int | None, *, guess: bool) -> bool:
        """Earlier pages count too, since a system may give less than was asked for."""
        *earlier, last = self._lengths
        if sizes := [known for known in (size, max(earlier, default=0)) if known]:
            return last >= min(sizes)
        return guess and last in _USUAL_SIZES

    def add(self, data: Any, size: int) -> list[Any]:
        paging = self._paging
        page = _at(data, paging.items)
        if not isinstance(page, list | None):
            raise _lacking("list", "items")
        page = page or []
        digest = hashlib.sha256(ascii(page).encode()).digest()
        if page and digest in self._pages:
            raise _SamePage
        self._pages.add(digest)
        self._lengths.append(len(page))
        self.items += page
        self._bytes += size
        self._read_progress(data)
        if max(len(self.items), self._total or 0) > paging.max_items:
            raise _too_long(f"{paging.max_items:,} items (`max_items`)")
        if self._bytes > MAX_TOTAL_BYTES:
            raise _too_long("20 MB")
        return page

    def note_totals(self, page: Envelope) -> None:
        """The latest count, since a list may shrink while it is read. A page past the end often says 0."""
        if self._paging.total is None and (self._lengths[-1] or not self.items):
            self._stated = page.totals or self._stated

    def whole(self) -> list[Any]:
        self._check_progress()
        for total in self._stated:
            if total.exceeds(self.items):
                cause = f"the pages ended after {len(self.items)} items and {total.place} says {total.number}"
                raise _unproven(cause, f"{self._fix}, or set `paging.total: false` if that counts something else")
        return self.items

    @property
    def _fix(self) -> str:
        return "set `paging.start: 0` if the system counts from 0" if self._paging.first == 1 else "correct `paging`"

    def _check_progress(self) -> None:
        if self._more:
            raise ToolFailure(ErrorCode.BAD_REPLY, "the system says that there is more, but gives no further page")
        if self._total is not None and len(self.items) < self._total:
            raise _unproven(f"the pages ended after {len(self.items)} of {self._total} items", self._fix)

    def _read_progress(self, data: Any) -> None:
        if self._paging.more:
            if (more := _at(data, self._paging.more)) not in (True, False):
                raise _lacking("true or false", "more")
            self._more = bool(more)
        if self._paging.total:
            # Some systems count only for the first page.
            if re.fullmatch("[0-9]{1,18}", total := str(_at(data, self._paging.total))):
                self._total = int(total)
            elif self._total is None:
                raise _lacking("number", "total")


def _lacking(what: str, key: str) -> ToolFailure:
    return ToolFailure(ErrorCode.BAD_REPLY, f"a page has no {what} where `paging.{key}` says")


def _unproven(cause: str, fix: str) -> ToolFailure:
    return ToolFailure(ErrorCode.BAD_REPLY, f"{cause}, so the list may be incomplete: {fix}")


def _too_long(limit: str) -> ToolFailure:
    return ToolFailure(ErrorCode.TOO_LARGE, f"the list does not end within {limit}")


def _at(data: Any, place: str) -> Any:
    if not place:
        return data
    if not isinstance(data, dict):
        return _ABSENT
    # A key may itself hold a dot, as `@odata.nextLink` does.
    if place in data:
        return data[place]
    step, _, rest = place.partition(".")
    return _at(data[step], rest) if step in data else _ABSENT


def _next_address(spec: HttpToolSpec, first: URL, current: URL, link: object) -> URL:
    try:
        url = web_address(urljoin(str(current), link)) if isinstance(link, str) else None
    except ValueError:
        url = None
    if url is None:
        raise ToolFailure(ErrorCode.BAD_REPLY, "the link to the next page is not a web address")
    if (url.scheme, url.host, url.port) != (first.scheme, first.host, first.port):
        raise ToolFailure(ErrorCode.BAD_REPLY, "the next page is on another host, port or scheme, so it is not read")
    # Links tend to leave out a key that the query must carry.
    keys = set(re.findall(r"[?&]([^=&?]+)=[^&]*\$\{", spec.url)) - set(url.query)
    lacking = [pair for pair in first.raw_query_string.split("&") if name_of(pair) in keys]
    return with_query(url.with_user(first.user).with_password(first.password), lacking)
