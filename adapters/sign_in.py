"""What a messenger, or any other identity provider, implements to sign people in to the console."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from adapters.findings import Finding
from config.people import Directory, Person
from config.text import Text

PATH = "/console/sign-in"


def redirect_uri(origin: str, provider: str) -> str:
    """Each provider has its own, so that one's code can never be taken to another."""
    return f"{origin.rstrip('/')}{PATH}/{provider}/callback"


@dataclass(frozen=True)
class Attempt:
    """One browser's trip to the provider. Its secrets are letters and digits, and the same on the way back."""

    redirect_uri: str
    state: str
    nonce: str
    # For PKCE.
    code_verifier: str
    user_agent: str = ""


class BadCode(Exception):
    """The provider does not know the code, or it is old or used."""


class NotAdmitted(Exception):
    """The provider said who it is, and they may not come in."""

    def __init__(
        self, reason: Literal["outsider", "not_a_member", "unverified_email", "unknown"], account: str
    ) -> None:
        self.reason, self.account = reason, account


class IdentityProvider(ABC):
    """It stores nothing. Trouble with the provider or its settings is a `TryLater` or a `DeliveryFailed`."""

    # In addresses and the audit log. A messenger's is its own name.
    name: str
    # As people read it, on the button.
    title: Text

    def is_own_browser(self, user_agent: str) -> bool:
        """Whether this is the platform's own app, in which signing in needs no prompt and so starts by itself."""
        return False

    @abstractmethod
    async def authorization_url(self, attempt: Attempt) -> str: ...

    @abstractmethod
    async def account_of(self, code: str, attempt: Attempt) -> str:
        """Whom the code stands for. Raises BadCode, or NotAdmitted unless they are a member of this company."""

    def person_with(self, account: str, directory: Directory) -> Person | None:
        return directory.with_account(self.name, account)

    @abstractmethod
    async def check(self, redirect_uri: str) -> list[Finding]:
        """For `errand doctor`."""
