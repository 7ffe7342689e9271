"""The choices of a field, and their synonyms, as a tree."""

from collections.abc import Iterator
from dataclasses import dataclass

from rdflib import RDFS, SKOS, Literal, URIRef

from bot.designer.controls import Choice, Control, Lines, Wording
from bot.designer.editing.turtle_text import Description, Value, put, texts_in
from bot.designer.keys import insert
from bot.designer.panel import Panel
from bot.designer.panels.context import WorkflowFiles, identifier
from bot.designer.working_copy import Invalid
from config.catalogues import SOURCE_LANGUAGE
from config.text import Text
from engine.i18n import _, pgettext
from ontology.turtle import local_name

_TITLE, _NEW = _("Term “{label}”"), _("A new term under “{label}”")
_LABEL, _SYNONYMS, _UNDER = pgettext("designer", "Name"), _("Synonyms"), pgettext("designer", "Under")
_ONE_TO_A_LINE = _("Other words that people use for it, in any language. Write one on each line.")
_REACHES = _("A rule about a term also holds for the terms under it.")
_HAS_OTHERS = _("Other terms are under this one. Move or remove them first.")
_AMBIGUOUS = _("“{words}” already means “{label}”. Remove it from one of the two.")


@dataclass(frozen=True)
class TermNode:
    node: URIRef
    parent: URIRef
    depth: int
    # A class that only groups others has its name here.
    code: str
    has_code: bool
    label: Text
    synonyms: list[str]


def tree_of(context: WorkflowFiles, class_name: str) -> list[TermNode]:
    """Each term before those under it."""
    if (key := (tree_of, class_name)) not in context.files.memo:
        context.files.memo[key] = _tree_of(context, class_name)
    tree: list[TermNode] = context.files.memo[key]
    return tree


def _tree_of(context: WorkflowFiles, class_name: str) -> list[TermNode]:
    rulebook = context.company.rulebook
    terms = {term.node: term for term in rulebook.terms(class_name)}

    def below(parent: URIRef, above: tuple[URIRef, ...]) -> Iterator[TermNode]:
        for node in (node for node in rulebook.subclasses(parent) if node not in above):
            term, name = terms.get(node), local_name(node)
            label = term.label if term else rulebook.label_of(node) or Text.same(name)
            others = [word for word in term.words if word not in (term.code, *label.variants.values())] if term else []
            yield TermNode(node, parent, len(above) - 1, term.code if term else name, bool(term), label, others)
            yield from below(node, (*above, node))

    root = rulebook.class_called(class_name)
    return list({term.node: term for term in below(root, (root,))}.values()) if root else []


def classes_of(context: WorkflowFiles) -> dict[str, Text]:
    """Those that its fields choose from, each with the label of the first such field."""
    return {spec.term_class: spec.label for spec in reversed(context.workflow.entered) if spec.term_class}


def workflows_sharing(context: WorkflowFiles, class_name: str) -> list[str]:
    """The others whose fields offer one of its terms."""
    rulebook = context.company.rulebook
    own = {term.node for term in rulebook.terms(class_name)}
    return [
        name
        for name, workflow in context.workspace.definitions.workflows.items()
        if name != context.name
        if any(term.node in own for spec in workflow.entered for term in rulebook.terms(spec.term_class or ""))
    ]


def is_editable(context: WorkflowFiles, class_name: str) -> bool:
    """Not if that would change a workflow of other owners."""
    workspace, workflows = context.workspace, context.workspace.definitions.workflows
    owners = {workspace.owner_of(workflows[name]) for name in workflows_sharing(context, class_name)}
    return owners <= {workspace.owner_of(context.workflow)}


def keys(context: WorkflowFiles) -> list[str]:
    return [
        f"terms/{name}/{local_name(term.node)}"
        for name in classes_of(context)
        if is_editable(context, name)
        for term in tree_of(context, name)
        if term.node in context.homes
    ]


def panel(context: WorkflowFiles, class_name: str, name: str) -> Panel | None:
    """With a `+` before the name, it adds a term under that one."""
    if class_name not in classes_of(context) or not is_editable(context, class_name):
        return None
    root = context.company.rulebook.class_called(class_name)
    tree = tree_of(context, class_name)
    nodes = {class_name: root} | {local_name(term.node): term.node for term in tree}
    labels = {class_name: classes_of(context)[class_name]} | {local_name(term.node): term.label for term in tree}
    if (node := nodes.get(name.removeprefix("+"))) is None:
        return None
    if name.startswith("+"):
        return _adding(context, class_name, node, labels[name[1:]], tree)
    if node == root or node not in context.homes:
        return None
    description = context.described(node)

    def move(parent: str) -> None:
        description[RDFS.subClassOf][:1] = [nodes[parent] or node]

    def remove() -> None:
        if any(term.parent == node for term in tree):
            raise Invalid(_HAS_OTHERS)
        del context.files.turtle(context.homes[node])[node]

    rulebook = context.company.rulebook
    parents = {other: label for other, label in labels.items() if not rulebook.is_below(nodes[other], node)}
    parent = next(local_name(term.parent) for term in tree if term.node == node)
    controls = [
        *_controls(description, [term for term in tree if term.node != node]),
        Choice("under", _UNDER, parent, move, options=parents, hint=_REACHES, usual=class_name),
    ]
    return Panel(_TITLE.format(label=labels[name]), controls, "terms", actions={"remove": remove})


def _adding(context: WorkflowFiles, class_name: str, parent: URIRef, label: Text, tree: list[TermNode]) -> Panel:
    description: Description = {SKOS.notation: [Literal("")]}
    file = next((context.homes[term.node] for term in tree if term.node in context.homes), context.rules_file)

    def add() -> None:
        add_term(context, file, parent, description, [term.code for term in tree])

    return Panel(_NEW.format(label=label), _controls(description, tree), "terms", add=add)


def add_term(context: WorkflowFiles, file: str, parent: URIRef, description: Description, codes: list[str]) -> str:
    """After the last one under the same parent. Gives its code."""
    statements = context.files.turtle(file)
    code = identifier(labels_in(description, RDFS.label), "choice", [code.lower() for code in codes])
    places = [
        at
        for at, (node, other) in enumerate(statements.items(), 1)
        if parent in (node, *other.get(RDFS.subClassOf, []))
    ]
    start: Description = {RDFS.subClassOf: [parent], SKOS.notation: []}
    whole = start | description | {SKOS.notation: [Literal(code)]}
    insert(statements, context.new_subject(file, code), whole, max(places, default=len(statements)))
    return code


def _controls(description: Description, others: list[TermNode]) -> list[Control]:
    def check(words: list[str]) -> None:
        for other in others:
            meant = {word.casefold() for word in (*other.synonyms, *other.label.variants.values())}
            for word in (word for word in words if word.casefold() in meant):
                raise Invalid(_AMBIGUOUS.format(words=word, label=other.label))

    def write_label(wording: dict[str, str]) -> None:
        check([words for words in wording.values() if words not in labels_in(description, RDFS.label).values()])
        put_labels(description, RDFS.label, wording)

    def write_synonyms(words: list[str]) -> None:
        old = {str(value): value for value in description.get(SKOS.altLabel, [])}
        check([word for word in words if word not in old])
        put(description, SKOS.altLabel, [old.get(word, Literal(word)) for word in words])

    has_code = SKOS.notation in description
    label = Wording("label", _LABEL, labels_in(description, RDFS.label), write_label, is_required=has_code)
    synonyms = Lines("synonyms", _SYNONYMS, texts_in(description, SKOS.altLabel), write_synonyms, hint=_ONE_TO_A_LINE)
    return [label, synonyms]


def _language_of(value: Value) -> str:
    return ((isinstance(value, Literal) and value.language) or SOURCE_LANGUAGE).lower().partition("-")[0]


def labels_in(description: Description, predicate: URIRef) -> dict[str, str]:
    wording: dict[str, str] = {}
    for value in description.get(predicate, []):
        wording.setdefault(_language_of(value), str(value))
    return wording


def put_labels(description: Description, predicate: URIRef, wording: dict[str, str]) -> None:
    """Those of a language that has not changed stay as they are written."""
    before, values = labels_in(description, predicate), list[Value]()
    for code, words in wording.items():
        kept = [value for value in description.get(predicate, []) if _language_of(value) == code]
        values += kept if before.get(code) == words else [Literal(words, lang=code), *kept[1:]]
    put(description, predicate, values)
