"""The fictional company's back office, `data/company.db`."""

import contextlib
import random
import sqlite3
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

_DAYS, _DAYS_OF_CALLS = 90, 15
_SCHEMA = """
CREATE TABLE payments (
    id INTEGER PRIMARY KEY,
    idempotency_key TEXT NOT NULL UNIQUE,
    person TEXT NOT NULL,
    amount NUMERIC NOT NULL,
    currency TEXT NOT NULL,
    amount_cny NUMERIC NOT NULL DEFAULT 0,
    office TEXT NOT NULL DEFAULT '',
    category TEXT NOT NULL DEFAULT 'other',
    spent_on TEXT NOT NULL DEFAULT CURRENT_DATE,
    paid_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE payment_holds (person TEXT PRIMARY KEY, reason TEXT NOT NULL DEFAULT '');
CREATE TABLE budgets (office TEXT PRIMARY KEY, amount NUMERIC NOT NULL);
INSERT INTO budgets VALUES ('shenzhen', 1000000), ('london', 1000000);
CREATE TABLE leave_allowances (kind TEXT PRIMARY KEY, days NUMERIC NOT NULL);
INSERT INTO leave_allowances VALUES ('annual', 20), ('sick', 10), ('personal', 5), ('special', 130);
CREATE TABLE leave_bookings (
    idempotency_key TEXT NOT NULL UNIQUE, person TEXT, kind TEXT, starts TEXT, ends TEXT, days NUMERIC,
    days_next_year NUMERIC NOT NULL DEFAULT 0
);
CREATE VIEW leave_taken AS
SELECT person, kind, substr(starts, 1, 4) + 0 AS year, days - days_next_year AS days FROM leave_bookings
UNION ALL SELECT person, kind, substr(starts, 1, 4) + 1, days_next_year FROM leave_bookings;
CREATE TABLE new_hires (idempotency_key TEXT NOT NULL UNIQUE, name TEXT, position TEXT, start_date TEXT, degree TEXT);
CREATE TABLE accounts (idempotency_key TEXT NOT NULL UNIQUE, name TEXT, active_from TEXT);
CREATE TABLE welcome_letters (idempotency_key TEXT NOT NULL UNIQUE, name TEXT, send_on TEXT);
CREATE TABLE hr_cases (idempotency_key TEXT NOT NULL UNIQUE, name TEXT, subject TEXT);
CREATE TABLE access_grants (idempotency_key TEXT NOT NULL UNIQUE, person TEXT, system TEXT, revoked_by TEXT);
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, erased_by TEXT);
INSERT INTO customers (id, name) VALUES (10441, 'Customer A'), (10442, 'Customer B'), (10443, 'Customer C');
CREATE TABLE cost_centres (code TEXT PRIMARY KEY, name TEXT NOT NULL DEFAULT '', owner TEXT);
INSERT INTO cost_centres VALUES ('CC100', 'Engineering', 'jun'), ('CC200', 'Sales', 'oliver'), ('CC300', 'Labs', NULL);
CREATE TABLE purchase_orders (
    idempotency_key TEXT NOT NULL UNIQUE, person TEXT, total NUMERIC, currency TEXT, cost_centre TEXT,
    account_code TEXT, supplier TEXT DEFAULT '', items TEXT DEFAULT '[]'
);
CREATE TABLE trips (
    idempotency_key TEXT NOT NULL UNIQUE, person TEXT, from_city TEXT, to_city TEXT, starts TEXT, ends TEXT, reason TEXT
);
CREATE TABLE overtime (idempotency_key TEXT NOT NULL UNIQUE, person TEXT, starts TEXT, ends TEXT, hours NUMERIC);
CREATE TABLE punches (idempotency_key TEXT NOT NULL UNIQUE, person TEXT, at TEXT);
CREATE TABLE rooms (id TEXT PRIMARY KEY, name TEXT NOT NULL, office TEXT NOT NULL, seats INTEGER NOT NULL);
INSERT INTO rooms VALUES
    ('lianhua', '莲花山', 'shenzhen', 4), ('wutong', '梧桐山', 'shenzhen', 8), ('dapeng', '大鹏湾', 'shenzhen', 20),
    ('camden', 'Camden', 'london', 4), ('thames', 'Thames', 'london', 8), ('greenwich', 'Greenwich', 'london', 20);
CREATE TABLE room_bookings (
    idempotency_key TEXT NOT NULL UNIQUE, room TEXT, person TEXT, starts TEXT, ends TEXT, people INTEGER
);
CREATE TABLE closed_accounts (idempotency_key TEXT NOT NULL UNIQUE, person TEXT, last_day TEXT);
CREATE TABLE sales (day TEXT NOT NULL, warehouse TEXT, sku TEXT, amount NUMERIC);
CREATE INDEX sales_by_day ON sales (day);
CREATE TABLE targets (warehouse TEXT, sku TEXT, amount NUMERIC);
CREATE TABLE service_calls (at TEXT NOT NULL, service TEXT, status INTEGER, latency_ms NUMERIC);
CREATE INDEX service_calls_by_time ON service_calls (at);
"""
_WAREHOUSES = {"Shenzhen": 1.6, "Shanghai": 1.3, "Beijing": 1.0, "Chengdu": 0.7, "Wuhan": 0.5}
_SKUS = {"KETTLE-01": 9000, "LAMP-02": 6000, "FAN-03": 4000, "SCALE-04": 2500}
_TARGETS = [(name, sku, round(size * base)) for name, size in _WAREHOUSES.items() for sku, base in _SKUS.items()]
# Calls a day, and the usual latency.
_SERVICES = {"search": (200, 60), "login": (120, 40), "checkout": (80, 150), "billing": (60, 220)}
_ZONE = ZoneInfo("Asia/Shanghai")


def write_sample_data(root: Path, now: datetime) -> None:
    today = now.astimezone(_ZONE).date()
    (root / "data").mkdir(exist_ok=True)
    with contextlib.closing(sqlite3.connect(root / "data" / "company.db")) as database, database:
        database.executescript(_SCHEMA)
        database.executemany("INSERT INTO targets VALUES (?, ?, ?)", _TARGETS)
        for days_ago in range(_DAYS, 0, -1):
            database.executemany("INSERT INTO sales VALUES (?, ?, ?, ?)", _sales(today - timedelta(days=days_ago)))
        # They end before the alert's window, which would otherwise see them stop.
        until = (now - timedelta(hours=1)).astimezone(_ZONE).isoformat()
        for days_ago in range(_DAYS_OF_CALLS, -1, -1):
            calls = sorted(call for call in _calls(today - timedelta(days=days_ago)) if call[0] < until)
            database.executemany("INSERT INTO service_calls VALUES (?, ?, ?, ?)", calls)


def _sales(day: date) -> Iterator[tuple[str, str, str, float]]:
    # Seeded by the day, so that a day's figures are the same in every workspace.
    dice = random.Random(day.toordinal())
    for warehouse, sku, target in _TARGETS:
        share = dice.uniform(0.45, 0.85) if dice.random() < 0.12 else dice.uniform(0.92, 1.25)
        yield day.isoformat(), warehouse, sku, round(target * share, 2)


def _calls(day: date) -> Iterator[tuple[str, str, int, int]]:
    dice, midnight = random.Random(-day.toordinal() * 7), datetime.combine(day, time(), _ZONE)
    for service, (count, latency) in _SERVICES.items():
        failing = 0.1 if dice.random() < 0.1 else 0.01
        for _ in range(round(count * dice.uniform(0.8, 1.2))):
            at = midnight + timedelta(seconds=dice.randrange(86_400))
            status = dice.choice([500, 502, 503]) if dice.random() < failing else 404 if dice.random() < 0.03 else 200
            yield at.isoformat(), service, status, round(latency * dice.lognormvariate(0, 0.5))
