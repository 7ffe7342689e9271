"""Cutting a document into passages, which never run across a heading."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from engine.answers.documents.blocks import Block
from engine.answers.documents.terms import width_of

# In the units of `width_of`. Paragraphs are joined up to the first, and one is cut only beyond the second.
USUAL_WIDTH, MOST_WIDTH = 1000, 2000
_SENTENCE_END = re.compile(
    r"(?<=[。！？；\n])(?![”’）\n])|(?<=[a-z0-9)\"”%][.!?] )(?<!\n\d\. )(?<!^\d\. )(?=[A-Z\"“(])"
)
_PART_OF_A_SENTENCE = re.compile(r"(?s).{1,400}\n?\Z|.{1,400}[\s，,]|.{400}")


class Passage(NamedTuple):
    # From the outermost to its own.
    headings: tuple[str, ...]
    text: str
    # Each as its words and its address.
    links: tuple[tuple[str, str], ...] = ()


def passages_of(blocks: Iterable[Block]) -> Iterator[Passage]:
    above: list[Block] = []
    paragraphs: list[Block] = []
    for block in (*blocks, Block("", 1)):
        if not block.level:
            paragraphs.append(block)
            continue
        headings = tuple(heading.text for heading in above)
        for text in _packed(_pieces([paragraph.text for paragraph in paragraphs]), USUAL_WIDTH):
            links = (link for each in paragraphs if each.links and each.text[:40] in text for link in each.links)
            yield Passage(headings, text, tuple(links))
        above, paragraphs = [*(heading for heading in above if heading.level < block.level), block], []


def sentences_of(text: str) -> list[str]:
    """Joined, they are the text again."""
    sentences = filter(None, _SENTENCE_END.split(text))
    return [part for sentence in sentences for part in _PART_OF_A_SENTENCE.findall(sentence)]


def _pieces(paragraphs: list[str]) -> Iterator[str]:
    """A list stays with the line that introduces it."""
    groups: list[list[str]] = []
    for paragraph in paragraphs:
        if groups and (paragraph.startswith("• ") or groups[-1][-1].endswith((":", "："))):
            groups[-1].append(paragraph)
        else:
            groups.append([paragraph])
    for text in ("\n".join(group) + "\n" for group in groups):
        if width_of(text) <= MOST_WIDTH:
            yield text
        else:
            yield from (f"{part}\n" for part in _packed(sentences_of(text), USUAL_WIDTH))


def _packed(pieces: Iterable[str], width: int) -> Iterator[str]:
    packed = ""
    for piece in pieces:
        if packed.strip() and width_of(packed + piece) > width:
            yield packed.strip()
            packed = ""
        packed += piece
    if packed.strip():
        yield packed.strip()
