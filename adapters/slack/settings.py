"""The `slack` section of the settings."""

from pydantic import SecretStr

from config.messengers import BaseUrl, MessengerSettings


class Slack(MessengerSettings):
    section = "slack"
    ways = (("bot_token", "app_token"), ("bot_token", "signing_secret"))

    bot_token: SecretStr = SecretStr("")
    app_token: SecretStr = SecretStr("")
    signing_secret: SecretStr = SecretStr("")
    api_url: BaseUrl = "https://slack.com/api/"

    @property
    def enabled(self) -> bool:
        return bool(self.bot_token)

    @property
    def urls_in_use(self) -> list[str]:
        return [self.api_url] if self.enabled else []

    @property
    def needs_callbacks(self) -> bool:
        return self.enabled and not self.app_token
