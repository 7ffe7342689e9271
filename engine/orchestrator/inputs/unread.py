"""Whether an optional input may have been given in words that no reader understood."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from difflib import get_close_matches

from engine.contracts.draft import Turn
from engine.nlp import everyday
from engine.nlp.division import Division
from engine.nlp.durations import read_durations
from engine.nlp.numbers import CHINESE
from engine.nlp.places import read_places
from engine.nlp.spans import Span, blank, normalise, normalise_known
from engine.nlp.terms import read_terms
from engine.nlp.when.changes import CHANGE_WORDS
from engine.orchestrator.inputs.base import FIGURES, InputType
from engine.orchestrator.inputs.computing import itemised
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.values import Heard
from engine.orchestrator.planning.precedents import refers_back

_HAN_RUN = re.compile(f"[{everyday.HAN}]+")
_LATIN_WORD = re.compile(rf"[^\W\d_{everyday.HAN}]+")
_FIGURE = re.compile(f"[0-9]|[{CHINESE}]{{2}}")
_CLAUSE_BREAK = re.compile(r"[,;。!?、，；]|\. | (?=with |who )")
# Where someone works says nothing more about them.
_WORKPLACE = re.compile(rf"[a-z]+ (?:office|team|department)\b|[{everyday.HAN}]{{2}}(?:办公室|分公司|部门?|团队|组)")
_ADDRESS = re.compile(r"[a-z0-9._+-]{1,64}@[a-z0-9.-]+")
_CLAUSE = re.compile("[^,;。!?、]+")
_NEXT_WORD = re.compile(f" [a-z']+|[{everyday.HAN}]{{2}}")
_WORD_BEFORE = re.compile(r"[a-z']+ (?:(?:from|earned|in) (?:an? )?)?$")
_MOST_WORDS = 500


def possibly_given(reader: InputReader, names: Collection[str], turns: Sequence[Turn], heard: Heard) -> list[str]:
    """Those of the named inputs that could have another value than was read, or that have none but could."""
    summed_up = itemised(reader.inputs, [name for name in heard if heard[name]])
    given = [kind for name, kind in reader.inputs.items() if not (kind.spec.computed or name in summed_up)]
    tested = [kind for kind in given if kind.name.lower() in names]
    read = [kind for kind in tested if kind.terms and kind.spec.optional and heard.get(kind.name)]
    found = [kind.name for kind in read if _may_give_another(reader, kind, turns, heard)]
    # An answer in free text is all used.
    free = {name for name, kind in reader.inputs.items() if kind.takes_whole_answer}
    typed = [turn for turn in turns if turn.text and not turn.chosen and turn.asked not in free]
    for kind in tested:
        is_silent = kind.name not in heard and kind.is_answerable
        if is_silent and any(
            _may_give(reader, kind, turn.text, reader.setting.today(turn.at), heard) for turn in typed
        ):
            found.append(kind.name)
    return found


def _may_give(reader: InputReader, kind: InputType, said: str, today: date, heard: Heard) -> bool:
    if reader.candidates(kind.name, said, today):
        return True
    rest = _without_values(reader, reader.divide(normalise(said), said, today), said, heard)
    if any(normalise_known(label) in rest for label in kind.spec.label.variants.values()):
        return True
    if not kind.is_wordy:
        is_taken = any(other.family == FIGURES for other in reader.inputs.values() if other is not kind)
        return not is_taken and bool(_FIGURE.search(rest))
    return not refers_back(said) and _has_strange_words(_WORKPLACE.sub(" ", rest), _usual_words(reader, kind))


def _may_give_another(reader: InputReader, kind: InputType, turns: Sequence[Turn], heard: Heard) -> bool:
    """In 国内本科，韩国硕士 one term is read, and the words that were not may name a second."""
    turn = next((turn for turn in reversed(turns) if turn.asked == kind.name or _names(kind, turn)), None)
    if turn is None or turn.asked == kind.name or turn.chosen:
        return False
    division = reader.divide(normalise(turn.text), turn.text, reader.setting.today(turn.at))
    own_words = _own_words(reader, kind)
    phrases = [_phrase_around(span, division.text, own_words) for span in division.names[kind.name]]
    rest = _without_values(reader, replace(division, text=blank(division.text, phrases, " ")), turn.text, heard)
    usual = _usual_words(reader, kind)
    for clause in _CLAUSE.finditer(division.text):
        left = _WORKPLACE.sub(" ", rest[clause.start() : clause.end()])
        if not _has_strange_words(left, " ".join([usual, *own_words])):
            continue
        holds_term = any(clause.start() <= phrase.end and phrase.start < clause.end() for phrase in phrases)
        has_cue = holds_term or any(word in left for word in own_words) or any(read_places(left))
        # A clause with another value, or with the workflow's usual words, is about something else.
        is_about_another = left != clause[0] or _has_usual_words(left, usual)
        if has_cue or not is_about_another:
            return True
    return False


def _has_usual_words(text: str, usual: str) -> bool:
    words = set(_LATIN_WORD.findall(text)) - everyday.ENGLISH
    pairs = (run[place : place + 2] for run in _HAN_RUN.findall(text) for place in range(len(run) - 1))
    return not words.isdisjoint(_LATIN_WORD.findall(usual)) or any(pair in usual for pair in pairs)


def _names(kind: InputType, turn: Turn) -> bool:
    return bool(read_terms(normalise(turn.text), kind.terms))


def _own_words(reader: InputReader, kind: InputType) -> list[str]:
    """The words that go with this input's terms: its hints, and what follows a term in the examples (海外硕士)."""
    words = [normalise_known(word) for word in kind.spec.hinted_by]
    for example in map(normalise_known, reader.workflow.examples):
        following = (_NEXT_WORD.match(example, span.end) for span in read_terms(example, kind.terms))
        words += [word[0].strip() for word in following if word]
    return words


def _phrase_around(term: Span[object], text: str, own_words: Sequence[str]) -> Span[None]:
    """A term with the words that only describe it: 英国帝国理工硕士, 国内博士, "a PhD from abroad"."""
    closing = "|".join(map(re.escape, own_words)) or "$"
    described = re.compile(f"(?:(?![和与及或后])[{everyday.HAN}]){{0,8}}?(?:{closing})").match(text, term.end)
    after = described or _NEXT_WORD.match(text, term.end)
    before = _WORD_BEFORE.search(text, 0, term.start)
    return Span(before.start() if before else term.start, after.end() if after else term.end, None)


def _without_values(reader: InputReader, division: Division, said: str, heard: Heard) -> str:
    """The normalised text, at the same length, without its values."""
    identifiers = [replace(span, start=span.value.label_start) for span in division.identifiers]
    changes = [Span(*word.span(), None) for word in CHANGE_WORDS.finditer(division.text) if len(word[0]) > 1]
    values = [*changes, *division.prices, *identifiers, *division.all_names, *division.dates]
    text = blank(division.text, [*values, *read_durations(division.text)], " ")
    typed = [value for values in heard.values() for value in values if isinstance(value, str)]
    typed += [words for kind in reader.inputs.values() for words in kind.verbatim_in(said)]
    for words in map(normalise, typed):
        text = text.replace(words, " " * len(words))
    return _ADDRESS.sub(lambda address: " " * len(address[0]), text)


def _usual_words(reader: InputReader, kind: InputType) -> str:
    """The words of the workflow's phrases and other terms, without the clauses that give this input."""
    clauses = [clause for example in reader.workflow.examples for clause in _CLAUSE_BREAK.split(example)]
    usual = [clause for clause in map(normalise_known, clauses) if not read_terms(clause, kind.terms)]
    others = [
        word for other in reader.inputs.values() if other is not kind for term in other.terms for word in term.words
    ]
    return " ".join([*usual, *kind.vocabulary, *map(normalise_known, others[:_MOST_WORDS])])


def _has_strange_words(text: str, usual: str) -> bool:
    stems = {_stem(word) for word in _LATIN_WORD.findall(usual)}
    for word in set(_LATIN_WORD.findall(text)) - everyday.ENGLISH:
        # A long word may be a slip for a usual one.
        if _stem(word) not in stems and not (len(word) > 5 and get_close_matches(word, stems, cutoff=0.85)):
            return True
    # Chinese has no spaces, so a word is known by its pairs of characters. One strange character is no word.
    for run in _HAN_RUN.findall(text):
        known = {place for word in everyday.CHINESE.finditer(run) for place in range(*word.span())}
        known |= {place + step for place in range(len(run) - 1) if run[place : place + 2] in usual for step in (0, 1)}
        if any(place not in known and place + 1 not in known for place in range(len(run) - 1)):
            return True
    return False


def _stem(word: str) -> str:
    return re.sub(r"(?:ing|ed|er|e?s|e)$", "", word)
