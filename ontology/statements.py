"""Whether every statement of a Turtle file is one that Errand reads. A parser takes any word, however misspelt."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches

from rdflib import DC, DCTERMS, OWL, RDF, RDFS, SKOS, URIRef
from rdflib.term import Node

from config.problems import Problem, suggest
from ontology.turtle import ER, TurtleFiles, local_name

_PREFIXES = {"er": str(ER), "rdf": str(RDF), "rdfs": str(RDFS), "skos": str(SKOS)}
_OF_TERMS = (RDFS.subClassOf, RDFS.label, SKOS.notation, SKOS.altLabel)
_OF_LISTS = (RDF.first, RDF.rest)
# For people and for ontology editors. Nothing hangs on these.
_NOTES = {
    *(RDFS.comment, RDFS.seeAlso, RDFS.isDefinedBy, OWL.versionInfo),
    *(SKOS.note, SKOS.definition, SKOS.example, SKOS.scopeNote, SKOS.editorialNote, SKOS.changeNote, SKOS.historyNote),
}
_PLAIN_CLASSES = (RDFS.Class, OWL.Class, OWL.Ontology, SKOS.Concept)
_HOLDERS = {
    ER.when: {"input", "requester", "result", "above", "atLeast", "below", "atMost", "equals", "within", "isA"},
    ER.argument: {"name", "value"},
}


def unread_words(files: TurtleFiles, *, of_causes: bool = False) -> Iterator[Problem]:
    """Predicates and classes outside Errand's own namespace that nothing reads."""
    read = (RDF.type, RDFS.label, *_OF_LISTS) if of_causes else (RDF.type, *_OF_TERMS)
    words = {(subject, value if link == RDF.type else link) for subject, link, value in files.graph}
    known = (*read, *_PLAIN_CLASSES)
    unread = [pair for pair in words if not (pair[1] in known or _is_note(pair[1]) or str(pair[1]).startswith(ER))]
    # One wrong @prefix line spoils every word under it, and is reported once.
    yield from {_unread(files, subject, word) for subject, word in unread}


def unreached_nodes(files: TurtleFiles) -> Iterator[Problem]:
    """Parts of a rule that hang on no rule, and terms that hang on no class."""
    graph = files.graph
    for subject in set(graph.subjects()):
        words = set(graph.predicates(subject)) - {RDF.type}
        own = sorted(local_name(word) for word in words if str(word).startswith(ER))
        name = f"`{local_name(subject)}`" if isinstance(subject, URIRef) else "This"
        is_rule_or_task = (subject, RDF.type, ER.Rule) in graph or (None, ER.adds, subject) in graph
        allowed = {word for link, held in _HOLDERS.items() if (None, link, subject) in graph for word in held}
        if not is_rule_or_task and (stray := [word for word in own if word not in allowed]):
            fix = "Put it inside a rule's er:when or er:adds, or remove it."
            yield files.problem(subject, stray[0], f"No rule reaches this `er:{stray[0]}`, so it has no effect.", fix)
        elif (subject, RDF.type, SKOS.Concept) in graph and not words & {SKOS.notation, RDFS.subClassOf}:
            # Plain synonyms, for searching documents.
            continue
        elif words & {SKOS.notation, SKOS.altLabel} and RDFS.subClassOf not in words and not _is_parent(files, subject):
            fix = "Add `rdfs:subClassOf :CLASS ;`."
            fix += "" if SKOS.notation in words else " For plain synonyms, add `a skos:Concept ;`."
            yield files.problem(subject, "", f"{name} belongs to no class.", fix)
        elif SKOS.altLabel in words and SKOS.notation not in words and not _is_parent(files, subject):
            yield files.problem(subject, "", f"{name} has no code, so nobody can choose it.", 'Add skos:notation "…".')
    for parent in set(graph.objects(None, RDFS.subClassOf)):
        if not isinstance(parent, URIRef):
            child = next(graph.subjects(RDFS.subClassOf, parent))
            yield files.problem(child, "subClassOf", "This is no class.", "Write its name as :CLASS, without quotes.")


def unused_classes(files: TurtleFiles, chosen_from: Collection[str]) -> Iterator[Problem]:
    """`chosen_from` names the classes whose terms are the choices of some input."""
    graph = files.graph
    tested = set(graph.objects(None, ER.isA))
    classes = {node for pair in graph.subject_objects(RDFS.subClassOf) for node in pair}
    used = tested | {node for node in classes if local_name(node) in chosen_from}
    reached = {below for node in used for below in graph.transitive_subjects(RDFS.subClassOf, node)}
    names = {local_name(node) for node in reached if node}
    for node in classes - reached:
        if (node, RDFS.subClassOf, None) in graph:
            continue
        name, child = local_name(node), min(graph.subjects(RDFS.subClassOf, node), key=files.place)
        message = f"No input or rule uses the class `{name}`."
        if get_close_matches(name, names, cutoff=0.8):
            fix = "Give it the same prefix everywhere." if name in names else suggest(name, names)
            yield files.problem(child, name, message, fix)
        else:
            yield Problem(*files.place(child, name), message, "Name it in an input's `of`, or remove it.", "warning")
    yield from _split_classes(files, {node for node in used if _is_parent(files, node)})
    under_rules = {below for node in tested for below in graph.transitive_subjects(RDFS.subClassOf, node)}
    for node in classes & reached:
        if (node, SKOS.notation, None) not in graph and not _is_parent(files, node):
            message = f"`{local_name(node)}` has neither a code nor subclasses, so nobody can choose it."
            fix = f"{suggest(local_name(node), names - {local_name(node)})} A new term needs skos:notation."
            yield Problem(*files.place(node), message, fix, "error" if node in under_rules else "warning")


def _split_classes(files: TurtleFiles, classes: Collection[Node]) -> Iterator[Problem]:
    """An input names its class without a prefix, so it would get the terms of only one of them."""
    first: dict[str, Node] = {}
    for node in sorted(classes, key=files.place):
        if (other := first.setdefault(local_name(node), node)) != node:
            message = f"`{local_name(node)}` is <{node}> here, and <{other}> elsewhere."
            yield files.problem(node, local_name(node), message, "Give the files the same `@prefix :` line.")


def _is_parent(files: TurtleFiles, node: Node) -> bool:
    return (None, RDFS.subClassOf, node) in files.graph


def _is_note(word: Node) -> bool:
    return word in _NOTES or str(word).startswith((str(DC), str(DCTERMS)))


def _unread(files: TurtleFiles, subject: Node, word: Node) -> Problem:
    name = local_name(word)
    file, line = files.place(subject, name)
    for prefix, declared, declared_on in files.prefixes(file):
        right = _PREFIXES.get(prefix) or next(iter(get_close_matches(declared, _PREFIXES.values(), 1, 0.9)), None)
        if right and declared not in _PREFIXES.values() and str(word).startswith(declared):
            message = f"The prefix `{prefix}:` has a wrong address, so nothing that uses it is read."
            return Problem(file, declared_on, message, f"Write @prefix {prefix}: <{right}> .")
    known = [f"{'rdfs' if term in RDFS else 'skos'}:{local_name(term)}" for term in (*_OF_TERMS, RDFS.comment)]
    close = [word for word in known if get_close_matches(name, [word.partition(":")[2]], cutoff=0.7)]
    fix = f"Did you mean `{close[0]}`?" if close else f"A rule's words start with er:, which is <{ER}>."
    return Problem(file, line, f"Errand does not read <{word}>.", f"{fix} Write a note as rdfs:comment.")
