"""Who may decide an approval now. This is the one place where that is worked out, for a card as for a click."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from config.approvers import MANAGER, PERSON, REQUESTER, asks_in_turn, managers_up, parse_selector, person_in
from config.people import Directory, Person
from config.settings import Settings
from config.workspace import Workspace
from engine.approvals.authority import subjects_of
from engine.approvals.selectors import DataSelectors, Tiers, Vacancy
from engine.contracts.ballot import ADDED, ASSIGNEE, Assignee, Delegation, Panel, Seat, Timing, Vote
from engine.contracts.plan import Task
from engine.run.state.ballot import Ballot
from engine.run.state.run import Run

# Why data names nobody, by selector.
Vacancies = dict[str, Vacancy]
# Seats' keys. No person's id has a space.
_IN_LINE, _GAP = "in line:", "the gap"


def timing_for(person: Person, settings: Settings, now: datetime) -> Timing:
    # A missing person's office may have closed since.
    office = settings.offices.get(person.office) or next(iter(settings.offices.values()))
    rules = settings.approvals

    def after(days: float) -> datetime:
        return office.working_days.after(office.open_hours, now.astimezone(office.zone), days).astimezone(now.tzinfo)

    return Timing(
        today=now.astimezone(office.zone).date(),
        remind_at=after(rules.remind_after_working_days),
        escalate_at=after(rules.escalate_after_working_days),
        expires_at=after(rules.expire_after_working_days),
    )


@dataclass(frozen=True)
class ApproverResolver:
    workspace: Workspace
    delegations: Sequence[Delegation]
    now: datetime

    @property
    def _people(self) -> Directory:
        """A missing person keeps their seat. They cannot use it, so the approval waits for them."""
        return self.workspace.directory.with_missing

    def of(self, run: Run, task: Task) -> Panel:
        requester, ballot = run.principal.answerable, run.tasks[task.task_id].ballot
        if self._people.get(requester) is None:
            return Panel(requester_left=requester in self.workspace.directory.left, lacking=1, is_feasible=False)
        data = DataSelectors(self._people, self.workspace.root, run, task)
        if task.is_manual:
            return self._for_manual_task(data)
        earlier = [vote for name, state in run.tasks.items() if name != task.task_id for vote in state.ballot.yeses]
        needs_another = _needs_another_person(run, task)
        barred = {requester, *(subjects_of(run.plan) if run.plan else ()), *ballot.counted}
        barred |= Ballot(votes=earlier).counted if needs_another else set()
        named, vacancies = self._approvers(data)
        tiers, lacking = self._seats(data, named, vacancies, barred)
        own: dict[str, list[Assignee]] = {}
        for key, groups in tiers.items():
            # Whoever alone can fill one seat is not waited for in another.
            spoken_for = {holders[0].person.id for holders in own.values() if len(holders) == 1}
            own[key] = self._own_holders(key, groups, ballot, barred | spoken_for)
        # An earlier yes has filled in no fields.
        is_asked_anew = ballot.votes or needs_another or task.fields
        if carried := self._carried(own, [] if is_asked_anew else _informed_yeses(run, task), lacking):
            return Panel(lacking=lacking, carried=carried, **self._copied(data))
        unreachable = run.tasks[task.task_id].unreachable
        seats = []
        for key, holders in own.items():
            if lacking > 0 or key.startswith(ADDED):
                everyone = self._with_extras(key, holders, ballot, barred | {*ballot.moved_by})
                seats.append(
                    Seat(key=key, holders=[holder for holder in everyone if holder.person.id not in unreachable])
                )
        seats = self._without_needless_waits(seats, lacking, run)
        is_feasible = _is_feasible(seats, lacking)
        if is_feasible and asks_in_turn(task.approvers):
            seats = seats[:1] + [seat for seat in seats[1:] if seat.key.startswith(ADDED)]
        return self._panel(data, seats, lacking, is_feasible, vacancies)

    def _for_manual_task(self, data: DataSelectors) -> Panel:
        """The requester does it only if it is theirs by name, or if nobody else could."""
        requester, state = data.run.principal.answerable, data.run.tasks[data.task.task_id]
        selectors = [PERSON + requester if name == REQUESTER else name for name in data.task.assignees]
        named, vacancies = self._named(selectors, data)
        people = [] if vacancies else [person for groups in named.values() for group in groups[:1] for person in group]
        if REQUESTER not in data.task.assignees:
            people = [person for person in people if person.id != requester] or people
        if chosen := self._people.get(state.ballot.reassigned.get(ASSIGNEE)):
            people = [chosen]
        reachable = {person.id: person for person in people if person.id not in state.unreachable}
        # Whoever has taken it keeps it for as long as it can be theirs.
        taker = reachable.get(state.manual.taken_by or "") if state.manual else None
        holders = [Assignee(person=person) for person in ([taker] if taker else reachable.values())]
        seats = self._without_needless_waits([Seat(key=ASSIGNEE, holders=holders)], 1, data.run)
        return self._panel(data, seats, 1, bool(holders), vacancies)

    def _panel(
        self, data: DataSelectors, seats: list[Seat], lacking: int, is_feasible: bool, vacancies: Vacancies
    ) -> Panel:
        holders = [holder for seat in seats for holder in seat.holders]
        people = {person.id: person for holder in holders for person in (holder.person, holder.for_whom) if person}
        edges = [edge for away in self.delegations if away.person in people for edge in (away.starts, away.ends)]
        settings = self.workspace.settings
        links = settings.links
        return Panel(
            seats=seats,
            lacking=lacking,
            is_feasible=is_feasible,
            vacancy=next((vacancy.reason for vacancy in vacancies.values()), None),
            timing={name: timing_for(person, settings, self.now) for name, person in people.items()},
            above={name: above for name, person in people.items() if (above := self._people.get(person.manager))},
            changes_at=min((edge for edge in edges if edge > self.now), default=None),
            link_url=links.url,
            link_lasts=links.last_for,
            mails_links=bool(links.mail_tool),
            **self._copied(data),
        )

    def _without_needless_waits(self, seats: list[Seat], lacking: int, run: Run) -> list[Seat]:
        """No new card goes to a missing person, if those who are present can decide without them."""
        asked = {person.id for question in run.open_questions for person in question.awaited}
        absent = self.workspace.directory.missing.keys() - asked
        if not absent:
            return seats
        present = [
            Seat(key=seat.key, holders=[holder for holder in seat.holders if holder.person.id not in absent])
            for seat in seats
        ]
        return present if _is_feasible(present, lacking) else seats

    def _approvers(self, data: DataSelectors) -> tuple[dict[str, Tiers], Vacancies]:
        if not asks_in_turn(data.task.approvers):
            # Roles come first: someone who is both the manager and the only one in HR is needed for HR.
            return self._named(sorted(data.task.approvers, key=lambda selector: bool(managers_up(selector))), data)
        selector = parse_selector(data.task.approvers[0])
        (levels, gap), of = data.levels(selector), f" of {selector.of}" if selector.of else ""
        by_level, vacancies = self._named([f"{MANAGER}:{level}{of}" for level in range(1, levels + 1)], data)
        # A seat is one person's, so that no yes fills another's when the line is rearranged.
        named = {_IN_LINE + tiers[0][0].id if tiers and tiers[0] else level: tiers for level, tiers in by_level.items()}
        if gap:
            named[_GAP], vacancies[_GAP] = [], gap
        return named, vacancies

    def _named(self, selectors: Sequence[str], data: DataSelectors) -> tuple[dict[str, Tiers], Vacancies]:
        """Whom each names, and why, if data names nobody for one of them."""
        named: dict[str, Tiers] = {}
        vacancies: Vacancies = {}
        for selector in selectors:
            try:
                named[selector] = self._tiers(selector, data)
            except Vacancy as vacancy:
                named[selector], vacancies[selector] = [], vacancy
        return named, vacancies

    def _seats(
        self, data: DataSelectors, tiers: Mapping[str, Tiers], vacancies: Vacancies, barred: set[str]
    ) -> tuple[dict[str, Tiers], int]:
        """The seats without a vote, and how many more yeses the quorum needs."""
        task, ballot = data.task, data.run.tasks[data.task.task_id].ballot
        voted = {vote.seat for vote in ballot.votes if not vote.seat.startswith(ADDED)}
        is_one_each = asks_in_turn(task.approvers) or (task.quorum == "all" and len(tiers) > 1)
        # The others must not make up for someone who cannot be found.
        has_gap = bool(vacancies) and not is_one_each and task.quorum != "any"
        if is_one_each:
            seats = dict(tiers)
        elif has_gap:
            tiers = {**tiers, **{selector: [vacancy.others] for selector, vacancy in vacancies.items()}}
            people = (person for groups in tiers.values() for group in groups[:1] for person in group)
            seats = {PERSON + person.id: [[person]] for person in people if person.id not in barred - ballot.counted}
        elif vacancies:
            seats = {" or ".join(tiers): []}
        elif task.quorum == "any":
            named = [person for groups in tiers.values() for group in groups[:1] for person in group]
            seats = {" or ".join(tiers): [named, *(group for groups in tiers.values() for group in groups[1:])]}
        else:
            seats = self._a_seat_each(tiers, task.quorum, voted, barred - ballot.counted)
        needed = {"any": 1, "all": max(1, len(voted | seats.keys()))}.get(str(task.quorum)) or int(task.quorum)
        if has_gap:
            # Whoever an operator names for the gap must approve, whatever the quorum.
            needed = len(voted | seats.keys()) if task.quorum == "all" else min(needed - 1, len(voted | seats.keys()))
            seats[ADDED + _GAP] = []
        seats |= {ADDED + name: self._tiers(PERSON + name, data) for name in ballot.signers}
        taken = {vote.seat for vote in ballot.votes}
        lacking = needed - sum(not vote.seat.startswith(ADDED) for vote in ballot.yeses)
        return {key: groups for key, groups in seats.items() if key not in taken}, lacking

    def _a_seat_each(
        self, tiers: Mapping[str, Tiers], quorum: str | int, voted: set[str], unfit: set[str]
    ) -> dict[str, Tiers]:
        seats: dict[str, Tiers] = {}
        spare: dict[str, Tiers] = {}
        for selector, groups in tiers.items():
            if managers_up(selector) or person_in(selector):
                spare[selector] = groups
                name = next((person.id for group in groups[:1] for person in group), None)
                if name not in unfit and PERSON + (name or "") not in seats:
                    seats[selector] = spare.pop(selector)
                continue
            for person in groups[0] if groups else []:
                (spare if person.id in unfit else seats).setdefault(PERSON + person.id, [[person]])
                if person.id in unfit:
                    spare[PERSON + person.id] = groups[1:]
        # The seat of someone who may not decide goes up the line, if the others are too few.
        short = (1 if quorum == "all" else int(quorum)) - len(seats.keys() | voted)
        vacant: dict[str, Tiers] = {f"vacant {number}": [] for number in range(max(0, short) + len(voted) + 1)}
        reserves = [(key, groups) for key, groups in (spare | vacant).items() if key not in voted]
        return seats | dict(reserves[: max(0, short)])

    def _tiers(self, selector: str, data: DataSelectors) -> Tiers:
        """Raises Vacancy."""
        line = [[person] for person in self._people.line_above(data.run.principal.answerable)]
        last = self._people.holders(self.workspace.settings.approvals.last_resort)
        if (parsed := parse_selector(selector)).is_from_data:
            return [*data.tiers(parsed), *line, last]
        if steps := managers_up(selector):
            return [*(line[steps - 1 :] or line[-1:]), last]
        name, ballot = person_in(selector), data.run.tasks[data.task.task_id].ballot
        named = self._people.holders(selector) if name is None else self._or_successor(name, ballot)
        # A role that nobody holds admits nobody: falling back would quietly swap the approval for a weaker one.
        return [named, *line, last] if named else []

    def _or_successor(self, name: str, ballot: Ballot) -> list[Person]:
        person = self._people.get(name) or self._people.get(ballot.managers.get(name))
        return [person] if person else []

    def _own_holders(self, key: str, tiers: Tiers, ballot: Ballot, barred: set[str]) -> list[Assignee]:
        chosen = self._people.get(ballot.reassigned.get(key))
        groups = (
            [person for person in group if person.id not in barred] for group in ([chosen] if chosen else [], *tiers)
        )
        holders = []
        for person in next(filter(None, groups), []):
            name = person.id
            for source, target in ballot.transfers:
                name = target if source == name else name
            # It comes back if they have left, or have used their say in another seat.
            moved = self._people.get(name) if name != person.id and name not in barred else None
            holders.append(Assignee(person=moved, for_whom=person) if moved else Assignee(person=person))
        return holders

    def _with_extras(self, key: str, holders: list[Assignee], ballot: Ballot, barred: set[str]) -> list[Assignee]:
        extras, in_force = [], [away for away in self.delegations if away.starts <= self.now < away.ends]
        for holder in holders:
            others = [self._people.get(away.delegate) for away in in_force if away.person == holder.person.id]
            # Only a manager's say passes up the line. A role's would be weakened by it.
            if ballot.is_escalated and managers_up(key):
                others.append(self._people.get((holder.for_whom or holder.person).manager))
            for other in filter(None, others):
                # Whoever has passed their own say on has used it.
                if other.id not in barred and not any(other.id == source for source, _ in ballot.transfers):
                    extras.append(Assignee(person=other, for_whom=holder.for_whom or holder.person, is_extra=True))
        return holders + extras

    def _carried(self, own: dict[str, list[Assignee]], earlier: list[Vote], lacking: int) -> list[Vote]:
        carried: dict[str, Vote] = {}
        for key, holders in own.items():
            if key.startswith(ADDED):
                continue
            entitled = {holder.person.id for holder in holders if holder.for_whom is None} - carried.keys()
            if vote := next((vote for vote in earlier if vote.person.id in entitled), None):
                carried[vote.person.id] = Vote(seat=key, person=vote.person, digest=vote.digest)
        return list(carried.values())[: max(0, lacking)]

    def _copied(self, data: DataSelectors) -> dict[str, Any]:
        requester, (named, vacancies) = data.run.principal.answerable, self._named(data.task.copy_to, data)
        groups = [group for tiers in named.values() for group in tiers[:1]]
        groups += [vacancy.others for vacancy in vacancies.values()]
        people = {person.id: person for group in groups for person in group if person.id != requester}
        return {"copy_to": [*people.values()], "uncopied": next((gap.reason for gap in vacancies.values()), None)}


def _informed_yeses(run: Run, task: Task) -> list[Vote]:
    """Those given at other steps, by people who had been shown every field that has been filled in."""
    assert run.plan
    filled = {name for name, state in run.tasks.items() if state.filled and state.result}
    return [
        vote
        for other in run.plan.tasks
        if other.task_id != task.task_id and run.tasks[other.task_id].ballot.votes
        if filled <= {other.task_id, *(earlier.task_id for earlier in run.plan.ancestors(other))}
        for vote in run.tasks[other.task_id].ballot.yeses
    ]


def _needs_another_person(run: Run, task: Task) -> bool:
    """An approval that demands a second person may come first. Then it is the next one that must bring them."""
    others = {name: state for name, state in run.tasks.items() if name != task.task_id and state.ballot.yeses}
    demanded = any(other.second_person and other.task_id in others for other in (run.plan.tasks if run.plan else []))
    people = {vote.person.id for state in others.values() for vote in state.ballot.yeses}
    return task.second_person or (demanded and len(people) < 2)


def _is_feasible(seats: list[Seat], lacking: int) -> bool:
    """A matching of seats to different people, which must take in every added seat."""
    seated: dict[str, Seat] = {}

    def fill(seat: Seat, tried: set[str]) -> bool:
        for name in (holder.person.id for holder in seat.holders):
            if name not in tried and (tried.add(name) or name not in seated or fill(seated[name], tried)):  # type: ignore[func-returns-value]
                seated[name] = seat
                return True
        return False

    added = [seat for seat in seats if seat.key.startswith(ADDED)]
    return (
        all(fill(seat, set()) for seat in added)
        and sum(fill(seat, set()) for seat in seats if seat not in added) >= lacking
    )
