"""Asking a question in an office, and checking its answer."""


async def asks(office, who, question, source):
    message = next(post.message for post in await office.say(who, question) if not post.is_update)
    assert message.answer, (question, message.text)
    assert message.answer.source == source, (question, message.text)
    return message


async def check(office, who, source, cases):
    """Each case is a question, then words that its answer has, and after `!` words that it has not."""
    for question, *expected in cases:
        text = (await asks(office, who, question, source)).text
        for words in expected:
            assert (words.removeprefix("!") in text) != words.startswith("!"), (question, words, text)


async def is_not_from(office, who, source, questions):
    for question in questions:
        heard = await office.say(who, question)
        sources = [post.message.answer.source for post in heard if post.message.answer]
        assert sources, (question, heard.text(who))
        assert source not in sources, (question, heard.text(who))
