"""What people write rests only encrypted, and survives a backup but not an erasure."""

import base64
import json
import re
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.postgres import free_port
from tests.support.stories import PATIENCE, claim_awaiting, click_until_taken, command, history

ID_NUMBER, CARD_NUMBER = "11010519491231002X", "6222021234567890128"


def spellings(number):
    plain = number.encode()
    shifted = [base64.b64encode(b"x" * offset + plain)[4:-4] for offset in range(3)]
    return [plain, plain.hex().encode(), number.encode("utf-16-le"), *shifted]


async def test_planted_numbers_are_in_no_file_table_redis_key_log_or_trace(
    stage, starter, database_url, redis, request
):
    stage.env |= {"ERRAND_DATABASE_URL": database_url, "ERRAND_REDIS_URL": redis.url}
    await stage.start()
    await stage.people["mei"].sends_file(f"{ID_NUMBER}.txt", f"身份证 {ID_NUMBER}".encode())
    await stage.slack.add_user("U0STRANGE", "Stranger").says(ID_NUMBER)
    await stage.people["mei"].says(f"报销打车费86元，身份证号{ID_NUMBER}，卡号{CARD_NUMBER}")
    await click_until_taken(stage.people["mei"], await stage.people["mei"].next_card(PATIENCE))
    oliver = stage.people["oliver"]
    await oliver.clicks(await oliver.next_card(PATIENCE), "Send back…")
    await oliver.submits(await oliver.next_modal(), f"Not to card {CARD_NUMBER}")
    await stage.people["mei"].next_message(CARD_NUMBER, PATIENCE)
    (run,) = await history(stage, "runs")
    told = await command(stage, "trace", run["id"], "--json") + await command(stage, "audit", "--json")
    await command(stage, "backup", stage.root / "backup.zip")
    await stage.kill()

    redis.ask("SAVE")
    keys = redis.ask("KEYS", "errand:person:*")
    assert 6 * 86_400 < redis.ask("TTL", keys[0]) <= 7 * 86_400
    places = {
        path: path.read_bytes()
        for root in (stage.root, Path(redis.folder))
        for path in root.rglob("*")
        if path.is_file()
    }
    with ZipFile(stage.root / "backup.zip") as archive:
        places |= {name: archive.read(name) for name in archive.namelist()}
    if database_url.startswith("postgresql"):
        places["dump"] = request.getfixturevalue("postgres").dump(database_url).encode()
        assert b"pgqueuer_log" in places["dump"]
    places["trace"] = told.encode()
    assert "报销打车费86元" in told
    wanted = [*spellings(ID_NUMBER), *spellings(CARD_NUMBER)]
    assert [place for place, content in places.items() if any(one in content for one in wanted)] == []


async def test_keys_rotate_under_a_running_server_and_erasure_leaves_the_chain_valid(stage, starter, database_url):
    stage.env["ERRAND_DATABASE_URL"] = database_url
    await stage.start()
    card, old_key = await claim_awaiting(stage, "tom", "Reimburse my taxi, £18", "jun"), starter.read(".errand/key")
    await command(stage, "keys", "rotate")
    starter.edit(".errand/key", old_key, "")
    await click_until_taken(stage.people["jun"], card)
    await stage.people["tom"].next_message("has been paid", PATIENCE)
    assert "still in people.csv" in await command(stage, "people", "erase", "tom", "--yes", code=1)
    assert "£18" in await command(stage, "audit", "--person", "tom", "--json")

    starter.edit("people.csv", "tom,Tom Price,tom@example.com,london,en,jun,,,U0TOM0001,Company/Engineering,,\n", "")
    await command(stage, "people", "erase", "tom", "--yes")
    records = json.loads(await command(stage, "audit", "--person", "tom", "--json"))
    assert {(one["is_erased"], str(one["detail"])) for one in records} == {(True, "{}")}
    assert "approve" in [one["kind"] for one in records]
    assert await history(stage, "runs") == []
    assert await stage.stop() == 0
    assert "is whole" in await command(stage, "audit", "verify")


@pytest.mark.parametrize("effect", ["idempotent_write", "write"])
async def test_payment_made_after_a_backup_is_not_made_again_after_moving_to_postgresql(
    stage, starter, postgres, effect
):
    if effect == "write":
        starter.edit("tools/pay.yaml", "effect: idempotent_write", "effect: write")
        starter.edit("tools/pay.yaml", "VALUES (:idempotency_key,", "VALUES (hex(randomblob(8)),")
    await stage.start()
    card, mei = await claim_awaiting(stage, "mei", "报销打车费86元", "oliver"), stage.people["mei"]
    await command(stage, "backup", stage.root / "backup.zip")
    await click_until_taken(stage.people["oliver"], card)
    await mei.next_message("已付款", PATIENCE)
    await stage.stop()

    stage.env["ERRAND_DATABASE_URL"] = postgres.new_database()
    assert "1 unfinished" in await command(stage, "restore", stage.root / "backup.zip")
    await stage.start()
    await click_until_taken(mei, await mei.next_message("已从备份恢复", PATIENCE))
    await click_until_taken(stage.people["oliver"], card)
    await mei.next_message("已暂停", PATIENCE)
    await command(stage, "resume")
    if effect == "write":
        await stage.people["sam"].clicks(await stage.people["sam"].next_card(PATIENCE), "It went through")
    # WeCom drops the conclusion, which she already has word for word.
    for _ in range(PATIENCE):
        if [run["status"] for run in await history(stage, "runs")] == ["done"]:
            break
    else:
        pytest.fail("The run did not conclude")
    assert starter.payments == [("mei", 86, "CNY")]
    assert "is whole" in await command(stage, "audit", "verify")


async def test_question_for_an_expert_is_answered_after_a_restore_unless_its_asker_was_erased(stage, starter):
    await stage.start()
    hua, cards = stage.people["hua"], {}
    for name, pet in (("tom", "iguana"), ("oliver", "ferret")):
        asker = stage.people[name]
        await asker.says(f"Is my {pet} allowed in the lift?")
        await click_until_taken(asker, await asker.next_card(PATIENCE))
        cards[name] = await hua.next_message(pet, PATIENCE)
    await stage.stop()
    await command(stage, "backup", stage.root / "backup.zip")
    starter.write("people.csv", re.sub(r"(?m)^tom,.*\n", "", starter.read("people.csv")))
    await command(stage, "people", "erase", "tom", "--yes")
    await command(stage, "restore", stage.root / "backup.zip", "--replace")
    assert starter.sql("SELECT owner FROM referrals", file=".errand/state.db") == [("person:oliver",)]

    await stage.start()
    await click_until_taken(hua, cards["tom"])
    await hua.next_message("已失效", PATIENCE)
    await click_until_taken(hua, cards["oliver"])
    await hua.next_message("请输入回复", PATIENCE)
    await hua.says("可以，要牵绳")
    assert "陈华" in (await stage.people["oliver"].next_message("要牵绳", PATIENCE)).text


async def test_restore_makes_a_running_server_stand_back_and_come_again(stage, starter):
    stage.env |= {"ERRAND_WORKERS__DEAD_AFTER": "4s", "ERRAND_HTTP__PORT": str(free_port())}
    await stage.start()
    await command(stage, "backup", stage.root / "backup.zip")
    await claim_awaiting(stage, "mei", "报销打车费86元", "oliver")
    assert "--replace" in await command(stage, "restore", stage.root / "backup.zip", code=1)
    assert "no backup" in await command(stage, "restore", stage.root / "errand.yaml", "--replace", code=1)
    await command(stage, "restore", stage.root / "backup.zip", "--replace")
    await claim_awaiting(stage, "tom", "Reimburse my taxi, £18", "jun")
    assert [run["principal"] for run in await history(stage, "runs")] == ["person:tom"]
    assert "is whole" in await command(stage, "audit", "verify")


async def test_workflow_keeps_its_files_and_sensitive_inputs_off_a_platform(stage, starter):
    starter.edit(
        "workflows/expense.yaml", "inputs:\n  amount:\n", "keep_off: slack\ninputs:\n  amount:\n    sensitive: true\n"
    )
    await stage.start()
    await stage.people["mei"].sends_file("invoice.txt", b"private")
    oliver = stage.people["oliver"]
    card = await claim_awaiting(stage, "mei", "报销打车费386元", "oliver")
    await oliver.says("waiting on me")
    await oliver.next_message("Expense claim ·", PATIENCE)
    await oliver.opens_home()
    await oliver.until(lambda: oliver.home, PATIENCE)
    await click_until_taken(oliver, card)
    assert "386.00" in (await stage.people["mei"].next_message("已付款", PATIENCE)).text
    assert ("Amount", "[hidden]") in card.fields
    assert "386.00" not in str(stage.slack.calls)
    assert not any(shown.files for shown in oliver.messages)
    (run,) = await history(stage, "runs")
    assert "386.00" not in (trace := await command(stage, "trace", run["id"], "--json"))
    assert "386元" not in trace
