"""Indexing time at several sizes, and the time of an answer in chat with 150 workflows and 5,000 pages.

ERRAND_ROUTING__MODEL=none python -m tests.benchmarks.answers [PAGES]

A page is a file of four sections: 400 English words or, for one in three, 700 Chinese characters. Its words are made
up, and as unevenly frequent as real ones. The starter's handbook has its words among them, so that they are not rare.
"""

import asyncio
import itertools
import random
import re
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from config.scaffold import create_workspace
from engine.answers.documents.library import Library
from engine.nlp.embeddings import Embedder
from tests.support.office import NOW, Files, open_office

WORKFLOWS, PHRASES, ROUNDS = 150, 100, 15
QUESTIONS = [
    ("tom", "what's the hotel cap in London?"),
    ("tom", "how many days of unused holiday can I carry over to next year?"),
    ("tom", "is there a pension scheme?"),
    ("mei", "差旅住宿标准是多少"),
    ("mei", "没休完的年假可以留到明年吗"),
    ("mei", "公司有没有班车"),
]
dice = random.Random(1)


def english():
    return "".join(dice.choice("bdfgklmnprstvz") + dice.choice("aeiou") for _ in range(dice.randint(2, 4)))


def chinese():
    return "".join(chr(dice.randrange(0x6400, 0x7400)) for _ in range(2))


def add_workflows(files):
    (files.root / "phrases").mkdir(exist_ok=True)
    for number in range(WORKFLOWS - len(list(files.root.glob("workflows/*.yaml")))):
        own, own_chinese = [english() for _ in range(12)], [chinese() for _ in range(12)]
        phrases = [
            f"{dice.choice(['I need', 'book', 'please'])} {' '.join(dice.sample(own, 3))}" for _ in range(PHRASES // 2)
        ]
        phrases += [
            dice.choice(["我要", "帮我", "申请"]) + "".join(dice.sample(own_chinese, 3)) for _ in range(PHRASES // 2)
        ]
        lines = [
            f"name: job{number}",
            f"title: {own[0]}",
            f"examples: {phrases[:3]}",
            "tasks: {ask: {approver: manager}}",
        ]
        files.write(f"workflows/job{number}.yaml", "\n".join(lines))
        files.write(f"phrases/job{number}.txt", "\n".join(dict.fromkeys(phrases[3:])))


def pages(files):
    real = (
        re.findall("[a-z]+", files.read("knowledge/handbook.md")),
        re.findall("[一-鿿]{2}", files.read("knowledge/员工手册.md")),
    )
    words = [[made_up() for _ in range(30_000)] for made_up in (english, chinese)]
    for made_up, known in zip(words, real, strict=True):
        for place, word in zip(dice.sample(range(3000), len(set(known))), sorted(set(known)), strict=True):
            made_up[place] = word
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, 30_001)))
    for number in itertools.count():
        vocabulary, space, stop, length = (words[1], "", "。", 17) if number % 3 == 2 else (words[0], " ", ". ", 20)
        lines = []
        for _ in range(4):
            sentences = [
                space.join(dice.choices(vocabulary, cum_weights=zipf, k=length)).capitalize() for _ in range(5)
            ]
            lines += [f"## {space.join(dice.sample(vocabulary, 2))}", stop.join(sentences) + stop]
        yield "\n".join(lines)


def timed(library):
    started = time.process_time()
    library.shelf()
    return time.process_time() - started


def with_made_up_vectors(texts_of_one_message=4):
    """With the extra, embedding every page would take half an hour. A question is still embedded by the model."""
    embed, noise = Embedder.embed, np.random.default_rng(1)

    def quickly(self, texts):
        if len(texts) <= texts_of_one_message:
            return embed(self, texts)
        vectors = noise.standard_normal((len(texts), 384), np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return patch.object(Embedder, "embed", quickly)


def time_indexing(files, most):
    folder, cache, written, texts = files.root / "knowledge", files.root / ".errand", 0, pages(files)
    for size in (most // 8, most // 4, most // 2, most):
        for number in range(written, size):
            files.write(f"knowledge/page{number}.md", next(texts))
        written, library = size, Library(folder, cache if size == most else None)
        seconds = timed(library)
        print(f"{size} pages: indexed in {seconds:.1f} s of CPU, {seconds / size * 1000:.1f} ms a page", flush=True)
    files.write("knowledge/page0.md", next(texts))
    print(f"after one edit: {timed(library):.1f} s; from the cache: {timed(Library(folder, cache)):.1f} s", flush=True)


async def time_answers(files):
    async with open_office(files) as office:
        await office.say(*QUESTIONS[0])
        clocks, times, sources = (time.perf_counter, time.process_time), [], set()
        for who, text in QUESTIONS * ROUNDS:
            started = np.array([clock() for clock in clocks])
            [post] = await office.say(who, text)
            times.append(1000 * ([clock() for clock in clocks] - started))
            sources.add(post.message.answer.source)
    assert "documents" in sources, sources
    for name, (median, p95) in zip(("elapsed", "CPU"), np.percentile(times, [50, 95], axis=0).T, strict=True):
        print(f"an answer, {name}: median {median:.0f} ms, p95 {p95:.0f} ms")


def main(root, most):
    create_workspace(root, NOW)
    files = Files(root)
    add_workflows(files)
    time_indexing(files, most)
    with with_made_up_vectors():
        asyncio.run(time_answers(files))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 5000)
