"""The only tests that need the `semantic` extra."""

import json

import pytest

from bot.cli.commands.eval_answers import evaluate_answers
from bot.cli.commands.train import TUNED_MODEL, train
from bot.cli.doctor.command import run_doctor
from bot.cli.output import CommandFailed
from bot.company import load_company
from config.language_model import Routing
from config.workflows import Workflow
from engine.nlp.embeddings import open_embedder
from engine.orchestrator.routing.router import Route, Router
from ontology.rules import RuleBook

pytestmark = pytest.mark.semantic

ENGLISH_ONLY = {
    "password": ["reset my password", "I forgot my password", "I need a new password", "change my login password"],
    "flight": ["book a flight", "I need a plane ticket", "get me a flight to Paris", "buy an airline ticket"],
}


@pytest.fixture(scope="module")
def embedder(tmp_path_factory):
    return open_embedder(Routing(), tmp_path_factory.mktemp("embedder"))


# One test, because each worker of a parallel run would load the model again.
def test_the_default_model_routes_by_meaning(embedder, starter):
    assert embedder.describe() == f"character n-grams and embeddings from {Routing().model}"

    workflows = {
        name: Workflow(name=name, title=name, examples=examples, tasks={"do": {"tool": "do"}})
        for name, examples in ENGLISH_ONLY.items()
    }
    lexical, semantic = (Router(workflows, RuleBook({}), one) for one in (None, embedder))
    for text, name in {"我忘记密码了": "password", "订一张机票": "flight"}.items():
        assert lexical.route(text) == Route("refuse")
        assert semantic.route(text).workflows[0] == name

    company = load_company(starter.root)
    router = Router(company.workspace.definitions.workflows, company.rulebook, embedder)
    expected = {
        "I need to get my money back for a keyboard I bought, 45 quid": Route("act", ["expense"]),
        "can you reimburse my taxi?": Route("act", ["expense"]),
        "能帮我报销一下吗": Route("act", ["expense"]),
        "I don't feel well, need sick leave today": Route("act", ["leave"]),
        "给李雷办入职": Route("act", ["onboarding"]),
        "how do expenses work?": Route("refuse"),
        "不用报销了": Route("refuse"),
        "the printer is jammed": Route("act", ["it_ticket"]),
        "my leave was great": Route("refuse"),
    }
    assert {text: router.route(text) for text in expected} == expected

    missing = open_embedder(Routing(model="./no-such-folder"), starter.root)
    assert missing.describe().startswith("character n-grams only")


async def test_the_reranker_has_a_say_and_one_that_cannot_be_loaded_is_told_of_and_done_without(
    embedder, starter, monkeypatch, caplog, capsys
):
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    # A tiny model that finds no passage relevant stands in for the real one, which has 470 MB.
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    doubter = BertForSequenceClassification(BertConfig(vocab_size=5, num_labels=1, **sizes))
    doubter.classifier.bias.data.fill_(-100)
    for part in (doubter, BertTokenizer()):
        part.save_pretrained(starter.root / "doubter")
    for module in ("bot.company", "bot.cli.commands.eval_answers"):
        monkeypatch.setattr(f"{module}.open_embedder", lambda *_, **__: embedder)
    (starter.root / "gym").mkdir()
    starter.write("gym/hours.md", "# Gym\nThe gym opens at 7.")
    starter.write("asked", '{"text": "when does the gym open?", "answer": "at 7"}')

    def outcome_with(reranker):
        monkeypatch.setenv("ERRAND_ROUTING__RERANKER", reranker)
        evaluate_answers(starter.root, starter.root / "gym", starter.root / "asked", as_json=True)
        counts = json.loads(capsys.readouterr().out)
        return counts["method"], counts["right"]

    assert outcome_with("./doubter") == ("BM25 and embeddings, reranked", 0)
    assert outcome_with("./no-such-folder") == ("BM25 and embeddings", 1)
    await run_doctor(starter.root, as_json=False)
    for told in (caplog.text, capsys.readouterr().out):
        assert "not reranked" in told
        assert "Set routing.reranker" in told


def test_training_draws_a_workflows_examples_together_and_always_starts_from_the_base(embedder, starter, monkeypatch):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer, models

    for name in ("clock_fix", "it_ticket", "offboarding", "overtime", "room"):
        (starter.root / f"workflows/{name}.yaml").unlink()
    with pytest.raises(CommandFailed, match="Tuning needs 10 workflows or more, and this workspace has 9"):
        train(starter.root)
    for job in "abcdefg":
        starter.write(
            f"workflows/{job}.yaml",
            f"{{name: {job}, title: T, examples: [{job}1, {job}2, {job}3], tasks: {{ok: {{approver: manager}}}}}}",
        )
    monkeypatch.setenv("ERRAND_ROUTING__MODEL", "none")
    with pytest.raises(CommandFailed, match="There is no model to tune"):
        train(starter.root)

    # A table of random word vectors stands in for the real model, which takes minutes to tune.
    words = ["?", *(job + number for job in "abcdefg" for number in "123")]
    table = StaticEmbedding(Tokenizer(models.WordLevel({word: at for at, word in enumerate(words)}, "?")), None, 32)
    SentenceTransformer(modules=[table], device="cpu").save(str(starter.root / "tiny"), create_model_card=False)
    monkeypatch.setattr("engine.nlp.fine_tuning._LEARNING_RATE", 0.1)

    def likeness(model):
        first, second = open_embedder(Routing(model=model), starter.root).embed(["a1", "a2"])
        return float(first @ second)

    def trained_from(model):
        monkeypatch.setenv("ERRAND_ROUTING__MODEL", model)
        train(starter.root)
        return likeness(TUNED_MODEL)

    tuned = trained_from("tiny")
    assert tuned > likeness("tiny")
    assert trained_from(TUNED_MODEL) == pytest.approx(tuned)
