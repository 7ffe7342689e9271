"""What Errand knows of Feishu without connecting to it."""

import re
from typing import Annotated

from pydantic import AfterValidator

from adapters.feishu.commands import commands
from adapters.feishu.settings import Feishu
from adapters.registry import Messenger
from config.messengers import AccountColumn, GroupAddress


def _chat_id(chat: str) -> str:
    if not re.fullmatch(r"oc_[\w-]+", chat):
        raise ValueError(f"`{chat}` is not a chat id. Copy it from the group's settings (会话 ID): it starts with oc_.")
    return chat


MESSENGER = Messenger(
    title="Feishu",
    settings=Feishu,
    rank=30,
    usual_language="zh",
    account_columns=(
        AccountColumn(
            "feishu",
            headings=("feishuid", "feishuopenid", "lark", "larkid", "larkopenid", "飞书", "飞书账号", "飞书openid"),
            pattern=r"ou_[\w-]+",
            called="a Feishu open id",
            fix="It starts with ou_, and differs for each app. `errand people sync` fills it in.",
        ),
    ),
    group_addresses=(
        GroupAddress("feishu_chat", Annotated[str, AfterValidator(_chat_id)], needs="Feishu's credentials"),
    ),
    adapter="adapters.feishu.adapter:FeishuAdapter",
    emulator="adapters.feishu.emulator",
    commands=commands,
    socket_name="the long connection",
    sync_needs="ERRAND_FEISHU__APP_ID and ERRAND_FEISHU__APP_SECRET",
)
