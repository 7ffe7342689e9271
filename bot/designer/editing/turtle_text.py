"""Making a Turtle file say something else, by changing as little of it as a person would.

rdflib reads the statements, but keeps neither their places nor their order.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from rdflib import RDF, RDFS, SKOS, XSD, Graph, Literal, Namespace, URIRef

from bot.designer.editing.splicing import (
    NotEditable,
    Piece,
    aligned,
    end_of_line,
    indent_of,
    quoted,
    rejoined,
)
from ontology.turtle import ER

COMPANY = Namespace("urn:company#")
_USUAL_PREFIXES = {"": str(COMPANY), "er": str(ER), "rdfs": str(RDFS), "skos": str(SKOS)}
_NAME = r"(?:[\w%-]|\\.|[.:]+(?=[\w%\\-]))"
_TOKEN = re.compile(
    r"(?:\s|#.*)*+("
    r'''(?:"""(?:[^\\]|\\[\s\S])*?"""(?!")|\'\'\'(?:[^\\]|\\[\s\S])*?\'\'\'(?!')'''
    r"""|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
    rf"(?:@[\w-]+|\^\^(?:<[^>]*>|{_NAME}*:{_NAME}*))?"
    rf"|<[^>]*>|[+-]?\d*\.?\d+(?:[eE][+-]?\d+)?(?![\w:])|@?{_NAME}*:{_NAME}*|@?\w+|\S)"
)


class Opaque(NamedTuple):
    """What the designer has no use for, such as a list or a named blank node."""

    text: str


# A blank node in brackets is a description too.
Description = dict[URIRef, list["Value"]]
Value = Literal | URIRef | Opaque | Description
Statements = dict[URIRef, Description]


@dataclass
class _Node:
    start: int
    end: int
    value: Value
    pairs: list["_Pair"] = field(default_factory=list)


@dataclass
class _Pair:
    start: int
    predicate: URIRef
    objects: list[_Node]

    @property
    def end(self) -> int:
        return self.objects[-1].end


def _tokens_in(text: str) -> Iterator[re.Match[str]]:
    """Each begins where the last one ended, since a search would look inside a comment at the end of the file."""
    at = 0
    while token := _TOKEN.match(text, at):
        yield token
        at = token.end()


class TurtleText:
    """Of a text that rdflib has accepted."""

    def __init__(self, text: str) -> None:
        self._text, self.prefixes = text, dict[str, str]()
        self._tokens, self._at = list(_tokens_in(text)), 0
        self._directives_end = 0
        self._nodes: dict[URIRef, _Node] = {}
        # Subjects with several statements. Only the first of them is read here.
        self.repeated: set[URIRef] = set()
        # Whether it has statements that are not read here.
        self.has_others = False
        while self._next:
            self._statement()

    @property
    def statements(self) -> Statements:
        """A copy, which may be changed."""
        return {subject: _description(node.pairs) for subject, node in self._nodes.items()}

    @property
    def subjects(self) -> list[URIRef]:
        return list(self._nodes)

    @property
    def namespace(self) -> Namespace:
        return Namespace(self.prefixes.get("", COMPANY))

    def with_statements(self, new: Statements) -> str:
        """A new one goes after the one before it in `new`. Raises NotEditable."""
        text, writer, old = self._text, _Writer(self._text, dict(self.prefixes)), self.statements
        edits: list[tuple[int, int, str]] = []
        after = self._top(new)
        for subject, description in new.items():
            if (node := self._nodes.get(subject)) is None:
                edits.append((after, after, f"\n\n{writer.statement(subject, description)}"))
                continue
            after = end_of_line(text, node.end)
            if description != old[subject]:
                edits.append((node.pairs[0].start, node.pairs[-1].end, writer.pairs(node, description)))
        edits += [(*self._with_its_comment(self._nodes[subject]), "") for subject in old.keys() - new.keys()]
        added = [prefix for prefix in _USUAL_PREFIXES if prefix in writer.prefixes.keys() - self.prefixes.keys()]
        lines = "".join(f"\n@prefix {prefix}: <{writer.prefixes[prefix]}> ." for prefix in added)
        edits.insert(0, (self._directives_end, self._directives_end, lines if self._directives_end else f"{lines}\n"))
        parts, at = [], 0
        for start, end, written in sorted(edits, key=lambda edit: edit[:2]):
            parts += [text[at:start], written]
            at = max(at, end)
        edited = "".join(parts) + text[at:] if edits[1:] else text
        edited = edited if text else re.sub(r"\n{3,}", "\n\n", edited.lstrip("\n")) + "\n"
        if TurtleText(edited).statements != new:
            raise NotEditable
        return edited

    def _top(self, new: Statements) -> int:
        """Where a new first statement goes: below a comment that heads the file, and above one that heads others."""
        subject, node = next(iter(self._nodes.items()), (None, None))
        if node and subject not in new:
            return self._with_its_comment(node)[0]
        comments = list(
            re.compile(r"(?:\n[ \t]*#.*)+").finditer(
                self._text, self._directives_end, node.start if node else len(self._text)
            )
        )
        return comments[-2].end() if comments[1:] else self._directives_end

    def _with_its_comment(self, node: _Node) -> tuple[int, int]:
        """A comment that stands directly above it is about it. One above a blank line is about those that follow."""
        above = re.search(r"\s*?(?:\n[ \t]*#.*)*\n?[ \t]*\Z", self._text[: node.start])
        rest = re.compile(r"[ \t]*(?:#.*)?").match(self._text, node.end)
        assert above
        assert rest
        return above.start(), rest.end()

    @property
    def _next(self) -> str:
        return self._tokens[self._at][1] if self._at < len(self._tokens) else ""

    def _take(self) -> re.Match[str]:
        if not self._next:
            raise NotEditable
        self._at += 1
        return self._tokens[self._at - 1]

    def _statement(self) -> None:
        if (word := self._next.lower()) in ("@prefix", "prefix", "@base", "base"):
            parts = [self._take() for _ in range(2 + word.endswith("prefix") + word.startswith("@"))]
            if word.endswith("prefix"):
                self.prefixes[parts[1][1][:-1]] = parts[2][1][1:-1]
            if not self._nodes:
                self._directives_end = end_of_line(self._text, parts[-1].end())
            return
        subject, pairs = self._object(), self._pairs()
        end = self._take().end()
        if not (isinstance(subject.value, URIRef) and pairs):
            self.has_others = True
        elif subject.value in self._nodes:
            self.repeated.add(subject.value)
            self.has_others = True
        else:
            self._nodes[subject.value] = _Node(subject.start, end, subject.value, pairs)

    def _pairs(self) -> list[_Pair]:
        pairs = []
        while self._next not in (".", "]"):
            predicate, objects = self._object(), [self._object()]
            while self._next == ",":
                self._take()
                objects.append(self._object())
            pairs.append(_Pair(predicate.start, URIRef(str(predicate.value)), objects))
            while self._next == ";":
                self._take()
        return pairs

    def _object(self) -> _Node:
        token = self._take()
        if token[1] == "[":
            pairs = self._pairs()
            return _Node(token.start(1), self._take().end(), _description(pairs), pairs)
        if token[1] == "(":
            while self._next != ")":
                self._object()
            end = self._take().end()
            return _Node(token.start(1), end, Opaque(self._text[token.start(1) : end]))
        return _Node(token.start(1), token.end(), self._term(token[1]))

    def _term(self, written: str) -> Value:
        prefix, colon, name = written.partition(":")
        if written == "a":
            return RDF.type
        if written.startswith("<"):
            return URIRef(written[1:-1])
        if colon and prefix in self.prefixes:
            return URIRef(self.prefixes[prefix] + name.replace("\\", ""))
        if plain := re.fullmatch(r'"([^"\\]*)"(?:@([\w-]+))?', written):
            return Literal(plain[1], lang=plain[2])
        if prefix == "_":
            return Opaque(written)
        declared = "".join(f"@prefix {name}: <{address}> ." for name, address in self.prefixes.items())
        value = next(Graph().parse(data=f"{declared} <urn:s> <urn:p> {written} .", format="turtle").objects())
        return value if isinstance(value, Literal) else Opaque(written)


def _description(pairs: list[_Pair]) -> Description:
    description: Description = {}
    for pair in pairs:
        values = (_description(node.pairs) if isinstance(node.value, dict) else node.value for node in pair.objects)
        description.setdefault(pair.predicate, []).extend(values)
    return description


@dataclass
class _Writer:
    text: str
    # It adds those that it needs.
    prefixes: dict[str, str]

    def statement(self, subject: URIRef, description: Description) -> str:
        written = [self._pair(predicate, values, 4) for predicate, values in description.items()]
        # A term's class and code share its first line.
        first = 2 if list(description)[:2] == [RDFS.subClassOf, SKOS.notation] else 1
        return f"{self._name(subject)} " + " ;\n    ".join([" ; ".join(written[:first]), *written[first:]]) + " ."

    def pairs(self, node: _Node, new: Description) -> str:
        """From its first predicate to its last value."""
        text, spans = self.text, [(pair.start, pair.end) for pair in node.pairs]
        is_on_lines = "\n" in text[node.start : node.end] or not isinstance(node.value, dict)
        indent = max(4, indent_of(text, spans[-1][0]))
        left = {predicate: list(values) for predicate, values in new.items()}
        last = {pair.predicate: pair for pair in node.pairs}
        pieces = []
        for was, pair in enumerate(node.pairs):
            # Where a predicate is written several times, its last place takes what is left over.
            values = left.get(pair.predicate, [])
            count = len(values) if last[pair.predicate] is pair else len(pair.objects)
            if own := values[:count]:
                pieces.append(Piece(was, text[pair.start : pair.objects[0].start] + self._objects(pair, own)))
            del values[:count]
        for at, predicate in enumerate(new):
            if predicate not in last:
                pieces.insert(at, Piece(None, self._pair(predicate, new[predicate], indent)))
        return rejoined(text, spans, pieces, f" ;\n{' ' * indent}" if is_on_lines else " ; ", indent)

    def _objects(self, pair: _Pair, values: list[Value]) -> str:
        indent = max(4, indent_of(self.text, pair.start))
        pieces = [
            Piece(was, self._value(value, indent) if was is None else self._changed(pair.objects[was], value, indent))
            for was, value in zip(aligned([node.value for node in pair.objects], values), values, strict=True)
        ]
        return rejoined(self.text, [(node.start, node.end) for node in pair.objects], pieces, ", ", indent + 4)

    def _changed(self, node: _Node, value: Value, indent: int) -> str:
        if node.value == value:
            return self.text[node.start : node.end]
        if not (node.pairs and value and isinstance(value, dict)):
            return self._value(value, indent)
        inside = self.pairs(node, value)
        return self.text[node.start : node.pairs[0].start] + inside + self.text[node.pairs[-1].end : node.end]

    def _pair(self, predicate: URIRef, values: list[Value], indent: int) -> str:
        start = f"{'a' if predicate == RDF.type else self._name(predicate)} "
        lead = " " * indent + start
        pieces = [Piece(None, self._value(value, indent)) for value in values]
        return start + rejoined(lead, [(len(lead), len(lead))], pieces, ", ", indent + 4)

    def _value(self, value: Value, indent: int) -> str:
        if isinstance(value, dict):
            written = [self._pair(predicate, values, indent + 4) for predicate, values in value.items()]
            if ER.task not in value:
                return f"[ {' ; '.join(written)} ]"
            inside = f"\n{' ' * (indent + 4)}"
            return f"[{inside}{f' ;{inside}'.join(written)}\n{' ' * indent}]"
        if isinstance(value, Opaque):
            return value.text
        if isinstance(value, URIRef):
            return self._name(value)
        if value.datatype in (XSD.integer, XSD.decimal, XSD.boolean):
            return str(value)
        kind = f"^^<{value.datatype}>" if value.datatype else ""
        return quoted(str(value)) + (f"@{value.language}" if value.language else kind)

    def _name(self, name: URIRef) -> str:
        for prefix, address in (self.prefixes | (_USUAL_PREFIXES | self.prefixes)).items():
            if name.startswith(address) and re.fullmatch(r"\w[\w-]*", name[len(address) :]):
                self.prefixes[prefix] = address
                return f"{prefix}:{name[len(address) :]}"
        return f"<{name}>"


def number(value: Decimal) -> Literal:
    return Literal(int(value)) if value == int(value) else Literal(value.normalize())


def texts_in(description: Description, predicate: URIRef) -> list[str]:
    return [str(value) for value in description.get(predicate, []) if isinstance(value, Literal)]


def parts_in(description: Description, predicate: URIRef) -> list[Description]:
    return [value for value in description.get(predicate, []) if isinstance(value, dict)]


def literals_in(description: Description) -> Iterator[tuple[URIRef, str]]:
    """At any depth."""
    for predicate, values in description.items():
        for value in values:
            if isinstance(value, dict):
                yield from literals_in(value)
            elif isinstance(value, Literal):
                yield predicate, str(value)


def put(description: Description, predicate: URIRef, values: list[Value]) -> None:
    """With no values, the predicate goes."""
    if values:
        description[predicate] = values
    else:
        description.pop(predicate, None)
