import pytest


@pytest.fixture
def send(office, tmp_path):
    async def sending(name, caption=""):
        (tmp_path / name).write_text(f"the receipt {name}")
        return await office.do({"as": "tom", "say": caption, "files": [str(tmp_path / name)]})

    return sending


def files_for_jun(heard):
    return [file.name for post in heard if post.to == "jun" for file in post.message.attachments]


async def test_each_of_two_claims_in_a_row_gets_the_receipt_sent_before_it(office, send):
    for name, claim in (("taxi.pdf", "Reimburse my taxi, £18"), ("hotel.pdf", "Reimburse my hotel, £90")):
        assert files_for_jun(await send(name)) == []
        assert files_for_jun(await office.submit("tom", claim)) == [name]


async def test_file_with_a_caption_joins_the_open_draft_and_not_the_next_request(office, send):
    await office.say("tom", "Reimburse my taxi, £18")
    assert "Attached to your request: taxi.pdf" in (await send("taxi.pdf", "here is the receipt")).text("tom")
    assert files_for_jun(await office.click("tom", "confirm")) == ["taxi.pdf"]
    assert files_for_jun(await office.submit("tom", "Reimburse my hotel, £90")) == []


async def test_further_file_joins_a_submitted_request_by_its_reference_while_an_approval_is_open(office, send):
    await send("taxi.pdf", "Reimburse my taxi, £1000")
    await office.click("tom", "confirm")
    (run,) = await office.runs()
    assert f"reply {run.id}" in (await send("more.pdf")).text("tom")
    assert files_for_jun(await office.say("tom", run.id)) == ["more.pdf"]
    await office.click("jun", "approve")
    assert "Attached to your request: late.pdf" in (await send("late.pdf", run.id)).text("tom")


async def test_old_file_and_old_draft_do_not_find_each_other(office, send):
    await office.say("tom", "Reimburse my taxi, £18")
    await office.wait("6m")
    assert "Tell me what it is for" in (await send("other.pdf")).text("tom")
    await office.wait("31m")
    assert files_for_jun(await office.submit("tom", "Reimburse my hotel, £90")) == []


async def test_refused_click_does_not_turn_the_next_message_to_its_request(office):
    await office.submit("tom", "Reimburse my taxi, £18")
    await office.say("tom", "Reimburse my hotel, £90")
    await office.click("tom", "confirm", "c1")
    assert "Cancelled" in (await office.say("tom", "cancel")).text("tom")
