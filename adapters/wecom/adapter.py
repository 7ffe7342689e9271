"""WeCom at run time: group webhooks, and the self-built app and the smart bot where they have credentials."""

import asyncio
from collections.abc import Sequence

import aiohttp

from adapters.base import Adapter, Wiring
from adapters.findings import Checkup
from adapters.sign_in import IdentityProvider
from adapters.wecom.api import WeComApi
from adapters.wecom.app import WeComApp
from adapters.wecom.bot import WeComBot
from adapters.wecom.bot_inbound import BotAccounts, BotInbound
from adapters.wecom.bot_socket import BotSocket
from adapters.wecom.doctor import check_smart_bot, check_wecom
from adapters.wecom.members import WeComMembers
from adapters.wecom.receiver import WeComReceiver
from adapters.wecom.settings import WeCom
from adapters.wecom.sign_in import WeComSignIn, proof_of_domain
from adapters.wecom.webhook import WeComWebhook
from config.people import Directory, Person
from config.settings import Settings
from config.workspace import Workspace
from engine.contracts.members import MemberSource
from engine.contracts.ports import Artifacts
from engine.local_tier import LocalTier


class WeComAdapter(Adapter):
    def __init__(self, settings: Settings, session: aiohttp.ClientSession, shared: LocalTier | None) -> None:
        self._api = WeComApi(settings.section(WeCom), session, shared)

    def wire(self, wiring: Wiring, directory: Directory, artifacts: Artifacts, *, exclusive: bool) -> None:
        api, settings = self._api, self._api.settings
        wiring.channels.append(WeComWebhook(api, artifacts))
        wiring.without_heartbeat.append(api.webhooks)
        if settings.domain_file:
            wiring.endpoints.append(lambda inbox: [proof_of_domain(settings.domain_file)])
        if settings.app_enabled:
            wiring.channels.append(WeComApp(api, directory, artifacts))
            wiring.connections.append(api.connection)
            wiring.endpoints.append(lambda inbox: WeComReceiver(settings, inbox).routes)
            wiring.listeners.append(lambda inbox: api.connection.keep_checking(api.check_access))
        if settings.bot_enabled and exclusive:
            socket, accounts = BotSocket(settings, api.session), BotAccounts(api, directory)
            # The smart bot cannot write first, so any other way to a person is better.
            wiring.fallback_channels.append(WeComBot(socket, api, accounts, directory, artifacts))
            wiring.leaders_connections.append(socket.connection)
            wiring.leaders_listeners.append(BotInbound(socket, accounts, directory, settings.bot_name).listen)

    async def check(self, workspace: Workspace, people: Sequence[Person], *, exclusive: bool) -> Checkup:
        checkup, of_the_bot = await asyncio.gather(
            check_wecom(self._api, workspace.settings.groups, people),
            check_smart_bot(workspace, self._api, connect=exclusive),
        )
        checkup.findings += of_the_bot
        return checkup

    def members(self) -> MemberSource | None:
        return WeComMembers(self._api) if self._api.settings.directory_enabled else None

    def identity_provider(self) -> IdentityProvider | None:
        return WeComSignIn(self._api) if self._api.settings.signs_in else None
