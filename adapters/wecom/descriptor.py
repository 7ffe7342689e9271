"""What Errand knows of WeCom without connecting to it."""

from typing import Annotated
from urllib.parse import parse_qs, urlsplit

from pydantic import AfterValidator, SecretStr

from adapters.registry import Messenger
from adapters.wecom.settings import WeCom
from config.messengers import AccountColumn, GroupAddress


def _key_alone(pasted: SecretStr) -> SecretStr:
    # WeCom shows the whole address, so that is what people paste.
    keys = parse_qs(urlsplit(pasted.get_secret_value()).query).get("key")
    return SecretStr(keys[0]) if keys else pasted


MESSENGER = Messenger(
    title="WeCom",
    settings=WeCom,
    # Its names are set by an administrator, so they are the best ones for new people.
    rank=10,
    usual_language="zh",
    account_columns=(
        AccountColumn(
            "wecom",
            headings=("wecomid", "wecomuserid", "企业微信", "企业微信账号", "企业微信帐号", "企微账号"),
            pattern=r"\w[\w.@-]{0,63}",
            called="a WeCom userid",
            fix="Copy the member's account (账号) from WeCom's contacts.",
        ),
        AccountColumn("wecom_bot"),
    ),
    group_addresses=(
        GroupAddress("wecom_webhook", Annotated[SecretStr, AfterValidator(_key_alone)], is_secret=True),
        # The smart bot's id for the group.
        GroupAddress("wecom_chat", needs="the smart bot's credentials"),
    ),
    adapter="adapters.wecom.adapter:WeComAdapter",
    emulator="adapters.wecom.emulator",
    socket_name="the smart bot",
    sync_needs="ERRAND_WECOM__CORP_ID and ERRAND_WECOM__SECRET",
)
