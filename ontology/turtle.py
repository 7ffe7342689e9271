"""Parsing Turtle files, and finding the line on which something stands."""

import re
from collections.abc import Iterable, Mapping
from importlib.resources import files

from rdflib import BNode, Graph, Literal, Namespace, URIRef
from rdflib.plugins.parsers.notation3 import BadSyntax
from rdflib.term import Node

from config import catalogues
from config.problems import Problem, WorkspaceError
from config.text import Text, Written

ER = Namespace("urn:errand:vocabulary#")
_PREFIX = re.compile(r"(?i)prefix\s+([\w.-]*):\s*<([^>]*)>")
_RULE_START = re.compile(r"\s*([^\s#\[]+)\s+(?:a|rdf:type)\s+\w*:Rule\b")
_SYNTAX_FIX = (
    "Look at this line and the one before: parts end with `;`, a statement with `.`, "
    "text is in straight quotes, and each prefix has its @prefix line."
)


def bundled(name: str) -> Graph:
    return Graph().parse(data=files("ontology").joinpath(name).read_text(encoding="utf-8"), format="turtle")


def local_name(node: Node) -> str:
    return re.split(r"[#/:]", str(node))[-1]


def text_of(nodes: Iterable[Node]) -> Text | None:
    """The wording among `nodes`. For a language that is missing, the untagged stands in, or else the English."""
    literals = [node for node in nodes if isinstance(node, Literal)]
    words = {(literal.language or "").lower().partition("-")[0]: str(literal) for literal in sorted(literals)}
    if not words:
        return None
    if "" in words:
        untagged = words.pop("")
        words = dict.fromkeys(catalogues.languages(), untagged) | words
    return Written(words)


class TurtleFiles:
    """Several files as one graph, which remembers where its statements came from."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self.graph = Graph()
        self.parts: dict[str, Graph] = {}
        self.sources = sources
        self._statements: dict[str, tuple[str, dict[str, int]]] = {}
        self._file_of: dict[Node, str] = {}
        problems = []
        for file, text in sources.items():
            try:
                part = _parse(file, text)
            except WorkspaceError as error:
                problems += error.problems
                continue
            self.parts[file] = part
            self.graph += part
            self._file_of |= dict.fromkeys(part.subjects(), file)
        if problems:
            raise WorkspaceError(*problems)

    def problem(self, node: Node, near: str, message: str, fix: str) -> Problem:
        return Problem(*self.place(node, near), message, fix)

    def prefixes(self, file: str) -> list[tuple[str, str, int]]:
        """Each prefix that the file declares, with its address and its line."""
        lines = enumerate(self.sources[file].split("\n"), 1)
        return [(prefix, address, number) for number, line in lines for prefix, address in _PREFIX.findall(line)]

    def rule_names(self, file: str) -> list[tuple[str, int]]:
        """With their lines. The graph cannot tell that a name is given twice."""
        lines = enumerate(self.sources[file].split("\n"), 1)
        return [(found[1], number) for number, line in lines if (found := _RULE_START.match(line))]

    def place(self, node: Node, near: str = "") -> tuple[str, int]:
        """The file and line of the first `near` in the statement that describes `node`."""
        seen = {node}
        while isinstance(node, BNode) or node not in self._file_of:
            parent = next((subject for subject in self.graph.subjects(None, node) if subject not in seen), None)
            if parent is None:
                break
            seen.add(node := parent)
        file = self._file_of.get(node, next(iter(self.sources)))
        if file not in self._statements:
            self._statements[file] = _statements_in(self.sources[file])
        text, starts = self._statements[file]
        statement = isinstance(node, URIRef) and local_name(node) in starts
        start = starts[local_name(node)] if statement else 0
        end = re.compile(r"(?m)\.[ \t]*(#.*)?$|\Z" if statement else r"\Z").search(text, start)
        found = re.compile(rf'[:#"]{re.escape(near)}(?!\w)').search(text, start, end.end() if end else len(text))
        return file, text.count("\n", 0, found.start() if found and near else start) + 1


def _statements_in(source: str) -> tuple[str, dict[str, int]]:
    """The parser keeps no positions, so each name is found again in the text, with comments blanked."""
    text, starts = re.sub(r"(?m)^[ \t]*#.*$", "", source), dict[str, int]()
    for statement in re.finditer(r"(?m)^[ \t]*\S*[:#/]([\w-]+)", text):
        starts.setdefault(statement[1], statement.end())
    return text, starts


def _parse(file: str, text: str) -> Graph:
    try:
        return Graph().parse(data=text + "\n", format="turtle", publicID="urn:errand:workspace/")
    except BadSyntax as error:
        # Its own count of lines runs ahead whenever the parser backtracks; the offset is exact.
        offset = error._i if error._i >= 0 else len(text.rstrip())
        line = min(text.count("\n", 0, offset), text.rstrip().count("\n")) + 1
        raise WorkspaceError(Problem(file, line, f"This is not Turtle: {error._why}.", _SYNTAX_FIX)) from error
    except (AssertionError, IndexError, RecursionError, ValueError) as error:
        message = "This is not Turtle: a quote, bracket or statement is left open, or a language tag is wrong."
        raise WorkspaceError(Problem(file, text.rstrip().count("\n") + 1, message, _SYNTAX_FIX)) from error
