"""The `feishu` section of the settings."""

from pydantic import SecretStr

from config.messengers import BaseUrl, MessengerSettings


class Feishu(MessengerSettings):
    section = "feishu"
    ways = (
        ("app_id", "app_secret"),
        ("app_id", "app_secret", "verification_token", "encrypt_key"),
        ("app_id", "app_secret", "sign_in"),
    )

    app_id: str = ""
    app_secret: SecretStr = SecretStr("")
    # With these two it takes HTTP callbacks, and without them it opens a long connection.
    verification_token: SecretStr = SecretStr("")
    encrypt_key: SecretStr = SecretStr("")
    api_url: BaseUrl = "https://open.feishu.cn/open-apis/"

    # Off until the app lists the console's redirect address, without which Feishu shows people only an error.
    sign_in: bool = False

    @property
    def enabled(self) -> bool:
        return bool(self.app_id)

    @property
    def urls_in_use(self) -> list[str]:
        return [self.api_url] if self.enabled else []

    @property
    def needs_callbacks(self) -> bool:
        return bool(self.encrypt_key)

    @property
    def signs_in(self) -> bool:
        return self.sign_in

    @property
    def authorize_url(self) -> str:
        """Both open.feishu.cn and open.larksuite.com have a sister host for accounts."""
        return self.api_url.replace("://open.", "://accounts.", 1) + "authen/v1/authorize"
