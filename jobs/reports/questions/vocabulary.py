"""Where a report's own words stand in a message: its title, measures, dimensions and their values."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from config.measures import Named
from config.reports import Report
from config.text import Text
from engine.nlp.content_words import stem
from engine.nlp.everyday import HAN
from engine.nlp.spans import Span, normalise
from jobs.reports.questions.fillers import is_a_filler
from jobs.reports.questions.words import is_common

_TOKEN = re.compile(rf"[{HAN}]|[0-9]+|[^\W\d_{HAN}]+")
_IS_WORDY = re.compile(rf"[^\W_{HAN}]")
_WORD = re.compile(f"[a-z]{{4,}}|[{HAN}]+")
_AND = re.compile(r" ?(?:and|vs|or|against|[,、和与]) ?")
_MOST_TOKENS = 12


class Term(NamedTuple):
    kind: Literal["report", "measure", "dimension", "value"]
    # Of the measure or the dimension.
    name: str = ""
    # A value as the data spells it. Several may be written alike.
    values: tuple[str, ...] = ()
    # As in "slowest", for a measure that has the synonym "slow".
    is_superlative: bool = False
    is_a_synonym: bool = False


def _plain(token: str) -> str:
    # The two are written for each other.
    return token.replace("帐", "账")


def _root(token: str) -> str:
    return stem(re.sub("ies$", "y", _plain(token)))


def _key(text: str, form: Callable[[str], str]) -> str:
    """Spaces and hyphens make no difference: kettle01 is KETTLE-01."""
    return "".join(map(form, _TOKEN.findall(normalise(text))))


def _labels_of(named: Named, label: Text | None = None) -> Iterator[str]:
    for words in label.variants.values() if (label := named.label or label) else ():
        yield words
        # "Time (min)" is asked for as time, and 销售额 as 销售.
        yield re.sub(r"[(（].*|(?<=..)金?额$", "", words)


class Vocabulary:
    def __init__(self, report: Report, titles: Iterable[str] = (), values: Mapping[str, Iterable[str]] = {}) -> None:
        """`values` are those that the rows have, by dimension."""
        self._names: dict[str, Term] = {}
        self._values: dict[str, Term] = {}
        # What a slip of the finger may have been meant as.
        self.names: set[str] = set()
        self.labelled: set[str] = set()
        measures = report.all_measures
        for name, measure in measures.items():
            self._add(Term("measure", name), _labels_of(measure, report.labels.get(name.strip())))
        for name, measure in measures.items():
            self._add(Term("measure", name, is_a_synonym=True), measure.synonyms)
        for column, dimension in report.all_dimensions.items():
            self._add(Term("dimension", column), [*_labels_of(dimension, report.labels.get(column)), column])
            self._add(Term("dimension", column, is_a_synonym=True), dimension.synonyms)
            for value, named in dimension.values.items():
                words = [value, *_labels_of(named), *named.synonyms]
                self._add_value(column, value, words)
                self.labelled.update(_WORD.findall(" ".join(words).lower()))
        for name in measures:
            # The short form's names are often single everyday words, which its labels replace.
            if name in report.measures or name not in report.labels:
                self._add(Term("measure", name, is_a_synonym=bool(measures[name].label)), [name])
        self._add(Term("report"), [*report.title.variants.values(), report.name, *titles])
        for column, found in values.items():
            for value in found:
                self._add_value(column, value, [value])

    def _add(self, term: Term, words: Iterable[str]) -> None:
        for text in words:
            self._names.setdefault(_key(text, _root), term)
            self.names.update(_WORD.findall(text.lower()))

    def _add_value(self, column: str, value: str, words: Iterable[str]) -> None:
        for key in filter(None, (_key(text, _plain) for text in words)):
            known = self._values.get(key, Term("value", column))
            if known.name == column:
                self._values[key] = known._replace(values=tuple(dict.fromkeys([*known.values, value])))
            else:
                # It is the other dimension's, unless this one is named beside it.
                self._values.setdefault(f"{column}\0{key}", Term("value", column, (value,)))

    def terms_in(self, text: str) -> list[Span[Term]]:
        """In normalised text. The longest wins, and is never part of a longer word or number."""
        tokens, found, at = list(_TOKEN.finditer(text)), list[Span[Term]](), 0
        while at < len(tokens):
            for last in reversed(range(at, min(at + _MOST_TOKENS, len(tokens)))):
                start, end = tokens[at].start(), tokens[last].end()
                if term := _is_whole(text, start, end) and self._term(text, start, end, found[-1] if found else None):
                    found.append(Span(start, end, term))
                    at = last
                    break
            at += 1
        return found

    def _term(self, text: str, start: int, end: int, previous: Span[Term] | None) -> Term | None:
        tokens = _TOKEN.findall(words := text[start:end])
        if re.search(r"[,;?!。、]", words):
            return None
        if term := self._names.get("".join(map(_root, tokens))):
            return term
        key, is_next = "".join(map(_plain, tokens)), previous and not text[previous.end : start].strip(" :=#")
        named = previous.value.name if previous and is_next and previous.value.kind == "dimension" else None
        if (
            term := self._values.get(f"{named}\0{key}")
            or self._values.get(key)
            or self._values.get(key.removesuffix("s"))
        ):
            # A value such as 5, A or Top is one only behind its dimension, or listed behind another.
            is_listed = previous and previous.value.name == term.name and _AND.fullmatch(text, previous.end, start)
            return term if named == term.name or is_listed or not is_common(words) else None
        term = self._names.get(_root(re.sub("iest$", "y", key).removesuffix("est"))) if key.endswith("est") else None
        return term._replace(is_superlative=True) if term and term.kind == "measure" else None


def _is_whole(text: str, start: int, end: int) -> bool:
    """W1 is not in W12 or in W1-B, p95 is not in p95x, and 忙 is not in 帮忙."""
    if end - start == 1 and any(is_a_filler(text[at : at + 2]) for at in (start - 1, start) if at >= 0):
        return False
    opens = _IS_WORDY.match(text, start) and re.search(r"[a-z0-9][-_]?$", text[max(0, start - 2) : start])
    runs_on = _IS_WORDY.match(text, end - 1) and re.match(r"[a-z0-9]|[-_.][0-9]|(?<=[0-9])-[a-z]", text[end:])
    is_compound = text[max(0, start - 1) : start] == "-" and text[start:end].isalpha()
    return not ((opens and not is_compound) or runs_on)
