"""What a newcomer is told to try. All of it comes from the workspace and from the script that `errand demo` checks."""

from dataclasses import dataclass
from typing import Literal

from bot.demo.player import Script, ScriptLine, demo_day
from bot.demo.stage import Stage
from bot.demo.web import wording
from bot.demo.web.chats import Chat, feishu_chat_id
from config.files import read_text
from config.people import Person
from config.text import Text
from config.yaml_files import parse_yaml
from engine.contracts.ports import Clock
from engine.i18n.choosing import written_in
from engine.i18n.formats import show_date, show_zone


@dataclass(frozen=True)
class Hint:
    # The id of a chat.
    who: str
    act: Literal["says", "clicks", "sees"]
    words: str

    def is_done(self, chat: Chat) -> bool:
        if self.act == "clicks":
            return self.words in chat.clicked
        return chat.has_said(self.words) if self.act == "says" else chat.has_seen(self.words)


class Guide:
    def __init__(self, stage: Stage, script: Script, clock: Clock) -> None:
        self._clock, self._zone = clock, demo_day(stage, script.office)[1]
        self.people = {person.id: person for person in stage.directory}
        self.operators = [person for person in self.people.values() if stage.settings["operators"] in person.roles]
        self.hints = _hints(script) + _hints_on_feishu(script, stage)
        self._scripted = {step.says for scene in script.scenes for step in scene.steps}
        self._questions = [step.asks for step in _questions(script)]
        files = sorted(f"workflows/{path.name}" for path in stage.root.glob("workflows/*.yaml"))
        self._workflows = [parse_yaml(file, read_text(stage.root, file))[0] for file in files]

    @property
    def now(self) -> Text:
        """By the server's clock, which "tomorrow" and the reports go by."""
        now = self._clock.now().astimezone(self._zone)
        return wording.NOW.format(day=show_date(now.date()), time=f"{now:%H:%M}", zone=show_zone(self._zone))

    def suggestions(self, person: Person) -> list[str]:
        """In their language: the script's request and questions, then an example of each workflow open to them."""
        examples = [
            next(iter(written_in(person.language, workflow["examples"])), "")
            for workflow in self._workflows
            if "role" not in workflow or workflow["role"] in person.roles
        ]
        ordered = sorted(filter(None, examples), key=lambda words: (words not in self._scripted, len(words)))
        ordered[1:1] = questions = list(written_in(person.language, self._questions))
        ordered.insert(0 if person in self.operators else 1 + len(questions), wording.CONSOLE.of(person.language))
        return ordered


def _hints(script: Script) -> list[Hint]:
    """The first scene's plain course: what people do on their own cards, and the last thing seen. Then a question."""
    steps = script.scenes[0].steps
    acts = [
        Hint(step.who, "says", step.says) if step.says else Hint(step.who, "clicks", step.clicks)
        for step in steps
        if (step.says or step.clicks) and not step.card_of
    ]
    seen = [Hint(step.who, "sees", step.sees) for step in steps if step.who and step.sees]
    asked = [Hint(step.who, "says", step.asks) for step in _questions(script)]
    return acts + seen[-1:] + asked[:1]


def _hints_on_feishu(script: Script, stage: Stage) -> list[Hint]:
    """The last question of someone who is there too. What they began on another messenger is known there."""
    asked = [step for step in _questions(script) if step.who in stage.on_feishu]
    return [Hint(feishu_chat_id(step.who), "says", step.asks) for step in asked[-1:]]


def _questions(script: Script) -> list[ScriptLine]:
    return [step for scene in script.scenes for step in scene.steps if step.asks]
