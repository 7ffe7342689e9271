"""A pytest plugin that does once what a thousand tests would each do again from the same inputs.

Only pytest's own process is changed. The commands and servers that tests start do all of this for themselves.
"""

import functools

import pytest

import bot.company
from config import catalogues, file_checks, files
from engine.nlp import classifier
from engine.orchestrator.routing import masking
from engine.orchestrator.routing.training import Trainer


def remembering(function, key_of):
    """A key of None means that the call is always made."""
    results = {}

    def remembered(*arguments):
        key = key_of(*arguments)
        if key is None:
            return function(*arguments)
        if key not in results:
            results[key] = function(*arguments)
        return results[key]

    return remembered


def rules_key(sources, cache):
    return *sources.items(), *catalogues.languages()


def training_key(trainer):
    return None if trainer.embedder or trainer.learned else trainer.material()


REMEMBERING = [
    (bot.company, "RuleBook", remembering(bot.company.RuleBook, rules_key)),
    (Trainer, "train", remembering(Trainer.train, training_key)),
    # A test that edits one workflow leaves the starter's other phrases as they were.
    (masking, "without_figures", functools.cache(masking.without_figures)),
    (classifier, "character_grams", functools.cache(classifier.character_grams)),
    (classifier, "word_grams", functools.cache(classifier.word_grams)),
    (files, "decode", functools.cache(files.decode)),
    (file_checks, "yaml_slips", functools.cache(file_checks.yaml_slips)),
]


@pytest.fixture(autouse=True)
def _reuse(request, monkeypatch):
    if not request.node.get_closest_marker("no_reuse"):
        for owner, name, remembered in REMEMBERING:
            monkeypatch.setattr(owner, name, remembered)
