import json

import pytest

from bot.cli.commands.eval_dates import evaluate_dates
from bot.cli.output import CommandFailed


def row(text, **changes):
    return json.dumps(
        {"text": text, "now": "2027-01-04T09:00:00", "start": "2027-01-05", "end": "2027-01-06"} | changes
    )


def test_rows_are_counted_and_misses_listed(tmp_path, capsys):
    file = tmp_path / "dates.jsonl"
    file.write_text("\n".join([row("明天"), row("1/5"), "", row("today"), row("soon"), row("today or tomorrow")]))
    evaluate_dates(file, as_json=True)
    result = json.loads(capsys.readouterr().out)
    assert (result["right"], result["wrong"], result["unanswered"]) == (2, 1, 2)
    assert [(miss["line"], miss["read"]) for miss in result["misses"]] == [(4, "2027-01-04"), (5, None), (6, None)]
    evaluate_dates(file, as_json=False)
    assert "5 rows: 2 right (40.0%), 1 wrong (20.0%), 2 unanswered (40.0%)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("{", "this is not JSON"),
        ("[]", '"text" is missing'),
        (row("x", now="Monday"), '"now" is not an ISO date'),
        (row("x", end="2027-01-05"), 'must be after "start"'),
    ],
)
def test_bad_row_is_named_by_file_and_line(tmp_path, line, problem):
    file = tmp_path / "dates.jsonl"
    file.write_text(f"{row('tomorrow')}\n{line}")
    with pytest.raises(CommandFailed, match=f"dates.jsonl:2: .*{problem}"):
        evaluate_dates(file, as_json=False)


@pytest.mark.parametrize(("content", "problem"), [(None, "cannot be read"), (b"", "no rows")])
def test_unusable_file_is_explained(tmp_path, content, problem):
    file = tmp_path / "dates.jsonl"
    if content is not None:
        file.write_bytes(content)
    with pytest.raises(CommandFailed, match=problem):
        evaluate_dates(file, as_json=False)
