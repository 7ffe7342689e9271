"""Every message of the source is translated, and a mistake in a workspace's catalogue is caught before it is used."""

import tomllib
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_dir

from config import catalogues
from config.catalogues import forms_of
from config.languages import placeholder_fault
from config.problems import WorkspaceError
from config.workspace import read_workspace
from engine.i18n import ngettext, wording
from engine.i18n.extraction import from_turtle

CHECKOUT = Path(__file__).parents[3]
REFERENCE = 'msgid "Ref {id}"\n'


def messages_of_the_source():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]
    methods = {"turtle": from_turtle}
    mappings = [(row["pattern"], methods.get(row["method"], row["method"])) for row in project["babel"]["mappings"]]
    for package in project["hatch"]["build"]["targets"]["wheel"]["packages"]:
        for file, _, message, _, context in extract_from_dir(CHECKOUT / package, mappings):
            yield f"{package}/{file}", message, context


def test_every_message_of_the_source_has_chinese_with_the_same_placeholders():
    chinese, found = catalogues.bundled("zh"), list(messages_of_the_source())
    assert {Path(file).suffix for file, _, _ in found} == {".py", ".jinja", ".ttl"}
    untranslated = [
        (file, message)
        for file, message, context in found
        if not ((entry := chinese.get(message, context)) and all(forms_of(entry.string)) and not entry.fuzzy)
    ]
    assert untranslated == [], "Run `make catalogues`, and translate these in engine/i18n/locale/zh.po."
    for language in catalogues.languages(())[1:]:
        entries = [entry for entry in catalogues.bundled(language) if entry.id]
        assert [(entry.id, fault) for entry in entries if (fault := placeholder_fault(entry, entry))] == []


@pytest.mark.parametrize(
    ("file", "content", "line", "problem"),
    [
        ("fr.po", REFERENCE + 'msgstr "Réf {numéro}"', 1, "no placeholder {numéro}"),
        ("fr.po", REFERENCE + 'msgstr "Réf"', 1, "leaves out {id}"),
        ("fr.po", REFERENCE + 'msgstr "{id} {id.__class__}"', 1, "no placeholder {id.__class__}"),
        ("fr.po", REFERENCE + 'msgstr "{id} {id[0]}"', 1, "no placeholder {id[0]}"),
        ("fr.po", REFERENCE + 'msgstr "{id:999999999}"', 1, "no placeholder {id:999999999}"),
        ("fr.po", REFERENCE + 'msgstr "{id} {{{{ tasks }}}}"', 1, "a brace"),
        ("fr.po", REFERENCE + 'msgstr "Réf {id"', 1, "a brace"),
        ("zh.po", '#~ msgid "Ref {id}"\n#~ msgstr "{id.x}"', 1, "no placeholder {id.x}"),
        ("fr.po", REFERENCE + 'msgstr "Réf {id}"\nRéférence', 3, "not part of an entry"),
        ("fr.po", REFERENCE + "msgstr Réf {id}", 2, "not part of an entry"),
        ("fr.po", REFERENCE + 'msgstr "Réf {id} ici', 2, "not part of an entry"),
        ("fr.po", 'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=(1 / n);\\n"', 1, "not a gettext catalogue"),
        ("fr.po", (REFERENCE + 'msgstr "Réf {id}"\n') * 2, 3, "has an entry already"),
        ("french.po", "", None, "`french` is not a language"),
    ],
)
def test_a_mistake_in_a_catalogue_is_an_error_and_none_of_it_is_used(starter, locale, file, content, line, problem):
    locale(file, content)
    with pytest.raises(WorkspaceError) as refused:
        read_workspace(starter.root)
    (found,) = refused.value.problems
    assert (found.file, found.line, problem in found.message) == (f"locale/{file}", line, True)
    assert wording.REFERENCE.format(id="x").variants == {"en": "Ref x", "zh": "单号 x"}


def test_what_is_not_used_is_named(starter, locale):
    locale("fr.po", f'#, fuzzy\n{REFERENCE}msgstr "Réf {{id}}"\n\nmsgid "Confrim"\nmsgstr "Confirmer"')
    locale("de.po.txt", "")
    warnings = [(problem.file, problem.line) for problem in read_workspace(starter.root).warnings]
    assert warnings == [("locale/fr.po", 2), ("locale/fr.po", 5), ("locale/de.po.txt", None)]
    assert wording.REFERENCE.format(id="x").of("fr") == "Ref x"


def test_a_language_has_its_own_plural_forms(starter, locale):
    forms = "".join(f'msgstr[{at}] "{{count}} {word}"\n' for at, word in enumerate(["день", "дня", "дней"]))
    locale("ru.po", f'msgid "{{count}} day"\nmsgid_plural "{{count}} days"\n{forms}')
    read_workspace(starter.root)
    days = [ngettext("{count} day", "{count} days", count).of("ru") for count in (1, 3, 5, 21)]
    assert days == ["1 день", "3 дня", "5 дней", "21 день"]


def test_a_person_or_a_group_cannot_have_a_language_without_a_catalogue(starter):
    line = starter.edit("people.csv", "london,en,jun", "london,fr,jun")
    starter.edit("errand.yaml", "language: zh", "language: de")
    with pytest.raises(WorkspaceError) as refused:
        read_workspace(starter.root)
    group, person = refused.value.problems
    assert ("errand translate de" in group.fix, "errand translate fr" in person.fix, person.line) == (True, True, line)


def test_the_languages_suggested_are_those_that_can_be_used(starter, locale):
    locale("es.po", "")
    locale("pt_BR.po", "")
    starter.edit("people.csv", "london,en,jun", "london,Spanish,jun")
    with pytest.raises(WorkspaceError) as refused:
        read_workspace(starter.root)
    fixes = {problem.file: problem.fix for problem in refused.value.problems}
    assert fixes["people.csv"].startswith("Use en or zh or es. ")
    assert fixes["locale/pt_BR.po"].endswith("such as pt.po.")
