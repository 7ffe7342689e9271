"""The `slack` section of the settings."""

from typing import Self

from pydantic import SecretStr, model_validator

from config.messengers import BaseUrl, MessengerSettings
from config.sign_in import Issuer


class Slack(MessengerSettings):
    section = "slack"
    ways = (("bot_token", "app_token"), ("bot_token", "signing_secret"), ("client_id", "client_secret"))

    bot_token: SecretStr = SecretStr("")
    app_token: SecretStr = SecretStr("")
    signing_secret: SecretStr = SecretStr("")
    api_url: BaseUrl = "https://slack.com/api/"

    # For signing in to the console.
    client_id: str = ""
    client_secret: SecretStr = SecretStr("")
    issuer: Issuer = "https://slack.com"

    @property
    def enabled(self) -> bool:
        return bool(self.bot_token)

    @property
    def urls_in_use(self) -> list[str]:
        return [self.api_url] if self.enabled else []

    @property
    def needs_callbacks(self) -> bool:
        return self.enabled and not self.app_token

    @property
    def signs_in(self) -> bool:
        return bool(self.client_id)

    @model_validator(mode="after")
    def _bot_tells_who_is_a_member(self) -> Self:
        if self.signs_in and not self.enabled:
            raise ValueError(
                f"signing in needs the bot, which tells who is a member. Set {self.variable('bot_token')}."
            )
        return self
