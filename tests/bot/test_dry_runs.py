"""A dry run really writes only to an address that is plainly the workspace's own."""

import json
import shutil
import sys

import pytest

from bot.cli.doctor.hosts import check_tools
from config.workspace import read_workspace
from tests.support.office import NOW, open_office

PAY = "name: pay\ndescription: Pays\neffect: write\nscopes: [payments.write]\nsandbox: true\n"
PAYING = """
from datetime import date
from pathlib import Path

def pay(
    person: str, office: str, amount: float, currency: str, amount_cny: float, category: str, spent_on: date
) -> None:
    Path(LEDGER).write_text(person)
"""


async def conclusion_of_a_claim(starter):
    async with open_office(starter) as office:
        await office.submit("tom", "Reimburse my taxi, £18")
        return (await office.click("jun", "approve")).text("tom")


async def finding_on_pay(starter):
    (found,) = [it for it in await check_tools(read_workspace(starter.root)) if it.subject == "Sandbox tool pay"]
    return found.message


def test_chat_pays_nobody_in_a_database_that_the_environment_names(starter, monkeypatch):
    live = shutil.copy(starter.root / "data/company.db", starter.root / "data/live.db")
    monkeypatch.setenv("ERRAND_DATABASES__COMPANY", "sqlite:///data/live.db")
    lines = [
        {"as": "tom", "say": "Reimburse my taxi, £18"},
        {"as": "tom", "click": "confirm"},
        {"as": "jun", "click": "approve"},
    ]
    done = starter.errand("chat", "--json", "--now", NOW.isoformat(), stdin="\n".join(map(json.dumps, lines)))
    assert "“Payment” was only simulated" in json.dumps(
        [*map(json.loads, done.stdout.splitlines())], ensure_ascii=False
    )
    assert starter.sql("SELECT * FROM payments", file=live) == starter.payments == []


@pytest.mark.parametrize("way", ["json in the environment", "errand.yaml", "a link"])
async def test_nor_in_one_that_is_reached_in_any_other_way(starter, monkeypatch, tmp_path, way):
    live = shutil.copy(starter.root / "data/company.db", tmp_path / "live.db")
    if way == "errand.yaml":
        starter.edit("errand.yaml", "data/company.db", "../live.db")
    elif way == "a link":
        (starter.root / "data/company.db").unlink()
        (starter.root / "data/company.db").symlink_to(live)
    else:
        monkeypatch.setenv("errand_databases", json.dumps({"company": f"sqlite:///{live}"}))
    assert "only simulated" in await conclusion_of_a_claim(starter)
    assert starter.sql("SELECT * FROM payments", file=live) == []
    assert "never write to its system" in await finding_on_pay(starter)


async def test_the_starters_own_database_is_written_even_if_the_environment_names_it_too(starter, monkeypatch):
    monkeypatch.setenv("ERRAND_DATABASES__COMPANY", f"sqlite:///{starter.root}/data/company.db")
    assert "has been paid" in await conclusion_of_a_claim(starter)
    assert starter.payments == [("tom", 18, "GBP")]
    assert "really writes to the workspace's own database" in await finding_on_pay(starter)


async def test_an_http_write_is_made_only_to_an_address_in_its_own_file(starter, backend, monkeypatch):
    monkeypatch.setenv("BANK_URL", backend.url)
    starter.write("tools/pay.yaml", PAY + "kind: http\nmethod: POST\nurl: ${BANK_URL}/pay")
    assert "only simulated" in await conclusion_of_a_claim(starter)
    assert "depends on BANK_URL" in await finding_on_pay(starter)
    assert "expense-paid" in starter.errand("test", "expense-paid").stdout
    assert backend.received == []

    starter.edit("tools/pay.yaml", "${BANK_URL}", backend.url)
    assert "has been paid" in await conclusion_of_a_claim(starter)
    assert "really make this write" in await finding_on_pay(starter)
    assert len(backend.calls("/pay")) == 1


async def test_code_that_can_take_its_address_from_the_environment_is_not_run(starter, monkeypatch, tmp_path):
    monkeypatch.setenv("LEDGER", str(ledger := tmp_path / "ledger"))
    starter.write("tools/pay.yaml", PAY + f"kind: mcp\ncommand: ['{sys.executable}', -V]\nenv: {{FILE: '${{LEDGER}}'}}")
    assert "only simulated" in await conclusion_of_a_claim(starter)

    starter.write("tools/pay.yaml", PAY + "kind: python\nfunction: tools/paying.py:pay")
    starter.write("tools/paying.py", "from .places import LEDGER" + PAYING)
    starter.write("tools/places.py", "import os\nLEDGER = os.environ['LEDGER']")
    assert ("only simulated" in await conclusion_of_a_claim(starter), ledger.exists()) == (True, False)
    assert "tools/places.py reads the environment" in await finding_on_pay(starter)

    starter.write("tools/places.py", f"LEDGER = {str(ledger)!r}")
    assert ("has been paid" in await conclusion_of_a_claim(starter), ledger.exists()) == (True, True)
