"""Who gets an answer, and where."""

from tests.support.office import open_office

PRIVATE = {
    "where is my claim?": "£120.00",
    "how much have I claimed this month?": "£120.00",
    "who approves a £600 claim?": "周军",
    "who is my manager?": "周军",
    "how much annual leave do I have left?": "20 days",
}
PUBLIC = "what are the working hours?"


async def test_a_group_hears_only_what_is_public_and_strangers_and_leavers_hear_nothing(starter):
    header, *rows = starter.read("people.csv").splitlines()
    leaver = "ivan,Ivan Frost,,london,en,jun,finance,,,Company/Finance,,,left"
    starter.write("people.csv", "\n".join([f"{header},status", *(f"{row}," for row in rows), leaver]))
    async with open_office(starter) as office:
        await office.submit("tom", "claim £120 for a hotel yesterday")
        for question, words in PRIVATE.items():
            heard = await office.do({"as": "tom", "say": question, "in": "team"})
            assert (words in heard.text("tom"), words in heard.text("team")) == (True, False), question
            assert "in private" in heard.text("team")
        assert "09:00" in (await office.do({"as": "tom", "say": PUBLIC, "in": "team"})).text("team")

        for who in ("bob", "ivan"):
            for question, words in {**PRIVATE, PUBLIC: "09:00", "how much of the budget is left?": "000"}.items():
                heard = await office.say(who, question)
                assert not any(post.message.answer or words in post.message.text for post in heard), (who, question)
