"""A person's own page: what waits on them, and their requests."""

from config.people import Person
from config.text import Text
from engine.approvals import notices
from engine.approvals.authority import was_asked
from engine.approvals.privacy import for_any_platform, redacted
from engine.approvals.status import headline
from engine.contracts.delivery import Home, HomeSection, Message
from engine.i18n import wording
from engine.run.state.question import Notice
from engine.run.state.run import Run

MAX_RUNS_READ = 200
MAX_CARDS = 10
MAX_REQUESTS = 10


def home_of(person: Person, unfinished: list[Run], own: list[Run]) -> Home:
    language = person.language
    cards = [
        _shown(notices.card_message(run, question, person), run)
        for run in unfinished
        for question in run.open_questions
        if was_asked(question, person) and not question.outcome_for(person)
    ]
    requests = [notices.render(Notice(body=headline(run), notes=_inputs(run)), language, run.id) for run in own]
    more = wording.AND_MORE.format(count=len(cards) - MAX_CARDS).of(language) if cards[MAX_CARDS:] else ""
    nothing = wording.NOTHING_HERE.of(language)
    return Home(
        sections=[
            HomeSection(
                title=wording.WAITING_ON_ME.of(language), items=cards[:MAX_CARDS], note=more if cards else nothing
            ),
            HomeSection(title=wording.MY_REQUESTS.of(language), items=requests, note="" if requests else nothing),
        ]
    )


def line_of(run: Run) -> Text:
    return Text.same(" · ").join([Text.same(f"• {run.id}"), headline(run), *_inputs(run)])


def _shown(message: Message, run: Run) -> Message:
    return redacted(message, run.secrets) if run.keep_off else message


def _inputs(run: Run) -> list[Text]:
    if run.plan is None:
        return []
    return [for_any_platform(Text.same(" · ").join(given.shown for given in run.plan.inputs.values()), run)]
