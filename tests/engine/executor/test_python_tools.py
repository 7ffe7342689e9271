import asyncio
import sys
import threading
import types
from datetime import date
from decimal import Decimal

import pytest

from config.definitions import parse_definitions, read_sources
from config.workspace import read_workspace
from engine.executor.connections import Connections
from engine.executor.kinds.python.tool import MAX_OVERDUE_THREADS, python_problems
from engine.executor.schemas import as_json, misfit
from tests.support.calling import call_of, calling

RATES = """
    from __future__ import annotations

    import enum
    from dataclasses import dataclass
    from datetime import date, timedelta
    from decimal import Decimal

    from pydantic import BaseModel

    from .shared.table import RATE

    class Currency(enum.Enum):
        CNY = "CNY"
        GBP = "GBP"

    class Money(BaseModel):
        amount: Decimal
        currency: Currency

    @dataclass
    class Quote:
        money: Money
        until: date
        asked_by: list[str]

    def run(money: Money, day: date, caller: str, caller_email: str, schema: int = 1, caller_desk: str = "-") -> Quote:
        converted = Money(amount=money.amount * RATE, currency=Currency.CNY)
        return Quote(converted, day + timedelta(days=schema), [caller, caller_email, caller_desk])
"""
ARGS = {"money": {"amount": "10.10", "currency": "GBP"}, "day": "2026-01-02"}


def python_tool(files, code, name="rates", effect="read", timeout="30s"):
    files.write(f"tools/{name}.py", code)
    head = f"name: {name}\ndescription: d\nkind: python\neffect: {effect}\ntimeout: {timeout}"
    files.write(f"tools/{name}.yaml", f"{head}\nfunction: tools/{name}.py:run")


@pytest.fixture
def rates(starter):
    (starter.root / "tools/shared").mkdir()
    starter.write("tools/shared/table.py", "from decimal import Decimal\nRATE = Decimal('9.2')")
    python_tool(starter, RATES)
    return starter


async def test_hints_give_the_schemas_and_convert_both_ways(rates):
    workspace = read_workspace(rates.root)
    written = workspace.definitions.tools["rates"]
    assert written.required_args == set()
    tool = Connections(workspace).tool(written, workspace.definitions)
    assert (tool.spec.required_args, written.input) == ({"money", "day"}, None)
    assert list(tool.spec.input["properties"]) == ["money", "day", "schema"]
    data = await tool(call_of("rates", ARGS | {"caller": "tom", "caller_desk": "7"}))
    assert data == {
        "money": {"amount": Decimal("92.920"), "currency": "CNY"},
        "until": date(2026, 1, 3),
        "asked_by": ["mei", "mei@example.com", "-"],
    }
    assert [misfit(ARGS, tool.spec.input), misfit(as_json(data, tool.spec.output), tool.spec.output)] == [None, None]


async def test_wrong_argument_is_named_and_not_quoted(rates):
    python_tool(rates, "def run(caller_desk: str) -> None: ...", "desk")
    async with calling(rates) as call:
        result = await call("rates", **ARGS | {"day": "hunter2"})
        assert (await call("desk")).error_code == "forbidden"
    assert result.error_code == "bad_arguments"
    assert ("day" in result.data["message"], "hunter2" in result.data["message"]) == (True, False)


async def test_snapshot_keeps_its_code_through_an_edit(rates):
    for folder in ("__pycache__", ".venv"):
        (rates.root / "tools" / folder).mkdir()
        rates.write(f"tools/{folder}/other.py", "")
    pinned = parse_definitions(read_sources(rates.root))
    assert sorted(pinned.python_sources) == ["tools/rates.py", "tools/shared/table.py"]
    rates.edit("tools/shared/table.py", "9.2", "10")
    workspace = read_workspace(rates.root)
    assert workspace.definitions.snapshot != pinned.snapshot
    tools = [Connections(workspace).tool(one.tools["rates"], one) for one in (workspace.definitions, pinned)]
    amounts = [(await tool(call_of("rates", ARGS)))["money"]["amount"] for tool in tools]
    assert amounts == [Decimal("101"), Decimal("92.92")]


@pytest.mark.parametrize("prefix", ["", "async "])
async def test_only_a_tool_failure_says_that_a_write_did_nothing(starter, prefix):
    cases = {
        ("read", "raise ValueError('hunter2')"): ("rejected", False),
        ("write", "raise ValueError('hunter2')"): ("crashed", True),
        ("write", "raise ToolFailure(ErrorCode.REJECTED, 'closed')"): ("rejected", False),
        ("write", "raise SystemExit('hunter2')"): ("crashed", True),
        ("write", "raise StopIteration"): ("crashed", True),
        ("write", "raise asyncio.CancelledError"): ("crashed", True),
        ("write", "config.secrets.value_of('NOT_SET')"): ("crashed", True),
        ("write", "return 'hunter2'"): ("bad_reply", True),
    }
    head = "import asyncio, config.secrets\nfrom engine.contracts.result import ErrorCode, ToolFailure\n"
    for index, (effect, line) in enumerate(cases):
        python_tool(starter, f"{head}{prefix}def run() -> int:\n    {line}", f"case{index}", effect)
    async with calling(starter) as call:
        results = [await call(f"case{index}") for index in range(len(cases))]
    assert [(one.error_code, one.outcome_unknown) for one in results] == list(cases.values())
    assert results[0].data["message"] == "tools/case0.py:4 raised ValueError"
    assert "hunter2" not in str(results)


async def test_stuck_function_blocks_nothing_else_and_does_not_pile_up(starter, monkeypatch):
    gate = types.SimpleNamespace(opened=threading.Event())
    monkeypatch.setitem(sys.modules, "gate", gate)
    python_tool(starter, "import gate\ndef run() -> bool:\n    return gate.opened.wait()", "stuck", timeout="50ms")
    python_tool(starter, "import asyncio\nasync def run():\n    await asyncio.Event().wait()", "slow", timeout="50ms")
    python_tool(starter, "import threading\nasync def run():\n    return threading.get_ident()", "where")
    async with calling(starter) as call:
        results = await asyncio.gather(call("slow"), *(call("stuck") for _ in range(MAX_OVERDUE_THREADS)))
        assert {one.error_code for one in results} == {"timeout"}
        assert (await call("stuck")).error_code == "busy"
        assert (await call("where")).data == threading.get_ident()
    gate.opened.set()


@pytest.mark.parametrize(
    ("code", "place", "said"),
    [
        (None, "rates.yaml:6", "There is no file tools/rates.py"),
        ("def runs() -> None: ...", "rates.yaml:6", "Did you mean `runs`?"),
        ("x = 1\ndef run(:", "rates.py:2", "This is not Python"),
        ("x = 1\nimport not_installed", "rates.py:2", "No module named 'not_installed'"),
        ("from .absent import x", "rates.py:1", "No module named 'tools.absent'"),
        ("from . import helper", "helper.py:3", "raises ZeroDivisionError"),
        ("import sys\nsys.exit('hunter2')", "rates.py:2", "raises SystemExit"),
        ("x = 1\ndef run(amount) -> None: ...", "rates.py:2", "`amount` has no type"),
        ("def run(**more: str) -> None: ...", "rates.py:1", "cannot be passed by name"),
        ("def run(day: 'date') -> None: ...", "rates.py:1", "'date' is not defined"),
        ("class Odd: ...\ndef run(odd: Odd) -> None: ...", "rates.py:2", "no JSON form"),
        ("def run():\n    yield", "rates.py:1", "cannot yield"),
        ("def run() -> None: ...", "rates.py:1", "must take its key"),
    ],
)
async def test_broken_function_is_placed_and_spoils_no_other_tool(starter, code, place, said):
    starter.write("tools/helper.py", "x = 1\ny = 0\nx / y")
    python_tool(starter, "def run() -> int:\n    return 1", "sound")
    python_tool(starter, code or "", effect="idempotent_write")
    if code is None:
        (starter.root / "tools/rates.py").unlink()
    (problem,) = map(str, python_problems(read_workspace(starter.root)))
    assert problem.startswith(f"tools/{place}: error")
    assert (said in problem, "hunter2" in problem) == (True, False)
    async with calling(starter) as call:
        assert [(await call(name)).error_code for name in ("rates", "sound")] == ["misconfigured", None]
