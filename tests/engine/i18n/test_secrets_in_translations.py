"""What is hidden of a sensitive input stays hidden, however a catalogue words it."""

import pytest

from bot.company import load_company
from config.problems import WorkspaceError
from engine.approvals.notices import card_message
from engine.approvals.privacy import redacted
from engine.i18n import _
from engine.orchestrator.inputs.base import redactions
from tests.support.office import open_office

NOT_APPLIED = "I could not apply “{words}” to the receipts."


async def test_rewording_a_message_does_not_unmask_a_waiting_request(starter, locale):
    starter.edit("people.csv", "london,en,jun", "london,fr,jun")
    starter.edit("workflows/leave.yaml", "\ninputs:\n", "\nkeep_off: slack\ninputs:\n")
    starter.edit("workflows/leave.yaml", "type: period\n", "type: period\n    sensitive: true\n")
    starter.edit("workflows/leave.yaml", "strict: false", "strict: true")
    locale("fr.po", 'msgid "{day} has already passed."\nmsgstr "{day} est passé."\n')
    async with open_office(starter) as office:
        assert "23 nov. 2026 est passé" in (await office.say("tom", "Annual leave on 2026-11-23")).text("tom")
        locale("fr.po", 'msgid "{day} has already passed."\nmsgstr "{day} est déjà passé."\n')
        tom = load_company(starter.root).workspace.directory.get("tom")
        run = (await office.chat.dry_run.store.runs.get((await office.runs())[0].id)).run
        shown = redacted(card_message(run, run.open_questions[0], tom), run.secrets).text
    assert "passé" in shown
    assert "23 nov" not in shown


@pytest.mark.parametrize("quoted", ["« {words} »", "„{words}“", "「{words}」"])
def test_quoted_words_are_hidden_in_any_languages_marks(starter, locale, quoted):
    locale("fr.po", f'msgid "{NOT_APPLIED}"\nmsgstr "Impossible : {quoted}."\n')
    load_company(starter.root)
    masked = [found.masked for found in redactions(_(NOT_APPLIED).format(words="fifty pounds"))]
    assert any("Impossible" in words for words in masked)
    assert not any("fifty" in words for words in masked)


def test_translation_that_drops_those_marks_is_refused(starter, locale):
    locale("fr.po", f'msgid "{NOT_APPLIED}"\nmsgstr "Impossible : {{words}}."\n')
    with pytest.raises(WorkspaceError, match="does not quote"):
        load_company(starter.root)
