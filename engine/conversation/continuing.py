"""Whether a message goes on with the request that its sender last dealt with: as an answer, a change or its end."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from config.workflows import Workflow
from engine.contracts.draft import Draft, Turn
from engine.contracts.plan import Ask
from engine.conversation.card_words import card_word
from engine.conversation.row_changes import changes_rows
from engine.conversation.splitting.clauses import clauses_in
from engine.nlp.acts import Act
from engine.nlp.acts.reading import clauses_of, is_question, point_of, question_in, read_act, without_chatter
from engine.nlp.cancelling import has_a_word_of_it, is_conditional, says_to_keep, without_forgetting
from engine.nlp.fillers import CORRECTS, says_something
from engine.nlp.interrogatives import ends_as_a_question, is_worded_as_question
from engine.nlp.spans import blank, normalise, without_denials
from engine.nlp.terms import places_of
from engine.orchestrator.inputs.base import FIGURES, says_no_value
from engine.orchestrator.inputs.reader import InputReader
from engine.orchestrator.inputs.receipts import is_line_edit
from engine.orchestrator.inputs.values import Doubt, Heard
from engine.orchestrator.planning.precedents import with_inherited
from engine.orchestrator.routing.router import Route, Router
from engine.run.state.run import Run

# What may stand around the new value in a correction.
_FILLER = re.compile(
    r"\b(?:no|sorry|oops|actually|please|make|change|should|be|i|meant|instead|that|was|is|the|to|a|for|on|but)\b"
    r"|\bit(?:['’]?s)?\b|不好意思|抱歉|不对|[写说弄]?错了|[改换][成为到]|应该|其实|而?是|[哦啊吧的把]"
)
_REPLACES = re.compile(r"\b(?:not|instead of|change)\b|不是|[改换][成为]")
_YES_BUT = re.compile(
    r"(?:(?:yes|yeah|yep|ok|okay|right|correct|fine|sure|almost|nearly|looks good|confirm|all good"
    r"|[对是好]的?|嗯+|没错|可以|行|确认|没问题)\W*)?(?:(?:but|except|only|though|however)\b|不过|但是?|可是|只是|就是)"
)


def open_ask(run: Run) -> Ask | None:
    """What its requester is being asked about their own request."""
    return next((card.ask for card in run.open_questions if card.asks_the_requester and not card.task_id), None)


def gives_up(text: str) -> bool:
    is_meant_now = not (says_to_keep(normalise(text)) or is_conditional(normalise(text)))
    return is_meant_now and read_act(without_chatter(text)).of(Act.CANCELLATION) >= 0.7


@dataclass(frozen=True)
class Continuation:
    """One message, read as if it were for an unfinished run."""

    text: str
    now: datetime
    run: Run
    draft: Draft
    reader: InputReader
    router: Router
    workflows: Mapping[str, Workflow]

    def says_no(self) -> bool:
        """Under a question with Yes and No, 不用了 is the answer, and cancels nothing."""
        return any(candidate is False for candidate in self._heard.get(self._asked or "", []))

    def takes_it_back(self) -> bool:
        if not (self._is_draft and gives_up(self.text)) or self._named - {self._workflow.name}:
            return False
        # With one of its values, "take it out of our budget" says how it is wanted.
        if self._has_a_value(self._read_unasked) and not has_a_word_of_it(self._plain):
            return False
        # "Cancel the taxi one" is about another request, while "drop it, I will take a taxi" is not.
        orders = [clause for clause in clauses_of(self.text) if gives_up(clause)] or [self.text]
        if all({*self.router.topics(without_forgetting(order))} - {self._workflow.name} for order in orders):
            return False
        turn, earlier = Turn(at=self.now, text=self.text), with_inherited(self.draft)
        # Words that name a row or a file take back only that.
        names_a_part = is_line_edit(self.text) or changes_rows(
            self.reader, earlier, turn, is_draft=True, asks_for=None, is_named=False
        )
        return not (names_a_part or self.corrects_a_value() or self.says_no())

    def corrects_a_value(self) -> bool:
        """A reason for giving up may have a value too: "drop it, I have a meeting on Monday"."""
        said, heard = self.reader.read(with_inherited(self.draft)), self._read_unasked
        is_new = any(said.get(name) != found for name, found in heard.items() if found)
        return is_new and _is_a_correction(self.text)

    def is_aside(self) -> bool:
        """Whether it is a question or small talk, though it comes where an answer or a correction could."""
        acts, is_worded = read_act(self.text), is_worded_as_question(self.text)
        if self._is_draft and (not is_worded or self._has_a_value(self._heard)):
            acts = acts.expecting(Act.CORRECTION)
        aside = acts.asks + acts.of(Act.GREETING, Act.THANKS, Act.HELP, Act.PERSON)
        if acts.of(Act.PAUSE) >= 0.7 and not re.search(r"\d", self.text):
            return not (says_no_value(self._plain) or self._has_a_value(self._read_unasked))
        if aside < 0.5 or card_word(self._plain):
            return False
        asked, heard = self.reader.inputs.get(self._asked or ""), self._heard
        surely_asks = (is_worded or question_in(self.text)) and acts.asks >= 0.85 and not _is_short(self.text)
        if surely_asks or not (self._is_draft or asked):
            return True
        if is_worded and acts.asks >= 0.6 and not self._has_a_value(heard):
            return not _is_short(self.text)
        if not heard:
            # A word or two under a question is an attempt to answer it.
            return (
                not asked or (aside >= 0.9 and acts.asks < 0.5) or (is_question(self.text) and not _is_short(self.text))
            )
        if asked and asked.name in heard and asked.takes_whole_answer:
            return aside >= 0.9 or (is_question(self.text) and not asked.spec.takes_message)
        return aside >= 0.7 and says_something(self._beside_values)

    def seems_a_change(self) -> bool:
        """For a message that was not understood: whether it was likely meant for the open draft."""
        if not self._is_draft or is_question(self._plain):
            return False
        kinds = self.reader.inputs.values()
        labels = [label for kind in kinds for label in kind.whole_labels if says_something(label)]
        sounds_so = self._corrects or read_act(self.text).act == Act.CORRECTION
        return bool(sounds_so or places_of(labels, self._plain) or self._heard)

    def goes_on(self, route: Route) -> bool:
        """`route` is where the message would go by itself."""
        if self._is_meant_whatever_it_names(route):
            return True
        is_request = route.outcome == "act"
        # With no word of correction, it is new if it names another job, or repeats a submitted one with new values.
        names_another = self._workflow.name not in route.workflows and self._named & {*route.workflows}
        is_new = names_another or (not self._is_draft and len(self._heard) > 1)
        if is_new and is_request and not self._corrects:
            return False
        is_answer = self._asked and self._has_a_value({self._asked: self._heard.get(self._asked, [])})
        # Several values, or whole rows, are not given by chance.
        is_full = is_answer and (len(self._heard) > 1 or bool(self.reader.inputs[self._asked or ""].columns))
        if self._changes_something(route) or (is_full and not self._named):
            return True
        if self._is_draft and is_request and self._has_a_value(self._heard) and self._is_too_little(route):
            return True
        is_open = any(card.asks_the_requester and not card.task_id for card in self.run.open_questions)
        if not (is_open and is_request and route.workflows == [self._workflow.name]):
            return is_open and not is_request
        # An answer often sounds like the request itself. It is a new one only if it contradicts what was said.
        said = {name: values for turn in self.draft.turns for name, values in self.reader.read_turn(turn).items()}
        others = {name: values for name, values in self._heard.items() if name != self._asked}
        return self._asked is None or all(said.get(name, values) == values for name, values in others.items())

    def _has_a_value(self, heard: Heard) -> bool:
        """And not only words that are somewhat like one."""
        return any(
            not (isinstance(candidate, Doubt) or self.reader.inputs[name].doubt_about(candidate))
            for name, candidates in heard.items()
            for candidate in candidates
        )

    def _is_too_little(self, route: Route) -> bool:
        """To be a new request while a draft is open."""
        if route.workflows[0] == self._workflow.name:
            is_whole = self.router.gives_all(self.text, self._workflow.name)
            return not is_whole and (_is_a_correction(self.text) or not self._named)
        return self._asked is not None and not self._named and route.ranking[0].probability < 0.97

    def _is_meant_whatever_it_names(self, route: Route) -> bool:
        reader, asked = self.reader, self._asked
        if is_line_edit(self.text) and any(turn.receipts for turn in self.draft.turns):
            return True
        kinds = reader.inputs.values() if self._is_draft else ()
        said = [self._plain]
        if kinds and _is_a_correction(self.text):
            said += [clause.text for clause in clauses_in(self._plain)]
        if any(kind.is_follow_up(words, asked=kind.name == asked) for kind in kinds for words in said):
            return True
        asks_for = route.workflows[0] if route.outcome == "act" else None
        earlier, is_named = with_inherited(self.draft), asks_for in self._named
        if changes_rows(reader, earlier, self._turn, is_draft=self._is_draft, asks_for=asks_for, is_named=is_named):
            return True
        if reader.replaces_a_value(self._turn, self.draft.turns) or self._leans_on_a_value():
            return True
        return asked in reader.inputs and reader.inputs[asked].takes_request and self._is_free_text(route)

    def _leans_on_a_value(self) -> bool:
        """ "Make it 3" gives nothing by itself, but may after "2 days"."""
        if self._heard or not self._is_draft or read_act(self.text).of(Act.CORRECTION) < 0.8:
            return False
        earlier = with_inherited(self.draft)
        return self.reader.read([*earlier, self._turn]) != self.reader.read(earlier)

    def _changes_something(self, route: Route) -> bool:
        heard, is_request = self._heard, route.outcome == "act"
        if heard and self._is_draft:
            is_named = is_request and route.workflows[0] in self._named
            if (not is_named and self._sounds_corrected()) or self._gives_new_values():
                return True
            if not is_request and _agrees_in_part(self._plain):
                return True
        if heard and self._says_only_values():
            return True
        if not (is_request and self._named) and self.reader.is_only_marked(self.text, self.now, heard):
            return True
        follows_correction = self._corrects and not is_request
        return (self._is_draft or not is_request) and any(
            self.reader.inputs[name].is_amendment(candidate, follows_correction=follows_correction)
            for name, candidates in heard.items()
            for candidate in candidates
            if not isinstance(candidate, Doubt)
        )

    def _sounds_corrected(self) -> bool:
        """A figure may mean anything ("back in 5"), so for that the open draft is no reason to expect a correction."""
        if not self._heard.keys() <= {name for name, kind in self.reader.inputs.items() if kind.family == FIGURES}:
            return _is_a_correction(self.text)
        return read_act(point_of(self.text, Act.CORRECTION)).of(Act.CORRECTION) >= 0.4

    def _is_free_text(self, route: Route) -> bool:
        """A problem or a reason may well name another job. It asks for that job only if it says no more, or all."""
        if route.outcome != "act":
            return True
        job = self.workflows[route.workflows[0]]
        # Any words at all would be the whole of a job that takes the message.
        if self.router.names_in_full(self.text, job.name) and not job.takes_message:
            return False
        return says_something(self._plain, [part for word in job.keywords for part in word.split("*")])

    def _gives_new_values(self) -> bool:
        """Whether it is one value alone, or values with words of correction, as the draft's own inputs read them."""
        if not any(self._heard.values()):
            return True
        rest = self._beside_values
        if _REPLACES.search(self._plain):
            # "It's a supply contract, not sales" names its job, and asks for no second one.
            rest = blank(rest, places_of(self._workflow.keywords, rest), " ")
        if self._corrects and not is_question(self._plain):
            return not (says_something(rest) or self.router.named_in(rest))
        if all(self.reader.inputs[name].is_closed_list for name in self._heard) and not is_question(self._plain):
            return len(self._heard) == 1 and not (says_something(rest) or self.router.named_in(rest))
        return len(self._heard) == 1 and not re.search(r"\w", _FILLER.sub(" ", rest))

    def _says_only_values(self) -> bool:
        """Several values with no word of correction are a request in shorthand."""
        plain = rest = self._plain
        if agreement := _YES_BUT.match(plain):
            rest = plain[agreement.end() :]
        labels = [normalise(word) for spec in self._workflow.inputs.values() for word in spec.label.variants.values()]
        if plain.partition(":")[0].strip() in labels:
            return True
        for label in labels:
            rest = rest.replace(label, " ")
        rest = _FILLER.sub(" ", without_denials(rest))
        return self.router.is_only_values(rest) and (len(self._heard) == 1 or rest != plain)

    @property
    def _workflow(self) -> Workflow:
        return self.reader.workflow

    @property
    def _is_draft(self) -> bool:
        return self.run.status == "draft"

    @property
    def _asked(self) -> str | None:
        return self._turn.asked

    @property
    def _corrects(self) -> bool:
        return bool(CORRECTS.search(self._plain))

    @cached_property
    def _plain(self) -> str:
        return normalise(self.text)

    @cached_property
    def _named(self) -> set[str]:
        return set(self.router.named_in(self.text))

    @cached_property
    def _turn(self) -> Turn:
        ask = open_ask(self.run)
        return Turn(at=self.now, text=self.text, asked=ask.input if ask else None, also=list(ask.also) if ask else [])

    @cached_property
    def _heard(self) -> Heard:
        return self.reader.read_turn(self._turn)

    @cached_property
    def _read_unasked(self) -> Heard:
        return self.reader.read_turn(Turn(at=self.now, text=self.text))

    @cached_property
    def _beside_values(self) -> str:
        return self.reader.beside_values(self.text, self.reader.setting.today(self.now), self._heard)


def _is_short(text: str) -> bool:
    """A name or a topic, which under a question is the answer whatever it resembles."""
    return len(re.findall(r"[a-z0-9]+|\w", normalise(text))) <= 3 and not ends_as_a_question(text)


def _is_a_correction(text: str) -> bool:
    """Of a message that comes under an open draft, and that has one of its values."""
    return read_act(point_of(text, Act.CORRECTION)).expecting(Act.CORRECTION).of(Act.CORRECTION) >= 0.4


def _agrees_in_part(text: str) -> bool:
    """ "Yes, but I took it yesterday" corrects, and "OK, but when is it paid?" does not."""
    agreement = _YES_BUT.match(text)
    return agreement is not None and not is_question(text[agreement.end() :].strip())
