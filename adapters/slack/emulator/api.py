"""The Web API's table of methods, with their scopes and rate limits."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from adapters.emulators.ledger import Refused
from adapters.emulators.limits import MINUTE, Bucket, Window
from adapters.emulators.screen import Json
from adapters.emulators.server import without_credentials
from adapters.slack.emulator import chat, conversations, directory, views
from adapters.slack.emulator.access import Access, scope_family
from adapters.slack.emulator.files import Uploads
from adapters.slack.emulator.sockets import Sockets
from adapters.slack.emulator.workspace import Workspace

OPEN_SOCKET = "apps.connections.open"
TIER_2 = 20
TIER_3 = 50
TIER_4 = 100
# Slack publishes neither figure: it speaks of short bursts, and of several hundred posts a minute.
POSTS_IN_A_BURST = 10
WORKSPACE_POSTS_PER_MINUTE = 300


class Method(NamedTuple):
    perform: Callable[[Json], Json]
    per_minute: int
    # In "*:history" and "*:read", the star stands for the type of the conversation.
    scope: str = ""


class WebApi:
    def __init__(
        self, workspace: Workspace, access: Access, uploads: Uploads, sockets: Sockets, *, rate_limits: bool
    ) -> None:
        self._workspace = workspace
        self._access = access
        self._rate_limits = rate_limits
        self.methods = {
            OPEN_SOCKET: Method(sockets.issue_url, TIER_3),
            "auth.test": Method(partial(directory.auth_test, workspace), TIER_4),
            "chat.postMessage": Method(partial(chat.post_message, workspace), WORKSPACE_POSTS_PER_MINUTE, "chat:write"),
            "chat.update": Method(partial(chat.update, workspace), TIER_3, "chat:write"),
            "chat.postEphemeral": Method(partial(chat.post_ephemeral, workspace), TIER_4, "chat:write"),
            "conversations.open": Method(partial(conversations.open_dm, workspace), TIER_3, "im:write"),
            "conversations.info": Method(partial(conversations.info, workspace), TIER_3, "*:read"),
            "conversations.history": Method(partial(conversations.history, workspace), TIER_3, "*:history"),
            "conversations.replies": Method(partial(conversations.replies, workspace), TIER_3, "*:history"),
            "users.info": Method(partial(directory.user_info, workspace, access), TIER_4, "users:read"),
            "users.list": Method(partial(directory.user_list, workspace, access), TIER_2, "users:read"),
            "views.open": Method(partial(views.open_modal, workspace), TIER_4),
            "views.update": Method(partial(views.update_view, workspace), TIER_4),
            "views.publish": Method(partial(views.publish_home, workspace), TIER_4),
            "files.getUploadURLExternal": Method(uploads.get_upload_url, TIER_4, "files:write"),
            "files.completeUploadExternal": Method(uploads.complete, TIER_4, "files:write"),
            "files.info": Method(uploads.info, TIER_4, "files:read"),
        }
        self._tiers = {name: Window(workspace.clock, each.per_minute, MINUTE) for name, each in self.methods.items()}
        self._posts = Bucket(workspace.clock, POSTS_IN_A_BURST)

    def call(self, method: str, arguments: Json) -> Json:
        if method not in self.methods:
            raise Refused("unknown_method", "the emulator has no such method")
        self._access.check_token(arguments.get("token"), app_level=method == OPEN_SOCKET)
        self._check_scope(self.methods[method].scope, arguments)
        if self._rate_limits:
            self._throttle(method, arguments)
        return {"ok": True, **self.methods[method].perform(without_credentials(arguments))}

    def _check_scope(self, scope: str, arguments: Json) -> None:
        if "*" in scope:
            scope = scope.replace("*", scope_family(self._workspace.visible_channel(arguments.get("channel"))))
        if scope:
            self._access.require(scope)

    def _throttle(self, method: str, arguments: Json) -> None:
        tier = self._tiers[method]
        if wait := tier.take(method):
            raise Refused("ratelimited", f"over {tier.limit} calls a minute", retry_after=math.ceil(wait))
        if method == "chat.postMessage":
            channel = self._workspace.writable_channel(arguments.get("channel"), or_user_id=True)
            if wait := self._posts.take(channel.id):
                raise Refused("ratelimited", f"over one post a second in {channel.id}", retry_after=math.ceil(wait))
