"""A person as a spreadsheet's cell names them: by id, e-mail, name, or a name beside an id."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

# 张伟(wei), wei - 张伟, 00042 张伟, Tom Price <tom@example.com>, 张伟00042
_BRACKETED = re.compile(r"(.+?)[(\[【<]([^()\[\]【】<>]+)[)\]】>]")
_GAP = re.compile(r"[\s/|:,_–—-]+|(?<=[\u4e00-\u9fff])(?=[a-z0-9])|(?<=[a-z0-9])(?=[\u4e00-\u9fff])")
_LONGEST_CELL = 200


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _compact(name: str) -> str:
    """Two-character names are often padded, as in 张　伟."""
    return "".join(name.split())


class PersonCells:
    def __init__(self, people: Iterable[tuple[str, str, str]]) -> None:
        """Each is an id, a name and an e-mail."""
        self._ids: set[str] = set()
        self._by_email: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for person_id, name, email in people:
            self._ids.add(person_id)
            self._by_email[_plain(email)].add(person_id)
            self._by_name[_compact(_plain(name))].add(person_id)

    def ids_in(self, cell: str) -> set[str]:
        """Everyone whom it may mean."""
        text = _plain(cell)
        if not text or len(text) > _LONGEST_CELL:
            return set()
        return self._by_key(text) or self._named(text) or self._by_name_and_key(text)

    def _by_key(self, text: str) -> set[str]:
        key = re.sub(r"^(\d+)\.0$", r"\1", text.strip())
        return {key} if key in self._ids else set(self._by_email.get(key, ()) if key else ())

    def _named(self, text: str) -> set[str]:
        family, comma, given = text.partition(",")
        spellings = [text, given + family] if comma else [text]
        return {found for name in map(_compact, spellings) if name for found in self._by_name.get(name, ())}

    def _by_name_and_key(self, text: str) -> set[str]:
        halves = [(text[: gap.start()], text[gap.end() :]) for gap in _GAP.finditer(text)]
        if bracketed := _BRACKETED.fullmatch(text):
            halves.append((bracketed[1], bracketed[2]))
        # The two must agree: where they do not, one of them is out of date.
        pairs = [pair for left, right in halves for pair in ((left, right), (right, left))]
        return {found for name, key in pairs for found in self._named(name) & self._by_key(key)}
