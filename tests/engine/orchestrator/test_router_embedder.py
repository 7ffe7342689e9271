"""The embedder's cache and failures, with a stand-in for the model."""

import subprocess
import sys
from zlib import crc32

import numpy as np
import pytest

from config.language_model import Routing
from config.workflows import Workflow
from engine.nlp import embeddings
from engine.nlp.embeddings import CACHE_FILE, describe_router, open_embedder
from engine.orchestrator.routing.router import Route, Router
from ontology.rules import RuleBook

EXAMPLES = ["book a desk", "reserve a desk", "i need a desk"]
DESK = {"desk": Workflow(name="desk", title="desk", examples=EXAMPLES, tasks={"do": {"tool": "do"}})}


class Model:
    def __init__(self):
        self.weights = 0
        self.seen = []

    def encode(self, texts, **_):
        self.seen += texts
        rows = np.array([np.random.default_rng([self.weights, crc32(one.encode())]).normal(size=64) for one in texts])
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.fixture
def model(monkeypatch):
    model = Model()
    monkeypatch.setattr(embeddings, "find_spec", lambda name: True)
    monkeypatch.setattr(embeddings, "_load", lambda *_: model)
    return model


def start(root, model, learned=()):
    """What the model is asked to embed by a new process that routes one message."""
    model.seen.clear()
    router = Router(DESK, RuleBook({}), open_embedder(Routing(), root), {"desk": learned})
    assert router.route("book a desk now").workflows == ["desk"]
    return set(model.seen)


def test_examples_are_embedded_once_and_peoples_words_are_never_stored(tmp_path, model):
    assert start(tmp_path, model, ["a seat for mei"]) > {*EXAMPLES, "a seat for mei"}
    again = start(tmp_path, model, ["a seat for mei"])
    assert again & {*EXAMPLES, "a seat for mei", "book a desk now"} == {"a seat for mei", "book a desk now"}
    with np.load(tmp_path / CACHE_FILE) as stored:
        assert (stored["vectors"] @ model.encode(["a seat for mei", "book a desk now"]).T).max() < 0.9


def test_new_weights_under_the_same_name_void_the_cache(tmp_path, model):
    start(tmp_path, model)
    model.weights = 1
    assert start(tmp_path, model) > set(EXAMPLES)


@pytest.mark.parametrize("keep", [0, 3, 500])
def test_a_truncated_cache_is_rebuilt(tmp_path, model, keep):
    start(tmp_path, model)
    file = tmp_path / CACHE_FILE
    file.write_bytes(file.read_bytes()[:keep])
    assert start(tmp_path, model) > set(EXAMPLES)
    assert start(tmp_path, model).isdisjoint(EXAMPLES)


def test_a_cache_that_cannot_be_written_does_not_stop_routing(tmp_path, model, caplog):
    (tmp_path / ".errand").touch()
    start(tmp_path, model)
    assert "Embeddings cannot be cached" in caplog.text


def test_a_model_that_cannot_be_loaded_is_reported_once_and_routing_goes_on(tmp_path, model, monkeypatch, caplog):
    def fail(*_):
        raise OSError("no such model")

    monkeypatch.setattr(embeddings, "_load", fail)
    embedder = open_embedder(Routing(), tmp_path)
    router = Router(DESK, RuleBook({}), embedder)
    assert [router.route(text) for text in EXAMPLES] == [Route("act", ["desk"])] * 3
    [message] = caplog.messages
    assert "no such model" in message
    assert "Set routing.model" in message
    assert embedder.describe().startswith("character n-grams only")


def test_a_folder_is_found_from_the_workspace(tmp_path, model):
    (tmp_path / "models/mini").mkdir(parents=True)
    assert open_embedder(Routing(model="models/mini"), tmp_path).source == str(tmp_path.resolve() / "models/mini")
    assert open_embedder(Routing(model="someone/mini"), tmp_path).source == "someone/mini"


def test_none_turns_embeddings_off(tmp_path, model):
    assert open_embedder(Routing(model="none"), tmp_path) is None


def test_without_the_extra_the_description_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(embeddings, "find_spec", lambda name: None)
    assert "errand-bot[semantic]" in describe_router(Routing(), open_embedder(Routing(), tmp_path))


def test_opening_an_embedder_imports_nothing_heavy():
    script = (
        "import sys; import engine.orchestrator.routing.router; from engine.nlp.embeddings import *;"
        "open_embedder(Routing(), Path()); print({'torch', 'sklearn', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
