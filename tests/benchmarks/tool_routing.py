"""How often the right tool ranks first, and how often it is chosen without asking.

    python -m tests.benchmarks.tool_routing DATA_DIR [--cross-validate] [--model NAME]

DATA_DIR has tools.jsonl ({label, description}), and train.jsonl and dev.jsonl ({text, label}). The training rows become
the tools' examples. Rows whose label is not among the tools are out of scope.
"""

import argparse
import json
import math
import random
import re
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from config.language_model import Routing
from config.tools.base import ToolSpec
from engine.contracts.selection import Need
from engine.executor.routing.chooser import Chooser
from engine.executor.routing.wording import spelt_out
from engine.nlp.embeddings import Embedder

DRAW = 37
SEEDS = range(5)


class Remembering(Embedder):
    """Each text comes up in many trials."""

    def __init__(self, source):
        super().__init__(source, None)
        self.known = {}

    def embed(self, texts):
        if missing := [text for text in texts if text not in self.known]:
            if (vectors := super().embed(missing)) is None:
                raise SystemExit(self.problem)
            self.known.update(zip(missing, vectors, strict=True))
        return np.array([self.known[text] for text in texts])


def read(file):
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def name_of(label):
    return re.sub(r"\W", "_", label)


def specs(tools, rows):
    return [
        ToolSpec(
            name=name_of(tool["label"]),
            description=tool["description"],
            kind="http",
            effect="read",
            examples=[row["text"] for row in rows if row["label"] == tool["label"]],
        )
        for tool in tools
    ]


def by_chooser(tools, embedder):
    chooser, eligible = Chooser(tools, embedder), {tool.name: 1.0 for tool in tools}

    def route(text):
        selection = chooser.choose(Need(text=text), eligible)
        return [one.tool for one in selection.candidates], selection.tool

    return route


def keywords(text):
    pairs = [first + second for run in re.findall(r"[\u4e00-\u9fff]+", text) for first, second in pairwise(run)]
    return {*re.findall(r"[a-z]+", text.lower()), *pairs}


def by_keywords(tools):
    """Most shared words or pairs of Chinese characters. It acts unless there is a tie."""
    words = {
        tool.name: keywords(" ".join([tool.name, tool.description, *(one.need for one in tool.examples)]))
        for tool in tools
    }

    def route(text):
        said = keywords(text)
        shared = Counter({name: len(said & known) for name, known in words.items()})
        (first, most), (_, second) = shared.most_common(2)
        return [name for name, _ in (+shared).most_common(3)], first if most > second else None

    return route


def by_regression(tools, embedder):
    """The baseline for ranking: logistic regression on TF-IDF joined to the embedding. It never acts."""
    labelled = [
        (text, tool.name)
        for tool in tools
        for text in (f"{spelt_out(tool.name)}: {tool.description}", *(one.need for one in tool.examples))
    ]
    texts, names = zip(*labelled, strict=True)
    spelling = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True).fit(texts)

    def features(texts):
        return hstack([spelling.transform(texts), csr_array(embedder.embed(texts))])

    model = LogisticRegression(C=30, max_iter=1000).fit(features(texts), names)
    weights = np.ascontiguousarray(model.coef_.T)
    return lambda text: (
        list(model.classes_[np.argsort(-(features([text]) @ weights + model.intercept_)[0])[:3]]),
        None,
    )


def folds(rows):
    """Each holds out one example of every tool."""
    seen, by_place = Counter(), defaultdict(list)
    for row in rows:
        by_place[seen[row["label"]]].append(row)
        seen[row["label"]] += 1
    return [([row for row in rows if row not in held], held) for held in by_place.values()]


def tally(route, tools, rows):
    labels, counts = {tool["label"] for tool in tools}, Counter()
    for row in rows:
        ranking, chosen = route(row["text"])
        right, acted = name_of(row["label"]), chosen is not None
        if row["label"] not in labels:
            counts.update(outside=1, outside_acts=acted)
            continue
        counts.update(rows=1, top1=right in ranking[:1], top3=right in ranking, acts=acted, right=chosen == right)
        counts.update(asks=not acted, offered=not acted and right in ranking)
    return counts


FIGURES = {
    "top 1": ("top1", "rows"),
    "top 3": ("top3", "rows"),
    "acts": ("acts", "rows"),
    "precision": ("right", "acts"),
    "offered when asking": ("offered", "asks"),
    "acts out of scope": ("outside_acts", "outside"),
}


def report(title, counts):
    shares = {name: counts[part] / (counts[whole] or math.nan) for name, (part, whole) in FIGURES.items()}
    figures = ", ".join(f"{name} {share:.1%}" for name, share in shares.items() if not math.isnan(share))
    print(f"{title} ({counts['rows']} + {counts['outside']} rows): {figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cross-validate", action="store_true", help="test on train.jsonl, and leave dev.jsonl unread")
    parser.add_argument("--model", default=Routing().model, help="`none` for a base install")
    options = parser.parse_args()

    tools, train = read(options.data / "tools.jsonl"), read(options.data / "train.jsonl")
    splits = folds(train) if options.cross_validate else [(train, read(options.data / "dev.jsonl"))]
    routers = {"keywords": by_keywords, "lexical": lambda tools: by_chooser(tools, None)}
    if options.model != "none":
        embedder = Remembering(options.model)
        embedder.embed([row["text"] for _, rows in splits for row in rows])
        routers["semantic"] = lambda tools: by_chooser(tools, embedder)
        routers["regression"] = lambda tools: by_regression(tools, embedder)

    draws = [random.Random(seed).sample(tools, DRAW) for seed in SEEDS if len(tools) > DRAW]
    for sets in filter(None, [draws, [tools]]):
        for name, router in routers.items():
            trials = [tally(router(specs(drawn, examples)), drawn, rows) for drawn in sets for examples, rows in splits]
            report(f"{len(sets[0])} tools, {name}", sum(trials, Counter()))
            if len(trials) > 1:
                print("    top 1 of each trial:", *(f"{one['top1'] / one['rows']:.1%}" for one in trials))


if __name__ == "__main__":
    main()
