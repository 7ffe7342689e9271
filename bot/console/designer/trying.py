"""The chat beside the editor."""

import asyncio
from itertools import islice
from typing import Any

from aiohttp import web
from pydantic import ValidationError

from bot.console.designer.frame import address_of, framed
from bot.console.pages import see_other
from bot.console.visitor import Visitor
from bot.designer.desk import Desk
from bot.designer.editing.yaml_text import data_in
from bot.designer.files import Files
from bot.designer.loading import Recent
from bot.designer.panel import Rejected, act, in_words
from bot.designer.trial import MAX_STEPS, Exchange, played, scenario_file_for, scenario_text
from bot.designer.working_copy import Invalid
from config.problems import WorkspaceError
from config.scenarios import ScenarioStep
from config.text import Text
from engine.contracts.request import MAX_MESSAGE_CHARACTERS
from engine.contracts.workspace_change import Trial, digest_of
from engine.i18n import _
from engine.i18n.punctuation import SENTENCES

_MOST_SUGGESTED = 200
_VALUE = "value."
_SAMPLE = "sample-{number}.pdf"
_NOBODY = _("Nobody is called “{words}”, or several people are. Write their id or e-mail address.")
_NOTHING_SAID = _("Type a message first.")
_TOO_LONG = _("A conversation here has at most {count} steps. Save it, or start again.")
_MESSAGE_TOO_LONG = _("That is longer than {count:,} characters. Shorten it.")
_NOTHING_TO_SAVE = _("Nothing has happened yet that a scenario could expect.")
_CUT_SHORT = _("This conversation needs a tool that is not granted to you, so it cannot be saved. Ask an operator.")
_SAVED = _("The conversation is in your draft as a scenario. It will be played before every later change.")
_PLAYED: Recent[tuple[int, str, str, str], tuple[object, list[Exchange]]] = Recent(16)


async def page(visitor: Visitor, desk: Desk) -> web.Response:
    return await _chat(visitor, desk)


async def post(visitor: Visitor, desk: Desk) -> web.Response:
    action, began = visitor.given.get("action"), visitor.now.astimezone(visitor.zone).replace(second=0, microsecond=0)
    trial = desk.draft.trial or Trial(began=began)
    try:
        if action == "save":
            return await _save(visitor, desk, trial)
        if action in ("clear", "undo"):
            steps = trial.steps[:-1] if action == "undo" else []
        elif len(trial.steps) >= MAX_STEPS:
            raise Invalid(_TOO_LONG.format(count=MAX_STEPS))
        else:
            steps = [*trial.steps, _step(visitor, len(trial.steps) + 1)]
    except Invalid as invalid:
        return await _chat(visitor, desk, invalid.words)
    await desk.keep_trial(
        trial.model_copy(update={"steps": steps}) if steps else None, steps[-1]["as"] if steps else ""
    )
    return see_other(address_of(desk.copy.subject, "try"))


def _step(visitor: Visitor, number: int) -> dict[str, Any]:
    """Raises Invalid."""
    directory, given = visitor.workspace.directory, visitor.given
    found = directory.get(given.get("as")) or directory.find(given.get("as", ""))
    if not (found and directory.get(found.id)):
        raise Invalid(_NOBODY.format(words=given.get("as", "")[:40]))
    step: dict[str, Any] = {"as": found.id}
    values = {
        name.removeprefix(_VALUE): words.strip() for name, words in visitor.sent.items() if name.startswith(_VALUE)
    }
    if given.get("click"):
        step |= {"click": given["click"], "values": {name: words for name, words in values.items() if words}}
    elif said := visitor.sent.get("say", "").strip():
        step["say"] = said
    if len("".join([step.get("say", ""), *values, *values.values()])) > MAX_MESSAGE_CHARACTERS:
        raise Invalid(_MESSAGE_TOO_LONG.format(count=MAX_MESSAGE_CHARACTERS))
    if given.get("file"):
        step["files"] = [{"name": _SAMPLE.format(number=number)}]
    try:
        ScenarioStep.model_validate(step)
    except ValidationError:
        raise Invalid(_NOTHING_SAID) from None
    return step


async def _save(visitor: Visitor, desk: Desk, trial: Trial) -> web.Response:
    """Raises Invalid."""
    title, files = visitor.given.get("title") or "", Files(desk.copy)
    exchanges = await _exchanges(desk)
    if any(exchange.is_cut_short for exchange in exchanges):
        raise Invalid(_CUT_SHORT)
    if (text := scenario_text(title, trial.began, exchanges)) is None:
        raise Invalid(_NOTHING_TO_SAVE)
    file = scenario_file_for(desk.copy, data_in(text)["title"])
    try:
        await desk.save(await asyncio.to_thread(act, files, lambda: files.set_text(file, text)), file)
    except Rejected as rejected:
        raise Invalid(SENTENCES.join(rejected.errors.values())) from None
    await desk.keep_trial(None)
    return visitor.redirect(address_of(desk.copy.subject, "try"), _SAVED)


async def _exchanges(desk: Desk) -> list[Exchange]:
    """Every page of the editor asks for them, so the last are remembered. Raises Invalid."""
    copy, trial = desk.copy, desk.draft.trial
    if trial is None:
        return []
    key = id(copy.live), desk.draft.id, digest_of(dict(copy.edits)), trial.model_dump_json()
    try:
        await asyncio.to_thread(lambda: copy.company.dialogue.router.warm_up())
        return (_PLAYED.get(key) or _PLAYED.put(key, (copy.live, await played(copy, trial))))[1]
    except WorkspaceError as error:
        raise Invalid(in_words(error.problems[0])) from None


async def _chat(visitor: Visitor, desk: Desk, error: Text | None = None) -> web.Response:
    try:
        exchanges = await _exchanges(desk)
    except Invalid as invalid:
        exchanges, error = [], invalid.words
    directory = visitor.workspace.directory
    speaker = next(
        (exchange.step.who for exchange in reversed(exchanges) if not exchange.step.click), visitor.person.id
    )
    values = {"exchanges": exchanges, "error": error, "speaker": visitor.given.get("as") or speaker}
    people = list(islice(directory, _MOST_SUGGESTED))
    return framed(visitor, desk, "try", "try", 422 if error else 200, people=people, **values)
