import os
import urllib.request

import pytest
import sqlalchemy as sa
from aiohttp import web
from aiohttp.test_utils import TestServer
from pydantic import ValidationError

from config.artifacts import ArtifactSettings
from engine.contracts.delivery import Attachment
from engine.state.artifacts import open_artifacts
from engine.state.crypto.keyring import Keyring
from engine.state.crypto.masters import LocalMaster
from engine.state.db.database import Database
from tests.support.postgres import free_port

KEY = {"access_key_id": "test-id", "secret_access_key": "test-secret"}
FILE = Attachment(name="a", ref="a")


@pytest.fixture(autouse=True)
def _no_outside_account(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def s3():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    ask(f"{endpoint}/files", "PUT")
    yield endpoint
    server.stop()


def ask(url, method="GET"):
    signed = {"Authorization": "AWS4-HMAC-SHA256 Credential=test-id/20260101/us-east-1/s3/aws4_request"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(url, method=method, headers=signed)) as reply:
        return reply.read()


@pytest.fixture
async def opened(tmp_path):
    database = Database(sa.URL.create("sqlite+aiosqlite", database=str(tmp_path / "state.db")), durable=False)
    await database.migrate()
    keyring = Keyring(database, LocalMaster(lambda: [bytes(32)]))

    def open_at(endpoint=None, url="s3://files/errand/"):
        settings = ArtifactSettings(url=url, endpoint=endpoint, **KEY) if endpoint else ArtifactSettings()
        return open_artifacts(settings, tmp_path / "files", keyring)

    yield open_at
    await database.close()


@pytest.mark.parametrize("in_bucket", [False, True])
async def test_files_come_back_and_a_persons_is_kept_encrypted(opened, s3, tmp_path, in_bucket):
    store = opened(s3 if in_bucket else None)
    private = await store.save("received/a", "发票.pdf", b"private words", "person:mei")
    public = await store.save("run/zh/slack:日报 #1%.png", "日报.png", b"\x89PNG\r\n\x1a\n")
    assert (await store.read(private), await store.read(public)) == (b"private words", b"\x89PNG\r\n\x1a\n")
    kept = ask(f"{s3}/files/errand/received/a") if in_bucket else (tmp_path / "files/received/a").read_bytes()
    assert b"private" not in kept
    assert (tmp_path / "files").exists() != in_bucket
    for ref in ("never/saved", "../state.db", str(tmp_path / "state.db")):
        with pytest.raises(FileNotFoundError):
            await store.read(Attachment(name="a", ref=ref))


async def test_outage_is_not_taken_for_a_missing_file(opened, s3, tmp_path):
    async def refuse(request):
        return web.Response(status=403, text="<Error><Code>InvalidAccessKeyId</Code>test-id</Error>")

    (tmp_path / "files").write_text("not a folder")
    application = web.Application()
    application.router.add_route("*", "/{path:.*}", refuse)
    async with TestServer(application, host="127.0.0.1") as refusing:
        for store, words in [
            (opened(), "files"),
            (opened(f"http://127.0.0.1:{free_port()}"), "no answer"),
            (opened(s3, "s3://other"), "does not exist"),
            (opened(f"http://127.0.0.1:{refusing.port}"), "refused the key"),
        ]:
            for attempt in (store.save("a", "a", b"x"), store.read(FILE)):
                with pytest.raises(OSError, match=words) as error:
                    await attempt
                assert not isinstance(error.value, FileNotFoundError)
                assert "test-id" not in str(error.value)


@pytest.mark.parametrize(
    "written",
    [
        {"url": "s3://files"},
        {"url": "s3://files", "access_key_id": "test-id"},
        {"url": "https://files.example.com"} | KEY,
        {"url": "s3://files", "endpoint": "127.0.0.1:9000"} | KEY,
        {"endpoint": "http://127.0.0.1:9000"} | KEY,
    ],
)
def test_half_set_bucket_is_refused(written):
    with pytest.raises(ValidationError) as error:
        ArtifactSettings(**written)
    assert "test-secret" not in str(error.value)
