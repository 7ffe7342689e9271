"""Prometheus's HTTP API."""

import contextlib
import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from config.prometheus import Prometheus, PrometheusServer, setting_of
from engine.contracts.result import ErrorCode, ToolFailure
from engine.executor.kinds.http import HttpPool, raise_for_status
from engine.executor.kinds.http.encoding import url_encoded
from engine.executor.kinds.http.exchange import Reply, transmit
from engine.executor.kinds.http.replies import parse_json
from engine.executor.kinds.http.requests import CONTENT_TYPES, Request
from engine.executor.kinds.http.templates import web_address
from engine.executor.masking import Mask

_LONGEST_QUOTE = 300
# Prometheus 2.48 to 2.54 put mere hints among their warnings.
_A_HINT = "PromQL info"


class Series(NamedTuple):
    labels: dict[str, str]
    # Seconds since 1970, and the value.
    samples: list[tuple[float, float]]


@dataclass(frozen=True)
class Client:
    server: PrometheusServer
    pool: HttpPool

    async def instant(self, query: str, time: int) -> list[Series]:
        return await self._ask("query", {"query": query, "time": time})

    async def range(self, query: str, times: range) -> list[Series]:
        return await self._ask("query_range", {"query": query, "start": times[0], "end": times[-1], "step": times.step})

    async def _ask(self, endpoint: str, fields: dict[str, object]) -> list[Series]:
        reply = await transmit(self.pool.session, self._request(endpoint, fields), is_read=True)
        self._raise_for_error(reply)
        answer = parse_json(reply.body, reply.response.content_type)
        try:
            if warnings := [text for text in answer.get("warnings") or [] if not text.startswith(_A_HINT)]:
                message = f"Prometheus warns that its answer may be partial or wrong: {self._quoted(warnings[0])}"
                raise ToolFailure(ErrorCode.BAD_REPLY, message)
            return _series_in(answer["data"], is_range=endpoint == "query_range")
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ToolFailure(ErrorCode.BAD_REPLY, "the reply is not that of Prometheus's API") from None

    def _request(self, endpoint: str, fields: dict[str, object]) -> Request:
        try:
            url = web_address(f"{self.server.url.rstrip('/')}/api/v1/{endpoint}")
        except ValueError:
            raise ToolFailure(ErrorCode.MISCONFIGURED, "the url of Prometheus is not a web address") from None
        headers = self.server.headers | {"Content-Type": CONTENT_TYPES["form"]}
        url = url.with_user(None) if "Authorization" in headers else url
        return Request("POST", url, headers, "&".join(url_encoded(fields, {})).encode())

    def _raise_for_error(self, reply: Reply) -> None:
        if reply.response.status < 300:
            return
        said = None
        with contextlib.suppress(ValueError, LookupError, TypeError):
            said = json.loads(reply.body)["error"]
        if isinstance(said, str) and reply.response.status in (400, 422):
            raise ToolFailure(ErrorCode.BAD_STATEMENT, f"Prometheus refused the query: {self._quoted(said)}")
        try:
            # Without the body, which may give a credential back.
            raise_for_status(reply.response)
        except ToolFailure as failure:
            details = f": {self._quoted(said)}" if isinstance(said, str) else ""
            failure.result.data["message"] = f"Prometheus answered {failure}{details}"
            raise

    def _quoted(self, text: str) -> str:
        server = self.server
        secrets = [server.headers.get("Authorization", "").partition(" ")[2], web_address(server.url).password]
        secrets += [server.password.get_secret_value()] if server.password else []
        return " ".join(Mask(filter(None, secrets), [])(text).split())[:_LONGEST_QUOTE]


def client_for(settings: Prometheus, name: str | None, pool: HttpPool) -> Client:
    if not (server := settings.server(name)):
        raise ToolFailure(ErrorCode.MISCONFIGURED, f"`{'.'.join(setting_of(name))}.url` is not set")
    return Client(server, pool)


def _series_in(data: dict[str, Any], *, is_range: bool) -> list[Series]:
    kind, found = data["resultType"], data["result"] or []
    if kind == "scalar":
        found = [{"metric": {}, "value": found}]
    elif kind != ("matrix" if is_range else "vector"):
        fix = "Put a function such as increase() around it"
        raise ToolFailure(ErrorCode.BAD_STATEMENT, f"the query gives no single number for each series. {fix}")
    if any("histogram" in series or "histograms" in series for series in found):
        fix = "Put histogram_quantile() or histogram_count() around it"
        raise ToolFailure(ErrorCode.BAD_STATEMENT, f"the query gives whole histograms. {fix}")
    return [
        Series(
            dict(series["metric"]),
            [(float(time), float(value)) for time, value in (series["values"] if is_range else [series["value"]])],
        )
        for series in found
    ]
