"""Approvers whom data names. If it names nobody who is present, the request stops."""

from config.people import Directory
from tests.support.office import open_office
from tests.support.processes import booked, company


def asking(approver, inputs="{}", more=""):
    return (
        f"inputs: {inputs}\ntasks:\n  ok: {{approver: {approver}}}\n  book: {{tool: book, args: {{what: it}}}}\n{more}"
    )


BY_OWNER = asking(
    "['result:centre.owner', ceo]",
    "{code: {type: number, label: Code}}",
    "  centre: {tool: owner_of, args: {code: '{{ code }}'}}",
)


def leaves(office, person_id):
    directory = office.chat.company.workspace.directory
    staying = [person for person in directory if person.id != person_id]
    directory.replace(Directory(staying, left=[*directory.left.values(), directory.get(person_id)]))


async def test_a_column_names_the_approver_and_nobody_a_stranger_or_a_leaver_stops_the_request(starter):
    async with open_office(company(starter, dotted=asking("'column:partner'"))) as office:
        for who, cause in (("max", "names nobody"), ("ian", "not in the directory"), ("bob", "Gus Gone, who has left")):
            heard = await office.submit(who, "dotted")
            assert not heard.cards("approval")
            assert cause in heard.cards("escalation")["op"].text
        # Pat is her own partner.
        assert list((await office.submit("pat", "dotted")).cards("approval")) == ["ceo"]
        assert list((await office.submit("ann", "dotted")).cards("approval")) == ["pat"]
        assert booked(starter) == []
        await office.click("pat", "approve")
        assert booked(starter) == ["it"]


async def test_an_approver_from_data_is_checked_again_at_the_click(starter):
    async with open_office(company(starter, dotted=asking("'column:partner'"))) as office:
        await office.submit("ann", "dotted")
        directory = office.chat.company.workspace.directory
        moved = directory.get("ann").model_copy(update={"columns": {"partner": "fay"}})
        directory.replace(Directory([*directory, moved]))
        assert list((await office.click("pat", "approve")).cards("approval")) == ["fay"]
        leaves(office, "fay")
        assert "Fay Two, who has left" in (await office.wait("2d")).cards("escalation")["op"].text
        assert booked(starter) == []


async def test_nobody_makes_up_for_an_owner_who_cannot_be_found_until_the_system_is_mended(starter):
    company(starter, spend=BY_OWNER).sql("INSERT INTO owners VALUES (7, NULL)")
    async with open_office(starter) as office:
        heard = await office.submit("ann", "spend 7")
        assert (list(heard.cards("escalation")), heard.cards("approval")) == (["op"], {})
        starter.sql("UPDATE owners SET owner = 'Pat Partner'")
        assert set((await office.click("op", "retry")).cards("approval")) == {"pat", "ceo"}
        await office.click("pat", "approve")
        assert booked(starter) == ["it"]


async def test_every_manager_up_to_a_level_is_asked_in_turn(starter):
    company(starter, climb=asking("'managers:3'"), ascend=asking("'managers:director'"))
    async with open_office(starter) as office:
        for name, line in (("climb", ["max", "vee", "ceo"]), ("ascend", ["max", "vee"])):
            heard, before = await office.submit("ann", name), len(booked(starter))
            for manager in line:
                assert (list(heard.cards("approval")), len(booked(starter))) == ([manager], before)
                heard = await office.click(manager, "approve")
            assert len(booked(starter)) == before + 1
        assert "has the role “director”" in (await office.submit("fin", "ascend")).cards("escalation")["op"].text
        leaves(office, "vee")
        assert list((await office.submit("ann", "climb")).cards("escalation")) == ["op"]


async def test_the_manager_of_a_person_in_the_inputs_decides_and_never_that_person(starter):
    company(starter, move=asking("manager of who", "{who: {type: person, label: Who}}"))
    async with open_office(starter) as office:

        async def move(requester, name):
            await office.say(requester, "move")
            return await office.submit(requester, name)

        assert list((await move("pat", "Ann Asker")).cards("approval")) == ["max"]
        assert "is about Ann Asker" in (await office.click("max", "transfer", person="ann")).text("max")
        assert list((await move("max", "Bob Asker")).cards("approval")) == ["vee"]
        assert list((await move("pat", "Cee Oh")).cards("escalation")) == ["op"]


async def test_a_gap_among_several_who_must_all_approve_is_a_seat_of_its_own(starter):
    company(starter, spend=BY_OWNER.replace("['result:centre.owner', ceo]", "'result:centre.owner', quorum: all"))
    starter.sql("INSERT INTO owners VALUES (7, 'pat'), (7, 'fin'), (7, 'ian')")
    async with open_office(starter) as office:
        await office.submit("ann", "spend 7")
        await office.click("pat", "approve")
        leaves(office, "ian")
        assert list((await office.wait("2d")).cards("escalation")) == ["op"]
        assert set((await office.click("op", "reassign", person="bob")).cards("approval")) == {"fin", "bob"}
        await office.click("bob", "approve")
        assert booked(starter) == []
        await office.click("fin", "approve")
        assert booked(starter) == ["it"]


async def test_a_shorter_line_does_not_spare_the_director(starter):
    async with open_office(company(starter, ascend=asking("'managers:director'"))) as office:
        await office.submit("ann", "ascend")
        await office.click("max", "approve")
        directory = office.chat.company.workspace.directory
        directory.replace(Directory([*directory, directory.get("ann").model_copy(update={"manager": "vee"})]))
        await office.wait("2d")
        assert booked(starter) == []
        await office.click("vee", "approve")
        assert booked(starter) == ["it"]


async def test_a_result_that_names_an_approver_changes_under_no_yes_and_no_condition(starter):
    more = """
  centre: {tool: owner_of, args: {code: 7}}
  review: {approver: finance, after: ok, may_lower: cost}
  top: {approver: ceo, when: tasks.centre | length > 1}
"""
    company(starter, spend=asking("'result:centre.owner'", "{cost: {type: money, label: Cost}}", more))
    starter.sql("INSERT INTO owners VALUES (7, NULL)")
    async with open_office(starter) as office:
        await office.submit("ann", "spend £50")
        starter.sql("UPDATE owners SET owner = 'pat'")
        starter.sql("INSERT INTO owners VALUES (7, 'pat')")
        await office.click("op", "retry")
        asked = set((await office.click("pat", "approve")).cards("approval"))
        starter.sql("UPDATE owners SET owner = 'ian'")
        if "ceo" in asked:
            await office.click("ceo", "approve")
        asked |= set((await office.click("fin", "approve", cost="40")).cards("approval"))
        (run,) = await office.runs()
        assert ("ceo" in asked, run.results["centre"][0]["owner"]) == (True, "pat")


async def test_a_table_names_the_approver_by_amount(starter):
    table = "tables: {limits: {file: data/limits.csv, gives: Who, up_to: {Limit: '{{ cost.base }}'}}}"
    company(starter, spend=asking("'table:limits'", "{cost: {type: money, label: Cost}}", table))
    starter.write("data/limits.csv", "Limit,Who\n100,max\n1000,vee\n")
    async with open_office(starter) as office:
        assert list((await office.submit("ann", "spend £100")).cards("approval")) == ["max"]
        card = (await office.submit("ann", "spend 1010 CNY")).cards("approval")["vee"]
        assert ("Cost", "CN¥1,010.00 (≈ £101.00)") in card.fields
        assert list((await office.submit("ann", "spend £1001")).cards("escalation")) == ["op"]
