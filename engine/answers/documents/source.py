"""The passage that answers a question."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from config import kept_answers
from config.knowledge import FOLDER
from config.text import Text
from engine.answers.base import Answer, Context, Query
from engine.answers.documents.library import Library, Shelf
from engine.answers.documents.question import Question, read_question, without_asides
from engine.answers.documents.search import Found, search
from engine.answers.documents.synonyms import Synonyms
from engine.answers.documents.terms import is_chinese
from engine.answers.rewording import reworded
from engine.i18n import _
from engine.run.state.question import Notice

_MOST_LINKS = 2
_FROM = _("Source: {place}")
_ALSO = _("This may also apply: {passage}")
_UNMENTIONED = _("This does not mention “{words}”.")
_STILL_READING = _("I am still reading the documents. Please ask again in a minute.")


@dataclass(frozen=True)
class Documents:
    context: Context
    library: Library
    synonyms: Synonyms
    # A command waits until every file is read. A server has other people to answer.
    waits: bool

    async def answer(self, query: Query) -> Answer | None:
        answer = await asyncio.to_thread(self._answer, query)
        return answer and await reworded(answer, query, self.context)

    def warm_up(self) -> None:
        read_question("warm up", (), self.synonyms)
        self.library.shelf(waits=False)

    def _answer(self, query: Query) -> Answer | None:
        shelf = self.library.shelf(waits=self.waits)
        if unwritten := self.context.store.referrals.unwritten:
            shelf = shelf.with_answers(PurePosixPath(kept_answers.FILE).name, unwritten)
        return self.answer_from(shelf, query)

    def answer_from(self, shelf: Shelf, query: Query) -> Answer | None:
        """In the document's own words. Call it from a thread."""
        question = read_question(query.text, query.earlier, self.synonyms)
        # A word or two such as "VPN" does not show a language.
        in_chinese = is_chinese(query.text) or (query.person.language == "zh" and len(query.text.split()) < 3)
        among = shelf.open_to(query.person)
        found = search(shelf.index, question, among, in_chinese=in_chinese)
        if not (found and found.is_an_answer) and (other := self._read_otherwise(query, question)):
            found = search(shelf.index, other, among, in_chinese=in_chinese)
        if not (found and found.is_an_answer):
            return Answer("none", Notice(body=_STILL_READING)) if shelf.is_behind_for(query.person) else None
        files = dict.fromkeys(each.document.file for each in found.shown)
        is_public = not any(map(shelf.limits_of, files))
        return Answer("documents", _notice(found), [f"{FOLDER}/{file}" for file in files], is_public=is_public)

    def _read_otherwise(self, query: Query, question: Question) -> Question | None:
        if not any(known.is_subject for known in question.known):
            # Under an open draft, "is it paid?" is about that request.
            draft = query.recent.draft if query.recent and query.recent.status == "draft" else None
            is_about_it = draft and draft.turns and not query.earlier
            return read_question(query.text, [draft.turns[0].text], self.synonyms) if draft and is_about_it else None
        text = without_asides(query.text, self.synonyms)
        return read_question(text, query.earlier, self.synonyms) if text != query.text else None


def _notice(found: Found) -> Notice:
    notes = [*_links(found), _FROM.format(place=place_of(found))]
    notes += [_UNMENTIONED.format(words=words) for words in found.unmentioned[:1]]
    if found.second:
        notes += [_ALSO.format(passage=found.second.passage.text), _FROM.format(place=place_of(found.second))]
    return Notice(body=Text.same(found.passage.text), notes=notes)


def _links(found: Found) -> list[Text]:
    links = (f"{words}: {address}" for words, address in found.passage.links if re.match("https?://", address))
    return [Text.same(link) for link in list(dict.fromkeys(links))[:_MOST_LINKS]]


def place_of(found: Found) -> str:
    names: Sequence[str] = [found.document.content.title, *found.passage.headings[-2:]]
    return " › ".join(dict.fromkeys(names))
