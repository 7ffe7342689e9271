"""Edits to YAML and Turtle change what they must, and nothing else."""

import difflib
import random
import re
from decimal import Decimal

import pytest
from rdflib import RDFS, SKOS, BNode, Graph, Literal
from rdflib.compare import isomorphic

from bot.designer.editing.merging import Clash, merged
from bot.designer.editing.splicing import NotEditable
from bot.designer.editing.turtle_text import COMPANY, TurtleText, number
from bot.designer.editing.yaml_text import data_in, with_data
from config.scaffold import STARTER
from ontology.turtle import ER

AWKWARD = [
    "a: b",
    "# no",
    "true",
    "5000",
    "{{ x }}",
    'say "hi"\\',
    "两行\n文字",
    "é\u00a0\u2028\U0001f600",
    "- x",
    "[1]",
    "no",
    " ",
]


def difference(old, new):
    lines = difflib.unified_diff(old.split("\n"), new.split("\n"), n=0, lineterm="")
    return [line for line in lines if not line.startswith(("---", "+++", "@@"))]


def edited(text, change):
    data = data_in(text)
    change(data)
    return with_data(text, data)


FORM = """# About the file.
name: x   # its name
title: {en: One, zh: 一}

inputs:
  # The first.
  a:
    type: text  # plain
  b: {type: money, label: 'Cost'}
words: [one, two,  # the usual
        three]
checks:
- expect: a
  warn: Look
empty:
sql: |
  SELECT 1

# The end.
"""


@pytest.mark.parametrize(
    ("change", "lines"),
    [
        (lambda d: d.update(name="z"), ["-name: x   # its name", "+name: z   # its name"]),
        (lambda d: d["title"].update(zh="二, 三"), ["-title: {en: One, zh: 一}", '+title: {en: One, zh: "二, 三"}']),
        (lambda d: d["inputs"]["a"].update(optional=True), ["+    optional: true"]),
        (lambda d: d["inputs"].pop("a"), ["-  # The first.", "-  a:", "-    type: text  # plain"]),
        (lambda d: d["inputs"]["b"].pop("type"), ["-  b: {type: money, label: 'Cost'}", "+  b: {label: 'Cost'}"]),
        (lambda d: d["words"].append("four"), ["-        three]", "+        three, four]"]),
        (lambda d: d["words"].remove("one"), ["-words: [one, two,  # the usual", "+words: [two,  # the usual"]),
        (lambda d: d["checks"].append({"expect": "b", "warn": {"en": "B"}}), ["+- expect: b", "+  warn: {en: B}"]),
        (lambda d: d["checks"][0].pop("expect"), ["-- expect: a", "-  warn: Look", "+- warn: Look"]),
        (lambda d: d.update(sql="none"), ["-sql: |", "-  SELECT 1", "+sql: none"]),
    ],
)
def test_yaml_edit_touches_only_its_own_lines(change, lines):
    assert difference(FORM, edited(FORM, change)) == lines


def test_comment_moves_with_its_key():
    moved = edited(FORM, lambda data: data["inputs"].update(a=data["inputs"].pop("a")))
    assert "inputs:\n  b: {type: money, label: 'Cost'}\n  # The first.\n  a:\n    type: text  # plain\nwords" in moved


def test_edit_through_an_alias_is_refused_and_others_in_that_file_work():
    text = "a: &shared {x: 1}\nb: *shared\nc: 2\n"
    with pytest.raises(NotEditable):
        edited(text, lambda data: data["a"].update(x=2))
    assert edited(text, lambda data: data.update(c=3)) == text.replace("2", "3")


def collections_in(value):
    if isinstance(value, dict | list):
        yield value
        for item in value.values() if isinstance(value, dict) else value:
            yield from collections_in(item)


def any_value(rng, depth=0):
    kind = rng.randrange(6 if depth < 2 else 3)
    if kind < 3:
        return rng.choice([*AWKWARD, 7, True, Decimal("1.50"), "plain words"])
    items = [any_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return items if kind == 3 else {f"k{at}": item for at, item in enumerate(items)}


def test_any_edit_of_any_starter_yaml_reads_back_and_an_addition_loses_no_comment():
    rng = random.Random(19)
    for path in sorted(STARTER.rglob("*.yaml"))[::2]:
        text = path.read_text()
        for _ in range(4):
            data = data_in(text)
            holder, adds = rng.choice(list(collections_in(data))), rng.random() < 0.5
            places = list(holder) if isinstance(holder, dict) else list(range(len(holder)))
            if adds or len(places) < 2:
                holder.append(any_value(rng)) if isinstance(holder, list) else holder.update(new=any_value(rng))
            elif rng.random() < 0.5:
                del holder[rng.choice(places)]
            else:
                holder[rng.choice(places)] = any_value(rng)
            before, text = text, with_data(text, data)
            assert data_in(text) == data
            assert not adds or set(re.findall(r"(?m)(?:^| )# .*", before)) <= set(re.findall(r"(?m)(?:^| )# .*", text))


def as_graph(statements):
    graph = Graph()

    def add(subject, description):
        for predicate, values in description.items():
            for value in values:
                graph.add((subject, predicate, add(BNode(), value) if isinstance(value, dict) else value))
        return subject

    for subject, description in statements.items():
        add(subject, description)
    return graph


def descriptions_in(description):
    yield description
    for value in (value for values in description.values() for value in values if isinstance(value, dict)):
        yield from descriptions_in(value)


def test_any_edit_of_any_starter_turtle_means_the_same_to_rdflib():
    rng = random.Random(19)
    for path in sorted(STARTER.rglob("*.ttl")):
        text = path.read_text()
        for turn in range(12):
            statements = (turtle := TurtleText(text)).statements
            subject = rng.choice(list(statements))
            description = rng.choice(list(descriptions_in(statements[subject])))
            value = rng.choice([Literal(rng.choice(AWKWARD), lang="en"), number(Decimal("2.5")), {ER.x: [COMPANY.Y]}])
            values = description[predicate := rng.choice(list(description))]
            match rng.randrange(6):
                case 0 if len(statements) > 1:
                    del statements[subject]
                case 1 if len(description) > 1:
                    del description[predicate]
                case 2 if len(values) > 1:
                    del values[rng.randrange(len(values))]
                case 3:
                    statements[COMPANY[f"New{turn}"]] = {SKOS.altLabel: [value], ER.adds: [{ER.task: [value]}]}
                case 4:
                    values[0] = value
                case _:
                    description.setdefault(rng.choice([predicate, RDFS.comment]), []).append(value)
            text = turtle.with_statements(statements)
        assert isomorphic(Graph().parse(data=text, format="turtle"), as_graph(statements)), text


RULES = '''PREFIX : <urn:company#>
@prefix er: <urn:errand:vocabulary#> .

# Limits.

# Agreed by the board.
:A a er:Rule ;
  er:because """Two
lines. # Not a comment""" ;
  er:when [ er:input 'amount' ; er:above 5000.00 ] ;  # since 2020
  er:when [ er:requester "office" ; er:equals "london" ] ;
  er:workflow "expense".

:B er:x ( 1 2 ) .
# Agreed in March
'''


def test_turtle_edit_touches_only_its_own_lines():
    statements = (turtle := TurtleText(RULES)).statements
    assert turtle.with_statements(statements) == RULES
    statements[COMPANY.A][ER.when][0][ER.above] = [number(Decimal(8000))]
    assert turtle.with_statements(statements) == RULES.replace("5000.00", "8000")
    del statements[COMPANY.A][ER.when][1]
    assert "8000 ] ;  # since 2020\n  er:workflow" in turtle.with_statements(statements)
    del statements[COMPANY.A]
    assert turtle.with_statements(statements).endswith("> .\n\n# Limits.\n\n:B er:x ( 1 2 ) .\n# Agreed in March\n")
    statements[COMPANY.C] = {RDFS.label: [Literal("C")]}
    assert difference(RULES, turtle.with_statements(statements))[0].startswith("+@prefix rdfs:")


def test_merge_keeps_both_edits_and_names_those_of_one_line():
    base = "a\nb\nc\n"
    assert merged(base, "A\nb\nc\nmine\n", "a\nB\nc\ntheirs\n") == ("A\nB\nc\ntheirs\nmine\n", [])
    assert merged(base, "a\nX\nc\n", "a\nX\nc\n") == ("a\nX\nc\n", [])
    assert merged(base, "A\nX\nc\n", "a\nY\nC\n", "theirs") == ("A\nY\nC\n", [Clash("X\n", "Y\n")])
    assert merged(base, "a\nb\n  below b\nc\n", "a\nc\n").clashes
