import random
from concurrent.futures import ThreadPoolExecutor
from string import ascii_lowercase

import pytest

from bot.company import load_company
from config.scaffold import create_workspace
from config.workflows import Workflow
from engine.orchestrator.routing.router import MAX_LEARNED, Route, Router
from ontology.rules import RuleBook
from tests.support.office import NOW

RULES = RuleBook({})


def workflow(name, *examples, **more):
    return Workflow(name=name, title=name, examples=list(examples), tasks={"do": {"tool": "do"}}, **more)


def router_of(*workflows, **more):
    return Router({one.name: one for one in workflows}, RULES, **more)


DESK = workflow("desk", "book a desk", "reserve a desk for me", "I need a desk by the window", "订一个工位")
ROOM = workflow("room", "book a room", "reserve a room for me", "I need a room with a screen", "订一个会议室")
BALANCE = workflow("balance", "how many points do I have?", "what is my points balance", "我还有多少积分")


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    root = tmp_path_factory.mktemp("routing") / "workspace"
    create_workspace(root, NOW)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ERRAND_ROUTING__MODEL", "none")
        return load_company(root).dialogue.router


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("can you reimburse my taxi?", "expense"),
        ("能帮我报销一下吗", "expense"),
        ("報銷計程車費２００元", "expense"),
        ("报 销 住 宿 费 600 元", "expense"),
        ("my flight was cancelled, claim hotel £80", "expense"),
        ("reimburse my taxi, which was £18", "expense"),
        ("when I was away I spent £12 on a cab", "expense"),
        ("下周二请假两天", "leave"),
        ("明天不来了，请个事假", "leave"),
        ("is it ok if I take Friday off?", "leave"),
        ("给李雷办入职", "onboarding"),
        # Each has the words of another job too.
        ("出差的打车费报销，120元", "expense"),
        ("报销加班餐费35元", "expense"),
        ("上周去北京出差的酒店1200元报一下", "expense"),
        ("did 3 extra hours last night from 7", "overtime"),
        ("book Friday off", "leave"),
        ("CRM access for 2 hours", "access"),
        ("the CRM is down", "it_ticket"),
        # A remark and a negation in form, and faults in fact.
        ("the wifi is so slow", "it_ticket"),
        ("VPN连不上了", "it_ticket"),
        ("打印机卡纸，一直报错，谁来看看", "it_ticket"),
        ("我鼠标又坏了，帮我报修", "it_ticket"),
        ("邮箱收不到附件，对方说发了两遍我都没看到", "it_ticket"),
        # No keyword, but all that the job needs.
        ("London to Oslo 20-22 January for a customer workshop", "trip"),
    ],
)
def test_requests_are_acted_on_however_polite(router, text, name):
    assert router.route(text) == Route("act", [name])


def test_part_of_a_phrasal_verb_is_no_keyword(router):
    assert router.named_in("the project kicks off on Monday") == []
    assert router.named_in("I never clocked off on Monday") == ["clock_fix"]
    assert router.named_in("I'm off on Monday") == ["leave"]


def test_a_keyword_that_runs_into_another_workflows_is_none(router):
    assert router.named_in("帮我报修") == ["it_ticket"]
    assert router.named_in("帮我报一下") == ["expense"]


def test_a_sum_alone_offers_the_workflows_that_take_one(router):
    route = router.route("£18")
    assert (route.outcome, sorted(route.workflows)) == ("ask", ["expense", "purchase"])


@pytest.mark.parametrize("text", ["I left my laptop at home", "can you share your screen", "我带笔记本过去"])
def test_an_everyday_keyword_alone_starts_no_workflow_that_takes_any_message(router, text):
    assert router.named_in(text) == ["it_ticket"]
    assert router.route(text).outcome != "act"


@pytest.mark.parametrize(
    "text",
    [
        *("how do expenses work?", "年假怎么算", "报销批了吗", "报销要发票吗", "expense policy", "年假余额"),
        *("不用报销了", "我不请假了", "别报销了", "cancel my leave", "I don’t need to claim the taxi"),
        *("my leave was great", "thanks for approving my leave", "报销系统太难用了", "Sam is off tomorrow"),
        *("don't claim the hotel, £90", "先订酒店，回头再报销", "please water my plants"),
        *("hello", "water the plants", "the coffee machine is broken", "86", "😀", ""),
    ],
)
def test_questions_negations_and_small_talk_are_refused(router, text):
    assert router.route(text) == Route("refuse")


@pytest.mark.parametrize("text", ["£12 for pizza during overtime last night", "北京出差打车花了90", "昨天出差吃饭120"])
def test_a_sum_of_money_is_not_dropped_for_a_keyword(router, text):
    assert router.route(text).workflows[0] == "expense"


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("I paid £20 for a taxi, how do I claim it?", ["expense"]),
        ("打车能报销吗", ["expense"]),
        ("who has to sign off my holiday?", ["leave"]),
        ("我的假批了吗", ["leave"]),
        ("how many are still waiting for approval?", []),
        ("谁还没批", []),
    ],
)
def test_a_question_starts_nothing_and_its_topic_is_found_by_its_subject(router, text, topics):
    assert (router.route(text), router.topics(text)) == (Route("refuse"), topics)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("£20", True), ("下周三到周五", True), ("3 days", True), ("taxi", True), ("下周一请假三天", False)],
)
def test_values_alone_are_told_from_words(router, text, expected):
    assert router.is_only_values(text) is expected


def test_a_workflow_whose_examples_are_questions_is_started_by_one():
    router = router_of(DESK, BALANCE)
    assert router.route("how many points have I got?") == Route("act", ["balance"])
    assert router.route("how do I reserve a desk?") == Route("refuse")


def test_news_of_a_job_starts_it_only_if_its_examples_are_news_too():
    asked = ["book my sabbatical", "I want to take a sabbatical", "please apply for a sabbatical for Priya"]
    told = ["Tom is on sabbatical", "Mei has gone on sabbatical"]
    for examples, started in ((asked, []), (asked + told, ["away"])):
        router = router_of(workflow("away", *examples, keywords=["sabbatical"]))
        assert router.route("Priya is on sabbatical").workflows == started


def test_a_rare_question_among_the_examples_is_not_refused():
    desk = workflow("desk", *DESK.examples, "get me a desk", "how do I get a desk?")
    assert router_of(desk).route("how do I get a desk?").workflows == ["desk"]


def test_a_job_that_is_far_from_office_talk_is_judged_by_its_own_examples():
    music = workflow("music", "play Blue Train", "play some jazz", "shuffle my playlist", "播放爵士乐", "next song")
    router = router_of(music, DESK)
    for text in ("play Kind of Blue", "播放摇滚乐", "shuffle the jazz playlist"):
        assert router.route(text).workflows == ["music"], text
    assert router.route("thanks, that jazz was great") == Route("refuse")


def test_a_request_that_fits_two_workflows_offers_both():
    route = router_of(DESK, ROOM, BALANCE).route("reserve for me")
    assert (route.outcome, sorted(route.workflows)) == ("ask", ["desk", "room"])


def test_one_workflow_is_not_the_answer_to_everything():
    router = router_of(DESK)
    assert router.route("please book a desk") == Route("act", ["desk"])
    assert router.route("water the plants") == Route("refuse")


def test_no_workflows_means_refusal():
    assert router_of().route("book a desk") == Route("refuse")


def test_stock_small_talk_gives_way_to_a_workflow():
    repair = workflow("repair", "my laptop is broken", "fix my screen", "the keyboard has died")
    assert router_of(repair, DESK).route("my laptop is broken") == Route("act", ["repair"])


def test_not_examples_hold_a_workflow_back():
    wary = workflow("desk", *DESK.examples, not_examples=["book a desk repair"])
    assert router_of(DESK).route("book a desk repair").outcome == "act"
    assert router_of(wary).route("book a desk repair").outcome == "refuse"


def test_not_examples_do_not_hold_back_another_workflow_whose_keyword_they_have():
    wary = workflow("desk", *DESK.examples, not_examples=["book a room"])
    room = workflow("room", *ROOM.examples[1:], keywords=["room"])
    assert router_of(wary, room).route("book a room") == Route("act", ["room"])


def test_the_newest_learned_examples_count():
    def route(*learned):
        return router_of(DESK, ROOM, learned={"desk": learned, "removed": ["anything"]}).route("hotseat upstairs")

    assert route() == Route("refuse")
    assert route("hotseat upstairs") == Route("act", ["desk"])
    assert route("hotseat upstairs", *["book a desk"] * MAX_LEARNED) == Route("refuse")


def test_learning_cannot_make_a_question_a_request():
    router = router_of(DESK, learned={"desk": ["how do I book a desk?"] * 5})
    assert router.route("how do I book a desk?") == Route("refuse")


def test_threads_may_share_an_untrained_router():
    router = router_of(DESK, ROOM)
    with ThreadPoolExecutor(4) as pool:
        routes = list(pool.map(router.route, ["book a desk", "book a room"] * 4))
    assert routes == [Route("act", ["desk"]), Route("act", ["room"])] * 4


def test_150_workflows_are_told_apart():
    dice = random.Random(0)
    nouns = ["".join(dice.choices(ascii_lowercase, k=8)) for _ in range(150)]
    router = router_of(*(workflow(noun, f"order a {noun}", f"I need a {noun}", f"get a new {noun}") for noun in nouns))
    assert [router.route(f"order me a new {noun}").workflows for noun in nouns] == [[noun] for noun in nouns]
