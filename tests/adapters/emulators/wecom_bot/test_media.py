import base64
import hashlib

import pytest

from adapters.emulators import ShownFile
from adapters.wecom.emulator.cipher import MediaCipher

CSV = b"a,b,c\n1,2,3\n"


async def begin(line, **changes):
    body = {"type": "file", "filename": "日报.csv", "total_size": len(CSV), "total_chunks": 2}
    return await line.call("aibot_upload_media_init", body | {"md5": hashlib.md5(CSV).hexdigest()} | changes)


def add(line, upload, index, data):
    body = {"chunk_index": index, "base64_data": base64.b64encode(data).decode()}
    return line.code("aibot_upload_media_chunk", upload | body)


async def test_chunks_join_in_index_order_and_repeats_are_ignored(mei, line):
    upload = (await begin(line))["body"]
    await add(line, upload, 1, CSV[6:])
    assert await line.code("aibot_upload_media_finish", upload) == 40058
    assert [await add(line, upload, 0, CSV[:6]), await add(line, upload, 0, b"other!")] == [0, 0]
    media_id = (await line.call("aibot_upload_media_finish", upload))["body"]["media_id"]
    await line.call("aibot_send_msg", {"chatid": "mei", "msgtype": "file", "file": {"media_id": media_id}})
    assert mei.messages[0].files == [ShownFile("日报.csv", CSV, is_image=False)]


@pytest.mark.parametrize(
    ("change", "code"),
    [({"type": "zip"}, 40004), ({"total_size": 20 * 1024 * 1024 + 1}, 40006), ({"total_chunks": 101}, 40058)],
)
async def test_impossible_upload_is_refused_at_the_start(line, change, code):
    assert (await begin(line, **change))["errcode"] == code


async def test_upload_is_checked_for_index_size_md5_and_age(wecom, line):
    upload = (await begin(line, total_chunks=1, md5="0" * 32))["body"]
    assert [await add(line, upload, 1, CSV), await add(line, upload, 0, bytes(512 * 1024 + 1))] == [40058, 40006]
    await add(line, upload, 0, CSV)
    assert await line.code("aibot_upload_media_finish", upload) == 301019
    wecom.clock.advance(30 * 60)
    assert await add(line, upload, 0, CSV) == 40058


async def test_bot_starts_at_most_thirty_uploads_a_minute(line):
    assert [(await begin(line))["errcode"] for _ in range(31)][-2:] == [0, 846607]


async def test_each_image_has_its_own_key_and_lasts_five_minutes(wecom, mei, http, png):
    text, *images = (await mei.sends_mixed("发票", [png, png])).payload["mixed"]["msg_item"]
    first, second = (item["image"] for item in images)
    assert (text["text"]["content"], len(first["aeskey"]), first["aeskey"] == second["aeskey"]) == ("发票", 43, False)
    async with http.get(first["url"]) as response:
        assert MediaCipher(first["aeskey"]).decrypt_bytes(await response.read()) == png
    wecom.clock.advance(300)
    async with http.get(first["url"]) as response:
        assert response.status == 403
