"""A pytest plugin that does once what a thousand tests would each do again from the same inputs.

Only pytest's own process is changed. The commands and servers that tests start do all of this for themselves.
"""

import functools

import pytest

import bot.company
from config import catalogues, file_checks, files
from engine.orchestrator.routing.router import Router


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


def router_key(router):
    if router._embedder or router._learned:
        return None
    workflows = [
        (name, job.title.variants, job.examples, job.not_examples, job.keywords)
        for name, job in router._workflows.items()
    ]
    return repr((workflows, [(term.words, name) for term, name in router._class_of.items()]))


REMEMBERING = [
    (bot.company, "RuleBook", remembering(bot.company.RuleBook, rules_key)),
    (Router, "_train", remembering(Router._train, router_key)),
    (files, "decode", functools.cache(files.decode)),
    (file_checks, "yaml_slips", functools.cache(file_checks.yaml_slips)),
]


@pytest.fixture(autouse=True)
def _reuse(request, monkeypatch):
    if not request.node.get_closest_marker("no_reuse"):
        for owner, name, remembered in REMEMBERING:
            monkeypatch.setattr(owner, name, remembered)
