"""Dividing a message into the parts of its rows, and the words that are other inputs'."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Any

from engine.nlp import qualifiers
from engine.nlp.durations import read_lengths
from engine.nlp.everyday import HAN
from engine.nlp.fillers import says_something
from engine.nlp.folding import Folded
from engine.nlp.money import read_amounts
from engine.nlp.notation import with_decimal_points
from engine.nlp.numbers import number_of
from engine.nlp.rows.counts import Count, read_counts
from engine.nlp.rows.grouping import Part, Value
from engine.nlp.rows.prices import Price, read_prices
from engine.nlp.rows.shorthand import written_out
from engine.nlp.rows.units import UNIT
from engine.nlp.rows.words import BREAK, COUNT, FOREIGN, PRICE, VALUE, Name, name_in
from engine.nlp.spans import Span, blank
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.base import FIGURES, InputType
from engine.orchestrator.inputs.rows.layout import Layout
from engine.orchestrator.inputs.values import Utterance

# Stands for a character of a name that could be mistaken for a figure.
_LETTER = "q"
_BULLET = re.compile(
    r"(?:^|(?<=[\n;；:：]))[ \t]*(?:[-*•·–]+(?= )|[•·]|\(?[0-9]{1,2}(?:[)）、]|[.．](?![0-9]))|（[0-9]{1,2}）)|[①-⒛]"
)
# The same within one line, where it takes a 1 and a 2 to show that they number the rows.
_NUMBERED = re.compile(r"(?<![^\s:：,，;；])([0-9]{1,2})(?:[)）]|[.．](?![0-9]))(?= ?\w)")
_CHINESE_COMMA = re.compile(r"(?<=\d{4})，|，(?!\d{3}(?!\d))|(?<=\D)，")
_MODEL = re.compile(r"(?<=[A-Za-z] )X[0-9]+")
_LINK = re.compile(r"(?:https?://|www\.)[a-z0-9/?&=#%._~:+@-]*[a-z0-9/]")
_FIGURE_AFTER = re.compile(r"(?: |is|of|[:=是为])*[^ ,;。0-9]{0,4} ?[0-9](?:[0-9.]|,[0-9]{3})*(?: ?[元块万]+)?")
_FIGURE_BEFORE = re.compile(r"[£$€¥]?[0-9][0-9.,]* ?[元块]? ?(?:for |的)?$")
# In 大巴30 包车200 the 包 counts nothing.
_AMOUNT_END = re.compile(
    rf"[;。]|, |(?<=[{HAN}])[0-9][0-9.]+ (?=[{HAN}]{{2}})(?![元块]|[美港日欧英人][元币镑金民]|左右)"
)
_OWN_WORDS = re.compile(f"[^{FOREIGN}{PRICE}{COUNT}{VALUE};]+")


@dataclass(frozen=True)
class Message:
    """`text` is folded, with a semicolon for each line's end."""

    typed: str
    folded: Folded
    text: str

    @classmethod
    def of(cls, typed: str, layout: Layout) -> "Message":
        typed = _NUMBERED.sub("\n", typed) if _NUMBERED.findall(typed)[:2] == ["1", "2"] else typed
        lines = [line.strip() for line in _BULLET.sub("\n", typed).splitlines()]
        plain = _CHINESE_COMMA.sub("， ", "；".join(filter(None, lines)))
        plain = written_out(plain, has_counts=bool(layout.price))
        folded = Folded(plain)
        return cls(plain, folded, with_decimal_points(folded.text, layout.cells.setting.language))

    def as_typed(self, start: int, end: int) -> str:
        return self.typed[self.folded.as_typed(start, end)] if start < end else ""

    def without(self, spans: Sequence[Span[Any]], mark: str, start: int = 0, end: int | None = None) -> str:
        """As it was typed."""
        kept, end = [], len(self.text) if end is None else end
        for span in sorted(spans, key=lambda span: span.start):
            if span.end > start and span.start < end:
                kept.append(self.as_typed(start, span.start))
                start = span.end
        return mark.join([*kept, self.as_typed(start, end)])


@dataclass(frozen=True)
class Parts:
    own: list[Part]
    foreign: list[Span[Any]]
    # The message with all of these blanked.
    blanked: str


def parts_of(message: Message, layout: Layout, today: date) -> Parts:
    text, outer = message.text, layout.owner.reader
    said = Utterance(message.typed, outer.divide(text, message.typed, today), today)
    within = Utterance(message.typed, layout.cells.divide(text, message.typed, today), today)
    values = _values(within, layout)
    foreign = [span for span in _foreign(said, layout) if not any(value.overlaps(span) for value in values)]
    text = blank(blank(text, foreign, FOREIGN), values, VALUE)
    text = _with_names_kept(text, said, message, layout)
    prices: list[Span[Any]] = read_prices(text) if layout.price else _amounts(text, within, layout)
    text = blank(text, prices, PRICE)
    counts = _counts(text, layout)
    text = blank(text, counts, COUNT)
    # Free text, such as a supplier's name, ends where a figure of the rows begins.
    if any(kind.cues and kind.takes_whole_answer for kind in layout.others.values()):
        walled = blank(message.text, [*prices, *counts], ",")
        marks = outer.marks(Utterance(message.typed, outer.divide(walled, message.typed, today), today))
        foreign += [mark.whole for mark in marks if mark.name in layout.others and outer.inputs[mark.name].cues]
        text = blank(text, foreign, FOREIGN)
    names = list(_names(text, layout))
    # "A" counts only what it stands before.
    counts = [
        count
        for count in counts
        if not count.value.is_an_article or any(0 <= part.start - count.end <= 1 for part in (*names, *values))
    ]
    return Parts([*values, *prices, *counts, *names], foreign, text)


def _counts(text: str, layout: Layout) -> list[Span[Count]]:
    """The column's own label marks one too: "120 miles"."""
    if layout.count is None:
        return []
    spans = [] if layout.price else _labelled_figures(text, layout.given[layout.count])
    figures = [(span, re.search("[0-9](?:[0-9.]|,[0-9])*", text[span.start : span.end])) for span in spans]
    labelled = [Span(span.start, span.end, Count(number_of(figure[0]))) for span, figure in figures if figure]
    return [*labelled, *read_counts(blank(text, labelled, COUNT), layout.job_words)]


def _values(said: Utterance, layout: Layout) -> list[Part]:
    """Those of the columns that are neither figures nor free text."""
    found: list[Part] = []
    for kind in layout.given.values():
        is_figure = kind.family == FIGURES and not kind.length_rank
        spans = _labelled_figures(said.text, kind) if is_figure else _joined(kind.spans_in(said), said.text, kind)
        if kind.name not in (layout.count, layout.amount):
            family = kind.name if is_figure else kind.family
            found += [Span(span.start, span.end, Value(family)) for span in spans]
    return [part for at, part in enumerate(found) if not any(part.overlaps(other) for other in found[:at])]


def _joined(spans: Sequence[Span[Any]], text: str, kind: InputType) -> list[Span[Any]]:
    """A day and its times are one value."""
    joined: list[Span[Any]] = []
    for span in sorted(spans, key=lambda span: span.start):
        between = text[joined[-1].end : span.start] if joined else ","
        if kind.reads_clocks and re.fullmatch(r"(?: |at|from|to|until|[-~到至从])*", between):
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end), None)
        else:
            joined.append(span)
    return joined


def _labelled_figures(text: str, kind: InputType) -> list[Span[Any]]:
    """ "Budget £500", or "120 km"."""
    found: list[Span[Any]] = []
    cues = [cue.replace("*", "").strip() for cue in kind.cues]
    for label in places_of(dict.fromkeys([*kind.whole_labels, kind.name, *cues]), text):
        after = _FIGURE_AFTER.match(text, label.end)
        before = _FIGURE_BEFORE.search(text, max(0, label.start - 20), label.start)
        if before and (kind.widget == "number" or not after):
            found.append(Span(before.start(), label.end, None))
        elif after:
            found.append(Span(label.start, after.end(), None))
    return found


def _foreign(said: Utterance, layout: Layout) -> Iterator[Span[Any]]:
    text = said.text
    for kind in layout.others.values():
        if kind.family == FIGURES and not kind.length_rank:
            yield from _labelled_figures(text, kind)
            continue
        spans = [span for span in kind.spans_in(said) if not (layout.text and _is_in_a_name(span, text, kind))]
        yield from spans
        for label in places_of([*kind.whole_labels, kind.name.replace("_", " ")], text):
            if line := re.compile(" ?:[^;]*" if kind.takes_whole_answer else " ?:").match(text, label.end):
                yield Span(label.start, line.end(), None)
            elif any(0 <= span.start - label.end <= 4 or 0 <= label.start - span.end <= 1 for span in spans):
                yield label


def _is_in_a_name(span: Span[Any], text: str, kind: InputType) -> bool:
    """The "engineering" of "3 engineering laptops" is no department, and the 5号 of 20节5号电池 no day."""
    before, after = BREAK.split(text[: span.start])[-1], text[span.end :]
    if re.fullmatch("[a-z]+-?[0-9]{2,}", text[span.start : span.end]):
        return False
    following = re.match(rf" ?([a-z]+|[{HAN}]{{1,2}})", after)
    goes_on = bool(following and says_something(following[1]))
    if re.search(rf"(?:[0-9一二两三四五六七八九十] ?(?:[x×{HAN}] ?)?|\ban? )$", before):
        return goes_on or kind.is_wordy
    is_counted = re.match(rf" ?(?:[x×*] ?[0-9]|[0-9一二两三四五六七八九十]+ ?{UNIT})", after)
    is_pointed_at = re.search(r"\b(?:for|to|in|on|at|from|by)(?: the)? $|[给在从走]$", before)
    return kind.is_wordy and bool(is_counted or goes_on) and not is_pointed_at


def _with_names_kept(text: str, said: Utterance, message: Message, layout: Layout) -> str:
    """A link, a model such as X1, a day and a length of time hold no count and no price."""
    links = [Span(*hit.span(), None) for hit in _LINK.finditer(text)]
    models = [Span(*place, None) for hit in _MODEL.finditer(message.typed) for place in message.folded.find(hit[0])]
    days = [span for span in said.division.dates if re.search("[a-z月周]", text[span.start : span.end])]
    lengths = [span for span in read_lengths(text) if re.search(r"(?:in|for) $", text[: span.start])]
    for span in (*links, *models, *days, *lengths):
        kept = re.sub(f"[^ {FOREIGN}{VALUE}]", _LETTER, text[span.start : span.end])
        text = text[: span.start] + kept + text[span.end :]
    return text


def _amounts(text: str, said: Utterance, layout: Layout) -> list[Span[Price]]:
    """Where there is no price of one, the reader of money says which figures are amounts."""
    if layout.amount is None:
        return []
    figures = said.division.for_numbers()
    figures = blank(figures, (Span(*hit.span(), None) for hit in re.finditer(f"{FOREIGN}+", text)))
    figures = blank(
        figures, (span for span in _values(said, layout) if re.search("[0-9]", said.text[span.start :][:1]))
    )
    edges = [0, *(hit.end() for hit in _AMOUNT_END.finditer(figures)), len(figures)]
    found = []
    for start, end in pairwise(edges):
        for amount in read_amounts(figures[start:end], layout.cells.setting.office.currency):
            span = Span(start + amount.start, start + amount.end, amount.value)
            is_counted = layout.count and not (amount.value.currency or amount.value.said_in)
            if not (is_counted or VALUE in text[span.start : span.end]):
                is_total = qualifiers.is_total(said.text, span.start, span.end)
                found.append(
                    Span(span.start, span.end, Price(text[span.start : span.end], "all" if is_total else None))
                )
    return found


def _names(text: str, layout: Layout) -> Iterator[Part]:
    known = [*layout.job_words, *layout.headings, *(word for kind in layout.others.values() for word in kind.labels)]
    walled = blank(text, (Span(*hit.span(), None) for hit in BREAK.finditer(text)), ";")
    for words in _OWN_WORDS.finditer(walled):
        for part in name_in(walled, *words.span(), layout.job_words):
            is_a_label = isinstance(part.value, Name) and not says_something(walled[part.start : part.end], known)
            follows_count = walled[: part.start].rstrip().endswith(COUNT)
            if follows_count or not is_a_label:
                yield part


def room_in_a_row(layout: Layout) -> dict[object, int]:
    room: dict[object, int] = {Count: 1, Price: 1}
    for kind in layout.given.values():
        family = kind.name if kind.family == FIGURES and not kind.length_rank else kind.family
        room[family] = room.get(family, 0) + 1
    return room | ({Name: 1} if layout.text else {})
