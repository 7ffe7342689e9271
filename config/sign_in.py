"""The `oidc` section of the settings: a provider that signs people in to the console."""

from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, model_validator

from config.fields import Names, Spec
from config.messengers import Proxy
from config.outside import PageAddress
from config.people import Directory, Person
from config.text import Text

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def protected_url(url: str) -> str:
    parts = urlsplit(url)
    if not (parts.hostname and (parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _LOOPBACK))):
        raise ValueError("anyone on the network could answer in this provider's name. Start it with https://.")
    return url


def _issuer(url: str) -> str:
    return protected_url(url.removesuffix("/.well-known/openid-configuration"))


Issuer = Annotated[PageAddress, AfterValidator(_issuer)]


class Oidc(Spec):
    issuer: Issuer
    client_id: str = Field(min_length=1, coerce_numbers_to_str=True)
    client_secret: SecretStr = SecretStr("")
    # The provider's name, on its button.
    title: Text | None = None
    # Besides `openid`.
    scopes: Names = ["email"]
    # People are found by this claim, in this column of the people file.
    claim: str = Field(default="email", min_length=1)
    column: Annotated[str, AfterValidator(str.lower)] = "email"
    # Claims that must have, or list, these values. For a provider that other companies use too.
    require: dict[str, str] = {}
    proxy: Proxy | None = None

    @model_validator(mode="after")
    def _has_a_secret(self) -> Self:
        if not self.client_secret:
            raise ValueError("the client's secret is missing. Set ERRAND_OIDC__CLIENT_SECRET.")
        return self

    def normalised(self, account: str) -> str:
        """Only ASCII letters lose their case: the small form of the kelvin sign is someone else's k."""
        return account.encode(errors="replace").lower().decode() if self.column in ("email", "id") else account

    def people_by_account(self, directory: Directory) -> dict[str, list[Person]]:
        people: dict[str, list[Person]] = {}
        for person in directory:
            if account := person.facts.get(self.column):
                people.setdefault(self.normalised(account), []).append(person)
        return people
