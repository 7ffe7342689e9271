"""A pytest plugin that does once what a thousand tests would each do again from the same inputs.

Results are remembered only in pytest's own process. The commands and servers that it forks share just the caches.
"""

import functools
import os
import tempfile

import pytest

import bot.company
from config import catalogues, definitions, file_checks, files, input_types
from engine.nlp import classifier
from engine.orchestrator.routing import masking
from engine.orchestrator.routing.training import Trainer
from tests.support import shared_cache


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


def listing(generator):
    return lambda *arguments: list(generator(*arguments))


def vocabulary():
    """Some tests add a language or a type of input, which changes what a file means."""
    return *catalogues.languages(), *input_types.specs().values()


def definition_key(model, data, origin):
    """`parse_yaml` is remembered too, so one text always has the same origin."""
    return model, id(origin), vocabulary()


def checks_key(workspace, rulebook, catalog):
    environment = [item for item in os.environ.items() if item[0] != "PYTEST_CURRENT_TEST"]
    given = workspace.settings, workspace.settings_origin, list(workspace.directory), workspace.phrases, environment
    return workspace.definitions.snapshot, repr(given), vocabulary()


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
    (file_checks, "_commented_out", functools.cache(listing(file_checks._commented_out))),
    (definitions, "parse_yaml", functools.cache(definitions.parse_yaml)),
    (definitions, "validated", remembering(definitions.validated, definition_key)),
    (bot.company, "workflow_problems", remembering(listing(bot.company.workflow_problems), checks_key)),
]


def pytest_configure(config):
    shared_cache.share_caches()
    # The workers of pytest-xdist inherit it.
    if shared_cache.VARIABLE not in os.environ:
        folder = tempfile.TemporaryDirectory(prefix="errand-tests-")
        config.add_cleanup(folder.cleanup)
        os.environ[shared_cache.VARIABLE] = folder.name


@pytest.fixture(autouse=True)
def _reuse(request, monkeypatch):
    if request.node.get_closest_marker("no_reuse"):
        monkeypatch.delenv(shared_cache.VARIABLE)
    else:
        for owner, name, remembered in REMEMBERING:
            monkeypatch.setattr(owner, name, remembered)
