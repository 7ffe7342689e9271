"""Slack at run time: what each credential turns on."""

from collections.abc import Sequence

import aiohttp

from adapters.base import Adapter, Wiring
from adapters.findings import Checkup
from adapters.sign_in import IdentityProvider
from adapters.slack.api import SlackApi
from adapters.slack.channel import SlackChannel
from adapters.slack.doctor import check_slack
from adapters.slack.inbound import SlackInbound
from adapters.slack.members import SlackMembers
from adapters.slack.receiver import SlackReceiver
from adapters.slack.settings import Slack
from adapters.slack.socket import SlackSocket
from config.people import Directory, Person
from config.settings import Settings
from config.workspace import Workspace
from engine.contracts.members import MemberSource
from engine.contracts.ports import Artifacts
from engine.local_tier import LocalTier


class SlackAdapter(Adapter):
    def __init__(self, settings: Settings, session: aiohttp.ClientSession, shared: LocalTier | None) -> None:
        self._api = SlackApi(settings.section(Slack), session, shared)

    def wire(self, wiring: Wiring, directory: Directory, artifacts: Artifacts, *, exclusive: bool) -> None:
        api = self._api
        if api.settings.enabled:
            wiring.channels.append(SlackChannel(api, directory, artifacts))
            wiring.connections.append(api.connection)
            wiring.listeners.append(lambda inbox: api.connection.keep_checking(api.check_token))
        if api.settings.signing_secret:
            wiring.endpoints.append(lambda inbox: SlackReceiver(SlackInbound(api, inbox, directory)).routes)
        if api.settings.app_token:
            socket = SlackSocket(api, directory)
            wiring.connections.append(socket.connection)
            wiring.listeners.append(socket.listen)

    async def check(self, workspace: Workspace, people: Sequence[Person], *, exclusive: bool) -> Checkup:
        return await check_slack(self._api, workspace.settings.groups, people)

    def members(self) -> MemberSource | None:
        return SlackMembers(self._api) if self._api.settings.enabled else None

    def identity_provider(self) -> IdentityProvider | None:
        if not self._api.settings.signs_in:
            return None
        from adapters.slack.sign_in import SlackSignIn

        return SlackSignIn(self._api)
