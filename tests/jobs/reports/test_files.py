from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from html import escape
from io import BytesIO

import pytest
from markdown_it import MarkdownIt
from PIL import Image

from jobs.reports.chart import Bar, fewer_bars
from tests.jobs.reports.samples import build, row, sheet, target, worded, workbook

LOOKS_LIKE_MARKUP = [
    "=1+1",
    "{=SUM(A1:A2)}",
    "https://example.com/a",
    "007",
    "<r><t>rich</t></r>",
    "<b>bold</b> &amp;",
    "*a* _b_ `c` ~~d~~ [e](f) | g\\",
    r"$\notacommand{$",
    "{{ 7 * 7 }} {count}",
]


@pytest.fixture(scope="module")
def odd_names():
    return build([row(10, 1, name) for name in LOOKS_LIKE_MARKUP], [target(5, name) for name in LOOKS_LIKE_MARKUP])


def test_the_workbook_holds_real_numbers_and_only_the_reports_columns():
    rows = [row(10, "80.25") | {"customer": "private"}, row(10, None, None), row(9, 107)]
    built = build(rows, [target(107)])
    summary = [line[:3] for line in sheet(built, "Summary")]
    assert ("Total without blank values", 80.25, None) in summary
    assert ("Change on the day before", -26.75, -0.25) in summary
    assert sheet(built, "Under target") == [
        ("Warehouse", "sku", "Actual", "Target", "Under by"),
        ("North", "A", 80.25, 107, 0.25),
    ]
    heading, *lines = sheet(built, "Rows")
    assert heading == ("day", "Warehouse", "sku", "Sales")
    assert [(day.date(), *rest) for day, *rest in lines] == [
        (date(2026, 3, 10), "(blank)", "A", None),
        (date(2026, 3, 10), "North", "A", 80.25),
    ]


def test_text_stays_text_in_the_workbook(odd_names):
    for page in workbook(odd_names):
        cells = [cell for line in page.iter_rows() for cell in line]
        assert {cell.value for cell in cells if cell.data_type == "s"} >= set(LOOKS_LIKE_MARKUP)
        assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_text_stays_text_in_markdown(odd_names):
    source = odd_names.files["report.md"].decode()
    rendered = MarkdownIt().enable(["table", "strikethrough"]).render(source)
    assert "https://" not in source
    for name in LOOKS_LIKE_MARKUP:
        assert rendered.count(f"<td>{escape(name)}</td>") == 2


def test_text_stays_text_in_html_and_the_chart_is_inside(odd_names):
    page = odd_names.files["report.html"].decode()
    for name in LOOKS_LIKE_MARKUP:
        assert page.count(f"<td>{escape(name)}") == 2
    assert page.count("src=") == 1
    assert f'src="data:image/png;base64,{b64encode(odd_names.files["chart.png"]).decode()}"' in page


def test_a_name_cannot_add_a_line():
    name = "North\nTotal: 0\x00\u202e\ud800"
    built = build([row(10, 1, name)], [target(2, name)])
    assert built.message.notes[-1] == "• North Total: 0 / A: 50.0% under (CN¥1.00 of CN¥2.00)"


def test_the_chart_names_the_largest_either_way_and_sums_the_others():
    groups = [*((f"Store {number}", number) for number in range(199, 0, -1)), ("Returns", -500)]
    wording, bars = worded(None), [Bar(name, amount, "") for name, amount in groups]
    assert [(bar.name, bar.amount) for bar in fewer_bars(wording, "amount", bars)] == [
        *groups[:10],
        ("Returns", -500),
        ("189 others", sum(range(190))),
    ]
    assert fewer_bars(wording, "amount", bars[:12]) == bars[:12]


def test_bars_are_drawn_to_scale():
    chart = Image.open(BytesIO(build([row(10, 300), row(10, -100, "Returns")]).files["chart.png"])).convert("RGB")
    pixels = {colour: count for count, colour in chart.getcolors(100_000)}
    assert pixels[0x2F, 0x6F, 0xDE] / pixels[0xD1, 0x50, 0x3A] == pytest.approx(3, rel=0.15)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("groups", "height"), [(1, 399), (12, 1554), (200, 1554)])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_chart_fits_a_phone_and_lacks_no_glyph(groups, height, language):
    rows = [row(10, (number - 3) * 9999, f"{'深圳倉 São 😀' * number}{number}") for number in range(groups)]
    assert Image.open(BytesIO(build(rows, language=language).files["chart.png"])).size == (1080, height)


def test_chinese_names_are_drawn_not_boxed():
    assert len({build([row(10, 1, name)]).files["chart.png"] for name in ("深圳", "东莞", "廣東", "□□")}) == 4


def test_threads_draw_what_one_thread_draws():
    def chart(number):
        return build([row(10, number, f"仓库{number}"), row(10, 5)]).files["chart.png"]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(chart, range(8))) == [chart(number) for number in range(8)]


def test_a_character_that_the_font_lacks_leaves_a_mark():
    assert len({build([row(10, 1, name)]).files["chart.png"] for name in ("a😀b", "a b", "ab")}) == 3


def test_the_trend_tells_a_missing_day_from_a_zero():
    def chart(fifth):
        return build([row(day, 100) for day in range(1, 11) if day != 5] + fifth, trend_days=10).files["chart.png"]

    assert len({chart([]), chart([row(5, 0)]), chart([row(5, 100)])}) == 3
    steps = worded([row(day, 1) for day in range(1, 11)], trend_days=14, granularity="week").figures.trend
    assert [(step.period.start.day, step.amount, step.is_whole) for step in steps] == [
        (23, 1, False),
        (2, 7, True),
        (9, 2, False),
    ]
