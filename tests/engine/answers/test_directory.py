"""Questions about who is who."""

from tests.support.asking import check, is_not_from
from tests.support.office import open_office


async def test_the_directory_says_who_is_who_and_no_more(starter):
    people = starter.read("people.csv").splitlines()
    rows = [f"{people[0]},status,grade", *(f"{row},,G7" for row in people[1:])]
    starter.write(
        "people.csv", "\n".join([*rows, "ivan,Ivan Frost,,london,en,jun,finance,,,Company/Finance,,,left,G7"])
    )
    async with open_office(starter) as office:
        await office.submit("jun", "delegate my approvals to Sam until Friday")
        cases = [
            ("who is my approver?", "周军", "Sam Cole stands in"),
            ("who do I talk to in finance?", "Priya Nair in your office", "张伟", "!Ivan"),
            ("who is the head of sales?", "Oliver Reed", "!林梅"),
            ("what is Priya's e-mail address?", "priya@example.com", "!G7"),
            ("who is Oliver's manager?", "Grace Hall"),
            ("who do I report to on paper", "周军"),
            ("and his?", "Grace Hall"),
            ("who does Oliver from sales report to?", "Grace Hall"),
            ("someone called Priya messaged me, who is she?", "Finance"),
            ("Tom是谁的下属", "周军"),
            ("who reports to Jun?", "Tom Price", "!Ivan"),
        ]
        await check(office, "tom", "directory", cases)
        await check(office, "mei", "directory", [("财务找谁", "张伟"), ("我的领导是谁", "Oliver Reed")])
        await check(office, "mei", "directory", [("咱们法务是哪位小伙伴", "陈华")])
        others = ("who's my project manager?", "who is the head of sales at Acme?", "供应商那边的财务是哪位")
        await is_not_from(office, "tom", "directory", others)
        unknown = ("who is Ivan Frost?", "who is the CFO?", "what is Bob's email?", "what is Sam's phone number?")
        await check(office, "tom", "none", [(question, "!@") for question in unknown])
