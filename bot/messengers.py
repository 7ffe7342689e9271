"""Each messenger's adapter, and what the workspace's settings turn on."""

import pkgutil
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

import aiohttp

from adapters import registry
from adapters.base import Adapter, Wiring
from adapters.sign_in import IdentityProvider
from config.messengers import MessengerSettings
from config.settings import Settings
from config.workspace import Workspace
from engine.contracts.ports import Artifacts
from engine.local_tier import LocalTier

# By the messenger's name, in order of rank.
Platforms = dict[str, Adapter]


@asynccontextmanager
async def open_platforms(
    settings: Settings, shared: LocalTier | None = None, traces: Mapping[str, aiohttp.TraceConfig] | None = None
) -> AsyncIterator[Platforms]:
    """`traces` watch the calls of the messengers that they are named for."""
    async with AsyncExitStack() as stack:
        platforms: Platforms = {}
        for messenger in registry.messengers():
            trace = (traces or {}).get(messenger.name)
            session = await stack.enter_async_context(_session(settings.section(messenger.settings), trace))
            adapter: type[Adapter] = pkgutil.resolve_name(messenger.adapter)
            platforms[messenger.name] = adapter(settings, session, shared)
        yield platforms


def _session(settings: MessengerSettings, trace: aiohttp.TraceConfig | None) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        # No shared limit, which slow destinations could use up.
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=60, sock_connect=10, sock_read=30),
        proxy=settings.proxy.get_secret_value() if settings.proxy else None,
        trace_configs=[trace] if trace else None,
    )


def identity_providers(settings: Settings, platforms: Platforms) -> list[IdentityProvider]:
    providers = [provider for adapter in platforms.values() if (provider := adapter.identity_provider())]
    if settings.oidc:
        from adapters.oidc.provider import OidcProvider

        providers.append(OidcProvider(settings.oidc))
    return providers


def messengers_of(
    workspace: Workspace, platforms: Platforms, artifacts: Artifacts, *, exclusive: bool = True
) -> Wiring:
    """A command is not `exclusive`: it must not take from the server a connection that only one program can hold."""
    wiring = Wiring(identity_providers=identity_providers(workspace.settings, platforms) if exclusive else [])
    for adapter in platforms.values():
        adapter.wire(wiring, workspace.directory, artifacts, exclusive=exclusive)
    wiring.channels += wiring.fallback_channels
    return wiring
