"""Who someone is, and whom to go to."""

import asyncio
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rdflib import Literal

from config.approvers import managers_up
from config.people import Directory, Person
from config.text import Text
from config.workflows import TaskSpec, Workflow
from engine.answers.base import DISCUSSED_FOR, Answer, Context, Query
from engine.answers.requests.kinds import Kinds
from engine.answers.requests.standing import AND_MORE
from engine.approvals.notices import names
from engine.contracts.delivery import Recipient
from engine.i18n import _
from engine.i18n.punctuation import COMMA, SENTENCES
from engine.nlp import colleagues
from engine.nlp.acts import Act
from engine.nlp.acts.reading import read_act
from engine.nlp.colleagues import Tie
from engine.nlp.framing import clauses_of, may_stand_alone, without_slips
from engine.nlp.others import speaks_of_oneself
from engine.nlp.people import read_people
from engine.nlp.procedures import asks_who_may_start
from engine.nlp.spans import Span, blank, normalise, normalise_known
from engine.nlp.terms import Glossary, places_of, read_terms
from engine.run.state.question import Notice
from ontology.rules import Term

_MOST_LISTED = 20
_SURE = 0.9
# What is left of a step's title without these is a name for the role that does it: 财务审批.
_STEP_WORDS = re.compile(r"(?:'s)? (?:approval|review|sign-off)$| ?(?:审批|审核|复核|批准)$")
_YOURS = {
    Tie.MANAGER: _("Your manager is {names}."),
    Tie.APPROVER: _("Your approver is your manager, {names}. Some requests need others too."),
    Tie.HEAD: _("The head of your department is {names}."),
    Tie.REPORTS: _("These report to you:"),
    Tie.TEAM: _("These are in your department:"),
}
_THEIRS = {
    Tie.MANAGER: _("{name}'s manager is {names}."),
    Tie.APPROVER: _("{name}'s approver is their manager, {names}."),
    Tie.HEAD: _("The head of {name}'s department is {names}."),
    Tie.REPORTS: _("These report to {name}:"),
    Tie.TEAM: _("These are in {name}'s department:"),
}
_NOBODY = {
    Tie.MANAGER: _("The directory gives {name} no manager."),
    Tie.APPROVER: _("The directory gives {name} no manager."),
    Tie.HEAD: _("The directory names no head of {name}'s department."),
    Tie.REPORTS: _("Nobody reports to {name}."),
    Tie.TEAM: _("The directory has nobody else in {name}'s department."),
}
_LAST_RESORT = _("With no manager, approvals go to {names}.")
_STANDS_IN = _("{delegate} stands in for {name} at present.")
_GROUP = _("{group}: {names}.")
_NEARBY = _("{group}: {names} in your office, and {others} elsewhere.")
_HEAD = _("The head of {group} is {names}.")
_ROLES = _("roles: {roles}")


@dataclass(frozen=True)
class People:
    context: Context

    async def answer(self, query: Query) -> Answer | None:
        delegations = await self.context.store.delegations.not_over(query.now)
        delegates = {away.person: away.delegate for away in delegations if away.starts <= query.now}
        query = await self._with_a_name(query)
        for wording in (query, *_without_asides(query)):
            if answer := await asyncio.to_thread(_Question(self.context, self._kinds, wording, delegates).answer):
                return answer
        return None

    async def _with_a_name(self, query: Query) -> Query:
        """In "who is his manager?", he is whoever another clause names, or else the last answer."""
        directory, text = self.context.workspace.directory, normalise(query.text)
        clause = next(filter(colleagues.has_a_pronoun, clauses_of(text)), None)
        if not clause or read_people(clause, directory):
            return query
        to = Recipient(kind="person", id=query.person.id)
        if ids := [person.id for span in read_people(text, directory) for person in span.value]:
            if not (colleagues.asks_who(clause) or colleagues.asks_for_a_detail(clause)):
                return query
            text = clause
        ids = ids or await self.context.store.deliveries.last_cited(to, query.now - DISCUSSED_FOR)
        if not (people := list(filter(None, map(directory.get, ids)))):
            return query
        earlier = query.earlier if colleagues.asks_the_same_of_another(text) else ()
        text = colleagues.with_name_for_pronoun(text, " and ".join(person.name for person in people))
        return replace(query.worded(text), earlier=earlier)

    @cached_property
    def _kinds(self) -> Kinds:
        return Kinds(self.context)


def _without_asides(query: Query) -> list[Query]:
    """The clause that asks, if all the others are the asker's own news: "who is in IT? my screen has died"."""
    clauses = clauses_of(unicodedata.normalize("NFKC", query.text))
    point, *others = sorted(clauses or [""], key=lambda clause: -read_act(clause).of(Act.DIRECTORY))
    are_asides = others and all(may_stand_alone(one) and speaks_of_oneself(normalise(one)) for one in others)
    is_plain = colleagues.asks_who(normalise(point)) and not colleagues.has_a_pronoun(normalise(point))
    return [query.worded(point)] if are_asides and is_plain and query.act == Act.DIRECTORY else []


@dataclass(frozen=True)
class _Question:
    context: Context
    kinds: Kinds
    query: Query
    # By the id of whoever is away.
    delegates: dict[str, str]

    @property
    def _directory(self) -> Directory:
        return self.context.workspace.directory

    def answer(self) -> Answer | None:
        """After a follow-up, the newest words that name someone say whom it is about."""
        typed = [self.query.text, *self.query.earlier]
        texts = [colleagues.with_ties_spelt_out(without_slips(normalise(text).replace("’", "'"))) for text in typed]
        nameless = [blank(text, self._people_in(text)) for text in texts]
        if colleagues.asks_for_what_is_not_told(nameless[0]):
            return None
        ties = next(filter(None, map(colleagues.ties_in, nameless)), [])
        if self.query.act == Act.APPROVAL and not (Tie.APPROVER in ties and colleagues.asks_who(texts[-1])):
            return None
        if self.query.earlier and colleagues.asks_for_a_detail(texts[0]) and self._people_in(texts[0]):
            ties = colleagues.ties_in(nameless[0])
        is_sure = read_act(typed[-1]).of(Act.DIRECTORY) >= _SURE
        for written, text, rest in zip(typed, texts, nameless, strict=True):
            groups, offices = self._groups_in(written, rest), self._offices_in(rest)
            unknown = colleagues.qualifying_words if is_sure and (ties or groups) else colleagues.left_over
            others = unknown(blank(rest, [*groups, *offices]))
            if people := [person for span in self._people_in(text) for person in span.value]:
                is_asked = any(colleagues.asks_for_a_detail(one) or colleagues.asks_who_it_is(one) for one in nameless)
                meant = [self.query.person] if colleagues.asks_if_theirs(rest) else people
                return self._about(meant, ties) if not others and (ties or is_asked or groups or offices) else None
            if groups:
                # The words of its own name, as in "general manager", are no tie.
                ties = colleagues.ties_in(blank(rest, groups)) if colleagues.ties_in(rest) else ties
                # The assistant to the CEO is not the CEO, but any topic may be a reason to go to finance.
                is_possessive = text.startswith("'s", groups[0].end) or text.endswith("的", 0, groups[0].start)
                is_a_topic = colleagues.asks_whom_to_go_to(texts[-1]) and not is_possessive
                if Tie.APPROVER in ties or (others and (Tie.MANAGER in ties or not is_a_topic)):
                    return None
                if ties == [Tie.MANAGER] and colleagues.speaks_of_reporting_to(rest):
                    # A department reports to whomever its head does.
                    ties = [Tie.HEAD, Tie.MANAGER] if any(span.value.node == _DEPARTMENT for span in groups) else ties
                label = COMMA.join(map(_label, dict.fromkeys(text[span.start : span.end] for span in groups)))
                return self._group([span.value for span in groups], label, {span.value for span in offices}, ties)
            if others:
                is_for_help = colleagues.asks_who(texts[-1]) and colleagues.asks_whom_to_go_to(texts[-1])
                return self._for_a_job(text, others) if is_for_help and not ties else None
            if offices and not ties and colleagues.asks_who(text) and not self.query.earlier:
                staff = [person for person in self._directory if person.office == offices[0].value]
                return self._nearest_first(staff, self._office(offices[0].value))
        if colleagues.has_a_pronoun(texts[0]) and not colleagues.is_about_the_speaker(texts[0]):
            return None
        has_detail = colleagues.asks_for_a_detail(texts[0])
        if colleagues.is_about_the_speaker(texts[-1]):
            return self._about([self.query.person], ties) if ties or has_detail else None
        # Chinese leaves the "my" out. "Who manages the office?" is about no manager of theirs.
        is_own = ties in ([Tie.MANAGER], [Tie.APPROVER]) and not has_detail and self.query.act == Act.DIRECTORY
        is_own &= colleagues.asks_who(texts[-1]) or not texts[-1].isascii()
        return self._about([self.query.person], ties) if is_own else None

    def _people_in(self, text: str) -> list[Span[tuple[Person, ...]]]:
        """In a question about people, a name that is also an ordinary word is a name: "who is Grace?"."""
        if found := read_people(text, self._directory):
            return found
        return [
            Span(*word.span(), span.value)
            for word in colleagues.possible_names(text)
            for span in read_people(word[0], self._directory) or read_people(word[0].removesuffix("s"), self._directory)
        ]

    def _about(self, people: Sequence[Person], ties: Sequence[Tie]) -> Answer | None:
        if not ties:
            managed = [person for person in people if self._tied(person, Tie.MANAGER)]
            sentences = [sentence for person in managed for sentence in self._sentences(person, Tie.MANAGER)]
            return self._listed(people, None, after=sentences[:_MOST_LISTED])
        # "Who signs off for me as my manager?" goes up once, and "my manager's manager" twice.
        ties = [Tie.APPROVER] if Tie.APPROVER in ties else ties
        if Tie.APPROVER in ties and not any(managers_up(name) for task in self._tasks() for name in task.approver):
            return None
        for tie in ties[:-1]:
            people = [other for person in people for other in self._tied(person, tie)]
        sentences = [sentence for person in people for sentence in self._sentences(person, ties[-1])]
        found = [other for person in people for other in self._tied(person, ties[-1])]
        return self._listed(found, SENTENCES.join(sentences)) if people else None

    def _tied(self, person: Person, tie: Tie) -> list[Person]:
        departments, own = self._directory.departments, person.facts.get("department", "")
        if tie == Tie.REPORTS:
            return [other for other in self._directory if other.manager == person.id]
        if tie == Tie.TEAM:
            members = (other for other in self._directory if other != person)
            return [other for other in members if departments.are_same(other.facts.get("department", ""), own)]
        above = next((one.head for one in departments.chain(own)), None) if tie == Tie.HEAD else person.manager
        return list(filter(None, [self._directory.get(above)]))

    def _sentences(self, person: Person, tie: Tie) -> Iterator[Text]:
        if found := self._tied(person, tie):
            yield (_YOURS if person == self.query.person else _THEIRS)[tie].format(name=person.name, names=names(found))
        else:
            yield _NOBODY[tie].format(name=person.name)
        last_resort = self._directory.holders(self.context.workspace.settings.approvals.last_resort)
        if tie == Tie.APPROVER and not found and (others := [other for other in last_resort if other != person]):
            yield _LAST_RESORT.format(names=names(others))
        for approver in found if tie in (Tie.APPROVER, Tie.MANAGER) and person == self.query.person else []:
            # Nobody approves their own request, even as a delegate.
            if (delegate := self._directory.get(self.delegates.get(approver.id))) and delegate != person:
                yield _STANDS_IN.format(delegate=delegate.name, name=approver.name)

    def _groups_in(self, typed: str, text: str) -> list[Span[Term]]:
        """Roles and departments."""
        spans = read_terms(text, [*self._directory.index(_groups), *self._roles_by_their_steps()])
        is_a_team = colleagues.means_it_the_team(typed, text)
        return [span for span in spans if text[span.start : span.end] not in ("it", "its") or is_a_team]

    def _roles_by_their_steps(self) -> Iterator[Term]:
        for task in self._tasks():
            if task.title and len(task.approver) == 1 and self._directory.holders(role := task.approver[0]):
                titles = map(normalise_known, task.title.variants.values())
                yield _term(_ROLE, role, [_STEP_WORDS.sub("", title) for title in titles if _STEP_WORDS.search(title)])

    def _tasks(self) -> Iterator[TaskSpec]:
        for name, workflow in self.context.planner.workflows.items():
            yield from workflow.tasks.values()
            for rule in self.context.planner.rulebook.rules.get(name, []):
                yield from (addition.task for addition in rule.additions)

    def _offices_in(self, text: str) -> list[Span[str]]:
        offices = self.context.workspace.settings.offices.items()
        places = ((name, places_of([name, *office.also_called], text)) for name, office in offices)
        return [Span(place.start, place.end, name) for name, found in places for place in found]

    def _group(self, groups: Sequence[Term], label: Text, offices: set[str], ties: Sequence[Tie]) -> Answer | None:
        departments = [group.code for group in groups if group.node == _DEPARTMENT]
        tree = self._directory.departments
        heads = [self._directory.get(one.head) for name in departments for one in tree.chain(name)[:1]]
        if {Tie.HEAD, Tie.MANAGER} & set(ties) and (present := list(filter(None, heads))):
            if ties == [Tie.HEAD, Tie.MANAGER]:
                return self._about(present, ties[1:])
            return self._listed(present, _HEAD.format(group=label, names=names(present, COMMA)))
        people = [person for group in groups if group.node == _ROLE for person in self._directory.holders(group.code)]
        if ties and not departments and ties[-1] in (Tie.REPORTS, Tie.MANAGER):
            return self._about(people, ties)
        for name in departments:
            people += [person for person in self._directory if tree.is_within(person.facts.get("department", ""), name)]
        people = list({person.id: person for person in people}.values())
        return self._nearest_first([person for person in people if person.office in offices] or people, label)

    def _for_a_job(self, text: str, words: Sequence[str]) -> Answer | None:
        """ "Who do I ask about my laptop?" is for those who do that kind of request, or who look after it."""
        kinds = self.kinds.named_in(text)
        # Whoever mends e-mail does not know a stranger's address.
        is_named = any(self.kinds.is_name_of(kinds, word) for word in words) and not colleagues.asks_for_a_detail(text)
        if not is_named or len(kinds) != 1 or asks_who_may_start(text, is_restricted=bool(kinds[0].role)):
            return None
        roles = self._roles_of(kinds[0])
        people = {person.id: person for role in roles for person in self._directory.holders(role)}
        return self._nearest_first(list(people.values()), kinds[0].title) if people else None

    def _roles_of(self, workflow: Workflow) -> list[str]:
        readers = self.context.workspace.settings.console.readers
        doers = [role for task in workflow.tasks.values() for role in task.assignee]
        overseers = [role for role, workflows in readers.items() if workflow.name in workflows]
        approvers = [role for task in workflow.tasks.values() if not task.when for role in task.approver]
        return [workflow.role] if workflow.role else doers or overseers or approvers

    def _nearest_first(self, people: Sequence[Person], label: Text) -> Answer | None:
        near = [person for person in people if person.office == self.query.person.office]
        far = [person for person in people if person.office != self.query.person.office]
        if near and far and len(people) <= _MOST_LISTED:
            return self._listed(
                near + far, _NEARBY.format(group=label, names=names(near, COMMA), others=names(far, COMMA))
            )
        first = (near + far)[:_MOST_LISTED]
        return self._listed(near + far, _GROUP.format(group=label, names=names(first, COMMA))) if people else None

    def _listed(self, people: Sequence[Person], sentence: Text | None, after: Sequence[Text] = ()) -> Answer:
        shown, more = people[:_MOST_LISTED], len(people[_MOST_LISTED:])
        notes = [*map(self._line_of, shown), *([AND_MORE.format(count=more)] if more else []), *after]
        return Answer("directory", Notice(body=sentence, notes=notes), [person.id for person in shown])

    def _line_of(self, person: Person) -> Text:
        """With their manager, this is all that is ever told of anyone."""
        parts = [Text.same(words) for words in (f"• {person.name}", person.facts.get("department")) if words]
        parts.append(self._office(person.office))
        if person.roles:
            parts.append(_ROLES.format(roles=COMMA.join(map(Text.same, person.roles))))
        return Text.same(" · ").join([*parts, *([Text.same(person.email)] if person.email else [])])

    def _office(self, name: str) -> Text:
        others = self.context.workspace.settings.offices[name].also_called
        chinese = next((other for other in others if not other.isascii()), name.title())
        return Text.by_language(lambda language: chinese if language == "zh" else name.title())


_ROLE, _DEPARTMENT = Literal("role"), Literal("department")


def _label(words: str) -> Text:
    return Text.same(words.upper() if len(words) <= len("ceo") else words.capitalize())


def _term(kind: Literal, code: str, words: Sequence[str]) -> Term:
    every = (word for name in words for word in colleagues.also_called(normalise_known(name)))
    return Term(kind, code, Text.same(code), tuple(dict.fromkeys(every)))


def _groups(directory: Directory) -> Glossary:
    roles = [_term(_ROLE, role, [role]) for role in sorted({role for person in directory for role in person.roles})]
    tree = directory.departments
    # The top of a tree is the whole company, which is in many a question that does not mean it.
    tops = [one for one in tree if one.parent is None]
    below = [one for one in tree if len(tops) > 1 or one.parent or len(tree) == 1]
    return Glossary(
        [*roles, *(_term(_DEPARTMENT, one.name, [tree.path_of(one)[-1], *one.also_called]) for one in below)]
    )
