import json

import pytest

from bot.cli.commands.eval_routing import evaluate_routing
from bot.cli.output import CommandFailed

TRAIN = [
    *((text, "office/desk") for text in ("book a desk", "reserve a desk", "I need a desk")),
    *((text, "toner") for text in ("order toner", "buy more toner", "the printer needs toner")),
    ("water the plants", "oos"),
]
TEST = [
    ("please book a desk", "office/desk"),
    ("order more toner", "toner"),
    ("how do I order toner?", "toner"),
    ("reserve a desk", "toner"),
    ("buy more toner", "oos"),
    ("water the plants", "oos"),
]


def write(file, rows):
    file.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in rows))
    return file


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("ERRAND_ROUTING__MODEL", "none")
    return write(tmp_path / "train.jsonl", TRAIN), write(tmp_path / "test.jsonl", TEST)


def test_figures_and_confusions_outside_a_workspace(tmp_path, files, capsys):
    evaluate_routing(tmp_path, *files, as_json=True)
    assert json.loads(capsys.readouterr().out) == {
        "top1": 0.75,
        "top3": 1.0,
        "act_rate": 0.75,
        "act_precision": 0.5,
        "oos_act_rate": 0.5,
        "refuse_rate": 0.25,
        "oos_refuse_rate": 0.5,
        "rows": 6,
        "router": "character n-grams only, since routing.model is `none`",
        "confusions": [
            {"label": "toner", "taken_for": "office/desk", "rows": 1, "acted": 1, "example": "reserve a desk"},
            {"label": "oos", "taken_for": "toner", "rows": 1, "acted": 1, "example": "buy more toner"},
        ],
    }


def test_people_get_tables(starter, files, capsys):
    evaluate_routing(starter.root, *files, as_json=False)
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "top1 75.0% in-scope rows whose workflow ranks first" in lines
    assert "toner office/desk 1 1 reserve a desk" in lines


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"book a desk", "this is not JSON"),
        (b"[1]", "`text` is missing"),
        (b'{"text": " ", "label": "toner"}', "`text` is missing"),
        (b'{"text": "a desk", "label": 3}', "`label` is missing"),
        (b'{"text": "a desk", "label": "dsk"}', ".* has no examples of `dsk`"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(tmp_path, files, line, message):
    files[1].write_bytes(b'\xef\xbb\xbf{"text": "order toner", "label": "toner"}\r\n\r\n' + line)
    with pytest.raises(CommandFailed, match=f"test.jsonl:3: {message}"):
        evaluate_routing(tmp_path, *files, as_json=True)


@pytest.mark.parametrize(("rows", "message"), [([], "has no rows"), ([("hello", "oos")], "every row is `oos`")])
def test_training_needs_examples(tmp_path, files, rows, message):
    with pytest.raises(CommandFailed, match=message):
        evaluate_routing(tmp_path, write(files[0], rows), files[1], as_json=True)


def test_a_missing_file_is_named(tmp_path, files):
    with pytest.raises(CommandFailed, match=r"absent\.jsonl cannot be read"):
        evaluate_routing(tmp_path, tmp_path / "absent.jsonl", files[1], as_json=True)
