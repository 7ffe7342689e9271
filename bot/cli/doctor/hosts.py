"""The hosts of HTTP tools and proxies. Each is connected to, and sent no request."""

import asyncio
import socket
import ssl
from typing import NamedTuple
from urllib.parse import urlsplit

from adapters import findings
from adapters.findings import Finding, Verdict
from bot.cli.doctor.tools import check_mcp_tools, check_sandboxes
from config import messengers
from config.secrets import VARIABLE, is_set, value_of
from config.settings import Settings
from config.tools.http import HttpToolSpec
from config.workspace import Workspace


class _Host(NamedTuple):
    name: str
    port: int
    is_secure: bool


async def check_tools(workspace: Workspace) -> list[Finding]:
    http, mcp = await asyncio.gather(_check_http_tools(workspace), check_mcp_tools(workspace))
    return http + mcp + check_sandboxes(workspace)


async def _check_http_tools(workspace: Workspace) -> list[Finding]:
    tools = [tool for tool in workspace.definitions.tools.values() if isinstance(tool, HttpToolSpec)]
    hosts = {tool.name: _host_of(VARIABLE.sub(lambda name: _variable(name[1]), tool.url)) for tool in tools}
    distinct = list(filter(None, set(hosts.values())))
    troubles = dict(zip(distinct, await asyncio.gather(*map(_trouble_with, distinct)), strict=True))

    def verdict_on(tool: HttpToolSpec) -> Verdict:
        if unset := sorted(name for name in tool.variables if not _variable(name)):
            return Verdict("failed", f"It lacks {', '.join(unset)}.", "Set each variable where Errand runs.")
        file = workspace.definitions.origins["tools", tool.name].file
        if not (host := hosts[tool.name]):
            return Verdict("failed", "Its url is not a web address.", f"Check `url` in {file}, and its variables.")
        if trouble := troubles[host]:
            return Verdict("failed", f"{host.name}:{host.port} {trouble}.", f"Check the service, and `url` in {file}.")
        return Verdict("ok", f"{host.name}:{host.port} accepts a connection.")

    return [verdict_on(tool).on(f"Tool {tool.name}") for tool in tools]


async def check_proxies(settings: Settings) -> list[Finding]:
    async def check(subject: str, variable: str, url: str) -> Finding:
        # Not even the host is shown: a password with a / in it would be taken for the host's port.
        host = _host_of(url)
        trouble = await _trouble_with(host) if host else "is not a web address"
        if trouble:
            return Finding(subject, "failed", f"It {trouble}.", f"Check that it is running, and {variable}.")
        return Finding(subject, "ok", "It accepts a connection.")

    checks = []
    for messenger in messengers.by_name():
        section = settings.section(messenger.settings)
        if section.proxy:
            checks.append(
                check(f"{messenger.title} proxy", section.variable("proxy"), section.proxy.get_secret_value())
            )
    return await asyncio.gather(*checks)


def _variable(name: str) -> str:
    return value_of(name) if is_set(name) else ""


def _host_of(url: str) -> _Host | None:
    try:
        parts = urlsplit(url)
        port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
    except ValueError:
        return None
    is_web = parts.scheme in ("http", "https")
    return _Host(parts.hostname, port, parts.scheme == "https") if is_web and parts.hostname and port else None


async def _trouble_with(host: _Host) -> str | None:
    try:
        async with asyncio.timeout(findings.DEADLINE_SECONDS):
            _, writer = await asyncio.open_connection(host.name, host.port, ssl=host.is_secure or None)
    except TimeoutError:
        return f"did not answer in {findings.DEADLINE_SECONDS:g} s"
    except (socket.gaierror, UnicodeError):
        return "could not be resolved"
    except ssl.SSLCertVerificationError:
        return "has a certificate that this machine does not trust"
    except ssl.SSLError:
        return "failed the TLS handshake"
    except OSError:
        return "does not accept a connection"
    writer.close()
    return None
