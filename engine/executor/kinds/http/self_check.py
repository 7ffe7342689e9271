"""Checking a tool's signatures without sending anything to its system."""

import contextlib
import logging
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import aiohttp
from aiohttp import web
from yarl import URL

from config.secrets import Unset, expand
from config.tools.base import is_supplied
from config.tools.http import HttpToolSpec
from config.tools.http_auth import Hmac
from engine.contracts.result import ToolFailure
from engine.executor.kinds.http.exchange import mask_for, transmit
from engine.executor.kinds.http.requests import request_for
from engine.executor.kinds.http.samples import Status, first_difference, likely_causes, verdict_on_sample
from engine.executor.kinds.http.signatures import Parts, message_of, parts_of, signature_of, signed


@dataclass(frozen=True)
class SignatureFinding:
    subject: str
    status: Status
    # It holds no secret.
    detail: str


async def signature_check(spec: HttpToolSpec, args: Mapping[str, Any]) -> list[SignatureFinding]:
    """Empty for a tool that signs nothing. `args` are by the system's names."""
    if not (signing := spec.auth.hmac):
        return []
    try:
        findings = [SignatureFinding("bytes sent", *await _verdict_on_wire(spec, signing, args))]
    except (ToolFailure, Unset) as error:
        findings = [SignatureFinding("bytes sent", "failed", f"No request can be made: {error}.")]
    if signing.sample:
        try:
            findings.append(SignatureFinding("sample", *verdict_on_sample(signing, signing.sample, spec.method)))
        except (ToolFailure, Unset) as error:
            findings.append(SignatureFinding("sample", "failed", f"It cannot be signed: {error}."))
    return findings


async def _verdict_on_wire(spec: HttpToolSpec, signing: Hmac, args: Mapping[str, Any]) -> tuple[Status, str]:
    supplied = dict.fromkeys(filter(is_supplied, {"caller", "idempotency_key", *spec.placeholders}), "self-check")
    secret, request = expand(signing.secret), request_for(spec, args, supplied)
    sent = parts_of(signing, request)
    request = signed(signing, secret, request, sent)
    async with _listener(signing) as (origin, heard), aiohttp.ClientSession() as session:
        await transmit(
            session, replace(request, url=URL(origin + request.url.raw_path_qs, encoded=True)), is_read=False
        )
    if not heard:
        return "failed", "An HTTP server cannot read the request. Check the length of its address and headers."
    received, signature = heard[0]
    if signature == signature_of(signing, secret, received):
        return "ok", f"The {len(message_of(signing, sent).encode()):,} bytes signed are the bytes received."
    ours, theirs = mask_for(spec)([message_of(signing, sent), message_of(signing, received)])
    if ours == theirs:
        return "failed", f"The header {signing.header} does not arrive as it was signed. Check `prefix`."
    causes = likely_causes(sent.body, received.body) if sent.body != received.body else ["escaping"]
    return "failed", f"{first_difference(('signed', 'received'), ours, theirs)} Likely cause: {', '.join(causes)}."


@contextlib.asynccontextmanager
async def _listener(signing: Hmac) -> AsyncIterator[tuple[str, list[tuple[Parts, str]]]]:
    heard: list[tuple[Parts, str]] = []

    async def hear(request: web.BaseRequest) -> web.Response:
        timestamp, nonce, signature = (
            request.headers.get(name or "", "")
            for name in (signing.timestamp_header, signing.nonce_header, signing.header)
        )
        path, _, query = request.raw_path.partition("?")
        body = (await request.content.read()).decode(errors="replace")
        heard.append((Parts(request.method, path, query, timestamp, nonce, body), signature))
        return web.Response(status=204)

    # Its logs would quote the request.
    silent = logging.Logger(__name__, logging.CRITICAL)
    runner = web.ServerRunner(web.Server(hear, access_log=None, logger=silent))
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}", heard
    finally:
        await runner.cleanup()
