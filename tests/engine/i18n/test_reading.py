"""What someone types in a third language is read their way or asked about, and never guessed."""

from datetime import date
from decimal import Decimal

import pytest

from bot.company import load_company
from config.text import Text
from engine.contracts.draft import Draft, Turn
from engine.contracts.plan import Choice
from tests.support.office import NOW


@pytest.fixture
def propose(starter, locale):
    locale("es.po", "")
    company = load_company(starter.root)
    tom = company.workspace.directory.get("tom")

    def proposal(language, text, *later, **draft):
        turns = [Turn(at=NOW, text=text), *later]
        person = tom.model_copy(update={"language": language})
        return company.planner.propose(Draft(workflow="expense", turns=turns, **draft), person)

    return proposal


def test_an_amount_is_read_as_the_speakers_language_writes_it(propose):
    expected = {
        ("es", "45,50 £"): "45.50",
        ("es", "12,10"): "12.10",
        ("es", "1.200 £"): "1200",
        ("es", "1.200"): "1200",
        ("es", "1.200,50 £"): "1200.50",
        ("es", "1.200,50"): "1200.50",
        ("es", "£45.50"): "45.50",
        ("es", "£1,200.50"): "1200.50",
        ("es", "1,200 £"): None,
        ("es", "1,234 £"): None,
        ("es", "1.20,5 £"): None,
        ("fr", "1\N{NARROW NO-BREAK SPACE}200,50\N{NO-BREAK SPACE}£"): "1200.50",
        ("ja", "£1,200"): "1200",
        ("en", "£1,200"): "1200",
        ("en", "£45,50"): None,
        ("zh", "£1.200"): None,
    }
    found = {}
    for language, amount in expected:
        given = propose(language, f"Reimburse my taxi {amount} today").inputs.get("amount")
        found[language, amount] = given and given.value["amount"]
    assert found == {case: amount and Decimal(amount) for case, amount in expected.items()}
    assert "like 1200,50 GBP" in propose("es", "Reimburse my taxi 1,200 £").ask.question.en


def test_a_buttons_value_is_not_read_as_if_it_had_been_typed(propose):
    button = Turn(at=NOW, asked="amount", chosen=Choice(key="a", label=Text.same("a"), value="GBP 1.250"))
    assert "amount" not in propose("es", "Reimburse my taxi today", button).inputs


def test_a_default_date_is_only_offered_to_someone_whose_dates_cannot_be_read(propose):
    request = "Reimburse my taxi 18 £ ayer"
    for later in ([], [Turn(at=NOW, asked="date", text="ayer")]):
        ask = propose("es", request, *later).ask
        assert (ask.input, "such as 2026-12-15" in ask.question.en) == ("date", True)
    (today,) = ask.choices
    assert propose("es", request, Turn(at=NOW, asked="date", chosen=today)).plan.inputs["date"].value == NOW.date()
    answered = propose("es", request, Turn(at=NOW, asked="date", text="2026-12-14"))
    assert answered.plan.inputs["date"].value == date(2026, 12, 14)
    assert propose("en", "Reimburse my taxi £18").plan
    # A schedule or a program says nothing that could have been missed.
    assert propose("es", "", inherited={"amount": "GBP 18", "category": "taxi"}).plan
