import pytest

from engine.approvals.privacy import redacted, without
from engine.contracts.card import Card, TextBox
from engine.contracts.delivery import Message
from engine.nlp.masking import mask_numbers


@pytest.mark.parametrize(
    "number", ["6222021234567890128", "622202 1234567890128", "6222 0212 3456 7890128", "3782 822463 10005"]
)
def test_a_card_number_is_masked_however_it_is_grouped_and_after_a_full_stop(number):
    assert mask_numbers(f"card No.{number}.") == "card No.[hidden]."


@pytest.mark.parametrize(
    "text", ["0.30000000000000004", "1234567890123.50", "2027-01-04 09:00:00,123", "¥1,234,567.00"]
)
def test_amounts_and_times_are_not(text):
    assert mask_numbers(text) == text


def test_a_secret_is_masked_beside_a_letter_or_digit_but_not_within_a_longer_number():
    assert without("CN¥386.00 for 张三2次, 1386 or 386", ["¥386.00", "张三", "386"]) == (
        "CN[hidden] for [hidden]2次, 1386 or [hidden]"
    )


def test_a_cards_outcome_and_form_are_kept_off_a_platform_too():
    form = TextBox(action="answer", key="text", button="Answer", label="Is £900 right?", submit="Send")
    card = Card(id="c", kind="approval", outcome="Rejected: £900 is too much", form=form)
    assert "900" not in redacted(Message(card=card), ["£900"]).model_dump_json()
