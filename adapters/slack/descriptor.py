"""What Errand knows of Slack without connecting to it."""

import re
from typing import Annotated

from pydantic import AfterValidator

from adapters.registry import Messenger
from adapters.slack.commands import commands
from adapters.slack.settings import Slack
from config.messengers import AccountColumn, GroupAddress


def _channel_id(channel: str) -> str:
    if not re.fullmatch(r"[CG][A-Z0-9]+", channel):
        raise ValueError(f"`{channel}` is not a channel id. Copy it from the channel's details: it starts with C.")
    return channel


MESSENGER = Messenger(
    title="Slack",
    settings=Slack,
    rank=20,
    account_columns=(
        AccountColumn(
            "slack",
            headings=("slackid", "slackmemberid", "slack账号"),
            pattern=r"[UW][A-Z0-9]+",
            normalise=str.upper,
            called="a Slack member id",
            fix='Use "Copy member ID" in their profile: it starts with U or W.',
        ),
    ),
    group_addresses=(
        GroupAddress("slack_channel", Annotated[str, AfterValidator(_channel_id)], needs="Slack's credentials"),
    ),
    adapter="adapters.slack.adapter:SlackAdapter",
    emulator="adapters.slack.emulator",
    commands=commands,
    socket_name="Socket Mode",
    sync_needs="the ERRAND_SLACK__ credentials",
)
