"""The CPU time of training the router on 100 phrases for each workflow, of reading it from the cache, and of
training a tagger.

    python -m tests.benchmarks.router_training [WORKFLOWS ...]

Each made-up workflow has the phrases of one of the starter's, with a third of their words replaced by its own. So they
have real dates and amounts, and each workflow has close neighbours.
"""

import random
import re
import resource
import sys
import tempfile
import time
from pathlib import Path

import config
from config.cache import Cache
from config.phrases import Phrase, parse_phrase
from config.workflows import Workflow
from engine.nlp.tagger import Tagger
from engine.orchestrator.routing.router import Router
from ontology.rules import RuleBook

PHRASES = 100


def starter_phrases():
    for file in sorted((Path(config.__file__).parent / "starter/phrases").iterdir()):
        lines = file.read_text(encoding="utf-8").splitlines()
        yield [parse_phrase(line).text for line in lines if line and line[0] not in "#!"]


def reworded(texts, dice):
    own = {}

    def replaced(found):
        if found[0] not in own:
            english = "".join(dice.choice("bdfgklmnprstvz") + dice.choice("aeiou") for _ in range(3))
            chinese = "".join(chr(dice.randrange(0x6400, 0x7400)) for _ in range(2))
            own[found[0]] = found[0] if dice.random() > 1 / 3 else english if found[0].isascii() else chinese
        return own[found[0]]

    return [re.sub(r"(?<![(_a-z])[a-z]{4,}|[\u4e00-\u9fff]{2}", replaced, text) for text in texts]


def made_up(count):
    dice, models = random.Random(1), [texts for texts in starter_phrases() if len(texts) >= PHRASES]
    workflows, phrases = {}, {}
    for number in range(count):
        name, texts = f"job{number}", reworded(dice.sample(models[number % len(models)], PHRASES), dice)
        workflows[name] = Workflow(name=name, title=name, examples=texts[:10], tasks={"do": {"tool": "do"}})
        phrases[name] = list(map(Phrase, texts[10:]))
    return workflows, phrases


def first_route(workflows, phrases, cache):
    started = time.process_time()
    router = Router(workflows, RuleBook({}), cache=cache, phrases=phrases)
    # A short example may have none of its workflow's own words.
    assert router.route(max(workflows["job0"].examples, key=len)).ranking[0].label == "job0"
    return time.process_time() - started


def time_the_tagger():
    lines = (Path(config.__file__).parent / "starter/phrases/trip.txt").read_text(encoding="utf-8").splitlines()
    marked, dice = [line for line in lines if line and line[0] not in "#!"][:PHRASES], random.Random(1)
    Tagger.train(list(map(parse_phrase, marked[:10])), ())
    for copies in (1, 4, 16):
        texts = [text for _ in range(copies) for text in reworded(marked, dice)]
        started = time.process_time()
        Tagger.train(list(map(parse_phrase, texts)), ())
        seconds = time.process_time() - started
        print(
            f"{len(texts)} marked phrases: trained in {seconds:.1f} s ({1000 * seconds / len(texts):.1f} ms a phrase)"
        )


def main(counts):
    # Imports and patterns are paid for once, whatever the size.
    first_route(*made_up(3), None)
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            workspace, cache = made_up(count), Cache(Path(folder))
            cold, warm = first_route(*workspace, cache), first_route(*workspace, cache)
            size = sum(file.stat().st_size for file in Path(folder).iterdir()) / 1e6
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        each = 1000 * cold / count / PHRASES
        print(f"{count} workflows: trained in {cold:.1f} s ({each:.2f} ms a phrase), peak {peak:.2f} GB;", end=" ")
        print(f"read from {size:.1f} MB of cache in {warm:.2f} s", flush=True)
    time_the_tagger()


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [15, 50, 150])
