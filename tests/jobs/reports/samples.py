"""A report and rows to build it from."""

from dataclasses import dataclass
from datetime import date, datetime
from io import BytesIO
from types import SimpleNamespace

from openpyxl import load_workbook

from config.people import Directory
from config.reports import Report
from config.settings import Currencies, Office
from engine.contracts.delivery import Message
from engine.contracts.edition import Style
from engine.contracts.rows import Rows
from jobs.reports.build import build_report, facts_of
from jobs.reports.caveats import Facts, gaps_in
from jobs.reports.orders import order_for
from jobs.reports.period import Period
from jobs.reports.summary import summary_of
from jobs.reports.wording import Wording

NOW = datetime.fromisoformat("2027-01-04T09:00+08:00")
_OFFICES = {"shenzhen": Office(timezone="Asia/Shanghai", currency="CNY", calendar="CN")}
_RATES = Currencies(base="CNY", rates={"GBP": "9.2", "USD": "7"})
_WORKSPACE = SimpleNamespace(directory=Directory([]), settings=SimpleNamespace(offices=_OFFICES, currencies=_RATES))
WRITTEN = {
    "name": "daily-sales",
    "title": {"en": "Daily sales", "zh": "销售日报"},
    "owner": "owner",
    "office": "shenzhen",
    "source": "sales",
    "date": "day",
    "value": "amount",
    "currency": "CNY",
    "chart_by": "warehouse",
    "trend_days": 0,
    "targets": {"source": "targets", "match": ["warehouse", "sku"], "under_by": "10%"},
    "labels": {"warehouse": {"en": "Warehouse", "zh": "仓库"}, "amount": {"en": "Sales", "zh": "销售额"}},
}
TUESDAY = Period(date(2026, 3, 10), date(2026, 3, 11))
WEEKEND = Period(date(2026, 3, 13), date(2026, 3, 16))


def row(day_of_march, amount, warehouse="North", sku="A"):
    return {"day": f"2026-03-{day_of_march:02}", "warehouse": warehouse, "sku": sku, "amount": amount}


def target(amount, warehouse="North", sku="A"):
    return {"warehouse": warehouse, "sku": sku, "amount": amount}


@dataclass
class Built:
    message: Message
    files: dict
    gaps: list
    facts: Facts


def worded(rows, targets=(), period=TUESDAY, language="en", late=False, now=NOW, numbers=None, **changes):
    """Without targets, the report has none set."""
    if targets == ():
        changes["targets"] = targets = None
    report = Report(**WRITTEN | changes)
    order = order_for(_WORKSPACE, report, period, "scheduled", due=now.replace(hour=8) if late else now)
    rows, targets = (one if one is None or isinstance(one, Rows) else Rows.of(one) for one in (rows, targets))
    facts = facts_of(report, order, {"query": rows} | ({"query_targets": targets} if report.targets else {}), now)
    return Wording(report, Style(language=language, numbers=numbers), order, facts)


def build(*given, **options):
    wording = worded(*given, **options)
    built = build_report(wording, summary_of(wording).words)
    return Built(built.message, built.files, gaps_in(wording.report, wording.facts), wording.facts)


def workbook(built):
    return load_workbook(BytesIO(built.files["report.xlsx"]))


def sheet(built, name):
    return list(workbook(built)[name].values)
