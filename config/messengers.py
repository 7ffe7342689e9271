"""What a messenger adds to the workspace's files. Config cannot import the adapters, so it is told of them."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator
from pydantic_core import PydanticKnownError

from config.fields import Spec
from config.text import Language


def _base_url(url: str) -> str:
    if not re.match(r"https?://[^/\s]+", url):
        raise ValueError("this is not a web address. Start it with https://.")
    return url.rstrip("/") + "/"


def _http_proxy(proxy: SecretStr) -> SecretStr:
    _base_url(proxy.get_secret_value())
    return proxy


BaseUrl = Annotated[str, AfterValidator(_base_url)]
Proxy = Annotated[SecretStr, AfterValidator(_http_proxy)]


class MessengerSettings(Spec):
    """Each way of connecting is on once all its credentials are set. Some without the rest are a mistake."""

    # The messenger's name, and so the key of its section in errand.yaml.
    section: ClassVar[str]
    # The credentials of each way of connecting.
    ways: ClassVar[tuple[tuple[str, ...], ...]]

    # For this platform alone. The usual proxy variables are not read.
    proxy: Proxy | None = None

    @property
    @abstractmethod
    def urls_in_use(self) -> list[str]:
        """The platform's address for each way that people can write to Errand by. None is on if this is empty."""

    @property
    @abstractmethod
    def needs_callbacks(self) -> bool:
        """Whether the platform must be able to call Errand's HTTP port."""

    @property
    def signs_in(self) -> bool:
        """Whether people can sign in to the console with it."""
        return False

    @classmethod
    def variable(cls, setting: str = "") -> str:
        return f"ERRAND_{cls.section}__{setting}".upper()

    def _has(self, way: tuple[str, ...]) -> bool:
        return all(getattr(self, name) for name in way)

    @model_validator(mode="after")
    def _all_or_none(self) -> Self:
        used = {name for way in self.ways if self._has(way) for name in way}
        missing = []
        for way in self.ways:
            if any(getattr(self, name) and name not in used for name in way):
                missing.append(", ".join(self.variable(name) for name in way if not getattr(self, name)))
        if missing:
            raise ValueError(f"only some credentials are set. Also set {' or '.join(missing)}.")
        return self


@dataclass(frozen=True)
class AccountColumn:
    """A column of the people file. A person's `accounts` hold its cell under its name."""

    name: str
    # Its other headings, in small letters, and without spaces or punctuation.
    headings: tuple[str, ...] = ()
    # What an account must match once it is normalised. Without a pattern the cell is taken as it is.
    pattern: str | None = None
    normalise: Callable[[str], str] = str
    # For the error "`...` is not {called}. {fix}".
    called: str = "an account"
    fix: str = "Correct it."


@dataclass(frozen=True)
class GroupAddress:
    """A key that a group in errand.yaml may have."""

    key: str
    # A pydantic type: SecretStr if `is_secret`, and otherwise str, which is then the chat's id.
    annotation: Any = str
    is_secret: bool = False
    # For the doctor's "Set {needs}."
    needs: str = "the messenger's credentials"


@dataclass(frozen=True, kw_only=True)
class MessengerSpec:
    # As people write its name.
    title: str
    settings: type[MessengerSettings]
    # The first column and the first address are the ones that errors propose.
    account_columns: tuple[AccountColumn, ...]
    group_addresses: tuple[GroupAddress, ...] = ()
    # Someone with several accounts is written to, and named by a sync, on the messenger of the lowest rank.
    rank: int = 100
    # Of a person whom a sync adds, if their profile names none.
    usual_language: Language = "en"

    @property
    def name(self) -> str:
        return self.settings.section


_registered: list[MessengerSpec] = []


def register(specs: Iterable[MessengerSpec]) -> None:
    """Given in order of rank, once, before any workspace is read: what is built from the messengers is kept."""
    _registered[:] = specs


def by_rank() -> list[MessengerSpec]:
    if not _registered:
        raise RuntimeError("No messenger is registered. Import `bot` before reading a workspace.")
    return _registered


def by_name() -> list[MessengerSpec]:
    return sorted(by_rank(), key=lambda spec: spec.name)


@cache
def account_columns() -> list[AccountColumn]:
    return [column for spec in by_rank() for column in spec.account_columns]


def usual_columns() -> list[str]:
    return [spec.account_columns[0].name for spec in by_rank()]


@cache
def group_addresses() -> list[GroupAddress]:
    return [address for spec in by_name() for address in spec.group_addresses]


def usual_group_addresses() -> list[GroupAddress]:
    return [spec.group_addresses[0] for spec in by_name() if spec.group_addresses]


def credentials_hint() -> str:
    return f"the {' or '.join(spec.settings.variable() for spec in by_name())} credentials"


def _registered_name(name: str) -> str:
    names = [spec.name for spec in by_name()]
    if name not in names:
        raise PydanticKnownError("literal_error", {"expected": " or ".join(map(repr, names))})
    return name


def _list_names(schema: dict[str, Any]) -> None:
    schema["enum"] = [spec.name for spec in by_name()]


MessengerName = Annotated[str, AfterValidator(_registered_name), Field(json_schema_extra=_list_names)]
