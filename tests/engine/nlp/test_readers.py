from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.nlp.dates import Speaker, read_dates
from engine.nlp.money import read_amounts
from engine.nlp.spans import blank, normalise

# A Tuesday.
SPEAKER = Speaker(date(2026, 12, 15), "past", day_first=True)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def amounts(text):
    text = normalise(text)
    return [(one.value.value, one.value.currency) for one in read_amounts(blank(text, read_dates(text, SPEAKER)))]


def days(text, speaker=SPEAKER):
    return [one.value and one.value.isoformat() for one in read_dates(normalise(text), speaker)]


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("报销打车费86元", "86", "CNY"),
        ("８６．５元", "86.5", "CNY"),
        ("三千五", "3500", None),
        ("三千零五", "3005", None),
        ("两万三", "23000", None),
        ("八百块", "800", "CNY"),
        ("三块五", "3.5", "CNY"),
        ("86元5角", "86.5", "CNY"),
        ("1.2万", "12000", None),
        ("1万2千元", "12000", "CNY"),
        ("1.5w", "15000", None),
        ("3k", "3000", None),
        ("¥1,200.50", "1200.5", "CNY"),
        ("£42.50.", "42.5", "GBP"),
        ("taxi - £20", "20", "GBP"),
        ("42 quid", "42", "GBP"),
        ("50 in euros", "50", "EUR"),
        ("美金50块", "50", "USD"),
        ("12月3日打车2次共86元", "86", "CNY"),
        ("周五和张三打车一共45", "45", None),
        ("我们一块去吃饭花了200", "200", None),
        ("G1234高铁553", "553", None),
        ("taxi to terminal 5, 45", "45", None),
        ("taxi 30 on 3 Dec", "30", None),
        ("£2 thousand", "2000", "GBP"),
        ("2 grand", "2000", None),
        ("50美刀", "50", "USD"),
        ("200000印尼盾", "200000", "IDR"),
        ("300 TRY", "300", "TRY"),
        ("500 pesos", "500", "pesos"),
        ("打车到中山路18号86元", "86", "CNY"),
        ("參佰陸拾圓", "360", "CNY"),
        ("3條數據線60元", "60", "CNY"),
        ("电话13800000000 打车86", "86", None),
        ("taxi at 9:30 £12", "12", "GBP"),
        ("lunch for 2 £40", "40", "GBP"),
        ("2 monitors £300", "300", "GBP"),
        ("spent 20 last month", "20", None),
        ("taxi Friday 30", "30", None),
    ],
)
def test_amount_is_read(text, amount, currency):
    assert amounts(text) == [(Decimal(amount), currency)]


@pytest.mark.parametrize(
    "text",
    [
        "三四百块",
        "100多块",
        "50-60元",
        "1,20 euros",
        "1 200 pounds",
        "1.200,50元",
        "£80 each",
        "每晚300元",
        "5毛",
        "80 pence",
        "86点5元",
        "一晚400元，住了3晚",
        "3 nights at £120",
    ],
)
def test_amount_that_could_be_misread_is_unclear(text):
    assert set(amounts(text)) == {(None, None)}


@pytest.mark.parametrize("text", ["86。5元", "12 pounds 50", "£12 50p", "去程86元回程92", "£40 taxi plus 5 tip"])
def test_number_left_over_is_a_second_candidate(text):
    assert len(amounts(text)) == 2


def test_shared_sign_means_the_speakers_own_currency():
    signs = [("¥30", "JPY"), ("¥30", "GBP"), ("$30", "SGD"), ("$30", "GBP"), ("us$30", "SGD")]
    assert [read_amounts(*sign)[0].value.currency for sign in signs] == ["JPY", "CNY", "SGD", "USD", "USD"]


def in_chinese(number):
    words, zero = "", False
    for size, unit in ((10**4, "万"), (1000, "千"), (100, "百"), (10, "十"), (1, "")):
        count, number = divmod(number, size)
        if count:
            words += "零" * zero + (in_chinese(count) if count > 9 else "零一二三四五六七八九"[count]) + unit
        zero = bool(words) and not count
    return words


@seeded
@given(st.integers(1, 99_999_999))
def test_every_whole_amount_reads_the_same_in_chinese_and_in_digits(number):
    assert amounts(f"报销{in_chinese(number)}元") == amounts(f"¥{number:,}") == [(number, "CNY")]


@seeded
@given(st.text("0123456789.,-/ 一二两十百千万亿零点块元毛分月日号周£kw", max_size=25))
def test_no_text_breaks_the_readers(text):
    assert all(value is None or value.is_finite() for value, _ in amounts(text))


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("昨天", "2026-12-14"),
        ("the day before yesterday", "2026-12-13"),
        ("3天前", "2026-12-12"),
        ("上周三", "2026-12-09"),
        ("周五", "2026-12-11"),
        ("last Tuesday", "2026-12-08"),
        ("12月3日", "2026-12-03"),
        ("十二月二十号", "2026-12-20"),
        ("八月二十号", "2026-08-20"),
        ("三月一号", "2026-03-01"),
        ("20261205", "2026-12-05"),
        ("on 5th", "2026-12-05"),
        ("12.5的", None),
        ("12-05", None),
        ("Fri", "2026-12-11"),
        ("Wed", None),
        ("1-3 Dec", None),
        ("Dec 1-3", None),
        ("上个月28号", "2026-11-28"),
        ("3rd of December", "2026-12-03"),
        ("Sept 3, 2025", "2025-09-03"),
        ("2026-11-30", "2026-11-30"),
        ("3/4", "2026-04-03"),
        ("2月30日", None),
        ("上个月", None),
        ("a few days ago", None),
    ],
)
def test_day_is_read_or_known_to_be_unclear(text, day):
    assert days(text) == [day]


def test_speaker_decides_the_order_and_the_direction():
    assert days("3/4 和 周五", Speaker(SPEAKER.today, "future", day_first=False)) == ["2027-03-04", "2026-12-18"]
    assert days("may I claim 42.50 for line 2号线 中山路18号 3号航站楼") == []
