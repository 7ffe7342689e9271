"""Reading a workflow's typed inputs from what the requester said."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from config.calendars import DAY
from config.workflows import Workflow
from engine.contracts.draft import Turn
from engine.nlp.division import Division, Spans, divide
from engine.nlp.durations import read_durations
from engine.nlp.money import Amount
from engine.nlp.names import read_new_names
from engine.nlp.people import read_people
from engine.nlp.spans import Span, blank, normalise, normalise_known, without_denials
from engine.nlp.terms import read_terms
from engine.nlp.when.leftovers import BACKDATED
from engine.nlp.when.lengths import is_stated
from engine.orchestrator.inputs.types import PEOPLE, TYPES, InputType, Setting
from ontology.rules import Term

# The candidates for each input. None is something that was said and could not be read with certainty.
Heard = dict[str, list[Any]]
# What follows replaces what was said before it.
_SECOND_THOUGHT = re.compile(
    r"[,， .。…-]+(?:[哦啊]?不[对對]|[说說写寫][错錯]了|(?:sorry,? )?I meant?|no,? wait|no,? sorry)(?![a-z])[,， :]*",
    re.IGNORECASE,
)
# The answer that leaves an optional input out.
LEAVE_OUT = "leave it out"
_LEFT_OUT = re.compile(
    rf"(?:{LEAVE_OUT}|skip(?: it)?|none|no|nothing|n/?a|not given|unknown|(?:i )?don['’]?t know|-"
    "|不填|跳过|无|没有|不知道|不清楚)[.。!]?"
)
# The figures and words of an address give no value.
_LINK = re.compile(
    r"(?:https?://|www\.|(?<![a-z0-9@.-])[a-z0-9.-]+\.(?:com|net|org|io|co|cn|uk)[/?])[a-z0-9/?&=#%._~:+@-]*"
)
_THAT_DAY_ALONE = re.compile(r"\b(?:just|only|to|until)\b|[只仅到至]")


class InputReader:
    def __init__(self, workflow: Workflow, setting: Setting, terms: Mapping[str, Sequence[Term]]) -> None:
        self.workflow, self.setting = workflow, setting
        labels = [workflow.title, *(spec.label for spec in workflow.inputs.values())]
        words = [*workflow.keywords, *(label.en for label in labels), *(label.zh for label in labels)]
        vocabulary = [normalise_known(word) for word in words if word]
        looks_back = bool(workflow.receipts) or any(spec.looks == "past" for spec in workflow.inputs.values())
        self.types: dict[str, InputType] = {
            name: TYPES[spec.type](spec, setting, terms.get(name, ()), name, vocabulary, looks_back)
            for name, spec in workflow.inputs.items()
        }

    def read(self, turns: list[Turn]) -> Heard:
        """A later turn replaces what an earlier one said of the same input."""
        today = self.setting.today(turns[0].at)
        heard = {name: kind.default(today) for name, kind in self.types.items() if kind.spec.default is not None}
        for index, turn in enumerate(turns):
            turn = self._completed(self._still_backdated(turn, turns[0]), turns[:index], heard)
            # An answer in which nothing could be read is unclear, and the person is told so.
            for name, values in (self.read_turn(turn) or ({turn.asked: [None]} if turn.asked else {})).items():
                heard[name] = [_amended(value, heard.get(name, [])) for value in values]
        return heard

    def read_turn(self, turn: Turn) -> Heard:
        if turn.chosen:
            heard = self.read_turn(Turn(at=turn.at, text=turn.chosen.value, asked=turn.asked)) if turn.asked else {}
            return {name: values for name, values in heard.items() if name == turn.asked}
        lines = [turn.model_copy(update={"text": line, "asked": None}) for line in re.split(r"[\n;；]", turn.text)]
        if lines[1:] and all(self._addressed(line)[0] for line in lines):
            return {name: values for line in lines for name, values in self.read_turn(line).items()}
        (asked, said), today = self._addressed(turn), self.setting.today(turn.at)
        if asked and self._is_left_out(self.types[asked], said):
            return {asked: []}
        if asked and self.types[asked].family == "text":
            return self._free_answer(said, asked, turn.also, today)
        heard = {}
        for part in filter(str.strip, _SECOND_THOUGHT.split(said)):
            for name, values in self._read(part, asked, today, turn.also).items():
                heard[name] = [_restated(value, heard.get(name, [])) for value in values]
        return heard

    def divide(self, text: str, typed: str, today: date, asked: str | None = None) -> Division:
        """`text` is normalised, and `typed` is how it was written."""
        text = _LINK.sub(lambda link: " " * len(link[0]), text)
        takers = [name for name, kind in self.types.items() if kind.family == "number" or kind.spec.choices]
        names: dict[str, Spans] = {
            name: kind.names_in(text, typed, is_sole=asked == name or set(takers) <= {name})
            for name, kind in self.types.items()
        }
        names[PEOPLE] = read_people(text, self.setting.directory)
        dated = [kind for kind in self.types.values() if kind.family == "time"]
        speaker = (dated or [*self.types.values()])[0].speaker(today)
        if asked:
            names = self._asked_first(asked, names, divide(text, speaker, {asked: names[asked]}), today)
        return divide(text, speaker, names)

    def _asked_first(self, asked: str, names: dict[str, Spans], alone: Division, today: date) -> dict[str, Spans]:
        """An answer that is also another input's code belongs to the input that was asked for."""
        kind, text = self.types[asked], alone.text
        is_read = bool(kind.hear(alone, today, asked=True))

        def is_the_answer(span: Span[Any]) -> bool:
            words = text[span.start : span.end]
            return words.isdigit() or (is_read and words == text)

        own = (asked, PEOPLE) if kind.family == "person" else (asked,)
        return {
            name: [span for span in spans if name in own or not is_the_answer(span)] for name, spans in names.items()
        }

    def candidates(self, name: str, said: str, today: date) -> list[Any]:
        """All that could be this input's, even if it could as well be another's."""
        return self._hear(self.types[name], self.divide(normalise(said), said, today), today, asked=None)

    def go_together(self, asked: str, other: str) -> bool:
        """Whether one answer can give both without a guess."""
        families = Counter(map(_family, self.types.values()))
        kinds = self.types[asked], self.types[other]
        return asked != other and families[_family(kinds[1])] == 1 and all(one.spec.type != "text" for one in kinds)

    def _free_answer(self, said: str, asked: str, also: Sequence[str], today: date) -> Heard:
        if self.types[asked].spec.type != "name":
            return {asked: [" ".join(said.split())]}
        others = {name: values for name, values in self._read(said, asked, today, also).items() if name in also}
        first = re.split(r"[,，、;；\n]", said)[0].strip()
        is_name = not self._read(first, asked, today, also).keys() & others.keys()
        names = self._names(said) or ([" ".join((first if others else said).split())] if is_name else [])
        return others | ({asked: names} if names else {})

    def _read(self, said: str, asked: str | None, today: date, also: Sequence[str] = ()) -> Heard:
        if not self.types:
            return {}
        text = without_denials(normalise(said))
        division = self.divide(text, said, today, asked)
        # One sentence cannot fill two inputs of one family without a guess, so those are asked for one by one.
        families = Counter(map(_family, self.types.values()))
        heard = {}
        for name, kind in self.types.items():
            if name != asked and families[_family(kind)] > 1:
                continue
            if kind.spec.type == "name":
                values: list[Any] = [] if asked and name not in also else self._names(said)
            else:
                values = self._hear(
                    kind, division, today, asked=None if asked is None or name in also else asked == name
                )
            if not (values or asked) and any(normalise_known(word) in text for word in kind.spec.hinted_by):
                values = [None]
            if values:
                heard[name] = [value for index, value in enumerate(values) if value not in values[:index]]
        return heard

    def _still_backdated(self, turn: Turn, request: Turn) -> Turn:
        """After "backdate my leave", the answer "Monday" is no more next Monday than it was in the request."""
        kind = self.types.get(turn.asked or "")
        if not (kind and kind.family == "time" and BACKDATED.search(normalise(request.text))):
            return turn
        # An answer that names an input may end in free text, which must stay as it was typed.
        if re.search("[:：]", turn.text) or self._is_left_out(kind, turn.text):
            return turn
        return turn.model_copy(update={"text": f"{turn.text}, backdated"})

    def _completed(self, turn: Turn, earlier: list[Turn], heard: Heard) -> Turn:
        """After 请假三天, the answer 下周一 is only the start. It is read with the length that was said before."""
        kind = self.types.get(turn.asked or "")
        if not (kind and kind.spec.type == "period" and heard.get(turn.asked or "") == [None]) or turn.chosen:
            return turn
        lengths = [
            plain[span.start : span.end]
            for one in earlier
            for plain in [normalise(one.text)]
            for span in read_durations(plain)
            if not is_stated(span, plain)
        ]
        joined = turn.model_copy(update={"text": f"{turn.text} {lengths[-1]}"}) if lengths else turn
        answered = self.read_turn(turn).get(turn.asked or "", [])
        is_one_day = len(answered) == 1 and answered[0] and answered[0].end - answered[0].start == DAY
        is_whole = read_durations(plain := normalise(turn.text)) or _THAT_DAY_ALONE.search(plain)
        return joined if is_one_day and not is_whole else turn

    def _addressed(self, turn: Turn) -> tuple[str | None, str]:
        """The input that a turn is about. "Amount: 68" names one itself."""
        label, *rest = re.split("[:：]", turn.text, maxsplit=1)
        for name, spec in self.workflow.inputs.items():
            if rest and rest[0].strip() and normalise(label) in map(normalise, (name, spec.label.en, spec.label.zh)):
                return name, rest[0]
        return turn.asked if turn.asked in self.types else None, turn.text

    def _hear(self, kind: InputType, said: Division, today: date, *, asked: bool | None) -> list[Any]:
        """A length of time is the duration's if the workflow has one, and is no plain number beside a period."""
        types = {other.spec.type for other in self.types.values()}
        rivals = {"period": {"duration"}, "number": {"duration", "period"}}.get(kind.spec.type, set())
        if types & rivals and not (asked and kind.spec.type == "number"):
            said = replace(said, text=blank(said.text, read_durations(said.text)))
        return kind.hear(said, today, asked=asked)

    def _is_left_out(self, kind: InputType, answer: str) -> bool:
        plain = normalise(answer)
        # As free text, "none" may be what someone wants to say.
        declines = plain in (LEAVE_OUT, "不填") if kind.spec.type == "text" else _LEFT_OUT.fullmatch(plain)
        return kind.spec.optional and bool(declines) and not _is_a_term(plain, kind.terms)

    def _names(self, said: str) -> list[str]:
        plain = normalise(said)
        for span in (span for kind in self.types.values() for span in read_terms(plain, kind.terms)):
            said = re.sub(re.escape(plain[span.start : span.end]), "\0", said, flags=re.IGNORECASE)
        return [span.value for span in read_new_names(said)]


def _family(kind: InputType) -> str:
    spec = kind.spec
    return spec.of or (spec.choices.tool if spec.choices else spec.type if kind.family == "text" else kind.family)


def _is_a_term(text: str, terms: Sequence[Term]) -> bool:
    return any(span.end - span.start == len(text) for span in read_terms(text, terms))


def _amended(value: Any, earlier: list[Any]) -> Any:
    """After £42, "45" means £45. After "Rs 500", the answer "INR" means 500 of those."""
    if not isinstance(value, Amount):
        return value
    amounts = [amount for amount in earlier if isinstance(amount, Amount)]
    if value.value is None and value.currency:
        return replace(amounts[0], currency=value.currency, said_in=None) if len(amounts) == 1 else value
    currencies = {amount.currency or amount.said_in for amount in amounts}
    if value.currency or value.said_in or len(currencies) != 1:
        return value
    currency = currencies.pop()
    return replace(value, said_in=currency) if value.value is None else replace(value, currency=currency)


def _restated(value: Any, earlier: list[Any]) -> Any:
    """In "£50 each, sorry I mean £60" the second figure is a rate too."""
    value = _amended(value, earlier)
    if isinstance(value, Amount) and any(isinstance(amount, Amount) and amount.doubt == "rate" for amount in earlier):
        return value.doubted("rate")
    return value
