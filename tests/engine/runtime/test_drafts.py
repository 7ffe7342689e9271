import pytest

from config.workspace import read_workspace
from tests.support.office import open_office


def understood(heard, who):
    return [value for _, value in heard.cards("confirmation")[who].fields]


async def test_missing_inputs_are_asked_for_one_at_a_time(office):
    assert "金额是多少" in (await office.say("mei", "我要报销")).text("mei")
    question = (await office.say("mei", "八百")).cards("clarification")["mei"]
    assert [action.label for action in question.card.actions][:3] == ["打车", "餐饮", "住宿"]
    assert understood(await office.click("mei", "choose:hotel"), "mei") == ["¥800.00", "住宿", "2026年12月15日 周二"]


async def test_two_amounts_mean_a_question(office):
    question = (await office.say("tom", "Please reimburse my taxi, £18 or £20")).cards("clarification")["tom"]
    assert [action.label for action in question.card.actions] == ["£18.00", "£20.00", "Use a form…", "Cancel"]
    assert understood(await office.click("tom", question.card.actions[1].id), "tom")[0] == "£20.00"


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Please reimburse my taxi, £0", "above zero"),
        ("Please reimburse my taxi, -£5", "above zero"),
        ("Please reimburse my taxi, £5.555", "too many decimals"),
        ("Please reimburse my taxi, £9999999999999", "too large"),
        ("Please reimburse my taxi tomorrow, £5", "in the future"),
        ("Please reimburse my taxi last week, £5", "Which day"),
        ("Please reimburse my hotel, 2 nights at £80 each", "How much"),
    ],
)
async def test_what_cannot_be_used_is_asked_again(office, text, question):
    assert question in (await office.say("tom", text)).cards("clarification")["tom"].text


async def test_edit_voids_the_old_card_and_keeps_the_currency(office, starter):
    await office.say("mei", "报销打车费£20")
    assert (await office.click("mei", "edit")).outcomes() == {"mei": "已转为修改"}
    assert understood(await office.say("mei", "昨天，25"), "mei") == ["£25.00", "打车", "2026年12月14日 周一"]
    assert "已处理" in (await office.click("mei", "confirm", "c1")).text("mei")
    await office.click("mei", "confirm")
    await office.click("oliver", "approve")
    assert starter.payments == [("mei", 25, "GBP")]


async def test_typed_correction_replaces_the_card_and_a_new_request_does_not(office):
    await office.say("mei", "报销打车费86元")
    assert understood(await office.say("mei", "不对，是68"), "mei")[:2] == ["¥68.00", "打车"]
    heard = await office.say("mei", "报销餐费120元")
    assert (understood(heard, "mei")[:2], heard.outcomes()) == (["¥120.00", "餐饮"], {})
    assert len(await office.runs()) == 2


async def test_new_request_in_mid_question_is_not_swallowed_as_the_answer(office):
    await office.say("mei", "报销打车费")
    assert understood(await office.say("mei", "报销餐费120元"), "mei")[:2] == ["¥120.00", "餐饮"]
    assert len(await office.runs()) == 2


async def test_number_typed_at_another_question_does_not_change_the_amount(office):
    await office.say("mei", "我要报销500元")
    await office.say("mei", "2")
    assert understood(await office.say("mei", "餐饮"), "mei")[0] == "¥500.00"


async def test_message_after_confirming_cannot_change_the_claim(office, starter):
    await office.submit("mei", "报销打车费86元")
    await office.say("mei", "改成860")
    await office.click("oliver", "approve")
    assert starter.payments == [("mei", 86, "CNY")]


async def test_draft_can_be_cancelled_and_otherwise_lapses(office):
    await office.say("mei", "报销打车费86元")
    assert (await office.say("mei", "算了")).text("mei") == "已取消“费用报销”，未执行任何操作。"
    await office.say("tom", "I want to claim an expense")
    assert "expired" in (await office.wait("3d")).text("tom")
    assert sorted(run.status for run in await office.runs()) == ["expired", "withdrawn"]


async def test_other_currency_is_refused_with_the_accepted_ones(office):
    assert "USD is not accepted. Please use CNY, GBP." in (await office.say("tom", "Reimburse my taxi, $50")).text(
        "tom"
    )


async def test_chatter_starts_nothing_and_is_shown_what_can_be_asked(office):
    assert "“帮助”" in (await office.say("mei", "你好")).text("mei")
    assert "I need £42.50 back" in (await office.say("tom", "Order me a pony")).text("tom")
    assert await office.runs() == []


async def test_a_question_of_how_starts_nothing_and_its_button_keeps_its_values(office):
    assert "tom" in (await office.say("tom", "I paid £30 for a taxi, how do I claim it?")).cards("answer")
    assert await office.runs() == []
    assert understood(await office.click("tom", "start"), "tom")[:2] == ["£30.00", "Taxi"]


async def test_own_workflow_with_text_and_number_inputs_reads_without_confirmation(starter, backend):
    starter.http_tool("stock", f"{backend.url}/stock")
    backend.script("/stock", {"items": 7})
    starter.write(
        "workflows/stock.yaml",
        """
        name: stock
        title: Stock check
        role: it
        examples: [check the stock level, is a SKU in stock, 查库存, look up warehouse inventory]
        inputs:
          sku: {type: text, label: SKU}
          boxes: {type: number, label: Boxes, default: 1}
        tasks:
          look: {tool: stock, args: {sku: "{{ sku }}", boxes: "{{ boxes }}"}}
        done: "{{ sku }}: {{ tasks.look.items }} left"
        """,
    )
    async with open_office(starter) as office:
        assert "Only people with the role “it”" in (await office.say("tom", "check the stock level")).text("tom")
        assert "SKU?" in (await office.say("sam", "check the stock level of 3")).text("sam")
        assert "{{ 7*7 }}-A: 7 left" in (await office.say("sam", "{{ 7*7 }}-A")).text("sam")
    assert backend.received[0].query == [("sku", "{{ 7*7 }}-A"), ("boxes", "3")]


@pytest.mark.parametrize(
    ("text", "becomes"),
    [
        ("it was yesterday", ["£20.00", "Taxi", "Mon 14 Dec 2026"]),
        ("the amount is £25, not £20", ["£25.00", "Taxi", "Tue 15 Dec 2026"]),
        ("不是20，其实是68", ["£68.00", "Taxi", "Tue 15 Dec 2026"]),
        ("sorry I'm in a meeting until 3", None),
        ("不是昨天", None),
        ("Sorry, one more: please reimburse £35 for lunch", None),
    ],
)
async def test_only_a_correction_changes_the_open_draft(office, text, becomes):
    await office.say("tom", "Claim £20 for a taxi")
    heard = await office.say("tom", text)
    assert (understood(heard, "tom") if heard.outcomes() else None) == becomes


async def test_cancel_after_submitting_does_not_pretend_with_an_older_draft(office):
    await office.say("mei", "报销打车费86元")
    await office.submit("mei", "报销打车费86元")
    assert "已提交" in (await office.say("mei", "取消")).text("mei")
    assert sorted(run.status for run in await office.runs()) == ["draft", "running"]


@pytest.mark.parametrize(("decision", "in_the_group"), [("approve", "has been paid"), ("reject", None)])
async def test_public_workflow_shows_only_its_result_in_the_group(starter, decision, in_the_group):
    starter.edit("workflows/expense.yaml", "scopes:", "public: true\nscopes:")
    async with open_office(starter) as office:
        assert "in private" in (await office.do({"as": "tom", "say": "Reimburse my taxi, £18", "in": "team"})).text(
            "team"
        )
        await office.click("tom", "confirm")
        heard = await office.click("jun", decision, reason="a private matter")
    assert in_the_group in heard.text("team") if in_the_group else heard.text("team") == ""
    assert (in_the_group or "a private matter") in heard.text("tom")


async def test_second_request_in_few_words_is_not_a_correction_of_the_one_under_way(office):
    await office.submit("tom", "annual leave on 3 February 2027")
    assert "tom" in (await office.say("tom", "annual leave on 4 February 2027")).cards("confirmation")
    await office.click("tom", "confirm")
    assert "already submitted" in (await office.say("tom", "no, 5 February 2027")).text("tom")


async def test_day_of_leave_is_not_a_correction_of_a_claims_date(office):
    await office.say("tom", "Reimburse my taxi, £18")
    assert (
        "Annual leave" in (await office.say("tom", "annual leave on 4 February 2027")).cards("confirmation")["tom"].text
    )


async def test_draft_is_planned_anew_if_the_requesters_row_has_changed_what_the_rules_ask(starter):
    rule = """
        @prefix : <urn:company#> . @prefix er: <urn:errand:vocabulary#> .
        :NewAddress a er:Rule ; er:workflow "expense" ; er:because "A new address is checked." ;
          er:when [ er:requester "email" ; er:equals "new@example.com" ] ;
          er:adds [ er:task "check" ; er:approver "ceo" ; er:after "manager_approval" ; er:before "pay" ] .
    """
    starter.write("rules/address.ttl", rule)
    async with open_office(starter) as office:
        await office.say("tom", "Reimburse my taxi, £18")
        directory = office.chat.company.workspace.directory
        starter.edit("people.csv", directory.get("tom").email, "new@example.com")
        # As the server does while another file of the workspace is broken.
        directory.replace(read_workspace(starter.root).directory)
        await office.click("tom", "confirm")
        (run,) = await office.runs()
    assert (run.status, "check" in [task.task_id for task in run.plan.tasks]) == ("draft", True)
