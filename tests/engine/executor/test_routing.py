import json
import random
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from config.language_model import Routing
from config.tools.base import ToolSpec
from engine.contracts.selection import Candidate, Lesson, Need, Selection
from engine.executor.routing.chooser import Chooser
from engine.executor.routing.similarity import LEARNED_PER_TOOL
from engine.nlp.embeddings import Embedder, open_embedder
from tests.benchmarks import tool_routing
from tests.benchmarks.tool_simulation import simulate


def tool(name, description, effect="read", **more):
    return ToolSpec(name=name, description=description, kind="http", effect=effect, **more)


STOCK = tool("stock", "Stock level of a SKU", tags=["erp", "stock"], examples=["how many are left", "查库存"])
ORDERS = tool("orders", "Lists a customer's orders", tags=["erp"], examples=[{"args": {"customer": 1}}])
WEATHER = tool("weather", "Weather forecast for a city")
OFFICE = [STOCK, ORDERS, WEATHER]
READERS = [tool(name, "Reads the amount from an invoice") for name in ("alpha", "bravo")]
READ = "read the invoice amount"


def choose(tools, text, rates=None, lessons=(), embedder=None, **need):
    eligible = dict.fromkeys((one.name for one in tools), 1.0) if rates is None else rates
    return Chooser(tools, embedder, lessons).choose(Need(text=text, **need), eligible)


def outcome(selection):
    return selection.tool, selection.decided_by


def offered(selection):
    return [one.tool for one in selection.candidates]


def lesson(name, text=READ, succeeded=True, success_rate=1.0, **need):
    chosen = Candidate(tool=name, similarity=0.5, success_rate=success_rate, context=0.5, score=0.5)
    return Lesson(need=Need(text=text, **need), chosen=chosen, succeeded=succeeded)


@pytest.mark.parametrize("mode", ["rules", "model"])
def test_the_one_tool_with_every_tag_is_chosen_whatever_the_words(mode):
    selection = choose(OFFICE, "weather forecast", tags=["erp", "stock"], mode=mode)
    assert (outcome(selection), offered(selection)) == (("stock", "tag"), ["stock"])


def test_tags_that_several_have_narrow_the_field():
    assert outcome(choose(OFFICE, "this customer's orders", tags=["erp"])) == ("orders", "weights")
    selection = choose(OFFICE, "weather forecast", tags=["erp"])
    assert (selection.tool, set(offered(selection))) == (None, {"stock", "orders"})


def test_tags_that_no_tool_has_leave_it_to_similarity():
    assert outcome(choose(OFFICE, "weather forecast", tags=["sky"])) == ("weather", "weights")


def test_rules_never_choose_by_similarity():
    several = choose(OFFICE, "stock level", tags=["erp"], mode="rules")
    assert (outcome(several), offered(several)) == ((None, "unsure"), ["stock", "orders"])
    assert outcome(choose(OFFICE, "stock level", mode="rules")) == (None, "unsure")
    assert choose(OFFICE, "stock level", tags=["sky"], mode="rules") == Selection(tool=None, decided_by="nothing_fits")


def test_a_person_always_chooses_among_three_at_most():
    selection = choose([*OFFICE, *READERS], "stock level", mode="person")
    assert (outcome(selection), offered(selection)[0], len(selection.candidates)) == ((None, "person"), "stock", 3)
    assert outcome(choose(OFFICE, "stock level", tags=["stock"], mode="person")) == (None, "person")


@pytest.mark.parametrize("text", ["Stock level of A-17", "how many are left?", "帮我查一下庫存"])
def test_a_need_finds_its_tool_by_description_or_example(text):
    selection = choose(OFFICE, text, {"stock": 0.7, "orders": 1.0, "weather": 1.0})
    assert outcome(selection) == ("stock", "weights")
    scores = [one.score for one in selection.candidates]
    assert 1 >= scores[0] > scores[1] >= scores[2] >= 0
    assert selection.candidates[0].success_rate == 0.7


def test_a_name_counts_as_words():
    assert choose([*OFFICE, tool("getExchangeRate", "v2")], "exchange rate").tool == "getExchangeRate"


def test_a_tool_that_is_not_eligible_is_neither_chosen_nor_offered():
    selection = choose(OFFICE, "stock level", {"orders": 1.0, "gone": 1.0}, tags=["stock"])
    assert (outcome(selection), offered(selection)) == ((None, "unsure"), ["orders"])


def test_with_no_eligible_tool_nothing_fits():
    assert choose([], "stock") == choose(OFFICE, "stock", {}) == Selection(tool=None, decided_by="nothing_fits")


@pytest.mark.parametrize(
    "text", ["can you book me a flight to the coast", "订机票", "", " 42 ?", "\0", "x" * 1_000_000], ids=len
)
def test_the_only_tool_is_not_given_a_need_unlike_it(text):
    selection = choose([STOCK], text)
    assert (outcome(selection), offered(selection)) == ((None, "unsure"), ["stock"])


def test_one_tool_or_two_hundred():
    assert choose([STOCK], "stock level").tool == "stock"
    chance = random.Random(0)
    words = ["".join(chance.choices("bcdfgklmnprstaeiou", k=7)) for _ in range(200)]
    tools = [tool(f"t{at}", f"Looks up {word}") for at, word in enumerate(words)]
    assert choose(tools, f"find the {words[123]}").tool == "t123"


def test_health_does_not_settle_which_of_two_jobs_is_meant():
    tools = [tool("flights", "Searches flight tickets"), tool("trains", "Searches train tickets")]
    selection = choose(tools, "search tickets", {"flights": 0.65, "trains": 1.0})
    assert (outcome(selection), set(offered(selection))) == ((None, "unsure"), {"flights", "trains"})


@pytest.mark.parametrize(("rates", "healthier"), [((0.7, 1.0), "bravo"), ((1.0, 0.7), "alpha")])
def test_of_two_look_alikes_the_healthier_is_chosen(rates, healthier):
    assert outcome(choose(READERS, READ, dict(zip(("alpha", "bravo"), rates, strict=True)))) == (healthier, "weights")


def test_a_look_alike_that_the_need_singles_out_is_not_swapped_for_a_healthier():
    tools = [tool(side, f"Monthly sales figures and totals by product, {side} region") for side in ("north", "south")]
    assert choose(tools, "sales in the north", {"north": 0.9, "south": 1.0}).tool == "north"


def test_writes_are_interchangeable_only_as_a_declared_backup():
    first, second = (tool(name, "Pays a supplier", "write") for name in ("bank_1", "bank_2"))
    rates = {"bank_1": 0.7, "bank_2": 1.0}
    assert outcome(choose([first, second], "pay the supplier", rates)) == (None, "unsure")
    assert choose([first.model_copy(update={"fallback": "bank_2"}), second], "pay the supplier", rates).tool == "bank_2"


def test_an_attachment_goes_to_the_tool_that_accepts_it():
    tools = [one.model_copy(update={"accepts": [kind]}) for one, kind in zip(READERS, ("pdf", "image"), strict=True)]
    rates = {"alpha": 1.0, "bravo": 0.65}
    assert choose(tools, READ, rates, files=["pdf"]).tool == "alpha"
    assert choose(tools, READ, rates, files=["image"]).tool == "bravo"
    assert outcome(choose(tools, READ, files=["spreadsheet"])) == (None, "unsure")


def test_only_the_newest_successes_teach_a_tool_new_words():
    text = "will I get soaked tomorrow"
    assert choose(OFFICE, text, lessons=[lesson("weather", text, succeeded=False), lesson("gone", text)]).tool is None
    taught = [lesson("weather", text)]
    assert choose(OFFICE, text, lessons=[*taught, *[lesson("weather", "umbrella")] * 20]).tool == "weather"
    newer = [lesson("weather", f"umbrella {count}") for count in range(LEARNED_PER_TOOL)]
    assert choose(OFFICE, text, lessons=taught + newer).tool is None


def hidden_weakness(count):
    """alpha fails on images and bravo on PDFs, and neither says so."""
    chance = random.Random(0)
    calls = [(chance.choice(["alpha", "bravo"]), chance.choice(["pdf", "image"])) for _ in range(count)]
    return [
        lesson(name, succeeded=chance.random() < (0.95 if (name == "alpha") == (kind == "pdf") else 0.2), files=[kind])
        for name, kind in calls
    ]


def test_the_ranker_takes_over_once_it_beats_the_weights_and_always_gives_the_same():
    assert choose(READERS, READ, lessons=hidden_weakness(50), files=["pdf"]).decided_by == "weights"
    for kind, name in {"pdf": "alpha", "image": "bravo"}.items():
        first, again = (choose(READERS, READ, lessons=hidden_weakness(300), files=[kind]) for _ in range(2))
        assert outcome(first) == (name, "ranker")
        assert first == again


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("chance_at", [lambda rate: 0.7, lambda rate: 1, lambda rate: 0, lambda rate: rate])
def test_the_ranker_is_not_adopted_when_lessons_hold_nothing_that_the_weights_lack(chance_at, seed):
    chance = random.Random(seed)
    lessons = [
        lesson(chance.choice(["alpha", "bravo"]), succeeded=chance.random() < chance_at(rate), success_rate=rate)
        for rate in [chance.random() for _ in range(300)]
    ]
    assert choose(READERS, READ, lessons=lessons).decided_by == "weights"


def test_among_flaky_look_alikes_the_ranker_finishes_more_than_similarity_alone():
    alone, ranked = (simulate(policy, seed=0, tasks=600) for policy in ("similarity", "ranker"))
    assert ranked["ranker"] > 0
    assert ranked["finished"] > alone["finished"]


class Recording(Embedder):
    """Gives each text a random direction."""

    def __init__(self, cache_file):
        super().__init__("random", cache_file)
        self.texts = []

    def embed(self, texts):
        self.texts += texts
        vectors = np.array([np.random.default_rng(zlib.crc32(text.encode())).normal(size=256) for text in texts])
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


@pytest.mark.semantic
def test_each_text_is_embedded_once_across_threads_and_changes_and_none_reaches_the_disk(tmp_path):
    embedder, need, eligible = Recording(tmp_path / "vectors.npz"), Need(text="查库存"), {"stock": 1.0, "orders": 1.0}
    chooser = Chooser([STOCK], embedder)
    assert embedder.texts == []
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: chooser.choose(need, eligible).tool, range(8))) == {"stock"}
    assert embedder.texts.count("how many are left") == 1

    embedder.texts.clear()
    changed = chooser.with_lessons([lesson("stock", "any blue ones")]).with_tools([STOCK, ORDERS])
    assert changed.choose(need, eligible).tool == "stock"
    assert embedder.texts == ["any blue ones", "orders", "orders: Lists a customer's orders", "查库存"]
    assert list(tmp_path.iterdir()) == []


def test_a_model_that_cannot_be_loaded_leaves_spelling():
    broken = Embedder("missing", None)
    broken.problem = "It cannot be loaded."
    assert choose(OFFICE, "stock level", embedder=broken) == choose(OFFICE, "stock level")


@pytest.mark.semantic
def test_the_default_model_finds_a_tool_by_meaning(tmp_path):
    embedder = open_embedder(Routing(), tmp_path)
    assert choose(OFFICE, "城市天气预报").tool is None
    assert choose(OFFICE, "城市天气预报", embedder=embedder).tool == "weather"
    assert choose([STOCK], "book me a flight", embedder=embedder).tool is None


def test_the_benchmark_counts_right_wrong_and_out_of_scope_rows(tmp_path, monkeypatch, capsys):
    files = {
        "tools": [{"label": one.name, "description": one.description} for one in OFFICE],
        "train": [{"text": "umbrella", "label": "weather"}],
        "dev": [
            {"text": "umbrella", "label": "weather"},
            {"text": "stock level", "label": "orders"},
            {"text": "订机票", "label": "oos"},
        ],
    }
    for name, rows in files.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    monkeypatch.setattr("sys.argv", ["tool_routing", str(tmp_path), "--model", "none"])
    tool_routing.main()
    figures = "top 1 50.0%, top 3 100.0%, acts 100.0%, precision 50.0%, acts out of scope 0.0%"
    assert f"3 tools, lexical (2 + 1 rows): {figures}" in capsys.readouterr().out
