"""Feishu at run time: what the credentials turn on."""

from collections.abc import Sequence

import aiohttp

from adapters.base import Adapter, Wiring
from adapters.feishu.api import FeishuApi
from adapters.feishu.settings import Feishu
from adapters.findings import Checkup
from adapters.sign_in import IdentityProvider
from config.people import Directory, Person
from config.settings import Settings
from config.workspace import Workspace
from engine.contracts.members import MemberSource
from engine.contracts.ports import Artifacts, Inbox
from engine.local_tier import LocalTier


class FeishuAdapter(Adapter):
    """Every server makes one, so each part is imported only where it is used."""

    def __init__(self, settings: Settings, session: aiohttp.ClientSession, shared: LocalTier | None) -> None:
        self._api = FeishuApi(settings.section(Feishu), session, shared)

    def wire(self, wiring: Wiring, directory: Directory, artifacts: Artifacts, *, exclusive: bool) -> None:
        api = self._api
        if not api.settings.enabled:
            return
        from adapters.feishu.channel import FeishuChannel
        from adapters.feishu.clicks import OpenClicks
        from adapters.feishu.inbound import FeishuInbound
        from adapters.feishu.receiver import FeishuReceiver
        from adapters.feishu.socket import FeishuSocket

        open_clicks = OpenClicks(api.shared)

        def inbound(inbox: Inbox) -> FeishuInbound:
            return FeishuInbound(api, inbox, directory, open_clicks)

        wiring.channels.append(FeishuChannel(api, directory, artifacts, open_clicks))
        wiring.connections.append(api.connection)
        wiring.listeners.append(lambda inbox: api.connection.keep_checking(api.check_access))
        if api.settings.needs_callbacks:
            wiring.endpoints.append(lambda inbox: FeishuReceiver(api.settings, inbound(inbox)).routes)
        else:
            socket = FeishuSocket(api)
            wiring.connections.append(socket.connection)
            wiring.listeners.append(lambda inbox: socket.listen(inbound(inbox)))

    async def check(self, workspace: Workspace, people: Sequence[Person], *, exclusive: bool) -> Checkup:
        if not self._api.settings.enabled:
            return Checkup()
        from adapters.feishu.doctor import check_feishu

        return await check_feishu(self._api, workspace.settings.groups, people)

    def members(self) -> MemberSource | None:
        from adapters.feishu.members import FeishuMembers

        return FeishuMembers(self._api) if self._api.settings.enabled else None

    def identity_provider(self) -> IdentityProvider | None:
        if not self._api.settings.signs_in:
            return None
        from adapters.feishu.sign_in import FeishuSignIn

        return FeishuSignIn(self._api)
