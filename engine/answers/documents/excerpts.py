"""What a reply shows: whole sentences around the best one, from under one heading."""

import numpy as np

from engine.answers.documents.index import Index
from engine.answers.documents.passages import Passage, sentences_of
from engine.answers.documents.postings import Numbers
from engine.answers.documents.terms import width_of

# In the units of `width_of`. A second passage gets less.
REPLY_WIDTH, SECOND_WIDTH = 1200, 800
_GIST_WIDTH = 450


def excerpt_of(index: Index, at: int, scores: Numbers, width: int = REPLY_WIDTH) -> Passage:
    """`scores` are those of the passage's sentences. What it leaves of the width goes to the rest of its section."""
    passage = index.passages[at][1]
    before, after = _beside(index, at, -1), _beside(index, at, 1)
    leading = sentences_of(f"{before.text}\n") if before else []
    trailing = sentences_of(after.text) if after else []
    sentences = [*leading, *sentences_of(f"{passage.text}\n"), *trailing]
    # The passage's own sentences come first, whatever they score.
    worth = np.concatenate([np.zeros(len(leading)), scores + 1, np.zeros(len(trailing))])
    start = int(np.argmax(worth))
    stop = start + 1
    while True:
        wider = [(start, stop + 1)] * (stop < len(sentences)) + [(start - 1, stop)] * (start > 0)
        fitting = [(first, last) for first, last in wider if width_of("".join(sentences[first:last])) <= width]
        if not fitting:
            break
        start, stop = max(fitting, key=lambda ends: worth[ends[0] : ends[1]].sum())
    text = "… " * (start > 0) + "".join(sentences[start:stop]).strip() + " …" * (stop < len(sentences))
    return Passage(passage.headings, text, tuple(link for link in passage.links if link[0] in text))


def gist_of(index: Index, at: int, scores: Numbers) -> str:
    """For the reranker: the headings and the best sentences, whether or not they stand together."""
    document, passage = index.passages[at]
    sentences, kept, width = sentences_of(passage.text), list[int](), 0
    for number in np.argsort(-scores, kind="stable"):
        if not kept or width + width_of(sentences[number]) <= _GIST_WIDTH:
            kept.append(number)
            width += width_of(sentences[number])
    place = " - ".join((document.content.title, *passage.headings)[-2:])
    return f"{place}: {''.join(sentences[number] for number in sorted(kept))}"


def _beside(index: Index, at: int, step: int) -> Passage | None:
    if not 0 <= at + step < len(index.passages) or index.owners[at + step] != index.owners[at]:
        return None
    passage, other = index.passages[at][1], index.passages[at + step][1]
    return other if passage.headings and other.headings == passage.headings else None
