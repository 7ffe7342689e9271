"""Messages that were not understood, and the labels that say what they ask for."""

from aiohttp import web

from bot.console import wording
from bot.console.visitor import Refused, Visitor, not_found
from config.workflows import Workflow
from engine.contracts.request import Request
from engine.i18n import _
from engine.nlp.interrogatives import is_worded_as_question
from engine.nlp.masking import mask_numbers
from engine.state.db.statements import Conflict
from engine.state.repositories.events import StoredEvent
from engine.state.repositories.examples import Example

_UNCLEAR, _LABELS = "/console/unclear", "/console/unclear/labels"
_SHOWN = 100
# No workflow can have this name.
_NONE = "-"
_CHOOSE = _("Choose what the message asks for, or “None of these”. Nothing was changed.")
_LABELLED = _("From now on, this message starts “{workflow}”, and similar ones are likelier to.")
_SET_ASIDE = _("It is off this list. Errand answers it as before.")
_UNDONE = _("The label is removed, and Errand forgets what it learnt from it.")


def _workflows(visitor: Visitor) -> dict[str, Workflow]:
    """A workflow with a sensitive input learns no examples."""
    workflows = visitor.workspace.definitions.workflows
    return {name: workflow for name, workflow in workflows.items() if not workflow.is_sensitive}


def _words_of(visitor: Visitor, stored: StoredEvent | None) -> str:
    """Empty if operators may not read them."""
    text = stored.event.text if stored and isinstance(stored.event, Request) else ""
    return "" if visitor.running.company.dialogue.is_private(text, None) else mask_numbers(text)


def _example_id(stored: StoredEvent) -> str:
    return stored.key[:10]


async def unclear(visitor: Visitor, status: int = 200, **values: object) -> web.Response:
    store, messages = visitor.store, []
    await store.examples.by_workflow()
    for stored in await store.events.unclear("not_understood", _SHOWN):
        if (text := _words_of(visitor, stored)) and not store.examples.label_of(text):
            messages.append((stored, text, is_worded_as_question(text)))
    return visitor.page(
        "operations/unclear", status, messages=messages, workflows=_workflows(visitor), no_workflow=_NONE, **values
    )


async def label(visitor: Visitor) -> web.Response:
    store, name = visitor.store, visitor.given.get("workflow", "")
    stored, workflow = await store.events.get(visitor.given.get("message", "")), _workflows(visitor).get(name)
    if not (stored and (text := _words_of(visitor, stored))) or not (workflow or name in ("", _NONE)):
        raise not_found()
    if not name:
        return await unclear(visitor, 400, alert=_CHOOSE)
    example = Example(_example_id(stored), name, stored.owner, visitor.now, text, visitor.person.id)
    learning = [await store.examples.insertion(example)] if workflow else []
    try:
        labelling = store.events.labelling(stored.key)
        await visitor.administer("labelled", labelling, *learning, workflow=name if workflow else None)
    except Conflict:
        raise Refused(409, wording.NOT_POSSIBLE) from None
    return visitor.redirect(_UNCLEAR, _LABELLED.format(workflow=workflow.title) if workflow else _SET_ASIDE)


async def listing(visitor: Visitor) -> web.Response:
    examples = await visitor.store.examples.all()
    known = {example.id for example in examples}
    set_aside = [
        (stored, text)
        for stored in await visitor.store.events.unclear("labelled", _SHOWN)
        if _example_id(stored) not in known and (text := _words_of(visitor, stored))
    ]
    workflows = _workflows(visitor)
    return visitor.page(
        "operations/labels",
        examples=[example for example in examples if example.workflow in workflows],
        set_aside=set_aside,
        workflows=workflows,
        example_id=_example_id,
    )


async def undo(visitor: Visitor) -> web.Response:
    """An example that was learnt from a card has no message to put back, and “None of these” has no example."""
    store, example_id = visitor.store, visitor.given.get("example", "")
    key = await store.events.labelled_key(example_id)
    if not (key or any(example.id == example_id for example in await store.examples.all())):
        raise not_found()
    unlabelling = [store.events.unlabelling(key)] if key else []
    await visitor.administer("unlabelled", store.examples.removal(example_id), *unlabelling, example=example_id)
    await store.examples.by_workflow()
    return visitor.redirect(_LABELS, _UNDONE)
