"""Checking rule files against the vocabulary and its SHACL shapes."""

from collections.abc import Iterator
from importlib import metadata, resources

from rdflib import RDF, SH, Graph, URIRef

from config.cache import Cache
from config.problems import Problem, suggest
from ontology.statements import unreached_nodes, unread_words
from ontology.turtle import ER, TurtleFiles, bundled, local_name


def shape_problems(files: TurtleFiles, cache: Cache | None) -> list[Problem]:
    # A typo also breaks a shape, and its own message is the clearer one.
    typos = list(unread_words(files)) or list(_typos(files)) or list(_same_names(files))
    problems = typos or _cached_violations(files, cache) or list(unreached_nodes(files))
    return [*_empty_files(files), *problems]


def _empty_files(files: TurtleFiles) -> Iterator[Problem]:
    for file in (file for file, part in files.parts.items() if not part):
        yield Problem(file, 1, "This file holds no rule and no term.", "Restore what it held, or delete it.")


def _same_names(files: TurtleFiles) -> Iterator[Problem]:
    """Two rules with one name are one rule, which applies only when the conditions of both hold."""
    first: dict[str, str] = {}
    for file in files.parts:
        addresses = {prefix: address for prefix, address, _ in files.prefixes(file)}
        for name, line in files.rule_names(file):
            prefix, _, rest = name.partition(":")
            full_name = addresses.get(prefix, prefix) + rest
            if full_name in first:
                yield Problem(file, line, f"The rule at {first[full_name]} is named `{name}` too.", "Rename one.")
            first.setdefault(full_name, f"{file}:{line}")


def _typos(files: TurtleFiles) -> Iterator[Problem]:
    known = {local_name(word): word for word in bundled("vocabulary.ttl").subjects()}
    for subject, predicate, value in files.graph:
        for word in (predicate, value):
            name = local_name(word)
            if isinstance(word, URIRef) and word.startswith(ER) and name not in known:
                fix = suggest(f"er:{name}", (f"er:{other}" for other in known))
                yield files.problem(subject, name, f"`er:{name}` is not a word of the vocabulary.", fix)


def _cached_violations(files: TurtleFiles, cache: Cache | None) -> list[Problem]:
    """Only the fact that there were none is kept."""
    shapes = resources.files("ontology").joinpath("shapes.ttl").read_bytes()
    inputs = repr((metadata.version("pyshacl"), shapes, dict(files.sources))).encode()
    if cache and cache.read("rules", inputs):
        return []
    violations = list(_violations(files))
    if cache and not violations:
        cache.write("rules", inputs, b"valid")
    return violations


def _violations(files: TurtleFiles) -> Iterator[Problem]:
    import pyshacl

    report: Graph = pyshacl.validate(files.graph, shacl_graph=bundled("shapes.ttl"))[1]
    for violation in report.subjects(RDF.type, SH.ValidationResult):
        if (node := report.value(violation, SH.focusNode)) is None or (None, SH.detail, violation) in report:
            continue
        path = report.value(violation, SH.resultPath)
        word = local_name(path) if isinstance(path, URIRef) else ""
        message, _, fix = str(report.value(violation, SH.resultMessage)).partition(" | ")
        yield files.problem(node, word, f"`{word}` {message}" if word else message, fix)
