"""Seeded storms of duplicated, reordered and concurrent events, judged by an observer that sees only what the
machine commands and what people click."""

import random
from collections import Counter
from datetime import timedelta
from decimal import Decimal

import pytest

from bot.company import load_company
from config.scaffold import create_workspace
from engine.approvals.approvers import ApproverResolver
from engine.approvals.people import find_owners
from engine.contracts import events
from engine.contracts.draft import Draft, Turn
from engine.contracts.request import Click, Principal
from engine.contracts.result import ErrorCode, Result
from engine.executor.health import RecentCalls
from engine.reflector.reflector import Reflector
from engine.run.effects import Deliver
from engine.run.machine import advance
from engine.run.state.run import RUN, Run
from engine.runtime.clocks import VirtualClock
from tests.support.office import NOW, Files

AMOUNTS = [86, 5000, 5001, 50000, 50001]
ACTIONS = ["confirm", "edit", "cancel", "approve", "reject", "retry", "went_through", "abort", "choose:taxi", "x"]
ERRORS = [ErrorCode.TIMEOUT, ErrorCode.SERVER_ERROR, ErrorCode.UNREACHABLE, ErrorCode.UNAUTHORIZED, ErrorCode.REJECTED]
SEEDS = 80


class Storm:
    def __init__(self, company, seed):
        self.dice, self.company, self.now = random.Random(seed), company, NOW
        self.people = list(company.workspace.directory)
        self.requester = self.dice.choice(self.people)
        principal = Principal(kind="person", id=self.requester.id)
        self.run = Run(
            id="r",
            trace_id="t",
            seed=str(seed),
            principal=principal,
            contact=self.requester,
            created_at=NOW,
            updated_at=NOW,
        )
        self.in_flight = [events.Drafted(draft=Draft(workflow="expense", turns=[Turn(at=NOW, text=self.claim())]))]
        self.past, self.count = [], 0
        # What the observer has seen.
        self.shown, self.yeses, self.delivery_ids = {}, set(), Counter()
        self.payments, self.retries_by_hand, self.conclusions = [], set(), 0
        self.surely_failed = set()

    def claim(self):
        return f"报销打车费{self.dice.choice(AMOUNTS)}元"

    def blow(self):
        for _ in range(160):
            roll = self.dice.random()
            if roll < 0.08:
                self.race(self.next_event(), self.next_event())
            else:
                self.apply(self.dice.choice(self.past) if roll < 0.25 and self.past else self.next_event())
        for _ in range(200):
            if self.run.concluded and not self.in_flight:
                return
            if not self.in_flight:
                self.now = self.run.wake_at
            self.apply(self.in_flight.pop(0) if self.in_flight else events.Woke())
        raise AssertionError("The run never concluded")

    def next_event(self):
        dice, self.count = self.dice, self.count + 1
        roll = dice.random()
        if self.in_flight and roll < 0.55:
            return self.in_flight.pop(dice.randrange(len(self.in_flight)))
        if self.shown and roll < 0.92:
            card_id, to = dice.choice(list(self.shown)[-2:] if dice.random() < 0.7 else list(self.shown))
            if roll > 0.91:
                return events.Undelivered(id=str(self.count), card_id=card_id, person_id=to, reason="gone")
            honest = dice.random() < 0.5
            person = self.company.workspace.directory.get(to) if honest else dice.choice([self.requester, *self.people])
            offered = [action.id for action in self.shown[card_id, to].card.actions if not action.form] or ACTIONS
            action = offered[0] if dice.random() < 0.8 else dice.choice(offered + ACTIONS)
            click = Click(id=str(self.count), channel="c", account="a", card_id=card_id, action=action)
            return events.Clicked(click=click, person=person, lapses_at=self.now + timedelta(days=3))
        if roll < 0.96:
            return events.Said(id=str(self.count), text=self.claim())
        self.now += dice.choice([timedelta(seconds=30)] * 10 + [timedelta(minutes=2)] * 5 + [timedelta(days=30)])
        return events.Woke()

    def race(self, first, second):
        """Both read the same row. The loser's result is thrown away, and its event applied again."""
        before = self.run.copy()
        advance(self.run, self.as_it_stands(second), self.now)
        assert self.run == before
        self.apply(first)
        self.apply(second)

    def apply(self, event):
        self.past.append(event)
        event = self.as_it_stands(event)
        self.witness(event)
        run, commands = advance(self.run, event, self.now)
        again, repeated = advance(run, event, self.now)
        # A wake-up asks again who may decide, which by itself changes nothing.
        assert again == run or isinstance(event, events.Woke), (event, repeated)
        repeated = [one for one in repeated if not isinstance(one, events.FindApprovers | events.TakeLocks)]
        assert all(isinstance(one, Deliver) and one.delivery.id.startswith("reply-") for one in repeated)
        self.run = RUN.validate_json(RUN.dump_json(run).decode())
        for command in commands:
            self.obey(command)

    def witness(self, event):
        message = isinstance(event, events.Clicked) and self.shown.get((event.click.card_id, event.person.id))
        if message and event.click.action in (action.id for action in message.card.actions):
            amounts = [value for label, value in message.fields if label in ("Amount", "金额")]
            amount = Decimal(amounts[0].partition("¥")[2].replace(",", "")) if amounts else None
            self.yeses.add((event.click.action, event.person.id, amount))
            self.retries_by_hand |= {event.click.card_id} if event.click.action == "retry" else set()
        if isinstance(event, events.ToolFinished) and event.task_id == "pay":
            self.surely_failed |= {event.attempt} if event.result.error_code in ERRORS[2:] else set()

    def obey(self, command):
        workspace, soon = self.company.workspace, self.now + timedelta(days=10)
        match command:
            case Deliver(delivery=delivery):
                self.delivery_ids[delivery.id] += 1
                if delivery.message.card and delivery.purpose == "message":
                    self.shown[delivery.message.card.id, delivery.to.id] = delivery.message
            case events.Record(kind="concluded"):
                self.conclusions += 1
            case events.MakePlan(draft=draft):
                proposal = self.company.planner.propose(draft, self.requester)
                self.in_flight.append(events.Planned(turns=len(draft.turns), proposal=proposal, lapses_at=soon))
            case events.FindApprovers():
                panel = self.panel(command.task_id)
                self.in_flight.append(events.PanelFound(task_id=command.task_id, search=command.search, panel=panel))
            case events.FindOwners():
                people = find_owners(
                    workspace.directory, workspace.settings, self.run.principal, None, command.excluding
                )
                found = {"people": people, "expires_at": soon, "fault": command.fault, "incident": command.fault}
                found["is_open"] = self.dice.random() < 0.3
                self.in_flight.append(events.PeopleFound(task_id=command.task_id, search=command.search, **found))
            case events.TakeLocks():
                found = {"are_free": self.dice.random() < 0.9}
                self.in_flight.append(events.LocksFound(task_id=command.task_id, search=command.search, **found))
            case events.Diagnose():
                reflector = Reflector(RecentCalls(VirtualClock(NOW)))
                diagnosis = reflector.diagnose(self.run.plan.task(command.task_id), command.result)
                self.in_flight.append(
                    events.Diagnosed(
                        task_id=command.task_id, attempt=command.attempt, diagnosis=diagnosis, lapses_at=soon
                    )
                )
            case events.CallTool():
                self.call(command)

    def panel(self, task_id):
        workspace = self.company.workspace
        return ApproverResolver(workspace, [], self.now).of(self.run, self.run.plan.task(task_id))

    def as_it_stands(self, event):
        """As the server would add to a click each time that it applies it."""
        card_id = isinstance(event, events.Clicked) and event.click.card_id
        question = next((one for one in self.run.open_questions if one.id == card_id and one.kind == "approval"), None)
        return event.model_copy(update={"panel": self.panel(question.task_id)}) if question else event

    def call(self, command):
        if command.call.tool == "pay":
            self.judge_payment(command)
        fails = self.dice.random() < (0.4 if command.call.tool == "pay" else 0.1)
        data = {"on_hold": False, "remaining": 10**6, "paid_before": 0}
        result = Result.error(self.dice.choice(ERRORS), "no") if fails else Result.success(data)
        # Some calls are never heard of again, as when their worker dies.
        if self.dice.random() < 0.95:
            self.in_flight.append(events.ToolFinished(task_id=command.task_id, attempt=command.attempt, result=result))

    def judge_payment(self, command):
        amount, me = command.call.args["amount"], self.requester
        assert ("confirm", me.id, amount) in self.yeses
        approvers = [one for one in self.people if ("approve", one.id, amount) in self.yeses and one != me]
        line = self.company.workspace.directory.line_above(me.id)[:2]
        assert any(one in line if line else "finance" in one.roles for one in approvers)
        if amount > 5000:
            assert len(approvers) >= 2
            assert any("finance" in one.roles for one in approvers)
        if amount > 50000 and "ceo" not in me.roles:
            assert any("ceo" in one.roles for one in approvers)
        for earlier in self.payments:
            is_same = earlier.call.idempotency_key == command.call.idempotency_key
            assert earlier.call.args == command.call.args if is_same else earlier.attempt in self.surely_failed
        if self.run.plan.task("pay").effect == "write":
            in_doubt = [earlier for earlier in self.payments if earlier.attempt not in self.surely_failed]
            assert len(in_doubt) <= len(self.retries_by_hand)
        self.payments.append(command)


@pytest.mark.parametrize("effect", ["idempotent_write", "write"])
@pytest.mark.timeout(400)
def test_no_write_is_commanded_without_its_approvals_and_every_run_concludes_once(tmp_path, effect):
    create_workspace(tmp_path, NOW)
    Files(tmp_path).edit("tools/pay.yaml", "effect: idempotent_write", f"effect: {effect}")
    company, endings, paid = load_company(tmp_path), Counter(), Counter()
    for seed in range(SEEDS):
        storm = Storm(company, seed)
        print("seed", seed)
        storm.blow()
        assert storm.conclusions == 1
        assert storm.run.open_questions == []
        assert all(count == 1 for name, count in storm.delivery_ids.items() if not name.startswith("reply-"))
        endings[storm.run.status] += 1
        paid.update({call.call.args["amount"] for call in storm.payments})
    # The storms must reach every ending, and a payment of every size, or they prove nothing.
    assert endings.keys() == {"done", "rejected", "expired", "withdrawn", "failed"}
    assert all(paid[amount] >= 5 for amount in AMOUNTS), paid
