"""What `errand check`, `errand doctor` and `errand slack manifest` say of signing in, and how people are matched."""

import json
from datetime import timedelta

import pytest
from aiohttp import web
from yarl import URL

from adapters.oidc.provider import OidcProvider
from adapters.sign_in import Attempt, NotAdmitted
from adapters.slack.commands import manifest
from bot.cli.doctor.platforms import check_platforms
from bot.company import load_company
from config.people import Directory, Person
from config.problems import WorkspaceError
from config.sign_in import Oidc
from engine.contracts.delivery import DeliveryFailed
from engine.state.store import Store
from tests.support.forked import ForkedStage
from tests.support.office import NOW
from tests.support.postgres import free_port
from tests.support.signing_in import Browser, link_on, oidc_server

CONSOLE = "https://errand.example.com"
OIDC = {"OIDC__ISSUER": "https://127.0.0.1/id", "OIDC__CLIENT_ID": "errand", "OIDC__CLIENT_SECRET": "hunter2"}
SOUND = OIDC | {"CONSOLE__URL": CONSOLE}
APP = {"WECOM__CORP_ID": "ww1", "WECOM__AGENT_ID": "1", "WECOM__SECRET": "hunter2"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (SOUND, ""),
        (SOUND | {"OIDC__CLIENT_ID": "123", "OIDC__CLIENT_SECRET": "456"}, ""),
        (SOUND | {"OIDC__ISSUER": "https://127.0.0.1/id/.well-known/openid-configuration"}, ""),
        (APP | {"WECOM__SIGN_IN": "true", "CONSOLE__URL": CONSOLE}, ""),
        (APP | {"WECOM__SIGN_IN": "true"}, "no redirect address"),
        (SOUND | {"CONSOLE__URL": "http://errand.example.com"}, "is not HTTPS"),
        (SOUND | {"HTTP__ENABLED": "false"}, "has no port"),
        (SOUND | {"OIDC__ISSUER": "http://id.example.com"}, "Start it with https://"),
        (SOUND | {"OIDC__CLIENT_SECRET": ""}, "Set ERRAND_OIDC__CLIENT_SECRET"),
        (SOUND | {"OIDC__COLUMN": "sso"}, "a value in the column `sso`"),
        (SOUND | {"OIDC__COLUMN": "office"}, "share their `office`"),
        (SOUND | {"OIDC__CLAIM": "preferred_username"}, "can sign in as a colleague"),
        ({"WECOM__SIGN_IN": "true"}, "ERRAND_WECOM__AGENT_ID"),
        ({"WECOM__DOMAIN_FILE": "{any}"}, "WW_verify_AbC123.txt"),
        ({"SLACK__CLIENT_ID": "1.2"}, "ERRAND_SLACK__CLIENT_SECRET"),
        ({"SLACK__CLIENT_ID": "1.2", "SLACK__CLIENT_SECRET": "hunter2"}, "ERRAND_SLACK__BOT_TOKEN"),
    ],
)
def test_check_names_what_is_wrong(starter, monkeypatch, settings, words):
    for name, value in (settings | {"GROUPS__SALES_SHENZHEN__WECOM_WEBHOOK": "key"}).items():
        monkeypatch.setenv(f"ERRAND_{name}", value)
    try:
        problems = load_company(starter.root).warnings
    except WorkspaceError as error:
        problems = error.problems
    printed = "\n".join(map(str, problems))
    assert (words in printed, bool(printed), "hunter2" in printed) == (True, bool(words), False), printed


@pytest.fixture
async def stage(starter):
    async with ForkedStage(starter.root) as opened:
        opened.env["ERRAND_CONSOLE__URL"] = CONSOLE
        yield opened


@pytest.fixture
def doctor(stage, monkeypatch):
    """Each finding on signing in as one line, by its subject."""

    async def run(**settings):
        with monkeypatch.context() as patch:
            for name, value in (stage.env | settings).items():
                patch.setenv(name, value)
            findings = await check_platforms(load_company(stage.root), connect_bot=False)
        return {
            each.subject: f"{each.status}: {each.message} {each.fix}" for each in findings if "sign-in" in each.subject
        }

    return run


async def test_doctor_tries_the_messengers_sign_in(stage, doctor, capsys):
    assert await doctor() == {}
    stage.env |= stage.wecom.sign_in_env | stage.slack.sign_in_env
    wecom, slack = stage.wecom.sign_in, stage.slack.sign_in
    wecom.trusted_domain = "errand.example.com:8443"
    found = await doctor(ERRAND_SLACK__CLIENT_SECRET="wrong")
    assert "failed: People come back to errand.example.com, but" in found["WeCom sign-in redirect"]
    assert "failed: Slack refused with 'bad_client_secret'. Check ERRAND_SLACK__" in found["Slack sign-in client"]
    assert found["Slack sign-in redirect"].startswith("failed")
    assert f"Add {CONSOLE}/console/sign-in/slack/callback to" in found["Slack sign-in redirect"]

    manifest(console_url=CONSOLE)
    slack.redirect_urls = json.loads(capsys.readouterr().out)["oauth_config"]["redirect_urls"]
    wecom.trusted_domain = "errand.example.com"
    assert {subject: line.partition(":")[0] for subject, line in (await doctor()).items()} == {
        "WeCom sign-in redirect": "ok",
        "WeCom sign-in QR page": "untested",
        "Slack sign-in discovery": "ok",
        "Slack sign-in client": "ok",
        "Slack sign-in redirect": "untested",
    }
    for slack.wrong_discovery, words in (
        ({"issuer": "https://other.example"}, "calls itself 'https://other.example'"),
        ({"token_endpoint": "ftp://127.0.0.1/token"}, "has no usable token_endpoint"),
        ({"id_token_signing_alg_values_supported": ["HS256"]}, "Have it use RS256"),
        ({"jwks_uri": f"{stage.slack.origin}/.well-known/openid-configuration"}, "no usable keys"),
    ):
        assert words in (await doctor())["Slack sign-in discovery"]


@pytest.mark.service
async def test_doctor_tries_a_real_provider(stage, doctor):
    async with oidc_server(f"{CONSOLE}/console/sign-in/oidc/callback", {}) as settings:
        stage.env |= settings
        assert [line[:3] for line in (await doctor()).values()] == ["ok:"] * 3
        found = await doctor(ERRAND_CONSOLE__URL="https://other.example.com", ERRAND_OIDC__CLIENT_SECRET="wrong")
        assert "failed: OIDC refused with 'invalid_client'" in found["OIDC sign-in client"]
        assert (
            "failed: It refuses the client, or to send people back to https://other." in found["OIDC sign-in redirect"]
        )
        for issuer, words in (
            (
                f"{settings['ERRAND_OIDC__ISSUER']}/realm",
                "/realm/.well-known/openid-configuration answered with HTTP 404",
            ),
            (f"http://127.0.0.1:{free_port()}", "cannot be reached"),
        ):
            (line,) = (await doctor(ERRAND_OIDC__ISSUER=issuer)).values()
            assert (line.startswith("failed"), words in line, "ERRAND_OIDC__ISSUER" in line) == (True, True, True), line


def test_manifest_has_the_redirect_address_wherever_it_can_know_it(starter, monkeypatch, capsys):
    def oauth(**options):
        manifest(workspace=starter.root, **options)
        config = json.loads(capsys.readouterr().out)["oauth_config"]
        return config.get("redirect_urls"), config["scopes"].get("user")

    callback = "/console/sign-in/slack/callback"
    assert oauth() == (None, None)
    assert oauth(url="https://hooks.example.com/slack/events") == ([f"https://hooks.example.com{callback}"], ["openid"])
    monkeypatch.setenv("ERRAND_CONSOLE__URL", f"{CONSOLE}/")
    assert oauth() == oauth(url="https://hooks.example.com") == ([CONSOLE + callback], ["openid"])


@pytest.mark.parametrize(
    ("column", "account", "found"),
    [
        ("email", "KIM@example.com", "kim"),
        ("email", "\N{KELVIN SIGN}im@example.com", None),
        ("email", "desk@example.com", None),
        ("email", "", None),
        ("id", "Kim", "kim"),
        ("SSO", "aB1", "kim"),
        ("sso", "ab1", None),
    ],
)
def test_account_must_be_exactly_one_persons(column, account, found):
    emails = {"kim": "kim@example.com", "ann": "desk@example.com", "bob": "Desk@example.com", "cy": ""}
    people = [
        Person(id=name, name=name, email=email, office="main", language="en", columns={"sso": "aB1" * (name == "kim")})
        for name, email in emails.items()
    ]
    provider = OidcProvider(Oidc(issuer="https://127.0.0.1", client_id="a", client_secret="b", column=column))
    person = provider.person_with(account, Directory(people))
    assert (person and person.id) == found


async def test_profile_counts_only_for_the_tokens_own_person_and_its_own_address(stage, backend):
    """Slack's emulator stands for a provider whose tokens can be set, and which takes its secret only by post."""
    sign_in, attempt = stage.slack.sign_in, Attempt(CONSOLE, "state", "nonce", "verifier")
    sign_in.visitor, sign_in.redirect_urls = stage.people["tom"].id, [CONSOLE]
    sign_in.wrong_discovery = {
        "userinfo_endpoint": f"{backend.url}/me",
        "token_endpoint_auth_methods_supported": ["client_secret_post"],
    }
    provider = OidcProvider(
        Oidc(issuer=stage.slack.origin, client_id=sign_in.client_id, client_secret=sign_in.client_secret)
    )

    async def account(claims, profile):
        sign_in.wrong_claims = claims
        backend.script("/me", web.json_response({"sub": sign_in.visitor} | profile))
        async with Browser() as browser:
            back = link_on(await browser.open(await provider.authorization_url(attempt)), "Allow")
        return await provider.account_of(URL(back).query["code"], attempt)

    address, verified = {"email": "tom@example.com"}, {"email_verified": "true"}
    assert await account({}, address | verified) == "tom@example.com"
    with pytest.raises(DeliveryFailed, match="someone else"):
        await account({}, address | verified | {"sub": "U0OTHER"})
    for claims, profile in ((verified, address), (address, verified), ({}, address | {"email_verified": "false"})):
        with pytest.raises(NotAdmitted):
            await account(claims, profile)


async def test_trip_to_a_provider_lasts_ten_minutes_and_cannot_be_changed(tmp_path):
    store = await Store.scratch(tmp_path)
    try:
        cookie, trip = await store.sessions.new_trip("oidc", "/console/runs?q=a b", NOW)
        assert await store.sessions.trip_of(cookie, NOW + timedelta(minutes=10)) == trip
        assert await store.sessions.trip_of(cookie, NOW + timedelta(minutes=11)) is None
        assert await store.sessions.trip_of(cookie[:-8], NOW) is None
        assert await store.sessions.trip_of(await store.sessions.new_link("tom", NOW, in_chat=False), NOW) is None
    finally:
        await store.close()
