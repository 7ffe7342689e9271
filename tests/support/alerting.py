"""Calls of the starter's services, for its alert to look at."""

from datetime import timedelta

from tests.support.office import NOW

REPORT = "reports/service-health.yaml"


def add_calls(files, service, first, last, *, errors=0):
    """Ten in each of the minutes from `first` up to `last`, counted from NOW. So many of each ten fail."""
    rows = [
        ((NOW + timedelta(minutes=minute, seconds=call)).isoformat(), service, 500 if call < errors else 200, 50)
        for minute in range(first, last)
        for call in range(10)
    ]
    files.sql_many("INSERT INTO service_calls VALUES (?, ?, ?, ?)", rows)
