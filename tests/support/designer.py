"""The designer's pages over plain HTTP, with forms that are sent as a browser would send them."""

import asyncio

from bs4 import BeautifulSoup

from tests.support.console import Page
from tests.support.stories import PATIENCE


def fields_of(form):
    pairs = []
    for control in form.select("input[name], select[name], textarea[name]"):
        if control.name == "select":
            chosen = control.select_one("option[selected]") or control.select_one("option")
            pairs += [(control["name"], chosen["value"])] if chosen else []
        elif control.name == "textarea":
            pairs.append((control["name"], control.text.removeprefix("\n").replace("\n", "\r\n")))
        elif control.get("type") not in ("checkbox", "radio") or control.has_attr("checked"):
            pairs.append((control["name"], control.get("value", "on" if control.get("type") == "checkbox" else "")))
    return pairs


def soup_of(page):
    return BeautifulSoup(page.html, "html.parser")


async def submit(tab, page, changes=None, form="form.panel-form"):
    """A list gives a name several values, and an empty one none."""
    found, changes = soup_of(page).select_one(form), changes or {}
    assert found, page.text
    pairs = [pair for pair in fields_of(found) if pair[0] not in changes]
    pairs += [(name, one) for name, value in changes.items() for one in (value if isinstance(value, list) else [value])]
    async with tab.session.post(found["action"], data=pairs) as response:
        return Page(response, await response.read())


async def edit(tab, subject, part, changes=None):
    return await submit(tab, await tab.get(f"/designer/{subject}/edit?part={part.replace('+', '%2B')}"), changes)


def condition(name, *rows):
    return {f"{name}.{part}": [row[at] for row in rows] for at, part in enumerate(("operand", "test", "value"))}


def errors_of(page):
    """By control."""
    return {field["data-control"]: field.select_one(".error").text for field in soup_of(page).select(".field.invalid")}


async def review(tab, subject):
    for _ in range(PATIENCE):
        if "Refresh" not in (page := await tab.get(f"/designer/{subject}/publish")).headers:
            return page
        await asyncio.sleep(0.1)
    raise AssertionError("The review never ended")


async def send(tab, subject, **changes):
    return await submit(tab, await review(tab, subject), changes, "form[action$=publish]")


async def card_about(person, words):
    """Past any other."""
    while words not in (card := await person.next_card(PATIENCE)).text:
        pass
    return card
