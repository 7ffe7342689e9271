"""Signing in to the console with WeCom, with Slack and with a real OpenID Connect provider."""

from datetime import UTC, datetime

import pytest
from playwright.async_api import expect

from adapters.wecom.emulator.sign_in import USER_AGENT as IN_WECOM
from tests.support.browser import chromium
from tests.support.console import link_of
from tests.support.postgres import free_port
from tests.support.signing_in import Browser, link_on, oidc_server
from tests.support.stories import history

ASKED = "/console/runs?q=%E6%89%93%E8%BD%A6+%3Cb%3E%26&status=done"
MARKUP = '<script>alert("x")</script>'
NOT_OURS, STALE, BROKEN = "not one of this company's people", "took too long", "does not work at the moment"


def set_up(stage, host="127.0.0.1"):
    """Both messengers' sign-in, for a console at that host. Gives its address."""
    port = free_port()
    address = f"http://{host}:{port}"
    stage.env |= stage.wecom.sign_in_env | stage.slack.sign_in_env
    stage.env |= {"ERRAND_HTTP__PORT": str(port), "ERRAND_CONSOLE__URL": address}
    stage.wecom.sign_in.trusted_domain = f"{host}:{port}"
    stage.slack.sign_in.redirect_urls = [f"{address}/console/sign-in/slack/callback"]
    stage.wecom.sign_in.visitor = {"userid": stage.people["mei"].id}
    stage.slack.sign_in.visitor = stage.people["tom"].id
    return address


async def audited(stage, kind):
    records = await history(stage, "audit")
    return [{"by": record["operator"], **record["detail"]} for record in records if record["kind"] == kind]


async def callback_of(browser, stage, way, answer="Allow"):
    consent = await browser.click(await browser.open(stage.address + ASKED), way)
    return await browser.click(consent, answer, hold_back=True)


async def outcome(stage, way, words, answer="Allow"):
    """The status at which a new browser ends, on a page with those words. Only with 200 has it a session."""
    async with Browser() as browser:
        page = await browser.open(await callback_of(browser, stage, way, answer))
        assert words in page.text
        assert (await browser.open(f"{stage.address}/console")).status == (200 if page.status == 200 else 401)
        return page.status


async def test_wecom_lets_in_only_members_who_are_in_the_app_and_the_directory(stage, starter):
    set_up(stage)
    stage.env["ERRAND_WECOM__DOMAIN_FILE"] = "WW_verify_AbC123.txt"
    await stage.start()
    wecom, mei = stage.wecom, stage.people["mei"]

    async with Browser(IN_WECOM) as phone:
        assert (await phone.request(stage.address + ASKED)).status == 401
        begun = await phone.request(link_on(await phone.request(stage.address + ASKED), "WeCom"))
        assert begun.headers["Location"].endswith(f"&agentid={wecom.agent_id}#wechat_redirect")
        page = await phone.open(stage.address + ASKED)
        assert (page.status, page.url.raw_path_qs, mei.name in page.text) == (200, ASKED, True)
        signed_out = await phone.open(f"{stage.address}/console/logout", {"token": page.field("token")})
        assert (signed_out.status, "Sign in with WeCom" in signed_out.text) == (401, True)
        proofs = [await phone.open(f"{stage.address}/WW_verify_{name}.txt") for name in ("AbC123", "Other")]
        assert (proofs[0].text, proofs[1].status) == ("AbC123", 404)
        # A refusal must not start the next attempt by itself.
        wecom.sign_in.visitor = {"openid": "oOutsider"}
        assert (await phone.open(stage.address + ASKED)).status == 403
    async with Browser("Mozilla/5.0 MicroMessenger/8.0") as wechat:
        assert (await wechat.open(stage.address + ASKED)).status == 401

    wecom.sign_in.visitor = {"UserId": mei.id.upper()}
    wecom.expire_tokens()
    assert await outcome(stage, "WeCom", mei.name) == 200
    assert await outcome(stage, "WeCom", "cancelled", "Cancel") == 403
    wecom.add_user("newcomer", "Not in the people file")
    stage.people["wei"].profile.visible = False
    stage.people["jun"].profile.status = 5
    refused = [f"wwOther/{mei.id}", stage.people["wei"].id, stage.people["jun"].id, "newcomer", MARKUP]
    for userid in refused:
        wecom.sign_in.visitor = {"userid": userid}
        assert await outcome(stage, "WeCom", NOT_OURS) == 403

    wecom.sign_in.visitor = {"userid": mei.id}
    async with Browser() as browser:
        late = await callback_of(browser, stage, "WeCom")
        wecom.clock.advance(301)
        assert STALE in (await browser.open(late)).text
        for code in ("made-up", "x" * 513, "\0"):
            assert (
                await browser.open((await callback_of(browser, stage, "WeCom")).update_query(code=code))
            ).status == 400
        wecom.faults.codes["auth/getuserinfo"] = 50001
        assert await outcome(stage, "WeCom", BROKEN) == 502
        assert "可信域名" in stage.log.read_text()
        assert (await browser.open(f"{stage.address}/readyz")).status == 200

    assert await audited(stage, "signed_in") == [
        {"by": "person:mei", "via": "wecom", "account": account} for account in (mei.id, mei.id.upper())
    ]
    reasons = ["outsider", "outsider", "not_a_member", "not_a_member", "unknown", "outsider"]
    assert [(each["account"], each["reason"]) for each in await audited(stage, "sign_in_refused")] == list(
        zip(["oOutsider", *refused], reasons, strict=True)
    )


async def test_slack_lets_in_only_full_members_of_our_team_with_a_sound_token(stage, starter):
    set_up(stage)
    await stage.start()
    slack, tom = stage.slack, stage.people["tom"]
    sign_in = slack.sign_in
    assert await outcome(stage, "Slack", tom.name) == 200
    sign_in.rotate_key()
    assert await outcome(stage, "Slack", tom.name) == 200
    assert await outcome(stage, "Slack", "cancelled", "Cancel") == 403

    now = datetime.now(UTC).timestamp()
    for claims in ({"iss": "https://other.example"}, {"aud": "1.2"}, {"exp": now - 120}, {"nonce": "x"}, {"sub": None}):
        sign_in.wrong_claims = claims
        assert await outcome(stage, "Slack", BROKEN) == 502, claims
    sign_in.wrong_claims = {"https://slack.com/team_id": "T0OTHER"}
    assert await outcome(stage, "Slack", NOT_OURS) == 403
    sign_in.wrong_claims = {}
    for tamper in (
        lambda token: f"{token.rpartition('.')[0]}.{'A' * 342}",
        # The headers {"alg":"none"} and {"alg":"HS256"}.
        lambda token: f"eyJhbGciOiJub25lIn0.{token.split('.')[1]}.",
        lambda token: f"eyJhbGciOiJIUzI1NiJ9.{token.partition('.')[2]}",
        lambda token: "no token",
        lambda token: None,
    ):
        sign_in.tamper = tamper
        assert await outcome(stage, "Slack", BROKEN) == 502
    sign_in.tamper = str
    slack.faults.pages["openid.connect.token"] = 403
    assert await outcome(stage, "Slack", BROKEN) == 502
    slack.faults.pages.clear()

    slack.add_user("U0OUTSIDE", "Outsider", team_id="T0OTHER")
    slack.add_user("U0NEW", "Not in the people file")
    stage.people["priya"].profile.guest = stage.people["sam"].profile.deleted = True
    for sign_in.visitor in ("U0OUTSIDE", "U0NEW", stage.people["priya"].id, stage.people["sam"].id):
        assert await outcome(stage, "Slack", NOT_OURS) == 403
    reasons = [each["reason"] for each in await audited(stage, "sign_in_refused")]
    assert reasons == ["outsider", "outsider", "unknown", "not_a_member", "not_a_member"]
    assert sign_in.client_secret not in stage.log.read_text()


async def test_state_works_once_in_its_own_browser_and_leads_only_into_the_console(stage, starter):
    set_up(stage)
    await stage.start()
    home = f"{stage.address}/console"
    async with Browser() as own, Browser() as other:
        first, second = [await callback_of(own, stage, "Slack") for _ in "12"]
        cookies = {cookie.key: cookie.value for cookie in own.session.cookie_jar}
        trip = cookies[f"errand_trip_{first.query['state']}"]
        for wrong in (
            first.update_query(state=MARKUP),
            first.with_query(code="x"),
            str(first).replace("slack", "wecom"),
        ):
            page = await own.open(wrong)
            assert (page.status, "<script" in page.html) == (400, False)
        assert (await other.open(first)).status == 400
        assert (await other.open(f"{home}/login/{trip}", {})).status == 403
        assert (await other.open(f"{home}/sign-in/oidc")).status == 404
        assert (await own.session.head(first)).status == 404
        # Two tabs, and then the back button.
        assert [(await own.open(url)).url.raw_path_qs for url in (first, second, first)] == [ASKED, ASKED, "/console"]
        fresh_code = (await callback_of(other, stage, "Slack")).query["code"]
        other.session.cookie_jar.clear()
        assert (await other.request(first.update_query(code=fresh_code), cookies=cookies)).status == 400

    for target, lands_on in {
        "https://evil.example/console/": "/console",
        "//evil.example": "/console",
        "/console/../metrics": "/console",
        "/console/%2E%2e/metrics": "/console",
        "/console/\r\nSet-Cookie: a=b": "/console",
        "/console/sign-in/slack": "/console",
        f"/console/runs?q={'x' * 1300}": f"/console/runs?q={'x' * 1300}",
        f"/console/runs?q={'x' * 5000}": "/console/runs",
    }.items():
        async with Browser() as browser:
            # Abandoned attempts must not pile up until the server refuses the header.
            for _ in range(5):
                begun = await browser.request(f"{home}/sign-in/slack", params={"next": target})
            back = await browser.click(await browser.open(begun.headers["Location"]), "Allow", hold_back=True)
            assert (await browser.request(back)).headers["Location"] == lands_on

    async with Browser() as browser:
        posted = await browser.request(f"{home}/logout", {}, headers={"Referer": stage.address + ASKED})
        form = await browser.open(f"{home}/form?card=abc-1")
        assert (posted.status, form.status) == (401, 401)
        assert link_on(form, "Slack").endswith("?next=%2Fconsole%2Fform%3Fcard%3Dabc-1")
        assert link_on(posted, "Slack") == link_on(await browser.open(stage.address + ASKED), "Slack")
        assert (await browser.open(home + await link_of(stage, "tom"), {})).url.raw_path_qs == ASKED


@pytest.mark.service
async def test_any_worker_finishes_an_oidc_sign_in_and_only_for_a_verified_colleague(stage, starter, postgres):
    address = set_up(stage)
    ours = {"email_verified": True, "tenant": ["acme"]}
    accounts = {
        "tom": ours | {"email": "Tom@Example.com"},
        "unverified": ours | {"email": "tom@example.com", "email_verified": False},
        "unsaid": {"email": "tom@example.com", "tenant": "acme"},
        "elsewhere": ours | {"email": "tom@example.com", "tenant": "acme-2"},
        "stranger": ours | {"email": f"{MARKUP}@example.com"},
        "leaver": ours | {"email": "gone@example.com"},
        "nameless": ours,
    }
    heading, *rows = (starter.root / "people.csv").read_text().splitlines()
    gone = dict.fromkeys(heading.split(","), "") | {"id": "gone", "name": "Gone", "email": "gone@example.com"}
    gone["office"] = "london"
    starter.write(
        "people.csv", "\n".join([f"{heading},status", *(f"{row}," for row in rows), ",".join([*gone.values(), "left"])])
    )
    stage.env |= {"ERRAND_DATABASE_URL": postgres.new_database(), "ERRAND_OIDC__REQUIRE__TENANT": "acme"}
    stage.env |= {"ERRAND_OIDC__SCOPES": '["email", "company"]', "ERRAND_OIDC__TITLE": MARKUP}
    async with oidc_server(f"{address}/console/sign-in/oidc/callback", accounts) as settings:
        stage.env |= settings
        await stage.start()
        first, stage.env["ERRAND_HTTP__PORT"] = stage.server, str(port := free_port())
        try:
            await stage.start()
            statuses = {}
            for login in accounts:
                async with Browser() as browser:
                    offer = await browser.open(address + ASKED)
                    assert (MARKUP in offer.text, "<script" in offer.html) == (True, False)
                    back = await browser.log_in(await browser.click(offer, "script"), login, hold_back=True)
                    page = await browser.open(back.with_port(port))
                    statuses[login] = page.status, (await browser.open(address + ASKED)).status
                    assert ("not verified" in page.text) == login.startswith("un")
        finally:
            first.kill()
            await first.wait()
    assert statuses == dict.fromkeys(accounts, (403, 401)) | {"tom": (200, 200), "nameless": (502, 401)}
    assert await audited(stage, "signed_in") == [{"by": "person:tom", "via": "oidc", "account": "Tom@Example.com"}]
    reasons = [each["reason"] for each in await audited(stage, "sign_in_refused")]
    assert reasons == ["unverified_email", "unverified_email", "outsider", "unknown", "unknown"]


async def test_real_browser_keeps_its_cookies_and_breaks_no_policy_across_sites(stage):
    # To a browser, localhost and the providers' 127.0.0.1 are different sites.
    address, accounts = set_up(stage, "localhost"), {"tom": {"email": "tom@example.com", "email_verified": True}}
    async with oidc_server(f"{address}/console/sign-in/oidc/callback", accounts) as settings, chromium() as browser:
        stage.env |= settings
        await stage.start()
        complaints = []

        async def opened(**options):
            page = await browser.new_page(**options)
            page.on("console", lambda message: "Content Security" in message.text and complaints.append(message.text))
            await page.goto(address + ASKED, wait_until="commit")
            return page

        desk = await opened()
        for way in ("company account", "Slack", "WeCom"):
            await desk.get_by_role("link", name=way).click()
            if way == "company account":
                await desk.fill("[name=login]", "tom")
                await desk.fill("[name=password]", "any")
                await desk.get_by_role("button", name="Sign-in").click()
                await desk.get_by_role("button", name="Continue").click()
            else:
                await desk.get_by_role("link", name="Allow").click()
            await expect(desk.locator("main [name=q]")).to_have_value("打车 <b>&")
            cookies = {cookie["name"]: cookie for cookie in await desk.context.cookies(f"{address}/console/sign-in")}
            assert [(name, each["sameSite"], each["httpOnly"]) for name, each in cookies.items()] == [
                ("errand_session", "Lax", True)
            ]
            await desk.context.clear_cookies()
            await desk.reload()

        phone = await opened(user_agent=IN_WECOM)
        search = phone.locator("main [name=q]")
        await expect(search).to_have_value("打车 <b>&")
        # The session ends, and the next thing that they do is to submit a form.
        await phone.context.clear_cookies()
        await search.fill("taxi")
        async with phone.expect_response(lambda response: "/callback" in response.url):
            await search.press("Enter")
        await phone.wait_for_url(lambda url: "?q=taxi" in url)
        await expect(search).to_have_value("taxi")
        assert complaints == []
