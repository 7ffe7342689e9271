"""Finding the messages of a Turtle file, for `pybabel extract`."""

from collections.abc import Iterator
from typing import BinaryIO

from rdflib import Graph, Literal

from ontology.causes import MESSAGE_CONTEXT


def from_turtle(
    file: BinaryIO, keywords: object, comment_tags: object, options: object
) -> Iterator[tuple[int, str, tuple[str, str], list[str]]]:
    for node in Graph().parse(data=file.read(), format="turtle").objects():
        if isinstance(node, Literal) and node.language:
            yield 1, "pgettext", (MESSAGE_CONTEXT, str(node)), []
