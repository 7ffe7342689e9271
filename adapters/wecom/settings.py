"""The `wecom` section of the settings."""

import re
from datetime import timedelta

from pydantic import Field, SecretStr, field_validator

from config.fields import Duration
from config.messengers import BaseUrl, MessengerSettings
from config.outside import PageAddress


class WeCom(MessengerSettings):
    section = "wecom"
    ways = (
        ("corp_id", "agent_id", "secret", "token", "aes_key"),
        ("bot_id", "bot_secret"),
        ("corp_id", "secret"),
        ("corp_id", "agent_id", "secret", "sign_in"),
    )

    corp_id: str = ""
    agent_id: int = 0
    secret: SecretStr = SecretStr("")
    token: SecretStr = SecretStr("")
    aes_key: SecretStr = SecretStr("")
    api_url: BaseUrl = "https://qyapi.weixin.qq.com/cgi-bin/"

    # Off until the app has a trusted domain, without which WeCom shows people only an error.
    sign_in: bool = False
    # The name of the file by which WeCom has the domain's owner prove it.
    domain_file: str = ""
    authorize_url: PageAddress = "https://open.weixin.qq.com/connect/oauth2/authorize"
    qr_url: PageAddress = "https://login.work.weixin.qq.com/wwlogin/sso/login"

    bot_id: str = ""
    bot_secret: SecretStr = SecretStr("")
    bot_url: str = Field(default="wss://openws.work.weixin.qq.com", pattern=r"^wss?://\S+$")
    # As it is mentioned in groups. Needed only if it has a space in it.
    bot_name: str = ""
    # How long to stay away after another program took the bot's one connection.
    bot_retake_after: Duration = timedelta(minutes=1)

    @property
    def app_enabled(self) -> bool:
        return self._has(self.ways[0])

    @property
    def bot_enabled(self) -> bool:
        return self._has(self.ways[1])

    @property
    def directory_enabled(self) -> bool:
        """An app's secret alone is enough to read the directory, and to convert the bot's encrypted ids."""
        return self._has(self.ways[2])

    @property
    def urls_in_use(self) -> list[str]:
        return [url for url, is_on in ((self.api_url, self.app_enabled), (self.bot_url, self.bot_enabled)) if is_on]

    @property
    def needs_callbacks(self) -> bool:
        return self.app_enabled

    @property
    def signs_in(self) -> bool:
        return self.sign_in

    @field_validator("domain_file")
    @classmethod
    def _a_proof(cls, name: str) -> str:
        if name and not re.fullmatch(r"WW_verify_[A-Za-z0-9]+\.txt", name):
            raise ValueError("this is not the name of WeCom's file. Copy all of it, as in WW_verify_AbC123.txt.")
        return name

    @field_validator("aes_key")
    @classmethod
    def _whole_key(cls, key: SecretStr) -> SecretStr:
        if key and not re.fullmatch(r"[A-Za-z0-9+/]{43}", key.get_secret_value()):
            raise ValueError("this is not an EncodingAESKey. Copy all 43 characters from the app's callback settings.")
        return key
