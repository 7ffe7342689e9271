"""The words that a company uses for one thing, for searching its documents."""

from collections.abc import Iterator, Sequence

from rdflib import RDFS, SKOS, Graph

# Whoever says one of the first may mean any of the second.
Link = tuple[Sequence[str], Sequence[str]]


def synonyms_in(graph: Graph) -> Iterator[Link]:
    for node in {*graph.subjects(SKOS.altLabel), *graph.subjects(SKOS.notation)}:
        labels, others = ([str(word) for word in graph.objects(node, link)] for link in (RDFS.label, SKOS.altLabel))
        if (node, RDFS.subClassOf, None) in graph:
            # A term's other words may be examples of it. Breakfast and dinner are meals, but not each other.
            yield from ((labels, labels), (others, labels), (labels, others))
        else:
            yield [*labels, *others], [*labels, *others]
