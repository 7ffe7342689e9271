"""Random policies, people, clicks, transfers, delegations, amendments, departures and clock jumps, on the real engine.

The judge knows nothing of seats. It keeps its own record of who was shown which amount, and who said yes to it.
"""

import random
from collections import Counter, defaultdict

import pytest

from bot.testing.dry_run_chat import NoSuchCard
from config.people import Directory
from tests.support.office import open_office

NAMES = ["ann", "bob", "cat", "dan", "eve", "fay", "gus"]
ROLES = ["red", "blue"]
WORKFLOWS, RUNS, ACTS = 12, 22, 14


def write_company(files, dice):
    rows = ["id,name,email,office,language,manager,roles,wecom,slack", "op,Op,,london,en,,ops,,UOP"]
    for at, name in enumerate(NAMES):
        roles = [role for index, role in enumerate(ROLES) if dice.random() < 0.3 or at % 3 == index]
        manager = dice.choice(NAMES[:at]) if at else ""
        rows.append(
            f"{name},{name.title()} Z,,{dice.choice(['london', 'shenzhen'])},en,{manager},{' '.join(roles)},,U{at}"
        )
    files.write("people.csv", "\n".join(rows))
    for folder in ("workflows", "rules", "reports"):
        for path in (files.root / folder).iterdir():
            path.unlink()
    files.edit("errand.yaml", "last_resort: finance", "last_resort: blue")
    policies = {}
    for number in range(WORKFLOWS):
        name, stages, tasks = f"job{'abcdefghijkl'[number] * 4}", [], []
        for stage in range(dice.choice([1, 1, 2])):
            approvers = dice.sample(
                ["manager", "manager:2", *ROLES, f"person:{dice.choice(NAMES)}"], dice.choice([1, 2, 2])
            )
            quorum = dice.choice(["any", "all", 2 if len(approvers) > 1 or approvers[0] in ROLES else "any"])
            stages.append((approvers, quorum, second := bool(stage and dice.random() < 0.5)))
            after = f"after: s{stage - 1}, " if stage else ""
            tasks.append(f"s{stage}: {{{after}approver: {approvers}, quorum: {quorum}, second_person: {second}}}")
        tasks.append('pay: {tool: bank, args: {amount: "{{ amount.amount }}", by: "{{ requester.id }}"}}')
        head = f"name: {name}\ntitle: {name}\nexamples: [{name} £5, {name} for £7, do {name} £9]\nkeywords: [{name}]"
        files.write(
            f"workflows/{name}.yaml",
            f"{head}\ninputs: {{amount: {{type: money, label: Amount}}}}\ntasks: {{{', '.join(tasks)}}}",
        )
        policies[name] = stages
    return policies


class Play:
    def __init__(self, office, dice, policies, backend, seen):
        self.office, self.dice, self.policies, self.backend, self.seen = office, dice, policies, backend, seen
        self.directory = office.chat.company.workspace.directory
        self.everyone, self.amount = list(self.directory), 0

    async def run(self):
        self.directory.replace(Directory(self.everyone))
        self.workflow, self.requester = self.dice.choice(list(self.policies)), self.dice.choice(NAMES)
        self.cards, self.yeses, self.signers, self.is_plain = [], defaultdict(set), set(), True
        paid = len(self.backend.received)
        await self.ask(f"{self.workflow} £{{}}")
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
        self.amount += 1
        self.signers = set()
        await self.office.say(self.requester, words.format(self.amount))
        self.note(await self.office.click(self.requester, "confirm"))

    def note(self, heard):
        for post in (post for post in heard if post.message.card and post.message.card.kind == "approval"):
            if post.message.card.actions:
                self.cards.append((post.to, post.card_name, dict(post.message.fields)["Amount"]))
        return heard

    async def act(self):
        dice, office = self.dice, self.office
        roll, other = dice.random(), dice.choice([self.requester, *NAMES])
        if roll < 0.8 and self.cards:
            to, card, shown = dice.choice(self.cards[-3:] if dice.random() < 0.85 else self.cards)
            who = to if dice.random() < 0.85 else other
            action = dice.choices(["approve", "transfer", "add_signer", "reject", "send_back"], [14, 3, 1.5, 0.5, 0.5])[
                0
            ]
            heard = self.note(await office.click(who, action, card, person=other, reason="why"))
            if action == "approve" and (who, card, shown) in self.cards:
                self.yeses[shown].add(who)
            self.signers |= {other} if "must approve too" in heard.text(who) else set()
            self.is_plain &= action != "transfer"
            if "sent it back" in heard.text(self.requester):
                await self.ask("£{}")
        elif roll < 0.85:
            if "void" in (await office.click(self.requester, "amend")).text(self.requester):
                self.seen["amended"] += 1
                await self.ask("£{}")
        elif roll < 0.9 and (who := dice.choice(NAMES)) != self.requester and self.directory.get(who):
            await office.say(who, f"delegate my approvals to @{other} today")
            self.note(await office.click(who, "confirm"))
            self.seen["delegated"] += 1
        elif roll < 0.93 and other != self.requester:
            staying = [person for person in self.directory if person.id != other]
            self.directory.replace(Directory(staying, left=[p for p in self.everyone if p not in staying]))
            self.is_plain = False
        elif roll < 0.96:
            self.note(await office.click("op", "reassign", person=other))
        else:
            self.note(await office.wait(dice.choice(["3h", "2d", "9d"])))

    def judge(self, payment):
        assert (payment["amount"], payment["by"]) == (f"{self.amount}.00", self.requester)
        # Only those who said yes on a card of their own that showed this very amount, and never the requester.
        yeses = self.yeses[f"£{self.amount}.00"] - {self.requester}
        assert self.signers <= yeses or not self.is_plain
        least = 0
        for approvers, quorum, is_second in self.policies[self.workflow]:
            needed = 2 if quorum == 2 or (quorum == "all" and len(approvers) > 1) else 1
            least = least + needed if is_second else max(least, needed)
        assert len(yeses) >= least
        self.seen["paid"] += 1
        self.seen[f"paid with {least}"] += 1
        self.seen["paid after a transfer or a departure"] += not self.is_plain


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.slow
async def test_nothing_is_written_without_enough_different_people_approving_those_inputs(starter, backend, seed):
    dice, seen = random.Random(seed), Counter()
    starter.http_tool("bank", f"{backend.url}/bank", "write")
    policies = write_company(starter, dice)
    async with open_office(starter) as office:
        play = Play(office, dice, policies, backend, seen)
        for _ in range(RUNS):
            await play.run()
    # It must reach these, or it proves nothing.
    assert all(
        seen[what] for what in ("amended", "delegated", "paid with 2", "paid after a transfer or a departure")
    ), seen
    assert seen["paid"] >= RUNS / 4, seen
