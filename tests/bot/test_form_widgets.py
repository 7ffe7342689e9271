"""The form page's controls give back what they were drawn with."""

import random
from html.parser import HTMLParser
from types import SimpleNamespace

from multidict import MultiDict

from bot.console.forms.posting import Posted
from bot.console.forms.sheet import Sheet
from bot.console.pages import page
from engine.contracts.form import Field, Form, Option

WORDS = ["", 'a "quoted" <b>&amp;', "下周五下午", "two\nlines", "1.5万", "2027-01-20T"]
ENTRIES = {
    "text": [],
    "long_text": [],
    "number": ["3", "-12.50"],
    "money": ["GBP 12.50", "JPY 300", "CNY 86"],
    "date": ["2027-01-20"],
    "time": ["18:30"],
    "datetime": ["2027-01-20 18:30"],
    "period": ["2027-01-20 to 2027-01-22", "2027-01-20 to ", " to 2027-01-22", "2027-01-20 pm to 2027-01-22"],
    "timespan": ["2027-01-20 22:00 to 2027-01-21 02:00", "2027-01-20 22:00 to "],
    "boolean": ["yes", "no"],
    "choice": ["CNY", "unlisted"],
}
OPTIONS = [Option(value="CNY", label="Yuan"), Option(value="GBP", label="Pound")]


class Browser(HTMLParser):
    """Gathers what a form would post untouched."""

    def __init__(self, html):
        super().__init__()
        self.values, self.open = MultiDict(), None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        assert tag != "b" or self.open is None
        if tag in ("select", "textarea"):
            self.open, self.options = given["name"], []
            self.values[self.open] = ""
        elif tag == "option":
            if "selected" in given or not self.options:
                self.values[self.open] = given["value"]
            self.options.append(given["value"])
        elif tag == "input" and (given.get("type") not in ("radio", "checkbox", "file") or "checked" in given):
            self.values.add(given["name"], given.get("value", ""))

    def handle_data(self, data):
        if self.open and self.lasttag == "textarea":
            self.values[self.open] = data

    def handle_endtag(self, tag):
        self.open = None if tag in ("select", "textarea") else self.open


def test_form_that_is_posted_untouched_gives_the_entries_that_it_was_drawn_with():
    chance = random.Random(7)
    nobody = SimpleNamespace(name="", id="", task_id=None)
    access = SimpleNamespace(token="", grant=None, person=nobody, run=nobody, card=nobody)
    limits = {"files": 1, "bytes": 1, "characters": 1}

    def cells():
        return {widget: chance.choice([*entries, *entries, *WORDS]) for widget, entries in ENTRIES.items()}

    for _ in range(40):
        flags = {name: chance.random() < 0.5 for name in ("is_required", "is_searched", "is_open")}
        columns = [Field(name=widget, label=widget, widget=widget, options=OPTIONS, **flags) for widget in ENTRIES]
        entries = cells() | {"rows": [cells(), cells()], "choices": ["unlisted", "GBP"], "file": ["a b.pdf"]}
        others = [
            Field(name=widget, label=widget, widget=widget, options=OPTIONS, columns=columns, **flags)
            for widget in ("rows", "choices", "file")
        ]
        fields = [field.model_copy(update={"entry": entries[field.name]}) for field in (*columns, *others)]
        form = Form(card_id="card", action="submit", title="", submit="", zone="UTC", fields=fields)
        drawn = page("form", "en", sheet=Sheet(form, {}), access=access, nonce="", limits=limits, file_limits="")
        assert Sheet.of(form, Posted(Browser(drawn.text).values), "en").entries == entries
