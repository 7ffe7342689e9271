"""`errand.yaml`, with any setting overridden by an ERRAND_ environment variable."""

import os
import re
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import parse_qs, urlsplit
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError
from pydantic import AfterValidator, Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError
from sqlalchemy import make_url

from config.agents import AgentGrant
from config.artifacts import ArtifactSettings
from config.calendars import Calendar
from config.causes import Prometheus
from config.databases import MYSQL_SCHEMES
from config.fields import CalendarName, Currency, Duration, Identifier, Names, Spec, Zone
from config.language_model import LanguageModelSettings
from config.observing import Console, Telemetry
from config.operations import Retention, Vault, WorkerSettings
from config.outside import ApiKey, Links, Tickets
from config.people import EVERYONE, Person
from config.postgres import check_options
from config.problems import KeyPath, Origin, Problem, WorkspaceError
from config.routing import Routing
from config.schedules import Schedule, ScheduledWorkflow
from config.text import Language, Text
from config.tools.mail import Addresses
from config.yaml_files import explain, parse_yaml

SETTINGS_FILE = "errand.yaml"


def _base_url(url: str) -> str:
    if not re.match(r"https?://[^/\s]+", url):
        raise ValueError("this is not a web address. Start it with https://.")
    return url.rstrip("/") + "/"


def _database_url(url: SecretStr) -> SecretStr:
    written, host = url.get_secret_value(), r"([^@/]*@)?([\w.-]*|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?"
    kinds = rf"sqlite(\+\w+)?:///.+|(postgres(ql)?|mysql|mariadb)(\+\w+)?://{host}/[^@]+"
    if not re.fullmatch(kinds, written) or "${" in written:
        raise ValueError(
            "this is not a database address. Write sqlite:///FILE or postgresql://USER:PASSWORD@HOST:PORT/NAME "
            "(for a tool's database, mysql:// too), with @ and / in a password as %40 and %2F. "
            "To keep it out of the file, set its ERRAND_ variable."
        )
    if written.startswith(MYSQL_SCHEMES) and not re.fullmatch(
        r"(ssl_ca=[^&]+)?", written.rpartition("@")[2].partition("?")[2]
    ):
        raise ValueError("a MySQL address has one option, ?ssl_ca=FILE. Remove the others.")
    if written.startswith("postgres"):
        check_options(make_url(written))
    return url


def _state_database_url(url: SecretStr) -> SecretStr:
    if url.get_secret_value().startswith(MYSQL_SCHEMES):
        raise ValueError(
            "Errand cannot keep its own state in MySQL. Use SQLite or PostgreSQL, and list MySQL in `databases`."
        )
    return url


def _redis_url(url: SecretStr) -> SecretStr:
    if not re.fullmatch(
        r"rediss?://([^@/]*@)?([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?(/[0-9]*)?(\?\S*)?|unix:///\S+",
        url.get_secret_value(),
    ):
        raise ValueError(
            "this is not a Redis address. Write redis://HOST:PORT/0, with :PASSWORD@ before the host if it has one."
        )
    return url


BaseUrl = Annotated[str, AfterValidator(_base_url)]
DatabaseUrl = Annotated[SecretStr, AfterValidator(_database_url)]
StateDatabaseUrl = Annotated[DatabaseUrl, AfterValidator(_state_database_url)]


class Office(Spec):
    timezone: Zone
    currency: Currency
    calendar: CalendarName
    # Other names that the people file may use for it.
    also_called: list[str] = []
    # They win over the calendar.
    workdays: list[date] = []
    days_off: list[date] = []
    # The last year for which those two hold the days that the government has moved.
    calendar_entered_until: int = Field(default=0, ge=0, le=2200)
    hours: str = "09:00-18:00"

    @field_validator("hours")
    @classmethod
    def _a_day(cls, hours: str) -> str:
        found = re.fullmatch(r"((?:[01][0-9]|2[0-3]):[0-5][0-9]) ?[-–] ?((?:[01][0-9]|2[0-3]):[0-5][0-9])", hours)
        if not found or found[1] >= found[2]:
            raise ValueError(f"`{hours}` is not a working day. Write it as 09:00-18:00.")
        return f"{found[1]}-{found[2]}"

    @property
    def open_hours(self) -> tuple[time, time]:
        return time.fromisoformat(self.hours[:5]), time.fromisoformat(self.hours[6:])

    @model_validator(mode="after")
    def _no_day_is_both(self) -> Self:
        if both := {*self.workdays} & {*self.days_off}:
            raise ValueError(f"{min(both)} is in both `workdays` and `days_off`. Remove one.")
        return self

    def under(self, schedule: Schedule) -> "Office":
        """With the schedule's own zone and calendar, where it has them."""
        own = (
            self.model_dump(include={"timezone", "currency"})
            if schedule.calendar not in (None, self.calendar)
            else self.model_dump()
        )
        return Office(**own | schedule.model_dump(include={"timezone", "calendar"}, exclude_none=True))

    @cached_property
    def working_days(self) -> Calendar:
        return Calendar(self.calendar, frozenset(self.workdays), frozenset(self.days_off), self.calendar_entered_until)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


class Currencies(Spec):
    """Rules compare money in `base`. A rate is what one unit of a currency counts as in `base`."""

    base: Currency
    rates: dict[Currency, Annotated[Decimal, Field(gt=0)]] = {}

    @field_validator("rates", mode="before")
    @classmethod
    def _upper_case(cls, rates: Any) -> Any:
        # Names from the environment arrive in lower case.
        return {code.upper(): rate for code, rate in rates.items()} if isinstance(rates, dict) else rates

    @property
    def accepted(self) -> dict[str, Decimal]:
        return self.rates | {self.base: Decimal(1)}


class Approvals(Spec):
    last_resort: str | None = None
    remind_after_working_days: float = Field(default=1, ge=0.1, le=250)
    escalate_after_working_days: float = Field(default=5, ge=0.1, le=250)
    expire_after_working_days: float = Field(default=10, ge=0.1, le=250)


class PeopleSync(Spec):
    # Without it, the server never syncs by itself.
    every: Duration | None = None
    # The office of a new person, by WeCom department (its name or id) or Slack time zone.
    offices: dict[str, Identifier] = {}
    default_office: Identifier | None = None
    # A sync stops when its leavers are above both.
    max_leavers: int = Field(default=2, ge=0)
    max_leavers_percent: Decimal = Field(default=Decimal(10), ge=0, le=100)


class Group(Spec):
    """A chat, or a list of e-mail addresses, that reports are posted to."""

    language: Language = "en"
    # How numbers are written, such as de_DE. Left out, it follows the language.
    numbers: str | None = None
    email: Addresses = []
    # The `smtp` tool that sends to them.
    mail_tool: str | None = None
    slack_channel: str | None = None
    # Whether reports are posted even if the channel is shared with people outside the company.
    allow_outsiders: bool = False
    wecom_webhook: SecretStr | None = None
    # The smart bot's id for the group.
    wecom_chat: str | None = None

    @property
    def has_address(self) -> bool:
        return bool(self.slack_channel or self.wecom_webhook or self.wecom_chat or self.email)

    @field_validator("numbers")
    @classmethod
    def _a_locale(cls, name: str) -> str:
        try:
            return str(Locale.parse(name.replace("-", "_")))
        except (ValueError, UnknownLocaleError):
            raise ValueError(f"`{name}` is not a locale. Write one such as en_US, de_DE or zh_CN.") from None

    @field_validator("slack_channel")
    @classmethod
    def _channel_id(cls, channel: str) -> str:
        if not re.fullmatch(r"[CG][A-Z0-9]+", channel):
            raise ValueError(f"`{channel}` is not a channel id. Copy it from the channel's details: it starts with C.")
        return channel

    @field_validator("wecom_webhook")
    @classmethod
    def _key_alone(cls, pasted: SecretStr) -> SecretStr:
        # WeCom shows the whole address, so that is what people paste.
        keys = parse_qs(urlsplit(pasted.get_secret_value()).query).get("key")
        return SecretStr(keys[0]) if keys else pasted

    @model_validator(mode="after")
    def _one_platform(self) -> Self:
        if sum(map(bool, (self.slack_channel, self.wecom_webhook or self.wecom_chat, self.email))) > 1:
            raise ValueError("a group is on one platform. Make one group each for Slack, WeCom and e-mail.")
        if bool(self.email) != bool(self.mail_tool):
            raise ValueError("`email` and `mail_tool` go together. Name an `smtp` tool, and whom it sends to.")
        return self


class Http(Spec):
    enabled: bool = True
    host: str = "127.0.0.1"
    port: int = Field(default=8080, ge=0, le=65535)


class Messenger(Spec):
    """Each way of connecting is on once all its credentials are set. Some without the rest are a mistake."""

    prefix: ClassVar[str]
    ways: ClassVar[tuple[tuple[str, ...], ...]]

    # For this platform alone. The usual proxy variables are not read.
    proxy: SecretStr | None = None

    def _has(self, way: tuple[str, ...]) -> bool:
        return all(getattr(self, name) for name in way)

    @field_validator("proxy")
    @classmethod
    def _http_proxy(cls, proxy: SecretStr) -> SecretStr:
        _base_url(proxy.get_secret_value())
        return proxy

    @model_validator(mode="after")
    def _all_or_none(self) -> Self:
        used = {name for way in self.ways if self._has(way) for name in way}
        begun = [way for way in self.ways if any(getattr(self, name) and name not in used for name in way)]
        if begun:
            missing = (
                ", ".join(self.prefix + name.upper() for name in way if not getattr(self, name)) for way in begun
            )
            raise ValueError(f"only some credentials are set. Also set {' or '.join(missing)}.")
        return self


class Slack(Messenger):
    prefix = "ERRAND_SLACK__"
    ways = (("bot_token", "app_token"), ("bot_token", "signing_secret"))

    bot_token: SecretStr = SecretStr("")
    app_token: SecretStr = SecretStr("")
    signing_secret: SecretStr = SecretStr("")
    api_url: BaseUrl = "https://slack.com/api/"

    @property
    def enabled(self) -> bool:
        return bool(self.bot_token)


class WeCom(Messenger):
    prefix = "ERRAND_WECOM__"
    ways = (("corp_id", "agent_id", "secret", "token", "aes_key"), ("bot_id", "bot_secret"), ("corp_id", "secret"))

    corp_id: str = ""
    agent_id: int = 0
    secret: SecretStr = SecretStr("")
    token: SecretStr = SecretStr("")
    aes_key: SecretStr = SecretStr("")
    api_url: BaseUrl = "https://qyapi.weixin.qq.com/cgi-bin/"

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

    @field_validator("aes_key")
    @classmethod
    def _whole_key(cls, key: SecretStr) -> SecretStr:
        if key and not re.fullmatch(r"[A-Za-z0-9+/]{43}", key.get_secret_value()):
            raise ValueError("this is not an EncodingAESKey. Copy all 43 characters from the app's callback settings.")
        return key


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ERRAND_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
    )

    offices: dict[Identifier, Office] = Field(min_length=1)
    currencies: Currencies
    operators: str = "admin"
    # Named to unknown senders, instead of the operators.
    whom_to_ask: Text | None = None
    messages_per_minute: int = Field(default=30, ge=1)
    approvals: Approvals = Approvals()
    drafts_lapse_after: Duration = timedelta(days=3)
    databases: dict[Identifier, DatabaseUrl] = {}
    # The scopes that people have outside workflows, by role, by id, or for `everyone`.
    grants: dict[str, Names] = {}
    agents: dict[Identifier, AgentGrant] = {}
    api_keys: dict[Identifier, ApiKey] = {}
    links: Links = Links()
    tickets: Tickets = Tickets()
    groups: dict[Identifier, Group] = {}
    schedules: dict[Identifier, ScheduledWorkflow] = {}
    people_sync: PeopleSync = PeopleSync()

    http: Http = Http()
    console: Console = Console()
    telemetry: Telemetry = Telemetry()
    database_url: StateDatabaseUrl = SecretStr("sqlite:///.errand/state.db")
    redis_url: Annotated[SecretStr, AfterValidator(_redis_url)] | None = None
    workers: WorkerSettings = WorkerSettings()
    retention: Retention = Retention()
    vault: Vault = Vault()
    artifacts: ArtifactSettings = ArtifactSettings()
    master_key: SecretStr | None = None
    slack: Slack = Slack()
    wecom: WeCom = WeCom()
    routing: Routing = Routing()
    llm: LanguageModelSettings = LanguageModelSettings()
    prometheus: Prometheus = Prometheus()

    def scopes_of(self, person: Person) -> list[str]:
        mine = (EVERYONE, person.id, *person.roles)
        return sorted({scope for name, scopes in self.grants.items() if name.lower() in mine for scope in scopes})

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def parse_settings(text: str) -> tuple[Settings, Origin]:
    data, origin = parse_yaml(SETTINGS_FILE, text)
    try:
        return Settings(**data), origin
    except ValidationError as error:
        raise WorkspaceError(*(_located(origin, *found) for found in explain(Settings, error))) from None
    except SettingsError as error:
        fix = "Set one value in each variable, with __ between the levels, as in ERRAND_HTTP__PORT=8080."
        raise WorkspaceError(Problem("environment", None, f"A variable cannot be read: {error}.", fix)) from None


def variable_for(*path: str | int) -> str:
    return "ERRAND_" + "__".join(map(str, path)).upper()


def _located(origin: Origin, path: KeyPath, message: str, fix: str) -> Problem:
    variable = variable_for(*path)
    if os.environ.get(variable):
        return Problem(variable, None, message, fix)
    if path not in origin.lines and any(name.startswith(f"{variable}__") for name in os.environ):
        return Problem("environment", None, message, fix)
    return origin.problem(path, message, fix)
