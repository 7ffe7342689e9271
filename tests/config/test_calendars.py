import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date

from config.calendars import Calendar


def test_a_holiday_is_one_on_every_thread_while_its_year_is_loaded():
    days, interval = [date(year, 12, day) for year in range(2040, 2080) for day in (25, 26)], sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert not any(pool.map(Calendar("GB-SCT").is_working, days))
    finally:
        sys.setswitchinterval(interval)
