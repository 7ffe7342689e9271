"""Many people on the emulators, and several workers behind them."""

import asyncio
import contextlib
import itertools
import os
import signal

from tests.support.postgres import free_port


def populate(files, stage, count, offices=10, platforms=("slack", "wecom")):
    """Each reports to the one after, who is on the next platform. Gives their screens."""
    rows, screens = [f"id,name,office,language,manager,roles,{','.join(platforms)}"], []
    for number in range(count + 1):
        name, platform = f"p{number}", platforms[number % len(platforms)]
        account = {"slack": f"U{number:08}", "wecom": name, "feishu": f"ou_{name}"}[platform]
        screens.append(getattr(stage, platform).add_user(account, name))
        manager, roles = (f"p{number + 1}", "") if number < count else ("", "finance ceo ops hr it tech_director admin")
        accounts = ",".join(account if column == platform else "" for column in platforms)
        rows.append(f"{name},{name},o{number % offices},en,{manager},{roles},{accounts}")
    files.write("people.csv", "\n".join(rows))
    places = "".join(f"\n  o{n}: {{timezone: Europe/London, currency: GBP, calendar: GB-ENG}}" for n in range(offices))
    files.edit("errand.yaml", "\noffices:", f"\noffices:{places}")
    files.sql_many("INSERT INTO budgets VALUES (?, 1e9)", [(f"o{number}",) for number in range(offices)])
    # Each of them claims taxis all day. Their totals are still counted, and never call for finance.
    rules = files.read("rules/expense.ttl")
    files.write("rules/expense.ttl", rules.replace('"day_total" ; er:above 5000', '"day_total" ; er:above 1000000000'))
    files.sql("CREATE INDEX payments_by_office ON payments (office, amount_cny)")
    files.sql("CREATE INDEX payments_by_person ON payments (person)")
    files.sql("PRAGMA journal_mode = WAL")
    for path in files.without_reports().root.glob("reports/*"):
        files.edit(path, "owner: sam", f"owner: p{count}")
    return screens


class Cluster:
    """The platforms call each worker in turn, as a balancer without health checks would."""

    def __init__(self, stage):
        self.stage, self.workers = stage, {}

    async def __aenter__(self):
        self._balancing = asyncio.create_task(self._balance())
        return self

    async def __aexit__(self, *exception):
        self._balancing.cancel()
        for worker in list(self.workers):
            await self.kill(worker)

    async def add(self):
        self.stage.env["ERRAND_HTTP__PORT"] = str(free_port())
        await self.stage.start(connected=False)
        self.workers[self.stage.server] = self.stage.address
        return self.stage.server

    async def kill(self, worker):
        del self.workers[worker]
        if worker.returncode is None:
            worker.kill()
        await worker.wait()

    async def restart_exited(self):
        """As a supervisor does. A worker exits if it starts while the database is away."""
        for worker in [worker for worker in self.workers if worker.returncode is not None]:
            await self.kill(worker)
            await self.add()

    @contextlib.contextmanager
    def frozen(self, worker):
        def send(number):
            # It may have been on its way out already. `restart_exited` then replaces it.
            with contextlib.suppress(ProcessLookupError):
                os.kill(worker.pid, number)

        send(signal.SIGSTOP)
        try:
            yield
        finally:
            send(signal.SIGCONT)

    def only(self, worker):
        self._balancing.cancel()
        self.stage.connect(self.workers[worker])

    async def _balance(self):
        for turn in itertools.count():
            if addresses := list(self.workers.values()):
                self.stage.connect(addresses[turn % len(addresses)])
            await asyncio.sleep(0.03)
