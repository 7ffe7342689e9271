"""A click's fields and files, as a person types them into `errand chat` and as a scenario writes them."""

import io
import json
import signal

from bot.cli.commands.chat import run_chat
from bot.testing.scenarios.command import run_scenarios
from tests.support.office import NOW
from tests.support.processes import booked, company

LOAN = """
    tasks:
      hand_over:
        assignee: it
        fields:
          note: {type: text, label: Note}
          parts: {type: list, label: Parts, columns: {part: {type: text, label: Part}, n: {type: number, label: N}}}
          photo: {type: file, label: Photo, kinds: [image, txt]}
      book:
        tool: book
        args:
          what: "{{ tasks.hand_over.note }}/{{ tasks.hand_over.parts[0].n }}/{{ tasks.hand_over.photo[0].name }}"
"""


async def test_a_person_types_fields_and_a_file_after_a_click(starter, monkeypatch, capsys):
    company(starter, loan=LOAN).write("a photo.txt", "x")
    done = f'/done note=as good as new parts=[{{"part": "dock", "n": 2}}] /file {starter.root}/a photo.txt'
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(["loan", "/confirm", "/as ian", "/done parts=[", done])))
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    await run_chat(starter.root, "ann", NOW, as_json=False)
    assert "`parts` is not JSON" in capsys.readouterr().err
    assert booked(starter) == ["as good as new/2/a photo.txt"]


async def test_a_scenario_gives_rows_and_has_a_file_made_up(starter, capsys):
    company(starter, loan=LOAN).write(
        "scenarios/loan.yaml",
        """
        now: 2026-12-15T10:00+08:00
        steps:
          - {as: ann, say: loan}
          - {as: ann, click: confirm, expect: {to: ian, card: task}}
          - as: ian
            click: done
            values: {note: fine, parts: [{part: dock, n: 2}]}
            files: {name: dock.png}
            expect: {called: book, with: {what: fine/2/dock.png}}
        """,
    )
    await run_scenarios(starter.root, [], as_json=True)
    (verdict,) = json.loads(capsys.readouterr().out)["scenarios"]
    assert verdict["ok"], verdict
