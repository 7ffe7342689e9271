"""Phrases, documents and unanswered questions in the designer."""

import aiohttp
import pytest

from bot.company import load_company
from bot.console.designer import documents
from config.kept_answers import keep_answer, merged_answers, with_answers
from tests.support.console import Page
from tests.support.designer import card_about, edit, errors_of, review, send, soup_of, submit
from tests.support.documents import docx, pdf, xlsx
from tests.support.stories import PATIENCE, click_until_taken

MARKUP = "<img src=x onerror=alert()>"
GENERAL, HR, NEW = "documents/knowledge", "documents/knowledge:hr", "documents/knowledge:福利:2027"
BONUS = "---\noffices: [shenzhen]\n---\n## Festival bonus\nThe festival bonus is 800 yuan.\n"
CELLAR = "Bicycles are parked in the cellar."


@pytest.fixture(autouse=True)
def _two_workflows_and_two_owners(starter):
    starter.remove_workflows(but=("leave", "overtime", "offboarding"))
    starter.edit("errand.yaml", "documents: [., hr]", "documents: [., hr, 福利/2027]")
    starter.edit("people.csv", "it ops", "it ops hr")
    starter.write("knowledge/bonus.md", BONUS)


async def upload(tab, subject, files):
    form = aiohttp.FormData({"token": tab.token, "action": "upload"}, quote_fields=False)
    for name, content in files.items():
        form.add_field("files", content if isinstance(content, bytes) else content.encode(), filename=name)
    async with tab.session.post(f"/console/designer/{subject}/list", data=form) as response:
        return Page(response, await response.read())


def names_in(page):
    return {item["data-document"] for item in soup_of(page).select("[data-document]")}


def versions_in(page):
    return {part["data-version"]: part.text for part in soup_of(page).select("[data-version]")}


async def tried(tab, subject, question):
    return versions_in(await tab.post(f"/designer/{subject}/list", action="try", question=question))


async def published(stage, tab, subject):
    """Sam's change, approved by Hua."""
    page = await send(tab, subject)
    await click_until_taken(stage.people["hua"], await card_about(stage.people["hua"], "的变更"))
    await stage.people["sam"].next_message("The change is live", PATIENCE)
    return page.url.path.removeprefix("/console")


async def test_phrases_are_edited_tried_and_judged_without_themselves(stage, starter, tab_of):
    await stage.start()
    sam, before, page_path = await tab_of("sam"), starter.read("phrases/leave.txt"), "/designer/workflows/leave/phrases"
    assert "Nothing was changed" in (await submit(sam, await sam.get(page_path))).text
    broken = await edit(sam, "workflows/leave", "phrases", {"more": "# mine\noff on [Friday] (period)\n"})
    assert errors_of(broken)["more"].startswith("Line 2:")
    assert "off on [Friday] (period)" in broken.text
    odd, borrowed = f"zorble quux {MARKUP}", "I worked three hours of overtime last night"
    more = f"{before}# mine\n{odd}\n{borrowed}\n! I need a day of annual leave on Friday\n"
    await edit(sam, "workflows/leave", "phrases", {"more": more})
    assert f"adds “# mine”, “{odd}”" in (await review(sam, "workflows/leave")).text

    # The draft has learnt the odd phrase, which must not count in its favour.
    went = versions_in(await sam.post(page_path, message=odd))
    assert "It starts “Leave" in went["draft"]
    assert "It starts no request" in went["live"]
    page = await sam.get("/designer/workflows/leave/confusions")
    found = {part["data-finding"]: part.text for part in soup_of(page).select("[data-finding]")}
    assert odd in found["-"]
    assert borrowed in found["overtime"]
    assert "annual leave on Friday" in found["!"]
    assert MARKUP not in page.html
    assert "message" in errors_of(await sam.post(page_path, message="x" * 50_000))
    await published(stage, sam, "workflows/leave")
    assert starter.read("phrases/leave.txt") == more


async def test_documents_are_uploaded_tried_and_published_within_their_limits(stage, starter, tab_of):
    starter.write("knowledge/named.md", "## Desks\nDesks are shared.")
    starter.write("knowledge/access.yaml", "files: {named.md: {roles: [hr]}}")
    (starter.root / "knowledge/link.md").symlink_to(starter.root / "people.csv")
    await stage.start()
    stranger, tom, wei, sam, hua = [await tab_of(person) for person in (None, "tom", "wei", "sam", "hua")]
    for route in documents.ROUTES:
        path = route.path.format(name="knowledge")
        for tab, status in ((stranger, 401), (tom, 403), (wei, 403)):
            assert (await (tab.get if route.method == "GET" else tab.post)(path)).status == status, route
    assert (await sam.get("/designer/documents/knowledge:..:tools/list")).status == 404

    # Sam is in London.
    assert names_in(await sam.get(f"/designer/{GENERAL}")) == {"handbook.md", "员工手册.md", "named.md"}
    assert "800" not in (await tried(sam, GENERAL, "How much is the festival bonus?"))["live"]
    assert "800" in (await tried(hua, GENERAL, "How much is the festival bonus?"))["live"]
    assert "800 yuan" not in (await sam.get(f"/designer/{GENERAL}/files")).text
    for page in ("document?name=bonus.md", "edit?part=pages/bonus.md", "document?name=hr/salary-bands.md"):
        assert (await sam.get(f"/designer/{GENERAL}/{page}")).status == 404
    for name in ("bonus.md", "named.md", "access.yaml"):
        assert (await sam.post(f"/designer/{GENERAL}/list", action="remove", name=name)).status == 422
    refused = {
        **dict.fromkeys(["../x.md", "hr/x.md", ".x.md", "access.yaml", "a.yaml.txt", "长" * 70 + ".md"], "this name"),
        **dict.fromkeys(["bonus.md", "Bonus.md", "link.md"], "taken or closed"),
        "Handbook.md": "already",
        "x.exe": "this kind",
        "x.pdf": "damaged",
        "x.csv": "question",
    }
    contents = {"big.txt": "a" * 5_000_001, "empty.md": "", "shut.md": BONUS, "good.md": CELLAR}
    page = await upload(sam, GENERAL, dict.fromkeys(refused, "Some words.") | contents)
    causes = [*refused.values(), "larger than 5 MB", "no text", "could not read it yourself"]
    for error, cause in zip(soup_of(page).select(".field.invalid .error"), causes, strict=True):
        assert cause in error.text
    assert "good.md" not in names_in(page)

    files = {
        "班车 时刻.txt": "班车早上七点半从地铁站出发。\r\n".encode("gbk"),
        "bicycles.pdf": pdf("Bicycle parking", CELLAR),
        "lockers & keys.docx": docx("*Lockers", "Lockers are in the basement."),
        "faq.xlsx": xlsx(("question", "answer"), (f"Is there a gym? {MARKUP}", f"On the roof. {MARKUP}")),
        "plants.html": "<h2>Plants</h2><p>Plants are watered on Mondays.</p>",
    }
    assert names_in(await upload(sam, NEW, files)) == set(files)
    index = (starter.root / ".errand/knowledge.db").read_bytes()
    answers = await tried(sam, NEW, "Where are bicycles parked?")
    assert CELLAR in answers["draft"]
    assert "knowledge/福利/2027/bicycles.pdf" in answers["draft"]
    assert "No document answers" in answers["live"]
    assert (starter.root / ".errand/knowledge.db").read_bytes() == index
    page = await review(sam, NEW)
    assert "New document “bicycles.pdf”, for everyone." in page.text
    assert MARKUP in page.text
    assert MARKUP not in page.html
    change = await published(stage, sam, NEW)
    link = soup_of(await hua.get(change)).select_one("a[href$='bicycles.pdf']")["href"].removeprefix("/console")
    assert (await hua.get(link)).body == files["bicycles.pdf"]
    assert (await tom.get(link)).status == 404
    assert starter.read("knowledge/福利/2027/班车 时刻.txt") == "班车早上七点半从地铁站出发。\n"
    await stage.people["tom"].says("Where are bicycles parked?")
    await stage.people["tom"].next_message(CELLAR, PATIENCE)

    await sam.post(f"/designer/{NEW}/list", action="remove", name="bicycles.pdf")
    assert "No document answers" in (await tried(sam, NEW, "Where are bicycles parked?"))["draft"]
    assert "“bicycles.pdf” is removed" in (await review(sam, NEW)).text
    await sam.post(f"/designer/{NEW}/list", action="undo", name="bicycles.pdf")
    assert CELLAR in (await tried(sam, NEW, "Where are bicycles parked?"))["live"]
    assert "Nothing was changed" in (await edit(sam, HR, "pages/salary-bands.md")).text
    await edit(sam, HR, "+page", {"name": "reviews", "text": f"## Reviews\nReviews are in May. </textarea>{MARKUP}"})
    assert "“reviews.md”, for people with the role hr." in (await review(sam, HR)).text
    assert MARKUP not in (await sam.get(f"/designer/{HR}/edit?part=pages/reviews.md")).html


async def test_a_limited_page_is_not_opened_up_unnoticed_or_shown_by_the_history(stage, starter, tab_of):
    starter.edit("errand.yaml", "designer:\n", "designer:\n  approvers: ceo\n")
    await stage.start()
    sam, hua, grace = [await tab_of(person) for person in ("sam", "hua", "grace")]
    wider = BONUS.replace("[shenzhen]", "[shenzhen, berlin]").replace("800", "900")
    assert "可读范围扩大" in (await edit(hua, GENERAL, "pages/bonus.md", {"text": wider})).text
    change = (await send(hua, GENERAL)).url.path.removeprefix("/console")
    card = await card_about(stage.people["grace"], "More people may read “bonus.md”")
    link = f"{change}/document?file=knowledge/bonus.md"
    assert (await grace.get(link)).body == wider.encode()
    assert (await sam.get(link)).status == 404
    assert "900 yuan" not in (await sam.get(change)).text
    await click_until_taken(stage.people["grace"], card)
    await stage.people["hua"].next_message("变更已生效", PATIENCE)
    assert (await sam.post(change, action="go_back")).status == 403
    assert starter.read("knowledge/bonus.md") == wider

    await edit(sam, GENERAL, "+page", {"name": "plans", "text": "We plan a party."})
    starter.write("knowledge/plans.md", BONUS)
    page = await sam.get(f"/designer/{GENERAL}/list")
    assert "may not read" in page.text
    assert "800 yuan" not in page.text


async def test_an_unanswered_question_is_answered_and_leaves_the_list(stage, starter, tab_of):
    starter.edit("workflows/overtime.yaml", "    type: timespan\n", "    type: timespan\n    sensitive: true\n")
    await stage.start()
    sam, path = await tab_of("sam"), f"/designer/{GENERAL}/questions"
    bicycles = ["Where can I park a bicycle?", "where can we park bicycles at work?"]
    wrong, answered = "What are the working hours?", "How long is the lunch break?"
    private = ["Is my parrot allowed in the office?", "Does Priya Nair like parrots?", "Do parrots count as overtime?"]
    cards = {}
    for person, text in [("oliver", bicycles[0]), *(("tom", text) for text in (*bicycles, *private, answered, wrong))]:
        await stage.people[person].says(text)
        cards[text] = await stage.people[person].next_card(PATIENCE)
    await click_until_taken(stage.people["tom"], cards[wrong])
    await stage.people["tom"].next_message("I have asked", PATIENCE)

    def wordings(page):
        groups = soup_of(page).select("details.question")
        return [{tick["value"] for tick in group.select("[name=question]")} for group in groups]

    page = await sam.get(path)
    assert wordings(page) == [set(bicycles), {wrong}]
    assert "asked 3 times" in page.text
    assert not {"Tom", "Oliver", "tom", "oliver"} & set(page.text.split())
    blank = await submit(sam, page, {"answer": " "}, "details.question form")
    assert list(errors_of(blank)) == ["answer"]
    assert bicycles[0] in soup_of(blank).select_one("#question").text
    page = await submit(sam, page, {"answer": f"={CELLAR} {MARKUP}"}, "details.question form")
    assert "Answered in your draft" in page.text
    assert MARKUP not in page.html

    keep_answer(starter.root, "Is there a gym?", "On the roof.")
    await published(stage, sam, GENERAL)
    rows = starter.read("knowledge/answers.csv").splitlines()
    assert rows[:2] == ["\ufeffquestion,answer", "Is there a gym?,On the roof."]
    assert set(rows[2:]) == {f"{question},'={CELLAR} {MARKUP}" for question in bicycles}
    await stage.people["oliver"].says(bicycles[0])
    await stage.people["oliver"].next_message(CELLAR, PATIENCE)
    assert wordings(await sam.get(path)) == [{wrong}]


def test_two_answers_to_one_question_and_edited_rows_are_not_merged():
    base = with_answers(b"", [("Gym?", "No.")])
    mine, theirs = (with_answers(base, [("Pool?", answer)]) for answer in ("Yes.", "No."))
    assert merged_answers(base, mine, theirs) is None
    assert merged_answers(base, base.replace(b"No.", b"Yes."), theirs) is None


def test_check_warns_of_names_that_grant_nothing(starter):
    grants = """designer:
  approvers: legl
  grants:
    finanse:
      tools: [payy, pay]
      columns: [departmnt, Department]
      documents: [../tools, /etc, knowledge/hr, handbook.md, hr/, later]
"""
    starter.edit("errand.yaml", "designer:\n  grants:\n", grants)
    found = [warning for warning in load_company(starter.root).warnings if warning.file == "errand.yaml"]
    named = {warning.message.split("`")[1] for warning in found}
    assert named == {"legl", "finanse", "payy", "departmnt", "../tools", "/etc", "knowledge/hr", "handbook.md"}
