"""Rows are read in columns and in batches, and must come out as if each had been read alone."""

import csv
import io
import json
import random
import zlib
from collections import Counter
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from config.reports import Report
from engine.contracts import rows as batching
from engine.contracts.request import Principal
from engine.contracts.result import Call, ToolFailure
from engine.contracts.rows import Rows
from engine.executor.kinds.table import delimited
from engine.executor.kinds.table.tool import TableFileTool
from jobs.reports.data.dataset import Dataset
from jobs.reports.data.wanted import Wanted
from jobs.reports.period import Period

YEAR = Period(date(2026, 1, 1), date(2027, 1, 1))
SUM, COUNT = {"sum": "amount"}, {"count": "rows"}


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_SIZE", 500)
    monkeypatch.setattr(batching, "BATCH_ROWS", 64)
    monkeypatch.setattr(batching, "CHUNK_ROWS", 32)


async def loaded(source, measure=SUM, zone="UTC", **keys):
    """From a file's path, or from a tool's records."""
    is_file = not isinstance(source, list)
    keys |= {"source": source.name if is_file else "sales", "measures": {"it": measure}, "dimensions": {"shop": {}}}
    report = Report(name="r", title="R", owner="sam", date="at", **keys)
    if is_file:
        (spec,), days = report.own_tools(), {"start": YEAR.start, "end": YEAR.end}
        call = Call(tool=spec.name, args=days, principal=Principal(kind="command", id="test"), scopes=[], snapshot="")
    rows = await TableFileTool(spec, source.parent)(call) if is_file else Rows.of(source)
    rates = {"CNY": Decimal(1), "USD": Decimal(7)}
    return Dataset(report, Wanted(ZoneInfo(zone), rates, YEAR, YEAR), {"query": Rows.unpacked(rows.packed())})


def by_shop(dataset):
    assert not dataset.fault_in("query", YEAR)
    measure = dataset.report.all_measures["it"]
    return {shop: cell.value for (shop,), cell in dataset.cells(measure, [YEAR], ["shop"])[0].items()}


@pytest.fixture(params=["csv", "tool", "parquet"])
def source_of(request, tmp_path):
    def written(*lines):
        records = [dict(zip(("at", "shop", "amount"), line, strict=True)) for line in lines]
        if request.param == "tool":
            return records
        path = tmp_path / f"sales.{request.param}"
        if request.param == "parquet":
            pq.write_table(pa.Table.from_pylist(records), path)
        else:
            with path.open("w", newline="") as file:
                csv.writer(file).writerows([records[0], *lines])
        return path

    return written


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("gbk", "\n"), ("utf-16", "\r")])
async def test_a_file_of_many_blocks_gives_its_sums_and_names_the_right_rows(tmp_path, encoding, ending):
    dice, sums, text = random.Random(1), Counter(), io.StringIO()
    writer = csv.writer(text, delimiter=";", lineterminator=ending)
    writer.writerows([["Sales"], [], ["id", "at", "shop", "amount", "note"]])
    for number in range(300):
        # No block before the last few shows the encoding.
        shop = dice.choice(["North", "South; East", ""] if number < 250 else ["华南仓库"])
        sums[shop] += (amount := Decimal(dice.randrange(-(10**5), 10**8)) / 100)
        written = f"{amount:,.2f}".translate(str.maketrans(",.", ".,"))
        note = dice.choice([[], [""], ['5" disk'], [f"one{ending}two"], ["", ""]])
        writer.writerow([f"A{number}", f"{dice.randint(1, 28):02}/03/2026", shop, written, *note])
    line = text.getvalue().count(ending) + 1
    writer.writerow(["合计", "", "", str(sums.total()).replace(".", ",")])
    (tmp_path / "sales.csv").write_bytes(text.getvalue().encode(encoding))
    dataset = await loaded(tmp_path / "sales.csv")
    assert by_shop(dataset) == sums
    assert [note[:3] for note in dataset.loaded["query"].notes] == [("total", line, "合计")]


@pytest.mark.parametrize("zone", ["America/St_Johns", "Australia/Lord_Howe", "Pacific/Chatham"])
async def test_each_moment_counts_on_its_own_day_across_changes_of_the_clocks(source_of, zone):
    dice, lines, expected = random.Random(2), [], Counter()
    for day in (date(2026, 3, 7), date(2026, 4, 4), date(2026, 10, 3), date(2026, 10, 31)) * 30:
        moment = datetime(day.year, day.month, day.day, tzinfo=UTC) + timedelta(hours=dice.uniform(0, 48))
        lines.append((moment.astimezone(timezone(timedelta(minutes=dice.choice([0, 345, -480])))).isoformat(), "A", 1))
        expected[moment.astimezone(ZoneInfo(zone)).date()] += 1
    dataset = await loaded(source_of(*lines), zone=zone)
    found = dataset.cells(dataset.report.all_measures["it"], [Period(day, day + timedelta(1)) for day in expected])
    assert [cells[()].value for cells in found] == list(expected.values())


async def test_a_fraction_of_a_second_decides_which_value_is_last(source_of):
    lines = [(f"2026-03-02T10:00:00.{fraction}Z", "A", int(fraction)) for fraction in ("25", "5", "125")]
    assert by_shop(await loaded(source_of(*lines), {"last": "amount"})) == {"A": 5}


async def test_later_rows_may_have_more_digits_than_earlier_ones(source_of):
    amounts = ["1"] * 70 + ["0.25"] * 70 + ["999999999999999.000000001", "-0.5"]
    found = by_shop(await loaded(source_of(*[("2026-03-02", "A", amount) for amount in amounts])))
    assert found == {"A": sum(map(Decimal, amounts))}


@pytest.mark.parametrize("measure", [COUNT, {"max": "amount"}])
async def test_a_total_at_the_end_is_no_row_even_where_nothing_is_summed(source_of, measure):
    lines = [("2026-03-02", "A", 1), ("2026-03-02", "A", 2), ("2026-03-02", "B", 1), (None, "Total", 4)]
    assert by_shop(await loaded(source_of(*lines), measure)) == {"A": 2, "B": 1}


async def test_a_row_without_a_day_is_not_dropped_from_a_count(source_of):
    dataset = await loaded(source_of(("2026-03-02", "A", 1), ("soon", "B", None)), COUNT)
    assert "not a date" in dataset.fault_in("query", YEAR)


async def test_a_column_may_be_both_a_name_and_a_number(source_of):
    lines = [("2026-03-02", status, 1) for status in (200, 500, 503, 503)]
    found = by_shop(await loaded(source_of(*lines), COUNT | {"where": {"shop": ">= 500"}}))
    assert found == {"200": 0, "500": 1, "503": 2}


@pytest.mark.parametrize(
    "at",
    [
        pa.array([date(2026, 3, 2)] * 3),
        pa.array([datetime(2026, 3, 2, 23)] * 3, pa.timestamp("ns")),  # noqa: DTZ001
        pa.array([datetime(2026, 3, 1, 17, tzinfo=UTC)] * 3, pa.timestamp("ms", "America/Lima")),
    ],
)
@pytest.mark.parametrize("kind", [pa.decimal128(20, 3), pa.float32(), pa.float64(), pa.large_string()])
async def test_parquet_is_read_by_its_types(tmp_path, at, kind):
    columns = {"At": at, "shop": pa.array(["A", None, "A"]).dictionary_encode(), "paid": [True, True, True]}
    columns |= {"amount": pa.array(["1.234", "0.1", "2"]).cast(kind), "currency": ["CNY", "USD", "CNY"]}
    pq.write_table(pa.table(columns | {"tags": [[1], [], None]}), tmp_path / "sales.parquet", row_group_size=2)
    measure = SUM | {"where": {"paid": True}}
    dataset = await loaded(tmp_path / "sales.parquet", measure, "Asia/Shanghai", currency="CNY")
    assert by_shop(dataset) == {"A": Decimal("3.234"), "": Decimal("0.7")}
    assert (
        dataset.cells(dataset.report.all_measures["it"], [Period(date(2026, 3, 2), date(2026, 3, 3))])[0][()].rows == 3
    )


@pytest.mark.parametrize(
    ("columns", "damage", "said"),
    [
        ({"amount": [1]}, lambda content: content[:-20], "damaged"),
        ({"amount": [1]}, lambda content: content[:4] + bytes(60) + content[64:], "damaged"),
        ({"amount": [1]}, lambda content: b"", "no Parquet file"),
        ({"total": [1]}, bytes, "no column `amount`. It has: `at`, `shop`, `total`"),
        ({"amount": [[1]]}, bytes, "holds lists or records"),
    ],
)
async def test_a_parquet_file_that_cannot_be_used_says_why(tmp_path, columns, damage, said):
    pq.write_table(pa.table({"at": ["2026-03-02"], "shop": ["A"]} | columns), path := tmp_path / "sales.parquet")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ToolFailure, match=said):
        await loaded(path)


def test_kept_rows_come_back_as_they_were_given_in_this_format_and_the_last():
    cells = [["7", 7, 1.5], [7, 2.0, None], [None, True, "华南"], [[5, "$"], 10**30, {"a": [1]}]]
    chunk = zlib.compress(json.dumps(cells).encode())
    released = json.dumps([["a", "b", "c"], None, 4, [len(chunk)]]).encode() + b"\n" + chunk
    rows = Rows(["a", "b", "c"])
    rows.add(cells)
    for content in (released, rows.packed()):
        assert json.dumps(list(Rows.unpacked(content))) == json.dumps(cells)
