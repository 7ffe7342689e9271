"""Answers from knowledge/: every format, who may read what, and edits."""

import io
import json
import random
import threading

import pytest
from PIL import Image
from pypdf import PdfWriter

from bot.cli.commands.eval_answers import evaluate_answers
from bot.cli.commands.workspace import check_workspace
from bot.cli.output import CommandFailed
from config.people import Person
from engine.answers.documents import library
from engine.answers.documents.library import Library
from engine.answers.documents.passages import sentences_of
from engine.answers.documents.question import read_question
from engine.answers.documents.search import search
from engine.answers.documents.synonyms import Synonyms
from engine.answers.documents.terms import is_chinese
from tests.support.documents import docx, pdf, xlsx
from tests.support.office import open_office

TOM = Person(id="tom", name="Tom", office="london", language="en")
HUA = Person(id="hua", name="Hua", office="shenzhen", language="zh", roles=("hr",))
SECRET = "# Project Heron\n## Retention bonus\nThe retention bonus is 9,000 pounds.\n"
ASKED = "how much is the retention bonus?"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def best(shelf, text, person=TOM):
    question = read_question(text, (), Synonyms())
    return search(shelf.index, question, shelf.open_to(person), in_chinese=is_chinese(text))


def reply(shelf, text, person=TOM):
    found = best(shelf, text, person)
    return found.passage.text if found and found.is_an_answer else None


def test_each_format_gives_the_passage_under_its_heading_and_nothing_beside_it(tmp_path):
    files = {
        "a.md": "# Site\n## Bikes\nLock **bikes** in the [cellar](#map).\n## Dogs\nDogs are ~~welcome~~ banned.",
        "b.txt": "宿舍管理办法\r\n第一条 宿舍晚上十一点熄灯。\r\n第二条 班车早上八点发车。".encode("gb18030"),
        "c.pdf": pdf("Gym", "The gym opens at seven and is free for everyone who", "works here.", "Smoking", "None."),
        "d.docx": docx("*Mileage", "Driving your own car earns 45p a mile.", "*Tolls", "Tolls are repaid."),
        "e.html": "<nav>Pension</nav><h2>Pension</h2><table><tr><th>Age<th>Match</table><p>We match 6%.</p>",
        "f.csv": "Question;Answer\nWhere is the safe?;Room 1\nWhere is the safe?;Room 2\nWho is it?;Nobody\n",
        "g.xlsx": xlsx(["常见问题汇总"], ["序号", "问题", "答案"], [1, "食堂几点开饭？", "十二点"]),
    }
    shelf = Library(write(tmp_path, files)).shelf()
    expected = {
        "where can I lock my bicycle?": ("Bikes", "Lock bikes in the cellar."),
        "can I bring my dog": ("Dogs", "Dogs are  banned."),
        "班车几点发车": ("第二条", "班车早上八点发车。"),
        "when does the gym open": ("Gym", "The gym opens at seven and is free for everyone who works here."),
        "what's the mileage rate": ("Mileage", "Driving your own car earns 45p a mile."),
        "where's the safe": ("Where is the safe?", "Room 2"),
        "who is it": ("Who is it?", "Nobody"),
        "食堂什么时候开饭": ("食堂几点开饭？", "十二点"),
    }
    for text, (heading, words) in expected.items():
        assert (best(shelf, text).passage.headings[-1], reply(shelf, text)) == (heading, words)
    assert "We match 6%." in reply(shelf, "is there a pension?")


def test_a_reply_shows_a_close_rival_and_names_what_it_lacks(tmp_path):
    rules = {
        "Hotels": "A hotel night may cost £150 in London.",
        "Sick leave": "You get ten sick days a year.",
        "Gym for staff": "The gym opens at 7.",
        "Gym for interns": "The gym opens at 9.",
    }
    shelf = Library(write(tmp_path, {"a.md": "".join(f"## {name}\n{rule}\n" for name, rule in rules.items())})).shelf()
    shown = {each.passage.text for each in best(shelf, "when does the gym open?").shown}
    assert shown == {"The gym opens at 7.", "The gym opens at 9."}
    assert best(shelf, "how many sick days if my children are ill?").unmentioned == ["children"]
    assert [bool(reply(shelf, f"how much may a hotel night cost in {city}?")) for city in ("London", "Paris")] == [1, 0]


def test_a_single_page_answers_what_it_holds_and_nothing_else(tmp_path):
    shelf = Library(write(tmp_path, {"note.txt": "Five days of annual leave carry over to the next year."})).shelf()
    assert reply(shelf, "can I roll over my holiday?")
    for text in ("how many days of paternity leave?", "when is the next party?", "what is it?", "产假有几天"):
        assert reply(shelf, text) is None, text


@pytest.mark.parametrize(
    ("files", "is_open_to_hr"),
    [
        ({"a.md": f"---\nroles: [hr]\n---\n{SECRET}"}, True),
        ({"a.txt": f"\ufeff\r\n---\r\noffices: Shenzhen\r\n---\r\n{SECRET}"}, True),
        ({"x/access.yaml": "roles: hr", "x/y/a.md": f"---\nroles: [everyone]\n---\n{SECRET}"}, True),
        ({"access.yaml": "files: {a.docx: {roles: [hr]}}", "a.docx": docx("The retention bonus is 9,000.")}, True),
        ({"a.md": f"---\nroles: [hr]\noffices: [london]\n---\n{SECRET}"}, False),
        *(
            ({"a.md": f"{head}\n{SECRET}"}, False)
            for head in (
                *(f"---\n{keys}\n---" for keys in ("role: hr", "Roles: hr", "audience: hr", "roles：hr", "roles: []")),
                *("---\nroles: [hr\n---", "---\nroles: [hrr]\n---", "---\nroles: [hr]\n", "roles: [hr]\n"),
                "---\ntitle: x\nmeta:\n  roles: [hr]\n---",
                "<!-- roles: [hr] -->",
            )
        ),
        *(({name: "roles: [hr]", "a.md": SECRET}, False) for name in ("acess.yaml", "access.yml", "access.yaml.txt")),
        *(({"access.yaml": text, "a.md": SECRET}, False) for text in ("", "rol: hr", "files: {b.md: {roles: hr}}")),
    ],
)
def test_a_limit_holds_and_a_mistaken_one_closes(tmp_path, files, is_open_to_hr):
    shelf = Library(write(tmp_path, files)).shelf()
    assert (best(shelf, ASKED, TOM), bool(reply(shelf, ASKED, HUA))) == (None, is_open_to_hr)


def test_a_limited_document_changes_nothing_for_anyone_else(tmp_path):
    dice = random.Random(1)
    words = ["hotel", "taxi", "bonus", "leave", "pay", "night", "limit", "heron", "住宿", "奖金", "标准"]

    def page():
        return "".join(f"## {dice.choice(words)}\n{' '.join(dice.choices(words, k=9))}.\n" for _ in range(6))

    shelves = Library(write(tmp_path, {"open.md": page()}))
    before = shelves.shelf()
    write(tmp_path, {"hr/access.yaml": "roles: [hr]", **{f"hr/{number}.md": page() for number in range(5)}})
    after = shelves.shelf()
    for text in (" ".join(dice.sample(words, 3)) for _ in range(25)):
        first, second = best(before, text), best(after, text)
        assert [each.passage for each in first.shown] == [each.passage for each in second.shown]
        assert first.confidence == pytest.approx(second.confidence)


def test_only_changed_files_are_read_again_and_a_removed_one_leaves_the_cache(tmp_path, monkeypatch):
    folder = write(tmp_path / "knowledge", {"secret.md": SECRET, "gym.md": "The gym opens at 7."})
    Library(folder, tmp_path).shelf()
    read, index_document = [], library.index_document
    monkeypatch.setattr(library, "index_document", lambda *given: read.append(given[1]) or index_document(*given))
    shelves = Library(folder, tmp_path)
    assert reply(shelves.shelf(), ASKED)
    write(folder, {"gym.md": "The gym opens at 10."})
    (folder / "secret.md").unlink()
    assert (reply(shelves.shelf(), "when does the gym open"), read) == ("The gym opens at 10.", ["gym.md"])
    assert b"Heron" not in (tmp_path / "knowledge.db").read_bytes()
    (tmp_path / "knowledge.db").write_text("damaged" * 99)
    assert reply(Library(folder, tmp_path).shelf(), "when does the gym open")


def test_a_server_answers_during_a_large_edit_but_never_from_old_text(tmp_path, monkeypatch):
    shelves = Library(write(tmp_path, {"secret.md": SECRET, "gym.md": "The gym opens at 7."}))
    shelves.shelf()
    may_go_on, index_document = threading.Event(), library.index_document
    monkeypatch.setattr(library, "index_document", lambda *given: may_go_on.wait() and index_document(*given))
    write(tmp_path, {"secret.md": f"---\nroles: [hr]\n---\n{SECRET}", "large.bin": bytes(600_000)})
    shelf = shelves.shelf(waits=False)
    assert (reply(shelf, "when does the gym open"), best(shelf, ASKED)) == ("The gym opens at 7.", None)
    may_go_on.set()
    assert reply(shelves.shelf(), ASKED, HUA)


def test_sentences_lose_no_text():
    dice = random.Random(2)
    for _ in range(200):
        text = "".join(dice.choices(["a" * 150, " ", ". ", "B", "。", "\n", "1. ", "”", "中" * 90], k=25))
        assert "".join(sentences_of(text)) == text


def test_check_names_each_file_that_is_not_read(starter, capsys):
    locked, scan, writer = io.BytesIO(), io.BytesIO(), PdfWriter(clone_from=io.BytesIO(pdf("Words.")))
    writer.encrypt("secret")
    writer.write(locked)
    Image.new("RGB", (9, 9)).save(scan, "PDF")
    files = {
        "slides.pptx": (b"x", "this kind"),
        "locked.pdf": (locked.getvalue(), "password"),
        "scan.pdf": (scan.getvalue(), "scanned"),
        "torn.docx": (b"PK", "damaged"),
        "large.txt": (b"a" * 5_000_001, "5 MB"),
        "list.csv": ("name,phone\nTom,1", "no column"),
        "typo.md": ("---\nroles: [finanse]\n---\nWords.", "`finanse`"),
    }
    quotes_a_workflow = {"rules/how.txt": "name: x\nexamples: [y]\ntasks: {}\nThat is a workflow."}
    write(starter.root / "knowledge", {name: content for name, (content, _) in files.items()} | quotes_a_workflow)
    assert check_workspace(starter.root, as_json=True)
    told = {problem["file"]: problem["message"] for problem in json.loads(capsys.readouterr().out)["problems"]}
    assert {file for file in told if file.startswith("knowledge/")} == {f"knowledge/{name}" for name in files}
    assert all(cause in told[f"knowledge/{name}"] for name, (_, cause) in files.items())


async def test_starter_answers_in_chat_in_the_askers_language_and_with_their_rights(starter):
    prefixes = "".join(starter.read("rules/leave.ttl").splitlines(keepends=True)[:3])
    starter.write("rules/words.ttl", f'{prefixes}:Slip a skos:Concept ; skos:altLabel "payslip", "green sheet" .')
    async with open_office(starter) as office:

        async def asked(who, text):
            [post] = await office.say(who, text)
            return post.message.text, post.message.answer.cites

        for who, text, words, file in [
            ("tom", "what's the hotel cap in London?", "£150", "handbook.md"),
            ("tom", "what about meals?", "£35", "handbook.md"),
            ("tom", "how are green sheets sent?", "Payslips", "handbook.md"),
            ("mei", "没休完的年假可以留到明年吗", "5 天", "员工手册.md"),
            ("mei", "这个月工资几号到账呀，房租等着交", "25 日", "员工手册.md"),
            ("hua", "高级工程师的薪资范围是多少", "48,000", "hr/salary-bands.md"),
        ]:
            said, cites = await asked(who, text)
            assert (words in said, cites) == (True, [f"knowledge/{file}"]), text
        for text in ("what are the salary bands?", "how long is paternity leave?", "去美国出差住宿标准是多少"):
            assert (await asked("tom", text))[1] == [], text
        starter.edit("knowledge/handbook.md", "£150", "£175")
        assert "£175" in (await asked("tom", "what's the hotel cap in London?"))[0]
        heard = await office.do({"as": "hua", "say": "高级工程师的薪资范围是多少", "in": "sales_shenzhen"})
        assert [post.to for post in heard if "48,000" in post.message.text] == ["hua"]


def test_eval_counts_each_outcome(tmp_path, capsys):
    rows = [
        ("when does the gym open", "opens at\n**7**"),
        ("when does the gym open", "8"),
        ("is there a pension", "yes"),
        ("is there a gym", None),
        ("is there a canteen", None),
    ]
    lines = "\n".join(json.dumps({"text": text, "answer": answer}) for text, answer in rows)
    write(tmp_path, {"d/gym.md": "The gym *opens* at 7.", "rows": lines, "bad": '{"text": "x"}'})
    evaluate_answers(tmp_path, tmp_path / "d", tmp_path / "rows", as_json=True)
    counts = json.loads(capsys.readouterr().out)
    assert [counts[name] for name in ("right", "wrong", "declined", "unanswerable_answered", "first")] == [1] * 5
    with pytest.raises(CommandFailed, match="bad:1"):
        evaluate_answers(tmp_path, tmp_path / "d", tmp_path / "bad", as_json=True)
