"""A document's passage, worded by the language model as an answer to the question that found it."""

import asyncio
from dataclasses import replace

from config.lazy import lazy_pattern
from config.text import Text
from engine.answers.base import Answer, Context, Query
from engine.answers.documents.terms import is_chinese
from engine.i18n import _
from engine.nlp.content_words import Fillers
from engine.nlp.masking import mask
from engine.nlp.spans import normalise
from engine.orchestrator.inputs.quotes import quoted
from engine.orchestrator.llm.grounding import has_only_facts_of
from engine.orchestrator.llm.privacy import must_stay
from engine.run.state.question import Notice

_WORDED_FROM = _("A language model worded this from: “{quote}”")
_MOST_CHARACTERS = 600
_SHORTEST_QUOTE = 8
# The only words that it may add. "No", "may" and "only" are not among them, since each changes a rule.
_GRAMMAR = Fillers(
    """
    a an the this that these those it its they them their there you your s is are be been do does has have
    of on in at to for by with as and which 的 了 是 在 为 你 您 这 该 其 和 与 及
    """
)
_CITES = lazy_pattern(r"(?i)(?:sources?|来源|出处) ?[:：]")


async def reworded(answer: Answer, query: Query, context: Context) -> Answer:
    """The same answer, unless the model may see it and words it faithfully."""
    settings, notice, asked = context.model.settings, answer.content, [*reversed(query.earlier), query.text]
    may_leave = settings.documents == "all" or (settings.documents == "public" and answer.is_public)
    if not (settings.enabled and may_leave and answer.cites and isinstance(notice, Notice) and notice.body):
        return answer
    draft = query.recent if query.recent and query.recent.status == "draft" else None
    if await asyncio.to_thread(must_stay, asked, draft, context.router(), context.planner.workflows):
        return answer
    passage, question = notice.body.en, "\n".join(asked)
    match await context.model.word_answer(question, passage):
        case {"wording": str(wording), "quote": str(words)} if _SHORTEST_QUOTE <= len(words) <= len(passage):
            wording, quote = " ".join(wording.split()), quoted(words, passage)
        case _:
            return answer
    if not (quote and _is_faithful(wording, passage, mask(question))):
        return answer
    # No check can tell that a "not" was lost, so the asker is shown the document's own words too.
    notes = [_WORDED_FROM.format(quote=quote), *notice.notes]
    return replace(answer, content=Notice(body=Text.same(wording), notes=notes))


def _is_faithful(wording: str, passage: str, question: str) -> bool:
    if not 0 < len(wording) <= _MOST_CHARACTERS or _CITES.search(wording):
        return False
    is_translated = is_chinese(wording) == is_chinese(question) != is_chinese(passage)
    keeps_to_it = is_translated or _words_in(wording) <= _words_in(f"{passage}\n{question}")
    return keeps_to_it and has_only_facts_of(wording, [passage])


def _words_in(text: str) -> set[str]:
    """Without figures, which are checked with their units."""
    return {word for word in _GRAMMAR.others_in(normalise(text)) if not word.isdigit()}
