"""A language is added by a catalogue alone, and a run is stored in no language."""

import json

import pytest
import sqlalchemy as sa
from babel.messages.pofile import read_po, write_po

from bot.company import load_company
from config.problems import WorkspaceError
from engine.approvals.notices import card_message
from engine.approvals.privacy import redacted
from engine.state.db.tables import runs
from tests.stories.test_sensitive_values import bonus  # noqa: F401
from tests.support.office import open_office
from tests.support.stories import PATIENCE, until

FRENCH = {
    "Please confirm: {title}": "Veuillez confirmer : {title}",
    "Approval needed: {title}": "Approbation requise : {title}",
    "Confirm": "Confirmer",
    "Approve": "Approuver",
    "Ref {id}": "Réf. {id}",
    "Total": "Montant total",
    "My requests": "Mes demandes",
}


def entries(translations):
    return "\n".join(f'msgid "{english}"\nmsgstr "{words}"\n' for english, words in translations.items())


@pytest.fixture
def french(starter, locale):
    locale("fr.po", entries(FRENCH))
    starter.edit("people.csv", "london,en,jun", "london,fr,jun")
    starter.edit("people.csv", "shenzhen,zh,grace,tech", "shenzhen,fr-CA,grace,tech")
    starter.edit("workflows/expense.yaml", "zh: 费用报销}", "zh: 费用报销, fr: Note de frais}")
    return starter


async def test_french_readers_play_a_claim_with_english_for_what_is_not_translated(french):
    async with open_office(french) as office:
        card = (await office.say("tom", "Please reimburse my taxi today, £18")).cards("confirmation")["tom"]
        assert card.title == "Veuillez confirmer : Note de frais"
        assert [action.label for action in card.card.actions] == ["Confirmer", "Edit", "Cancel"]
        assert ("18,00" in card.text, "mar. 15 déc. 2026" in card.text) == (True, True)

        heard = await office.click("tom", "confirm")
        assert heard.cards("status")["tom"].footer.startswith("Réf. ")
        approval = heard.cards("approval")["jun"]
        assert approval.title == "Approbation requise : Note de frais"
        # What a button says can be typed.
        await office.say("jun", approval.card.typed_answers.split("“")[1].split("”")[0])
        assert "Approuver" in approval.card.typed_answers
    assert [person for person, _, _ in french.payments] == ["tom"]


async def test_the_console_is_in_french_and_follows_each_sound_edit_to_the_catalogue(french, locale, stage, tab_of):
    await stage.start()
    tab = await tab_of("tom")
    page = await tab.get("")
    assert ('lang="fr"' in page.html, "Mes demandes" in page.text, "English 中文 français" in page.text) == (True,) * 3

    locale("fr.po", entries({"My requests": "Mes dossiers"}))
    await until(lambda: "workspace was reloaded" in stage.log.read_text(), "the reload")
    locale("fr.po", entries({"My requests": "Mes {dossiers}"}))
    await stage.people["sam"].next_message("locale/fr.po:1", PATIENCE)
    assert "Mes dossiers" in (await tab.get("")).text

    page = await tab.post("/language", language="zh")
    assert ("我的申请" in page.text, "English 中文 français" in page.text) == (True, True)


def test_an_administrator_gets_a_template_and_commands_write_its_language(starter, locale, tmp_path):
    refused = starter.errand("explain", "expense", "--language", "fr")
    assert (refused.returncode, "errand translate fr" in refused.stderr) == (2, True)

    assert starter.errand("translate", "fr").returncode == 0
    path = starter.root / "locale/fr.po"
    with path.open("rb") as file:
        catalogue = read_po(file)
    catalogue["Total"].string = "Montant total"
    catalogue.get("Summary", "sheet name").string = "Résumé : ventes/jour, tel qu'il est envoyé chaque matin"
    with path.open("wb") as file:
        write_po(file, catalogue)
    assert ": 2 of " in starter.errand("translate", "fr").stdout
    with path.open("rb") as file:
        shown_in = {message.id: message.auto_comments for message in read_po(file) if message.id}
    assert [shown_in[english] for english in ("Confirm", "Summary", "Sign out")] == [["chat"], ["reports"], ["console"]]
    places = [line for line in path.read_text(encoding="utf-8").splitlines() if line.startswith("#. ")]
    assert (places[0], places[-1]) == ("#. chat", "#. demo")

    starter.edit("rules/expense.ttl", '"@en', '"@en, "En français."@fr')
    assert starter.errand("explain", "expense", "--language", "fr").stdout.count("En français.") > 0
    built = starter.errand(
        "report", "run", "daily-sales", "--date", "2026-12-14", "--language", "fr", "--out", tmp_path
    )
    assert built.returncode == 0, built.stderr
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ('lang="fr"' in page, "Montant total" in page, "14 déc. 2026" in page) == (True, True, True)


async def test_a_run_is_stored_as_message_ids_so_a_reworded_catalogue_reaches_it(starter, locale):
    async with open_office(starter) as office:
        assert "请确认" in (await office.say("mei", "报销打车费86元")).text("mei")
        store = office.chat.dry_run.store
        (row,) = await store.database.read(sa.select(runs))
        stored = (await store.keyring.decrypt(row.owner, row.sealed, row.id)).partition(b"\n")[0].decode()
        stored = json.dumps(json.loads(stored.partition(" ")[2]), ensure_ascii=False)
        assert ("Please confirm: {title}" in stored, "请确认" in stored) == (True, False)

        locale("zh.po", entries({"Please confirm: {title}": "请核对：{title}"}))
        mei = load_company(starter.root).workspace.directory.get("mei")
        locale("zh.po", entries({"Please confirm: {title}": "请核对：{title.x}"}))
        with pytest.raises(WorkspaceError):
            load_company(starter.root)
        run = (await store.runs.opened(row)).run
        assert card_message(run, run.open_questions[0], mei).title == "请核对：费用报销"
        await office.click("mei", "confirm")
        await office.click("oliver", "approve")
    assert len(starter.payments) == 1


@pytest.mark.usefixtures("bonus")
async def test_a_sensitive_input_is_hidden_in_every_language_and_after_a_rewording(french, locale):
    french.edit(
        "workflows/bonus.yaml",
        """warn: "Band""",
        """warn:\n          fr: "Tranche {{ result.band }}"\n          en: "Band""",
    )
    async with open_office(french) as office:
        await office.submit("tom", "I request a bonus of £87 654 today")
        store = office.chat.dry_run.store
        (row,) = await store.database.read(sa.select(runs))
        locale("fr.po", entries({"Approval needed: {title}": "À approuver : {title}"}))
        jun = load_company(french.root).workspace.directory.get("jun")
        run = (await store.runs.opened(row)).run
        card = card_message(run, run.open_questions[0], jun)
        assert card.title == "Approbation requise : Bonus"
        telling = ["654", "Tranche PLATINUM"]
        assert [words for words in telling if words in card.text] == telling
        assert [words for words in telling if words in "".join(redacted(card, run.secrets).text.split(run.id))] == []
