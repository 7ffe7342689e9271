"""A messenger is one folder. `third_party/pigeon` is a whole one, which only these tests put beside the others."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from yarl import URL

from adapters import registry
from config.scaffold import create_workspace
from tests.support.office import NOW
from tests.support.signing_in import Browser
from tests.support.stories import until

REPOSITORY = Path(__file__).parents[2]
PACKAGES = ("adapters", "bot", "config", "engine", "jobs", "ontology")
# The starter, with and without its fictional company, and the demo, whose words are in the catalogues.
MAY_NAME_ANY = ("config/starter/", "config/blank/", "bot/demo/", "engine/i18n/locale/")
WITH_PIGEON = f"""
import adapters
adapters.__path__.append({str(Path(__file__).with_name("third_party"))!r})
from bot.cli.app import main
main()
"""
SETTINGS = """
offices: {main: {timezone: Europe/London, currency: GBP, calendar: GB}}
currencies: {base: GBP}
groups: {sales: {pigeon_flock: north}}
pigeon: {loft: loft.txt}
"""


def test_no_platform_is_named_outside_its_own_folder():
    named = []
    for path in (path for package in PACKAGES for path in (REPOSITORY / package).rglob("*")):
        file = path.relative_to(REPOSITORY).as_posix()
        if not path.is_file() or "__pycache__" in file or file.startswith(MAY_NAME_ANY):
            continue
        text = f"{file} {path.read_text(encoding='utf-8', errors='replace')}".lower()
        for messenger in registry.messengers():
            if messenger.name in text and not file.startswith(f"adapters/{messenger.name}/"):
                named.append(f"{file} names {messenger.title}")
    assert named == []


def test_reading_the_descriptors_imports_no_client_library():
    script = "import sys, bot.cli.app, config.settings as s; s.settings_model(); print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"adapters.slack.descriptor", "adapters.wecom.descriptor"} <= set(imported)
    assert not {"aiohttp", "authlib", "joserfc", "slack_bolt", "slack_sdk", "wechatpy"} & set(imported)


@pytest.fixture
def loft(tmp_path, monkeypatch):
    """The folder, and now the current one, of a workspace that is on Pigeon alone."""
    create_workspace(tmp_path, NOW, blank=True)
    (tmp_path / "errand.yaml").write_text(SETTINGS)
    (tmp_path / "people.csv").write_text("id,name,office,manager,roles,Ring number\nada,Ada,main,,admin,p1\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY), prepend=os.pathsep)
    monkeypatch.setenv("ERRAND_PIGEON__SEED", "millet")
    monkeypatch.setenv("ERRAND_HTTP__PORT", "0")
    return tmp_path


def errand(*arguments):
    done = subprocess.run([sys.executable, "-c", WITH_PIGEON, *arguments], capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def test_third_messenger_has_its_settings_and_accounts_checked(loft, monkeypatch):
    (loft / "people.csv").write_text("id,name,office,manager,pigeon\nada,Ada,main,,sparrow\n")
    assert "`sparrow` is not a ring number." in errand("check")
    monkeypatch.delenv("ERRAND_PIGEON__SEED")
    assert "Also set ERRAND_PIGEON__SEED." in errand("check")


def test_third_messenger_has_its_command_its_doctor_and_its_members(loft):
    assert errand("pigeon", "coo") == "Coo.\n"
    findings = {
        finding["subject"]: finding["message"] for finding in json.loads(errand("doctor", "--json"))["findings"]
    }
    assert (findings["Pigeon seed"], findings["Group sales"]) == ("Eaten.", "Home.")
    errand("people", "sync", "--apply")
    assert re.search(r"^p2,Bert,main,.*P2", (loft / "people.csv").read_text(), re.MULTILINE)


@pytest.fixture
async def pigeon_sign_in(monkeypatch):
    """Its code is the PKCE challenge, so only the right verifier redeems it."""

    async def authorize(request):
        query = request.query
        raise web.HTTPFound(URL(query["redirect_uri"]) % {"state": query["state"], "code": query["code_challenge"]})

    async def token(request):
        given = await request.json()
        is_right = create_s256_code_challenge(given["code_verifier"]) == given["code"]
        return web.json_response({"ring": "P1"}, status=200 if is_right else 400)

    application = web.Application()
    application.add_routes([web.get("/authorize", authorize), web.post("/token", token)])
    async with TestServer(application) as server:
        monkeypatch.setenv("ERRAND_PIGEON__SIGN_IN_URL", str(server.make_url("/")))
        yield


async def test_third_messenger_is_answered_by_the_server_and_signs_people_in(loft, pigeon_sign_in):
    server = await asyncio.create_subprocess_exec(sys.executable, "-c", WITH_PIGEON, "serve", stdout=subprocess.PIPE)
    try:
        address = re.search(r"http://\S+", (await server.stdout.readline()).decode())[0]
        message = {"id": "1", "account": "P1", "text": "help"}
        async with aiohttp.request("POST", f"{address}/pigeon/events", json=message) as response:
            assert response.status == 200
        replies = loft / "loft.txt"
        await until(lambda: replies.exists() and replies.read_text().startswith("P1 "), "a reply")
        async with Browser() as browser:
            page = await browser.click(await browser.open(f"{address}/console"), "Sign in with Pigeon")
        assert (page.status, "Ada" in page.text) == (200, True)
    finally:
        server.kill()
        await server.wait()
