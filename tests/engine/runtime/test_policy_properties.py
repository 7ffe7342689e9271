"""Random policies, people, clicks, transfers, delegations, amendments, approvers' changes, people's tasks, departures
and clock jumps, on the real engine.

The judge knows nothing of seats. It keeps its own record of who was shown which inputs, and who said yes to them.
"""

import random
from collections import Counter, defaultdict
from typing import NamedTuple

import pytest

from bot.testing.dry_run_chat import NoSuchCard
from config.people import Directory
from tests.support.office import open_office

NAMES = ["ann", "bob", "cat", "dan", "eve", "fay", "gus"]
ROLES = ["red", "blue"]
FROM_DATA = ["column:partner", "result:centre.owner", "table:owners"]
WORKFLOWS, RUNS, ACTS = 12, 40, 16


class Stage(NamedTuple):
    approvers: list[str]
    quorum: str | int
    is_second: bool


class Policy(NamedTuple):
    stages: list[Stage]
    may_lower: bool
    has_task: bool


def write_people(files, dice):
    """Gives whom the data names for each requester: a colleague, nobody or a stranger."""
    named = {name: dice.choice(NAMES) for name in NAMES} | dict(zip(dice.sample(NAMES, 2), ["", "zed"], strict=True))
    rows = ["id,name,email,office,language,manager,roles,wecom,slack,partner", "op,Op,,london,en,,ops,,UOP,"]
    for at, name in enumerate(NAMES):
        roles = " ".join(role for index, role in enumerate(ROLES) if dice.random() < 0.3 or at % 3 == index)
        manager, office = dice.choice(NAMES[:at]) if at else "", dice.choice(["london", "shenzhen"])
        rows.append(f"{name},{name.title()} Z,,{office},en,{manager},{roles},,U{at},{named[name]}")
    files.write("people.csv", "\n".join(rows))
    files.write("data/owners.csv", "Who,Owner\n" + "".join(f"{a},{b}\n" for a, b in named.items() if b in NAMES))
    files.sql("CREATE TABLE owners (who, owner)")
    files.sql_many("INSERT INTO owners VALUES (?, ?)", named.items())
    return named


def write_policies(files, dice):
    files.remove_workflows()
    files.write(
        "errand.yaml",
        """
        offices:
          shenzhen: {timezone: Asia/Shanghai, currency: GBP, calendar: CN}
          london: {timezone: Europe/London, currency: GBP, calendar: GB-ENG}
        currencies: {base: GBP}
        operators: ops
        approvals: {last_resort: blue}
        databases: {company: "sqlite:///data/company.db"}
        """,
    )
    sql = "sql: SELECT owner FROM owners WHERE who = :who"
    files.write(
        "tools/owner.yaml", f"name: owner\ndescription: Owners\nkind: sql\neffect: read\ndatabase: company\n{sql}"
    )
    policies = {}
    for number in range(WORKFLOWS):
        name = f"job{'abcdefghijkl'[number] * 4}"
        policies[name] = Policy(
            [draw_stage(dice, at) for at in range(dice.choice([1, 2]))], number % 4 > 0, number % 3 == 0
        )
        files.write(f"workflows/{name}.yaml", workflow_for(name, policies[name]))
    return policies


def draw_stage(dice, at):
    choices = ["manager", "manager:2", *ROLES, f"person:{dice.choice(NAMES)}", *FROM_DATA]
    approvers = dice.sample(choices, dice.choice([1, 2, 2]))
    quorum = dice.choice(["any", "all", 2 if len(approvers) > 1 or approvers[0] in ROLES else "any"])
    if dice.random() < 0.1:
        approvers, quorum = ["managers:2"], "any"
    return Stage(approvers, quorum, bool(at and dice.random() < 0.5))


def workflow_for(name, policy):
    edits = "may_change: [amount, tag]" + (", may_lower: amount" if policy.may_lower else "")
    tasks = ['centre: {tool: owner, args: {who: "{{ requester.id }}"}}']
    for at, (approvers, quorum, is_second) in enumerate(policy.stages):
        after = f"after: s{at - 1}, " if at else ""
        tasks.append(f"s{at}: {{{after}approver: {approvers}, quorum: {quorum}, second_person: {is_second}, {edits}}}")
    tasks += ["work: {assignee: red}"] if policy.has_task else []
    args = '{amount: "{{ amount.amount }}", tag: "{{ tag }}", by: "{{ requester.id }}"}'
    tasks.append(f"pay: {{tool: bank, after: {['work'] if policy.has_task else []}, args: {args}}}")
    return f"""
        name: {name}
        title: {name}
        examples: [{name} £5, {name} for £7, do {name} £9]
        keywords: [{name}]
        inputs: {{amount: {{type: money, label: Amount}}, tag: {{type: text, label: Tag, default: plain}}}}
        tables: {{owners: {{file: data/owners.csv, gives: Owner, same: {{Who: "{{{{ requester.id }}}}"}}}}}}
        tasks: {{{", ".join(tasks)}}}
        """


def inputs_on(message):
    fields = dict(message.fields)
    return fields["Amount"].removeprefix("£").replace(",", ""), fields["Tag"]


class Play:
    def __init__(self, office, dice, policies, named, backend, seen):
        self.office, self.dice, self.policies, self.named = office, dice, policies, named
        self.backend, self.seen = backend, seen
        self.directory = office.chat.company.workspace.directory
        self.everyone, self.amount, self.delegators = list(self.directory), 0, set()

    async def run(self):
        self.directory.replace(Directory(self.everyone))
        workflow, self.requester = self.dice.choice(list(self.policies)), self.dice.choice(NAMES)
        self.policy, self.cards, self.tasks, self.confirmed = self.policies[workflow], [], [], set()
        self.yeses, self.signers, self.is_plain, self.was_reassigned = defaultdict(set), set(), True, False
        self.worked, self.edits = set(), set()
        paid = len(self.backend.received)
        await self.ask(f"{workflow} £{{}}")
        for _ in range(ACTS):
            try:
                await self.act()
            except NoSuchCard:
                continue
            if self.backend.received[paid:]:
                (payment,) = self.backend.received[paid:]
                self.judge(payment.body)
                return
        self.directory.replace(Directory(self.everyone))
        await self.office.say(self.requester, "withdraw")
        assert self.backend.received[paid:] == []

    async def ask(self, words):
        self.amount += 100
        self.signers = set()
        await self.confirm(await self.office.say(self.requester, words.format(self.amount)))

    async def confirm(self, heard):
        if card := heard.cards("confirmation").get(self.requester):
            self.confirmed.add(inputs_on(card))
            self.note(await self.office.click(self.requester, "confirm"))

    def note(self, heard):
        for post in heard:
            card = post.message.card
            if card and card.actions and card.kind == "approval":
                self.cards.append((post.to, post.card_name, inputs_on(post.message)))
            elif card and card.actions and card.kind == "task":
                # A person's work is as good as a write.
                self.judge_approvals(inputs_on(post.message))
                self.tasks.append((post.to, post.card_name, inputs_on(post.message)))
            self.seen["stopped for want of an approver"] += "names" in post.message.body and post.to == "op"
        return heard

    async def act(self):
        dice, office = self.dice, self.office
        roll, other = dice.random(), dice.choice([self.requester, *NAMES])
        if roll < 0.5 and self.tasks:
            await self.work(other)
        elif roll < 0.8 and self.cards:
            await self.decide(other)
        elif roll < 0.85:
            if "void" in (await office.click(self.requester, "amend")).text(self.requester):
                self.seen["amended"] += 1
                await self.ask("£{}")
        elif roll < 0.9 and (who := dice.choice(NAMES)) != self.requester and self.directory.get(who):
            await office.say(who, f"delegate my approvals to @{other} today")
            self.note(await office.click(who, "confirm"))
            self.delegators.add(who)
            self.seen["delegated"] += 1
        elif roll < 0.93 and other != self.requester:
            staying = [person for person in self.directory if person.id != other]
            self.directory.replace(Directory(staying, left=[p for p in self.everyone if p not in staying]))
            self.is_plain = False
        elif roll < 0.96:
            self.was_reassigned = True
            self.note(await office.click("op", "reassign", person=other))
        else:
            self.note(await office.wait(dice.choice(["3h", "2d", "9d"])))

    async def work(self, other):
        to, card, shown = self.dice.choice(self.tasks[-3:])
        who, action = self.dice.choice([to, to, to, other]), self.dice.choice(["done", "done", "claim"])
        if action == "done" and (who, card, shown) in self.tasks:
            self.worked.add(shown)
        self.note(await self.office.click(who, action, card))

    async def decide(self, other):
        dice = self.dice
        to, card, shown = dice.choice(self.cards[-3:] if dice.random() < 0.85 else self.cards)
        who = to if dice.random() < 0.85 else other
        actions = {"approve": 14, "transfer": 3, "add_signer": 1.5, "reject": 0.5, "send_back": 0.5, "ask": 1}
        (action,) = dice.choices(list(actions), list(actions.values()))
        amount = int(float(shown[0]))
        edits = [{"amount": amount - 1}, {"amount": amount - 1}, {"amount": amount + 7}, {"tag": f"t{dice.random()}"}]
        edit = dice.choice(edits) if action == "approve" and dice.random() < 0.3 else {}
        heard = await self.office.click(who, action, card, person=other, reason="why", **edit)
        is_theirs = action == "approve" and (who, card, shown) in self.cards
        if is_theirs and not edit:
            self.yeses[shown].add(who)
        elif is_theirs and self.policy.may_lower and edit.get("amount", amount) < amount:
            # The one change that earlier yeses outlive.
            lowered = f"{amount - 1}.00", shown[1]
            self.yeses[lowered] |= self.yeses[shown] | {who}
            self.confirmed |= {lowered} if shown in self.confirmed else set()
        if f"{who.title()} Z changed" in heard.text(self.requester):
            self.edits.add("lowering" if "still stand" in heard.text(self.requester) else "change")
        self.note(heard)
        self.signers |= {other} if "must approve too" in heard.text(who) else set()
        self.is_plain &= action != "transfer"
        if "sent it back." in heard.text(self.requester):
            await self.ask("£{}")
        elif dice.random() < 0.9:
            await self.confirm(heard)

    def judge_approvals(self, inputs):
        """Only those who said yes on a card of their own that showed these very inputs, and never the requester."""
        yeses = self.yeses[inputs] - {self.requester}
        assert inputs in self.confirmed
        assert self.signers <= yeses or not self.is_plain
        least = 0
        for approvers, quorum, is_second in self.policy.stages:
            needed = 2 if quorum == 2 or (quorum == "all" and len(approvers) > 1) else 1
            least = least + needed if is_second else max(least, needed)
            if set(approvers) & set(FROM_DATA):
                named = self.named[self.requester]
                assert named in NAMES or self.was_reassigned
                may_pass_on = self.was_reassigned or not self.is_plain or named in {self.requester, *self.delegators}
                assert named in yeses or may_pass_on or (len(approvers) > 1 and quorum != "all")
                self.seen["passed an approver from data"] += 1
        assert len(yeses) >= least
        return least

    def judge(self, payment):
        inputs = payment["amount"], payment["tag"]
        assert payment["by"] == self.requester
        assert inputs in self.worked or not self.policy.has_task
        self.seen["paid"] += 1
        self.seen[f"paid with {self.judge_approvals(inputs)}"] += 1
        self.seen["paid after a transfer or a departure"] += not self.is_plain
        self.seen["paid after a task"] += self.policy.has_task
        self.seen.update(f"paid after a {edit}" for edit in self.edits)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.slow
async def test_nothing_is_written_without_enough_different_people_approving_those_inputs(starter, backend, seed):
    dice, seen = random.Random(seed), Counter()
    starter.http_tool("bank", f"{backend.url}/bank", "write")
    named, policies = write_people(starter, dice), write_policies(starter, dice)
    async with open_office(starter) as office:
        play = Play(office, dice, policies, named, backend, seen)
        for _ in range(RUNS):
            await play.run()
    # It must reach these, or it proves nothing.
    paid = ("with 2", "after a transfer or a departure", "after a task", "after a lowering", "after a change")
    reached = ["amended", "delegated", "passed an approver from data", "stopped for want of an approver"]
    assert all(seen[what] for what in (*reached, *(f"paid {how}" for how in paid))), seen
    assert seen["paid"] >= RUNS / 5, seen
