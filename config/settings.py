"""`errand.yaml`, with any setting overridden by an ERRAND_ environment variable."""

import os
import re
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cache, cached_property
from types import GenericAlias
from typing import Annotated, Any, Self, TypeVar
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError
from pydantic import AfterValidator, Field, SecretStr, ValidationError, create_model, field_validator, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from config import messengers
from config.agents import AgentGrant
from config.artifacts import ArtifactSettings
from config.calendars import Calendar
from config.databases import MYSQL_SCHEMES
from config.experts import Experts
from config.fields import CalendarName, Currency, Duration, Identifier, Names, Spec, Zone
from config.language_model import LanguageModelSettings, Routing
from config.lazy import sa
from config.messengers import MessengerSettings
from config.operations import Console, Designer, Retention, Telemetry, Vault, WorkerSettings
from config.outside import ApiKey, Links, Tickets
from config.people import EVERYONE, Person
from config.people_settings import DepartmentSettings, PeopleSettings, Role
from config.postgres import check_options
from config.problems import KeyPath, Origin, Problem, WorkspaceError
from config.prometheus import Prometheus
from config.schedules import Schedule, ScheduledWorkflow
from config.sign_in import Oidc
from config.text import Language, Text
from config.tools.mail import Addresses
from config.webhooks import Webhook
from config.yaml_files import explain, parse_yaml

SETTINGS_FILE = "errand.yaml"

Section = TypeVar("Section", bound=MessengerSettings)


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
        check_options(sa.make_url(written))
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


DatabaseUrl = Annotated[SecretStr, AfterValidator(_database_url)]
StateDatabaseUrl = Annotated[DatabaseUrl, AfterValidator(_state_database_url)]


class Office(Spec):
    timezone: Zone
    currency: Currency
    calendar: CalendarName
    # Other names that the people file may use for it.
    also_called: list[str] = []
    # For those whose row gives none.
    language: Language | None = None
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
        has_own_calendar = schedule.calendar not in (None, self.calendar)
        own = self.model_dump(include={"timezone", "currency"} if has_own_calendar else None)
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
    # The office of a new person, by the department (its name or id) or the time zone in their messenger's profile.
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
    # Whether reports are posted even if the channel is shared with people outside the company.
    allow_outsiders: bool = False

    @property
    def addresses(self) -> dict[str, str]:
        """On messengers, by key. `group_model` gives a group these keys."""
        found = {}
        for address in messengers.group_addresses():
            if value := getattr(self, address.key):
                found[address.key] = value.get_secret_value() if address.is_secret else value
        return found

    @property
    def chat_ids(self) -> list[str]:
        public = [address.key for address in messengers.group_addresses() if not address.is_secret]
        return [self.addresses[key] for key in public if key in self.addresses]

    @property
    def has_address(self) -> bool:
        return bool(self.addresses or self.email)

    @field_validator("numbers")
    @classmethod
    def _a_locale(cls, name: str) -> str:
        try:
            return str(Locale.parse(name.replace("-", "_")))
        except (ValueError, UnknownLocaleError):
            raise ValueError(f"`{name}` is not a locale. Write one such as en_US, de_DE or zh_CN.") from None

    @model_validator(mode="after")
    def _one_platform(self) -> Self:
        specs = [spec for spec in messengers.by_name() if spec.group_addresses]
        used = [spec for spec in specs if any(address.key in self.addresses for address in spec.group_addresses)]
        if len(used) > 1 or (used and self.email):
            titles = ", ".join(spec.title for spec in specs)
            raise ValueError(f"a group is on one platform. Make one group each for {titles} and e-mail.")
        if bool(self.email) != bool(self.mail_tool):
            raise ValueError("`email` and `mail_tool` go together. Name an `smtp` tool, and whom it sends to.")
        return self


class Http(Spec):
    enabled: bool = True
    host: str = "127.0.0.1"
    port: int = Field(default=8080, ge=0, le=65535)


class Settings(BaseSettings):
    # Without the messengers' sections, which `settings_model` adds.
    model_config = SettingsConfigDict(
        env_prefix="ERRAND_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
        defer_build=True,
    )

    offices: dict[Identifier, Office] = Field(min_length=1)
    currencies: Currencies
    operators: str = "admin"
    # Named to unknown senders, instead of the operators.
    whom_to_ask: Text | None = None
    experts: Experts = Experts()
    messages_per_minute: int = Field(default=30, ge=1)
    approvals: Approvals = Approvals()
    drafts_lapse_after: Duration = timedelta(days=3)
    databases: dict[Identifier, DatabaseUrl] = {}
    # The scopes that people have outside workflows, by role, by id, or for `everyone`.
    grants: dict[str, Names] = {}
    agents: dict[Identifier, AgentGrant] = {}
    api_keys: dict[Identifier, ApiKey] = {}
    webhooks: dict[Identifier, Webhook] = {}
    links: Links = Links()
    tickets: Tickets = Tickets()
    groups: dict[Identifier, Group] = {}
    schedules: dict[Identifier, ScheduledWorkflow] = {}
    people: PeopleSettings = PeopleSettings()
    # The holders of each role, besides those whom the people file gives it.
    roles: dict[Role, Names] = {}
    departments: dict[str, DepartmentSettings] = {}
    people_sync: PeopleSync = PeopleSync()

    http: Http = Http()
    console: Console = Console()
    oidc: Oidc | None = None
    designer: Designer = Designer()
    telemetry: Telemetry = Telemetry()
    database_url: StateDatabaseUrl = SecretStr("sqlite:///.errand/state.db")
    redis_url: Annotated[SecretStr, AfterValidator(_redis_url)] | None = None
    workers: WorkerSettings = WorkerSettings()
    retention: Retention = Retention()
    vault: Vault = Vault()
    artifacts: ArtifactSettings = ArtifactSettings()
    master_key: SecretStr | None = None
    routing: Routing = Routing()
    llm: LanguageModelSettings = LanguageModelSettings()
    prometheus: Prometheus = Prometheus()

    def section(self, model: type[Section]) -> Section:
        section: Section = getattr(self, model.section)
        return section

    @property
    def messenger_sections(self) -> list[MessengerSettings]:
        return [self.section(spec.settings) for spec in messengers.by_name()]

    @property
    def console_url(self) -> str | None:
        return self.console.url or self.links.url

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


@cache
def group_model() -> type[Group]:
    keys: dict[str, Any] = {address.key: (address.annotation | None, None) for address in messengers.group_addresses()}
    return create_model("Group", __base__=Group, __doc__=Group.__doc__, **keys)


@cache
def settings_model() -> type[Settings]:
    fields: dict[str, Any] = {spec.name: (spec.settings, spec.settings()) for spec in messengers.by_name()}
    fields["groups"] = (GenericAlias(dict, (Identifier, group_model())), {})
    return create_model("Settings", __base__=Settings, **fields)


def parse_settings(text: str) -> tuple[Settings, Origin]:
    data, origin = parse_yaml(SETTINGS_FILE, text)
    try:
        return settings_model()(**data), origin
    except ValidationError as error:
        raise WorkspaceError(*(_located(origin, *found) for found in explain(settings_model(), error))) from None
    except SettingsError as error:
        fix = "Set one value in each variable, with __ between the levels, as in ERRAND_HTTP__PORT=8080."
        raise WorkspaceError(Problem("environment", None, f"A variable cannot be read: {error}.", fix)) from None


def variable_for(*path: str | int) -> str:
    return "ERRAND_" + "__".join(map(str, path)).upper()


def address_variables(group: str) -> str:
    """For an error that says how to give a group an address."""
    return " or ".join(variable_for("groups", group, address.key) for address in messengers.usual_group_addresses())


def address_fix(group: str) -> str:
    """As `address_variables`, for someone who is editing errand.yaml."""
    usual = messengers.usual_group_addresses()
    keys = " or ".join(f"`{address.key}`" for address in usual if not address.is_secret)
    variables = " or ".join(variable_for("groups", group, address.key) for address in usual if address.is_secret)
    return f"Give it a {keys}, or set {variables}."


def _located(origin: Origin, path: KeyPath, message: str, fix: str) -> Problem:
    variable = variable_for(*path)
    if os.environ.get(variable):
        return Problem(variable, None, message, fix)
    if path not in origin.lines and any(name.startswith(f"{variable}__") for name in os.environ):
        return Problem("environment", None, message, fix)
    return origin.problem(path, message, fix)
