"""Searching a long list of terms for a part of a name, or for one with a slip in it."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from engine.nlp.spans import normalise, normalise_known
from ontology.rules import Term

# Out of 100: how like a name, or a part of one, the words must be.
_ALIKE = 75
_LONGEST_SEARCH = 80


class TermIndex:
    def __init__(self, terms: Sequence[Term]) -> None:
        entries = [(word, term) for term in terms for word in dict.fromkeys(map(normalise_known, term.words)) if word]
        self._words, self._terms = [word for word, _ in entries], [term for _, term in entries]
        self._named: dict[str, list[Term]] = {}
        for word, term in entries:
            self._named.setdefault(word, []).append(term)
        self._coded = {term.code: term for term in terms}

    def named(self, words: str) -> list[Term]:
        """The term with this very code, or else those with this very name."""
        if term := self._coded.get(words.strip()):
            return [term]
        named = self._named.get(normalise(words), [])
        return [term for term in named if normalise(term.code) == normalise(words)] or named

    def search(self, words: str, limit: int) -> list[Term]:
        """The best first: those that hold all the words or, if there are none, those that are like them."""
        wanted = normalise(words)[:_LONGEST_SEARCH]
        return self._distinct(self._holding(wanted) or self._like(wanted, limit), limit)

    def holding(self, words: str, limit: int) -> list[Term]:
        return self._distinct(self._holding(normalise(words)[:_LONGEST_SEARCH]), limit)

    def named_in(self, message: str, limit: int) -> list[Term]:
        """Those whose names are most like some part of the message."""
        found = process.extract(normalise(message)[:500], self._words, scorer=fuzz.partial_ratio, limit=limit)
        return self._distinct([at for _, _, at in found], limit)

    def slips(self, words: str, limit: int) -> list[Term]:
        """Those that one wrong letter would explain. Shorter names have too many neighbours that are names too."""
        wanted = normalise(words)
        if len(wanted) < 5:
            return []
        found = process.extract(wanted, self._words, scorer=OSA.distance, score_cutoff=1, limit=limit)
        return self._distinct([at for _, _, at in found], limit)

    def _holding(self, wanted: str) -> list[int]:
        places: Sequence[int] = range(len(self._words))
        for part in wanted.split():
            places = [at for at in places if part in self._words[at]]
        starts_a_word = re.compile(rf"(?<![a-z]){re.escape(wanted)}").search
        return sorted(places, key=lambda at: (not starts_a_word(self._words[at]), len(self._words[at])))

    def _like(self, wanted: str, limit: int) -> list[int]:
        # A Chinese name is short, so one wrong character is a large part of it.
        cutoff = _ALIKE if wanted.isascii() else 50
        found = process.extract(wanted, self._words, scorer=fuzz.WRatio, score_cutoff=cutoff, limit=limit * 20)
        # WRatio gives the same score to all that share one word, such as "Ltd".
        scores = {
            at: score + fuzz.ratio(wanted, word) for word, score, at in found if len(word) > min(2, len(wanted) - 1)
        }
        best = max(scores.values(), default=0)
        return sorted((at for at in scores if scores[at] >= best - 25), key=lambda at: -scores[at])

    def _distinct(self, places: Sequence[int], limit: int) -> list[Term]:
        return list({self._terms[at].code: self._terms[at] for at in places}.values())[:limit]
