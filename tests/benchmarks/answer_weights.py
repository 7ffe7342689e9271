"""Fits the weights with which a passage is chosen or declined, and writes them into the package.

python -m tests.benchmarks.answer_weights DATA_DIR

DATA_DIR holds xquad_en, xquad_zh and tts_handbook, which docs/evaluation.md describes. It needs the `semantic` extra.
"""

import json
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from bot.cli.commands.eval_answers import holds, read_rows
from config.language_model import Routing
from engine.answers.documents.excerpts import excerpt_of
from engine.answers.documents.library import Library
from engine.answers.documents.question import read_question
from engine.answers.documents.reranker import Reranker
from engine.answers.documents.search import CLOSE, Found, reranked
from engine.answers.documents.signs import Signs, candidates_for
from engine.answers.documents.synonyms import Synonyms
from engine.answers.documents.terms import is_chinese
from engine.answers.documents.weights import FILE, Weights, name_of
from engine.nlp.embeddings import Embedder

QUESTIONS = Path(__file__).with_name("answer_questions")
STARTER = Path(__file__).parents[2] / "config/starter/knowledge"
PENALTY = 0.15
# No file counts for more questions than this, or Wikipedia would outweigh the handbooks.
MOST_QUESTIONS = 500
# What answering an unanswerable question costs, where declining one that has an answer costs 1.
COSTS = {"words": 1.15, "meaning": 1.15, "translation": 2.5}
# A sign may count only in the direction that it was made for. Too few questions name a place to fit `elsewhere`.
BOUNDS = dict.fromkeys(Signs._fields, (0, None)) | {"elsewhere": (0, 0)}
BOUNDS |= dict.fromkeys(("lacks_kind", "lacks", "all_lack", "figure_lacks", "unseen"), (None, 0))
BOUNDS |= dict.fromkeys(("length", "choice", "constant"), (None, None))


class Case(NamedTuple):
    # By candidate.
    signs: np.ndarray
    is_right: np.ndarray
    is_answerable: bool
    weight: float


def sets_for(method, data):
    english, chinese, handbook = (data / name / "documents" for name in ("xquad_en", "xquad_zh", "tts_handbook"))
    if method == "translation":
        return [(english, data / "xquad_en/questions_zh.jsonl"), (STARTER, QUESTIONS / "starter_across.jsonl")]
    xquad = [(folder, folder.with_name("questions.jsonl")) for folder in (english, chinese)]
    own = [(STARTER, file) for file in sorted(QUESTIONS.glob("starter_?.jsonl"))]
    return [*xquad, *own, *((handbook, file) for file in sorted(QUESTIONS.glob("handbook_?.jsonl")))]


@cache
def models():
    return Embedder(Routing().model, None), Reranker(Routing().reranker)


@cache
def shelf_of(folder):
    embedder, reranker = models()
    return Library(folder, embedder=embedder, reranker=reranker).shelf()


def cases_of(folder, file, method, before_reranking=None):
    shelf, rows, synonyms = shelf_of(folder), read_rows(file), Synonyms()
    index = shelf.index
    for row in rows:
        question = read_question(row.text, (), synonyms)
        among = shelf.open_to(None) & ((index.is_chinese == is_chinese(row.text)) != (method == "translation"))
        if not (any(question.units) and among.any()):
            continue
        closeness = index.meanings.closeness(index.meanings.embed(row.text), among) * (method != "words")
        candidates = list(candidates_for(question, index, among, closeness))
        if candidates and before_reranking:
            candidates.sort(key=before_reranking.merit_of, reverse=True)
            candidates = reranked(index.meanings.reranker, index, question, candidates, before_reranking, method)
        if candidates:
            excerpts = [(each.passage, excerpt_of(index, each.passage, each.sentence_scores)) for each in candidates]
            right = [row.answer and holds(Found(index.passages[at][0], text, 1), row.answer) for at, text in excerpts]
            signs = np.array([each.signs for each in candidates], float)
            yield Case(signs, np.array(right, bool), bool(row.answer), min(1, MOST_QUESTIONS / len(rows)))


def least(loss, bounds):
    penalty = PENALTY * (np.array(Signs._fields) != "constant")

    def penalised(weights):
        value, slope = loss(weights)
        return value + penalty @ weights**2, slope + 2 * penalty * weights

    return minimize(penalised, np.zeros(len(bounds)), jac=True, bounds=list(bounds.values())).x.round(2)


def fit_choosing(cases):
    cases = [case for case in cases if case.is_right.any()]
    shape = (len(cases), max(len(case.signs) for case in cases))
    signs, of_all, of_right = np.zeros((*shape, len(BOUNDS))), np.full(shape, -np.inf), np.full(shape, -np.inf)
    for at, case in enumerate(cases):
        signs[at, : len(case.signs)], of_all[at, : len(case.signs)] = case.signs, 0
        of_right[at, np.flatnonzero(case.is_right)] = 0
    counts = np.array([case.weight for case in cases])

    def loss(weights):
        merits = [signs @ weights + mask for mask in (of_all, of_right)]
        totals = [logsumexp(each, axis=1, keepdims=True) for each in merits]
        excess = np.exp(merits[0] - totals[0]) - np.exp(merits[1] - totals[1])
        return counts @ (totals[0] - totals[1])[:, 0], np.einsum("i,ij,ijk->k", counts, excess, signs)

    return least(loss, BOUNDS)


def fit_answering(cases, choosing, cost):
    rows = []
    for case in cases:
        merits = case.signs @ choosing
        shown = [at for at in np.argsort(-merits)[:2] if merits[at] > merits.max() - CLOSE]
        is_right = case.is_right[shown].any()
        # A passage without the labelled words often answers too, so it counts half.
        weight = 1 if is_right else 0.5 if case.is_answerable else cost
        rows.append((case.signs[shown[0]], is_right, case.weight * weight))
    signs, right, counts = map(np.array, zip(*rows, strict=True))

    def loss(weights):
        odds = signs @ weights
        return counts @ (np.logaddexp(0, odds) - right * odds), signs.T @ (counts * (expit(odds) - right))

    return least(loss, BOUNDS | {"elsewhere": (-5, -5)})


def fit(cases, cost):
    choosing = fit_choosing(cases)
    return Weights(Signs(*choosing), Signs(*fit_answering(cases, choosing, cost)))


def main(data):
    fitted = {}
    for method, cost in COSTS.items():
        weights = None
        for is_reranked in (False, True)[: 1 + (method != "words")]:
            cases = [case for pair in sets_for(method, data) for case in cases_of(*pair, method, weights)]
            weights = fit(cases, cost)
            fitted[name_of(method, is_reranked=is_reranked)] = {
                part: {sign: value for sign, value in signs._asdict().items() if value or sign == "constant"}
                for part, signs in weights._asdict().items()
            }
    FILE.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
